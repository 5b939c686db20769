package nodepool

import (
	"strings"

	"github.com/nodepools/provider-nodepool/apis/v1alpha1"
	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/internal/testcloud"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

// nativePhases edit a setting that TKE never reads back, where the usual ones edit the OS.
func (s *schedule) nativePhases() []phase {
	return []phase{
		{
			func() { s.create(func(p *v1alpha1.NodePool) { p.Spec.ForProvider = testcloud.NativeSpec() }) },
			func(p sim.Pool) bool { return p.Active() == 3 },
		}, {
			func() {
				s.Edit(func(p *v1alpha1.NodePool) {
					usePassword(p)
					spec := &p.Spec.ForProvider
					spec.Labels, spec.Tencent.GPU = nodepool.Labels{"team": "web"}, &nodepool.TencentGPU{MIG: true}
					spec.Scaling = nodepool.Scaling{Autoscaling: &nodepool.Bounds{Min: 4, Max: 6}}
				})
			},
			func(p sim.Pool) bool {
				return p.Active() == 4 && p.Max == 6 && p.Labels["team"] == "web" && p.Password != "" && strings.Contains(string(s.Sim.Config(p.ID)), `"MIGEnable":true`)
			},
		},
		s.usualPhases()[2],
	}
}

func (s *schedule) virtualPhases() []phase {
	set := func(labels nodepool.Labels, taints []nodepool.Taint, protected bool) phase {
		return phase{
			func() {
				s.Edit(func(p *v1alpha1.NodePool) {
					spec := &p.Spec.ForProvider
					spec.Labels, spec.Taints, spec.DeletionProtection = labels, taints, &protected
				})
			},
			func(p sim.Pool) bool { return p.Labels["team"] == labels["team"] && len(p.Taints) == len(taints) },
		}
	}
	return []phase{
		{
			func() { s.create(func(p *v1alpha1.NodePool) { p.Spec.ForProvider = testcloud.VirtualSpec() }) },
			func(p sim.Pool) bool { return p.Phase == "normal" },
		},
		set(nodepool.Labels{"team": "web"}, []nodepool.Taint{{Key: "serverless", Effect: nodepool.NoSchedule}}, true),
		set(nil, nil, false),
	}
}

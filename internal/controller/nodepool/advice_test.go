package nodepool

import (
	"encoding/json"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodepools/provider-nodepool/apis/v1alpha1"
	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/internal/testcloud"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

func TestOnlyAnAutoscaledPoolHasTheAutoscalingCondition(t *testing.T) {
	eachWorld(t, func(w *world) {
		w.Sim.Intercept(sim.Once(w.Cloud.AutoscalerCall(), sim.Fault{Kind: sim.ServerError}))
		w.create(func(p *v1alpha1.NodePool) {
			p.Spec.ForProvider.Scaling = nodepool.Scaling{Autoscaling: &nodepool.Bounds{Min: 1, Max: 3}}
		})
		w.settle()
		w.WantCondition(v1alpha1.TypeAutoscaling, corev1.ConditionUnknown, "Unread")
		w.Work(10 * poll)
		w.WantCondition(v1alpha1.TypeAutoscaling, corev1.ConditionFalse, "ScaleDownOff", "scaleDown.enabled: true")

		w.Sim.EditAutoscaler(w.Cloud.ClusterID, func(a *sim.Autoscaler) {
			a.Options[testcloud.Pick(w.Cloud, "IsScaleDownEnabled", "scaleDownEnabled")] = json.RawMessage("true")
		})
		w.Work(11 * poll)
		w.WantCondition(v1alpha1.TypeAutoscaling, corev1.ConditionTrue, "Working")

		w.Edit(func(p *v1alpha1.NodePool) { p.Spec.ForProvider.Scaling = nodepool.Scaling{Replicas: new(1)} })
		if got := w.settle().GetCondition(v1alpha1.TypeAutoscaling); got.Reason != "" {
			w.Errorf("a pool of fixed size still has %+v", got)
		}
	})
}

func TestThrottledAdviceLeavesTheConditionAndIsReadAgain(t *testing.T) {
	eachWorld(t, func(w *world) {
		w.create(func(p *v1alpha1.NodePool) {
			p.Spec.ForProvider.Scaling = nodepool.Scaling{Autoscaling: &nodepool.Bounds{Min: 1, Max: 3}}
		})
		w.settle()
		w.Sim.EditAutoscaler(w.Cloud.ClusterID, func(a *sim.Autoscaler) {
			a.Options[testcloud.Pick(w.Cloud, "IsScaleDownEnabled", "scaleDownEnabled")] = json.RawMessage("true")
		})
		w.Sim.Intercept(func(call sim.Call) sim.Fault {
			if call.Operation == w.Cloud.AutoscalerCall() {
				return sim.Fault{Kind: sim.Throttle}
			}
			return sim.Fault{}
		})
		w.Work(12 * poll)
		w.WantCondition(v1alpha1.TypeAutoscaling, corev1.ConditionFalse, "ScaleDownOff")
		w.Sim.Intercept(nil)
		w.Work(2 * poll)
		w.WantCondition(v1alpha1.TypeAutoscaling, corev1.ConditionTrue, "Working")
	})
}

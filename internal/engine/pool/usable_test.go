package pool

import (
	"errors"
	"fmt"
	"testing"

	"github.com/nodepools/provider-nodepool/internal/engine/marks"
	"github.com/nodepools/provider-nodepool/internal/engine/plan"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

func TestUsableNodes(t *testing.T) {
	view := func(d decision) string {
		if usable := d.Details.Status.UsableNodes; usable != nil {
			return fmt.Sprint(outcome(d), "; ", *usable, " usable")
		}
		return outcome(d)
	}
	first := func(edit func(*driver.KubeNode)) func(*world) {
		return func(w *world) {
			w.listNodes()
			n := w.Nodes.Kube.Value.ByID["n1"]
			edit(&n)
			w.Nodes.Kube.Value.ByID["n1"] = n
		}
	}
	tainted := func(key string) func(*world) {
		return first(func(n *driver.KubeNode) { n.Taints = []model.Taint{{Key: key, Effect: model.NoSchedule}} })
	}
	check(t, view, each(func(w *world) { w.CountUsable, w.HasDrainer = true, true }, map[string]row{
		"AreCountedOnlyOnRequest":    {func(w *world) { w.CountUsable = false }, "UpToDate"},
		"NeedTheCluster":             {asItIs, "need the nodes that take pods"},
		"AreAllWithoutADrainer":      {func(w *world) { w.HasDrainer = false }, "UpToDate; 3 usable"},
		"AreReady":                   {first(func(n *driver.KubeNode) { n.Ready = false }), "Updating; wait; 2 usable"},
		"AreNotCordoned":             {first(func(n *driver.KubeNode) { n.Unschedulable = true }), "Updating; wait; 2 usable"},
		"HaveNoStartupTaint":         {tainted("node.cilium.io/agent-not-ready"), "Updating; wait; 2 usable"},
		"NorOneThatTheirPoolLacks":   {tainted("tke.cloud.tencent.com/eni-ip-unavailable"), "Updating; wait; 2 usable"},
		"AreNoneInAClusterThatFails": {func(w *world) { w.Uncounted = errors.New("down") }, "Updating; wait; 0 usable"},
		"AreAllIfDrainingIsSkipped":  {func(w *world) { w.Spec.Drain = &model.Drain{Skip: new(true)} }, "UpToDate; 3 usable"},
		"LeaveOutTheSurge": {func(w *world) {
			w.listNodes()
			w.mark(marks.RolloutLabel, "2")
			w.Spec.Scaling, w.Intent = bounds(1, 5), plan.Observe
		}, "Observed; 2 usable"},
	}))
}

package testcloud

import (
	"errors"
	"fmt"
	"strings"

	"github.com/nodepools/provider-nodepool/internal/optional"
	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
)

func (w *Workload) census() Census {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.sync()
	return TakeCensus(w.sim.Pools(w.clusterID), func(node sim.Node) bool { return w.nodes[node.ID] != nil && w.nodes[node.ID].serves() })
}

// Check runs one step for the request, whose pools must be the cluster's only
// ones, and reports each promise that the step broke: those of [Limits], and
// that no node is removed undrained or though it is protected.
//
// A request that does not drain promises none of this.
func (w *Workload) Check(req nodepool.Request, step func()) error {
	w.annotatesAll = req.Spec.Tencent.Annotations[driver.ScaleDownAnnotation] == "true"
	before := w.census()
	step()
	broken := w.limits.Broken(req.Spec, req.Intent == nodepool.Remove, before, w.census())

	w.mu.Lock()
	defer w.mu.Unlock()
	faults := w.faults
	w.faults = nil
	if req.Drainer == nil || optional.Value(optional.Value(req.Spec.Drain).Skip) {
		return nil
	}
	return joined(append(faults, broken...))
}

func (w *Workload) checkRemovals() {
	removals := w.sim.Removals()
	for _, removal := range removals[w.removals:] {
		n := w.nodes[removal.Node.ID]
		ours := removal.Cause != sim.CauseOutside && removal.Cause != sim.CauseClusterDeleted
		if ours && n != nil && (!n.Unschedulable || !n.empty(removal.At)) {
			w.faults = append(w.faults, fmt.Sprintf("node %s was removed undrained (%s)", n.ID, removal.Cause))
		}
		chosen := ours && removal.Cause != sim.CausePoolDeleted && removal.Cause != sim.CauseGroupDeleted
		if chosen && (removal.Node.Protected || n != nil && n.Protected && !w.annotatesAll) {
			w.faults = append(w.faults, fmt.Sprintf("node %s was removed though it is protected (%s)", removal.Node.ID, removal.Cause))
		}
		delete(w.nodes, removal.Node.ID)
	}
	w.removals = len(removals)
}

// Untidy reports the cordons, shields and marks that a finished rollout has left behind.
func (w *Workload) Untidy() error {
	var faults []string
	for _, member := range w.KubeNodes() {
		if member.Draining || !member.DrainBegan.IsZero() || !member.Equal(nodepool.NodeMarks{}) {
			faults = append(faults, fmt.Sprintf("node %s is left with cordon=%t and %+v", member.ID, member.Draining, member.NodeMarks))
		}
	}
	if w.census().Rolling {
		faults = append(faults, "the pool is left with the rollout mark")
	}
	return joined(faults)
}

func joined(faults []string) error {
	if len(faults) == 0 {
		return nil
	}
	return errors.New(strings.Join(faults, "; "))
}

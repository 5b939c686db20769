package testcloud

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/nodepools/provider-nodepool/internal/optional"
	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
)

// watch is the range in which an autoscaled pool's size lies during a rollout,
// when its count no longer tells the autoscaler's nodes from the surge.
type watch struct{ low, high int }

// census counts the nodes of every pool in the cluster.
type census struct {
	// serving nodes are Ready, and neither cordoned nor tainted. total includes those that are
	// ordered and those being deleted.
	serving, total, desired int
	rolling                 bool
	servingByZone           map[string]int
}

func (w *Workload) census() census {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.sync()
	c := census{servingByZone: map[string]int{}}
	latest := 0
	for _, pool := range w.sim.Pools(w.clusterID) {
		staying := 0
		for _, node := range pool.Nodes {
			switch n := w.nodes[node.ID]; {
			case node.Group == "": // Added by hand.
			case node.State == sim.NodeDeleting:
				c.total++
			case n != nil && n.serves():
				staying, c.serving = staying+1, c.serving+1
				c.servingByZone[node.Zone]++
			default:
				staying++
			}
		}
		if !pool.Deleting {
			c.total, c.desired = c.total+max(staying, pool.Desired), c.desired+pool.Desired
			_, suffix, _ := strings.Cut(pool.Labels[nodepool.OwnerLabel], "-")
			suffix, _, _ = strings.Cut(strings.ReplaceAll(suffix, "_", "-"), "-") // A control plane may follow.
			if generation, _ := strconv.Atoi(suffix); generation > latest {
				latest, c.rolling = generation, pool.Labels[nodepool.MarkPrefix+"rollout"] != ""
			}
		}
	}
	return c
}

// Check runs one step for the request, whose pools must be the cluster's only
// ones, and reports each promise that the step broke:
//
//   - It took serving nodes below the size less maxUnavailable.
//   - It took a zone of an evenly spread pool below its share of that.
//   - It took the total above the size plus maxSurge.
//   - It removed a node that was not cordoned and empty.
//   - It chose a protected node.
//
// A request that does not drain promises none of this.
func (w *Workload) Check(req nodepool.Request, step func()) error {
	w.annotatesAll = req.Spec.Tencent.Annotations[driver.ScaleDownAnnotation] == "true"
	before := w.census()
	floor, zoneFloor, ceiling := w.watch.limits(req.Spec, before)
	step()
	after := w.census()

	w.mu.Lock()
	defer w.mu.Unlock()
	faults := w.faults
	w.faults = nil
	if req.Drainer == nil || optional.Value(optional.Value(req.Spec.Drain).Skip) {
		return nil
	}
	if req.Intent == nodepool.Remove {
		floor, zoneFloor, ceiling = 0, 0, 0
	}
	if after.serving < before.serving && after.serving < floor {
		faults = append(faults, fmt.Sprintf("serving nodes fell from %d to %d, below %d", before.serving, after.serving, floor))
	}
	for zone, was := range before.servingByZone {
		if now := after.servingByZone[zone]; now < was && now < zoneFloor {
			faults = append(faults, fmt.Sprintf("serving nodes in %s fell from %d to %d, below %d", zone, was, now, zoneFloor))
		}
	}
	// A plain scale-out does not wait for the nodes of an earlier scale-in to go.
	if after.total > before.total && after.total > ceiling && (before.rolling || after.desired > ceiling) {
		faults = append(faults, fmt.Sprintf("the total rose from %d to %d, above %d", before.total, after.total, ceiling))
	}
	return joined(faults)
}

func (s *watch) limits(spec nodepool.Spec, now census) (floor, zoneFloor, ceiling int) {
	var bounds nodepool.Bounds
	if spec.Scaling.Autoscaling != nil {
		bounds = *spec.Scaling.Autoscaling
	} else if replicas := spec.Scaling.Replicas; replicas != nil {
		bounds = nodepool.Bounds{Min: *replicas, Max: *replicas}
	}
	if !now.rolling || *s == (watch{}) {
		s.low, s.high = now.desired, now.desired
	}
	within := func(size int) int { return min(max(size, bounds.Min), bounds.Max) }
	zones := 1
	if spec.Tencent.SpreadPolicy == "EQUALITY" {
		zones = len(spec.Network.SubnetIDs)
	}
	surge := func(size int) int {
		return (amount(spec.UpdateStrategy.MaxSurge, 1, size, math.Ceil) + zones - 1) / zones * zones
	}
	s.low = min(s.low, within(s.low))
	low := within(s.low)
	s.high = max(s.high, within(now.desired-surge(low)))
	high := within(s.high)

	unavailable := amount(spec.UpdateStrategy.MaxUnavailable, 0, low, math.Floor)
	if unavailable == 0 && surge(low) == 0 {
		unavailable = 1
	}
	if zones > 1 {
		zoneFloor = low/zones - unavailable
	}
	return low - unavailable, zoneFloor, high + surge(high)
}

func amount(value *intstr.IntOrString, fallback, size int, round func(float64) float64) int {
	if value == nil {
		return fallback
	}
	text, percent := strings.CutSuffix(value.String(), "%")
	n, _ := strconv.Atoi(text)
	if percent {
		return int(round(float64(n*size) / 100))
	}
	return n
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
	if w.census().rolling {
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

package testcloud

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

// A Census counts the nodes of one owner's pools.
type Census struct {
	// Serving nodes are Ready, and neither cordoned nor tainted.
	Serving int
	// Rolling means that the current pool has the rollout mark.
	Rolling bool

	// total includes the nodes that are ordered and those being deleted.
	total, desired int
	servingByZone  map[string]int
}

// TakeCensus counts the pools' nodes. Only their cluster knows which of them serve.
func TakeCensus(pools []sim.Pool, serves func(sim.Node) bool) Census {
	c := Census{servingByZone: map[string]int{}}
	latest := 0
	for _, pool := range pools {
		staying := 0
		for _, node := range pool.Nodes {
			switch {
			case node.Group == "": // Added by hand.
			case node.State == sim.NodeDeleting:
				c.total++
			case serves(node):
				staying, c.Serving = staying+1, c.Serving+1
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
				latest, c.Rolling = generation, pool.Labels[nodepool.MarkPrefix+"rollout"] != ""
			}
		}
	}
	return c
}

// Limits holds one owner's steps to its spec. It works the limits out by
// itself, so that a slip in the engine's arithmetic is not repeated here.
type Limits struct {
	// An autoscaled pool's size lies in this range during a rollout, when its
	// count no longer tells the autoscaler's nodes from the surge.
	low, high int
}

// Broken must see every step, and names each limit that the step broke:
//
//   - It took serving nodes below the size less maxUnavailable.
//   - It took a zone of an evenly spread pool below its share of that.
//   - It took the total above the size plus maxSurge.
//
// A deletion has no floor, and may add nothing.
func (s *Limits) Broken(spec nodepool.Spec, deleting bool, before, after Census) (faults []string) {
	floor, zoneFloor, ceiling := s.limits(spec, before)
	if deleting {
		floor, zoneFloor, ceiling = 0, 0, 0
	}
	if after.Serving < before.Serving && after.Serving < floor {
		faults = append(faults, fmt.Sprintf("maxUnavailable: serving nodes fell from %d to %d, below %d", before.Serving, after.Serving, floor))
	}
	for zone, was := range before.servingByZone {
		if now := after.servingByZone[zone]; now < was && now < zoneFloor {
			faults = append(faults, fmt.Sprintf("zone floor: serving nodes in %s fell from %d to %d, below %d", zone, was, now, zoneFloor))
		}
	}
	// A plain scale-out does not wait for the nodes of an earlier scale-in to go.
	if after.total > before.total && after.total > ceiling && (before.Rolling || after.desired > ceiling) {
		faults = append(faults, fmt.Sprintf("maxSurge: the total rose from %d to %d, above %d", before.total, after.total, ceiling))
	}
	return faults
}

func (s *Limits) limits(spec nodepool.Spec, now Census) (floor, zoneFloor, ceiling int) {
	var bounds nodepool.Bounds
	if spec.Scaling.Autoscaling != nil {
		bounds = *spec.Scaling.Autoscaling
	} else if replicas := spec.Scaling.Replicas; replicas != nil {
		bounds = nodepool.Bounds{Min: *replicas, Max: *replicas}
	}
	if !now.Rolling || *s == (Limits{}) {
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

package safety

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/nodepools/provider-nodepool/apis/v1alpha1"
	"github.com/nodepools/provider-nodepool/internal/sim"
)

// The promises. Each report of a broken one starts with its name. testcloud.Limits keeps the last three.
const (
	undrained      = "undrained"
	protection     = "protection"
	disruption     = "disruption budget"
	claimFloor     = "claim floor"
	maxUnavailable = "maxUnavailable"
	maxSurge       = "maxSurge"
	zoneFloor      = "zone floor"
)

func (c *cluster) breaks(promise, format string, args ...any) {
	c.broken = append(c.broken, promise+": "+fmt.Sprintf(format, args...))
}

// disrupt stops a pod on the provider's account.
func (c *cluster) disrupt(p *pod) {
	if !c.mayDisrupt(p) {
		c.breaks(disruption, "pod %s was stopped while %d others did not serve", p.name, c.disrupted())
	}
	c.stop(p)
}

// A floor is how many usable nodes the provider must leave the claim, in all its clusters together.
//
// A lower size counts at once. A higher one counts only when the claim has
// come to rest, since until then a pool may still be following the lower.
type floor struct {
	nodes int
	// unavailable is, by NodePool, the most that its rollouts have been allowed since then.
	unavailable map[string]int
}

func (f *floor) allow(object *v1alpha1.NodePool) {
	spec := object.Spec.ForProvider
	if limit := spec.UpdateStrategy.MaxUnavailable; limit != nil && f.unavailable != nil {
		nodes, _ := intstr.GetScaledValueFromIntOrPercent(limit, boundsOf(spec.Scaling).Max, false) // The events give only valid limits.
		f.unavailable[object.Name] = max(f.unavailable[object.Name], nodes)
	}
}

func (f *floor) least() int {
	least := f.nodes
	for _, nodes := range f.unavailable {
		least -= nodes
	}
	return least
}

func (w *world) usable() (nodes int) {
	for _, c := range w.clusters {
		c.sync()
		for _, n := range c.nodes {
			if n.usable() {
				nodes++
			}
		}
	}
	return nodes
}

// step makes the provider's next pass, and returns the promises that it broke.
func (w *world) step() error {
	if !w.Await() {
		return errors.New("no NodePool is queued")
	}
	c, object := w.clusterOf(w.Key), &v1alpha1.NodePool{}
	w.Must(client.IgnoreNotFound(w.Kube.Get(w.Context(), w.Key, object)))
	deleting := object.Name == "" || object.DeletionTimestamp != nil
	before, usable := c.census(), w.usable()
	open := slices.DeleteFunc(slices.Clone(c.nodes), func(n *node) bool { return n.Spec.Unschedulable })

	w.Said.Reset()
	if err := w.Pass(); err != nil {
		return err
	}
	w.outOfDate = true

	for _, n := range open {
		if n.protected && n.Spec.Unschedulable {
			c.breaks(protection, "node %s was cordoned", n.id)
		}
	}
	w.judgeRemovals()
	after := c.census()
	c.broken = append(c.broken, c.limits.Broken(object.Spec.ForProvider, deleting, before, after)...)
	if now := w.usable(); now < usable && now < w.floor.least() {
		c.breaks(claimFloor, "usable nodes fell from %d to %d, below %d", usable, now, w.floor.least())
	}
	state := object.GetCondition(v1alpha1.TypeUpToDate)
	w.tell("%s was %s %q %+v, and has %d usable", c.name, state.Reason, state.Message, object.Status.AtProvider.Nodes, after.Serving)
	if len(c.broken) > 0 {
		return errors.New(strings.Join(c.broken, "\n"))
	}
	return nil
}

// judgeRemovals takes the nodes that the clouds have begun to destroy out of their clusters.
func (w *world) judgeRemovals() {
	removals := w.Sim.Removals()
	for _, removal := range removals[w.removals:] {
		for _, c := range w.clusters {
			if n := c.node(removal.Node.ID); n != nil {
				w.tell("%s lost node %s (%s)", c.name, n.id, removal.Cause)
				c.judge(n, removal.Cause)
				c.leave(n)
			}
		}
	}
	w.removals = len(removals)
}

func (c *cluster) judge(n *node, cause sim.Cause) {
	if cause == sim.CauseOutside {
		return
	}
	pods := c.podsOn(n.Name)
	if len(pods) > 0 || !n.Spec.Unschedulable {
		c.breaks(undrained, "node %s was destroyed with %d pods, cordoned: %t (%s)", n.id, len(pods), n.Spec.Unschedulable, cause)
	}
	for _, p := range pods {
		c.disrupt(p)
	}
	if n.protected {
		c.breaks(protection, "node %s was destroyed (%s)", n.id, cause)
	}
}

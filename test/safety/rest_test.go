package safety

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	api "github.com/nodepools/provider-nodepool/apis/platform/v1alpha1"
	"github.com/nodepools/provider-nodepool/internal/platform"
	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
)

// work lets the provider make so many passes. Crossplane follows each, unless it lags.
func (w *world) work(passes int, lags func() bool) error {
	for range passes {
		for tries := 0; w.outOfDate && tries < 3 && (!lags() || len(w.composed.Pools) == 0); tries++ {
			w.compose()
		}
		if err := w.step(); err != nil {
			return err
		}
	}
	return nil
}

func never() bool { return false }

// rest mends everything and works until the claim says that it is fulfilled
// and up to date. The clouds and the clusters must then agree.
func (w *world) rest() error {
	w.tell("all is mended")
	strategy := &w.claim.Spec.UpdateStrategy
	strategy.Type, strategy.Paused, w.outOfDate = nodepool.RollingUpdate, false, true
	var unrest error
	for deadline := time.Now().Add(time.Hour); time.Now().Before(deadline); {
		w.heal()
		w.compose()
		if unrest = w.unrest(); unrest == nil {
			w.floor = floor{nodes: w.usable(), unavailable: map[string]int{}}
			for _, object := range w.composed.Pools {
				w.floor.allow(object)
			}
			return nil
		}
		if err := w.work(2, never); err != nil {
			return err
		}
	}
	return fmt.Errorf("no rest after an hour: %w", unrest)
}

// unrest says what is not yet as the claim asks.
func (w *world) unrest() error {
	for _, condition := range w.composed.Conditions {
		// The harness makes no access check, so nothing would clear a Drainable that a trouble left false.
		if !condition.True && condition.Type != api.TypeDrainable {
			return fmt.Errorf("the claim is not %s: %s", condition.Type, condition.Message)
		}
	}
	if w.outOfDate || !w.composed.Ready {
		return errors.New("the claim is not ready")
	}
	layout, err := platform.NewLayout(w.claim, w.descriptions, nil)
	w.Must(err)
	specs := map[string]*nodepool.Spec{}
	for _, object := range layout.Pools() {
		specs[object.Labels[platform.ClusterLabel]] = &object.Spec.ForProvider
	}
	for _, name := range clusterNames {
		if err := w.clusters[name].differs(specs[name]); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// differs compares the cluster with the spec of its pool, which is nil if it should have none.
func (c *cluster) differs(spec *nodepool.Spec) error {
	pools := c.sim.Pools(c.ClusterID)
	if spec == nil && len(pools) == 0 {
		return nil
	}
	if spec == nil || len(pools) != 1 {
		return fmt.Errorf("it has %d pools", len(pools))
	}
	pool, bounds, census := pools[0], boundsOf(spec.Scaling), c.census()
	switch {
	case pool.Autoscaling != (spec.Scaling.Autoscaling != nil) || pool.Autoscaling && bounds != nodepool.Bounds{Min: pool.Min, Max: pool.Max}:
		return fmt.Errorf("the pool has autoscaling=%t %d..%d, want %+v", pool.Autoscaling, pool.Min, pool.Max, bounds)
	case census.Serving < bounds.Min || census.Serving > bounds.Max || census.Serving != pool.Desired || census.Serving != len(pool.Nodes):
		return fmt.Errorf("%d of %d nodes are usable, want %+v", census.Serving, len(pool.Nodes), bounds)
	case census.Rolling:
		return errors.New("the pool has the rollout mark")
	case slices.ContainsFunc(pool.Nodes, func(n sim.Node) bool { return n.OS != spec.OS || n.InstanceType != spec.Machine.InstanceTypes[0] }):
		return errors.New("a node is outdated")
	}
	for _, n := range c.nodes {
		if len(n.Annotations)+len(n.Labels)+len(n.Spec.Taints) > 0 {
			return fmt.Errorf("node %s is left with %v %v %v", n.id, n.Annotations, n.Labels, n.Spec.Taints)
		}
	}
	return nil
}

// heal ends every trouble and lifts every protection.
func (w *world) heal() {
	w.FaultRate = 0
	w.Sim.SetListLag(0)
	for _, name := range clusterNames {
		c := w.clusters[name]
		c.troubles = troubles{}
		w.restock(c)
		w.Sim.FailBoots(c.ClusterID, false)
		for _, n := range c.nodes {
			if n.sick = false; n.protected {
				c.unprotect(n)
			}
		}
		for _, server := range w.Sim.Nodes(c.ClusterID) {
			if server.State == sim.NodeFailed {
				w.Sim.DeleteNode(server.ID)
			}
		}
	}
	w.judgeRemovals()
}

// unprotect leaves the annotation in place while a rollout shields the node, which puts back what it found.
func (c *cluster) unprotect(n *node) {
	c.sim.ProtectNode(n.id, false)
	if n.Annotations[nodepool.MarkPrefix+"shielded"] == "true" {
		n.Annotations[nodepool.MarkPrefix+"shielded"] = ""
	} else if _, shielded := n.Annotations[nodepool.MarkPrefix+"shielded"]; !shielded {
		delete(n.Annotations, driver.ScaleDownAnnotation)
	}
	n.protected = false
}

// failure adds the end of the story to an error.
func (w *world) failure(err error) string {
	return fmt.Sprintf("%v\nafter:\n%s", err, strings.Join(w.story[max(0, len(w.story)-*storyLines):], "\n"))
}

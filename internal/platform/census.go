package platform

import (
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodepools/provider-nodepool/apis/v1alpha1"
	"github.com/nodepools/provider-nodepool/internal/engine/plan"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

// A census is what an observed NodePool proves about its nodes. Where the status
// leaves doubt, the pool may have as many nodes as it can, and none is ready.
type census struct {
	// reported means that the provider has seen the cloud for this NodePool at least once.
	reported bool
	// current means that it has done so for the present generation.
	current bool
	// trusted means that it also still does, so that the counts are not left over from before a failure.
	trusted bool

	// bounds are what the pool is kept within. A fixed size is both of them.
	bounds model.Bounds
	// size is the last known size, and most is the largest that it can be.
	size, most int
	// existing and ready leave out the nodes that the pool is already removing.
	existing, ready int
	// usable counts the ready nodes that are known to take pods. The provider looks only when it is asked to.
	usable int
}

func takeCensus(pool *v1alpha1.NodePool) census {
	if pool == nil || pool.DeletionTimestamp != nil {
		return census{reported: true, current: true, trusted: true}
	}
	// The provider writes this condition with the counts, and only then.
	// status.observedGeneration also moves when the cloud could not be read.
	seen, nodes := pool.GetCondition(v1alpha1.TypeUpToDate), pool.Status.AtProvider.Nodes
	// A pool that the cloud shows only in part is reported as updating, with no counts.
	partial := string(seen.Reason) == string(plan.StateUpdating) && nodes.Desired == 0

	c := census{reported: seen.Status != corev1.ConditionUnknown && !partial}
	c.current = c.reported && seen.ObservedGeneration == pool.Generation
	c.trusted = c.current && pool.GetCondition(xpv2.TypeSynced).Status != corev1.ConditionFalse
	switch {
	case v1alpha1.Allows(pool, xpv2.ManagementActionUpdate):
		c.bounds = boundsOf(pool.Spec.ForProvider.Scaling)
	case c.current:
		// The spec is not enforced, so only the cloud knows the size.
		c.bounds = model.Bounds{Min: nodes.Desired, Max: nodes.Desired}
	default:
		c.bounds = model.Bounds{Max: model.MaxNodes}
	}
	c.size = min(max(nodes.Desired, c.bounds.Min), c.bounds.Max)
	if !c.trusted {
		c.most, c.existing = c.bounds.Max, c.bounds.Max
		return c
	}
	// The nodes that are on their way out may be the ready ones.
	leaving := max(0, nodes.Total-min(c.size, nodes.Desired))
	c.most, c.existing, c.ready = c.size, nodes.Total-leaving, max(0, min(nodes.Ready, nodes.Total)-leaving)
	switch usable := pool.Status.AtProvider.UsableNodes; {
	case usable != nil:
		c.usable = min(c.ready, *usable)
	case v1alpha1.ObserveOnly(pool):
		c.usable = c.ready // The provider asks for no access to such a pool's cluster.
	}
	if pool.Status.AtProvider.Shortage == nil {
		// The rest have been ordered, and may exist by the time that the pool is resized.
		c.existing = c.size
	}
	return c
}

func boundsOf(scaling model.Scaling) model.Bounds {
	switch {
	case scaling.Autoscaling != nil:
		return *scaling.Autoscaling
	case scaling.Replicas != nil:
		return model.Bounds{Min: *scaling.Replicas, Max: *scaling.Replicas}
	}
	return model.Bounds{}
}

package platform

import (
	"cmp"
	"fmt"
	"slices"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

	"github.com/nodepools/provider-nodepool/apis/v1alpha1"
)

// A Layout is where a claim's nodes belong: each placement's share, and what it adds for those that are short.
type Layout struct {
	claim      Claim
	placements []placement
}

// NewLayout takes the arguments of [Expand], for a caller that shows the end of a move before it takes the steps.
func NewLayout(claim Claim, descriptions map[string]Description, observed []*v1alpha1.NodePool) (Layout, error) {
	placements, err := claim.resolve(descriptions, observed)
	if err != nil {
		return Layout{}, err
	}
	divide(claim.Spec.Scaling, placements)
	for i := range placements {
		if p := &placements[i]; p.share > p.description.nodeLimit() {
			return Layout{}, fmt.Errorf("scaling: asks cluster %q for up to %d nodes, and its description allows a claim %d (maxNodesPerClaim)",
				p.description.Name, p.share, p.description.nodeLimit())
		}
	}
	if size := claim.Spec.Scaling.Replicas; size != nil {
		spill(*size, placements)
	}
	return Layout{claim, placements}, nil
}

// Pools returns a NodePool for each of the claim's Clusters, as it will be
// once every move has ended. Only those of [Layout.Step] are safe to apply.
func (l Layout) Pools() []*v1alpha1.NodePool {
	pools := make([]*v1alpha1.NodePool, len(l.placements))
	for i := range l.placements {
		pools[i] = l.claim.pool(&l.placements[i])
	}
	return pools
}

// Step goes as far toward the layout as the observed pools' ready nodes allow.
func (l Layout) Step(observed []*v1alpha1.NodePool) Expansion {
	// Removed placements come first, so that they are the first to give up nodes.
	placements := append(l.claim.removedPlacements(observed), l.placements...)
	whole := boundsOf(l.claim.Spec.Scaling).Max
	for i := range placements {
		p := &placements[i]
		p.observed = l.claim.find(p.description.Name, observed)
		p.census = takeCensus(p.observed)
		// A pool that is to have all of the claim's nodes cannot be holding another's.
		p.readOnly = !p.removed && p.awaitsCensus() && boundsOf(p.goal()).Max < whole &&
			p.description.permits(xpv2.ManagementActionUpdate)
	}
	hold(l.claim.Spec.Scaling, placements)
	placements = slices.DeleteFunc(placements, func(p placement) bool { return p.removed && p.held == 0 && !p.keepsMax })
	slices.SortFunc(placements, func(a, b placement) int { return cmp.Compare(a.description.Name, b.description.Name) })

	expansion := l.claim.report(placements)
	holding := slices.ContainsFunc(placements, func(p placement) bool { return p.held > 0 })
	for i := range placements {
		placements[i].countUsable = holding
		expansion.Pools = append(expansion.Pools, l.claim.pool(&placements[i]))
	}
	return expansion
}

// removedPlacements returns the observed pools in clusters that the claim no
// longer names. Each keeps the spec that it has, so it needs no description: that
// may have been deleted or closed to the namespace, which is often why the claim moves.
func (c Claim) removedPlacements(observed []*v1alpha1.NodePool) []placement {
	var removed []placement
	placed := c.Clusters()
	for _, pool := range observed {
		cluster := pool.Labels[ClusterLabel]
		if slices.Contains(placed, cluster) || c.find(cluster, observed) != pool {
			continue
		}
		description := Description{
			Name: cluster, ProviderConfigRef: v1alpha1.ConfigRef(pool), ManagementPolicies: pool.Spec.ManagementPolicies,
		}
		removed = append(removed, placement{description: description, spec: *pool.Spec.ForProvider.DeepCopy(), removed: true})
	}
	slices.SortFunc(removed, func(a, b placement) int { return cmp.Compare(a.description.Name, b.description.Name) })
	return removed
}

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
		p := l.placements[i]
		l.claim.liftProtection(&p)
		pools[i] = l.claim.pool(&p)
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
		p.readOnly = p.awaitsCensus() && boundsOf(p.goal()).Max < whole && p.description.permits(xpv2.ManagementActionUpdate)
		if p.removed {
			p.readOnly = updateIsWithheld(p.observed)
		}
	}
	hold(l.claim.Spec.Scaling, placements)
	l.claim.doubtTaints(placements)
	for i := range placements {
		placements[i].emptyIfReleased()
		l.claim.liftProtection(&placements[i])
	}
	placements = slices.DeleteFunc(placements, func(p placement) bool { return p.mayBeDropped() })
	slices.SortFunc(placements, func(a, b placement) int { return cmp.Compare(a.description.Name, b.description.Name) })

	expansion := l.claim.report(placements)
	holding := slices.ContainsFunc(placements, func(p placement) bool { return p.held > 0 })
	for i := range placements {
		placements[i].countUsable = holding
		expansion.Pools = append(expansion.Pools, l.claim.pool(&placements[i]))
	}
	return expansion
}

// Remembers reports whether a NodePool's annotation carries something from one step
// to the next, so that a caller with no control plane has to keep it.
func Remembers(annotation string) bool {
	return annotation == moveSizeAnnotation || annotation == suppliedAnnotation || annotation == v1alpha1.AnnotationDoubtedTaints
}

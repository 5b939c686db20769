package platform

import (
	"strconv"

	api "github.com/nodepools/provider-nodepool/apis/platform/v1alpha1"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

// suppliedAnnotation is on a NodePool from the first report of a shortage until
// its nodes have arrived, and counts those it has. A cloud's report comes and
// goes as it retries; without this memory the other placements would follow it.
const suppliedAnnotation = api.Group + "/supplied"

// divide gives each placement its share of the claim's size or bounds.
func divide(scaling model.Scaling, placements []placement) {
	weights := weightsOf(placements)
	if bounds := scaling.Autoscaling; bounds != nil {
		mins, maxes, initials := split(bounds.Min, weights, nil), split(bounds.Max, weights, nil), split(min(bounds.Initial, bounds.Max), weights, nil)
		for i := range placements {
			placements[i].share = maxes[i]
			placements[i].spec.Scaling = model.Scaling{Autoscaling: &model.Bounds{Min: mins[i], Max: maxes[i], Initial: initials[i]}}
		}
		return
	}
	for i, share := range split(*scaling.Replicas, weights, nil) {
		placements[i].share = share
		placements[i].spec.Scaling = model.Scaling{Replicas: &share}
	}
}

// spill raises the other placements by the nodes that short ones are missing.
// It splits the size again with each short placement held to what it has, which
// can only raise the rest. No share may be above its cluster's limit.
func spill(size int, placements []placement) {
	ceilings := make([]int, len(placements))
	missing := 0
	for i := range placements {
		p := &placements[i]
		ceilings[i] = p.description.nodeLimit()
		if p.supplied = p.shortSupply(); p.supplied != nil {
			ceilings[i] = min(ceilings[i], *p.supplied)
			missing += p.missing()
		}
	}
	if missing == 0 {
		for i := range placements {
			placements[i].supplied = nil
		}
		return
	}
	for i, replicas := range split(size, weightsOf(placements), ceilings) {
		p := &placements[i]
		if p.supplied != nil {
			// It keeps asking for its share, and for what it took on for others
			// while they still lack that much. Asking for less would end the
			// shortage, and it would be handed the same nodes again.
			wanted := min(p.share+missing-p.missing(), p.description.nodeLimit())
			replicas = max(replicas, p.share, min(*p.observed.Spec.ForProvider.Scaling.Replicas, wanted))
			if *p.supplied >= replicas {
				p.supplied = nil
			}
		}
		p.spec.Scaling.Replicas = &replicas
	}
}

// shortSupply returns the nodes to count on in a fixed-size pool that cannot get
// all it was asked for, and nil for any other pool.
func (p *placement) shortSupply() *int {
	if p.weight == 0 || p.observed == nil || p.observed.Spec.ForProvider.Scaling.Replicas == nil {
		return nil
	}
	status := p.observed.Status.AtProvider
	supplied := status.Nodes.Ready
	if before, err := strconv.Atoi(p.observed.Annotations[suppliedAnnotation]); err == nil {
		// The count rises when nodes are ready and falls only when they are gone,
		// so neither a failed attempt nor a node's brief illness moves it.
		supplied = max(supplied, min(before, status.Nodes.Total))
		if status.ID == "" && status.Nodes == (model.NodeCounts{}) {
			// A restore has dropped the status, not the nodes.
			supplied = before
		}
	} else if status.Shortage == nil {
		return nil
	}
	if supplied >= *p.observed.Spec.ForProvider.Scaling.Replicas {
		return nil
	}
	return &supplied
}

// missing is how much of its own share a short placement lacks.
func (p *placement) missing() int { return max(0, p.share-*p.supplied) }

func weightsOf(placements []placement) []int {
	weights := make([]int, len(placements))
	for i := range placements {
		weights[i] = placements[i].weight
	}
	return weights
}

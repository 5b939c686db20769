package pool

import (
	"github.com/nodepools/provider-nodepool/internal/engine/rollout"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

// withInitialApart takes the initial size out of the spec's bounds. No cloud
// reports it, so bounds that held it would never equal a live pool's.
func (r Request) withInitialApart() Request {
	if bounds := r.Spec.Scaling.Autoscaling; bounds != nil {
		r.initial, r.Spec.Scaling.Autoscaling = bounds.Initial, &model.Bounds{Min: bounds.Min, Max: bounds.Max}
	}
	return r
}

// firstScaling is the scaling as it was asked for, with the initial size.
func (r Request) firstScaling() model.Scaling {
	scaling := r.Spec.Scaling
	if bounds := scaling.Autoscaling; bounds != nil {
		scaling.Autoscaling = &model.Bounds{Min: bounds.Min, Max: bounds.Max, Initial: r.initial}
	}
	return scaling
}

// sizeFor returns what the spec asks of the current pool. Once its autoscaler
// is on, an empty pool is the autoscaler's choice, and stays empty.
func (p *planner) sizeFor(pool driver.Pool) driver.Size {
	if pool.Spec.Scaling.Autoscaling == nil && empty(pool) {
		return rollout.SizeFrom(p.Spec.Scaling, p.initial)
	}
	return rollout.SizeFor(p.Spec.Scaling, pool)
}

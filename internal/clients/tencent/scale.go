package tencent

import (
	"context"

	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

// Scale widens the bounds, sets the count, then narrows them, one step a call:
// the count must lie within the bounds after every write.
func (d driver) Scale(ctx context.Context, pool nodepool.Pool, size nodepool.Size) error {
	live := nativeOf(pool)
	bounds, autoscaled := live.record.bounds(), live.record.autoscaled()
	// A fixed pool's minimum is 0, so that any node can be removed.
	goal := valueOr(size.Autoscaling, nodepool.Bounds{Max: size.Desired})
	wide := nodepool.Bounds{Min: min(bounds.Min, goal.Min), Max: max(bounds.Max, goal.Max)}

	switch {
	case autoscaled && size.Autoscaling == nil:
		// First of all, or the autoscaler would undo the count.
		return d.setBounds(ctx, pool, wide, new(false))
	case size.Desired != live.desired() && (size.Desired < bounds.Min || size.Desired > bounds.Max):
		return d.setBounds(ctx, pool, wide, nil)
	case size.Desired != live.desired():
		return d.write(ctx, tke.action("ModifyNodePoolDesiredCapacityAboutAsg"), desiredCapacityRequest{refOf(pool), size.Desired})
	case size.Autoscaling != nil && (goal != bounds || !autoscaled):
		return d.setBounds(ctx, pool, goal, nonZero(!autoscaled))
	}
	return nil
}

// setBounds also switches the autoscaler, unless autoscale is nil.
func (d driver) setBounds(ctx context.Context, pool nodepool.Pool, bounds nodepool.Bounds, autoscale *bool) error {
	return d.write(ctx, modifyPool, modifyPoolRequest{poolRef: refOf(pool), MinNodesNum: &bounds.Min, MaxNodesNum: &bounds.Max, EnableAutoscale: autoscale})
}

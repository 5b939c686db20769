package tencent

import (
	"context"
	"errors"

	"k8s.io/utils/ptr"

	"github.com/nodepools/provider-nodepool/internal/optional"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

// A sizer is a pool's size and the calls that change it. The count must lie
// within the bounds after every write.
type sizer struct {
	bounds     model.Bounds
	autoscaled bool
	desired    int
	// countedMin, if set, is the minimum in the reply that gave the count, which may be older than the one that gave the bounds.
	countedMin *int
	// setBounds also switches the autoscaler, unless autoscale is nil.
	setBounds func(bounds model.Bounds, autoscale *bool) error
	setCount  func(count int) error
}

// stepToward widens the bounds, sets the count, then narrows them, one step a call.
func (s sizer) stepToward(size driver.Size) error {
	// A fixed pool's minimum is 0, so that any node can be removed.
	goal := ptr.Deref(size.Autoscaling, model.Bounds{Max: size.Desired})
	wide := model.Bounds{Min: min(s.bounds.Min, goal.Min), Max: max(s.bounds.Max, goal.Max)}

	if taken, err := s.tryMinimum(size); taken {
		return err
	}

	switch {
	case s.autoscaled && size.Autoscaling == nil:
		// First of all, or the autoscaler would undo the count.
		return s.setBounds(wide, new(false))
	case size.Desired != s.desired && (size.Desired < s.bounds.Min || size.Desired > s.bounds.Max):
		return s.setBounds(wide, nil)
	case size.Desired != s.desired:
		return s.setCount(size.Desired)
	case size.Autoscaling != nil && (goal != s.bounds || !s.autoscaled):
		return s.setBounds(goal, optional.Pointer(!s.autoscaled))
	}
	return nil
}

// tryMinimum writes a higher minimum alone. The autoscaler may have passed it since the count was read,
// and writing it as the count would then remove nodes. Taken is false if there is no such
// minimum, or if TKE rejects it and so proves that the count is below it.
func (s sizer) tryMinimum(size driver.Size) (taken bool, err error) {
	goal := ptr.Deref(size.Autoscaling, model.Bounds{})
	isNew := min(s.bounds.Min, ptr.Deref(s.countedMin, s.bounds.Min)) < goal.Min
	if !s.autoscaled || !isNew || s.desired >= goal.Min || goal.Min > s.bounds.Max {
		return false, nil
	}
	err = s.setBounds(model.Bounds{Min: goal.Min, Max: max(s.bounds.Max, goal.Max)}, nil)
	return !errors.Is(err, driver.ErrRejected), err
}

// remove passes on no more of the nodes than one call and the pool's minimum allow.
func (s sizer) remove(ids []string, call func(ids []string) error) error {
	count := min(len(ids), pageSize)
	switch spare := s.desired - s.bounds.Min; {
	case spare > 0:
		count = min(count, spare)
	case !s.autoscaled && s.bounds.Min > 0:
		// Another tool left this minimum, which means nothing to a fixed pool.
		return s.setBounds(model.Bounds{Max: s.bounds.Max}, nil)
	}
	return call(ids[:count])
}

// firstSize returns a new pool's bounds and count.
func firstSize(scaling model.Scaling) (model.Bounds, int) {
	desired := ptr.Deref(scaling.Replicas, 0)
	bounds := ptr.Deref(scaling.Autoscaling, model.Bounds{Max: desired})
	return bounds, max(desired, bounds.FirstSize())
}

func (d regularPools) sizer(ctx context.Context, pool driver.Pool) sizer {
	live := partsOf(pool)
	return sizer{
		bounds: live.record.bounds(), autoscaled: live.record.autoscaled(), desired: live.desired(), countedMin: live.group.MinSize,
		setBounds: func(bounds model.Bounds, autoscale *bool) error {
			return unlessUnchanged(d.write(ctx, modifyPool, modifyPoolRequest{
				poolRef: refOf(pool), MinNodesNum: &bounds.Min, MaxNodesNum: &bounds.Max, EnableAutoscale: autoscale, IgnoreExistedNode: true,
			}))
		},
		setCount: func(count int) error {
			return d.write(ctx, tke.action("ModifyNodePoolDesiredCapacityAboutAsg"), desiredCapacityRequest{refOf(pool), count})
		},
	}
}

func (d regularPools) scale(ctx context.Context, pool driver.Pool, size driver.Size) error {
	return d.sizer(ctx, pool).stepToward(size)
}

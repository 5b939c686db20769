package nodepool

import (
	"context"
	"errors"
	"slices"
	"time"
)

// createTimeout bounds a create with the reads that its driver makes first.
const createTimeout = 45 * time.Second

// apply takes the next step, if there is one. A read of up to maxAge may show
// that there is none, but never what to write.
func (v *visit) apply(ctx context.Context, maxAge time.Duration) (Plan, error) {
	came := v.ticks.Add(1)
	plan, err := v.plan(ctx, maxAge)
	if err == nil && plan.Due() && v.seen.tick < came {
		plan, err = v.planFrom(ctx, freshness{after: came})
	}
	if err != nil || !plan.Due() {
		return plan, err
	}
	if v.req.Approve != nil {
		if err := v.req.Approve(plan); err != nil {
			return plan, err
		}
	}

	o := v.owner
	o.recall.remember(v.req.subject())
	fields, err := v.execute(ctx, plan.next)
	err = hideSecrets(err, v.req.Spec)
	now := time.Now()
	o.wrote = v.ticks.Add(1)
	switch {
	case err != nil:
		o.recall.refused(fields, err, now)
	case len(fields) > 0:
		o.recall.wrote(plan.Changes, fields, now)
		o.recall.took(plan.next, now)
		o.unsettledAt, o.interval = now, minRecheck
	}
	plan.Recheck = o.interval
	return plan, err
}

// execute returns what its write to the cloud carried, or nothing if it made none.
func (v *visit) execute(ctx context.Context, next *step) ([]Field, error) {
	switch {
	case next.create != nil:
		return []Field{fieldCreate}, v.create(ctx, next.create)
	case next.update != nil:
		return v.update(ctx, *next.update)
	case next.scale != nil:
		return v.scale(ctx, next.scale)
	case next.nodes != nil:
		return v.retire(ctx, next.nodes)
	case next.autoscaler != nil:
		return next.autoscaler.fields, v.driver.SetAutoscaler(ctx, v.cluster.id, next.autoscaler.live, next.autoscaler.changed)
	case next.attachment != nil:
		return []Field{next.attachment.what}, v.executeAttachment(ctx, next.attachment)
	default:
		if err := v.guests.close(next.delete.pool.Status.ID); err != nil {
			return nil, err
		}
		drained, err := v.drain(ctx, next.delete.drain)
		if err != nil || len(drained) < len(next.delete.drain) {
			return nil, err
		}
		return []Field{fieldDelete}, v.driver.Delete(ctx, next.delete.pool)
	}
}

func (v *visit) create(ctx context.Context, next *createStep) error {
	cl := v.cluster
	if err := cl.creating.take(ctx); err != nil {
		return err
	}
	defer cl.creating.give()
	if !cl.claim(next.spec.Name, v.hash, v.seen) {
		return nameTaken(next.spec.Name)
	}

	before, sending := v.record, v.here
	sending.PoolID, sending.Proof, sending.Transferred = before.PoolID, before.Proof, before.Transferred
	// The window starts when the create is over, and after a crash only its deadline is known.
	deadline := time.Now().Add(createTimeout)
	sending.Creating = PendingCreate{SentAt: deadline.Unix() + 1, Generation: next.generation}
	if err := v.save(ctx, sending); err != nil {
		cl.unclaim(next.spec.Name)
		return err
	}
	v.owner.creating = sending.Creating

	callCtx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	_, err := v.driver.Create(callCtx, next.spec)
	if err == nil {
		return nil
	}
	sending.Creating.SentAt = time.Now().Unix() + 1
	if refused(err) {
		sending = before
		cl.unclaim(next.spec.Name)
	}
	v.owner.creating = sending.Creating
	// If this save fails, the stored record only makes the next create wait longer.
	return errors.Join(err, v.save(ctx, sending))
}

// refused reports whether the error proves that the write was not applied.
func refused(err error) bool {
	return slices.ContainsFunc([]error{ErrThrottled, ErrBusy, ErrRejected, ErrDenied, ErrQuota, ErrClusterNotFound},
		func(kind error) bool { return errors.Is(err, kind) })
}

func (v *visit) update(ctx context.Context, update Update) ([]Field, error) {
	fields, err := v.driver.Update(ctx, update)
	recall := &v.owner.recall
	if slices.Contains(fields, FieldPassword) || slices.Contains(fields, FieldKeyPair) {
		recall.password = ""
	}
	if err == nil && slices.Contains(fields, FieldPassword) {
		recall.password, recall.passwordPool = passwordDigest(v.key, v.hash, update.Target.Login), update.Pool.Status.ID
	}
	if err != nil && len(fields) == 0 {
		fields = update.Changed
	}
	return fields, err
}

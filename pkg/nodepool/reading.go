package nodepool

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"
	"time"
)

// A stamp says when a read of the cloud was made, and whether it failed.
type stamp struct {
	// tick and readAt are from when the read began.
	tick   uint64
	readAt time.Time

	// err is a failed read, which ended at failedAt.
	err      error
	failedAt time.Time
}

// freshness is what a reader asks of a read.
type freshness struct {
	// after is a tick that the read must have begun after.
	after  uint64
	maxAge time.Duration
	// notBefore, if set, is a time before which the read must not have begun.
	notBefore time.Time
	// failureAge, if set, lets a failed read answer for longer than usual, unless it was throttled.
	failureAge time.Duration
}

// serves reports whether the read will do for a reader who came at the given tick.
func (s stamp) serves(f freshness, came uint64) bool {
	switch {
	case s.tick > came:
		return true
	case errors.Is(s.err, ErrThrottled):
		return time.Since(s.failedAt) < failureAge
	case s.err != nil:
		return time.Since(s.failedAt) < cmp.Or(f.failureAge, failureAge)
	default:
		return s.tick > f.after && time.Since(s.readAt) < f.maxAge && !s.readAt.Before(f.notBefore)
	}
}

// A reading is the result of one read. It never changes.
type reading[V any] struct {
	stamp
	value V
}

// shared keeps the latest read of something that many requests ask for.
type shared[V any] struct {
	turn   turn
	latest atomic.Pointer[reading[V]]
}

func newShared[V any]() *shared[V] { return &shared[V]{turn: newTurn()} }

// get returns a reading that is fresh enough. All who wait for one read share the next.
func (s *shared[V]) get(ctx context.Context, c *Client, f freshness, fetch func() (V, error)) (*reading[V], error) {
	came := c.ticks.Add(1)
	if r := s.latest.Load(); r != nil && r.serves(f, came) {
		return r, r.err
	}
	if err := s.turn.take(ctx); err != nil {
		return nil, err
	}
	defer s.turn.give()
	if r := s.latest.Load(); r != nil && r.serves(f, came) {
		return r, r.err
	}
	r := &reading[V]{stamp: stamp{tick: c.ticks.Add(1), readAt: time.Now()}}
	if r.value, r.err = fetch(); r.err != nil && ctx.Err() != nil {
		// This reader gave up, which says nothing to the others.
		return nil, r.err
	}
	r.failedAt = time.Now()
	s.latest.Store(r)
	return r, r.err
}

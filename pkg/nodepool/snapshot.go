package nodepool

import (
	"context"
	"errors"
	"maps"
	"sync"
	"time"
)

// failureAge is how long a failed read answers for every pool of its cluster,
// so that they do not each try again.
const failureAge = 2 * time.Second

// A snapshot is one complete read of a cluster's pools. It never changes.
type snapshot struct {
	stamp

	gone            bool
	pools           []Pool
	byID            map[string]*Pool
	byOwner, byName map[string][]Pool
}

func (s *snapshot) index(pools []Pool) {
	s.pools, s.byID = pools, make(map[string]*Pool, len(pools))
	s.byOwner, s.byName = make(map[string][]Pool, len(pools)), make(map[string][]Pool, len(pools))
	for i, pool := range pools {
		s.byID[pool.Status.ID] = &pools[i]
		s.byOwner[markOf(pool).hash] = share(s.byOwner[markOf(pool).hash], pools, i)
		s.byName[pool.Spec.Name] = share(s.byName[pool.Spec.Name], pools, i)
	}
}

// share appends pools[i] to a group, without a copy in the usual case that it is the only member.
func share(group, pools []Pool, i int) []Pool {
	if group == nil {
		return pools[i : i+1 : i+1]
	}
	return append(group, pools[i])
}

// A turn is a lock that a context can give up on.
type turn chan struct{}

func newTurn() turn { return make(turn, 1) }

func (t turn) take(ctx context.Context) error {
	select {
	case t <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t turn) give() { <-t }

// cluster is what the Client keeps for one cluster.
type cluster struct {
	id                string
	reading, creating turn
	autoscaler        *shared[Autoscaler]
	// nodes is by server id.
	nodes *shared[map[string]ClusterNode]

	mu sync.Mutex
	// claimed holds the names of recent creates, which a list may not show yet.
	claimed map[string]claim
	latest  *snapshot
	owners  map[string]*owner
}

type claim struct {
	hash string
	at   time.Time
	// listed is the tick of the first snapshot that showed the pool, or 0.
	listed uint64
}

// claim reserves a name for an owner who found it free in the given snapshot.
func (c *cluster) claim(name, hash string, seen *snapshot) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if other, ok := c.claimed[name]; ok && other.hash != hash && (other.listed == 0 || other.listed > seen.tick) {
		return false
	}
	c.claimed[name] = claim{hash: hash, at: time.Now()}
	return true
}

func (c *cluster) unclaim(name string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.claimed, name)
}

// owner is what the Client keeps for one owner in one cluster.
type owner struct {
	turn turn
	// usedAt is guarded by the cluster's mutex, and the rest by turn.
	usedAt time.Time

	// wrote is the tick at which the last write ended.
	wrote uint64
	// creating is the last create whose pool has not been seen.
	creating PendingCreate
	// unsent is the time of an attach that may be on record and is known not to have been made.
	unsent int64
	server *shared[Server]
	// unsettledAt is when the pool last began to move, and zero while it rests.
	unsettledAt time.Time
	// interval is how long the last plan said to wait.
	interval time.Duration
	recall   recall
}

func (c *cluster) owner(hash string) *owner {
	c.mu.Lock()
	defer c.mu.Unlock()
	o := c.owners[hash]
	if o == nil {
		o = &owner{turn: newTurn(), server: newShared[Server]()}
		c.owners[hash] = o
	}
	o.usedAt = time.Now()
	return o
}

func (c *cluster) snapshot() *snapshot {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.latest
}

// read returns a snapshot that is fresh enough. All who wait for one read share the next.
func (c *Client) read(ctx context.Context, cl *cluster, f freshness) (*snapshot, error) {
	came := c.ticks.Add(1)
	if s := cl.snapshot(); s != nil && s.serves(f, came) {
		return s, s.err
	}
	if err := cl.reading.take(ctx); err != nil {
		return nil, err
	}
	defer cl.reading.give()
	if s := cl.snapshot(); s != nil && s.serves(f, came) {
		return s, s.err
	}

	s := &snapshot{stamp: stamp{tick: c.ticks.Add(1), readAt: time.Now()}}
	pools, err := c.driver.List(ctx, cl.id)
	switch {
	case errors.Is(err, ErrClusterNotFound):
		s.gone = true
	case err != nil && ctx.Err() != nil:
		// This reader gave up, which says nothing to the others.
		return nil, err
	case err != nil:
		s.err, s.failedAt = err, time.Now()
	default:
		s.index(pools)
	}

	cl.mu.Lock()
	defer cl.mu.Unlock()
	cl.latest = s
	for name, c := range cl.claimed {
		if s.err == nil && s.readAt.Sub(c.at) > SettleWindow {
			delete(cl.claimed, name)
		} else if c.listed == 0 && len(s.byName[name]) > 0 {
			c.listed = s.tick
			cl.claimed[name] = c
		}
	}
	maps.DeleteFunc(cl.owners, func(_ string, o *owner) bool { return time.Since(o.usedAt) > 2*ignoredRetry+c.options.MaxAge })
	return s, s.err
}

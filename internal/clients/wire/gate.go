package wire

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

const (
	// maxWait is the longest that a call queues for its turn. Beyond it the
	// caller is told when to come back, and its worker is free meanwhile.
	maxWait = time.Second
	// maxReadQueue is for a read that only our own limit holds up, as in the
	// rush after a start. Refusing it would fail pools that are in order.
	maxReadQueue = 20 * time.Second

	minBackoff = time.Second
	maxBackoff = time.Minute
)

// Limit is a budget of calls. Operations that name the same Bucket share it.
type Limit struct {
	Bucket    string
	PerSecond float64
	Burst     int
	// Read lets the call queue for longer. A write must follow closely on the read that it was planned from.
	Read bool
}

// Gate paces one account's calls, backs off when the cloud throttles them, and
// reports each to the account's OnCall.
type Gate struct {
	cloud  nodepool.Cloud
	onCall func(nodepool.Call)

	mu      sync.Mutex
	buckets map[string]*bucket
}

type bucket struct {
	limiter     *rate.Limiter
	backoff     time.Duration
	closedUntil time.Time
}

// NewGate returns a gate for one account.
func NewGate(cloud nodepool.Cloud, account nodepool.Account) *Gate {
	return &Gate{cloud: cloud, onCall: account.OnCall, buckets: map[string]*bucket{}}
}

// Do makes one call, within Timeout, if the limit lets it through soon.
// Otherwise it returns nodepool.ErrThrottled without calling.
func (g *Gate) Do(ctx context.Context, operation string, limit Limit, call func(context.Context) *nodepool.CloudError) error {
	b, wait, ok := g.reserve(ctx, limit)
	if !ok {
		return &nodepool.CloudError{Kind: nodepool.ErrThrottled, Operation: operation, Message: "waiting for the account's rate limit", RetryAfter: wait}
	}
	if wait > 0 {
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return ctx.Err()
		}
	}

	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	start := time.Now()
	err := call(ctx)
	if err != nil {
		err.Operation = operation
	}
	g.learn(b, err)
	if g.onCall != nil {
		g.onCall(nodepool.Call{Cloud: g.cloud, Operation: operation, Queued: wait, Duration: time.Since(start), Err: err})
	}
	if err != nil {
		return err
	}
	return nil
}

// reserve returns how long the call must wait. It takes a turn only if the call may wait so long.
func (g *Gate) reserve(ctx context.Context, limit Limit) (b *bucket, wait time.Duration, ok bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	b = g.buckets[limit.Bucket]
	if b == nil {
		b = &bucket{limiter: rate.NewLimiter(rate.Limit(limit.PerSecond), limit.Burst)}
		g.buckets[limit.Bucket] = b
	}
	now := time.Now()
	turn := b.limiter.ReserveN(now, 1)
	queue, closed := turn.DelayFrom(now), b.closedUntil.Sub(now)
	// A queued read must leave the call itself time to end.
	deadline, hurried := ctx.Deadline()
	patient := limit.Read && (!hurried || queue+maxWait < deadline.Sub(now))
	ok = closed <= maxWait && (queue <= maxWait || patient && queue <= maxReadQueue)
	if !ok {
		turn.CancelAt(now)
	}
	return b, max(queue, closed), ok
}

func (g *Gate) learn(b *bucket, err *nodepool.CloudError) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if err == nil || !errors.Is(err, nodepool.ErrThrottled) {
		b.backoff = 0
		return
	}
	now := time.Now()
	// Calls that were in flight together count as one refusal.
	if !now.Before(b.closedUntil) {
		b.backoff = min(max(2*b.backoff, minBackoff), maxBackoff)
	}
	if err.RetryAfter == 0 {
		err.RetryAfter = b.backoff
	}
	if until := now.Add(err.RetryAfter); until.After(b.closedUntil) {
		b.closedUntil = until
	}
}

// RetryAfter reads a reply's Retry-After seconds, which may be fractional. It
// returns 0 if there are none, and never more than ten minutes.
func RetryAfter(header http.Header) time.Duration {
	if seconds, err := strconv.ParseFloat(header.Get("Retry-After"), 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, 600) * float64(time.Second))
	}
	return 0
}

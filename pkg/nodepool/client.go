package nodepool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nodepools/provider-nodepool/internal/redact"
)

// While a pool is on the move it is looked at again after a quarter of the
// time since it began to, within these bounds.
const (
	minRecheck = 500 * time.Millisecond
	maxRecheck = 15 * time.Second
)

// Options tune a Client. The zero value is safe.
type Options struct {
	// MaxAge lets [Client.Plan] answer from a read of the cluster that is up to
	// this old, so that one read serves all its pools. It is also the Recheck
	// of a pool at rest. A write is always planned from a new read.
	MaxAge time.Duration
	// Stagger gives each cluster its own moment in every MaxAge at which its
	// read runs out. Clusters that were first read together then come due apart.
	Stagger bool
}

// A Client manages the pools, autoscalers and attached servers of one driver's
// account and region. It is safe for concurrent use, and concurrent requests
// share their reads of a cluster.
type Client struct {
	driver  Driver
	rules   *Rules
	options Options
	// ticks orders reads and writes, which a clock might put at the same instant.
	ticks atomic.Uint64

	identity memo[struct{}, Identity]
	offers   memo[string, []Offer]
	guests   guests

	mu       sync.Mutex
	clusters map[string]*cluster
}

// NewClient returns a Client that works through the driver.
func NewClient(driver Driver, options Options) *Client {
	return &Client{
		driver: driver, rules: driver.Rules(), options: options,
		identity: newMemo[struct{}, Identity](24 * time.Hour),
		offers:   newMemo[string, []Offer](slowFacts),
		clusters: map[string]*cluster{},
	}
}

// Plan looks at the pool and says what applying the request would do. It never
// writes to the cloud. With an error, the plan holds what was seen before it.
func (c *Client) Plan(ctx context.Context, req Request) (Plan, error) {
	return c.visit(ctx, req, func(v *visit) (Plan, error) { return v.plan(ctx, v.maxAge()) })
}

// Apply plans from a new read and takes one step: at most one write to the
// cloud or one batch of node removals, never waiting for the effect.
// It returns the plan that it acted on.
// Call it again after the plan's Recheck until the plan is Done.
func (c *Client) Apply(ctx context.Context, req Request) (Plan, error) {
	return c.visit(ctx, req, func(v *visit) (Plan, error) { return v.apply(ctx, 0) })
}

// Converge applies the request and waits until the plan is Done, riding out
// failures that pass. It waits for as long as the context allows. If progress
// is not nil it hears of each plan, and of each failure that does not end the wait.
func (c *Client) Converge(ctx context.Context, req Request, progress func(Plan, error)) (Plan, error) {
	var maxAge time.Duration
	for failures := 0; ; {
		plan, err := c.visit(ctx, req, func(v *visit) (Plan, error) { return v.apply(ctx, maxAge) })
		req.Record = plan.Record
		// A refused write is held back from now on, and the next plan goes on with the rest.
		goOn := err == nil || Transient(err) || plan.Due() && heldBack(err)
		if !goOn {
			return plan, err
		}
		if progress != nil {
			progress(plan, err)
		}
		maxAge = plan.Recheck
		switch {
		case err != nil:
			maxAge = max(min(minRecheck<<min(failures, 8), maxRecheck), RetryAfter(err))
			failures++
		case plan.Done:
			return plan, cmp.Or(plan.Blocked, plan.failed)
		default:
			failures = 0
		}
		select {
		case <-time.After(maxAge):
		case <-ctx.Done():
			return plan, errors.Join(ctx.Err(), err)
		}
	}
}

// Transient reports whether the error is likely to pass if the call is repeated.
func Transient(err error) bool {
	return errors.Is(err, ErrThrottled) || errors.Is(err, ErrBusy) || errors.Is(err, ErrOutcomeUnknown)
}

// RetryAfter returns how long the error asks its caller to wait, or 0.
func RetryAfter(err error) time.Duration {
	if failure, ok := errors.AsType[*CloudError](err); ok {
		return failure.RetryAfter
	}
	return 0
}

// visit gives one request its owner's turn.
func (c *Client) visit(ctx context.Context, req Request, work func(*visit) (Plan, error)) (plan Plan, err error) {
	plan = Plan{Action: ActionNone, Record: req.Record}
	if req.Autoscaler != nil && req.Intent == Remove {
		return autoscalerLeft(req.Record), nil
	}
	ownerKey, err := req.admit()
	if err != nil {
		return plan, err
	}
	defer func() { err = hideSecrets(err, req.Spec) }()
	identity, err := c.identify(ctx)
	if err != nil {
		return plan, err
	}

	v := &visit{Client: c, req: req, hash: req.Owner.Hash(), key: identity.Key, accountKey: identity.Key, cluster: c.cluster(req.Spec.ClusterID), record: req.Record}
	if v.key == nil {
		v.key = req.Key
	}
	v.here = Record{
		Object: req.Owner.Namespace + "/" + req.Owner.Name, OwnerID: req.Owner.ID,
		Cloud: c.rules.Cloud, Region: identity.Region, Account: identity.Account, ClusterID: req.Spec.ClusterID,
	}
	if v.record.Object != v.here.Object {
		v.record = Record{}
	}
	if err := v.record.checkPlace(v.here, req.TransferFrom != "" && req.Intent == Ensure); err != nil {
		return plan, err
	}
	v.owner = v.cluster.owner(ownerKey)
	if err := v.owner.turn.take(ctx); err != nil {
		return plan, err
	}
	defer v.owner.turn.give()
	plan, err = work(v)
	if plan.Record = v.record; err == nil {
		v.advise(ctx, &plan)
	}
	return plan, err
}

// Account returns the id of the account that the Client works in.
func (c *Client) Account(ctx context.Context) (string, error) {
	identity, err := c.identify(ctx)
	return identity.Account, err
}

func (c *Client) identify(ctx context.Context) (Identity, error) {
	return c.identity.get(ctx, struct{}{}, func() (Identity, error) { return c.driver.Identity(ctx) })
}

func (c *Client) cluster(id string) *cluster {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.clusters[id] == nil {
		c.clusters[id] = &cluster{
			id: id, reading: newTurn(), creating: newTurn(), claimed: map[string]claim{}, owners: map[string]*owner{},
			autoscaler: newShared[Autoscaler](), nodes: newShared[map[string]ClusterNode](),
		}
	}
	return c.clusters[id]
}

// hideSecrets covers a cloud that quotes the pool's secrets in its reply to a
// call that did not carry them, which the driver cannot know.
func hideSecrets(err error, spec Spec) error {
	failure, ok := errors.AsType[*CloudError](err)
	if !ok {
		return err
	}
	clean := *failure
	if clean.Message = redact.Text(failure.Message, spec.secrets()...); clean.Message == failure.Message {
		return err
	}
	return &clean
}

// memo keeps answers for a while, and failures briefly.
type memo[K comparable, V any] struct {
	turn    turn
	maxAge  time.Duration
	answers map[K]answer[V]
}

type answer[V any] struct {
	value V
	err   error
	until time.Time
}

func newMemo[K comparable, V any](maxAge time.Duration) memo[K, V] {
	return memo[K, V]{turn: newTurn(), maxAge: maxAge, answers: map[K]answer[V]{}}
}

func (m *memo[K, V]) get(ctx context.Context, key K, fetch func() (V, error)) (V, error) {
	var a answer[V]
	if err := m.turn.take(ctx); err != nil {
		return a.value, fmt.Errorf("waiting for another request's call: %w", err)
	}
	defer m.turn.give()
	if a = m.answers[key]; time.Now().Before(a.until) {
		return a.value, a.err
	}
	a.value, a.err = fetch()
	if a.err == nil {
		a.until = time.Now().Add(m.maxAge)
	} else if ctx.Err() == nil {
		a.until = time.Now().Add(failureAge)
	}
	m.answers[key] = a
	return a.value, a.err
}

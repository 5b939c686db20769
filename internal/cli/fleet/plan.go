// Package fleet plans and applies many pools at once, with no state but the clouds'.
package fleet

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"golang.org/x/sync/errgroup"

	"github.com/nodepools/provider-nodepool/apis/v1alpha1"
	"github.com/nodepools/provider-nodepool/internal/cli/inventory"
	"github.com/nodepools/provider-nodepool/internal/connect"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

// MaxAge is the Connector's, so that one read of a cluster serves a whole plan.
const MaxAge = 5 * time.Minute

// planners bounds the pools that are planned at once.
const planners = 16

// A Pool is a target and how it stands.
type Pool struct {
	inventory.Target
	Plan nodepool.Plan
	// Skipped is why the pool is left alone, if it is.
	Skipped string
	Err     error

	client  *nodepool.Client
	request nodepool.Request
}

// Writes reports whether applying the plan changes the cloud.
func (p *Pool) Writes() bool { return p.active() && p.Plan.Action != nodepool.ActionNone }

// Differs reports whether the pool is not as its manifest says, even if only
// in changes that wait.
func (p *Pool) Differs() bool { return p.Writes() || p.active() && len(p.Plan.Changes) > 0 }

// Unsettled reports whether there is anything to do or to wait for.
func (p *Pool) Unsettled() bool { return p.active() && !p.Plan.Done }

func (p *Pool) active() bool { return p.Err == nil && p.Skipped == "" }

// Plan plans every target, in order, and never writes. With deleting set it
// plans their deletion. It drops the unplaced targets that have no pool.
func Plan(ctx context.Context, connector *connect.Connector, targets []inventory.Target, deleting bool) []*Pool {
	pools := make([]*Pool, len(targets))
	run := &planning{connector: connector, targets: targets}
	var group errgroup.Group
	group.SetLimit(planners)
	for i, target := range targets {
		group.Go(func() error {
			p := &Pool{Target: target, Plan: nodepool.Plan{Action: nodepool.ActionNone}}
			if !p.Unplaced || run.find(ctx, p) {
				run.plan(ctx, p, deleting || p.Unplaced)
				pools[i] = p
			}
			return nil
		})
	}
	_ = group.Wait() // Each pool keeps its own error.
	return slices.DeleteFunc(pools, func(p *Pool) bool { return p == nil })
}

type planning struct {
	connector *connect.Connector
	targets   []inventory.Target
	// unreachable holds the last error of each cluster whose read ran out of
	// patience, so that its other pools do not each wait as long again.
	unreachable sync.Map
}

type cluster struct {
	client *nodepool.Client
	id     string
}

func (r *planning) read(ctx context.Context, client *nodepool.Client, request nodepool.Request) (nodepool.Plan, error) {
	key := cluster{client, request.Place().ClusterID}
	if err, failed := r.unreachable.Load(key); failed {
		return nodepool.Plan{Action: nodepool.ActionNone}, err.(error)
	}
	plan, err := Retry(ctx, func() (nodepool.Plan, error) { return client.Plan(ctx, request) })
	// The other kinds make other calls, whose failure says nothing of the pools.
	if nodepool.Transient(err) && request.Autoscaler == nil && request.Attachment == nil {
		r.unreachable.Store(key, err)
	}
	return plan, err
}

// find reports whether the claim has, or may have, a pool in a cluster where
// it has no placement. It observes, since planning a deletion reads the
// cluster again for each absent pool.
func (r *planning) find(ctx context.Context, p *Pool) bool {
	config, err := r.connector.Config(ctx, p.Pool.Namespace, v1alpha1.ConfigRef(p.Pool))
	if err == nil && config.Admit(p.Pool.Namespace, p.Pool.Spec.ForProvider.ClusterID) != nil {
		return false
	}
	client, request, err := r.connector.Request(ctx, p.Pool, true)
	if err == nil {
		request.Intent = nodepool.Observe
		_, err = r.read(ctx, client, request)
	}
	if errors.Is(err, nodepool.ErrNotFound) || errors.Is(err, nodepool.ErrClusterNotFound) || err != nil && p.Barred {
		return false
	}
	p.Err = err
	return true
}

func (r *planning) plan(ctx context.Context, p *Pool, deleting bool) {
	switch {
	case p.Err != nil:
		return
	case p.Paused():
		p.Skipped = "it is paused"
		return
	case deleting && p.Autoscaler() != nil:
		p.Skipped = "an autoscaler is left running, with the options that it has"
		return
	case deleting && !v1alpha1.Allows(p.Object(), xpv2.ManagementActionDelete):
		p.Skipped = "the management policies do not allow Delete, so the pool is left running"
		if p.Attachment() != nil {
			p.Skipped = "the management policies do not allow Delete, so the server stays in the cluster"
		}
		return
	}
	if p.client, p.request, p.Err = r.connector.Request(ctx, p.Object(), deleting); p.Err != nil {
		return
	}
	// Only the plan waits for a pool of the same files. Apply makes the pools first.
	request := p.request
	request.AwaitPool = p.Attachment() != nil && slices.ContainsFunc(r.targets, p.Joins)
	p.Plan, p.Err = r.read(ctx, p.client, request)
	if p.Err == nil && p.Plan.Done {
		p.Err = p.Plan.Blocked
	}
}

// patience is how long a read is repeated while the cloud throttles it. Other
// passing failures get less, since a wrong endpoint looks like one.
const (
	patience      = 3 * time.Minute
	shortPatience = 10 * time.Second
)

// Retry repeats a read through failures that pass.
func Retry[T any](ctx context.Context, read func() (T, error)) (T, error) {
	began := time.Now()
	for wait := time.Second; ; wait = min(2*wait, 15*time.Second) {
		result, err := read()
		limit := shortPatience
		if errors.Is(err, nodepool.ErrThrottled) || errors.Is(err, nodepool.ErrBusy) {
			limit = patience
		}
		pause := max(wait, nodepool.RetryAfter(err))
		if !nodepool.Transient(err) || time.Since(began)+pause > limit {
			return result, err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return result, err
		}
	}
}

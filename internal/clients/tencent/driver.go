// Package tencent translates the node pool model to and from TKE. A regular
// pool is three objects there: TKE's own record, an Auto Scaling group and a
// launch configuration. Native and virtual pools are one object each.
package tencent

import (
	"context"

	"github.com/nodepools/provider-nodepool/internal/clients/wire"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

type driver struct{ *client }

// NewDriver returns a driver for one account and region. It makes no network call.
func NewDriver(account nodepool.Account) (nodepool.Driver, error) {
	c, err := newClient(account)
	if err != nil {
		return nil, err
	}
	return driver{c}, nil
}

func (driver) Rules() *nodepool.Rules { return Rules() }

func (d driver) Identity(ctx context.Context) (nodepool.Identity, error) {
	var reply identityReply
	if err := d.call(ctx, sts.action("GetCallerIdentity"), struct{}{}, &reply); err != nil {
		return nodepool.Identity{}, err
	}
	return nodepool.Identity{Region: d.account.Region, Account: reply.AccountID, Key: wire.MarkKey(d.account.Credentials)}, nil
}

// Complete has nothing to add: List reads every field.
func (driver) Complete(_ context.Context, pool nodepool.Pool, _ bool) (nodepool.Pool, error) {
	return pool, nil
}

// parts is a regular pool in the cloud's own terms, kept in Pool.Native. The group and
// the launch configuration are zero where the cloud did not return them.
type parts struct {
	record poolRecord
	group  scalingGroup
	launch launchConfiguration
}

func partsOf(pool nodepool.Pool) parts {
	n, _ := pool.Native.(parts)
	return n
}

func refOf(pool nodepool.Pool) poolRef {
	return poolRef{ClusterID: pool.Spec.ClusterID, NodePoolID: pool.Status.ID}
}

// secretsOf lists what the cloud must not be allowed to quote back.
func secretsOf(spec nodepool.Spec) []string {
	return []string{string(spec.Login.Password), spec.Scripts.PreInstall, spec.Scripts.PostInstall}
}

func valueOr[T any](p *T, fallback T) T {
	if p == nil {
		return fallback
	}
	return *p
}

// nonZero points to the value, or is nil for a zero value.
func nonZero[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

func first[T any](items []T) (item T) {
	if len(items) > 0 {
		item = items[0]
	}
	return item
}

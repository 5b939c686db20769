package tencent

import (
	"context"
	"errors"
	"slices"

	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

// A poolType is the part of a driver that differs between TKE's types of pool.
type poolType interface {
	create(ctx context.Context, spec nodepool.Spec) (string, error)
	update(ctx context.Context, update nodepool.Update) ([]nodepool.Field, error)
	scale(ctx context.Context, pool nodepool.Pool, size nodepool.Size) error
	nodes(ctx context.Context, pool nodepool.Pool) ([]nodepool.Node, error)
	removeNodes(ctx context.Context, pool nodepool.Pool, nodes []nodepool.Node) error
	leftovers(ctx context.Context, pool nodepool.Pool) ([]string, error)
	deleteStep(ctx context.Context, pool nodepool.Pool) error
}

type (
	regularPools struct{ driver }
	nativePools  struct{ driver }
	virtualPools struct{ driver }
)

func (d driver) typeOf(spec nodepool.Spec) poolType {
	switch spec.Tencent.Type {
	case nodepool.TencentNative:
		return nativePools{d}
	case nodepool.TencentVirtual:
		return virtualPools{d}
	}
	return regularPools{d}
}

func (d driver) Create(ctx context.Context, spec nodepool.Spec) (string, error) {
	return d.typeOf(spec).create(ctx, spec)
}

func (d driver) Update(ctx context.Context, update nodepool.Update) ([]nodepool.Field, error) {
	return d.typeOf(update.Pool.Spec).update(ctx, update)
}

func (d driver) Scale(ctx context.Context, pool nodepool.Pool, size nodepool.Size) error {
	return d.typeOf(pool.Spec).scale(ctx, pool, size)
}

func (d driver) Nodes(ctx context.Context, pool nodepool.Pool) ([]nodepool.Node, error) {
	return d.typeOf(pool.Spec).nodes(ctx, pool)
}

func (d driver) RemoveNodes(ctx context.Context, pool nodepool.Pool, nodes []nodepool.Node) error {
	if len(nodes) == 0 {
		return nil
	}
	return d.typeOf(pool.Spec).removeNodes(ctx, pool, nodes)
}

func (d driver) Leftovers(ctx context.Context, pool nodepool.Pool) ([]string, error) {
	return d.typeOf(pool.Spec).leftovers(ctx, pool)
}

func (d driver) Delete(ctx context.Context, pool nodepool.Pool) error {
	if pool.State == nodepool.PoolDeleting {
		return nil
	}
	err := d.typeOf(pool.Spec).deleteStep(ctx, pool)
	if mayMeanAbsent(err) && d.gone(ctx, pool) {
		return nil
	}
	return err
}

func (d driver) gone(ctx context.Context, pool nodepool.Pool) bool {
	regular, others, err := d.records(ctx, pool.Spec.ClusterID, func([]poolRecord) {})
	return errors.Is(err, nodepool.ErrClusterNotFound) || err == nil && !slices.Contains(slices.Concat(idsOf(regular), idsOf(others)), pool.Status.ID)
}

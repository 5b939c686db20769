package nodepool

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
)

// nodesPerWorker keeps a pass over a large pool short.
const nodesPerWorker = 50

// scale writes a size. Where asked, it first looks whether the pool has moved
// while its nodes were being read, since a stale count would remove nodes undrained.
func (v *visit) scale(ctx context.Context, next *scaleStep) ([]Field, error) {
	if next.confirm {
		s, err := v.read(ctx, v.cluster, freshness{})
		if err != nil {
			return nil, err
		}
		if pool, listed := s.byID[next.pool.Status.ID]; !listed || pool.Status.Nodes != next.pool.Status.Nodes {
			return nil, nil
		}
	}
	return []Field{fieldSize}, v.driver.Scale(ctx, next.pool, next.size)
}

func (v *visit) retire(ctx context.Context, next *nodeStep) ([]Field, error) {
	if err := onEach(next.release, func(_ int, node Member) error { return v.drainer.Release(ctx, node) }); err != nil {
		return nil, err
	}
	if err := onEach(next.shield, func(_ int, node Member) error { return v.drainer.Shield(ctx, node) }); err != nil {
		return nil, err
	}
	drained, err := v.drain(ctx, next.retire)
	if err != nil || len(drained) == 0 {
		return nil, err
	}
	pool := drained[0].pool
	var nodes []Node
	for _, n := range drained {
		if n.pool == pool {
			nodes = append(nodes, n.Node)
		}
	}
	return []Field{fieldNodes}, v.driver.RemoveNodes(ctx, *pool, nodes)
}

// drain makes one pass over the nodes and returns those that hold no more pods.
func (v *visit) drain(ctx context.Context, nodes []poolNode) ([]poolNode, error) {
	holding := make([][]string, len(nodes))
	err := onEach(nodes, func(i int, n poolNode) (err error) {
		if n.joined() {
			holding[i], err = v.drainer.Drain(ctx, n.member)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	var drained []poolNode
	for i, n := range nodes {
		if len(holding[i]) == 0 {
			drained = append(drained, n)
		}
	}
	v.owner.recall.holding = slices.Concat(holding...)
	slices.Sort(v.owner.recall.holding)
	return drained, nil
}

// onEach makes a call to the cluster for each node.
func onEach[N any](nodes []N, call func(int, N) error) error {
	var workers errgroup.Group
	for start := 0; start < len(nodes); start += nodesPerWorker {
		workers.Go(func() error {
			for i := start; i < min(start+nodesPerWorker, len(nodes)); i++ {
				if err := call(i, nodes[i]); err != nil {
					return fmt.Errorf("drain: %w", err)
				}
			}
			return nil
		})
	}
	return workers.Wait()
}

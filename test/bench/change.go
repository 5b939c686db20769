package main

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/nodepools/provider-nodepool/apis/v1alpha1"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

// editsPerPoll keeps CCE below its ten writes a minute.
var editsPerPoll = map[nodepool.Cloud]int{nodepool.Tencent: 120, nodepool.Huawei: 8}

// mostResized is how many clusters get a change from outside.
const mostResized = 10

// change spends one poll interval on edits. Meanwhile it resizes pools of other
// clusters, as the autoscaler would, so that no edit's read gives those away.
func (r *rig) change(ctx context.Context, res *result) error {
	var mu sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	sample := func(into *[]time.Duration, take func() (time.Duration, error)) {
		group.Go(func() error {
			took, err := take()
			mu.Lock()
			defer mu.Unlock()
			*into = append(*into, took)
			return err
		})
	}

	resized := min(mostResized, len(r.fleet)/2)
	for _, c := range r.fleet[:resized] {
		sample(&res.notices, func() (time.Duration, error) { return r.resize(ctx, c) })
	}
	for cloud, count := range editsPerPoll {
		for i, pool := range pick(r.fleet[resized:], cloud, count) {
			sample(&res.edits, func() (time.Duration, error) {
				if err := sleep(ctx, poll*time.Duration(i)/time.Duration(count)); err != nil {
					return 0, err
				}
				return r.edit(ctx, pool)
			})
		}
	}
	return group.Wait()
}

// pick returns up to count pools of a cloud, taking its clusters in turn.
func pick(fleet []cluster, cloud nodepool.Cloud, count int) []*v1alpha1.NodePool {
	var pools []*v1alpha1.NodePool
	for round := range poolsPerCluster {
		for i, c := range fleet {
			if c.Name == cloud && len(pools) < count {
				pools = append(pools, c.pools[(round+i)%poolsPerCluster])
			}
		}
	}
	return pools
}

// edit returns the time from sending a new label to the API server until the cloud takes the write.
func (r *rig) edit(ctx context.Context, pool *v1alpha1.NodePool) (took time.Duration, err error) {
	start := time.Now()
	patch := client.RawPatch(types.MergePatchType, []byte(`{"spec":{"forProvider":{"labels":{"edited":"true"}}}}`))
	if err := r.Client.Patch(ctx, pool, patch); err != nil {
		return 0, err
	}
	err = r.await(ctx, time.Second, func() error {
		_, written := r.traffic.times("", poolID(pool))
		if took = written.Sub(start); written.IsZero() {
			return fmt.Errorf("the edit of %s has not reached the cloud", pool.Name)
		}
		return nil
	})
	return took, err
}

// resize returns how long a status takes to show a new size. It counts from
// the cluster's last read, just after which a change would wait the longest.
func (r *rig) resize(ctx context.Context, c cluster) (time.Duration, error) {
	pool := c.pools[0].DeepCopy()
	size := pool.Spec.ForProvider.Scaling.Autoscaling.Min + 1
	listed, _ := r.traffic.times(c.ClusterID, "")
	r.clouds.Resize(poolID(pool), size)
	err := r.await(ctx, 250*time.Millisecond, func() error {
		if err := r.Client.Get(ctx, client.ObjectKeyFromObject(pool), pool); err != nil || pool.Status.AtProvider.Nodes.Desired == size {
			return err
		}
		return errors.New("the status of " + pool.Name + " does not show its new size")
	})
	return time.Since(listed), err
}

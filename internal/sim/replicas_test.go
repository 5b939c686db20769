package sim_test

import (
	"slices"
	"testing"
	"time"

	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/internal/testcloud"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

// listedSize is the count of the cluster's one pool, or -1 if none is listed.
func listedSize(t *testing.T, d nodepool.Driver, cloud testcloud.Cloud) int {
	t.Helper()
	pools, err := d.List(t.Context(), cloud.ClusterID)
	if err != nil {
		t.Fatal(err)
	}
	if len(pools) == 0 {
		return -1
	}
	return pools[0].Status.Nodes.Desired
}

func TestReplicasShowThePast(t *testing.T) {
	testcloud.Each(t, func(t *testing.T, cloud testcloud.Cloud) {
		s := sim.New(sim.Options{})
		d := cloud.Driver(t, s)
		s.SetReplicas(sim.Replicas{Stale: 1, MinAge: 30 * time.Second, MaxAge: 30 * time.Second})
		time.Sleep(time.Second)
		id := s.AddPool(cloud.ClusterID, sim.ConsolePool{Name: "web", Size: 2, Max: 9})
		time.Sleep(20 * time.Second)
		s.Resize(id, 5)
		var sizes []int
		for _, wait := range []time.Duration{9 * time.Second, 2 * time.Second, 18 * time.Second, 2 * time.Second} {
			time.Sleep(wait)
			sizes = append(sizes, listedSize(t, d, cloud))
		}
		equal(t, "listed sizes", sizes, []int{-1, 2, 2, 5})
		equal(t, "true nodes", s.Pools(cloud.ClusterID)[0].Active(), 5)
	})
}

func TestReplicasGoBackwardsAndRepeat(t *testing.T) {
	testcloud.Each(t, func(t *testing.T, cloud testcloud.Cloud) {
		run := func() (sizes []int) {
			s := sim.New(sim.Options{})
			d, id := cloud.Driver(t, s), s.AddPool(cloud.ClusterID, sim.ConsolePool{Name: "web", Size: 2, Max: 9})
			s.SetReplicas(sim.Replicas{Stale: 0.5, MinAge: time.Minute, MaxAge: time.Minute, Seed: 1})
			time.Sleep(time.Second)
			s.Resize(id, 5)
			for range 20 {
				sizes = append(sizes, listedSize(t, d, cloud))
			}
			s.SetReplicas(sim.Replicas{})
			equal(t, "size without lag", listedSize(t, d, cloud), 5)
			return sizes
		}
		sizes := run()
		equal(t, "in order", slices.IsSorted(sizes), false)
		equal(t, "the same seed", run(), sizes)
	})
}

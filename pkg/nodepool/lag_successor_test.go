package nodepool_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/nodepools/provider-nodepool/pkg/nodepool"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
)

// forgetful reports the same instance type for every pool, as a cloud does with a member that it never echoes.
type forgetful struct {
	nodepool.Driver
	instanceType string
}

func (d forgetful) List(ctx context.Context, clusterID string) ([]driver.Pool, error) {
	pools, err := d.Driver.List(ctx, clusterID)
	pools = slices.Clone(pools)
	for i := range pools {
		pools[i].Spec.Machine.InstanceTypes = []string{d.instanceType}
	}
	return pools, err
}

func TestAFieldThatIsNeverEchoedCostsOneSuccessor(t *testing.T) {
	eachCloud(t, func(f *fixture) {
		r := newRoller(f)
		first := r.settle()
		f.sim.ResetCalls()
		r.setType(f.cloud.LargeType)
		for range 3 {
			// Neither memory nor the record may be what stops it.
			f.client, f.req.Record = nodepool.NewClient(forgetful{f.cloud.Driver(f, f.sim), f.cloud.Type}, nodepool.Options{}), nodepool.Record{}
			if _, err := f.try(); !errors.Is(err, nodepool.ErrNotHonoured) {
				f.Fatalf("got %v, want ErrNotHonoured", err)
			}
		}
		same(f, "creates and nodes", []int{f.applied(f.cloud.CreateCall), r.survivors(first), len(r.nodeIDs())}, []int{1, 3, 3})

		f.restart()
		r.finish(3)
	})
}

package tencent_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/internal/sim/simtest"
	"github.com/nodepools/provider-nodepool/internal/testcloud"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
)

// site is one owner's pool in a simulated cloud, with a busy cluster.
type site struct {
	*testing.T
	cloud    *sim.Sim
	workload *testcloud.Workload
	client   *nodepool.Client
	req      nodepool.Request
	id       string
}

// withPool runs the test once the pool has been made.
func withPool(t *testing.T, name string, spec nodepool.Spec, test func(*site)) {
	withSite(t, name, sim.Options{}, spec, func(s *site) {
		s.id = s.settle().Status.ID
		s.cloud.ResetCalls()
		test(s)
	})
}

// withSite runs the test before anything has been made.
func withSite(t *testing.T, name string, options sim.Options, spec nodepool.Spec, test func(*site)) {
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			cloud := simtest.New(t, options)
			s := &site{T: t, cloud: cloud, workload: testcloud.NewWorkload(cloud, sim.TencentCluster)}
			s.client = nodepool.NewClient(connect(t, cloud, demoKeys), nodepool.Options{})
			s.req = nodepool.Request{Owner: nodepool.Owner{Namespace: "team", Name: "web"}, Spec: spec, Drainer: s.workload.Drainer}
			test(s)
		})
	})
}

// live returns the cluster's only pool as the driver reads it.
func (s *site) live() driver.Pool {
	s.Helper()
	pools, err := connect(s, s.cloud, demoKeys).List(s.Context(), s.req.Spec.ClusterID)
	if err != nil || len(pools) != 1 {
		s.Fatalf("List = %d pools, %v; want one", len(pools), err)
	}
	return pools[0]
}

func (s *site) converge(patience time.Duration) (nodepool.Plan, error) {
	ctx, cancel := context.WithTimeout(s.Context(), patience)
	defer cancel()
	plan, err := s.client.Converge(ctx, s.req, nil)
	s.req.Record = plan.Record
	return plan, err
}

func (s *site) settle() nodepool.Plan {
	s.Helper()
	plan, err := s.converge(time.Hour)
	if err != nil {
		s.Fatalf("Converge: %v (%s: %s)", err, plan.State, plan.Message)
	}
	return plan
}

// stepThrough converges with a new Client for each step, and holds each against the rollout's promises.
func (s *site) stepThrough() (plan nodepool.Plan) {
	s.Helper()
	for deadline := time.Now().Add(time.Hour); !plan.Done; time.Sleep(plan.Recheck) {
		var err error
		broken := s.workload.Check(s.req, func() {
			plan, err = nodepool.NewClient(connect(s, s.cloud, demoKeys), nodepool.Options{}).Apply(s.Context(), s.req)
		})
		if s.req.Record = plan.Record; broken != nil || err != nil || time.Now().After(deadline) {
			s.Fatalf("%s: %s: %v", plan.State, plan.Message, errors.Join(broken, err))
		}
	}
	return plan
}

func (s *site) wantNoWrites() {
	s.Helper()
	for _, call := range s.cloud.Writes() {
		s.Errorf("%s was called", call.Operation)
	}
}

// wantRefused expects a fault for each of the paths, and no write.
func (s *site) wantRefused(paths ...string) {
	s.Helper()
	_, err := s.converge(time.Minute)
	faults, _ := errors.AsType[nodepool.Faults](err)
	for _, path := range paths {
		if !slices.ContainsFunc(faults, func(f nodepool.Fault) bool { return f.Path == path }) {
			s.Errorf("got %v, want a fault for %s", err, path)
		}
	}
	s.wantNoWrites()
}

func rolling(spec nodepool.Spec) nodepool.Spec {
	spec.UpdateStrategy.Type = nodepool.RollingUpdate
	spec.Drain = &nodepool.Drain{KubeconfigSecretRef: nodepool.SecretKeyRef{Name: "cluster", Key: "kubeconfig"}}
	return spec
}

package huawei

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/internal/sim/simtest"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
)

// managed is one pool, kept by a Client in a simulator.
type managed struct {
	*testing.T
	cloud  *sim.Sim
	driver *adapter
	client *nodepool.Client
	req    nodepool.Request
}

// onBothSides runs a test under each of the simulator's readings of what Huawei leaves open.
func onBothSides(t *testing.T, test func(*managed)) {
	for name, alternate := range map[string]bool{"Usual": false, "Alternate": true} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				cloud := simtest.New(t, sim.Options{Alternate: alternate})
				d := newDriver(t, nodepool.Account{
					Region: sim.HuaweiRegion, Transport: cloud,
					Credentials: nodepool.Credentials{AccessKeyID: sim.AccessKey, SecretAccessKey: sim.SecretKey},
				})
				test(&managed{t, cloud, d, nodepool.NewClient(d, nodepool.Options{}), nodepool.Request{
					Owner: nodepool.Owner{Namespace: "team", Name: "web"},
					Spec: nodepool.Spec{
						ClusterID: sim.HuaweiCluster,
						Machine:   nodepool.Machine{InstanceTypes: []string{sim.HuaweiType}},
						Login:     nodepool.Login{KeyPair: sim.HuaweiKeyPair},
					},
				}})
			})
		})
	}
}

func (m *managed) try(edit func(*nodepool.Spec)) (nodepool.Plan, error) {
	edit(&m.req.Spec)
	ctx, cancel := context.WithTimeout(m.Context(), 10*time.Minute)
	defer cancel()
	plan, err := m.client.Converge(ctx, m.req, nil)
	m.req.Record = plan.Record
	return plan, err
}

func (m *managed) apply(edit func(*nodepool.Spec)) nodepool.Plan {
	m.Helper()
	plan, err := m.try(edit)
	if err != nil || plan.State != nodepool.StateUpToDate {
		m.Fatalf("Converge: %v; %s: %s; %+v", err, plan.State, plan.Message, plan.Status.Nodes)
	}
	return plan
}

func (m *managed) pool() sim.Pool {
	pool, _ := m.cloud.Pool(m.req.Record.PoolID)
	return pool
}

// live reads the cluster's only pool.
func (m *managed) live() driver.Pool {
	m.Helper()
	pools, err := m.driver.List(m.Context(), m.req.Spec.ClusterID)
	if err != nil || len(pools) != 1 {
		m.Fatalf("got %d pools and %v, want one", len(pools), err)
	}
	return pools[0]
}

// succeed moves to a successor pool.
func (m *managed) succeed() {
	m.Helper()
	before := m.req.Record.PoolID
	m.apply(func(s *nodepool.Spec) {
		s.Machine.InstanceTypes, s.UpdateStrategy.Type, s.Drain = []string{sim.HuaweiLargeType}, nodepool.RollingUpdate, &nodepool.Drain{Skip: new(true)}
	})
	if m.req.Record.PoolID == before {
		m.Fatal("no successor was made")
	}
}

// spread makes a pool of two types in two zones, with nodes in more than one scale group.
func (m *managed) spread() {
	m.apply(func(s *nodepool.Spec) {
		s.Machine.InstanceTypes = []string{sim.HuaweiType, sim.HuaweiLargeType}
		s.Network.Zones = []string{sim.HuaweiZone, sim.HuaweiZone2}
		s.Scaling.Autoscaling = &nodepool.Bounds{Max: 9}
	})
	// This is the autoscaler falling back to the second type.
	pools, err := m.driver.List(m.Context(), sim.HuaweiCluster)
	check(m.T, err)
	check(m.T, m.driver.setCount(m.Context(), pools[0], 3, groupName(sim.HuaweiLargeType, sim.HuaweiZone2)))
	m.cloud.Resize(m.req.Record.PoolID, 5)
	time.Sleep(time.Minute)
	if pool := m.pool(); pool.Active() != 5 || !slices.ContainsFunc(pool.Nodes, func(n sim.Node) bool { return n.InstanceType == sim.HuaweiLargeType }) {
		m.Fatalf("the pool did not fall back to its second type: %+v", pool.Nodes)
	}
}

func TestPoolOfSeveralGroupsScalesByItsTotal(t *testing.T) {
	onBothSides(t, func(m *managed) {
		m.spread()
		for _, step := range []struct{ min, max, nodes, removed int }{
			{2, 12, 5, 0}, {7, 12, 7, 0}, {1, 4, 4, 3}, {0, 1, 1, 6}, {3, 5, 3, 6},
		} {
			m.apply(func(s *nodepool.Spec) { s.Scaling.Autoscaling = &nodepool.Bounds{Min: step.min, Max: step.max} })
			if nodes, removed := len(m.pool().Nodes), len(m.cloud.Removals()); nodes != step.nodes || removed != step.removed {
				m.Errorf("at %d..%d: %d nodes and %d removed so far, want %d and %d", step.min, step.max, nodes, removed, step.nodes, step.removed)
			}
		}
	})
}

func TestEditOfTheListsDestroysNoNode(t *testing.T) {
	onBothSides(t, func(m *managed) {
		m.spread()
		m.apply(func(s *nodepool.Spec) {
			s.Network.Zones, s.Huawei.Priority = []string{sim.HuaweiZone, sim.HuaweiZone3, sim.HuaweiZone2}, new(5)
		})
		_, err := m.try(func(s *nodepool.Spec) {
			s.Machine.InstanceTypes, s.Labels = []string{sim.HuaweiType}, nodepool.Labels{"team": "web"}
		})
		if !errors.Is(err, nodepool.ErrRejected) || !strings.Contains(err.Error(), "still has nodes") {
			m.Errorf("dropping a type that has nodes: got %v, want a refusal", err)
		}
		if removals := m.cloud.Removals(); len(removals) > 0 || m.pool().Labels["team"] != "web" {
			m.Errorf("got removals %+v and labels %v, want none and the new label", removals, m.pool().Labels)
		}
	})
}

func TestUnknownKubeletSettingIsReported(t *testing.T) {
	onBothSides(t, func(m *managed) {
		_, err := m.try(func(s *nodepool.Spec) {
			s.Scaling.Replicas, s.KubeletArgs = new(0), nodepool.TextMap{"cpu-manger-policy": "static"}
		})
		if !errors.Is(err, nodepool.ErrRejected) || !strings.Contains(err.Error(), "kubeletArgs[cpu-manger-policy]") {
			m.Errorf("got %v, want a refusal that names the setting", err)
		}
	})
}

func TestFirstDataDiskHoldsTheRuntimeUnlessRaw(t *testing.T) {
	for usage, want := range map[nodepool.DiskUsage]string{"": sourceDisks, nodepool.UsageRaw: sourceSystem} {
		onBothSides(t, func(m *managed) {
			runtimeOn := func() string { return m.live().Native.(native).Spec.Template.Storage.Selectors[0].Source }
			m.apply(func(s *nodepool.Spec) {
				s.Scaling.Replicas, s.DataDisks = new(0), []nodepool.DataDisk{{Disk: nodepool.Disk{SizeGiB: new(100)}, Usage: usage}}
			})
			equal(m.T, "the new pool's runtime disk", runtimeOn(), want)

			m.apply(func(s *nodepool.Spec) { s.DataDisks[0].Usage = "" })
			equal(m.T, "writes", len(m.cloud.Writes()), 1)
			m.succeed()
			equal(m.T, "the successor's runtime disk", runtimeOn(), want)
		})
	}
}

func TestPortableManifestNeedsNoOSOrZone(t *testing.T) {
	onBothSides(t, func(m *managed) {
		plan := m.apply(func(s *nodepool.Spec) {
			s.Runtime.Name = "containerd"
			s.Network = nodepool.Network{SubnetIDs: []string{sim.HuaweiSubnet}, SecurityGroupIDs: []string{sim.HuaweiSecurityGroup}}
			s.SystemDisk = nodepool.Disk{Type: nodepool.DiskFast, SizeGiB: new(50)}
			s.DataDisks = []nodepool.DataDisk{
				{Disk: nodepool.Disk{Type: nodepool.DiskBalanced, SizeGiB: new(100)}, Usage: nodepool.UsageRuntime},
				{Disk: nodepool.Disk{Type: nodepool.DiskStandard, SizeGiB: new(200)}, MountPath: "/data"},
			}
			s.Scaling.Autoscaling = &nodepool.Bounds{Min: 2, Max: 10}
		})
		if diff := cmp.Diff(nodepool.NodeCounts{Desired: 2, Total: 2, Ready: 2}, plan.Status.Nodes); diff != "" || len(m.cloud.Writes()) != 1 {
			m.Errorf("%d writes, want 1; nodes (-want +got):\n%s", len(m.cloud.Writes()), diff)
		}
	})
}

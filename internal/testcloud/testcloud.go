// Package testcloud gives tests the same pool on each simulated cloud.
package testcloud

import (
	"net/http"
	"testing"
	"testing/synctest"

	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/pkg/huawei"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
	"github.com/nodepools/provider-nodepool/pkg/tencent"
)

// Cloud is what differs between the simulator's clouds.
type Cloud struct {
	Name              nodepool.Cloud
	Region, ClusterID string
	// Type has 2 vCPUs and 4 GiB, and LargeType twice that.
	Type, LargeType string
	OS, OtherOS     string
	// The vendor's names of operations, for faults.
	ListCall, CreateCall, UpdateCall, DeleteCall string

	network   nodepool.Network
	keyPair   string
	newDriver func(nodepool.Account) (nodepool.Driver, error)
}

// The simulated clouds.
var (
	Tencent = Cloud{
		Name: nodepool.Tencent, Region: sim.TencentRegion, ClusterID: sim.TencentCluster,
		Type: sim.TencentType, LargeType: sim.TencentLargeType, OS: sim.TencentOS, OtherOS: sim.TencentOS2,
		ListCall: "DescribeClusterNodePools", CreateCall: "CreateClusterNodePool", UpdateCall: "ModifyClusterNodePool", DeleteCall: "DeleteClusterNodePool",
		network: nodepool.Network{SubnetIDs: []string{sim.TencentSubnet}, SecurityGroupIDs: []string{sim.TencentSecurityGroup}},
		keyPair: sim.TencentKeyPair, newDriver: tencent.NewDriver,
	}
	Huawei = Cloud{
		Name: nodepool.Huawei, Region: sim.HuaweiRegion, ClusterID: sim.HuaweiCluster,
		Type: sim.HuaweiType, LargeType: sim.HuaweiLargeType, OS: sim.HuaweiOS, OtherOS: sim.HuaweiOS2,
		ListCall: "ListNodePools", CreateCall: "CreateNodePool", UpdateCall: "UpdateNodePool", DeleteCall: "DeleteNodePool",
		network: nodepool.Network{SubnetIDs: []string{sim.HuaweiSubnet}, SecurityGroupIDs: []string{sim.HuaweiSecurityGroup}},
		keyPair: sim.HuaweiKeyPair, newDriver: huawei.NewDriver,
	}
	All = []Cloud{Tencent, Huawei}
)

// Each runs the test on each cloud, on a virtual clock.
func Each(t *testing.T, test func(*testing.T, Cloud)) {
	t.Helper()
	for _, cloud := range All {
		t.Run(string(cloud.Name), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { test(t, cloud) })
		})
	}
}

// Spec returns a minimal pool of three nodes.
func (c Cloud) Spec() nodepool.Spec {
	return nodepool.Spec{
		ClusterID: c.ClusterID,
		Machine:   nodepool.Machine{InstanceTypes: []string{c.Type}},
		Scaling:   nodepool.Scaling{Replicas: new(3)},
		Network:   *c.network.DeepCopy(),
		Login:     nodepool.Login{KeyPair: c.keyPair},
	}
}

// NewDriver returns a driver with the simulator's key that sends everything to the transport.
func (c Cloud) NewDriver(transport http.RoundTripper) (nodepool.Driver, error) {
	return c.newDriver(nodepool.Account{
		Region: c.Region, Endpoint: Endpoint, Transport: transport,
		Credentials: nodepool.Credentials{AccessKeyID: sim.AccessKey, SecretAccessKey: sim.SecretKey},
	})
}

// Driver is NewDriver for a test.
func (c Cloud) Driver(t testing.TB, transport http.RoundTripper) nodepool.Driver {
	t.Helper()
	driver, err := c.NewDriver(transport)
	if err != nil {
		t.Fatal(err)
	}
	return driver
}

// Endpoint is for configs whose transport is in process. Nothing listens there.
const Endpoint = "http://127.0.0.1:1"

package tencent

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

// Pods run on a virtual pool only through its virtual nodes, and TKE may make
// none with the pool. So a pool reads as having only the subnets that have a
// node. The others then show as a change, which an update mends.

type virtualNode struct {
	Name, Phase string
	SubnetID    string `json:"SubnetId"`
}

// id is the subnet, which is all that ties a node to its pool.
func (n virtualNode) id() string { return n.SubnetID }

type virtualNodesRequest struct {
	ClusterID  string   `json:"ClusterId"`
	NodePoolID string   `json:"NodePoolId,omitzero"`
	SubnetIDs  []string `json:"SubnetIds,omitzero"`
}

type virtualNodesReply struct {
	outcome
	Nodes      rows[virtualNode]
	TotalCount *int
}

func (r virtualNodesReply) whole() bool { return r.Nodes.all(r.TotalCount) }

// virtualNodes returns a pool's nodes, or without a pool the whole cluster's.
func (d adapter) virtualNodes(ctx context.Context, clusterID, poolID string) ([]virtualNode, error) {
	var reply virtualNodesReply
	err := d.call(ctx, tke.action("DescribeClusterVirtualNode"), virtualNodesRequest{ClusterID: clusterID, NodePoolID: poolID}, &reply)
	return reply.Nodes.items, err
}

func hasVirtualNodes(pool driver.Pool) bool {
	return pool.Spec.Tencent.Type == model.TencentVirtual && (pool.State == driver.PoolActive || pool.State == driver.PoolBusy)
}

// readVirtualNodes holds the virtual ones among the pools against their nodes.
func (d adapter) readVirtualNodes(ctx context.Context, clusterID string, pools []driver.Pool) error {
	if !slices.ContainsFunc(pools, hasVirtualNodes) {
		return nil
	}
	nodes, err := d.virtualNodes(ctx, clusterID, "")
	if errors.Is(err, driver.ErrDenied) {
		return nil // A policy for servers alone must not stop at somebody's virtual pool.
	}
	if err != nil {
		return err
	}
	for i, pool := range pools {
		if !hasVirtualNodes(pool) {
			continue
		}
		subnets := pool.Spec.Network.SubnetIDs
		own := slices.DeleteFunc(slices.Clone(nodes), func(n virtualNode) bool { return !slices.Contains(subnets, n.SubnetID) })
		pools[i].Spec.Network.SubnetIDs = orNil(without(subnets, without(subnets, idsOf(own))))
		if !slices.ContainsFunc(own, func(n virtualNode) bool { return strings.EqualFold(n.Phase, "Running") }) {
			pools[i].Status.Nodes.Desired = 1 // which keeps the pool from being ready
		}
	}
	return nil
}

func without(ids, others []string) []string {
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return slices.Contains(others, id) })
}

// addNodes looks again first, since TKE gives a subnet as many nodes as it is asked for.
func (d virtualPools) addNodes(ctx context.Context, pool driver.Pool, subnets []string) error {
	nodes, err := d.virtualNodes(ctx, pool.Spec.ClusterID, pool.Status.ID)
	if subnets = without(subnets, idsOf(nodes)); err != nil || len(subnets) == 0 {
		return err
	}
	return d.write(ctx, tke.action("CreateClusterVirtualNode"), virtualNodesRequest{pool.Spec.ClusterID, pool.Status.ID, subnets})
}

// virtualReach lets subnets be added. Taking one away would take its node from under the pods.
func virtualReach(field model.Field, spec, live model.Spec) driver.Reach {
	if field == model.FieldSubnets && len(without(live.Network.SubnetIDs, spec.Network.SubnetIDs)) > 0 {
		return newPool
	}
	return ""
}

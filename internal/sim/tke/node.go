package tke

import (
	"cmp"
	"slices"

	"github.com/nodepools/provider-nodepool/internal/sim/world"
)

// nodes returns those of the caller's nodes that have the given ids.
func (c call) nodes(ids []string) []*world.Node {
	nodes := world.Map(distinct(ids), func(id string) *world.Node { return c.Nodes[id] })
	return world.Where(nodes, func(n *world.Node) bool { return n != nil && c.sees(c.Clusters[n.ClusterID]) })
}

func (c call) describeNodes(in describeClusterInstancesRequest) (out describeClusterInstancesResponse, err error) {
	cl, err := c.cluster(in.ClusterID, "InvalidParameter")
	role := cmp.Or(in.InstanceRole, "WORKER")
	roles := []string{"WORKER", "MASTER", "ETCD", "MASTER_ETCD"}
	if !c.Alternate { // The definition has dropped it.
		roles = append(roles, "ALL")
	}
	if err := world.First(err, world.OneOf("InstanceRole", role, roles...)); err != nil {
		return out, err
	}
	nodes := world.Where(cl.Nodes, func(n *world.Node) bool {
		// A server shows in the cluster only once it has been made.
		return n.State != world.NodeCreating && (role == "WORKER" || role == "ALL") && (len(in.InstanceIDs) == 0 || slices.Contains(in.InstanceIDs, n.ID))
	})
	out.InstanceSet, out.TotalCount, err = page(c, nodes, query{in.Filters, in.Offset, in.Limit}, fields[*world.Node]{
		"nodepool-id": func(n *world.Node) []string { return one(n.PoolID) },
		"nodepool-instance-type": func(n *world.Node) []string {
			if inGroup(n) {
				return []string{"ALL", "AUTOSCALING_ADDED"}
			}
			return []string{"ALL", "MANUALLY_ADDED"}
		},
	}, c.renderNode)
	return out, err
}

func (c call) renderNode(n *world.Node) clusterInstance {
	out := clusterInstance{InstanceID: n.ID, InstanceRole: "WORKER", LanIP: n.PrivateIP, NodePoolID: n.PoolID, CreatedTime: timestamp(n.Created)}
	if p := c.Pools[n.PoolID]; p != nil && isRegular(p) && inGroup(n) {
		out.AutoscalingGroupID = groupID(p)
	}
	switch n.State {
	case world.NodeActive:
		out.InstanceState, out.FailedReason = "running", "=Ready:True"
	case world.NodeFailed:
		out.InstanceState, out.FailedReason = "failed", "the node did not register with the cluster in time"
		if n.Crashed {
			out.FailedReason = "the node has stopped responding"
		}
	case world.NodeDeleting:
		out.InstanceState = "deleting"
	default:
		out.InstanceState = "initializing"
	}
	return out
}

// deleteNodes keeps the desired count, so the scaling group replaces what it loses.
func (c call) deleteNodes(in deleteClusterInstancesRequest) (out deleteClusterInstancesResponse, err error) {
	cl, err := c.cluster(in.ClusterID, "InternalError")
	err = world.First(err, coded(badParameter,
		world.OneOf("InstanceDeleteMode", in.InstanceDeleteMode, "retain", "terminate"),
		world.Between("the number of InstanceIds", len(in.InstanceIDs), 1, maxIDs)))
	if err != nil {
		return out, err
	}
	keep := in.InstanceDeleteMode == "retain"
	for _, id := range distinct(in.InstanceIDs) {
		switch n := c.Nodes[id]; {
		case n == nil || n.ClusterID != cl.ID:
			out.NotFoundInstanceIDs = append(out.NotFoundInstanceIDs, id)
		case n.State == world.NodeDeleting, n.Booting() && !in.ForceDelete, n.Billing == world.Prepaid && !keep:
			out.FailedInstanceIDs = append(out.FailedInstanceIDs, id)
		default:
			if c.Alternate {
				c.Uncount(n)
			}
			c.RemoveNode(n, world.CauseRequested, keep)
			out.SuccInstanceIDs = append(out.SuccInstanceIDs, id)
		}
	}
	for _, p := range cl.Pools {
		if slices.ContainsFunc(p.Nodes, func(n *world.Node) bool { return slices.Contains(out.SuccInstanceIDs, n.ID) }) {
			c.Converge(p)
		}
	}
	return out, nil
}

func (c call) removeFromPool(in removeNodeFromNodePoolRequest) error {
	p, err := c.idlePool(in.ClusterID, in.NodePoolID, poolBusy)
	if err != nil {
		return err
	}
	nodes := world.Where(p.Nodes, func(n *world.Node) bool { return slices.Contains(in.InstanceIDs, n.ID) })
	err = coded(badParameter,
		world.Between("the number of InstanceIds", len(in.InstanceIDs), 1, maxIDs),
		world.Require(len(nodes) == len(in.InstanceIDs), "%q are not all in the node pool", in.InstanceIDs))
	if err != nil {
		return err
	}
	for _, n := range nodes {
		c.LeavePool(n)
	}
	c.Converge(p)
	return nil
}

func (c call) protectNodes(in setNodePoolNodeProtectionRequest) (out setNodePoolNodeProtectionResponse, err error) {
	p, err := c.pool(in.ClusterID, in.NodePoolID, poolGone)
	if err != nil {
		return out, err
	}
	for _, id := range in.InstanceIDs {
		if n := c.Nodes[id]; n != nil && n.PoolID == p.ID && inGroup(n) {
			n.Protected = in.ProtectedFromScaleIn
			out.SucceedInstanceIDs = append(out.SucceedInstanceIDs, id)
		} else {
			out.FailedInstanceIDs = append(out.FailedInstanceIDs, id)
		}
	}
	c.Converge(p)
	return out, nil
}

var chargeTypes = map[world.Billing]string{world.Hourly: hourly, world.Spot: spot, world.Prepaid: prepaid}

func (c call) describeServers(in describeInstancesRequest) (out describeInstancesResponse, err error) {
	if err := checkSelection(in.InstanceIDs, in.Filters); err != nil {
		return out, err
	}
	nodes := c.nodes(in.InstanceIDs)
	if len(in.InstanceIDs) == 0 {
		for _, cl := range c.clusters(nil) {
			nodes = append(nodes, cl.Nodes...)
		}
	}
	for _, n := range c.KeptServers {
		wanted := len(in.InstanceIDs) == 0 || slices.Contains(in.InstanceIDs, n.ID)
		if wanted && n.Account == c.key.Account && c.region == Region && zoneNumbers[n.Zone] != "" {
			n.State = world.NodeActive
			nodes = append(nodes, &n)
		}
	}
	out.InstanceSet, out.TotalCount, err = page(c, c.withSpares(nodes, in.InstanceIDs), query{in.Filters, in.Offset, in.Limit}, fields[*world.Node]{
		"instance-id":          func(n *world.Node) []string { return one(n.ID) },
		"zone":                 func(n *world.Node) []string { return one(n.Zone) },
		"vpc-id":               func(*world.Node) []string { return one(VPC) },
		"subnet-id":            func(n *world.Node) []string { return one(n.Subnet) },
		"private-ip-address":   func(n *world.Node) []string { return one(n.PrivateIP) },
		"instance-charge-type": func(n *world.Node) []string { return one(chargeTypes[n.Billing]) },
	}, c.renderSpare)
	return out, err
}

func renderServer(n *world.Node) server {
	m := machineNamed(n.InstanceType)
	states := map[world.NodeState]string{world.NodeCreating: "PENDING", world.NodeDeleting: "TERMINATING"}
	return server{
		InstanceID: n.ID, UUID: uuidPrefix + n.ID, InstanceType: m.name, CPU: m.cpu, Memory: m.memory, InstanceChargeType: chargeTypes[n.Billing],
		InstanceState: cmp.Or(states[n.State], "RUNNING"), CreatedTime: timestamp(n.Created),
		OSName: n.OS, ImageID: cmp.Or(n.Image, imageOf(n.OS)), Tags: wireTags(n.Tags), PrivateIPAddresses: one(n.PrivateIP),
		Placement: &placement{Zone: n.Zone}, VirtualPrivateCloud: &virtualPrivateCloud{VpcID: VPC, SubnetID: n.Subnet},
		DataDisks: world.Map(n.DataDisks, func(d world.Disk) serverDisk {
			return serverDisk{DiskID: d.ID, DiskType: d.Type, DiskSize: d.SizeGiB, DeleteWithInstance: !d.Kept}
		}),
	}
}

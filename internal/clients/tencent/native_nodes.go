package tencent

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
)

var describeMachines = tke2022.action("DescribeClusterInstances")

// maxFilterValues is the lowest limit that Tencent states for any filter.
const maxFilterValues = 5

// machines returns the machines of native pools, by pool.
func (d adapter) machines(ctx context.Context, clusterID string, poolIDs ...string) (map[string][]machine, error) {
	filters := []filter{{"NodePoolIds", poolIDs}}
	if len(poolIDs) > maxFilterValues {
		filters = []filter{{"InstanceType", []string{typeNative}}}
	}
	all, err := allPages(ctx, d.client, describeMachines, func(offset int) (any, page[machine]) {
		return clusterNodesRequest{clusterID, filters, offset, pageSize}, &machinesReply{}
	})
	byPool := map[string][]machine{}
	for _, m := range all {
		byPool[m.NodePoolID] = append(byPool[m.NodePoolID], m)
	}
	return byPool, err
}

func (d nativePools) machinesOf(ctx context.Context, pool driver.Pool) ([]machine, error) {
	byPool, err := d.machines(ctx, pool.Spec.ClusterID, pool.Status.ID)
	return byPool[pool.Status.ID], err
}

func (m machine) state() driver.NodeState {
	switch phase := strings.ToLower(m.Native.MachineState); {
	case phase == "deleting" || phase == "terminating" || m.InstanceState == "deleting":
		return driver.NodeDeleting
	case m.InstanceState == "failed":
		return driver.NodeFailed
	case m.InstanceState == "running":
		return driver.NodeRunning
	}
	return driver.NodeStarting
}

// nodeID is the machine's CVM server, which is how its Kubernetes Node names
// it. A CXM machine, or one that has no server yet, goes by its own name.
func (m machine) nodeID() string {
	if strings.HasPrefix(m.Native.ServerID, "ins-") {
		return m.Native.ServerID
	}
	return m.Name
}

func (m machine) created() time.Time {
	at, _ := time.Parse("2006-01-02 15:04:05 -0700 MST", m.CreatedTime) // Zero until the cloud says.
	return at
}

func (m machine) prepaid() bool { return m.Native.InstanceChargeType == chargePrepaid }

func (d nativePools) nodes(ctx context.Context, pool driver.Pool) ([]driver.Node, error) {
	machines, err := d.machinesOf(ctx, pool)
	if err != nil {
		return nil, err
	}
	var nodes []driver.Node
	for _, m := range machines {
		// Such a node would not be found in its cluster, and so be removed undrained.
		if pool.Spec.Tencent.Native.MachineType == cvmMachines && m.state() == driver.NodeRunning && m.nodeID() == m.Name {
			return nil, &driver.CloudError{Kind: driver.ErrBusy, Operation: describeMachines.name, Message: "TKE does not name the server of machine " + m.Name}
		}
		nodes = append(nodes, driver.Node{
			ID: m.nodeID(), Created: m.created(), State: m.state(), Prepaid: m.prepaid(),
			Protected: m.Native.IsProtectedFromScaleIn, Zone: m.Native.Zone, SubnetID: m.Native.SubnetID,
		})
	}
	return nodes, nil
}

// removeNodes takes machines of one kind of billing at a time, since TKE
// destroys only those that are paid by the hour.
func (d nativePools) removeNodes(ctx context.Context, pool driver.Pool, nodes []driver.Node) error {
	machines, err := d.machinesOf(ctx, pool)
	if err != nil {
		return err
	}
	request := deleteMachinesRequest{ClusterID: pool.Spec.ClusterID, EnableScaleDown: true, InstanceDeleteMode: "terminate"}
	if nodes[0].Prepaid {
		request.InstanceDeleteMode = "retain"
	}
	var names []string
	for _, m := range machines {
		chosen := slices.ContainsFunc(nodes, func(n driver.Node) bool { return n.ID == m.nodeID() })
		if chosen && m.state() != driver.NodeDeleting && m.prepaid() == nodes[0].Prepaid {
			names = append(names, cmp.Or(m.Native.MachineName, m.Name))
		}
	}
	if len(names) == 0 {
		return nil
	}
	return d.sizer(ctx, pool).remove(names, func(names []string) error {
		request.MachineNames = names
		return d.write(ctx, tke2022.action("DeleteClusterMachines"), request)
	})
}

func (d nativePools) leftovers(ctx context.Context, pool driver.Pool) ([]string, error) {
	machines, err := d.machinesOf(ctx, pool)
	if machines = slices.DeleteFunc(machines, func(m machine) bool { return !m.prepaid() }); len(machines) == 0 {
		return nil, err
	}
	return []string{"prepaid machines leave the cluster but may remain, with their disks, until their terms end: " + joinIDs(machines)}, err
}

// countMachines gives the native pools that lack ready nodes their true total,
// which their own record does not have, and says why nodes are missing.
func (d adapter) countMachines(ctx context.Context, clusterID string, pools []driver.Pool) error {
	var short []*driver.Pool
	var ids []string
	for i, pool := range pools {
		if nodes := pool.Status.Nodes; nodes.Ready < nodes.Desired && pool.State != driver.PoolDeleting {
			short, ids = append(short, &pools[i]), append(ids, pool.Status.ID)
		}
	}
	if len(short) == 0 {
		return nil
	}
	byPool, err := d.machines(ctx, clusterID, ids...)
	if err != nil {
		return err
	}
	for _, pool := range short {
		machines := byPool[pool.Status.ID]
		pool.Status.Nodes.Total = max(len(machines), pool.Status.Nodes.Ready)
		pool.Status.Shortage = d.shortage(*pool, whyShort(*pool, machines))
	}
	return nil
}

func whyShort(pool driver.Pool, machines []machine) string {
	var reasons []string
	for _, m := range machines {
		if m.state() == driver.NodeFailed {
			reasons = append(reasons, cmp.Or(cloudText(m.FailedReason, nil), "a machine has failed"))
		}
	}
	if desired := pool.Status.Nodes.Desired; len(reasons) == 0 && len(machines) < desired && pool.State == driver.PoolActive {
		return fmt.Sprintf("TKE has made %d of %d machines and gives no reason", len(machines), desired)
	}
	slices.Sort(reasons)
	reasons = slices.Compact(reasons)
	return strings.Join(reasons[:min(len(reasons), 3)], "; ")
}

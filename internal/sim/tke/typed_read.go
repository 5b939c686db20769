package tke

import (
	"cmp"
	"maps"
	"time"

	"github.com/nodepools/provider-nodepool/internal/sim/world"
)

// typedTime is the form of TKE 2022-05-01, whose definition shows two.
func (c call) typedTime(t time.Time) string {
	if c.Alternate {
		return timestamp(t)
	}
	return t.UTC().Truncate(time.Second).String()
}

// listTypedPools lists pools of every type.
func (c call) listTypedPools(in describeNodePoolsRequest) (out describeNodePoolsResponse, err error) {
	cl, err := c.cluster(in.ClusterID, "InternalError")
	if err != nil {
		return out, err
	}
	pools := world.Shuffled(c.Listed(cl), func(p *world.Pool) string { return p.ID })
	out.NodePools, out.TotalCount, err = page(c, pools, query{in.Filters, in.Offset, in.Limit}, fields[*world.Pool]{
		"NodePoolsName": func(p *world.Pool) []string { return one(p.Name) },
		"NodePoolsId":   func(p *world.Pool) []string { return one(p.ID) },
	}, c.renderTypedPool)
	return out, err
}

func (c call) renderTypedPool(p *world.Pool) typedPool {
	out := typedPool{
		ClusterID: p.Cluster.ID, NodePoolID: p.ID, Name: p.Name, Type: typeOf(p), CreatedAt: c.typedTime(p.Created),
		LifeState: cmp.Or(p.ForcedPhase, p.Template.Phase(p)), Labels: wireLabels(p.Labels),
		Taints: wireTaints(world.Shuffled(p.Taints, func(t world.Taint) string { return t.Key + t.Effect })),
		Tags:   []tagSpecification{{"cluster", []tag{{"cluster-owner", "platform"}}}},
	}
	if len(p.Tags) > 0 {
		out.Tags = append(out.Tags, tagSpecification{"machine", wireTags(p.Tags)})
	}
	switch t := p.Template.(type) {
	case *nativeTemplate:
		annotations := maps.Clone(ownAnnotations)
		maps.Copy(annotations, t.Annotations)
		out.Annotations = world.Pairs(annotations, func(k, v string) annotationValue { return annotationValue{k, v} })
		out.DeletionProtection, out.Unschedulable = t.DeletionProtection, t.Unschedulable
		n := t.Native
		n.Scaling.MinReplicas, n.Scaling.MaxReplicas, n.EnableAutoscaling = p.Min, p.Max, p.Autoscaling
		n.Replicas, n.ReadyReplicas = p.Desired(), countNodes(p).AutoscalingAdded.Normal
		n.Lifecycle = lifecycleConfig{c.renderScript(n.Lifecycle.PreInit), c.renderScript(n.Lifecycle.PostInit)}
		out.Native = &n
	case *virtualTemplate:
		out.DeletionProtection = t.DeletionProtection
		out.Super = &superInfo{world.Shuffled(t.SubnetIDs, func(id string) string { return id }), t.SecurityGroupIDs}
	case *template:
		out.DeletionProtection = t.NodePool.DeletionProtection
		out.Regular = &regularInfo{groupID(p), launchID(p), p.Min, p.Max, p.Desired()}
	}
	return out
}

// describeTypedNodes shows nothing of a machine for which there is no stock.
func (c call) describeTypedNodes(in describeTypedNodesRequest) (out describeTypedNodesResponse, err error) {
	cl, err := c.cluster(in.ClusterID, "ResourceNotFound")
	if err != nil {
		return out, err
	}
	if cl.MachineListErrors {
		out.Errors = one("cannot read the tags of the machines")
	}
	out.InstanceSet, out.TotalCount, err = page(c, cl.Nodes, query{in.Filters, in.Offset, in.Limit}, fields[*world.Node]{
		"NodePoolIds":  func(n *world.Node) []string { return one(n.PoolID) },
		"InstanceType": func(n *world.Node) []string { return one(nodeType(n)) },
	}, c.renderTypedNode)
	return out, err
}

func nodeType(n *world.Node) string {
	if n.CloudLabels[machineLabel] != "" {
		return typeNative
	}
	return typeRegular
}

func (c call) renderTypedNode(n *world.Node) typedNode {
	plain := c.renderNode(n)
	out := typedNode{
		InstanceID: n.ID, NodePoolID: n.PoolID, NodeType: nodeType(n), InstanceRole: plain.InstanceRole, LanIP: n.PrivateIP,
		InstanceState: plain.InstanceState, FailedReason: plain.FailedReason, CreatedTime: c.typedTime(n.Created),
	}
	if out.NodeType != typeNative {
		return out
	}
	out.InstanceID = n.CloudLabels[machineLabel]
	out.Native = &nativeNodeInfo{
		InstanceID: n.ServerID, MachineName: out.InstanceID, MachineState: "Provisioning", MachineType: typeNative,
		InstanceType: n.InstanceType, InstanceChargeType: chargeTypes[n.Billing], Zone: n.Zone, SubnetID: n.Subnet,
		IsProtectedFromScaleIn: n.Protected,
	}
	if n.ServerID == n.ID {
		out.Native.MachineType = nativeCVM
	}
	switch n.State {
	case world.NodeCreating:
		out.Native.InstanceID = ""
	case world.NodeActive:
		out.Native.MachineState = "Running"
	case world.NodeFailed:
		out.Native.MachineState = "Failed"
	case world.NodeDeleting:
		// The definition has no InstanceState for this.
		out.InstanceState, out.Native.MachineState = "running", "Deleting"
	}
	return out
}

type describeClusterMachinesResponse struct {
	Machines   []machineInfo
	TotalCount int
}

type machineInfo struct {
	MachineName, MachineState, Zone, LanIP, CreatedAt string
	InstanceType, InstanceChargeType                  string
	IsProtectedFromScaleIn                            bool
}

func (c call) describeMachines(in describeNodePoolsRequest) (out describeClusterMachinesResponse, err error) {
	cl, err := c.cluster(in.ClusterID, "ResourceNotFound")
	if err != nil {
		return out, err
	}
	nodes := world.Where(cl.Nodes, func(n *world.Node) bool { return nodeType(n) == typeNative })
	out.Machines, out.TotalCount, err = page(c, nodes, query{in.Filters, in.Offset, in.Limit}, fields[*world.Node]{
		"NodePoolsId":   func(n *world.Node) []string { return one(n.PoolID) },
		"NodePoolsName": func(n *world.Node) []string { return one(world.Value(c.Pools[n.PoolID]).Name) },
	}, func(n *world.Node) machineInfo {
		m := c.renderTypedNode(n).Native
		return machineInfo{m.MachineName, m.MachineState, m.Zone, n.PrivateIP, c.typedTime(n.Created), m.InstanceType, m.InstanceChargeType, n.Protected}
	})
	return out, err
}

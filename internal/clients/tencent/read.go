package tencent

import (
	"cmp"

	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

func (n parts) pool(clusterID string) nodepool.Pool {
	spec := n.record.spec()
	spec.ClusterID = clusterID
	if n.record.autoscaled() {
		spec.Scaling.Autoscaling = new(n.record.bounds())
	} else {
		spec.Scaling.Replicas = new(n.desired())
	}
	if n.group.GroupID != "" {
		n.group.readInto(&spec)
	}
	if n.launch.LaunchConfigurationID != "" {
		n.launch.readInto(&spec)
		spec.DataDisks = readDisks(n.launch.DataDisks, n.record.DataDisks, spec)
	}
	return nodepool.Pool{Spec: spec, Status: n.status(), State: n.state(), Native: n}
}

// desired prefers the group's count, which the autoscaler and RemoveNodes move directly.
func (n parts) desired() int { return valueOr(n.group.DesiredCapacity, n.record.DesiredNodesNum) }

func (p poolRecord) autoscaled() bool {
	return p.AutoscalingGroupStatus == "enabled" || p.AutoscalingGroupStatus == "enabling"
}

func (p poolRecord) bounds() nodepool.Bounds {
	return nodepool.Bounds{Min: p.MinNodesNum, Max: p.MaxNodesNum}
}

func (n parts) state() nodepool.PoolState {
	life, autoscaler := n.record.LifeState, n.record.AutoscalingGroupStatus
	switch {
	case life == "deleting" || life == "deleted":
		return nodepool.PoolDeleting
	case n.group.GroupID == "" || n.launch.LaunchConfigurationID == "":
		return nodepool.PoolPartial
	case life == "creating" || life == "updating" || autoscaler == "enabling" || autoscaler == "disabling":
		return nodepool.PoolBusy
	}
	return nodepool.PoolActive
}

func (n parts) status() nodepool.Status {
	counts := n.record.NodeCountSummary
	return nodepool.Status{
		ID:    n.record.NodePoolID,
		Phase: n.record.LifeState,
		Nodes: nodepool.NodeCounts{Desired: n.desired(), Total: counts.AutoscalingAdded.Total, Ready: counts.AutoscalingAdded.Normal},
		Tencent: &nodepool.TencentStatus{
			ScalingGroupID:        n.record.GroupID,
			LaunchConfigurationID: n.record.LaunchConfigurationID,
			AutoscalingAdded:      nodepool.TencentNodeCounts(counts.AutoscalingAdded),
			ManuallyAdded:         nodepool.TencentNodeCounts(counts.ManuallyAdded),
		},
	}
}

func (p poolRecord) spec() nodepool.Spec {
	spec := nodepool.Spec{
		Name:               p.Name,
		ImageID:            p.ImageID,
		Runtime:            nodepool.Runtime{Name: p.RuntimeConfig.RuntimeType, Version: p.RuntimeConfig.RuntimeVersion},
		Labels:             readNamedValues(p.Labels),
		Taints:             readTaints(p.Taints),
		Tags:               withoutPlaceholder(readTags(p.Tags)),
		Scripts:            nodepool.Scripts{PreInstall: readScript(p.PreStartUserScript), PostInstall: readScript(p.UserScript)},
		KubeletArgs:        p.ExtraArgs.read(),
		MaxPods:            nonZero(p.DesiredPodNum),
		CordonOnJoin:       nonZero(p.Unschedulable != 0),
		DeletionProtection: new(p.DeletionProtection),
		Tencent: nodepool.TencentSpec{
			Annotations:    withoutPlaceholder(readNamedValues(p.Annotations)),
			RuntimeRootDir: p.DockerGraphPath,
			GPU:            p.GPUArgs.read(),
		},
	}
	switch {
	case p.ImageID != "":
	case isImageID(p.NodePoolOs):
		spec.ImageID = p.NodePoolOs
	case p.NodePoolOs != "":
		spec.OS, spec.Tencent.OSCustomizeType = p.NodePoolOs, cmp.Or(p.OsCustomizeType, defaultOSEdition)
	}
	return spec
}

func (g scalingGroup) readInto(spec *nodepool.Spec) {
	spec.Network.SubnetIDs = g.SubnetIDs
	spec.Tencent.SpreadPolicy = g.MultiZoneSubnetPolicy
	spec.Tencent.RetryPolicy = g.RetryPolicy
	spec.Tencent.TerminationPolicy = first(g.TerminationPolicySet)
	spec.Tencent.CooldownSeconds = new(g.DefaultCooldown)
}

func (l launchConfiguration) readInto(spec *nodepool.Spec) {
	spec.Machine.InstanceTypes = l.InstanceTypes
	if len(l.InstanceTypes) == 0 {
		spec.Machine.InstanceTypes = []string{l.InstanceType}
	}
	spec.SystemDisk = nodepool.Disk{Type: nodepool.DiskType(l.SystemDisk.DiskType), SizeGiB: nonZero(l.SystemDisk.DiskSize)}
	spec.Network.SecurityGroupIDs = l.SecurityGroupIDs
	spec.Network.PublicIP, spec.Tencent.BandwidthPackageID = l.InternetAccessible.read()
	spec.Login.KeyPair = first(l.LoginSettings.KeyIDs)
	spec.Billing = l.billing()
	spec.NodeRole = valueOr(l.CamRoleName, "")
	spec.Tencent.Agents = l.EnhancedService.read()
	spec.Tencent.HostName = naming(l.HostNameSettings).read()
	spec.Tencent.InstanceName = naming(l.InstanceNameSettings).read()
}

package tencent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/nodepools/provider-nodepool/internal/optional"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

// create leaves the fallback types to update: TKE refuses them here.
func (d regularPools) create(ctx context.Context, spec model.Spec) (string, error) {
	cluster, err := d.cluster(ctx, spec.ClusterID)
	if err != nil {
		return "", err
	}
	// A version, or a disk for the runtime's directory, holds for one runtime only.
	if spec.Runtime.Version != "" || slices.ContainsFunc(spec.DataDisks, onRuntime) {
		spec.Runtime.Name = cmp.Or(spec.Runtime.Name, cluster.ContainerRuntime, "containerd")
	}
	if slices.ContainsFunc(spec.DataDisks, onRuntime) {
		// Tencent's sources disagree on the default, and a wrong one fills the system disk with images.
		spec.Tencent.RuntimeRootDir = cmp.Or(spec.Tencent.RuntimeRootDir, runtimeDir(spec))
	}
	if spec.OS, err = d.fittingOS(ctx, spec, cluster); err != nil {
		return "", err
	}
	spec.MaxPods = cluster.ownMaxPods(spec.MaxPods)
	if spec.Runtime.Version, err = d.exactVersion(ctx, spec.ClusterID, spec.Runtime); err != nil {
		return "", err
	}
	group, groupErr := json.Marshal(newGroup(spec, cluster.ClusterNetworkSettings.VpcID))
	launch, launchErr := json.Marshal(newLaunch(spec))
	if err := errors.Join(groupErr, launchErr); err != nil {
		return "", err
	}
	request := createPoolRequest{
		ClusterID:                spec.ClusterID,
		Name:                     spec.Name,
		AutoScalingGroupPara:     string(group),
		LaunchConfigurePara:      string(launch),
		InstanceAdvancedSettings: newAdvancedSettings(spec),
		EnableAutoscale:          spec.Scaling.Autoscaling != nil,
		DeletionProtection:       ptr.Deref(spec.DeletionProtection, false),
		Labels:                   namedValuesOf(spec.Labels),
		Annotations:              namedValuesOf(spec.Tencent.Annotations),
		Taints:                   taintsOf(spec.Taints),
		Tags:                     tagsOf(spec.Tags),
		ContainerRuntime:         spec.Runtime.Name,
		RuntimeVersion:           spec.Runtime.Version,
		SkipValidateOptions:      spec.Tencent.SkipChecks,
	}
	request.NodePoolOs, request.OsCustomizeType = osOf(spec)

	var reply createPoolReply
	if err := d.call(ctx, tke.action("CreateClusterNodePool"), request, &reply, spec.Secrets()...); err != nil {
		return "", err
	}
	return reply.NodePoolID, nil
}

func newGroup(spec model.Spec, vpcID string) groupSettings {
	bounds, desired := firstSize(spec.Scaling)
	group := groupSettings{
		MinSize:               &bounds.Min,
		MaxSize:               &bounds.Max,
		DesiredCapacity:       &desired,
		VpcID:                 vpcID,
		SubnetIDs:             spec.Network.SubnetIDs,
		MultiZoneSubnetPolicy: spec.Tencent.SpreadPolicy,
		RetryPolicy:           spec.Tencent.RetryPolicy,
	}
	// TKE may ignore these here, and then update sets them. But update knows
	// only what a spec names, and a successor also inherits what it leaves open.
	t := spec.Tencent
	if t.TerminationPolicy != "" && t.TerminationPolicy != defaultTermination {
		group.TerminationPolicies = []string{t.TerminationPolicy}
	}
	if ptr.Deref(t.CooldownSeconds, defaultCooldown) != defaultCooldown {
		group.DefaultCooldown = t.CooldownSeconds
	}
	if t.ScalingMode == shutdownMode {
		group.ServiceSettings.ScalingMode = shutdownMode
	}
	return group
}

func newLaunch(spec model.Spec) launchSettings {
	launch := launchSettings{
		InstanceType:         optional.First(spec.Machine.InstanceTypes),
		SystemDisk:           systemDiskOf(spec.SystemDisk),
		DataDisks:            purchasesOf(spec.DataDisks),
		InternetAccessible:   internetAccessOf(spec, internetAccess{}),
		LoginSettings:        loginOf(spec.Login),
		SecurityGroupIDs:     spec.Network.SecurityGroupIDs,
		EnhancedService:      agentsOf(spec.Tencent.Agents),
		CamRoleName:          optional.Pointer(spec.NodeRole),
		HostNameSettings:     hostNaming(namingOf(spec.Tencent.HostName, naming{})),
		InstanceNameSettings: instanceNaming(namingOf(spec.Tencent.InstanceName, naming{})),
	}
	launch.setBilling(spec.Billing, prepaidTerm{})
	return launch
}

func newAdvancedSettings(spec model.Spec) advancedSettings {
	settings := advancedSettings{
		DataDisks:          mountsOf(spec),
		DesiredPodNumber:   spec.MaxPods,
		DockerGraphPath:    spec.Tencent.RuntimeRootDir,
		GPUArgs:            gpuArgsOf(spec.Tencent.GPU),
		PreStartUserScript: scriptOf(spec.Scripts.PreInstall),
		UserScript:         scriptOf(spec.Scripts.PostInstall),
		Unschedulable:      unschedulableOf(spec),
	}
	if len(spec.KubeletArgs) > 0 {
		settings.ExtraArgs = extraArgsOf(spec.KubeletArgs)
	}
	return settings
}

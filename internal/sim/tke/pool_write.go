package tke

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/nodepools/provider-nodepool/internal/sim/world"
)

const (
	badParameter = "InvalidParameter.Param"
	poolGone     = "FailedOperation.RecordNotFound"
	poolBusy     = "ResourceUnavailable.NodePoolStateNotNormal"
)

func (c call) createPool(in createClusterNodePoolRequest) (createClusterNodePoolResponse, error) {
	var group createAutoScalingGroupRequest
	var launch createLaunchConfigurationRequest
	cl, err := c.cluster(in.ClusterID, "ResourceNotFound")
	err = world.First(err,
		decodeEmbedded("AutoScalingGroupPara", in.AutoScalingGroupPara, &group),
		decodeEmbedded("LaunchConfigurePara", in.LaunchConfigurePara, &launch),
		coded(badParameter, checkEmbedded(group, launch)))
	if err != nil {
		return createClusterNodePoolResponse{}, err
	}
	p, err := c.newPool(cl, in, group, launch)
	if err != nil {
		return createClusterNodePoolResponse{}, err
	}
	return createClusterNodePoolResponse{NodePoolID: p.ID}, nil
}

func checkEmbedded(group createAutoScalingGroupRequest, launch createLaunchConfigurationRequest) error {
	return world.First(
		world.Require(group.AutoScalingGroupName == "" && group.LaunchConfigurationID == "" && len(group.Tags) == 0,
			"AutoScalingGroupPara must not set AutoScalingGroupName, LaunchConfigurationId or Tags"),
		world.Require(launch.LaunchConfigurationName == "" && launch.ImageID == "" && launch.UserData == "",
			"LaunchConfigurePara must not set LaunchConfigurationName, ImageId or UserData"),
		world.Require(len(launch.SecurityGroupIDs) > 0, "LaunchConfigurePara needs SecurityGroupIds"),
		world.Require(launch.SystemDisk != nil && launch.InternetAccessible != nil && launch.LoginSettings != nil,
			"LaunchConfigurePara needs SystemDisk, InternetAccessible and LoginSettings"),
	)
}

// newPool adds a pool. Names need not be unique, and there is no idempotency token.
func (c call) newPool(cl *world.Cluster, in createClusterNodePoolRequest, group createAutoScalingGroupRequest, launch createLaunchConfigurationRequest) (*world.Pool, error) {
	adv := in.InstanceAdvancedSettings // Its own labels and taints do nothing for a pool.
	t := &template{w: c.World, NodePool: record{
		UserScript: adv.UserScript, PreStartUserScript: adv.PreStartUserScript, DockerGraphPath: adv.DockerGraphPath,
		MountTarget: adv.MountTarget, GPUArgs: fullGPUArgs(adv.GPUArgs), ExtraArgs: world.Value(adv.ExtraArgs), DataDisks: adv.DataDisks,
		Unschedulable: adv.Unschedulable, DesiredPodNum: cmp.Or(adv.DesiredPodNumber, defaultPodsPerNode), DeletionProtection: in.DeletionProtection,
	}}
	p := &world.Pool{Cluster: cl, Template: t, PoolSettings: world.PoolSettings{
		Name: in.Name, Autoscaling: in.EnableAutoscale, Min: group.MinSize, Max: group.MaxSize,
		Runtime: cmp.Or(in.ContainerRuntime, runtimesFor(cl.Version)[0].RuntimeType),
	}}
	if c.Alternate { // The definition gives this default whatever the runtime.
		t.NodePool.DockerGraphPath = cmp.Or(adv.DockerGraphPath, "/var/lib/docker")
	}
	size := group.MinSize
	world.Set(&size, group.DesiredCapacity)

	var runtimeErr error
	t.NodePool.RuntimeVersion, runtimeErr = runtimeVersion(cl, p.Runtime, in.RuntimeVersion)
	err := world.First(
		checkDNS(cl, in.SkipValidateOptions), c.checkOwnTag(in.Tags),
		coded(badParameter, world.Require(adv.DesiredPodNumber == 0 || cl.CustomPodCIDR || !c.Alternate, "DesiredPodNumber needs a cluster with customized Pod CIDR")),
		coded(badParameter, setMetadata(&p.PoolSettings, &t.NodePool, in.Labels, in.Taints, in.Tags, in.Annotations), checkRecord(p.PoolSettings, t.NodePool)),
		coded("InvalidParameter.OsNotSupport", setOS(&p.PoolSettings, &t.NodePool, cmp.Or(in.NodePoolOS, OS), in.OSCustomizeType)),
		runtimeErr,
		viaAS(checkSize(p.Min, size, p.Max), c.newGroup(t, group), c.newLaunchConfiguration(p, launch)),
		checkOSFits(p.PoolSettings, launch.InstanceType),
	)
	if err != nil {
		return nil, err
	}
	if err := coded(badParameter, checkMounts(adv.DataDisks, t.LaunchConfiguration.DataDisks)); err != nil {
		return nil, err
	}
	p.ID = fmt.Sprintf("%s%08d", poolPrefix, c.Next("np"))
	t.launchChanged()
	c.AddPool(p, size)
	return p, nil
}

// idlePool finds a pool that is ready for an edit.
func (c call) idlePool(clusterID, id, busyCode string) (*world.Pool, error) {
	p, err := c.pool(clusterID, id, poolGone)
	if err == nil && p.State != world.PoolNormal {
		return nil, refuse(busyCode, "the node pool %s is %s", id, p.State)
	}
	return p, err
}

func (c call) update(p *world.Pool, switching bool) {
	templateOf(p).switching = switching
	c.Transit(p, world.PoolUpdating)
}

func (c call) modifyPool(in modifyClusterNodePoolRequest) error {
	p, err := c.idlePool(in.ClusterID, in.NodePoolID, "OperationDenied")
	if err != nil {
		return err
	}
	t := templateOf(p)
	s, r, size := p.PoolSettings, t.NodePool, p.Desired()
	world.Set(&s.Name, in.Name)
	world.Set(&s.Autoscaling, in.EnableAutoscale)
	world.Set(&s.Min, in.MinNodesNum)
	world.Set(&s.Max, in.MaxNodesNum)
	if world.Value(t.AutoScalingGroup.ServiceSettings.DesiredCapacitySyncWithMaxMinSize) {
		size = min(max(size, s.Min), s.Max)
	}
	c.editRecord(&r, &in)
	resizing := in.MinNodesNum != nil || in.MaxNodesNum != nil
	if c.Alternate && resizing && s.Min == p.Min && s.Max == p.Max && s.Autoscaling == p.Autoscaling {
		return refuse(badParameter, "nothing is updated")
	}
	var osErr error
	if in.OSName != nil || in.OSCustomizeType != nil {
		osErr = setOS(&s, &r, cmp.Or(world.Value(in.OSName), s.Image, s.OS), world.Value(in.OSCustomizeType))
	}
	err = world.First(
		coded(badParameter, setMetadata(&s, &r, in.Labels, in.Taints, in.Tags, in.Annotations), checkRecord(s, r)),
		coded("InvalidParameterValue.ImageNotFound", osErr), c.checkOwnTag(in.Tags),
		viaAS(checkSize(s.Min, size, s.Max)), checkOSFits(s, t.LaunchConfiguration.InstanceType),
	)
	if err != nil {
		return err
	}
	if s.OS != p.OS || s.Image != p.Image {
		t.launchChanged()
	}
	c.update(p, s.Autoscaling != p.Autoscaling)
	p.PoolSettings, t.NodePool = s, r
	p.Resize(size, world.CauseScaleIn)
	// The flag is for the request, not for the members in it.
	reach := !world.Value(in.IgnoreExistedNode)
	p.Refresh(reach, reach, false)
	return nil
}

// editRecord applies the plain members of in to r, and drops from in a clearing that would not take.
func (c call) editRecord(r *record, in *modifyClusterNodePoolRequest) {
	world.Set(&r.UserScript, in.UserScript)
	world.Set(&r.PreStartUserScript, in.PreStartUserScript)
	world.Set(&r.Unschedulable, in.Unschedulable)
	world.Set(&r.DeletionProtection, in.DeletionProtection)
	if c.Clears() || world.Value(in.DockerGraphPath) != "" {
		world.Set(&r.DockerGraphPath, in.DockerGraphPath)
	}
	if c.Clears() || len(world.Value(in.ExtraArgs).Kubelet) > 0 {
		world.Set(&r.ExtraArgs, in.ExtraArgs)
	}
	if gpu := fullGPUArgs(in.GPUArgs); in.GPUArgs != nil && (c.Clears() || !slices.Equal(world.JSON(gpu), world.JSON(fullGPUArgs(nil)))) {
		r.GPUArgs = gpu
	}
	if !c.Clears() && len(in.Annotations) == 0 {
		in.Annotations = nil
	}
}

func (c call) resizePool(in modifyNodePoolDesiredCapacityAboutAsgRequest) error {
	p, err := c.idlePool(in.ClusterID, in.NodePoolID, poolBusy)
	if err != nil {
		return err
	}
	return c.resize(p, in.DesiredCapacity)
}

func (c call) resize(p *world.Pool, size int) error {
	if err := checkSize(p.Min, size, p.Max); err != nil {
		return err
	}
	p.Resize(size, world.CauseScaleIn)
	c.Converge(p)
	return nil
}

func (c call) modifyInstanceTypes(in modifyNodePoolInstanceTypesRequest) error {
	p, err := c.idlePool(in.ClusterID, in.NodePoolID, poolBusy)
	if err != nil {
		return err
	}
	t := templateOf(p)
	if err := viaAS(c.checkTypes(in.InstanceTypes)); err != nil {
		return err
	}
	primary := machineNamed(t.LaunchConfiguration.InstanceType)
	if in.InstanceTypes[0] != primary.name {
		return refuse(badParameter, "InstanceTypes must start with the pool's own type, %s", primary.name)
	}
	for _, name := range in.InstanceTypes {
		if m := machineNamed(name); m.cpu != primary.cpu || m.memory != primary.memory || m.arm != primary.arm {
			return refuse(badParameter, "%s differs from %s in CPU, memory or architecture", name, primary.name)
		}
	}
	t.LaunchConfiguration.InstanceTypes = in.InstanceTypes
	t.launchChanged()
	if c.Alternate { // Tencent's Terraform provider goes straight on to its next edit.
		c.update(p, false)
	}
	return nil
}

func (c call) modifyRuntime(in modifyClusterRuntimeConfigRequest) error {
	if in.ClusterRuntimeConfig != nil {
		return refuse("UnsupportedOperation", "the simulator does not change a cluster's own runtime")
	}
	if _, err := c.cluster(in.ClusterID, "ResourceNotFound"); err != nil {
		return err
	}
	for i, want := range in.NodePoolRuntimeConfig {
		p, err := c.idlePool(in.ClusterID, want.NodePoolID, poolBusy)
		if err != nil {
			return err
		}
		if in.NodePoolRuntimeConfig[i].RuntimeVersion, err = runtimeVersion(p.Cluster, want.RuntimeType, want.RuntimeVersion); err != nil {
			return err
		}
	}
	for _, want := range in.NodePoolRuntimeConfig {
		p := c.Pools[want.NodePoolID]
		p.Runtime, p.ForcedRuntimeVersion, templateOf(p).NodePool.RuntimeVersion = want.RuntimeType, "", want.RuntimeVersion
		c.update(p, false)
	}
	return nil
}

// deletePools pays no heed to DeletionProtection: the real API may not, so callers must.
func (c call) deletePools(in deleteClusterNodePoolRequest) error {
	if len(in.NodePoolIDs) == 0 {
		return refuse(badParameter, "NodePoolIds is empty")
	}
	for _, id := range in.NodePoolIDs {
		if _, err := c.idlePool(in.ClusterID, id, poolBusy); err != nil {
			return err
		}
	}
	for _, id := range distinct(in.NodePoolIDs) {
		c.DeletePool(c.Pools[id], world.CausePoolDeleted, in.KeepInstance)
	}
	return nil
}

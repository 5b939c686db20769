package tencent

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

var modifyPool = tke.action("ModifyClusterNodePool")

// writes are the calls that an update is spread over, in the order in which
// they are made. The pool's record comes first because it holds the marks. It
// and the runtime come before the disks, whose usage is read in their light.
var writes = []struct {
	action action
	build  func(*edit) any
}{
	{modifyPool, (*edit).record},
	{tke.action("ModifyClusterRuntimeConfig"), (*edit).runtime},
	{as.action("ModifyLaunchConfigurationAttributes"), (*edit).launch},
	{as.action("ClearLaunchConfigurationAttributes"), (*edit).clearLaunch},
	{as.action("ModifyAutoScalingGroup"), (*edit).group},
	{tke.action("ModifyNodePoolInstanceTypes"), (*edit).instanceTypes},
}

func (d regularPools) update(ctx context.Context, update driver.Update) ([]model.Field, error) {
	for _, w := range writes {
		e := edit{Update: update, live: partsOf(update.Pool)}
		request := w.build(&e)
		if len(e.carried) == 0 {
			continue
		}
		if r, ok := request.(runtimeRequest); ok {
			version, err := d.exactVersion(ctx, r.ClusterID, update.Target.Runtime)
			if err != nil {
				return e.carried, err
			}
			r.NodePoolRuntimeConfig[0].RuntimeVersion = version
		}
		return e.carried, unlessUnchanged(d.write(ctx, w.action, request, slices.Concat(update.Target.Secrets(), update.Pool.Spec.Secrets())...))
	}
	return nil, noCallFor(update)
}

func noCallFor(update driver.Update) error {
	return fmt.Errorf("TKE has no call that changes %v of a pool", update.Changed)
}

// An edit builds one request from the changed fields that its call can carry.
type edit struct {
	driver.Update
	live    parts
	carried []model.Field
}

// take claims those of the fields that changed, and reports whether any did.
func (e *edit) take(fields ...model.Field) bool {
	before := len(e.carried)
	for _, field := range fields {
		if slices.Contains(e.Changed, field) {
			e.carried = append(e.carried, field)
		}
	}
	return len(e.carried) > before
}

func (e *edit) record() any {
	r, to := modifyPoolRequest{poolRef: refOf(e.Pool)}, e.Target
	e.metadata(&r)
	if e.take(model.FieldName) {
		r.Name = to.Name
	}
	if e.take(model.FieldDeletionProtection) {
		r.DeletionProtection = new(ptr.Deref(to.DeletionProtection, false))
	}
	if e.take(fieldOS, fieldImageID, fieldOSEdition) {
		r.OsName, r.OsCustomizeType = osOf(to)
	}
	if e.take(fieldGPU) {
		r.GPUArgs = new(gpuArgsOf(to.Tencent.GPU))
	}
	if e.take(fieldPreInstall) {
		r.PreStartUserScript = new(scriptOf(to.Scripts.PreInstall))
	}
	if e.take(fieldPostInstall) {
		r.UserScript = new(scriptOf(to.Scripts.PostInstall))
	}
	if e.take(fieldKubeletArgs) {
		r.ExtraArgs = extraArgsOf(to.KubeletArgs)
	}
	if e.take(fieldCordon) {
		r.Unschedulable = new(unschedulableOf(to))
	}
	if e.take(fieldRuntimeRootDir) {
		r.DockerGraphPath = to.Tencent.RuntimeRootDir
	}
	return r
}

func (e *edit) metadata(r *modifyPoolRequest) {
	to := e.Target
	marks, labels, taints := e.take(model.FieldMarks), e.take(model.FieldLabels), e.take(model.FieldTaints)
	if marks || labels {
		r.Labels = namedValuesOf(to.Labels)
	}
	if taints {
		r.Taints = taintsOf(to.Taints)
	}
	r.IgnoreExistedNode = !e.reachesNodes()
	if e.take(fieldAnnotations) {
		r.Annotations = namedValuesOf(orPlaceholder(to.Tencent.Annotations))
	}
	if e.take(model.FieldTags) {
		r.Tags = tagsOf(orPlaceholder(to.Tags), e.live.record.Tags...)
	}
}

// reachesNodes reports whether running nodes are to hear of the update's labels and taints.
func (e *edit) reachesNodes() bool {
	running := e.Target.UpdateRunningNodes
	return slices.Contains(e.Changed, model.FieldLabels) && ptr.Deref(running.Labels, true) ||
		slices.Contains(e.Changed, model.FieldTaints) && ptr.Deref(running.Taints, true)
}

// runtime leaves the version to update, since it may take a look-up.
func (e *edit) runtime() any {
	e.take(fieldRuntimeName, fieldRuntimeVersion)
	return runtimeRequest{e.Pool.Spec.ClusterID, []poolRuntime{{NodePoolID: e.Pool.Status.ID, RuntimeType: e.Target.Runtime.Name}}}
}

func (e *edit) launch() any {
	r, to, live := modifyLaunchRequest{LaunchConfigurationID: e.live.record.LaunchConfigurationID}, e.Target, e.live.launch
	if e.take(fieldSystemDiskType, fieldSystemDiskSize) {
		r.SystemDisk = systemDiskOf(to.SystemDisk)
	}
	if len(to.DataDisks) > 0 && e.take(model.FieldDataDisks) {
		r.DataDisks = e.purchases()
	}
	if e.take(fieldSecurityGroups) {
		r.SecurityGroupIDs = to.Network.SecurityGroupIDs
	}
	if e.take(model.FieldPublicIP, fieldPackage) {
		r.InternetAccessible = internetAccessOf(to, live.InternetAccessible)
	}
	if e.take(model.FieldKeyPair, model.FieldPassword) {
		r.LoginSettings = loginOf(to.Login)
	}
	if e.take(model.FieldSpot, fieldPrepaid) {
		r.setBilling(to.Billing, live.InstanceChargePrepaid)
	}
	if e.take(fieldNodeRole) {
		r.CamRoleName = &to.NodeRole
	}
	if e.take(fieldSecurityAgent, fieldMonitorAgent, fieldAutomation) {
		r.EnhancedService = agentsOf(to.Tencent.Agents)
	}
	if n := namingOf(to.Tencent.HostName, naming(live.HostNameSettings)); n.Name != "" && e.take(fieldHostName) {
		r.HostNameSettings = hostNaming(n)
	}
	if n := namingOf(to.Tencent.InstanceName, naming(live.InstanceNameSettings)); n.Name != "" && e.take(fieldInstanceName) {
		r.InstanceNameSettings = instanceNaming(n)
	}
	return r
}

// purchases keeps burst performance, which the model lacks, on disks that keep their type.
func (e *edit) purchases() []purchase {
	purchases, live := purchasesOf(e.Target.DataDisks), bought(e.live.launch.DataDisks)
	for i, j := range liveDisks(e.Target, e.Pool.Spec) {
		if j >= 0 && live[j].DiskType == purchases[i].DiskType {
			purchases[i].BurstPerformance = live[j].BurstPerformance
		}
	}
	return purchases
}

// clearLaunch takes what launch has left: members that become empty.
func (e *edit) clearLaunch() any {
	return clearLaunchRequest{
		LaunchConfigurationID:     e.live.record.LaunchConfigurationID,
		ClearDataDisks:            e.take(model.FieldDataDisks),
		ClearHostNameSettings:     e.take(fieldHostName),
		ClearInstanceNameSettings: e.take(fieldInstanceName),
	}
}

func (e *edit) group() any {
	r, to := groupSettings{GroupID: e.live.record.GroupID}, e.Target
	if e.take(model.FieldSubnets) {
		r.SubnetIDs = to.Network.SubnetIDs
	}
	if e.take(fieldSpread) {
		r.MultiZoneSubnetPolicy = to.Tencent.SpreadPolicy
	}
	if e.take(fieldRetry) {
		r.RetryPolicy = to.Tencent.RetryPolicy
	}
	if e.take(fieldTermination) {
		r.TerminationPolicies = []string{to.Tencent.TerminationPolicy}
	}
	if e.take(fieldScalingMode) {
		r.ServiceSettings = e.live.group.ServiceSettings // The object may be replaced whole.
		r.ServiceSettings.ScalingMode = to.Tencent.ScalingMode
	}
	if e.take(fieldCooldown) {
		r.DefaultCooldown = to.Tencent.CooldownSeconds
	}
	return r
}

func (e *edit) instanceTypes() any {
	e.take(model.FieldInstanceTypes)
	return instanceTypesRequest{refOf(e.Pool), e.Target.Machine.InstanceTypes}
}

package tencent

import (
	"context"
	"reflect"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

var modifyNativePool = tke2022.action("ModifyNodePool")

// create leaves the termination policy to update: TKE takes it only there.
func (d nativePools) create(ctx context.Context, spec model.Spec) (string, error) {
	unread := unreadSettingsOf(spec.Tencent)
	unread.TerminationPolicy = ""
	request := nativePoolRequest{
		poolMetadata: newMetadata(spec), Type: typeNative, Native: newNativeSettings(spec),
		Annotations: annotationsOf(spec.Tencent, unread, nil), Unschedulable: new(ptr.Deref(spec.CordonOnJoin, false)),
		SkipValidateOptions: spec.Tencent.SkipChecks,
	}
	if len(spec.Tags) > 0 {
		request.Tags = []tagGroup{{machineTags, tagsOf(spec.Tags)}}
	}
	var reply createPoolReply
	err := d.call(ctx, tke2022.action("CreateNodePool"), request, &reply, spec.Secrets()...)
	return reply.NodePoolID, err
}

func newNativeSettings(spec model.Spec) nativeSettings {
	t, login, unread := spec.Tencent, loginOf(spec.Login), unreadSettingsOf(spec.Tencent)
	bounds, desired := firstSize(spec.Scaling)
	n := nativeSettings{
		placement: placementOf(spec.Network),
		Scaling:   scalingOf(t, bounds), EnableAutoscaling: new(spec.Scaling.Autoscaling != nil), Replicas: &desired,
		MachineType: t.Native.MachineType, InstanceTypes: spec.Machine.InstanceTypes,
		InstanceChargeType: chargeTypeOf(spec.Billing), InstanceChargePrepaid: termOf(spec.Billing, prepaidTerm{}),
		SystemDisk: machineDiskOf(spec.SystemDisk), DataDisks: orNil(volumesOf(spec)), RuntimeRootDir: t.RuntimeRootDir,
		KeyIDs: login.KeyIDs, Password: login.Password, KubeletArgs: orNil(extraArgsOf(spec.KubeletArgs).Kubelet),
		AutoRepair: new(ptr.Deref(t.Native.AutoRepair, false)), HealthCheckPolicyName: t.Native.HealthCheckPolicy, HostNamePattern: t.Native.HostNamePattern,
		AutomationService: &unread.Automation, QGPUEnable: unread.QGPU,
	}
	if spec.Network.PublicIP != nil {
		access := internetAccessOf(spec, internetAccess{})
		n.InternetAccessible = machineInternet{access.InternetMaxBandwidthOut, access.InternetChargeType, access.BandwidthPackageID}
	}
	if spec.Scripts != (model.Scripts{}) {
		n.Lifecycle = machineScriptsOf(spec.Scripts)
	}
	if s := machineSystemOf(t.Native); len(s.Nameservers)+len(s.Hosts)+len(s.KernelArgs) > 0 {
		n.Management = &machineSystem{orNil(s.Nameservers), orNil(s.Hosts), orNil(s.KernelArgs)}
	}
	if unread.GPU != nil || unread.GPUFabric {
		n.GPUConfigs = gpuConfigsOf(spec)
	}
	if !reflect.ValueOf(t.Native.AutoUpgrade).IsZero() {
		n.UpgradeSettings = upgradeSettingsOf(t.Native.AutoUpgrade)
	}
	return n
}

// update writes the metadata first and apart, so that the switch that takes it
// to running nodes takes nothing else there, and a refused template holds no label back.
func (d nativePools) update(ctx context.Context, update driver.Update) ([]model.Field, error) {
	for _, build := range []func(*edit) nativePoolRequest{(*edit).nativeMetadata, (*edit).nativeTemplate} {
		e := edit{Update: update}
		if request := build(&e); len(e.carried) > 0 {
			return e.carried, d.write(ctx, modifyNativePool, request, slices.Concat(update.Target.Secrets(), update.Pool.Spec.Secrets())...)
		}
	}
	return nil, noCallFor(update)
}

func (e *edit) nativeMetadata() nativePoolRequest {
	r, to, live := nativePoolRequest{poolMetadata: e.poolMetadata()}, e.Target, typedOf(e.Pool)
	r.Native.UpdateExistedNode = new(e.reachesNodes())
	if e.take(fieldAnnotations, fieldSecurityAgent) {
		r.Annotations = annotationsOf(to.Tencent, unreadSettingsOf(e.Pool.Spec.Tencent), live.Annotations)
	}
	if e.take(model.FieldTags) {
		r.Tags = []tagGroup{{machineTags, tagsOf(orPlaceholder(to.Tags), live.tags()...)}}
	}
	return r
}

// nativeTemplate sends each object whole, as TKE may replace it so.
func (e *edit) nativeTemplate() nativePoolRequest {
	r, to := nativePoolRequest{poolMetadata: metadataFor(e.Pool)}, e.Target
	r.Native.UpdateExistedNode = new(false)
	if e.take(fieldCordon) {
		r.Unschedulable = new(ptr.Deref(to.CordonOnJoin, false))
	}
	e.nativeServers(&r.Native)
	e.nativeSoftware(&r.Native)
	e.nativePolicies(&r.Native)
	if unread := unreadSettingsOf(to.Tencent); !reflect.DeepEqual(unread, unreadSettingsOf(e.Pool.Spec.Tencent)) {
		r.Annotations = annotationsOf(to.Tencent, unread, typedOf(e.Pool).Annotations)
	}
	return r
}

func (e *edit) nativeServers(n *nativeSettings) {
	to := e.Target
	if e.take(model.FieldSubnets) {
		n.SubnetIDs = to.Network.SubnetIDs
	}
	if e.take(fieldSecurityGroups) {
		n.SecurityGroupIDs = to.Network.SecurityGroupIDs
	}
	if e.take(model.FieldDataDisks) {
		n.DataDisks = volumesOf(to)
	}
	if e.take(fieldPrepaid) {
		n.InstanceChargePrepaid = termOf(to.Billing, settingsOf(e.Pool).InstanceChargePrepaid)
	}
	if e.take(model.FieldKeyPair, model.FieldPassword) {
		login := loginOf(to.Login)
		n.KeyIDs, n.Password = append([]string{}, login.KeyIDs...), login.Password
		// The spec names one key, which takes the first one's place. The others are someone's way in.
		for i, key := range settingsOf(e.Pool).KeyIDs {
			if i > 0 && login.Password == "" && !slices.Contains(n.KeyIDs, key) {
				n.KeyIDs = append(n.KeyIDs, key)
			}
		}
	}
	if e.take(fieldHostPattern) {
		n.HostNamePattern = to.Tencent.Native.HostNamePattern
	}
}

func (e *edit) nativeSoftware(n *nativeSettings) {
	to := e.Target
	if e.take(fieldPreInstall, fieldPostInstall) {
		n.Lifecycle = machineScriptsOf(to.Scripts)
	}
	if e.take(fieldKubeletArgs) {
		n.KubeletArgs = extraArgsOf(to.KubeletArgs).Kubelet
	}
	if e.take(fieldNameservers, fieldHosts, fieldKernelArgs) {
		n.Management = machineSystemOf(to.Tencent.Native)
	}
	if n.KubeletArgs != nil || n.Management != nil {
		n.UpdateMachineManagement = "disable" // or TKE might apply them to running nodes
		if ptr.Deref(to.Tencent.Native.UpdateRunningMachines, false) {
			n.UpdateMachineManagement = "enable"
		}
	}
	if e.take(fieldGPU, fieldFabric) {
		n.GPUConfigs = gpuConfigsOf(to)
	}
	if e.take(fieldAutomation) {
		n.AutomationService = new(ptr.Deref(to.Tencent.Agents.Automation, false))
	}
}

func (e *edit) nativePolicies(n *nativeSettings) {
	to := e.Target.Tencent
	if e.take(fieldSpread, fieldScaleDown) {
		n.Scaling = scalingOf(to, ptr.Deref(settingsOf(e.Pool).Scaling, machineScaling{}).bounds())
	}
	if e.take(fieldTermination) {
		n.DeletePolicy = deletePolicies[to.TerminationPolicy]
	}
	if e.take(fieldAutoRepair) {
		n.AutoRepair = new(ptr.Deref(to.Native.AutoRepair, false))
	}
	if e.take(fieldHealthCheck) {
		n.HealthCheckPolicyName = to.Native.HealthCheckPolicy
	}
	if e.take(fieldUpgrade, fieldUpgradeComponents, fieldUpgradeAtOnce, fieldUpgradeStart, fieldUpgradeDuration, fieldUpgradeDays) {
		n.UpgradeSettings = upgradeSettingsOf(to.Native.AutoUpgrade)
	}
}

func settingsOf(pool driver.Pool) nativeSettings {
	return ptr.Deref(typedOf(pool).Native, nativeSettings{})
}

func (d nativePools) sizer(ctx context.Context, pool driver.Pool) sizer {
	live := settingsOf(pool)
	return sizer{
		bounds: ptr.Deref(live.Scaling, machineScaling{}).bounds(), autoscaled: ptr.Deref(live.EnableAutoscaling, false), desired: ptr.Deref(live.Replicas, 0),
		setBounds: func(bounds model.Bounds, autoscale *bool) error {
			return d.write(ctx, modifyNativePool, nativePoolRequest{poolMetadata: metadataFor(pool), Native: nativeSettings{
				Scaling: scalingOf(pool.Spec.Tencent, bounds), EnableAutoscaling: autoscale, UpdateExistedNode: new(false),
			}})
		},
		setCount: func(count int) error {
			return d.write(ctx, tke2022.action("ScaleNodePool"), scaleNativeRequest{refOf(pool), count})
		},
	}
}

func (d nativePools) scale(ctx context.Context, pool driver.Pool, size driver.Size) error {
	s := d.sizer(ctx, pool)
	if size.Desired < s.desired {
		if err := d.checkShrinks(ctx, pool, size.Desired); err != nil {
			return err
		}
	}
	if s.autoscaled && size.Autoscaling != nil && size.Desired != s.desired {
		if taken, err := s.tryMinimum(size); taken {
			return err
		}
		// TKE takes no count while the autoscaler is on. Switching it off in a write of its own
		// would not do: the pool would read as fixed, and the next plan would switch it on again.
		wide := model.Bounds{Min: min(s.bounds.Min, size.Desired), Max: max(s.bounds.Max, size.Desired)}
		return d.write(ctx, modifyNativePool, nativePoolRequest{poolMetadata: metadataFor(pool), Native: nativeSettings{
			Scaling: scalingOf(pool.Spec.Tencent, wide), EnableAutoscaling: new(false), Replicas: &size.Desired, UpdateExistedNode: new(false),
		}})
	}
	return s.stepToward(size)
}

func (d nativePools) deleteStep(ctx context.Context, pool driver.Pool) error {
	if typedOf(pool).DeletionProtection {
		return d.write(ctx, modifyNativePool, nativePoolRequest{poolMetadata: unprotected(pool), Native: nativeSettings{UpdateExistedNode: new(false)}})
	}
	return d.write(ctx, tke2022.action("DeleteNodePool"), refOf(pool))
}

package tencent

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

// These convert the members of a native pool, both ways.

// settingsAnnotation holds what TKE takes for a native pool and never reads
// back. It is written in the same call as those settings, so it cannot lag them.
const settingsAnnotation = nodepool.MarkPrefix + "settings"

type unreadSettings struct {
	GPU               *nodepool.TencentGPU `json:"gpu,omitzero"`
	GPUFabric         bool                 `json:"gpuFabric,omitzero"`
	QGPU              bool                 `json:"qgpu,omitzero"`
	Automation        bool                 `json:"automation,omitzero"`
	TerminationPolicy string               `json:"terminationPolicy,omitzero"`
}

func unreadSettingsOf(t nodepool.TencentSpec) unreadSettings {
	return unreadSettings{
		GPU: nonZero(valueOr(t.GPU, nodepool.TencentGPU{})), GPUFabric: valueOr(t.Native.GPUFabric, false), QGPU: valueOr(t.Native.QGPU, false),
		Automation: valueOr(t.Agents.Automation, false), TerminationPolicy: t.TerminationPolicy,
	}
}

// cloudAnnotations are the keys that TKE adds to a native pool.
var cloudAnnotations = []string{
	"cluster-autoscaler.kubernetes.io/scale-down-disabled",
	"node.tke.cloud.tencent.com/security-agent",
	"node.tke.cloud.tencent.com/security-groups-spread",
}

// annotationsOf carries the cloud's own over, since a write replaces the list.
// The list is never empty, which TKE might take for no change.
func annotationsOf(own map[string]string, settings unreadSettings, live []namedValue) []namedValue {
	text, _ := json.Marshal(settings) // Strings and flags always encode.
	all := map[string]string{settingsAnnotation: string(text)}
	maps.Copy(all, own)
	for _, a := range live {
		if slices.Contains(cloudAnnotations, a.Name) {
			all[a.Name] = a.Value
		}
	}
	return namedValuesOf(all)
}

func readAnnotations(items []namedValue) (map[string]string, unreadSettings) {
	var settings unreadSettings
	all := readNamedValues(items)
	if json.Unmarshal([]byte(all[settingsAnnotation]), &settings) != nil {
		settings = unreadSettings{}
	}
	maps.DeleteFunc(all, func(key, _ string) bool { return key == settingsAnnotation || slices.Contains(cloudAnnotations, key) })
	return withoutPlaceholder(all), settings
}

// machineTags is the group of a pool's own tags. The other one is its cluster's.
const machineTags = "machine"

func (p typedPool) tags() []tag {
	var tags []tag
	for _, group := range p.Tags {
		if group.ResourceType == machineTags {
			tags = append(tags, group.Tags...)
		}
	}
	return tags
}

func (p typedPool) readNative(pool *nodepool.Pool) {
	n, spec := valueOr(p.Native, nativeSettings{}), &pool.Spec
	scaling, scripts, system := valueOr(n.Scaling, machineScaling{}), valueOr(n.Lifecycle, machineScripts{}), valueOr(n.Management, machineSystem{})
	annotations, unread := readAnnotations(p.Annotations)
	spec.Tencent = nodepool.TencentSpec{
		Type: nodepool.TencentNative, Annotations: annotations, RuntimeRootDir: cmp.Or(n.RuntimeRootDir, nativeRuntimeDir),
		GPU: unread.GPU, SpreadPolicy: defaultSpread, TerminationPolicy: unread.TerminationPolicy,
		Agents: nodepool.TencentAgents{Automation: nonZero(unread.Automation)},
		Native: nodepool.TencentNativeSpec{
			MachineType: cmp.Or(n.MachineType, "Native"), ScaleDownMode: cmp.Or(scaling.ScaleDownMode, deleteOnScaleIn),
			AutoRepair: nonZero(valueOr(n.AutoRepair, false)), HealthCheckPolicy: n.HealthCheckPolicyName, HostNamePattern: n.HostNamePattern,
			AutoUpgrade: valueOr(n.UpgradeSettings, upgradeSettings{}).read(),
			Nameservers: orNil(system.Nameservers), Hosts: orNil(system.Hosts), KernelArgs: extraArgs{system.KernelArgs}.read(),
			QGPU: nonZero(unread.QGPU), GPUFabric: nonZero(unread.GPUFabric),
		},
	}
	if scaling.CreatePolicy == createPolicies["EQUALITY"] {
		spec.Tencent.SpreadPolicy = "EQUALITY"
	}
	spec.Machine.InstanceTypes, spec.Network, spec.Login.KeyPair = n.InstanceTypes, n.read(), first(n.KeyIDs)
	net := n.InternetAccessible
	spec.Network.PublicIP, spec.Tencent.BandwidthPackageID = internetAccess{
		InternetChargeType: net.ChargeType, InternetMaxBandwidthOut: net.MaxBandwidthOut, BandwidthPackageID: net.BandwidthPackageID,
	}.read()
	if ip := spec.Network.PublicIP; ip != nil {
		ip.Type = ""
	}
	spec.SystemDisk, spec.DataDisks = n.SystemDisk.read(), readVolumes(n.DataDisks, runtimeDir(*spec))
	spec.Billing = (&launchSettings{InstanceChargeType: n.InstanceChargeType, InstanceChargePrepaid: n.InstanceChargePrepaid}).billing()
	spec.Tags, spec.CordonOnJoin = withoutPlaceholder(readTags(p.tags())), nonZero(p.Unschedulable)
	spec.Scripts = nodepool.Scripts{PreInstall: readScript(scripts.PreInit), PostInstall: readScript(scripts.PostInit)}
	spec.KubeletArgs = extraArgs{n.KubeletArgs}.read()

	desired := valueOr(n.Replicas, 0)
	if spec.Scaling.Replicas = &desired; valueOr(n.EnableAutoscaling, false) {
		spec.Scaling = nodepool.Scaling{Autoscaling: new(scaling.bounds())}
	}
	// List counts the machines of a pool that has too few ready.
	pool.Status.Nodes = nodepool.NodeCounts{Desired: desired, Total: max(desired, n.ReadyReplicas), Ready: n.ReadyReplicas}
	if p.Native != nil {
		pool.NoDrain = whyNoDrain(spec.Tencent.Native)
	}
}

var (
	createPolicies = map[string]string{"PRIORITY": "ZonePriority", "EQUALITY": "ZoneEquality"}
	deletePolicies = map[string]string{"OLDEST_INSTANCE": "Oldest", "NEWEST_INSTANCE": "Newest"}
)

func (s machineScaling) bounds() nodepool.Bounds {
	return nodepool.Bounds{Min: s.MinReplicas, Max: s.MaxReplicas}
}

func scalingOf(t nodepool.TencentSpec, bounds nodepool.Bounds) *machineScaling {
	return &machineScaling{bounds.Min, bounds.Max, createPolicies[t.SpreadPolicy], t.Native.ScaleDownMode}
}

func machineDiskOf(disk nodepool.Disk) machineDisk {
	d := machineDisk{DiskType: string(disk.Type), DiskSize: valueOr(disk.SizeGiB, 0)}
	if valueOr(disk.Encrypted, false) {
		d.Encrypt, d.KMSKeyID = "ENCRYPT", disk.KMSKeyID
	}
	return d
}

func (d machineDisk) read() nodepool.Disk {
	return nodepool.Disk{Type: nodepool.DiskType(d.DiskType), SizeGiB: nonZero(d.DiskSize), Encrypted: nonZero(d.Encrypt != ""), KMSKeyID: d.KMSKeyID}
}

// volumesOf gives a raw disk a file system too, since TKE requires the member.
func volumesOf(spec nodepool.Spec) []machineVolume {
	volumes := make([]machineVolume, len(spec.DataDisks))
	for i, disk := range spec.DataDisks {
		volumes[i] = machineVolume{
			machineDisk: machineDiskOf(disk.Disk), SnapshotID: disk.Tencent.SnapshotID, ThroughputPerformance: valueOr(disk.ThroughputMBps, 0),
			FileSystem: cmp.Or(disk.FileSystem, defaultFileSystem), MountTarget: mountPoint(disk, spec),
			AutoFormatAndMount: !isRaw(disk) && valueOr(disk.Tencent.FormatAndMount, true),
		}
	}
	return volumes
}

func readVolumes(volumes []machineVolume, runtimeDir string) []nodepool.DataDisk {
	var disks []nodepool.DataDisk
	for _, v := range volumes {
		disk := nodepool.DataDisk{Disk: v.read(), Tencent: nodepool.TencentDisk{SnapshotID: v.SnapshotID}}
		disk.ThroughputMBps = nonZero(v.ThroughputPerformance)
		if v.MountTarget != "" {
			mount{FileSystem: v.FileSystem, AutoFormatAndMount: v.AutoFormatAndMount, MountTarget: v.MountTarget}.readInto(&disk, runtimeDir)
		}
		disks = append(disks, disk)
	}
	return disks
}

func termOf(billing nodepool.Billing, live prepaidTerm) prepaidTerm {
	var l launchSettings
	l.setBilling(billing, live)
	return l.InstanceChargePrepaid
}

func machineScriptsOf(s nodepool.Scripts) *machineScripts {
	return &machineScripts{scriptOf(s.PreInstall), scriptOf(s.PostInstall)}
}

func machineSystemOf(n nodepool.TencentNativeSpec) *machineSystem {
	return &machineSystem{n.Nameservers, append([]string{}, n.Hosts...), extraArgsOf(n.KernelArgs).Kubelet}
}

// gpuConfigsOf gives every instance type the same software.
func gpuConfigsOf(spec nodepool.Spec) []gpuConfig {
	gpu := valueOr(spec.Tencent.GPU, nodepool.TencentGPU{})
	params := gpuParams{gpu.Driver.Version, gpu.CUDA.Version, gpu.CUDNN.Version, gpu.CustomDriverURL, gpu.MIG, valueOr(spec.Tencent.Native.GPUFabric, false)}
	var configs []gpuConfig
	for _, instanceType := range spec.Machine.InstanceTypes {
		configs = append(configs, gpuConfig{instanceType, params})
	}
	return configs
}

func upgradeSettingsOf(u nodepool.TencentAutoUpgrade) *upgradeSettings {
	settings := upgradeSettings{AutoUpgrade: valueOr(u.Enabled, false), Components: orNil(u.Components), UpgradeOptions: upgradeWindow{u.StartTime, u.Duration, orNil(u.Weekdays)}}
	if most := u.MaxUnavailable; most != nil {
		settings.MaxUnavailable = &intOrString{int64(most.Type), most.IntVal, most.StrVal}
	}
	return &settings
}

func (s upgradeSettings) read() nodepool.TencentAutoUpgrade {
	window := s.UpgradeOptions
	u := nodepool.TencentAutoUpgrade{
		Enabled: nonZero(s.AutoUpgrade), Components: orNil(s.Components),
		StartTime: window.AutoUpgradeStartTime, Duration: window.Duration, Weekdays: orNil(window.WeeklyPeriod),
	}
	switch most := s.MaxUnavailable; {
	case most == nil:
	case intstr.Type(most.Type) == intstr.String:
		u.MaxUnavailable = new(intstr.FromString(most.StrVal))
	default:
		u.MaxUnavailable = new(intstr.FromInt32(most.IntVal))
	}
	return u
}

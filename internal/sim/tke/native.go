package tke

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/nodepools/provider-nodepool/internal/sim/world"
)

// The types of pool, as TKE 2022-05-01 names them.
const (
	typeRegular = "Regular"
	typeNative  = "Native"
	typeSuper   = "Super"
)

const (
	nativeCVM    = "NativeCVM"
	machineLabel = "node.tke.cloud.tencent.com/machine"
)

// ownAnnotations are added to every native pool.
var ownAnnotations = map[string]string{
	"cluster-autoscaler.kubernetes.io/scale-down-disabled": "false",
	"node.tke.cloud.tencent.com/security-agent":            "true",
	"node.tke.cloud.tencent.com/security-groups-spread":    "true",
}

func typeOf(p *world.Pool) string {
	switch p.Template.(type) {
	case *nativeTemplate:
		return typeNative
	case *virtualTemplate:
		return typeSuper
	}
	return typeRegular
}

func isRegular(p *world.Pool) bool { return typeOf(p) == typeRegular }

// nativeSettings is what a native pool stores. The pool itself holds the sizes.
type nativeSettings struct {
	Native                            nativeInfo
	Annotations                       map[string]string
	DeletionProtection, Unschedulable bool
	// These never read back.
	GPUConfigs                    []gpuConfig
	QGPUEnable, AutomationService bool
	DeletePolicy                  string
	UpdateMachineManagement       string
}

type nativeTemplate struct {
	nativeSettings
	w *world.World
}

func (t *nativeTemplate) Offers(p *world.Pool, _ *world.Group) []world.Offer {
	n := t.Native
	return offersFor(p, n.InstanceTypes, n.SubnetIDs, n.InstanceChargeType, n.Scaling.CreatePolicy == "ZoneEquality")
}

// Build gives a CXM machine a provider id that no API call reveals.
func (t *nativeTemplate) Build(p *world.Pool, n *world.Node) {
	serial := t.w.Next("ins")
	n.ID, n.ServerID = fmt.Sprintf("kn-%08d", serial), fmt.Sprintf("eks-%08d", serial)
	if t.Native.MachineType == nativeCVM {
		n.ID = fmt.Sprintf("ins-%08d", serial)
		n.ServerID = n.ID
	}
	n.ProviderID, n.Billing = "tencentcloud://"+n.ID, billings[t.Native.InstanceChargeType]
	n.Refundable = true
	n.CloudLabels = map[string]string{machineLabel: fmt.Sprintf("%s-m%04d", p.ID, serial)}
	n.DataDisks = world.Map(t.Native.DataDisks, func(d nativeDataDisk) world.Disk {
		return world.Disk{ID: fmt.Sprintf("disk-%08d", t.w.Next("disk")), ServerID: n.ServerID, PoolID: p.ID, Type: d.DiskType, SizeGiB: d.DiskSize}
	})
}

func (*nativeTemplate) Retries(int) bool { return true }

// ScaleInOrder leaves out prepaid machines, which go only by name.
func (t *nativeTemplate) ScaleInOrder(nodes []*world.Node) []*world.Node {
	nodes = world.Where(nodes, func(n *world.Node) bool { return n.Billing != world.Prepaid })
	switch t.DeletePolicy {
	case "Newest":
		slices.Reverse(nodes)
	case "Random":
		return world.Shuffled(nodes, func(n *world.Node) string { return n.ID })
	}
	return nodes
}

func (t *nativeTemplate) InstanceTypes() []string { return t.Native.InstanceTypes }

func (*nativeTemplate) Phase(p *world.Pool) string {
	return map[world.PoolState]string{
		world.PoolCreating: "Creating", world.PoolNormal: "Running", world.PoolUpdating: "Updating", world.PoolDeleting: "Deleting",
	}[p.State]
}

// completeNative fills in a native pool's defaults and checks the result.
func completeNative(s *nativeSettings, pool world.PoolSettings, size int) error {
	n := &s.Native
	n.Scaling = machineSetScaling{CreatePolicy: cmp.Or(n.Scaling.CreatePolicy, "ZonePriority"), ScaleDownMode: cmp.Or(n.Scaling.ScaleDownMode, "ShutdownAndDelete")}
	n.MachineType, n.RuntimeRootDir = cmp.Or(n.MachineType, typeNative), cmp.Or(n.RuntimeRootDir, "/var/lib/containerd")
	if len(n.Management.Nameservers) == 0 {
		n.Management.Nameservers = []string{"183.60.83.19", "183.60.82.98"}
	}
	faults := []error{
		checkPoolName(pool.Name), checkSize(pool.Min, size, pool.Max), checkPlacement(n.SubnetIDs, n.SecurityGroupIDs),
		world.OneOf("CreatePolicy", n.Scaling.CreatePolicy, "ZonePriority", "ZoneEquality"),
		world.OneOf("ScaleDownMode", n.Scaling.ScaleDownMode, "ShutdownAndDelete", "Shutdown"),
		world.OneOf("MachineType", n.MachineType, typeNative, nativeCVM),
		world.OneOf("DeletePolicy", s.DeletePolicy, "Newest", "Oldest", "Random"),
		world.AllOf("KeyIds", n.KeyIDs, KeyPair, KeyPair2),
		world.Require(path.IsAbs(n.RuntimeRootDir), "RuntimeRootDir is not an absolute path"),
		checkScript("PreInit", n.Lifecycle.PreInit), checkScript("PostInit", n.Lifecycle.PostInit),
		checkNativeDisks(n), checkNativeCharging(n), checkNativeFits(n),
	}
	if pool.Password != "" {
		faults = append(faults, checkPassword(pool.Password))
	}
	for _, arg := range n.KubeletArgs {
		faults = append(faults, world.Require(kubeletArg.MatchString(arg), "the kubelet argument %q is not of the form key=value", arg))
	}
	for _, arg := range n.Management.KernelArgs {
		faults = append(faults, world.Require(strings.Contains(arg, "="), "the kernel argument %q is not of the form key=value", arg))
	}
	for _, config := range s.GPUConfigs {
		faults = append(faults, world.OneOf("GPUConfigs.InstanceType", config.InstanceType, n.InstanceTypes...))
	}
	return coded(badParameter, faults...)
}

func checkPoolName(name string) error {
	return world.Require(poolName.MatchString(name), "the name %q must be 1 to 63 lowercase letters, digits, - and _", name)
}

func checkPlacement(subnets, securityGroups []string) error {
	return world.First(
		world.Require(len(subnets) > 0 && len(securityGroups) > 0, "SubnetIds and SecurityGroupIds must not be empty"),
		world.AllOf("SubnetIds", subnets, Subnet, Subnet2), world.AllOf("SecurityGroupIds", securityGroups, SecurityGroup, SecurityGroup2))
}

func checkNativeDisks(n *nativeInfo) error {
	encryption := func(encrypt, key string) error {
		return world.First(world.OneOf("Encrypt", encrypt, "", "ENCRYPT"), world.Require(key == "" || encrypt != "", "KmsKeyId needs Encrypt"))
	}
	faults := []error{
		world.OneOf("SystemDisk.DiskType", n.SystemDisk.DiskType, diskTypes...), world.Between("SystemDisk.DiskSize", n.SystemDisk.DiskSize, 20, 2048),
		encryption(n.SystemDisk.Encrypt, n.SystemDisk.KmsKeyID), world.Between("the number of DataDisks", len(n.DataDisks), 0, maxDataDisks),
	}
	for _, d := range n.DataDisks {
		faults = append(faults,
			world.OneOf("DataDisks.DiskType", d.DiskType, diskTypes...), world.Between("DataDisks.DiskSize", d.DiskSize, 10, 32000),
			world.OneOf("DataDisks.FileSystem", d.FileSystem, "ext3", "ext4", "xfs"), encryption(d.Encrypt, d.KmsKeyID),
			world.Require(!d.AutoFormatAndMount || path.IsAbs(d.MountTarget), "MountTarget is not an absolute path"),
			world.Require(d.ThroughputPerformance == 0 || (d.DiskType == "CLOUD_HSSD" || d.DiskType == "CLOUD_TSSD") && d.DiskSize > 460,
				"extra performance needs a CLOUD_HSSD or CLOUD_TSSD disk above 460 GB"))
	}
	return world.First(faults...)
}

func checkNativeCharging(n *nativeInfo) error {
	net, term := n.InternetAccessible, n.InstanceChargePrepaid
	faults := []error{
		world.OneOf("InstanceChargeType", n.InstanceChargeType, hourly, prepaid),
		world.Require((n.InstanceChargeType == prepaid) == (term != nil), "InstanceChargePrepaid goes with PREPAID, and only with it"),
		world.Require((net.ChargeType == "BANDWIDTH_PACKAGE") == (net.BandwidthPackageID != ""), "BandwidthPackageId goes with BANDWIDTH_PACKAGE, and only with it"),
	}
	if net != (nativeInternet{}) {
		faults = append(faults, world.Between("MaxBandwidthOut", net.MaxBandwidthOut, 1, 2000),
			world.OneOf("ChargeType", net.ChargeType, "TRAFFIC_POSTPAID_BY_HOUR", "BANDWIDTH_POSTPAID_BY_HOUR", "BANDWIDTH_PREPAID", "BANDWIDTH_PACKAGE"))
	}
	if term != nil {
		term.RenewFlag = cmp.Or(term.RenewFlag, "NOTIFY_AND_MANUAL_RENEW")
		faults = append(faults,
			world.Require(term.Period >= 1 && term.Period <= 60 && (term.Period <= 12 || term.Period%12 == 0), "Period must be 1 to 12, 24, 36, 48 or 60 months"),
			world.OneOf("RenewFlag", term.RenewFlag, "NOTIFY_AND_AUTO_RENEW", "NOTIFY_AND_MANUAL_RENEW", "DISABLE_NOTIFY_AND_MANUAL_RENEW"))
	}
	return world.First(faults...)
}

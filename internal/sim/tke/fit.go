package tke

import (
	"slices"
	"strings"

	"github.com/nodepools/provider-nodepool/internal/sim/world"
)

// These say which disks, systems and types of pool an instance type goes with.

type describeDiskConfigQuotaRequest struct {
	InquiryType                        string `required:"true"`
	DiskChargeType, DiskUsage          string
	DedicatedClusterID                 string `json:"DedicatedClusterId"`
	Zones, DiskTypes, InstanceFamilies []string
	CPU, Memory                        int
}

type describeDiskConfigQuotaResponse struct{ DiskConfigSet []diskConfig }

type diskConfig struct {
	Available                                                 bool
	DiskChargeType, DiskType, DiskUsage, InstanceFamily, Zone string
}

// describeNativeCatalogResponse is not in the definition. Tencent's Karpenter provider reads this member, a list of rows in JSON.
type describeNativeCatalogResponse struct{ InstanceTypeQuotaSet string }

// takesDisk holds the newest family to the newer types of disk.
func takesDisk(family, diskType string) bool {
	return family != "SA5" || diskType == "CLOUD_BSSD" || diskType == "CLOUD_HSSD"
}

func checkDisksFit(instanceTypes, disks []string) error {
	for _, name := range instanceTypes {
		if i := slices.IndexFunc(disks, func(disk string) bool { return !takesDisk(machineNamed(name).family(), disk) }); i >= 0 {
			return refuse("UnsupportedOperation.SystemDiskType", "%s takes no %s disk", name, disks[i])
		}
	}
	return nil
}

func checkLaunchFits(lc launchConfiguration) error {
	disks := world.Map(lc.DataDisks, func(d dataDisk) string { return world.Value(d.DiskType) })
	return checkDisksFit(lc.InstanceTypes, append(disks, world.Value(lc.SystemDisk.DiskType)))
}

func checkNativeFits(n *nativeInfo) error {
	if i := slices.IndexFunc(n.InstanceTypes, func(name string) bool { return machineNamed(name).notNative }); i >= 0 {
		return refuse(badParameter, "native nodes do not support %s", n.InstanceTypes[i])
	}
	disks := world.Map(n.DataDisks, func(d nativeDataDisk) string { return d.DiskType })
	return checkDisksFit(n.InstanceTypes, append(disks, n.SystemDisk.DiskType))
}

// checkOSFits takes a custom image on trust.
func checkOSFits(s world.PoolSettings, instanceType string) error {
	return coded("InvalidParameter.OsNotSupport", world.Require(s.Image != "" || strings.HasSuffix(s.OS, "arm64") == machineNamed(instanceType).arm,
		"the OS %s is for another architecture than %s", s.OS, instanceType))
}

func (c call) describeDiskConfigs(in describeDiskConfigQuotaRequest) (describeDiskConfigQuotaResponse, error) {
	rows := []diskConfig{}
	for _, family := range distinct(world.Map(machines, machine.family)) {
		for _, zone := range bothZones {
			for _, diskType := range []string{"CLOUD_PREMIUM", "CLOUD_SSD", "CLOUD_BSSD", "CLOUD_HSSD"} {
				for _, usage := range []string{"SYSTEM_DISK", "DATA_DISK"} {
					rows = append(rows, diskConfig{true, hourly, diskType, usage, family, zone}, diskConfig{true, prepaid, diskType, usage, family, zone})
				}
			}
		}
	}
	among := func(wanted []string, value string) bool { return len(wanted) == 0 || slices.Contains(wanted, value) }
	rows = slices.DeleteFunc(rows, func(r diskConfig) bool {
		return c.region != Region || !takesDisk(r.InstanceFamily, r.DiskType) ||
			!among(in.Zones, r.Zone) || !among(in.DiskTypes, r.DiskType) || !among(in.InstanceFamilies, r.InstanceFamily) ||
			!among(strings.Fields(in.DiskChargeType), r.DiskChargeType) || !among(strings.Fields(in.DiskUsage), r.DiskUsage)
	})
	return describeDiskConfigQuotaResponse{rows}, world.First(
		world.OneOf("InquiryType", in.InquiryType, "INQUIRY_CVM_CONFIG"), world.OneOf("DiskChargeType", in.DiskChargeType, "", hourly, prepaid))
}

func (c call) describeNativeCatalog(in describeZoneInstanceConfigInfosRequest) (describeNativeCatalogResponse, error) {
	all, err := c.describeCatalog(in)
	rows := slices.DeleteFunc(all.InstanceTypeQuotaSet, func(r instanceTypeQuotaItem) bool { return machineNamed(r.InstanceType).notNative })
	return describeNativeCatalogResponse{string(world.JSON(rows))}, err
}

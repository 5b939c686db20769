package tencent

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

type diskConfigsRequest struct {
	InquiryType, DiskChargeType string
	Zones                       []string `json:",omitempty"`
}

type diskConfigsReply struct {
	outcome
	DiskConfigSet []diskConfig
}

// diskConfig is one type of disk, for one use, with one family of servers in one zone.
type diskConfig struct {
	InstanceFamily, Zone, DiskUsage, DiskType string
	Available                                 *bool
}

// A diskCatalog is by family. It is empty if the credentials may not read it.
type diskCatalog map[string][]diskConfig

func (d adapter) diskCatalog(ctx context.Context, billing model.Billing, zones []string) (diskCatalog, error) {
	request := diskConfigsRequest{"INQUIRY_CVM_CONFIG", chargeHourly, zones}
	if billing.Prepaid != nil {
		request.DiskChargeType = chargePrepaid
	}
	var reply diskConfigsReply
	if err := d.call(ctx, cbs.action("DescribeDiskConfigQuota"), request, &reply); err != nil {
		return nil, unlessWithheld(err)
	}
	catalog := diskCatalog{}
	for _, config := range reply.DiskConfigSet {
		catalog[config.InstanceFamily] = append(catalog[config.InstanceFamily], config)
	}
	return catalog, nil
}

// fit reports whether the family takes the spec's disks in every zone.
func (c diskCatalog) fit(family string, zones []string, spec model.Spec) bool {
	system := cloudDiskType(cmp.Or(spec.SystemDisk.Type, defaultDiskType))
	for _, zone := range zones {
		unsold := func(disk model.DataDisk) bool {
			return c.lacks(family, zone, "DATA_DISK", cloudDiskType(cmp.Or(disk.Type, system)))
		}
		if c.lacks(family, zone, "SYSTEM_DISK", system) || slices.ContainsFunc(spec.DataDisks, unsold) {
			return false
		}
	}
	return true
}

// lacks is false where the catalog is silent: for a local disk, or a family, zone and use of which it lists nothing.
func (c diskCatalog) lacks(family, zone, usage string, diskType model.DiskType) bool {
	listed := false
	for _, config := range c[family] {
		if config.Zone != zone || config.DiskUsage != usage || config.DiskType == "" {
			continue
		}
		if listed = true; config.DiskType == string(diskType) && (config.Available == nil || *config.Available) {
			return false
		}
	}
	return listed && strings.HasPrefix(string(diskType), "CLOUD_")
}

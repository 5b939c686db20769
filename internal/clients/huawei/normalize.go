package huawei

import (
	"cmp"
	"slices"

	"github.com/nodepools/provider-nodepool/internal/optional"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

// What a new pool gets where CCE demands a value.
const (
	defaultOS           = "Huawei Cloud EulerOS 2.0"
	defaultDiskType     = "GPSSD"
	defaultSystemGiB    = 50
	defaultIPType       = "5_bgp"
	defaultType         = "vm"
	defaultHostnameType = "privateIp"

	typeBareMetal = "ElasticBMS"
)

func normalize(original model.Spec, existing *model.Spec) model.Spec {
	spec, live := *original.DeepCopy(), optional.Value(existing)
	if existing == nil {
		addDefaults(&spec)
	} else {
		takeLiveSpelling(&spec, live)
	}
	spec.Scripts = model.Scripts{PreInstall: unlessNoScript(spec.Scripts.PreInstall), PostInstall: unlessNoScript(spec.Scripts.PostInstall)}
	// A pool whose runtime is on the system disk keeps it there.
	if firstDiskIsOpen(spec) && (existing == nil || live.Huawei.Storage != nil || slices.ContainsFunc(live.DataDisks, onRuntime)) {
		spec.DataDisks[0].Usage = model.UsageRuntime
	}
	normalizeDisks(&spec, live)
	normalizeGroups(&spec, live)

	if ip := spec.Network.PublicIP; ip != nil {
		liveIP := optional.Value(live.Network.PublicIP)
		ip.Type = cmp.Or(ip.Type, liveIP.Type, defaultIPType)
		if spec.Billing.Prepaid != nil {
			ip.ChargeBy = cmp.Or(ip.ChargeBy, model.ChargeByBandwidth)
		}
		ip.ChargeBy = cmp.Or(ip.ChargeBy, liveIP.ChargeBy, model.ChargeByTraffic)
	}
	if spot, price := spec.Billing.Spot, optional.Value(live.Billing.Spot).MaxPrice; spot != nil && (spot.MaxPrice == "" || sameValue(spot.MaxPrice, price)) {
		spot.MaxPrice = price
	}
	if prepaid := spec.Billing.Prepaid; prepaid != nil {
		prepaid.AutoRenew = cmp.Or(prepaid.AutoRenew, optional.Value(live.Billing.Prepaid).AutoRenew)
	}
	return spec
}

func addDefaults(spec *model.Spec) {
	if spec.ImageID == "" {
		spec.OS = cmp.Or(spec.OS, defaultOS)
	}
	spec.SystemDisk.Type = cmp.Or(spec.SystemDisk.Type, defaultDiskType)
	spec.SystemDisk.SizeGiB = cmp.Or(spec.SystemDisk.SizeGiB, new(defaultSystemGiB))
	spec.DeletionProtection = cmp.Or(spec.DeletionProtection, new(false))
	u := &spec.UpdateRunningNodes
	u.Labels, u.Taints, u.Tags = cmp.Or(u.Labels, new(true)), cmp.Or(u.Taints, new(true)), cmp.Or(u.Tags, new(false))
	h := &spec.Huawei
	h.Type, h.HostnameType = cmp.Or(h.Type, defaultType), cmp.Or(h.HostnameType, defaultHostnameType)
	if spec.Scaling.Autoscaling != nil {
		h.ScaleDownCooldownMinutes = cmp.Or(h.ScaleDownCooldownMinutes, new(0))
		h.Priority = cmp.Or(h.Priority, new(lowestPriority(*spec)))
	}
}

// lowestPriority leaves a rank, none below 0, for each of the spec's instance types.
func lowestPriority(spec model.Spec) int { return max(len(spec.Machine.InstanceTypes)-1, 0) }

func takeLiveSpelling(spec *model.Spec, live model.Spec) {
	for name, text := range spec.KubeletArgs {
		if liveText, ok := live.KubeletArgs[name]; ok && sameValue(text, liveText) {
			spec.KubeletArgs[name] = liveText
		}
	}
	if spec.Billing.Prepaid != nil && live.Billing.Prepaid != nil && live.Billing.Prepaid.Months == 0 {
		// CCE does not show the order's terms, so they are not known to differ.
		spec.Billing.Prepaid, spec.Huawei.AutoPay = live.Billing.Prepaid.DeepCopy(), nil
	}
	// CCE may leave a 0 out of its replies.
	zeroAsLive := func(amount **int, live *int) {
		if optional.Value(*amount) == 0 && live == nil {
			*amount = nil
		}
	}
	h, l := &spec.Huawei, live.Huawei
	zeroAsLive(&h.KubeReserved.CPUMillicores, l.KubeReserved.CPUMillicores)
	zeroAsLive(&h.KubeReserved.MemoryMiB, l.KubeReserved.MemoryMiB)
	zeroAsLive(&h.SystemReserved.CPUMillicores, l.SystemReserved.CPUMillicores)
	zeroAsLive(&h.SystemReserved.MemoryMiB, l.SystemReserved.MemoryMiB)
	if params := &spec.SystemDisk.Huawei.ExtendParams; len(*params) > 0 {
		*params = overlay(live.SystemDisk.Huawei.ExtendParams, *params)
	}
}

func normalizeDisks(spec *model.Spec, live model.Spec) {
	// 0 asks for CCE's default, whatever that reads back as.
	spec.Huawei.ContainerBaseSizeGiB = optional.Pointer(optional.Value(spec.Huawei.ContainerBaseSizeGiB))
	bareMetal := cmp.Or(spec.Huawei.Type, live.Huawei.Type) == typeBareMetal
	if bareMetal {
		spec.SystemDisk.Huawei.Passthrough = new(true)
	}
	for i, counterpart := range counterparts(*spec, live) {
		disk := &spec.DataDisks[i]
		disk.Disk, disk.FileSystem = fillDisk(disk.Disk, counterpart), "" // Only ext4 is valid.
		if bareMetal {
			disk.Huawei.Passthrough = new(true)
		}
	}
	if spec.Huawei.Storage != nil {
		foldStorage(spec)
	}
	shieldRawDisks(spec.DataDisks)
	spellRaw(spec)
}

func normalizeGroups(spec *model.Spec, live model.Spec) {
	h := &spec.Huawei
	if zones := spec.Network.Zones; len(zones) > 1 {
		slices.Sort(zones[1:]) // Only the first zone is special.
	}
	if optional.Value(cmp.Or(h.Priority, live.Huawei.Priority)) < lowestPriority(*spec) {
		h.Priority = new(lowestPriority(*spec))
	}
	if len(h.ScaleGroups) == 0 {
		return
	}
	liveGroups := extensionGroups(live)
	for i := range h.ScaleGroups {
		group := &h.ScaleGroups[i]
		group.Zone = cmp.Or(group.Zone, optional.First(spec.Network.Zones))
		if group.Autoscaling == nil || group.Priority != nil {
			continue
		}
		group.Priority = new(0)
		if j := slices.IndexFunc(liveGroups, func(g model.HuaweiScaleGroup) bool { return g.Name == group.Name }); j >= 0 {
			group.Priority = new(optional.Value(liveGroups[j].Priority))
		}
	}
	h.ScaleGroups = sortedByName(h.ScaleGroups)
	if spec.Scaling.Autoscaling != nil {
		h.Priority = cmp.Or(h.Priority, live.Huawei.Priority)
	}
	foldGroups(spec)
}

// reach classes as NewPool what CCE cannot do in place, and what would not
// work without another change that waits for a new pool.
func reach(field model.Field, spec, live model.Spec) driver.Reach {
	differs := func(want, has string) bool { return want != "" && want != has }
	newFlavor := differs(optional.First(spec.Machine.InstanceTypes), optional.First(live.Machine.InstanceTypes))
	newZone := differs(optional.First(spec.Network.Zones), optional.First(live.Network.Zones))
	newKind := differs(spec.Huawei.Type, live.Huawei.Type)
	leavesPrepaid := live.Billing.Prepaid != nil && spec.Billing.Prepaid == nil
	hourlyOnly := func(disk model.Disk) bool { return leavesPrepaid && knownTypes[disk.Type].iops }

	var newPool bool
	switch field {
	case model.FieldInstanceTypes, fieldZones, fieldScaleGroups:
		if !newFlavor && !newZone && !newKind {
			return driver.ReachNewNodes
		}
		newPool = true
	case fieldPriority:
		// The live types keep their ranks for as long as they stay.
		newPool = (newFlavor || newZone || newKind) && optional.Value(spec.Huawei.Priority) < lowestPriority(live)
	case fieldImageID:
		// An image is built for one architecture and kind of server.
		newPool = newFlavor || newKind
	case model.FieldSpot:
		newPool = (spec.Billing.Spot == nil) != (live.Billing.Spot == nil)
	case fieldServerGroup:
		newPool = spec.Huawei.ServerGroupID != ""
	case model.FieldPublicIP:
		ip := spec.Network.PublicIP
		// How an address is charged follows the billing mode.
		newBilling := (live.Billing.Prepaid == nil) != (spec.Billing.Prepaid == nil)
		newPool = ip == nil || newBilling && ip.ChargeBy != cmp.Or(optional.Value(live.Network.PublicIP).ChargeBy, model.ChargeByBandwidth)
	case "systemDisk.type", "systemDisk.iops", "systemDisk.throughputMBps":
		newPool = hourlyOnly(spec.SystemDisk)
	case "systemDisk.huawei.passthrough":
		newPool = newKind
	case model.FieldDataDisks, fieldStorage:
		// Local disks come with the flavor.
		local := slices.ContainsFunc(optional.Value(spec.Huawei.Storage).Selectors, func(s model.HuaweiStorageSelector) bool { return s.Source == "local" })
		newPool = newKind || newFlavor && local || slices.ContainsFunc(spec.DataDisks, func(d model.DataDisk) bool { return hourlyOnly(d.Disk) })
	}
	if newPool {
		return driver.ReachNewPool
	}
	return ""
}

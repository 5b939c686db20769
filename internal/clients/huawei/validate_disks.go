package huawei

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/nodepools/provider-nodepool/internal/optional"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

const (
	maxDisks          = 16
	maxBareMetalDisks = 10
	maxLayoutEntries  = maxDisks + 1
)

func (v *validator) disks(spec model.Spec, create bool) {
	if len(spec.DataDisks) > maxDisks {
		return // The common rules report it.
	}
	v.within("systemDisk.sizeGiB", spec.SystemDisk.SizeGiB, 20, 1024)
	v.disk("systemDisk", spec.SystemDisk, spec, create)
	if spec.Huawei.Type == "pm" {
		v.atMost("dataDisks", len(spec.DataDisks), maxBareMetalDisks)
	}
	for i, disk := range spec.DataDisks {
		path, smallest := fmt.Sprintf("dataDisks[%d]", i), 10
		if i == 0 || onRuntime(disk) {
			smallest = 20
		}
		v.within(path+".sizeGiB", disk.SizeGiB, smallest, 32768)
		v.disk(path, disk.Disk, spec, create)
		switch {
		case disk.FileSystem == "":
		case disk.FileSystem != "ext4":
			v.Add(path+".fileSystem", "CCE formats disks only as ext4")
		case raw(disk):
			v.Add(path+".fileSystem", "needs usage Runtime or mountPath: CCE formats no other disk")
		}
		if spec.Huawei.Storage != nil && (disk.Usage != "" || disk.MountPath != "") {
			v.Add(path, "set usage and mountPath or huawei.storage, not both")
		}
	}
	if layout := spec.Huawei.Storage; layout != nil && len(layout.Selectors) <= maxLayoutEntries && len(layout.Groups) <= maxLayoutEntries {
		v.selectors(spec, create)
		v.storageGroups(*layout)
	}
}

func (v *validator) disk(path string, disk model.Disk, spec model.Spec, create bool) {
	if spec.Huawei.Type == typeBareMetal && disk.Huawei.Passthrough != nil && !*disk.Huawei.Passthrough {
		v.Add(path+".huawei.passthrough", "must be true for type %s", typeBareMetal)
	}
	name := cloudDiskType(disk.Type)
	if create {
		name = cmp.Or(name, defaultDiskType)
	}
	takes, known := knownTypes[name]
	if !known {
		return
	}
	rate := func(member string, given *int, taken bool) {
		if given != nil && !taken {
			v.Add(path+"."+member, "CCE's disk type %s takes none", name)
		} else if given == nil && taken {
			v.Add(path+"."+member, "CCE's disk type %s needs it", name)
		}
	}
	rate("iops", disk.IOPS, takes.iops)
	rate("throughputMBps", disk.ThroughputMBps, takes.throughput)
	if takes.iops && spec.Billing.Prepaid != nil {
		v.Add(path+".type", "CCE's disk type %s cannot be prepaid", name)
	}
}

func (v *validator) selectors(spec model.Spec, create bool) {
	selectors := slices.Clone(spec.Huawei.Storage.Selectors)
	disks := slices.Clone(spec.DataDisks)
	for i := range selectors {
		selectors[i].Type = cloudDiskType(selectors[i].Type)
	}
	for i := range disks {
		disks[i].Type = cmp.Or(cloudDiskType(disks[i].Type), defaultDiskType)
	}
	claimed := claims(selectors, disks)
	for i, s := range selectors {
		path := fmt.Sprintf("%s.selectors[%d]", fieldStorage, i)
		v.within(path+".count", s.Count, 1, maxDisks)
		v.within(path+".sizeGiB", s.SizeGiB, 1, 32768)
		v.within(path+".iops", s.IOPS, 1, 1000000)
		v.within(path+".throughputMBps", s.ThroughputMBps, 1, 100000)
		switch {
		case slices.ContainsFunc(selectors[:i], func(e model.HuaweiStorageSelector) bool { return e.Name == s.Name }):
			v.Add(path+".name", "%.64q is repeated", s.Name)
		case s.Source != sourceDisks && slices.ContainsFunc(selectors[:i], func(e model.HuaweiStorageSelector) bool { return e.Source == s.Source }):
			v.Add(path+".source", "only one selector can have source %.64s", s.Source)
		// On an existing pool, what the disks leave open is not known here.
		case create && s.Source == sourceDisks && len(claimed[s.Name]) < max(optional.Value(s.Count), 1):
			v.Add(path, "matches too few of the dataDisks that earlier selectors leave")
		}
	}
}

func (v *validator) storageGroups(layout model.HuaweiStorage) {
	free := map[string]string{}
	for _, s := range layout.Selectors {
		free[s.Name] = s.Source
	}
	names := map[string]bool{}
	for i, group := range layout.Groups {
		path := fmt.Sprintf("%s.groups[%d]", fieldStorage, i)
		if names[group.Name] {
			v.Add(path+".name", "%.64q is repeated", group.Name)
		}
		names[group.Name] = true
		for _, name := range group.Selectors[:min(len(group.Selectors), maxLayoutEntries)] {
			if source, ok := free[name]; !ok {
				v.Add(path+".selectors", "%.64q names no selector, or one that already serves a group", name)
			} else if source == sourceSystem && len(group.Selectors) > 1 {
				v.Add(path+".selectors", "a group on the system disk can have no other selector")
			}
			delete(free, name)
		}
		v.spaces(path+".spaces", group.Spaces)
	}
	if !names[managedGroup] {
		v.Add(string(fieldStorage)+".groups", "needs a group named %s, for the runtime and the kubelet", managedGroup)
	}
}

func (v *validator) spaces(path string, spaces []model.HuaweiStorageSpace) {
	total := 0
	for i, space := range spaces[:min(len(spaces), maxLayoutEntries)] {
		total += space.Percent
		if space.MountPath != "" && (space.Name != "user" || !strings.HasPrefix(space.MountPath, "/")) {
			v.Add(fmt.Sprintf("%s[%d].mountPath", path, i), "must be an absolute path, on a space named user")
		}
	}
	if total > 100 {
		v.Add(path, "the percentages add up to %d, above 100", total)
	}
}

func cloudDiskType(t model.DiskType) model.DiskType { return cmp.Or(diskTypes[t], t) }

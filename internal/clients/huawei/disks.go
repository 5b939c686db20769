package huawei

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/nodepools/provider-nodepool/internal/optional"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

// performance says which provisioned rates a disk type takes, and so needs.
type performance struct{ iops, throughput bool }

// knownTypes leaves newer disk types for CCE to judge.
var knownTypes = map[model.DiskType]performance{
	"SATA": {}, "SAS": {}, "SSD": {}, "GPSSD": {}, "ESSD": {},
	"GPSSD2": {iops: true, throughput: true},
	"ESSD2":  {iops: true},
}

// withoutStaleMembers drops what an earlier type or encryption left on the disk.
func withoutStaleMembers(disk model.Disk) model.Disk {
	takes, known := knownTypes[disk.Type]
	if known && !takes.iops {
		disk.IOPS = nil
	}
	if known && !takes.throughput {
		disk.ThroughputMBps = nil
	}
	if !optional.Value(disk.Encrypted) {
		disk.KMSKeyID = ""
	}
	return disk
}

// volumeOf returns the disk for a request. An extension parameter that a live
// volume has keeps its JSON type, which the model's text cannot say.
func volumeOf(disk model.Disk, live []volume) volume {
	disk = withoutStaleMembers(disk)
	v := volume{
		Size: optional.Value(disk.SizeGiB), Type: string(disk.Type), IOPS: optional.Value(disk.IOPS), Throughput: optional.Value(disk.ThroughputMBps),
		DSSPoolID: disk.Huawei.DSSPoolID, Passthrough: optional.Value(disk.Huawei.Passthrough), Extend: map[string]json.RawMessage{},
	}
	if optional.Value(disk.Encrypted) {
		v.Metadata = volumeMetadata{Encrypted: "1", KeyID: disk.KMSKeyID}
	}
	if v.DSSPoolID != "" {
		v.PoolType = "dss"
	}
	for key, text := range disk.Huawei.ExtendParams {
		v.Extend[key] = jsonString(text)
		for _, l := range live {
			if raw, ok := l.Extend[key]; ok && textOf(raw) == text {
				v.Extend[key] = raw
			}
		}
	}
	return v
}

func volumesOf(disks []model.DataDisk, live []volume) []volume {
	volumes := []volume{}
	for _, disk := range disks {
		volumes = append(volumes, volumeOf(disk.Disk, live))
	}
	return volumes
}

func (v volume) model() model.Disk {
	disk := model.Disk{
		Type: model.DiskType(v.Type), SizeGiB: new(v.Size), IOPS: optional.Pointer(v.IOPS), ThroughputMBps: optional.Pointer(v.Throughput),
		Encrypted: optional.Pointer(v.Metadata.Encrypted == "1"), KMSKeyID: v.Metadata.KeyID,
		Huawei: model.HuaweiDisk{DSSPoolID: v.DSSPoolID, Passthrough: optional.Pointer(v.Passthrough)},
	}
	if len(v.Extend) > 0 {
		disk.Huawei.ExtendParams = make(map[string]string, len(v.Extend))
		for key, raw := range v.Extend {
			disk.Huawei.ExtendParams[key] = textOf(raw)
		}
	}
	return withoutStaleMembers(disk)
}

func (t *template) readDisks(spec *model.Spec) {
	for _, v := range t.DataVolumes {
		spec.DataDisks = append(spec.DataDisks, model.DataDisk{Disk: v.model()})
	}
	switch {
	case len(t.Storage.Groups) > 0:
		spec.Huawei.Storage = t.Storage.model()
		foldStorage(spec)
		spellRaw(spec)
	case len(spec.DataDisks) > 0:
		// With no layout, CCE gives the first data disk to the runtime.
		spec.DataDisks[0].Usage = model.UsageRuntime
	}
}

// fillDisk takes what the disk leaves open from its live counterpart.
func fillDisk(disk, live model.Disk) model.Disk {
	disk.Type = cmp.Or(disk.Type, live.Type, defaultDiskType)
	if disk.Type == live.Type {
		disk.IOPS, disk.ThroughputMBps = cmp.Or(disk.IOPS, live.IOPS), cmp.Or(disk.ThroughputMBps, live.ThroughputMBps)
	}
	disk.Encrypted = cmp.Or(disk.Encrypted, live.Encrypted)
	if optional.Value(disk.Encrypted) {
		disk.KMSKeyID = cmp.Or(disk.KMSKeyID, live.KMSKeyID)
	}
	disk.Huawei.DSSPoolID = cmp.Or(disk.Huawei.DSSPoolID, live.Huawei.DSSPoolID)
	disk.Huawei.Passthrough = cmp.Or(disk.Huawei.Passthrough, live.Huawei.Passthrough)
	disk.Huawei.ExtendParams = overlay(live.Huawei.ExtendParams, disk.Huawei.ExtendParams)
	return disk
}

func overlay(base, over map[string]string) map[string]string {
	if len(base) == 0 {
		return over
	}
	all := maps.Clone(base)
	maps.Copy(all, over)
	return all
}

// counterparts returns the live disk that each of the spec's disks stands for,
// or a blank one. Removing a disk must not shift its settings onto the next.
func counterparts(spec, live model.Spec) []model.Disk {
	byHand := spec.Huawei.Storage != nil || live.Huawei.Storage != nil
	found := make([]model.Disk, len(spec.DataDisks))
	taken := make([]bool, len(live.DataDisks))
	for _, same := range []struct{ place, purpose, size bool }{
		{true, true, true}, {false, true, true}, {true, true, false}, {false, true, false}, {true, false, false},
	} {
		for i, disk := range spec.DataDisks {
			for j, l := range live.DataDisks {
				purpose := byHand || onRuntime(disk) == onRuntime(l) && disk.MountPath == l.MountPath
				size := optional.Value(disk.SizeGiB) == optional.Value(l.SizeGiB) && cmp.Or(disk.Type, l.Type) == l.Type
				if found[i].SizeGiB == nil && !taken[j] && (i == j || !same.place) && (purpose || !same.purpose) && (size || !same.size) {
					found[i], taken[j] = l.Disk, true
				}
			}
		}
	}
	return found
}

func (s storage) model() *model.HuaweiStorage {
	number := func(text string) *int {
		n, _ := strconv.Atoi(text) // A label that is left out reads as 0.
		return optional.Pointer(n)
	}
	layout := &model.HuaweiStorage{}
	for _, x := range s.Selectors {
		m := x.Match
		selector := model.HuaweiStorageSelector{
			Name: x.Name, Source: x.Source, Type: model.DiskType(m.Type), SizeGiB: number(m.Size),
			IOPS: number(m.IOPS), ThroughputMBps: number(m.Throughput), KMSKeyID: m.KeyID, Count: number(m.Count),
		}
		if m.Encrypted != "" {
			selector.Encrypted = new(m.Encrypted == "1")
		}
		layout.Selectors = append(layout.Selectors, selector)
	}
	for _, g := range s.Groups {
		group := model.HuaweiStorageGroup{Name: g.Name, Selectors: g.Selectors}
		if g.Managed {
			group.Name = managedGroup // The reference misspells it, and so do pools made from it.
		}
		for _, space := range g.Spaces {
			group.Spaces = append(group.Spaces, model.HuaweiStorageSpace{
				Name: space.Name, Percent: optional.Value(number(strings.TrimSuffix(space.Size, "%"))),
				Striped: cmp.Or(space.Runtime.Type, space.LVM.Type) == "striped", MountPath: space.LVM.Path,
			})
		}
		layout.Groups = append(layout.Groups, group)
	}
	return layout
}

// storageOf returns the layout for a request. CCE's own default fails on some flavors, so there always is one.
func storageOf(spec model.Spec) storage {
	layout := spec.Huawei.Storage
	if layout == nil {
		layout = layoutOf(spec.DataDisks)
	}
	text := func(n *int) string {
		if n == nil {
			return ""
		}
		return strconv.Itoa(*n)
	}
	var s storage
	for _, x := range layout.Selectors {
		m := matchLabels{Size: text(x.SizeGiB), Type: string(x.Type), IOPS: text(x.IOPS), Throughput: text(x.ThroughputMBps), KeyID: x.KMSKeyID, Count: text(x.Count)}
		if x.Encrypted != nil {
			m.Encrypted = map[bool]string{false: "0", true: "1"}[*x.Encrypted]
		}
		s.Selectors = append(s.Selectors, storageSelector{Name: x.Name, Source: x.Source, Match: m})
	}
	for _, g := range layout.Groups {
		group := storageGroup{Name: g.Name, Managed: g.Name == managedGroup, Selectors: slices.Clone(g.Selectors)}
		for _, space := range g.Spaces {
			group.Spaces = append(group.Spaces, spaceOf(space))
		}
		s.Groups = append(s.Groups, group)
	}
	return s
}

func spaceOf(space model.HuaweiStorageSpace) virtualSpace {
	config := lvmConfig{Type: "linear", Path: space.MountPath}
	if space.Striped {
		config.Type = "striped"
	}
	v := virtualSpace{Name: space.Name, Size: strconv.Itoa(space.Percent) + "%", LVM: config}
	if space.Name == "runtime" {
		v.LVM, v.Runtime = lvmConfig{}, runtimeConfig{config.Type}
	}
	return v
}

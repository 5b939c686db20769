package huawei

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/nodepools/provider-nodepool/internal/optional"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

// This file translates between the data disks' usage and mountPath and CCE's
// layout, in which selectors claim disks in order and groups divide them.

const (
	// managedGroup holds the runtime's and the kubelet's data.
	managedGroup    = "vgpaas"
	managedSelector = "cceUse"

	sourceDisks  = "evs"
	sourceSystem = "system"
)

var (
	classicSpaces = []model.HuaweiStorageSpace{{Name: "runtime", Percent: 90}, {Name: "kubernetes", Percent: 10}}
	sharedSpaces  = []model.HuaweiStorageSpace{{Name: "share", Percent: 100}}
)

func mountSpaces(path string) []model.HuaweiStorageSpace {
	return []model.HuaweiStorageSpace{{Name: "user", Percent: 100, MountPath: path}}
}

func onRuntime(disk model.DataDisk) bool { return disk.Usage == model.UsageRuntime }

func raw(disk model.DataDisk) bool { return !onRuntime(disk) && disk.MountPath == "" }

// firstDiskIsOpen reports whether the spec leaves it to CCE's default, the runtime, what its first data disk is for.
func firstDiskIsOpen(spec model.Spec) bool {
	disks := spec.DataDisks
	return spec.Huawei.Storage == nil && len(disks) > 0 && disks[0].Usage == "" && disks[0].MountPath == "" && !slices.ContainsFunc(disks, onRuntime)
}

// spellRaw writes usage Raw exactly where leaving it out would mean something
// else. A successor, which is normalized as a new pool, then keeps its layout.
func spellRaw(spec *model.Spec) {
	for i := range spec.DataDisks {
		if raw(spec.DataDisks[i]) {
			spec.DataDisks[i].Usage = ""
		}
	}
	if firstDiskIsOpen(*spec) {
		spec.DataDisks[0].Usage = model.UsageRaw
	}
}

// layoutOf gives each disk in use a selector and a group, in the disks' order.
func layoutOf(disks []model.DataDisk) *model.HuaweiStorage {
	layout := &model.HuaweiStorage{}
	add := func(name string, selector model.HuaweiStorageSelector, group string, spaces []model.HuaweiStorageSpace) {
		selector.Name = name
		layout.Selectors = append(layout.Selectors, selector)
		layout.Groups = append(layout.Groups, model.HuaweiStorageGroup{Name: group, Selectors: []string{name}, Spaces: spaces})
	}
	if !slices.ContainsFunc(disks, onRuntime) {
		add(managedSelector, model.HuaweiStorageSelector{Source: sourceSystem}, managedGroup, sharedSpaces)
	}
	for i, disk := range disks {
		if onRuntime(disk) {
			add(managedSelector, selectorOf(disk, disks), managedGroup, classicSpaces)
		} else if disk.MountPath != "" {
			add(fmt.Sprintf("disk%d", i), selectorOf(disk, disks), fmt.Sprintf("vgdisk%d", i), mountSpaces(disk.MountPath))
		}
	}
	return layout
}

// selectorOf describes one of the disks as closely as a selector can.
func selectorOf(disk model.DataDisk, disks []model.DataDisk) model.HuaweiStorageSelector {
	selector := model.HuaweiStorageSelector{
		Source: sourceDisks, Type: disk.Type, SizeGiB: disk.SizeGiB, IOPS: disk.IOPS, ThroughputMBps: disk.ThroughputMBps,
		KMSKeyID: disk.KMSKeyID, Count: new(1),
	}
	if slices.ContainsFunc(disks, func(d model.DataDisk) bool { return optional.Value(d.Encrypted) }) {
		selector.Encrypted = new(optional.Value(disk.Encrypted))
	}
	return selector
}

func matches(s model.HuaweiStorageSelector, disk model.DataDisk) bool {
	return s.Source == sourceDisks &&
		cmp.Or(s.Type, disk.Type) == disk.Type && cmp.Or(s.KMSKeyID, disk.KMSKeyID) == disk.KMSKeyID &&
		allows(s.SizeGiB, disk.SizeGiB) && allows(s.IOPS, disk.IOPS) &&
		allows(s.ThroughputMBps, disk.ThroughputMBps) && allows(s.Encrypted, disk.Encrypted)
}

func allows[T comparable](wanted, has *T) bool {
	return wanted == nil || *wanted == optional.Value(has)
}

// claims returns the indexes of the disks that each selector takes: the earliest free ones that match.
func claims(selectors []model.HuaweiStorageSelector, disks []model.DataDisk) map[string][]int {
	claimed := make(map[string][]int, len(selectors))
	taken := make([]bool, len(disks))
	for _, s := range selectors {
		for i, disk := range disks {
			if !taken[i] && matches(s, disk) && (s.Count == nil || len(claimed[s.Name]) < *s.Count) {
				claimed[s.Name], taken[i] = append(claimed[s.Name], i), true
			}
		}
	}
	return claimed
}

// shieldRawDisks moves each raw disk behind the look-alikes whose selectors would claim and format it.
func shieldRawDisks(disks []model.DataDisk) {
	for i := range disks {
		for j := i + 1; j < len(disks) && raw(disks[i]); j++ {
			if !raw(disks[j]) && matches(selectorOf(disks[j], disks), disks[i]) {
				disks[i], disks[j] = disks[j], disks[i]
			}
		}
	}
}

// foldStorage turns huawei.storage into usage and mountPath, if those mean the same.
func foldStorage(spec *model.Spec) {
	layout := spec.Huawei.Storage
	if len(layout.Selectors) != len(layout.Groups) {
		return
	}
	disks := slices.Clone(spec.DataDisks)
	claimed := claims(layout.Selectors, disks)
	for _, group := range layout.Groups {
		i := slices.IndexFunc(layout.Selectors, func(s model.HuaweiStorageSelector) bool { return s.Name == optional.First(group.Selectors) })
		if i < 0 || len(group.Selectors) != 1 || len(group.Spaces) == 0 {
			return
		}
		own, managed, path := claimed[group.Selectors[0]], group.Name == managedGroup, group.Spaces[0].MountPath
		switch {
		case managed && layout.Selectors[i].Source == sourceSystem && sameSpaces(group.Spaces, sharedSpaces):
		case len(own) != 1:
			return
		case managed && sameSpaces(group.Spaces, classicSpaces):
			disks[own[0]].Usage = model.UsageRuntime
		// The storage add-on finds its groups by name.
		case !managed && !strings.HasPrefix(group.Name, "vg-everest-") && path != "" && sameSpaces(group.Spaces, mountSpaces(path)):
			disks[own[0]].MountPath = path
		default:
			return
		}
	}
	spec.DataDisks, spec.Huawei.Storage = disks, nil
}

func sameSpaces(a, b []model.HuaweiStorageSpace) bool {
	return len(a) == len(b) && !slices.ContainsFunc(b, func(space model.HuaweiStorageSpace) bool { return !slices.Contains(a, space) })
}

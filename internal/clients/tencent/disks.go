package tencent

import (
	"cmp"
	"path"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/nodepools/provider-nodepool/internal/optional"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

// TKE wants a data disk twice: the launch configuration buys it, and the pool's
// mount plan, which cannot change, formats and mounts it.

// runtimeDir is where the container runtime keeps its data, or empty if the spec does not tell.
func runtimeDir(spec model.Spec) string {
	switch {
	case spec.Tencent.RuntimeRootDir != "":
		return path.Clean(spec.Tencent.RuntimeRootDir)
	case spec.Runtime.Name != "":
		return "/var/lib/" + spec.Runtime.Name
	}
	return ""
}

func isRaw(disk model.DataDisk) bool { return !onRuntime(disk) && disk.MountPath == "" }

func onRuntime(disk model.DataDisk) bool { return disk.Usage == model.UsageRuntime }

// mountPoint is empty for a raw disk, and for the runtime's while its directory is unknown.
func mountPoint(disk model.DataDisk, spec model.Spec) string {
	if onRuntime(disk) {
		return runtimeDir(spec)
	}
	return disk.MountPath
}

func purchaseOf(disk model.DataDisk) purchase {
	return purchase{
		DiskType:              string(disk.Type),
		DiskSize:              ptr.Deref(disk.SizeGiB, 0),
		DeleteWithInstance:    disk.Tencent.DeleteWithInstance,
		Encrypt:               ptr.Deref(disk.Encrypted, false),
		SnapshotID:            disk.Tencent.SnapshotID,
		ThroughputPerformance: ptr.Deref(disk.ThroughputMBps, 0),
	}
}

func purchasesOf(disks []model.DataDisk) []purchase {
	var purchases []purchase
	for _, disk := range disks {
		purchases = append(purchases, purchaseOf(disk))
	}
	return purchases
}

// mountsOf leaves raw disks out of the plan, so that they can come and go in place.
func mountsOf(spec model.Spec) []mount {
	var mounts []mount
	for _, disk := range spec.DataDisks {
		if !isRaw(disk) {
			mounts = append(mounts, mount{
				DiskType:           string(disk.Type),
				DiskSize:           ptr.Deref(disk.SizeGiB, 0),
				FileSystem:         disk.FileSystem,
				AutoFormatAndMount: ptr.Deref(disk.Tencent.FormatAndMount, true),
				MountTarget:        mountPoint(disk, spec),
			})
		}
	}
	return mounts
}

func samePlan(a, b []mount) bool {
	byTarget := func(a, b mount) int { return cmp.Compare(a.MountTarget, b.MountTarget) }
	return slices.Equal(slices.SortedFunc(slices.Values(a), byTarget), slices.SortedFunc(slices.Values(b), byTarget))
}

// pair gives each item on the left at most one on the right: its index, or -1.
// The tests are tried in turn, so the strictest comes first.
func pair[L, R any](left []L, right []R, tests ...func(L, R) bool) []int {
	partner := slices.Repeat([]int{-1}, len(left))
	for _, fits := range tests {
		for i, l := range left {
			for j, r := range right {
				if partner[i] < 0 && !slices.Contains(partner, j) && fits(l, r) {
					partner[i] = j
				}
			}
		}
	}
	return partner
}

// bought leaves out entries of size 0, which buy nothing.
func bought(purchases []purchase) []purchase {
	return slices.DeleteFunc(slices.Clone(purchases), func(p purchase) bool { return p.DiskSize == 0 })
}

// readDisks joins the two halves. The spec gives the billing, the system disk and the runtime.
func readDisks(purchases []purchase, plan []mount, spec model.Spec) []model.DataDisk {
	plan = slices.DeleteFunc(slices.Clone(plan), func(m mount) bool { return m.MountTarget == "" })
	var disks []model.DataDisk
	for _, p := range bought(purchases) {
		disks = append(disks, model.DataDisk{
			Disk: model.Disk{
				Type:           cmp.Or(model.DiskType(p.DiskType), spec.SystemDisk.Type),
				SizeGiB:        new(p.DiskSize),
				Encrypted:      optional.Pointer(p.Encrypt),
				ThroughputMBps: optional.Pointer(p.ThroughputPerformance),
			},
			Tencent: model.TencentDisk{
				SnapshotID: p.SnapshotID,
				// The flag has no effect on a prepaid disk.
				DeleteWithInstance: new(ptr.Deref(p.DeleteWithInstance, false) && spec.Billing.Prepaid == nil),
			},
		})
	}
	applyPlan(disks, plan, runtimeDir(spec))
	return disks
}

// applyPlan mounts raw disks: each entry takes the first free disk of its type
// and size. An empty runtimeDir is the target that mountsOf gave the runtime's disk.
func applyPlan(disks []model.DataDisk, plan []mount, runtimeDir string) {
	exact := func(m mount, d model.DataDisk) bool {
		return m.DiskType == string(d.Type) && m.DiskSize == ptr.Deref(d.SizeGiB, 0)
	}
	// Other tools leave the type or the size out.
	loose := func(m mount, d model.DataDisk) bool {
		m.DiskType, m.DiskSize = cmp.Or(m.DiskType, string(d.Type)), cmp.Or(m.DiskSize, ptr.Deref(d.SizeGiB, 0))
		return exact(m, d)
	}
	for i, j := range pair(plan, disks, exact, loose) {
		if j >= 0 {
			plan[i].readInto(&disks[j], runtimeDir)
		}
	}
}

func (m mount) readInto(disk *model.DataDisk, runtimeDir string) {
	disk.FileSystem, disk.Tencent.FormatAndMount = cmp.Or(m.FileSystem, defaultFileSystem), new(m.AutoFormatAndMount)
	if target := path.Clean(m.MountTarget); target == path.Clean(runtimeDir) && m.AutoFormatAndMount {
		disk.Usage = model.UsageRuntime
	} else {
		disk.MountPath = target
	}
}

// inherit fills what a disk leaves open from the live one, or else with defaults.
func inherit(disk *model.DataDisk, was model.DataDisk, systemType model.DiskType) {
	disk.Type = cmp.Or(disk.Type, was.Type, systemType, defaultDiskType)
	disk.Encrypted = cmp.Or(disk.Encrypted, was.Encrypted)
	disk.FileSystem = cmp.Or(disk.FileSystem, was.FileSystem, defaultFileSystem)
	if !onRuntime(*disk) {
		disk.Tencent.FormatAndMount = cmp.Or(disk.Tencent.FormatAndMount, was.Tencent.FormatAndMount)
	}
}

// liveDisks finds the live disk that each of the spec's stands for: by mount
// point or usage, and among raw disks by likeness and then by order.
func liveDisks(spec, live model.Spec) []int {
	type disk = model.DataDisk
	raw := func(d, l disk) bool { return isRaw(d) && isRaw(l) }
	alike := func(d, l disk) bool {
		return raw(d, l) && ptr.Deref(d.SizeGiB, 0) == ptr.Deref(l.SizeGiB, 0) && cmp.Or(d.Type, l.Type) == l.Type
	}
	return pair(spec.DataDisks, live.DataDisks,
		func(d, l disk) bool { return !isRaw(d) && !isRaw(l) && mountPoint(d, spec) == mountPoint(l, live) },
		func(d, l disk) bool { return onRuntime(d) && onRuntime(l) },
		alike, raw)
}

// normalizeDisks returns the disks as readDisks would. Both specs name their
// runtime as far as it is known; live is zero for a new pool.
func normalizeDisks(spec, live model.Spec) []model.DataDisk {
	prepaid := spec.Billing.Prepaid != nil
	disks := slices.Clone(spec.DataDisks)
	for i, j := range liveDisks(spec, live) {
		var was model.DataDisk
		if j >= 0 {
			was = live.DataDisks[j]
		}
		if prepaid != (live.Billing.Prepaid != nil) {
			was.Tencent.DeleteWithInstance = nil // The old billing decided it.
		}
		disk := &disks[i]
		inherit(disk, was, spec.SystemDisk.Type)
		disk.Tencent.DeleteWithInstance = cmp.Or(disk.Tencent.DeleteWithInstance, was.Tencent.DeleteWithInstance, new(!prepaid))
	}

	// Which of two like disks is mounted where is not stored, so lay the plan
	// over the disks anew, in its live order if it is the live plan.
	spec.DataDisks = disks
	plan := mountsOf(spec)
	if livePlan := mountsOf(live); samePlan(plan, livePlan) {
		plan = livePlan
	}
	for i := range disks {
		disks[i].Usage, disks[i].MountPath, disks[i].FileSystem, disks[i].Tencent.FormatAndMount = "", "", "", nil
	}
	applyPlan(disks, plan, runtimeDir(spec))
	return disks
}

// confusable returns two disks that TKE could mix up when it mounts, and that
// differ in what is bought. The wrong one might be formatted or left unencrypted.
func confusable(disks []model.DataDisk) (earlier, later int, found bool) {
	for j, b := range disks {
		for i, a := range disks[:j] {
			p, q := purchaseOf(a), purchaseOf(b)
			sameFate := ptr.Deref(p.DeleteWithInstance, false) == ptr.Deref(q.DeleteWithInstance, false)
			p.DeleteWithInstance, q.DeleteWithInstance = nil, nil
			if p.DiskType == q.DiskType && p.DiskSize == q.DiskSize && (!isRaw(a) || !isRaw(b)) && (p != q || !sameFate) {
				return i, j, true
			}
		}
	}
	return 0, 0, false
}

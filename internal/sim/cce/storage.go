package cce

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/nodepools/provider-nodepool/internal/sim/world"
)

const (
	managedGroup = "vgpaas"
	// minPlainDisk is the smallest data disk, in GiB, that needs no storage layout.
	minPlainDisk = 100
)

// completeStorage checks a pool's disks and their layout, and fills in the default layout.
func completeStorage(s *nodePoolSpec) error {
	t := &s.NodeTemplate
	if t.RootVolume == nil {
		return refuse(codeInvalid, "rootVolume is required")
	}
	faults := []error{
		world.Between("the number of dataVolumes", len(t.DataVolumes), 0, 16),
		checkVolume(s, "rootVolume", *t.RootVolume, 20, 1024),
	}
	for i, v := range t.DataVolumes {
		smallest := 10
		if t.Storage == nil {
			smallest = minPlainDisk
		} else if i == 0 {
			smallest = 20
		}
		faults = append(faults, checkVolume(s, fmt.Sprintf("dataVolumes[%d]", i), v, smallest, 32768))
	}
	if err := world.First(faults...); err != nil {
		return err
	}
	if t.Storage == nil {
		if len(t.DataVolumes) == 0 {
			return refuse(codeInvalid, "Data volume needed")
		}
		t.Storage = defaultStorage(t.DataVolumes[0])
	}
	if len(t.DataVolumes) > 0 && t.DataVolumes[0].ExtendParam == nil {
		t.DataVolumes[0].ExtendParam = map[string]json.RawMessage{"useType": world.JSON("docker")}
	}
	return checkLayout(t.Storage, t.DataVolumes)
}

func defaultStorage(v volume) *storage {
	return &storage{
		StorageSelectors: []storageSelector{{
			Name: "cceUse", StorageType: "evs",
			MatchLabels: storageSelectorsMatchLabels{Size: strconv.Itoa(v.Size), VolumeType: v.Volumetype, Count: "1"},
		}},
		StorageGroups: []storageGroup{{
			Name: managedGroup, CceManaged: true, SelectorNames: []string{"cceUse"},
			VirtualSpaces: []virtualSpace{{Name: "runtime", Size: "90%"}, {Name: "kubernetes", Size: "10%"}},
		}},
	}
}

func checkVolume(s *nodePoolSpec, field string, v volume, smallest, largest int) error {
	needsIOPS, needsThroughput := v.Volumetype == "GPSSD2" || v.Volumetype == "ESSD2", v.Volumetype == "GPSSD2"
	meta := world.Value(v.Metadata)
	err := world.First(
		world.OneOf("volumetype", v.Volumetype, "SAS", "SSD", "GPSSD", "ESSD", "GPSSD2", "ESSD2"),
		world.OneOf("the flavor's volumetype", v.Volumetype, strings.Split(cmp.Or(machineNamed(s.NodeTemplate.Flavor).diskTypes, v.Volumetype), ",")...),
		world.Between("size", v.Size, smallest, largest),
		world.Require(needsIOPS == (v.Iops > 0), "iops goes with GPSSD2 and ESSD2, and only with them"),
		world.Require(needsThroughput == (v.Throughput > 0), "throughput goes with GPSSD2, and only with it"),
		world.Require(!needsIOPS || s.NodeTemplate.BillingMode != prepaidMode, "%s cannot be prepaid", v.Volumetype),
		world.Require(s.Type != "ElasticBMS" || v.HwPassthrough, "an ElasticBMS pool needs hw:passthrough"),
		world.OneOf("__system__encrypted", meta.Encrypted, "", "0", "1"),
		world.Require((meta.Encrypted == "1") == (meta.Cmkid != ""), "__system__encrypted and __system__cmkid go together"),
		world.OneOf("__system__cmkid", meta.Cmkid, "", KMSKey),
		world.Require((v.ClusterID != "") == (v.ClusterType == "dss"), "cluster_id and cluster_type dss go together"),
	)
	if err != nil {
		return fmt.Errorf("%s: %w", field, err)
	}
	return nil
}

// A selection is what one selector has claimed.
type selection struct {
	kind  string
	disks []volume
}

func checkLayout(s *storage, disks []volume) error {
	free, selections := slices.Clone(disks), map[string]selection{}
	for _, sel := range s.StorageSelectors {
		_, repeated := selections[sel.Name]
		claimed, err := claim(sel, &free)
		if err := world.First(world.Require(sel.Name != "" && !repeated, "its name is empty or repeated"), err); err != nil {
			return fmt.Errorf("storage selector %q: %w", sel.Name, err)
		}
		selections[sel.Name] = selection{sel.StorageType, claimed}
	}
	for _, g := range s.StorageGroups {
		if err := checkStorageGroup(g, selections); err != nil {
			return fmt.Errorf("storage group %q: %w", g.Name, err)
		}
	}
	names, err := world.Index("storageGroups", s.StorageGroups, func(g storageGroup) (string, string) { return g.Name, "" })
	_, managed := names[managedGroup]
	local := world.Where(s.StorageSelectors, func(sel storageSelector) bool { return sel.StorageType == "local" })
	return world.First(err,
		world.Require(managed, "storage needs a managed group named %s", managedGroup),
		world.Require(len(local) <= 1, "storage may have only one local selector"))
}

// claim takes the earliest free disks that match a selector.
func claim(sel storageSelector, free *[]volume) ([]volume, error) {
	if sel.StorageType != "evs" {
		return nil, world.OneOf("storageType", sel.StorageType, "evs", "local", "system")
	}
	count, err := strconv.Atoi(cmp.Or(sel.MatchLabels.Count, "0"))
	if err != nil {
		return nil, fmt.Errorf("count: %w", err)
	}
	var claimed []volume
	*free = slices.DeleteFunc(*free, func(v volume) bool {
		take := matches(sel.MatchLabels, v) && (count == 0 || len(claimed) < count)
		if take {
			claimed = append(claimed, v)
		}
		return take
	})
	return claimed, world.Require(len(claimed) >= max(count, 1), "too few data volumes match")
}

func matches(l storageSelectorsMatchLabels, v volume) bool {
	meta := world.Value(v.Metadata)
	is := func(want, have string) bool { return want == "" || want == have }
	return is(l.Size, strconv.Itoa(v.Size)) && is(l.VolumeType, v.Volumetype) &&
		is(l.Iops, strconv.Itoa(v.Iops)) && is(l.Throughput, strconv.Itoa(v.Throughput)) &&
		is(l.MetadataEncrypted, cmp.Or(meta.Encrypted, "0")) && is(l.MetadataCmkid, meta.Cmkid)
}

// checkStorageGroup takes the group's selectors out of selections, since each serves one group.
func checkStorageGroup(g storageGroup, selections map[string]selection) error {
	faults := []error{
		world.Require(g.CceManaged == (g.Name == managedGroup), "exactly the group %s must be cceManaged", managedGroup),
		world.Require(g.Name != "" && !strings.HasPrefix(g.Name, "vg-everest-localvolume-"), "its name is empty or reserved"),
		world.Require(len(g.SelectorNames) > 0 && len(g.VirtualSpaces) > 0, "it needs selectorNames and virtualSpaces"),
	}
	var disks []volume
	local := false
	for _, name := range g.SelectorNames {
		sel, ok := selections[name]
		delete(selections, name)
		disks, local = append(disks, sel.disks...), local || sel.kind == "local"
		faults = append(faults,
			world.Require(ok, "the selector %q does not exist or serves another group", name),
			world.Require(sel.kind != "system" || len(g.SelectorNames) == 1, "a system selector must be alone"))
	}
	stripes := local || len(disks) > 1 && !slices.ContainsFunc(disks, func(v volume) bool {
		return v.Size != disks[0].Size || v.Volumetype != disks[0].Volumetype
	})
	total := 0
	for _, space := range g.VirtualSpaces {
		digits, isShare := strings.CutSuffix(space.Size, "%")
		share, err := strconv.Atoi(digits)
		total += share
		faults = append(faults,
			world.Require(isShare && err == nil && share >= 1 && total <= 100, "sizes must be from 1%% and add up to at most 100%%"),
			checkSpace(space, g.CceManaged, stripes))
	}
	return world.First(faults...)
}

func checkSpace(s virtualSpace, managed, stripes bool) error {
	lvm := world.Value(s.LvmConfig)
	lvType := cmp.Or(lvm.LvType, world.Value(s.RuntimeConfig).LvType, "linear")
	names := []string{"user"}
	if managed {
		names = []string{"kubernetes", "runtime", "share"}
	}
	return world.First(
		world.OneOf("the virtual space", s.Name, names...),
		world.Require(s.Name == "runtime" && s.LvmConfig == nil || s.Name != "runtime" && s.RuntimeConfig == nil,
			"the runtime space takes runtimeConfig, and the others lvmConfig"),
		world.OneOf("lvType", lvType, "linear", "striped"),
		world.Require(lvType == "linear" || stripes, "striping needs two or more identical disks"),
		world.Require(lvm.Path == "" || s.Name == "user" && path.IsAbs(lvm.Path), "path must be absolute, and is only for a user space"),
	)
}

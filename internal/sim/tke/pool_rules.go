package tke

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/nodepools/provider-nodepool/internal/sim/world"
)

const (
	generalOS      = "GENERAL"
	maxPoolSize    = 2000
	maxScriptBytes = 16 << 10
	maxTags        = 30
)

var (
	poolName   = regexp.MustCompile(`^[a-z]([a-z0-9_-]{0,61}[a-z0-9])?$`)
	kubeletArg = regexp.MustCompile(`^[a-z][a-z0-9-]*=`)
	tagText    = regexp.MustCompile(`^[\pL\pN +=._:/@()\[\],;><-]+$`)
)

// setMetadata replaces each list that is not nil. A list with none of the caller's own tags changes nothing.
func setMetadata(s *world.PoolSettings, r *record, labels []label, taints []taint, tags []tag, annotations []annotationValue) error {
	var labelErr, tagErr, annotationErr error
	if labels != nil {
		s.Labels, labelErr = world.Index("Labels", labels, func(l label) (string, string) { return l.Name, l.Value })
	}
	if taints != nil {
		s.Taints = world.Map(taints, func(t taint) world.Taint { return world.Taint{Key: t.Key, Value: t.Value, Effect: t.Effect} })
	}
	if tags = world.Where(tags, func(t tag) bool { return t.Key != ownTag }); len(tags) > 0 {
		s.Tags, tagErr = world.Index("Tags", tags, func(t tag) (string, string) { return t.Key, t.Value })
	}
	if annotations != nil {
		r.Annotations, annotationErr = world.Index("Annotations", annotations, func(a annotationValue) (string, string) { return a.Name, a.Value })
	}
	faults := []error{labelErr, tagErr, annotationErr, world.CheckMetadata(s.Labels, s.Taints), world.Between("the number of Tags", len(tags), 0, maxTags)}
	faults = append(faults, world.Map(tags, checkTag)...)
	for _, a := range annotations {
		faults = append(faults, world.CheckLabel(a.Name, ""))
	}
	return world.First(faults...)
}

// checkOwnTag refuses, in the alternate world, the tag that the cloud itself added.
func (c call) checkOwnTag(tags []tag) error {
	sent := slices.ContainsFunc(tags, func(t tag) bool { return t.Key == ownTag })
	return coded("FailedOperation.TagKeyReserved", world.Require(!sent || !c.Alternate, "the tag key %q is reserved", ownTag))
}

func checkTag(t tag) error {
	valid := func(s string, longest int) bool {
		return tagText.MatchString(s) && s == strings.TrimSpace(s) && utf8.RuneCountInString(s) <= longest
	}
	return world.First(
		world.Require(valid(t.Key, 127) && valid(t.Value, 255), "the tag %q has an invalid key or value", t.Key),
		world.Require(!strings.HasPrefix(t.Key, "qcs:") && !strings.HasPrefix(t.Key, "project"), "the tag key %q is reserved", t.Key),
	)
}

// setOS takes an OS name or the id of a custom image, which reads back in another member.
func setOS(s *world.PoolSettings, r *record, name, customize string) error {
	r.OSCustomizeType = cmp.Or(customize, generalOS)
	if name == CustomImage {
		s.OS, s.Image = OS, name
		return coded(badParameter, world.Require(customize == "", "OsCustomizeType must be empty for a custom image"))
	}
	s.OS, s.Image = name, ""
	return world.First(
		world.Require(imageOf(name) != "", "the OS or image %q is not supported", name),
		coded(badParameter, world.OneOf("OsCustomizeType", r.OSCustomizeType, generalOS, "DOCKER_CUSTOMIZE")),
	)
}

func checkRecord(s world.PoolSettings, r record) error {
	faults := []error{
		checkPoolName(s.Name),
		checkScript("UserScript", r.UserScript),
		checkScript("PreStartUserScript", r.PreStartUserScript),
		world.Require(r.DockerGraphPath == "" || path.IsAbs(r.DockerGraphPath), "DockerGraphPath is not an absolute path"),
		world.Require(r.DesiredPodNum > 0, "DesiredPodNumber is negative"),
	}
	for _, arg := range r.ExtraArgs.Kubelet {
		faults = append(faults, world.Require(kubeletArg.MatchString(arg), "the kubelet argument %q is not of the form key=value", arg))
	}
	return world.First(faults...)
}

func checkScript(field, encoded string) error {
	_, err := base64.StdEncoding.DecodeString(encoded)
	return world.Require(err == nil && len(encoded) <= maxScriptBytes, "%s must be base64 of at most %d bytes", field, maxScriptBytes)
}

// checkMounts pairs each disk to mount with one that is bought. Only type and size link the two.
func checkMounts(mounts []mountedDisk, bought []dataDisk) error {
	free := slices.Clone(bought)
	for _, m := range mounts {
		i := slices.IndexFunc(free, func(d dataDisk) bool {
			return *d.DiskType == m.DiskType && (m.DiskSize == 0 || *d.DiskSize == m.DiskSize)
		})
		err := world.First(
			world.Require(i >= 0, "the launch configuration buys no such %s disk of %d GB", m.DiskType, m.DiskSize),
			world.Require(m.DiskPartition == "", "DiskPartition must be empty in a pool"),
			world.OneOf("FileSystem", m.FileSystem, "", "ext3", "ext4", "xfs"),
			world.Require(m.MountTarget == "" || path.IsAbs(m.MountTarget), "MountTarget is not an absolute path"),
		)
		if err != nil {
			return fmt.Errorf("InstanceAdvancedSettings.DataDisks: %w", err)
		}
		free = slices.Delete(free, i, i+1)
	}
	return nil
}

func checkSize(low, desired, high int) error {
	return coded("InvalidParameterValue.Size", world.Require(0 <= low && low <= desired && desired <= high && high <= maxPoolSize,
		"min %d, desired %d and max %d must be in that order, from 0 to %d", low, desired, high, maxPoolSize))
}

// fullGPUArgs gives unset GPU arguments the form in which they read back: objects of empty strings.
func fullGPUArgs(in *gpuArgs) gpuArgs {
	g := world.Value(in)
	return gpuArgs{
		CUDA: new(world.Value(g.CUDA)), CUDNN: new(world.Value(g.CUDNN)), Driver: new(world.Value(g.Driver)),
		CustomDriver: new(world.Value(g.CustomDriver)), MIGEnable: g.MIGEnable,
	}
}

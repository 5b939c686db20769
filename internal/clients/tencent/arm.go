package tencent

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/nodepools/provider-nodepool/internal/optional"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

// A regular pool that names no OS gets its cluster's, whatever its servers' architecture.

var (
	// armType matches the families with Ampere and Kunpeng processors.
	armType = regexp.MustCompile(`^S[RK]\d`)
	armOS   = regexp.MustCompile(`(?i)arm|aarch64`)
	x86OS   = regexp.MustCompile(`(?i)x86_64|_x64`)
)

type osImage struct{ OsName, Arch, Status, OsCustomizeType string }

type imagesReply struct {
	outcome
	OSImageSeriesSet []osImage
}

func (d adapter) images(ctx context.Context) ([]osImage, error) {
	var reply imagesReply
	err := d.call(ctx, tke.action("DescribeOSImages"), struct{}{}, &reply)
	return reply.OSImageSeriesSet, err
}

func onArm(machine model.Machine) bool {
	return machine.Architecture == model.ARM64 || armType.MatchString(optional.First(machine.InstanceTypes))
}

// fittingOS returns the OS to send for a new pool, which is empty where the cluster's will do.
func (d adapter) fittingOS(ctx context.Context, spec model.Spec, c cluster) (string, error) {
	if spec.OS != "" || spec.ImageID != "" || !onArm(spec.Machine) || armOS.MatchString(c.ClusterOs) {
		return spec.OS, nil
	}
	images, err := d.images(ctx)
	if err != nil {
		return "", fmt.Errorf("cannot choose an OS for Arm servers; set os or imageID: %w", err)
	}
	var names, own []string
	for _, image := range images {
		if image.Status == "online" && armOS.MatchString(image.Arch) && cmp.Or(image.OsCustomizeType, defaultOSEdition) == defaultOSEdition {
			if names = append(names, image.OsName); strings.HasPrefix(image.OsName, "tlinux") {
				own = append(own, image.OsName)
			}
		}
	}
	// Tencent's own system comes first, and of those the latest.
	switch {
	case len(own) > 0:
		return slices.Max(own), nil
	case len(names) > 0:
		return slices.Max(names), nil
	}
	return "", &driver.CloudError{Kind: driver.ErrRejected, Operation: "DescribeOSImages", Message: "TKE offers no OS for Arm servers here; set imageID"}
}

// architecture judges only what the names make certain. It also stops a successor that would inherit the wrong OS.
func (v *validator) architecture(spec model.Spec) {
	switch arm := onArm(spec.Machine); {
	case arm && x86OS.MatchString(spec.OS):
		v.Add("os", "%.64s is for x86, and the machine is Arm; name an OS for Arm", spec.OS)
	case !arm && spec.Machine.CPU != nil && armOS.MatchString(spec.OS):
		v.Add("os", "%.64s is for Arm; set machine.architecture to arm64", spec.OS)
	}
}

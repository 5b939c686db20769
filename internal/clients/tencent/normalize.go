package tencent

import (
	"cmp"
	"path"
	"strconv"

	"k8s.io/utils/ptr"

	"github.com/nodepools/provider-nodepool/internal/optional"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

// What a new pool gets when its spec does not say.
const (
	defaultDiskType      = "CLOUD_PREMIUM"
	defaultSystemDiskGiB = 50
	defaultFileSystem    = "ext4"
	defaultOSEdition     = "GENERAL"
	defaultLine          = "BGP"
	defaultSpread        = "PRIORITY"
	defaultTermination   = "OLDEST_INSTANCE"
	defaultCooldown      = 300
	defaultScalingMode   = "CLASSIC_SCALING"
	// TKE's own default gives up for good after five failures.
	defaultRetry = "INCREMENTAL_INTERVALS"
	// Auto Scaling's own default gives several servers one name.
	defaultNamingStyle = "UNIQUE"
)

func normalize(spec model.Spec, livePool *model.Spec) model.Spec {
	if livePool == nil {
		spec = withDefaults(spec)
	}
	live := ptr.Deref(livePool, model.Spec{})

	spec.DataDisks = normalizeDisks(overLive(spec, live), live)
	if cmp.Or(spec.Runtime.Name, live.Runtime.Name) == live.Runtime.Name && sameVersion(spec.Runtime.Version, live.Runtime.Version) {
		spec.Runtime.Version = live.Runtime.Version
	}
	t := &spec.Tencent
	t.Type = "" // as a regular pool reads
	t.HostName = normalizeNaming(t.HostName, live.Tencent.HostName)
	t.InstanceName = normalizeNaming(t.InstanceName, live.Tencent.InstanceName)
	return normalizeCommon(spec, live)
}

// normalizeCommon covers what regular and native pools treat alike.
func normalizeCommon(spec, live model.Spec) model.Spec {
	spec.Network.PublicIP = normalizePublicIP(spec, live)
	spec.Billing = normalizeBilling(spec.Billing, live.Billing)
	spec.Scripts.PreInstall = normalizeScript(spec.Scripts.PreInstall, live.Scripts.PreInstall)
	spec.Scripts.PostInstall = normalizeScript(spec.Scripts.PostInstall, live.Scripts.PostInstall)
	t := &spec.Tencent
	if t.RuntimeRootDir != "" && path.Clean(t.RuntimeRootDir) == path.Clean(live.Tencent.RuntimeRootDir) {
		t.RuntimeRootDir = live.Tencent.RuntimeRootDir
	}
	t.GPU = normalizeGPU(t.GPU, live.Tencent.GPU)
	return spec
}

func withCommonDefaults(spec model.Spec) model.Spec {
	spec.SystemDisk.Type = cmp.Or(spec.SystemDisk.Type, defaultDiskType)
	spec.SystemDisk.SizeGiB = cmp.Or(spec.SystemDisk.SizeGiB, new(defaultSystemDiskGiB))
	spec.DeletionProtection = cmp.Or(spec.DeletionProtection, new(false))
	spec.Tencent.SpreadPolicy = cmp.Or(spec.Tencent.SpreadPolicy, defaultSpread)
	spec.Tencent.Agents.Security = cmp.Or(spec.Tencent.Agents.Security, new(true))
	return spec
}

func withDefaults(spec model.Spec) model.Spec {
	spec = withCommonDefaults(spec)
	t := &spec.Tencent
	_, t.OSCustomizeType = osOf(spec)
	t.RetryPolicy = cmp.Or(t.RetryPolicy, defaultRetry)
	t.TerminationPolicy = cmp.Or(t.TerminationPolicy, defaultTermination)
	t.ScalingMode = cmp.Or(t.ScalingMode, defaultScalingMode)
	t.CooldownSeconds = cmp.Or(t.CooldownSeconds, new(defaultCooldown))
	t.Agents.Monitor = cmp.Or(t.Agents.Monitor, new(true))
	return spec
}

// overLive fills in the live value of what the spec leaves alone and its data disks depend on.
func overLive(spec, live model.Spec) model.Spec {
	spec.Runtime.Name = cmp.Or(spec.Runtime.Name, live.Runtime.Name)
	spec.Tencent.RuntimeRootDir = cmp.Or(spec.Tencent.RuntimeRootDir, live.Tencent.RuntimeRootDir)
	spec.SystemDisk.Type = cmp.Or(spec.SystemDisk.Type, live.SystemDisk.Type)
	return spec
}

// normalizePublicIP leaves ChargeBy empty exactly when a bandwidth package pays.
func normalizePublicIP(spec, live model.Spec) *model.PublicIP {
	if spec.Network.PublicIP == nil {
		return nil
	}
	ip := *spec.Network.PublicIP
	was := ptr.Deref(live.Network.PublicIP, model.PublicIP{ChargeBy: model.ChargeByTraffic, Type: defaultLine})
	if live.Tencent.BandwidthPackageID != "" {
		was.ChargeBy = model.ChargeByTraffic
	}
	ip.Type = cmp.Or(ip.Type, was.Type)
	if spec.Tencent.BandwidthPackageID == "" {
		ip.ChargeBy = cmp.Or(ip.ChargeBy, was.ChargeBy)
	}
	return &ip
}

func normalizeBilling(billing, live model.Billing) model.Billing {
	if billing.Spot != nil && live.Spot != nil && samePrice(billing.Spot.MaxPrice, live.Spot.MaxPrice) {
		billing.Spot = live.Spot
	}
	if prepaid := billing.Prepaid; prepaid != nil && live.Prepaid != nil {
		billing.Prepaid = &model.Prepaid{Months: prepaid.Months, AutoRenew: cmp.Or(prepaid.AutoRenew, live.Prepaid.AutoRenew)}
	}
	return billing
}

func samePrice(a, b string) bool {
	x, errA := strconv.ParseFloat(a, 64)
	y, errB := strconv.ParseFloat(b, 64)
	return errA == nil && errB == nil && x == y
}

// normalizeScript allows for readScript's wrong guesses, such as a plain
// script that happens to be valid base64.
func normalizeScript(script, live string) string {
	if readScript(script) == live || scriptOf(script) == live {
		return live
	}
	return script
}

func sameVersion(a, b string) bool { return covers(a, b) || covers(b, a) }

// normalizeGPU leaves alone the packages that the spec does not name, but only
// while the rest matches: a new driver would not suit the old toolkit.
func normalizeGPU(gpu, live *model.TencentGPU) *model.TencentGPU {
	switch {
	case gpu == nil:
		return nil
	case live == nil:
		return optional.Pointer(*gpu)
	case *gpu == model.TencentGPU{}:
		return gpu
	}
	filled := *gpu
	filled.Driver, filled.CUDA, filled.CUDNN = cmp.Or(gpu.Driver, live.Driver), cmp.Or(gpu.CUDA, live.CUDA), cmp.Or(gpu.CUDNN, live.CUDNN)
	if filled == *live {
		return live
	}
	return gpu
}

func normalizeNaming(n, live *model.TencentNaming) *model.TencentNaming {
	switch {
	case n == nil || n.Name == "" && live == nil:
		return nil
	case n.Name == "":
		return n
	}
	was := ptr.Deref(live, model.TencentNaming{Style: defaultNamingStyle})
	return &model.TencentNaming{Name: n.Name, Style: cmp.Or(n.Style, was.Style), Suffix: cmp.Or(n.Suffix, was.Suffix)}
}

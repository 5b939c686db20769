package model

import (
	"math"
	"slices"
)

// These are the shape rules of the clouds' blocks, which the CRD also carries.
// What a cloud's API limits beyond them is checked by that cloud's Rules.

func (v *validator) tencent(t TencentSpec) {
	v.oneOf("tencent.type", string(t.Type), "Regular", "Native", "Virtual")
	v.native(t.Native)
	v.entries("tencent.annotations", t.Annotations, 64, func(path, key, _ string) { v.labelKey(path, key) })
	v.text("tencent.osCustomizeType", t.OSCustomizeType, 32)
	v.text("tencent.runtimeRootDir", t.RuntimeRootDir, 128)
	v.oneOf("tencent.spreadPolicy", t.SpreadPolicy, "PRIORITY", "EQUALITY")
	v.oneOf("tencent.retryPolicy", t.RetryPolicy, "IMMEDIATE_RETRY", "INCREMENTAL_INTERVALS", "NO_RETRY")
	v.oneOf("tencent.terminationPolicy", t.TerminationPolicy, "OLDEST_INSTANCE", "NEWEST_INSTANCE")
	v.oneOf("tencent.scalingMode", t.ScalingMode, "CLASSIC_SCALING", "WAKE_UP_STOPPED_SCALING")
	each(v, "tencent.skipChecks", t.SkipChecks, 8, func(path, name string, _ []string) { v.required(path, name, 64) })
	v.number("tencent.cooldownSeconds", t.CooldownSeconds, 0, 3600)
	v.text("tencent.bandwidthPackageID", t.BandwidthPackageID, 64)
	v.naming("tencent.hostName", t.HostName)
	v.naming("tencent.instanceName", t.InstanceName)
	if gpu := t.GPU; gpu != nil {
		v.installer("tencent.gpu.driver", gpu.Driver)
		v.installer("tencent.gpu.cuda", gpu.CUDA)
		v.installer("tencent.gpu.cudnn", gpu.CUDNN.TencentInstaller)
		v.text("tencent.gpu.cudnn.docName", gpu.CUDNN.DocName, 256)
		v.text("tencent.gpu.cudnn.devName", gpu.CUDNN.DevName, 256)
		v.text("tencent.gpu.customDriverURL", gpu.CustomDriverURL, 1024)
	}
}

func (v *validator) native(n TencentNativeSpec) {
	const at = "tencent.native."
	names := func(path string, items []string, limit int) {
		each(v, at+path, items, limit, func(path, name string, _ []string) { v.required(path, name, 64) })
	}
	v.oneOf(at+"machineType", n.MachineType, "NativeCVM", "Native")
	v.oneOf(at+"scaleDownMode", n.ScaleDownMode, "ShutdownAndDelete", "Shutdown")
	v.text(at+"healthCheckPolicy", n.HealthCheckPolicy, 253)
	v.text(at+"hostNamePattern", n.HostNamePattern, 128)
	names("nameservers", n.Nameservers, 8)
	each(v, at+"hosts", n.Hosts, 64, func(path, line string, _ []string) { v.text(path, line, 1024) })
	v.entries(at+"kernelArgs", n.KernelArgs, 64, func(_, _, _ string) {})
	names("autoUpgrade.components", n.AutoUpgrade.Components, 8)
	names("autoUpgrade.weekdays", n.AutoUpgrade.Weekdays, 7)
	v.amount(at+"autoUpgrade.maxUnavailable", n.AutoUpgrade.MaxUnavailable)
	v.text(at+"autoUpgrade.startTime", n.AutoUpgrade.StartTime, 32)
	v.text(at+"autoUpgrade.duration", n.AutoUpgrade.Duration, 32)
}

func (v *validator) naming(path string, n *TencentNaming) {
	if n != nil {
		v.text(path+".name", n.Name, 108)
		v.oneOf(path+".style", n.Style, "ORIGINAL", "UNIQUE")
		v.text(path+".suffix", n.Suffix, 105)
	}
}

func (v *validator) installer(path string, i TencentInstaller) {
	v.text(path+".name", i.Name, 256)
	v.text(path+".version", i.Version, 64)
}

func (v *validator) huawei(h HuaweiSpec) {
	v.oneOf("huawei.type", h.Type, "vm", "ElasticBMS", "pm")
	v.number("huawei.scaleDownCooldownMinutes", h.ScaleDownCooldownMinutes, 0, math.MaxInt32)
	v.number("huawei.priority", h.Priority, 0, math.MaxInt32)
	each(v, "huawei.scaleGroups", h.ScaleGroups, 9, func(path string, g HuaweiScaleGroup, earlier []HuaweiScaleGroup) {
		v.required(path+".name", g.Name, 64)
		if slices.ContainsFunc(earlier, func(e HuaweiScaleGroup) bool { return e.Name == g.Name }) {
			v.Add(path+".name", "%.64q is repeated", g.Name)
		}
		v.required(path+".instanceType", g.InstanceType, 64)
		v.text(path+".zone", g.Zone, 64)
		v.bounds(path+".autoscaling", g.Autoscaling)
		if g.Autoscaling != nil && g.Autoscaling.Initial != 0 {
			v.Add(path+".autoscaling.initial", "is for the pool as a whole; set scaling.autoscaling.initial")
		}
		v.number(path+".priority", g.Priority, 0, math.MaxInt32)
	})
	v.text("huawei.serverGroupID", h.ServerGroupID, 64)
	v.ids("huawei.podSecurityGroupIDs", h.PodSecurityGroupIDs, 5)
	v.ids("huawei.initializedConditions", h.InitializedConditions, 2)
	v.oneOf("huawei.hostnameType", h.HostnameType, "privateIp", "cceNodeName")
	v.number("huawei.containerBaseSizeGiB", h.ContainerBaseSizeGiB, 0, 65536)
	v.reserved("huawei.kubeReserved", h.KubeReserved)
	v.reserved("huawei.systemReserved", h.SystemReserved)
	v.text("huawei.nicMultiqueue", h.NICMultiqueue, 256)
	v.text("huawei.nicThreshold", h.NICThreshold, 32)
	v.text("huawei.enterpriseProjectID", h.EnterpriseProjectID, 64)
	if h.Storage != nil {
		v.storage(*h.Storage)
	}
}

func (v *validator) reserved(path string, r HuaweiReserved) {
	v.number(path+".cpuMillicores", r.CPUMillicores, 0, math.MaxInt32)
	v.number(path+".memoryMiB", r.MemoryMiB, 0, math.MaxInt32)
}

func (v *validator) storage(s HuaweiStorage) {
	v.notEmpty("huawei.storage.selectors", len(s.Selectors))
	each(v, "huawei.storage.selectors", s.Selectors, 17, func(path string, s HuaweiStorageSelector, _ []HuaweiStorageSelector) {
		v.required(path+".name", s.Name, 64)
		v.requiredOneOf(path+".source", s.Source, "evs", "local", "system")
		v.text(path+".type", string(s.Type), 32)
		v.text(path+".kmsKeyID", s.KMSKeyID, 64)
	})
	v.notEmpty("huawei.storage.groups", len(s.Groups))
	each(v, "huawei.storage.groups", s.Groups, 17, func(path string, g HuaweiStorageGroup, _ []HuaweiStorageGroup) {
		v.required(path+".name", g.Name, 64)
		v.notEmpty(path+".selectors", len(g.Selectors))
		each(v, path+".selectors", g.Selectors, 17, func(path, name string, _ []string) { v.required(path, name, 64) })
		v.notEmpty(path+".spaces", len(g.Spaces))
		each(v, path+".spaces", g.Spaces, 8, func(path string, s HuaweiStorageSpace, _ []HuaweiStorageSpace) {
			v.requiredOneOf(path+".name", s.Name, "kubernetes", "runtime", "share", "user")
			v.number(path+".percent", &s.Percent, 1, 100)
			v.text(path+".mountPath", s.MountPath, 128)
		})
	})
}

func (v *validator) notEmpty(path string, length int) {
	if length == 0 {
		v.Add(path, "must have at least one entry")
	}
}

package tencent_test

import (
	"k8s.io/apimachinery/pkg/util/intstr"
	"pgregory.net/rapid"

	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

var virtualParts = []func(*rapid.T, *nodepool.Spec){
	drawName, drawPlacement, drawProtection,
	func(t *rapid.T, s *nodepool.Spec) {
		var all nodepool.Spec
		drawMetadata(t, &all)
		s.Labels, s.Taints = all.Labels, all.Taints
	},
}

var nativeParts = []func(*rapid.T, *nodepool.Spec){
	drawName, drawPlacement, drawProtection, drawLogin, drawRuntimeRootDir, drawMachine, drawScaling, drawMetadata,
	drawMachineSoftware, drawMachineSystem, drawMachinePolicies,
	func(t *rapid.T, s *nodepool.Spec) {
		if drawPublicIP(t, s); s.Network.PublicIP != nil {
			s.Network.PublicIP.Type = ""
		}
	},
	func(t *rapid.T, s *nodepool.Spec) {
		s.SystemDisk = nodepool.Disk{Type: oneOf(t, "", nodepool.DiskFast), SizeGiB: maybe(t, 50, 80), Encrypted: maybe(t, true, false)}
		drawKey(t, &s.SystemDisk)
	},
	func(t *rapid.T, s *nodepool.Spec) {
		drawDataDisks(t, s)
		for i := range s.DataDisks {
			s.DataDisks[i].Tencent.DeleteWithInstance = nil
			drawKey(t, &s.DataDisks[i].Disk)
		}
	},
	func(t *rapid.T, s *nodepool.Spec) {
		s.Billing.Prepaid = maybe(t, nodepool.Prepaid{Months: oneOf(t, 1, 48), AutoRenew: maybe(t, true, false)})
	},
	func(t *rapid.T, s *nodepool.Spec) {
		s.Tencent.Native.MachineType, s.Tencent.Native.QGPU = oneOf(t, "", "NativeCVM", "Native"), maybe(t, true, false)
	},
}

func drawKey(t *rapid.T, disk *nodepool.Disk) {
	if disk.Encrypted != nil && *disk.Encrypted {
		disk.KMSKeyID = oneOf(t, "", "key-1", "key-2")
	}
}

func drawMachineSoftware(t *rapid.T, s *nodepool.Spec) {
	var all nodepool.Spec
	drawNodeSettings(t, &all)
	s.Scripts, s.KubeletArgs, s.CordonOnJoin, s.Tencent.Agents.Automation = all.Scripts, all.KubeletArgs, all.CordonOnJoin, all.Tencent.Agents.Automation
	version := func(v string) nodepool.TencentInstaller { return nodepool.TencentInstaller{Version: v} }
	s.Tencent.GPU = maybe(t, nodepool.TencentGPU{}, nodepool.TencentGPU{Driver: version("470.182.03")},
		nodepool.TencentGPU{CustomDriverURL: "https://example.com/driver.run", MIG: true},
		nodepool.TencentGPU{Driver: version("535.161.07"), CUDA: version("12.2.2"), CUDNN: nodepool.TencentCUDNN{TencentInstaller: version("8.9.4")}})
	s.Tencent.Native.GPUFabric, s.Tencent.Agents.Security = maybe(t, true, false), all.Tencent.Agents.Security
}

func drawMachineSystem(t *rapid.T, s *nodepool.Spec) {
	n := &s.Tencent.Native
	n.UpdateRunningMachines, s.Tencent.SkipChecks = maybe(t, true, false), someOf(t, 0, "VpcDnsCheck")
	n.HostNamePattern = oneOf(t, "", "web{R:1}", "node{R:3}")
	n.Nameservers, n.Hosts = someOf(t, 0, "10.0.0.2", "10.0.0.3"), someOf(t, 0, "10.0.0.9 registry", "10.0.0.8 a b")
	n.KernelArgs = entries(t, []string{"kernel.pid_max", "net.ipv4.tcp_rmem"}, "65535", "4096 87380 6291456")
}

func drawMachinePolicies(t *rapid.T, s *nodepool.Spec) {
	c := &s.Tencent
	c.SpreadPolicy, c.TerminationPolicy = oneOf(t, "", "PRIORITY", "EQUALITY"), oneOf(t, "", "OLDEST_INSTANCE", "NEWEST_INSTANCE")
	c.Native.ScaleDownMode = oneOf(t, "", "ShutdownAndDelete", "Shutdown")
	c.Native.AutoRepair, c.Native.HealthCheckPolicy = maybe(t, true, false), oneOf(t, "", "strict", "lenient")
	c.Native.AutoUpgrade = nodepool.TencentAutoUpgrade{
		Enabled: maybe(t, true, false), Components: someOf(t, 0, "kubelet", "runtime"), MaxUnavailable: maybe(t, intstr.FromInt32(2), intstr.FromString("10%")),
		StartTime: oneOf(t, "", "02:00"), Duration: oneOf(t, "", "4h"), Weekdays: someOf(t, 0, "SA", "SU"),
	}
}

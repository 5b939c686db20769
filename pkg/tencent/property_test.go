package tencent_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/internal/sim/simtest"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/drivertest"
	"github.com/nodepools/provider-nodepool/pkg/tencent"
)

// TestAnyEditConverges takes other seeds and more cases with -rapid.seed and -rapid.checks.
func TestAnyEditConverges(t *testing.T) {
	t.Run("Regular", func(t *testing.T) { anyEditConverges(t, nodepool.TencentRegular, parts) })
	t.Run("Native", func(t *testing.T) { anyEditConverges(t, nodepool.TencentNative, nativeParts) })
	t.Run("Virtual", func(t *testing.T) { anyEditConverges(t, nodepool.TencentVirtual, virtualParts) })
}

func anyEditConverges(t *testing.T, poolType nodepool.TencentPoolType, parts []func(*rapid.T, *nodepool.Spec)) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		if err := seed.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
	reached := map[nodepool.Field]bool{}
	typed := nodepool.Spec{Tencent: nodepool.TencentSpec{Type: poolType}}
	rapid.Check(t, func(rt *rapid.T) {
		a := typed
		for _, draw := range parts {
			draw(rt, &a)
		}
		b := *a.DeepCopy()
		for _, draw := range parts {
			if rapid.Bool().Draw(rt, "edit") {
				draw(rt, &b)
			}
		}
		for _, spec := range []*nodepool.Spec{&a, &b} {
			if spec.Billing.Prepaid != nil {
				for i := range spec.DataDisks {
					spec.DataDisks[i].Tencent.DeleteWithInstance = nil
				}
			}
			if a.Machine.CPU != nil || b.Machine.CPU != nil {
				// A resolved type sticks, and may be sold out in a zone that comes later.
				spec.Network.SubnetIDs = someOf(rt, 2, sim.TencentSubnet, sim.TencentSubnet2)
			}
			noteFields(rt, reached, *spec)
		}
		if poolType == nodepool.TencentNative && a.Billing.Prepaid != nil {
			b.Scaling = a.Scaling // Such a pool shrinks only with a drain, which the check does without.
		}
		options := sim.Options{Alternate: rapid.Bool().Draw(rt, "alternate") && !mayClearInVain(a, b), NoRecord: true}
		rapid.SyncTest(rt, func(rt *rapid.T) {
			cloud := simtest.New(t, options)
			// Later versions of Kubernetes have only one runtime.
			a.ClusterID = cloud.AddCluster(sim.ClusterSpec{Cloud: sim.Tencent, Version: "1.22.5", CustomPodCIDR: true})
			b.ClusterID = a.ClusterID
			drivertest.Converges(rt, connect(rt, cloud, demoKeys), a, b, coupled...)
		})
	})
	for _, info := range driver.Fields() {
		if support := tencent.Rules().For(typed).Support(info.Field); support.Refused == "" && !reached[info.Field] && !t.Failed() {
			t.Errorf("no generated spec sets %s", info.Field)
		}
	}
}

// mayClearInVain reports whether the edit needs a clearing that the alternate cloud ignores.
func mayClearInVain(a, b nodepool.Spec) bool {
	return a.Tencent.Type == nodepool.TencentNative && len(a.DataDisks) > 0 && len(b.DataDisks) == 0 ||
		len(a.KubeletArgs) > 0 && len(b.KubeletArgs) == 0 || b.Tencent.GPU != nil && *b.Tencent.GPU == nodepool.TencentGPU{}
}

// noteFields records the path of every member that the spec sets.
func noteFields(t *rapid.T, reached map[nodepool.Field]bool, spec nodepool.Spec) {
	var walk func(path string, value json.RawMessage)
	walk = func(path string, value json.RawMessage) {
		reached[nodepool.Field(strings.TrimPrefix(path, "."))] = true
		var members map[string]json.RawMessage
		var items []json.RawMessage
		if json.Unmarshal(value, &members) == nil {
			for name, member := range members {
				walk(path+"."+name, member)
			}
		} else if json.Unmarshal(value, &items) == nil {
			for _, item := range items {
				walk(path+"[]", item)
			}
		}
	}
	encoded, err := json.Marshal(spec)
	if err != nil {
		t.Fatal(err)
	}
	walk("", encoded)
	if spec.Login.Password != "" {
		reached[nodepool.FieldPassword] = true
	}
}

func oneOf[T any](t *rapid.T, values ...T) T { return rapid.SampledFrom(values).Draw(t, "choice") }

// maybe leaves the value out half of the time.
func maybe[T any](t *rapid.T, values ...T) *T {
	if rapid.Bool().Draw(t, "set") {
		return new(oneOf(t, values...))
	}
	return nil
}

// someOf returns at least least of the values, in any order.
func someOf[T any](t *rapid.T, least int, values ...T) []T {
	return rapid.Permutation(values).Draw(t, "order")[:rapid.IntRange(least, len(values)).Draw(t, "count")]
}

func entries(t *rapid.T, keys []string, values ...string) map[string]string {
	chosen := map[string]string{}
	for _, key := range someOf(t, 0, keys...) {
		chosen[key] = oneOf(t, values...)
	}
	return chosen
}

// Each part draws fields that are valid whatever the other parts hold.
var parts = []func(*rapid.T, *nodepool.Spec){
	drawName, drawPlacement, drawProtection, drawLogin, drawRuntimeRootDir,
	drawMachine, drawScaling, drawPublicIP, drawImage, drawDataDisks, drawBilling, drawMetadata, drawNodeSettings, drawGroupSettings,
	func(t *rapid.T, s *nodepool.Spec) {
		s.Runtime = oneOf(t, nodepool.Runtime{}, nodepool.Runtime{Name: "docker"}, nodepool.Runtime{Name: "containerd"},
			nodepool.Runtime{Name: "containerd", Version: oneOf(t, "1.6.9", "1.7.28", "1.7.x")})
	},
	func(t *rapid.T, s *nodepool.Spec) {
		s.SystemDisk = nodepool.Disk{Type: oneOf(t, "", nodepool.DiskFast, "CLOUD_BSSD"), SizeGiB: maybe(t, 50, 80)}
	},
	func(t *rapid.T, s *nodepool.Spec) { s.MaxPods = maybe(t, 32, 64) },
}

func drawName(t *rapid.T, s *nodepool.Spec) { s.Name = oneOf(t, "", "web", "batch-2") }

func drawProtection(t *rapid.T, s *nodepool.Spec) { s.DeletionProtection = maybe(t, true, false) }

func drawPlacement(t *rapid.T, s *nodepool.Spec) {
	s.Network.SubnetIDs = someOf(t, 1, sim.TencentSubnet, sim.TencentSubnet2)
	s.Network.SecurityGroupIDs = someOf(t, 1, sim.TencentSecurityGroup, sim.TencentSecurityGroup2)
}

func drawLogin(t *rapid.T, s *nodepool.Spec) {
	s.Login = oneOf(t, nodepool.Login{KeyPair: sim.TencentKeyPair}, nodepool.Login{KeyPair: sim.TencentKeyPair2},
		nodepool.Login{Password: "First&pass1"}, nodepool.Login{Password: "Second-pass2"})
}

func drawRuntimeRootDir(t *rapid.T, s *nodepool.Spec) {
	s.Tencent.RuntimeRootDir = oneOf(t, "", "/var/lib/containerd", "/runtime")
}

func drawMachine(t *rapid.T, s *nodepool.Spec) {
	s.Machine = oneOf(t,
		nodepool.Machine{InstanceTypes: []string{sim.TencentLargeType}},
		nodepool.Machine{InstanceTypes: []string{sim.TencentLargeType, "SA2.LARGE8"}},
		nodepool.Machine{InstanceTypes: []string{sim.TencentType}},
		nodepool.Machine{CPU: new(4), MemoryGiB: new(8)})
}

func drawScaling(t *rapid.T, s *nodepool.Spec) {
	size := rapid.IntRange(0, 3).Draw(t, "size")
	s.Scaling = oneOf(t, nodepool.Scaling{Replicas: &size}, nodepool.Scaling{Autoscaling: &nodepool.Bounds{Min: size, Max: size + oneOf(t, 0, 2)}})
}

func drawPublicIP(t *rapid.T, s *nodepool.Spec) {
	s.Network.PublicIP, s.Tencent.BandwidthPackageID = maybe(t, nodepool.PublicIP{BandwidthMbps: 1}, nodepool.PublicIP{BandwidthMbps: 10}), ""
	if ip := s.Network.PublicIP; ip != nil {
		ip.Type = oneOf(t, "", "BGP", "CMCC")
		if s.Tencent.BandwidthPackageID = oneOf(t, "", "", "bwp-00000001"); s.Tencent.BandwidthPackageID == "" {
			ip.ChargeBy = oneOf(t, "", nodepool.ChargeByTraffic, nodepool.ChargeByBandwidth)
		}
	}
}

func drawImage(t *rapid.T, s *nodepool.Spec) {
	s.OS, s.ImageID, s.Tencent.OSCustomizeType = oneOf(t, "", sim.TencentOS, sim.TencentOS2), "", ""
	if s.OS == "" {
		s.ImageID = oneOf(t, "", sim.TencentImage)
	} else {
		s.Tencent.OSCustomizeType = oneOf(t, "", "GENERAL", "DOCKER_CUSTOMIZE")
	}
}

// drawDataDisks gives each purpose sizes of its own, so that only true twins look alike.
func drawDataDisks(t *rapid.T, s *nodepool.Spec) {
	s.DataDisks = nil
	for _, purpose := range someOf(t, 0, 0, 1, 2, 3) {
		disk := nodepool.DataDisk{
			Disk:    nodepool.Disk{Type: oneOf(t, "", nodepool.DiskExtreme), SizeGiB: new(500 + 100*purpose + oneOf(t, 0, 0, 10)), Encrypted: maybe(t, true, false)},
			Tencent: nodepool.TencentDisk{SnapshotID: oneOf(t, "", "snap-00000001"), DeleteWithInstance: maybe(t, true, false)},
		}
		if disk.Type == nodepool.DiskExtreme {
			disk.ThroughputMBps = maybe(t, 100, 200)
		}
		twin := disk
		switch purpose {
		case 2:
			disk.Usage, disk.FileSystem = nodepool.UsageRuntime, oneOf(t, "", "xfs")
		case 3:
			disk.MountPath, disk.FileSystem, disk.Tencent.FormatAndMount = "/data", oneOf(t, "", "ext3"), maybe(t, true, false)
		}
		twin.MountPath = oneOf(t, "", fmt.Sprint("/twin", purpose))
		s.DataDisks = slices.Concat(s.DataDisks, oneOf(t, nil, nil, nil, []nodepool.DataDisk{twin}), []nodepool.DataDisk{disk})
	}
}

func drawBilling(t *rapid.T, s *nodepool.Spec) {
	s.Billing = oneOf(t, nodepool.Billing{},
		nodepool.Billing{Spot: &nodepool.Spot{MaxPrice: oneOf(t, "5.50", "9")}},
		nodepool.Billing{Prepaid: &nodepool.Prepaid{Months: oneOf(t, 1, 24), AutoRenew: maybe(t, true, false)}})
}

func drawMetadata(t *rapid.T, s *nodepool.Spec) {
	keys := []string{"team", "example.com/tier"}
	s.Labels, s.Tags, s.Tencent.Annotations = entries(t, keys, "", "a", "b"), entries(t, keys, "a b", "生产"), entries(t, keys, "", `{"a": "<b>"}`)
	s.Taints = someOf(t, 0, nodepool.Taint{Key: "a", Value: oneOf(t, "", "x"), Effect: nodepool.NoSchedule},
		nodepool.Taint{Key: "a", Effect: nodepool.NoExecute}, nodepool.Taint{Key: "b", Effect: nodepool.PreferNoSchedule})
	both := maybe(t, true, false)
	s.UpdateRunningNodes = nodepool.UpdateRunningNodes{Labels: both, Taints: both}
}

func drawNodeSettings(t *rapid.T, s *nodepool.Spec) {
	scripts := []string{"", "#!/bin/sh\necho \"é\" > /tmp/a\n", "true", "aGk="}
	s.Scripts = nodepool.Scripts{PreInstall: oneOf(t, scripts...), PostInstall: oneOf(t, scripts...)}
	s.KubeletArgs = entries(t, []string{"max-pods", "kube-api-qps"}, "30", "60")
	s.NodeRole, s.CordonOnJoin = oneOf(t, "", "node-role"), maybe(t, true, false)

	c := &s.Tencent
	c.Agents = nodepool.TencentAgents{Security: maybe(t, true, false), Monitor: maybe(t, true, false), Automation: maybe(t, true, false)}
	namings := []nodepool.TencentNaming{{}, {Name: "web"}, {Name: "node", Style: "ORIGINAL", Suffix: "prod"}}
	c.HostName, c.InstanceName = maybe(t, namings...), maybe(t, namings...)
	driver := nodepool.TencentInstaller{Name: "NVIDIA-Linux-x86_64-470.182.03.run", Version: "470.182.03"}
	c.GPU = maybe(t, nodepool.TencentGPU{}, nodepool.TencentGPU{Driver: driver}, nodepool.TencentGPU{CustomDriverURL: "https://example.com/driver.run", MIG: true},
		nodepool.TencentGPU{
			Driver: driver, CUDA: nodepool.TencentInstaller{Name: "cuda_11.4.3.run", Version: "11.4.3"},
			CUDNN: nodepool.TencentCUDNN{TencentInstaller: nodepool.TencentInstaller{Name: "cudnn.tgz", Version: "8.2.4"}, DocName: "doc.deb", DevName: "dev.deb"},
		})
}

func drawGroupSettings(t *rapid.T, s *nodepool.Spec) {
	c := &s.Tencent
	c.SpreadPolicy = oneOf(t, "", "PRIORITY", "EQUALITY")
	c.RetryPolicy = oneOf(t, "", "IMMEDIATE_RETRY", "NO_RETRY")
	c.TerminationPolicy = oneOf(t, "", "OLDEST_INSTANCE", "NEWEST_INSTANCE")
	c.CooldownSeconds = maybe(t, 0, 600)
	c.ScalingMode, c.SkipChecks = oneOf(t, "", "CLASSIC_SCALING", "WAKE_UP_STOPPED_SCALING"), someOf(t, 0, "VpcDnsCheck")
}

// coupled holds the fields that TKE keeps in one place, so that an edit to one moves the others.
var coupled = [][]nodepool.Field{
	{"os", "imageID", "tencent.osCustomizeType"},
	{"dataDisks[].tencent.formatAndMount", "dataDisks[].usage", "dataDisks[].mountPath"},
	// A disk that names no type takes that of the live disk with its mount point.
	{"dataDisks[].type", "dataDisks[].usage", "dataDisks[].mountPath"},
	{"network.publicIP", "network.publicIP.chargeBy", "network.publicIP.type", "tencent.bandwidthPackageID"},
}

package huawei_test

import (
	"flag"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/internal/sim/simtest"
	"github.com/nodepools/provider-nodepool/pkg/huawei"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/drivertest"
)

// TestAnyEditConverges goes further with -rapid.seed and -rapid.checks.
func TestAnyEditConverges(t *testing.T) {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		if err := flag.Set("rapid.seed", "1"); err != nil {
			t.Fatal(err)
		}
	}
	set := map[nodepool.Field]bool{}
	rapid.Check(t, func(rt *rapid.T) {
		g := generator{rt}
		a := g.edit(nodepool.Spec{ClusterID: sim.HuaweiCluster}, func() bool { return true })
		b := g.edit(a, g.coin)
		a, b = reconciled(a), reconciled(b)
		if a.Billing.Prepaid != nil {
			// Prepaid nodes would block the deletion that ends the check.
			a.Scaling, b.Scaling = withoutNodes(a.Scaling), withoutNodes(b.Scaling)
		}
		if a.Huawei.Type == "ElasticBMS" {
			a.Huawei.Type = "vm" // The flavors are virtual, so bare metal can only be an edit that waits.
		}
		noteSet(set, "", reflect.ValueOf(a))
		noteSet(set, "", reflect.ValueOf(b))
		// On the alternate side nothing can remove an agency or an image, which the Client reports.
		removes := a.NodeRole != "" && b.NodeRole == "" || a.ImageID != "" && b.OS != ""
		options := sim.Options{Alternate: g.coin() && !removes, NoRecord: true}
		rapid.SyncTest(rt, func(rt *rapid.T) {
			drivertest.Converges(rt, connect(rt, demoAccount(simtest.New(t, options))), a, b, coupled...)
		})
	})
	for _, info := range driver.Fields() {
		support := huawei.Rules().Support(info.Field)
		if !t.Failed() && support.Refused == "" && !set[info.Field] {
			t.Errorf("the generator never set %s", info.Field)
		}
	}
}

// noteSet records the path of every part of a spec that is not zero.
func noteSet(set map[nodepool.Field]bool, path string, v reflect.Value) {
	if v.IsZero() {
		return
	}
	set[nodepool.Field(strings.Trim(path, "."))] = true
	switch v = reflect.Indirect(v); v.Kind() {
	case reflect.Slice:
		for _, item := range v.Seq2() {
			noteSet(set, path+"[]", item)
		}
	case reflect.Struct:
		for field, member := range v.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if name == "-" {
				name = strings.ToLower(field.Name)
			}
			noteSet(set, strings.TrimSuffix(path+"."+name, "."), member)
		}
	}
}

type generator struct{ *rapid.T }

func (g generator) coin() bool { return rapid.Bool().Draw(g.T, "coin") }

func pick[T any](g generator, values ...T) T {
	return values[rapid.IntRange(0, len(values)-1).Draw(g.T, "pick")]
}

func optional[T any](g generator, values ...T) *T {
	if g.coin() {
		return nil
	}
	return new(pick(g, values...))
}

// some returns from least to most of the values, in any order.
func some[T any](g generator, least, most int, values ...T) []T {
	shuffled := rapid.Permutation(values).Draw(g.T, "some")
	return append([]T(nil), shuffled[:rapid.IntRange(least, most).Draw(g.T, "count")]...)
}

func (g generator) subset(entries map[string]string, keys ...string) map[string]string {
	chosen := map[string]string{}
	for _, key := range some(g, 0, len(keys), keys...) {
		chosen[key] = pick(g, strings.Split(entries[key], "|")...)
	}
	return chosen
}

// edit draws the chosen parts of the spec anew.
func (g generator) edit(spec nodepool.Spec, chosen func() bool) nodepool.Spec {
	spec = *spec.DeepCopy()
	for _, draw := range []func(*nodepool.Spec){
		g.placement, g.network, g.software, g.login, g.systemDisk, g.dataDisks, g.billing, g.metadata, g.kubelet, g.joining, g.fixedSettings,
	} {
		if chosen() {
			draw(&spec)
		}
	}
	return spec
}

// reconciled removes the combinations of parts that CCE's rules refuse.
func reconciled(spec nodepool.Spec) nodepool.Spec {
	spec = *spec.DeepCopy()
	if spec.Billing.Prepaid == nil {
		return spec
	}
	disks := []*nodepool.Disk{&spec.SystemDisk}
	for i := range spec.DataDisks {
		disks = append(disks, &spec.DataDisks[i].Disk)
	}
	if slices.ContainsFunc(disks, func(d *nodepool.Disk) bool { return d.IOPS != nil }) {
		spec.Billing.Prepaid, spec.Huawei.AutoPay = nil, nil
	} else if ip := spec.Network.PublicIP; ip != nil {
		ip.ChargeBy = ""
	}
	return spec
}

func withoutNodes(s nodepool.Scaling) nodepool.Scaling {
	if s.Autoscaling == nil {
		return nodepool.Scaling{Replicas: new(0)}
	}
	return nodepool.Scaling{Autoscaling: &nodepool.Bounds{Max: s.Autoscaling.Max}}
}

func (g generator) placement(s *nodepool.Spec) {
	types := pick(g, []string{sim.HuaweiType, sim.HuaweiLargeType}, []string{sim.HuaweiType, sim.HuaweiLargeType}, []string{sim.HuaweiLargeType, sim.HuaweiType})
	zones := append([]string{sim.HuaweiZone}, some(g, 2, 2, sim.HuaweiZone2, sim.HuaweiZone3)...)
	if pick(g, false, false, false, true) {
		slices.Reverse(zones)
	}
	h := &s.Huawei
	s.Machine, s.Network.Zones = nodepool.Machine{InstanceTypes: types[:1]}, zones[:1]
	h.ScaleGroups, h.Priority, h.ScaleDownCooldownMinutes = nil, nil, nil
	s.Scaling = nodepool.Scaling{Replicas: new(pick(g, 0, 1, 3))}
	if pick(g, true, true, false) {
		low := pick(g, 0, 1, 4)
		s.Scaling = nodepool.Scaling{Autoscaling: &nodepool.Bounds{Min: low, Max: low + pick(g, 1, 2, 5)}}
		h.Priority, h.ScaleDownCooldownMinutes = optional(g, 1, 7), optional(g, 0, 15)
	}
	switch bounds := s.Scaling.Autoscaling; pick(g, "lists", "groups", "one", "anywhere", "size") {
	case "lists":
		if bounds != nil {
			s.Machine.InstanceTypes, s.Network.Zones = types[:pick(g, 2, 1)], zones[:pick(g, 3, 2, 1)]
		}
	case "groups":
		for _, group := range some(g, 1, 2,
			nodepool.HuaweiScaleGroup{Name: "other-type", InstanceType: types[1]},
			nodepool.HuaweiScaleGroup{Name: "other-zone", InstanceType: types[0], Zone: zones[1]},
		) {
			if bounds != nil && g.coin() {
				group.Autoscaling, group.Priority = &nodepool.Bounds{Min: pick(g, 0, 1), Max: pick(g, 1, bounds.Max)}, optional(g, 0, 3)
			}
			h.ScaleGroups = append(h.ScaleGroups, group)
		}
	case "anywhere":
		s.Network.Zones = nil
	case "size":
		s.Machine = nodepool.Machine{CPU: new(2), MemoryGiB: new(4)}
	}
}

func (g generator) network(s *nodepool.Spec) {
	s.Name = pick(g, "", "web", "batch-2")
	s.Network.SubnetIDs = some(g, 0, 2, sim.HuaweiSubnet, sim.HuaweiSubnet2)
	s.Network.SecurityGroupIDs = some(g, 0, 2, sim.HuaweiSecurityGroup, sim.HuaweiSecurityGroup2)
	s.Network.PublicIP = optional(g, nodepool.PublicIP{
		BandwidthMbps: pick(g, 1, 50), Type: pick(g, "", "5_bgp", "5_sbgp"),
		ChargeBy: pick(g, "", nodepool.ChargeByTraffic, nodepool.ChargeByBandwidth),
	})
}

func (g generator) software(s *nodepool.Spec) {
	s.OS, s.ImageID = pick(g, "", sim.HuaweiOS, sim.HuaweiOS2), ""
	if s.OS == "" {
		s.ImageID = pick(g, "", sim.HuaweiImage)
	}
	s.Runtime.Name = pick(g, "", "containerd", "docker")
	s.Scripts = nodepool.Scripts{PreInstall: pick(g, "", "true", "echo '<é>'\n"), PostInstall: pick(g, "", "echo ready")}
	// Left out, the hardening would stay, and CCE would refuse any other OS.
	s.Huawei.OSHardening = new(s.OS == sim.HuaweiOS && g.coin())
	s.NodeRole = pick(g, "", sim.HuaweiAgency)
}

func (g generator) login(s *nodepool.Spec) {
	s.Login = pick(g, nodepool.Login{KeyPair: sim.HuaweiKeyPair}, nodepool.Login{KeyPair: sim.HuaweiKeyPair2}, nodepool.Login{KeyPair: sim.HuaweiKeyPair},
		nodepool.Login{Password: "Passw0rd"}, nodepool.Login{Password: "Another@123"})
}

func (g generator) disk(sizes ...int) nodepool.Disk {
	disk := pick(g,
		nodepool.Disk{}, nodepool.Disk{Type: nodepool.DiskFast}, nodepool.Disk{Type: "SAS"},
		nodepool.Disk{Type: "GPSSD2", IOPS: new(3000), ThroughputMBps: new(125)}, nodepool.Disk{Type: "ESSD2", IOPS: new(5000)},
	)
	disk.SizeGiB = new(pick(g, sizes...))
	if disk.Encrypted = optional(g, true, false); disk.Encrypted != nil && *disk.Encrypted {
		disk.KMSKeyID = sim.HuaweiKMSKey
	}
	if g.coin() {
		disk.Huawei = nodepool.HuaweiDisk{
			DSSPoolID: pick(g, "", "dss-1"), Passthrough: optional(g, true),
			ExtendParams: pick(g, nil, map[string]string{"resourceSpecCode": "a"}, map[string]string{"resourceType": "3"}),
		}
	}
	return disk
}

func (g generator) systemDisk(s *nodepool.Spec) {
	s.SystemDisk = g.disk(50, 80)
	if g.coin() {
		s.SystemDisk.SizeGiB = nil
	}
}

func (g generator) dataDisks(s *nodepool.Spec) {
	s.DataDisks, s.Huawei.Storage = nil, nil
	if pick(g, false, false, true) {
		g.storage(s)
		return
	}
	for _, disk := range some(g, 0, 4,
		nodepool.DataDisk{}, nodepool.DataDisk{Usage: nodepool.UsageRaw}, nodepool.DataDisk{Usage: nodepool.UsageRaw}, nodepool.DataDisk{Usage: nodepool.UsageRuntime},
		nodepool.DataDisk{MountPath: "/data"}, nodepool.DataDisk{MountPath: "/logs", FileSystem: "ext4"},
	) {
		disk.Disk = g.disk(100, 200)
		s.DataDisks = append(s.DataDisks, disk)
	}
}

// storage draws layouts by hand, one of which usage could have said.
func (g generator) storage(s *nodepool.Spec) {
	count := pick(g, 1, 2)
	for range count {
		s.DataDisks = append(s.DataDisks, nodepool.DataDisk{Disk: nodepool.Disk{Type: nodepool.DiskFast, SizeGiB: new(150)}})
	}
	runtime := pick(g, 90, 70)
	s.Huawei.Storage = &nodepool.HuaweiStorage{
		Selectors: []nodepool.HuaweiStorageSelector{{Name: "main", Source: "evs", Type: nodepool.DiskFast, SizeGiB: optional(g, 150), Count: optional(g, count)}},
		Groups: []nodepool.HuaweiStorageGroup{{Name: "vgpaas", Selectors: []string{"main"}, Spaces: pick(g,
			[]nodepool.HuaweiStorageSpace{{Name: "runtime", Percent: runtime, Striped: count > 1}, {Name: "kubernetes", Percent: 100 - runtime}},
			[]nodepool.HuaweiStorageSpace{{Name: "share", Percent: 100}},
		)}},
	}
}

func (g generator) billing(s *nodepool.Spec) {
	s.Billing, s.Huawei.AutoPay = nodepool.Billing{}, nil
	switch pick(g, "hourly", "spot", "prepaid", "hourly") {
	case "spot":
		s.Billing.Spot = &nodepool.Spot{MaxPrice: pick(g, "", "0.50", "0.5", "0.7")}
	case "prepaid":
		s.Billing.Prepaid, s.Huawei.AutoPay = &nodepool.Prepaid{Months: pick(g, 3, 12), AutoRenew: optional(g, true, false)}, optional(g, true, false)
	}
}

func (g generator) metadata(s *nodepool.Spec) {
	values := map[string]string{"team": "web|batch", "example.com/tier": "|1", "env": "prod|test", "cost": "|42"}
	s.Labels, s.Tags = g.subset(values, "team", "example.com/tier"), g.subset(values, "env", "cost")
	s.Taints = some(g, 0, 3,
		nodepool.Taint{Key: "dedicated", Value: "web", Effect: nodepool.NoSchedule},
		nodepool.Taint{Key: "dedicated", Value: "web", Effect: nodepool.NoExecute},
		nodepool.Taint{Key: "example.com/spot", Value: "true", Effect: nodepool.PreferNoSchedule},
	)
	s.UpdateRunningNodes = nodepool.UpdateRunningNodes{Labels: optional(g, true, false), Taints: optional(g, true, false), Tags: optional(g, true, false)}
	s.DeletionProtection = optional(g, true, false)
}

// kubelet includes the defaults, which read back only because of the driver's mark.
func (g generator) kubelet(s *nodepool.Spec) {
	values := map[string]string{"cpu-manager-policy": "static|none", "kube-api-qps": "100|50", "pod-pids-limit": "-1|4096"}
	s.KubeletArgs = g.subset(values, "cpu-manager-policy", "kube-api-qps", "pod-pids-limit")
}

func (g generator) joining(s *nodepool.Spec) {
	s.CordonOnJoin = optional(g, true, false)
	room := 2
	if s.CordonOnJoin != nil && *s.CordonOnJoin {
		room = 1
	}
	s.Huawei.InitializedConditions = some(g, 0, room, "CCEInitial", "Custom:15m")
	s.Huawei.AutoRepair = optional(g, true, false)
	s.Huawei.ServerGroupID = pick(g, "", "group-1", "group-2")
	s.Huawei.EnterpriseProjectID = pick(g, "", "0", "project-1")
}

func (g generator) fixedSettings(s *nodepool.Spec) {
	h := &s.Huawei
	s.MaxPods = optional(g, 32, 110)
	h.Type, h.HostnameType = pick(g, "", "vm", "ElasticBMS"), pick(g, "", "privateIp", "cceNodeName")
	h.PodSecurityGroupIDs = some(g, 0, 2, sim.HuaweiSecurityGroup, sim.HuaweiSecurityGroup2)
	h.RequireMetadataTokens = optional(g, true, false)
	h.ContainerBaseSizeGiB = optional(g, 0, 20)
	h.KubeReserved = nodepool.HuaweiReserved{CPUMillicores: optional(g, 0, 100), MemoryMiB: optional(g, 0, 500)}
	h.SystemReserved = nodepool.HuaweiReserved{CPUMillicores: optional(g, 0, 200), MemoryMiB: optional(g, 0, 600)}
	h.NICMultiqueue, h.NICThreshold = pick(g, "", `[{"queue":4}]`), pick(g, "", "0.3:0.6")
}

// coupled holds the fields that CCE keeps in one place, so that an edit to one moves the others.
var coupled = [][]nodepool.Field{
	{"scaling", "huawei.priority", "huawei.scaleDownCooldownMinutes"},
	{"dataDisks", "huawei.storage"},
	{"dataDisks[].huawei.extendParams", "dataDisks[].usage", "huawei.storage"},
	// What a disk leaves out follows its purpose, not its place.
	{"dataDisks[].usage", "dataDisks[].huawei.dssPoolID"},
	{"dataDisks[].usage", "dataDisks[].huawei.passthrough"},
	{"dataDisks[].usage", "dataDisks[].encrypted"},
	{"dataDisks[].usage", "dataDisks[].kmsKeyID"},
	{"huawei.scaleGroups", "machine.instanceTypes", "network.zones", "scaling"},
}

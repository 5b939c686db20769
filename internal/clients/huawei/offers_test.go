package huawei

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
)

var standardCluster = reply{body: `{"spec":{"version":"v1.30","category":"CCE"}}`}

func TestOffers(t *testing.T) {
	const zones = `"network":{"zones":["az1","az2"]}`
	for name, tc := range map[string]struct {
		spec, extra string
		onSale      bool
		gpus        float64
	}{
		"ByDefault":         {spec: zones, onSale: true},
		"SoldOutInOneZone":  {spec: zones, extra: `"cond:operation:az":"az1(normal)，az2(sellout)"`},
		"OnlyInTheseZones":  {spec: zones, extra: `"cond:operation:status":"abandon","cond:operation:az":"az1(normal); az2(promotion)"`, onSale: true},
		"AnyZoneWillDo":     {extra: `"cond:operation:status":"abandon","cond:operation:az":"az3(normal)"`, onSale: true},
		"NoSpotByDefault":   {spec: `"billing":{"spot":{}}`},
		"Spot":              {spec: `"billing":{"spot":{}}`, extra: `"cond:spot:operation:status":"normal"`, onSale: true},
		"PrepaidOnly":       {extra: `"cond:operation:charge":"period"`},
		"UnknownDiskRule":   {extra: `"cond:storage:type":"no_SAS"`, onSale: true},
		"OtherDataDiskType": {spec: `"dataDisks":[{"type":"ESSD"}]`, extra: `"cond:storage:type":"SAS, GPSSD"`},
		"LocalDisks":        {extra: `"quota:nvme_ssd":"1.6T:large:1:1490:TRUE"`},
		"Xen":               {extra: `"ecs:virtualization_env_types":"FusionCompute"`},
		"NotBareMetal":      {spec: `"huawei":{"type":"ElasticBMS"}`},
		"TwoCards":          {extra: `"ecs:performancetype":"gpu","pci_passthrough:alias":"nvidia-p100:2"`, onSale: true, gpus: 2},
		"ShareOfACard":      {extra: `"pci_passthrough:gpu_specs":"m60_1q:virt:1"`, onSale: true, gpus: partialGPU},
	} {
		t.Run(name, func(t *testing.T) {
			d, _ := answering(t, reply{body: `{"flavors":[{"id":"f","vcpus":"4","ram":8192,"os_extra_specs":{` + tc.extra + `}}]}`}, standardCluster)
			offers, err := d.Offers(t.Context(), specOf(t, tc.spec))
			check(t, err)
			equal(t, "offers", offers, []driver.Offer{{InstanceType: "f", CPU: 4, MemoryGiB: 8, GPUs: tc.gpus, Architecture: nodepool.AMD64, OnSale: tc.onSale}})
		})
	}
}

func TestOffersPageUntilAPageIsShort(t *testing.T) {
	var full []string
	for i := range flavorPage {
		full = append(full, fmt.Sprintf(`{"id":"f%d"}`, i))
	}
	d, cloud := answering(t, reply{body: `{"flavors":[` + strings.Join(full, ",") + `]}`}, reply{body: `{"flavors":[{"id":"arm","os_extra_specs":{"ecs:instance_architecture":"arm64"}}]}`}, standardCluster)
	offers, err := d.Offers(t.Context(), specOf(t, ``))
	check(t, err)
	equal(t, "last offer", offers[flavorPage:], []driver.Offer{{InstanceType: "arm", Architecture: nodepool.ARM64}})
	equal(t, "second call", cloud.sent[1].URL.String(), "https://ecs.cn-north-4.myhuaweicloud.com/v1/project-1/cloudservers/flavors?limit=1000&marker=f999")
}

func TestSizeResolvesToTheCheapestUsableFlavor(t *testing.T) {
	for name, tc := range map[string]struct {
		noTurbo bool
		disk    nodepool.DiskType
		want    string
	}{
		"Turbo":    {want: "s6.xlarge.4"},
		"SASDisk":  {disk: nodepool.DiskStandard, want: "c3.xlarge.4"},
		"Standard": {noTurbo: true, want: "c3ne.xlarge.4"},
	} {
		t.Run(name, func(t *testing.T) {
			onBothSides(t, func(m *managed) {
				m.apply(func(s *nodepool.Spec) {
					s.ClusterID = m.cloud.AddCluster(sim.ClusterSpec{Cloud: sim.Huawei, NoTurbo: tc.noTurbo})
					s.Machine, s.Scaling.Replicas, s.SystemDisk.Type = nodepool.Machine{CPU: new(4), MemoryGiB: new(16)}, new(0), tc.disk
				})
				equal(m.T, "types", m.live().Spec.Machine.InstanceTypes, []string{tc.want})
				equal(m.T, "writes", len(m.cloud.Writes()), 1)
			})
		})
	}
}

func TestSizeBelowCCEsFloorIsRefused(t *testing.T) {
	faults := Rules().Check(specOf(t, `"machine":{"instanceTypes":null,"cpu":1,"memoryGiB":2}`), true)
	if len(faults) != 1 || faults[0].Path != "machine" {
		t.Errorf("got %v, want one fault in machine", faults)
	}
}

func TestOffersWithoutPrices(t *testing.T) {
	const shape = `"vcpus":"2","ram":4096}`
	for name, tc := range map[string]struct {
		reply reply
		err   error
	}{
		"Denied":      {reply: reply{status: 403, body: `{"error_code":"CBC.0151"}`}},
		"DeniedAs400": {reply: reply{status: 400, body: `{"error_code":"CBC.0151"}`}},
		"Unreachable": {reply: reply{err: errors.New("no route")}},
		"Throttled":   {reply{status: 429}, nodepool.ErrThrottled}, // The choice lasts, so it waits for prices that will come.
	} {
		t.Run(name, func(t *testing.T) {
			// No flavor states its sub-interfaces, which then rules none out.
			d, cloud := answering(t, reply{body: `{"flavors":[{"id":"a",` + shape + `,{"id":"b",` + shape + `]}`},
				reply{body: `{"spec":{"version":"v1.30","category":"Turbo"}}`}, reply{status: 403}, tc.reply)
			offers, err := d.Offers(t.Context(), specOf(t, ``))
			if !errors.Is(err, tc.err) || err == nil && (!offers[0].OnSale || offers[0].Price != 0) {
				t.Errorf("got %+v and %v, want unpriced offers or %v", offers, err, tc.err)
			}
			equal(t, "calls", len(cloud.sent), 4)
			equal(t, "URL", cloud.sent[3].URL.String(), "https://bss.myhuaweicloud.com/v2/bills/ratings/on-demand-resources")
		})
	}
}

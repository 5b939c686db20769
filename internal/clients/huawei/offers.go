package huawei

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

const (
	flavorPage = 1000
	// partialGPU stands for a share of a card or an unstated count, so that the flavor meets no request for whole GPUs or none.
	partialGPU = 0.5
)

type flavorList struct {
	Flavors []flavor `json:"flavors"`
}

type flavor struct {
	ID        string `json:"id"`
	CPU       int    `json:"vcpus,string"`
	MemoryMiB int    `json:"ram"`
	Extra     struct {
		Status        string `json:"cond:operation:status"`
		Zones         string `json:"cond:operation:az"`
		Charge        string `json:"cond:operation:charge"`
		SpotStatus    string `json:"cond:spot:operation:status"`
		SpotZones     string `json:"cond:spot:operation:az"`
		Class         string `json:"ecs:performancetype"`
		Architecture  string `json:"ecs:instance_architecture"`
		Cards         string `json:"pci_passthrough:alias"`
		GPUSpecs      string `json:"pci_passthrough:gpu_specs"`
		SubInterfaces string `json:"quota:sub_network_interface_max_num"`
		DiskTypes     string `json:"cond:storage:type"`
		Hypervisor    string `json:"ecs:virtualization_env_types"`
		LocalDisks    string `json:"quota:local_disk"`
		NVMeDisks     string `json:"quota:nvme_ssd"`
	} `json:"os_extra_specs"`
}

func (d *adapter) Offers(ctx context.Context, spec model.Spec) ([]driver.Offer, error) {
	flavors, err := d.flavors(ctx)
	if err != nil {
		return nil, err
	}
	cluster, err := d.cluster(ctx, spec.ClusterID)
	if err != nil {
		return nil, err
	}
	// A catalog in which no flavor has sub-interfaces just does not say.
	turbo := cluster.turbo() && slices.ContainsFunc(flavors, flavor.hasSubInterfaces)
	region := zonesNamed(flavors)
	offers := make([]driver.Offer, len(flavors))
	for i, f := range flavors {
		offers[i] = driver.Offer{
			InstanceType: f.ID, CPU: f.CPU, MemoryGiB: float64(f.MemoryMiB) / 1024, GPUs: f.gpus(),
			Architecture: f.architecture(), OnSale: f.onSale(spec, region) && f.suits(spec) && (!turbo || f.hasSubInterfaces() || f.bareMetal()),
		}
	}
	return offers, d.price(ctx, offers)
}

// specialClasses have accelerators or local disks, which nobody asks for by CPUs and memory.
var specialClasses = []string{"ascend", "fpga", "diskintensive", "highio"}

// suits reports whether CCE can make the spec's nodes from the flavor, and a size may stand for it.
func (f flavor) suits(spec model.Spec) bool {
	e := f.Extra
	special := f.gpus() == 0 && (slices.Contains(specialClasses, e.Class) || e.LocalDisks+e.NVMeDisks != "" && !f.bareMetal())
	xen := e.Hypervisor == "FusionCompute"
	return f.CPU >= minCPU && f.MemoryMiB >= minMemoryGiB*1024 && !special && !xen &&
		f.bareMetal() == (cmp.Or(spec.Huawei.Type, defaultType) != defaultType) && f.takesDisks(spec)
}

func (f flavor) bareMetal() bool { return strings.Contains(f.ID, "physical") }

// hasSubInterfaces reports whether the flavor can give addresses to the pods of a Turbo cluster.
func (f flavor) hasSubInterfaces() bool {
	count, err := strconv.Atoi(f.Extra.SubInterfaces)
	return err == nil && count > 0
}

// takesDisks heeds the flavor's rule only if it is a plain list of types, since ECS does not document its form.
func (f flavor) takesDisks(spec model.Spec) bool {
	var taken []model.DiskType
	for name := range strings.SplitSeq(f.Extra.DiskTypes, ",") {
		diskType := model.DiskType(strings.TrimSpace(name))
		if _, known := knownTypes[diskType]; !known {
			return true
		}
		taken = append(taken, diskType)
	}
	refused := func(disk model.Disk) bool {
		return !slices.Contains(taken, cmp.Or(cloudDiskType(disk.Type), defaultDiskType))
	}
	return !refused(spec.SystemDisk) && !slices.ContainsFunc(spec.DataDisks, func(d model.DataDisk) bool { return refused(d.Disk) })
}

func (d *adapter) flavors(ctx context.Context) ([]flavor, error) {
	const operation = "ListFlavors"
	project, err := d.projectID(ctx)
	if err != nil {
		return nil, err
	}
	var flavors []flavor
	query := url.Values{"limit": {strconv.Itoa(flavorPage)}}
	for range maxPages {
		var reply flavorList
		if err := d.do(ctx, call{
			operation: operation, service: ecs, method: http.MethodGet, path: "/v1/" + project + "/cloudservers/flavors", query: query,
			header: map[string]string{"X-Project-Id": project},
			read:   into(&reply, func() bool { return reply.Flavors != nil }),
		}); err != nil {
			return nil, err
		}
		if flavors = append(flavors, reply.Flavors...); len(reply.Flavors) < flavorPage {
			return flavors, nil
		}
		last := flavors[len(flavors)-1].ID
		if last == query.Get("marker") {
			break
		}
		query.Set("marker", last)
	}
	return nil, endlessPages(operation)
}

func (f flavor) architecture() model.Architecture {
	if f.Extra.Architecture == "arm64" {
		return model.ARM64
	}
	return model.AMD64
}

// gpus reads texts such as nvidia-p100:1 and m60_1q:virt:1.
func (f flavor) gpus() float64 {
	if f.Extra.Class != "gpu" && f.Extra.GPUSpecs == "" {
		return 0
	}
	cards := cmp.Or(f.Extra.Cards, f.Extra.GPUSpecs)
	count, err := strconv.Atoi(cards[strings.LastIndex(cards, ":")+1:])
	if err != nil || strings.Contains(f.Extra.GPUSpecs, ":virt:") {
		return partialGPU
	}
	return float64(count)
}

// zoneState matches an entry of a list such as "az1(normal), az2(sellout)".
var zoneState = regexp.MustCompile(`([\w.-]+)\s*\(\s*(\w+)\s*\)`)

// zonesNamed stands in for the region's zones, which the catalog does not list.
func zonesNamed(flavors []flavor) []string {
	var zones []string
	for _, f := range flavors {
		for _, entry := range zoneState.FindAllStringSubmatch(f.Extra.Zones+" "+f.Extra.SpotZones, -1) {
			if !slices.Contains(zones, entry[1]) {
				zones = append(zones, entry[1])
			}
		}
	}
	return zones
}

func (f flavor) onSale(spec model.Spec, region []string) bool {
	e := f.Extra
	charge := "demand"
	if spec.Billing.Prepaid != nil {
		charge = "period"
	}
	switch {
	case e.Charge != "" && !strings.Contains(e.Charge, charge):
		return false
	case spec.Billing.Spot != nil:
		return soldIn(spec.Network.Zones, region, e.SpotStatus, e.SpotZones)
	}
	return soldIn(spec.Network.Zones, region, cmp.Or(e.Status, "normal"), e.Zones)
}

// soldIn reports whether a flavor sells in all the zones, or with none in any of the region's.
func soldIn(zones, region []string, regionState, zoneStates string) bool {
	states := map[string]string{}
	for _, entry := range zoneState.FindAllStringSubmatch(zoneStates, -1) {
		states[entry[1]] = entry[2]
	}
	sells := func(zone string) bool {
		state := cmp.Or(states[zone], regionState)
		return state == "normal" || state == "promotion"
	}
	switch {
	case len(zones) > 0:
		return !slices.ContainsFunc(zones, func(zone string) bool { return !sells(zone) })
	case len(region) > 0:
		return slices.ContainsFunc(region, sells)
	default:
		return sells("")
	}
}

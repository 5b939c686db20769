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

	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

const (
	flavorPage = 1000
	// partialGPU stands for a share of a card or an unstated count, so that the flavor meets no request for whole GPUs or none.
	partialGPU = 0.5
)

type flavor struct {
	ID        string `json:"id"`
	CPU       int    `json:"vcpus,string"`
	MemoryMiB int    `json:"ram"`
	Extra     struct {
		Status       string `json:"cond:operation:status"`
		Zones        string `json:"cond:operation:az"`
		Charge       string `json:"cond:operation:charge"`
		SpotStatus   string `json:"cond:spot:operation:status"`
		SpotZones    string `json:"cond:spot:operation:az"`
		Class        string `json:"ecs:performancetype"`
		Architecture string `json:"ecs:instance_architecture"`
		Cards        string `json:"pci_passthrough:alias"`
		GPUSpecs     string `json:"pci_passthrough:gpu_specs"`
	} `json:"os_extra_specs"`
}

func (d *driver) Offers(ctx context.Context, spec nodepool.Spec) ([]nodepool.Offer, error) {
	const operation = "ListFlavors"
	project, err := d.projectID(ctx)
	if err != nil {
		return nil, err
	}
	var offers []nodepool.Offer
	query := url.Values{"limit": {strconv.Itoa(flavorPage)}}
	for range maxPages {
		var reply struct {
			Flavors []flavor `json:"flavors"`
		}
		if err := d.do(ctx, call{
			operation: operation, service: ecs, method: http.MethodGet, path: "/v1/" + project + "/cloudservers/flavors", query: query,
			header: map[string]string{"X-Project-Id": project},
			read:   into(&reply, func() bool { return reply.Flavors != nil }),
		}); err != nil {
			return nil, err
		}
		for _, f := range reply.Flavors {
			offers = append(offers, nodepool.Offer{
				InstanceType: f.ID, CPU: f.CPU, MemoryGiB: float64(f.MemoryMiB) / 1024, GPUs: f.gpus(),
				Architecture: f.architecture(), OnSale: f.onSale(spec),
			})
		}
		if len(reply.Flavors) < flavorPage {
			return offers, nil
		}
		last := offers[len(offers)-1].InstanceType
		if last == query.Get("marker") {
			break
		}
		query.Set("marker", last)
	}
	return nil, endlessPages(operation)
}

func (f flavor) architecture() nodepool.Architecture {
	if f.Extra.Architecture == "arm64" {
		return nodepool.ARM64
	}
	return nodepool.AMD64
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

func (f flavor) onSale(spec nodepool.Spec) bool {
	e := f.Extra
	charge := "demand"
	if spec.Billing.Prepaid != nil {
		charge = "period"
	}
	switch {
	case e.Charge != "" && !strings.Contains(e.Charge, charge):
		return false
	case spec.Billing.Spot != nil:
		return soldIn(spec.Network.Zones, e.SpotStatus, e.SpotZones)
	}
	return soldIn(spec.Network.Zones, cmp.Or(e.Status, "normal"), e.Zones)
}

// soldIn reports whether a flavor sells in all the zones, or with none in any.
func soldIn(zones []string, regionState, zoneStates string) bool {
	sells := func(state string) bool { return state == "normal" || state == "promotion" }
	states, anywhere := map[string]string{}, sells(regionState)
	for _, entry := range zoneState.FindAllStringSubmatch(zoneStates, -1) {
		states[entry[1]] = entry[2]
		anywhere = anywhere || sells(entry[2])
	}
	return anywhere && !slices.ContainsFunc(zones, func(zone string) bool { return !sells(cmp.Or(states[zone], regionState)) })
}

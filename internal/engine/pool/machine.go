package pool

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/nodepools/provider-nodepool/internal/engine/fields"
	"github.com/nodepools/provider-nodepool/internal/engine/marks"
	"github.com/nodepools/provider-nodepool/internal/engine/plan"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

// resolveMachine turns a machine size into a live pool's instance types, and
// keeps those that it has where they fit. If the catalog has none, the types
// stay, and unmet is a change that says so.
func (p *planner) resolveMachine(m model.Machine, live []string, mark string) (types []string, keepsAll bool, unmet []plan.Change) {
	keeps := func(instanceType string) bool {
		i := slices.IndexFunc(p.Offers.Value, func(o driver.Offer) bool { return o.InstanceType == instanceType })
		if i < 0 {
			// A type that has left the catalog stays, unless a mark shows that another size was asked for before.
			return mark == ""
		}
		return fits(m, p.Offers.Value[i])
	}
	if len(live) > 0 && keeps(live[0]) {
		types = plan.Filter(live, keeps)
		return types, len(types) == len(live), nil
	}
	types, err := chooseTypes(m, p.Offers.Value, p.rules.ResolvedTypes)
	if err != nil {
		change := plan.Change{Field: model.FieldInstanceTypes, From: fields.JSON(live), To: marks.Machine(m), Reach: driver.ReachNewPool}
		change.Waits = err.Error()
		return live, false, []plan.Change{change}
	}
	return types, false, nil
}

func fits(m model.Machine, o driver.Offer) bool {
	return o.CPU == *m.CPU && int(math.Round(o.MemoryGiB)) == *m.MemoryGiB &&
		o.GPUs == float64(ptr.Deref(m.GPUs, 0)) && o.Architecture == cmp.Or(m.Architecture, model.AMD64)
}

// chooseTypes returns up to limit types that fit and are on sale, cheapest first.
func chooseTypes(m model.Machine, offers []driver.Offer, limit int) ([]string, error) {
	fitting := plan.Filter(offers, func(o driver.Offer) bool { return fits(m, o) })
	price := func(o driver.Offer) float64 { return cmp.Or(o.Price, math.Inf(1)) }
	slices.SortFunc(fitting, func(a, b driver.Offer) int {
		return cmp.Or(cmp.Compare(price(a), price(b)), cmp.Compare(a.InstanceType, b.InstanceType))
	})
	if onSale := plan.Filter(fitting, func(o driver.Offer) bool { return o.OnSale }); len(onSale) > 0 {
		return typesOf(onSale, max(limit, 1)), nil
	}
	asked := fmt.Sprintf("%d vCPUs, %d GiB and %d GPUs on %s", *m.CPU, *m.MemoryGiB, ptr.Deref(m.GPUs, 0), cmp.Or(m.Architecture, model.AMD64))
	rule := "the cloud has no instance type with exactly " + asked
	if len(fitting) > 0 {
		rule = fmt.Sprintf("no instance type with %s is on sale in all of the pool's zones with its billing and disks (tried %s)",
			asked, strings.Join(typesOf(fitting, 5), ", "))
	}
	return nil, model.Faults{{Path: "machine", Rule: rule}}
}

func typesOf(offers []driver.Offer, limit int) (types []string) {
	for _, o := range offers[:min(limit, len(offers))] {
		types = append(types, o.InstanceType)
	}
	return types
}

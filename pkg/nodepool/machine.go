package nodepool

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// size is the machine mark: the request that the pool's types were chosen for.
// While it stands the catalog is not asked again, so the choice sticks.
func (m Machine) size() string {
	if m.CPU == nil {
		return ""
	}
	return fmt.Sprintf("%dc-%dg-%dgpu-%s", *m.CPU, *m.MemoryGiB, m.gpus(), cmp.Or(m.Architecture, AMD64))
}

func (m Machine) gpus() int {
	if m.GPUs == nil {
		return 0
	}
	return *m.GPUs
}

func (m Machine) metBy(o Offer) bool {
	return o.CPU == *m.CPU && int(math.Round(o.MemoryGiB)) == *m.MemoryGiB &&
		o.GPUs == float64(m.gpus()) && o.Architecture == cmp.Or(m.Architecture, AMD64)
}

// keeps reports whether a live pool's type can stay. A type that has left the
// catalog can, unless the pool's mark shows that the request has changed.
func (m Machine) keeps(offers []Offer, instanceType, mark string) bool {
	i := slices.IndexFunc(offers, func(o Offer) bool { return o.InstanceType == instanceType })
	if i < 0 {
		return mark == ""
	}
	return m.metBy(offers[i])
}

// choose returns up to limit types that meet the request and are on sale, cheapest first.
func (m Machine) choose(offers []Offer, limit int) ([]string, error) {
	fitting := filter(offers, m.metBy)
	onSale := filter(fitting, func(o Offer) bool { return o.OnSale })
	names := func(offers []Offer, limit int) []string {
		slices.SortFunc(offers, func(a, b Offer) int {
			return cmp.Or(cmp.Compare(cmp.Or(a.Price, math.Inf(1)), cmp.Or(b.Price, math.Inf(1))), cmp.Compare(a.InstanceType, b.InstanceType))
		})
		var found []string
		for _, o := range offers[:min(limit, len(offers))] {
			found = append(found, o.InstanceType)
		}
		return found
	}
	if len(onSale) > 0 {
		return names(onSale, limit), nil
	}
	var faults Faults
	asked := fmt.Sprintf("%d vCPUs, %d GiB and %d GPUs on %s", *m.CPU, *m.MemoryGiB, m.gpus(), cmp.Or(m.Architecture, AMD64))
	if len(fitting) == 0 {
		faults.Add("machine", "the cloud has no instance type with exactly %s", asked)
	} else {
		faults.Add("machine", "no instance type with %s is on sale in all of the pool's zones with its billing (tried %s)",
			asked, strings.Join(names(fitting, 5), ", "))
	}
	return nil, faults
}

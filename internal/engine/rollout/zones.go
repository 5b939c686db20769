package rollout

import (
	"slices"

	"github.com/nodepools/provider-nodepool/internal/engine/gate"
	"github.com/nodepools/provider-nodepool/internal/engine/plan"
)

// zoneFloors says how many nodes each zone keeps while nodes are being replaced.
func (r *Rollout) zoneFloors(ro roster) map[string]int {
	nodes := plan.Filter(ro.all, func(n gate.Node) bool { return !n.Deleting() })
	switch {
	case ro.replaced == 0:
		return nil
	case r.Current.Pool.SpreadsEvenly:
		return r.evenShares(nodes)
	}
	return lastWithVolumes(nodes)
}

// evenShares gives each zone its share of the size.
func (r *Rollout) evenShares(nodes []gate.Node) map[string]int {
	subnets, subnetsByZone := r.Current.Live.Network.SubnetIDs, map[string]map[string]bool{}
	for _, n := range nodes {
		if slices.Contains(subnets, n.SubnetID) {
			if subnetsByZone[n.Zone] == nil {
				subnetsByZone[n.Zone] = map[string]bool{}
			}
			subnetsByZone[n.Zone][n.SubnetID] = true
		}
	}
	floors := map[string]int{}
	for zone, own := range subnetsByZone {
		// The cloud may spread by zone or by subnet, so a zone can count only on the smaller share.
		share := min(r.Size/len(subnetsByZone), r.Size/len(subnets)*len(own))
		floors[zone] = max(share-r.MaxUnavailable, 0)
	}
	return floors
}

// lastWithVolumes is for a pool whose new nodes come wherever the cloud has them. Its
// nodes may move to another zone, but a pod with a disk can run only in the disk's.
func lastWithVolumes(nodes []gate.Node) map[string]int {
	floors := map[string]int{}
	for _, n := range nodes {
		floors[n.Zone] = 0
	}
	if len(floors) < 2 {
		return nil
	}
	for _, n := range plan.Filter(nodes, func(n gate.Node) bool { return n.Kube.HasVolumes && !n.DrainBegun() }) {
		floors[n.Zone] = 1
	}
	return floors
}

// heldForVolumes returns a leaving node that only its zone's disks keep, if there is one.
func (r *Rollout) heldForVolumes(ro roster) (gate.Node, bool) {
	floors := r.zoneFloors(ro)
	i := slices.IndexFunc(ro.leaving, func(n gate.Node) bool {
		return floors[n.Zone] > 0 && plan.Count(ro.all, func(m gate.Node) bool { return m.Zone == n.Zone && m.TakesPods() }) == 1
	})
	if i < 0 || r.Current.Pool.SpreadsEvenly {
		return gate.Node{}, false
	}
	return ro.leaving[i], true
}

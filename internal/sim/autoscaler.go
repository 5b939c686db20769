package sim

import (
	"github.com/nodepools/provider-nodepool/internal/sim/cce"
	"github.com/nodepools/provider-nodepool/internal/sim/world"
)

// An Autoscaler is TKE's cluster-wide Options, or CCE's add-on with its Version, Status and values.
type Autoscaler = world.Autoscaler

// The seeded version of CCE's autoscaler add-on, and the newest one for the seeded cluster.
const (
	HuaweiAddonVersion  = cce.AddonVersion
	HuaweiAddonVersion2 = cce.AddonVersion2
)

// Autoscaler returns a cluster's autoscaler, which is zero if CCE's add-on is not installed.
func (s *Sim) Autoscaler(clusterID string) Autoscaler {
	w := s.lock()
	defer s.unlock()
	return world.Value(find("cluster", w.Clusters, clusterID).Autoscaler).Copy()
}

// EditAutoscaler changes an installed autoscaler at once and without validation.
// edit runs under the lock and must not call the Sim.
func (s *Sim) EditAutoscaler(clusterID string, edit func(*Autoscaler)) {
	w := s.lock()
	defer s.unlock()
	edit(find("cluster", w.Clusters, clusterID).Autoscaler)
}

package sim

import "github.com/nodepools/provider-nodepool/internal/sim/tke"

// RunPods sets how many pods run on a virtual TKE pool. While any does, only a forced deletion succeeds.
func (s *Sim) RunPods(poolID string, pods int) {
	w := s.lock()
	defer s.unlock()
	tke.RunPods(find("pool", w.Pools, poolID), pods)
}

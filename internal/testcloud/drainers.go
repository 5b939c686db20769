package testcloud

import (
	"context"
	"errors"
	"strings"
	"sync"

	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

// Drainers holds a Workload for each of a simulator's clusters.
type Drainers struct {
	sim *sim.Sim

	mu        sync.Mutex
	workloads map[string]*Workload
}

// NewDrainers returns the simulator's Drainers.
func NewDrainers(s *sim.Sim) *Drainers { return &Drainers{sim: s, workloads: map[string]*Workload{}} }

// Of returns a cluster's Workload.
func (d *Drainers) Of(clusterID string) *Workload {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.workloads[clusterID] == nil {
		d.workloads[clusterID] = NewWorkload(d.sim, clusterID)
	}
	return d.workloads[clusterID]
}

// New stands in for drain.FromKubeconfig. Any text that holds a cluster's id leads to that cluster, as the simulator's kubeconfigs do.
func (d *Drainers) New(kubeconfig []byte, _ nodepool.Drain) (nodepool.Drainer, error) {
	for _, cluster := range d.sim.Clusters() {
		if strings.Contains(string(kubeconfig), cluster.ID) {
			return d.Of(cluster.ID), nil
		}
	}
	return nil, errors.New("kubeconfig: it leads to no simulated cluster")
}

// CheckRights implements [driver.RightsChecker].
func (w *Workload) CheckRights(context.Context) error { return w.Err }

// KubeconfigCall is the vendor's name of the operation that issues a kubeconfig.
func (c Cloud) KubeconfigCall() string {
	return Pick(c, "DescribeClusterKubeconfig", "CreateKubernetesClusterCert")
}

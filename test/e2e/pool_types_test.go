//go:build e2e

package e2e

import (
	"errors"
	"testing"

	"github.com/nodepools/provider-nodepool/apis/v1alpha1"
	"github.com/nodepools/provider-nodepool/internal/testcloud"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

const placedManifest = `
apiVersion: nodepool.crossplane.io/v1alpha1
kind: NodePool
metadata: {name: web, namespace: $site}
spec:
  providerConfigRef: {kind: ClusterProviderConfig, name: $site}
  forProvider:
    clusterID: $cluster
    network: {subnetIDs: [$subnet], securityGroupIDs: [$securityGroup]}
`

func TestNativePool(t *testing.T) {
	t.Parallel()
	s := newSite(t, testcloud.Tencent)
	s.apply(placedManifest + `
    machine: {instanceTypes: [$type]}
    scaling: {replicas: 2}
    login: {keyPair: $keyPair}
    tencent: {type: Native, native: {autoRepair: true}}`)
	id := s.awaitReady("web", 2).Status.AtProvider.ID
	s.wantWrites("CreateNodePool")

	s.patch(s.web(), "spec: {forProvider: {labels: {team: web}, scaling: {replicas: 3}}}")
	s.awaitReady("web", 3)
	s.check("the edit", errors.Join(equal("web", s.live(id).Labels["team"]), equal(3, s.live(id).Active())))

	s.sim.ResetCalls()
	s.patch(s.web(), "spec: {forProvider: {os: tlinux3.1x86_64, tencent: {type: null}}}")
	s.awaitError("os", "a native pool")
	s.patch(s.web(), "spec: {forProvider: {tencent: {type: Regular, native: null}}}")
	s.await("the new type to wait", func() error {
		pool := s.web()
		err := s.get(pool)
		return errors.Join(err, equal(nodepool.StateNeedsNewPool, nodepool.State(pool.GetCondition(v1alpha1.TypeUpToDate).Reason)))
	})
	s.wantWrites()

	s.remove(s.web())
	s.wantPools()
}

func TestVirtualPool(t *testing.T) {
	t.Parallel()
	s := newSite(t, testcloud.Tencent)
	if err := s.tryApply(placedManifest); err == nil {
		t.Error("a regular pool was admitted without a machine")
	}
	s.apply(placedManifest + `    tencent: {type: Virtual}`)
	id := s.awaitReady("web", 0).Status.AtProvider.ID
	s.wantWrites("CreateClusterVirtualNodePool")

	s.sim.RunPods(id, 1)
	s.delete(s.web())
	s.awaitError("pods still run")
	s.wantPools(id)

	// An edit makes the provider try again at once.
	s.sim.RunPods(id, 0)
	s.patch(s.web(), "spec: {forProvider: {deletionProtection: false}}")
	s.awaitGone(s.web())
	s.wantPools()
}

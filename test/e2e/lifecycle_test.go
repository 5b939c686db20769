//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"testing"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/nodepools/provider-nodepool/apis/v1alpha1"
	"github.com/nodepools/provider-nodepool/internal/engine/marks"
	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

const typicalManifest = `
apiVersion: nodepool.crossplane.io/v1alpha1
kind: NodePool
metadata: {name: web, namespace: $site}
spec:
  providerConfigRef: {kind: ClusterProviderConfig, name: $site}
  forProvider:
    clusterID: $cluster
    machine:
      instanceTypes: [$largeType]
    network:
      subnetIDs: [$subnet]
      securityGroupIDs: [$securityGroup]
    runtime: {name: containerd}
    login: {keyPair: $keyPair}
    systemDisk: {type: Fast, sizeGiB: 50}
    dataDisks:
      - {type: Balanced, sizeGiB: 100, usage: Runtime}
      - {type: Standard, sizeGiB: 200, mountPath: /data}
    labels: {team: web}
    taints: [{key: dedicated, value: web, effect: NoSchedule}]
    tags: {env: prod}
    scripts: {postInstall: "echo ready"}
    scaling:
      autoscaling: {min: 2, max: 10}
`

func TestCreateEditDelete(t *testing.T) {
	onEachCloud(t, func(_ *testing.T, s *site) {
		s.apply(typicalManifest)
		pool := s.awaitReady("web", 2)
		id := pool.Status.AtProvider.ID
		s.check("external name", equal(id, pool.Annotations[v1alpha1.AnnotationExternalName]))
		s.check("generation", equal(1, pool.Generation))
		s.wantWrites(s.CreateCall)
		live := s.live(id)
		want := sim.PoolSettings{
			Name: "web", Autoscaling: true, Min: 2, Max: 10, OS: live.OS, Runtime: "containerd",
			Labels: map[string]string{"team": "web"}, Tags: map[string]string{"env": "prod"},
			Taints: []sim.Taint{{Key: "dedicated", Value: "web", Effect: "NoSchedule"}},
		}
		s.check("the new pool", errors.Join(equal(want, live.PoolSettings), equal([]string{s.LargeType}, live.InstanceTypes), equal(2, live.Active())))
		s.awaitEvent("CreatedExternalResource")

		s.sim.Resize(id, 7)
		s.awaitReady("web", 7)
		s.awaitRow(v1alpha1.GroupVersion.WithResource("nodepools"), map[string]string{
			"NAME": "web", "SYNCED": "True", "READY": "True", "CLOUD": string(s.Name),
			"DESIRED": "7", "READY-NODES": "7", "OUTDATED": "0", "STATE": "UpToDate",
		})

		s.patch(s.web(), "spec: {forProvider: {labels: {team: null, tier: front}, taints: null, scaling: {autoscaling: {max: 12}}}}")
		s.awaitReady("web", 7)
		want.Max, want.Labels, want.Taints = 12, map[string]string{"tier": "front"}, nil
		s.check("the edited pool", equal(want, s.live(id).PoolSettings))
		s.check("nodes removed", equal(0, len(s.sim.Removals())))
		s.awaitEvent("UpdatedExternalResource")

		s.remove(s.web())
		s.wantNothingBilling()
		s.awaitEvent("DeletedExternalResource")
		s.awaitEvent("Draining", "7 nodes")
	})
}

func TestChangesInTheCloudAreRepaired(t *testing.T) {
	onEachCloud(t, func(_ *testing.T, s *site) {
		id := s.createWeb()
		want := s.live(id).PoolSettings
		s.sim.EditPool(id, func(p *sim.PoolEdit) {
			p.Labels["team"], p.Labels["stray"] = "other", "yes"
			p.Taints = []sim.Taint{{Key: "stray", Value: "yes", Effect: "NoSchedule"}}
		})
		s.sim.Resize(id, 1)
		s.await("the repair", func() error {
			live := s.live(id)
			return errors.Join(equal(want, live.PoolSettings), equal(2, live.Active()))
		})
		s.awaitReady("web", 2)

		s.sim.DeletePool(id)
		// The pool is so young that a list without it might only be late.
		s.awaitWithin(marks.SettleWindow+patience, "a new pool", func() error { return equal(1, len(s.sim.Pools(s.ClusterID))) })
		again := s.sim.Pools(s.ClusterID)[0].ID
		s.await("its id", func() error {
			return equal(again, s.awaitReady("web", 2).Annotations[v1alpha1.AnnotationExternalName])
		})
		s.wantPools(again)
	})
}

func TestScaleSubresource(t *testing.T) {
	onEachCloud(t, func(t *testing.T, s *site) {
		id := s.createWeb()
		scales := s.stack.Client.SubResource("scale")
		for _, size := range []int32{4, 0} {
			scale := &autoscalingv1.Scale{ObjectMeta: s.web().ObjectMeta, Spec: autoscalingv1.ScaleSpec{Replicas: size}}
			must(t, scales.Update(t.Context(), s.web(), client.WithSubResourceBody(scale)))
			s.awaitReady("web", int(size))
			s.check("nodes in the cloud", equal(int(size), s.live(id).Active()))
			scale = &autoscalingv1.Scale{}
			must(t, scales.Get(t.Context(), s.web(), scale))
			s.check("the scale's spec and status", equal([]int32{size, size}, []int32{scale.Spec.Replicas, scale.Status.Replicas}))
		}
	})
}

func TestAChangeThatSparesRunningNodesCountsThemOutdated(t *testing.T) {
	onEachCloud(t, func(_ *testing.T, s *site) {
		s.apply(poolManifest + "    os: " + s.OS)
		s.awaitReady("web", 2)
		s.patch(s.web(), "spec: {forProvider: {os: "+s.OtherOS+"}}")
		s.awaitRow(v1alpha1.GroupVersion.WithResource("nodepools"), map[string]string{"READY": "True", "OUTDATED": "2", "STATE": "NodesOutdated"})
		s.awaitEvent("NodesOutdated", "2 nodes")
		s.check("nodes removed", equal(0, len(s.sim.Removals())))
	})
}

func TestObservingNeverWrites(t *testing.T) {
	onEachCloud(t, func(_ *testing.T, s *site) {
		var ids []string
		for i, name := range []string{"a", "b", "c"} {
			ids = append(ids, s.sim.AddPool(s.ClusterID, sim.ConsolePool{Name: name, Size: 1 + i}))
		}
		s.allowAdoption()
		s.apply(fmt.Sprintf(observerManifest, ids[0]))
		s.check("the observed pool", equal("a", s.awaitReady("web", 1).Status.AtProvider.Name))
		s.awaitPolls(2)
		s.remove(s.web())
		s.wantWrites()
		s.wantPools(ids...)
	})
}

func TestManagingAnObservedPoolCostsOneWrite(t *testing.T) {
	onEachCloud(t, func(t *testing.T, s *site) {
		id := s.sim.AddPool(s.ClusterID, sim.ConsolePool{Name: "web", Size: 2, Labels: map[string]string{"team": "web"}, Unmodelled: true})
		before := s.live(id)
		s.allowAdoption()
		s.apply(fmt.Sprintf(observerManifest, id))
		s.awaitReady("web", 2)
		s.wantWrites()

		// This is the spec that `nodepoolctl import` would write.
		exported, err := nodepool.NewClient(s.Driver(t, s.sim), nodepool.Options{}).Export(t.Context(), s.ClusterID)
		must(t, err)
		s.patch(s.web(), `spec: {managementPolicies: ["*"], forProvider: `+encode(t, exported[0].Spec)+"}")
		if s.awaitReady("web", 2).Status.AtProvider.Mark == "" {
			s.check("the mark", errors.New("there is none"))
		}
		s.awaitPolls(2)
		s.wantWrites(s.UpdateCall)
		after := s.live(id).PoolSettings
		delete(after.Labels, nodepool.MarkPrefix+"protected")
		s.check("the adopted pool", equal(before.PoolSettings, after))

		s.awaitRefusal(s.web(), "deletion protection is on")
		s.patch(s.web(), `spec: {forProvider: {deletionProtection: false}}`)
		s.remove(s.web())
		s.wantPools()
	})
}

func TestAnOrphanedPoolStaysAndCanBeTakenBack(t *testing.T) {
	onEachCloud(t, func(_ *testing.T, s *site) {
		id := s.createWeb()
		s.patch(s.web(), "spec: {managementPolicies: [Observe, Create, Update]}")
		s.remove(s.web())
		s.wantPools(id)

		s.check("the pool of the new object", equal(id, s.createWeb()))
		s.wantWrites(s.CreateCall)
	})
}

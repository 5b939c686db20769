//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/internal/testcloud"
)

const protectedPoolManifest = poolManifest + "    deletionProtection: true\n"

// awaitRefusal waits until admission refuses the object's deletion, for a reason that has all the parts.
func (s *site) awaitRefusal(object client.Object, parts ...string) {
	s.t.Helper()
	s.await("the deletion of "+object.GetName()+" to be refused", func() error {
		err := s.stack.Client.Delete(s.t.Context(), object, client.DryRunAll)
		return errors.Join(equal(true, apierrors.IsForbidden(err)), contains(fmt.Sprint(err), parts...))
	})
}

// removeOnceAdmitted deletes an object as soon as admission lets it, and waits for the NodePools to go.
func (s *site) removeOnceAdmitted(object client.Object) {
	s.t.Helper()
	s.await("the deletion to be admitted", func() error { return s.stack.Client.Delete(s.t.Context(), object) })
	s.awaitNoObjects()
}

// asCrossplane returns a client whose deletions get past the guard, which has to let Crossplane through.
func asCrossplane(t *testing.T) client.Client {
	t.Helper()
	config := rest.CopyConfig(shared.Config)
	config.Impersonate = rest.ImpersonationConfig{UserName: "system:serviceaccount:crossplane-system:crossplane", Groups: []string{"system:masters"}}
	crossplane, err := client.New(config, client.Options{Scheme: shared.Client.Scheme(), Mapper: shared.Client.RESTMapper(), Log: klog.Background()})
	must(t, err)
	return crossplane
}

func TestAProtectedNodePoolSurvivesItsDeletion(t *testing.T) {
	onEachCloud(t, func(t *testing.T, s *site) {
		s.apply(protectedPoolManifest)
		id := s.awaitReady("web", 2).Status.AtProvider.ID
		s.awaitRefusal(s.web(), "keep its pool", "managementPolicies", "deletionProtection to false")

		must(t, asCrossplane(t).Delete(t.Context(), s.web()))
		s.awaitGone(s.web())
		s.awaitEvent("LeftRunning", "deletion protection is on", "again to take it back")
		// This spec does not mention protection, so it is the pool's own that holds.
		s.check("the pool of the new object", equal(id, s.createWeb()))
		s.awaitRefusal(s.web(), "deletion protection is on")
		s.wantWrites(s.CreateCall)

		s.patch(s.web(), "spec: {managementPolicies: [Observe]}")
		s.remove(s.web())
		s.wantPools(id)
	})
}

func TestAProtectedClaimSurvivesItsDeletion(t *testing.T) {
	t.Parallel()
	for kind, cloud := range map[string]testcloud.Cloud{claimKind: testcloud.Tencent, workerPoolKind: testcloud.Huawei} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, cloud)
			claim, manifest := s.platform(kind, "web"), strings.Replace(claimManifest, claimKind, kind, 1)
			s.patch(s.description(), "data: {forProvider: {deletionProtection: true}}")
			s.apply(manifest)
			s.awaitFulfilled(kind, "Available")
			pool := s.objects()[0]
			s.awaitRefusal(claim, "cluster "+s.name, "annotate NodePool "+pool.Name)
			s.awaitRefusal(s.pool(pool.Name), "edit the claim")

			// The claim is applied again at once, while its old NodePool may still be there.
			must(t, asCrossplane(t).Delete(t.Context(), claim))
			s.awaitGone(claim)
			s.apply(manifest)
			s.awaitEvent("LeftRunning")
			s.await("a new NodePool", func() error {
				now := s.pool(pool.Name)
				return errors.Join(s.get(now), equal(false, now.UID == pool.UID))
			})
			s.check("the new claim's pool", equal(pool.Status.AtProvider.ID, s.awaitReady(pool.Name, 2).Status.AtProvider.ID))
			s.awaitFulfilled(kind, "Available")
			s.wantWrites(s.CreateCall)

			s.patch(s.pool(pool.Name), `metadata: {annotations: {platform.nodepool.crossplane.io/unprotect: "true"}}`)
			s.removeOnceAdmitted(claim)
			s.wantNothingBilling()
		})
	}
}

func TestAClaimProtectsItself(t *testing.T) {
	t.Parallel()
	from, to := newSite(t, testcloud.Tencent), newSite(t, testcloud.Huawei)
	claim := from.platform(claimKind, "web")
	from.apply(claimManifest + "  deletionProtection: true\n")
	from.awaitRefusal(claim, "spec.deletionProtection to false")
	from.awaitClaimedPool()

	// The old pool is emptied and deleted, and the new pool stays protected when the field goes.
	from.patch(claim, "spec: {cluster: "+to.name+"}")
	to.await("the new nodes", func() error { return equal(2, to.activeNodes()) })
	from.await("the old NodePool to go", func() error { return equal(1, len(from.objects())) })
	from.patch(claim, "spec: {deletionProtection: null}")
	from.await("the NodePool to lose the field", func() error { return equal(nil, from.objects()[0].Spec.ForProvider.DeletionProtection) })
	from.awaitRefusal(claim, "cluster "+to.name)

	from.patch(claim, "spec: {deletionProtection: false}")
	from.removeOnceAdmitted(claim)
	to.wantNothingBilling()
	from.wantNothingBilling()
}

func TestDeletingANamespaceLeavesItsProtectedPools(t *testing.T) {
	onEachCloud(t, func(_ *testing.T, s *site) {
		adopted := s.sim.AddPool(s.ClusterID, sim.ConsolePool{Name: "web", Size: 2, Labels: map[string]string{"team": "web"}})
		s.allowAdoption()
		applyAll := func() {
			s.apply(strings.Replace(poolManifest, "namespace: $site", "namespace: $site, annotations: {crossplane.io/external-name: "+adopted+"}", 1))
			s.apply(claimManifest + "  deletionProtection: true\n")
			s.awaitFulfilled(claimKind, "Available")
			s.awaitRefusal(s.web(), "deletion protection is on")
		}
		applyAll()
		s.awaitPolls(1)
		s.sim.ResetCalls()

		s.remove(s.namespace())
		s.apply("{apiVersion: v1, kind: Namespace, metadata: {name: $site}}")
		applyAll()
		s.wantWrites()
		s.check("running nodes", equal(4, s.activeNodes()))
	})
}

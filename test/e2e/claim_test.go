//go:build e2e

package e2e

import (
	"errors"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

var claims = platformAPI.WithResource("nodepoolclaims")

// awaitFulfilled waits for the reason of a claim's Fulfilled condition, and for parts of its message.
func (s *site) awaitFulfilled(kind, reason string, parts ...string) {
	s.t.Helper()
	s.await("the claim to be "+reason, func() error {
		object := s.platform(kind, "web")
		if err := s.get(object); err != nil {
			return err
		}
		var claim struct {
			Status struct {
				Conditions []metav1.Condition `json:"conditions"`
			} `json:"status"`
		}
		must(s.t, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &claim))
		fulfilled := meta.FindStatusCondition(claim.Status.Conditions, "Fulfilled")
		if fulfilled == nil {
			return errors.New("it has no Fulfilled condition")
		}
		return errors.Join(equal(reason, fulfilled.Reason), contains(fulfilled.Message, parts...))
	})
}

// awaitClaimedPool waits for the claim of claimManifest, and returns the id of its pool.
func (s *site) awaitClaimedPool() string {
	s.t.Helper()
	s.awaitRow(claims, map[string]string{"READY": "True", "STATUS": "Available", "CLUSTERS": s.name, "DESIRED": "2", "READY-NODES": "2"})
	return s.awaitReady(s.objects()[0].Name, 2).Status.AtProvider.ID
}

func TestAClaimBecomesAPool(t *testing.T) {
	t.Parallel()
	for kind, resource := range map[string]string{claimKind: "nodepoolclaims", workerPoolKind: "workerpools"} {
		t.Run(kind, func(t *testing.T) {
			onEachCloud(t, func(_ *testing.T, s *site) {
				awaitNodes := func(count string) {
					s.awaitRow(platformAPI.WithResource(resource), map[string]string{
						"SYNCED": "True", "READY": "True", "STATUS": "Available", "CLUSTERS": s.name,
						"DESIRED": count, "READY-NODES": count, "OUTDATED": "0",
					})
				}
				s.apply(strings.Replace(claimManifest, claimKind, kind, 1))
				awaitNodes("2")
				s.wantWrites(s.CreateCall)

				s.patch(s.platform(kind, "web"), "spec: {scaling: {replicas: 3}, labels: {tier: front}}")
				awaitNodes("3")
				live := s.live(s.awaitReady(s.objects()[0].Name, 3).Status.AtProvider.ID)
				s.check("the pool", errors.Join(equal(3, live.Active()), equal(map[string]string{"team": "web", "tier": "front"}, live.Labels)))

				s.remove(s.platform(kind, "web"))
				s.awaitNoObjects()
				s.wantNothingBilling()
			})
		})
	}
}

func TestAClaimSaysWhyItHasNoNodes(t *testing.T) {
	onEachCloud(t, func(_ *testing.T, s *site) {
		s.apply(strings.Replace(claimManifest, "cluster: $site", "cluster: nowhere", 1))
		s.awaitFulfilled(claimKind, "Refused", "nowhere")
		s.check("NodePools", equal(0, len(s.objects())))

		s.sim.LimitStock(s.Type, 0)
		s.apply(strings.Replace(claimManifest, "{cpu: 4, memoryGiB: 8}", "{instanceTypes: [$type]}", 1))
		s.awaitFulfilled(claimKind, "Shortage", "0 of 2 nodes", "Stock")
		s.awaitRow(claims, map[string]string{"READY": "False", "DESIRED": "2", "READY-NODES": "0", "STATUS": "Shortage"})

		s.sim.RestoreStock(s.Type)
		s.wantPools(s.awaitClaimedPool())

		s.sim.RevokeKey(s.key.ID)
		s.awaitFulfilled(claimKind, "PoolError", "credentials refused")
		s.sim.AddKey(s.key)
	})
}

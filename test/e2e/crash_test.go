//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodepools/provider-nodepool/apis/v1alpha1"
	"github.com/nodepools/provider-nodepool/cluster/plane"
	"github.com/nodepools/provider-nodepool/internal/sim"
)

// listLag outlasts a restart, so that the new process starts without seeing the pool.
const listLag = 8 * time.Second

// holdReplies withholds every reply from the next call of the operation on,
// which the cloud still applies, until the caller leaves.
func (s *site) holdReplies(operation string) {
	before := s.count(operation)
	s.beforeReply.Store(new(func(r *http.Request) {
		if s.count(operation) > before {
			<-r.Context().Done()
		}
	}))
}

func (s *site) releaseReplies() { s.beforeReply.Store(nil) }

func (s *site) awaitCall(operation string) {
	s.t.Helper()
	s.await("the call "+operation, func() error { return equal(true, s.count(operation) > 0) })
}

// wantOnePool checks that a single create has given the object its pool.
func (s *site) wantOnePool() {
	s.t.Helper()
	pool := s.awaitReady("web", 2)
	s.wantPools(pool.Annotations[v1alpha1.AnnotationExternalName])
	s.wantWrites(s.CreateCall)
}

func TestKilledMidCreateAndMidDelete(t *testing.T) {
	held, lost := bothSites(t), bothSites(t)
	all := slices.Concat(held, lost)
	for _, s := range held {
		s.holdReplies(s.CreateCall)
	}
	for _, s := range lost {
		s.sim.Intercept(sim.Once(s.CreateCall, sim.Fault{Kind: sim.LoseReply}))
	}
	killDuring := func(operation func(*site) string) {
		for _, s := range all {
			s.awaitCall(operation(s))
		}
		withoutProvider(t, func() {
			for _, s := range all {
				s.releaseReplies()
			}
		})
	}

	for _, s := range all {
		s.sim.SetListLag(listLag)
		s.apply(poolManifest)
	}
	killDuring(func(s *site) string { return s.CreateCall })
	for _, s := range all {
		s.wantOnePool()
	}

	for _, s := range all {
		s.holdReplies(s.DeleteCall)
		s.delete(s.web())
	}
	killDuring(func(s *site) string { return s.DeleteCall })
	for _, s := range all {
		s.awaitGone(s.web())
		s.wantNothingBilling()
	}
}

func TestAStandbyTakesOverMidCreate(t *testing.T) {
	sites := bothSites(t)
	withoutProvider(t, func() {
		start := func(name string) *plane.Provider {
			replica, err := shared.StartProvider(t.Context(), name+"-"+sites[0].name, providerArgs...)
			must(t, err)
			return replica
		}
		leader := start("leader")
		defer leader.Kill()
		lease := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: plane.Namespace, Name: "crossplane-leader-election-provider-nodepool"}}
		sites[0].await("a leader", func() error { return equal(true, hasReconciled(t, leader)) })
		standby := start("standby")
		defer standby.Kill()

		for _, s := range sites {
			s.holdReplies(s.CreateCall)
			s.apply(poolManifest)
		}
		for _, s := range sites {
			s.awaitCall(s.CreateCall)
		}
		if hasReconciled(t, standby) {
			t.Errorf("the standby worked while the leader lived\n%s", standby.Tail())
		}
		leader.Kill()
		for _, s := range sites {
			s.releaseReplies()
		}
		for _, s := range sites {
			s.wantOnePool()
		}
		if err := standby.Terminate(t.Context()); err != nil {
			t.Errorf("stopping on SIGTERM: %v", err)
		}
		must(t, sites[0].get(lease))
		sites[0].check("the lease's holder after a clean stop", equal("", *lease.Spec.HolderIdentity))
	})
}

func hasReconciled(t *testing.T, replica *plane.Provider) bool {
	log, err := os.ReadFile(replica.LogFile)
	must(t, err)
	return strings.Contains(string(log), `"Reconciling"`)
}

func TestRestoreIntoAnEmptyControlPlane(t *testing.T) {
	fromBackup, fromGit := bothSites(t), bothSites(t)
	for i := range fromBackup {
		fromBackup[i].apply(poolManifest)
		fromGit[i].apply(claimManifest)
	}
	ids, backups := map[*site]string{}, map[*site]*v1alpha1.NodePool{}
	for _, s := range fromBackup {
		pool := s.awaitReady("web", 2)
		// A backup tool keeps annotations and finalizers, and drops the status and the UID.
		ids[s], backups[s] = pool.Status.AtProvider.ID, s.web()
		backups[s].Annotations, backups[s].Finalizers, backups[s].Spec = pool.Annotations, pool.Finalizers, pool.Spec
	}
	for _, s := range fromGit {
		ids[s] = s.awaitClaimedPool()
	}

	withoutProvider(t, func() {
		empty, err := startStack(t.Context(), filepath.Join(shared.Dir, "restored"))
		must(t, err)
		defer empty.Stop()
		defer func() {
			for s := range ids {
				if t.Failed() {
					s.report()
				}
				s.stack = shared
			}
		}()
		for s := range ids {
			s.stack = empty
			s.sim.ResetCalls()
			s.install()
		}
		for _, s := range fromBackup {
			must(t, empty.Client.Create(t.Context(), backups[s]))
		}
		for _, s := range fromGit {
			s.apply(claimManifest)
		}

		for _, s := range fromBackup {
			s.check("the restored object's pool", equal(ids[s], s.awaitReady("web", 2).Status.AtProvider.ID))
		}
		for _, s := range fromGit {
			s.check("the claim's pool", equal(ids[s], s.awaitClaimedPool()))
		}
		for s, id := range ids {
			s.check("the number of writes, with the bid", equal(1, len(s.writes())))
			s.wantPools(id)
		}

		// The first control plane was only down, and answers the bids.
		must(t, shared.Provider.Start())
		defer shared.Provider.Kill()
		for _, s := range fromBackup {
			s.patch(s.web(), "spec: {forProvider: {scaling: {replicas: 1}}}")
			s.awaitError("another control plane")
			s.remove(s.web())
		}
		for _, s := range fromGit {
			s.await("the claim's NodePool to yield", func() error {
				return contains(fmt.Sprint(s.objects()[0].Status.Conditions), "Conflict", "another control plane")
			})
		}
		for s, id := range ids {
			s.check("the number of writes, with the answer", equal(2, len(s.writes())))
			s.check("the removed nodes", equal(0, len(s.sim.Removals())))
			s.wantPools(id)
		}
	})
}

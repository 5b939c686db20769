package nodepool

import (
	"strings"
	"testing"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodepools/provider-nodepool/apis/v1alpha1"
	"github.com/nodepools/provider-nodepool/internal/controller/looptest"
	"github.com/nodepools/provider-nodepool/internal/engine/marks"
	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

// takeover is the wait for an answer, with time for the writes around it.
const takeover = 12 * time.Minute

func sized(n int) func(*v1alpha1.NodePool) {
	return func(p *v1alpha1.NodePool) { p.Spec.ForProvider.Scaling = nodepool.Scaling{Replicas: &n} }
}

// arrivals are the ways in which a second plane gets the first one's object, here with 1 replica.
var arrivals = map[string]func(second *world, backup *v1alpha1.NodePool){
	"FromGit": func(second *world, _ *v1alpha1.NodePool) { second.create(sized(1)) },
	"FromABackup": func(second *world, backup *v1alpha1.NodePool) {
		second.Restore(backup, func(p *v1alpha1.NodePool) { p.Spec = *backup.Spec.DeepCopy(); sized(1)(p) })
	},
}

// eachArrival gives a first plane 6 nodes, under this release or an earlier one, and starts a second plane.
func eachArrival(t *testing.T, test func(first, second *world)) {
	for name, arrive := range arrivals {
		for release, earlier := range map[string]bool{"ThisRelease": false, "AnEarlierRelease": true} {
			t.Run(name+"/"+release, func(t *testing.T) {
				eachWorld(t, func(first *world) {
					first.create(sized(6))
					if first.settle(); earlier {
						first.forgetPlanes()
					}
					first.Sim.ResetCalls()
					second := &world{first.Another("second")}
					arrive(second, first.Object())
					test(first, second)
				})
			})
		}
	}
}

// forgetPlanes leaves the mark and the record as a release that knew no planes wrote them, and restarts the provider.
func (w *world) forgetPlanes() {
	status := w.Object().Status.AtProvider
	w.Sim.EditPool(status.ID, func(e *sim.PoolEdit) { e.Labels[nodepool.OwnerLabel] = status.Mark })
	w.Edit(func(p *v1alpha1.NodePool) {
		before, _, found := strings.Cut(p.Annotations[v1alpha1.AnnotationRecord], `,"plane":`)
		if p.Annotations[v1alpha1.AnnotationRecord] = before + "}"; !found {
			w.Fatalf("the record names no plane: %s", before)
		}
	})
	w.Restart()
}

func (w *world) wantNodes(active, removed int) {
	w.Helper()
	if got, gone := w.wantPools(1)[0].Active(), len(w.Sim.Removals()); got != active || gone != removed {
		w.Errorf("got %d nodes after %d removals, want %d after %d", got, gone, active, removed)
	}
}

func (w *world) wantRival() {
	w.Helper()
	w.WantCondition(v1alpha1.TypeUpToDate, corev1.ConditionFalse, "Conflict", "another control plane", "ownerID", v1alpha1.AnnotationRecord)
	w.WantCondition(xpv2.TypeReady, corev1.ConditionFalse, "another control plane")
	w.WantCondition(xpv2.TypeSynced, corev1.ConditionFalse, "another control plane")
}

func together(d time.Duration, a, b *world) { looptest.Together(d, a.poolWorld, b.poolWorld) }

func TestASecondPlaneRemovesNothing(t *testing.T) {
	eachArrival(t, func(first, second *world) {
		second.Edit(func(p *v1alpha1.NodePool) { p.Spec.ForProvider.OS = second.Cloud.OtherOS })
		together(2*takeover, first, second)
		second.wantRival()
		first.WantWrites(2) // The bid and its refusal.
		if mark := first.settle().Status.AtProvider.Mark; mark != (nodepool.Owner{Namespace: "team-a", Name: "web"}).Hash()+"-1" {
			first.Errorf("the status shows the mark %s", mark)
		}

		first.Restart()
		second.Restart()
		first.Edit(sized(7))
		together(poll/2, first, second)
		first.wantNodes(7, 0)
		first.Sim.ResetCalls()
		together(takeover, first, second)
		second.Delete()
		second.WantGone()
		first.WantWrites(0)
		first.wantNodes(7, 0)
	})
}

func TestASecondPlaneThatIsDeletedAtOnceLeavesThePool(t *testing.T) {
	eachArrival(t, func(first, second *world) {
		second.Must(second.Pass())
		second.Delete()
		if together(takeover, first, second); !second.Gone() {
			second.Errorf("the object is still there: %+v", second.Object())
		}
		first.wantNodes(6, 0)
	})
}

func TestASecondPlaneRemovesNothingWhileReadsLag(t *testing.T) {
	eachArrival(t, func(first, second *world) {
		first.Sim.SetListLag(marks.SettleWindow)
		together(2*takeover, first, second)
		second.wantRival()
		first.wantNodes(6, 0)
	})
}

func TestARestoreTakesOverUnaided(t *testing.T) {
	eachArrival(t, func(first, second *world) {
		second.Work(takeover / 2)
		second.WantCondition(v1alpha1.TypeUpToDate, corev1.ConditionFalse, "Updating", "10m0s")
		second.wantNodes(6, 0)
		second.Restart()
		second.Work(takeover / 2)
		second.settle()
		second.wantNodes(1, 5)

		// The first plane is the newcomer if it comes back.
		together(takeover, first, second)
		first.wantRival()
		second.wantNodes(1, 5)
	})
}

func TestARestoredObjectThatIsDeletedTakesItsPoolWithIt(t *testing.T) {
	eachArrival(t, func(_, second *world) {
		second.Must(second.Pass())
		second.Delete()
		second.Work(takeover)
		second.WantGone()
		second.wantPools(0)
	})
}

// refusedPair returns a second plane that wants 1 of the first one's 6 nodes, and has been refused.
func refusedPair(first *world) *world {
	first.create(sized(6))
	first.settle()
	second := &world{first.Another("second")}
	second.create(sized(1))
	together(3*poll, first, second)
	second.wantRival()
	first.Sim.ResetCalls()
	return second
}

func TestARefusedPlaneNeverTakesOverUnasked(t *testing.T) {
	eachWorld(t, func(first *world) {
		second := refusedPair(first)
		second.Work(marks.BidInterval + 2*takeover)
		second.wantRival()
		first.WantWrites(0)
	})
}

func TestPausingTheFirstPlaneHandsThePoolOver(t *testing.T) {
	eachWorld(t, func(first *world) {
		second := refusedPair(first)
		first.Edit(func(p *v1alpha1.NodePool) { p.Annotations[meta.AnnotationKeyReconciliationPaused] = "true" })
		second.Edit(func(p *v1alpha1.NodePool) { delete(p.Annotations, v1alpha1.AnnotationRecord) })
		together(takeover, first, second)
		second.settle()
		second.wantNodes(1, 5)
	})
}

func TestALostPoolIsMadeAgainByItsHolderAlone(t *testing.T) {
	eachWorld(t, func(first *world) {
		second := refusedPair(first)
		first.Sim.DeletePool(first.Object().Status.AtProvider.ID)
		second.Work(3 * poll)
		together(2*takeover, first, second)
		second.wantRival()
		first.wantNodes(6, 6)
	})
}

func TestAnUpgradeWritesNothingAndDelaysNoEdit(t *testing.T) {
	eachWorld(t, func(w *world) {
		w.create(sized(6))
		w.settle()
		w.forgetPlanes()
		w.Sim.ResetCalls()
		w.Work(takeover)
		w.WantWrites(0)
		w.Edit(sized(4))
		w.Work(poll / 2)
		w.wantNodes(4, 2)
	})
}

func TestPlanesThatFoughtBeforeAnUpgradeStop(t *testing.T) {
	eachWorld(t, func(first *world) {
		second := refusedPair(first)
		first.forgetPlanes()
		second.forgetPlanes()
		together(2*takeover, first, second)
		first.wantRival()
		second.wantNodes(1, 5)
	})
}

func TestAnObjectMadeAnewInTheSamePlaneNeedsNoBid(t *testing.T) {
	eachWorld(t, func(w *world) {
		w.create(nil)
		w.settle()
		w.Lose()
		w.Sim.ResetCalls()
		w.create(func(p *v1alpha1.NodePool) { p.Spec.ForProvider.Labels = nodepool.Labels{"team": "web"} })
		w.settle()
		w.WantWrites(1)
	})
}

func TestPlanesWithoutAnIdentityGoByTheirObjects(t *testing.T) {
	eachWorld(t, func(w *world) {
		first, second := &world{w.Another("")}, &world{w.Another("")}
		first.create(sized(6))
		first.settle()
		second.create(sized(1))
		together(takeover, first, second)
		second.wantRival()
		first.wantNodes(6, 0)
	})
}

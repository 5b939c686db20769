package autoscaler

import (
	"encoding/json"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodepools/provider-nodepool/apis/v1alpha1"
	"github.com/nodepools/provider-nodepool/internal/controller/looptest"
	"github.com/nodepools/provider-nodepool/internal/engine/marks"
	"github.com/nodepools/provider-nodepool/internal/sim"
)

func TestASecondPlaneGivesWay(t *testing.T) {
	looptest.Each(t, Kind, func(first *world) {
		first.Trust(first.Key.Namespace)
		create(first, unneeded(30))
		first.Work(10 * poll)
		first.WantWrites(1)
		second := first.Another("second")
		second.Trust(second.Key.Namespace)
		create(second, unneeded(5))
		wantPeace := func(after time.Duration, mostWrites int) {
			t.Helper()
			looptest.Together(after, first, second)
			second.WantCondition(v1alpha1.TypeUpToDate, corev1.ConditionFalse, "Conflict", "another control plane")
			if writes := len(first.Sim.Writes()); writes > mostWrites {
				t.Errorf("got %d cloud writes, want at most %d", writes, mostWrites)
			}
			if first.Sim.ResetCalls(); !first.Settled() || liveUnneeded(first) != "30" {
				t.Errorf("the option is %s, and the first plane has %+v", liveUnneeded(first), first.Object().Status)
			}
		}
		wantPeace(20*poll, 8)
		second.Restart()
		wantPeace(20*poll, 0)
		wantPeace(marks.BidInterval, 4)

		second.Edit(unneeded(30))
		second.Settle()
	})
}

func TestOccasionalDriftIsNoConflict(t *testing.T) {
	looptest.Each(t, Kind, func(w *world) {
		w.Trust(w.Key.Namespace)
		create(w, unneeded(5))
		for range 14 {
			w.Work(10 * poll)
			w.Sim.EditAutoscaler(w.Cloud.ClusterID, func(a *sim.Autoscaler) { a.Options[w.Cloud.UnneededOption()] = json.RawMessage("9") })
		}
		w.Settle()
		w.WantWrites(15)
	})
}

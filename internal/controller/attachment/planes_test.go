package attachment

import (
	"testing"
	"time"

	"github.com/nodepools/provider-nodepool/internal/controller/looptest"
)

// takeover is the wait for an answer, with time for the writes around it.
const takeover = 23 * time.Minute

// eachArrival attaches a server in a first plane, and gives a second plane the same object.
func eachArrival(t *testing.T, test func(first, second *world)) {
	for name, arrive := range map[string]func(*world, object){
		"FromGit":     func(second *world, _ object) { create(second) },
		"FromABackup": func(second *world, backup object) { second.Restore(backup, func(a object) { a.Spec = backup.Spec }) },
	} {
		t.Run(name, func(t *testing.T) {
			looptest.Each(t, Kind, func(first *world) {
				first.Trust(first.Key.Namespace)
				create(first)
				second := first.Another("second")
				second.Trust(second.Key.Namespace)
				arrive(second, first.Settle())
				looptest.Together(3*poll, first, second)
				first.WantWrites(tagAndAttach)
				test(first, second)
			})
		})
	}
}

func TestASecondPlaneDetachesNothing(t *testing.T) {
	eachArrival(t, func(first, second *world) {
		second.Delete()
		looptest.Together(takeover, first, second)
		if s := server(first); !second.Gone() || s.NodeID == "" || s.Attaches != 1 {
			t.Errorf("got %+v, want the object gone and the server left alone", s)
		}
		first.WantWrites(2) // The bid and its refusal.

		first.Settle()
		first.Delete()
		if first.WantGone(); server(first).NodeID != "" {
			t.Error("the plane that attached the server did not detach it")
		}
	})
}

func TestARestoredObjectDetachesOnceNobodyObjects(t *testing.T) {
	eachArrival(t, func(_, second *world) {
		second.Delete()
		if second.Work(takeover / 2); server(second).NodeID == "" {
			t.Error("the server was detached before the first plane could object")
		}
		second.Work(takeover / 2)
		if second.WantGone(); server(second).NodeID != "" {
			t.Error("the server is still a node")
		}
	})
}

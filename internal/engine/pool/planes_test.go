package pool

import (
	"testing"
	"time"

	"github.com/nodepools/provider-nodepool/internal/engine/marks"
	"github.com/nodepools/provider-nodepool/internal/engine/plan"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

// inPlane makes the request plane b's, for 1 of the 3 nodes. The time is 1000000, or lfls in a mark.
func inPlane(w *world) {
	w.Plane, w.Spec.Scaling = plan.Plane{ID: "b", Poll: time.Minute}, replicas(1)
	w.Now = time.Unix(1000000, 0)
	w.ReadAt, w.Here.Object = w.Now, "team/web"
}

// hasBid gives plane b a bid, lf00 in a mark, that has been seen unanswered for so long.
func (w *world) hasBid(stood time.Duration) {
	w.markOwner("me-1-a_b.lf00")
	w.Record = marks.Record{Object: "team/web", PoolID: "p1", Plane: marks.Standing{Plane: "b", Bid: 999216, Since: w.Now.Add(-stood).Unix(), Last: w.Now.Unix()}}
}

func (w *world) wasRefused() {
	w.hasBid(0)
	w.markOwner("me-1-a_b.lf00.no")
	w.Record.Plane = marks.Standing{Plane: "b", Bid: 999216, Refused: 999216}
}

// upgraded gives the object the record and the status that an earlier release left.
func (w *world) upgraded() { w.Record.PoolID, w.Plane.Bound = "p1", true }

func TestANewcomer(t *testing.T) {
	const bids, waits, yields = "Updating; update p1 +owner=me-1-a_b.lfls", "Updating; wait; holds scaling.replicas", "Conflict; conflict"
	check(t, outcome, each(func(w *world) { inPlane(w); w.markOwner("me-1-a") }, map[string]row{
		"BidsAndWritesNothingElse": {func(w *world) { w.Spec.OS, w.Spec.Labels = "v2", model.Labels{"a": "b"} },
			bids},
		"IgnoresTheStandingInABackup": {func(w *world) {
			w.upgraded()
			w.Record.Plane = marks.Standing{Plane: "a", Held: true}
			w.markOwner("me-1")
		},
			"Updating; update p1 +owner=me-1_b.lfls"},
		"IsOneWithAnOldRecordAndNoStatus": {func(w *world) { w.Record.PoolID = "p1"; w.markOwner("me-1") },
			"Updating; update p1 +owner=me-1_b.lfls"},
		"BidsForAPoolThatLostItsMark": {(*world).loseMark,
			"Updating; update p1 +owner=me-1_b.lfls"},
		"IsAHolderThatWasSucceeded": {func(w *world) { w.Record.Plane = marks.Standing{Plane: "b", Held: true} },
			bids},
		"WaitsForTheAnswer": {func(w *world) { w.hasBid(10 * time.Minute) },
			waits},
		"IsUpToDateMeanwhileIfNothingDiffers": {func(w *world) { w.hasBid(0); w.Spec.Scaling = replicas(3) },
			"UpToDate; wait"},
		"TakesOverAfterTheWindow": {func(w *world) { w.hasBid(11 * time.Minute) },
			"Updating; update p1 +owner=me-1-b"},
		"NotOnAnOldRead": {func(w *world) { w.hasBid(11 * time.Minute); w.ReadAt = w.Now.Add(-2 * time.Minute) },
			waits},
		"NotWhileTheHolderCannotWrite": {func(w *world) { w.hasBid(11 * time.Minute); w.p1.State = driver.PoolBusy },
			waits},
		"YieldsToAnAnswer": {func(w *world) { w.hasBid(11 * time.Minute); w.markOwner("me-1-a_b.lf00.no") },
			yields},
		"IsNotFooledByAReadFromBeforeTheAnswer": {func(w *world) { w.wasRefused(); w.markOwner("me-1-a_b.lf00") },
			yields},
		"DoesNotBidAgainHoursLater": {func(w *world) { w.wasRefused(); w.Record.Plane.Bid, w.Record.Plane.Refused = 1, 1 },
			yields},
		"ReplacesAnEarlierBid": {func(w *world) { w.markOwner("me-1-a_c.1") },
			bids},
		"YieldsToALaterBid": {func(w *world) { w.hasBid(0); w.markOwner("me-1-a_c.lf01") },
			yields},
		"YieldsThoughItMadeATwin": {func(w *world) { w.wasRefused(); w.add("p2", "web", "me-1-b", 3); w.Record.PoolID = "p2" },
			yields},
		"LeavesALostPoolToItsHolder": {func(w *world) { w.wasRefused(); w.p1 = nil },
			"Conflict; wait; conflict"},
		"MakesALostPoolThatNobodyElseDoes": {func(w *world) { w.hasBid(11 * time.Minute); w.Record.Plane.Refused, w.p1 = 1, nil },
			"Creating; create web of 1 [small] +owner=me-1-b +template=v1"},
		"BidsBeforeADeletion": {func(w *world) { w.Intent, w.NoUpdate = plan.Remove, true },
			"Deleting; update p1 +owner=me-1-a_b.lfls"},
		"DeletesNothingMeanwhile": {func(w *world) { w.hasBid(0); w.Intent = plan.Remove },
			"Deleting; wait"},
		"DeletesNothingOnceRefused": {func(w *world) { w.wasRefused(); w.Intent = plan.Remove },
			"Absent"},
		"DoesNotBidIfItOnlyObserves": {func(w *world) { w.Intent = plan.Observe },
			"Observed"},
		"DoesNotBidWithoutUpdate": {func(w *world) { w.NoUpdate = true },
			"Drifted; holds scaling.replicas"},
		"NeedsNoBidForATransfer": {func(w *world) { w.markOwner("other-2-a"); w.TransferFrom = "other-2" },
			"Updating; update p1 +owner=me-2-b"},
	}))
}

func TestAHolder(t *testing.T) {
	check(t, outcome, each(func(w *world) { inPlane(w); w.markOwner("me-1-b") }, map[string]row{
		"NeedsNoRecord": {asItIs,
			"Updating; resize p1 to 1"},
		"AnswersFirstEvenWithABadSpec": {func(w *world) { w.markOwner("me-1-b_c.1"); w.Spec.NodeRole = "admin" },
			"Updating; update p1 +owner=me-1-b_c.1.no"},
		"AnswersOnce": {func(w *world) { w.markOwner("me-1-b_c.1.no") },
			"Updating; resize p1 to 1"},
		"GoesOnIfItsAnswerIsRejected": {func(w *world) { w.markOwner("me-1-b_c.1"); w.reject(model.FieldMarks) },
			"Updating; resize p1 to 1"},
	}))
}

func TestAnUpgradedHolder(t *testing.T) {
	check(t, outcome, each(func(w *world) { inPlane(w); w.upgraded(); w.Spec.Scaling = replicas(3) }, map[string]row{
		"WritesNothingAtRest": {asItIs,
			"UpToDate"},
		"GrowsAtOnce": {func(w *world) { w.Spec.Scaling = replicas(4) },
			"Updating; resize p1 to 4"},
		"NamesItselfInAWriteOfLabels": {func(w *world) { w.Spec.Labels = model.Labels{"a": "b"} },
			"Updating; update p1 labels +owner=me-1-b"},
		"NamesItselfBeforeHarm": {func(w *world) { w.Spec.Scaling = replicas(1) },
			"Updating; update p1 +owner=me-1-b"},
		"NamesItselfInAnAnswer": {func(w *world) { w.markOwner("me-1_c.1") },
			"Updating; update p1 +owner=me-1-b_c.1.no"},
	}))
}

func TestARequestWithoutAPlane(t *testing.T) {
	check(t, outcome, each(func(w *world) { w.markOwner("me-1-a_b.1") }, map[string]row{
		"ManagesThePoolAndLeavesTheMark": {func(w *world) { w.Spec.Labels = model.Labels{"a": "b"} },
			"Updating; update p1 labels"},
		"PassesTheTenureToASuccessor": {func(w *world) { w.rolling(); w.Spec.Machine = types("large") },
			"RollingOut; create web-g2 of 0 [large] +owner=me-2-a_b.1 +template=v1 +rollout=3; 3 outdated"},
	}))
}

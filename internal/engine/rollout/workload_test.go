package rollout

import (
	"strconv"
	"testing"
	"time"

	"github.com/nodepools/provider-nodepool/internal/engine/marks"
	"github.com/nodepools/provider-nodepool/internal/engine/plan"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

func TestTaints(t *testing.T) {
	given := func(taint model.Taint) edit { return func(w *world) { w.pool.Spec.Taints = []model.Taint{taint} } }
	reaching := func(reach driver.Reach) edit {
		return func(w *world) { w.Rules.Fields = map[model.Field]driver.Support{model.FieldTaints: {Reach: reach}} }
	}
	everywhere, onNewNodes := reaching(driver.ReachRunningNodes), reaching(driver.ReachNewNodes)
	check(t, []row{
		{"ANewNodeWithAStartupTaintTakesNoPlace", "o1 o2 o3 n1:tainted", nil, "RollingOut; wait"},
		{"NorOneWithAnyOther", "o1 o2 o3 n1:dedicated", nil, "RollingOut; wait"},
		{"NotEvenIfTheSpecGaveItToAll", "o1 o2 o3 n1:dedicated", with(given(dedicatedTaint), everywhere), "RollingOut; wait"},
		{"NorOnceTheOldNodesFail", "o1:unready o2:unready o3:unready n1:tainted", nil, "RollingOut; wait"},
		{"UnlessTheServingNodesHaveItToo", "o1:tainted o2:tainted o3:tainted n1:tainted", nil, "Draining; remove o1"},
		{"OrAnEditGaveItToNewNodesAlone", "o1 o2 o3 n1:dedicated", with(given(dedicatedTaint), onNewNodes), "Draining; remove o1"},
		{"OrToASuccessor", "p1 p2 p3 n1:dedicated", with(given(dedicatedTaint), everywhere), "Draining; remove p1"},
		{"AKnownStartupKeyIsNeverMeantToStay", "o1 o2 o3 n1:tainted", with(given(startupTaint), onNewNodes), "RollingOut; wait"},
		{"OneOldNodeWithItProvesNothing", "o1:tainted o2 o3 n1:tainted", nil, "RollingOut; wait"},
		{"AScaleInTakesSuchANodeFirst", "n1:tainted n2 n3 n4", nil, "Draining; remove n1"},
		{"ButNotOneThatIsSetAside", "n1:dedicated n2 n3 n4", nil, "Draining; remove n4"},
		{"NorDoesSuchANodeStopARollout", "o1:dedicated:protected:unavoided o2 o3 n1", nil, "Draining; remove o2"},
	})
}

func TestEvictedPods(t *testing.T) {
	pending := func(pods ...driver.PendingPod) edit { return func(w *world) { w.listed.Pending = plan.Known(pods) } }
	starting, stuck := driver.PendingPod{Name: "ns/web", Created: time.Unix(590, 0)}, driver.PendingPod{Name: "ns/web", Created: time.Unix(-600, 0)}
	homeless := driver.PendingPod{Name: "ns/web", Unschedulable: true}
	check(t, []row{
		{"AreLookedForOnceThereAreAny", "o2 o3 n1:evicted n2", nil, "need the pods that have not started"},
		{"ANodeThatStaysInheritsTheList", "o1:draining:evicted o2 o3 n1", with(pending()), "Draining; note evictions on n1; remove o1"},
		{"TheNextNodeWaitsForThemToStart", "o2 o3 n1:evicted n2", with(pending(starting)), "RollingOut; wait"},
		{"ItStallsIfTheyFindNoNode", "o2 o3 n1:evicted n2", with(pending(homeless)), "Stalled; wait"},
		{"OrTakeTooLong", "o2 o3 n1:evicted n2", with(pending(stuck)), "Stalled; wait"},
		{"ADrainThatHasBegunGoesOn", "o2:draining o3 n1:evicted n2", with(pending(homeless)), "Draining; remove o2"},
		{"ADeadNodeHasNoPodsToLose", "o2:unready o3 n1:evicted n2", with(pending(homeless)), "Draining; remove o2"},
		{"TheLastBatchIsAwaitedToo", "n1:evicted n2 n3", with(pending(homeless)), "Stalled; wait"},
		{"OnceBackTheyAreForgotten", "n1:evicted n2 n3", with(pending()), "forget evictions on n1"},
		{"NotByAPause", "o2:unavoided o3:unavoided n1:evicted n2", with(paused), "Paused; idle"},
		{"AScaleInDoesNotWaitForThem", "n1:draining:evicted n2 n3 n4", nil, "Draining; remove n1"},
	})
}

func TestNewPodsAvoidOutdatedNodes(t *testing.T) {
	check(t, []row{
		{"BeforeTheFirstDrain", "o1:unavoided o2:unavoided o3:unavoided", with(limits("0", "1")), "Draining; avoid o2 o3; remove o1"},
		{"NotDuringAPause", "o1 o2 n1", with(paused), "Paused; release o1 o2; idle"},
		{"NotOnceTheyMayStay", "o1 o2 n1", with(manual), "release o1 o2"},
	})
}

func TestProtectedNodes(t *testing.T) {
	counted := func(w *world) { w.pool.ProtectedNodes = 1 }
	check(t, []row{
		{"AScaleInTakesAnother", "n1 n2 n3:annotated n4:protected", nil, "Draining; remove n2"},
		{"OrStalls", "n1:protected n2:annotated", with(replicas(1), func(w *world) { w.pool.Spec.Labels[marks.RolloutLabel] = "1" }), "Stalled; wait"},
		{"ARolloutReplacesTheOthers", "o1:protected:unavoided o2 o3 n1", nil, "Draining; remove o2"},
		{"AndEndsWithItOutdated", "o1:protected:unavoided n1 n2", with(unmarked), "NodesOutdated; idle"},
		{"ADrainStopsIfItsNodeIsProtected", "o1:protected:draining o2 o3 n1", nil, "Draining; release o1; remove o2"},
		{"AnAnnotationThatThePoolGivesAllIsNoProtection", "n1:annotated n2:annotated n3:annotated n4:annotated",
			with(func(w *world) { w.pool.ScaleDownDisabled = true }), "Draining; remove n4"},
		{"IfTheCloudOnlyCountsThemAnyMayBe", "n1 n2 n3 n4", with(counted), "Stalled; wait"},
		{"UntilTheOwnerSaysWhich", "n1 n2 n3 n4:annotated", with(counted), "Draining; remove n3"},
	})
}

func TestAges(t *testing.T) {
	check(t, []row{
		{"AScaleInTakesTheNewest", "n1 n2 n3 n4 n5", nil, "Draining; remove n5 n4"},
		{"AReplacementTakesTheOldest", "o1 o2 o3 n1", nil, "Draining; remove o1"},
		{"AScaleInTakesTheOldestOutdatedNodeFirst", "o1:unavoided o2:unavoided n1 n2", with(manual), "Draining; remove o1"},
	})
}

func TestZones(t *testing.T) {
	even := func(size int) edit {
		return func(w *world) {
			w.pool.SpreadsEvenly, w.pool.Spec.Network.SubnetIDs, w.Spec.Scaling.Replicas = true, []string{"subnet-a", "subnet-b"}, &size
			w.pool.Spec.Labels[marks.RolloutLabel] = strconv.Itoa(size)
		}
	}
	check(t, []row{
		{"AScaleInTakesFromTheFullest", "n1:b n2:b n3:b n4:a", nil, "Draining; remove n3"},
		{"AndFromEachInTurn", "n1:a n2:a n3:b n4:b", with(even(2)), "Draining; remove n4 n2"},
		{"AProtectedNodeFillsItsZone", "n1:a n2:b:protected n3:b", with(even(2)), "Draining; remove n3"},
		{"EvenIfAnOutdatedNodeThenStays", "o1:a:unavoided n1:b n2:b", with(even(2), manual), "Draining; remove n2"},
		{"AnEvenPoolSurgesByANodeForEach", "o1:a o2:b", with(even(2)), "RollingOut; resize pool to 4"},
		{"ANodeGoesOnceItsOwnZoneHasAnother", "o1:a o2:b n1:b n2:a:starting", with(even(2)), "Draining; remove o2"},
		{"AZoneWithFewerSubnetsHasTheSmallerShare", "o1:b o2:b n1:a n2:a n3:a n4:a n5:b", with(even(6), func(w *world) {
			w.pool.Spec.Network.SubnetIDs, w.pool.Status.Nodes.Desired = []string{"subnet-a", "subnet-a2", "subnet-b"}, 9
		}), "Draining; remove o1"},
		{"AnyOtherPoolMayLeaveAZone", "o1:b n1:a n2:a n3:a", nil, "Draining; remove o1"},
		{"ButNotItsVolumes", "o1:b:volumes n1:a n2:a n3:a", nil, "Stalled; wait"},
		{"UntilTheirOwnerCordonsTheNode", "o1:b:volumes:cordoned n1:a n2:a n3:a", nil, "Draining; remove o1"},
		{"AZoneWithoutStockKeepsItsNode", "o1:a n1:b n2:b n3:b", with(even(2)), "Stalled; wait"},
	})
}

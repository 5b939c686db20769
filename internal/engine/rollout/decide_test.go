package rollout

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/nodepools/provider-nodepool/internal/engine/diff"
	"github.com/nodepools/provider-nodepool/internal/engine/gate"
	"github.com/nodepools/provider-nodepool/internal/engine/marks"
	"github.com/nodepools/provider-nodepool/internal/engine/plan"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

// A row is a pool's nodes, edits of the base world, and the decision as one line.
//
// Nodes are written as id:trait:trait. Those named oN are outdated, nN are up to
// date, and pN are in the predecessor pool; a lower N is older. A node with no
// trait is running and Ready, and avoided by new pods unless it is up to date. A pool's count is its nodes that are not being deleted.
type row struct {
	name, nodes string
	given       []edit
	want        string
}

// A world starts as three replicas under RollingUpdate with the default limits, and a pool that is marked with that size.
type world struct {
	Facts
	pool, predecessor driver.Pool
	listed            Listed
	changes           []plan.Change
	blocked           error
}

type edit = func(*world)

func with(edits ...edit) []edit { return edits }

func unmarked(w *world) { delete(w.pool.Spec.Labels, marks.RolloutLabel) }
func paused(w *world)   { w.Spec.UpdateStrategy.Paused = true }
func manual(w *world)   { w.Spec.UpdateStrategy.Type = model.Manual }
func noDrain(w *world)  { w.Spec.Drain, w.Spec.UpdateStrategy.Type = nil, model.Manual }
func noStock(w *world) {
	w.pool.Status.Nodes.Desired++
	w.pool.Status.Shortage = &model.Shortage{Kind: model.ShortageStock}
}

func replicas(n int) edit { return func(w *world) { w.Spec.Scaling.Replicas = &n } }

func limits(surge, unavailable string) edit {
	return func(w *world) {
		w.Spec.UpdateStrategy.MaxSurge, w.Spec.UpdateStrategy.MaxUnavailable = new(intstr.Parse(surge)), new(intstr.Parse(unavailable))
	}
}

// autoscaled gives the spec the bounds 2..5, and the pool the given ones.
func autoscaled(low, high int) edit {
	return func(w *world) {
		w.Spec.Scaling = model.Scaling{Autoscaling: &model.Bounds{Min: 2, Max: 5}}
		w.pool.Spec.Scaling.Autoscaling = &model.Bounds{Min: low, Max: high}
	}
}

// emptyPredecessor keeps the predecessor pool, which is otherwise there only if it has nodes.
func emptyPredecessor(state driver.PoolState) edit {
	return func(w *world) { w.predecessor.State = state; w.Older = []driver.Pool{w.predecessor} }
}

// The template changed at second 100, and it is now second 600.
func newWorld(nodes string) *world {
	w := &world{listed: Listed{ByPool: plan.Known(map[string][]driver.Node{}), Kube: plan.Known(plan.KubeNodes{ByID: map[string]driver.KubeNode{}})}}
	w.Common = &plan.Common{Rules: &driver.Rules{Cloud: "Acme"}, Now: time.Unix(600, 0)}
	w.Spec = &model.Spec{Scaling: model.Scaling{Replicas: new(3)}, Drain: &model.Drain{}, UpdateStrategy: model.UpdateStrategy{Type: model.RollingUpdate}}
	template := marks.Template{Current: "new", Eras: []marks.Era{{Digest: "old", Until: 100}}}
	w.pool.Status.ID, w.pool.Spec.Labels = "pool", model.Labels{model.OwnerLabel: "me-2", marks.TemplateLabel: template.String(), marks.RolloutLabel: "3"}
	w.predecessor.Status.ID, w.predecessor.Spec.Labels = "predecessor", model.Labels{model.OwnerLabel: "me-1"}
	for text := range strings.FieldsSeq(nodes) {
		id, _, _ := strings.Cut(text, ":")
		is := func(trait string) bool { return slices.Contains(strings.Split(text, ":"), trait) }
		node := driver.Node{ID: id, State: driver.NodeRunning, Created: time.Unix(int64(id[1]-'0'), 0), Prepaid: is("prepaid"), Protected: is("protected")}
		for _, zone := range []string{"a", "b"} {
			if is(zone) {
				node.Zone, node.SubnetID = zone, "subnet-"+zone
			}
		}
		pool := &w.pool
		switch id[0] {
		case 'n':
			node.Created = node.Created.Add(100 * time.Second)
		case 'p':
			pool = &w.predecessor
		}
		switch {
		case is("starting"):
			node.State = driver.NodeStarting
		case is("failed"):
			node.State = driver.NodeFailed
		case is("deleting"):
			node.State = driver.NodeDeleting
		default:
			pool.Status.Nodes.Ready++
			w.listed.Kube.Value.ByID[id] = kubeNode(id, is)
		}
		if pool.Status.Nodes.Total++; !is("deleting") {
			pool.Status.Nodes.Desired++
		}
		if id[0] != 'n' && !is("deleting") {
			w.Status.Nodes.Outdated++
		}
		w.listed.ByPool.Value[pool.Status.ID] = append(w.listed.ByPool.Value[pool.Status.ID], node)
	}
	if w.predecessor.Status.Nodes.Total > 0 {
		w.Older = []driver.Pool{w.predecessor}
	}
	return w
}

func kubeNode(id string, is func(trait string) bool) driver.KubeNode {
	n := driver.KubeNode{
		ID: id, Name: id, Ready: !is("unready"), Unschedulable: is("cordoned") || is("draining"), Draining: is("draining"), Protected: is("annotated"),
		HasVolumes: is("volumes"),
		NodeMarks:  driver.NodeMarks{ScaleDownDisabled: is("shielded"), Avoided: id[0] != 'n' && !is("unavoided")},
	}
	if is("tainted") {
		n.Taints = []model.Taint{startupTaint}
	}
	if is("dedicated") {
		n.Taints = []model.Taint{dedicatedTaint}
	}
	if is("evicted") {
		n.Evicted = driver.Evicted{"web": 0}
	}
	return n
}

var (
	startupTaint   = model.Taint{Key: "node.cilium.io/agent-not-ready", Effect: model.NoSchedule}
	dedicatedTaint = model.Taint{Key: "dedicated", Effect: model.NoSchedule}
)

// rollout fills in the facts that the pool's planner derives from the others.
func (w *world) rollout(edits []edit) *Rollout {
	for _, edit := range edits {
		edit(w)
	}
	w.Policy = gate.Policy{OwnerHash: "me", Drain: w.Draining(w.Spec.Drain), Rules: w.Rules, Strategy: w.Spec.UpdateStrategy, Scaling: w.Spec.Scaling}
	w.Current = new(diff.NewComparison(w.Rules, w.pool, *w.Spec))
	w.Current.Changes, w.Status.Shortage = w.changes, w.pool.Status.Shortage
	w.WhyNot = w.Policy.WhyNotReplace(append([]driver.Pool{w.pool}, w.Older...)...)
	return New(w.Facts)
}

func show(d Decision) string {
	if d.Need != nil {
		return "need " + d.Need.String()
	}
	var parts []string
	add := func(when bool, text string) {
		if when {
			parts = append(parts, text)
		}
	}
	add(d.State != "", string(d.State))
	switch step := d.Step.(type) {
	case *diff.Update:
		size := step.Target.Labels[marks.RolloutLabel]
		add(size != "", "mark with "+size)
		add(size == "", "unmark")
		add(len(marks.TemplateOf(driver.Pool{Spec: step.Target}).Eras) == 0, "forget the old template")
	case *NodeWork:
		list := func(verb string, applies func(had driver.KubeNode, marks driver.NodeMarks) bool) {
			var ids []string
			for _, kept := range step.Keep {
				if applies(kept.Node, kept.Marks) {
					ids = append(ids, kept.Node.ID)
				}
			}
			slices.Sort(ids)
			add(len(ids) > 0, verb+" "+strings.Join(ids, " "))
		}
		list("release", func(n driver.KubeNode, m driver.NodeMarks) bool {
			return n.Draining || n.ScaleDownDisabled && !m.ScaleDownDisabled || n.Avoided && !m.Avoided
		})
		list("shield", func(n driver.KubeNode, m driver.NodeMarks) bool { return m.ScaleDownDisabled && !n.ScaleDownDisabled })
		list("avoid", func(n driver.KubeNode, m driver.NodeMarks) bool { return m.Avoided && !n.Avoided })
		list("note evictions on", func(n driver.KubeNode, m driver.NodeMarks) bool { return len(m.Evicted) > len(n.Evicted) })
		list("forget evictions on", func(n driver.KubeNode, m driver.NodeMarks) bool { return len(m.Evicted) < len(n.Evicted) })
		add(step.Remove != nil, "remove "+strings.Join(step.Victims().NodeIDs, " "))
	case *gate.Permit:
		resize, ok := step.Harm().(gate.Resize)
		size := fmt.Sprint(resize.Pool.Status.ID, " to ", resize.Size.Desired)
		if b := resize.Size.Autoscaling; b != nil {
			size += fmt.Sprintf(" in %d..%d", b.Min, b.Max)
		}
		add(ok, "resize "+size)
		add(!ok, "delete "+step.Victims().PoolID)
	}
	add(d.Wait, "wait")
	add(d.Blocked != nil, "blocked")
	add(d.Idle, "idle")
	add(len(d.Warnings) > 0, "warns")
	return cmp.Or(strings.Join(parts, "; "), "nothing")
}

func check(t *testing.T, rows []row) {
	t.Helper()
	for _, row := range rows {
		t.Run(row.name, func(t *testing.T) {
			w := newWorld(row.nodes)
			d := w.rollout(row.given).Decide(w.listed, w.blocked)
			if got := show(d); got != row.want {
				t.Errorf("%s\n got: %s\nwant: %s\nmessage %q, blocked by %v", row.nodes, got, row.want, d.Message, d.Blocked)
			}
		})
	}
}

// This is the example in the package comment. Each row is what the one before leads to.
func TestWorkedExample(t *testing.T) {
	check(t, []row{
		{"TheSizeIsMarkedFirst", "o1 o2 o3", with(unmarked), "RollingOut; mark with 3"},
		{"ANewNodeIsOrdered", "o1 o2 o3", nil, "RollingOut; resize pool to 4"},
		{"ItIsAwaitedInTheCloud", "o1 o2 o3 n1:starting", nil, "RollingOut; wait"},
		{"AndInTheCluster", "o1 o2 o3 n1:unready", nil, "RollingOut; wait"},
		{"ThenTheOldestGoes", "o1 o2 o3 n1", nil, "Draining; remove o1"},
		{"UntilItIsGoneItCountsAsSurge", "o1:deleting o2 o3 n1", nil, "RollingOut; wait"},
		{"TheNextIsOrdered", "o2 o3 n1", nil, "RollingOut; resize pool to 4"},
		{"TheLastGoes", "o3 n1 n2 n3", nil, "Draining; remove o3"},
		{"AndIsAwaited", "o3:deleting n1 n2 n3", nil, "wait"},
		{"TheMarkComesOffLast", "n1 n2 n3", nil, "unmark; forget the old template"},
	})
}

// The same example with the bounds 2..5.
func TestAutoscaled(t *testing.T) {
	const shielded = "o1:shielded o2:shielded o3:shielded"
	asSpecified, widened := with(autoscaled(2, 5)), with(autoscaled(0, 6))
	check(t, []row{
		{"NodesAreShieldedBeforeTheMinimumFalls", "o1 o2 o3", asSpecified, "RollingOut; shield o1 o2 o3"},
		{"ThenTheBoundsWiden", shielded, asSpecified, "RollingOut; resize pool to 3 in 0..6"},
		{"ThenItSurges", shielded, widened, "RollingOut; resize pool to 4 in 0..6"},
		{"NewNodesAreShieldedToo", shielded + " n1", widened, "Draining; shield n1; remove o1"},
		{"TheBoundsGoBack", "n1:shielded n2:shielded n3:shielded", widened, "resize pool to 3 in 2..5"},
		{"ThenTheShieldsComeOff", "n1:shielded n2:shielded n3:shielded", asSpecified, "release n1 n2 n3"},
	})
}

func TestLimits(t *testing.T) {
	cases := map[string]struct {
		nodes                    string
		given                    []edit
		size, surge, unavailable int
	}{
		"ByDefaultOneSurgesAndNoneIsUnavailable": {"o1 o2 o3", nil, 3, 1, 0},
		"SurgeRoundsUpAndUnavailableDown":        {"o1 o2 o3", with(replicas(10), limits("25%", "25%")), 10, 3, 2},
		"IfBothRoundToZeroOneIsUnavailable":      {"o1 o2 o3", with(limits("0", "10%")), 3, 0, 1},
		"AnAutoscaledPoolKeepsItsStartingCount":  {"o1 o2 o3 o4", with(autoscaled(2, 5), unmarked), 4, 1, 0},
		"OurOwnSurgeDoesNotRaiseIt":              {"o1 o2 o3 n1", with(autoscaled(0, 6)), 3, 1, 0},
		"TheAutoscalersNodesDo":                  {"o1 o2 o3 n1 n2", with(autoscaled(0, 6)), 4, 1, 0},
		"UpToTheMaximum":                         {"o1 o2 o3 n1 n2 n3 n4", with(autoscaled(0, 6)), 5, 1, 0},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			r := newWorld(tc.nodes).rollout(tc.given)
			if got, want := [3]int{r.Size, r.MaxSurge, r.MaxUnavailable}, [3]int{tc.size, tc.surge, tc.unavailable}; got != want {
				t.Errorf("size, maxSurge and maxUnavailable = %v, want %v", got, want)
			}
		})
	}
}

func TestPace(t *testing.T) {
	countFell := func(w *world) { w.pool.Status.Nodes.Desired-- }
	check(t, []row{
		{"NoMoreIsOrderedThanIsReplaced", "o1 o2 n1", with(limits("5", "0")), "RollingOut; resize pool to 5"},
		{"OneNodeGoesForEachThatIsReady", "o1 o2 o3 n1 n2 n3:starting", with(limits("3", "0")), "Draining; remove o1 o2"},
		{"WithoutSurgeANodeGoesFirst", "o1 o2 o3", with(limits("0", "1")), "Draining; remove o1"},
		{"AndIsThenMadeUpFor", "o2 o3", with(limits("0", "1")), "resize pool to 3"},
		{"ACountThatFellBeforeItsNodeLeftMakesNoRoom", "o1 o2 o3 n1:starting", with(countFell), "RollingOut; wait"},
		{"ANewNodeThatSomeoneCordonedIsNoCapacity", "o1 o2 o3 n1:cordoned", nil, "RollingOut; wait"},
		{"AnOutageIsNoLeaveToRemoveEveryNode", "o1:unready o2:unready o3:unready n1:unready", nil, "RollingOut; wait"},
	})
}

func TestVictims(t *testing.T) {
	prepaidPool := func(w *world) { w.pool.Spec.Billing.Prepaid = &model.Prepaid{Months: 1} }
	templateChanging := func(w *world) { w.pool.Spec.Labels[marks.TemplateLabel] += "_x12345" }
	changeWaits := func(w *world) { w.changes = []plan.Change{{Outdates: true, Waits: "rejected"}} }
	check(t, []row{
		{"BrokenThenCordonedThenDrainingThenOldest", "o2 o1 o3:draining o4:cordoned o5:unready o6:failed", with(limits("0", "3")),
			"Draining; remove o6 o5 o4 o3 o1 o2"},
		{"AScaleInTakesOutdatedNodesFirst", "n1 o2 n2 n3", with(manual), "Draining; remove o2"},
		{"ButABrokenOneBeforeThose", "o1:unavoided n1 n2 n3:unready", with(manual), "Draining; remove n3"},
		{"AndAPrepaidOneLast", "o1:prepaid:unavoided n1 n2 n3", with(manual), "Draining; remove n3"},
		{"APrepaidServerStaysOutdated", "o1:prepaid:unavoided n1 n2", nil, "unmark"},
		{"SoDoesAllOfAPrepaidPool", "o1:unavoided o2:unavoided o3:unavoided", with(prepaidPool, unmarked), "idle"},
		{"RaisingTheSizeAgainLiftsTheCordon", "n1:draining n2 n3", nil, "release n1"},
		{"NoneGoesWhileTheTemplateIsChanging", "o1:unavoided o2:unavoided o3:unavoided", with(templateChanging, unmarked), "idle"},
		{"NorWhileItsReplacementWouldBeOutdated", "o1:unavoided o2:unavoided o3:unavoided", with(changeWaits, unmarked), "idle"},
	})
}

func TestSuccessor(t *testing.T) {
	undelivered := func(w *world) { w.Older[0].Status.Nodes.Desired, w.Older[0].Status.Shortage = 3, &model.Shortage{} }
	check(t, []row{
		{"OnlyTheSuccessorGrows", "p1 p2 p3", nil, "RollingOut; resize pool to 1"},
		{"ThePredecessorsNodesGo", "p1 p2 p3 n1", nil, "Draining; remove p1"},
		{"ItsUnmetOrdersAreWithdrawn", "p1 p2", with(undelivered), "RollingOut; resize predecessor to 2"},
		{"ItIsDeletedOnceEmpty", "n1 n2 n3", with(emptyPredecessor(driver.PoolActive)), "delete predecessor"},
		{"ItsDeletionIsAwaited", "n1 n2 n3", with(emptyPredecessor(driver.PoolDeleting)), "wait"},
		{"UnderManualBothPoolsShareTheSize", "p1:unavoided p2:unavoided n1", with(manual), "unmark"},
	})
}

func TestStalls(t *testing.T) {
	late := func(w *world) { w.Now = w.Now.Add(15 * time.Minute) }
	otherCluster := func(w *world) { clear(w.listed.Kube.Value.ByID) }
	unreachable := func(w *world) { w.listed.Kube.Known = false }
	check(t, []row{
		{"NoStock", "o1 o2 o3", with(noStock), "Stalled; wait"},
		{"AFailedNewNodeIsKeptForInspection", "o1 o2 o3 n1:failed", nil, "Stalled; wait"},
		{"ANodeThatIsNotReadyInTime", "o1 o2 o3 n1:unready", with(late), "Stalled; wait"},
		{"ItGoesOnOnceTheNodeIsReady", "o1 o2 o3 n1", with(late), "Draining; remove o1"},
		{"AKubeconfigForAnotherCluster", "o1 o2 o3 n1", with(otherCluster), "Stalled; wait"},
		{"NothingIsDoneWithoutTheCloudsNodes", "o1 o2", with(func(w *world) { w.listed = Listed{} }), "need the pools' nodes"},
		{"NoSurgeWithoutTheCluster", "o1 o2 o3", with(unreachable), "need the cluster's Nodes"},
		{"MissingNodesAreOrderedEvenSo", "o1 o2", with(unreachable), "resize pool to 3"},
	})
}

func TestPauseAbandonAndFinish(t *testing.T) {
	check(t, []row{
		{"APauseLiftsOnlyOurCordons", "o1:draining:unavoided o2:cordoned:unavoided o3:unavoided n1", with(paused), "Paused; release o1; idle"},
		{"ItRemovesNoNodeEvenForAScaleIn", "o1:unavoided o2:unavoided o3:unavoided n1", with(paused, replicas(1)), "Paused; idle"},
		{"ItLeavesShieldsAndBounds", "o1:shielded:unavoided o2:shielded:unavoided n1:shielded", with(paused, autoscaled(0, 6)), "Paused; idle"},
		{"WithoutDrainTheSurgeGoesUndrained", "o1:draining o2 o3 n1", with(noDrain), "resize pool to 3; warns"},
		{"AndCordonsStay", "o1:draining o2 o3", with(noDrain), "unmark; warns"},
		{"AnOrderThatIsNoLongerWantedIsWithdrawn", "n1 n2 n3", with(noStock), "Stalled; resize pool to 3"},
		{"ARefusedWriteKeepsTheMarkOn", "n1 n2 n3", with(func(w *world) { w.blocked = driver.ErrRejected }), "nothing"},
		{"SoDoesAPendingCreate", "n1 n2 n3", with(func(w *world) { w.CreatePending = true }), "wait"},
		{"WithTheMarkOffItIsOver", "o1:prepaid:unavoided n1 n2", with(unmarked), "idle"},
	})
}

package gate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/nodepools/provider-nodepool/internal/engine/marks"
	"github.com/nodepools/provider-nodepool/internal/engine/plan"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

// A row edits a harm and the policy of the owner "me". It wants a verdict, and a phrase of each warning.
type row[H Harm] struct {
	given func(*H, *Policy)
	want  verdict
}

type verdict struct {
	// victims is empty if there is no permit.
	victims  string
	refusal  error
	warnings []string
}

func permits(victims string, warnings ...string) verdict {
	return verdict{victims: victims, warnings: warnings}
}
func refuses(err error) verdict { return verdict{refusal: err} }

var (
	notYet = verdict{}
	// These stand for refusals that are known only by their text.
	errShortList    = errors.New("counts 2 nodes and lists 1")
	errOtherCluster = errors.New("none of the nodes is in the kubeconfig's cluster")
)

func check[H Harm](t *testing.T, base func() H, rows map[string]row[H]) {
	t.Helper()
	for name, row := range rows {
		t.Run(name, func(t *testing.T) {
			harm, policy := base(), Policy{OwnerHash: "me", Rules: &driver.Rules{Cloud: "Acme"}, Strategy: model.UpdateStrategy{Type: model.RollingUpdate}}
			if row.given != nil {
				row.given(&harm, &policy)
			}
			got, want := policy.Weigh(harm), row.want
			if victims := victimsOf(got.Permit); victims != want.victims {
				t.Errorf("permitted %q, want %q", victims, want.victims)
			}
			byText := slices.Contains([]error{errOtherCluster, errShortList}, want.refusal) && strings.Contains(fmt.Sprint(got.Refusal), want.refusal.Error())
			if !errors.Is(got.Refusal, want.refusal) && !byText {
				t.Errorf("refusal = %v, want %v", got.Refusal, want.refusal)
			}
			if !slices.EqualFunc(got.Warnings, want.warnings, strings.Contains) {
				t.Errorf("warnings = %q, want them to say %q", got.Warnings, want.warnings)
			}
		})
	}
}

func victimsOf(p *Permit) string {
	if p == nil {
		return ""
	}
	v := p.Victims()
	names := append([]string{v.PoolID, v.ServerID}, v.NodeIDs...)
	if v.Unnamed > 0 {
		names = append(names, fmt.Sprint(v.Unnamed, " unnamed"))
	}
	return cmp.Or(strings.Join(strings.Fields(strings.Join(names, " ")), " "), "none")
}

func pool(id, name, mark string, nodes int) driver.Pool {
	return driver.Pool{
		Spec:   model.Spec{Name: name, Labels: model.Labels{model.OwnerLabel: mark}},
		Status: model.Status{ID: id, Nodes: model.NodeCounts{Desired: nodes, Total: nodes, Ready: nodes}},
	}
}

func serving(pool driver.Pool, ids ...string) (nodes []Node) {
	for _, id := range ids {
		nodes = append(nodes, Node{Node: driver.Node{ID: id, State: driver.NodeRunning}, Pool: &pool, Kube: driver.KubeNode{Name: id, Ready: true}})
	}
	return nodes
}

func unjoined(nodes []Node) []Node {
	for i := range nodes {
		nodes[i].Kube = driver.KubeNode{}
	}
	return nodes
}

func TestResize(t *testing.T) {
	// The pool has ordered three nodes and got two.
	short := func(r *Resize, p *Policy) {
		p.Drain.On, r.Pool.Status.Shortage, r.Nodes = true, &model.Shortage{}, plan.Known(serving(r.Pool, "a", "b"))
	}
	check(t, func() Resize { return Resize{Pool: pool("p1", "web", "me-1", 3), Size: driver.Size{Desired: 2}} }, map[string]row[Resize]{
		"WithoutDrainTheCloudChooses": {nil,
			permits("1 unnamed")},
		"WithDrainNoNodeGoesByCount": {func(_ *Resize, p *Policy) { p.Drain.On = true },
			refuses(plan.ErrNoConsent)},
		"NorWithoutUpdates": {func(_ *Resize, p *Policy) { p.NoUpdate = true },
			refuses(plan.ErrNoConsent)},
		"GrowingHarmsNone": {func(r *Resize, p *Policy) { p.Drain.On, r.Size.Desired = true, 4 },
			permits("none")},
		"AnOrderThatCannotBeMetMayBeWithdrawn": {short,
			permits("none")},
		"NotOneThatMayYetBeMet": {func(r *Resize, p *Policy) { short(r, p); r.Pool.Status.Shortage = nil },
			refuses(plan.ErrNoConsent)},
		"NorWhileANodeIsStarting": {func(r *Resize, p *Policy) { short(r, p); r.Nodes.Value[1].State = driver.NodeStarting },
			refuses(plan.ErrNoConsent)},
		"AStrangersPool": {func(r *Resize, _ *Policy) { r.Pool = pool("p1", "web", "other-1", 3) },
			refuses(plan.ErrConflict)},
		"AnUnmarkedPool": {func(r *Resize, p *Policy) { r.Pool, p.ProvenPoolID = pool("p1", "web", "", 3), "p2" },
			refuses(plan.ErrConflict)},
		"ProofStandsInForALostMark": {func(r *Resize, p *Policy) { r.Pool, p.ProvenPoolID = pool("p1", "web", "", 3), "p1" },
			permits("1 unnamed")},
		"ButNotAgainstAStrangersMark": {func(r *Resize, p *Policy) { r.Pool, p.ProvenPoolID = pool("p1", "web", "other-1", 3), "p1" },
			refuses(plan.ErrConflict)},
	})
}

func TestRemoveNodes(t *testing.T) {
	check(t, func() RemoveNodes {
		nodes := serving(pool("p1", "web", "me-1", 4), "a", "b", "c", "d")
		return RemoveNodes{Leaving: nodes[:3], Staying: nodes[3:], Floor: 3, Replacing: true}
	}, map[string]row[RemoveNodes]{
		"OnlyTheNodesAboveTheFloorGo": {nil,
			permits("a")},
		"ALowerFloorLetsMoreGoInOrder": {func(r *RemoveNodes, _ *Policy) { r.Floor = 2 },
			permits("a b")},
		"ANodeThatIsNotReadyHoldsUpNoFloor": {func(r *RemoveNodes, _ *Policy) { r.Staying[0].Kube.Ready = false },
			notYet},
		"ABrokenNodeStillWaitsForItsReplacement": {func(r *RemoveNodes, _ *Policy) { r.Floor, r.Leaving[0].Kube.Ready = 4, false },
			notYet},
		"UnlessItIsMerelyOneTooMany": {func(r *RemoveNodes, _ *Policy) { r.Floor, r.Leaving[0].Kube.Ready, r.Replacing = 4, false, false },
			permits("a")},
		"OrNeverJoined": {func(r *RemoveNodes, _ *Policy) { r.Floor, unjoined(r.Leaving[:1])[0].State = 4, driver.NodeFailed },
			permits("a")},
		"AStartingNodeCannotGo": {func(r *RemoveNodes, _ *Policy) { r.Leaving[0].State = driver.NodeStarting },
			notYet},
		"NorOneOfABusyPool": {func(r *RemoveNodes, _ *Policy) { r.Leaving[0].Pool.State = driver.PoolBusy },
			notYet},
		"NoFloorIsBelowWhatTheSpecAllows": {func(r *RemoveNodes, p *Policy) { r.Floor, p.Scaling.Replicas = 0, new(3) },
			permits("a")},
		"ReplacingNeedsRollingUpdate": {func(_ *RemoveNodes, p *Policy) { p.Strategy.Type = model.Manual },
			refuses(plan.ErrNoConsent)},
		"ThatIsNotPaused": {func(_ *RemoveNodes, p *Policy) { p.Strategy.Paused = true },
			refuses(plan.ErrNoConsent)},
		"APrepaidNodeIsNeverReplaced": {func(r *RemoveNodes, _ *Policy) { r.Leaving[0].Prepaid = true },
			notYet},
		"NoNodeGoesWithoutUpdates": {func(_ *RemoveNodes, p *Policy) { p.NoUpdate = true },
			refuses(plan.ErrNoConsent)},
		"AStrangersNodes": {func(_ *RemoveNodes, p *Policy) { p.OwnerHash = "other" },
			refuses(plan.ErrConflict)},
		"TheWrongCluster": {func(r *RemoveNodes, _ *Policy) { r.Floor = 0; unjoined(r.Leaving); unjoined(r.Staying) },
			refuses(errOtherCluster)},
	})
}

func TestDeletePools(t *testing.T) {
	const undrained = "without draining"
	check(t, func() DeletePools { return DeletePools{Pools: []driver.Pool{pool("p1", "web", "me-2", 2)}} }, map[string]row[DeletePools]{
		"WithoutDrainItWarns": {nil,
			permits("p1 2 unnamed", undrained)},
		"WithDrainItNeedsTheNodes": {func(_ *DeletePools, p *Policy) { p.Drain.On = true },
			refuses(plan.ErrNoConsent)},
		"AndThenNamesThem": {func(d *DeletePools, p *Policy) { p.Drain.On, d.Nodes = true, plan.Known(serving(d.Pools[0], "a", "b")) },
			permits("p1 a b")},
		"TheWrongCluster": {func(d *DeletePools, p *Policy) {
			p.Drain.On, d.Nodes = true, plan.Known(unjoined(serving(d.Pools[0], "a", "b")))
		},
			refuses(errOtherCluster)},
		"AShortListOfNodes": {func(d *DeletePools, p *Policy) { p.Drain.On, d.Nodes = true, plan.Known(serving(d.Pools[0], "a")) },
			refuses(errShortList)},
		"OrderedNodesMayExistAlready": {func(d *DeletePools, p *Policy) {
			p.Drain.On, d.Pools[0].Status.Nodes = true, model.NodeCounts{Desired: 2}
		},
			refuses(plan.ErrNoConsent)},
		"ThePoolsProtectionHoldsIfTheSpecIsSilent": {func(d *DeletePools, _ *Policy) { d.Pools[0].Spec.DeletionProtection = new(true) },
			refuses(plan.ErrProtected)},
		"TheSpecsHoldsBeforeItIsWritten": {func(_ *DeletePools, p *Policy) { p.DeletionProtection = new(true) },
			refuses(plan.ErrProtected)},
		"FalseLiftsIt": {func(d *DeletePools, p *Policy) {
			d.Pools[0].Spec.DeletionProtection, p.DeletionProtection = new(true), new(false)
		},
			permits("p1 2 unnamed", undrained)},
		"ATwinOfARepeatedCreateGoesFirst": {func(d *DeletePools, _ *Policy) { d.Pools = append(d.Pools, pool("p2", "web", "me-2", 1)) },
			permits("p2 1 unnamed", "3 nodes "+undrained)},
		"ACopyUnderAnotherNameStopsIt": {func(d *DeletePools, _ *Policy) { d.Pools = append(d.Pools, pool("p2", "copy", "me-2", 1)) },
			refuses(plan.ErrConflict)},
		"AStrangersPool": {func(_ *DeletePools, p *Policy) { p.OwnerHash = "other" },
			refuses(plan.ErrConflict)},
	})
}

func TestEmptyingAProtectedPool(t *testing.T) {
	toZero := func(p *Policy) { p.Scaling.Replicas, p.DeletionProtection = new(0), new(true) }
	web := pool("p1", "web", "me-1", 2)
	check(t, func() Resize { return Resize{Pool: web} }, map[string]row[Resize]{
		"ByItsCount": {func(_ *Resize, p *Policy) { toZero(p) }, refuses(plan.ErrProtected)},
	})
	check(t, func() RemoveNodes { return RemoveNodes{Leaving: serving(web, "a", "b")} }, map[string]row[RemoveNodes]{
		"NodeByNode": {func(_ *RemoveNodes, p *Policy) { toZero(p) }, refuses(plan.ErrProtected)},
	})
}

func TestDeleteEmptyPool(t *testing.T) {
	check(t, func() DeleteEmptyPool { return DeleteEmptyPool{Pool: pool("p1", "web", "me-1", 0)} }, map[string]row[DeleteEmptyPool]{
		"ProtectionDoesNotHold":    {func(_ *DeleteEmptyPool, p *Policy) { p.DeletionProtection = new(true) }, permits("p1")},
		"NotWhileANodeIsListed":    {func(d *DeleteEmptyPool, _ *Policy) { d.Nodes = serving(d.Pool, "a") }, notYet},
		"NotWhileANodeIsOrdered":   {func(d *DeleteEmptyPool, _ *Policy) { d.Pool.Status.Nodes.Desired = 1 }, notYet},
		"NotOnAPartialRead":        {func(d *DeleteEmptyPool, _ *Policy) { d.Pool.State = driver.PoolPartial }, notYet},
		"NotIfThePoolIsAStrangers": {func(_ *DeleteEmptyPool, p *Policy) { p.OwnerHash = "other" }, refuses(plan.ErrConflict)},
	})
}

func taggedBy(owner string) driver.Server {
	return driver.Server{Exists: true, Tags: map[string]string{model.AttachedTag: marks.ServerTag{OwnerHash: owner}.String()}}
}

func TestAttach(t *testing.T) {
	const erased = "is erased"
	check(t, func() Attach { return Attach{Spec: model.AttachmentSpec{ServerID: "s1", AllowErase: true}} }, map[string]row[Attach]{
		"WithConsentItStillWarns":  {nil, permits("s1", erased)},
		"NotWithoutAllowErase":     {func(a *Attach, _ *Policy) { a.Spec.AllowErase = false }, refuses(plan.ErrNoConsent)},
		"NotAgainAfterOneWasSent":  {func(a *Attach, _ *Policy) { a.Past.State = marks.AttachSent }, refuses(plan.ErrNotAttached)},
		"NotAgainAfterOneFailed":   {func(a *Attach, _ *Policy) { a.Past.State = marks.AttachFailed }, refuses(driver.ErrFailed)},
		"NotAgainAfterTheNodeLeft": {func(a *Attach, _ *Policy) { a.Past.State = marks.AttachJoined }, refuses(plan.ErrNotAttached)},
		"NotAgainAfterAnyonesTag":  {func(a *Attach, _ *Policy) { a.Server = taggedBy("other") }, refuses(plan.ErrNotAttached)},
		"APoolThatSparesServersNeedsNoMore": {func(a *Attach, _ *Policy) { a.Spec.Pool, a.Pool = &model.AttachmentPool{}, &driver.Pool{} },
			permits("s1", erased)},
		"NotBeforeThePoolIsFound": {func(a *Attach, _ *Policy) { a.Spec.Pool = &model.AttachmentPool{} }, verdict{warnings: []string{erased}}},
		"APoolThatDestroysNeedsAllowDestroy": {func(a *Attach, p *Policy) {
			a.Spec.Pool, p.Rules.Attachment.PoolsDestroy = &model.AttachmentPool{}, true
		},
			refuses(plan.ErrNoConsent)},
	})
}

func TestJoinPool(t *testing.T) {
	destroys := func(p *Policy) { p.Rules.Attachment.PoolsDestroy = true }
	check(t, func() JoinPool {
		return JoinPool{Spec: model.AttachmentSpec{ServerID: "s1", Pool: &model.AttachmentPool{AllowDestroy: true}}, Pool: &driver.Pool{}}
	}, map[string]row[JoinPool]{
		"NotWithoutAllowDestroy": {func(j *JoinPool, p *Policy) { destroys(p); j.Spec.Pool.AllowDestroy = false },
			refuses(plan.ErrNoConsent)},
		"AFixedPoolWillRemoveANode": {func(_ *JoinPool, p *Policy) { destroys(p) },
			permits("s1", "may destroy it", "removes one node")},
		"AnAutoscaledPoolNeedNot": {func(j *JoinPool, p *Policy) { destroys(p); j.Pool.Spec.Scaling.Autoscaling = &model.Bounds{Max: 9} },
			permits("s1", "may destroy it")},
	})
}

func TestDetach(t *testing.T) {
	drains := func(d *Detach, p *Policy) { d.Node.State, p.Drain.On = driver.NodeRunning, true }
	check(t, func() Detach { return Detach{Spec: model.AttachmentSpec{ServerID: "s1"}, Server: taggedBy("me")} }, map[string]row[Detach]{
		"ItNamesTheServer":            {nil, permits("s1")},
		"NotAnotherOwnersServer":      {func(d *Detach, _ *Policy) { d.Server = taggedBy("other") }, refuses(plan.ErrConflict)},
		"WhereItErasesItNeedsConsent": {func(_ *Detach, p *Policy) { p.Rules.Attachment.DetachErases = true }, refuses(plan.ErrNoConsent)},
		"AndThenPasses":               {func(d *Detach, p *Policy) { p.Rules.Attachment.DetachErases, d.Spec.AllowErase = true, true }, permits("s1")},
		"ADrainNeedsTheClustersView":  {drains, refuses(plan.ErrNoConsent)},
		"AndTheRightCluster":          {func(d *Detach, p *Policy) { drains(d, p); d.Kube.Known = true }, refuses(errOtherCluster)},
		"WhichHasTheNode":             {func(d *Detach, p *Policy) { drains(d, p); d.Kube = plan.Known(driver.KubeNode{Name: "n1"}) }, permits("s1")},
	})
}

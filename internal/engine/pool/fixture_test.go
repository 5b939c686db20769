package pool

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nodepools/provider-nodepool/internal/engine/diff"
	"github.com/nodepools/provider-nodepool/internal/engine/gate"
	"github.com/nodepools/provider-nodepool/internal/engine/marks"
	"github.com/nodepools/provider-nodepool/internal/engine/plan"
	"github.com/nodepools/provider-nodepool/internal/engine/reads"
	"github.com/nodepools/provider-nodepool/internal/engine/rollout"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

// acme is a made-up cloud with a field of each reach.
func acme() *driver.Rules {
	return &driver.Rules{Cloud: "Acme", ResolvedTypes: 2, MaxNameLength: 10, Fields: map[model.Field]driver.Support{
		"name": {Reach: driver.ReachPool}, "tags": {Reach: driver.ReachPool}, "deletionProtection": {Reach: driver.ReachPool},
		"labels": {Reach: driver.ReachRunningNodes}, "taints": {Reach: driver.ReachRunningNodes},
		"os": {Reach: driver.ReachNewNodes}, "login.keyPair": {Reach: driver.ReachNewNodes}, "login.password": {Reach: driver.ReachNewNodes},
		"machine.instanceTypes": {Reach: driver.ReachNewPool}, "nodeRole": {Refused: "it has no roles"},
	}}
}

// A world is what a row edits. It starts with the owner "me", whose pool p1 is
// as its spec says: named web, with three small nodes that run the OS v1.
type world struct {
	Facts
	// p1 is nil if the cluster lacks it.
	p1     *driver.Pool
	others []*driver.Pool
}

func baseSpec() model.Spec {
	return model.Spec{
		ClusterID: "c1", OS: "v1", Machine: types("small"), Scaling: replicas(3), Login: model.Login{KeyPair: "key"},
	}
}

func newPool(id, name, owner string, nodes int) *driver.Pool {
	pool := &driver.Pool{Spec: baseSpec(), Status: model.Status{ID: id, Nodes: model.NodeCounts{Desired: nodes, Total: nodes, Ready: nodes}}}
	pool.Spec.Name, pool.Spec.Scaling = name, replicas(nodes)
	pool.Spec.Labels = marks.Set{marks.TemplateLabel: digest("v1")}.With(model.OwnerLabel, owner).On(nil)
	return pool
}

func factsOf(given func(*world)) *Facts {
	w := &world{p1: newPool("p1", "web", "me-1", 3)}
	w.Rules, w.Spec, w.Owner, w.OwnerHash = acme(), baseSpec(), marks.Owner{Namespace: "team", Name: "web"}, "me"
	w.Unmodelled.Known = true
	w.Now, w.AccountKey, w.Leftovers.Known = time.Unix(600, 0), []byte("account"), true
	w.ReadAt, w.Terms = w.Now, plan.Terms{Owner: "object", NoCreate: "creates are off", NoUpdate: "updates are off"}
	given(w)
	var pools []driver.Pool
	for _, pool := range append(w.others, w.p1) {
		if pool != nil {
			pools = append(pools, *pool)
		}
	}
	w.Cluster = reads.NewPoolList(pools...)
	return &w.Facts
}

func types(names ...string) model.Machine { return model.Machine{InstanceTypes: names} }
func cpus(n int) model.Machine            { return model.Machine{CPU: &n, MemoryGiB: new(8)} }
func replicas(n int) model.Scaling        { return model.Scaling{Replicas: &n} }
func bounds(low, high int) model.Scaling {
	return model.Scaling{Autoscaling: &model.Bounds{Min: low, Max: high}}
}

// digest is the template digest of a spec with the given OS.
func digest(os string) string {
	return marks.TemplateDigest(acme(), &model.Spec{OS: os}, &model.Spec{})
}

func (w *world) add(id, name, owner string, nodes int) *driver.Pool {
	w.others = append(w.others, newPool(id, name, owner, nodes))
	return w.others[len(w.others)-1]
}

func (w *world) mark(label, value string) {
	w.p1.Spec.Labels = marks.Set(w.p1.Spec.Labels).With(label, value).On(nil)
}

func (w *world) markOwner(value string) { w.mark(model.OwnerLabel, value) }

// loseMark takes the mark off a pool that the record proves to be the owner's.
func (w *world) loseMark() {
	w.markOwner("")
	w.Record = marks.Record{PoolID: "p1", Proof: marks.Proof(w.AccountKey, "me", "p1")}
}

func (w *world) sentCreate(ago time.Duration, generation int) {
	w.Record.Creating = marks.PendingCreate{SentAt: w.Now.Add(-ago).Unix(), Generation: generation}
}

func (w *world) rolling() {
	w.Spec.UpdateStrategy.Type, w.HasDrainer = model.RollingUpdate, true
}

func (w *world) reject(field model.Field) {
	w.History.RecordFailure([]model.Field{field}, driver.ErrRejected, w.Now)
}

// listNodes gives p1 the nodes n1 to n3, of which nN was made at second N, and returns them.
func (w *world) listNodes() []driver.Node {
	var nodes []driver.Node
	kube := map[string]driver.KubeNode{}
	for i := range int64(3) {
		id := fmt.Sprint("n", i+1)
		nodes = append(nodes, driver.Node{ID: id, State: driver.NodeRunning, Created: time.Unix(i+1, 0)})
		kube[id] = driver.KubeNode{ID: id, Name: id, Ready: true}
	}
	w.Nodes = rollout.Listed{ByPool: plan.Known(map[string][]driver.Node{"p1": nodes}), Kube: plan.Known(plan.KubeNodes{ByID: kube})}
	return nodes
}

// A row is an edit of the base world, and what a view of the decision then shows.
type row struct {
	given func(*world)
	want  string
}

// check also holds every row to what makes a planner pure.
func check(t *testing.T, view func(decision) string, rows map[string]row) {
	t.Helper()
	for name, row := range rows {
		t.Run(name, func(t *testing.T) {
			facts := factsOf(row.given)
			d := Decide(facts)
			if got := view(d); got != row.want {
				t.Errorf("\n got: %s\nwant: %s\nmessage %q, error %v", got, row.want, d.Message, d.Error)
			}
			if !reflect.DeepEqual(facts, factsOf(row.given)) {
				t.Error("Decide changed its facts")
			}
			if !reflect.DeepEqual(d, Decide(facts)) {
				t.Error("Decide gave another answer the second time")
			}
		})
	}
}

// each starts every row with the same edit.
func each(first func(*world), rows map[string]row) map[string]row {
	for name, r := range rows {
		rows[name] = row{func(w *world) { first(w); r.given(w) }, r.want}
	}
	return rows
}

func asItIs(*world) {}

// outcome is the usual view: the need, the error, or the state with what comes next.
func outcome(d decision) string {
	switch {
	case d.Need != nil:
		return "need " + d.Need.String()
	case d.Error != nil:
		return "error: " + kindOf(d.Error)
	}
	parts := []string{string(d.State)}
	if d.Step != nil {
		parts = append(parts, showStep(d.Step))
	}
	if d.Wait {
		parts = append(parts, "wait")
	}
	if held := plan.Filter(d.Changes, func(c plan.Change) bool { return !c.Applies() }); len(held) > 0 {
		parts = append(parts, "holds "+plan.JoinFields(held))
	}
	if err := cmp.Or(d.Blocked, d.Failure); err != nil {
		parts = append(parts, kindOf(err))
	}
	if n := d.Details.Status.Nodes.Outdated; n > 0 {
		parts = append(parts, fmt.Sprint(n, " outdated"))
	}
	return strings.Join(parts, "; ")
}

func kindOf(err error) string {
	if faults, ok := errors.AsType[model.Faults](err); ok {
		return "invalid " + faults[0].Path
	}
	for _, kind := range []error{
		plan.ErrConflict, plan.ErrNotFound, plan.ErrProtected, plan.ErrNotHonoured, plan.ErrNodesFailed, driver.ErrRejected, driver.ErrClusterNotFound,
	} {
		if errors.Is(err, kind) {
			return kind.Error()
		}
	}
	return err.Error()
}

func showStep(step plan.Step) string {
	switch s := step.(type) {
	case *createStep:
		size := showSize(rollout.SizeFrom(s.spec.Scaling, 0))
		return fmt.Sprintf("create %s of %s %v%s", s.spec.Name, size, s.spec.Machine.InstanceTypes, showMarks(nil, s.spec))
	case *diff.Update:
		text := "update " + s.Pool.Status.ID
		for _, field := range plan.Filter(s.Changed, func(f model.Field) bool { return f != model.FieldMarks }) {
			text += " " + string(field)
		}
		return text + showMarks(s.Pool.Spec.Labels, s.Target)
	case *rollout.NodeWork:
		return fmt.Sprint("drain and remove ", s.Victims().NodeIDs)
	case *gate.Permit:
		if resize, ok := s.Harm().(gate.Resize); ok {
			return "resize " + resize.Pool.Status.ID + " to " + showSize(resize.Size)
		}
		if victims := s.Victims(); len(victims.NodeIDs) > 0 {
			return fmt.Sprint("drain ", victims.NodeIDs, " and delete ", victims.PoolID)
		}
		return "delete " + s.Victims().PoolID
	}
	return fmt.Sprintf("%T", step)
}

func showSize(size driver.Size) string {
	if b := size.Autoscaling; b != nil {
		return fmt.Sprintf("%d in %d..%d", size.Desired, b.Min, b.Max)
	}
	return fmt.Sprint(size.Desired)
}

// showMarks lists the marks that a write sets, as +name=value, and those that it removes, as -name.
func showMarks(before model.Labels, after model.Spec) (text string) {
	for _, label := range []string{model.OwnerLabel, marks.TemplateLabel, marks.MachineLabel, marks.PasswordLabel, marks.RolloutLabel} {
		switch name, value := strings.TrimPrefix(label, model.MarkPrefix), after.Labels[label]; {
		case value == before[label]:
		case value == "":
			text += " -" + name
		case label == marks.PasswordLabel:
			text += " +password"
		case label == marks.TemplateLabel:
			text += " +template=" + showTemplate(marks.TemplateOf(driver.Pool{Spec: after}))
		default:
			text += " +" + name + "=" + value
		}
	}
	return text
}

// showTemplate names each digest by its OS, and the end of each era by its last node.
func showTemplate(t marks.Template) string {
	name := func(d string) string {
		i := slices.Index([]string{digest(""), digest("v1"), digest("v2")}, d)
		return []string{"unknown", "open", "v1", "v2"}[i+1]
	}
	text := name(t.Current)
	for _, era := range t.Eras {
		text += fmt.Sprintf("(%s up to n%d)", name(era.Digest), era.Until)
	}
	if t.Changing {
		text += "(changing)"
	}
	return text
}

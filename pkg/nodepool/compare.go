package nodepool

import (
	"maps"
	"reflect"
	"slices"
	"strconv"
)

// comparison is one pool held against the request's spec.
type comparison struct {
	pool Pool
	// live has no marks. want is normalized against it.
	live, want Spec
	marks      map[string]string
	history    history
	// digest is the spec's, for the template mark.
	digest string
	// changes leave out the size.
	changes []Change
	// keepsMachine means that the pool's types meet a machine size that its mark does not name yet.
	keepsMachine bool
}

func (p *planner) compare(pool Pool) (*comparison, error) {
	if p.rules.readsPerPool() {
		completed, ok := p.completed[pool.Status.ID]
		if !ok {
			return nil, &need{kind: needComplete, pools: []Pool{pool}}
		}
		pool = completed
	}
	c := &comparison{pool: pool, live: pool.Spec, want: p.rules.canonical(p.req.Spec)}
	c.live.Labels, c.marks = splitMarks(pool.Spec.Labels)
	c.live.Taints = sortedTaints(pool.Spec.Taints)
	c.history, c.digest = parseHistory(c.marks[templateLabel]), p.rules.templateDigest(&c.want, &c.live)

	if len(p.req.IgnoreTagPrefixes) > 0 {
		_, others := splitByPrefix(c.live.Tags, p.req.IgnoreTagPrefixes)
		c.want.Tags = merged(others, c.want.Tags)
	}
	if generation := markOf(pool).generation; generation > 1 && c.want.Name != "" {
		c.want.Name = p.rules.nameInGeneration(c.want.Name, c.live.Name, generation)
	}
	unmet, err := p.resolveMachine(c)
	if err != nil {
		return nil, err
	}
	c.want = p.rules.Normalize(c.want, &c.live)
	c.want.Taints = sortedTaints(c.want.Taints)
	c.changes = append(p.rules.diff(&c.want, &c.live), unmet...)

	// No cloud reads a password back, so the password mark stands in for it.
	if digest := p.passwordDigest(); digest != "" && (c.live.Login.KeyPair != "" || c.marks[passwordLabel] != digest && !p.recall.wrotePassword(pool, digest)) {
		c.changes = append(c.changes, Change{Field: FieldPassword, From: hidden, To: hidden, Reach: p.rules.reach(FieldPassword, &c.want, &c.live)})
	}
	return c, nil
}

// resolveMachine turns a machine size into instance types. If the catalog has
// none, it returns a change that says so and leaves the types alone.
func (p *planner) resolveMachine(c *comparison) ([]Change, error) {
	machine, types := c.want.Machine, c.live.Machine.InstanceTypes
	if machine.CPU == nil {
		return nil, nil
	}
	if c.marks[machineLabel] != machine.size() && p.offers == nil {
		return nil, &need{kind: needOffers, spec: p.rules.overlay(c.live, c.want, fieldsOf(p.rules.diff(&c.want, &c.live)))}
	}
	c.want.Machine = Machine{InstanceTypes: types}
	if c.marks[machineLabel] == machine.size() {
		return nil, nil
	}
	keeps := func(instanceType string) bool { return machine.keeps(p.offers, instanceType, c.marks[machineLabel]) }
	if len(types) > 0 && keeps(types[0]) {
		c.want.Machine.InstanceTypes = filter(types, keeps)
		c.keepsMachine = len(c.want.Machine.InstanceTypes) == len(types)
		return nil, nil
	}
	chosen, unmet := machine.choose(p.offers, p.rules.ResolvedTypes)
	if unmet == nil {
		c.want.Machine.InstanceTypes = chosen
		return nil, nil
	}
	return []Change{{Field: FieldInstanceTypes, From: compact(types), To: machine.size(), Reach: ReachNewPool, Waits: unmet.Error()}}, nil
}

func (c *comparison) needsNewPool() []Change {
	return filter(c.changes, func(change Change) bool { return change.Reach == ReachNewPool })
}

// update returns the write that changes the given fields and leaves the pool with the given marks.
func (c *comparison) update(rules *Rules, fields []Field, marks map[string]string) *Update {
	if !maps.Equal(marks, c.marks) {
		fields = append([]Field{FieldMarks}, fields...)
	}
	if len(fields) == 0 {
		return nil
	}
	target := rules.overlay(c.live, c.want, fields)
	target.Labels = merged(target.Labels, marks)
	return &Update{Pool: c.pool, Target: target, Changed: fields, Autoscaling: c.want.Scaling.Autoscaling}
}

// remark returns the write that sets one mark and nothing else.
func (c *comparison) remark(rules *Rules, key, value string) *Update {
	marks := maps.Clone(c.marks)
	put(marks, key, value)
	return c.update(rules, nil, marks)
}

func (r *Rules) readsPerPool() bool {
	return slices.ContainsFunc(units, func(u unit) bool { return r.Fields[u.field].PerPool })
}

// setsPerPool reports whether the spec sets a field that only Driver.Complete reads.
func (r *Rules) setsPerPool(spec *Spec) bool {
	return slices.ContainsFunc(units, func(u unit) bool { return r.Fields[u.field].PerPool && !unset(u.in(spec)) })
}

func sizeOf(pool Pool) Size {
	return Size{Desired: pool.Status.Nodes.Desired, Autoscaling: pool.Spec.Scaling.Autoscaling}
}

func (s Size) equal(other Size) bool { return reflect.DeepEqual(s, other) }

// sizeChanges describes taking a pool, or the zero Pool, to the size.
func sizeChanges(pool Pool, size Size) []Change {
	from := sizeOf(pool)
	bounds := func(b *Bounds) string {
		if b == nil {
			return ""
		}
		return strconv.Itoa(b.Min) + ".." + strconv.Itoa(b.Max)
	}
	var changes []Change
	if bounds(from.Autoscaling) != bounds(size.Autoscaling) {
		changes = append(changes, Change{Field: FieldAutoscaling, From: bounds(from.Autoscaling), To: bounds(size.Autoscaling), Reach: ReachPool})
	}
	count := Change{Field: FieldReplicas, From: strconv.Itoa(from.Desired), To: strconv.Itoa(size.Desired), Reach: ReachNewNodes, Nodes: size.Desired - from.Desired}
	if count.Nodes < 0 {
		count.Reach, count.Nodes = ReachRunningNodes, -count.Nodes
	}
	if pool.Status.ID == "" {
		count.From = ""
	}
	if count.From != count.To && (count.From != "" || size.Autoscaling == nil) {
		changes = append(changes, count)
	}
	return changes
}

package nodepool

import (
	"fmt"
	"reflect"
	"slices"
)

// For returns the rules of the kind of pool that the spec names, or r if it names none.
func (r *Rules) For(spec Spec) *Rules {
	if len(r.Kinds) == 0 {
		return r
	}
	named := r.kindIn(&spec).String()
	if i := slices.IndexFunc(r.Kinds, func(kind *Rules) bool { return kind.Kind == named }); i >= 0 {
		return r.Kinds[i]
	}
	return r
}

func (r *Rules) kindIn(spec *Spec) reflect.Value {
	return units[slices.IndexFunc(units, func(u unit) bool { return u.field == r.KindField })].in(spec)
}

// Refuses returns why this kind of pool cannot have the field, or "" if it can.
func (r *Rules) Refuses(field Field) string {
	support, _ := r.Support(field)
	return support.Refused
}

// sized reports whether this kind of pool has a count of nodes.
func (r *Rules) sized() bool { return r.Refuses(FieldReplicas) == "" }

// chooseRules lets a live pool's kind decide, and the spec's only for a new pool.
func (p *planner) chooseRules() {
	spec := p.req.Spec
	if len(p.pools) > 0 {
		spec = p.pools[0].Spec
	}
	p.rules = p.rules.For(spec)
}

// planExisting plans for the owner's current pool.
func (p *planner) planExisting(pool Pool) error {
	if err := p.check(p.req.Spec, false); err != nil {
		return err
	}
	if wanted := p.rules.For(p.req.Spec); wanted != p.rules && pool.State != PoolPartial {
		p.holdForKind(wanted.Kind)
		return nil
	}
	// A node that cannot be found in its cluster would pass for one without pods.
	if i := slices.IndexFunc(p.pools, func(pool Pool) bool { return pool.NoDrain != "" }); i >= 0 && p.req.Spec.Drain != nil {
		return Faults{{Path: "drain", Rule: fmt.Sprintf("not supported on pool %s: %s", p.pools[i].Status.ID, p.pools[i].NoDrain)}}
	}
	return p.planUpdate(pool)
}

// holdForKind writes nothing, not even the fields that both kinds have: what a
// spec for another kind leaves out, such as a size, says nothing about this pool.
func (p *planner) holdForKind(wanted string) {
	const why = "needs a new pool, which no rollout makes, and every other edit waits with it: create another NodePool, or revert the edit"
	nodes := &p.plan.Status.Nodes
	nodes.Outdated = nodes.Total
	p.plan.Changes = []Change{{Field: p.rules.KindField, From: p.rules.Kind, To: wanted, Reach: ReachNewPool, Nodes: nodes.Total, Waits: why}}
	p.plan.State, p.plan.Message = StateNeedsNewPool, string(p.rules.KindField)+": "+why
}

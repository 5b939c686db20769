package nodepool

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var generationSuffix = regexp.MustCompile(`-g([0-9]+)$`)

// suffixed is the name of a successor pool, which cannot share its predecessor's.
func (r *Rules) suffixed(name string, generation int) string {
	suffix := "-g" + strconv.Itoa(generation)
	runes := []rune(name)
	return strings.TrimRight(string(runes[:min(len(runes), r.MaxNameLength-len(suffix))]), "-") + suffix
}

// nameInGeneration returns the live name if it is the wanted one, with or
// without a successor's suffix, and otherwise what to rename the pool to.
func (r *Rules) nameInGeneration(want, live string, generation int) string {
	if match := generationSuffix.FindStringSubmatch(live); match != nil {
		if made, err := strconv.Atoi(match[1]); err == nil && made <= generation {
			return r.suffixed(want, made)
		}
	}
	return want
}

func (r *rollout) needsSuccessor() bool {
	changes := r.target.needsNewPool()
	return len(changes) > 0 && !slices.ContainsFunc(changes, func(c Change) bool { return c.Waits != "" })
}

// planSuccessor makes another pool the current one: an older one that fits the
// spec, which is how a revert rolls back, or else a new and empty one. If it
// cannot, the changes that need a new pool wait and the others go on.
func (r *rollout) planSuccessor() error {
	generation := r.lastGeneration() + 1
	r.plan.State, r.plan.Message = StateRollingOut, "moving to a new pool for "+joinFields(r.target.needsNewPool())
	if r.createPending() {
		r.waiting = true
		return nil
	}
	size := strconv.Itoa(r.size)
	for _, pool := range r.older() {
		if pool.State == PoolDeleting {
			continue
		}
		if pool.State != PoolActive {
			r.waiting = true
			return nil
		}
		c, err := r.compare(pool)
		if err != nil {
			return err
		}
		if len(c.needsNewPool()) == 0 {
			r.updateWith(c.update(r.rules, nil, merged(c.marks, map[string]string{OwnerLabel: mark{r.hash, generation}.String(), rolloutLabel: size})))
			r.withholdTemplate(r.plan.Blocked)
			return nil
		}
	}

	spec, err := r.successorSpec(generation)
	if err = cmp.Or(err, r.recall.refusal(fieldCreate, r.now)); err == nil {
		r.create(spec, generation, map[string]string{rolloutLabel: size})
		return nil
	}
	r.block(fmt.Errorf("cannot make the successor pool: %w", err))
	r.withholdTemplate(err)
	return nil
}

// withholdTemplate holds back, if no pool could take over, the changes that
// need one and those that were meant for its servers.
func (r *rollout) withholdTemplate(err error) {
	if r.busy() {
		return
	}
	r.plan.Rollout = nil
	for _, changes := range [][]Change{r.target.changes, r.plan.Changes} {
		for i, change := range changes {
			if change.Reach == ReachNewPool || change.outdates {
				changes[i].Waits = err.Error()
			}
		}
	}
}

// successorSpec is the current pool with every change applied, so that what
// the spec leaves alone carries over.
func (r *rollout) successorSpec(generation int) (Spec, error) {
	c := r.target
	spec := r.rules.overlay(c.live, c.want, fieldsOf(c.changes))
	if r.req.Spec.Login != (Login{}) {
		spec.Login = r.req.Spec.Login
	}
	name := c.live.Name
	if markOf(c.pool).generation > 1 {
		name = generationSuffix.ReplaceAllString(name, "")
	}
	spec.Name = r.rules.suffixed(cmp.Or(r.req.Spec.Name, name), generation)
	spec.Scaling = Scaling{Replicas: new(0)}
	if bounds := r.req.Spec.Scaling.Autoscaling; bounds != nil {
		spec.Scaling = Scaling{Autoscaling: &Bounds{Max: min(bounds.Max+r.maxSurge, MaxNodes)}}
	}
	if err := cmp.Or(r.rules.Check(spec, true).Err(), r.checkName(spec.Name)); err != nil {
		return Spec{}, err
	}
	return r.rules.Normalize(spec, nil), nil
}

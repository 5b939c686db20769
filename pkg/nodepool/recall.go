package nodepool

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"
)

const (
	// readLag is how long a read may take to show a write.
	readLag = 10 * time.Second
	// maxTries is how often a value is written before the cloud is taken to ignore it.
	maxTries = 3
	// ignoredRetry and rejectedRetry are how long a write that only an edit is likely to cure is held back.
	ignoredRetry  = time.Hour
	rejectedRetry = 5 * time.Minute
	// passingRetry is for refusals that pass without an edit.
	passingRetry = 30 * time.Second
	// slowFacts is how long facts that rarely move are kept.
	slowFacts = 10 * time.Minute
)

// recall is what the Client remembers of its own writes to one owner's pools,
// so that it does not repeat them in vain. Losing it costs a repeated write
// and nothing more.
type recall struct {
	// spec is what refusals and tries were for. An edit clears them.
	spec     *subject
	refusals map[Field]refusal
	tries    map[Field]try

	last   *step
	lastAt time.Time
	// lastCount is how often in a row that very step was taken.
	lastCount int

	// password is the digest last written, to passwordPool.
	password, passwordPool string
	// holding is what the last drain was held up by.
	holding  []string
	outdated outdatedCount
}

type refusal struct {
	err   error
	until time.Time
}

// A try is a run of accepted writes that left a field as it was.
type try struct {
	from  string
	count int
	at    time.Time
}

// outdatedCount saves listing the nodes of a pool that has not moved.
type outdatedCount struct {
	poolID, template string
	nodes            NodeCounts
	count            int
	at               time.Time
}

func (r *recall) forgetOnEdit(spec subject) {
	if r.spec != nil && !reflect.DeepEqual(*r.spec, spec) {
		r.spec, r.refusals, r.tries = nil, nil, nil
	}
}

func (r *recall) remember(spec subject) {
	if r.spec == nil {
		r.spec, r.refusals, r.tries = spec.clone(), map[Field]refusal{}, map[Field]try{}
	}
}

func (r *recall) refusal(field Field, now time.Time) error {
	if refused := r.refusals[field]; now.Before(refused.until) {
		return refused.err
	}
	return nil
}

// heldBack reports whether repeating a write that failed so would be pointless for now.
func heldBack(err error) bool {
	return errors.Is(err, ErrRejected) || errors.Is(err, ErrDenied) || errors.Is(err, ErrQuota)
}

// refused notes a failed write.
func (r *recall) refused(fields []Field, err error, now time.Time) {
	if !heldBack(err) {
		return
	}
	wait := passingRetry
	// A rejected size may only have lost a race with the autoscaler.
	if errors.Is(err, ErrRejected) && !slices.Contains(fields, fieldSize) && !slices.Contains(fields, fieldNodes) {
		wait = rejectedRetry
	}
	for _, field := range fields {
		// The marks ride along with other fields, and are seldom what was wrong.
		if field != FieldMarks || len(fields) == 1 {
			r.refusals[field] = refusal{err, now.Add(wait)}
		}
	}
}

// wrote notes the changes that an accepted write carried.
func (r *recall) wrote(changes []Change, fields []Field, now time.Time) {
	for _, change := range changes {
		if !slices.Contains(fields, change.Field) {
			continue
		}
		t := r.tries[change.Field]
		if t.from != change.From {
			t = try{from: change.From}
		}
		t.count, t.at = t.count+1, now
		r.tries[change.Field] = t
	}
}

// landed forgets the tries at every field but those that still differ.
func (r *recall) landed(unapplied []Field) {
	maps.DeleteFunc(r.tries, func(field Field, _ try) bool { return !slices.Contains(unapplied, field) })
}

// lagging reports whether the change was just written and may yet show.
func (r *recall) lagging(change Change, now time.Time) bool {
	t, tried := r.tries[change.Field]
	return tried && t.from == change.From && now.Sub(t.at) < readLag
}

func (r *recall) ignored(change Change, now time.Time) error {
	t := r.tries[change.Field]
	if t.count < maxTries || t.from != change.From || r.lagging(change, now) || now.Sub(t.at) >= ignoredRetry {
		return nil
	}
	return fmt.Errorf("%w: it accepts %q and then reports %q; put a value that it keeps in the spec", ErrNotHonoured, change.To, change.From)
}

func (r *recall) took(next *step, now time.Time) {
	if !reflect.DeepEqual(r.last, next) {
		r.lastCount = 0
	}
	r.last, r.lastAt, r.lastCount = next, now, r.lastCount+1
}

// futile reports whether the cloud keeps accepting this size or update with no effect at all.
func (r *recall) futile(next *step, now time.Time) bool {
	return (next.scale != nil || next.update != nil) && r.lastCount >= maxTries && now.Sub(r.lastAt) < ignoredRetry && reflect.DeepEqual(r.last, next)
}

// awaiting reports whether this very step was just taken and the pool does not show it yet.
func (r *recall) awaiting(next *step, now time.Time) bool {
	return now.Sub(r.lastAt) < readLag && reflect.DeepEqual(r.last, next)
}

func (r *recall) wrotePassword(pool Pool, digest string) bool {
	return r.passwordPool == pool.Status.ID && r.password == digest
}

// holdingNodes returns the end of a message that names what holds a drain up.
func (r *recall) holdingNodes() string {
	const most = 5
	if len(r.holding) == 0 {
		return ""
	}
	text := ", held by " + strings.Join(r.holding[:min(len(r.holding), most)], "; ")
	if more := len(r.holding) - most; more > 0 {
		text += fmt.Sprintf("; and %d more", more)
	}
	return text
}

// outdatedIn returns the last count of the pool's outdated nodes, if it still holds.
func (r *recall) outdatedIn(pool Pool, now time.Time) (int, bool) {
	known := r.outdated
	if known.poolID != pool.Status.ID || known.template != pool.Spec.Labels[templateLabel] {
		return 0, false
	}
	// A later node is never outdated, so zero stays zero.
	return known.count, known.count == 0 || known.nodes == pool.Status.Nodes && now.Sub(known.at) < slowFacts
}

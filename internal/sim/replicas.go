package sim

import (
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/nodepools/provider-nodepool/internal/sim/world"
)

// Replicas say how reads lag. Each read draws its own age, so one may be older
// than the read before it. Writes act on the true state. The zero value lags nothing.
type Replicas struct {
	// Stale is the share of reads that lag, from 0 to 1.
	Stale float64
	// A read that lags shows the cloud as it was between MinAge and MaxAge ago.
	MinAge, MaxAge time.Duration
	// Operations, if set, are the only ones that lag.
	Operations []string
	Seed       uint64
}

// SetReplicas makes reads lag from now on. None shows a time before the lag began.
func (s *Sim) SetReplicas(r Replicas) {
	s.lock()
	defer s.unlock()
	s.replicas.Replicas, s.replicas.reads = r, map[string]uint64{}
	if r.MaxAge <= 0 {
		s.replicas.past = nil
	}
}

// snapshotGap bounds how many snapshots a busy simulator keeps.
const snapshotGap = 100 * time.Millisecond

type replicaSet struct {
	Replicas
	// past is oldest first.
	past []pastState
	// reads counts each operation's calls.
	reads map[string]uint64
}

// A pastState was true just before until.
type pastState struct {
	*world.Snapshot
	until time.Time
}

// advance brings the world up to now, and keeps the states that it passes through.
func (r *replicaSet) advance(w *world.World, now time.Time) {
	horizon := now.Add(-r.MaxAge)
	r.past = slices.Delete(r.past, 0, r.firstAfter(horizon))
	for r.MaxAge > 0 && w.Now.Before(now) {
		next := w.NextEvent(now)
		if next.After(horizon) && (len(r.past) == 0 || next.Sub(r.past[len(r.past)-1].until) >= snapshotGap) {
			r.past = append(r.past, pastState{w.Snapshot(), next})
		}
		w.Advance(next)
	}
	w.Advance(now)
}

func (r *replicaSet) firstAfter(t time.Time) int {
	if i := slices.IndexFunc(r.past, func(p pastState) bool { return p.until.After(t) }); i >= 0 {
		return i
	}
	return len(r.past)
}

// serve runs answer on the state that the call is to see.
func (r *replicaSet) serve(w *world.World, call Call, answer func()) {
	if i := r.firstAfter(w.Now.Add(-r.age(call))); i < len(r.past) {
		w.Within(r.past[i].Snapshot, answer)
		return
	}
	answer()
}

// age draws from a sequence for each operation, so that a seed repeats although concurrent reads race.
func (r *replicaSet) age(call Call) time.Duration {
	if r.MaxAge <= 0 || call.Write || len(r.Operations) > 0 && !slices.Contains(r.Operations, call.Operation) {
		return 0
	}
	r.reads[call.Operation]++
	name := fnv.New64a()
	_, _ = name.Write([]byte(call.Operation)) // A hash never fails to write.

	random := rand.New(rand.NewPCG(r.Seed^name.Sum64(), r.reads[call.Operation])) //nolint:gosec // It must repeat.
	if random.Float64() >= r.Stale {
		return 0
	}
	least := min(r.MinAge, r.MaxAge)
	return least + time.Duration(random.Int64N(int64(r.MaxAge-least)+1))
}

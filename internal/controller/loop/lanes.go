package loop

import (
	"slices"
	"sync"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/nodepools/provider-nodepool/apis/v1alpha1"
)

const (
	workers = 256
	// laneWidth is how many workers the objects of one account may hold, so that
	// an account whose calls hang leaves the rest to the others.
	laneWidth = 32
	// parkedRetry covers a parked object whose wake-up went to one that no longer exists.
	parkedRetry = 10 * time.Second
)

// A lane stands for an account. A namespace's own configs share one, so that a
// tenant cannot take more workers by making more configs.
type lane struct{ sharedConfig, namespace string }

func laneOf(object v1alpha1.Managed) lane {
	if ref := v1alpha1.ConfigRef(object); ref.Kind == v1alpha1.ClusterProviderConfigKind {
		return lane{sharedConfig: ref.Name}
	}
	return lane{namespace: object.GetNamespace()}
}

// lanes parks the objects of a full lane, without holding a worker.
type lanes struct {
	wake func(reconcile.Request)

	mu     sync.Mutex
	states map[lane]*laneState
}

type laneState struct {
	running int
	// queue may hold objects that have since left parked.
	queue  []reconcile.Request
	parked map[reconcile.Request]bool
}

// enter takes a place in the lane, or parks the request. An edit goes ahead of routine checks.
func (l *lanes) enter(key lane, req reconcile.Request, edited bool) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.states == nil {
		l.states = map[lane]*laneState{}
	}
	s := l.states[key]
	if s == nil {
		s = &laneState{parked: map[reconcile.Request]bool{}}
		l.states[key] = s
	}
	switch {
	case s.running < laneWidth:
		s.running++
		delete(s.parked, req)
		return true
	case s.parked[req]:
	case edited:
		s.queue = slices.Insert(s.queue, 0, req)
	default:
		s.queue = append(s.queue, req)
	}
	s.parked[req] = true
	return false
}

func (l *lanes) leave(key lane) {
	l.mu.Lock()
	defer l.mu.Unlock()
	s := l.states[key]
	s.running--
	for len(s.queue) > 0 {
		next := s.queue[0]
		if s.queue = s.queue[1:]; s.parked[next] {
			delete(s.parked, next)
			l.wake(next)
			return
		}
	}
	if s.running == 0 {
		delete(l.states, key)
	}
}

package looptest

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	kerrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/nodepools/provider-nodepool/apis/v1alpha1"
	"github.com/nodepools/provider-nodepool/internal/controller/loop"
	"github.com/nodepools/provider-nodepool/internal/engine/marks"
	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/internal/testcloud"
)

var (
	seeds = flag.Int("seeds", 200, "how many random fault schedules there are for each life")
	whole = flag.Bool("whole", false, "run every schedule of the lives that are otherwise sampled")
)

// A Sample says that one schedule in so many is run.
type Sample int

// The samples. None shares a factor with the number of faults, so each fault still comes up.
const (
	All         Sample = 1
	Quarter     Sample = 4
	Sixteenth   Sample = 16
	SixtyFourth Sample = 64
)

func (s Sample) stride() int {
	switch {
	case testing.Short():
		// The race detector slows a schedule tenfold, and learns nothing from the rest.
		return max(int(s), 20)
	case *whole:
		return 1
	default:
		return int(s)
	}
}

// A point is a cloud call or Kubernetes write at which something can go wrong.
type point struct {
	possible   []fault
	cloudWrite bool
}

// A fault is something that goes wrong at one cloud call or Kubernetes write.
type fault struct {
	name string
	// crashBefore and crashAfter kill the provider around the call or write.
	crashBefore, crashAfter bool
	// lag keeps what is created from now on out of lists.
	lag time.Duration

	cloud sim.Fault
	// kubeError is returned in place of the write, or after it with kubeApplied.
	kubeError   error
	kubeApplied bool
	// staleCache shows the next pass the object as it was before the write.
	staleCache bool
}

// ErrConflict is the API server's answer to a stale write.
var ErrConflict = kerrors.NewConflict(schema.GroupResource{Resource: "objects"}, "web", errors.New("changed"))

var (
	errDead     = errors.New("the provider was killed")
	errKubeDown = kerrors.NewInternalError(errors.New("etcd is unavailable"))
	maxLag      = marks.SettleWindow - time.Second

	crashes     = []fault{{name: "CrashBefore", crashBefore: true}, {name: "CrashAfter", crashAfter: true}, {name: "LagAndCrashAfter", lag: maxLag, crashAfter: true}}
	cloudFaults = append([]fault{
		{name: "LostReply", cloud: sim.Fault{Kind: sim.LoseReply}},
		{name: "LagAndLostReply", lag: maxLag, cloud: sim.Fault{Kind: sim.LoseReply}},
		{name: "LostRequest", cloud: sim.Fault{Kind: sim.LoseRequest}},
		{name: "Throttle", cloud: sim.Fault{Kind: sim.Throttle}},
		{name: "ThrottleWithRetryAfter", cloud: sim.Fault{Kind: sim.Throttle, RetryAfter: 56818 * time.Millisecond}},
		{name: "ServerError", cloud: sim.Fault{Kind: sim.ServerError}},
		{name: "ServerErrorAfter", cloud: sim.Fault{Kind: sim.ServerErrorAfter}},
		{name: "HTMLPage", cloud: sim.Fault{Kind: sim.HTMLPage}},
		{name: "TruncatedBody", cloud: sim.Fault{Kind: sim.TruncatedBody}},
		{name: "Lag", lag: maxLag},
	}, crashes...)
	kubeFaults = append([]fault{
		{name: "Conflict", kubeError: ErrConflict},
		{name: "Refused", kubeError: errKubeDown},
		{name: "LostReply", kubeError: errKubeDown, kubeApplied: true},
		{name: "StaleCache", staleCache: true},
	}, crashes...)
)

// A Schedule takes one object through its life while things go wrong.
type Schedule[T v1alpha1.Managed, D any] struct {
	*World[T, D]
	// Check holds the promises against the cloud. It runs after every pass.
	Check func() error
	// Impatient says whether the user moves on before the last edit has settled.
	Impatient func() bool
	// ReadsLag means that a list may be older than the pool whose deletion the cloud has just taken.
	ReadsLag bool
	// choose returns what goes wrong at the nth call or write, out of the faults that can.
	choose func(n int, possible []fault) fault

	mu       sync.Mutex
	points   []point
	injected []string
	dead     bool
	wasStale v1alpha1.Managed
}

// NewSchedule returns a schedule in which nothing goes wrong yet.
func NewSchedule[T v1alpha1.Managed, D any](t *testing.T, kind loop.Kind[T, D], cloud testcloud.Cloud, options sim.Options) *Schedule[T, D] {
	s := &Schedule[T, D]{
		World:     New(t, kind, cloud, sim.New(options)),
		choose:    func(int, []fault) fault { return fault{} },
		Impatient: func() bool { return false },
	}
	s.Sim.Intercept(s.cloudFault)
	s.Write = func(_ client.Object, write func() error) error {
		f, alive := s.next(point{possible: kubeFaults})
		if f.staleCache && !s.Gone() {
			s.wasStale = s.Object()
		}
		switch {
		case !alive:
			return errDead
		case f.kubeError == nil:
			return write()
		case f.kubeApplied:
			_ = write() // The provider never hears how it went.
		}
		return f.kubeError
	}
	return s
}

func (s *Schedule[T, D]) cloudFault(call sim.Call) sim.Fault {
	if f, alive := s.next(point{cloudFaults, call.Write}); alive {
		return f.cloud
	}
	return sim.Fault{Kind: sim.LoseRequest}
}

// next draws the fault for a call or write, and says whether the provider lives to make it.
func (s *Schedule[T, D]) next(p point) (fault, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.dead {
		return fault{}, false
	}
	f := s.choose(len(s.points), p.possible)
	if f.name != "" {
		s.injected = append(s.injected, fmt.Sprint(len(s.points), ":", f.name))
	}
	s.points = append(s.points, p)
	if f.lag > 0 {
		s.Sim.SetListLag(f.lag)
	}
	s.dead = f.crashBefore || f.crashAfter
	return f, !f.crashBefore
}

// Injected names the faults so far.
func (s *Schedule[T, D]) Injected() string { return strings.Join(s.injected, " ") }

// Until runs the provider, restarting it when it has crashed, until done holds.
func (s *Schedule[T, D]) Until(done func() bool) error {
	for deadline := time.Now().Add(2 * time.Hour); !done(); {
		if time.Now().After(deadline) {
			return fmt.Errorf("no convergence: %+v", s.Object())
		}
		if err := errors.Join(s.Pass(), s.Check()); err != nil {
			return err
		}
		// A cache that catches up wakes the controller only for others' edits.
		if s.stale != nil && (s.Gone() || s.stale.GetGeneration() != s.Object().GetGeneration() || s.Object().GetDeletionTimestamp() != nil) {
			s.due = time.Now()
		}
		s.stale, s.wasStale = s.wasStale, nil
		if s.dead {
			s.dead = false
			s.Restart()
		}
	}
	return nil
}

// A Life plays a user's part in a schedule, and returns the first broken promise.
type Life[T v1alpha1.Managed, D any] = func(*Schedule[T, D]) error

func run[T v1alpha1.Managed, D any](t *testing.T, name string, kind loop.Kind[T, D], cloud testcloud.Cloud, options sim.Options, life Life[T, D]) (points []point) {
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			s := NewSchedule(t, kind, cloud, options)
			if err := life(s); err != nil {
				t.Errorf("%v\nfaults: %s", err, s.Injected())
			}
			points = s.points
		})
	})
	return points
}

// EachFault lives the life once for each fault at each cloud call and Kubernetes write.
// Cloud writes are few and do the most harm, so their sample is 16 times as dense, unless the test is short.
func EachFault[T v1alpha1.Managed, D any](t *testing.T, kind loop.Kind[T, D], cloud testcloud.Cloud, sample Sample, life Life[T, D]) {
	count, ran := 0, 0
	for at, p := range run(t, "NoFault", kind, cloud, sim.Options{}, life) {
		for i, f := range p.possible {
			stride := sample.stride()
			if p.cloudWrite && !testing.Short() {
				stride = max(stride/16, 1)
			}
			if count++; count%stride != 0 {
				continue
			}
			ran++
			run(t, fmt.Sprint(at, "-", f.name), kind, cloud, sim.Options{}, func(s *Schedule[T, D]) error {
				s.choose = func(n int, possible []fault) fault {
					if n == at {
						return possible[i%len(possible)]
					}
					return fault{}
				}
				return life(s)
			})
		}
	}
	t.Logf("%d of %d schedules", ran, count)
}

// RandomFaults lives the life under seeded mixes of faults. Each run is named after its seed.
func RandomFaults[T v1alpha1.Managed, D any](t *testing.T, kind loop.Kind[T, D], cloud testcloud.Cloud, sample Sample, life Life[T, D]) {
	for seed := range uint64(*seeds / sample.stride()) {
		run(t, fmt.Sprint("seed=", seed), kind, cloud, sim.Options{Alternate: seed%2 == 1}, func(s *Schedule[T, D]) error {
			s.randomize(seed)
			return life(s)
		})
	}
}

func (s *Schedule[T, D]) randomize(seed uint64) {
	random := rand.New(rand.NewPCG(seed, 0))
	rate, haste := 0.02+0.2*random.Float64(), 0.3*float64(random.IntN(2))*random.Float64()
	s.Impatient = func() bool { return random.Float64() < haste }
	s.choose = func(_ int, possible []fault) fault {
		if len(s.injected) < 25 && random.Float64() < rate {
			return possible[random.IntN(len(possible))]
		}
		return fault{}
	}
}

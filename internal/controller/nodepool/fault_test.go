package nodepool

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	kerrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/nodepools/provider-nodepool/apis/v1alpha1"
	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/internal/testcloud"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

var seeds = flag.Int("seeds", 200, "how many random fault schedules to run on each cloud")

// A fault is something that goes wrong at one cloud call or Kubernetes write.
type fault struct {
	name string
	// crashBefore and crashAfter kill the provider around the call or write.
	crashBefore, crashAfter bool
	// lag keeps pools that are created from now on out of lists.
	lag time.Duration

	cloud sim.Fault
	// kubeError is returned in place of the write, or after it with kubeApplied.
	kubeError   error
	kubeApplied bool
	// staleCache shows the next pass the object as it was before the write.
	staleCache bool
}

var (
	errDead     = errors.New("the provider was killed")
	errKubeDown = kerrors.NewInternalError(errors.New("etcd is unavailable"))
	maxLag      = nodepool.SettleWindow - time.Second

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
		{name: "Conflict", kubeError: errConflict},
		{name: "Refused", kubeError: errKubeDown},
		{name: "LostReply", kubeError: errKubeDown, kubeApplied: true},
		{name: "StaleCache", staleCache: true},
	}, crashes...)
)

// A schedule takes one NodePool through its life while things go wrong.
type schedule struct {
	*world
	// choose returns what goes wrong at the nth call or write, out of the faults that can.
	choose func(n int, possible []fault) fault
	// impatient says whether the user moves on before the last edit has settled.
	impatient func() bool

	mu       sync.Mutex
	points   [][]fault
	injected []string
	dead     bool
	wasStale *v1alpha1.NodePool

	strangers []string
	// mayRemove is how many nodes the specs so far have asked to remove.
	mayRemove int
}

func newSchedule(t *testing.T, cloud testcloud.Cloud, options sim.Options) *schedule {
	s := &schedule{
		world:     newWorld(t, cloud, sim.New(options)),
		choose:    func(int, []fault) fault { return fault{} },
		impatient: func() bool { return false },
	}
	s.strangers = []string{
		s.sim.AddPool(cloud.ClusterID, sim.ConsolePool{Name: "console", Size: 1}),
		s.sim.AddPool(cloud.ClusterID, sim.ConsolePool{Name: "theirs", Size: 1, Labels: map[string]string{
			nodepool.OwnerLabel: nodepool.Owner{Namespace: "team-b", Name: "web"}.Hash() + "-1",
		}}),
	}
	s.sim.Intercept(func(sim.Call) sim.Fault {
		if f, alive := s.next(cloudFaults); alive {
			return f.cloud
		}
		return sim.Fault{Kind: sim.LoseRequest}
	})
	s.write = func(_ client.Object, write func() error) error {
		f, alive := s.next(kubeFaults)
		if f.staleCache {
			s.wasStale = s.object()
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

// next draws the fault for a call or write, and says whether the provider lives to make it.
func (s *schedule) next(possible []fault) (fault, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.dead {
		return fault{}, false
	}
	f := s.choose(len(s.points), possible)
	if f.name != "" {
		s.injected = append(s.injected, fmt.Sprint(len(s.points), ":", f.name))
	}
	s.points = append(s.points, possible)
	if f.lag > 0 {
		s.sim.SetListLag(f.lag)
	}
	s.dead = f.crashBefore || f.crashAfter
	return f, !f.crashBefore
}

func (s *schedule) ours() []sim.Pool {
	return slices.DeleteFunc(s.sim.Pools(s.cloud.ClusterID), func(p sim.Pool) bool { return slices.Contains(s.strangers, p.ID) })
}

// check holds the promises against the cloud. It runs after every pass.
func (s *schedule) check() error {
	if pools := s.ours(); len(pools) > 1 {
		return fmt.Errorf("the object has %d pools", len(pools))
	}
	for _, call := range s.sim.Writes() {
		if slices.Contains(s.strangers, call.PoolID) {
			return fmt.Errorf("%s touched another owner's pool", call.Operation)
		}
	}
	s.sim.ResetCalls()
	if removed := len(s.sim.Removals()); removed > s.mayRemove {
		return fmt.Errorf("%d nodes were removed, and the spec asked for %d", removed, s.mayRemove)
	}
	return nil
}

// until runs the provider, restarting it when it has crashed, until done holds.
func (s *schedule) until(done func() bool) error {
	for deadline := time.Now().Add(2 * time.Hour); !done(); {
		if time.Now().After(deadline) {
			return fmt.Errorf("no convergence: %+v", s.object().Status)
		}
		if err := errors.Join(s.pass(), s.check()); err != nil {
			return err
		}
		// A cache that catches up wakes the controller only for others' edits.
		if s.stale != nil && (s.object() == nil || s.stale.Generation != s.object().Generation || s.object().DeletionTimestamp != nil) {
			s.due = time.Now()
		}
		s.stale, s.wasStale = s.wasStale, nil
		if s.dead {
			s.dead = false
			s.restart()
		}
	}
	return nil
}

// live takes the pool through create, two edits and delete, and returns the first broken promise.
func (s *schedule) live() error {
	s.putSecret(s.key.Namespace, "login", "password", "First-Pass1")
	for _, phase := range []struct {
		act func()
		met func(sim.Pool) bool
	}{
		{
			func() { s.create(nil) },
			func(p sim.Pool) bool { return p.Active() == 3 },
		}, {
			func() {
				s.edit(func(p *v1alpha1.NodePool) {
					usePassword(p)
					spec := &p.Spec.ForProvider
					spec.Labels, spec.OS = nodepool.Labels{"team": "web"}, s.cloud.OtherOS
					spec.Scaling = nodepool.Scaling{Autoscaling: &nodepool.Bounds{Min: 4, Max: 6}}
				})
			},
			func(p sim.Pool) bool {
				return p.Active() == 4 && p.Max == 6 && p.Labels["team"] == "web" && p.OS == s.cloud.OtherOS && p.Password != ""
			},
		}, {
			func() {
				s.mayRemove = 2
				s.edit(func(p *v1alpha1.NodePool) {
					p.Spec.ForProvider.Labels, p.Spec.ForProvider.Scaling = nil, nodepool.Scaling{Replicas: new(2)}
				})
			},
			func(p sim.Pool) bool { return p.Desired == 2 && p.Active() == 2 && !p.Autoscaling && p.Labels["team"] == "" },
		},
	} {
		phase.act()
		hurried := false
		if err := s.until(func() bool { hurried = s.impatient(); return hurried || settled(s.object()) }); err != nil {
			return err
		}
		if pools := s.ours(); !hurried && (len(pools) != 1 || !phase.met(pools[0])) {
			return fmt.Errorf("the object says that it has settled, and the cloud has %+v", pools)
		}
	}

	s.mayRemove = 4
	s.delete()
	if err := s.until(func() bool { return s.object() == nil }); err != nil {
		return err
	}
	if pools := s.ours(); len(pools) > 0 {
		return fmt.Errorf("pool %s outlived its object", pools[0].ID)
	}
	return nil
}

func runSchedule(t *testing.T, name string, cloud testcloud.Cloud, options sim.Options, prepare func(*schedule)) (points [][]fault) {
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			s := newSchedule(t, cloud, options)
			prepare(s)
			if err := s.live(); err != nil {
				t.Errorf("%v\nfaults: %s", err, strings.Join(s.injected, " "))
			}
			points = s.points
		})
	})
	return points
}

func TestEachFaultAtEachStep(t *testing.T) {
	for _, cloud := range testcloud.All {
		t.Run(string(cloud.Name), func(t *testing.T) {
			t.Parallel()
			count := 0
			for at, possible := range runSchedule(t, "NoFault", cloud, sim.Options{}, func(*schedule) {}) {
				for i, f := range possible {
					// The race detector slows a schedule tenfold, and learns nothing from the rest.
					if count++; testing.Short() && count%20 != 0 {
						continue
					}
					runSchedule(t, fmt.Sprint(at, "-", f.name), cloud, sim.Options{}, func(s *schedule) {
						s.choose = func(n int, possible []fault) fault {
							if n == at {
								return possible[i%len(possible)]
							}
							return fault{}
						}
					})
				}
			}
			t.Logf("%d schedules", count)
		})
	}
}

// A failure's name holds its seed: -run 'TestRandomFaults/Tencent/seed=7$' repeats it.
func TestRandomFaults(t *testing.T) {
	count := *seeds
	if testing.Short() {
		count /= 10
	}
	for _, cloud := range testcloud.All {
		t.Run(string(cloud.Name), func(t *testing.T) {
			t.Parallel()
			for seed := range uint64(count) {
				runSchedule(t, fmt.Sprint("seed=", seed), cloud, sim.Options{Alternate: seed%2 == 1}, func(s *schedule) { s.randomize(seed) })
			}
		})
	}
}

func (s *schedule) randomize(seed uint64) {
	random := rand.New(rand.NewPCG(seed, 0))
	rate, haste := 0.02+0.2*random.Float64(), 0.3*float64(random.IntN(2))*random.Float64()
	s.impatient = func() bool { return random.Float64() < haste }
	s.choose = func(_ int, possible []fault) fault {
		if len(s.injected) < 25 && random.Float64() < rate {
			return possible[random.IntN(len(possible))]
		}
		return fault{}
	}
}

// blind hides every pool's mark and name from the provider, which takes away its ownership look-up.
type blind struct{ next http.RoundTripper }

func (b blind) RoundTrip(r *http.Request) (*http.Response, error) {
	reply, err := b.next.RoundTrip(r)
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(reply.Body)
	body = []byte(strings.NewReplacer(nodepool.OwnerLabel, "example.com/hidden", `"web"`, `"hidden"`).Replace(string(body)))
	reply.Body, reply.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	return reply, err
}

// TKE lets pools share a name, so nothing else there stands in the way of a duplicate.
func TestTheFaultTestCatchesADuplicate(t *testing.T) {
	for name, sabotage := range map[string]func(*schedule){
		"NoOwnershipLookUp":     func(s *schedule) { s.transport = blind{s.sim} },
		"LagBeyondSettleWindow": func(s *schedule) { s.sim.SetListLag(2 * nodepool.SettleWindow) },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := newSchedule(t, testcloud.Tencent, sim.Options{})
				sabotage(s)
				if err := s.live(); err == nil || !strings.Contains(err.Error(), "the object has 2 pools") {
					t.Errorf("got %v, want the duplicate to be caught", err)
				}
			})
		})
	}
}

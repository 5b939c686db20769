package nodepool

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/nodepools/provider-nodepool/apis/v1alpha1"
	"github.com/nodepools/provider-nodepool/internal/controller/looptest"
	"github.com/nodepools/provider-nodepool/internal/engine/marks"
	"github.com/nodepools/provider-nodepool/internal/engine/pool"
	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/internal/testcloud"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

type poolSchedule = looptest.Schedule[*v1alpha1.NodePool, pool.Details]

// A schedule takes one NodePool through its life while things go wrong.
type schedule struct {
	*world
	faults *poolSchedule
	// phases come before the deletion.
	phases []phase

	strangers []string
	// mayRemove is how many nodes the specs so far have asked to remove.
	mayRemove int
}

func newSchedule(faults *poolSchedule) *schedule {
	s := &schedule{world: &world{faults.World}, faults: faults}
	cloud := s.Cloud
	faults.Check = s.check
	s.phases = s.usualPhases()
	s.strangers = []string{
		s.Sim.AddPool(cloud.ClusterID, sim.ConsolePool{Name: "console", Size: 1}),
		s.Sim.AddPool(cloud.ClusterID, sim.ConsolePool{Name: "theirs", Size: 1, Labels: map[string]string{
			nodepool.OwnerLabel: nodepool.Owner{Namespace: "team-b", Name: "web"}.Hash() + "-1",
		}}),
	}
	return s
}

func (s *schedule) ours() []sim.Pool {
	return slices.DeleteFunc(s.Sim.Pools(s.Cloud.ClusterID), func(p sim.Pool) bool { return slices.Contains(s.strangers, p.ID) })
}

// check holds the promises against the cloud. It runs after every pass.
func (s *schedule) check() error {
	if pools := s.ours(); len(pools) > 1 {
		return fmt.Errorf("the object has %d pools", len(pools))
	}
	for _, call := range s.Sim.Writes() {
		if slices.Contains(s.strangers, call.PoolID) {
			return fmt.Errorf("%s touched another owner's pool", call.Operation)
		}
	}
	s.Sim.ResetCalls()
	if removed := len(s.Sim.Removals()); removed > s.mayRemove {
		return fmt.Errorf("%d nodes were removed, and the spec asked for %d", removed, s.mayRemove)
	}
	return nil
}

// A phase is one act of the user, and what the cloud must show once it has settled.
type phase struct {
	act func()
	met func(sim.Pool) bool
}

// usualPhases are a create and two edits.
func (s *schedule) usualPhases() []phase {
	return []phase{
		{
			func() { s.create(nil) },
			func(p sim.Pool) bool { return p.Active() == 3 },
		}, {
			func() {
				s.Edit(func(p *v1alpha1.NodePool) {
					usePassword(p)
					spec := &p.Spec.ForProvider
					spec.Labels, spec.OS = nodepool.Labels{"team": "web"}, s.Cloud.OtherOS
					spec.Scaling = nodepool.Scaling{Autoscaling: &nodepool.Bounds{Min: 4, Max: 6}}
				})
			},
			func(p sim.Pool) bool {
				return p.Active() == 4 && p.Max == 6 && p.Labels["team"] == "web" && p.OS == s.Cloud.OtherOS && p.Password != ""
			},
		}, {
			func() {
				s.mayRemove = 2
				s.Edit(func(p *v1alpha1.NodePool) {
					p.Spec.ForProvider.Labels, p.Spec.ForProvider.Scaling = nil, nodepool.Scaling{Replicas: new(2)}
				})
			},
			func(p sim.Pool) bool {
				return p.Desired == 2 && p.Active() == 2 && !p.Autoscaling && p.Labels["team"] == ""
			},
		},
	}
}

// live takes the pool through its phases and its deletion, and returns the first broken promise.
func (s *schedule) live() error {
	s.PutSecret(s.Key.Namespace, "login", "password", "First-Pass1")
	for _, phase := range s.phases {
		phase.act()
		hurried := false
		if err := s.faults.Until(func() bool { hurried = s.faults.Impatient(); return hurried || settled(s.Object()) }); err != nil {
			return err
		}
		if pools := s.ours(); !hurried && (len(pools) != 1 || !phase.met(pools[0])) {
			return fmt.Errorf("the object says that it has settled, and the cloud has %+v", pools)
		}
	}

	s.mayRemove = 4
	s.Delete()
	if err := s.faults.Until(s.Gone); err != nil {
		return err
	}
	if pools := s.ours(); len(pools) > 0 && (!s.faults.ReadsLag || !pools[0].Deleting) {
		return fmt.Errorf("pool %s outlived its object", pools[0].ID)
	}
	return nil
}

// eachLife runs a test on each cloud's usual pool, and on TKE's other types.
func eachLife(t *testing.T, test func(*testing.T, testcloud.Cloud, func(*poolSchedule) error)) {
	run := func(name string, cloud testcloud.Cloud, phases func(*schedule) []phase) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, cloud, func(faults *poolSchedule) error {
				s := newSchedule(faults)
				s.phases = phases(s)
				return s.live()
			})
		})
	}
	for _, cloud := range testcloud.All {
		run(string(cloud.Name), cloud, (*schedule).usualPhases)
	}
	run("Native", testcloud.Tencent, (*schedule).nativePhases)
	run("Virtual", testcloud.Tencent, (*schedule).virtualPhases)
}

func TestEachFaultAtEachStep(t *testing.T) {
	eachLife(t, func(t *testing.T, cloud testcloud.Cloud, life func(*poolSchedule) error) {
		looptest.EachFault(t, Kind, cloud, looptest.SixtyFourth, life)
	})
}

// A failure's name holds its seed: -run 'TestRandomFaults/Tencent/seed=7$' repeats it.
func TestRandomFaults(t *testing.T) {
	eachLife(t, func(t *testing.T, cloud testcloud.Cloud, life func(*poolSchedule) error) {
		looptest.RandomFaults(t, Kind, cloud, looptest.Sixteenth, life)
	})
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
		"NoOwnershipLookUp":     func(s *schedule) { s.Transport = blind{s.Sim} },
		"LagBeyondSettleWindow": func(s *schedule) { s.Sim.SetListLag(2 * marks.SettleWindow) },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := newSchedule(looptest.NewSchedule(t, Kind, testcloud.Tencent, sim.Options{}))
				sabotage(s)
				if err := s.live(); err == nil || !strings.Contains(err.Error(), "the object has 2 pools") {
					t.Errorf("got %v, want the duplicate to be caught", err)
				}
			})
		})
	}
}

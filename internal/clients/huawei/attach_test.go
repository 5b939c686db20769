package huawei

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
)

func TestAttachInstallsWhatItsPoolHas(t *testing.T) {
	for name, edit := range map[string]func(*nodepool.Spec){
		"OSAndRuntime": func(s *nodepool.Spec) { s.OS, s.Runtime.Name = "EulerOS 2.9", "docker" },
		"Image":        func(s *nodepool.Spec) { s.ImageID = sim.HuaweiImage },
		"Hardening":    func(s *nodepool.Spec) { s.Huawei.OSHardening = new(true) },
	} {
		t.Run(name, func(t *testing.T) {
			onBothSides(t, func(m *managed) {
				m.req.Spec.Scaling.Replicas = new(0)
				m.apply(edit)
				pool := m.live()
				spec := nodepool.AttachmentSpec{
					Place: nodepool.Place{ClusterID: sim.HuaweiCluster}, ServerID: m.cloud.AddServer(sim.ServerSpec{Cloud: sim.Huawei}),
				}
				spec.Login = m.req.Spec.Login
				_, err := m.driver.Attach(m.Context(), spec, pool.Status.ID)
				check(m.T, err)
				time.Sleep(time.Minute)
				nodes, err := m.driver.ClusterNodes(m.Context(), sim.HuaweiCluster)
				check(m.T, err)
				check(m.T, m.driver.JoinPool(m.Context(), nodes[0], pool))
				equal(m.T, "hardened", strings.Contains(string(m.pool().Nodes[0].Spec), hardened), name == "Hardening")
			})
		})
	}
}

func TestAttachWhosePoolCannotBeReadIsNotSent(t *testing.T) {
	for name, r := range map[string]reply{"Unreachable": {status: 502}, "Gone": {body: `{"items":[]}`}} {
		d, cloud := answering(t, r)
		_, err := d.Attach(t.Context(), nodepool.AttachmentSpec{Place: nodepool.Place{ClusterID: "c1"}}, "p1")
		if !driver.NotApplied(err) || errors.Is(err, nodepool.ErrOutcomeUnknown) || len(cloud.sent) != 1 {
			t.Errorf("%s: got %v after %v, want a write that is known not to be made", name, err, cloud.lines())
		}
	}
}

func TestWhatCCEWouldRefuseAfterTheReinstallIsAnObstacle(t *testing.T) {
	const fit = `{"id":"s1","status":"ACTIVE","OS-EXT-AZ:availability_zone":"az1","flavor":{"id":"s6","vcpus":"2","ram":"4096"},"os:scheduler_hints":{"group":["g1"]}}`
	group := func(id string) livePool {
		return livePool{spec: `"nodeManagement":{"serverGroupReference":"` + id + `"}`}
	}
	for name, tc := range map[string]struct {
		live       livePool
		spec, want string
	}{
		"LeftOpen":   {},
		"SameOS":     {spec: `"os":"EulerOS 2.9"`},
		"SameGroup":  {live: group("g1")},
		"OtherOS":    {spec: `"os":"Ubuntu 22.04"`, want: "os differs from the pool's: leave it out"},
		"OtherImage": {spec: `"imageID":"i"`, want: "imageID differs from the pool's: leave it out"},
		"OtherRuntime": {
			live: livePool{template: `"runtime":{"name":"docker"}`}, spec: `"runtime":{"name":"containerd"}`, want: "runtime.name differs from the pool's: leave it out",
		},
		"OtherGroup": {live: group("g2"), want: "it is not in the pool's server group"},
		"Reserved":   {live: livePool{template: `"extendParam":{"kubeReservedMem":500}`}, want: "the pool reserves resources, which an attach cannot match"},
	} {
		t.Run(name, func(t *testing.T) {
			d, _, pool := tc.live.open(t, reply{body: `{"spec":{"version":"v1.30"}}`})
			spec := decode[nodepool.AttachmentSpec](t, strings.Replace(`{"clusterID":"c1",`+tc.spec+`}`, ",}", "}", 1))
			obstacles, err := d.Obstacles(t.Context(), spec, driver.Server{Native: decode[server](t, fit)}, &pool)
			check(t, err)
			equal(t, "obstacles", strings.Join(obstacles, "; "), tc.want)
		})
	}
}

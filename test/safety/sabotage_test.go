package safety

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/nodepools/provider-nodepool/apis/v1alpha1"
	"github.com/nodepools/provider-nodepool/internal/engine/marks"
	"github.com/nodepools/provider-nodepool/internal/platform"
	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/pkg/drain"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

// Each sabotage stands outside the product. A scene must keep every promise
// without it, and break the one that it is aimed at with it.
func TestEachCheckCatchesASabotage(t *testing.T) {
	scaleIn := func(w *world, _ *cluster) { w.setScaling(nodepool.Scaling{Replicas: new(2)}) }
	scaleInPastProtection := func(w *world, c *cluster) {
		w.protect(c, c.nodes[2], false)
		scaleIn(w, c)
	}
	rollOntoSickNodes := func(w *world, c *cluster) {
		c.neverReady = true
		w.redescribe(c, func(spec *nodepool.Spec) { spec.OS = c.OtherOS })
	}
	move := func(w *world, _ *cluster) { w.place(map[string]int{cce: 1}) }

	for name, tc := range map[string]struct {
		promise  string
		scene    func(*world, *cluster)
		sabotage func(*world)
	}{
		"TheDrainerCallsABusyNodeEmpty": {undrained, scaleIn, func(w *world) {
			w.newDrainer = func(server *apiServer, settings nodepool.Drain) nodepool.Drainer {
				return hasty{drain.New(server, settings)}
			}
		}},
		"EvictionsPassOverTheBudget": {disruption, scaleIn, func(w *world) {
			w.newDrainer = func(server *apiServer, settings nodepool.Drain) nodepool.Drainer {
				server.admits = func(*pod) bool { return true }
				return drain.New(server, settings)
			}
		}},
		"TheDrainerCallsEveryNodeUsable": {maxUnavailable, rollOntoSickNodes, func(w *world) {
			w.misreport(func(n *nodepool.KubeNode) { n.Ready, n.Taints = true, nil })
		}},
		"TheDrainerHidesProtection": {protection, scaleInPastProtection, func(w *world) {
			w.misreport(func(n *nodepool.KubeNode) { n.Protected = false })
		}},
		"TheTransportOrdersMoreNodes": {maxSurge, rollOntoSickNodes, func(w *world) {
			w.Transport = transport(func(r *http.Request) (*http.Response, error) {
				for _, pool := range w.Sim.Pools(w.clusterOf(w.Key).ClusterID) {
					if pool.Labels[marks.RolloutLabel] != "" && !pool.Deleting {
						w.Sim.Resize(pool.ID, pool.Desired+1)
					}
				}
				return w.Sim.RoundTrip(r)
			})
		}},
		"TheCloudHidesTheZones": {zoneFloor, scaleInPastProtection, func(w *world) {
			oneZone := strings.NewReplacer(sim.TencentZone2, sim.TencentZone)
			w.Transport = transport(func(r *http.Request) (*http.Response, error) {
				reply, err := w.Sim.RoundTrip(r)
				if err != nil {
					return nil, err
				}
				body, err := io.ReadAll(reply.Body)
				reply.Body = io.NopCloser(strings.NewReader(oneZone.Replace(string(body))))
				return reply, err
			})
		}},
		"TheClaimCountsBootingNodes": {claimFloor, move, func(w *world) {
			w.expand = func(c platform.Claim, d map[string]platform.Description, observed []*v1alpha1.NodePool) (platform.Expansion, error) {
				for _, object := range observed {
					status := &object.Status.AtProvider
					status.Nodes.Ready, status.UsableNodes = status.Nodes.Total, &status.Nodes.Total
				}
				return platform.Expand(c, d, observed)
			}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			play := func(sabotage func(*world)) (err error) {
				synctest.Test(t, func(t *testing.T) {
					w := newWorld(t, 0, tkeEven)
					sabotage(w)
					w.keeps(w.rest())
					tc.scene(w, w.clusters[tkeEven])
					err = w.work(30, never)
				})
				return err
			}
			if err := play(func(*world) {}); err != nil {
				t.Errorf("without the sabotage: %v", err)
			}
			if err := play(tc.sabotage); err == nil || !strings.Contains(err.Error(), tc.promise+": ") {
				t.Errorf("got %v, want the promise %q to be broken", err, tc.promise)
			}
		})
	}
}

type transport func(*http.Request) (*http.Response, error)

func (t transport) RoundTrip(r *http.Request) (*http.Response, error) { return t(r) }

// hasty says that nothing holds a node.
type hasty struct{ nodepool.Drainer }

func (h hasty) Drain(ctx context.Context, n nodepool.KubeNode) ([]string, error) {
	_, err := h.Drainer.Drain(ctx, n)
	return nil, err
}

// liar changes what the cluster says of each node.
type liar struct {
	nodepool.Drainer
	lie func(*nodepool.KubeNode)
}

func (l liar) Inspect(ctx context.Context, ids []string) (map[string]nodepool.KubeNode, error) {
	nodes, err := l.Drainer.Inspect(ctx, ids)
	for id, n := range nodes {
		l.lie(&n)
		nodes[id] = n
	}
	return nodes, err
}

func (w *world) misreport(lie func(*nodepool.KubeNode)) {
	w.newDrainer = func(server *apiServer, settings nodepool.Drain) nodepool.Drainer {
		return liar{drain.New(server, settings), lie}
	}
}

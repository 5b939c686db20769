//go:build e2e

// Package rollout runs rollouts through the provider's binary, with a second
// API server as the workload cluster.
package rollout

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/nodepools/provider-nodepool/apis/v1alpha1"
	"github.com/nodepools/provider-nodepool/cluster/kubelet"
	"github.com/nodepools/provider-nodepool/cluster/plane"
	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/internal/sim/control"
	"github.com/nodepools/provider-nodepool/internal/sim/kube"
	"github.com/nodepools/provider-nodepool/internal/sim/simtest"
	"github.com/nodepools/provider-nodepool/internal/testcloud"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

const (
	size     = 3
	replicas = 3
	// These are long enough to catch a provider that does not wait for them.
	nodeStart = 2 * time.Second
	podStop   = time.Second
)

const apps = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: %[1]s}
spec:
  replicas: %[2]d
  selector: {matchLabels: {app: %[1]s}}
  template:
    metadata: {labels: {app: %[1]s, ` + cloudLabel + `: %[1]s}}
    spec:
      nodeSelector: {` + cloudLabel + `: %[1]s}
      containers: [{name: web, image: web}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: %[1]s}
spec: {minAvailable: %[3]d, selector: {matchLabels: {app: %[1]s}}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: %[1]s-agent}
spec:
  selector: {matchLabels: {app: %[1]s-agent}}
  template:
    metadata: {labels: {app: %[1]s-agent, ` + cloudLabel + `: %[1]s}}
    spec:
      nodeSelector: {` + cloudLabel + `: %[1]s}
      tolerations: [{operator: Exists}]
      containers: [{name: agent, image: agent}]
`

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// rig is what both clouds share.
type rig struct {
	stack   *plane.Stack
	cluster *plane.Cluster
	sim     *sim.Sim
	// crashing keeps two restarts apart.
	crashing  sync.Mutex
	grantOnce sync.Once
	// startingUp holds, by cluster, the time from which new servers keep startupTaint.
	startingUp sync.Map
}

func startRig(t *testing.T) *rig {
	ctx, r := t.Context(), &rig{sim: simtest.New(t, sim.Options{})}
	server := httptest.NewServer(r.sim)
	t.Cleanup(server.Close)
	stackDir, clusterDir := t.TempDir(), t.TempDir()
	var starts errgroup.Group
	starts.Go(func() (err error) {
		if r.stack, err = plane.StartStack(ctx, plane.Options{Dir: stackDir}, "--no-leader-election"); err != nil {
			return err
		}
		t.Cleanup(r.stack.Stop)
		return errors.Join(v1alpha1.AddToScheme(r.stack.Client.Scheme()), r.stack.UseSimulator(ctx, server.URL))
	})
	starts.Go(func() (err error) {
		if r.cluster, err = plane.StartCluster(ctx, clusterDir); err != nil {
			return err
		}
		t.Cleanup(r.cluster.Stop)
		_, err = r.cluster.StartControllers(ctx, plane.WorkloadControllers...)
		return errors.Join(err, r.cluster.StartScheduler(ctx), r.cluster.StartKubelets(kubelet.Options{
			Servers:   func(context.Context) ([]control.Node, error) { return r.servers(), nil },
			OnError:   func(err error) { t.Error(err) },
			NodeStart: nodeStart, PodStop: podStop,
		}))
	})
	must(t, starts.Wait())

	// The clouds hand out a certificate that has no rights yet.
	path, err := r.cluster.CloudKubeconfig()
	must(t, err)
	must(t, kube.UseKubeconfig(r.sim, path))
	return r
}

// grantRights gives the provider exactly the role that the manual asks for, once it has asked for it.
func (p *pool) grantRights() {
	drainable := func(reason, text string) func(context.Context) error {
		return func(ctx context.Context) error {
			err := p.stack.Client.Get(ctx, client.ObjectKeyFromObject(&p.object), &p.object)
			if got := p.object.GetCondition(v1alpha1.TypeDrainable); string(got.Reason) != reason || !strings.Contains(got.Message, text) {
				return errors.Join(fmt.Errorf("it has %+v", got), err)
			}
			return nil
		}
	}
	must(p.T, p.stack.Await(p.Context(), "word of the missing rights", drainable("RightsMissing", `user "cloud-user" may not get nodes`)))
	must(p.T, p.cluster.ApplyFiles(p.Context(), filepath.Join(p.stack.Tools.Checkout, "examples", "drain-rbac.yaml")))
	must(p.T, p.stack.Await(p.Context(), "the rights to be seen", func(ctx context.Context) error {
		ask := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:%q}}}`, meta.AnnotationKeyReconcileRequestedAt, time.Now().Format(time.RFC3339))
		return errors.Join(p.stack.Client.Patch(ctx, &p.object, client.RawPatch(types.MergePatchType, ask)), drainable("Working", "")(ctx))
	}))
}

func TestRollouts(t *testing.T) {
	r := startRig(t)
	workloads := map[sim.Cloud]*workload{}
	for name, cloud := range map[sim.Cloud]testcloud.Cloud{sim.Tencent: testcloud.Tencent, sim.Huawei: testcloud.Huawei} {
		w := &workload{kube: r.cluster.Client, sim: r.sim, name: strings.ToLower(string(cloud.Name)), clusterID: cloud.ClusterID, drained: map[string]bool{}}
		workloads[name] = w
		t.Run(string(cloud.Name), func(t *testing.T) {
			t.Parallel()
			var observer sync.WaitGroup
			t.Cleanup(observer.Wait)
			observer.Go(func() {
				if err := w.observe(t.Context()); err != nil {
					t.Error(err)
				}
			})
			(&pool{T: t, rig: r, work: w, cloud: cloud, spec: cloud.Spec()}).run()
		})
	}
	r.sim.Intercept(func(call sim.Call) sim.Fault {
		if call.Write {
			if err := workloads[call.Cloud].beforeWrite(t.Context()); err != nil {
				t.Error(err)
			}
		}
		return sim.Fault{}
	})
}

// pool is one cloud's NodePool.
type pool struct {
	*testing.T
	*rig
	work   *workload
	cloud  testcloud.Cloud
	spec   nodepool.Spec
	object v1alpha1.NodePool
}

func (p *pool) run() {
	p.spec.OS, p.spec.Scaling.Replicas = p.cloud.OS, new(size)
	p.spec.Labels = map[string]string{cloudLabel: p.work.name}
	p.spec.UpdateStrategy.Type = nodepool.RollingUpdate
	p.apply()
	p.await(nodepool.StateUpToDate, "")
	p.grantOnce.Do(p.grantRights)
	p.awaitServing(0)
	p.budget(replicas)
	p.awaitServing(replicas)
	first := p.object.Status.AtProvider

	p.Log("an OS change, held up by the budget and then paused")
	p.spec.OS = p.cloud.OtherOS
	p.apply()
	p.await(nodepool.StateDraining, "pod default/"+p.work.name+"-")
	if !strings.Contains(p.object.GetCondition(v1alpha1.TypeUpToDate).Message, "disruption budget") || p.removed() > 0 {
		p.Errorf("want the budget to hold every node, got %d removed and %+v", p.removed(), p.object.Status)
	}
	p.wantTrafficTurnedAway()
	p.spec.UpdateStrategy.Paused = true
	p.apply()
	p.await(nodepool.StatePaused, "")
	must(p.T, p.cluster.Await(p.Context(), "the pause to lift the cordon and the taints", func(ctx context.Context) error {
		return p.untouched(ctx, nodepool.MarkPrefix+"evicted") // The rollout needs that one when it resumes.
	}))
	p.spec.UpdateStrategy.Paused = false
	p.apply()
	p.budget(replicas - 1)
	p.finishes(1, 0, size)
	if got := p.object.Status.AtProvider.ID; got != first.ID {
		p.Errorf("the OS change moved the pool from %s to %s", first.ID, got)
	}

	p.Log("an OS change in an awkward cluster")
	p.rollAwkwardly()
	p.finishes(1, 0, 2*size)

	p.Log("an instance type change under the autoscaler, with a crash")
	p.spec.Machine.InstanceTypes = []string{p.cloud.LargeType}
	p.spec.Scaling = nodepool.Scaling{Autoscaling: &nodepool.Bounds{Min: size, Max: size}}
	p.spec.UpdateStrategy.MaxUnavailable = new(intstr.FromString("34%"))
	p.apply()
	p.await(nodepool.StateDraining, "")
	p.crashing.Lock()
	err := p.stack.Provider.Restart()
	p.crashing.Unlock()
	must(p.T, err)
	p.finishes(1, 1, 3*size)
	if got := p.object.Status.AtProvider; got.ID == first.ID || got.Name != first.Name+"-g2" {
		p.Errorf("want a successor, got the pool %s named %s", got.ID, got.Name)
	}
	p.wantEvents(nodepool.StateRollingOut, nodepool.StateDraining)

	p.Log("a deletion, which drains too")
	p.budget(0)
	must(p.T, p.stack.Client.Delete(p.Context(), &p.object))
	must(p.T, p.stack.Await(p.Context(), "the object to go", func(ctx context.Context) error {
		if err := p.stack.Client.Get(ctx, client.ObjectKeyFromObject(&p.object), &p.object); !apierrors.IsNotFound(err) {
			return errors.Join(fmt.Errorf("it has %+v", p.object.Status), err)
		}
		return nil
	}))
	if got := p.removed(); got != 4*size || len(p.sim.Pools(p.cloud.ClusterID)) > 0 {
		p.Errorf("%d nodes were removed in all, want %d and no pool", got, 4*size)
	}
}

func (p *pool) apply() {
	spec, err := json.Marshal(p.spec)
	must(p.T, err)
	must(p.T, p.stack.Apply(p.Context(), fmt.Sprintf(`
apiVersion: nodepool.crossplane.io/v1alpha1
kind: NodePool
metadata: {name: %[1]s}
spec:
  providerConfigRef: {kind: ClusterProviderConfig, name: %[1]s}
  forProvider: %[2]s`, p.work.name, spec)))
}

func (p *pool) budget(minAvailable int) {
	must(p.T, p.cluster.Apply(p.Context(), fmt.Sprintf(apps, p.work.name, replicas, minAvailable)))
}

func (p *pool) await(state nodepool.State, text string) {
	p.Helper()
	must(p.T, p.stack.Await(p.Context(), "the state "+string(state), func(ctx context.Context) error {
		if err := p.stack.Client.Get(ctx, client.ObjectKey{Namespace: "default", Name: p.work.name}, &p.object); err != nil {
			return err
		}
		c := p.object.GetCondition(v1alpha1.TypeUpToDate)
		if c.ObservedGeneration != p.object.Generation || string(c.Reason) != string(state) || !strings.Contains(c.Message, text) {
			return fmt.Errorf("it has %+v", p.object.Status)
		}
		return nil
	}))
}

// awaitServing waits for every node and so many pods, and starts the watch afresh.
func (p *pool) awaitServing(pods int) {
	p.Helper()
	must(p.T, p.cluster.Await(p.Context(), "the nodes and pods", func(context.Context) error {
		if seen := p.work.takeExtremes(); seen != (extremes{size, pods, size}) {
			return fmt.Errorf("saw %+v", seen)
		}
		return nil
	}))
}

// removed counts the nodes that were removed, all of which must have been drained.
func (p *pool) removed() int {
	p.Helper()
	removals := slices.DeleteFunc(p.sim.Removals(), func(r sim.Removal) bool { return r.Node.ClusterID != p.cloud.ClusterID })
	for _, removal := range removals {
		if !p.work.wasDrained(removal.Node.Name) {
			p.Errorf("node %s was removed undrained (%s)", removal.Node.Name, removal.Cause)
		}
	}
	return len(removals)
}

func (p *pool) finishes(surge, unavailable, removed int) {
	p.Helper()
	p.await(nodepool.StateUpToDate, "")
	if got, want := p.work.takeExtremes(), (extremes{size - unavailable, replicas - 1, size + surge}); got.nodes < want.nodes || got.pods < want.pods || got.servers != want.servers {
		p.Errorf("the extremes were %+v, and the limits %+v", got, want)
	}
	p.awaitServing(replicas)
	if got, pools := p.removed(), p.sim.Pools(p.cloud.ClusterID); got != removed || len(pools) != 1 {
		p.Errorf("got %d removals and %d pools, want %d and 1", got, len(pools), removed)
	}
	for _, server := range p.sim.Nodes(p.cloud.ClusterID) {
		if server.OS != p.spec.OS || server.InstanceType != p.spec.Machine.InstanceTypes[0] {
			p.Errorf("node %s is a %s with %s", server.Name, server.InstanceType, server.OS)
		}
	}
	must(p.T, p.untouched(p.Context()))
}

func (p *pool) untouched(ctx context.Context, keptAnnotations ...string) error {
	nodes, _, err := p.work.list(ctx)
	for _, node := range nodes {
		for _, key := range keptAnnotations {
			delete(node.Annotations, key)
		}
		if node.Spec.Unschedulable || len(node.Annotations) > 0 || len(node.Spec.Taints) > 0 || excluded(node) {
			return fmt.Errorf("node %s has %+v, %v and %v", node.Name, node.Spec, node.Labels, node.Annotations)
		}
	}
	return err
}

func (p *pool) wantEvents(states ...nodepool.State) {
	var events corev1.EventList
	must(p.T, p.stack.Client.List(p.Context(), &events, client.MatchingFields{"involvedObject.name": p.work.name}))
	for _, state := range states {
		if !slices.ContainsFunc(events.Items, func(e corev1.Event) bool { return e.Reason == string(state) }) {
			p.Errorf("no %s event", state)
		}
	}
}

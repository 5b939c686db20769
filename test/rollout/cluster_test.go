//go:build e2e

package rollout

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/nodepools/provider-nodepool/internal/sim"
)

const (
	cloudLabel = "example.org/cloud"
	// These are long enough to catch a provider that does not wait for them.
	nodeStart = 2 * time.Second
	podStop   = time.Second
)

// workload plays the scheduler and the kubelets for one cloud's nodes on a
// real API server, and watches what becomes of them.
type workload struct {
	kube      client.Client
	sim       *sim.Sim
	name      string
	clusterID string

	mu sync.Mutex
	// drained is how each node stood just before the last write to the cloud that found it there.
	drained map[string]bool
	seen    extremes
}

// extremes are the fewest serving nodes and pods, and the most servers.
type extremes struct{ nodes, pods, servers int }

func (w *workload) list(ctx context.Context) ([]corev1.Node, []corev1.Pod, error) {
	var nodes corev1.NodeList
	var pods corev1.PodList
	ours := client.MatchingLabels{cloudLabel: w.name}
	err := errors.Join(w.kube.List(ctx, &nodes, ours), w.kube.List(ctx, &pods, ours))
	return nodes.Items, pods.Items, err
}

func serves(node corev1.Node) bool {
	return !node.Spec.Unschedulable && len(node.Status.Conditions) > 0 && node.Status.Conditions[0].Status == corev1.ConditionTrue
}

func isDaemon(pod corev1.Pod) bool { return pod.OwnerReferences[0].Kind == "DaemonSet" }

func (w *workload) run(ctx context.Context) error {
	for {
		// Others write the same objects, and the next round sees what they did.
		err := w.tick(ctx)
		switch {
		case ctx.Err() != nil:
			return nil
		case err != nil && !apierrors.IsConflict(err) && !apierrors.IsNotFound(err):
			return err
		}
		time.Sleep(150 * time.Millisecond)
	}
}

func (w *workload) tick(ctx context.Context) error {
	servers := w.sim.Nodes(w.clusterID)
	nodes, pods, err := w.list(ctx)
	if err != nil {
		return err
	}
	w.record(servers, nodes, pods)
	if err := w.syncNodes(ctx, servers, nodes); err != nil {
		return err
	}
	for _, pod := range pods {
		if err := w.syncPod(ctx, &pod, nodes, pods); err != nil {
			return err
		}
	}
	return nil
}

func (w *workload) record(servers []sim.Node, nodes []corev1.Node, pods []corev1.Pod) {
	now := extremes{servers: len(servers)}
	for _, node := range nodes {
		if serves(node) && slices.ContainsFunc(servers, func(s sim.Node) bool { return s.Name == node.Name && s.State == sim.NodeActive }) {
			now.nodes++
		}
	}
	for _, pod := range pods {
		if !isDaemon(pod) && pod.Status.Phase == corev1.PodRunning && pod.DeletionTimestamp == nil {
			now.pods++
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.seen = extremes{min(w.seen.nodes, now.nodes), min(w.seen.pods, now.pods), max(w.seen.servers, now.servers)}
}

// takeExtremes returns those since the last call.
func (w *workload) takeExtremes() extremes {
	w.mu.Lock()
	defer w.mu.Unlock()
	seen := w.seen
	w.seen = extremes{nodes: 1000, pods: 1000}
	return seen
}

// beforeWrite notes which nodes could be removed now.
func (w *workload) beforeWrite(ctx context.Context) error {
	nodes, pods, err := w.list(ctx)
	servers := w.sim.Nodes(w.clusterID)
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, node := range nodes {
		if slices.ContainsFunc(servers, func(s sim.Node) bool { return s.Name == node.Name && s.State != sim.NodeDeleting }) {
			w.drained[node.Name] = node.Spec.Unschedulable &&
				!slices.ContainsFunc(pods, func(pod corev1.Pod) bool { return pod.Spec.NodeName == node.Name && !isDaemon(pod) })
		}
	}
	return err
}

func (w *workload) wasDrained(name string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.drained[name]
}

func (w *workload) syncNodes(ctx context.Context, servers []sim.Node, nodes []corev1.Node) error {
	for _, node := range nodes {
		if !slices.ContainsFunc(servers, func(s sim.Node) bool { return s.Name == node.Name }) {
			return w.kube.Delete(ctx, &node)
		}
	}
	for _, server := range servers {
		var err error
		switch i := slices.IndexFunc(nodes, func(n corev1.Node) bool { return n.Name == server.Name }); {
		case server.State != sim.NodeActive:
		case i < 0:
			err = w.kube.Create(ctx, &corev1.Node{
				ObjectMeta: metav1.ObjectMeta{Name: server.Name, Labels: map[string]string{cloudLabel: w.name}},
				Spec:       corev1.NodeSpec{ProviderID: server.ProviderID},
			})
		case len(nodes[i].Status.Conditions) == 0 && time.Since(server.Created) > nodeStart:
			node := nodes[i].DeepCopy()
			node.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}
			err = w.kube.Status().Update(ctx, node)
		}
		if err != nil {
			return fmt.Errorf("node %s: %w", server.Name, err)
		}
	}
	return nil
}

func (w *workload) syncPod(ctx context.Context, pod *corev1.Pod, nodes []corev1.Node, pods []corev1.Pod) error {
	switch {
	case pod.Spec.NodeName == "":
		name := place(*pod, nodes, pods)
		if name == "" {
			return nil
		}
		return w.kube.SubResource("binding").Create(ctx, pod, &corev1.Binding{ObjectMeta: metav1.ObjectMeta{Name: pod.Name}, Target: corev1.ObjectReference{Name: name}})
	case pod.DeletionTimestamp != nil:
		if grace := time.Duration(*pod.DeletionGracePeriodSeconds) * time.Second; time.Since(pod.DeletionTimestamp.Add(-grace)) < podStop {
			return nil
		}
		return w.kube.Delete(ctx, pod, client.GracePeriodSeconds(0))
	case pod.Status.Phase != corev1.PodRunning:
		pod.Status.Phase, pod.Status.Conditions = corev1.PodRunning, []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
		return w.kube.Status().Update(ctx, pod)
	}
	return nil
}

// place returns a DaemonSet pod's own node, or else the serving node with the fewest pods.
func place(pod corev1.Pod, nodes []corev1.Node, pods []corev1.Pod) string {
	if isDaemon(pod) {
		return pod.Spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms[0].MatchFields[0].Values[0]
	}
	load := map[string]int{}
	for _, other := range pods {
		if !isDaemon(other) {
			load[other.Spec.NodeName]++
		}
	}
	best := ""
	for _, node := range nodes {
		if serves(node) && (best == "" || load[node.Name] < load[best]) {
			best = node.Name
		}
	}
	if i := slices.IndexFunc(pods, func(other corev1.Pod) bool { return other.UID == pod.UID }); i >= 0 {
		pods[i].Spec.NodeName = best
	}
	return best
}

package safety

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/internal/testcloud"
)

const (
	podsPerNode = 2
	// podBudget is the maxUnavailable of the workload's disruption budget.
	podBudget = 2

	nodeStart = 3 * time.Second
	podStart  = 2 * time.Second
	podStop   = time.Second

	// systemNode is in no pool. It takes the pods that fit nowhere else, so that a claim can leave the cluster.
	systemNode   = "system"
	startupTaint = "node.cilium.io/agent-not-ready"
	// vendorTaint is one too, but no word of its key says so.
	vendorTaint = "tke.cloud.tencent.com/eni-ip-unavailable"
)

// A cluster is the Kubernetes side of a simulated cluster: Nodes that follow
// its servers, and one workload that has pods on every node that takes them.
type cluster struct {
	// name is that of its description.
	name string
	testcloud.Cloud
	sim *sim.Sim
	troubles

	nodes []*node
	pods  []*pod
	// serial numbers the pods.
	serial   int
	syncedAt time.Time

	limits testcloud.Limits
	// broken holds the promises that the provider has broken here.
	broken []string
}

// troubles last until they are unset.
type troubles struct {
	// neverReady, tainted and vendorTainted befall the nodes that join, and noRoom and crashing the pods that replace evicted ones.
	neverReady, tainted, vendorTainted, noRoom, crashing bool
	// frozen makes the disruption budget allow nothing.
	frozen bool
	down   bool
}

type node struct {
	corev1.Node
	id      string
	readyAt time.Time
	sick    bool
	// protected is the owner's wish, whether it was told to the cloud or to Kubernetes.
	protected bool
}

func (n *node) ready() bool { return n.Status.Conditions[0].Status == corev1.ConditionTrue }

func (n *node) usable() bool {
	return n.ready() && !n.Spec.Unschedulable &&
		!slices.ContainsFunc(n.Spec.Taints, func(t corev1.Taint) bool { return t.Effect == corev1.TaintEffectNoSchedule })
}

type pod struct {
	name string
	// node is empty until the pod is scheduled.
	node             string
	created, started time.Time
	// stopsAt is set once the pod has been told to stop.
	stopsAt  time.Time
	crashing bool
}

func (p *pod) stopping() bool { return !p.stopsAt.IsZero() }
func (p *pod) running() bool  { return p.node != "" && !time.Now().Before(p.started) }
func (p *pod) serves() bool   { return p.running() && !p.crashing && !p.stopping() }

func (c *cluster) node(id string) *node {
	if i := slices.IndexFunc(c.nodes, func(n *node) bool { return n.id == id }); i >= 0 {
		return c.nodes[i]
	}
	return nil
}

func (c *cluster) podsOn(name string) []*pod {
	return slices.DeleteFunc(slices.Clone(c.pods), func(p *pod) bool { return p.node != name })
}

// disrupted counts the pods that the workload wants and that do not serve.
func (c *cluster) disrupted() (count int) {
	for _, p := range c.pods {
		if !p.stopping() && !p.serves() {
			count++
		}
	}
	return count
}

// mayDisrupt is the disruption budget, which lets a pod that does not serve go at any time.
func (c *cluster) mayDisrupt(p *pod) bool {
	return !p.serves() || !c.frozen && c.disrupted() < podBudget
}

// stop ends a pod, and has its controller make another.
func (c *cluster) stop(p *pod) {
	if !p.stopping() {
		p.stopsAt = time.Now().Add(podStop)
		c.addPod().crashing = c.crashing
		c.schedule()
	}
}

func (c *cluster) addPod() *pod {
	c.serial++
	p := &pod{name: fmt.Sprint("web-", c.serial), created: time.Now()}
	c.pods = append(c.pods, p)
	return p
}

// sync does what the kubelets and controllers have done since the last call.
func (c *cluster) sync() {
	now := time.Now()
	if now.Equal(c.syncedAt) {
		return
	}
	c.syncedAt = now
	for _, server := range c.sim.Nodes(c.ClusterID) {
		if server.State == sim.NodeActive && c.node(server.ID) == nil {
			c.join(server)
		}
	}
	for _, n := range c.nodes {
		n.Status.Conditions[0].Status = corev1.ConditionFalse
		if !n.sick && !now.Before(n.readyAt) {
			n.Status.Conditions[0].Status = corev1.ConditionTrue
		}
		n.Spec.Taints = slices.DeleteFunc(n.Spec.Taints, func(t corev1.Taint) bool {
			return t.Key == startupTaint && !c.tainted || t.Key == vendorTaint && !c.vendorTainted
		})
	}
	c.pods = slices.DeleteFunc(c.pods, func(p *pod) bool { return p.stopping() && !now.Before(p.stopsAt) })
	for _, p := range c.pods {
		p.crashing = p.crashing && c.crashing
	}
	c.schedule()
	c.followLoad()
}

func (c *cluster) join(server sim.Node) {
	n := &node{id: server.ID, readyAt: time.Now().Add(nodeStart), sick: c.neverReady}
	n.ObjectMeta, n.Spec.ProviderID = metav1.ObjectMeta{Name: server.Name}, server.ProviderID
	n.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady}}
	if c.tainted {
		n.Spec.Taints = []corev1.Taint{{Key: startupTaint, Effect: corev1.TaintEffectNoSchedule}}
	}
	if c.vendorTainted {
		n.Spec.Taints = append(n.Spec.Taints, corev1.Taint{Key: vendorTaint, Effect: corev1.TaintEffectNoSchedule})
	}
	c.nodes = append(c.nodes, n)
}

// leave takes a node and its pods out of the cluster.
func (c *cluster) leave(n *node) {
	c.nodes = slices.DeleteFunc(c.nodes, func(other *node) bool { return other == n })
	for _, p := range c.podsOn(n.Name) {
		c.stop(p)
	}
}

func (c *cluster) schedule() {
	for _, p := range c.pods {
		if p.node != "" || c.noRoom {
			continue
		}
		p.node, p.started = systemNode, time.Now().Add(podStart)
		if i := slices.IndexFunc(c.nodes, func(n *node) bool { return n.usable() && len(c.podsOn(n.Name)) <= podsPerNode }); i >= 0 {
			p.node = c.nodes[i].Name
		}
	}
}

// followLoad keeps every usable node busy, so that no removal is harmless by luck, and lets idle pods go.
func (c *cluster) followLoad() {
	c.pods = slices.DeleteFunc(c.pods, func(p *pod) bool { return p.node == systemNode && p.serves() })
	for _, n := range c.nodes {
		for n.usable() && len(c.podsOn(n.Name)) < podsPerNode {
			c.addPod().node = n.Name
		}
	}
}

func (c *cluster) census() testcloud.Census {
	c.sync()
	return testcloud.TakeCensus(c.sim.Pools(c.ClusterID), func(server sim.Node) bool {
		n := c.node(server.ID)
		return n != nil && n.usable()
	})
}

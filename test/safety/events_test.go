package safety

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/nodepools/provider-nodepool/apis/platform/v1alpha1"
	"github.com/nodepools/provider-nodepool/internal/platform"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
)

func oneOf[V any](w *world, values ...V) V { return values[w.random.IntN(len(values))] }

// edit has a user change the claim or a description in a way that may cost nodes.
func (w *world) edit() {
	oneOf(w, w.resize, w.resize, w.move, w.move, w.move, w.changeInPlace, w.changeInPlace, w.changeType, w.changeType)()
	w.outOfDate = true
}

// happen lets anything happen.
func (w *world) happen() {
	oneOf(w,
		w.edit, w.edit, w.edit, w.edit, w.relimit, w.restrategize, w.applyAnew, w.restart,
		w.scaleOut, w.scaleIn, w.breakNode, w.protectNode, w.protectNode,
		w.sellOut, w.sellOut, w.troubleCloud, w.troubleCloud, w.troubleCluster, w.troubleCluster, w.troubleCluster, w.mend,
	)()
	w.outOfDate = true
}

// someCluster is one that has a NodePool of the claim's, or is about to.
func (w *world) someCluster() *cluster {
	names := w.claim.Clusters()
	for _, object := range w.composed.Pools {
		names = append(names, object.Labels[platform.ClusterLabel])
	}
	c := w.clusters[oneOf(w, names...)]
	c.sync()
	return c
}

func (w *world) resize() {
	size := w.random.IntN(7)
	if w.random.IntN(3) == 0 {
		w.setScaling(nodepool.Scaling{Autoscaling: &nodepool.Bounds{Min: size, Max: size + 1 + w.random.IntN(3)}})
	} else {
		w.setScaling(nodepool.Scaling{Replicas: &size})
	}
}

func (w *world) setScaling(scaling nodepool.Scaling) {
	w.claim.Spec.Scaling, w.outOfDate = scaling, true
	w.floor.nodes = min(w.floor.nodes, boundsOf(scaling).Max)
	w.tell("the claim is scaled to %+v, autoscaling: %t", boundsOf(scaling), scaling.Autoscaling != nil)
}

func (w *world) move() {
	weights := map[string]int{}
	for i, n := range w.random.Perm(len(clusterNames))[:oneOf(w, 1, 1, 2, 2, 2, 3)] {
		if weights[clusterNames[n]] = w.random.IntN(3); i == 0 {
			weights[clusterNames[n]]++
		}
	}
	w.place(weights)
}

func (w *world) place(weights map[string]int) {
	w.claim.Spec.Cluster, w.claim.Spec.Placements, w.outOfDate = "", nil, true
	for name, weight := range weights {
		w.claim.Spec.Placements = append(w.claim.Spec.Placements, api.Placement{Cluster: name, Weight: &weight})
	}
	w.tell("the claim is placed in %v", weights)
}

func other(now, a, b string) string {
	if now == a {
		return b
	}
	return a
}

func (w *world) redescribe(c *cluster, edit func(*nodepool.Spec)) {
	d := w.descriptions[c.name]
	edit(&d.ForProvider)
	w.descriptions[c.name], w.outOfDate = d, true
	w.tell("%s is described with %s, %v and the script %q", c.name, d.ForProvider.OS, d.ForProvider.Machine.InstanceTypes, d.ForProvider.Scripts.PostInstall)
}

func (w *world) changeInPlace() {
	c := w.someCluster()
	w.redescribe(c, oneOf(w,
		func(spec *nodepool.Spec) { spec.OS = other(spec.OS, c.OS, c.OtherOS) },
		func(spec *nodepool.Spec) { spec.Scripts.PostInstall = oneOf(w, "true", "date", "id") },
	))
}

// changeType needs a successor pool.
func (w *world) changeType() {
	c := w.someCluster()
	w.redescribe(c, func(spec *nodepool.Spec) {
		spec.Machine.InstanceTypes = []string{other(spec.Machine.InstanceTypes[0], c.Type, c.LargeType)}
	})
}

func (w *world) relimit() {
	limits := oneOf(w, [2]string{"1", "0"}, [2]string{"0", "1"}, [2]string{"2", "1"}, [2]string{"34%", "34%"}, [2]string{"100%", "0"})
	strategy := &w.claim.Spec.UpdateStrategy
	strategy.MaxSurge, strategy.MaxUnavailable = new(intstr.Parse(limits[0])), new(intstr.Parse(limits[1]))
	w.tell("maxSurge and maxUnavailable are %v", limits)
}

func (w *world) restrategize() {
	strategy := &w.claim.Spec.UpdateStrategy
	strategy.Type, strategy.Paused = oneOf(w, nodepool.RollingUpdate, nodepool.RollingUpdate, nodepool.Manual), w.random.IntN(3) == 0
	w.tell("the strategy is %s, paused: %t", strategy.Type, strategy.Paused)
}

func (w *world) restart() {
	w.tell("the provider restarts")
	w.Restart()
}

// applyAnew loses the control plane, and gives the claim to a new one.
func (w *world) applyAnew() {
	objects := w.objects()
	for _, object := range objects {
		// Nothing would tell the new one of a placement that the claim has left, nor of a create that no list shows yet.
		if !slices.Contains(w.claim.Clusters(), object.Labels[platform.ClusterLabel]) || w.listsLag(object.Labels[platform.ClusterLabel]) {
			return
		}
	}
	w.tell("the claim is applied to a new control plane")
	for _, object := range objects {
		object.Finalizers = nil
		w.Must(w.Kube.Update(w.Context(), object))
		w.Must(client.IgnoreNotFound(w.Kube.Delete(w.Context(), object)))
	}
	w.Restart()
	w.compose()
}

// listsLag reports whether the cloud's list of the cluster's pools leaves one out.
func (w *world) listsLag(name string) bool {
	c := w.clusters[name]
	rate := w.FaultRate
	defer func() { w.FaultRate = rate }()
	w.FaultRate = 0
	listed, err := c.Driver(w, w.Sim).List(w.Context(), c.ClusterID)
	w.Must(err)
	return len(listed) < len(w.Sim.Pools(c.ClusterID))
}

// scaleOut and scaleIn do the cluster autoscaler's part.
func (w *world) scaleOut() {
	c := w.someCluster()
	for _, pool := range w.Sim.Pools(c.ClusterID) {
		if pool.Autoscaling && !pool.Deleting && pool.Desired < pool.Max {
			size := pool.Desired + 1 + w.random.IntN(pool.Max-pool.Desired)
			w.tell("the autoscaler takes %s in %s to %d", pool.ID, c.name, size)
			w.Sim.Resize(pool.ID, size)
			return
		}
	}
}

func (w *world) scaleIn() {
	c := w.someCluster()
	for _, pool := range w.Sim.Pools(c.ClusterID) {
		for _, server := range pool.Nodes {
			n := c.node(server.ID)
			if pool.Autoscaling && pool.Desired > pool.Min && n != nil && !n.protected && n.Annotations[driver.ScaleDownAnnotation] != "true" {
				w.Sim.DeleteNode(n.id)
				w.judgeRemovals()
				// The load has fallen, so the claim is owed only its minimum.
				w.floor.nodes = min(w.floor.nodes-1, boundsOf(w.claim.Spec.Scaling).Min)
				return
			}
		}
	}
}

func (w *world) breakNode() {
	if c := w.someCluster(); len(c.nodes) > 0 {
		n := oneOf(w, c.nodes...)
		w.tell("node %s in %s stops being Ready", n.id, c.name)
		n.sick, c.syncedAt = true, time.Time{}
		w.floor.nodes-- // What was decided a moment ago may have counted on it.
	}
}

func (w *world) protectNode() {
	if c := w.someCluster(); len(c.nodes) > 0 {
		w.protect(c, oneOf(w, c.nodes...), c.Name == nodepool.Tencent && w.random.IntN(2) == 0)
	}
}

func (w *world) protect(c *cluster, n *node, inCloud bool) {
	switch {
	case inCloud:
		w.Sim.ProtectNode(n.id, true)
	case n.Annotations[driver.ScaleDownAnnotation] == "true":
		return // A rollout has set it, so the owner's edit would change nothing.
	default:
		metav1.SetMetaDataAnnotation(&n.ObjectMeta, driver.ScaleDownAnnotation, "true")
	}
	n.protected = true
	w.tell("node %s in %s is protected, in the cloud: %t", n.id, c.name, inCloud)
}

func (w *world) sellOut() {
	c, left := w.someCluster(), w.random.IntN(2)
	w.tell("%s has %d servers of each type left", c.Name, left)
	w.Sim.LimitStock(c.Type, left)
	w.Sim.LimitStock(c.LargeType, left)
}

func (w *world) restock(c *cluster) {
	w.Sim.RestoreStock(c.Type)
	w.Sim.RestoreStock(c.LargeType)
}

func (w *world) troubleCloud() {
	if c := w.someCluster(); w.random.IntN(4) == 0 {
		w.tell("new nodes in %s fail to boot", c.name)
		w.Sim.FailBoots(c.ClusterID, true)
		return
	}
	w.FaultRate = oneOf(w, 0.03, 0.1, 0.25)
	w.tell("%.0f%% of calls and writes go wrong", 100*w.FaultRate)
}

func (w *world) troubleCluster() {
	c := w.someCluster()
	*oneOf(w, &c.neverReady, &c.tainted, &c.vendorTainted, &c.noRoom, &c.crashing, &c.frozen, &c.down) = true
	w.tell("%s has the troubles %+v", c.name, c.troubles)
}

func (w *world) mend() {
	w.tell("the troubles end")
	w.heal()
}

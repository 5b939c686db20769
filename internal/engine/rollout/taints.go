package rollout

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nodepools/provider-nodepool/internal/engine/diff"
	"github.com/nodepools/provider-nodepool/internal/engine/gate"
	"github.com/nodepools/provider-nodepool/internal/engine/plan"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

// noteOddTaints finds the taints that the pool's pods cannot be taken to tolerate.
//
// The outdated nodes show what the pods run on, so any taint that they lack is
// odd, unless an edit gave it to the new nodes alone. That includes a taint in
// the spec, which is the usual way to set one that an agent then clears.
// With no outdated nodes to go by, only the key can tell.
func (r *Rollout) noteOddTaints(nodes []gate.Node) {
	serving := plan.Filter(nodes, func(n gate.Node) bool { return n.Joined() && !n.Deleting() })
	outdated := plan.Filter(serving, func(n gate.Node) bool { return n.Outdated })
	if len(outdated) > 0 {
		serving = outdated
	}
	carriers := map[model.Taint]int{}
	for _, n := range serving {
		for _, taint := range n.Kube.Taints {
			carriers[withoutValue(taint)]++
		}
	}
	added := r.addedTaints()
	for i, n := range nodes {
		// Such a node stays whatever it carries, with the pods that are meant for it.
		setAside := n.Outdated && n.Protection != ""
		for _, taint := range n.Kube.Taints {
			kind := withoutValue(taint)
			lasting := len(outdated) == 0 || setAside || added[kind] || carriers[kind] > 0 && gives(*n.Pool, kind)
			if carriers[kind] < len(serving) && (!lasting || temporary(taint.Key)) {
				nodes[i].OddTaint = taint.Key
			}
		}
	}
}

// CountUsable counts the nodes that would take the pods of another pool, and says which taint keeps them off one of the
// rest. The pods are taken to tolerate the taints of the node's pool, but for the doubted ones, which are each key:effect.
func CountUsable(nodes []gate.Node, doubted []string) (usable int, why string) {
	for _, n := range nodes {
		if !n.Healthy() || n.Kube.Unschedulable {
			continue
		}
		i := slices.IndexFunc(n.Kube.Taints, func(t model.Taint) bool {
			return temporary(t.Key) || !gives(*n.Pool, withoutValue(t)) || slices.Contains(doubted, t.Key+":"+string(t.Effect))
		})
		if i < 0 {
			usable++
		} else if why == "" {
			why = explainTaint(n, n.Kube.Taints[i])
		}
	}
	return usable, why
}

func explainTaint(n gate.Node, t model.Taint) string {
	why := fmt.Sprintf("node %s has the taint %s:%s; it counts once that is cleared", n.ID, strings.TrimSuffix(t.Key+"="+t.Value, "="), t.Effect)
	if temporary(t.Key) {
		return why
	}
	return why + ", or, if the pods tolerate it, once the claim lists it in its taints"
}

// addedTaints returns those of the current pool's taints that outdated nodes may never have been given.
func (r *Rollout) addedTaints() map[model.Taint]bool {
	c, added := r.Current, map[model.Taint]bool{}
	newNodesOnly := diff.Reach(c.Rules, model.FieldTaints, &c.Want, &c.Live) != driver.ReachRunningNodes
	for _, taint := range c.Pool.Spec.Taints {
		kind := withoutValue(taint)
		added[kind] = newNodesOnly || slices.ContainsFunc(r.Older, func(pool driver.Pool) bool { return !gives(pool, kind) })
	}
	return added
}

// withoutValue is how taints are compared, since a value may differ from node to node.
func withoutValue(t model.Taint) model.Taint { return model.Taint{Key: t.Key, Effect: t.Effect} }

func gives(pool driver.Pool, kind model.Taint) bool {
	return slices.ContainsFunc(pool.Spec.Taints, func(t model.Taint) bool { return withoutValue(t) == kind })
}

// temporaryWords are in the keys by which Kubernetes, its autoscaler and the common node agents say that a node is not fit for pods.
var temporaryWords = []string{"node.kubernetes.io/", "not-ready", "uninitialized", "startup-taint", "readiness", "ToBeDeleted"}

func temporary(key string) bool {
	return slices.ContainsFunc(temporaryWords, func(word string) bool { return strings.Contains(key, word) })
}

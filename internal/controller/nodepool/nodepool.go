// Package nodepool reconciles NodePools. It holds only what their status and
// annotations have of their own; package loop does the rest.
package nodepool

import (
	"fmt"
	"slices"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodepools/provider-nodepool/apis/v1alpha1"
	"github.com/nodepools/provider-nodepool/internal/connect"
	"github.com/nodepools/provider-nodepool/internal/controller/loop"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

// The reasons for which a pool that exists is not ready.
const (
	reasonShortage      = "Shortage"
	reasonNodesNotReady = "NodesNotReady"
)

// Kind is NodePool.
var Kind = loop.Kind[*v1alpha1.NodePool, v1alpha1.NodePoolStatus]{
	Name:     v1alpha1.NodePoolKind,
	New:      func() *v1alpha1.NodePool { return &v1alpha1.NodePool{} },
	Status:   func(pool *v1alpha1.NodePool) *v1alpha1.NodePoolStatus { return &pool.Status },
	Show:     show,
	NotReady: notReady,
	Annotate: showID,
}

func show(pool *v1alpha1.NodePool, plan nodepool.Plan) {
	pool.Status.AtProvider = plan.Status
	switch advice := plan.Autoscaling; {
	case advice != nil:
		condition := loop.Condition(v1alpha1.TypeAutoscaling, advice.Reason == nodepool.AdviceWorking, string(advice.Reason), advice.Message)
		if advice.Reason == nodepool.AdviceUnread {
			condition.Status = corev1.ConditionUnknown
		}
		pool.SetConditions(condition.WithObservedGeneration(pool.Generation))
	case pool.Spec.ForProvider.Scaling.Autoscaling == nil:
		pool.Status.Conditions = slices.DeleteFunc(pool.Status.Conditions, func(c xpv2.Condition) bool { return c.Type == v1alpha1.TypeAutoscaling })
	}
}

func notReady(plan nodepool.Plan) (reason, message string) {
	count := fmt.Sprintf("%d of %d nodes are ready", plan.Status.Nodes.Ready, plan.Status.Nodes.Desired)
	switch {
	case plan.Status.ID == "" || plan.State == nodepool.StateDeleting:
		return "", ""
	case plan.Status.Shortage != nil:
		return reasonShortage, count + ": " + plan.Status.Shortage.Message
	default:
		return reasonNodesNotReady, count
	}
}

func showID(pool *v1alpha1.NodePool, record nodepool.Record) {
	if record.PoolID != "" && connect.AdoptID(pool) == "" {
		meta.AddAnnotations(pool, map[string]string{v1alpha1.AnnotationExternalName: record.PoolID, v1alpha1.AnnotationShownID: record.PoolID})
	}
}

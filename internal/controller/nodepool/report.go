package nodepool

import (
	"errors"
	"fmt"

	"github.com/crossplane/crossplane-runtime/v2/pkg/event"
	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodepools/provider-nodepool/apis/v1alpha1"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

// The reasons that are the controller's own. The rest are the library's states.
const (
	reasonShortage      = "Shortage"
	reasonNodesNotReady = "NodesNotReady"
	reasonInvalidSpec   = "InvalidSpec"
	reasonConflict      = "Conflict"
	reasonNotFound      = "NotFound"
	reasonConsequence   = "Consequence"
)

// report puts a plan into the status and events. When the cloud could not be
// read, what was last seen stands and the Synced condition tells the failure.
func (e *external) report(pool *v1alpha1.NodePool, plan nodepool.Plan, err error) {
	pool.Status.ObservedGeneration = pool.Generation
	if plan.State == "" || nodepool.Transient(err) {
		return
	}
	pool.Status.AtProvider = plan.Status
	// The managed reconciler sets Ready while it creates and deletes.
	if !meta.WasDeleted(pool) && (plan.Exists || !plan.Due()) {
		pool.SetConditions(readiness(plan, err).WithObservedGeneration(pool.Generation))
	}

	before, now := pool.GetCondition(v1alpha1.TypeUpToDate), upToDate(plan, err).WithObservedGeneration(pool.Generation)
	pool.SetConditions(now)
	if err != nil || before.Reason == now.Reason && before.Message == now.Message {
		return
	}
	if now.Message != "" {
		e.Recorder.Event(pool, event.Normal(event.Reason(now.Reason), now.Message))
	}
	for _, warning := range plan.Warnings {
		e.Recorder.Event(pool, event.Warning(reasonConsequence, errors.New(warning)))
	}
}

func readiness(plan nodepool.Plan, err error) xpv2.Condition {
	nodes, shortage := plan.Status.Nodes, plan.Status.Shortage
	count := fmt.Sprintf("%d of %d nodes are ready", nodes.Ready, nodes.Desired)
	switch {
	case plan.Ready:
		return xpv2.Available()
	case plan.State == nodepool.StateCreating:
		return xpv2.Creating()
	case plan.Status.ID == "" && err != nil:
		return xpv2.Unavailable().WithMessage(err.Error())
	case plan.Status.ID == "" || plan.State == nodepool.StateDeleting:
		return xpv2.Unavailable().WithMessage(plan.Message)
	case shortage != nil:
		return condition(xpv2.TypeReady, false, reasonShortage, count+": "+shortage.Message)
	default:
		return condition(xpv2.TypeReady, false, reasonNodesNotReady, count)
	}
}

func upToDate(plan nodepool.Plan, err error) xpv2.Condition {
	if err == nil {
		matches := plan.State == nodepool.StateUpToDate || plan.State == nodepool.StateObserved
		return condition(v1alpha1.TypeUpToDate, matches, string(plan.State), plan.Message)
	}
	reason := string(nodepool.StateRefused)
	switch {
	case errors.As(err, new(nodepool.Faults)):
		reason = reasonInvalidSpec
	case errors.Is(err, nodepool.ErrConflict):
		reason = reasonConflict
	case errors.Is(err, nodepool.ErrNotFound) || errors.Is(err, nodepool.ErrClusterNotFound):
		reason = reasonNotFound
	}
	return condition(v1alpha1.TypeUpToDate, false, reason, err.Error())
}

func condition(t xpv2.ConditionType, holds bool, reason, message string) xpv2.Condition {
	status := corev1.ConditionFalse
	if holds {
		status = corev1.ConditionTrue
	}
	return xpv2.Condition{Type: t, Status: status, Reason: xpv2.ConditionReason(reason), Message: message, LastTransitionTime: metav1.Now()}
}

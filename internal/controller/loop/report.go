package loop

import (
	"errors"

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
	reasonInvalidSpec = "InvalidSpec"
	reasonNotFound    = "NotFound"
	reasonConsequence = "Consequence"
)

// report puts a plan into the status and events. When the cloud could not be
// read, what was last seen stands and the Synced condition tells the failure.
func (e *external[T, S]) report(object T, plan nodepool.Plan, err error) {
	_, status := object.Common()
	status.ObservedGeneration = object.GetGeneration()
	if plan.State == "" && !errors.Is(err, nodepool.ErrConflict) || nodepool.Transient(err) {
		return
	}
	e.kind.Show(object, plan)
	// The managed reconciler sets Ready while it creates and deletes.
	if !meta.WasDeleted(object) && (plan.Exists || !plan.Due()) {
		object.SetConditions(e.readiness(plan, err).WithObservedGeneration(object.GetGeneration()))
	}

	before, now := object.GetCondition(v1alpha1.TypeUpToDate), upToDate(plan, err).WithObservedGeneration(object.GetGeneration())
	object.SetConditions(now)
	if err != nil || before.Reason == now.Reason && before.Message == now.Message {
		return
	}
	if now.Message != "" {
		e.Recorder.Event(object, event.Normal(event.Reason(now.Reason), now.Message))
	}
	for _, warning := range plan.Warnings {
		// The advice is no consequence of a step, and has a condition of its own.
		if plan.Autoscaling == nil || warning != plan.Autoscaling.Message {
			e.Recorder.Event(object, event.Warning(reasonConsequence, errors.New(warning)))
		}
	}
}

func (e *external[T, S]) readiness(plan nodepool.Plan, err error) xpv2.Condition {
	var reason, message string
	if e.kind.NotReady != nil {
		reason, message = e.kind.NotReady(plan)
	}
	switch {
	case plan.Ready:
		return xpv2.Available()
	case plan.State == nodepool.StateCreating:
		return xpv2.Creating()
	case reason != "":
		return Condition(xpv2.TypeReady, false, reason, message)
	case err != nil:
		return xpv2.Unavailable().WithMessage(err.Error())
	default:
		return xpv2.Unavailable().WithMessage(plan.Message)
	}
}

func upToDate(plan nodepool.Plan, err error) xpv2.Condition {
	if err == nil {
		matches := plan.State == nodepool.StateUpToDate || plan.State == nodepool.StateObserved || plan.State == nodepool.StateAdopted
		return Condition(v1alpha1.TypeUpToDate, matches, string(plan.State), plan.Message)
	}
	reason := string(nodepool.StateRefused)
	switch {
	case errors.As(err, new(nodepool.Faults)):
		reason = reasonInvalidSpec
	case errors.Is(err, nodepool.ErrConflict):
		reason = string(nodepool.StateConflict)
	case errors.Is(err, nodepool.ErrNotFound) || errors.Is(err, nodepool.ErrClusterNotFound):
		reason = reasonNotFound
	}
	return Condition(v1alpha1.TypeUpToDate, false, reason, err.Error())
}

// Condition returns a condition that is true or false as of now.
func Condition(t xpv2.ConditionType, holds bool, reason, message string) xpv2.Condition {
	status := corev1.ConditionFalse
	if holds {
		status = corev1.ConditionTrue
	}
	return xpv2.Condition{Type: t, Status: status, Reason: xpv2.ConditionReason(reason), Message: message, LastTransitionTime: metav1.Now()}
}

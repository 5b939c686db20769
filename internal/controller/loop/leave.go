package loop

import (
	"context"
	"errors"
	"fmt"

	"github.com/crossplane/crossplane-runtime/v2/pkg/event"
	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/nodepools/provider-nodepool/apis/v1alpha1"
	"github.com/nodepools/provider-nodepool/internal/engine/plan"
)

// This file has the deletions that end with the cloud left as it is. Kubernetes cannot
// undo a deletion, so the object has to go before it can be applied again.

const reasonLeftRunning = "LeftRunning"

// leavesUntouched reports whether the object is being deleted, and may go without a look at the cloud.
func (e *external[T, D]) leavesUntouched(ctx context.Context, object T) (bool, error) {
	switch {
	case !meta.WasDeleted(object):
		return false, nil
	case e.kind.LeavesRunning || e.Uninstalls == nil:
		return e.kind.LeavesRunning, nil
	}
	verdict, err := e.Uninstalls.Judge(ctx, e.kind.Name, object)
	switch {
	case err != nil:
		return false, fmt.Errorf("checking that the deletion is not part of an uninstall: %w", err)
	case verdict.Recheck > 0:
		e.recheck, e.urgent = verdict.Recheck, true
		return false, errors.New(verdict.Reason)
	case verdict.Uninstall:
		e.reportLeftRunning(object, verdict.Reason, "install and apply again to take it back")
	}
	return verdict.Uninstall, nil
}

// leavesProtected reports whether a plan's errors say that protection refuses the object's deletion.
func (e *external[T, D]) leavesProtected(object T, errs ...error) bool {
	if !meta.WasDeleted(object) || !errors.Is(errors.Join(errs...), plan.ErrProtected) {
		return false
	}
	e.reportLeftRunning(object, plan.ErrProtected.Error(), "apply the "+e.kind.Name+" or its claim again to take it back")
	return true
}

// reportLeftRunning logs too, since a namespace that is being deleted takes no event.
func (e *external[T, D]) reportLeftRunning(object T, why, cure string) {
	e.Recorder.Event(object, event.Warning(reasonLeftRunning, fmt.Errorf("%s, so what this object manages keeps running and billing; %s", why, cure)))
	e.Log.Info("Left running in the cloud", "kind", e.kind.Name, "namespace", object.GetNamespace(), "name", object.GetName(),
		"cluster", object.Place().ClusterID, "id", meta.GetExternalName(object), "reason", why)
}

// nothingToDelete makes the managed reconciler remove its finalizer.
func nothingToDelete[T v1alpha1.Managed]() managed.TypedExternalClient[T] {
	return managed.TypedExternalClientFns[T]{
		ObserveFn: func(context.Context, T) (managed.ExternalObservation, error) {
			return managed.ExternalObservation{}, nil
		},
		DisconnectFn: func(context.Context) error { return nil },
	}
}

// withCureForDeletion adds to the error of a missing config or Secret, which
// cannot be created again in a namespace that is being deleted.
func withCureForDeletion(object v1alpha1.Managed, err error) error {
	if !meta.WasDeleted(object) || !apierrors.IsNotFound(err) {
		return err
	}
	return fmt.Errorf("%w; if it cannot be restored, point providerConfigRef at a ClusterProviderConfig with the same account and ownerID, "+
		"or set managementPolicies to [Observe] to let the object go and leave the cloud as it is", err)
}

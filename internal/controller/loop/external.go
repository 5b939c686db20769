package loop

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/nodepools/provider-nodepool/apis/v1alpha1"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

// external is one pass over one object.
type external[T v1alpha1.Managed, S any] struct {
	*Reconciler[T, S]
	client *nodepool.Client
	req    nodepool.Request
	// observed is the plan that Observe made.
	observed nodepool.Plan
}

func (r *Reconciler[T, S]) connect(ctx context.Context, object T) (managed.TypedExternalClient[T], error) {
	if r.kind.LeavesRunning && meta.WasDeleted(object) {
		return managed.TypedExternalClientFns[T]{
			ObserveFn: func(context.Context, T) (managed.ExternalObservation, error) {
				return managed.ExternalObservation{}, nil
			},
			DisconnectFn: func(context.Context) error { return nil },
		}, nil
	}
	// A namespace that is being deleted takes no new usage, and that must not stop the deletion.
	// A usage that already exists is the last pass's, which the cache does not show yet.
	if err := r.usage.Track(ctx, object); client.IgnoreAlreadyExists(err) != nil && !meta.WasDeleted(object) {
		return nil, fmt.Errorf("tracking the use of the provider config: %w", err)
	}
	client, req, err := r.Connector.Request(ctx, object, meta.WasDeleted(object))
	if err != nil {
		return nil, err
	}
	token, asked := meta.GetReconcileRequest(object)
	_, status := object.Common()
	req.Fresh = asked && token != status.LastHandledReconcileAt
	req.Save = func(ctx context.Context, record nodepool.Record) error { return r.saveRecord(ctx, object, record) }
	return &external[T, S]{Reconciler: r, client: client, req: req}, nil
}

func (e *external[T, S]) Observe(ctx context.Context, object T) (managed.ExternalObservation, error) {
	plan, err := e.plan(ctx, object)
	e.observed, e.req.Record = plan, plan.Record
	e.setPace(object, paceAfter(plan, err))
	e.report(object, plan, err)
	if err == nil && e.Checked != nil {
		e.Checked(object)
	}
	if err == nil && !plan.Due() {
		err = plan.Blocked
	}
	// After an error the managed reconciler adds no finalizer, and a deletion would leave the pool behind.
	if err != nil && plan.Exists && !meta.WasDeleted(object) {
		err = errors.Join(err, e.finalizer.AddFinalizer(ctx, object))
	}
	return managed.ExternalObservation{ResourceExists: plan.Exists, ResourceUpToDate: !plan.Due()}, err
}

func (e *external[T, S]) plan(ctx context.Context, object T) (nodepool.Plan, error) {
	if e.kind.Admit != nil {
		if err := e.kind.Admit(ctx, e.kube, e.Connector, object); err != nil {
			return nodepool.Plan{}, err
		}
	}
	return e.client.Plan(ctx, e.req)
}

func (e *external[T, S]) Create(ctx context.Context, object T) (managed.ExternalCreation, error) {
	return managed.ExternalCreation{}, e.apply(ctx, object)
}

func (e *external[T, S]) Update(ctx context.Context, object T) (managed.ExternalUpdate, error) {
	return managed.ExternalUpdate{}, e.apply(ctx, object)
}

func (e *external[T, S]) Delete(ctx context.Context, object T) (managed.ExternalDelete, error) {
	if !e.observed.Due() {
		return managed.ExternalDelete{}, nil
	}
	return managed.ExternalDelete{}, e.apply(ctx, object)
}

func (*external[T, S]) Disconnect(context.Context) error { return nil }

func (e *external[T, S]) apply(ctx context.Context, object T) error {
	plan, err := e.client.Apply(ctx, e.req)
	// What Observe reported is out of date, whether or not there was still a step to take.
	plan.Done, plan.Recheck = false, min(plan.Recheck, e.observed.Recheck)
	e.setPace(object, paceAfter(plan, err))
	return err
}

func paceAfter(plan nodepool.Plan, err error) pace {
	if wait := nodepool.RetryAfter(err); wait > 0 {
		return pace{after: wait}
	}
	return pace{after: plan.Recheck, resting: plan.Done || err != nil}
}

// saveRecord fails on a stale object, so that a create is never sent on an outdated record.
func (r *Reconciler[T, S]) saveRecord(ctx context.Context, object T, record nodepool.Record) error {
	encoded, err := json.Marshal(record)
	if err != nil {
		return err
	}
	saved := clone(object)
	meta.AddAnnotations(saved, map[string]string{v1alpha1.AnnotationRecord: string(encoded)})
	if r.kind.Annotate != nil {
		r.kind.Annotate(saved, record)
	}
	if err := r.kube.Patch(ctx, saved, client.MergeFromWithOptions(object, client.MergeFromWithOptimisticLock{})); err != nil {
		return err
	}
	// The status is this pass's work, and stays.
	object.SetAnnotations(saved.GetAnnotations())
	object.SetResourceVersion(saved.GetResourceVersion())
	object.SetManagedFields(saved.GetManagedFields())
	return nil
}

func clone[T v1alpha1.Managed](object T) T { return object.DeepCopyObject().(T) }

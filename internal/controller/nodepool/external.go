package nodepool

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/nodepools/provider-nodepool/apis/v1alpha1"
	"github.com/nodepools/provider-nodepool/internal/connect"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

// external is one pass over one NodePool.
type external struct {
	*Reconciler
	client *nodepool.Client
	req    nodepool.Request
	// observed is the plan that Observe made.
	observed nodepool.Plan
}

func (r *Reconciler) connect(ctx context.Context, pool *v1alpha1.NodePool) (managed.TypedExternalClient[*v1alpha1.NodePool], error) {
	// A namespace that is being deleted takes no new usage, and that must not stop the deletion.
	if err := r.usage.Track(ctx, pool); err != nil && !meta.WasDeleted(pool) {
		return nil, fmt.Errorf("tracking the use of the provider config: %w", err)
	}
	client, req, err := r.Connector.Request(ctx, pool, meta.WasDeleted(pool))
	if err != nil {
		return nil, err
	}
	token, asked := meta.GetReconcileRequest(pool)
	req.Fresh = asked && token != pool.GetLastHandledReconcileAt()
	req.Save = func(ctx context.Context, record nodepool.Record) error { return r.saveRecord(ctx, pool, record) }
	return &external{Reconciler: r, client: client, req: req}, nil
}

func (e *external) Observe(ctx context.Context, pool *v1alpha1.NodePool) (managed.ExternalObservation, error) {
	plan, err := e.client.Plan(ctx, e.req)
	e.observed, e.req.Record = plan, plan.Record
	e.setPace(pool, paceAfter(plan, err))
	e.report(pool, plan, err)
	if err == nil && !plan.Due() {
		err = plan.Blocked
	}
	return managed.ExternalObservation{ResourceExists: plan.Exists, ResourceUpToDate: !plan.Due()}, err
}

func (e *external) Create(ctx context.Context, pool *v1alpha1.NodePool) (managed.ExternalCreation, error) {
	return managed.ExternalCreation{}, e.apply(ctx, pool)
}

func (e *external) Update(ctx context.Context, pool *v1alpha1.NodePool) (managed.ExternalUpdate, error) {
	return managed.ExternalUpdate{}, e.apply(ctx, pool)
}

func (e *external) Delete(ctx context.Context, pool *v1alpha1.NodePool) (managed.ExternalDelete, error) {
	if !e.observed.Due() {
		return managed.ExternalDelete{}, nil
	}
	return managed.ExternalDelete{}, e.apply(ctx, pool)
}

func (*external) Disconnect(context.Context) error { return nil }

func (e *external) apply(ctx context.Context, pool *v1alpha1.NodePool) error {
	plan, err := e.client.Apply(ctx, e.req)
	// What Observe reported is out of date, whether or not there was still a step to take.
	plan.Done, plan.Recheck = false, min(plan.Recheck, e.observed.Recheck)
	e.setPace(pool, paceAfter(plan, err))
	return err
}

func paceAfter(plan nodepool.Plan, err error) pace {
	if wait := nodepool.RetryAfter(err); wait > 0 {
		return pace{after: wait}
	}
	return pace{after: plan.Recheck, resting: plan.Done || err != nil}
}

// saveRecord fails on a stale object, so that a create is never sent on an outdated record.
func (r *Reconciler) saveRecord(ctx context.Context, pool *v1alpha1.NodePool, record nodepool.Record) error {
	encoded, err := json.Marshal(record)
	if err != nil {
		return err
	}
	saved := pool.DeepCopy()
	meta.AddAnnotations(saved, map[string]string{v1alpha1.AnnotationRecord: string(encoded)})
	if record.PoolID != "" && connect.AdoptID(pool) == "" {
		meta.AddAnnotations(saved, map[string]string{v1alpha1.AnnotationExternalName: record.PoolID, v1alpha1.AnnotationShownID: record.PoolID})
	}
	if err := r.kube.Patch(ctx, saved, client.MergeFromWithOptions(pool, client.MergeFromWithOptimisticLock{})); err != nil {
		return err
	}
	pool.ObjectMeta = saved.ObjectMeta
	return nil
}

// Package nodepool reconciles NodePools. It translates between Crossplane's
// managed reconciler and the library's Client, and holds no cloud logic.
package nodepool

import (
	"context"
	"maps"
	"sync"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/event"
	"github.com/crossplane/crossplane-runtime/v2/pkg/logging"
	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	ctrlevent "sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/nodepools/provider-nodepool/apis/v1alpha1"
	"github.com/nodepools/provider-nodepool/internal/connect"
)

// firstRetry doubles with each failed pass, up to the poll interval.
const firstRetry = 250 * time.Millisecond

// Options configure a Reconciler.
type Options struct {
	Connector *connect.Connector
	// Poll is how often a pool at rest is checked. It must be the Connector's MaxAge.
	Poll     time.Duration
	Log      logging.Logger
	Recorder event.Recorder
}

// Reconciler is the managed reconciler, paced by the library's plans.
type Reconciler struct {
	Options
	kube    client.Client
	usage   *resource.ProviderConfigUsageTracker
	managed reconcile.Reconciler
	lanes   lanes

	// paces carries a pass's pace out through the managed reconciler, which has no place for it.
	mu    sync.Mutex
	paces map[client.ObjectKey]pace
}

// A pace says when to look at a pool again.
type pace struct {
	after time.Duration
	// resting pools yield to the reconciler's own wish to retry.
	resting bool
}

// NewReconciler returns a Reconciler that reads and writes objects through kube.
func NewReconciler(kube client.Client, options Options) *Reconciler {
	r := &Reconciler{
		Options: options, kube: kube, paces: map[client.ObjectKey]pace{},
		usage: resource.NewProviderConfigUsageTracker(kube, &v1alpha1.ProviderConfigUsage{}),
	}
	r.managed = managed.NewReconciler(quietManager{kube: kube},
		resource.ManagedKind(v1alpha1.GroupVersion.WithKind(v1alpha1.NodePoolKind)),
		managed.WithTypedExternalConnector(managed.TypedExternalConnectorFn[*v1alpha1.NodePool](r.connect)),
		managed.WithManagementPolicies(),
		managed.WithProviderConfigUsageCleaner(r.usage),
		managed.WithFinalizer(statusKeeper{resource.NewAPIFinalizer(kube, managed.FinalizerName)}),
		// The cloud assigns ids, so the object's name is no external name.
		managed.WithInitializers(),
		// The mark finds a pool after a crash, and the record covers a lagging list.
		managed.WithDeterministicExternalName(true),
		managed.WithCreationGracePeriod(0),
		managed.WithPollInterval(options.Poll),
		managed.WithMinPollInterval(options.Poll),
		managed.WithLogger(options.Log),
		managed.WithRecorder(options.Recorder),
	)
	return r
}

// Setup adds the controller to a manager.
func Setup(mgr ctrl.Manager, options Options) error {
	r := NewReconciler(mgr.GetClient(), options)
	return ctrl.NewControllerManagedBy(mgr).
		Named(managed.ControllerName(v1alpha1.NodePoolKind)).
		WithOptions(controller.Options{
			MaxConcurrentReconciles: workers,
			RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](firstRetry, options.Poll),
		}).
		For(&v1alpha1.NodePool{}, builder.WithPredicates(predicate.Funcs{UpdateFunc: editedByOthers})).
		WatchesRawSource(source.Func(func(_ context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
			r.lanes.wake = queue.Add
			return nil
		})).
		Complete(r)
}

// editedByOthers keeps the provider's own writes from waking it, which would
// turn a failing create into a hot loop.
func editedByOthers(e ctrlevent.UpdateEvent) bool {
	theirs := func(object client.Object) map[string]string {
		annotations := maps.Clone(object.GetAnnotations())
		for _, ours := range []string{
			v1alpha1.AnnotationRecord, meta.AnnotationKeyExternalCreatePending,
			meta.AnnotationKeyExternalCreateSucceeded, meta.AnnotationKeyExternalCreateFailed,
		} {
			delete(annotations, ours)
		}
		return annotations
	}
	return e.ObjectOld.GetGeneration() != e.ObjectNew.GetGeneration() || e.ObjectOld.GetUID() != e.ObjectNew.GetUID() ||
		!maps.Equal(theirs(e.ObjectOld), theirs(e.ObjectNew))
}

// Reconcile makes one pass over a NodePool.
func (r *Reconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	pool := &v1alpha1.NodePool{}
	if err := r.kube.Get(ctx, req.NamespacedName, pool, client.UnsafeDisableDeepCopy); err != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	lane := laneOf(pool)
	if !r.lanes.enter(lane, req, pool.Generation != pool.Status.ObservedGeneration) {
		return reconcile.Result{RequeueAfter: parkedRetry}, nil
	}
	defer r.lanes.leave(lane)

	result, err := r.managed.Reconcile(ctx, req)

	r.mu.Lock()
	next, paced := r.paces[req.NamespacedName]
	delete(r.paces, req.NamespacedName)
	r.mu.Unlock()
	if err != nil {
		// The cache may show an object for one more pass after it has gone.
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	// A resting pool keeps a retry's backoff, and a longer interval from its annotation.
	if !paced || result.IsZero() || next.resting && result.RequeueAfter != r.Poll {
		return result, nil
	}
	return reconcile.Result{RequeueAfter: next.after}, nil
}

func (r *Reconciler) setPace(pool *v1alpha1.NodePool, next pace) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.paces[client.ObjectKeyFromObject(pool)] = next
}

package loop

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

// FirstRetry doubles with each failed pass, up to the poll interval.
const FirstRetry = 250 * time.Millisecond

// Options configure a Reconciler.
type Options struct {
	Connector *connect.Connector
	// Poll is how often an object at rest is checked. It must be the Connector's MaxAge.
	Poll     time.Duration
	Log      logging.Logger
	Recorder event.Recorder
	// Checked, if set, hears of each object that has been compared with the cloud.
	Checked func(v1alpha1.Managed)
}

// Reconciler is the managed reconciler, paced by the library's plans.
type Reconciler[T v1alpha1.Managed, S any] struct {
	Options
	kind      Kind[T, S]
	kube      client.Client
	usage     *resource.ProviderConfigUsageTracker
	managed   reconcile.Reconciler
	finalizer resource.Finalizer
	lanes     lanes

	// paces carries a pass's pace out through the managed reconciler, which has no place for it.
	mu    sync.Mutex
	paces map[client.ObjectKey]pace
}

// A pace says when to look at an object again.
type pace struct {
	after time.Duration
	// resting objects yield to the reconciler's own wish to retry.
	resting bool
}

// NewReconciler returns a Reconciler that reads and writes objects through kube.
func NewReconciler[T v1alpha1.Managed, S any](kind Kind[T, S], kube client.Client, options Options) *Reconciler[T, S] {
	r := &Reconciler[T, S]{
		Options: options, kind: kind, kube: kube, paces: map[client.ObjectKey]pace{},
		usage:     resource.NewProviderConfigUsageTracker(kube, &v1alpha1.ProviderConfigUsage{}),
		finalizer: statusKeeper[T, S]{resource.NewAPIFinalizer(kube, managed.FinalizerName), kind},
	}
	r.managed = managed.NewReconciler(quietManager{kube: quietClient[T, S]{kube, kind}},
		resource.ManagedKind(v1alpha1.GroupVersion.WithKind(kind.Name)),
		managed.WithTypedExternalConnector(managed.TypedExternalConnectorFn[T](r.connect)),
		managed.WithManagementPolicies(),
		managed.WithProviderConfigUsageCleaner(r.usage),
		managed.WithFinalizer(r.finalizer),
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

// Setup adds a kind's controller to a manager.
func Setup[T v1alpha1.Managed, S any](mgr ctrl.Manager, kind Kind[T, S], options Options) error {
	r := NewReconciler(kind, mgr.GetClient(), options)
	return ctrl.NewControllerManagedBy(mgr).
		Named(managed.ControllerName(kind.Name)).
		WithOptions(controller.Options{
			MaxConcurrentReconciles: workers,
			RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](FirstRetry, options.Poll),
		}).
		For(kind.New(), builder.WithPredicates(predicate.Funcs{UpdateFunc: editedByOthers})).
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

// Reconcile makes one pass over an object.
func (r *Reconciler[T, S]) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	object := r.kind.New()
	if err := r.kube.Get(ctx, req.NamespacedName, object, client.UnsafeDisableDeepCopy); err != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	lane := laneOf(object)
	_, status := object.Common()
	if !r.lanes.enter(lane, req, object.GetGeneration() != status.ObservedGeneration) {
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
	// A resting object keeps a retry's backoff, and a longer interval from its annotation.
	if !paced || result.IsZero() || next.resting && result.RequeueAfter != r.Poll {
		return result, nil
	}
	return reconcile.Result{RequeueAfter: next.after}, nil
}

func (r *Reconciler[T, S]) setPace(object T, next pace) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.paces[client.ObjectKeyFromObject(object)] = next
}

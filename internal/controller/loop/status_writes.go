package loop

import (
	"context"
	"reflect"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/nodepools/provider-nodepool/apis/v1alpha1"
)

// quietManager hands the managed reconciler a client that drops the status
// write which it otherwise makes on every pass. The reconciler asks a manager
// for nothing else.
type quietManager struct {
	manager.Manager
	kube client.Client
}

func (m quietManager) GetClient() client.Client   { return m.kube }
func (m quietManager) GetScheme() *runtime.Scheme { return m.kube.Scheme() }

type quietClient[T v1alpha1.Managed, S any] struct {
	client.Client
	kind Kind[T, S]
}

func (c quietClient[T, S]) Status() client.SubResourceWriter {
	return quietStatus[T, S]{c.Client.Status(), c.Client, c.kind}
}

type quietStatus[T v1alpha1.Managed, S any] struct {
	client.SubResourceWriter
	cache client.Reader
	kind  Kind[T, S]
}

func (s quietStatus[T, S]) Update(ctx context.Context, object client.Object, options ...client.SubResourceUpdateOption) error {
	stored := s.kind.New()
	ours, ok := object.(T)
	if ok && s.cache.Get(ctx, client.ObjectKeyFromObject(ours), stored, client.UnsafeDisableDeepCopy) == nil &&
		stored.GetResourceVersion() == ours.GetResourceVersion() && reflect.DeepEqual(s.kind.Status(stored), s.kind.Status(ours)) {
		return nil
	}
	return s.SubResourceWriter.Update(ctx, object, options...)
}

// statusKeeper keeps what Observe put in the status, which adding the finalizer would reset.
type statusKeeper[T v1alpha1.Managed, S any] struct {
	resource.Finalizer
	kind Kind[T, S]
}

func (f statusKeeper[T, S]) AddFinalizer(ctx context.Context, object resource.Object) error {
	if ours, ok := object.(T); ok && !meta.FinalizerExists(ours, managed.FinalizerName) {
		kept := clone(ours)
		defer func() { *f.kind.Status(ours) = *f.kind.Status(kept) }()
	}
	return f.Finalizer.AddFinalizer(ctx, object)
}

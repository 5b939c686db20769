package nodepool

import (
	"context"
	"reflect"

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

func (m quietManager) GetClient() client.Client   { return quietClient{m.kube} }
func (m quietManager) GetScheme() *runtime.Scheme { return m.kube.Scheme() }

type quietClient struct{ client.Client }

func (c quietClient) Status() client.SubResourceWriter {
	return quietStatus{c.Client.Status(), c.Client}
}

type quietStatus struct {
	client.SubResourceWriter
	cache client.Reader
}

func (s quietStatus) Update(ctx context.Context, object client.Object, options ...client.SubResourceUpdateOption) error {
	stored := &v1alpha1.NodePool{}
	pool, ok := object.(*v1alpha1.NodePool)
	if ok && s.cache.Get(ctx, client.ObjectKeyFromObject(pool), stored, client.UnsafeDisableDeepCopy) == nil &&
		stored.ResourceVersion == pool.ResourceVersion && reflect.DeepEqual(stored.Status, pool.Status) {
		return nil
	}
	return s.SubResourceWriter.Update(ctx, object, options...)
}

// statusKeeper keeps what Observe put in the status, which adding the finalizer would reset.
type statusKeeper struct{ resource.Finalizer }

func (f statusKeeper) AddFinalizer(ctx context.Context, object resource.Object) error {
	if pool, ok := object.(*v1alpha1.NodePool); ok {
		defer pool.Status.DeepCopy().DeepCopyInto(&pool.Status)
	}
	return f.Finalizer.AddFinalizer(ctx, object)
}

package nodepool

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/event"
	"github.com/crossplane/crossplane-runtime/v2/pkg/logging"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"github.com/go-logr/logr/funcr"
	corev1 "k8s.io/api/core/v1"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/types"
	clienttesting "k8s.io/client-go/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/nodepools/provider-nodepool/apis/v1alpha1"
	"github.com/nodepools/provider-nodepool/internal/connect"
	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/internal/testcloud"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

const poll = time.Minute

var scheme = func() *runtime.Scheme {
	s := runtime.NewScheme()
	s.AddKnownTypes(corev1.SchemeGroupVersion, &corev1.Secret{}, &corev1.SecretList{})
	if err := v1alpha1.AddToScheme(s); err != nil {
		panic(err)
	}
	return s
}()

// world is the real reconciler between a fake API server and a simulated
// cloud, with one NodePool, run as the work queue would run it.
type world struct {
	*testing.T
	cloud testcloud.Cloud
	sim   *sim.Sim
	// kube is the API server as users reach it.
	kube client.WithWatch
	key  client.ObjectKey

	// These stand between the provider and the outside.
	transport  http.RoundTripper
	write      func(client.Object, func() error) error
	newDrainer func([]byte, nodepool.Drain) (nodepool.Drainer, error)
	// stale, if set, is what the provider's cache shows of the pool.
	stale *v1alpha1.NodePool

	reconciler *Reconciler
	// due is the next pass, and zero if none is queued.
	due      time.Time
	failures int
	// said is every event and log line.
	said strings.Builder
}

func newWorld(t *testing.T, cloud testcloud.Cloud, s *sim.Sim) *world {
	w := &world{
		T: t, cloud: cloud, sim: s, transport: s, key: client.ObjectKey{Namespace: "team-a", Name: "web"},
		write: func(_ client.Object, write func() error) error { return write() },
		kube: fake.NewClientBuilder().WithScheme(scheme).WithStatusSubresource(&v1alpha1.NodePool{}).
			WithObjectTracker(clienttesting.NewObjectTracker(scheme, serializer.NewCodecFactory(scheme).UniversalDecoder())).Build(),
	}
	w.putSecret("system", "keys", "accessKeyID", sim.AccessKey, "secretAccessKey", sim.SecretKey)
	w.must(w.kube.Create(t.Context(), &v1alpha1.ClusterProviderConfig{
		ObjectMeta: metav1.ObjectMeta{Name: "shared"},
		Spec: v1alpha1.ClusterProviderConfigSpec{
			AccountSpec: v1alpha1.AccountSpec{Cloud: cloud.Name, Region: cloud.Region},
			Endpoint:    testcloud.Endpoint,
			Credentials: v1alpha1.Credentials{Source: v1alpha1.SourceSecret, SecretRef: &xpv2.SecretReference{Namespace: "system", Name: "keys"}},
		},
	}))
	w.restart()
	return w
}

func eachWorld(t *testing.T, test func(*world)) {
	t.Helper()
	testcloud.Each(t, func(t *testing.T, cloud testcloud.Cloud) { test(newWorld(t, cloud, sim.New(sim.Options{}))) })
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) putSecret(namespace, name string, pairs ...string) {
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name, UID: types.UID("uid-" + name)}, Data: map[string][]byte{}}
	for pair := range slices.Chunk(pairs, 2) {
		secret.Data[pair[0]] = []byte(pair[1])
	}
	w.must(client.IgnoreNotFound(w.kube.Delete(w.Context(), secret)))
	w.must(w.kube.Create(w.Context(), secret))
}

func (w *world) editConfig(edit func(*v1alpha1.ClusterProviderConfigSpec)) {
	config := &v1alpha1.ClusterProviderConfig{}
	w.must(w.kube.Get(w.Context(), client.ObjectKey{Name: "shared"}, config))
	edit(&config.Spec)
	w.must(w.kube.Update(w.Context(), config))
}

// RoundTrip lets a test swap the transport under a running provider.
func (w *world) RoundTrip(r *http.Request) (*http.Response, error) { return w.transport.RoundTrip(r) }

func (w *world) Event(_ runtime.Object, e event.Event) {
	fmt.Fprintln(&w.said, e.Type, e.Reason, e.Message)
}

func (w *world) WithAnnotations(...string) event.Recorder { return w }

// restart replaces the provider with one that remembers nothing.
func (w *world) restart() {
	kube := interceptor.NewClient(w.kube, interceptor.Funcs{
		Get: func(ctx context.Context, c client.WithWatch, key client.ObjectKey, o client.Object, _ ...client.GetOption) error {
			if pool, ok := o.(*v1alpha1.NodePool); ok && w.stale != nil {
				w.stale.DeepCopyInto(pool)
				return nil
			}
			return c.Get(ctx, key, o)
		},
		Create: func(ctx context.Context, c client.WithWatch, o client.Object, _ ...client.CreateOption) error {
			return w.write(o, func() error { return c.Create(ctx, o) })
		},
		Update: func(ctx context.Context, c client.WithWatch, o client.Object, _ ...client.UpdateOption) error {
			return w.write(o, func() error { return c.Update(ctx, o) })
		},
		Patch: func(ctx context.Context, c client.WithWatch, o client.Object, patch client.Patch, _ ...client.PatchOption) error {
			return w.write(o, func() error { return c.Patch(ctx, o, patch) })
		},
		SubResourceUpdate: func(ctx context.Context, c client.Client, _ string, o client.Object, _ ...client.SubResourceUpdateOption) error {
			return w.write(o, func() error { return c.Status().Update(ctx, o) })
		},
	})
	log := funcr.New(func(_, line string) { fmt.Fprintln(&w.said, line) }, funcr.Options{Verbosity: 1})
	w.reconciler = NewReconciler(kube, Options{
		Connector: connect.New(connect.NewKubeSource(kube, poll/6), connect.Options{MaxAge: poll, Transport: w, NewDrainer: w.newDrainer}),
		Poll:      poll, Log: logging.NewLogrLogger(log), Recorder: w,
	})
	w.due, w.failures, w.stale = time.Now(), 0, nil
}

func (w *world) create(edit func(*v1alpha1.NodePool)) {
	pool := &v1alpha1.NodePool{ObjectMeta: metav1.ObjectMeta{
		Namespace: w.key.Namespace, Name: w.key.Name, UID: types.UID(fmt.Sprint("uid-", time.Now().UnixNano())), Generation: 1, Annotations: map[string]string{},
	}}
	pool.Spec.ForProvider = w.cloud.Spec()
	pool.Spec.ManagementPolicies = xpv2.ManagementPolicies{xpv2.ManagementActionAll}
	pool.Spec.ProviderConfigReference = &xpv2.ProviderConfigReference{Kind: v1alpha1.ClusterProviderConfigKind, Name: "shared"}
	if edit != nil {
		edit(pool)
	}
	w.must(w.kube.Create(w.Context(), pool))
	w.due = time.Now()
}

// object returns the NodePool, or nil once it is gone.
func (w *world) object() *v1alpha1.NodePool {
	pool := &v1alpha1.NodePool{}
	err := w.kube.Get(w.Context(), w.key, pool)
	if kerrors.IsNotFound(err) {
		return nil
	}
	w.must(err)
	return pool
}

func (w *world) edit(edit func(*v1alpha1.NodePool)) {
	pool := w.object()
	edit(pool)
	pool.Generation++
	w.must(w.kube.Update(w.Context(), pool))
	w.due = time.Now()
}

func (w *world) delete() {
	w.must(w.kube.Delete(w.Context(), w.object()))
	w.due = time.Now()
}

var errWedged = errors.New("no further pass is queued")

// pass waits for the next queued pass and makes it.
func (w *world) pass() error {
	if w.due.IsZero() {
		return errWedged
	}
	time.Sleep(time.Until(w.due))
	result, err := w.reconciler.Reconcile(w.Context(), reconcile.Request{NamespacedName: w.key})
	switch {
	case err == nil && result.RequeueAfter > 0:
		w.due, w.failures = time.Now().Add(result.RequeueAfter), 0
	case err == nil && result.IsZero():
		w.due = time.Time{}
	default:
		w.due = time.Now().Add(min(firstRetry<<min(w.failures, 10), poll))
		w.failures++
	}
	return nil
}

// run lets the provider work for a while.
func (w *world) run(d time.Duration) {
	w.Helper()
	end := time.Now().Add(d)
	for !w.due.IsZero() && !w.due.After(end) {
		w.must(w.pass())
	}
	time.Sleep(time.Until(end))
}

// settled reports whether the object says that its present spec is met.
func settled(pool *v1alpha1.NodePool) bool {
	upToDate := pool.GetCondition(v1alpha1.TypeUpToDate)
	nodes := pool.Status.AtProvider.Nodes
	return upToDate.ObservedGeneration == pool.Generation && nodes.Total == nodes.Desired &&
		slices.Contains([]nodepool.State{nodepool.StateUpToDate, nodepool.StateNodesOutdated, nodepool.StateObserved}, nodepool.State(upToDate.Reason)) &&
		pool.GetCondition(xpv2.TypeReady).Status == corev1.ConditionTrue && pool.GetCondition(xpv2.TypeSynced).Status == corev1.ConditionTrue
}

func (w *world) settle() *v1alpha1.NodePool {
	w.Helper()
	w.run(3 * poll)
	pool := w.object()
	if !settled(pool) {
		w.Fatalf("the pool has not settled: %+v", pool.Status)
	}
	return pool
}

func (w *world) wantCondition(t xpv2.ConditionType, status corev1.ConditionStatus, parts ...string) {
	w.Helper()
	got := w.object().GetCondition(t)
	for _, part := range parts {
		if got.Status != status || !strings.Contains(string(got.Reason)+" "+got.Message, part) {
			w.Errorf("got %s %s %s: %q, want %s saying %q", t, got.Status, got.Reason, got.Message, status, part)
		}
	}
}

func (w *world) wantPools(n int) []sim.Pool {
	w.Helper()
	pools := w.sim.Pools(w.cloud.ClusterID)
	if len(pools) != n {
		w.Fatalf("the cluster has %d pools, want %d", len(pools), n)
	}
	return pools
}

func (w *world) wantWrites(n int) {
	w.Helper()
	if writes := w.sim.Writes(); len(writes) != n {
		w.Errorf("got %d cloud writes, want %d", len(writes), n)
	}
	w.sim.ResetCalls()
}

func (w *world) wantGone() {
	w.Helper()
	if w.run(3 * poll); w.object() != nil {
		w.Errorf("the object is still there: %+v", w.object().Status.Conditions)
	}
}

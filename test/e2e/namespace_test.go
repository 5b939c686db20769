//go:build e2e

package e2e

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/nodepools/provider-nodepool/apis/v1alpha1"
	"github.com/nodepools/provider-nodepool/cluster/kubelet"
	"github.com/nodepools/provider-nodepool/cluster/plane"
	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/internal/sim/control"
	"github.com/nodepools/provider-nodepool/internal/testcloud"
)

const secretInUse = "nodepool.crossplane.io/in-use"

func (s *site) secret(name string) *corev1.Secret {
	return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: s.name, Name: name}}
}

// awaitHeld waits until a Secret has the provider's finalizer, or has lost it.
func (s *site) awaitHeld(name string, held bool) {
	s.t.Helper()
	s.await(fmt.Sprintf("the Secret %s to be held: %t", name, held), func() error {
		secret := s.secret(name)
		return errors.Join(s.get(secret), equal(held, len(secret.Finalizers) > 0), equal(held, secret.Labels[secretInUse] != ""))
	})
}

// awaitLingering waits until objects have been deleted, and are still there.
func (s *site) awaitLingering(objects ...client.Object) {
	s.t.Helper()
	for _, object := range objects {
		s.await(object.GetName()+" to linger", func() error { return errors.Join(s.get(object), equal(true, object.GetDeletionTimestamp() != nil)) })
	}
}

// keepKeysInNamespace gives the site's config a Secret that goes with the namespace, as a
// ProviderConfig's does. A real ProviderConfig cannot be pointed at the simulator.
func (s *site) keepKeysInNamespace() {
	s.t.Helper()
	s.apply(fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: keys, namespace: $site}, stringData: {accessKeyID: %s, secretAccessKey: %s}}",
		s.key.ID, s.key.Secret))
	s.patch(s.config(), "spec: {credentials: {secretRef: {namespace: $site, name: keys}}}")
}

func TestDeletingANamespaceDrainsItsPools(t *testing.T) {
	t.Parallel()
	s, ctx := newSite(t, testcloud.Tencent), t.Context()
	workload, err := plane.StartCluster(ctx, t.TempDir())
	must(t, err)
	t.Cleanup(workload.Stop)
	must(t, workload.StartKubelets(kubelet.Options{
		Servers: func(context.Context) ([]control.Node, error) { return control.Nodes(s.sim), nil },
		OnError: func(err error) { t.Error(err) },
	}))
	kubeconfig, err := os.ReadFile(workload.Kubeconfig)
	must(t, err)

	s.keepKeysInNamespace()
	s.patch(s.description(), "data: {forProvider: {drain: {kubeconfigSecretRef: {name: workload, key: kubeconfig}}}}")
	s.apply(claimManifest)
	s.awaitClaimedPool()
	// A Secret that comes after its pool is held too.
	access := s.secret("workload")
	access.Data = map[string][]byte{"kubeconfig": kubeconfig}
	must(t, s.stack.Client.Create(ctx, access))
	s.awaitHeld("keys", true)
	s.awaitHeld("workload", true)

	// A pod with no controller holds its node for as long as the test likes.
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: "lone"},
		Spec:       corev1.PodSpec{NodeName: control.Nodes(s.sim)[0].Name, Containers: []corev1.Container{{Name: "app", Image: "app"}}},
	}
	must(t, workload.Client.Create(ctx, pod))
	s.delete(s.namespace())
	s.awaitLingering(s.secret("keys"), s.secret("workload"))
	s.await("the drain to name the pod", func() error {
		return contains(s.objects()[0].GetCondition(v1alpha1.TypeUpToDate).Message, "default/lone")
	})
	s.check("nodes removed", equal(0, len(s.sim.Removals())))

	must(t, workload.Client.Delete(ctx, pod, client.GracePeriodSeconds(0)))
	s.awaitGone(s.namespace())
	s.wantNothingBilling()
}

func TestANamespacesOwnConfigOutlivesItsPools(t *testing.T) {
	t.Parallel()
	s := newSite(t, testcloud.Huawei)
	id := s.createWeb()
	// The Secret has no keys, so no real cloud is called, and the deletion lasts for as long as the test likes.
	s.apply("{apiVersion: v1, kind: Secret, metadata: {name: empty, namespace: $site}}")
	s.apply(strings.Replace(ownConfigManifest, "never-created", "empty", 1))
	s.patch(s.web(), "spec: {providerConfigRef: {kind: ProviderConfig}}")
	s.awaitError("has no accessKeyID")
	s.awaitHeld("empty", true)

	s.delete(s.namespace())
	s.awaitLingering(s.web(), s.ownConfig(), s.secret("empty"))
	// This edit shows that a pass over the deleted pool still reads both.
	s.patch(s.secret("empty"), "stringData: {accessKeyID: half}")
	s.awaitError("has no secretAccessKey")

	s.patch(s.web(), "spec: {managementPolicies: [Observe]}")
	s.awaitGone(s.namespace())
	s.wantPools(id)
}

func TestASecretIsHeldOnlyForItsNamespacesDeletion(t *testing.T) {
	t.Parallel()
	s := newSite(t, testcloud.Huawei)
	id := s.createWeb()
	s.keepKeysInNamespace()
	s.awaitHeld("keys", true)
	s.patch(s.web(), "spec: {managementPolicies: [Observe, Create, Update]}")
	s.awaitHeld("keys", false)
	s.patch(s.web(), `spec: {managementPolicies: ["*"]}`)
	s.awaitHeld("keys", true)

	// By itself it can be deleted, as when keys are rotated. The namespace then needs a cure that creates nothing in it.
	s.remove(s.secret("keys"))
	s.delete(s.namespace())
	s.awaitError(`"keys" not found`, "point providerConfigRef at a ClusterProviderConfig", "managementPolicies")
	s.wantPools(id)
	rescue := s.neighbour()
	rescue.url, rescue.key = s.url, s.key
	rescue.install()
	s.patch(s.web(), "spec: {providerConfigRef: {name: "+rescue.name+"}}")
	s.awaitGone(s.namespace())
	s.wantNothingBilling()
}

func TestASecretThatIsDeletedWithItsPoolOutlivesIt(t *testing.T) {
	t.Parallel()
	s := newSite(t, testcloud.Tencent)
	s.createWeb()
	s.keepKeysInNamespace()
	s.awaitHeld("keys", true)
	// The deletion cannot end until it is let through.
	s.sim.Intercept(func(call sim.Call) sim.Fault {
		if call.Operation == s.DeleteCall {
			return sim.Fault{Kind: sim.ServerError}
		}
		return sim.Fault{}
	})
	s.delete(s.secret("keys"))
	s.delete(s.web())
	s.awaitError(s.DeleteCall)
	s.awaitLingering(s.secret("keys"))
	s.sim.Intercept(nil)
	s.awaitGone(s.secret("keys"))
	s.wantNothingBilling()
}

func TestASecretIsReleasedAfterARestart(t *testing.T) {
	s := newSite(t, testcloud.Tencent)
	s.keepKeysInNamespace()
	s.apply(poolManifest)
	s.awaitHeld("keys", true)
	withoutProvider(t, func() {
		s.patch(s.web(), "metadata: {finalizers: null}")
		s.remove(s.web())
	})
	s.awaitHeld("keys", false)
}

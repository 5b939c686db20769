//go:build e2e

package plane

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/nodepools/provider-nodepool/cluster/tools"
)

func TestClaimBecomesReadyAndDeletionCascades(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	cache, err := tools.Open(ctx)
	must(t, err)
	function, err := cache.Path(ctx, tools.PatchAndTransform)
	must(t, err)
	p, err := Start(ctx, Options{
		Dir:       t.TempDir(),
		Functions: []Command{{Name: tools.PatchAndTransform.Name, Path: function}},
		Manifests: []string{filepath.Join("testdata", "notes.yaml")},
	})
	must(t, err)
	defer p.Stop()

	must(t, p.Apply(ctx, "{apiVersion: example.org/v1, kind: Note, metadata: {name: hello}, spec: {text: world}}"))
	claim := &unstructured.Unstructured{}
	claim.SetAPIVersion("example.org/v1")
	claim.SetKind("Note")
	claim.SetNamespace("default")
	claim.SetName("hello")
	must(t, p.AwaitCondition(ctx, claim, "Ready"))
	key, composed := client.ObjectKey{Namespace: "default", Name: "note"}, &corev1.ConfigMap{}
	must(t, p.Client.Get(ctx, key, composed))
	if got := composed.Data["text"]; got != "world" {
		t.Errorf("composed text = %q, want world", got)
	}

	must(t, p.Client.Delete(ctx, claim))
	must(t, p.Await(ctx, "the composed object to go", func(ctx context.Context) error {
		if err := p.Client.Get(ctx, key, composed); !apierrors.IsNotFound(err) {
			return errors.Join(errors.New("it is not gone"), err)
		}
		return nil
	}))
}

func TestWorkloadCluster(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	c, err := StartCluster(ctx, t.TempDir())
	must(t, err)
	defer c.Stop()

	t.Run("UnknownFieldIsRefused", func(t *testing.T) {
		err := c.Apply(ctx, "{apiVersion: v1, kind: ConfigMap, metadata: {name: typo}, dta: {a: b}}")
		if err == nil || !strings.Contains(err.Error(), "dta") {
			t.Errorf("Apply() = %v, want an error that names dta", err)
		}
	})

	t.Run("ServiceAccountHasOnlyItsRole", func(t *testing.T) {
		must(t, c.Apply(ctx, `
{apiVersion: v1, kind: ServiceAccount, metadata: {name: reader}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: reader}
rules: [{apiGroups: [""], resources: [nodes], verbs: [list]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: reader}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: reader}
subjects: [{kind: ServiceAccount, namespace: default, name: reader}]
`))
		kubeconfig, err := c.ServiceAccountKubeconfig(ctx, "default", "reader")
		must(t, err)
		config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
		must(t, err)
		reader, err := client.New(config, client.Options{})
		must(t, err)
		must(t, c.Await(ctx, "the role to take effect", func(ctx context.Context) error {
			return reader.List(ctx, &corev1.NodeList{})
		}))
		if err := reader.List(ctx, &corev1.SecretList{}); !apierrors.IsForbidden(err) {
			t.Errorf("listing Secrets: %v, want Forbidden", err)
		}
	})

	t.Run("ExtraControllersRun", func(t *testing.T) {
		_, err := c.StartControllers(ctx, "deployment", "replicaset", "disruption")
		must(t, err)
		must(t, c.Apply(ctx, `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: web}]}
`))
		must(t, c.Await(ctx, "two pods", func(ctx context.Context) error {
			var pods corev1.PodList
			if err := c.Client.List(ctx, &pods, client.InNamespace(metav1.NamespaceDefault)); err != nil {
				return err
			}
			if len(pods.Items) != 2 {
				return fmt.Errorf("there are %d", len(pods.Items))
			}
			return nil
		}))
	})
}

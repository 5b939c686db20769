package loop

import (
	"cmp"
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/nodepools/provider-nodepool/apis/v1alpha1"
	"github.com/nodepools/provider-nodepool/internal/engine/marks"
	"github.com/nodepools/provider-nodepool/internal/engine/plan"
)

// planeAnchors are ConfigMaps that the API server makes for itself, the first only if it takes
// client certificates. They outlive any install of the provider, and a backup tool cannot copy their
// UIDs. Their namespace would do as well, but Crossplane does not let a provider read namespaces.
var planeAnchors = []string{"extension-apiserver-authentication", "kube-apiserver-legacy-service-account-token-tracking"}

// ReadPlane returns the value for [Options.Plane], which is empty if the control plane lacks the anchors or hides them.
func ReadPlane(ctx context.Context, kube client.Reader) (string, error) {
	for _, name := range planeAnchors {
		anchor, key := &corev1.ConfigMap{}, client.ObjectKey{Namespace: metav1.NamespaceSystem, Name: name}
		switch err := kube.Get(ctx, key, anchor); {
		case err == nil:
			return string(anchor.UID), nil
		case !kerrors.IsNotFound(err) && !kerrors.IsForbidden(err):
			return "", fmt.Errorf("reading the control plane's identity from ConfigMap %s: %w", key, err)
		}
	}
	return "", nil
}

// planeOf falls back on the object's UID. That is as safe, but an object that is made anew then has to bid for its pool.
func (r *Reconciler[T, D]) planeOf(object T) plan.Plane {
	return plan.Plane{
		ID: marks.PlaneID(cmp.Or(r.Plane, string(object.GetUID()))), Poll: r.Poll,
		Bound: r.kind.Bound != nil && r.kind.Bound(object),
		Cures: "delete this object, which leaves the cloud alone; or, to take over, pause the other one and remove this one's annotation " + v1alpha1.AnnotationRecord,
	}
}

package uninstall

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

var xrdKind = schema.GroupVersionKind{Group: "apiextensions.crossplane.io", Version: "v2", Kind: "CompositeResourceDefinition"}

// teardownReasons are those of the events that Crossplane records on an XRD only while it is being deleted.
var teardownReasons = []string{"TerminateComposite", "RedactClaim"}

// evidenceDelay is how long an XRD's deletion can stay out of sight. Crossplane deletes all
// composites in one request, which the API server ends after a minute, and then either
// records an event or deletes the CRD.
const evidenceDelay = 90 * time.Second

const waiting = "the deletion starts 90 seconds after it was asked for, unless it turns out to be part of an uninstall; " +
	"the provider need not wait if it may read XRDs, which the guard manifest allows"

// judgeXRD covers the time for which an XRD is being deleted and its CRDs are still there.
func (d *Detector) judgeXRD(ctx context.Context, ref *metav1.OwnerReference, deletedAt time.Time) (Verdict, error) {
	if ref == nil || ref.Kind != xrdKind.Kind {
		return Verdict{}, nil
	}
	deleted := uninstalled("the XRD " + ref.Name + " was deleted")
	switch xrd, err := d.metadata(ctx, xrdKind, client.ObjectKey{Name: ref.Name}); {
	case apierrors.IsNotFound(err), err == nil && (xrd.DeletionTimestamp != nil || xrd.UID != ref.UID):
		return deleted, nil
	case !apierrors.IsForbidden(err):
		return Verdict{}, err
	}

	// No package can ask Crossplane for the right to read XRDs, but every provider may read events.
	// Those of a cluster-scoped object are in the default namespace.
	age := time.Since(deletedAt)
	var events corev1.EventList
	if err := d.kube.List(ctx, &events, client.InNamespace(metav1.NamespaceDefault), client.MatchingFields{"involvedObject.uid": string(ref.UID)}); err != nil {
		return Verdict{}, err
	}
	switch {
	case slices.ContainsFunc(events.Items, func(e corev1.Event) bool { return slices.Contains(teardownReasons, e.Reason) }):
		return deleted, nil
	case age < evidenceDelay:
		// The evidence usually comes at once, so the checks start often and thin out.
		return Verdict{Recheck: min(max(age, time.Second), evidenceDelay-age), Reason: waiting}, nil
	}
	return Verdict{}, nil
}

// Package uninstall tells a deletion that someone asked for from one that
// follows from deleting a Configuration, a Provider, an XRD or a CRD.
//
// The deleted object looks the same either way, so the evidence is in the
// definitions: the CRD of its own kind and, if Crossplane composed it, the CRDs
// of the composite and the claim, and their XRD. All are read past any cache,
// which might show the object's deletion before theirs.
package uninstall

import (
	"context"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/nodepools/provider-nodepool/apis/v1alpha1"
	"github.com/nodepools/provider-nodepool/internal/expiring"
)

// What Crossplane puts on a composed object. It takes the labels off before it
// deletes one that the composition no longer wants.
const (
	compositeLabel = "crossplane.io/composite"
	claimLabel     = "crossplane.io/claim-name"
	composerPrefix = "apiextensions.crossplane.io/composed"
)

var crdKind = schema.GroupVersionKind{Group: "apiextensions.k8s.io", Version: "v1", Kind: "CustomResourceDefinition"}

// Kinds lists what the API server serves. A discovery client is one.
type Kinds interface {
	ServerResourcesForGroupVersionWithContext(ctx context.Context, groupVersion string) (*metav1.APIResourceList, error)
}

// A Detector judges deletions. It is safe for concurrent use.
type Detector struct {
	kube  client.Reader
	kinds Kinds
	// meant spares the reads on the many passes of one drain.
	meant *expiring.Map[types.UID, struct{}]
}

// NewDetector returns a Detector. The reader must have no cache.
func NewDetector(kube client.Reader, kinds Kinds) *Detector {
	return &Detector{kube, kinds, expiring.NewMap[types.UID, struct{}](time.Minute)}
}

// A Verdict is what caused a deletion. The zero value means that someone asked for it.
type Verdict struct {
	// Uninstall means that a definition took the object with it.
	Uninstall bool
	// Recheck, if set, means that it is too early to tell, and is when to ask again.
	Recheck time.Duration
	// Reason explains either.
	Reason string
}

func uninstalled(reason string) Verdict { return Verdict{Uninstall: true, Reason: reason} }

// Judge returns the cause of the deletion of an object of one of the provider's kinds.
func (d *Detector) Judge(ctx context.Context, kind string, object client.Object) (Verdict, error) {
	if _, meant := d.meant.Get(object.GetUID()); meant {
		return Verdict{}, nil
	}
	verdict, err := d.judge(ctx, kind, object)
	if err == nil && verdict == (Verdict{}) {
		d.meant.Set(object.GetUID(), struct{}{})
	}
	return verdict, err
}

func (d *Detector) judge(ctx context.Context, kind string, object client.Object) (Verdict, error) {
	own, err := d.metadata(ctx, crdKind, client.ObjectKey{Name: strings.ToLower(kind) + "s." + v1alpha1.GroupVersion.Group})
	if err != nil {
		return Verdict{}, err
	}
	if own.DeletionTimestamp != nil {
		return uninstalled("the CRD " + own.Name + " is being deleted"), nil
	}
	owner := metav1.GetControllerOf(object)
	if owner == nil || object.GetLabels()[compositeLabel] == "" {
		return Verdict{}, nil
	}
	composedAt, err := d.composedAt(ctx, kind, object)
	if err != nil {
		return Verdict{}, err
	}
	crds, err := d.definitions(ctx, owner, object.GetLabels()[claimLabel] != "")
	if err != nil {
		return Verdict{}, err
	}
	if crds == nil {
		return uninstalled("the kind " + owner.Kind + " or its claim is no longer defined"), nil
	}
	for _, crd := range crds {
		// Crossplane puts a deleted CRD back at once, so a young one is evidence too.
		if crd.DeletionTimestamp != nil || crd.CreationTimestamp.After(composedAt) {
			return uninstalled("the CRD " + crd.Name + " was deleted"), nil
		}
	}
	return d.judgeXRD(ctx, metav1.GetControllerOf(crds[0]), object.GetDeletionTimestamp().Time)
}

// composedAt returns a time at which the object's composite existed. That is later than the
// object's creation if the composite took it over, as one does after a restore.
func (d *Detector) composedAt(ctx context.Context, kind string, object client.Object) (time.Time, error) {
	// The cache drops managed fields.
	stored, err := d.metadata(ctx, v1alpha1.GroupVersion.WithKind(kind), client.ObjectKeyFromObject(object))
	if err != nil {
		return time.Time{}, err
	}
	at := object.GetCreationTimestamp().Time
	for _, write := range stored.ManagedFields {
		// A write since the deletion may be that of a composite which was applied anew.
		if strings.HasPrefix(write.Manager, composerPrefix) && write.Time.Before(object.GetDeletionTimestamp()) && write.Time.After(at) {
			at = write.Time.Time
		}
	}
	return at, nil
}

// definitions returns the CRD of a composite and then, if asked, that of its claim. It returns nil if one is missing.
func (d *Detector) definitions(ctx context.Context, composite *metav1.OwnerReference, claimed bool) ([]*metav1.PartialObjectMetadata, error) {
	served, err := d.kinds.ServerResourcesForGroupVersionWithContext(ctx, composite.APIVersion)
	if err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	group := schema.FromAPIVersionAndKind(composite.APIVersion, composite.Kind).Group
	var own *metav1.PartialObjectMetadata
	var claims []*metav1.PartialObjectMetadata
	for _, resource := range served.APIResources {
		isOwn, isClaim := resource.Kind == composite.Kind, claimed && slices.Contains(resource.Categories, "claim")
		if strings.Contains(resource.Name, "/") || !isOwn && !isClaim {
			continue
		}
		switch crd, err := d.metadata(ctx, crdKind, client.ObjectKey{Name: resource.Name + "." + group}); {
		case apierrors.IsNotFound(err):
		case err != nil:
			return nil, err
		case isOwn:
			own = crd
		default:
			claims = append(claims, crd)
		}
	}
	switch {
	case own == nil:
		return nil, nil
	case !claimed:
		return []*metav1.PartialObjectMetadata{own}, nil
	}
	for _, claim := range claims {
		if controllerOf(claim) == controllerOf(own) {
			return []*metav1.PartialObjectMetadata{own, claim}, nil
		}
	}
	return nil, nil
}

func controllerOf(object metav1.Object) types.UID {
	if owner := metav1.GetControllerOf(object); owner != nil {
		return owner.UID
	}
	return ""
}

func (d *Detector) metadata(ctx context.Context, kind schema.GroupVersionKind, key client.ObjectKey) (*metav1.PartialObjectMetadata, error) {
	object := &metav1.PartialObjectMetadata{}
	object.SetGroupVersionKind(kind)
	return object, d.kube.Get(ctx, key, object)
}

// Package secrets lets a namespace's deletion end. Kubernetes deletes the
// namespace's Secrets together with its pools, and takes no new ones, so this
// controller holds those that deleting the pools needs until the pools are gone.
//
// It works a namespace at a time, and only when something there changes.
package secrets

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/nodepools/provider-nodepool/apis/v1alpha1"
	"github.com/nodepools/provider-nodepool/internal/connect"
)

// inUse is both the finalizer and a label of a held Secret. The label lets the provider
// watch just those, and so release one whose last user went while it was not running.
const inUse = "nodepool.crossplane.io/in-use"

// companyDelay is how long a deleted Secret waits for its pools' deletion to follow, as when one file holds them all.
const companyDelay = 3 * time.Second

var errTooSoon = errors.New("it has only just been deleted")

type reconciler struct {
	// kube reads the provider's own kinds from the cache, and Secrets from the API server.
	kube client.Client
	// held has the metadata of the labelled Secrets.
	held      client.Reader
	connector *connect.Connector
	// poll is how often a Secret that does not exist yet is looked for.
	poll time.Duration
}

// Reconcile holds and releases the Secrets of the namespace that the request names.
func (r *reconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	namespace := req.Name
	needed, urgent, err := r.needed(ctx, namespace)
	if err != nil {
		return reconcile.Result{}, err
	}
	held := &metav1.PartialObjectMetadataList{}
	held.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("SecretList"))
	if err := r.held.List(ctx, held, client.InNamespace(namespace), client.HasLabels{inUse}); err != nil {
		return reconcile.Result{}, err
	}
	unsettled := needed.Clone()
	for i := range held.Items {
		secret := &held.Items[i]
		if key := client.ObjectKeyFromObject(secret); needed.Has(key) && meta.FinalizerExists(secret, inUse) && !meta.WasDeleted(secret) {
			unsettled.Delete(key)
		} else {
			unsettled.Insert(key)
		}
	}

	var result reconcile.Result
	var errs []error
	for key := range unsettled {
		switch err := r.settle(ctx, key, needed.Has(key), urgent.Has(key)); {
		case errors.Is(err, errTooSoon):
			result.RequeueAfter = time.Second
		case apierrors.IsNotFound(err) && needed.Has(key):
			result.RequeueAfter = cmp.Or(result.RequeueAfter, r.poll)
		case client.IgnoreNotFound(err) != nil:
			errs = append(errs, fmt.Errorf("the Secret %s: %w", key, err))
		}
	}
	if len(errs) > 0 {
		return reconcile.Result{}, errors.Join(errs...)
	}
	return result, nil
}

// needed returns the Secrets that a deletion would read, and as urgent those that one is reading.
func (r *reconciler) needed(ctx context.Context, namespace string) (needed, urgent sets.Set[client.ObjectKey], _ error) {
	var pools v1alpha1.NodePoolList
	var attachments v1alpha1.NodeAttachmentList
	options := []client.ListOption{client.InNamespace(namespace), client.UnsafeDisableDeepCopy}
	if err := errors.Join(r.kube.List(ctx, &pools, options...), r.kube.List(ctx, &attachments, options...)); err != nil {
		return nil, nil, err
	}
	var objects []v1alpha1.Managed
	for i := range pools.Items {
		objects = append(objects, &pools.Items[i])
	}
	for i := range attachments.Items {
		objects = append(objects, &attachments.Items[i])
	}
	needed, urgent = sets.New[client.ObjectKey](), sets.New[client.ObjectKey]()
	configs := map[xpv2.ProviderConfigReference]connect.Config{}
	for _, object := range objects {
		ref := v1alpha1.ConfigRef(object)
		if _, read := configs[ref]; !read {
			// The object's own controller reports a config that is missing or misnamed.
			configs[ref], _ = r.connector.Config(ctx, namespace, ref)
		}
		keys := neededForDeletion(object, configs[ref])
		if needed.Insert(keys...); meta.WasDeleted(object) {
			urgent.Insert(keys...)
		}
	}
	return needed, urgent, nil
}

// settle holds or releases one Secret.
func (r *reconciler) settle(ctx context.Context, key client.ObjectKey, hold, urgent bool) error {
	secret := &corev1.Secret{}
	if err := r.kube.Get(ctx, key, secret); err != nil {
		return err
	}
	if hold && meta.WasDeleted(secret) {
		// A Secret that is deleted by itself is let go: it can be created again, and that is how many rotate keys.
		if urgent {
			return nil
		}
		if terminating, err := r.isTerminating(ctx, key.Namespace); err != nil || terminating {
			return err
		}
		if time.Since(secret.DeletionTimestamp.Time) < companyDelay {
			return errTooSoon
		}
		hold = false
	}
	if _, labelled := secret.Labels[inUse]; labelled == hold && meta.FinalizerExists(secret, inUse) == hold {
		return nil
	}
	patch := client.MergeFromWithOptions(secret.DeepCopy(), client.MergeFromWithOptimisticLock{})
	if hold {
		meta.AddLabels(secret, map[string]string{inUse: "true"})
		meta.AddFinalizer(secret, inUse)
	} else {
		meta.RemoveLabels(secret, inUse)
		meta.RemoveFinalizer(secret, inUse)
	}
	return r.kube.Patch(ctx, secret, patch)
}

// isTerminating asks by a dry run, since the provider has no right to read namespaces.
// Any other refusal, as by a quota or a policy, comes from a later stage of admission.
func (r *reconciler) isTerminating(ctx context.Context, namespace string) (bool, error) {
	probe := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, GenerateName: "nodepool-probe-"}}
	switch err := r.kube.Create(ctx, probe, client.DryRunAll); {
	case apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause):
		return true, nil
	case apierrors.IsForbidden(err), apierrors.IsInvalid(err), apierrors.IsBadRequest(err):
		return false, nil
	default:
		return false, err
	}
}

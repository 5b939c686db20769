package connect

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

	"github.com/nodepools/provider-nodepool/apis/v1alpha1"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

// Request returns the Client for an object and what to ask of it. With remove
// set it asks for the deletion, which the management policies must allow.
func (c *Connector) Request(ctx context.Context, object v1alpha1.Managed, remove bool) (*nodepool.Client, nodepool.Request, error) {
	config, err := c.admitted(ctx, object)
	if err != nil {
		return nil, nodepool.Request{}, err
	}
	req := nodepool.Request{
		Owner:             nodepool.Owner{ID: config.OwnerID, Namespace: object.GetNamespace(), Name: object.GetName()},
		NoCreate:          !v1alpha1.Allows(object, xpv2.ManagementActionCreate),
		NoUpdate:          !v1alpha1.Allows(object, xpv2.ManagementActionUpdate),
		Fenced:            config.Fences(object.GetNamespace()),
		IgnoreTagPrefixes: config.IgnoreTagPrefixes,
	}
	switch {
	case remove:
		req.Intent = nodepool.Remove
	case v1alpha1.ObserveOnly(object):
		req.Intent = nodepool.Observe
	}
	if record := object.GetAnnotations()[v1alpha1.AnnotationRecord]; record != "" {
		if err := json.Unmarshal([]byte(record), &req.Record); err != nil {
			return nil, req, fmt.Errorf("annotation %s: %w", v1alpha1.AnnotationRecord, err)
		}
	}
	c.addSpec(ctx, &req, object)
	client, err := c.Client(ctx, config, object.Place().Region)
	return client, req, err
}

func (c *Connector) addSpec(ctx context.Context, req *nodepool.Request, object v1alpha1.Managed) {
	switch o := object.(type) {
	case *v1alpha1.NodePool:
		req.Spec, req.AdoptID, req.TransferFrom = o.Spec.ForProvider, AdoptID(o), o.Annotations[v1alpha1.AnnotationTransferFrom]
		if c.addDrainer(req); req.Intent == nodepool.Ensure {
			req.Unresolved = c.addPassword(ctx, req, &req.Spec.Login)
		}
	case *v1alpha1.ClusterAutoscaler:
		req.Autoscaler = new(o.Spec.ForProvider)
	case *v1alpha1.NodeAttachment:
		req.Attachment = new(o.Spec.ForProvider)
		// Only the attach itself needs the password, and the library says so if it is missing then.
		_ = c.addPassword(ctx, req, &req.Attachment.Login)
	}
}

// AdoptID returns the external name if the user set it. The id that the
// provider showed there is no request to adopt, so a pool that was deleted in
// the cloud is made again.
func AdoptID(pool *v1alpha1.NodePool) string {
	if name := pool.Annotations[v1alpha1.AnnotationExternalName]; name != pool.Annotations[v1alpha1.AnnotationShownID] {
		return name
	}
	return ""
}

// addPassword reads the login's Secret. Like every Secret of a spec, it is in the owner's own namespace.
func (c *Connector) addPassword(ctx context.Context, req *nodepool.Request, login *nodepool.Login) error {
	if login.PasswordSecretRef == nil {
		return nil
	}
	password, uid, err := c.secretValue(ctx, req.Owner.Namespace, *login.PasswordSecretRef)
	if err != nil {
		return fmt.Errorf("login.passwordSecretRef: %w", err)
	}
	login.Password = nodepool.Secret(strings.TrimRight(string(password), "\r\n"))
	// The UID is random, and only those who may read the password can see it.
	if uid != "" {
		req.Key = []byte(uid)
	}
	return nil
}

func (c *Connector) addDrainer(req *nodepool.Request) {
	namespace := req.Owner.Namespace
	if settings := req.Spec.Drain; settings != nil {
		req.Drainer = func(ctx context.Context) (nodepool.Drainer, error) {
			kubeconfig, _, err := c.secretValue(ctx, namespace, settings.KubeconfigSecretRef)
			if err != nil {
				return nil, fmt.Errorf("kubeconfigSecretRef: %w; restore it, or remove drain to go on without draining", err)
			}
			return c.drainers.get(drainerKey{sha256.Sum256(kubeconfig), *settings}, func() (nodepool.Drainer, error) {
				return c.options.NewDrainer(kubeconfig, *settings)
			})
		}
	}
}

type drainerKey struct {
	kubeconfig [sha256.Size]byte
	settings   nodepool.Drain
}

func (c *Connector) secretValue(ctx context.Context, namespace string, ref nodepool.SecretKeyRef) (value []byte, uid string, err error) {
	secret, err := c.source.Secret(ctx, namespace, ref.Name)
	if err != nil {
		return nil, "", err
	}
	if value = secret.Data[ref.Key]; len(value) == 0 {
		return nil, "", fmt.Errorf("the Secret %s/%s has no value for %q", namespace, ref.Name, ref.Key)
	}
	return value, string(secret.UID), nil
}

package connect

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

	"github.com/nodepools/provider-nodepool/apis/v1alpha1"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

// Request returns the Client for a NodePool and what to ask of it. With remove
// set it asks for the pool's deletion, which the management policies must allow.
func (c *Connector) Request(ctx context.Context, pool *v1alpha1.NodePool, remove bool) (*nodepool.Client, nodepool.Request, error) {
	spec := pool.Spec.ForProvider
	config, err := c.Config(ctx, pool.Namespace, pool.ConfigRef())
	if err != nil {
		return nil, nodepool.Request{}, err
	}
	if err := config.Admit(pool.Namespace, spec.ClusterID); err != nil {
		return nil, nodepool.Request{}, err
	}
	req := nodepool.Request{
		Owner:             nodepool.Owner{ID: config.OwnerID, Namespace: pool.Namespace, Name: pool.Name},
		Spec:              spec,
		NoCreate:          !pool.Allows(xpv2.ManagementActionCreate),
		NoUpdate:          !pool.Allows(xpv2.ManagementActionUpdate),
		AdoptID:           AdoptID(pool),
		TransferFrom:      pool.Annotations[v1alpha1.AnnotationTransferFrom],
		Fenced:            !slices.Contains(config.Allow.AdoptFrom, pool.Namespace),
		IgnoreTagPrefixes: config.IgnoreTagPrefixes,
	}
	switch {
	case remove:
		req.Intent = nodepool.Remove
	case req.NoCreate && req.NoUpdate:
		req.Intent = nodepool.Observe
	}
	if record := pool.Annotations[v1alpha1.AnnotationRecord]; record != "" {
		if err := json.Unmarshal([]byte(record), &req.Record); err != nil {
			return nil, req, fmt.Errorf("annotation %s: %w", v1alpha1.AnnotationRecord, err)
		}
	}
	if err := c.addSecrets(ctx, &req); err != nil {
		return nil, req, err
	}
	client, err := c.Client(ctx, config, spec.Region)
	return client, req, err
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

// addSecrets resolves the spec's references, always in the owner's own namespace.
func (c *Connector) addSecrets(ctx context.Context, req *nodepool.Request) error {
	namespace := req.Owner.Namespace
	if ref := req.Spec.Login.PasswordSecretRef; ref != nil && req.Intent == nodepool.Ensure {
		password, uid, err := c.secretValue(ctx, namespace, *ref)
		if err != nil {
			return fmt.Errorf("login.passwordSecretRef: %w", err)
		}
		req.Spec.Login.Password = nodepool.Secret(strings.TrimRight(string(password), "\r\n"))
		// The UID is random, and only those who may read the password can see it.
		if uid != "" {
			req.Key = []byte(uid)
		}
	}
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
	return nil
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

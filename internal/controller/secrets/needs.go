package secrets

import (
	"slices"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/nodepools/provider-nodepool/apis/v1alpha1"
	"github.com/nodepools/provider-nodepool/internal/connect"
)

// neededForDeletion returns the Secrets that deleting the object reads, and that would go with
// its namespace. The config is the zero value if it does not exist. A Secret elsewhere is not
// held: that would keep its namespace for as long as a pool runs which nobody has deleted.
func neededForDeletion(object v1alpha1.Managed, config connect.Config) []client.ObjectKey {
	if !v1alpha1.Allows(object, xpv2.ManagementActionDelete) {
		return nil
	}
	var needed []client.ObjectKey
	if ref := config.Credentials.SecretRef; ref != nil {
		needed = append(needed, client.ObjectKey{Namespace: ref.Namespace, Name: ref.Name})
	}
	if pool, ok := object.(*v1alpha1.NodePool); ok && pool.Spec.ForProvider.Drain != nil {
		needed = append(needed, client.ObjectKey{Namespace: pool.Namespace, Name: pool.Spec.ForProvider.Drain.KubeconfigSecretRef.Name})
	}
	return slices.DeleteFunc(needed, func(key client.ObjectKey) bool { return key.Name == "" || key.Namespace != object.GetNamespace() })
}

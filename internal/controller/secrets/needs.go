package secrets

import (
	"slices"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/nodepools/provider-nodepool/apis/v1alpha1"
	"github.com/nodepools/provider-nodepool/internal/connect"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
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
	// The config's kubeconfig is held even where the object's own wins, so that it can be fallen back on.
	for _, listed := range config.ClusterAccess.Kubeconfigs {
		if listed.ClusterID == object.Place().ClusterID {
			needed = append(needed, client.ObjectKey{Namespace: listed.SecretRef.Namespace, Name: listed.SecretRef.Name})
		}
	}
	var drain *model.Drain
	switch object := object.(type) {
	case *v1alpha1.NodePool:
		drain = object.Spec.ForProvider.Drain
	case *v1alpha1.NodeAttachment:
		drain = object.Spec.ForProvider.Drain
	}
	if drain != nil {
		needed = append(needed, client.ObjectKey{Namespace: object.GetNamespace(), Name: drain.KubeconfigSecretRef.Name})
	}
	return slices.DeleteFunc(needed, func(key client.ObjectKey) bool { return key.Name == "" || key.Namespace != object.GetNamespace() })
}

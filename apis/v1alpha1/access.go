package v1alpha1

import "github.com/nodepools/provider-nodepool/pkg/nodepool/model"

// The sources of access to a cluster.
const (
	AccessCloud = "Cloud"
	AccessNone  = "None"
)

// ClusterAccess is how the pools' clusters are reached, to drain their nodes.
type ClusterAccess struct {
	// Source is Cloud, the default, which asks the cloud for a kubeconfig, or
	// None, which removes nodes undrained unless their cluster has a kubeconfig.
	// +kubebuilder:validation:Enum=Cloud;None
	Source string `json:"source,omitempty"`

	// Network is the API server's endpoint in the cloud's kubeconfig: Private, the default, or Public.
	Network model.ClusterNetwork `json:"network,omitempty"`

	// Kubeconfigs take the place of the source for their clusters.
	// +kubebuilder:validation:MaxItems=1000
	// +listType=map
	// +listMapKey=clusterID
	Kubeconfigs []Kubeconfig `json:"kubeconfigs,omitempty"`

	// Drain holds defaults for the drain settings that a pool leaves out.
	// +kubebuilder:validation:XValidation:rule="!has(self.skip)",message="is for one pool; set source to None",fieldPath=".skip"
	// +kubebuilder:validation:XValidation:rule="!has(self.kubeconfigSecretRef)",message="is for one pool; list it in kubeconfigs",fieldPath=".kubeconfigSecretRef"
	Drain *model.Drain `json:"drain,omitempty"`
}

// Kubeconfig names the kubeconfig of one cluster.
type Kubeconfig struct {
	// ClusterID is the cloud's id of the cluster.
	ClusterID model.ID `json:"clusterID"`

	// SecretRef names the Secret that holds the kubeconfig.
	SecretRef SecretKeyRef `json:"secretRef"`
}

// SecretKeyRef names an entry of a Secret.
type SecretKeyRef struct {
	// Namespace is required in a ClusterProviderConfig. A ProviderConfig can name only its own.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Namespace string `json:"namespace,omitempty"`

	// Name is the Secret's name.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`

	// Key is the entry's name.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Key string `json:"key"`
}

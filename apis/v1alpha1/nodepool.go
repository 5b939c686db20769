package v1alpha1

import (
	"slices"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

// Annotations of a NodePool.
const (
	// AnnotationExternalName names a pool to observe or adopt. If the user
	// sets none, the provider shows the live pool's id there.
	AnnotationExternalName = "crossplane.io/external-name"
	// AnnotationTransferFrom names the mark of another owner whose pool this object takes over.
	AnnotationTransferFrom = "nodepool.crossplane.io/transfer-from"
	// AnnotationRecord holds the provider's nodepool.Record, as JSON. It is an
	// annotation because backups drop status.
	AnnotationRecord = "nodepool.crossplane.io/record"
	// AnnotationShownID repeats the external name when the provider set it.
	AnnotationShownID = "nodepool.crossplane.io/shown-id"
)

// TypeUpToDate is the condition that says whether the pool and its nodes match the spec.
const TypeUpToDate xpv2.ConditionType = "UpToDate"

// NodePool is a group of like worker nodes in a TKE or CCE cluster.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:subresource:scale:specpath=.spec.forProvider.scaling.replicas,statuspath=.status.atProvider.nodes.total
// +kubebuilder:resource:scope=Namespaced,categories={crossplane,managed,nodepool}
// +kubebuilder:printcolumn:name="SYNCED",type=string,JSONPath=`.status.conditions[?(@.type=='Synced')].status`
// +kubebuilder:printcolumn:name="READY",type=string,JSONPath=`.status.conditions[?(@.type=='Ready')].status`
// +kubebuilder:printcolumn:name="CLOUD",type=string,JSONPath=`.status.atProvider.cloud`
// +kubebuilder:printcolumn:name="DESIRED",type=integer,JSONPath=`.status.atProvider.nodes.desired`
// +kubebuilder:printcolumn:name="READY-NODES",type=integer,JSONPath=`.status.atProvider.nodes.ready`
// +kubebuilder:printcolumn:name="OUTDATED",type=integer,JSONPath=`.status.atProvider.nodes.outdated`
// +kubebuilder:printcolumn:name="STATE",type=string,JSONPath=`.status.conditions[?(@.type=='UpToDate')].reason`
// +kubebuilder:printcolumn:name="ID",type=string,JSONPath=`.status.atProvider.id`,priority=1
// +kubebuilder:printcolumn:name="AGE",type=date,JSONPath=`.metadata.creationTimestamp`
type NodePool struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is the pool that should exist.
	Spec NodePoolSpec `json:"spec"`
	// Status is the pool that does.
	// +optional
	Status NodePoolStatus `json:"status,omitzero"`
}

// NodePoolSpec is the pool that should exist, and how it is managed.
//
// +kubebuilder:validation:XValidation:rule="has(self.forProvider.machine) || !['*', 'Create', 'Update'].exists(p, p in self.managementPolicies)",message="is required unless the pool is only observed",fieldPath=".forProvider.machine"
// +kubebuilder:validation:XValidation:rule="has(self.forProvider.scaling) || !['*', 'Create', 'Update'].exists(p, p in self.managementPolicies)",message="is required unless the pool is only observed",fieldPath=".forProvider.scaling"
type NodePoolSpec struct {
	xpv2.ManagedResourceSpec `json:",inline"`

	// ForProvider describes the pool.
	ForProvider nodepool.Spec `json:"forProvider"`
}

// NodePoolStatus is the pool as last observed.
type NodePoolStatus struct {
	xpv2.ManagedResourceStatus `json:",inline"`

	// AtProvider is what the cloud reports.
	// +optional
	AtProvider nodepool.Status `json:"atProvider,omitzero"`
}

// NodePoolList is a list of NodePools.
//
// +kubebuilder:object:root=true
type NodePoolList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []NodePool `json:"items"`
}

// Allows reports whether the management policies permit the action. Policies
// that were left out, as in a file, permit everything.
func (p *NodePool) Allows(action xpv2.ManagementAction) bool {
	policies := p.Spec.ManagementPolicies
	return policies == nil || slices.Contains(policies, action) || slices.Contains(policies, xpv2.ManagementActionAll)
}

// ConfigRef returns the pool's provider config, with the API server's default applied.
func (p *NodePool) ConfigRef() xpv2.ProviderConfigReference {
	if ref := p.Spec.ProviderConfigReference; ref != nil {
		return *ref
	}
	return xpv2.ProviderConfigReference{Kind: ClusterProviderConfigKind, Name: "default"}
}

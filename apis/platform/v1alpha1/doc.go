// Package v1alpha1 is the platform API: the one schema that NodePoolClaim, its
// composite XNodePool and WorkerPool share. Tenants write these objects, so the
// schema has no place for a cloud id, key, role, script or credential.
//
// +groupName=platform.nodepool.crossplane.io
// +versionName=v1alpha1
package v1alpha1

//go:generate go run ../xrdgen ../../../package/configuration/apis

// The API's group and version.
const (
	Group      = "platform.nodepool.crossplane.io"
	APIVersion = Group + "/v1alpha1"
)

// The kinds.
const (
	// NodePoolClaimKind is the namespaced claim.
	NodePoolClaimKind = "NodePoolClaim"
	// XNodePoolKind is the cluster-scoped composite that Crossplane makes for a claim.
	XNodePoolKind = "XNodePool"
	// WorkerPoolKind is the namespaced composite, which needs no claim.
	WorkerPoolKind = "WorkerPool"
)

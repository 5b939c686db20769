package testcloud

import "github.com/nodepools/provider-nodepool/pkg/nodepool"

// NativeSpec returns a minimal native TKE pool of three nodes.
func NativeSpec() nodepool.Spec {
	spec := Tencent.Spec()
	spec.Tencent.Type = nodepool.TencentNative
	return spec
}

// VirtualSpec returns a minimal virtual TKE pool.
func VirtualSpec() nodepool.Spec {
	return nodepool.Spec{ClusterID: Tencent.ClusterID, Network: Tencent.Spec().Network, Tencent: nodepool.TencentSpec{Type: nodepool.TencentVirtual}}
}

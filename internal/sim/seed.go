package sim

import (
	"github.com/nodepools/provider-nodepool/internal/sim/cce"
	"github.com/nodepools/provider-nodepool/internal/sim/tke"
	"github.com/nodepools/provider-nodepool/internal/sim/world"
)

// Cloud names one of the simulated clouds.
type Cloud = world.Cloud

// The simulated clouds.
const (
	Tencent = world.Tencent
	Huawei  = world.Huawei
)

// Identities that work on both clouds.
const (
	AccessKey = "demo"
	SecretKey = "demo-secret"
	// Account owns the seeded key and clusters. It is the account's number on Tencent.
	Account = world.SeedAccount
	// OIDCProvider trusts every token that starts with OIDCToken.
	OIDCProvider = world.OIDCProvider
	OIDCToken    = world.OIDCToken
)

// What Tencent Cloud starts with.
const (
	TencentRegion         = tke.Region
	TencentZone           = tke.Zone  // of TencentSubnet
	TencentZone2          = tke.Zone2 // of TencentSubnet2
	TencentCluster        = "cls-00000001"
	TencentVPC            = tke.VPC
	TencentSubnet         = tke.Subnet
	TencentSubnet2        = tke.Subnet2
	TencentSecurityGroup  = tke.SecurityGroup
	TencentSecurityGroup2 = tke.SecurityGroup2
	TencentKeyPair        = tke.KeyPair
	TencentKeyPair2       = tke.KeyPair2
	TencentImage          = tke.CustomImage
	TencentOS             = tke.OS
	TencentOS2            = tke.OS2
	TencentType           = tke.SmallType // 2 CPUs, 4 GiB
	TencentLargeType      = tke.LargeType // 4 CPUs, 8 GiB
	// TencentRoleARN may be assumed by any key and by the OIDC provider.
	TencentRoleARN = tke.RoleARN
	// TencentGuardedRoleARN also needs TencentExternalID.
	TencentGuardedRoleARN = tke.GuardedRoleARN
	TencentExternalID     = tke.ExternalID
)

// What Huawei Cloud starts with.
const (
	HuaweiRegion         = cce.Region
	HuaweiZone           = cce.Zone
	HuaweiZone2          = cce.Zone2
	HuaweiZone3          = cce.Zone3
	HuaweiProject        = cce.Project
	HuaweiCluster        = cce.SeedCluster
	HuaweiSubnet         = cce.Subnet
	HuaweiSubnet2        = cce.Subnet2
	HuaweiSecurityGroup  = cce.SecurityGroup
	HuaweiSecurityGroup2 = cce.SecurityGroup2
	HuaweiKeyPair        = cce.KeyPair
	HuaweiKeyPair2       = cce.KeyPair2
	HuaweiImage          = cce.CustomImage
	HuaweiKMSKey         = cce.KMSKey
	HuaweiOS             = cce.OS
	HuaweiOS2            = cce.OS2
	HuaweiType           = cce.SmallType // 2 CPUs, 4 GiB
	HuaweiLargeType      = cce.LargeType // 4 CPUs, 8 GiB
	// HuaweiAgency, in the domain HuaweiDomainID or HuaweiDomainName, may be assumed by any key.
	HuaweiAgency     = world.Role
	HuaweiDomainID   = cce.DomainID
	HuaweiDomainName = cce.DomainName
)

// ClusterID returns the id of a cloud's nth cluster. The seeded one is the first.
func ClusterID(cloud Cloud, n int) string {
	if cloud == Tencent {
		return tke.ClusterID(n)
	}
	return cce.ClusterID(n)
}

package nodepool

import "github.com/nodepools/provider-nodepool/pkg/nodepool/model"

// The types of the specs and statuses.
//
//nolint:revive // Package model documents each.
type (
	Architecture          = model.Architecture
	AttachedDisk          = model.AttachedDisk
	AttachmentPool        = model.AttachmentPool
	AttachmentSpec        = model.AttachmentSpec
	AttachmentStatus      = model.AttachmentStatus
	AutoscalerOptions     = model.AutoscalerOptions
	AutoscalerSpec        = model.AutoscalerSpec
	AutoscalerStatus      = model.AutoscalerStatus
	Billing               = model.Billing
	Bounds                = model.Bounds
	ChargeBy              = model.ChargeBy
	Cloud                 = model.Cloud
	DataDisk              = model.DataDisk
	Disk                  = model.Disk
	DiskType              = model.DiskType
	DiskUsage             = model.DiskUsage
	Drain                 = model.Drain
	Fault                 = model.Fault
	Faults                = model.Faults
	Field                 = model.Field
	HuaweiAttachment      = model.HuaweiAttachment
	HuaweiAutoscaler      = model.HuaweiAutoscaler
	HuaweiCondition       = model.HuaweiCondition
	HuaweiDisk            = model.HuaweiDisk
	HuaweiReserved        = model.HuaweiReserved
	HuaweiScaleGroup      = model.HuaweiScaleGroup
	HuaweiSpec            = model.HuaweiSpec
	HuaweiStatus          = model.HuaweiStatus
	HuaweiStorage         = model.HuaweiStorage
	HuaweiStorageGroup    = model.HuaweiStorageGroup
	HuaweiStorageSelector = model.HuaweiStorageSelector
	HuaweiStorageSpace    = model.HuaweiStorageSpace
	ID                    = model.ID
	LabelValue            = model.LabelValue
	Labels                = model.Labels
	Login                 = model.Login
	Machine               = model.Machine
	Network               = model.Network
	NodeCounts            = model.NodeCounts
	NodeSettings          = model.NodeSettings
	Place                 = model.Place
	PodSelector           = model.PodSelector
	PoolRef               = model.PoolRef
	Prepaid               = model.Prepaid
	PublicIP              = model.PublicIP
	Runtime               = model.Runtime
	ScaleDown             = model.ScaleDown
	Scaling               = model.Scaling
	Scripts               = model.Scripts
	Secret                = model.Secret
	SecretKeyRef          = model.SecretKeyRef
	Shortage              = model.Shortage
	ShortageKind          = model.ShortageKind
	Site                  = model.Site
	ClusterNetwork        = model.ClusterNetwork
	Spec                  = model.Spec
	Spot                  = model.Spot
	Status                = model.Status
	StrategyType          = model.StrategyType
	Taint                 = model.Taint
	TaintEffect           = model.TaintEffect
	TencentAgents         = model.TencentAgents
	TencentAttachment     = model.TencentAttachment
	TencentAutoUpgrade    = model.TencentAutoUpgrade
	TencentAutoscaler     = model.TencentAutoscaler
	TencentCUDNN          = model.TencentCUDNN
	TencentDisk           = model.TencentDisk
	TencentGPU            = model.TencentGPU
	TencentInstaller      = model.TencentInstaller
	TencentNaming         = model.TencentNaming
	TencentNativeSpec     = model.TencentNativeSpec
	TencentNodeCounts     = model.TencentNodeCounts
	TencentPoolType       = model.TencentPoolType
	TencentSpec           = model.TencentSpec
	TencentStatus         = model.TencentStatus
	Text                  = model.Text
	TextMap               = model.TextMap
	UpdateRunningNodes    = model.UpdateRunningNodes
	UpdateStrategy        = model.UpdateStrategy
)

// The constants that go with those types.
const (
	MarkPrefix              = model.MarkPrefix
	OwnerLabel              = model.OwnerLabel
	AttachedTag             = model.AttachedTag
	MaxNodes                = model.MaxNodes
	AMD64                   = model.AMD64
	ARM64                   = model.ARM64
	ChargeByTraffic         = model.ChargeByTraffic
	ChargeByBandwidth       = model.ChargeByBandwidth
	Tencent                 = model.Tencent
	Huawei                  = model.Huawei
	DiskStandard            = model.DiskStandard
	DiskBalanced            = model.DiskBalanced
	DiskFast                = model.DiskFast
	DiskExtreme             = model.DiskExtreme
	UsageRuntime            = model.UsageRuntime
	FieldPassword           = model.FieldPassword
	FieldName               = model.FieldName
	FieldInstanceTypes      = model.FieldInstanceTypes
	FieldReplicas           = model.FieldReplicas
	FieldAutoscaling        = model.FieldAutoscaling
	FieldSubnets            = model.FieldSubnets
	FieldPublicIP           = model.FieldPublicIP
	FieldKeyPair            = model.FieldKeyPair
	FieldDataDisks          = model.FieldDataDisks
	FieldLabels             = model.FieldLabels
	FieldTaints             = model.FieldTaints
	FieldTags               = model.FieldTags
	FieldSpot               = model.FieldSpot
	FieldDeletionProtection = model.FieldDeletionProtection
	ShortageStock           = model.ShortageStock
	ShortageQuota           = model.ShortageQuota
	ShortagePayment         = model.ShortagePayment
	ShortageOther           = model.ShortageOther
	NetworkPrivate          = model.NetworkPrivate
	NetworkPublic           = model.NetworkPublic
	SiteChina               = model.SiteChina
	SiteInternational       = model.SiteInternational
	SitePrivate             = model.SitePrivate
	Manual                  = model.Manual
	RollingUpdate           = model.RollingUpdate
	NoSchedule              = model.NoSchedule
	PreferNoSchedule        = model.PreferNoSchedule
	NoExecute               = model.NoExecute
	TencentRegular          = model.TencentRegular
	TencentNative           = model.TencentNative
	TencentVirtual          = model.TencentVirtual
)

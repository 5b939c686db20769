package model

// DiskType is one of the portable tiers, or the cloud's own name of a disk type.
// +kubebuilder:validation:MaxLength=32
type DiskType string

// The portable disk tiers, from cheapest to fastest.
const (
	DiskStandard DiskType = "Standard"
	DiskBalanced DiskType = "Balanced"
	DiskFast     DiskType = "Fast"
	DiskExtreme  DiskType = "Extreme"
)

// Disk is what system and data disks have in common.
//
// +kubebuilder:object:generate=true
// +kubebuilder:validation:XValidation:rule="!has(self.kmsKeyID) || self.?encrypted.orValue(false)",message="needs encrypted: true",fieldPath=".kmsKeyID"
type Disk struct {
	// Type is Standard, Balanced, Fast, Extreme, or the cloud's own name.
	Type DiskType `json:"type,omitempty"`

	// SizeGiB is the disk's size.
	// +kubebuilder:validation:Minimum=10
	// +kubebuilder:validation:Maximum=65536
	SizeGiB *int `json:"sizeGiB,omitempty"`

	// Encrypted encrypts the disk.
	Encrypted *bool `json:"encrypted,omitempty"`

	// KMSKeyID is the key that encrypts the disk.
	// +kubebuilder:validation:MaxLength=64
	KMSKeyID string `json:"kmsKeyID,omitempty"`

	// IOPS is the provisioned rate, for types that take one.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1000000
	IOPS *int `json:"iops,omitempty"`

	// ThroughputMBps is provisioned throughput: the total on CCE, on top of
	// the type's baseline on TKE.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=100000
	ThroughputMBps *int `json:"throughputMBps,omitempty"`

	// Huawei holds what only CCE's disks have.
	// +optional
	Huawei HuaweiDisk `json:"huawei,omitzero" pool:"cloud"`
}

// DataDisk is a disk beside the system disk. With neither usage nor mountPath
// it is attached raw, except that a new CCE pool gives its first disk to the
// runtime if no other has that usage.
//
// +kubebuilder:object:generate=true
// +kubebuilder:validation:XValidation:rule="has(self.sizeGiB)",message="is required",fieldPath=".sizeGiB"
// +kubebuilder:validation:XValidation:rule="!(has(self.usage) && has(self.mountPath))",message="set usage or mountPath, not both",fieldPath=".mountPath"
type DataDisk struct {
	Disk `json:",inline"`

	// Usage Runtime puts container images and layers on this disk. Raw leaves it unformatted.
	Usage DiskUsage `json:"usage,omitempty"`

	// MountPath formats the disk and mounts it there.
	// +kubebuilder:validation:Pattern=`^(/[A-Za-z0-9_][A-Za-z0-9._-]*)+$`
	// +kubebuilder:validation:MaxLength=128
	MountPath string `json:"mountPath,omitempty"`

	// FileSystem is ext4, the default, ext3 or xfs.
	// +kubebuilder:validation:Enum=ext3;ext4;xfs
	FileSystem string `json:"fileSystem,omitempty"`

	// Tencent holds what only TKE's data disks have.
	// +optional
	Tencent TencentDisk `json:"tencent,omitzero" pool:"cloud"`
}

// DiskUsage says what the cloud does with a disk.
// +kubebuilder:validation:Enum=Runtime;Raw
type DiskUsage string

// The usages of a data disk.
const (
	// UsageRuntime holds the container runtime's data.
	UsageRuntime DiskUsage = "Runtime"
	// UsageRaw is attached, and neither formatted nor mounted.
	UsageRaw DiskUsage = "Raw"
)

// DiskTypes points to every disk type in the spec, so that a caller can translate them.
func (s *Spec) DiskTypes() []*DiskType {
	types := []*DiskType{&s.SystemDisk.Type}
	for i := range s.DataDisks {
		types = append(types, &s.DataDisks[i].Type)
	}
	if storage := s.Huawei.Storage; storage != nil {
		for i := range storage.Selectors {
			types = append(types, &storage.Selectors[i].Type)
		}
	}
	return types
}

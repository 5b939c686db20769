package model

// HuaweiSpec holds the settings that only CCE has.
//
// +kubebuilder:object:generate=true
type HuaweiSpec struct {
	// Type is the kind of server: vm, ElasticBMS or pm.
	// +kubebuilder:validation:Enum=vm;ElasticBMS;pm
	Type string `json:"type,omitempty"`

	// ScaleDownCooldownMinutes is how long the autoscaler keeps a new node.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	ScaleDownCooldownMinutes *int `json:"scaleDownCooldownMinutes,omitempty"`

	// Priority ranks the pool for the autoscaler; higher goes first.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	Priority *int `json:"priority,omitempty"`

	// ScaleGroups are further pairs of flavor and zone, each with its own
	// bounds. Use them in place of several instanceTypes or zones.
	// +kubebuilder:validation:MaxItems=9
	// +listType=map
	// +listMapKey=name
	ScaleGroups []HuaweiScaleGroup `json:"scaleGroups,omitempty" pool:"whole,noroll"`

	// ServerGroupID puts the servers in an ECS anti-affinity group.
	// +kubebuilder:validation:MaxLength=64
	ServerGroupID string `json:"serverGroupID,omitempty" pool:"whole"`

	// PodSecurityGroupIDs are the pods' security groups in a Turbo cluster.
	// +kubebuilder:validation:MaxItems=5
	// +listType=set
	PodSecurityGroupIDs []ID `json:"podSecurityGroupIDs,omitempty"`

	// Storage lays out the disks by hand, for striping or local disks, in
	// place of the data disks' usage and mountPath.
	Storage *HuaweiStorage `json:"storage,omitempty" pool:"whole"`

	// InitializedConditions are node conditions that must be true before pods are admitted.
	// +kubebuilder:validation:MaxItems=2
	// +listType=set
	InitializedConditions []ID `json:"initializedConditions,omitempty" pool:"whole,noroll"`

	// HostnameType names Kubernetes nodes by privateIp or by cceNodeName.
	// +kubebuilder:validation:Enum=privateIp;cceNodeName
	HostnameType string `json:"hostnameType,omitempty"`

	// ContainerBaseSizeGiB limits the disk space of each container.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=65536
	ContainerBaseSizeGiB *int `json:"containerBaseSizeGiB,omitempty"`

	// KubeReserved is kept back for Kubernetes' own components.
	// +optional
	KubeReserved HuaweiReserved `json:"kubeReserved,omitzero"`

	// SystemReserved is kept back for the operating system.
	// +optional
	SystemReserved HuaweiReserved `json:"systemReserved,omitzero"`

	// NICMultiqueue sets the queues of a bare-metal server's network cards, such as [{"queue":4}].
	// +kubebuilder:validation:MaxLength=256
	NICMultiqueue string `json:"nicMultiqueue,omitempty"`

	// NICThreshold sets the low and high shares of network cards bound ahead of need, such as 0.3:0.6.
	// +kubebuilder:validation:MaxLength=32
	NICThreshold string `json:"nicThreshold,omitempty"`

	// AutoPay pays a prepaid pool's orders from the account's balance.
	AutoPay *bool `json:"autoPay,omitempty"`

	// EnterpriseProjectID is the enterprise project of the servers.
	// +kubebuilder:validation:MaxLength=64
	EnterpriseProjectID string `json:"enterpriseProjectID,omitempty" pool:"noroll"`

	// OSHardening hardens Huawei Cloud EulerOS 2.0 to level 3 of China's MLPS 2.0.
	OSHardening *bool `json:"osHardening,omitempty"`

	// RequireMetadataTokens makes the servers' metadata service refuse requests without a token.
	RequireMetadataTokens *bool `json:"requireMetadataTokens,omitempty"`

	// AutoRepair lets CCE restart a node whose system or Kubernetes components have failed.
	AutoRepair *bool `json:"autoRepair,omitempty"`
}

// HuaweiReserved is node capacity that pods cannot use.
//
// +kubebuilder:object:generate=true
type HuaweiReserved struct {
	// CPUMillicores is the reserved CPU.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	CPUMillicores *int `json:"cpuMillicores,omitempty"`

	// MemoryMiB is the reserved memory.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	MemoryMiB *int `json:"memoryMiB,omitempty"`
}

// HuaweiScaleGroup is one more flavor and zone that the autoscaler may use.
//
// +kubebuilder:object:generate=true
// +kubebuilder:validation:XValidation:rule="!has(self.autoscaling) || !has(self.autoscaling.initial) || self.autoscaling.initial == 0",message="is for the pool as a whole; set scaling.autoscaling.initial",fieldPath=".autoscaling.initial"
type HuaweiScaleGroup struct {
	// Name identifies the group in its pool.
	Name ID `json:"name"`

	// InstanceType is the group's flavor.
	InstanceType ID `json:"instanceType"`

	// Zone is the group's zone. Left out, it is the pool's.
	// +kubebuilder:validation:MaxLength=64
	Zone string `json:"zone,omitempty"`

	// Autoscaling lets the autoscaler use the group, within bounds.
	Autoscaling *Bounds `json:"autoscaling,omitempty"`

	// Priority ranks the group for the autoscaler; higher goes first.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	Priority *int `json:"priority,omitempty"`
}

// HuaweiDisk holds the disk settings that only CCE has.
//
// +kubebuilder:object:generate=true
type HuaweiDisk struct {
	// DSSPoolID puts the disk in a dedicated storage pool.
	// +kubebuilder:validation:MaxLength=64
	DSSPoolID string `json:"dssPoolID,omitempty"`

	// Passthrough attaches the disk as a SCSI device, which ElasticBMS needs.
	Passthrough *bool `json:"passthrough,omitempty"`

	// ExtendParams are the volume's extension parameters. Keys that CCE adds are left alone.
	// +kubebuilder:validation:MaxProperties=16
	ExtendParams TextMap `json:"extendParams,omitempty"`
}

// HuaweiStorage is CCE's disk layout.
//
// +kubebuilder:object:generate=true
type HuaweiStorage struct {
	// Selectors claim disks, in order.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=17
	// +listType=atomic
	Selectors []HuaweiStorageSelector `json:"selectors"`

	// Groups join claimed disks into volume groups.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=17
	// +listType=atomic
	Groups []HuaweiStorageGroup `json:"groups"`
}

// HuaweiStorageSelector claims the disks that match it.
//
// +kubebuilder:object:generate=true
type HuaweiStorageSelector struct {
	// Name identifies the selector.
	Name ID `json:"name"`

	// Source is evs for data disks, local for the flavor's own disks, or system.
	// +kubebuilder:validation:Enum=evs;local;system
	Source string `json:"source"`

	// Type matches the disk type.
	Type DiskType `json:"type,omitempty"`

	// SizeGiB matches the disk size.
	SizeGiB *int `json:"sizeGiB,omitempty"`

	// IOPS matches the provisioned rate.
	IOPS *int `json:"iops,omitempty"`

	// ThroughputMBps matches the provisioned throughput.
	ThroughputMBps *int `json:"throughputMBps,omitempty"`

	// Encrypted matches disks by whether they are encrypted.
	Encrypted *bool `json:"encrypted,omitempty"`

	// KMSKeyID matches the disk's key.
	// +kubebuilder:validation:MaxLength=64
	KMSKeyID string `json:"kmsKeyID,omitempty"`

	// Count limits the disks claimed. Left out, every match is.
	Count *int `json:"count,omitempty"`
}

// HuaweiStorageGroup is an LVM volume group.
//
// +kubebuilder:object:generate=true
type HuaweiStorageGroup struct {
	// Name identifies the group. The one named vgpaas holds the runtime's and the kubelet's data.
	Name ID `json:"name"`

	// Selectors name the selectors whose disks form the group.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=17
	// +listType=atomic
	Selectors []ID `json:"selectors"`

	// Spaces divide the group.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=8
	// +listType=atomic
	Spaces []HuaweiStorageSpace `json:"spaces"`
}

// HuaweiStorageSpace is a logical volume.
//
// +kubebuilder:object:generate=true
type HuaweiStorageSpace struct {
	// Name is the volume's purpose: kubernetes, runtime, share or user.
	// +kubebuilder:validation:Enum=kubernetes;runtime;share;user
	Name string `json:"name"`

	// Percent is the volume's share of its group.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=100
	Percent int `json:"percent"`

	// Striped spreads the volume over two or more identical disks.
	Striped bool `json:"striped,omitempty"`

	// MountPath is where a user volume is mounted.
	// +kubebuilder:validation:MaxLength=128
	MountPath string `json:"mountPath,omitempty"`
}

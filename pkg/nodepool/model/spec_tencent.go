package model

// TencentSpec holds the settings that only TKE has.
//
// +kubebuilder:object:generate=true
type TencentSpec struct {
	// Type is Regular, Native or Virtual. Left out, a new pool is Regular and
	// an existing one keeps its type. A virtual pool has no machine, scaling or login.
	Type TencentPoolType `json:"type,omitempty"`

	// Annotations are the nodes' Kubernetes annotations.
	// +kubebuilder:validation:MaxProperties=64
	// +kubebuilder:validation:XValidation:rule="self.all(k, !format.qualifiedName().validate(k).hasValue())",message="a key is not a valid Kubernetes annotation key"
	Annotations TextMap `json:"annotations,omitempty" pool:"whole,noroll"`

	// OSCustomizeType is the edition of a public OS: GENERAL or DOCKER_CUSTOMIZE.
	// +kubebuilder:validation:MaxLength=32
	OSCustomizeType string `json:"osCustomizeType,omitempty"`

	// RuntimeRootDir is the container runtime's data directory.
	// +kubebuilder:validation:MaxLength=128
	RuntimeRootDir string `json:"runtimeRootDir,omitempty"`

	// GPU chooses the GPU software that TKE installs.
	GPU *TencentGPU `json:"gpu,omitempty"`

	// SpreadPolicy is PRIORITY, which fills subnets in order, or EQUALITY.
	// +kubebuilder:validation:Enum=PRIORITY;EQUALITY
	SpreadPolicy string `json:"spreadPolicy,omitempty"`

	// RetryPolicy is how a failed scale-out is retried.
	// +kubebuilder:validation:Enum=IMMEDIATE_RETRY;INCREMENTAL_INTERVALS;NO_RETRY
	RetryPolicy string `json:"retryPolicy,omitempty"`

	// TerminationPolicy chooses the nodes that a scale-in removes.
	// +kubebuilder:validation:Enum=OLDEST_INSTANCE;NEWEST_INSTANCE
	TerminationPolicy string `json:"terminationPolicy,omitempty"`

	// ScalingMode is CLASSIC_SCALING, or WAKE_UP_STOPPED_SCALING, the console's
	// shutdown mode, in which the autoscaler stops servers and keeps them.
	// +kubebuilder:validation:Enum=CLASSIC_SCALING;WAKE_UP_STOPPED_SCALING
	ScalingMode string `json:"scalingMode,omitempty"`

	// SkipChecks names the checks that TKE is to skip when it makes the pool, such as VpcDnsCheck.
	// +kubebuilder:validation:MaxItems=8
	// +listType=atomic
	SkipChecks []ID `json:"skipChecks,omitempty"`

	// CooldownSeconds is the scaling group's pause between activities.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=3600
	CooldownSeconds *int `json:"cooldownSeconds,omitempty"`

	// BandwidthPackageID bills public addresses to a bandwidth package.
	// +kubebuilder:validation:MaxLength=64
	BandwidthPackageID string `json:"bandwidthPackageID,omitempty" pool:"whole"`

	// Agents switches Tencent's agents on the servers.
	// +optional
	Agents TencentAgents `json:"agents,omitzero"`

	// HostName is the pattern of the servers' host names.
	HostName *TencentNaming `json:"hostName,omitempty"`

	// InstanceName is the pattern of the servers' names in the console.
	InstanceName *TencentNaming `json:"instanceName,omitempty" pool:"noroll"`

	// Native holds what only native pools have.
	// +optional
	Native TencentNativeSpec `json:"native,omitzero"`
}

// TencentAgents switches the agents that Tencent installs on a server.
//
// +kubebuilder:object:generate=true
type TencentAgents struct {
	// Security is the host security agent.
	Security *bool `json:"security,omitempty"`

	// Monitor is the monitoring agent.
	Monitor *bool `json:"monitor,omitempty"`

	// Automation is the agent that runs remote commands.
	Automation *bool `json:"automation,omitempty"`
}

// TencentNaming is a pattern for server names. An empty one restores Tencent's own naming.
//
// +kubebuilder:object:generate=true
type TencentNaming struct {
	// Name is the fixed part of each name.
	// +kubebuilder:validation:MaxLength=108
	Name string `json:"name,omitempty"`

	// Style is ORIGINAL, or UNIQUE, which makes each name differ.
	// +kubebuilder:validation:Enum=ORIGINAL;UNIQUE
	Style string `json:"style,omitempty"`

	// Suffix ends each name.
	// +kubebuilder:validation:MaxLength=105
	Suffix string `json:"suffix,omitempty"`
}

// TencentGPU is the GPU software of a TKE node.
//
// +kubebuilder:object:generate=true
type TencentGPU struct {
	// Driver is the NVIDIA driver.
	// +optional
	Driver TencentInstaller `json:"driver,omitzero"`

	// CUDA is the CUDA toolkit.
	// +optional
	CUDA TencentInstaller `json:"cuda,omitzero"`

	// CUDNN is the cuDNN library.
	// +optional
	CUDNN TencentCUDNN `json:"cudnn,omitzero"`

	// CustomDriverURL is where to download a driver that TKE does not offer.
	// +kubebuilder:validation:MaxLength=1024
	CustomDriverURL string `json:"customDriverURL,omitempty"`

	// MIG turns on multi-instance GPUs.
	MIG bool `json:"mig,omitempty"`
}

// TencentInstaller is one of TKE's GPU software packages.
//
// +kubebuilder:object:generate=true
type TencentInstaller struct {
	// Name is the installer's file name, such as NVIDIA-Linux-x86_64-470.182.03.run.
	// +kubebuilder:validation:MaxLength=256
	Name string `json:"name,omitempty"`

	// Version is the package's version, such as 470.182.03.
	// +kubebuilder:validation:MaxLength=64
	Version string `json:"version,omitempty"`
}

// TencentCUDNN is the cuDNN package with its companions.
//
// +kubebuilder:object:generate=true
type TencentCUDNN struct {
	TencentInstaller `json:",inline"`

	// DocName is the file name of the documentation package.
	// +kubebuilder:validation:MaxLength=256
	DocName string `json:"docName,omitempty"`

	// DevName is the file name of the development package.
	// +kubebuilder:validation:MaxLength=256
	DevName string `json:"devName,omitempty"`
}

// TencentDisk holds the data disk settings that only TKE has.
//
// +kubebuilder:object:generate=true
type TencentDisk struct {
	// SnapshotID fills the disk from a snapshot.
	// +kubebuilder:validation:MaxLength=64
	SnapshotID string `json:"snapshotID,omitempty"`

	// DeleteWithInstance false keeps the disk, and its bill, after its node is gone.
	DeleteWithInstance *bool `json:"deleteWithInstance,omitempty"`

	// FormatAndMount is TKE's switch that formats the disk and mounts it. It
	// is on for a disk with usage or mountPath.
	FormatAndMount *bool `json:"formatAndMount,omitempty"`
}

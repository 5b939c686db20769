package model

import "k8s.io/apimachinery/pkg/util/intstr"

// TencentPoolType is one of TKE's types of node pool.
// +kubebuilder:validation:Enum=Regular;Native;Virtual
type TencentPoolType string

// The types of TKE pool.
const (
	// TencentRegular pools are Auto Scaling groups of CVM servers.
	TencentRegular TencentPoolType = "Regular"
	// TencentNative pools hold machines that TKE itself runs and repairs.
	TencentNative TencentPoolType = "Native"
	// TencentVirtual pools have no servers: each pod gets a sandbox of its own.
	TencentVirtual TencentPoolType = "Virtual"
)

// serverless reports whether the spec is for a pool that has no machine and no size.
func (s Spec) serverless() bool { return s.Tencent.Type == TencentVirtual }

// TencentNativeSpec holds the settings that only TKE's native pools have.
//
// +kubebuilder:object:generate=true
type TencentNativeSpec struct {
	// MachineType is NativeCVM, for CVM servers, or Native, for TKE's own CXM machines.
	// +kubebuilder:validation:Enum=NativeCVM;Native
	MachineType string `json:"machineType,omitempty"`

	// ScaleDownMode is ShutdownAndDelete, or Shutdown, which stops machines and keeps them.
	// +kubebuilder:validation:Enum=ShutdownAndDelete;Shutdown
	ScaleDownMode string `json:"scaleDownMode,omitempty"`

	// AutoRepair lets TKE repair unhealthy nodes.
	AutoRepair *bool `json:"autoRepair,omitempty"`

	// HealthCheckPolicy names the cluster's policy that decides what is repaired.
	// +kubebuilder:validation:MaxLength=253
	HealthCheckPolicy string `json:"healthCheckPolicy,omitempty"`

	// AutoUpgrade lets TKE upgrade the software of running nodes.
	// +optional
	AutoUpgrade TencentAutoUpgrade `json:"autoUpgrade,omitzero"`

	// HostNamePattern is the pattern of the machines' host names, such as web{R:1}.
	// +kubebuilder:validation:MaxLength=128
	HostNamePattern string `json:"hostNamePattern,omitempty"`

	// Nameservers are the nodes' DNS servers, in order.
	// +kubebuilder:validation:MaxItems=8
	// +listType=atomic
	Nameservers []ID `json:"nameservers,omitempty"`

	// Hosts are lines to add to each node's /etc/hosts.
	// +kubebuilder:validation:MaxItems=64
	// +listType=atomic
	Hosts []Text `json:"hosts,omitempty" pool:"whole"`

	// KernelArgs are sysctl settings by name, such as kernel.pid_max.
	// +kubebuilder:validation:MaxProperties=64
	KernelArgs TextMap `json:"kernelArgs,omitempty" pool:"whole"`

	// UpdateRunningMachines lets TKE apply edits of kubeletArgs, nameservers,
	// hosts and kernelArgs to the running machines, which it does not drain.
	UpdateRunningMachines *bool `json:"updateRunningMachines,omitempty"`

	// QGPU lets pods share a GPU.
	QGPU *bool `json:"qgpu,omitempty"`

	// GPUFabric installs NVIDIA's Fabric Manager.
	GPUFabric *bool `json:"gpuFabric,omitempty"`
}

// TencentAutoUpgrade says what TKE upgrades on a native pool's nodes, and when.
//
// +kubebuilder:object:generate=true
type TencentAutoUpgrade struct {
	// Enabled turns the upgrades on.
	Enabled *bool `json:"enabled,omitempty"`

	// Components are TKE's names of what to upgrade.
	// +kubebuilder:validation:MaxItems=8
	// +listType=atomic
	Components []ID `json:"components,omitempty"`

	// MaxUnavailable is how many nodes are upgraded at once: a number or a percentage.
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:MaxLength=4
	// +kubebuilder:validation:XValidation:rule="type(self) == int ? self >= 0 && self <= 2000 : self.matches('^(100|[1-9]?[0-9])%$')",message="must be a number from 0 to 2000 or a percentage"
	MaxUnavailable *intstr.IntOrString `json:"maxUnavailable,omitempty"`

	// StartTime is when the maintenance window opens, in TKE's notation.
	// +kubebuilder:validation:MaxLength=32
	StartTime string `json:"startTime,omitempty"`

	// Duration is how long the window stays open, in TKE's notation.
	// +kubebuilder:validation:MaxLength=32
	Duration string `json:"duration,omitempty"`

	// Weekdays are the days of the window, in TKE's notation.
	// +kubebuilder:validation:MaxItems=7
	// +listType=atomic
	Weekdays []ID `json:"weekdays,omitempty"`
}

package model

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
)

// AttachmentSpec adds one existing server to a cluster. Both clouds do that by
// reinstalling it, so its settings apply once and later edits are only reported.
//
// +kubebuilder:object:generate=true
// +kubebuilder:validation:XValidation:rule="self.clusterID == oldSelf.clusterID",message="cannot be changed",fieldPath=".clusterID"
// +kubebuilder:validation:XValidation:rule="has(self.region) == has(oldSelf.region) && (!has(self.region) || self.region == oldSelf.region)",message="cannot be changed, added or removed",fieldPath=".region"
// +kubebuilder:validation:XValidation:rule="self.serverID == oldSelf.serverID",message="cannot be changed: consent to erase one server does not pass to another",fieldPath=".serverID"
// +kubebuilder:validation:XValidation:rule="!(has(self.os) && has(self.imageID))",message="set os or imageID, not both",fieldPath=".imageID"
// +kubebuilder:validation:XValidation:rule="!(has(self.tencent) && has(self.huawei))",message="set tencent or huawei, not both",fieldPath=".huawei"
type AttachmentSpec struct {
	Place `json:",inline"`

	// ServerID is the id of the CVM instance or ECS server. It cannot change.
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9][A-Za-z0-9-]*$`
	// +kubebuilder:validation:MaxLength=64
	ServerID string `json:"serverID"`

	// AllowErase consents to reinstalling the server, which erases its system
	// disk and the data disks that are formatted. Nothing is attached without
	// it. On CCE detaching erases the server too, and needs it as well.
	AllowErase bool `json:"allowErase,omitempty"`

	// Pool is the pool that the node joins. Left out, it joins none.
	Pool *AttachmentPool `json:"pool,omitempty"`

	// Login is how people reach the server after the reinstall.
	// +optional
	Login Login `json:"login,omitzero"`

	// Drain tunes, or skips, the draining of the node before it is detached.
	Drain *Drain `json:"drain,omitempty"`

	NodeSettings `json:",inline"`
}

// AttachmentPool names a pool of the same cluster.
//
// +kubebuilder:object:generate=true
// +kubebuilder:validation:XValidation:rule="has(self.id) != has(self.nodePoolRef)",message="set exactly one of id and nodePoolRef"
type AttachmentPool struct {
	// ID is the cloud's id of the pool.
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9][A-Za-z0-9-]*$`
	// +kubebuilder:validation:MaxLength=64
	ID string `json:"id,omitempty"`

	// NodePoolRef names a NodePool of the same namespace whose config has the same ownerID.
	NodePoolRef *PoolRef `json:"nodePoolRef,omitempty"`

	// InheritSettings installs the node with the pool's settings in place of its own. Only TKE can.
	InheritSettings bool `json:"inheritSettings,omitempty"`

	// AllowDestroy consents to the pool destroying the server when it shrinks
	// or is rolled. CCE's pools do, so joining one needs it.
	AllowDestroy bool `json:"allowDestroy,omitempty"`
}

// PoolRef names a NodePool in the object's own namespace.
//
// +kubebuilder:object:generate=true
type PoolRef struct {
	// Name is the NodePool's name.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`
}

// NodeSettings are what a server is installed with.
//
// +kubebuilder:object:generate=true
type NodeSettings struct {
	// Hostname names the server. On CCE it also names the Kubernetes Node.
	// +kubebuilder:validation:Pattern=`^[a-z]([a-z0-9.-]*[a-z0-9])?$`
	// +kubebuilder:validation:MaxLength=56
	Hostname string `json:"hostname,omitempty"`

	// OS is CCE's name of a public operating system image. TKE installs the cluster's.
	// +kubebuilder:validation:MaxLength=128
	OS string `json:"os,omitempty"`

	// ImageID is the id of an image, in place of os.
	// +kubebuilder:validation:MaxLength=64
	ImageID string `json:"imageID,omitempty"`

	// Runtime is the container runtime. TKE installs the cluster's.
	// +optional
	Runtime Runtime `json:"runtime,omitzero"`

	// SecurityGroupID is the server's security group on TKE. CCE adds the cluster's own.
	// +kubebuilder:validation:MaxLength=64
	SecurityGroupID string `json:"securityGroupID,omitempty"`

	// DataDisks describe those of the server's disks that are to be formatted and mounted.
	// +kubebuilder:validation:MaxItems=16
	// +listType=atomic
	// +kubebuilder:validation:XValidation:rule="self.all(a, !has(a.mountPath) || self.exists_one(b, has(b.mountPath) && b.mountPath == a.mountPath))",message="two disks have the same mountPath"
	// +kubebuilder:validation:XValidation:rule="self.all(a, !has(a.partition) || self.exists_one(b, has(b.partition) && b.partition == a.partition))",message="two disks have the same partition"
	// +kubebuilder:validation:XValidation:rule="self.filter(d, has(d.usage)).size() <= 1",message="only one disk can have usage Runtime"
	DataDisks []AttachedDisk `json:"dataDisks,omitempty"`

	// Labels are the node's Kubernetes labels.
	// +kubebuilder:validation:MaxProperties=64
	// +kubebuilder:validation:XValidation:rule="self.all(k, !format.qualifiedName().validate(k).hasValue())",message="a key is not a valid Kubernetes label key"
	// +kubebuilder:validation:XValidation:rule="self.all(k, !k.startsWith('nodepool.crossplane.io/'))",message="the prefix nodepool.crossplane.io/ is reserved"
	Labels Labels `json:"labels,omitempty"`

	// Taints are the node's Kubernetes taints.
	// +kubebuilder:validation:MaxItems=32
	// +listType=map
	// +listMapKey=key
	// +listMapKey=effect
	Taints []Taint `json:"taints,omitempty"`

	// Tags are the cloud's resource tags on the server.
	// +kubebuilder:validation:MaxProperties=50
	// +kubebuilder:validation:XValidation:rule="self.all(k, k.size() >= 1 && k.size() <= 128)",message="a key must have 1 to 128 characters"
	// +kubebuilder:validation:XValidation:rule="!('nodepool-crossplane-attached' in self)",message="the key nodepool-crossplane-attached is reserved"
	Tags TextMap `json:"tags,omitempty"`

	// Scripts run during the install.
	// +optional
	Scripts Scripts `json:"scripts,omitzero"`

	// KubeletArgs are kubelet settings by flag name, without dashes in front. Only TKE takes them here.
	// +kubebuilder:validation:MaxProperties=64
	// +kubebuilder:validation:XValidation:rule="self.all(k, k.matches('^[a-z][a-z0-9-]{0,62}$'))",message="a key must be a flag name without dashes in front"
	KubeletArgs TextMap `json:"kubeletArgs,omitempty"`

	// MaxPods limits the pods on the node.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1024
	MaxPods *int `json:"maxPods,omitempty"`

	// CordonOnJoin keeps pods off the node until someone admits them.
	CordonOnJoin bool `json:"cordonOnJoin,omitempty"`

	// Tencent holds what only TKE has.
	// +optional
	Tencent TencentAttachment `json:"tencent,omitzero" pool:"cloud"`

	// Huawei holds what only CCE has.
	// +optional
	Huawei HuaweiAttachment `json:"huawei,omitzero" pool:"cloud"`
}

// AttachedDisk is a disk that the server already has.
//
// +kubebuilder:object:generate=true
type AttachedDisk struct {
	DataDisk `json:",inline"`

	// Partition is the disk's device, such as /dev/vdb. TKE needs it; CCE finds a disk by its other fields.
	// +kubebuilder:validation:Pattern=`^/dev(/[A-Za-z0-9][A-Za-z0-9_-]*)+$`
	// +kubebuilder:validation:MaxLength=128
	Partition string `json:"partition,omitempty"`
}

// TencentAttachment holds the install settings that only TKE has.
//
// +kubebuilder:object:generate=true
type TencentAttachment struct {
	// RuntimeRootDir is the container runtime's data directory.
	// +kubebuilder:validation:MaxLength=128
	RuntimeRootDir string `json:"runtimeRootDir,omitempty"`

	// GPU chooses the GPU software that TKE installs.
	GPU *TencentGPU `json:"gpu,omitempty"`

	// Agents switches Tencent's agents on the server.
	// +optional
	Agents TencentAgents `json:"agents,omitzero"`

	// SkipChecks names the checks that TKE is to skip, such as GlobalRouteCIDRCheck or VpcCniCIDRCheck.
	// +kubebuilder:validation:MaxItems=8
	// +listType=atomic
	SkipChecks []ID `json:"skipChecks,omitempty"`
}

// HuaweiAttachment holds the install settings that only CCE has.
//
// +kubebuilder:object:generate=true
type HuaweiAttachment struct {
	// Storage lays out the disks by hand, in place of dataDisks.
	Storage *HuaweiStorage `json:"storage,omitempty"`

	// SystemDiskKMSKeyID encrypts the new system disk with this key.
	// +kubebuilder:validation:MaxLength=64
	SystemDiskKMSKeyID string `json:"systemDiskKMSKeyID,omitempty"`

	// InitializedConditions are node conditions that must be true before pods are admitted.
	// +kubebuilder:validation:MaxItems=2
	// +listType=set
	InitializedConditions []ID `json:"initializedConditions,omitempty"`

	// ContainerBaseSizeGiB limits the disk space of each container.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=65536
	ContainerBaseSizeGiB *int `json:"containerBaseSizeGiB,omitempty"`

	// NICMultiqueue sets the queues of a bare-metal server's network cards.
	// +kubebuilder:validation:MaxLength=256
	NICMultiqueue string `json:"nicMultiqueue,omitempty"`

	// NICThreshold sets the low and high shares of network cards bound ahead of need.
	// +kubebuilder:validation:MaxLength=32
	NICThreshold string `json:"nicThreshold,omitempty"`
}

// AttachmentStatus is what an attached server looks like in the cloud.
//
// +kubebuilder:object:generate=true
type AttachmentStatus struct {
	// Cloud is Tencent or Huawei.
	Cloud Cloud `json:"cloud,omitempty"`

	// NodeID is the cloud's id of the node, and is empty while the server is not one.
	NodeID string `json:"nodeID,omitempty"`

	// PoolID is the pool that the node is in.
	PoolID string `json:"poolID,omitempty"`

	// Phase is the cloud's own word for the node's state.
	Phase string `json:"phase,omitempty"`

	// Failure is the cloud's reason for a failed attach or node.
	Failure string `json:"failure,omitempty"`

	// Address is the node's private address.
	Address string `json:"address,omitempty"`

	// AddedAt is when the server became a node, in RFC 3339.
	AddedAt string `json:"addedAt,omitempty"`

	// Adopted means that someone else made the server a node, so it stays one when the object is deleted.
	Adopted bool `json:"adopted,omitempty"`
}

// AsPool returns the settings that a pool has too, under the same paths, so
// that a pool's rules and conversions apply to them.
func (s AttachmentSpec) AsPool() Spec {
	spec, t, h := Spec{ClusterID: s.ClusterID, Region: s.Region}, s.Tencent, s.Huawei
	spec.Login, spec.OS, spec.ImageID, spec.Runtime = s.Login, s.OS, s.ImageID, s.Runtime
	spec.Labels, spec.Taints, spec.Tags = s.Labels, s.Taints, s.Tags
	spec.Scripts, spec.KubeletArgs, spec.MaxPods, spec.CordonOnJoin = s.Scripts, s.KubeletArgs, s.MaxPods, &s.CordonOnJoin
	spec.Tencent = TencentSpec{RuntimeRootDir: t.RuntimeRootDir, GPU: t.GPU, Agents: t.Agents, SkipChecks: t.SkipChecks}
	spec.Huawei = HuaweiSpec{
		Storage: h.Storage, InitializedConditions: h.InitializedConditions, ContainerBaseSizeGiB: h.ContainerBaseSizeGiB,
		NICMultiqueue: h.NICMultiqueue, NICThreshold: h.NICThreshold,
	}
	for _, disk := range s.DataDisks {
		spec.DataDisks = append(spec.DataDisks, disk.DataDisk)
	}
	return spec
}

var (
	hostnamePattern  = regexp.MustCompile(`^[a-z]([a-z0-9.-]{0,54}[a-z0-9])?$`)
	partitionPattern = regexp.MustCompile(`^/dev(/[A-Za-z0-9][A-Za-z0-9_-]*)+$`)
)

// Validate returns every fault of the spec that holds on all clouds. The
// NodeAttachment CRD enforces the same rules at admission.
func (s AttachmentSpec) Validate() Faults {
	v, pool := validator{s.ValidateIDs()}, s.AsPool()
	v.software(pool)
	v.login(s.Login)
	v.dataDisks(pool.DataDisks)
	v.metadata(pool)
	v.tencent(pool.Tencent)
	v.huawei(pool.Huawei)
	v.partitions(s.DataDisks)
	v.attachmentPool(s.Pool)
	v.drain(s.Drain)
	v.text("securityGroupID", s.SecurityGroupID, 64)
	v.text("huawei.systemDiskKMSKeyID", s.Huawei.SystemDiskKMSKeyID, 64)
	if s.Hostname != "" && !hostnamePattern.MatchString(s.Hostname) {
		v.Add("hostname", "must be up to 56 lower-case letters, digits, dashes and dots, start with a letter and end with a letter or digit")
	}
	if _, taken := s.Tags[AttachedTag]; taken {
		v.Add("tags["+AttachedTag+"]", "the key is reserved")
	}
	v.oneCloudBlock(reflect.ValueOf(s.NodeSettings))
	return v.Faults
}

// ValidateIDs checks all that observing or detaching a server needs.
func (s AttachmentSpec) ValidateIDs() Faults {
	faults := s.Place.Validate()
	if !ValidID(s.ServerID) {
		faults.Add("serverID", "is required, as up to 64 letters, digits and dashes")
	}
	return faults
}

func (v *validator) partitions(disks []AttachedDisk) {
	for i, disk := range disks[:min(len(disks), 16)] {
		switch path := fmt.Sprintf("dataDisks[%d].partition", i); {
		case disk.Partition == "":
		case len(disk.Partition) > 128 || !partitionPattern.MatchString(disk.Partition):
			v.Add(path, "must be a device of up to 128 characters, such as /dev/vdb")
		case slices.ContainsFunc(disks[:i], func(e AttachedDisk) bool { return e.Partition == disk.Partition }):
			v.Add(path, "two disks have the same partition, %s", disk.Partition)
		}
	}
}

func (v *validator) attachmentPool(pool *AttachmentPool) {
	if pool == nil {
		return
	}
	if (pool.ID == "") == (pool.NodePoolRef == nil) {
		v.Add("pool", "set exactly one of id and nodePoolRef")
	}
	if pool.ID != "" && !ValidID(pool.ID) {
		v.Add("pool.id", "must be up to 64 letters, digits and dashes")
	}
	if pool.NodePoolRef != nil {
		v.required("pool.nodePoolRef.name", pool.NodePoolRef.Name, 253)
	}
}

// Inherits reports whether the node is to be installed with its pool's settings.
func (s AttachmentSpec) Inherits() bool { return s.Pool != nil && s.Pool.InheritSettings }

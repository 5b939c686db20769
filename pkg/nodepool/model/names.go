package model

// Cloud names a cloud.
// +kubebuilder:validation:Enum=Tencent;Huawei
type Cloud string

// The clouds that have a block in the model.
const (
	Tencent Cloud = "Tencent"
	Huawei  Cloud = "Huawei"
)

// Site is a family of a cloud's endpoints.
type Site string

// The sites. SitePrivate is reachable only from the cloud's own network.
const (
	SiteChina         Site = "China"
	SiteInternational Site = "International"
	SitePrivate       Site = "Private"
)

// ClusterNetwork says which endpoint of a cluster's API server to use.
// +kubebuilder:validation:Enum=Private;Public
type ClusterNetwork string

// The networks. NetworkPrivate is the cluster's own VPC.
const (
	NetworkPrivate ClusterNetwork = "Private"
	NetworkPublic  ClusterNetwork = "Public"
)

// These names are reserved for what the library stores in the cloud.
const (
	// MarkPrefix starts the labels that are kept on a pool: its marks. A driver
	// may add marks of its own under the prefix.
	MarkPrefix = "nodepool.crossplane.io/"
	// OwnerLabel is the mark that says whose pool it is.
	OwnerLabel = MarkPrefix + "owner"
	// AttachedTag is the cloud tag that keeps a server from a second attach. The key
	// has no dot or slash, which a cloud may refuse.
	AttachedTag = "nodepool-crossplane-attached"
)

// Field is a path in a spec, such as systemDisk.sizeGiB or dataDisks[].type.
type Field string

// Fields that the engine and the drivers treat specially.
const (
	// FieldMarks stands for the marks among a pool's labels.
	FieldMarks Field = "marks"
	// FieldPassword stands for the password, which no cloud reads back.
	FieldPassword Field = "login.password"

	FieldName               Field = "name"
	FieldInstanceTypes      Field = "machine.instanceTypes"
	FieldReplicas           Field = "scaling.replicas"
	FieldAutoscaling        Field = "scaling.autoscaling"
	FieldSpot               Field = "billing.spot"
	FieldSubnets            Field = "network.subnetIDs"
	FieldPublicIP           Field = "network.publicIP"
	FieldKeyPair            Field = "login.keyPair"
	FieldDataDisks          Field = "dataDisks"
	FieldLabels             Field = "labels"
	FieldTaints             Field = "taints"
	FieldDeletionProtection Field = "deletionProtection"
	FieldTags               Field = "tags"
)

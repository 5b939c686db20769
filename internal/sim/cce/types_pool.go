package cce

import "encoding/json"

// The wire types of a node pool. CCE leaves zero values out of its replies.

type nodePool struct {
	APIVersion string           `json:"apiVersion,omitempty"`
	Kind       string           `json:"kind,omitempty"`
	Metadata   nodePoolMetadata `json:"metadata"`
	Spec       nodePoolSpec     `json:"spec"`
	Status     *nodePoolStatus  `json:"status,omitempty"`
}

type nodePoolMetadata struct {
	CreationTimestamp string `json:"creationTimestamp,omitempty"`
	Name              string `json:"name,omitempty"`
	ResourceVersion   int    `json:"resourceVersion,omitempty"`
	UID               string `json:"uid,omitempty"`
}

type nodePoolSpec struct {
	Autoscaling                   nodePoolNodeAutoscaling `json:"autoscaling"`
	CustomSecurityGroups          []string                `json:"customSecurityGroups,omitempty"`
	ExtensionScaleGroups          []extensionScaleGroup   `json:"extensionScaleGroups,omitempty"`
	InitialNodeCount              int                     `json:"initialNodeCount,omitempty"`
	LabelPolicyOnExistingNodes    string                  `json:"labelPolicyOnExistingNodes,omitempty"`
	NodeManagement                nodeManagement          `json:"nodeManagement"`
	NodeTemplate                  nodeTemplate            `json:"nodeTemplate"`
	PodSecurityGroups             []securityID            `json:"podSecurityGroups,omitempty"`
	RepairPolicy                  *nodePoolRepairPolicy   `json:"repairPolicy,omitempty"`
	TaintPolicyOnExistingNodes    string                  `json:"taintPolicyOnExistingNodes,omitempty"`
	Type                          string                  `json:"type,omitempty"`
	UserTagsPolicyOnExistingNodes string                  `json:"userTagsPolicyOnExistingNodes,omitempty"`
}

type nodePoolStatus struct {
	ActiveNode         int                 `json:"activeNode,omitempty"`
	Conditions         []nodePoolCondition `json:"conditions,omitempty"`
	CreatingNode       int                 `json:"creatingNode,omitempty"`
	CurrentNode        int                 `json:"currentNode"`
	DeletingNode       int                 `json:"deletingNode,omitempty"`
	JobID              string              `json:"jobId,omitempty"`
	Phase              string              `json:"phase"`
	ScaleGroupStatuses []scaleGroupStatus  `json:"scaleGroupStatuses,omitempty"`
}

type nodePoolNodeAutoscaling struct {
	Enable                        bool     `json:"enable,omitempty"`
	MaxNodeCount                  int      `json:"maxNodeCount,omitempty"`
	MinNodeCount                  int      `json:"minNodeCount,omitempty"`
	Priority                      int      `json:"priority,omitempty"`
	ScaleDownCooldownTime         int      `json:"scaleDownCooldownTime,omitempty"`
	ScaleDownUnneededTime         *int     `json:"scaleDownUnneededTime,omitempty"`
	ScaleDownUtilizationThreshold *float64 `json:"scaleDownUtilizationThreshold,omitempty"`
}

type extensionScaleGroup struct {
	Metadata extensionScaleGroupMetadata `json:"metadata"`
	Spec     extensionScaleGroupSpec     `json:"spec"`
}

type nodeManagement struct {
	ServerGroupReference string `json:"serverGroupReference,omitempty"`
}

type nodeTemplate struct {
	AZ                        string                 `json:"az,omitempty"`
	BillingMode               int                    `json:"billingMode"`
	ConfigurationsOverride    []packageConfiguration `json:"configurationsOverride,omitempty"`
	Count                     int                    `json:"count,omitempty"`
	DataVolumes               []volume               `json:"dataVolumes,omitempty"`
	DedicatedHostID           string                 `json:"dedicatedHostId,omitempty"`
	EcsGroupID                string                 `json:"ecsGroupId,omitempty"`
	ExtendParam               nodeExtendParam        `json:"extendParam"`
	FaultDomain               string                 `json:"faultDomain,omitempty"`
	Flavor                    string                 `json:"flavor,omitempty"`
	HostnameConfig            *hostnameConfig        `json:"hostnameConfig,omitempty"`
	InitializedConditions     []string               `json:"initializedConditions,omitempty"`
	IsStatic                  bool                   `json:"isStatic,omitempty"`
	K8sTags                   map[string]string      `json:"k8sTags,omitempty"`
	Login                     login                  `json:"login"`
	NodeNameTemplate          *nodeNameTemplate      `json:"nodeNameTemplate,omitempty"`
	NodeNicSpec               nodeNicSpec            `json:"nodeNicSpec"`
	OffloadNode               bool                   `json:"offloadNode,omitempty"`
	OS                        string                 `json:"os,omitempty"`
	Partition                 string                 `json:"partition,omitempty"`
	PublicIP                  nodeEipSpec            `json:"publicIP"`
	RootVolume                *volume                `json:"rootVolume,omitempty"`
	Runtime                   *containerRuntime      `json:"runtime,omitempty"`
	ServerEnterpriseProjectID string                 `json:"serverEnterpriseProjectID,omitempty"`
	Storage                   *storage               `json:"storage,omitempty"`
	Taints                    []taint                `json:"taints,omitempty"`
	UserTags                  []userTag              `json:"userTags,omitempty"`
	VolumeConfig              *volumeConfig          `json:"volumeConfig,omitempty"`
	WaitPostInstallFinish     bool                   `json:"waitPostInstallFinish,omitempty"`
}

type securityID struct {
	ID string `json:"id,omitempty"`
}

type nodePoolRepairPolicy struct {
	Enable bool   `json:"enable,omitempty"`
	Policy string `json:"policy,omitempty"`
}

type nodePoolCondition struct {
	LastProbeTime   string `json:"lastProbeTime,omitempty"`
	LastTransitTime string `json:"lastTransitTime,omitempty"`
	Message         string `json:"message,omitempty"`
	Reason          string `json:"reason,omitempty"`
	Status          string `json:"status,omitempty"`
	Type            string `json:"type,omitempty"`
}

type scaleGroupStatus struct {
	ActiveNodeCount            int                 `json:"activeNodeCount,omitempty"`
	Conditions                 []nodePoolCondition `json:"conditions,omitempty"`
	DesiredNodeCount           int                 `json:"desiredNodeCount,omitempty"`
	ExistingNodeCount          *billedCounts       `json:"existingNodeCount,omitempty"`
	Name                       string              `json:"name,omitempty"`
	Phase                      string              `json:"phase"`
	ScaleDownDisabledNodeCount int                 `json:"scaleDownDisabledNodeCount,omitempty"`
	UID                        string              `json:"uid,omitempty"`
	UpcomingNodeCount          *billedCounts       `json:"upcomingNodeCount,omitempty"`
}

type extensionScaleGroupMetadata struct {
	Name string `json:"name,omitempty"`
	UID  string `json:"uid,omitempty"`
}

type extensionScaleGroupSpec struct {
	Autoscaling                      scaleGroupAutoscaling             `json:"autoscaling"`
	AZ                               string                            `json:"az,omitempty"`
	CapacityReservationSpecification *capacityReservationSpecification `json:"capacityReservationSpecification,omitempty"`
	Flavor                           string                            `json:"flavor,omitempty"`
}

type packageConfiguration struct {
	Configurations []configurationItem `json:"configurations,omitempty"`
	Name           string              `json:"name,omitempty"`
}

type volume struct {
	ClusterID     string                     `json:"cluster_id,omitempty"`
	ClusterType   string                     `json:"cluster_type,omitempty"`
	ExtendParam   map[string]json.RawMessage `json:"extendParam,omitempty"`
	HwPassthrough bool                       `json:"hw:passthrough,omitempty"`
	Iops          int                        `json:"iops,omitempty"`
	Metadata      *volumeMetadata            `json:"metadata,omitempty"`
	Size          int                        `json:"size,omitempty"`
	Throughput    int                        `json:"throughput,omitempty"`
	Volumetype    string                     `json:"volumetype,omitempty"`
}

type nodeExtendParam struct {
	DockerLVMConfigOverride   string `json:"DockerLVMConfigOverride,omitempty"`
	AgencyName                string `json:"agency_name,omitempty"`
	NodeImageID               string `json:"alpha.cce/NodeImageID,omitempty"`
	PostInstall               string `json:"alpha.cce/postInstall,omitempty"`
	PreInstall                string `json:"alpha.cce/preInstall,omitempty"`
	ChargingMode              int    `json:"chargingMode,omitempty"`
	ContainerBaseSize         int    `json:"containerBaseSize,omitempty"`
	DockerBaseSize            int    `json:"dockerBaseSize,omitempty"`
	EcsPerformancetype        string `json:"ecs:performancetype,omitempty"`
	EnabledCESMonitoring      bool   `json:"enabledCESMonitoring,omitempty"`
	InitNodePassword          string `json:"init-node-password,omitempty"`
	IsAutoPay                 string `json:"isAutoPay,omitempty"`
	IsAutoRenew               string `json:"isAutoRenew,omitempty"`
	KubeReservedCPU           int    `json:"kubeReservedCpu,omitempty"`
	KubeReservedMem           int    `json:"kubeReservedMem,omitempty"`
	KubeReservedPid           int    `json:"kubeReservedPid,omitempty"`
	KubeReservedStorage       int    `json:"kubeReservedStorage,omitempty"`
	MarketType                string `json:"marketType,omitempty"`
	MaxPods                   int    `json:"maxPods,omitempty"`
	NicMultiqueue             string `json:"nicMultiqueue,omitempty"`
	NicThreshold              string `json:"nicThreshold,omitempty"`
	OffloadNode               string `json:"offloadNode,omitempty"`
	OrderID                   string `json:"orderID,omitempty"`
	PeriodNum                 int    `json:"periodNum,omitempty"`
	PeriodType                string `json:"periodType,omitempty"`
	ProductID                 string `json:"productID,omitempty"`
	PublicKey                 string `json:"publicKey,omitempty"`
	SecurityReinforcementType string `json:"securityReinforcementType,omitempty"`
	ServerMetadataHTTPTokens  string `json:"serverMetadataHttpTokens,omitempty"`
	SpotPrice                 string `json:"spotPrice,omitempty"`
	SystemReservedCPU         int    `json:"systemReservedCpu,omitempty"`
	SystemReservedMem         int    `json:"systemReservedMem,omitempty"`
	SystemReservedPid         int    `json:"systemReservedPid,omitempty"`
	SystemReservedStorage     int    `json:"systemReservedStorage,omitempty"`
}

type hostnameConfig struct {
	Type string `json:"type,omitempty"`
}

type login struct {
	RemoveSSHKey       bool         `json:"removeSSHKey,omitempty"`
	RemoveUserPassword bool         `json:"removeUserPassword,omitempty"`
	SSHKey             string       `json:"sshKey,omitempty"`
	UserPassword       userPassword `json:"userPassword"`
}

type nodeNameTemplate struct {
	NodeNamePrefix string `json:"nodeNamePrefix,omitempty"`
	NodeNameSuffix string `json:"nodeNameSuffix,omitempty"`
}

type nodeNicSpec struct {
	ExtNics    []nicSpec `json:"extNics,omitempty"`
	PrimaryNic nicSpec   `json:"primaryNic"`
}

type nodeEipSpec struct {
	Bandwidth nodeBandwidth `json:"bandwidth"`
	Iptype    string        `json:"iptype,omitempty"`
}

type containerRuntime struct {
	Name         string `json:"name,omitempty"`
	RuntimeClass string `json:"runtimeClass,omitempty"`
}

type storage struct {
	StorageGroups    []storageGroup    `json:"storageGroups,omitempty"`
	StorageSelectors []storageSelector `json:"storageSelectors,omitempty"`
}

type taint struct {
	Effect string `json:"effect,omitempty"`
	Key    string `json:"key,omitempty"`
	Value  string `json:"value,omitempty"`
}

type userTag struct {
	Key   string `json:"key,omitempty"`
	Value string `json:"value,omitempty"`
}

type volumeConfig struct {
	VolumeResetPolicy string `json:"volumeResetPolicy,omitempty"`
}

type billedCounts struct {
	PostPaid int `json:"postPaid,omitempty"`
	PrePaid  int `json:"prePaid,omitempty"`
	Total    int `json:"total,omitempty"`
}

type scaleGroupAutoscaling struct {
	Enable            bool `json:"enable,omitempty"`
	ExtensionPriority int  `json:"extensionPriority,omitempty"`
	MaxNodeCount      int  `json:"maxNodeCount,omitempty"`
	MinNodeCount      int  `json:"minNodeCount,omitempty"`
}

type capacityReservationSpecification struct {
	ID         string `json:"id,omitempty"`
	Preference string `json:"preference,omitempty"`
}

type configurationItem struct {
	Name  string          `json:"name,omitempty"`
	Value json.RawMessage `json:"value,omitempty"`
}

type volumeMetadata struct {
	Cmkid     string `json:"__system__cmkid,omitempty"`
	Encrypted string `json:"__system__encrypted,omitempty"`
}

type userPassword struct {
	Password string `json:"password,omitempty"`
	Username string `json:"username,omitempty"`
}

type nicSpec struct {
	FixedIPs   []string `json:"fixedIps,omitempty"`
	IPBlock    string   `json:"ipBlock,omitempty"`
	SubnetID   string   `json:"subnetId,omitempty"`
	SubnetList []string `json:"subnetList,omitempty"`
}

type nodeBandwidth struct {
	Chargemode string `json:"chargemode,omitempty"`
	Sharetype  string `json:"sharetype,omitempty"`
	Size       int    `json:"size,omitempty"`
}

type storageGroup struct {
	CceManaged    bool           `json:"cceManaged,omitempty"`
	Name          string         `json:"name,omitempty"`
	SelectorNames []string       `json:"selectorNames,omitempty"`
	VirtualSpaces []virtualSpace `json:"virtualSpaces,omitempty"`
}

type storageSelector struct {
	MatchLabels storageSelectorsMatchLabels `json:"matchLabels"`
	Name        string                      `json:"name,omitempty"`
	StorageType string                      `json:"storageType,omitempty"`
}

type virtualSpace struct {
	LvmConfig     *lvmConfig     `json:"lvmConfig,omitempty"`
	Name          string         `json:"name,omitempty"`
	RuntimeConfig *runtimeConfig `json:"runtimeConfig,omitempty"`
	Size          string         `json:"size,omitempty"`
}

type storageSelectorsMatchLabels struct {
	Count             string `json:"count,omitempty"`
	Iops              string `json:"iops,omitempty"`
	MetadataCmkid     string `json:"metadataCmkid,omitempty"`
	MetadataEncrypted string `json:"metadataEncrypted,omitempty"`
	Size              string `json:"size,omitempty"`
	Throughput        string `json:"throughput,omitempty"`
	VolumeType        string `json:"volumeType,omitempty"`
}

type lvmConfig struct {
	LvType string `json:"lvType,omitempty"`
	Path   string `json:"path,omitempty"`
}

type runtimeConfig struct {
	LvType string `json:"lvType,omitempty"`
}

type listNodePoolsResponse struct {
	APIVersion string     `json:"apiVersion,omitempty"`
	Items      []nodePool `json:"items"`
	Kind       string     `json:"kind,omitempty"`
}

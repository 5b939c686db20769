package cce

import "encoding/json"

// The wire types of pool edits, clusters, nodes, flavors and projects.

type nodePoolUpdate struct {
	Metadata nodePoolMetadataUpdate `json:"metadata"`
	Spec     *nodePoolSpecUpdate    `json:"spec,omitempty"`
}

type nodePoolMetadataUpdate struct {
	Name string `json:"name,omitempty"`
}

type nodePoolSpecUpdate struct {
	Autoscaling                   nodePoolNodeAutoscaling `json:"autoscaling"`
	CustomSecurityGroups          []string                `json:"customSecurityGroups,omitempty"`
	ExtensionScaleGroups          []extensionScaleGroup   `json:"extensionScaleGroups,omitempty"`
	IgnoreInitialNodeCount        bool                    `json:"ignoreInitialNodeCount,omitempty"`
	InitialNodeCount              int                     `json:"initialNodeCount,omitempty"`
	LabelPolicyOnExistingNodes    string                  `json:"labelPolicyOnExistingNodes,omitempty"`
	NodeManagementUpdate          *nodeManagement         `json:"nodeManagementUpdate,omitempty"`
	NodeTemplate                  nodeSpecUpdate          `json:"nodeTemplate"`
	RepairPolicy                  *nodePoolRepairPolicy   `json:"repairPolicy,omitempty"`
	TaintPolicyOnExistingNodes    string                  `json:"taintPolicyOnExistingNodes,omitempty"`
	UserTagsPolicyOnExistingNodes string                  `json:"userTagsPolicyOnExistingNodes,omitempty"`
}

type nodeSpecUpdate struct {
	AZ                        *string                   `json:"az,omitempty"`
	DataVolumesUpdate         []volume                  `json:"dataVolumesUpdate,omitempty"`
	EcsGroupID                string                    `json:"ecsGroupId,omitempty"`
	ExtendParam               nodePoolUpdateExtendParam `json:"extendParam"`
	Flavor                    *string                   `json:"flavor,omitempty"`
	InitializedConditions     []string                  `json:"initializedConditions,omitempty"`
	K8sTags                   map[string]string         `json:"k8sTags,omitempty"`
	Login                     *login                    `json:"login,omitempty"`
	NodeNameTemplate          *nodeNameTemplate         `json:"nodeNameTemplate,omitempty"`
	NodeNicSpecUpdate         *nodeNicSpec              `json:"nodeNicSpecUpdate,omitempty"`
	OS                        *string                   `json:"os,omitempty"`
	PublicIP                  *nodeEipSpec              `json:"publicIP,omitempty"`
	RootVolumeUpdate          *volume                   `json:"rootVolumeUpdate,omitempty"`
	Runtime                   *containerRuntime         `json:"runtime,omitempty"`
	SecurityReinforcementType *string                   `json:"securityReinforcementType,omitempty"`
	ServerEnterpriseProjectID *string                   `json:"serverEnterpriseProjectID,omitempty"`
	Storage                   *storage                  `json:"storage,omitempty"`
	Taints                    []taint                   `json:"taints,omitempty"`
	UserTags                  []userTag                 `json:"userTags,omitempty"`
	WaitPostInstallFinish     *bool                     `json:"waitPostInstallFinish,omitempty"`
}

type nodePoolUpdateExtendParam struct {
	AgencyName                *string `json:"agency_name,omitempty"`
	NodeImageID               *string `json:"alpha.cce/NodeImageID,omitempty"`
	PostInstall               *string `json:"alpha.cce/postInstall,omitempty"`
	PreInstall                *string `json:"alpha.cce/preInstall,omitempty"`
	EnabledCESMonitoring      *bool   `json:"enabledCESMonitoring,omitempty"`
	SecurityReinforcementType *string `json:"securityReinforcementType,omitempty"`
	SpotPrice                 *string `json:"spotPrice,omitempty"`
}

type scaleNodePoolRequestBody struct {
	APIVersion string            `json:"apiVersion,omitempty"`
	Kind       string            `json:"kind,omitempty"`
	Spec       scaleNodePoolSpec `json:"spec"`
}

type scaleNodePoolSpec struct {
	DesiredNodeCount int                  `json:"desiredNodeCount,omitempty"`
	Options          scaleNodePoolOptions `json:"options"`
	ScaleGroups      []string             `json:"scaleGroups,omitempty"`
}

type scaleNodePoolOptions struct {
	BillingConfigOverride *scaleUpBillingConfigOverride `json:"billingConfigOverride,omitempty"`
	ScalableChecking      string                        `json:"scalableChecking,omitempty"`
	ScalePolicy           string                        `json:"scalePolicy,omitempty"`
}

type scaleUpBillingConfigOverride struct {
	BillingMode int                 `json:"billingMode"`
	ExtendParam *scaleUpExtendParam `json:"extendParam,omitempty"`
}

type scaleUpExtendParam struct {
	IsAutoPay   bool   `json:"isAutoPay,omitempty"`
	IsAutoRenew bool   `json:"isAutoRenew,omitempty"`
	PeriodNum   int    `json:"periodNum,omitempty"`
	PeriodType  string `json:"periodType,omitempty"`
}

type configuration struct {
	APIVersion string                    `json:"apiVersion,omitempty"`
	Kind       string                    `json:"kind,omitempty"`
	Metadata   configurationMetadata     `json:"metadata"`
	Spec       clusterConfigurationsSpec `json:"spec"`
}

type configurationMetadata struct {
	Name string `json:"name,omitempty"`
}

type clusterConfigurationsSpec struct {
	Packages []packageConfiguration `json:"packages,omitempty"`
}

type showClusterResponse struct {
	APIVersion string           `json:"apiVersion,omitempty"`
	Kind       string           `json:"kind,omitempty"`
	Metadata   *clusterMetadata `json:"metadata,omitempty"`
	Spec       *clusterSpec     `json:"spec,omitempty"`
	Status     *clusterStatus   `json:"status,omitempty"`
}

type clusterMetadata struct {
	Name string `json:"name,omitempty"`
	UID  string `json:"uid,omitempty"`
}

type clusterSpec struct {
	Category         string            `json:"category,omitempty"`
	ContainerNetwork *containerNetwork `json:"containerNetwork,omitempty"`
	Flavor           string            `json:"flavor,omitempty"`
	HostNetwork      *hostNetwork      `json:"hostNetwork,omitempty"`
	Type             string            `json:"type,omitempty"`
	Version          string            `json:"version,omitempty"`
}

type clusterStatus struct {
	Phase string `json:"phase"`
}

type containerNetwork struct {
	Mode string `json:"mode,omitempty"`
}

type hostNetwork struct {
	SecurityGroup string `json:"SecurityGroup,omitempty"`
	Subnet        string `json:"subnet,omitempty"`
	Vpc           string `json:"vpc,omitempty"`
}

type listNodesResponse struct {
	APIVersion string        `json:"apiVersion,omitempty"`
	Items      []node        `json:"items"`
	Kind       string        `json:"kind,omitempty"`
	PageInfo   *nodePageInfo `json:"pageInfo,omitempty"`
}

type node struct {
	APIVersion string          `json:"apiVersion,omitempty"`
	Kind       string          `json:"kind,omitempty"`
	Metadata   *nodeMetadata   `json:"metadata,omitempty"`
	Spec       json.RawMessage `json:"spec,omitempty"`
	Status     *nodeStatus     `json:"status,omitempty"`
}

type nodePageInfo struct {
	CurrentCount int    `json:"currentCount,omitempty"`
	NextMarker   string `json:"nextMarker,omitempty"`
}

type nodeMetadata struct {
	Annotations       map[string]string            `json:"annotations,omitempty"`
	CreationTimestamp string                       `json:"creationTimestamp,omitempty"`
	Name              string                       `json:"name,omitempty"`
	OwnerReferences   *nodeMetadataOwnerReferences `json:"ownerReferences,omitempty"`
	UID               string                       `json:"uid,omitempty"`
}

type nodeSpec struct {
	AZ          string            `json:"az,omitempty"`
	BillingMode int               `json:"billingMode"`
	DataVolumes []volume          `json:"dataVolumes,omitempty"`
	ExtendParam nodeExtendParam   `json:"extendParam"`
	Flavor      string            `json:"flavor,omitempty"`
	Login       login             `json:"login"`
	NodeNicSpec nodeNicSpec       `json:"nodeNicSpec"`
	OS          string            `json:"os,omitempty"`
	RootVolume  *volume           `json:"rootVolume,omitempty"`
	Runtime     *containerRuntime `json:"runtime,omitempty"`
	Storage     *storage          `json:"storage,omitempty"`
}

type nodeStatus struct {
	ConfigurationUpToDate *bool  `json:"configurationUpToDate,omitempty"`
	JobID                 string `json:"jobID,omitempty"`
	Phase                 string `json:"phase"`
	PrivateIP             string `json:"privateIP,omitempty"`
	ServerID              string `json:"serverId,omitempty"`
}

type nodeMetadataOwnerReferences struct {
	NodepoolID   string `json:"nodepoolID,omitempty"`
	NodepoolName string `json:"nodepoolName,omitempty"`
}

type nodeIDList struct {
	APIVersion string   `json:"apiVersion,omitempty"`
	Kind       string   `json:"kind,omitempty"`
	NodeList   []string `json:"nodeList,omitempty"`
}

type listFlavorsResponse struct {
	Flavors []flavor `json:"flavors"`
}

type flavor struct {
	ID           string           `json:"id,omitempty"`
	Name         string           `json:"name,omitempty"`
	OSExtraSpecs *flavorExtraSpec `json:"os_extra_specs,omitempty"`
	RAM          int              `json:"ram,omitempty"`
	Vcpus        string           `json:"vcpus,omitempty"`
}

type flavorExtraSpec struct {
	CondOperationAZ                string `json:"cond:operation:az,omitempty"`
	CondOperationStatus            string `json:"cond:operation:status,omitempty"`
	CondSpotOperationAZ            string `json:"cond:spot:operation:az,omitempty"`
	CondSpotOperationStatus        string `json:"cond:spot:operation:status,omitempty"`
	CondStorageType                string `json:"cond:storage:type,omitempty"`
	EcsInstanceArchitecture        string `json:"ecs:instance_architecture,omitempty"`
	EcsPerformancetype             string `json:"ecs:performancetype,omitempty"`
	PciPassthroughAlias            string `json:"pci_passthrough:alias,omitempty"`
	QuotaSubNetworkInterfaceMaxNum string `json:"quota:sub_network_interface_max_num,omitempty"`
}

type keystoneListProjectsResponse struct {
	Projects []projectResult `json:"projects"`
}

type projectResult struct {
	DomainID string `json:"domain_id,omitempty"`
	Enabled  bool   `json:"enabled,omitempty"`
	ID       string `json:"id,omitempty"`
	Name     string `json:"name,omitempty"`
	ParentID string `json:"parent_id,omitempty"`
}

type createTemporaryAccessKeyByAgencyResponse struct {
	Credential *credential `json:"credential,omitempty"`
}

type credential struct {
	Access        string `json:"access,omitempty"`
	ExpiresAt     string `json:"expires_at,omitempty"`
	Secret        string `json:"secret,omitempty"`
	Securitytoken string `json:"securitytoken,omitempty"`
}

package huawei

import "encoding/json"

// These are the parts of CCE's schema that the driver reads or writes. The
// SDK's own models cannot send an empty label map.
// A json.RawMessage is a member that is not modelled and goes back as it came.

type nodePool struct {
	Kind       string     `json:"kind"`
	APIVersion string     `json:"apiVersion"`
	Metadata   metadata   `json:"metadata"`
	Spec       poolSpec   `json:"spec"`
	Status     poolStatus `json:"status,omitzero"`

	// unreadable is the path of a member that is missing or has the wrong type.
	unreadable string
}

type metadata struct {
	Name string `json:"name"`
	UID  string `json:"uid,omitempty"`
}

// named is the metadata of a request that cannot carry an id.
type named struct {
	Name string `json:"name"`
}

type poolSpec struct {
	Type              string          `json:"type"`
	InitialNodeCount  int             `json:"initialNodeCount"`
	Template          template        `json:"nodeTemplate"`
	Autoscaling       autoscaling     `json:"autoscaling"`
	NodeManagement    nodeManagement  `json:"nodeManagement,omitzero"`
	SecurityGroups    []string        `json:"customSecurityGroups,omitempty"`
	PodSecurityGroups []securityGroup `json:"podSecurityGroups,omitempty"`
	ScaleGroups       []scaleGroup    `json:"extensionScaleGroups,omitempty"`
	RepairPolicy      repairPolicy    `json:"repairPolicy,omitzero"`
	policies
}

type policies struct {
	LabelPolicy string `json:"labelPolicyOnExistingNodes"`
	TaintPolicy string `json:"taintPolicyOnExistingNodes"`
	TagPolicy   string `json:"userTagsPolicyOnExistingNodes"`
}

type autoscaling struct {
	Enable               bool            `json:"enable"`
	Min                  int             `json:"minNodeCount"`
	Max                  int             `json:"maxNodeCount"`
	Cooldown             int             `json:"scaleDownCooldownTime"`
	Priority             int             `json:"priority"`
	UnneededTime         json.RawMessage `json:"scaleDownUnneededTime,omitempty"`
	UtilizationThreshold json.RawMessage `json:"scaleDownUtilizationThreshold,omitempty"`
}

type repairPolicy struct {
	Enable bool   `json:"enable"`
	Policy string `json:"policy,omitempty"`
}

type nodeManagement struct {
	ServerGroup string `json:"serverGroupReference"`
}

type securityGroup struct {
	ID string `json:"id"`
}

type scaleGroup struct {
	Metadata metadata       `json:"metadata"`
	Spec     scaleGroupSpec `json:"spec"`
}

type scaleGroupSpec struct {
	Flavor      string           `json:"flavor"`
	Zone        string           `json:"az"`
	Autoscaling groupAutoscaling `json:"autoscaling"`
	Reservation json.RawMessage  `json:"capacityReservationSpecification,omitempty"`
}

type groupAutoscaling struct {
	Enable   bool `json:"enable"`
	Priority int  `json:"extensionPriority"`
	// Min is documented as above 0, so 0 is left out.
	Min int `json:"minNodeCount,omitempty"`
	Max int `json:"maxNodeCount"`
}

type template struct {
	Flavor                string            `json:"flavor"`
	Zone                  string            `json:"az"`
	OS                    string            `json:"os,omitempty"`
	Login                 login             `json:"login"`
	RootVolume            volume            `json:"rootVolume"`
	DataVolumes           []volume          `json:"dataVolumes,omitempty"`
	Storage               storage           `json:"storage"`
	PublicIP              publicIP          `json:"publicIP,omitzero"`
	NIC                   nicSpec           `json:"nodeNicSpec,omitzero"`
	BillingMode           int               `json:"billingMode"`
	Labels                map[string]string `json:"k8sTags,omitempty"`
	Taints                []taint           `json:"taints,omitempty"`
	Tags                  []tag             `json:"userTags,omitempty"`
	Runtime               containerRuntime  `json:"runtime,omitzero"`
	InitializedConditions []string          `json:"initializedConditions,omitempty"`
	Hostname              hostnameConfig    `json:"hostnameConfig,omitzero"`
	EnterpriseProjectID   string            `json:"serverEnterpriseProjectID,omitempty"`
	WaitPostInstall       bool              `json:"waitPostInstallFinish,omitempty"`
	Configurations        []component       `json:"configurationsOverride,omitempty"`
	Extend                extendParam       `json:"extendParam,omitzero"`
	unmodelledTemplate
}

type login struct {
	KeyPair        string       `json:"sshKey,omitempty"`
	Password       userPassword `json:"userPassword,omitzero"`
	RemovePassword bool         `json:"removeUserPassword,omitempty"`
	RemoveKeyPair  bool         `json:"removeSSHKey,omitempty"`
}

type userPassword struct {
	Username string `json:"username"`
	Hash     string `json:"password"`
}

type volume struct {
	Size        int                        `json:"size"`
	Type        string                     `json:"volumetype"`
	IOPS        int                        `json:"iops,omitempty"`
	Throughput  int                        `json:"throughput,omitempty"`
	Metadata    volumeMetadata             `json:"metadata,omitzero"`
	DSSPoolID   string                     `json:"cluster_id,omitempty"`
	PoolType    string                     `json:"cluster_type,omitempty"`
	Passthrough bool                       `json:"hw:passthrough,omitempty"`
	Extend      map[string]json.RawMessage `json:"extendParam,omitempty"`
}

type volumeMetadata struct {
	Encrypted string `json:"__system__encrypted"`
	KeyID     string `json:"__system__cmkid,omitempty"`
}

type storage struct {
	Selectors []storageSelector `json:"storageSelectors"`
	Groups    []storageGroup    `json:"storageGroups"`
}

type storageSelector struct {
	Name   string      `json:"name"`
	Source string      `json:"storageType"`
	Match  matchLabels `json:"matchLabels,omitzero"`
}

type matchLabels struct {
	Size       string `json:"size,omitempty"`
	Type       string `json:"volumeType,omitempty"`
	IOPS       string `json:"iops,omitempty"`
	Throughput string `json:"throughput,omitempty"`
	Encrypted  string `json:"metadataEncrypted,omitempty"`
	KeyID      string `json:"metadataCmkid,omitempty"`
	Count      string `json:"count,omitempty"`
}

type storageGroup struct {
	Name      string         `json:"name"`
	Managed   bool           `json:"cceManaged,omitempty"`
	Selectors []string       `json:"selectorNames"`
	Spaces    []virtualSpace `json:"virtualSpaces"`
}

type virtualSpace struct {
	Name    string        `json:"name"`
	Size    string        `json:"size"`
	LVM     lvmConfig     `json:"lvmConfig,omitzero"`
	Runtime runtimeConfig `json:"runtimeConfig,omitzero"`
}

type runtimeConfig struct {
	Type string `json:"lvType"`
}

type lvmConfig struct {
	Type string `json:"lvType"`
	Path string `json:"path,omitempty"`
}

type publicIP struct {
	Type      string    `json:"iptype"`
	Bandwidth bandwidth `json:"bandwidth"`
	// Nested is where older builds report the two members above.
	Nested *publicIP `json:"eip,omitempty"`
}

type bandwidth struct {
	ChargeMode string `json:"chargemode"`
	Size       int    `json:"size"`
	ShareType  string `json:"sharetype"`
}

type nicSpec struct {
	Primary primaryNIC `json:"primaryNic"`
}

type primaryNIC struct {
	Subnet  string   `json:"subnetId"`
	Subnets []string `json:"subnetList,omitempty"`
}

type taint struct {
	Key    string `json:"key"`
	Value  string `json:"value,omitempty"`
	Effect string `json:"effect"`
}

type tag struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

type containerRuntime struct {
	Name  string `json:"name"`
	Class string `json:"runtimeClass,omitempty"`
}

type hostnameConfig struct {
	Type string `json:"type"`
}

type extendParam struct {
	MaxPods           *int   `json:"maxPods,omitempty"`
	ContainerBaseSize *int   `json:"containerBaseSize,omitempty"`
	DockerBaseSize    *int   `json:"dockerBaseSize,omitempty"`
	KubeCPU           *int   `json:"kubeReservedCpu,omitempty"`
	KubeMemory        *int   `json:"kubeReservedMem,omitempty"`
	SystemCPU         *int   `json:"systemReservedCpu,omitempty"`
	SystemMemory      *int   `json:"systemReservedMem,omitempty"`
	NICMultiqueue     string `json:"nicMultiqueue,omitempty"`
	NICThreshold      string `json:"nicThreshold,omitempty"`
	MarketType        string `json:"marketType,omitempty"`
	PeriodType        string `json:"periodType,omitempty"`
	Periods           int    `json:"periodNum,omitempty"`
	AutoRenew         string `json:"isAutoRenew,omitempty"`
	AutoPay           string `json:"isAutoPay,omitempty"`
	MetadataTokens    string `json:"serverMetadataHttpTokens,omitempty"`
	mutableParam
	unmodelledParam
}

// mutableParam is the part of extendParam that an update takes. A pointer to "" clears a member.
type mutableParam struct {
	PreInstall  *string `json:"alpha.cce/preInstall,omitempty"`
	PostInstall *string `json:"alpha.cce/postInstall,omitempty"`
	ImageID     *string `json:"alpha.cce/NodeImageID,omitempty"`
	Agency      *string `json:"agency_name,omitempty"`
	SpotPrice   *string `json:"spotPrice,omitempty"`
	Hardening   *string `json:"securityReinforcementType,omitempty"`
	Monitoring  *bool   `json:"enabledCESMonitoring,omitempty"`
}

type poolStatus struct {
	Phase      string        `json:"phase"`
	JobID      string        `json:"jobId"`
	Current    int           `json:"currentNode"`
	Creating   int           `json:"creatingNode"`
	Deleting   int           `json:"deletingNode"`
	Active     *int          `json:"activeNode"`
	Conditions []condition   `json:"conditions"`
	Groups     []groupStatus `json:"scaleGroupStatuses"`
}

type condition struct {
	Type    string `json:"type"`
	Status  string `json:"status"`
	Reason  string `json:"reason"`
	Message string `json:"message"`
}

type groupStatus struct {
	Name       string      `json:"name"`
	Desired    int         `json:"desiredNodeCount"`
	Existing   nodeCount   `json:"existingNodeCount"`
	Upcoming   nodeCount   `json:"upcomingNodeCount"`
	Protected  int         `json:"scaleDownDisabledNodeCount"`
	Conditions []condition `json:"conditions"`
}

type nodeCount struct {
	Total int `json:"total"`
}

// poolUpdate has no flavor or zone, so no update can move them.
// A nil list or map is left as it is, and an empty one is cleared.
type poolUpdate struct {
	Metadata named      `json:"metadata"`
	Spec     specUpdate `json:"spec"`
}

type specUpdate struct {
	// Count is the one just read. A build that does not know IgnoreCount would take a missing one for 0.
	Count          int             `json:"initialNodeCount"`
	IgnoreCount    bool            `json:"ignoreInitialNodeCount"`
	Template       templateUpdate  `json:"nodeTemplate"`
	Autoscaling    autoscaling     `json:"autoscaling"`
	NodeManagement *nodeManagement `json:"nodeManagementUpdate,omitempty"`
	SecurityGroups []string        `json:"customSecurityGroups,omitzero"`
	ScaleGroups    []scaleGroup    `json:"extensionScaleGroups,omitzero"`
	RepairPolicy   *repairPolicy   `json:"repairPolicy,omitempty"`
	policies
}

type templateUpdate struct {
	OS                    string            `json:"os,omitempty"`
	Labels                map[string]string `json:"k8sTags"`
	Taints                []taint           `json:"taints"`
	Tags                  []tag             `json:"userTags"`
	Login                 login             `json:"login,omitzero"`
	RootVolume            volume            `json:"rootVolumeUpdate,omitzero"`
	DataVolumes           []volume          `json:"dataVolumesUpdate,omitzero"`
	Storage               storage           `json:"storage,omitzero"`
	PublicIP              publicIP          `json:"publicIP,omitzero"`
	NIC                   nicSpec           `json:"nodeNicSpecUpdate,omitzero"`
	Runtime               containerRuntime  `json:"runtime,omitzero"`
	InitializedConditions []string          `json:"initializedConditions,omitzero"`
	EnterpriseProjectID   string            `json:"serverEnterpriseProjectID,omitempty"`
	WaitPostInstall       bool              `json:"waitPostInstallFinish,omitempty"`
	Extend                mutableParam      `json:"extendParam,omitzero"`
}

type component struct {
	Name     string    `json:"name"`
	Settings []setting `json:"configurations"`
}

type setting struct {
	Name  string          `json:"name"`
	Value json.RawMessage `json:"value"`
}

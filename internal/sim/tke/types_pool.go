package tke

// The wire types of TKE's node pool actions. Requests list every member that the
// vendor defines, because any other key is refused.

type createClusterNodePoolRequest struct {
	Annotations              []annotationValue
	AutoScalingGroupPara     string `required:"true"`
	ClusterID                string `json:"ClusterId" required:"true"`
	ContainerRuntime         string
	DeletionProtection       bool
	EnableAutoscale          bool                      `required:"true"`
	InstanceAdvancedSettings *instanceAdvancedSettings `required:"true"`
	Labels                   []label
	LaunchConfigurePara      string `required:"true"`
	Name                     string
	NodePoolOS               string `json:"NodePoolOs"`
	OSCustomizeType          string `json:"OsCustomizeType"`
	RuntimeVersion           string
	SkipValidateOptions      []string
	Tags                     []tag
	Taints                   []taint
}

type annotationValue struct {
	Name  string `required:"true"`
	Value string `required:"true"`
}

type instanceAdvancedSettings struct {
	DataDisks          []mountedDisk
	DesiredPodNumber   int
	DockerGraphPath    string
	ExtraArgs          *instanceExtraArgs
	GPUArgs            *gpuArgs
	Labels             []label
	MountTarget        string
	PreStartUserScript string
	Taints             []taint
	Unschedulable      int
	UserScript         string
}

type label struct {
	Name  string `required:"true"`
	Value string `required:"true"`
}

type tag struct {
	Key   string
	Value string
}

type taint struct {
	Effect string
	Key    string
	Value  string
}

type mountedDisk struct {
	AutoFormatAndMount bool
	DiskPartition      string
	DiskSize           int
	DiskType           string
	FileSystem         string
	MountTarget        string
}

type instanceExtraArgs struct {
	Kubelet []string
}

type gpuArgs struct {
	CUDA         *driverVersion
	CUDNN        *cudnn
	CustomDriver *customDriver
	Driver       *driverVersion
	MIGEnable    bool
}

type driverVersion struct {
	Name    string
	Version string
}

type cudnn struct {
	DevName string
	DocName string
	Name    string
	Version string
}

type customDriver struct {
	Address string
}

type createClusterNodePoolResponse struct {
	NodePoolID string `json:"NodePoolId"`
}

type describeClusterNodePoolsRequest struct {
	ClusterID string `json:"ClusterId" required:"true"`
	Filters   []filter
}

type filter struct {
	Name   string   `required:"true"`
	Values []string `required:"true"`
}

type describeClusterNodePoolsResponse struct {
	NodePoolSet []nodePool
	TotalCount  int
}

type nodePool struct {
	Annotations            []annotationValue
	AutoscalingGroupID     string `json:"AutoscalingGroupId"`
	AutoscalingGroupStatus string
	ClusterInstanceID      string `json:"ClusterInstanceId"`
	DataDisks              []mountedDisk
	DeletionProtection     bool
	DesiredNodesNum        int
	DesiredPodNum          int
	DockerGraphPath        string
	ExtraArgs              *instanceExtraArgs
	GPUArgs                *gpuArgs
	ImageID                string `json:"ImageId"`
	Labels                 []label
	LaunchConfigurationID  string `json:"LaunchConfigurationId"`
	LifeState              string
	MaxNodesNum            int
	MinNodesNum            int
	Name                   string
	NodeCountSummary       *nodeCountSummary
	NodePoolID             string `json:"NodePoolId"`
	NodePoolOS             string `json:"NodePoolOs"`
	OSCustomizeType        string `json:"OsCustomizeType"`
	PreStartUserScript     string
	RuntimeConfig          *runtimeConfig
	Tags                   []tag
	Taints                 []taint
	Unschedulable          int
	UserScript             string
}

type nodeCountSummary struct {
	AutoscalingAdded *nodeCounts
	ManuallyAdded    *nodeCounts
}

type runtimeConfig struct {
	RuntimeType    string
	RuntimeVersion string
}

type nodeCounts struct {
	Initializing int
	Joining      int
	Normal       int
	Total        int
}

type describeClusterNodePoolDetailRequest struct {
	ClusterID  string `json:"ClusterId" required:"true"`
	NodePoolID string `json:"NodePoolId" required:"true"`
}

type describeClusterNodePoolDetailResponse struct {
	NodePool *nodePool
}

type modifyClusterNodePoolRequest struct {
	Annotations        []annotationValue
	ClusterID          string `json:"ClusterId" required:"true"`
	DeletionProtection *bool
	DockerGraphPath    *string
	EnableAutoscale    *bool
	ExtraArgs          *instanceExtraArgs
	GPUArgs            *gpuArgs
	IgnoreExistedNode  *bool
	Labels             []label
	MaxNodesNum        *int
	MinNodesNum        *int
	Name               *string
	NodePoolID         string  `json:"NodePoolId" required:"true"`
	OSCustomizeType    *string `json:"OsCustomizeType"`
	OSName             *string `json:"OsName"`
	PreStartUserScript *string
	Tags               []tag
	Taints             []taint
	Unschedulable      *int
	UserScript         *string
}

type deleteClusterNodePoolRequest struct {
	ClusterID    string   `json:"ClusterId" required:"true"`
	KeepInstance bool     `required:"true"`
	NodePoolIDs  []string `json:"NodePoolIds" required:"true"`
}

type modifyNodePoolDesiredCapacityAboutAsgRequest struct {
	ClusterID       string `json:"ClusterId" required:"true"`
	DesiredCapacity int    `required:"true"`
	NodePoolID      string `json:"NodePoolId" required:"true"`
}

type modifyNodePoolInstanceTypesRequest struct {
	ClusterID     string   `json:"ClusterId" required:"true"`
	InstanceTypes []string `required:"true"`
	NodePoolID    string   `json:"NodePoolId" required:"true"`
}

type modifyClusterRuntimeConfigRequest struct {
	ClusterID             string `json:"ClusterId" required:"true"`
	ClusterRuntimeConfig  *runtimeConfig
	DstK8SVersion         string
	NodePoolRuntimeConfig []nodePoolRuntime
}

type nodePoolRuntime struct {
	NodePoolID     string `json:"NodePoolId"`
	NodePoolName   string
	RuntimeType    string
	RuntimeVersion string
}

package tke

// The wire types of TKE's cluster and node actions.

type describeClustersRequest struct {
	ClusterIDs  []string `json:"ClusterIds"`
	ClusterType string
	Filters     []filter
	Limit       *int
	Offset      int
}

type describeClustersResponse struct {
	Clusters   []cluster
	TotalCount int
}

type cluster struct {
	ClusterID              string `json:"ClusterId"`
	ClusterDescription     string
	ClusterName            string
	ClusterNetworkSettings *clusterNetworkSettings
	ClusterNodeNum         int
	ClusterOS              string `json:"ClusterOs"`
	ClusterStatus          string
	ClusterType            string
	ClusterVersion         string
	ContainerRuntime       string
	ProjectID              int `json:"ProjectId"`
	Property               string
	RuntimeVersion         string
}

type clusterNetworkSettings struct {
	ClusterCIDR   string
	Ipvs          bool
	MaxNodePodNum int
	VpcID         string `json:"VpcId"`
}

type describeClusterInstancesRequest struct {
	ClusterID    string `json:"ClusterId" required:"true"`
	Filters      []filter
	InstanceIDs  []string `json:"InstanceIds"`
	InstanceRole string
	Limit        *int
	Offset       int
}

type describeClusterInstancesResponse struct {
	InstanceSet []clusterInstance
	TotalCount  int
}

type clusterInstance struct {
	AutoscalingGroupID string `json:"AutoscalingGroupId"`
	CreatedTime        string
	DrainStatus        string
	FailedReason       string
	InstanceID         string `json:"InstanceId"`
	InstanceRole       string
	InstanceState      string
	LanIP              string
	NodePoolID         string `json:"NodePoolId"`
}

type deleteClusterInstancesRequest struct {
	ClusterID             string `json:"ClusterId" required:"true"`
	ForceDelete           bool
	InstanceDeleteMode    string   `required:"true"`
	InstanceIDs           []string `json:"InstanceIds" required:"true"`
	ResourceDeleteOptions []resourceDeleteOption
}

type resourceDeleteOption struct {
	DeleteMode             string
	ResourceType           string
	SkipDeletionProtection bool
}

type deleteClusterInstancesResponse struct {
	FailedInstanceIDs   []string `json:"FailedInstanceIds"`
	NotFoundInstanceIDs []string `json:"NotFoundInstanceIds"`
	SuccInstanceIDs     []string `json:"SuccInstanceIds"`
}

type removeNodeFromNodePoolRequest struct {
	ClusterID   string   `json:"ClusterId" required:"true"`
	InstanceIDs []string `json:"InstanceIds" required:"true"`
	NodePoolID  string   `json:"NodePoolId" required:"true"`
}

type setNodePoolNodeProtectionRequest struct {
	ClusterID            string   `json:"ClusterId" required:"true"`
	InstanceIDs          []string `json:"InstanceIds" required:"true"`
	NodePoolID           string   `json:"NodePoolId" required:"true"`
	ProtectedFromScaleIn bool     `required:"true"`
}

type setNodePoolNodeProtectionResponse struct {
	FailedInstanceIDs  []string `json:"FailedInstanceIds"`
	SucceedInstanceIDs []string `json:"SucceedInstanceIds"`
}

type describeOSImagesRequest struct {
	Filters []filter
}

type describeOSImagesResponse struct {
	OSImageSeriesSet []osImage
	TotalCount       int
}

type osImage struct {
	Alias           string
	Arch            string
	ImageID         string `json:"ImageId"`
	OSCustomizeType string `json:"OsCustomizeType"`
	OSName          string `json:"OsName"`
	SeriesName      string
	Status          string
}

type describeSupportedRuntimeRequest struct {
	K8sVersion string `required:"true"`
}

type describeSupportedRuntimeResponse struct {
	OptionalRuntimes []optionalRuntimes
}

type optionalRuntimes struct {
	DefaultVersion  string
	RuntimeType     string
	RuntimeVersions []string
}

package tke

// The wire types of Auto Scaling's groups, instances and activities.

type createAutoScalingGroupRequest struct {
	AutoScalingGroupName                 string                     `json:",omitzero"`
	CapacityRebalance                    bool                       `json:",omitzero"`
	ConcurrentScaleOutForDesiredCapacity bool                       `json:",omitzero"`
	DefaultCooldown                      *int                       `json:",omitzero"`
	DesiredCapacity                      *int                       `json:",omitzero"`
	ForwardLoadBalancers                 []forwardLoadBalancer      `json:",omitzero"`
	HealthCheckType                      string                     `json:",omitzero"`
	HostNameIndexSettings                *indexSettings             `json:",omitzero"`
	InstanceAllocationPolicy             string                     `json:",omitzero"`
	InstanceNameIndexSettings            *indexSettings             `json:",omitzero"`
	Ipv6AddressCount                     int                        `json:",omitzero"`
	LaunchConfigurationID                string                     `json:"LaunchConfigurationId,omitzero"`
	LoadBalancerHealthCheckGracePeriod   int                        `json:",omitzero"`
	LoadBalancerIDs                      []string                   `json:"LoadBalancerIds,omitzero"`
	MaxSize                              int                        `json:",omitzero" required:"true"`
	MinSize                              int                        `json:",omitzero" required:"true"`
	MultiZoneSubnetPolicy                string                     `json:",omitzero"`
	ProjectID                            int                        `json:"ProjectId,omitzero"`
	RetryPolicy                          string                     `json:",omitzero"`
	ServiceSettings                      *serviceSettings           `json:",omitzero"`
	SpotMixedAllocationPolicy            *spotMixedAllocationPolicy `json:",omitzero"`
	SubnetIDs                            []string                   `json:"SubnetIds,omitzero" required:"true"`
	Tags                                 []groupTag                 `json:",omitzero"`
	TerminationPolicies                  []string                   `json:",omitzero"`
	VpcID                                string                     `json:"VpcId,omitzero" required:"true"`
	Zones                                []string                   `json:",omitzero"`
	ZonesCheckPolicy                     string                     `json:",omitzero"`
}

type forwardLoadBalancer struct {
	ListenerID       string `json:"ListenerId"`
	LoadBalancerID   string `json:"LoadBalancerId"`
	LocationID       string `json:"LocationId"`
	Region           string
	TargetAttributes []targetAttribute
}

type indexSettings struct {
	BeginIndex  int
	Enabled     bool
	IndexLength int
}

type serviceSettings struct {
	AutoUpdateInstanceTags            *bool   `json:",omitzero"`
	DesiredCapacitySyncWithMaxMinSize *bool   `json:",omitzero"`
	PriorityScaleInUnhealthy          *bool   `json:",omitzero"`
	ReplaceLoadBalancerUnhealthy      *bool   `json:",omitzero"`
	ReplaceMode                       *string `json:",omitzero"`
	ReplaceMonitorUnhealthy           *bool   `json:",omitzero"`
	ScalingMode                       *string `json:",omitzero"`
}

type spotMixedAllocationPolicy struct {
	BaseCapacity                        int
	CompensateWithBaseInstance          bool
	OnDemandPercentageAboveBaseCapacity int
	SpotAllocationStrategy              string
}

type targetAttribute struct {
	Port   int
	Weight int
}

type describeAutoScalingGroupsRequest struct {
	AutoScalingGroupIDs []string `json:"AutoScalingGroupIds"`
	Filters             []filter
	Limit               *int
	Offset              int
}

type describeAutoScalingGroupsResponse struct {
	AutoScalingGroupSet []autoScalingGroup
	TotalCount          int
}

type autoScalingGroup struct {
	AutoScalingGroupID                   string `json:"AutoScalingGroupId"`
	AutoScalingGroupName                 string
	AutoScalingGroupStatus               string
	CapacityRebalance                    bool
	ConcurrentScaleOutForDesiredCapacity bool
	CreatedTime                          string
	DefaultCooldown                      int
	DesiredCapacity                      int
	EnabledStatus                        string
	ForwardLoadBalancerSet               []forwardLoadBalancer
	HealthCheckType                      string
	HostNameIndexSettings                *indexSettings
	InActivityStatus                     string
	InServiceInstanceCount               int
	InstanceAllocationPolicy             string
	InstanceCount                        int
	InstanceNameIndexSettings            *indexSettings
	Ipv6AddressCount                     int
	LaunchConfigurationID                string `json:"LaunchConfigurationId"`
	LaunchConfigurationName              string
	LoadBalancerHealthCheckGracePeriod   int
	LoadBalancerIDSet                    []string `json:"LoadBalancerIdSet"`
	MaxSize                              int
	MinSize                              int
	MultiZoneSubnetPolicy                string
	ProjectID                            int `json:"ProjectId"`
	RetryPolicy                          string
	ServiceSettings                      *serviceSettings
	SpotMixedAllocationPolicy            *spotMixedAllocationPolicy
	SubnetIDSet                          []string `json:"SubnetIdSet"`
	Tags                                 []groupTag
	TerminationPolicySet                 []string
	VpcID                                string `json:"VpcId"`
	ZoneSet                              []string
}

type modifyAutoScalingGroupRequest struct {
	AutoScalingGroupID                   string                     `json:"AutoScalingGroupId,omitzero" required:"true"`
	AutoScalingGroupName                 *string                    `json:",omitzero"`
	CapacityRebalance                    *bool                      `json:",omitzero"`
	ConcurrentScaleOutForDesiredCapacity *bool                      `json:",omitzero"`
	DefaultCooldown                      *int                       `json:",omitzero"`
	DesiredCapacity                      *int                       `json:",omitzero"`
	HealthCheckType                      *string                    `json:",omitzero"`
	HostNameIndexSettings                *indexSettings             `json:",omitzero"`
	InstanceAllocationPolicy             *string                    `json:",omitzero"`
	InstanceNameIndexSettings            *indexSettings             `json:",omitzero"`
	Ipv6AddressCount                     *int                       `json:",omitzero"`
	LaunchConfigurationID                *string                    `json:"LaunchConfigurationId,omitzero"`
	LoadBalancerHealthCheckGracePeriod   *int                       `json:",omitzero"`
	MaxSize                              *int                       `json:",omitzero"`
	MinSize                              *int                       `json:",omitzero"`
	MultiZoneSubnetPolicy                *string                    `json:",omitzero"`
	ProjectID                            *int                       `json:"ProjectId,omitzero"`
	RetryPolicy                          *string                    `json:",omitzero"`
	ServiceSettings                      *serviceSettings           `json:",omitzero"`
	SpotMixedAllocationPolicy            *spotMixedAllocationPolicy `json:",omitzero"`
	SubnetIDs                            []string                   `json:"SubnetIds,omitzero"`
	TerminationPolicies                  []string                   `json:",omitzero"`
	VpcID                                *string                    `json:"VpcId,omitzero"`
	Zones                                []string                   `json:",omitzero"`
	ZonesCheckPolicy                     *string                    `json:",omitzero"`
}

type describeAutoScalingInstancesRequest struct {
	Filters     []filter
	InstanceIDs []string `json:"InstanceIds"`
	Limit       *int
	Offset      int
}

type describeAutoScalingInstancesResponse struct {
	AutoScalingInstanceSet []groupInstance
	TotalCount             int
}

type groupInstance struct {
	AddTime                 string
	AutoScalingGroupID      string `json:"AutoScalingGroupId"`
	AutoScalingGroupName    string
	CreationType            string
	DisasterRecoverGroupIDs []string `json:"DisasterRecoverGroupIds"`
	HealthStatus            string
	InstanceID              string `json:"InstanceId"`
	InstanceType            string
	LaunchConfigurationID   string `json:"LaunchConfigurationId"`
	LaunchConfigurationName string
	LifeCycleState          string
	ProtectedFromScaleIn    bool
	VersionNumber           int
	WarmupStatus            string
	Zone                    string
}

type removeInstancesRequest struct {
	AutoScalingGroupID string   `json:"AutoScalingGroupId" required:"true"`
	InstanceIDs        []string `json:"InstanceIds" required:"true"`
}

type removeInstancesResponse struct {
	ActivityID string `json:"ActivityId"`
}

type describeAutoScalingActivitiesRequest struct {
	ActivityIDs []string `json:"ActivityIds"`
	EndTime     string
	Filters     []filter
	Limit       *int
	Offset      int
	StartTime   string
}

type describeAutoScalingActivitiesResponse struct {
	ActivitySet []activity
	TotalCount  int
}

type activity struct {
	ActivityID               string `json:"ActivityId"`
	ActivityType             string
	AutoScalingGroupID       string `json:"AutoScalingGroupId"`
	Cause                    string
	CreatedTime              string
	Description              string
	DetailedStatusMessageSet []detailedStatusMessage
	EndTime                  string
	RelatedInstanceSet       []relatedInstance
	StartTime                string
	StatusCode               string
	StatusMessage            string
	StatusMessageSimplified  string
}

type detailedStatusMessage struct {
	Code               string
	InstanceChargeType string
	InstanceID         string `json:"InstanceId"`
	InstanceType       string
	Message            string
	SubnetID           string `json:"SubnetId"`
	Zone               string
}

type relatedInstance struct {
	InstanceID     string `json:"InstanceId"`
	InstanceStatus string
}

type describeAutoScalingGroupLastActivitiesRequest struct {
	AutoScalingGroupIDs      []string `json:"AutoScalingGroupIds" required:"true"`
	ExcludeCancelledActivity bool
}

type describeAutoScalingGroupLastActivitiesResponse struct {
	ActivitySet []activity
}

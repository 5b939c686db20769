package tke

// The wire types of Auto Scaling's launch configurations.

type createLaunchConfigurationRequest struct {
	CamRoleName              string                        `json:",omitzero"`
	DataDisks                []dataDisk                    `json:",omitzero"`
	DedicatedClusterID       string                        `json:"DedicatedClusterId,omitzero"`
	DisasterRecoverGroupIDs  []string                      `json:"DisasterRecoverGroupIds,omitzero"`
	DiskTypePolicy           string                        `json:",omitzero"`
	EnhancedService          *enhancedService              `json:",omitzero"`
	HostNameSettings         *hostNameSettings             `json:",omitzero"`
	HpcClusterID             string                        `json:"HpcClusterId,omitzero"`
	IPv6InternetAccessible   *ipv6InternetAccessible       `json:",omitzero"`
	ImageFamily              string                        `json:",omitzero"`
	ImageID                  string                        `json:"ImageId,omitzero"`
	InstanceChargePrepaid    *instanceChargePrepaid        `json:",omitzero"`
	InstanceChargeType       string                        `json:",omitzero" required:"true"`
	InstanceMarketOptions    *instanceMarketOptionsRequest `json:",omitzero"`
	InstanceNameSettings     *instanceNameSettings         `json:",omitzero"`
	InstanceTags             []tag                         `json:",omitzero"`
	InstanceType             string                        `json:",omitzero" required:"true"`
	InstanceTypes            []string                      `json:",omitzero"`
	InstanceTypesCheckPolicy string                        `json:",omitzero"`
	InternetAccessible       *internetAccessible           `json:",omitzero"`
	LaunchConfigurationName  string                        `json:",omitzero"`
	LoginSettings            *loginSettings                `json:",omitzero"`
	Metadata                 *metadata                     `json:",omitzero"`
	ProjectID                int                           `json:"ProjectId,omitzero"`
	SecurityGroupIDs         []string                      `json:"SecurityGroupIds,omitzero" required:"true"`
	SystemDisk               *systemDisk                   `json:",omitzero"`
	Tags                     []groupTag                    `json:",omitzero"`
	UserData                 string                        `json:",omitzero"`
}

type dataDisk struct {
	BurstPerformance      *bool
	DeleteWithInstance    *bool
	DiskSize              *int
	DiskType              *string
	Encrypt               *bool
	SnapshotID            *string `json:"SnapshotId"`
	ThroughputPerformance *int
}

type enhancedService struct {
	AutomationService      []agent
	AutomationToolsService *agent
	MonitorService         *agent
	SecurityService        *agent
}

type hostNameSettings struct {
	HostName          string
	HostNameDelimiter *string
	HostNameStyle     string
	HostNameSuffix    string
}

type ipv6InternetAccessible struct {
	BandwidthPackageID      string `json:"BandwidthPackageId"`
	InternetChargeType      string
	InternetMaxBandwidthOut int
}

type instanceChargePrepaid struct {
	Period    int
	RenewFlag string
}

type instanceMarketOptionsRequest struct {
	MarketType  string
	SpotOptions *spotMarketOptions
}

type instanceNameSettings struct {
	InstanceName          string
	InstanceNameDelimiter *string
	InstanceNameStyle     string
	InstanceNameSuffix    string
}

type internetAccessible struct {
	AntiDDoSPackageID       *string `json:"AntiDDoSPackageId,omitzero"`
	BandwidthPackageID      *string `json:"BandwidthPackageId,omitzero"`
	IPv4AddressType         *string `json:",omitzero"`
	InternetChargeType      *string `json:",omitzero"`
	InternetMaxBandwidthOut *int    `json:",omitzero"`
	InternetServiceProvider *string `json:",omitzero"`
	IsKeepEIP               *bool   `json:",omitzero"`
	PublicIPAssigned        *bool   `json:"PublicIpAssigned,omitzero"`
}

type loginSettings struct {
	KeepImageLogin bool
	KeyIDs         []string `json:"KeyIds"`
	Password       string
}

type metadata struct {
	Items []tag
}

type systemDisk struct {
	DiskSize *int
	DiskType *string
}

type groupTag struct {
	Key          string
	ResourceType string
	Value        string
}

type agent struct {
	Enabled *bool
}

type spotMarketOptions struct {
	MaxPrice         string
	SpotInstanceType string
}

type describeLaunchConfigurationsRequest struct {
	Filters                []filter
	LaunchConfigurationIDs []string `json:"LaunchConfigurationIds"`
	Limit                  *int
	Offset                 int
}

type describeLaunchConfigurationsResponse struct {
	LaunchConfigurationSet []launchConfiguration
	TotalCount             int
}

type launchConfiguration struct {
	AutoScalingGroupAbstractSet           []autoScalingGroupAbstract
	CamRoleName                           string
	CreatedTime                           string
	DataDisks                             []dataDisk
	DedicatedClusterID                    string   `json:"DedicatedClusterId"`
	DisasterRecoverGroupIDs               []string `json:"DisasterRecoverGroupIds"`
	DiskTypePolicy                        string
	EnhancedService                       *enhancedService
	HostNameSettings                      *hostNameSettings
	HpcClusterID                          string `json:"HpcClusterId"`
	IPv6InternetAccessible                *ipv6InternetAccessible
	ImageFamily                           string
	ImageID                               string `json:"ImageId"`
	InstanceChargePrepaid                 *instanceChargePrepaid
	InstanceChargeType                    string
	InstanceMarketOptions                 *instanceMarketOptionsRequest
	InstanceNameSettings                  *instanceNameSettings
	InstanceTags                          []tag
	InstanceType                          string
	InstanceTypes                         []string
	InternetAccessible                    *internetAccessible
	LastOperationInstanceTypesCheckPolicy string
	LaunchConfigurationID                 string `json:"LaunchConfigurationId"`
	LaunchConfigurationName               string
	LaunchConfigurationStatus             string
	LoginSettings                         *limitedLoginSettings
	ProjectID                             int      `json:"ProjectId"`
	SecurityGroupIDs                      []string `json:"SecurityGroupIds"`
	SystemDisk                            *systemDisk
	Tags                                  []groupTag
	UpdatedTime                           string
	UserData                              string
	VersionNumber                         int
}

type autoScalingGroupAbstract struct {
	AutoScalingGroupID   string `json:"AutoScalingGroupId"`
	AutoScalingGroupName string
}

type limitedLoginSettings struct {
	KeyIDs []string `json:"KeyIds"`
}

type modifyLaunchConfigurationAttributesRequest struct {
	CamRoleName              *string                       `json:",omitzero"`
	DataDisks                []dataDisk                    `json:",omitzero"`
	DedicatedClusterID       *string                       `json:"DedicatedClusterId,omitzero"`
	DisasterRecoverGroupIDs  []string                      `json:"DisasterRecoverGroupIds,omitzero"`
	DiskTypePolicy           *string                       `json:",omitzero"`
	EnhancedService          *enhancedService              `json:",omitzero"`
	HostNameSettings         *hostNameSettings             `json:",omitzero"`
	HpcClusterID             *string                       `json:"HpcClusterId,omitzero"`
	IPv6InternetAccessible   *ipv6InternetAccessible       `json:",omitzero"`
	ImageFamily              *string                       `json:",omitzero"`
	ImageID                  *string                       `json:"ImageId,omitzero"`
	InstanceChargePrepaid    *instanceChargePrepaid        `json:",omitzero"`
	InstanceChargeType       *string                       `json:",omitzero"`
	InstanceMarketOptions    *instanceMarketOptionsRequest `json:",omitzero"`
	InstanceNameSettings     *instanceNameSettings         `json:",omitzero"`
	InstanceTags             []tag                         `json:",omitzero"`
	InstanceTypes            []string                      `json:",omitzero"`
	InstanceTypesCheckPolicy *string                       `json:",omitzero"`
	InternetAccessible       *internetAccessible           `json:",omitzero"`
	LaunchConfigurationID    string                        `json:"LaunchConfigurationId,omitzero" required:"true"`
	LaunchConfigurationName  *string                       `json:",omitzero"`
	LoginSettings            *loginSettings                `json:",omitzero"`
	Metadata                 *metadata                     `json:",omitzero"`
	SecurityGroupIDs         []string                      `json:"SecurityGroupIds,omitzero"`
	SystemDisk               *systemDisk                   `json:",omitzero"`
	UserData                 *string                       `json:",omitzero"`
}

type clearLaunchConfigurationAttributesRequest struct {
	ClearDataDisks               bool
	ClearDisasterRecoverGroupIDs bool `json:"ClearDisasterRecoverGroupIds"`
	ClearHostNameSettings        bool
	ClearInstanceNameSettings    bool
	ClearInstanceTags            bool
	ClearMetadata                bool
	LaunchConfigurationID        string `json:"LaunchConfigurationId" required:"true"`
}

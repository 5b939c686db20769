package tke

// The wire types of CVM, VPC and STS.

type describeZoneInstanceConfigInfosRequest struct {
	Filters []filter
}

type describeZoneInstanceConfigInfosResponse struct {
	InstanceTypeQuotaSet []instanceTypeQuotaItem
}

type instanceTypeQuotaItem struct {
	CPU                int     `json:"Cpu"`
	CPUType            string  `json:"CpuType"`
	GPU                int     `json:"Gpu"`
	GPUCount           float64 `json:"GpuCount"`
	InstanceChargeType string
	InstanceFamily     string
	InstanceType       string
	Memory             int
	Price              *itemPrice
	SoldOutReason      string
	Status             string
	StatusCategory     string
	Zone               string
}

type itemPrice struct {
	ChargeUnit        string
	DiscountPrice     float64
	OriginalPrice     float64
	UnitPrice         float64
	UnitPriceDiscount float64
}

type describeInstancesRequest struct {
	Filters     []filter
	InstanceIDs []string `json:"InstanceIds"`
	Limit       *int
	Offset      int
}

type describeInstancesResponse struct {
	InstanceSet []server
	TotalCount  int
}

type server struct {
	CPU                 int
	CreatedTime         string
	DataDisks           []serverDisk
	ImageID             string `json:"ImageId"`
	InstanceChargeType  string
	InstanceID          string `json:"InstanceId"`
	InstanceState       string
	InstanceType        string
	Memory              int
	OSName              string `json:"OsName"`
	Placement           *placement
	PrivateIPAddresses  []string `json:"PrivateIpAddresses"`
	Tags                []tag
	UUID                string `json:"Uuid"`
	VirtualPrivateCloud *virtualPrivateCloud
}

type serverDisk struct {
	DeleteWithInstance bool
	DiskID             string `json:"DiskId"`
	DiskSize           int
	DiskType           string
}

type placement struct {
	Zone string
}

type virtualPrivateCloud struct {
	SubnetID string `json:"SubnetId"`
	VpcID    string `json:"VpcId"`
}

type describeSubnetsRequest struct {
	Filters    []filter
	Limit      *string
	MaxResults int
	NextToken  string
	Offset     string
	SubnetIDs  []string `json:"SubnetIds"`
}

type describeSubnetsResponse struct {
	SubnetSet  []subnet
	TotalCount int
}

type subnet struct {
	CidrBlock  string
	SubnetID   string `json:"SubnetId"`
	SubnetName string
	VpcID      string `json:"VpcId"`
	Zone       string
}

type getCallerIdentityRequest struct{}

type getCallerIdentityResponse struct {
	AccountID   string `json:"AccountId"`
	Arn         string
	PrincipalID string `json:"PrincipalId"`
	Type        string
	UserID      string `json:"UserId"`
}

type assumeRoleRequest struct {
	DurationSeconds *int
	ExternalID      string `json:"ExternalId"`
	Policy          string
	RoleArn         string `required:"true"`
	RoleSessionName string `required:"true"`
	SerialNumber    string
	SourceIdentity  string
	Tags            []tag
	TokenCode       string
}

type assumeRoleResponse struct {
	Credentials *credentials
	Expiration  string
	ExpiredTime int
}

type credentials struct {
	TmpSecretID  string `json:"TmpSecretId"`
	TmpSecretKey string
	Token        string
}

type assumeRoleWithWebIdentityRequest struct {
	DurationSeconds  *int
	ProviderID       string `json:"ProviderId" required:"true"`
	RoleArn          string `required:"true"`
	RoleSessionName  string `required:"true"`
	WebIdentityToken string `required:"true"`
}

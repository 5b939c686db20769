package tencent

// These are the parts of the TKE, CVM and Tag APIs that attach and detach servers.

// member is a node with all that an attachment reports of it.
type member struct {
	InstanceID                                      string `json:"InstanceId"`
	NodePoolID                                      string `json:"NodePoolId"`
	InstanceState, FailedReason, LanIP, CreatedTime string
}

func (m member) id() string { return m.InstanceID }

type membersRequest struct {
	ClusterID     string `json:"ClusterId"`
	InstanceRole  string
	Offset, Limit int
}

type membersReply struct {
	outcome
	InstanceSet rows[member]
	TotalCount  *int
}

func (r membersReply) whole() bool { return r.InstanceSet.whole() && r.TotalCount != nil }

func (r membersReply) part() ([]member, int) { return r.InstanceSet.items, *r.TotalCount }

// candidate is a server as TKE judges it.
type candidate struct {
	InstanceID                       string `json:"InstanceId"`
	GroupID                          string `json:"AutoscalingGroupId"`
	Usable                           bool
	UnusableReason, AlreadyInCluster string
}

func (c candidate) id() string { return c.InstanceID }

type candidatesReply struct {
	outcome
	ExistedInstanceSet rows[candidate]
	TotalCount         *int
}

func (r candidatesReply) whole() bool { return r.ExistedInstanceSet.all(r.TotalCount) }

type attachRequest struct {
	ClusterID                string   `json:"ClusterId"`
	InstanceIDs              []string `json:"InstanceIds"`
	Tags                     []tag
	InstanceAdvancedSettings attachSettings `json:",omitzero"`
	LoginSettings            loginSettings  `json:",omitzero"`
	EnhancedService          attachAgents   `json:",omitzero"`
	SecurityGroupIDs         []string       `json:"SecurityGroupIds,omitempty"`
	HostName                 string         `json:",omitzero"`
	ImageID                  string         `json:"ImageId,omitzero"`
	NodePool                 poolOption     `json:",omitzero"`
	SkipValidateOptions      []string       `json:",omitempty"`
}

// attachSettings has disks of its own, which hide those of a pool.
type attachSettings struct {
	advancedSettings
	DataDisks []partition  `json:",omitempty"`
	Labels    []namedValue `json:",omitempty"`
	Taints    []taint      `json:",omitempty"`
}

type partition struct {
	mount
	DiskPartition string
}

// attachAgents names the last agent otherwise than Auto Scaling does.
type attachAgents struct {
	SecurityService   agent `json:",omitzero"`
	MonitorService    agent `json:",omitzero"`
	AutomationService agent `json:",omitzero"`
}

type poolOption struct {
	AddToNodePool, InheritConfigurationFromNodePool bool
	NodePoolID                                      string `json:"NodePoolId"`
}

// perServerReply is a call that succeeded, and may have failed for each server.
type perServerReply struct {
	outcome
	Succeeded     []string `json:"SuccInstanceIds"`
	Failed        []string `json:"FailedInstanceIds"`
	NotFound      []string `json:"NotFoundInstanceIds"`
	FailedReasons []string
}

type detachRequest struct {
	ClusterID          string   `json:"ClusterId"`
	InstanceIDs        []string `json:"InstanceIds"`
	InstanceDeleteMode string
	ForceDelete        bool
}

type resourceTag struct{ TagKey, TagValue string }

type tagRequest struct {
	ResourceList []string
	Tags         []resourceTag
}

type untagRequest struct{ ResourceList, TagKeys []string }

// tagReply is a call that succeeded, and may have failed for each resource.
type tagReply struct {
	outcome
	FailedResources []struct{ Code, Message string }
}

package tke

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/nodepools/provider-nodepool/internal/sim/world"
)

type describeExistedInstancesRequest struct {
	ClusterID   string `json:"ClusterId"`
	Filters     []filter
	InstanceIDs []string `json:"InstanceIds"`
	Limit       *int
	Offset      int
}

type describeExistedInstancesResponse struct {
	ExistedInstanceSet []existedInstance
	TotalCount         int
}

type existedInstance struct {
	AlreadyInCluster   string
	AutoscalingGroupID string `json:"AutoscalingGroupId"`
	InstanceChargeType string
	InstanceID         string `json:"InstanceId"`
	InstanceType       string
	PrivateIPAddresses []string `json:"PrivateIpAddresses"`
	UnusableReason     string
	Usable             bool
}

type addExistedInstancesRequest struct {
	ClusterID                string `json:"ClusterId" required:"true"`
	EnhancedService          *struct{ AutomationService, MonitorService, SecurityService *agent }
	HostName                 string
	ImageID                  string `json:"ImageId"`
	InstanceAdvancedSettings instanceAdvancedSettings
	InstanceIDs              []string `json:"InstanceIds" required:"true"`
	LoginSettings            *loginSettings
	NodePool                 nodePoolOption
	SecurityGroupIDs         []string `json:"SecurityGroupIds"`
	SkipValidateOptions      []string
	Tags                     []tag
}

type nodePoolOption struct {
	AddToNodePool, InheritConfigurationFromNodePool bool
	NodePoolID                                      string `json:"NodePoolId"`
}

type addExistedInstancesResponse struct {
	FailedInstanceIDs  []string `json:"FailedInstanceIds"`
	FailedReasons      []string
	SuccInstanceIDs    []string `json:"SuccInstanceIds"`
	TimeoutInstanceIDs []string `json:"TimeoutInstanceIds"`
}

// ServerID returns the id of the nth server that no pool made.
func ServerID(n int) string { return fmt.Sprintf("ins-spare%03d", n) }

// AddServer implements world.Service.
func (s *Service) AddServer(spec world.ServerSpec) string {
	id := ServerID(s.w.Next("spare ins"))
	spec.InstanceType, spec.Subnet = cmp.Or(spec.InstanceType, SmallType), cmp.Or(spec.Subnet, Subnet)
	spec.Zone = subnetZones[spec.Subnet]
	s.w.AddServer(id, spec)
	return id
}

func (c call) server(id string) *world.Server {
	if c.region != Region {
		return nil
	}
	return c.FindServer(world.Tencent, c.key.Account, id)
}

// withSpares puts the named servers that no pool made in place of their nodes.
func (c call) withSpares(nodes []*world.Node, ids []string) []*world.Node {
	nodes = world.Where(nodes, func(n *world.Node) bool { return len(ids) == 0 || c.Servers[n.ID] == nil })
	for _, id := range distinct(ids) {
		if s := c.server(id); s != nil && c.Servers[id] != nil {
			nodes = append(nodes, &world.Node{
				ID: id, InstanceType: s.InstanceType, Billing: s.Billing, Zone: s.Zone, Subnet: s.Subnet, PrivateIP: s.PrivateIP, OS: OS, Tags: s.Tags,
			})
		}
	}
	return nodes
}

func (c call) renderSpare(n *world.Node) server {
	out := renderServer(n)
	s := world.Value(c.Servers[n.ID])
	if s.Stopped {
		out.InstanceState = "STOPPED"
	}
	if s.OtherVPC {
		out.VirtualPrivateCloud.VpcID = "vpc-00000002"
	}
	return out
}

// describeExisted cannot judge a server's network, since it takes no cluster beside ids.
func (c call) describeExisted(in describeExistedInstancesRequest) (out describeExistedInstancesResponse, err error) {
	if err := coded(badParameter, world.Require(len(in.InstanceIDs) == 0 || in.ClusterID == "", "InstanceIds and ClusterId cannot be given together")); err != nil {
		return out, err
	}
	if err := checkSelection(in.InstanceIDs, in.Filters); err != nil {
		return out, err
	}
	servers := world.Where(world.Map(distinct(in.InstanceIDs), c.server), func(s *world.Server) bool { return s != nil })
	out.ExistedInstanceSet, out.TotalCount, err = page(c, servers, query{in.Filters, in.Offset, in.Limit}, nil, func(s *world.Server) existedInstance {
		row := existedInstance{InstanceID: s.ID, InstanceType: s.InstanceType, InstanceChargeType: chargeTypes[s.Billing], PrivateIPAddresses: one(s.PrivateIP)}
		if n := c.Nodes[s.NodeID]; n != nil {
			row.AlreadyInCluster, row.AutoscalingGroupID = n.ClusterID, c.renderNode(n).AutoscalingGroupID
			row.UnusableReason = "the instance is already in a cluster"
		} else if s.Stopped {
			row.UnusableReason = "the instance is not running"
		}
		row.Usable = row.UnusableReason == ""
		return row
	})
	return out, err
}

func (c call) addExisted(in addExistedInstancesRequest) (out addExistedInstancesResponse, err error) {
	cl, err := c.cluster(in.ClusterID, "InternalError")
	if err != nil {
		return out, err
	}
	var pool *world.Pool
	if in.NodePool.AddToNodePool {
		if pool, err = c.idlePool(in.ClusterID, in.NodePool.NodePoolID, poolBusy); err != nil {
			return out, err
		}
	}
	settings, err := attachSettings(in, pool)
	if err != nil {
		return out, coded(badParameter, err)
	}
	for _, id := range distinct(in.InstanceIDs) {
		s := c.server(id)
		if err := c.checkAttachable(s, cl, pool); err != nil {
			out.FailedInstanceIDs, out.FailedReasons = append(out.FailedInstanceIDs, id), append(out.FailedReasons, fmt.Sprintf("InstanceId %s %v", id, err))
			continue
		}
		own := settings.Copy()
		c.Attach(s, cl, &world.Node{
			ID: id, PoolID: world.Value(pool).ID, ProviderID: "qcloud:///" + zoneNumbers[s.Zone] + "/" + id, Name: s.PrivateIP,
			OS: own.OS, Image: own.Image, Runtime: "containerd", Labels: own.Labels, Taints: own.Taints, Tags: own.Tags,
			CloudLabels: map[string]string{"cloud.tencent.com/node-instance-id": id},
		})
		switch s.Outcome {
		case world.AttachFails:
			out.FailedInstanceIDs, out.FailedReasons = append(out.FailedInstanceIDs, id), append(out.FailedReasons, "InstanceId "+id+" ServiceResetCvmV3 failed")
		case world.AttachTimesOut, world.AttachVanishes:
			out.TimeoutInstanceIDs = append(out.TimeoutInstanceIDs, id)
		default:
			out.SuccInstanceIDs = append(out.SuccInstanceIDs, id)
		}
	}
	return out, nil
}

// attachSettings checks a request. A pool that is inherited from overrides all but its tags.
func attachSettings(in addExistedInstancesRequest, pool *world.Pool) (world.PoolSettings, error) {
	s, a := world.PoolSettings{OS: OS, Image: in.ImageID}, in.InstanceAdvancedSettings
	faults := []error{
		world.Between("the number of InstanceIds", len(in.InstanceIDs), 1, maxIDs),
		world.Between("the number of SecurityGroupIds", len(in.SecurityGroupIDs), 0, 1),
		world.AllOf("SecurityGroupIds", in.SecurityGroupIDs, SecurityGroup, SecurityGroup2),
		world.AllOf("SkipValidateOptions", in.SkipValidateOptions, "GlobalRouteCIDRCheck", "VpcCniCIDRCheck"),
		world.OneOf("ImageId", in.ImageID, "", CustomImage),
		world.Require(in.HostName == strings.ToLower(in.HostName), "HostName has capitals"),
		setMetadata(&s, &record{}, a.Labels, a.Taints, in.Tags, nil),
		checkRecord(world.PoolSettings{Name: "none"}, record{
			UserScript: a.UserScript, PreStartUserScript: a.PreStartUserScript, DockerGraphPath: a.DockerGraphPath,
			ExtraArgs: world.Value(a.ExtraArgs), DesiredPodNum: cmp.Or(a.DesiredPodNumber, defaultPodsPerNode),
		}),
	}
	if in.LoginSettings != nil {
		faults = append(faults, checkLogin(in.LoginSettings))
	}
	for _, d := range a.DataDisks {
		faults = append(faults,
			world.Require(strings.HasPrefix(d.DiskPartition, "/dev/"), "DiskPartition must name a device"),
			world.OneOf("FileSystem", d.FileSystem, "ext3", "ext4", "xfs"),
			world.Require(path.IsAbs(d.MountTarget), "MountTarget is not an absolute path"))
	}
	if pool != nil && in.NodePool.InheritConfigurationFromNodePool {
		tags := s.Tags
		s = pool.Copy()
		maps.Copy(s.Tags, tags)
	}
	return s, world.First(faults...)
}

// checkAttachable lets a member of the same cluster through, to be reinstalled.
func (c call) checkAttachable(s *world.Server, cl *world.Cluster, pool *world.Pool) error {
	if s == nil {
		return refuse("InvalidInstanceId.NotFound", "does not exist")
	}
	err := world.First(
		world.Require(s.NodeID == "" || c.Nodes[s.NodeID].ClusterID == cl.ID, "is in another cluster"),
		world.Require(!s.Stopped, "is not running"),
		world.Require(!s.OtherVPC, "is not in the cluster's VPC"),
		world.Require(s.Billing != world.Spot, "is a spot instance"))
	if err != nil || pool == nil {
		return err
	}
	t, regular := pool.Template.(*template)
	return world.Require(regular && slices.Contains(t.InstanceTypes(), s.InstanceType) && billings[t.LaunchConfiguration.InstanceChargeType] == s.Billing,
		"does not match the node pool's instance type and charge type")
}

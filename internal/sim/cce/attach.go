package cce

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nodepools/provider-nodepool/internal/sim/world"
)

// memberTag is on every server that is a node.
const memberTag = "CCE-Dynamic-Provisioning-Node"

var attachedName = regexp.MustCompile(`^[a-z][a-z0-9.-]{0,55}$`)

type itemList[T any] struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	NodeList   []T    `json:"nodeList"`
}

type addNode struct {
	ServerID string `json:"serverID"`
	Spec     struct {
		InitializedConditions []string `json:"initializedConditions"`
		K8sOptions            struct {
			Labels  map[string]string `json:"labels"`
			MaxPods int               `json:"maxPods"`
			Taints  []taint           `json:"taints"`
		} `json:"k8sOptions"`
		Lifecycle struct {
			PostInstall string `json:"postInstall"`
			PreInstall  string `json:"preInstall"`
		} `json:"lifecycle"`
		Login         login  `json:"login"`
		Name          string `json:"name"`
		OS            string `json:"os"`
		RuntimeConfig struct {
			ContainerBaseSize int              `json:"containerBaseSize"`
			Runtime           containerRuntime `json:"runtime"`
		} `json:"runtimeConfig"`
		SecurityReinforcementType string `json:"securityReinforcementType"`
		ServerConfig              struct {
			RootVolume struct {
				CmkID   string `json:"cmkID"`
				ImageID string `json:"imageID"`
			} `json:"rootVolume"`
			UserTags []userTag `json:"userTags"`
		} `json:"serverConfig"`
		VolumeConfig struct {
			Storage *storage `json:"storage"`
		} `json:"volumeConfig"`
	} `json:"spec"`
}

type addNodeResponse struct {
	JobID string `json:"jobid"`
}

type migrateNode struct {
	NodeID string `json:"nodeID"`
}

type removeNodesTask struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Spec       struct {
		Login *login `json:"login,omitempty"`
		Nodes []struct {
			UID string `json:"uid"`
		} `json:"nodes"`
	} `json:"spec"`
	Status struct {
		JobID string `json:"jobID"`
	} `json:"status"`
}

type showJobResponse struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Spec       struct {
		SubJobs []subJob `json:"subJobs"`
	} `json:"spec"`
	Status jobStatus `json:"status"`
}

type subJob struct {
	Spec struct {
		ResourceID string `json:"resourceID,omitempty"`
		Type       string `json:"type"`
	} `json:"spec"`
	Status jobStatus `json:"status"`
}

type jobStatus struct {
	Phase  string `json:"phase"`
	Reason string `json:"reason,omitempty"`
}

type showServerResponse struct {
	Server serverDetail `json:"server"`
}

type listServersResponse struct {
	Count   int   `json:"count"`
	Servers []any `json:"servers"`
}

type serverDetail struct {
	Created string `json:"created"`
	Flavor  struct {
		ID    string `json:"id"`
		RAM   string `json:"ram"`
		Vcpus string `json:"vcpus"`
	} `json:"flavor"`
	ID                string             `json:"id"`
	KeyName           string             `json:"key_name"`
	Metadata          map[string]string  `json:"metadata"`
	NetworkInterfaces []networkInterface `json:"network_interfaces"`
	Status            string             `json:"status"`
	Tags              []string           `json:"tags"`
	Zone              string             `json:"OS-EXT-AZ:availability_zone"`
}

type networkInterface struct {
	Primary  bool   `json:"primary"`
	SubnetID string `json:"subnet_id"`
}

// ServerID returns the id of the nth server that no pool made.
func ServerID(n int) string { return fmt.Sprintf("66666666-6666-4666-8666-%012d", n) }

// AddServer implements world.Service.
func (s *Service) AddServer(spec world.ServerSpec) string {
	id := ServerID(s.w.Next("spare ecs"))
	spec.InstanceType, spec.Zone, spec.Subnet = cmp.Or(spec.InstanceType, SmallType), cmp.Or(spec.Zone, Zone), cmp.Or(spec.Subnet, Subnet)
	s.w.AddServer(id, spec)
	return id
}

func (c call) server(id string) *world.Server {
	if c.region != Region {
		return nil
	}
	return c.FindServer(world.Huawei, c.key.Account, id)
}

var chargingModes = map[world.Billing]string{world.Hourly: "0", world.Prepaid: "1", world.Spot: "2"}

func noServer(id string) error {
	return &world.Error{Status: 404, Code: "Ecs.0114", Message: "Instance[" + id + "] could not be found."}
}

func (c call) showServer() (out showServerResponse, err error) {
	id := path.Base(c.request.URL.Path)
	s := c.server(id)
	if s == nil {
		return out, noServer(id)
	}
	return showServerResponse{c.renderServer(s)}, nil
}

// listServers serves only the query by ids, which gives a bare entry for a server that does not exist.
func (c call) listServers() (out listServersResponse, err error) {
	limit, err := strconv.Atoi(cmp.Or(c.query.Get("limit"), "25"))
	if err := world.First(err, world.Between("limit", limit, 1, 1000), world.Require(c.query.Get("server_id") != "", "only server_id is simulated")); err != nil {
		return out, &world.Error{Status: 400, Code: "Ecs.0005", Message: err.Error()}
	}
	ids := strings.Split(c.query.Get("server_id"), ",")
	for _, id := range ids[:min(len(ids), limit)] {
		if s := c.server(id); s != nil {
			out.Servers = append(out.Servers, c.renderServer(s))
		} else {
			out.Servers = append(out.Servers, map[string]string{"id": id})
		}
	}
	out.Count = len(ids)
	return out, nil
}

func (c call) renderServer(s *world.Server) serverDetail {
	m, o := machineNamed(s.InstanceType), serverDetail{Created: s.Created.UTC().Format(time.RFC3339)}
	o.ID, o.Status, o.Zone, o.NetworkInterfaces = s.ID, "ACTIVE", s.Zone, []networkInterface{{true, s.Subnet}}
	o.Flavor.ID, o.Flavor.Vcpus, o.Flavor.RAM = m.name, fmt.Sprint(m.cpu), fmt.Sprint(m.memory*1024)
	o.Metadata = map[string]string{"charging_mode": chargingModes[s.Billing], "vpc_id": vpc}
	o.Tags = world.Pairs(s.Tags, func(key, value string) string { return key + "=" + value })
	if s.NodeID != "" {
		o.Tags = append(o.Tags, memberTag+"="+s.NodeID)
	}
	if n := c.Nodes[s.NodeID]; n != nil && n.Spec != nil {
		var installed nodeSpec
		world.Overlay(&installed, json.RawMessage(n.Spec))
		o.KeyName = installed.Login.SSHKey
	}
	if s.Stopped {
		o.Status = "SHUTOFF"
	}
	if s.OtherVPC {
		o.Metadata["vpc_id"] = "77777777-7777-4777-8777-000000000002"
	}
	return o
}

// addNodes lets a member of the same cluster through, to be reinstalled.
func (c call) addNodes(in itemList[addNode]) (addNodeResponse, error) {
	if err := world.First(checkKind(in.Kind, in.APIVersion, "List"), world.Between("the number of servers", len(in.NodeList), 1, 200)); err != nil {
		return addNodeResponse{}, err
	}
	var nodes []*world.Node
	for _, item := range in.NodeList {
		n, err := c.attachedNode(item)
		if err != nil {
			return addNodeResponse{}, err
		}
		nodes = append(nodes, n)
	}
	job := newID(c.World, jobIDs)
	for _, n := range nodes {
		c.service.jobs[job] = c.server(n.ServerID)
		c.Attach(c.service.jobs[job], c.cluster, n)
	}
	return addNodeResponse{job}, nil
}

func (c call) attachedNode(in addNode) (*world.Node, error) {
	s, spec := c.server(in.ServerID), in.Spec
	if s == nil {
		return nil, refuse(codeInvalid, "the server %q does not exist", in.ServerID)
	}
	t := nodeTemplate{OS: spec.OS, K8sTags: spec.K8sOptions.Labels, Taints: spec.K8sOptions.Taints, UserTags: spec.ServerConfig.UserTags}
	t.ExtendParam = nodeExtendParam{
		MaxPods: spec.K8sOptions.MaxPods, ContainerBaseSize: spec.RuntimeConfig.ContainerBaseSize,
		PreInstall: spec.Lifecycle.PreInstall, PostInstall: spec.Lifecycle.PostInstall, NodeImageID: spec.ServerConfig.RootVolume.ImageID,
		SecurityReinforcementType: spec.SecurityReinforcementType,
	}
	runtime := cmp.Or(spec.RuntimeConfig.Runtime.Name, c.defaultRuntime())
	if err := world.First(
		world.Require(s.NodeID == "" || c.Nodes[s.NodeID].ClusterID == c.cluster.ID, "the server is in another cluster"),
		world.Require(!s.Stopped, "the server is not running"),
		world.Require(!s.OtherVPC, "the server is not in the cluster's VPC"),
		world.Require(s.Billing != world.Spot, "spot servers cannot be added"),
		world.Require(spec.OS != "", "os is required"),
		world.Require(spec.Name == "" || attachedName.MatchString(spec.Name), "the name %q is invalid", spec.Name),
		world.OneOf("runtime.name", runtime, "docker", "containerd"),
		world.OneOf("cmkID", spec.ServerConfig.RootVolume.CmkID, "", KMSKey),
		world.Between("the number of initializedConditions", len(spec.InitializedConditions), 0, 2),
		completeOS(&t, ""), completeLogin(&spec.Login), completeExtendParam(&t.ExtendParam), checkMetadata(&t),
	); err != nil {
		return nil, err
	}
	id := newID(c.World, nodeIDs)
	tags, err := world.Index("userTags", t.UserTags, func(t userTag) (string, string) { return t.Key, t.Value })
	return &world.Node{
		ID: id, ServerID: s.ID, ProviderID: id, Name: s.PrivateIP, OS: t.OS, Image: t.ExtendParam.NodeImageID, Runtime: runtime,
		Labels: t.K8sTags, Taints: plainTaints(t.Taints), Tags: tags,
		Spec: world.JSON(nodeSpec{
			Flavor: s.InstanceType, AZ: s.Zone, OS: t.OS, BillingMode: map[world.Billing]int{world.Prepaid: prepaidMode}[s.Billing],
			Runtime: &containerRuntime{Name: runtime}, Login: login{SSHKey: spec.Login.SSHKey}, ExtendParam: t.ExtendParam,
		}),
	}, err
}

func (c call) showJob() (showJobResponse, error) {
	out := showJobResponse{Kind: "Job", APIVersion: "v3"}
	s := c.service.jobs[path.Base(c.request.URL.Path)]
	if s == nil || s.Account != c.key.Account {
		return out, refuse(codeNotFound, "job not found")
	}
	switch n := world.Value(c.Nodes[s.NodeID]); {
	case s.Outcome == world.AttachFails || n.State == world.NodeFailed && !n.Crashed:
		out.Status.Phase, out.Status.Reason = "Failed", "reinstalling the server failed"
	case n.State == world.NodeActive || n.Crashed:
		out.Status.Phase = "Success"
	default:
		out.Status.Phase = "Running"
	}
	// Terraform learns the node's id from this step.
	install := subJob{Status: out.Status}
	install.Spec.Type, install.Spec.ResourceID = "InstallNode", s.NodeID
	out.Spec.SubJobs = []subJob{install}
	return out, nil
}

func (c call) member(id string) (*world.Node, error) {
	n := c.Nodes[id]
	if n == nil || n.ClusterID != c.cluster.ID {
		return nil, refuse(codeNotFound, "node %q not found", id)
	}
	if n.State != world.NodeActive && n.State != world.NodeFailed {
		return nil, refuse(codeNodeState, "the node %s is %s", n.ID, nodePhases[n.State])
	}
	return n, nil
}

// migrateNodes reinstalls nothing.
func (c call) migrateNodes(in itemList[migrateNode]) (noBody, error) {
	if err := world.First(checkKind(in.Kind, in.APIVersion, "List"), world.Between("the number of nodes", len(in.NodeList), 1, 50)); err != nil {
		return noBody{}, err
	}
	t := templateOf(c.pool).Spec.NodeTemplate
	for _, item := range in.NodeList {
		n, err := c.member(item.NodeID)
		if err != nil {
			return noBody{}, err
		}
		i := slices.IndexFunc(c.pool.Groups, func(g *world.Group) bool {
			return slices.ContainsFunc(c.pool.Template.Offers(c.pool, g), func(o world.Offer) bool {
				return o.Type == n.InstanceType && o.Zone == n.Zone && o.Subnet == n.Subnet
			})
		})
		if err := world.First(
			world.Require(n.PoolID == "" && n.State == world.NodeActive, "only active nodes of the default node pool can be migrated"),
			world.Require(i >= 0 && (t.BillingMode == prepaidMode) == (n.Billing == world.Prepaid) && t.ExtendParam.MarketType == "",
				"the node does not match the pool's flavor, zone, subnet and billing mode"),
			c.checkConsoleConditions(n),
		); err != nil {
			return noBody{}, err
		}
		c.JoinPool(n, c.pool, c.pool.Groups[i])
	}
	return noBody{}, nil
}

// checkConsoleConditions holds a move to what the console demands, which the API may or may not.
func (c call) checkConsoleConditions(n *world.Node) error {
	if !c.Alternate {
		return nil
	}
	s := templateOf(c.pool).Spec
	e := s.NodeTemplate.ExtendParam
	return world.First(
		world.Require(n.OS == c.pool.OS && n.Image == c.pool.Image && n.Runtime == c.pool.Runtime, "the node does not match the pool's OS and container engine"),
		world.Require(max(e.KubeReservedCPU, e.KubeReservedMem, e.SystemReservedCPU, e.SystemReservedMem) == 0, "the node does not match the pool's resource reservation"),
		world.Require(s.NodeManagement.ServerGroupReference == "", "the node is not in the pool's server group"),
	)
}

// removeNodes keeps the servers and reinstalls them.
func (c call) removeNodes(in removeNodesTask) (removeNodesTask, error) {
	if err := world.First(checkKind(in.Kind, in.APIVersion, "RemoveNodesTask"), world.Between("the number of nodes", len(in.Spec.Nodes), 1, 200)); err != nil {
		return in, err
	}
	for _, item := range in.Spec.Nodes {
		n, err := c.member(item.UID)
		if err == nil && (n.PoolID == "" || in.Spec.Login != nil) {
			err = completeLogin(new(world.Value(in.Spec.Login)))
		}
		if err != nil {
			return in, err
		}
		s := c.server(n.ServerID)
		c.Servers[s.ID] = s
		s.Erasures++
		if !c.Alternate {
			c.Uncount(n)
		}
		c.RemoveNode(n, world.CauseRequested, true)
		c.settle(c.Pools[n.PoolID])
	}
	in.Spec.Login, in.Status.JobID = nil, newID(c.World, jobIDs)
	return in, nil
}

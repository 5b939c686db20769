package tke

import (
	"fmt"
	"slices"

	"github.com/nodepools/provider-nodepool/internal/sim/world"
)

type virtualNodeSpec struct {
	DisplayName string `required:"true"`
	SubnetID    string `json:"SubnetId" required:"true"`
	Tags        []tag
}

func (s virtualNodeSpec) subnet() string { return s.SubnetID }

type createVirtualNodeRequest struct {
	ClusterID    string   `json:"ClusterId" required:"true"`
	NodePoolID   string   `json:"NodePoolId" required:"true"`
	SubnetID     string   `json:"SubnetId"`
	SubnetIDs    []string `json:"SubnetIds"`
	VirtualNodes []virtualNodeSpec
}

type createVirtualNodeResponse struct{ NodeName string }

type describeVirtualNodesRequest struct {
	ClusterID  string `json:"ClusterId" required:"true"`
	NodePoolID string `json:"NodePoolId"`
	NodeNames  []string
}

type describeVirtualNodesResponse struct {
	Nodes      []virtualNode
	TotalCount int
}

// A virtualNode runs at once, and has no Kubernetes Node.
type virtualNode struct {
	Name, Phase, CreatedTime string
	SubnetID                 string `json:"SubnetId"`
}

func checkSubnetsFree(p *world.Pool, subnets []string) error {
	for _, other := range p.Cluster.Pools {
		if t, ok := other.Template.(*virtualTemplate); ok && other != p && slices.ContainsFunc(t.SubnetIDs, func(id string) bool { return slices.Contains(subnets, id) }) {
			return refuse("ResourceInUse.SubnetAlreadyExist", "a subnet already belongs to the node pool %s", other.ID)
		}
	}
	return nil
}

// addVirtualNodes adds a node even in a subnet that has one.
func (c call) addVirtualNodes(t *virtualTemplate, subnets []string) {
	for _, id := range subnets {
		t.nodes = append(t.nodes, virtualNode{Name: fmt.Sprintf("eklet-%s-%d", id, c.Next("eklet")), Phase: "Running", CreatedTime: timestamp(c.Now), SubnetID: id})
	}
	t.SubnetIDs = distinct(slices.Concat(t.SubnetIDs, subnets))
}

func (c call) createVirtualNodes(in createVirtualNodeRequest) (out createVirtualNodeResponse, err error) {
	p, err := c.idleOfType(in.ClusterID, in.NodePoolID, typeSuper)
	if err != nil {
		return out, err
	}
	t := p.Template.(*virtualTemplate)
	subnets := slices.Concat(in.SubnetIDs, world.Map(in.VirtualNodes, virtualNodeSpec.subnet))
	if in.SubnetID != "" {
		subnets = append(subnets, in.SubnetID)
	}
	if err := coded(badParameter, checkPlacement(subnets, t.SecurityGroupIDs), checkSubnetsFree(p, subnets)); err != nil {
		return out, err
	}
	c.addVirtualNodes(t, subnets)
	return createVirtualNodeResponse{t.nodes[len(t.nodes)-1].Name}, nil
}

func (c call) describeVirtualNodes(in describeVirtualNodesRequest) (out describeVirtualNodesResponse, err error) {
	cl, err := c.cluster(in.ClusterID, "ResourceNotFound")
	if err != nil {
		return out, err
	}
	out.Nodes = []virtualNode{}
	for _, p := range c.Listed(cl) {
		if t, ok := p.Template.(*virtualTemplate); ok && (in.NodePoolID == "" || in.NodePoolID == p.ID) {
			out.Nodes = append(out.Nodes, world.Where(t.nodes, func(n virtualNode) bool { return len(in.NodeNames) == 0 || slices.Contains(in.NodeNames, n.Name) })...)
		}
	}
	out.TotalCount = len(out.Nodes)
	return out, nil
}

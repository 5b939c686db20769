package tke

import (
	"cmp"
	"slices"

	"github.com/nodepools/provider-nodepool/internal/sim/world"
)

type createVirtualPoolRequest struct {
	ClusterID          string   `json:"ClusterId" required:"true"`
	Name               string   `required:"true"`
	SecurityGroupIDs   []string `json:"SecurityGroupIds" required:"true"`
	SubnetIDs          []string `json:"SubnetIds"`
	Labels             []label
	Taints             []taint
	DeletionProtection bool
	VirtualNodes       []virtualNodeSpec
}

type describeVirtualPoolsRequest struct {
	ClusterID string `json:"ClusterId" required:"true"`
}

type describeVirtualPoolsResponse struct {
	NodePoolSet []virtualPool
	TotalCount  int
}

type virtualPool struct {
	NodePoolID      string   `json:"NodePoolId"`
	SubnetIDs       []string `json:"SubnetIds"`
	Name, LifeState string
	Labels          []label
	Taints          []taint
}

type modifyVirtualPoolRequest struct {
	ClusterID          string   `json:"ClusterId" required:"true"`
	NodePoolID         string   `json:"NodePoolId" required:"true"`
	SecurityGroupIDs   []string `json:"SecurityGroupIds"`
	Name               *string
	Labels             []label
	Taints             []taint
	DeletionProtection *bool
}

type deleteVirtualPoolsRequest struct {
	ClusterID   string   `json:"ClusterId" required:"true"`
	NodePoolIDs []string `json:"NodePoolIds" required:"true"`
	Force       bool
}

// A virtualTemplate is a pool without servers, whose size is always 0.
type virtualTemplate struct {
	SubnetIDs          []string `json:"SubnetIds"`
	SecurityGroupIDs   []string `json:"SecurityGroupIds"`
	DeletionProtection bool

	pods  int
	nodes []virtualNode
}

func (*virtualTemplate) Offers(*world.Pool, *world.Group) []world.Offer { return nil }
func (*virtualTemplate) Build(*world.Pool, *world.Node)                 {}
func (*virtualTemplate) Retries(int) bool                               { return false }
func (*virtualTemplate) ScaleInOrder(nodes []*world.Node) []*world.Node { return nodes }
func (*virtualTemplate) InstanceTypes() []string                        { return nil }

// Phase has no word for a deletion, as the definition has none.
func (*virtualTemplate) Phase(p *world.Pool) string {
	if p.State == world.PoolDeleting {
		return string(world.PoolUpdating)
	}
	return string(p.State)
}

// RunPods sets how many pods run on a virtual pool.
func RunPods(p *world.Pool, pods int) { p.Template.(*virtualTemplate).pods = pods }

func (c call) createVirtualPool(in createVirtualPoolRequest) (out createClusterNodePoolResponse, err error) {
	cl, err := c.cluster(in.ClusterID, "ResourceNotFound")
	withNodes := world.Map(in.VirtualNodes, virtualNodeSpec.subnet)
	t := &virtualTemplate{SubnetIDs: distinct(slices.Concat(in.SubnetIDs, withNodes)), SecurityGroupIDs: in.SecurityGroupIDs, DeletionProtection: in.DeletionProtection}
	p := &world.Pool{Cluster: cl, PoolSettings: world.PoolSettings{Name: in.Name}, Template: t}
	err = world.First(err, coded(badParameter,
		checkPoolName(in.Name), checkPlacement(t.SubnetIDs, in.SecurityGroupIDs), setMetadata(&p.PoolSettings, &record{}, in.Labels, in.Taints, nil, nil)))
	if err != nil {
		return out, err
	}
	if err := checkSubnetsFree(p, t.SubnetIDs); err != nil {
		return out, err
	}
	if !c.Alternate && len(withNodes) == 0 { // Subnets alone may make no node.
		withNodes = t.SubnetIDs
	}
	c.addVirtualNodes(t, withNodes)
	return c.addTypedPool(p, 0), nil
}

func (c call) listVirtualPools(in describeVirtualPoolsRequest) (out describeVirtualPoolsResponse, err error) {
	cl, err := c.cluster(in.ClusterID, "ResourceNotFound")
	if err != nil {
		return out, err
	}
	out.NodePoolSet = []virtualPool{}
	for _, p := range c.Listed(cl) {
		if t, ok := p.Template.(*virtualTemplate); ok {
			out.NodePoolSet = append(out.NodePoolSet, virtualPool{p.ID, t.SubnetIDs, p.Name, cmp.Or(p.ForcedPhase, t.Phase(p)), wireLabels(p.Labels), wireTaints(p.Taints)})
		}
	}
	out.TotalCount = len(out.NodePoolSet)
	return out, nil
}

func (c call) modifyVirtualPool(in modifyVirtualPoolRequest) error {
	p, err := c.idleOfType(in.ClusterID, in.NodePoolID, typeSuper)
	if err != nil {
		return err
	}
	stored := p.Template.(*virtualTemplate)
	s, t := p.PoolSettings, *stored
	world.Set(&s.Name, in.Name)
	world.Set(&t.DeletionProtection, in.DeletionProtection)
	replace(&t.SecurityGroupIDs, in.SecurityGroupIDs, true)
	// An empty list may pass for none, so it does not count as a parameter.
	given := in.Name != nil || in.DeletionProtection != nil || len(in.SecurityGroupIDs)+len(in.Labels)+len(in.Taints) > 0
	err = coded(badParameter, world.Require(given, "at least one parameter must be modified"),
		checkPoolName(s.Name), checkPlacement(t.SubnetIDs, t.SecurityGroupIDs), setMetadata(&s, &record{}, in.Labels, in.Taints, nil, nil))
	if err != nil {
		return err
	}
	p.PoolSettings, *stored = s, t
	c.Transit(p, world.PoolUpdating)
	return nil
}

func (c call) deleteVirtualPools(in deleteVirtualPoolsRequest) error {
	if len(in.NodePoolIDs) == 0 {
		return refuse(badParameter, "NodePoolIds is empty")
	}
	for _, id := range distinct(in.NodePoolIDs) {
		p, err := c.idleOfType(in.ClusterID, id, typeSuper)
		if err != nil {
			return err
		}
		t := p.Template.(*virtualTemplate)
		if t.pods > 0 && !in.Force {
			return refuse("ResourceInUse.ExistRunningPod", "pods are running on the node pool %s", id)
		}
		if err := c.deleteUnlessProtected(p, t.DeletionProtection); err != nil {
			return err
		}
	}
	return nil
}

// addTypedConsolePool makes a console's native or virtual pool.
func (c call) addTypedConsolePool(cl *world.Cluster, spec world.ConsolePool) (*world.Pool, error) {
	var made createClusterNodePoolResponse
	err := world.OneOf("Type", spec.Type, "Native", "Virtual")
	switch spec.Type {
	case "Native":
		made, err = c.addNativePool(cl, spec)
	case "Virtual":
		made, err = c.createVirtualPool(createVirtualPoolRequest{
			ClusterID: cl.ID, Name: spec.Name, SubnetIDs: one(Subnet2), SecurityGroupIDs: one(SecurityGroup),
			Labels: wireLabels(spec.Labels), Taints: wireTaints(spec.Taints),
		})
	}
	return c.Pools[made.NodePoolID], err
}

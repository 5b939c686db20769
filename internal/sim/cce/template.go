package cce

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/nodepools/provider-nodepool/internal/sim/world"
)

const (
	ownLabelDomain = "cce.cloud.com"
	poolNameLabel  = ownLabelDomain + "/cce-nodepool"
)

// A template is a pool's spec without the settings that both clouds have; spec puts them back.
type template struct {
	Spec nodePoolSpec

	w               *world.World
	resourceVersion int
}

func templateOf(p *world.Pool) *template { return p.Template.(*template) }

// spec returns p's whole spec, with its password. Only its maps and lists of labels, taints and tags are fresh copies.
func spec(p *world.Pool) nodePoolSpec {
	s := templateOf(p).Spec
	t := &s.NodeTemplate
	s.InitialNodeCount = p.Desired()
	s.Autoscaling.Enable, s.Autoscaling.MinNodeCount, s.Autoscaling.MaxNodeCount = p.Autoscaling, p.Min, p.Max
	t.K8sTags, t.Taints, t.UserTags = p.Copy().Labels, wireTaints(p.Taints), wireTags(p.Tags)
	t.OS, t.ExtendParam.NodeImageID, t.Login.UserPassword.Password = p.OS, p.Image, p.Password
	t.Runtime = &containerRuntime{Name: p.Runtime, RuntimeClass: t.Runtime.RuntimeClass}
	return s
}

// store is the inverse of spec, for a spec that has been checked. It leaves the size alone.
func store(p *world.Pool, name string, s nodePoolSpec) {
	t := &s.NodeTemplate
	p.PoolSettings = world.PoolSettings{
		Name: name, Autoscaling: s.Autoscaling.Enable, Min: s.Autoscaling.MinNodeCount, Max: s.Autoscaling.MaxNodeCount,
		Labels: t.K8sTags, Taints: plainTaints(t.Taints), Tags: map[string]string{},
		OS: t.OS, Image: t.ExtendParam.NodeImageID, Runtime: t.Runtime.Name, Password: t.Login.UserPassword.Password,
	}
	for _, tag := range t.UserTags {
		p.Tags[tag.Key] = tag.Value
	}
	s.InitialNodeCount, s.Autoscaling.Enable, s.Autoscaling.MinNodeCount, s.Autoscaling.MaxNodeCount = 0, false, 0, 0
	t.K8sTags, t.Taints, t.UserTags = nil, nil, nil
	t.OS, t.ExtendParam.NodeImageID, t.Login.UserPassword.Password, t.Runtime.Name = "", "", "", ""
	templateOf(p).Spec = s
	templateOf(p).resourceVersion++
}

func wireTaints(taints []world.Taint) []taint {
	return world.Map(taints, func(t world.Taint) taint { return taint{Key: t.Key, Value: t.Value, Effect: t.Effect} })
}

func plainTaints(taints []taint) []world.Taint {
	return world.Map(taints, func(t taint) world.Taint { return world.Taint{Key: t.Key, Value: t.Value, Effect: t.Effect} })
}

func wireTags(m map[string]string) []userTag {
	return world.Pairs(m, func(k, v string) userTag { return userTag{Key: k, Value: v} })
}

// scaleGroup returns the named extension scale group, or the zero one.
func scaleGroup(groups []extensionScaleGroup, name string) extensionScaleGroup {
	if i := slices.IndexFunc(groups, func(g extensionScaleGroup) bool { return g.Metadata.Name == name }); i >= 0 {
		return groups[i]
	}
	return extensionScaleGroup{}
}

// Offers never falls back to another group's flavor; only the autoscaler does.
func (t *template) Offers(p *world.Pool, g *world.Group) []world.Offer {
	nt, own := t.Spec.NodeTemplate, scaleGroup(t.Spec.ExtensionScaleGroups, g.Name).Spec
	candidates := []string{cmp.Or(own.AZ, nt.AZ)}
	if candidates[0] == randomZone {
		candidates = zones
	}
	offers := world.Map(candidates, func(zone string) world.Offer {
		o := machineNamed(cmp.Or(own.Flavor, nt.Flavor)).offer(zone, nt.ExtendParam.MarketType == "spot")
		o.Subnet = nt.NodeNicSpec.PrimaryNic.SubnetID
		return o
	})
	p.Spread(offers)
	return offers
}

func (t *template) Build(p *world.Pool, n *world.Node) {
	nt := t.Spec.NodeTemplate
	n.ID, n.ServerID, n.Billing = newID(t.w, nodeIDs), newID(t.w, serverIDs), world.Hourly
	n.ProviderID = n.ID
	n.CloudLabels = map[string]string{poolNameLabel: p.Name, poolNameLabel + "-id": p.ID}
	if nt.HostnameConfig.Type == "cceNodeName" {
		n.Name = nodeName(p.Name, n)
	}
	if nt.BillingMode == prepaidMode {
		n.Billing = world.Prepaid
	} else if nt.ExtendParam.MarketType == "spot" {
		n.Billing = world.Spot
	}
	n.DataDisks = world.Map(nt.DataVolumes, func(v volume) world.Disk {
		return world.Disk{ID: newID(t.w, diskIDs), ServerID: n.ServerID, PoolID: p.ID, Type: v.Volumetype, SizeGiB: v.Size}
	})
	nt.ExtendParam.NodeImageID = p.Image
	n.Spec = world.JSON(nodeSpec{
		Flavor: n.InstanceType, AZ: n.Zone, OS: n.OS, Runtime: &containerRuntime{Name: n.Runtime}, BillingMode: nt.BillingMode,
		Login: nt.Login, RootVolume: nt.RootVolume, DataVolumes: nt.DataVolumes, Storage: nt.Storage, ExtendParam: nt.ExtendParam,
		NodeNicSpec: nodeNicSpec{PrimaryNic: nicSpec{SubnetID: n.Subnet}},
	})
}

func nodeName(pool string, n *world.Node) string {
	return fmt.Sprintf("%s-%s", pool, n.ID[len(n.ID)-5:])
}

func (t *template) Retries(int) bool { return true }

// ScaleInOrder is arbitrary, and spares prepaid nodes, which only billing can end.
func (t *template) ScaleInOrder(nodes []*world.Node) []*world.Node {
	nodes = world.Where(nodes, func(n *world.Node) bool { return n.Billing != world.Prepaid })
	return world.Shuffled(nodes, func(n *world.Node) string { return n.ID })
}

func (t *template) InstanceTypes() []string {
	flavors := []string{t.Spec.NodeTemplate.Flavor}
	for _, g := range t.Spec.ExtensionScaleGroups {
		if !slices.Contains(flavors, g.Spec.Flavor) {
			flavors = append(flavors, g.Spec.Flavor)
		}
	}
	return slices.DeleteFunc(flavors, func(f string) bool { return f == "" })
}

// Phase stays empty for a moment after a write, until the pool starts to act on it.
func (t *template) Phase(p *world.Pool) string {
	switch {
	case p.State == world.PoolDeleting:
		return "Deleting"
	case slices.ContainsFunc(p.Groups, func(g *world.Group) bool { return g.Shortage != nil }):
		return "SoldOut"
	case slices.ContainsFunc(p.Nodes, func(n *world.Node) bool { return n.State == world.NodeCreating || n.State == world.NodeDeleting }):
		return "Synchronizing"
	case slices.ContainsFunc(p.Nodes, (*world.Node).Booting):
		return "Synchronized"
	}
	return ""
}

package cce

import (
	"cmp"
	"slices"

	"github.com/nodepools/provider-nodepool/internal/sim/world"
)

func checkKind(kind, version, want string) error {
	return world.First(world.OneOf("kind", kind, want), world.OneOf("apiVersion", version, "v3"))
}

func (c call) createPool(in nodePool) (nodePool, error) {
	if err := checkKind(in.Kind, in.APIVersion, "NodePool"); err != nil {
		return nodePool{}, err
	}
	p, err := c.newPool(in)
	if err != nil {
		return nodePool{}, err
	}
	return c.renderPool(p), nil
}

func (c call) newPool(in nodePool) (*world.Pool, error) {
	s := world.Clone(in.Spec)
	t := &s.NodeTemplate
	s.Type, t.Count, t.EcsGroupID = cmp.Or(s.Type, "vm"), 0, ""
	var configErr error
	t.ConfigurationsOverride, configErr = mergeConfiguration(nil, t.ConfigurationsOverride)
	err := world.First(
		c.checkName(in.Metadata.Name), checkCount(s.InitialNodeCount), c.checkFlavor(t.Flavor), configErr,
		world.Require(t.ExtendParam.PublicKey == "" && t.DedicatedHostID == "", "publicKey and dedicatedHostId are not supported in a node pool"),
		c.complete(&s, nil), checkMetadata(t),
	)
	if err != nil {
		return nil, err
	}
	p := &world.Pool{ID: newID(c.World, poolIDs), Cluster: c.cluster, Template: &template{w: c.World}}
	c.storeGroups(p, nil, s.ExtensionScaleGroups)
	store(p, in.Metadata.Name, s)
	c.AddPool(p, in.Spec.InitialNodeCount)
	return p, nil
}

func (c call) checkName(name string) error {
	if slices.ContainsFunc(c.cluster.Pools, func(p *world.Pool) bool { return p.Name == name && p != c.pool }) {
		return refuse(codeExists, "the node pool %q already exists", name)
	}
	return world.Require(poolName.MatchString(name),
		"the node pool name %q must be 1 to 50 lowercase letters, digits and hyphens, start with a letter and not end with a hyphen", name)
}

func checkCount(count int) error { return world.Between("the node count", count, 0, maxClusterNodes) }

// storeGroups gives p the wanted scale groups, and them their ids. One that comes without its id loses its nodes and starts anew.
func (c call) storeGroups(p *world.Pool, old, wanted []extensionScaleGroup) {
	for _, g := range old {
		if scaleGroup(wanted, g.Metadata.Name).Metadata.UID != g.Metadata.UID {
			c.dropGroup(p, g.Metadata.Name)
		}
	}
	for i, g := range wanted {
		if p.Group(g.Metadata.Name) == nil {
			wanted[i].Metadata.UID = newID(c.World, groupIDs)
			p.Groups = append(p.Groups, &world.Group{Name: g.Metadata.Name})
		}
	}
}

func (c call) dropGroup(p *world.Pool, name string) {
	for _, n := range p.Nodes {
		if n.Group == name {
			c.RemoveNode(n, world.CauseGroupDeleted, false)
		}
	}
	p.Groups = slices.DeleteFunc(p.Groups, func(g *world.Group) bool { return g.Name == name })
}

func (c call) updatePool(in nodePoolUpdate) (nodePool, error) {
	if in.Spec == nil {
		return nodePool{}, refuse(codeInvalid, "spec is required")
	}
	p, u := c.pool, in.Spec
	old := spec(p)
	s := world.Clone(old)
	c.editSpec(&s, u)
	c.editTemplate(&s.NodeTemplate, u.NodeTemplate)
	group := s.NodeManagement.ServerGroupReference
	err := world.First(
		c.checkName(in.Metadata.Name), checkCount(u.InitialNodeCount), editPlacement(&s, u.NodeTemplate),
		world.Require(group == "" || group == old.NodeManagement.ServerGroupReference || len(p.Nodes) == 0,
			"a server group can be bound only while the node pool is empty"),
		c.complete(&s, &old), checkMetadata(&s.NodeTemplate),
	)
	if err != nil {
		return nodePool{}, err
	}
	if s.NodeTemplate.Flavor == "" {
		c.dropGroup(p, world.DefaultGroup)
	}
	c.storeGroups(p, old.ExtensionScaleGroups, s.ExtensionScaleGroups)
	store(p, in.Metadata.Name, s)
	if !u.IgnoreInitialNodeCount || c.cluster.OlderBuild { // A count that was left out is zero.
		p.Resize(u.InitialNodeCount, world.CauseScaleIn)
	}
	p.Refresh(s.LabelPolicyOnExistingNodes == refresh, s.TaintPolicyOnExistingNodes == refresh, s.UserTagsPolicyOnExistingNodes == refresh)
	c.settle(p)
	return c.renderPool(p), nil
}

// settle makes p act on a write after a moment.
func (c call) settle(p *world.Pool) {
	if p != nil && p.State == world.PoolNormal {
		c.Transit(p, world.PoolUpdating)
	}
}

func replace[T any](dst *[]T, src []T) {
	if src != nil {
		*dst = src
	}
}

func (c call) editSpec(s *nodePoolSpec, u *nodePoolSpecUpdate) {
	s.Autoscaling = u.Autoscaling // What is left out here is reset.
	if c.Clears() || len(u.CustomSecurityGroups) > 0 {
		replace(&s.CustomSecurityGroups, u.CustomSecurityGroups)
	}
	replace(&s.ExtensionScaleGroups, u.ExtensionScaleGroups)
	world.Set(&s.NodeManagement, u.NodeManagementUpdate)
	s.RepairPolicy = cmp.Or(u.RepairPolicy, s.RepairPolicy)
	s.LabelPolicyOnExistingNodes = cmp.Or(u.LabelPolicyOnExistingNodes, s.LabelPolicyOnExistingNodes)
	s.TaintPolicyOnExistingNodes = cmp.Or(u.TaintPolicyOnExistingNodes, s.TaintPolicyOnExistingNodes)
	s.UserTagsPolicyOnExistingNodes = cmp.Or(u.UserTagsPolicyOnExistingNodes, s.UserTagsPolicyOnExistingNodes)
}

func (c call) editTemplate(t *nodeTemplate, u nodeSpecUpdate) {
	if c.Alternate { // Older builds lose what a request leaves out.
		t.K8sTags, t.Taints, t.UserTags = nil, nil, nil
	}
	if u.K8sTags != nil {
		t.K8sTags = u.K8sTags
	}
	replace(&t.Taints, u.Taints)
	replace(&t.UserTags, u.UserTags)
	replace(&t.DataVolumes, u.DataVolumesUpdate)
	replace(&t.InitializedConditions, u.InitializedConditions)
	t.OS = cmp.Or(world.Value(u.OS), t.OS)
	t.RootVolume, t.Storage = cmp.Or(u.RootVolumeUpdate, t.RootVolume), cmp.Or(u.Storage, t.Storage)
	t.Runtime, t.NodeNameTemplate = cmp.Or(u.Runtime, t.Runtime), cmp.Or(u.NodeNameTemplate, t.NodeNameTemplate)
	world.Set(&t.NodeNicSpec, u.NodeNicSpecUpdate)
	world.Set(&t.PublicIP, u.PublicIP)
	world.Set(&t.ServerEnterpriseProjectID, u.ServerEnterpriseProjectID)
	world.Set(&t.WaitPostInstallFinish, u.WaitPostInstallFinish)
	// An empty value keeps the hardening, and only "null" ends it.
	u.ExtendParam.SecurityReinforcementType = new(cmp.Or(
		world.Value(u.ExtendParam.SecurityReinforcementType), world.Value(u.SecurityReinforcementType), t.ExtendParam.SecurityReinforcementType))
	for _, text := range []**string{&u.ExtendParam.PreInstall, &u.ExtendParam.PostInstall, &u.ExtendParam.NodeImageID, &u.ExtendParam.AgencyName} {
		if !c.Clears() && world.Value(*text) == "" {
			*text = nil
		}
	}
	world.Overlay(&t.ExtendParam, u.ExtendParam)
	if u.Login != nil {
		editLogin(&t.Login, *u.Login)
	}
}

// editLogin keeps the other kind of login unless told to remove it, which the check then refuses.
func editLogin(l *login, u login) {
	if u.RemoveSSHKey {
		l.SSHKey = ""
	}
	if u.RemoveUserPassword {
		l.UserPassword = userPassword{}
	}
	l.SSHKey = cmp.Or(u.SSHKey, l.SSHKey)
	if u.UserPassword.Password != "" {
		l.UserPassword = u.UserPassword
	}
}

// editPlacement handles flavor and az, which cannot change. Sending both empty drops the default scale group.
func editPlacement(s *nodePoolSpec, u nodeSpecUpdate) error {
	t := &s.NodeTemplate
	if u.Flavor != nil && u.AZ != nil && *u.Flavor+*u.AZ == "" && len(s.ExtensionScaleGroups) > 0 {
		for i := range s.ExtensionScaleGroups {
			g := &s.ExtensionScaleGroups[i].Spec
			g.AZ = cmp.Or(g.AZ, t.AZ)
		}
		t.Flavor, t.AZ = "", ""
		return nil
	}
	return world.Require(cmp.Or(world.Value(u.Flavor), t.Flavor) == t.Flavor && cmp.Or(world.Value(u.AZ), t.AZ) == t.AZ,
		"the flavor and az of a node pool cannot be changed")
}

// scalePool ignores the autoscaling bounds. The count is the pool's; the named groups take the difference.
func (c call) scalePool(in scaleNodePoolRequestBody) (noBody, error) {
	p, count := c.pool, in.Spec.DesiredNodeCount
	err := world.First(
		checkKind(in.Kind, in.APIVersion, "NodePool"), checkCount(count),
		world.Require(len(in.Spec.ScaleGroups) > 0, "scaleGroups is required"),
		world.AllOf("scaleGroups", in.Spec.ScaleGroups, world.Map(p.Groups, func(g *world.Group) string { return g.Name })...),
		world.OneOf("scalableChecking", in.Spec.Options.ScalableChecking, "", "instant", "async"),
		world.OneOf("scalePolicy", in.Spec.Options.ScalePolicy, "", "Random", "AZBalance"),
	)
	if err != nil {
		return noBody{}, err
	}
	groups := world.Map(in.Spec.ScaleGroups, p.Group)
	change := count - p.Desired()
	if c.Alternate { // The count is that of the named groups.
		change = count
		for _, g := range groups {
			change -= g.Desired
		}
	}
	switch {
	case change == 0:
		return noBody{}, refuse(codeInvalid, "No scale task needed with desired node count %d", count)
	case change < 0 && (len(groups) > 1 || groups[0].Desired+change < 0):
		return noBody{}, refuse(codeInvalid, "a scale-in must name one scale group, which has enough nodes")
	case change < 0:
		groups[0].Resize(groups[0].Desired+change, world.CauseScaleIn)
	}
	for range change {
		g := groups[len(groups)-1] // Random promises no spread, so it gives none.
		if in.Spec.Options.ScalePolicy == "AZBalance" {
			g = slices.MinFunc(groups, func(a, b *world.Group) int { return wantedInZoneOf(p, a) - wantedInZoneOf(p, b) })
		}
		g.Resize(g.Desired+1, world.CauseScaleIn)
	}
	c.settle(p)
	return noBody{}, nil
}

// wantedInZoneOf counts the nodes that the pool wants in the group's zone.
func wantedInZoneOf(p *world.Pool, group *world.Group) (count int) {
	s := &templateOf(p).Spec
	zone := func(g *world.Group) string {
		return cmp.Or(scaleGroup(s.ExtensionScaleGroups, g.Name).Spec.AZ, s.NodeTemplate.AZ)
	}
	for _, g := range p.Groups {
		if zone(g) == zone(group) {
			count += g.Desired
		}
	}
	return count
}

func (c call) deletePool() (nodePool, error) {
	for _, n := range c.pool.Nodes {
		if err := checkDeletable(n); err != nil {
			return nodePool{}, err
		}
	}
	c.DeletePool(c.pool, world.CausePoolDeleted, false)
	out := c.renderPool(c.pool)
	out.Status.JobID = newID(c.World, jobIDs)
	return out, nil
}

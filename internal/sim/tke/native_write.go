package tke

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/nodepools/provider-nodepool/internal/sim/world"
)

func (c call) createNativePool(in createNodePoolRequest) (out createClusterNodePoolResponse, err error) {
	cl, err := c.cluster(in.ClusterID, "ResourceNotFound")
	if err := world.First(err, coded(badParameter, world.Require(in.Type == typeNative && in.Native != nil, "Type must be Native, with Native set"))); err != nil {
		return out, err
	}
	n := in.Native
	t := &nativeTemplate{w: c.World, nativeSettings: nativeSettings{
		DeletionProtection: in.DeletionProtection, Unschedulable: in.Unschedulable, DeletePolicy: "Newest",
		GPUConfigs: n.GPUConfigs, QGPUEnable: n.QGPUEnable, AutomationService: n.AutomationService,
	}}
	world.Overlay(&t.Native, n)
	t.Native.Replicas, t.Native.EnableAutoscaling = 0, false
	p := &world.Pool{Cluster: cl, Template: t, PoolSettings: world.PoolSettings{
		Name: in.Name, Autoscaling: n.EnableAutoscaling, Min: n.Scaling.MinReplicas, Max: n.Scaling.MaxReplicas,
		Password: n.Password, OS: OS, Runtime: "containerd",
	}}
	err = coded(badParameter,
		checkDNS(cl, in.SkipValidateOptions), c.checkTypes(n.InstanceTypes),
		world.Require(n.DataDisks == nil || len(n.DataDisks) > 0, "DataDisks must not be an empty list"),
		world.Require(len(n.KeyIDs) == 0 || n.Password == "", "Native takes only one of KeyIds and Password"),
		setNativeMetadata(&p.PoolSettings, &t.nativeSettings, in.Labels, in.Taints, in.Tags, in.Annotations),
		completeNative(&t.nativeSettings, p.PoolSettings, n.Replicas))
	if err != nil {
		return out, err
	}
	return c.addTypedPool(p, n.Replicas), nil
}

func (c call) addTypedPool(p *world.Pool, size int) createClusterNodePoolResponse {
	p.ID = fmt.Sprintf("%s%08d", poolPrefix, c.Next("np"))
	c.AddPool(p, size)
	return createClusterNodePoolResponse{NodePoolID: p.ID}
}

func setNativeMetadata(pool *world.PoolSettings, s *nativeSettings, labels []label, taints []taint, groups []tagSpecification, annotations []annotationValue) error {
	var tags []tag
	for _, group := range groups {
		if err := world.OneOf("Tags.ResourceType", group.ResourceType, "machine"); err != nil {
			return err
		}
		tags = append(tags, group.Tags...)
	}
	r := record{Annotations: s.Annotations}
	err := setMetadata(pool, &r, labels, taints, tags, annotations)
	s.Annotations = r.Annotations
	return err
}

// idleOfType finds a pool of the given type that is ready for a write.
func (c call) idleOfType(clusterID, id, poolType string) (*world.Pool, error) {
	p, err := c.poolOfType(clusterID, id, poolType, poolGone)
	if err == nil && p.State != world.PoolNormal {
		return nil, refuse(poolBusy, "the node pool %s is %s", id, p.State)
	}
	return p, err
}

func (c call) modifyNativePool(in modifyNodePoolRequest) error {
	p, err := c.idleOfType(in.ClusterID, in.NodePoolID, typeNative)
	if err != nil {
		return err
	}
	t, n := p.Template.(*nativeTemplate), world.Value(in.Native)
	pool, s, size := p.PoolSettings, world.Clone(t.nativeSettings), p.Desired()
	world.Set(&pool.Name, in.Name)
	world.Set(&pool.Autoscaling, n.EnableAutoscaling)
	world.Set(&pool.Password, n.Password)
	world.Set(&size, n.Replicas)
	world.Set(&s.DeletionProtection, in.DeletionProtection)
	world.Set(&s.Unschedulable, in.Unschedulable)
	if n.Scaling != nil {
		pool.Min, pool.Max = n.Scaling.MinReplicas, n.Scaling.MaxReplicas
	}
	if !c.Clears() && len(in.Annotations) == 0 {
		in.Annotations = nil
	}
	c.editNative(&s, n)
	err = coded(badParameter,
		checkManualCount(pool.Autoscaling && size != p.Desired()),
		world.OneOf("UpdateMachineManagement", n.UpdateMachineManagement, "", "enable", "disable"),
		setNativeMetadata(&pool, &s, in.Labels, in.Taints, in.Tags, in.Annotations), completeNative(&s, pool, size))
	if err != nil {
		return err
	}
	p.PoolSettings, t.nativeSettings = pool, s
	p.Resize(size, world.CauseScaleIn)
	p.Refresh(n.UpdateExistedNode, n.UpdateExistedNode, false)
	c.Transit(p, world.PoolUpdating)
	return nil
}

// editNative replaces each member that is given whole, lists and objects alike.
func (c call) editNative(s *nativeSettings, in updateNativeParam) {
	n := &s.Native
	world.Set(&n.Scaling, in.Scaling)
	world.Set(&n.AutoRepair, in.AutoRepair)
	world.Set(&n.Management, in.Management)
	world.Set(&n.Lifecycle, in.Lifecycle)
	world.Set(&n.HealthCheckPolicyName, in.HealthCheckPolicyName)
	world.Set(&n.HostNamePattern, in.HostNamePattern)
	world.Set(&s.DeletePolicy, in.DeletePolicy)
	world.Set(&s.AutomationService, in.AutomationService)
	s.UpdateMachineManagement = cmp.Or(in.UpdateMachineManagement, s.UpdateMachineManagement)
	n.UpgradeSettings, n.InstanceChargePrepaid = cmp.Or(in.UpgradeSettings, n.UpgradeSettings), cmp.Or(in.InstanceChargePrepaid, n.InstanceChargePrepaid)
	replace(&n.SubnetIDs, in.SubnetIDs, true)
	replace(&n.SecurityGroupIDs, in.SecurityGroupIDs, true)
	replace(&n.KeyIDs, in.KeyIDs, true)
	replace(&n.DataDisks, in.DataDisks, c.Clears())
	replace(&n.KubeletArgs, in.KubeletArgs, c.Clears())
	replace(&s.GPUConfigs, in.GPUConfigs, c.Clears())
	// The definition has these, but Tencent's own Terraform provider makes a new pool for each.
	if c.Alternate {
		world.Set(&n.SystemDisk, in.SystemDisk)
		world.Set(&n.InstanceChargeType, in.InstanceChargeType)
		world.Set(&n.RuntimeRootDir, in.RuntimeRootDir)
		replace(&n.InstanceTypes, in.InstanceTypes, false)
	}
}

// replace stores a list that the request gave, and an empty one only if that clears.
func replace[T any](dst *[]T, src []T, clears bool) {
	if len(src) > 0 || src != nil && clears {
		*dst = src
	}
}

func (c call) scaleNativePool(in scaleNodePoolRequest) error {
	p, err := c.idleOfType(in.ClusterID, in.NodePoolID, typeNative)
	if err != nil {
		return err
	}
	if err := checkManualCount(p.Autoscaling); err != nil {
		return err
	}
	return c.resize(p, in.Replicas)
}

func checkManualCount(autoscaled bool) error {
	return coded(badParameter, world.Require(!autoscaled, "the desired count cannot be set while autoscaling is on"))
}

func (c call) deleteNativePool(in deleteNodePoolRequest) error {
	p, err := c.idleOfType(in.ClusterID, in.NodePoolID, typeNative)
	if err != nil {
		return err
	}
	return c.deleteUnlessProtected(p, p.Template.(*nativeTemplate).DeletionProtection)
}

// deleteUnlessProtected heeds the protection only in the alternate world: the real API may not.
func (c call) deleteUnlessProtected(p *world.Pool, protected bool) error {
	if protected && c.Alternate {
		return refuse("UnsupportedOperation", "the node pool %s has deletion protection", p.ID)
	}
	c.DeletePool(p, world.CausePoolDeleted, false)
	return nil
}

// deleteMachines applies to all of the machines or to none. Without
// EnableScaleDown their pools replace them.
func (c call) deleteMachines(in deleteClusterMachinesRequest) error {
	cl, err := c.cluster(in.ClusterID, "ResourceNotFound")
	if err != nil {
		return err
	}
	nodes := world.Where(cl.Nodes, func(n *world.Node) bool {
		name := n.CloudLabels[machineLabel]
		return name != "" && n.State != world.NodeDeleting && slices.Contains(in.MachineNames, name)
	})
	keep := in.InstanceDeleteMode == "retain"
	faults := []error{
		world.OneOf("InstanceDeleteMode", in.InstanceDeleteMode, "retain", "terminate"),
		world.Between("the number of MachineNames", len(in.MachineNames), 1, maxIDs),
		world.Require(len(nodes) == len(in.MachineNames), "%q are not all machines of the cluster", in.MachineNames),
	}
	leaving := map[string]int{}
	for _, n := range nodes {
		p, err := c.idleOfType(cl.ID, n.PoolID, typeNative)
		if err != nil {
			return err
		}
		leaving[p.ID]++
		faults = append(faults, world.Require(keep || n.Billing != world.Prepaid, "terminate is only for machines that are paid by the hour"))
		if in.EnableScaleDown {
			faults = append(faults, checkSize(p.Min, p.Desired()-leaving[p.ID], p.Max))
		}
	}
	if err := coded(badParameter, faults...); err != nil {
		return err
	}
	for _, n := range nodes {
		if in.EnableScaleDown {
			c.Uncount(n)
		}
		c.RemoveNode(n, world.CauseRequested, keep)
	}
	for _, n := range nodes {
		c.Converge(c.Pools[n.PoolID])
	}
	return nil
}

// addNativePool makes a console's native pool, which is of the default machine type.
func (c call) addNativePool(cl *world.Cluster, spec world.ConsolePool) (createClusterNodePoolResponse, error) {
	keys := one(KeyPair)
	if spec.Unmodelled {
		keys = append(keys, KeyPair2)
	}
	return c.createNativePool(createNodePoolRequest{
		ClusterID: cl.ID, Name: spec.Name, Type: typeNative,
		Labels: wireLabels(spec.Labels), Taints: wireTaints(spec.Taints), Tags: []tagSpecification{{"machine", wireTags(spec.Tags)}},
		Native: &createNativeParam{
			Scaling: &machineSetScaling{MinReplicas: spec.Min, MaxReplicas: cmp.Or(spec.Max, spec.Size)}, Replicas: spec.Size, EnableAutoscaling: spec.Max > 0,
			SubnetIDs: one(Subnet), SecurityGroupIDs: one(SecurityGroup), KeyIDs: keys,
			InstanceTypes: one(SmallType), InstanceChargeType: hourly, SystemDisk: &nativeSystemDisk{DiskType: "CLOUD_PREMIUM", DiskSize: 50},
		},
	})
}

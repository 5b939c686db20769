package tke

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/nodepools/provider-nodepool/internal/sim/world"
)

const defaultPodsPerNode = 64

// ClusterID returns the id of the nth cluster.
func ClusterID(n int) string { return fmt.Sprintf("cls-%08d", n) }

// AddCluster implements world.Service.
func (s *Service) AddCluster(c *world.Cluster) {
	c.ID, c.Region, c.Version = ClusterID(s.w.Next("cls")), cmp.Or(c.Region, Region), cmp.Or(c.Version, "1.30.0")
	c.Autoscaler, s.w.Clusters[c.ID] = newAutoscaler(), c
}

func (c call) sees(cl *world.Cluster) bool {
	return cl != nil && cl.Cloud == world.Tencent && cl.Account == c.key.Account && cl.Region == c.region
}

// cluster finds one of the caller's clusters. Actions differ in the prefix of their not-found code.
func (c call) cluster(id, codePrefix string) (*world.Cluster, error) {
	if cl := c.Clusters[id]; c.sees(cl) {
		return cl, nil
	}
	return nil, refuse(codePrefix+".ClusterNotFound", "the cluster %q is not found", id)
}

// clusters returns the caller's clusters with the given ids, or all of them for no ids.
func (c call) clusters(ids []string) []*world.Cluster {
	if len(ids) == 0 {
		ids = slices.Collect(maps.Keys(c.Clusters))
	}
	return world.Where(world.Map(distinct(ids), func(id string) *world.Cluster { return c.Clusters[id] }), c.sees)
}

func (c call) describeClusters(in describeClustersRequest) (out describeClustersResponse, err error) {
	const status, kind = "Running", "MANAGED_CLUSTER"
	out.Clusters, out.TotalCount, err = page(c, c.clusters(in.ClusterIDs), query{in.Filters, in.Offset, in.Limit}, fields[*world.Cluster]{
		"ClusterName":   func(cl *world.Cluster) []string { return one(cl.ID) },
		"ClusterType":   func(*world.Cluster) []string { return one(kind) },
		"ClusterStatus": func(*world.Cluster) []string { return one(status) },
		"vpc-id":        func(*world.Cluster) []string { return one(VPC) },
	}, func(cl *world.Cluster) cluster {
		runtime := runtimesFor(cl.Version)[0]
		property := fmt.Sprintf(`{"NodeNameType":"lan-ip","NetworkType":"GR","EnableCustomizedPodCIDR":%t}`, cl.CustomPodCIDR)
		return cluster{
			ClusterID: cl.ID, ClusterName: cl.ID, ClusterStatus: status, ClusterType: kind, ClusterVersion: cl.Version,
			ClusterOS: OS, ClusterNodeNum: len(cl.Nodes), Property: property,
			ContainerRuntime: runtime.RuntimeType, RuntimeVersion: runtime.DefaultVersion,
			ClusterNetworkSettings: &clusterNetworkSettings{VpcID: VPC, ClusterCIDR: "172.16.0.0/16", MaxNodePodNum: defaultPodsPerNode},
		}
	})
	return out, err
}

// AddPool implements world.Service.
func (s *Service) AddPool(cl *world.Cluster, spec world.ConsolePool) (*world.Pool, error) {
	group := createAutoScalingGroupRequest{
		MinSize: spec.Min, MaxSize: cmp.Or(spec.Max, spec.Size), DesiredCapacity: &spec.Size, VpcID: VPC, SubnetIDs: one(Subnet),
	}
	launch := createLaunchConfigurationRequest{
		InstanceType: SmallType, InstanceChargeType: hourly, SecurityGroupIDs: one(SecurityGroup),
		SystemDisk: &systemDisk{}, InternetAccessible: &internetAccessible{}, LoginSettings: &loginSettings{KeyIDs: one(KeyPair)},
	}
	if spec.Password {
		launch.LoginSettings = &loginSettings{Password: "Console@123"}
	}
	if spec.KeptDisk {
		launch.DataDisks = []dataDisk{{DiskSize: new(100), DeleteWithInstance: new(false)}}
	}
	if spec.Unmodelled {
		launch.DisasterRecoverGroupIDs, group.Ipv6AddressCount = one("ps-00000001"), 1
	}
	c := call{World: s.w, key: world.Key{Account: cl.Account}, region: cl.Region}
	if spec.Type != "" {
		return c.addTypedConsolePool(cl, spec)
	}
	if spec.Parked > 0 {
		group.ServiceSettings = &serviceSettings{ScalingMode: new("WAKE_UP_STOPPED_SCALING")}
	}
	p, err := c.newPool(cl, createClusterNodePoolRequest{
		Name: spec.Name, EnableAutoscale: spec.Max > 0, InstanceAdvancedSettings: &instanceAdvancedSettings{},
		Labels: wireLabels(spec.Labels), Taints: wireTaints(spec.Taints), Tags: wireTags(spec.Tags),
	}, group, launch)
	if err == nil {
		templateOf(p).parked = spec.Parked
	}
	return p, err
}

// checkDNS is the check of the VPC's resolvers that comes before a pool is made.
func checkDNS(cl *world.Cluster, skipped []string) error {
	const name = "VpcDnsCheck"
	return coded(badParameter, world.AllOf("SkipValidateOptions", skipped, name),
		world.Require(!cl.BadDNS || slices.Contains(skipped, name), "the VPC fails %s", name))
}

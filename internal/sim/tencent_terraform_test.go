package sim_test

import (
	"testing"
	"time"

	"github.com/nodepools/provider-nodepool/internal/sim"
)

// These are the calls and members that Tencent's Terraform provider needs beyond those that the adapter does.
func TestTencentServesItsTerraformProvider(t *testing.T) {
	const cluster = `"ClusterId":"` + sim.TencentCluster + `"`
	scenario(t, "Regular", sim.Options{}, func(_ *testing.T, u user) {
		pool := cluster + `,"NodePoolId":"` + u.AddPool(sim.TencentCluster, sim.ConsolePool{Name: "web", Size: 1}) + `"`
		u.tencent("tke", "DescribeClusters", `{}`).has("Clusters.0.ProjectId", "0", "Clusters.0.ClusterNetworkSettings.Ipvs", "false")
		u.tencent("tke", "ModifyNodePoolInstanceTypes", `{`+pool+`,"InstanceTypes":["S5.MEDIUM4","SA2.MEDIUM4"]}`).ok()
		u.tencent("tke", "ModifyClusterNodePool", `{`+pool+`,"Name":"api"}`).ok()
	})
	// The contract check has no definitions of these two services.
	misuse(t, "SecurityAgent", func(_ *testing.T, u user) {
		u.AddPool(sim.TencentCluster, sim.ConsolePool{Name: "web", Size: 1})
		server := u.tencent("cvm", "DescribeInstances", `{}`).ok()
		invoke := func(id string) result {
			return u.tencent("tat", "InvokeCommand", `{"CommandId":"cmd-1","InstanceIds":["`+id+`"],"Parameters":"{}","Timeout":60}`)
		}
		invoke(server.at("InstanceSet.0.InstanceId")).ok()
		invoke("ins-gone").is("ResourceNotFound.InstanceNotFound")
		u.tencent("cwp", "DeleteMachine", `{"Uuid":"`+server.at("InstanceSet.0.Uuid")+`"}`).ok()
		u.tencent("cwp", "DeleteMachine", `{"Uuid":"gone"}`).is("ResourceNotFound")
	})
	scenario(t, "Native", sim.Options{}, func(_ *testing.T, u user) {
		u.AddPool(sim.TencentCluster, sim.ConsolePool{Name: "other", Type: "Native", Size: 1})
		id := u.AddPool(sim.TencentCluster, sim.ConsolePool{Name: "web", Type: "Native", Size: 2})
		u.tencent("tke@2022-05-01", "DescribeClusterMachines", `{`+cluster+`,"Filters":[{"Name":"NodePoolsId","Values":["`+id+`"]}]}`).
			has("TotalCount", "2", "Machines.0.MachineState", "Running")
		u.tencent("tke@2022-05-01", "DescribeNodePools", `{`+cluster+`}`).has("NodePools.0.Tags.0.ResourceType", "cluster", "NodePools.0.Tags.1", "")
	})
	scenario(t, "Virtual", sim.Options{Alternate: true}, func(_ *testing.T, u user) {
		id := u.tencent("tke", "CreateClusterVirtualNodePool", `{`+cluster+`,"Name":"web","SecurityGroupIds":["`+sim.TencentSecurityGroup+`"],
			"VirtualNodes":[{"DisplayName":"a","SubnetId":"`+sim.TencentSubnet+`"}]}`).ok().at("NodePoolId")
		time.Sleep(settled)
		u.tencent("tke", "DescribeClusterVirtualNode", `{`+cluster+`}`).has("Nodes.0.SubnetId", sim.TencentSubnet)
		u.tencent("tke", "DeleteClusterVirtualNodePool", `{`+cluster+`,"NodePoolIds":["`+id+`"]}`).ok()
		time.Sleep(settled)
		u.tencent("tke", "DescribeClusterVirtualNodePools", `{`+cluster+`}`).has("NodePoolSet", "[]")
	})
}

package sim_test

import (
	"testing"
	"time"

	"github.com/nodepools/provider-nodepool/internal/sim"
)

const (
	tkeAttach = `{"ClusterId":"cls-00000001","InstanceIds":["ins-spare001","ins-spare002","ins-spare003"],"Tags":[{"Key":"k","Value":"v"}]}`
	cceServer = "66666666-6666-4666-8666-000000000001"
	cceAttach = `{"kind":"List","apiVersion":"v3","nodeList":[{"serverID":"` + cceServer + `","spec":{"os":"EulerOS 2.9","login":{"sshKey":"kp"}}}]}`
)

func TestAttaching(t *testing.T) {
	scenario(t, "TKEAnswersForEachServerAndReinstallsAgain", sim.Options{}, func(t *testing.T, u user) {
		u.EditServer("ins-spare002", func(s *sim.ServerSpec) { s.Outcome = sim.AttachFails })
		u.EditServer("ins-spare003", func(s *sim.ServerSpec) { s.Outcome = sim.AttachTimesOut })
		for range 2 {
			u.tencent("tke", "AddExistedInstances", tkeAttach).ok().
				has("SuccInstanceIds.0", "ins-spare001", "FailedInstanceIds.0", "ins-spare002", "TimeoutInstanceIds.0", "ins-spare003")
		}
		equal(t, "nodes", len(u.Nodes(sim.TencentCluster)), 2)
		for id, tags := range map[string]int{"ins-spare001": 1, "ins-spare002": 0, "ins-spare003": 1} {
			equal(t, "erasures and tags of "+id, []int{u.Server(id).Erasures, len(u.Server(id).Tags)}, []int{2, tags})
		}
	})
	scenario(t, "CCEReinstallsAgainAndOnRemoval", sim.Options{}, func(t *testing.T, u user) {
		u.huawei("POST", cceCluster+"/nodes/add", cceAttach).ok()
		u.huawei("POST", cceCluster+"/nodes/add", cceAttach).ok()
		remove := `{"kind":"RemoveNodesTask","apiVersion":"v3","spec":{"login":{"sshKey":"kp"},"nodes":[{"uid":"` + u.Server(cceServer).NodeID + `"}]}}`
		u.huawei("PUT", cceCluster+"/nodes/operation/remove", remove).is("CCE.01403006")
		time.Sleep(time.Second)
		u.huawei("PUT", cceCluster+"/nodes/operation/remove", remove).ok()
		time.Sleep(time.Second)
		s := u.Server(cceServer)
		equal(t, "erasures, node and destruction", []any{s.Erasures, s.NodeID, s.Destroyed}, []any{3, "", false})
	})
}

func TestAnAutoscalerWriteResetsWhatItLeavesOut(t *testing.T) {
	scenario(t, "TKE", sim.Options{}, func(_ *testing.T, u user) {
		for _, option := range []string{`"IsScaleDownEnabled":true`, `"ScaleDownDelay":5`} {
			u.tencent("tke", "ModifyClusterAsGroupOptionAttribute", `{"ClusterId":"cls-00000001","ClusterAsGroupOption":{`+option+`}}`).ok()
		}
		u.tencent("tke", "DescribeClusterAsGroupOption", `{"ClusterId":"cls-00000001"}`).
			has("ClusterAsGroupOption.IsScaleDownEnabled", "false", "ClusterAsGroupOption.ScaleDownDelay", "5")
	})
	scenario(t, "CCE", sim.Options{}, func(_ *testing.T, u user) {
		path := "/api/v3/addons/" + u.huawei("GET", "/api/v3/addons?cluster_id="+sim.HuaweiCluster, "").at("items.1.metadata.uid")
		update := func(option string) result {
			return u.huawei("PUT", path, `{"kind":"Addon","apiVersion":"v3","metadata":{"annotations":{"addon.upgrade/type":"upgrade"}},"spec":{"clusterID":"`+
				sim.HuaweiCluster+`","addonTemplateName":"autoscaler","version":"1.30.9","values":{"basic":{"image_version":"1.30.9"},"custom":{"cluster_id":"`+
				sim.HuaweiCluster+`","tenant_id":"`+sim.HuaweiProject+`",`+option+`}}}}`)
		}
		update(`"scaleDownEnabled":true`).ok()
		update(`"maxNodesTotal":5`).is("CCE.01409002")
		time.Sleep(time.Second)
		update(`"maxNodesTotal":5`).ok().has("spec.values.custom.scaleDownEnabled", "false", "spec.values.flavor.name", "Single")
	})
}

package sim_test

import (
	"testing"
	"time"

	"github.com/huaweicloud/huaweicloud-sdk-go-v3/core"
	"github.com/huaweicloud/huaweicloud-sdk-go-v3/core/auth/basic"
	"github.com/huaweicloud/huaweicloud-sdk-go-v3/core/config"
	cce "github.com/huaweicloud/huaweicloud-sdk-go-v3/services/cce/v3"
	"github.com/huaweicloud/huaweicloud-sdk-go-v3/services/cce/v3/model"

	"github.com/nodepools/provider-nodepool/internal/sim"
)

const (
	cceCluster = "/api/v3/projects/" + sim.HuaweiProject + "/clusters/" + sim.HuaweiCluster
	ccePool    = "00000000-0000-4000-8000-000000000001"
	ccePath    = cceCluster + "/nodepools/" + ccePool
	cceCreate  = `{"kind":"NodePool","apiVersion":"v3","metadata":{"name":"web"},"spec":{"type":"vm","initialNodeCount":2,` +
		`"nodeTemplate":{"flavor":"s6.large.2","az":"cn-north-4a","os":"EulerOS 2.9","login":{"sshKey":"kp"},"k8sTags":{"team":"a"},` +
		`"rootVolume":{"volumetype":"SAS","size":50},"dataVolumes":[{"volumetype":"SSD","size":100}]}}}`
	cceStorage = `"storage":{"storageSelectors":[{"name":"cceUse","storageType":"evs","matchLabels":{"size":"100","count":"1"}}],"storageGroups":` +
		`[{"name":"vgpaas","cceManaged":true,"selectorNames":["cceUse"],"virtualSpaces":[{"name":"runtime","size":"90%"},{"name":"kubernetes","size":"10%"}]}]}`
	cceGroups = `"extensionScaleGroups":[{"metadata":{"name":"b"},"spec":{"flavor":"c7.large.2"}}]`
	// cceHash is the base64 of a SHA-512 crypt hash.
	cceHash = "JDYkMDEyMzQ1Njc4OWFiY2RlZiRVTmxvTS5LU0I2TWVsOE1VTXVTbXYyZ2hMQmp0N0FBYllTT2ovc3ljc0V3bDBLdnFPeGhPOUwuMmFlUTNJS09QZng2YVQvbk5qck1CSW5ZbGYwOHFiMA=="
	invalid = "CCE.01400001"
)

func inSpec(members string) []string     { return []string{`"type"`, members + `,"type"`} }
func inTemplate(members string) []string { return []string{`"login"`, members + `,"login"`} }

func (u user) createCCE(pairs ...string) result {
	u.t.Helper()
	return u.huawei("POST", cceCluster+"/nodepools", edited(u.t, cceCreate, pairs...))
}

func (u user) readyCCE(pairs ...string) {
	u.t.Helper()
	u.createCCE(pairs...).has("metadata.uid", ccePool)
	time.Sleep(settled)
}

func (u user) putCCE(members string) result {
	u.t.Helper()
	return u.huawei("PUT", ccePath, `{"metadata":{"name":"web"},"spec":{"ignoreInitialNodeCount":true,`+members+`}}`)
}

func (u user) scaleCCE(members string) result {
	u.t.Helper()
	return u.huawei("POST", ccePath+"/operation/scale", `{"kind":"NodePool","apiVersion":"v3","spec":{`+members+`}}`)
}

func TestHuaweiRefusesCreate(t *testing.T) {
	layout := func(old, replacement string) []string { return inTemplate(edited(t, cceStorage, old, replacement)) }
	cases := map[string]struct {
		edit []string
		code string
	}{
		"UnderscoreInName":    {[]string{"web", "web_pool"}, invalid},
		"WrongType":           {[]string{`"size":50`, `"size":"50"`}, invalid},
		"NoOS":                {[]string{"EulerOS 2.9", ""}, invalid},
		"UnknownOS":           {[]string{"EulerOS 2.9", "DOS 6"}, "CCE.01400018"},
		"UnknownFlavor":       {[]string{"s6.large.2", "s9.huge"}, "CCE.01400016"},
		"FlavorUnfitForTurbo": {[]string{"s6.large.2", "t6.large.2"}, "CCE.01400025"},
		"UnknownZone":         {[]string{"4a", "4z"}, invalid},
		"UnknownSubnet":       {inTemplate(`"nodeNicSpec":{"primaryNic":{"subnetId":"x"}}`), "CCE.01400002"},
		"UnhashedPassword":    {[]string{`"sshKey":"kp"`, `"userPassword":{"password":"Passw0rd"}`}, invalid},
		"KeyAndPassword":      {[]string{`"sshKey"`, `"userPassword":{"password":"` + cceHash + `"},"sshKey"`}, invalid},
		"NoDataVolume":        {[]string{`{"volumetype":"SSD","size":100}`, ""}, invalid},
		"SmallDiskNoStorage":  {[]string{`"size":100`, `"size":50`}, invalid},
		"IOPSOnPlainDisk":     {[]string{`"size":100`, `"size":100,"iops":3000`}, invalid},
		"SelectorMatchesNone": {layout(`"size":"100"`, `"size":"200"`), invalid},
		"MisspelledGroup":     {layout("vgpaas", "vgpass"), invalid},
		"SpacesOver100":       {layout("10%", "11%"), invalid},
		"StripedSingleDisk":   {layout(`"90%"`, `"90%","runtimeConfig":{"lvType":"striped"}`), invalid},
		"ReservedTag":         {inTemplate(`"userTags":[{"key":"CCE-x","value":"y"}]`), invalid},
		"PlainScript":         {inTemplate(`"extendParam":{"alpha.cce/preInstall":"echo hi"}`), invalid},
		"PrepaidNoPeriod":     {inTemplate(`"billingMode":1`), invalid},
		"MinAboveMax":         {inSpec(`"autoscaling":{"enable":true,"minNodeCount":3,"maxNodeCount":2}`), invalid},
		"RandomWithGroups":    {append(inSpec(cceGroups), "cn-north-4a", "random"), invalid},
	}
	for name, tc := range cases {
		misuse(t, name, func(t *testing.T, u user) {
			u.createCCE(tc.edit...).is(tc.code)
			equal(t, "pools", len(u.Pools(sim.HuaweiCluster)), 0)
		})
	}
}

func TestHuaweiRefusesUpdate(t *testing.T) {
	for name, members := range map[string]string{
		"NewFlavor":          `"nodeTemplate":{"flavor":"c7.large.2","k8sTags":{}}`,
		"LoginKindNoRemove":  `"nodeTemplate":{"login":{"userPassword":{"password":"` + cceHash + `"}}}`,
		"DisksNoSelectors":   `"nodeTemplate":{"dataVolumesUpdate":[{"volumetype":"SSD","size":200}]}`,
		"ServerGroupNotIdle": `"nodeManagementUpdate":{"serverGroupReference":"g"}`,
	} {
		scenario(t, name, sim.Options{}, func(t *testing.T, u user) {
			u.readyCCE()
			before := string(u.Config(ccePool))
			u.putCCE(members).is(invalid)
			equal(t, "configuration", string(u.Config(ccePool)), before)
		})
	}
}

func TestHuaweiPool(t *testing.T) {
	const nt = "spec.nodeTemplate."
	scenario(t, "Life", sim.Options{}, func(t *testing.T, u user) {
		equal(t, "status", u.createCCE().has("status.phase", "").status, 201)
		u.createCCE().is("CCE.01409001")
		time.Sleep(sim.DefaultTransition)
		u.huawei("GET", ccePath, "").has("status.phase", "Synchronizing", "status.currentNode", "2", "status.activeNode", "")
		u.huawei("DELETE", ccePath, "").is("CCE.01403006")
		time.Sleep(settled)
		u.huawei("DELETE", ccePath, "").has("status.phase", "Deleting")
		u.huawei("DELETE", ccePath, "").is("CCE.01403003")
		time.Sleep(settled)
		equal(t, "second code", u.huawei("GET", ccePath, "").is("CCE.01404001").at("error_code"), "CCE_CM.0003")
		u.huawei("GET", cceCluster+"/nodepools", "").has("items", "[]")
		u.huawei("GET", cceCluster+"/nodepools?showDefaultNodePool=true", "").has("items.0.metadata.uid", "DefaultPool")
	})
	misuse(t, "UnknownKeysAndRoutes", func(_ *testing.T, u user) {
		u.readyCCE(inSpec(`"colour":"red"`)...)
		u.putCCE(`"nodeTemplate":{"rootVolume":{"volumetype":"SAS","size":80}}`).has(nt+"rootVolume.size", "50")
		u.huawei("GET", cceCluster+"/nodepool", "").is("APIGW.0101")
	})
	scenario(t, "ReadsBackLikeCCE", sim.Options{}, func(t *testing.T, u user) {
		u.readyCCE(`"sshKey":"kp"`, `"userPassword":{"password":"`+cceHash+`"}`, "2.9", "2.5", "cn-north-4a", "random",
			`"type"`, `"autoscaling":{"minNodeCount":1,"maxNodeCount":3},"type"`)
		u.huawei("GET", ccePath, "").has(nt+"login", `{"userPassword":{"username":"root"}}`, nt+"os", "EulerOS 2.9", nt+"az", "random",
			nt+"k8sTags", `{"cce.cloud.com/cce-nodepool":"web","team":"a"}`, nt+"userTags.0.key", "CCE-Cluster-ID",
			nt+"extendParam.maxPods", "110", nt+"storage.storageGroups.0.name", "vgpaas", "spec.autoscaling", "{}")
		p := u.pool(ccePool)
		equal(t, "password and zones", []string{p.Password, p.Nodes[0].Zone, p.Nodes[1].Zone}, []string{cceHash, sim.HuaweiZone, sim.HuaweiZone2})
	})
	scenario(t, "UpdateTraps", sim.Options{}, func(t *testing.T, u user) {
		u.readyCCE(inSpec(`"autoscaling":{"enable":true,"maxNodeCount":3}`)...)
		u.putCCE(`"nodeTemplate":{"os":"Ubuntu 22.04"}`).has(nt+"k8sTags.team", "a", "spec.autoscaling", "{}", "spec.initialNodeCount", "2")
		u.huawei("GET", cceCluster+"/nodes", "").has("items.0.status.configurationUpToDate", "false")
		u.putCCE(`"labelPolicyOnExistingNodes":"ignore","nodeTemplate":{"k8sTags":{},"login":{"removeSSHKey":true,"userPassword":{"password":"`+cceHash+`"}}}`).
			has(nt+"k8sTags.team", "", nt+"login.sshKey", "")
		equal(t, "node labels", u.pool(ccePool).Nodes[0].Labels, map[string]string{"team": "a"})
		u.huawei("PUT", ccePath, `{"metadata":{"name":"web"},"spec":{}}`).ok()
		time.Sleep(settled)
		equal(t, "nodes lost to an omitted count", len(u.Removals()), 2)
	})
	scenario(t, "ScaleGroups", sim.Options{}, func(t *testing.T, u user) {
		u.readyCCE(inSpec(cceGroups)...)
		equal(t, "message", u.scaleCCE(`"desiredNodeCount":2,"scaleGroups":["default"]`).is(invalid).at("message"), "No scale task needed with desired node count 2")
		equal(t, "status", u.scaleCCE(`"desiredNodeCount":3,"scaleGroups":["b"]`).ok().status, 202)
		time.Sleep(settled)
		uid := u.huawei("GET", ccePath, "").has("status.scaleGroupStatuses.1.activeNodeCount", "1").at("spec.extensionScaleGroups.0.metadata.uid")
		u.putCCE(edited(t, cceGroups, `"name"`, `"uid":"`+uid+`","name"`)).ok()
		equal(t, "removals with the uid", len(u.Removals()), 0)
		u.putCCE(cceGroups).ok()
		equal(t, "cause without it", u.Removals()[0].Cause, sim.CauseGroupDeleted)
	})
	scenario(t, "Nodes", sim.Options{}, func(t *testing.T, u user) {
		u.readyCCE(`Count":2`, `Count":3`)
		nodes := u.pool(ccePool).Nodes
		u.huawei("GET", cceCluster+"/nodes?limit=2", "").has("pageInfo.nextMarker", nodes[1].ID,
			"items.0.metadata.creationTimestamp", "2000-01-01 00:00:00.2 +0000 UTC")
		u.huawei("GET", cceCluster+"/nodes?marker="+nodes[1].ID, "").has("pageInfo", `{"currentCount":1}`)
		u.huawei("DELETE", cceCluster+"/nodes/"+nodes[0].ID+"?nodepoolScaleDown=NoScaleDown", "").has("status.phase", "Deleting")
		u.huawei("DELETE", cceCluster+"/nodes/"+nodes[1].ID, "").ok()
		time.Sleep(settled)
		equal(t, "active nodes", u.pool(ccePool).Active(), 2)
		last := `{"kind":"List","apiVersion":"v3","nodeList":["` + nodes[2].ID + `"]}`
		u.huawei("POST", cceCluster+"/nodes/locknodescaledown", last).ok()
		u.scaleCCE(`"scaleGroups":["default"]`).ok()
		time.Sleep(settled)
		u.huawei("GET", cceCluster+"/nodes/"+nodes[2].ID, "").has("status.phase", "Active")
		u.huawei("POST", cceCluster+"/nodes/unlocknodescaledown", last).ok()
		time.Sleep(settled)
		equal(t, "nodes", len(u.Nodes(sim.HuaweiCluster)), 0)
	})
	scenario(t, "PrepaidBlocksDelete", sim.Options{}, func(_ *testing.T, u user) {
		u.readyCCE(inTemplate(`"billingMode":1,"extendParam":{"periodType":"month","periodNum":1}`)...)
		u.huawei("DELETE", ccePath, "").is(invalid)
		for _, n := range u.pool(ccePool).Nodes {
			u.DeleteNode(n.ID)
		}
		u.huawei("DELETE", ccePath, "").ok()
	})
	scenario(t, "Shortage", sim.Options{}, func(_ *testing.T, u user) {
		u.LimitStock(sim.HuaweiType, 1)
		u.readyCCE(inSpec(cceGroups)...)
		u.huawei("GET", ccePath, "").has("status.phase", "SoldOut", "status.activeNode", "1",
			"status.conditions.2.type", "ResourceInsufficient", "status.conditions.2.status", "True")
		u.RestoreStock(sim.HuaweiType)
		time.Sleep(time.Minute)
		u.huawei("GET", ccePath, "").has("status.phase", "", "status.activeNode", "2", "status.conditions.2.status", "False")
	})
}

func TestHuaweiConfiguration(t *testing.T) {
	const items = "spec.packages.0.configurations."
	for name, tc := range map[string]struct {
		alternate bool
		policy    string
	}{"Merges": {false, "static"}, "Replaces": {true, "none"}} {
		scenario(t, name, sim.Options{Alternate: tc.alternate}, func(_ *testing.T, u user) {
			u.readyCCE(inTemplate(`"configurationsOverride":[{"name":"kubelet","configurations":[{"name":"cpu-manager-policy","value":"static"}]}]`)...)
			put := func(item string) result {
				return u.huawei("PUT", ccePath+"/configuration", `{"kind":"Configuration","apiVersion":"v3","metadata":{"name":"configuration"},`+
					`"spec":{"packages":[{"name":"kubelet","configurations":[{"name":"unknown","value":1},`+item+`]}]}}`)
			}
			put(`{"name":"max-pods","value":"64"}`).is(invalid)
			put(`{"name":"max-pods","value":64}`).ok()
			u.huawei("GET", ccePath+"/configuration", "").has(items+"0.value", tc.policy, items+"2.value", "64")
			u.huawei("GET", ccePath+"/configuration/detail", "").has("kubelet.2.name", "max-pods", "kubelet.2.default", "110")
		})
	}
}

func TestHuaweiLookUps(t *testing.T) {
	const flavors = "/v1/" + sim.HuaweiProject + "/cloudservers/flavors"
	scenario(t, "Seeds", sim.Options{}, func(_ *testing.T, u user) {
		u.huawei("GET", cceCluster, "").has("status.phase", "Available", "spec.hostNetwork.subnet", sim.HuaweiSubnet)
		u.huawei("GET", "/v3/projects?name=cn-north-4", "").has("projects.0.id", sim.HuaweiProject, "projects.1", "")
		u.huawei("GET", "/api/v3/addons?addon_template_name=autoscaler&cluster_id="+sim.HuaweiCluster, "").has("items.0.spec.values.custom.scaleDownEnabled", "false")
		u.huawei("GET", flavors+"?limit=1&marker="+sim.HuaweiType, "").has("flavors.0.id", "c7.large.2", "flavors.0.ram", "4096", "flavors.1", "")
		u.huawei("GET", flavors+"?flavor_id=ac7.xlarge.2", "").has("flavors.0.os_extra_specs.cond:operation:az", "cn-north-4a(sellout), cn-north-4c(abandon)")
	})
	scenario(t, "SDKClientDecodesReplies", sim.Options{}, func(t *testing.T, u user) {
		u.readyCCE()
		keys, err := basic.NewCredentialsBuilder().WithAk(sim.AccessKey).WithSk(sim.SecretKey).WithProjectId(sim.HuaweiProject).SafeBuild()
		must(t, err)
		settings := config.DefaultHttpConfig().WithHttpRoundTripper(u.Sim)
		settings.UserAgent = "test" // Without one, the SDK writes to the home folder.
		hc, err := core.NewHcHttpClientBuilder().WithEndpoints([]string{"http://" + endpoint}).WithCredential(keys).WithHttpConfig(settings).SafeBuild()
		must(t, err)
		client := cce.NewCceClient(hc)
		pools, err := client.ListNodePools(&model.ListNodePoolsRequest{ClusterId: sim.HuaweiCluster, ErrorStatus: new("a b/c*")})
		must(t, err)
		nodes, err := client.ListNodes(&model.ListNodesRequest{ClusterId: sim.HuaweiCluster})
		must(t, err)
		equal(t, "pool and node", []string{(*pools.Items)[0].Metadata.Name, (*nodes.Items)[0].Status.Phase.Value()}, []string{"web", "Active"})
	})
}

func TestHuaweiServesWhatTerraformNeeds(t *testing.T) {
	scenario(t, "PoolWithoutAType", sim.Options{}, func(_ *testing.T, u user) {
		u.createCCE(`"type":"vm",`, "").has("spec.type", "vm")
	})
	// The contracts lack the call that reads a server's tags, which no adapter makes.
	misuse(t, "AttachedNode", func(_ *testing.T, u user) {
		u.EditServer(cceServer, func(s *sim.ServerSpec) { s.Tags = map[string]string{"env": "prod"} })
		server := "/v1/" + sim.HuaweiProject + "/cloudservers/" + cceServer
		u.huawei("GET", server+"/tags", "").has("tags.0.key", "env", "tags.0.value", "prod")
		job := u.huawei("POST", cceCluster+"/nodes/add", cceAttach).ok().at("jobid")
		node := u.Server(cceServer).NodeID
		u.huawei("GET", "/api/v3/projects/"+sim.HuaweiProject+"/jobs/"+job, "").has("spec.subJobs.0.spec.type", "InstallNode", "spec.subJobs.0.spec.resourceID", node)
		u.huawei("GET", cceCluster+"/nodes/"+node, "").has("spec.login.sshKey", "kp")
		u.huawei("GET", server, "").has("server.key_name", "kp")
	})
}

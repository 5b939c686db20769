package sim_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/nodepools/provider-nodepool/internal/sim"
)

const (
	tkeGroup  = `{"MinSize":1,"MaxSize":5,"DesiredCapacity":2,"VpcId":"vpc-00000001","SubnetIds":["subnet-00000001"]}`
	tkeLaunch = `{"InstanceType":"S5.MEDIUM4","InstanceChargeType":"POSTPAID_BY_HOUR","SecurityGroupIds":["sg-00000001"],` +
		`"SystemDisk":{},"InternetAccessible":{},"LoginSettings":{"KeyIds":["skey-00000001"]}}`
	tkeRest = `"ClusterId":"cls-00000001","Name":"web","EnableAutoscale":false,"InstanceAdvancedSettings":{},` +
		`"Labels":[{"Name":"team","Value":"a"}],"Tags":[{"Key":"env","Value":"prod"}]`
	tkePool   = "np-00000001"
	inCluster = `{"ClusterId":"cls-00000001"}`
	asCommon  = "FailedOperation.AsCommon"
	badParam  = "InvalidParameter.Param"
)

// A tkeEdit holds pairs of old and new text for each part of the create request.
type tkeEdit struct{ rest, group, launch []string }

func add(members string) []string { return []string{"{", "{" + members + ","} }

func (u user) createTKE(e tkeEdit) result {
	u.t.Helper()
	return u.tencent("tke", "CreateClusterNodePool", fmt.Sprintf(`{%s,"AutoScalingGroupPara":%q,"LaunchConfigurePara":%q}`,
		edited(u.t, tkeRest, e.rest...), edited(u.t, tkeGroup, e.group...), edited(u.t, tkeLaunch, e.launch...)))
}

func (u user) readyTKE(e tkeEdit) {
	u.t.Helper()
	u.createTKE(e).has("NodePoolId", tkePool)
	time.Sleep(settled)
}

// onTKE calls an action on the first pool.
func (u user) onTKE(action, members string) result {
	u.t.Helper()
	return u.tencent("tke", action, strings.TrimSuffix(`{"ClusterId":"cls-00000001","NodePoolId":"np-00000001",`+members, ",")+"}")
}

func (u user) modifyTKE(members string) {
	u.t.Helper()
	u.onTKE("ModifyClusterNodePool", members).ok()
	time.Sleep(settled)
}

func (u user) launchConfiguration() result {
	return u.tencent("as", "DescribeLaunchConfigurations", `{"LaunchConfigurationIds":["asc-00000001"]}`)
}

func TestTencentRefusesCreate(t *testing.T) {
	advanced := func(members string) []string {
		return []string{`Settings":{}`, `Settings":{` + members + `}`}
	}
	cases := map[string]struct {
		edit tkeEdit
		code string
	}{
		"KeyInWrongCase":       {tkeEdit{rest: []string{`"Name":"web"`, `"name":"web"`}}, "UnknownParameter"},
		"UnknownNestedKey":     {tkeEdit{rest: []string{`"Name":"team"`, `"Key":"team"`}}, "UnknownParameter"},
		"MissingFalse":         {tkeEdit{rest: []string{`"EnableAutoscale":false,`, ""}}, "MissingParameter"},
		"BoolForInteger":       {tkeEdit{rest: advanced(`"Unschedulable":true`)}, "InvalidParameter"},
		"UnknownCluster":       {tkeEdit{rest: []string{"cls-00000001", "cls-00000009"}}, "ResourceNotFound.ClusterNotFound"},
		"PlainScript":          {tkeEdit{rest: advanced(`"UserScript":"echo hi"`)}, badParam},
		"DashedKubeletFlag":    {tkeEdit{rest: advanced(`"ExtraArgs":{"Kubelet":["--v=2"]}`)}, badParam},
		"MountWithoutDisk":     {tkeEdit{rest: advanced(`"DataDisks":[{"DiskType":"CLOUD_SSD","DiskSize":50}]`)}, badParam},
		"ReservedTag":          {tkeEdit{rest: []string{`"env"`, `"project-x"`}}, badParam},
		"UnknownOS":            {tkeEdit{rest: []string{`"Name"`, `"NodePoolOs":"dos","Name"`}}, "InvalidParameter.OsNotSupport"},
		"ImageWithCustomize":   {tkeEdit{rest: []string{`"Name"`, `"NodePoolOs":"img-00000001","OsCustomizeType":"GENERAL","Name"`}}, badParam},
		"DockerOnNewCluster":   {tkeEdit{rest: []string{`"Name"`, `"ContainerRuntime":"docker","Name"`}}, "FailedOperation.PolicyServerRuntimeNotMatchK8sVersionError"},
		"EmbeddedWrongCase":    {tkeEdit{group: add(`"retryPolicy":"NO_RETRY"`)}, asCommon},
		"EmbeddedWrongType":    {tkeEdit{group: []string{`"MaxSize":5`, `"MaxSize":"5"`}}, asCommon},
		"EmbeddedMissingKey":   {tkeEdit{group: []string{`"MinSize":1,`, ""}}, badParam},
		"EmbeddedForbiddenKey": {tkeEdit{launch: add(`"ImageId":"img-00000001"`)}, badParam},
		"DesiredAboveMax":      {tkeEdit{group: []string{`"MaxSize":5`, `"MaxSize":1`}}, asCommon},
		"UnknownSubnet":        {tkeEdit{group: []string{"subnet-00000001", "subnet-00000009"}}, asCommon},
		"EmptyDataDisks":       {tkeEdit{launch: add(`"DataDisks":[]`)}, asCommon},
		"EmptyKeyIDs":          {tkeEdit{launch: []string{`["skey-00000001"]`, "[]"}}, asCommon},
		"ZeroDiskSize":         {tkeEdit{launch: []string{`Disk":{}`, `Disk":{"DiskSize":0}`}}, asCommon},
		"EmptyPackageID":       {tkeEdit{launch: []string{`Accessible":{}`, `Accessible":{"BandwidthPackageId":""}`}}, asCommon},
		"PublicIPNoBandwidth":  {tkeEdit{launch: []string{`Accessible":{}`, `Accessible":{"PublicIpAssigned":true}`}}, asCommon},
		"SpotWithoutPrice":     {tkeEdit{launch: []string{"POSTPAID_BY_HOUR", "SPOTPAID"}}, asCommon},
		"KeyAndPassword":       {tkeEdit{launch: []string{`"KeyIds"`, `"Password":"Example@123","KeyIds"`}}, asCommon},
		"UnderscorePassword":   {tkeEdit{launch: []string{`"KeyIds":["skey-00000001"]`, `"Password":"Example_123"`}}, asCommon},
		"UnknownType":          {tkeEdit{launch: []string{"S5.MEDIUM4", "S9.HUGE"}}, asCommon},
	}
	for name, tc := range cases {
		misuse(t, name, func(t *testing.T, u user) {
			u.createTKE(tc.edit).is(tc.code)
			equal(t, "pools", len(u.Pools(sim.TencentCluster)), 0)
		})
	}
}

func TestTencentRefusesCall(t *testing.T) {
	const pool = `"ClusterId":"cls-00000001","NodePoolId":"np-00000001"`
	cases := map[string]struct{ service, action, body, code string }{
		"ActionOfOtherService": {"cvm", "DescribeClusters", `{}`, "InvalidAction"},
		"CreateSpellingOfOS":   {"tke", "ModifyClusterNodePool", `{` + pool + `,"NodePoolOs":"x"}`, "UnknownParameter"},
		"BoundsExcludeDesired": {"tke", "ModifyClusterNodePool", `{` + pool + `,"Name":"other","MinNodesNum":3}`, asCommon},
		"DesiredOutOfBounds":   {"tke", "ModifyNodePoolDesiredCapacityAboutAsg", `{` + pool + `,"DesiredCapacity":6}`, "InvalidParameterValue.Size"},
		"NewPrimaryType":       {"tke", "ModifyNodePoolInstanceTypes", `{` + pool + `,"InstanceTypes":["SA2.MEDIUM4"]}`, badParam},
		"FallbackOfOtherShape": {"tke", "ModifyNodePoolInstanceTypes", `{` + pool + `,"InstanceTypes":["S5.MEDIUM4","SR1.MEDIUM4"]}`, badParam},
		"DeleteWithoutKeep":    {"tke", "DeleteClusterNodePool", `{"ClusterId":"cls-00000001","NodePoolIds":["np-00000001"]}`, "MissingParameter"},
		"LimitAbove100":        {"as", "DescribeAutoScalingGroups", `{"Limit":101}`, "InvalidParameterValue"},
		"IDsAndFilters":        {"as", "DescribeAutoScalingGroups", `{"AutoScalingGroupIds":["a"],"Filters":[{"Name":"b","Values":["c"]}]}`, "InvalidParameterConflict"},
		"SixFilterValues":      {"as", "DescribeAutoScalingInstances", `{"Filters":[{"Name":"instance-id","Values":["a","b","c","d","e","f"]}]}`, "LimitExceeded.FilterValuesTooLong"},
		"UserDataIsTKEs":       {"as", "ModifyLaunchConfigurationAttributes", `{"LaunchConfigurationId":"asc-00000001","UserData":""}`, "InvalidParameterValue"},
		"NoSecurityGroup":      {"as", "ModifyLaunchConfigurationAttributes", `{"LaunchConfigurationId":"asc-00000001","SecurityGroupIds":[]}`, "InvalidParameterValue"},
		"BelowMinimum":         {"as", "RemoveInstances", `{"AutoScalingGroupId":"asg-00000001","InstanceIds":["ins-00000001","ins-00000002"]}`, "ResourceInsufficient.AutoScalingGroupBelowMinSize"},
		"NumericSubnetLimit":   {"vpc", "DescribeSubnets", `{"Limit":100}`, "InvalidParameter"},
	}
	for name, tc := range cases {
		misuse(t, name, func(t *testing.T, u user) {
			u.readyTKE(tkeEdit{})
			before := string(u.Config(tkePool))
			u.tencent(tc.service, tc.action, tc.body).is(tc.code)
			equal(t, "configuration", string(u.Config(tkePool)), before)
		})
	}
}

func TestTencentPool(t *testing.T) {
	const detail, lc = "DescribeClusterNodePoolDetail", "LaunchConfigurationSet.0."
	scenario(t, "Life", sim.Options{}, func(t *testing.T, u user) {
		u.createTKE(tkeEdit{launch: add(`"DataDisks":[{"DiskSize":50}]`)}).ok()
		u.onTKE(detail, "").has("NodePool.LifeState", "creating", "NodePool.AutoscalingGroupId", "")
		u.onTKE("ModifyClusterNodePool", `"Name":"early"`).is("OperationDenied")
		time.Sleep(sim.DefaultTransition)
		u.onTKE(detail, "").has("NodePool.LifeState", "normal", "NodePool.NodeCountSummary.AutoscalingAdded.Joining", "2")
		time.Sleep(sim.DefaultBootTime)
		u.AddManualNode(tkePool)
		u.onTKE(detail, "").has("NodePool.NodeCountSummary.AutoscalingAdded.Normal", "2", "NodePool.NodeCountSummary.ManuallyAdded.Total", "1")
		u.tencent("tke", "DescribeClusterInstances", inCluster).has("TotalCount", "3",
			"InstanceSet.0.FailedReason", "=Ready:True", "InstanceSet.0.CreatedTime", "2000-01-01T00:00:00Z")
		equal(t, "providerID", u.pool(tkePool).Nodes[0].ProviderID, "qcloud:///100003/ins-00000001")

		u.tencent("tke", "DeleteClusterNodePool", `{"ClusterId":"cls-00000001","NodePoolIds":["np-00000001"],"KeepInstance":false}`).ok()
		u.onTKE(detail, "").has("NodePool.LifeState", "deleting")
		u.launchConfiguration().has("TotalCount", "0")
		time.Sleep(settled)
		u.onTKE(detail, "").is("FailedOperation.NodePoolQueryFailed")
		servers, disks := u.Leftovers()
		equal(t, "removed, kept servers and kept disks", []int{len(u.Removals()), len(servers), len(disks)}, []int{3, 0, 2})
	})
	scenario(t, "ReadsBackLikeTKE", sim.Options{}, func(_ *testing.T, u user) {
		u.readyTKE(tkeEdit{
			rest:   []string{`Settings":{}`, `Settings":{"UserScript":"ZWNobyBoaQ=="},"NodePoolOs":"img-00000001"`},
			launch: []string{`"KeyIds":["skey-00000001"]`, `"Password":"Example@123"`},
		})
		u.onTKE(detail, "").has("NodePool.UserScript", "echo hi", "NodePool.ImageId", sim.TencentImage, "NodePool.DesiredPodNum", "64",
			"NodePool.RuntimeConfig.RuntimeVersion", "1.6.9", "NodePool.Tags.1.Key", "qcs:tag:createdBy", "NodePool.GPUArgs.CustomDriver", `{"Address":""}`)
		u.tencent("tke", "DescribeClusterNodePools", inCluster).has("NodePoolSet.0.RuntimeConfig.RuntimeVersion", "1.6.x")
		u.launchConfiguration().has(lc+"LoginSettings", `{"KeyIds":[]}`, lc+"SystemDisk.DiskSize", "50", lc+"InstanceTypes.0", sim.TencentType,
			lc+"InstanceChargePrepaid.Period", "0", lc+"EnhancedService.MonitorService.Enabled", "true")
	})
	scenario(t, "Edits", sim.Options{}, func(t *testing.T, u user) {
		u.readyTKE(tkeEdit{})
		u.modifyTKE(`"Labels":[{"Name":"team","Value":"b"}],"IgnoreExistedNode":true`)
		equal(t, "node labels", u.pool(tkePool).Nodes[0].Labels, map[string]string{"team": "a"})
		u.modifyTKE(`"Labels":[],"Tags":[],"OsName":"ubuntu22.04x86_64"`)
		p := u.pool(tkePool)
		equal(t, "labels", len(p.Labels)+len(p.Nodes[0].Labels), 0)
		equal(t, "tags", p.Tags, map[string]string{"env": "prod"})
		equal(t, "OS of pool and node", []string{p.OS, p.Nodes[0].OS}, []string{sim.TencentOS2, sim.TencentOS})
		u.onTKE("ModifyClusterNodePool", `"EnableAutoscale":true`).ok()
		u.onTKE(detail, "").has("NodePool.AutoscalingGroupStatus", "enabling")
		time.Sleep(settled)
		u.tencent("tke", "ModifyClusterRuntimeConfig", `{"ClusterId":"cls-00000001","NodePoolRuntimeConfig":[`+
			`{"NodePoolId":"np-00000001","RuntimeType":"containerd","RuntimeVersion":"1.7.28"}]}`).ok()
		u.onTKE(detail, "").has("NodePool.AutoscalingGroupStatus", "enabled", "NodePool.RuntimeConfig.RuntimeVersion", "1.7.28")
	})
	scenario(t, "LaunchConfigurationEdits", sim.Options{}, func(t *testing.T, u user) {
		u.readyTKE(tkeEdit{launch: add(`"DataDisks":[{"DiskSize":50,"Encrypt":true}],"HostNameSettings":{"HostName":"web"}`)})
		edit := func(members string) {
			u.tencent("as", "ModifyLaunchConfigurationAttributes", `{"LaunchConfigurationId":"asc-00000001",`+members+`}`).ok()
		}
		edit(`"InstanceChargeType":"SPOTPAID","InstanceMarketOptions":{"SpotOptions":{"MaxPrice":"0.5"}},"LoginSettings":{"Password":"Example@123"}`)
		u.launchConfiguration().has(lc+"InstanceMarketOptions.MarketType", "spot", lc+"LoginSettings.KeyIds", "[]", lc+"VersionNumber", "2")
		equal(t, "password", u.pool(tkePool).Password, "Example@123")
		edit(`"InstanceChargeType":"POSTPAID_BY_HOUR","DataDisks":[{"DiskSize":60}]`)
		u.launchConfiguration().has(lc+"InstanceMarketOptions", "null", lc+"DataDisks.0.Encrypt", "null", lc+"HostNameSettings.HostName", "web")
		u.tencent("as", "ClearLaunchConfigurationAttributes", `{"LaunchConfigurationId":"asc-00000001","ClearDataDisks":true,"ClearHostNameSettings":true}`).ok()
		u.launchConfiguration().has(lc+"DataDisks", "null", lc+"HostNameSettings.HostName", "")
		u.tencent("as", "DescribeAutoScalingInstances", `{"Filters":[{"Name":"auto-scaling-group-id","Values":["asg-00000001"]}]}`).
			has("TotalCount", "2", "AutoScalingInstanceSet.0.VersionNumber", "1")
	})
	scenario(t, "ScaleInFollowsPolicyAndProtection", sim.Options{}, func(t *testing.T, u user) {
		u.readyTKE(tkeEdit{group: []string{`"DesiredCapacity":2`, `"DesiredCapacity":3`}})
		u.tencent("as", "ModifyAutoScalingGroup", `{"AutoScalingGroupId":"asg-00000001","TerminationPolicies":["NEWEST_INSTANCE"]}`).ok()
		u.onTKE("SetNodePoolNodeProtection", `"InstanceIds":["ins-00000003"],"ProtectedFromScaleIn":true`).has("SucceedInstanceIds.0", "ins-00000003")
		u.onTKE("ModifyNodePoolDesiredCapacityAboutAsg", `"DesiredCapacity":2`).ok()
		equal(t, "victim", u.Removals()[0].Node.ID, "ins-00000002")
		const remove = `{"AutoScalingGroupId":"asg-00000001","InstanceIds":["ins-00000003"]}`
		u.tencent("as", "RemoveInstances", remove).is("ResourceUnavailable.AutoScalingGroupInActivity")
		time.Sleep(settled)
		u.tencent("as", "RemoveInstances", remove).ok()
		equal(t, "desired", u.pool(tkePool).Desired, 1)
		equal(t, "causes", []sim.Cause{u.Removals()[0].Cause, u.Removals()[1].Cause}, []sim.Cause{sim.CauseScaleIn, sim.CauseRequested})
	})
	scenario(t, "NodesLeave", sim.Options{}, func(t *testing.T, u user) {
		u.readyTKE(tkeEdit{})
		manual := u.AddManualNode(tkePool)
		u.onTKE("RemoveNodeFromNodePool", `"InstanceIds":["`+manual.ID+`"]`).ok()
		u.tencent("tke", "DeleteClusterInstances", `{"ClusterId":"cls-00000001","InstanceIds":["ins-00000001","ins-9"],"InstanceDeleteMode":"retain"}`).
			has("SuccInstanceIds.0", "ins-00000001", "NotFoundInstanceIds.0", "ins-9")
		time.Sleep(settled)
		equal(t, "nodes in pool and cluster", []int{u.pool(tkePool).Active(), len(u.Nodes(sim.TencentCluster))}, []int{2, 3})
		u.tencent("cvm", "DescribeInstances", `{"InstanceIds":["ins-00000001"]}`).has("InstanceSet.0.InstanceState", "RUNNING")
	})
	scenario(t, "FallsBackToNextType", sim.Options{}, func(t *testing.T, u user) {
		u.readyTKE(tkeEdit{})
		u.onTKE("ModifyNodePoolInstanceTypes", `"InstanceTypes":["S5.MEDIUM4","SA2.MEDIUM4"]`).ok()
		u.LimitStock(sim.TencentType, 0)
		u.Resize(tkePool, 3)
		equal(t, "type", u.pool(tkePool).Nodes[2].InstanceType, "SA2.MEDIUM4")
	})
	scenario(t, "BatchedReadsDefaultTo20", sim.Options{}, func(_ *testing.T, u user) {
		for range 21 {
			u.AddPool(sim.TencentCluster, sim.ConsolePool{Name: "same"})
		}
		u.tencent("tke", "DescribeClusterNodePools", inCluster).has("TotalCount", "21")
		u.tencent("as", "DescribeAutoScalingGroups", `{"Offset":20}`).has("TotalCount", "21", "AutoScalingGroupSet.0.AutoScalingGroupId", "asg-00000021")
		u.SetPageCap(1)
		u.tencent("as", "DescribeLaunchConfigurations", `{"Limit":100}`).has("TotalCount", "21", "LaunchConfigurationSet.1", "")
	})
}

func TestTencentShortage(t *testing.T) {
	for policy, recovered := range map[string]int{"INCREMENTAL_INTERVALS": 2, "IMMEDIATE_RETRY": 1, "NO_RETRY": 1} {
		scenario(t, policy, sim.Options{}, func(t *testing.T, u user) {
			u.LimitStock(sim.TencentType, 1)
			u.readyTKE(tkeEdit{group: add(`"RetryPolicy":"` + policy + `"`)})
			time.Sleep(time.Minute)
			last := u.tencent("as", "DescribeAutoScalingGroupLastActivities", `{"AutoScalingGroupIds":["asg-00000001"]}`).
				has("ActivitySet.0.DetailedStatusMessageSet.0.InstanceType", sim.TencentType)
			u.tencent("as", "DescribeAutoScalingActivities", `{}`).has("ActivitySet.0.ActivityId", last.at("ActivitySet.0.ActivityId"))
			u.RestoreStock(sim.TencentType)
			time.Sleep(time.Minute)
			equal(t, "active nodes", u.pool(tkePool).Active(), recovered)
		})
	}
}

func TestTencentLookUps(t *testing.T) {
	const medium = `{"Filters":[{"Name":"instance-type","Values":["S5.MEDIUM4"]},{"Name":"instance-charge-type","Values":["POSTPAID_BY_HOUR"]}]}`
	scenario(t, "Seeds", sim.Options{}, func(_ *testing.T, u user) {
		u.tencent("tke", "DescribeClusters", `{}`).has("TotalCount", "1", "Clusters.0.ClusterNetworkSettings.VpcId", sim.TencentVPC)
		u.tencent("tke", "DescribeOSImages", `{}`).has("OSImageSeriesSet.0.OsName", sim.TencentOS)
		u.tencent("tke", "DescribeSupportedRuntime", `{"K8sVersion":"1.22.5"}`).has("OptionalRuntimes.1.RuntimeType", "docker")
		u.tencent("tke", "DescribeClusterAsGroupOption", inCluster).has("ClusterAsGroupOption.IsScaleDownEnabled", "false")
		u.tencent("vpc", "DescribeSubnets", `{"SubnetIds":["subnet-00000002"],"Limit":"100"}`).has("SubnetSet.0.Zone", sim.TencentZone2)
		u.tencent("cvm", "DescribeZoneInstanceConfigInfos", medium).has("InstanceTypeQuotaSet.0.Status", "SELL", "InstanceTypeQuotaSet.0.Price.UnitPrice", "0.35")
		u.LimitStock(sim.TencentType, 0)
		u.tencent("cvm", "DescribeZoneInstanceConfigInfos", medium).has("InstanceTypeQuotaSet.0.Status", "SOLD_OUT")
		u.WithdrawType(sim.TencentType)
		u.tencent("cvm", "DescribeZoneInstanceConfigInfos", medium).has("InstanceTypeQuotaSet", "[]")
	})
	scenario(t, "Regions", sim.Options{}, func(_ *testing.T, u user) {
		u.region = "ap-shanghai"
		u.tencent("tke", "DescribeClusters", `{"ClusterIds":["cls-00000001"]}`).has("TotalCount", "0")
		u.region = "moon-1"
		u.tencent("tke", "DescribeClusters", `{}`).is("UnsupportedRegion")
	})
}

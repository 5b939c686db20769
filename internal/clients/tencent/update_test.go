package tencent

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/nodepools/provider-nodepool/pkg/nodepool"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

const (
	thePool   = `"ClusterId":"cls-1","NodePoolId":"np-1"`
	theLaunch = `"LaunchConfigurationId":"asc-1"`
)

func onPool(members string) call {
	return call{"ModifyClusterNodePool", object(thePool+`,"IgnoreExistedNode":true`, members)}
}

func onLaunch(members string) call {
	return call{"ModifyLaunchConfigurationAttributes", object(theLaunch, members)}
}

func TestUpdate(t *testing.T) {
	type fields = []nodepool.Field
	type testCase struct {
		live stored
		// edit is laid over the pool's own spec.
		edit     string
		password nodepool.Secret
		// carried goes in this write, and later is left for the next.
		carried, later fields
		want           call
	}
	each(t, map[string]testCase{
		"MarksAloneSpareRunningNodes": {
			edit: `"labels":{"m":"1"}`, carried: fields{model.FieldMarks}, later: fields{model.FieldSubnets, fieldNodeRole},
			want: onPool(`"Labels":[{"Name":"m","Value":"1"}],"IgnoreExistedNode":true`),
		},
		"LabelsReachRunningNodes": {
			edit: `"labels":{"a":"1"}`, carried: fields{nodepool.FieldLabels},
			want: onPool(`"Labels":[{"Name":"a","Value":"1"}],"IgnoreExistedNode":false`),
		},
		"TaintsForNewNodesOnly": {
			edit: `"taints":[{"key":"k","effect":"NoExecute"}],"updateRunningNodes":{"labels":false,"taints":false}`, carried: fields{nodepool.FieldTaints},
			want: onPool(`"Taints":[{"Key":"k","Value":"","Effect":"NoExecute"}],"IgnoreExistedNode":true`),
		},
		"EmptyValuesClear": {
			carried: fields{nodepool.FieldLabels, nodepool.FieldTaints, fieldAnnotations, nodepool.FieldTags, model.FieldDeletionProtection,
				fieldGPU, fieldPreInstall, fieldPostInstall, fieldKubeletArgs, fieldCordon},
			want: onPool(`"Labels":[],"Taints":[],"IgnoreExistedNode":false,"DeletionProtection":false,
				"Annotations":[{"Name":"nodepool.crossplane.io/empty","Value":"true"}],"Tags":[{"Key":"nodepool.crossplane.io/empty","Value":"true"}],
				"PreStartUserScript":"","UserScript":"","ExtraArgs":{"Kubelet":[]},"Unschedulable":0,
				"GPUArgs":{"Driver":{"Name":"","Version":""},"CUDA":{"Name":"","Version":""},
					"CUDNN":{"Name":"","Version":"","DocName":"","DevName":""},"CustomDriver":{"Address":""},"MIGEnable":false}`),
		},
		"TheCloudsTagsAreNotSent": {
			live: stored{record: `"Tags":[{"Key":"qcs:owner","Value":"tke"},{"Key":"env","Value":"dev"},{"Key":"project","Value":"a"}]`},
			edit: `"tags":{"env":"prod"}`, carried: fields{nodepool.FieldTags},
			want: onPool(`"Tags":[{"Key":"env","Value":"prod"},{"Key":"project","Value":"a"}]`),
		},
		"NameAndRuntimeDirectory": {
			edit: `"name":"api","tencent":{"runtimeRootDir":"/rt"}`, carried: fields{nodepool.FieldName, fieldRuntimeRootDir}, later: fields{fieldRuntimeName},
			want: onPool(`"Name":"api","DockerGraphPath":"/rt"`),
		},
		"FromImageToOS": {
			live: stored{record: `"ImageId":"img-1"`}, edit: `"os":"ubuntu20.04x86_64","imageID":""`, carried: fields{fieldOS},
			want: onPool(`"OsName":"ubuntu20.04x86_64","OsCustomizeType":"GENERAL"`),
		},
		"FromOSToImage": {edit: `"imageID":"img-1"`, carried: fields{fieldImageID}, want: onPool(`"OsName":"img-1"`)},
		"RuntimeOfThePoolAlone": {
			edit: `"runtime":{"name":"docker","version":""}`, carried: fields{fieldRuntimeName}, later: fields{nodepool.FieldDataDisks},
			want: call{"ModifyClusterRuntimeConfig", `{"ClusterId":"cls-1","NodePoolRuntimeConfig":[{"NodePoolId":"np-1","RuntimeType":"docker"}]}`},
		},
		"FallbackTypes": {
			edit: `"machine":{"instanceTypes":["S5.LARGE8","S6.LARGE8"]}`, carried: fields{nodepool.FieldInstanceTypes},
			want: call{"ModifyNodePoolInstanceTypes", object(thePool, `"InstanceTypes":["S5.LARGE8","S6.LARGE8"]`)},
		},
		"ScalingGroupWithoutItsSize": {
			edit:    `"network":{"subnetIDs":["subnet-2"]},"tencent":{"spreadPolicy":"EQUALITY","retryPolicy":"NO_RETRY","terminationPolicy":"NEWEST_INSTANCE","cooldownSeconds":0}`,
			carried: fields{model.FieldSubnets, fieldSpread, fieldRetry, fieldTermination, fieldCooldown},
			want: call{"ModifyAutoScalingGroup", `{"AutoScalingGroupId":"asg-1","SubnetIds":["subnet-2"],"MultiZoneSubnetPolicy":"EQUALITY",
				"RetryPolicy":"NO_RETRY","TerminationPolicies":["NEWEST_INSTANCE"],"DefaultCooldown":0}`},
		},
		"LaunchConfiguration": {
			edit:    `"systemDisk":{"sizeGiB":80},"network":{"securityGroupIDs":["sg-2"]},"login":{"keyPair":"skey-2"},"tencent":{"agents":{"monitor":false}}`,
			carried: fields{fieldSystemDiskSize, fieldSecurityGroups, model.FieldPublicIP, nodepool.FieldKeyPair, model.FieldSpot, fieldNodeRole, fieldMonitorAgent},
			later:   fields{fieldHostName, nodepool.FieldDataDisks},
			want: onLaunch(`"SystemDisk":{"DiskType":"CLOUD_SSD","DiskSize":80},"SecurityGroupIds":["sg-2"],"LoginSettings":{"KeyIds":["skey-2"]},
				"InternetAccessible":{"InternetChargeType":"TRAFFIC_POSTPAID_BY_HOUR","InternetMaxBandwidthOut":0,"PublicIpAssigned":false},
				"InstanceChargeType":"POSTPAID_BY_HOUR","CamRoleName":"",
				"EnhancedService":{"SecurityService":{"Enabled":true},"MonitorService":{"Enabled":false},"AutomationToolsService":{"Enabled":true}}`),
		},
		"Password": {password: "Pass-word1", carried: fields{nodepool.FieldPassword}, want: onLaunch(`"LoginSettings":{"Password":"Pass-word1"}`)},
		"MembersThatTheModelLacksStay": {
			live: stored{launch: `"DataDisks":[{"DiskType":"CLOUD_HSSD","DiskSize":500,"BurstPerformance":true}],
				"InternetAccessible":{"InternetChargeType":"BANDWIDTH_POSTPAID_BY_HOUR","InternetMaxBandwidthOut":5,"PublicIpAssigned":true,
					"IPv4AddressType":"AntiDDoSEIP","AntiDDoSPackageId":"bgp-1","IsKeepEIP":true},
				"HostNameSettings":{"HostName":"old","HostNameStyle":"UNIQUE","HostNameDelimiter":""},
				"InstanceChargeType":"PREPAID","InstanceChargePrepaid":{"Period":1,"RenewFlag":"DISABLE_NOTIFY_AND_MANUAL_RENEW"}`},
			edit:    `"dataDisks":[{"sizeGiB":600}],"network":{"publicIP":{"bandwidthMbps":9}},"billing":{"prepaid":{"months":2}},"tencent":{"hostName":{"name":"new"}}`,
			carried: fields{nodepool.FieldDataDisks, model.FieldPublicIP, fieldPrepaid, fieldHostName},
			want: onLaunch(`"DataDisks":[{"DiskType":"CLOUD_HSSD","DiskSize":600,"DeleteWithInstance":false,"BurstPerformance":true}],
				"InternetAccessible":{"InternetChargeType":"BANDWIDTH_POSTPAID_BY_HOUR","InternetMaxBandwidthOut":9,"PublicIpAssigned":true,
					"IPv4AddressType":"AntiDDoSEIP","AntiDDoSPackageId":"bgp-1","IsKeepEIP":true},
				"HostNameSettings":{"HostName":"new","HostNameStyle":"UNIQUE","HostNameDelimiter":""},
				"InstanceChargeType":"PREPAID","InstanceChargePrepaid":{"Period":2,"RenewFlag":"DISABLE_NOTIFY_AND_MANUAL_RENEW"}`),
		},
		"ClearingHasItsOwnCall": {
			edit: `"tencent":{"hostName":{},"instanceName":{}}`, carried: fields{nodepool.FieldDataDisks, fieldHostName, fieldInstanceName},
			want: call{"ClearLaunchConfigurationAttributes", object(theLaunch, `"ClearDataDisks":true,"ClearHostNameSettings":true,"ClearInstanceNameSettings":true`)},
		},
	}, func(t *testing.T, tc testCase) {
		cloud, d, pool := tc.live.read(t)
		target := pool.Spec.DeepCopy()
		must(t, json.Unmarshal([]byte("{"+tc.edit+"}"), target))
		target.Login.Password = tc.password
		carried, err := d.Update(t.Context(), driver.Update{Pool: pool, Target: *target, Changed: slices.Concat(tc.later, tc.carried)})
		must(t, err)
		same(t, "carried", tc.carried, carried)
		cloud.expect(t, tc.want)
	})
}

func TestAWildcardVersionIsSentAsOneOnOffer(t *testing.T) {
	type testCase struct{ version, want string }
	each(t, map[string]testCase{"Default": {"1.6.x", "1.6.9"}, "Other": {"1.7.x", "1.7.28"}, "Unknown": {"2.x", "2.x"}}, func(t *testing.T, tc testCase) {
		cloud, d, pool := stored{}.read(t)
		target := pool.Spec
		target.Runtime.Version = tc.version
		_, err := d.Update(t.Context(), driver.Update{Pool: pool, Target: target, Changed: []nodepool.Field{fieldRuntimeVersion}})
		must(t, err)
		cloud.expect(t, call{"DescribeClusters", `{"ClusterIds":["cls-1"]}`}, call{"DescribeSupportedRuntime", `{"K8sVersion":"1.22.5"}`},
			call{"ModifyClusterRuntimeConfig", `{"ClusterId":"cls-1","NodePoolRuntimeConfig":[
				{"NodePoolId":"np-1","RuntimeType":"containerd","RuntimeVersion":"` + tc.want + `"}]}`})
	})
}

func TestEveryChangeInPlaceHasAWrite(t *testing.T) {
	cases := map[string]nodepool.Field{}
	for field := range fields {
		if compared(field) {
			cases[string(field)] = field
		}
	}
	each(t, cases, func(t *testing.T, field nodepool.Field) {
		_, d, pool := stored{}.read(t)
		carried, err := d.Update(t.Context(), driver.Update{Pool: pool, Target: pool.Spec, Changed: []nodepool.Field{field}})
		if inPlace := fields[field].Reach != newPool; inPlace != (err == nil) || inPlace != (len(carried) == 1) {
			t.Errorf("Update = %v, %v for a field of reach %s", carried, err, fields[field].Reach)
		}
	})
}

// compared reports whether the planner may hand the field to Update.
func compared(field nodepool.Field) bool {
	support := fields[field]
	member := strings.HasPrefix(string(field), "dataDisks[]") || strings.HasPrefix(string(field), "network.publicIP.")
	return support.Refused == "" && !support.WriteOnly && !member && !strings.HasPrefix(string(field), "scaling.")
}

func sized(autoscaler string, low, desired, high int) stored {
	return stored{
		record: fmt.Sprintf(`"AutoscalingGroupStatus":%q,"MinNodesNum":%d,"MaxNodesNum":%d`, autoscaler, low, high),
		group:  fmt.Sprintf(`"DesiredCapacity":%d`, desired),
	}
}

func TestScale(t *testing.T) {
	auto := func(low, desired, high int) driver.Size {
		return driver.Size{Desired: desired, Autoscaling: &nodepool.Bounds{Min: low, Max: high}}
	}
	count := func(n string) []call {
		return []call{{"ModifyNodePoolDesiredCapacityAboutAsg", object(thePool, `"DesiredCapacity":`+n)}}
	}
	modify := func(members string) []call { return []call{onPool(members)} }
	type testCase struct {
		live stored
		size driver.Size
		want []call
	}
	each(t, map[string]testCase{
		"NewMaxLeavesTheCount":      {sized("enabled", 2, 7, 10), auto(2, 7, 12), modify(`"MinNodesNum":2,"MaxNodesNum":12`)},
		"DownWidensFirst":           {sized("enabled", 5, 6, 8), auto(1, 3, 3), modify(`"MinNodesNum":1,"MaxNodesNum":8`)},
		"DownThenSetsTheCount":      {sized("enabled", 1, 6, 8), auto(1, 3, 3), count("3")},
		"DownNarrowsLast":           {sized("enabled", 1, 3, 8), auto(1, 3, 3), modify(`"MinNodesNum":1,"MaxNodesNum":3`)},
		"UpWidensFirst":             {sized("enabled", 1, 3, 3), auto(10, 10, 15), modify(`"MinNodesNum":1,"MaxNodesNum":15`)},
		"AutoscalerGoesOffFirst":    {sized("enabled", 2, 7, 10), driver.Size{Desired: 3}, modify(`"MinNodesNum":0,"MaxNodesNum":10,"EnableAutoscale":false`)},
		"AutoscalerComesOnLast":     {sized("disabled", 0, 1, 5), auto(2, 2, 4), count("2")},
		"AutoscalerComesWithBounds": {sized("disabled", 0, 2, 5), auto(2, 2, 4), modify(`"MinNodesNum":2,"MaxNodesNum":4,"EnableAutoscale":true`)},
		"FixedRaisesMax":            {sized("disabled", 0, 2, 2), driver.Size{Desired: 5}, modify(`"MinNodesNum":0,"MaxNodesNum":5`)},
		"FixedDropsAnOldMinimum":    {sized("disabled", 2, 2, 4), driver.Size{Desired: 1}, modify(`"MinNodesNum":0,"MaxNodesNum":4`)},
		"FixedToZero":               {sized("disabled", 0, 2, 2), driver.Size{}, count("0")},
		"FixedAndRight":             {sized("disabled", 1, 2, 9), driver.Size{Desired: 2}, nil},
		"AutoscaledAndRight":        {sized("enabled", 1, 2, 9), auto(1, 2, 9), nil},
	}, func(t *testing.T, tc testCase) {
		cloud, d, pool := tc.live.read(t)
		must(t, d.Scale(t.Context(), pool, tc.size))
		cloud.expect(t, tc.want...)
	})
}

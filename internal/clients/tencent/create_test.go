package tencent

import "testing"

func TestCreate(t *testing.T) {
	const (
		emptyGroup = `"AutoScalingGroupPara":{"MinSize":0,"MaxSize":0,"DesiredCapacity":0,"VpcId":"vpc-1","SubnetIds":["subnet-1"],
			"MultiZoneSubnetPolicy":"PRIORITY","RetryPolicy":"INCREMENTAL_INTERVALS"}`
		usual = `"ClusterId":"cls-1","Name":"web","EnableAutoscale":false,"DeletionProtection":false,"InstanceAdvancedSettings":{},` + emptyGroup
		// A later member of the same name replaces one of these.
		usualLaunch = `"InstanceType":"S5.LARGE8","InstanceChargeType":"POSTPAID_BY_HOUR","SecurityGroupIds":["sg-1"],
			"SystemDisk":{"DiskType":"CLOUD_PREMIUM","DiskSize":50},"LoginSettings":{"KeyIds":["skey-1"]},
			"InternetAccessible":{"InternetChargeType":"TRAFFIC_POSTPAID_BY_HOUR","InternetMaxBandwidthOut":0,"PublicIpAssigned":false},
			"EnhancedService":{"SecurityService":{"Enabled":true},"MonitorService":{"Enabled":true}}`
	)
	type testCase struct{ spec, request, launch string }
	each(t, map[string]testCase{
		"Minimal": {},
		"FixedSizeAdmitsOnlyItsCount": {
			spec: `"scaling":{"replicas":3}`,
			request: `"AutoScalingGroupPara":{"MinSize":0,"MaxSize":3,"DesiredCapacity":3,"VpcId":"vpc-1","SubnetIds":["subnet-1"],
				"MultiZoneSubnetPolicy":"PRIORITY","RetryPolicy":"INCREMENTAL_INTERVALS"}`,
		},
		"CustomImageHasNoEdition": {spec: `"imageID":"img-1"`, request: `"NodePoolOs":"img-1"`},
		"RuntimeDiskTakesTheClustersRuntime": {
			spec: `"dataDisks":[{"sizeGiB":100,"usage":"Runtime"}]`,
			request: `"ContainerRuntime":"docker","InstanceAdvancedSettings":{"DockerGraphPath":"/var/lib/docker","DataDisks":[
				{"DiskType":"CLOUD_PREMIUM","DiskSize":100,"FileSystem":"ext4","AutoFormatAndMount":true,"MountTarget":"/var/lib/docker"}]}`,
			launch: `"DataDisks":[{"DiskType":"CLOUD_PREMIUM","DiskSize":100,"DeleteWithInstance":true}]`,
		},
		"Prepaid": {
			spec: `"billing":{"prepaid":{"months":12}},"dataDisks":[{"sizeGiB":100}],"network":{"publicIP":{"bandwidthMbps":5,"chargeBy":"Bandwidth"}}`,
			launch: `"InstanceChargeType":"PREPAID","InstanceChargePrepaid":{"Period":12,"RenewFlag":"NOTIFY_AND_MANUAL_RENEW"},
				"DataDisks":[{"DiskType":"CLOUD_PREMIUM","DiskSize":100,"DeleteWithInstance":false}],
				"InternetAccessible":{"InternetChargeType":"BANDWIDTH_PREPAID","InternetMaxBandwidthOut":5,"PublicIpAssigned":true}`,
		},
		"EveryField": {
			spec: `"machine":{"instanceTypes":["GN7.LARGE20","GN8.LARGE20"]},"scaling":{"replicas":null,"autoscaling":{"min":2,"max":9}},
				"network":{"subnetIDs":["subnet-2","subnet-1"],"securityGroupIDs":["sg-2","sg-1"],"publicIP":{"bandwidthMbps":10,"type":"CMCC"}},
				"os":"ubuntu20.04x86_64","runtime":{"name":"containerd","version":"1.6.9"},"systemDisk":{"type":"CLOUD_SSD","sizeGiB":80},
				"dataDisks":[{"sizeGiB":100,"usage":"Runtime"},
					{"type":"CLOUD_HSSD","sizeGiB":500,"mountPath":"/data","fileSystem":"xfs","encrypted":true,"throughputMBps":100},
					{"sizeGiB":20,"tencent":{"snapshotID":"snap-1","deleteWithInstance":false}}],
				"billing":{"spot":{"maxPrice":"0.50"}},"labels":{"b":"2","a":""},"taints":[{"key":"k","value":"v","effect":"NoExecute"}],
				"tags":{"env":"prod"},"scripts":{"preInstall":"echo a","postInstall":"echo b"},"kubeletArgs":{"feature-gates":"A=true"},
				"maxPods":32,"nodeRole":"role","cordonOnJoin":true,"deletionProtection":true,
				"tencent":{"annotations":{"note":"x"},"osCustomizeType":"DOCKER_CUSTOMIZE","runtimeRootDir":"/run/time",
					"gpu":{"driver":{"name":"d.run","version":"1"},"cuda":{"name":"c.run","version":"2"},
						"cudnn":{"name":"n","version":"3","docName":"doc","devName":"dev"},"customDriverURL":"https://example.com/d","mig":true},
					"spreadPolicy":"EQUALITY","retryPolicy":"NO_RETRY","terminationPolicy":"NEWEST_INSTANCE","cooldownSeconds":60,
					"scalingMode":"WAKE_UP_STOPPED_SCALING","skipChecks":["VpcDnsCheck"],
					"bandwidthPackageID":"bwp-1","agents":{"security":false,"monitor":false,"automation":true},
					"hostName":{"name":"host","suffix":"a"},"instanceName":{"name":"server","style":"ORIGINAL"}}`,
			request: `"EnableAutoscale":true,"DeletionProtection":true,"NodePoolOs":"ubuntu20.04x86_64","OsCustomizeType":"DOCKER_CUSTOMIZE",
				"ContainerRuntime":"containerd","RuntimeVersion":"1.6.9","Labels":[{"Name":"a","Value":""},{"Name":"b","Value":"2"}],
				"Taints":[{"Key":"k","Value":"v","Effect":"NoExecute"}],"Tags":[{"Key":"env","Value":"prod"}],"Annotations":[{"Name":"note","Value":"x"}],
				"AutoScalingGroupPara":{"MinSize":2,"MaxSize":9,"DesiredCapacity":2,"VpcId":"vpc-1","SubnetIds":["subnet-2","subnet-1"],
					"MultiZoneSubnetPolicy":"EQUALITY","RetryPolicy":"NO_RETRY","TerminationPolicies":["NEWEST_INSTANCE"],"DefaultCooldown":60,
					"ServiceSettings":{"ScalingMode":"WAKE_UP_STOPPED_SCALING"}},"SkipValidateOptions":["VpcDnsCheck"],
				"InstanceAdvancedSettings":{"DesiredPodNumber":32,"DockerGraphPath":"/run/time","Unschedulable":1,
					"PreStartUserScript":"ZWNobyBh","UserScript":"ZWNobyBi","ExtraArgs":{"Kubelet":["feature-gates=A=true"]},
					"GPUArgs":{"Driver":{"Name":"d.run","Version":"1"},"CUDA":{"Name":"c.run","Version":"2"},
						"CUDNN":{"Name":"n","Version":"3","DocName":"doc","DevName":"dev"},"CustomDriver":{"Address":"https://example.com/d"},"MIGEnable":true},
					"DataDisks":[{"DiskType":"CLOUD_SSD","DiskSize":100,"FileSystem":"ext4","AutoFormatAndMount":true,"MountTarget":"/run/time"},
						{"DiskType":"CLOUD_HSSD","DiskSize":500,"FileSystem":"xfs","AutoFormatAndMount":true,"MountTarget":"/data"}]}`,
			launch: `"InstanceType":"GN7.LARGE20","SecurityGroupIds":["sg-2","sg-1"],"SystemDisk":{"DiskType":"CLOUD_SSD","DiskSize":80},"CamRoleName":"role",
				"InstanceChargeType":"SPOTPAID","InstanceMarketOptions":{"MarketType":"spot","SpotOptions":{"MaxPrice":"0.50","SpotInstanceType":"one-time"}},
				"DataDisks":[{"DiskType":"CLOUD_SSD","DiskSize":100,"DeleteWithInstance":true},
					{"DiskType":"CLOUD_HSSD","DiskSize":500,"DeleteWithInstance":true,"Encrypt":true,"ThroughputPerformance":100},
					{"DiskType":"CLOUD_SSD","DiskSize":20,"DeleteWithInstance":false,"SnapshotId":"snap-1"}],
				"InternetAccessible":{"InternetChargeType":"BANDWIDTH_PACKAGE","InternetMaxBandwidthOut":10,"PublicIpAssigned":true,
					"BandwidthPackageId":"bwp-1","InternetServiceProvider":"CMCC"},
				"EnhancedService":{"SecurityService":{"Enabled":false},"MonitorService":{"Enabled":false},"AutomationToolsService":{"Enabled":true}},
				"HostNameSettings":{"HostName":"host","HostNameStyle":"UNIQUE","HostNameSuffix":"a"},
				"InstanceNameSettings":{"InstanceName":"server","InstanceNameStyle":"ORIGINAL"}`,
		},
	}, func(t *testing.T, tc testCase) {
		spec := specOf(t, members(minimalSpec, tc.spec))
		must(t, Rules().Check(spec, true).Err())
		cloud, d := cloudWith(t, replies{"DescribeClusters": {oneCluster}, "CreateClusterNodePool": {`"NodePoolId":"np-1"`}})
		id, err := d.Create(t.Context(), normalize(spec, nil))
		must(t, err)
		same(t, "id", "np-1", id)
		cloud.expect(t, call{"DescribeClusters", `{"ClusterIds":["cls-1"]}`},
			call{"CreateClusterNodePool", object(usual+`,"LaunchConfigurePara":`+object(usualLaunch, tc.launch), tc.request)})
	})
}

package nodepool_test

import (
	"testing"

	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/internal/testcloud"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

const commonSettings = `hostname: batch-1, labels: {team: batch}, taints: [{key: k, value: v, effect: NoSchedule}], tags: {env: prod},
  scripts: {preInstall: a, postInstall: b}, maxPods: 32, cordonOnJoin: true, `

// The tag's value is a stored format: if it changes, every attached server reads as edited or as a stranger's.
func TestTKEAttachRequests(t *testing.T) {
	onlyOn(t, testcloud.Tencent, func(r *rig) {
		r.req.Attachment = new(r.cloud.Attachment())
		r.read(`{`+commonSettings+`imageID: img-00000001, kubeletArgs: {v: "2"},
  dataDisks: [{type: Fast, sizeGiB: 50, partition: /dev/vdb, usage: Runtime}, {type: Standard, sizeGiB: 60, partition: /dev/vdc1, mountPath: /data, fileSystem: xfs, tencent: {formatAndMount: false}}],
  tencent: {agents: {security: false, monitor: true, automation: false}, gpu: {driver: {name: d.run, version: "1"}, mig: true}}}`, r.req.Attachment)
		r.host()
		r.ends(nil)
		r.sent("AddExistedInstances", `{ClusterId: cls-00000001, InstanceIds: [ins-spare001], HostName: batch-1, ImageId: img-00000001,
  Tags: [{Key: env, Value: prod}, {Key: nodepool-crossplane-attached, Value: d560a50d441e1e1f8ce6d54a-af33ab7c}],
  LoginSettings: {KeyIds: [skey-00000001]}, SecurityGroupIds: [sg-00000001],
  NodePool: {AddToNodePool: true, InheritConfigurationFromNodePool: false, NodePoolId: np-00000001},
  EnhancedService: {SecurityService: {Enabled: false}, MonitorService: {Enabled: true}, AutomationService: {Enabled: false}},
  InstanceAdvancedSettings: {Labels: [{Name: team, Value: batch}], Taints: [{Key: k, Value: v, Effect: NoSchedule}],
    PreStartUserScript: YQ==, UserScript: Yg==, DesiredPodNumber: 32, Unschedulable: 1, ExtraArgs: {Kubelet: [v=2]}, DockerGraphPath: /var/lib/containerd,
    GPUArgs: {Driver: {Name: d.run, Version: "1"}, CUDA: {Name: "", Version: ""}, CUDNN: {Name: "", Version: "", DocName: "", DevName: ""}, CustomDriver: {Address: ""}, MIGEnable: true},
    DataDisks: [{DiskType: CLOUD_SSD, DiskSize: 50, DiskPartition: /dev/vdb, FileSystem: ext4, AutoFormatAndMount: true, MountTarget: /var/lib/containerd},
      {DiskType: CLOUD_PREMIUM, DiskSize: 60, DiskPartition: /dev/vdc1, FileSystem: xfs, AutoFormatAndMount: false, MountTarget: /data}]}}`)
		r.req.Intent = nodepool.Remove
		r.ends(nil)
		r.sent("DeleteClusterInstances", `{ClusterId: cls-00000001, InstanceIds: [ins-spare001], InstanceDeleteMode: retain, ForceDelete: false}`)
	})
}

func TestTKETagsAServerThatInheritsItsSettings(t *testing.T) {
	onlyOn(t, testcloud.Tencent, func(r *rig) {
		r.req.Attachment = &nodepool.AttachmentSpec{Place: nodepool.Place{ClusterID: sim.TencentCluster}, ServerID: "ins-spare001", AllowErase: true}
		r.host()
		r.req.Attachment.Pool.InheritSettings = true
		r.same("state", nodepool.StateUpToDate, r.ends(nil).State)
		r.sent("AddExistedInstances", `{ClusterId: cls-00000001, InstanceIds: [ins-spare001], Tags: [{Key: nodepool-crossplane-attached, Value: d560a50d441e1e1f8ce6d54a-e3b0c442}],
  NodePool: {AddToNodePool: true, InheritConfigurationFromNodePool: true, NodePoolId: np-00000001}}`)
	})
}

func TestCCEAttachRequests(t *testing.T) {
	onlyOn(t, testcloud.Huawei, func(r *rig) {
		r.req.Attachment = new(r.cloud.Attachment())
		r.read(`{`+commonSettings+`imageID: `+sim.HuaweiImage+`, runtime: {name: docker}, dataDisks: [{type: Fast, sizeGiB: 50, mountPath: /data}],
  huawei: {systemDiskKMSKeyID: `+sim.HuaweiKMSKey+`, initializedConditions: [Mine], containerBaseSizeGiB: 20, nicMultiqueue: q, nicThreshold: "0.3:0.6"}}`, r.req.Attachment)
		host := r.host()
		guest := r.req
		r.req = host
		r.req.Spec.ImageID, r.req.Spec.Runtime.Name = sim.HuaweiImage, "docker" // A node joins only a pool with its software.
		r.ends(nil)
		r.req = guest
		node := r.ends(nil).Attachment.NodeID
		r.sent("AddNode", `{kind: List, apiVersion: v3, nodeList: [{serverID: `+r.req.Attachment.ServerID+`, spec: {
  os: Huawei Cloud EulerOS 2.0, login: {sshKey: kp}, name: batch-1, hostnameConfig: {type: cceNodeName}, initializedConditions: [Mine, NodeInitial],
  serverConfig: {userTags: [{key: env, value: prod}, {key: nodepool-crossplane-attached, value: d560a50d441e1e1f8ce6d54a-b0cc3b54}],
    rootVolume: {imageID: `+sim.HuaweiImage+`, cmkID: `+sim.HuaweiKMSKey+`}},
  runtimeConfig: {runtime: {name: docker}, containerBaseSize: 20}, lifecycle: {preInstall: YQ==, postInstall: Yg==},
  k8sOptions: {labels: {team: batch}, taints: [{key: k, value: v, effect: NoSchedule}], maxPods: 32, nicMultiqueue: q, nicThreshold: "0.3:0.6"},
  volumeConfig: {storage: {
    storageSelectors: [{name: cceUse, storageType: system}, {name: disk0, storageType: evs, matchLabels: {size: "50", volumeType: SSD, count: "1"}}],
    storageGroups: [{name: vgpaas, cceManaged: true, selectorNames: [cceUse], virtualSpaces: [{name: share, size: 100%, lvmConfig: {lvType: linear}}]},
      {name: vgdisk0, selectorNames: [disk0], virtualSpaces: [{name: user, size: 100%, lvmConfig: {lvType: linear, path: /data}}]}]}}}}]}`)
		r.sent("MigrateToNodePool", `{kind: List, apiVersion: v3, nodeList: [{nodeID: `+node+`}]}`)
		r.req.Intent = nodepool.Remove
		r.ends(nil)
		r.sent("RemoveNode", `{kind: RemoveNodesTask, apiVersion: v3, spec: {login: {sshKey: kp}, nodes: [{uid: `+node+`}]}}`)
	})
}

func TestWhatAnAttachCannotCarryIsRefusedByName(t *testing.T) {
	for edit, want := range map[string][2][]string{
		`{login: {keyPair: ""}}`:                                   {{"login"}, {"login"}},
		`{securityGroupID: ""}`:                                    {{"securityGroupID"}, nil},
		`{securityGroupID: sg-1, kubeletArgs: {a: b}}`:             {nil, {"kubeletArgs", "securityGroupID"}},
		`{os: a, runtime: {name: docker, version: b}}`:             {{"os", "runtime.name", "runtime.version"}, {"runtime.version"}},
		`{pool: {id: p, inheritSettings: true}, labels: {a: b}}`:   {{"labels", "securityGroupID"}, {"pool.inheritSettings"}},
		`{tencent: {runtimeRootDir: /a}}`:                          {nil, {"tencent.runtimeRootDir"}},
		`{huawei: {systemDiskKMSKeyID: k}}`:                        {{"huawei.systemDiskKMSKeyID"}, nil},
		`{dataDisks: [{sizeGiB: 50}]}`:                             {{"dataDisks[0]", "dataDisks[0].partition", "dataDisks[0].type"}, {"dataDisks[0]"}},
		`{tags: {a: a, b: b, c: c, d: d, e: e, f: f, g: g, h: h}}`: {nil, {"tags"}},
		`{dataDisks: [{type: GPSSD2, sizeGiB: 500, mountPath: /a, partition: /dev/vdb, encrypted: true, kmsKeyID: k, iops: 3000, throughputMBps: 125, tencent: {snapshotID: s}}]}`: {
			{"dataDisks[0].encrypted", "dataDisks[0].iops", "dataDisks[0].kmsKeyID", "dataDisks[0].tencent.snapshotID", "dataDisks[0].throughputMBps"},
			{"dataDisks[0].partition", "dataDisks[0].tencent.snapshotID"},
		},
	} {
		testcloud.Each(t, func(t *testing.T, cloud testcloud.Cloud) {
			r, spec := newRig(t, cloud, sim.Options{}), cloud.Attachment()
			r.read(edit, &spec)
			r.same(edit, testcloud.Pick(cloud, want[0], want[1]), pathsOf(cloud.Driver(t, r.sim).Rules().CheckAttachment(spec, true)))
		})
	}
}

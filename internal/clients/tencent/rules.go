package tencent

import (
	"strconv"

	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

// The fields that the adapter names, beside those that package nodepool does.
const (
	fieldSubnets        nodepool.Field = "network.subnetIDs"
	fieldSecurityGroups nodepool.Field = "network.securityGroupIDs"
	fieldPublicIP       nodepool.Field = "network.publicIP"
	fieldOS             nodepool.Field = "os"
	fieldImageID        nodepool.Field = "imageID"
	fieldRuntimeName    nodepool.Field = "runtime.name"
	fieldRuntimeVersion nodepool.Field = "runtime.version"
	fieldSystemDiskType nodepool.Field = "systemDisk.type"
	fieldSystemDiskSize nodepool.Field = "systemDisk.sizeGiB"
	fieldSpot           nodepool.Field = "billing.spot"
	fieldPrepaid        nodepool.Field = "billing.prepaid"
	fieldPreInstall     nodepool.Field = "scripts.preInstall"
	fieldPostInstall    nodepool.Field = "scripts.postInstall"
	fieldKubeletArgs    nodepool.Field = "kubeletArgs"
	fieldNodeRole       nodepool.Field = "nodeRole"
	fieldCordon         nodepool.Field = "cordonOnJoin"
	fieldProtection     nodepool.Field = "deletionProtection"
	fieldAnnotations    nodepool.Field = "tencent.annotations"
	fieldOSEdition      nodepool.Field = "tencent.osCustomizeType"
	fieldRuntimeRootDir nodepool.Field = "tencent.runtimeRootDir"
	fieldGPU            nodepool.Field = "tencent.gpu"
	fieldSpread         nodepool.Field = "tencent.spreadPolicy"
	fieldRetry          nodepool.Field = "tencent.retryPolicy"
	fieldTermination    nodepool.Field = "tencent.terminationPolicy"
	fieldCooldown       nodepool.Field = "tencent.cooldownSeconds"
	fieldPackage        nodepool.Field = "tencent.bandwidthPackageID"
	fieldSecurityAgent  nodepool.Field = "tencent.agents.security"
	fieldMonitorAgent   nodepool.Field = "tencent.agents.monitor"
	fieldAutomation     nodepool.Field = "tencent.agents.automation"
	fieldHostName       nodepool.Field = "tencent.hostName"
	fieldInstanceName   nodepool.Field = "tencent.instanceName"
)

var diskTypes = map[nodepool.DiskType]nodepool.DiskType{
	nodepool.DiskStandard: "CLOUD_PREMIUM",
	nodepool.DiskBalanced: "CLOUD_BSSD",
	nodepool.DiskFast:     "CLOUD_SSD",
	nodepool.DiskExtreme:  "CLOUD_HSSD",
}

const fieldType nodepool.Field = "tencent.type"

var typeSupport = nodepool.Support{Name: "Type", Default: string(nodepool.TencentRegular), Reach: newPool, Note: "No rollout changes it, and every other edit waits with it."}

// Rules describes TKE's regular node pools. Its Kinds also describe the native and virtual ones.
func Rules() *nodepool.Rules {
	kinds := []*nodepool.Rules{
		{Kind: string(nodepool.TencentRegular), Fields: fields, Validate: validate, Normalize: normalize, Reach: reach},
		{Kind: string(nodepool.TencentNative), Fields: nativeFields, Validate: validateNative, Normalize: normalizeNative, Reach: nativeReach},
		{Kind: string(nodepool.TencentVirtual), Fields: virtualFields, Validate: validateVirtual, Normalize: normalizeVirtual},
	}
	for _, r := range kinds {
		r.Cloud, r.Kinds, r.KindField = nodepool.Tencent, kinds, fieldType
		r.DiskTypes, r.ResolvedTypes, r.MaxNameLength = diskTypes, 3, 63
		r.ValidateAutoscaler, r.Attachment = validateAutoscaler, nodepool.AttachmentRules{Validate: validateAttachment}
	}
	return kinds[0]
}

const (
	poolOnly     = nodepool.ReachPool
	runningNodes = nodepool.ReachRunningNodes
	newNodes     = nodepool.ReachNewNodes
	newPool      = nodepool.ReachNewPool

	onlyCCE        = "it holds settings of CCE"
	subnetsDecide  = "the subnets decide the zones"
	noKMSKey       = "a launch configuration takes no KMS key"
	noIOPS         = "Tencent's disks have no provisioned IOPS"
	waitsForFamily = "Waits for the new pool if the instance family changes too."
	movesMount     = "A change that moves the Runtime disk's mount point needs a new pool."
	ifMounted      = "Needs a new pool if the disk is mounted."
	oneSwitch      = "TKE has one switch for labels and taints, so the two must agree."
	emptied        = "Removing the last one leaves the entry " + placeholder + " in its place."
	emptyNaming    = "Style defaults to " + defaultNamingStyle + ". Set {} to restore Tencent's naming."
)

var fields = map[nodepool.Field]nodepool.Support{
	nodepool.FieldName:          {Name: "Name", Reach: poolOnly},
	nodepool.FieldInstanceTypes: {Name: "InstanceType, InstanceTypes", Reach: newNodes, Note: "Changing the first type needs a new pool. The others must match it in CPU, memory and architecture."},
	nodepool.FieldReplicas:      {Name: "DesiredCapacity", Reach: poolOnly, Note: "Switches the autoscaler off and widens the bounds as needed."},
	nodepool.FieldAutoscaling:   {Name: "EnableAutoscale, MinNodesNum, MaxNodesNum", Reach: poolOnly, Note: "The pool shrinks only if scale-down is on for the cluster."},

	fieldSubnets:                     {Name: "SubnetIds", Reach: newNodes, Note: "A new pool needs at least one, in the cluster's VPC."},
	"network.zones":                  {Refused: subnetsDecide},
	fieldSecurityGroups:              {Name: "SecurityGroupIds", Reach: newNodes, Note: "A new pool needs at least one. Their order is their priority."},
	fieldPublicIP:                    {Name: "InternetAccessible", Reach: newNodes},
	"network.publicIP.bandwidthMbps": {Name: "InternetMaxBandwidthOut", Reach: newNodes},
	"network.publicIP.chargeBy":      {Name: "InternetChargeType", Default: string(nodepool.ChargeByTraffic), Reach: newNodes},
	"network.publicIP.type":          {Name: "InternetServiceProvider", Default: defaultLine, Reach: newNodes},

	fieldOS:             {Name: "NodePoolOs, OsName", Default: "TKE's choice", Reach: newNodes, Note: waitsForFamily},
	fieldImageID:        {Name: "NodePoolOs, ImageId", Reach: newNodes, Note: waitsForFamily},
	fieldRuntimeName:    {Name: "ContainerRuntime", Default: "the cluster's", Reach: newNodes, Note: movesMount},
	fieldRuntimeVersion: {Name: "RuntimeVersion", Default: "TKE's choice", Reach: newNodes, Note: "TKE may report 1.6.9 as 1.6.x, which then matches any 1.6."},

	nodepool.FieldKeyPair:  {Name: "LoginSettings.KeyIds", Reach: newNodes, Note: "The key's id, skey-…"},
	nodepool.FieldPassword: {Name: "LoginSettings.Password", Reach: newNodes, Note: "8 to 30 characters of at least two kinds."},

	fieldSystemDiskType:         {Name: "SystemDisk.DiskType", Default: defaultDiskType, Reach: newNodes},
	fieldSystemDiskSize:         {Name: "SystemDisk.DiskSize", Default: strconv.Itoa(defaultSystemDiskGiB), Reach: newNodes},
	"systemDisk.encrypted":      {Refused: "a launch configuration cannot encrypt the system disk"},
	"systemDisk.kmsKeyID":       {Refused: noKMSKey},
	"systemDisk.iops":           {Refused: noIOPS},
	"systemDisk.throughputMBps": {Refused: "only data disks take extra throughput"},
	"systemDisk.huawei":         {Refused: onlyCCE},

	nodepool.FieldDataDisks:                  {Name: "DataDisks", Reach: newNodes, Note: "At most 11. Adding, removing or moving a mounted disk needs a new pool."},
	"dataDisks[].type":                       {Name: "DiskType", Default: "the system disk's", Reach: newNodes, Note: ifMounted},
	"dataDisks[].sizeGiB":                    {Name: "DiskSize", Reach: newNodes, Note: ifMounted},
	"dataDisks[].encrypted":                  {Name: "Encrypt", Default: "false", Reach: newNodes},
	"dataDisks[].kmsKeyID":                   {Refused: noKMSKey},
	"dataDisks[].iops":                       {Refused: noIOPS},
	"dataDisks[].throughputMBps":             {Name: "ThroughputPerformance", Reach: newNodes, Note: "For CLOUD_HSSD and CLOUD_TSSD above 460 GiB. Left out means none."},
	"dataDisks[].huawei":                     {Refused: onlyCCE},
	"dataDisks[].usage":                      {Name: "MountTarget", Reach: newPool, Note: "Mounts at tencent.runtimeRootDir, or else at /var/lib/containerd or /var/lib/docker."},
	"dataDisks[].mountPath":                  {Name: "MountTarget", Reach: newPool},
	"dataDisks[].fileSystem":                 {Name: "FileSystem", Default: defaultFileSystem, Reach: newPool},
	"dataDisks[].tencent.snapshotID":         {Name: "SnapshotId", Reach: newNodes, Note: "Left out means none."},
	"dataDisks[].tencent.deleteWithInstance": {Name: "DeleteWithInstance", Default: "true; false if prepaid", Reach: newNodes},
	"dataDisks[].tencent.formatAndMount":     {Name: "AutoFormatAndMount", Default: "true if mounted", Reach: newPool},

	fieldSpot:    {Name: "InstanceMarketOptions", Reach: newNodes, Note: "Needs maxPrice. A bid waits for the new pool if the first instance type changes too."},
	fieldPrepaid: {Name: "InstanceChargePrepaid", Reach: newNodes, Note: "1 to 12, 24 or 36 months. Moving to or from prepaid needs a new pool."},

	nodepool.FieldLabels:        {Name: "Labels", Reach: runningNodes},
	nodepool.FieldTaints:        {Name: "Taints", Reach: runningNodes},
	nodepool.FieldTags:          {Name: "Tags", Reach: newNodes, Note: emptied},
	"updateRunningNodes.labels": {Name: "IgnoreExistedNode", Default: "true", Reach: poolOnly, WriteOnly: true, Note: oneSwitch},
	"updateRunningNodes.taints": {Name: "IgnoreExistedNode", Default: "true", Reach: poolOnly, WriteOnly: true, Note: oneSwitch},
	"updateRunningNodes.tags":   {Refused: "TKE does not promise to tag the servers that exist"},

	fieldPreInstall:  {Name: "PreStartUserScript", Reach: newNodes, Note: "At most 12 KiB. Tencent documents it only for servers that are added by hand."},
	fieldPostInstall: {Name: "UserScript", Reach: newNodes, Note: "At most 12 KiB. It must be safe to run again."},
	fieldKubeletArgs: {Name: "ExtraArgs.Kubelet", Reach: newNodes},
	"maxPods":        {Name: "DesiredPodNumber", Default: "the cluster's", Reach: newPool, Note: "Only for clusters that size each node's pod CIDR."},
	fieldNodeRole:    {Name: "CamRoleName", Reach: newNodes},
	fieldCordon:      {Name: "Unschedulable", Default: "false", Reach: newNodes},
	fieldProtection:  {Name: "DeletionProtection", Default: "false", Reach: poolOnly},

	fieldAnnotations:    {Name: "Annotations", Reach: newNodes, Note: emptied},
	fieldOSEdition:      {Name: "OsCustomizeType", Default: defaultOSEdition, Reach: newNodes, Note: "Needs os."},
	fieldRuntimeRootDir: {Name: "DockerGraphPath", Default: "the runtime's own", Reach: newNodes, Note: movesMount},
	fieldGPU:            {Name: "GPUArgs", Default: "TKE's choice", Reach: newNodes, Note: "Set {} to clear. " + waitsForFamily},
	fieldSpread:         {Name: "MultiZoneSubnetPolicy", Default: defaultSpread, Reach: poolOnly},
	fieldRetry:          {Name: "RetryPolicy", Default: defaultRetry, Reach: poolOnly, Note: "IMMEDIATE_RETRY gives up after five failures."},
	fieldTermination:    {Name: "TerminationPolicies", Default: defaultTermination, Reach: poolOnly},
	fieldCooldown:       {Name: "DefaultCooldown", Default: strconv.Itoa(defaultCooldown), Reach: poolOnly},
	fieldPackage:        {Name: "BandwidthPackageId", Reach: newNodes, Note: "Needs network.publicIP without chargeBy."},
	fieldSecurityAgent:  {Name: "SecurityService", Default: "true", Reach: newNodes},
	fieldMonitorAgent:   {Name: "MonitorService", Default: "true", Reach: newNodes},
	fieldAutomation:     {Name: "AutomationToolsService", Default: "CVM's choice", Reach: newNodes},
	fieldHostName:       {Name: "HostNameSettings", Reach: newNodes, Note: emptyNaming},
	fieldInstanceName:   {Name: "InstanceNameSettings", Reach: newNodes, Note: emptyNaming},

	fieldType:        typeSupport,
	"tencent.native": {Refused: "it needs tencent.type Native"},
	"huawei":         {Refused: onlyCCE},
}

package tencent

import (
	"strconv"

	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

// The fields that the adapter names, beside those that package model does.
const (
	fieldSecurityGroups model.Field = "network.securityGroupIDs"
	fieldOS             model.Field = "os"
	fieldImageID        model.Field = "imageID"
	fieldRuntimeName    model.Field = "runtime.name"
	fieldRuntimeVersion model.Field = "runtime.version"
	fieldSystemDiskType model.Field = "systemDisk.type"
	fieldSystemDiskSize model.Field = "systemDisk.sizeGiB"
	fieldPrepaid        model.Field = "billing.prepaid"
	fieldPreInstall     model.Field = "scripts.preInstall"
	fieldPostInstall    model.Field = "scripts.postInstall"
	fieldKubeletArgs    model.Field = "kubeletArgs"
	fieldNodeRole       model.Field = "nodeRole"
	fieldCordon         model.Field = "cordonOnJoin"
	fieldAnnotations    model.Field = "tencent.annotations"
	fieldOSEdition      model.Field = "tencent.osCustomizeType"
	fieldRuntimeRootDir model.Field = "tencent.runtimeRootDir"
	fieldGPU            model.Field = "tencent.gpu"
	fieldSpread         model.Field = "tencent.spreadPolicy"
	fieldRetry          model.Field = "tencent.retryPolicy"
	fieldTermination    model.Field = "tencent.terminationPolicy"
	fieldScalingMode    model.Field = "tencent.scalingMode"
	fieldSkipChecks     model.Field = "tencent.skipChecks"
	fieldCooldown       model.Field = "tencent.cooldownSeconds"
	fieldPackage        model.Field = "tencent.bandwidthPackageID"
	fieldSecurityAgent  model.Field = "tencent.agents.security"
	fieldMonitorAgent   model.Field = "tencent.agents.monitor"
	fieldAutomation     model.Field = "tencent.agents.automation"
	fieldHostName       model.Field = "tencent.hostName"
	fieldInstanceName   model.Field = "tencent.instanceName"
)

var diskTypes = map[model.DiskType]model.DiskType{
	model.DiskStandard: "CLOUD_PREMIUM",
	model.DiskBalanced: "CLOUD_BSSD",
	model.DiskFast:     "CLOUD_SSD",
	model.DiskExtreme:  "CLOUD_HSSD",
}

const fieldType model.Field = "tencent.type"

var typeSupport = driver.Support{Name: "Type", Default: string(model.TencentRegular), Reach: newPool, Note: "No rollout changes it, and every other edit waits with it."}

// Rules describes TKE's regular node pools. Its Kinds also describe the native and virtual ones.
func Rules() *driver.Rules {
	kinds := []*driver.Rules{
		{Kind: string(model.TencentRegular), Fields: fields, Validate: validate, Warnings: warnings, Normalize: normalize, Reach: reach},
		{Kind: string(model.TencentNative), Fields: nativeFields, Validate: validateNative, Warnings: nativeWarnings, Normalize: normalizeNative, Reach: nativeReach, LoginOptional: true},
		{Kind: string(model.TencentVirtual), Fields: virtualFields, Validate: validateVirtual, Normalize: normalizeVirtual, Reach: virtualReach},
	}
	for _, r := range kinds {
		r.Cloud, r.Kinds, r.KindField = model.Tencent, kinds, fieldType
		r.DiskTypes, r.ResolvedTypes, r.MaxNameLength, r.NamesRepeat = diskTypes, 3, 63, true
		r.ValidateAutoscaler, r.Attachment = validateAutoscaler, driver.AttachmentRules{Validate: validateAttachment}
	}
	return kinds[0]
}

const (
	poolOnly     = driver.ReachPool
	runningNodes = driver.ReachRunningNodes
	newNodes     = driver.ReachNewNodes
	newPool      = driver.ReachNewPool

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

var fields = map[model.Field]driver.Support{
	model.FieldName:          {Name: "Name", Reach: poolOnly},
	model.FieldInstanceTypes: {Name: "InstanceType, InstanceTypes", Reach: newNodes, Note: "Changing the first type needs a new pool. The others must match it in CPU, memory and architecture."},
	model.FieldReplicas:      {Name: "DesiredCapacity", Reach: poolOnly, Note: "Switches the autoscaler off and widens the bounds as needed."},
	model.FieldAutoscaling:   {Name: "EnableAutoscale, MinNodesNum, MaxNodesNum", Reach: poolOnly, Note: "The pool shrinks only if scale-down is on for the cluster."},

	model.FieldSubnets:               {Name: "SubnetIds", Reach: newNodes, Note: "A new pool needs at least one, in the cluster's VPC."},
	"network.zones":                  {Refused: subnetsDecide},
	fieldSecurityGroups:              {Name: "SecurityGroupIds", Reach: newNodes, Note: "A new pool needs at least one. Their order is their priority."},
	model.FieldPublicIP:              {Name: "InternetAccessible", Reach: newNodes},
	"network.publicIP.bandwidthMbps": {Name: "InternetMaxBandwidthOut", Reach: newNodes},
	"network.publicIP.chargeBy":      {Name: "InternetChargeType", Default: string(model.ChargeByTraffic), Reach: newNodes},
	"network.publicIP.type":          {Name: "InternetServiceProvider", Default: defaultLine, Reach: newNodes},

	fieldOS:             {Name: "NodePoolOs, OsName", Default: "the cluster's; for Arm servers, the latest for Arm", Reach: newNodes, Note: waitsForFamily},
	fieldImageID:        {Name: "NodePoolOs, ImageId", Reach: newNodes, Note: waitsForFamily},
	fieldRuntimeName:    {Name: "ContainerRuntime", Default: "the cluster's", Reach: newNodes, Note: movesMount},
	fieldRuntimeVersion: {Name: "RuntimeVersion", Default: "TKE's choice", Reach: newNodes, Note: "TKE may report 1.6.9 as 1.6.x, which then matches any 1.6."},

	model.FieldKeyPair:  {Name: "LoginSettings.KeyIds", Reach: newNodes, Note: "The key's id, skey-…"},
	model.FieldPassword: {Name: "LoginSettings.Password", Reach: newNodes, Note: "8 to 30 characters of at least two kinds."},

	fieldSystemDiskType:         {Name: "SystemDisk.DiskType", Default: defaultDiskType, Reach: newNodes},
	fieldSystemDiskSize:         {Name: "SystemDisk.DiskSize", Default: strconv.Itoa(defaultSystemDiskGiB), Reach: newNodes},
	"systemDisk.encrypted":      {Refused: "a launch configuration cannot encrypt the system disk"},
	"systemDisk.kmsKeyID":       {Refused: noKMSKey},
	"systemDisk.iops":           {Refused: noIOPS},
	"systemDisk.throughputMBps": {Refused: "only data disks take extra throughput"},

	model.FieldDataDisks:                     {Name: "DataDisks", Reach: newNodes, Note: "At most 11. Adding, removing or moving a mounted disk needs a new pool."},
	"dataDisks[].type":                       {Name: "DiskType", Default: "the system disk's", Reach: newNodes, Note: ifMounted},
	"dataDisks[].sizeGiB":                    {Name: "DiskSize", Reach: newNodes, Note: ifMounted},
	"dataDisks[].encrypted":                  {Name: "Encrypt", Default: "false", Reach: newNodes},
	"dataDisks[].kmsKeyID":                   {Refused: noKMSKey},
	"dataDisks[].iops":                       {Refused: noIOPS},
	"dataDisks[].throughputMBps":             {Name: "ThroughputPerformance", Reach: newNodes, Note: "For CLOUD_HSSD and CLOUD_TSSD above 460 GiB. Left out means none."},
	"dataDisks[].usage":                      {Name: "MountTarget", Reach: newPool, Note: "Mounts at tencent.runtimeRootDir, or else at /var/lib/containerd or /var/lib/docker."},
	"dataDisks[].mountPath":                  {Name: "MountTarget", Reach: newPool},
	"dataDisks[].fileSystem":                 {Name: "FileSystem", Default: defaultFileSystem, Reach: newPool},
	"dataDisks[].tencent.snapshotID":         {Name: "SnapshotId", Reach: newNodes, Note: "Left out means none."},
	"dataDisks[].tencent.deleteWithInstance": {Name: "DeleteWithInstance", Default: "true; false if prepaid", Reach: newNodes},
	"dataDisks[].tencent.formatAndMount":     {Name: "AutoFormatAndMount", Default: "true if mounted", Reach: newPool},

	model.FieldSpot: {Name: "InstanceMarketOptions", Reach: newNodes, Note: "Needs maxPrice. A bid waits for the new pool if the first instance type changes too."},
	fieldPrepaid:    {Name: "InstanceChargePrepaid", Reach: newNodes, Note: "1 to 12, 24 or 36 months. Moving to or from prepaid needs a new pool."},

	model.FieldLabels:           {Name: "Labels", Reach: runningNodes},
	model.FieldTaints:           {Name: "Taints", Reach: runningNodes},
	model.FieldTags:             {Name: "Tags", Reach: newNodes, Note: emptied},
	"updateRunningNodes.labels": {Name: "IgnoreExistedNode", Default: "true", Reach: poolOnly, WriteOnly: true, Note: oneSwitch},
	"updateRunningNodes.taints": {Name: "IgnoreExistedNode", Default: "true", Reach: poolOnly, WriteOnly: true, Note: oneSwitch},
	"updateRunningNodes.tags":   {Refused: "TKE does not promise to tag the servers that exist"},

	fieldPreInstall:               {Name: "PreStartUserScript", Reach: newNodes, Note: "At most 12 KiB. Tencent documents it only for servers that are added by hand."},
	fieldPostInstall:              {Name: "UserScript", Reach: newNodes, Note: "At most 12 KiB. It must be safe to run again."},
	fieldKubeletArgs:              {Name: "ExtraArgs.Kubelet", Reach: newNodes},
	"maxPods":                     {Name: "DesiredPodNumber", Default: "the cluster's", Reach: newPool, Note: "Only for clusters that size each node's pod CIDR. On others, 64 and the cluster's own value are not sent."},
	fieldNodeRole:                 {Name: "CamRoleName", Reach: newNodes},
	fieldCordon:                   {Name: "Unschedulable", Default: "false", Reach: newNodes},
	model.FieldDeletionProtection: {Name: "DeletionProtection", Default: "false", Reach: poolOnly},

	fieldAnnotations:    {Name: "Annotations", Reach: newNodes, Note: emptied},
	fieldOSEdition:      {Name: "OsCustomizeType", Default: defaultOSEdition, Reach: newNodes, ResetBy: fieldImageID, Note: "Needs os."},
	fieldRuntimeRootDir: {Name: "DockerGraphPath", Default: "the runtime's own", Reach: newNodes, Note: movesMount},
	fieldGPU:            {Name: "GPUArgs", Default: "TKE's choice", Reach: newNodes, Note: "Set {} to clear. " + waitsForFamily},
	fieldSpread:         {Name: "MultiZoneSubnetPolicy", Default: defaultSpread, Reach: poolOnly},
	fieldRetry:          {Name: "RetryPolicy", Default: defaultRetry, Reach: poolOnly, Note: "IMMEDIATE_RETRY gives up after five failures."},
	fieldTermination:    {Name: "TerminationPolicies", Default: defaultTermination, Reach: poolOnly},
	fieldScalingMode:    {Name: "ServiceSettings.ScalingMode", Default: defaultScalingMode, Reach: poolOnly, Note: "drain and rollouts need " + defaultScalingMode + "."},
	fieldSkipChecks:     {Name: "SkipValidateOptions", Reach: poolOnly, WriteOnly: true, Note: "Counts only when the pool or a successor is made."},
	fieldCooldown:       {Name: "DefaultCooldown", Default: strconv.Itoa(defaultCooldown), Reach: poolOnly},
	fieldPackage:        {Name: "BandwidthPackageId", Reach: newNodes, Note: "Needs network.publicIP without chargeBy."},
	fieldSecurityAgent:  {Name: "SecurityService", Default: "true", Reach: newNodes},
	fieldMonitorAgent:   {Name: "MonitorService", Default: "true", Reach: newNodes},
	fieldAutomation:     {Name: "AutomationToolsService", Default: "CVM's choice", Reach: newNodes},
	fieldHostName:       {Name: "HostNameSettings", Reach: newNodes, Note: emptyNaming},
	fieldInstanceName:   {Name: "InstanceNameSettings", Reach: newNodes, Note: emptyNaming},

	fieldType:        typeSupport,
	"tencent.native": {Refused: "it needs tencent.type Native"},
}

package huawei

import (
	"fmt"
	"strings"

	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

const refusedOnCCE = "not supported on Huawei: "

func validateAttachment(spec model.AttachmentSpec, attach bool) model.Faults {
	var v validator
	pool := spec.AsPool()
	if pool.KubeletArgs = nil; len(spec.KubeletArgs) > 0 {
		v.Add("kubeletArgs", refusedOnCCE+"CCE keeps kubelet settings on pools")
	}
	if spec.SecurityGroupID != "" {
		v.Add("securityGroupID", refusedOnCCE+"CCE adds the cluster's own group to those that the server has")
	}
	if spec.Inherits() {
		v.Add("pool.inheritSettings", refusedOnCCE+"the server is attached with its own settings and then moved into the pool")
	}
	if strings.HasPrefix(spec.ServerID, "ins-") {
		v.Add("serverID", "must be an ECS server's id on CCE")
	}
	if attach && spec.Login == (model.Login{}) {
		v.Add("login", "the reinstall needs keyPair or passwordSecretRef")
	}
	v.software(pool)
	v.password(string(spec.Login.Password))
	v.atMost("labels", len(spec.Labels), maxLabels)
	v.atMost("taints", len(spec.Taints), maxTaints)
	v.atMost("tags", len(spec.Tags), maxTags-1) // One is the attach's own.
	v.reservedKeys(pool)
	v.disks(pool, false)
	for i, disk := range spec.DataDisks[:min(len(spec.DataDisks), maxDisks)] {
		path := fmt.Sprintf("dataDisks[%d]", i)
		if raw(disk.DataDisk) {
			v.Add(path, "needs usage Runtime or mountPath; leave out a disk that is not to be mounted")
		}
		if disk.Partition != "" {
			v.Add(path+".partition", refusedOnCCE+"CCE finds a disk by its type and size")
		}
		if h := disk.Huawei; h.DSSPoolID != "" || h.Passthrough != nil || len(h.ExtendParams) > 0 {
			v.Add(path+".huawei", refusedOnCCE+"an attach takes the disk as it is")
		}
	}
	return v.Faults
}

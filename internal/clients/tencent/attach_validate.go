package tencent

import (
	"fmt"
	"strings"

	"k8s.io/utils/ptr"

	specfields "github.com/nodepools/provider-nodepool/internal/engine/fields"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

const refusedOnTKE = "not supported on Tencent: "

func validateAttachment(spec model.AttachmentSpec, attach bool) model.Faults {
	var v validator
	pool := withRuntimeDir(spec.AsPool())
	if !strings.HasPrefix(spec.ServerID, "ins-") {
		v.Add("serverID", "must be a CVM instance's id on TKE, which starts with ins-")
	}
	v.software(pool)
	v.login(spec.Login)
	v.tags(spec.Tags)
	v.gpu(spec.Tencent.GPU)
	for i, disk := range spec.DataDisks[:min(len(spec.DataDisks), maxDataDisks)] {
		v.attachedDisk(fmt.Sprintf("dataDisks[%d]", i), disk, pool)
	}
	if len(spec.DataDisks) > maxDataDisks {
		v.Add("dataDisks", "must have at most %d entries on TKE", maxDataDisks)
	}
	for _, setting := range specfields.Attachment {
		if !specfields.Unset(setting.In(&spec.NodeSettings)) {
			v.attachedSetting(string(setting.Path), spec.Inherits())
		}
	}
	if attach && !spec.Inherits() {
		if spec.Login == (model.Login{}) {
			v.Add("login", "the reinstall needs keyPair or passwordSecretRef, or pool.inheritSettings")
		}
		if spec.SecurityGroupID == "" {
			v.Add("securityGroupID", "is required on TKE, which would otherwise put the server into the account's default group")
		}
	}
	return v.Faults
}

func (v *validator) attachedSetting(field string, inherits bool) {
	switch block, _, _ := strings.Cut(field, "."); {
	case block == "os":
		v.Add(field, refusedOnTKE+"an attach installs the cluster's OS, or imageID")
	case block == "runtime":
		v.Add(field, refusedOnTKE+"an attach installs the cluster's runtime")
	case inherits && block != "hostname" && block != "tags" && field != string(fieldSkipChecks):
		v.Add(field, "cannot be set with pool.inheritSettings: TKE does not say which of the two wins")
	}
}

func (v *validator) attachedDisk(at string, disk model.AttachedDisk, pool model.Spec) {
	for _, member := range []struct {
		name string
		set  bool
	}{
		{"encrypted", ptr.Deref(disk.Encrypted, false)},
		{"kmsKeyID", disk.KMSKeyID != ""},
		{"throughputMBps", disk.ThroughputMBps != nil},
		{"tencent.snapshotID", disk.Tencent.SnapshotID != ""},
		{"tencent.deleteWithInstance", disk.Tencent.DeleteWithInstance != nil},
	} {
		if member.set {
			v.Add(at+"."+member.name, refusedOnTKE+"an attach takes the disk as it is")
		}
	}
	if isRaw(disk.DataDisk) {
		v.Add(at, "needs usage or mountPath; leave out a disk that is not to be mounted")
	}
	if disk.Type == "" {
		v.Add(at+".type", "is required on TKE")
	}
	if disk.Partition == "" {
		v.Add(at+".partition", "is required on TKE")
	}
	disk.ThroughputMBps = nil // It is refused above.
	v.dataDisk(at, disk.DataDisk, pool)
}

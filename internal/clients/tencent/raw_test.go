package tencent

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

func TestUsageRawIsNoUsage(t *testing.T) {
	for _, kind := range []model.TencentSpec{{Type: model.TencentRegular}, {Type: model.TencentNative}} {
		normalized := func(usage model.DiskUsage) []model.DataDisk {
			spec := model.Spec{Tencent: kind, DataDisks: []model.DataDisk{{Disk: model.Disk{SizeGiB: new(100)}, Usage: usage}}}
			return Rules().For(spec).Normalize(spec, nil).DataDisks
		}
		if diff := cmp.Diff(normalized(""), normalized(model.UsageRaw)); diff != "" {
			t.Errorf("%s (-without +with):\n%s", kind.Type, diff)
		}
	}
}

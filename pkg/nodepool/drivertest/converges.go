package drivertest

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

// Converges checks the property that every pair of valid specs must have. A
// pool made from a reads back as a, and exports as a spec that changes nothing.
// Edited to b, it comes to differ from b only in what needs a new pool, and no
// field moves that a and b agree on. The pool is deleted at the end.
func Converges(t T, driver nodepool.Driver, a, b nodepool.Spec) {
	t.Helper()
	p := newPool(t, driver, a)
	before := p.apply(nil)
	p.exportsUnchanged()

	p.converge(func(s *nodepool.Spec) { *s = b })
	p.settled()
	after := p.live()
	want(t, "pool id", after.Status.ID, before.Status.ID)

	before.Spec.Labels, after.Spec.Labels = userLabels(before), userLabels(after)
	for _, info := range nodepool.Fields() {
		edited := slices.ContainsFunc(append(moveTogether(info.Field), info.Field), func(field nodepool.Field) bool {
			return valueAt(t, a, field) != valueAt(t, b, field)
		})
		if !edited {
			want(t, "the unedited field "+string(info.Field), valueAt(t, after.Spec, info.Field), valueAt(t, before.Spec, info.Field))
		}
	}
	p.remove()
}

// moveTogether returns the fields whose edit may rightly move the given one.
func moveTogether(field nodepool.Field) []nodepool.Field {
	for _, group := range [][]nodepool.Field{
		{"os", "imageID", "tencent.osCustomizeType"},
		{"runtime.name", "runtime.version"},
		{"systemDisk.type", "systemDisk.iops", "systemDisk.throughputMBps"},
		{"systemDisk.encrypted", "systemDisk.kmsKeyID"},
		{"machine", "machine.instanceTypes"},
		{"login", "login.keyPair"},
		{"scaling", "huawei.priority", "huawei.scaleDownCooldownMinutes"},
		{"dataDisks", "huawei.storage"},
		{"huawei.scaleGroups", "machine.instanceTypes", "network.zones", "scaling"},
		{"network.publicIP", "network.publicIP.chargeBy", "network.publicIP.type", "tencent.bandwidthPackageID"},
	} {
		if slices.Contains(group, field) {
			return group
		}
	}
	return nil
}

// valueAt returns the JSON of one field, or "" if the spec leaves it out.
func valueAt(t T, spec nodepool.Spec, field nodepool.Field) string {
	value, err := json.Marshal(spec)
	if err != nil {
		t.Fatalf("%v", err)
	}
	for name := range strings.SplitSeq(string(field), ".") {
		var members map[string]json.RawMessage
		if json.Unmarshal(value, &members) != nil {
			return ""
		}
		value = members[name]
	}
	return string(value)
}

func (p *pool) exportsUnchanged() {
	p.Helper()
	pools := must(p, func(ctx context.Context) ([]nodepool.Exported, error) {
		return p.client.Export(ctx, p.req.Spec.ClusterID)
	})
	i := slices.IndexFunc(pools, func(e nodepool.Exported) bool { return e.Status.ID == p.req.Record.PoolID })
	if i < 0 {
		p.Fatalf("Export leaves out the pool")
	}
	exported := *p
	exported.req.Spec = pools[i].Spec
	if waiting := exported.settled(); len(waiting) > 0 {
		p.Errorf("the exported spec would change the pool: %+v", waiting)
	}
}

package huawei

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/nodepools/provider-nodepool/internal/optional"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

// CCE moves into a pool only a node that the pool could have made, and says so
// only after the server has been erased. This file makes sure of the fit first.

// misfits says why the server, once attached as the spec asks, could not join the pool.
func misfits(spec model.AttachmentSpec, s server, pool driver.Pool) driver.Obstacles {
	var o driver.Obstacles
	p, _ := pool.Native.(native)
	if p.nodePool == nil || pool.State == driver.PoolPartial {
		return driver.Obstacles{"the pool cannot be read whole"}
	}
	t, subnets, group := &p.Spec.Template, pool.Spec.Network.SubnetIDs, pool.Spec.Huawei.ServerGroupID
	o.Unless(p.offers(s.Flavor.ID, s.Zone), "the pool has no type %s in zone %s", s.Flavor.ID, s.Zone)
	o.Unless(len(s.NICs) == 0 || len(subnets) == 0 || slices.Contains(subnets, s.NICs[0].Subnet), "it is in none of the pool's subnets")
	o.Unless(pool.Spec.Billing.Spot == nil && (pool.Spec.Billing.Prepaid != nil) == (s.Metadata.ChargingMode == chargedAhead), "it is not billed as the pool is")
	o.Unless(group == "" || slices.Contains(s.Hints.Groups, group), "it is not in the pool's server group")

	same := func(field, given, pools string) {
		o.Unless(given == "" || given == pools, "%s differs from the pool's: leave it out", field)
	}
	same("os", spec.OS, pool.Spec.OS)
	same("imageID", spec.ImageID, pool.Spec.ImageID)
	same("runtime.name", spec.Runtime.Name, cmp.Or(t.Runtime.Name, spec.Runtime.Name))

	reserves := func(amount *int) bool { return optional.Value(amount) > 0 }
	e := t.Extend
	o.Unless(!slices.ContainsFunc([]*int{e.KubeCPU, e.KubeMemory, e.SystemCPU, e.SystemMemory}, reserves) &&
		!slices.ContainsFunc([]json.RawMessage{e.KubePIDs, e.SystemPIDs, e.KubeStorage, e.SystemStorage}, isSet),
		"the pool reserves resources, which an attach cannot match")
	return o
}

// offers reports whether one of the pool's scale groups has the flavor in the zone.
func (p *nodePool) offers(flavor, zone string) bool {
	t := p.Spec.Template
	return t.Flavor == flavor && (t.Zone == zone || t.Zone == randomZone) ||
		slices.ContainsFunc(p.Spec.ScaleGroups, func(g scaleGroup) bool { return g.Spec.Flavor == flavor && cmp.Or(g.Spec.Zone, t.Zone) == zone })
}

// poolToJoin fails only with errors that say the attach was not sent, since one of unknown outcome is never tried again.
func (d *adapter) poolToJoin(ctx context.Context, clusterID, poolID string) (*nodePool, error) {
	pools, err := d.List(ctx, clusterID)
	if driver.NotApplied(err) {
		return nil, err
	}
	if err != nil {
		return nil, refuse(driver.ErrBusy, "AddNode", "the pool could not be read: %v", err)
	}
	i := slices.IndexFunc(pools, func(p driver.Pool) bool { return p.Status.ID == poolID && p.State == driver.PoolActive })
	if i < 0 {
		return nil, refuse(driver.ErrBusy, "AddNode", "pool %s is not listed as active", poolID)
	}
	return pools[i].Native.(native).nodePool, nil
}

// follow installs the pool's software.
func (r *reinstallSpec) follow(t *template) {
	r.OS = cmp.Or(t.OS, r.OS)
	r.Server.RootVolume.ImageID = optional.Value(t.Extend.ImageID)
	r.Runtime.Runtime.Name = cmp.Or(t.Runtime.Name, r.Runtime.Runtime.Name)
	if optional.Value(t.Extend.Hardening) == hardened {
		r.Hardening = hardened
	}
}

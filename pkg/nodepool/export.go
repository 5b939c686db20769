package nodepool

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
)

// Exported is a live pool as a spec that would leave it unchanged.
type Exported struct {
	Spec   Spec
	Status Status
}

// Export returns the cluster's pools, by name, as the shortest specs that
// describe them. It leaves out pools that are being deleted. A password cannot
// be read back, so such a pool has no login.
func (c *Client) Export(ctx context.Context, clusterID string) ([]Exported, error) {
	if err := (Spec{ClusterID: clusterID}).validatePlace().Err(); err != nil {
		return nil, err
	}
	pools, err := c.driver.List(ctx, clusterID)
	if err != nil {
		return nil, err
	}
	var exported []Exported
	for _, pool := range pools {
		switch pool.State {
		case PoolDeleting:
			continue
		case PoolPartial:
			return nil, fmt.Errorf("%w: the cloud does not show all of pool %s yet", ErrBusy, pool.Status.ID)
		}
		if pool, err = c.driver.Complete(ctx, pool, true); err != nil {
			return nil, err
		}
		exported = append(exported, Exported{c.rules.Shorten(pool.Spec), describe(c.rules.Cloud, pool, Spec{})})
	}
	slices.SortStableFunc(exported, func(a, b Exported) int { return cmp.Compare(a.Spec.Name, b.Spec.Name) })
	return exported, nil
}

// Shorten returns a spec without marks and without what a new pool gets by
// default, and with portable disk tiers where the cloud's types have one.
func (r *Rules) Shorten(spec Spec) Spec {
	r = r.For(spec)
	spec = r.canonical(spec)
	spec.Labels, _ = splitMarks(spec.Labels)
	full := r.Normalize(spec, nil)
	// drop clears a value if a new pool would come out the same without it.
	drop := func(value reflect.Value) {
		if value.IsZero() {
			return
		}
		kept := reflect.New(value.Type()).Elem()
		kept.Set(value)
		value.SetZero()
		if !equal(reflect.ValueOf(r.Normalize(spec, nil)), reflect.ValueOf(full)) {
			value.Set(kept)
		}
	}
	for _, u := range units {
		if !u.control && !u.size {
			drop(u.in(&spec))
		}
	}
	for i := range spec.DataDisks {
		for _, member := range members[FieldDataDisks] {
			if member.field != "dataDisks[].sizeGiB" {
				drop(reflect.ValueOf(&spec.DataDisks[i]).Elem().FieldByIndex(member.index))
			}
		}
	}
	for tier, native := range r.DiskTypes {
		for _, t := range spec.diskTypes() {
			if *t == native {
				*t = tier
			}
		}
	}
	return spec
}

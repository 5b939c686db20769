package huawei

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"github.com/nodepools/provider-nodepool/internal/optional"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

// Scale never leaves the count outside the bounds that it writes. CCE's scale
// call ignores the bounds, so the count moves first where it has to.
func (d *adapter) Scale(ctx context.Context, pool driver.Pool, size driver.Size) error {
	count, bounds := pool.Status.Nodes.Desired, size.Autoscaling
	fits := bounds == nil || bounds.Min <= count && count <= bounds.Max
	// The autoscaler may have passed a new minimum since the count was read, and writing that minimum
	// as the count would then remove nodes. So the bounds go first: a reply that shows them has a later count.
	if live := pool.Spec.Scaling.Autoscaling; live != nil && bounds != nil && max(count, live.Min) < bounds.Min {
		if err := d.setBounds(ctx, pool, bounds); !errors.Is(err, driver.ErrRejected) {
			return err
		}
	}
	switch {
	case fits && !reflect.DeepEqual(bounds, pool.Spec.Scaling.Autoscaling):
		return d.setBounds(ctx, pool, bounds)
	case size.Desired > count:
		return d.scaleOut(ctx, pool, size.Desired)
	case size.Desired < count:
		return d.scaleIn(ctx, pool, size.Desired)
	}
	return nil
}

func (d *adapter) setBounds(ctx context.Context, pool driver.Pool, bounds *model.Bounds) error {
	target := pool.Spec
	target.Scaling.Autoscaling = bounds
	// Groups derived from lists follow by themselves. No other may exceed the pool.
	target.Huawei.ScaleGroups = slices.Clone(target.Huawei.ScaleGroups)
	for i, group := range target.Huawei.ScaleGroups {
		if own := group.Autoscaling; own != nil && bounds != nil {
			target.Huawei.ScaleGroups[i].Autoscaling = &model.Bounds{Min: min(own.Min, bounds.Max), Max: min(own.Max, bounds.Max)}
		} else {
			target.Huawei.ScaleGroups[i].Autoscaling = nil
		}
	}
	return d.put(ctx, pool, target, nil)
}

// scaleOut names every group that wants nodes. The count is the pool's total
// by CCE's reference, and is then the named groups' total as well.
func (d *adapter) scaleOut(ctx context.Context, pool driver.Pool, desired int) error {
	live := pool.Native.(native)
	groups := live.wanting()
	if len(groups) == 0 {
		groups = []string{live.firstGroup()}
	}
	return d.setCount(ctx, pool, desired, groups...)
}

// firstGroup is the default group or, if someone deleted that, the one that ranks highest.
func (p *nodePool) firstGroup() string {
	if p.Spec.Template.Flavor != "" || len(p.Spec.ScaleGroups) == 0 {
		return defaultGroup
	}
	return slices.MinFunc(p.Spec.ScaleGroups, func(a, b scaleGroup) int {
		return cmp.Or(cmp.Compare(b.Spec.Autoscaling.Priority, a.Spec.Autoscaling.Priority), cmp.Compare(a.Metadata.Name, b.Metadata.Name))
	}).Metadata.Name
}

// scaleIn may name only one group, so while several want nodes it deletes one node at a time.
func (d *adapter) scaleIn(ctx context.Context, pool driver.Pool, desired int) error {
	live := pool.Native.(native)
	groups := live.wanting()
	if len(groups) <= 1 {
		return d.setCount(ctx, pool, desired, cmp.Or(optional.First(groups), live.firstGroup()))
	}
	for _, group := range sortedGroups(live.Status.Groups) {
		// Nodes that never came cannot be deleted. Read either way, this count removes no more than them.
		if unmet := group.missing() - group.Upcoming.Total; unmet > 0 {
			return d.setCount(ctx, pool, max(desired, live.desired()-unmet), group.Name)
		}
	}
	if pool.ProtectedNodes > 0 {
		return refuse(driver.ErrRejected, opScale, "the pool spans several scale groups and has nodes protected from scale-in: delete the surplus nodes in CCE")
	}
	nodes, err := d.Nodes(ctx, pool)
	if err != nil {
		return err
	}
	nodes = slices.DeleteFunc(nodes, func(n driver.Node) bool { return n.State == driver.NodeDeleting })
	if len(nodes) != live.desired() || slices.ContainsFunc(nodes, func(n driver.Node) bool { return n.State == driver.NodeStarting }) {
		return refuse(driver.ErrBusy, opScale, "the pool's nodes are still coming or going")
	}
	// Failed nodes go first, then the newest.
	slices.SortFunc(nodes, func(a, b driver.Node) int {
		return cmp.Or(cmp.Compare(b.State, a.State), b.Created.Compare(a.Created), cmp.Compare(a.ID, b.ID))
	})
	return d.RemoveNodes(ctx, pool, nodes[:1])
}

func (p *nodePool) protectedNodes() (count int) {
	for _, group := range p.Status.Groups {
		count += group.Protected
	}
	return count
}

// wanting names the groups whose target is above 0.
func (p *nodePool) wanting() []string {
	var names []string
	for _, group := range sortedGroups(p.Status.Groups) {
		if group.Desired > 0 {
			names = append(names, group.Name)
		}
	}
	return names
}

type scaleRequest struct {
	Kind       string `json:"kind"`
	APIVersion string `json:"apiVersion"`
	Spec       struct {
		Desired int      `json:"desiredNodeCount"`
		Groups  []string `json:"scaleGroups"`
		Options struct {
			Checking string `json:"scalableChecking"`
			Policy   string `json:"scalePolicy,omitempty"`
		} `json:"options"`
	} `json:"spec"`
}

func (d *adapter) setCount(ctx context.Context, pool driver.Pool, desired int, groups ...string) error {
	body := scaleRequest{Kind: "NodePool", APIVersion: "v3"}
	body.Spec.Desired, body.Spec.Groups = desired, groups
	// CCE then keeps the target through a shortage, and reports the shortage in the pool's conditions.
	body.Spec.Options.Checking = "async"
	if len(groups) > 1 {
		body.Spec.Options.Policy = "AZBalance" // The default is a group at random.
	}
	err := d.onPool(ctx, pool, call{operation: opScale, method: http.MethodPost, body: body}, "operation", "scale")
	if e, ok := errors.AsType[*driver.CloudError](err); ok && errors.Is(e, driver.ErrRejected) && strings.Contains(e.Message, "No scale task needed") {
		return nil
	}
	return err
}

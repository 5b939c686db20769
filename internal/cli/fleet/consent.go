package fleet

import (
	"errors"
	"fmt"
	"slices"

	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

// ErrBeyondPlan means that a pool changed after its plan was confirmed, so
// that going on would do more harm than was agreed to.
var ErrBeyondPlan = errors.New("the pool has changed since the plan was made")

// consent holds each step against the plan that the user confirmed.
type consent struct {
	confirmed nodepool.Plan
	// stepped and created tell what this run has done to the pool.
	stepped, created bool
}

func (c *consent) allows(now nodepool.Plan) error {
	if excess := c.excess(now); excess != "" {
		return fmt.Errorf("%w, and going on would %s; run the command again to see the new plan", ErrBeyondPlan, excess)
	}
	c.stepped = true
	return nil
}

// excess says what the plan would do beyond the confirmed one, or nothing.
func (c *consent) excess(now nodepool.Plan) string {
	agreed := c.confirmed
	switch now.Action {
	case nodepool.ActionCreate:
		if agreed.Action != nodepool.ActionCreate {
			return "create it anew"
		}
		return ""
	case nodepool.ActionDelete:
		if had := max(agreed.Status.Nodes.Total, agreed.Status.Nodes.Desired); agreed.Action != nodepool.ActionDelete || now.Status.Nodes.Total > had {
			return fmt.Sprintf("destroy %d nodes, not %d", now.Status.Nodes.Total, had)
		}
		return ""
	}
	// A rollout moves the counts itself, so they are compared only before it begins.
	rolling := agreed.Rollout != nil && c.stepped
	if r := now.Rollout; r != nil && r.Nodes > 0 {
		if agreed.Rollout == nil || r.Successor && !agreed.Rollout.Successor || !rolling && r.Nodes > agreed.Rollout.Nodes {
			return fmt.Sprintf("drain and remove %d nodes", r.Nodes)
		}
	}
	for _, change := range now.Changes {
		switch {
		case change.Waits != "" || !harms(change):
		case change.Field == nodepool.FieldReplicas:
			if !rolling && !c.agreedTo(func(a nodepool.Change) bool { return a.Field == change.Field && harms(a) && a.Nodes >= change.Nodes }) {
				return fmt.Sprintf("scale in from %s to %s nodes", change.From, change.To)
			}
		case c.created:
			// What a create cannot carry follows as an update.
		case !c.agreedTo(func(a nodepool.Change) bool {
			return a.Field == change.Field && a.From == change.From && a.To == change.To
		}):
			return fmt.Sprintf("change %s from %q to %q", change.Field, change.From, change.To)
		}
	}
	return ""
}

func (c *consent) agreedTo(covers func(nodepool.Change) bool) bool {
	return slices.ContainsFunc(c.confirmed.Changes, func(change nodepool.Change) bool { return change.Waits == "" && covers(change) })
}

// harms reports whether a change touches running nodes or lowers their defences.
func harms(change nodepool.Change) bool {
	if change.Field == "deletionProtection" {
		return change.From == "true"
	}
	return change.Nodes > 0 && (change.Reach == nodepool.ReachRunningNodes || change.Reach == nodepool.ReachNewPool)
}

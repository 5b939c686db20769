package gate

import (
	"context"
	"fmt"
	"strings"

	"github.com/nodepools/provider-nodepool/internal/engine/plan"
	"github.com/nodepools/provider-nodepool/internal/engine/reads"
	"github.com/nodepools/provider-nodepool/internal/engine/session"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
)

// maxNamedGuests keeps the error short enough for a condition or an event.
const maxNamedGuests = 10

// CheckGuests fails with [plan.ErrNoConsent] if deleting the pools would destroy a server that they did not make.
// It reads afresh, since a guest may have come or been detached since the deletion was planned.
func (g *Gate) CheckGuests(ctx context.Context, pools []driver.Pool) error {
	if g.guests == nil {
		return nil
	}
	for _, pool := range pools {
		guests, err := g.guests.Guests(ctx, pool)
		if err != nil {
			return err
		}
		if len(guests) > maxNamedGuests {
			guests = append(guests[:maxNamedGuests:maxNamedGuests], fmt.Sprintf("and %d more", len(guests)-maxNamedGuests))
		}
		if len(guests) > 0 {
			return fmt.Errorf("%w: pool %s is not deleted while it holds servers that it did not make, since that would destroy them: %s; "+
				"detach each, or take its node out of the pool or delete it in the console", plan.ErrNoConsent, pool.Status.ID, strings.Join(guests, ", "))
		}
	}
	return nil
}

// GuestNodes returns the ids of the pools' nodes whose servers the pools did not make.
func (g *Gate) GuestNodes(ctx context.Context, pass *session.Pass, pools []driver.Pool) (nodeIDs []string, _ error) {
	if g.guests == nil {
		return nil, nil
	}
	var servers []string
	for _, pool := range pools {
		guests, err := g.guests.Guests(ctx, pool)
		if err != nil {
			return nil, err
		}
		servers = append(servers, guests...)
	}
	if len(servers) == 0 {
		return nil, nil
	}
	nodes, _, err := pass.Reads.ClusterNodes(ctx, pass.Key.ClusterID, reads.Freshness{})
	for _, server := range servers {
		nodeIDs = append(nodeIDs, nodes.ByServer[server].ID)
	}
	return nodeIDs, err
}

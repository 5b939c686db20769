package gate

import (
	"context"

	"github.com/nodepools/provider-nodepool/internal/engine/marks"
	"github.com/nodepools/provider-nodepool/internal/engine/plan"
	"github.com/nodepools/provider-nodepool/internal/engine/session"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
)

// Retag puts a bid, or the refusal of one, into the tag of a server that the owner attached.
type Retag struct {
	ServerID string
	Server   driver.Server
	Tag      marks.ServerTag
}

// ID implements plan.Step.
func (r Retag) ID() plan.StepID { return plan.NewStepID("tag", false, r.ServerID, r.Tag.String()) }

// Victims implements plan.Step.
func (Retag) Victims() plan.Victims { return plan.Victims{} }

func (r Retag) weigh(p Policy) Verdict {
	if !p.Attached(r.Server) {
		return Verdict{Refusal: plan.ErrConflict}
	}
	return permit(r)
}

func (r Retag) run(ctx context.Context, g *Gate, pass *session.Pass) (bool, error) {
	return true, g.servers.TagServer(ctx, pass.Identity, r.ServerID, r.Tag.String())
}

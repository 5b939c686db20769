package autoscaler

import (
	"fmt"
	"time"

	"github.com/nodepools/provider-nodepool/internal/engine/fields"
	"github.com/nodepools/provider-nodepool/internal/engine/marks"
	"github.com/nodepools/provider-nodepool/internal/engine/plan"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
)

// maxRounds is how often in a row a plane brings the options to one spec. A spec
// that has stood gets far more, since a rival does not see each of its own rounds.
func maxRounds(c marks.Contest) int {
	if c.Stood {
		return 12
	}
	return 3
}

// contest ends a fight with another control plane, and returns the error of the
// one that gives way. The options have no room for a mark, so each plane counts
// its rounds. The one whose spec is new stops first, which leaves the options as they were.
func contest(f *Facts, differs bool) (marks.Contest, error) {
	c := marks.ContestFor(fields.JSON(f.Spec.AutoscalerOptions))
	if f.Plane.ID == "" || f.NoUpdate {
		return marks.Contest{}, nil
	}
	if f.Record.Contest.Spec == c.Spec {
		c = f.Record.Contest
	}
	switch lasted := f.Now.Sub(time.Unix(c.At, 0)); {
	case f.Live.State == driver.AutoscalerBusy: // It shows neither the old options nor the new for certain.
	case differs && !c.Differs:
		if c.At != 0 && lasted > f.Plane.Window()/2 {
			c.Rounds, c.Stood = 0, true
		}
		c.Rounds, c.Differs, c.At = c.Rounds+1, true, f.Now.Unix()
	case !differs && (c.Differs || c.At == 0):
		c.Differs, c.At = false, f.Now.Unix()
	case differs && c.Rounds > maxRounds(c) && lasted > marks.BidInterval:
		c.Rounds = maxRounds(c)
	}
	if !differs || c.Rounds <= maxRounds(c) {
		return c, nil
	}
	return c, fmt.Errorf("%w: something keeps changing the options back, probably another control plane with a %s for this cluster; "+
		"delete one of the two, or make them agree; an edit tries again at once", plan.ErrConflict, f.Terms.Autoscaler)
}

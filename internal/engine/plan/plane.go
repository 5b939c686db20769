package plan

import (
	"time"

	"github.com/nodepools/provider-nodepool/internal/engine/marks"
)

// Plane is the control plane that a request comes from. The CLI and the library have none.
type Plane struct {
	// ID is from [marks.PlaneID].
	ID   string
	Poll time.Duration
	// Bound means that the object's status shows its pool or node. Backups drop
	// the status, so this tells an upgrade from a restore when the record names no plane.
	Bound bool
	// Cures says, in the caller's words, what to do about another live plane.
	Cures string
}

// Window is how long a live plane is given to answer a bid: a lagging read on each side, and a few polls.
func (p Plane) Window() time.Duration { return 2*marks.SettleWindow + 6*p.Poll }

// Standing returns this plane's standing by the record.
func (f *Common) Standing() marks.Standing {
	s := f.Record.Plane
	if s.Plane != f.Plane.ID {
		s = marks.Standing{Plane: f.Plane.ID, Held: s.Plane == "" && f.Record.Seen() && f.Plane.Bound}
	}
	s.Held = s.Held && f.Intent != Observe
	return s
}

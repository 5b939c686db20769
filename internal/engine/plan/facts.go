package plan

import (
	"fmt"
	"time"

	"github.com/nodepools/provider-nodepool/internal/engine/marks"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

// Intent is what a request is after.
type Intent int

// The intents, which package nodepool explains.
const (
	Ensure Intent = iota
	Observe
	Remove
)

// Request is what a caller asks, whatever the kind.
type Request struct {
	Owner  marks.Owner
	Intent Intent
	// NoCreate and NoUpdate withhold those writes. What they would change is still planned.
	NoCreate, NoUpdate bool
	// Fence, if set, is why the owner may use nothing but the pools that it
	// created. It is for owners who share credentials.
	Fence string
	// DrainDefaults fill in the drain settings that the spec leaves out.
	DrainDefaults model.Drain
	Terms         Terms
	Plane         Plane
}

// CheckFence fails if the owner is fenced, and so may not do what the words say.
func (r Request) CheckFence(what string) error {
	if r.Fence == "" {
		return nil
	}
	return fmt.Errorf("%w: namespace %q may not %s; %s", ErrConflict, r.Owner.Namespace, what, r.Fence)
}

// Terms are the caller's words for its own settings. Messages that give a cure
// use them, so that a Go program is not told to edit a manifest.
type Terms struct {
	// Owner, Pool and Autoscaler are nouns: what a request is made for, what
	// makes a pool, and what sets the autoscaler's options.
	Owner, Pool, Autoscaler string
	// AdoptID is where the id of a pool to adopt is given.
	AdoptID string
	// NoCreate and NoUpdate are clauses that say why those writes are withheld.
	NoCreate, NoUpdate string
	// These are imperatives. Forget gives up what is gone, StartOver drops the
	// record of an attach, KeepNode leaves an attached server in its cluster, and GiveAccess lets nodes be drained.
	Forget, StartOver, KeepNode, GiveAccess string
}

// Common holds the facts that every planner is given. Each kind adds its own.
type Common struct {
	Request
	Rules      *driver.Rules
	OwnerHash  string
	HasDrainer bool
	// RecordShared means that the record is stored where the next run finds it.
	RecordShared bool
	// Here holds only the owner and the place being looked at. Record is the record so far.
	Here, Record marks.Record
	// ReadAt is when the read of the cluster began, and ClusterGone means that it proved the cluster absent.
	Now, ReadAt time.Time
	ClusterGone bool
	// UnsettledFor is how long ago the last write was, or else the last plan that was Done.
	UnsettledFor time.Duration
	History      History
	// Traces are those that the read of the cluster may be older than.
	Traces marks.Traces
}

// AwaitingReads is the message of a plan whose read is known to be too old.
const AwaitingReads = "the cloud's replies do not show its latest changes yet"

// NoCluster is the error for a cluster that is gone.
func (f *Common) NoCluster() error {
	return fmt.Errorf("clusterID: %w: the account has no cluster %s in %s", driver.ErrClusterNotFound, f.Here.ClusterID, f.Here.Region)
}

// Invalid returns a spec's faults as an error, adding one if the spec is for another region.
func (f *Common) Invalid(place model.Place, faults model.Faults) error {
	if place.Region != "" && place.Region != f.Here.Region {
		faults.Add("region", "the driver is for %s", f.Here.Region)
	}
	return faults.Err()
}

// A Fact is one that costs a call, and so is fetched only when a planner has a [Need] for it.
type Fact[T any] struct {
	Value T
	Known bool
}

// Known returns a fact that has been fetched.
func Known[T any](value T) Fact[T] { return Fact[T]{value, true} }

// A Need asks for a fact, which its String names. Each kind has its own types of need.
type Need interface{ String() string }

// NamedNeed is a need that has no parameters.
type NamedNeed string

func (n NamedNeed) String() string { return string(n) }

package nodepool

import (
	"time"
)

// Plan is how a pool stands, how it differs from its spec, and what comes next.
type Plan struct {
	// Action is what applying the request would do.
	Action Action `json:"action"`
	// Changes are in the order of [Spec], and include those that cannot be applied.
	Changes []Change `json:"changes,omitempty"`
	// Rollout is set if nodes will be replaced or drained.
	Rollout *Rollout `json:"rollout,omitempty"`
	// Warnings tell of pods that will be evicted and of what will keep costing money.
	Warnings []string `json:"warnings,omitempty"`

	// State says how far the pool is from its spec, and Message why.
	State   State  `json:"state"`
	Message string `json:"message,omitempty"`

	// Exists is true if there is a pool, or may be one that is not yet listed.
	Exists bool `json:"exists"`
	// Ready means that the pool has the usable nodes it should.
	Ready  bool   `json:"ready"`
	Status Status `json:"status,omitzero"`
	// Autoscaling is set for an autoscaled pool.
	Autoscaling *Advice `json:"autoscaling,omitempty"`

	// Autoscaler or Attachment takes the place of Status for a request about one.
	Autoscaler AutoscalerStatus `json:"autoscaler,omitzero"`
	Attachment AttachmentStatus `json:"attachment,omitzero"`

	// Done means that there is nothing left to do or to wait for.
	Done bool `json:"-"`
	// Blocked is why a write that is due is being held back. An edit lifts it at once.
	Blocked error `json:"-"`
	// Record is what to pass with the next request.
	Record Record `json:"-"`
	// Recheck is how soon another look is worthwhile.
	Recheck time.Duration `json:"-"`

	next *step
	// failed names the nodes that will never be ready.
	failed error
}

// Due reports whether [Client.Apply] has a step to take now.
func (p Plan) Due() bool { return p.next != nil }

// Action is the overall effect of a plan.
type Action string

// The actions.
const (
	ActionNone   Action = "None"
	ActionCreate Action = "Create"
	// ActionAdopt marks an existing pool as the owner's, then updates it.
	ActionAdopt  Action = "Adopt"
	ActionUpdate Action = "Update"
	ActionDelete Action = "Delete"
)

// State is how a pool stands against its spec.
type State string

// The states. docs/troubleshooting.md gives the cure for each.
const (
	StateUpToDate      State = "UpToDate"
	StateObserved      State = "Observed"
	StateAbsent        State = "Absent"
	StateCreating      State = "Creating"
	StateUpdating      State = "Updating"
	StateDeleting      State = "Deleting"
	StateRollingOut    State = "RollingOut"
	StateDraining      State = "Draining"
	StatePaused        State = "Paused"
	StateStalled       State = "Stalled"
	StateNodesOutdated State = "NodesOutdated"
	StateNeedsNewPool  State = "NeedsNewPool"
	StateDrifted       State = "Drifted"
	StateRefused       State = "Refused"
	StateConflict      State = "Conflict"
	StateDuplicate     State = "Duplicate"
	StateFailed        State = "Failed"

	// These are an attachment's alone.
	StateAdopted      State = "Adopted"
	StateNeedsConsent State = "NeedsConsent"
	StateIneligible   State = "Ineligible"
	StateUnconfirmed  State = "Unconfirmed"
	StateDetached     State = "Detached"
)

// Change is one field that differs between a pool and its spec.
type Change struct {
	Field Field `json:"field"`
	// From and To are text for people, and empty for no value. Maps show only
	// the entries that differ, and scripts only their length and digest.
	From  string `json:"from"`
	To    string `json:"to"`
	Reach Reach  `json:"reach"`
	// Nodes is how many nodes the change alters, adds, removes or leaves outdated.
	Nodes int `json:"nodes"`
	// Waits is why the change will not be applied, if it will not.
	Waits string `json:"waits,omitempty"`

	// outdates means that existing nodes will no longer match the spec.
	outdates bool
}

// Rollout is the replacement or removal of nodes, with draining.
type Rollout struct {
	// Nodes is how many nodes have yet to be drained and removed.
	Nodes int `json:"nodes"`
	// Successor means that the nodes move to another pool.
	Successor      bool `json:"successor"`
	MaxSurge       int  `json:"maxSurge"`
	MaxUnavailable int  `json:"maxUnavailable"`
}

// A step is one bounded piece of work. Exactly one of its parts is set.
type step struct {
	create *createStep
	update *Update
	scale  *scaleStep
	nodes  *nodeStep
	delete *deleteStep

	autoscaler *autoscalerStep
	attachment *attachmentStep
}

type createStep struct {
	spec       Spec
	generation int
}

type scaleStep struct {
	pool Pool
	size Size
	// confirm holds the write back if the pool's counts have moved since they were read.
	confirm bool
}

// A nodeStep works on the pool's cluster, and removes the nodes that prove drained.
type nodeStep struct {
	release, shield []Member
	retire          []poolNode
}

type deleteStep struct {
	pool Pool
	// drain must all be empty of pods first.
	drain []poolNode
}

// These stand for whole steps where a write's fields are remembered.
const (
	fieldCreate Field = "(create)"
	fieldSize   Field = "(size)"
	fieldNodes  Field = "(nodes)"
	fieldDelete Field = "(delete)"
)

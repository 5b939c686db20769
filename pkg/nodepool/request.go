package nodepool

import (
	"context"
	"fmt"
	"time"
)

// SettleWindow is how long a create of unknown outcome is given to show up in
// the cloud's list before it is sent again. Neither cloud has an idempotency
// token for pools, so a list that lags by more can lead to a second pool.
const SettleWindow = 2 * time.Minute

// Request says what should become of one owner's pool. Only Owner and Spec are required.
type Request struct {
	Owner  Owner
	Spec   Spec
	Intent Intent

	// Autoscaler or Attachment, in place of Spec, makes the request about a
	// cluster's autoscaler or about one existing server. Fenced refuses both.
	// Removing an autoscaler leaves it running, and removing an attachment
	// detaches its server.
	Autoscaler *AutoscalerSpec
	Attachment *AttachmentSpec
	// AwaitPool makes an attachment wait for a pool that does not exist yet, instead of failing.
	AwaitPool bool

	// NoCreate and NoUpdate withhold those writes. What they would change is still planned.
	NoCreate, NoUpdate bool

	// Fresh makes [Client.Plan] read the cloud, whatever [Options.MaxAge] allows.
	Fresh bool

	// AdoptID is an unmarked pool to observe or take on, if the owner has none yet.
	AdoptID string
	// TransferFrom is the mark of another owner's pool to take over, if the owner has none yet.
	TransferFrom string
	// Fenced refuses AdoptID and TransferFrom, for owners who share credentials.
	Fenced bool

	// IgnoreTagPrefixes keeps tags that the spec lacks, if they start with one of these.
	IgnoreTagPrefixes []string

	// Key stands in for [Identity.Key] when the credentials hold no long-lived
	// secret. A spec with a password needs one of the two.
	Key []byte

	// Unresolved is why the spec's password could not be read. It is reported
	// once the pool has been looked for, so that the status and the record stay current.
	Unresolved error

	// Drainer reaches the pool's cluster, and is needed if the spec has Drain.
	// It is called only when nodes are to be removed.
	Drainer func(context.Context) (Drainer, error)

	// Approve, if set, sees the plan behind each step just before the step is
	// taken. An error stops the step, and is returned.
	Approve func(Plan) error

	// Record is the last record that Save stored.
	Record Record
	// Save, if set, stores a changed record. A create is sent only after Save
	// has succeeded, so that it is not repeated after a crash.
	Save func(context.Context, Record) error
}

// Intent is what a request is after.
type Intent int

// The intents.
const (
	// Ensure makes the pool exist and match the spec.
	Ensure Intent = iota
	// Observe only looks. It needs no more of the spec than the cluster.
	Observe
	// Remove deletes the owner's pools. It reads only the spec's cluster,
	// deletion protection and drain settings.
	Remove
)

// Record is the little that is worth remembering about a pool across restarts.
// A pool is found without it; it guards against a second create and against
// looking for the pool in the wrong place. Its JSON form is a stored format.
type Record struct {
	// Object is the namespace and name that the record was made for. A record
	// that was copied to another object is ignored.
	Object  string `json:"object,omitempty"`
	OwnerID string `json:"ownerID,omitempty"`

	Cloud     Cloud  `json:"cloud,omitempty"`
	Region    string `json:"region,omitempty"`
	Account   string `json:"account,omitempty"`
	ClusterID string `json:"clusterID,omitempty"`

	PoolID string `json:"poolID,omitempty"`
	// Proof shows that the pool carried the owner's mark, should someone remove it.
	Proof string `json:"proof,omitempty"`

	// Transferred is the Request.TransferFrom that has been served. It takes no second pool.
	Transferred string `json:"transferred,omitempty"`
	// Taken means that the pool went to another owner, so its absence calls for no create.
	Taken bool `json:"taken,omitempty"`

	// Creating is a create or an attach that has been sent and whose result has not been seen.
	Creating PendingCreate `json:"creating,omitzero"`

	// Attach guards against a second attach, beside the server's tag.
	Attach AttachRecord `json:"attach,omitzero"`
}

// PendingCreate is a create that may or may not have made a pool.
type PendingCreate struct {
	// SentAt is when the request had been sent at the latest, in Unix seconds.
	SentAt     int64 `json:"sentAt"`
	Generation int   `json:"generation"`
}

// settledBy reports whether a list that began at the given time must show the pool, if there is one.
func (p PendingCreate) settledBy(readAt time.Time) bool {
	return readAt.After(time.Unix(p.SentAt, 0).Add(SettleWindow))
}

// checkPlace fails if the record was bound somewhere other than here.
func (r Record) checkPlace(here Record, transferring bool) error {
	if r.Cloud == "" {
		return nil
	}
	if transferring {
		r.OwnerID = here.OwnerID
	}
	for _, part := range []struct{ name, then, now string }{
		{"cloud", string(r.Cloud), string(here.Cloud)},
		{"region", r.Region, here.Region},
		{"account", r.Account, here.Account},
		{"clusterID", r.ClusterID, here.ClusterID},
		{"ownerID", r.OwnerID, here.OwnerID},
	} {
		if part.then != part.now {
			return fmt.Errorf("%w: %s was %q when the pool was bound and is now %q; restore the earlier credentials or config, or drop the record to leave that pool behind",
				ErrMoved, part.name, part.then, part.now)
		}
	}
	return nil
}

// A Drainer moves pods off the Kubernetes Nodes that match a cloud's [Node]
// ids, and touches no other Node. Package drain implements it.
type Drainer interface {
	// Inspect returns, by id, those of the nodes that have joined the cluster.
	Inspect(ctx context.Context, ids []string) (map[string]Member, error)
	// Drain cordons the node and asks its pods to leave, without waiting. It
	// returns what still holds the node, one line each, and nothing once the
	// node can go.
	Drain(ctx context.Context, node Member) ([]string, error)
	// Shield keeps the cluster autoscaler from removing the node.
	Shield(ctx context.Context, node Member) error
	// Release undoes what Drain and Shield did to the node, and nothing else.
	Release(ctx context.Context, node Member) error
}

// Member is a node as its Kubernetes cluster sees it.
type Member struct {
	// ID is the cloud's id and Name is the Kubernetes Node's.
	ID, Name string
	Ready    bool
	// Unschedulable is set whoever cordoned the node.
	Unschedulable bool
	// Draining and Shielded are the Drainer's own doing.
	Draining, Shielded bool
}

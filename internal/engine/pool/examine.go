package pool

import (
	"context"
	"errors"
	"slices"

	"github.com/nodepools/provider-nodepool/internal/engine/diff"
	"github.com/nodepools/provider-nodepool/internal/engine/fields"
	"github.com/nodepools/provider-nodepool/internal/engine/plan"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

// Missing returns a fault for each id or instance type, in the chosen fields, that the cloud does not have.
// The error is why some could not be looked up.
func (m *Manager) Missing(ctx context.Context, spec model.Spec, chosen func(model.Field) bool) (faults model.Faults, unchecked error) {
	for _, ref := range driver.References(spec) {
		if !chosen(ref.Field) {
			continue
		}
		switch exists, err := m.session.Reads.Exists(ctx, ref.Kind, ref.ID); {
		case errors.Is(err, errors.ErrUnsupported):
		case err != nil:
			unchecked = err
		case !exists:
			faults.Add(string(ref.Field), "the account has no %s %.64q in this region", ref.Kind, ref.ID)
		}
	}
	if len(spec.Machine.InstanceTypes) == 0 || !chosen(model.FieldInstanceTypes) {
		return faults, unchecked
	}
	// The catalog is by zone, which a subnet that does not exist cannot tell.
	if slices.ContainsFunc(faults, func(f model.Fault) bool { return f.Path == string(model.FieldSubnets) }) {
		spec.Network.SubnetIDs = nil
	}
	offers, err := m.session.Reads.Offers(ctx, spec)
	if err != nil {
		return faults, err
	}
	for _, name := range spec.Machine.InstanceTypes {
		if !slices.ContainsFunc(offers, func(o driver.Offer) bool { return o.InstanceType == name }) {
			faults.Add(string(model.FieldInstanceTypes), "the cloud has no instance type %.64q for the pool's zones and billing", name)
		}
	}
	return faults, unchecked
}

// An Examination is what trying every read on a cluster has shown.
type Examination struct {
	// Failures are the reads that failed.
	Failures []error
	Pools    []RoundTrip
}

// Note adds a read's error, if it had one.
func (e *Examination) Note(err error) {
	if err != nil {
		e.Failures = append(e.Failures, err)
	}
}

// A RoundTrip is a live pool, exported and then held against itself.
type RoundTrip struct {
	ID, Name string
	// Partial means that the cloud does not show the pool whole, so that nothing else could be tried.
	Partial bool
	// Changed are the fields that applying the export would write, and Faults the rules that it breaks.
	Changed []model.Field
	Faults  model.Faults
	// Unmodelled is as in [driver.Pool].
	Unmodelled []string
}

// Examine reads all that managing the cluster's pools would. What costs a call
// for each pool and shows nothing of its settings is tried on one pool of each kind.
func (m *Manager) Examine(ctx context.Context, clusterID string) (e Examination, _ error) {
	pools, err := m.reader.List(ctx, clusterID)
	if err != nil {
		return e, err
	}
	_, err = m.session.Reads.Offers(ctx, model.Spec{ClusterID: clusterID})
	e.Note(err)
	sampled := map[string]bool{}
	for _, pool := range plan.Filter(pools, live) {
		rules := m.session.Rules.For(pool.Spec)
		if pool.State == driver.PoolPartial {
			e.Pools = append(e.Pools, RoundTrip{ID: pool.Status.ID, Name: pool.Spec.Name, Partial: true})
			continue
		}
		if !sampled[rules.Kind] && pool.Status.Nodes.Total > 0 {
			sampled[rules.Kind] = true
			e.Note(m.readNodes(ctx, pool))
		}
		pool, err = m.reader.Complete(ctx, pool, true)
		if e.Note(err); err == nil {
			e.Pools = append(e.Pools, roundTrip(rules, pool))
		}
	}
	return e, nil
}

func (m *Manager) readNodes(ctx context.Context, pool driver.Pool) error {
	nodes, err := m.reader.Nodes(ctx, pool)
	if err == nil {
		_, err = m.reader.Leftovers(ctx, pool)
	}
	if err == nil {
		_, err = m.gate.Guests(ctx, nodes)
	}
	return err
}

func roundTrip(rules *driver.Rules, pool driver.Pool) RoundTrip {
	exported := diff.Shorten(rules, pool.Spec)
	c := diff.NewComparison(rules, pool, diff.Canonical(rules, exported))
	c.Want = diff.Normalize(rules, c.Want, &c.Live)
	c.Want.Taints = fields.SortedTaints(c.Want.Taints)
	changes := diff.Changes(rules, &c.Want, &c.Live)
	return RoundTrip{
		ID: pool.Status.ID, Name: pool.Spec.Name, Changed: plan.FieldsOf(changes), Faults: rules.Check(exported, false), Unmodelled: pool.Unmodelled,
	}
}

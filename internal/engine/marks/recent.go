package marks

import (
	"crypto/sha256"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/nodepools/provider-nodepool/internal/engine/fields"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

// A Trace is what has lately happened to one pool, server or autoscaler, and
// so what a read may not show yet. No reply says how old it is. A trace exposes
// one that is too old to act on, and costs a read that is fresh no delay.
// Its JSON form is a stored format.
type Trace struct {
	// At is when the trace last changed, in Unix seconds and rounded up. It lapses a [SettleWindow] later.
	At int64 `json:"at"`
	// Seen is when the thing was first listed. Until a SettleWindow later, a list may be older than it.
	Seen int64 `json:"seen,omitempty"`
	// Deleting means that a write toward its deletion was sent, and Gone that the cloud has taken the last one.
	Deleting bool `json:"deleting,omitempty"`
	Gone     bool `json:"gone,omitempty"`

	// Count is the count that the pool was last given or has since been seen to reach, less the nodes removed since.
	Count *int `json:"count,omitempty"`
	// Removed are digests of the ids of the nodes whose removal was sent.
	Removed []string `json:"removed,omitempty"`
	// Marks are digests of the marks that the pool has had, the present ones last.
	Marks []string `json:"marks,omitempty"`
	// Replaced are digests of the values that writes have changed, and Wanted of the spec that the last was made for.
	Replaced []string `json:"replaced,omitempty"`
	Wanted   string   `json:"wanted,omitempty"`

	// Tagged means that the server was seen with its owner's tag.
	Tagged bool `json:"tagged,omitempty"`
	// Options are the autoscaler's options that were written.
	Options model.AutoscalerOptions `json:"options,omitzero"`
}

// These keep a record small. Each is well above what one pool's steps reach within a SettleWindow.
const (
	maxRemoved  = 500
	maxReplaced = 64
	maxMarks    = 16
)

func lapsed(at int64, readAt time.Time) bool { return readAt.After(time.Unix(at, 0).Add(SettleWindow)) }

// Active reports whether there is a trace.
func (t Trace) Active() bool { return t.At != 0 }

// MayBeUnlisted reports whether a list that lacks the thing may simply be older than it.
func (t Trace) MayBeUnlisted(readAt time.Time) bool {
	return t.Seen != 0 && !t.Gone && !lapsed(t.Seen, readAt)
}

// Outruns reports whether the pool is shown as it was before its deletion or a write of its marks.
func (t Trace) Outruns(pool driver.Pool) bool {
	if pool.State == driver.PoolDeleting {
		return false
	}
	i := slices.Index(t.Marks, marksDigest(pool.Spec.Labels))
	return t.Gone || i >= 0 && i < len(t.Marks)-1
}

// Above reports whether the pool was given a higher count.
func (t Trace) Above(count int) bool { return t.Count != nil && *t.Count > count }

// ListsRemoved reports whether the node is shown as staying although its removal was sent.
func (t Trace) ListsRemoved(node driver.Node) bool {
	return len(t.Removed) > 0 && node.State != driver.NodeDeleting && slices.Contains(t.Removed, nodeDigest(node))
}

// MayHideNodes reports whether the pool may have nodes beside the listed ones.
func (t Trace) MayHideNodes(pool driver.Pool, nodes []driver.Node) bool {
	missing := pool.Status.Nodes.Desired
	for _, node := range nodes {
		if node.State != driver.NodeDeleting {
			missing--
		}
	}
	short := t.Active() && missing > 0 && pool.Status.Shortage == nil
	return short || t.Above(pool.Status.Nodes.Desired) || slices.ContainsFunc(nodes, t.ListsRemoved)
}

// Marked returns the trace of a pool that has these labels now.
func (t Trace) Marked(labels model.Labels) Trace {
	present := marksDigest(labels)
	earlier := slices.DeleteFunc(slices.Clone(t.Marks), func(d string) bool { return d == present })
	t.Marks = last(append(earlier, present), maxMarks)
	return t
}

// Edited returns the trace of a pool whose settings were written toward the wanted spec.
func (t Trace) Edited(update driver.Update, written []model.Field, wanted model.Spec) Trace {
	from, to, replaced := valueDigests(update.Pool.Spec), valueDigests(update.Target), slices.Clone(t.Replaced)
	for _, field := range written {
		replaced = slices.DeleteFunc(replaced, func(d string) bool { return d == from[field] || d == to[field] })
		if from[field] != to[field] {
			replaced = append(replaced, from[field])
		}
		delete(from, field)
	}
	// A write of some fields settles nothing about another that the read showed with a replaced value.
	t.Replaced, t.Wanted = last(replaced, maxReplaced), UnknownDigest
	if !t.replacedAny(from) {
		t.Wanted = settingsDigest(wanted)
	}
	return t
}

func (t Trace) replacedAny(values map[model.Field]string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(values)), func(d string) bool { return slices.Contains(t.Replaced, d) })
}

// ShowsReplaced reports whether the pool is shown with a value of the field that has been written over.
func (t Trace) ShowsReplaced(pool driver.Pool, field model.Field) bool {
	return slices.Contains(t.Replaced, valueDigests(pool.Spec)[field])
}

// MayHideEdit reports whether the pool is shown as it was before a write for some other spec.
func (t Trace) MayHideEdit(pool driver.Pool, wanted model.Spec) bool {
	return t.Wanted != "" && t.Wanted != settingsDigest(wanted) && t.replacedAny(valueDigests(pool.Spec))
}

// Counting returns the trace of a pool whose autoscaler may have taken it above the count that it was given.
func (t Trace) Counting(pool driver.Pool) Trace {
	// A count from before the removals is no news.
	if count := pool.Status.Nodes.Desired; pool.Spec.Scaling.Autoscaling != nil && count > ptr.Deref(t.Count, 0)+len(t.Removed) {
		t.Count = &count
	}
	return t
}

// Without returns the trace of a pool from which the nodes are being removed. A repeat changes nothing.
func (t Trace) Without(pool driver.Pool, nodes []driver.Node) Trace {
	count, removed := pool.Status.Nodes.Desired, slices.Clone(t.Removed)
	if t.Above(count) {
		count = *t.Count
	}
	for _, node := range nodes {
		if !slices.Contains(removed, nodeDigest(node)) {
			count, removed = count-1, append(removed, nodeDigest(node))
		}
	}
	if len(removed) > len(t.Removed) {
		t.Count, t.Removed = new(max(count, 0)), last(removed, maxRemoved)
	}
	return t
}

func last(items []string, n int) []string { return items[max(len(items)-n, 0):] }

func nodeDigest(node driver.Node) string { return digest(sha256.New(), 4, node.ID) }

// valueDigests go field by field, since the calls behind one list may be of different ages.
func valueDigests(spec model.Spec) map[model.Field]string {
	spec.Labels, _ = Split(spec.Labels)
	values := map[model.Field]string{}
	for _, d := range fields.Pool {
		text := ""
		if value := d.In(&spec); !fields.Off(value) {
			text = fields.JSON(value.Interface())
		}
		values[d.Path] = digest(sha256.New(), 4, string(d.Path), text)
	}
	return values
}

func settingsDigest(spec model.Spec) string {
	spec.Labels, _ = Split(spec.Labels)
	return specDigest(&spec, func(fields.Descriptor[model.Spec]) bool { return true })
}

// marksDigest leaves out the tenure, which other control planes write too.
func marksDigest(labels model.Labels) string {
	_, set := Split(labels)
	return digest(sha256.New(), 4, fields.JSON(set.With(model.OwnerLabel, Shown(driver.Pool{Spec: model.Spec{Labels: labels}}))))
}

// Traces are by the id of a pool, a server, or an autoscaler's cluster.
type Traces map[string]Trace

// With returns a copy that has the trace, dated now if it has changed.
func (ts Traces) With(id string, t Trace, now time.Time) Traces {
	if fields.JSON(t) == fields.JSON(ts[id]) {
		return ts
	}
	t.At = max(t.At, now.Unix()+1)
	with := Traces{}
	maps.Copy(with, ts)
	with[id] = t
	return with
}

// Recent is [Traces] in JSON, which keeps a [Record] comparable.
type Recent string

// Traces returns those that had not lapsed when a read began. Text that cannot be read holds none.
func (r Recent) Traces(readAt time.Time) Traces {
	var ts Traces
	if r == "" || json.Unmarshal([]byte(r), &ts) != nil {
		return nil
	}
	maps.DeleteFunc(ts, func(_ string, t Trace) bool { return lapsed(t.At, readAt) })
	return ts
}

// Holding returns the text for the traces. Lapsed ones stay until another changes, which spares a write of the record.
func (r Recent) Holding(ts Traces, readAt time.Time) Recent {
	switch held := r.Traces(readAt); {
	case len(ts)+len(held) == 0 || fields.JSON(ts) == fields.JSON(held):
		return r
	case len(ts) == 0:
		return ""
	}
	return Recent(fields.JSON(ts))
}

// MarshalJSON nests the traces in the record, where people can read them.
func (r Recent) MarshalJSON() ([]byte, error) {
	if r == "" {
		return []byte("{}"), nil
	}
	return []byte(r), nil
}

// UnmarshalJSON implements json.Unmarshaler.
func (r *Recent) UnmarshalJSON(text []byte) error {
	*r = Recent(text)
	return nil
}

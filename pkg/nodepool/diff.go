package nodepool

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// canonical returns the spec in the cloud's own disk type names and with its taints in order.
func (r *Rules) canonical(spec Spec) Spec {
	spec = *spec.DeepCopy()
	for _, t := range spec.diskTypes() {
		*t = cmp.Or(r.DiskTypes[*t], *t)
	}
	spec.Taints = sortedTaints(spec.Taints)
	return spec
}

func (s *Spec) diskTypes() []*DiskType {
	types := []*DiskType{&s.SystemDisk.Type}
	for i := range s.DataDisks {
		types = append(types, &s.DataDisks[i].Type)
	}
	if storage := s.Huawei.Storage; storage != nil {
		for i := range storage.Selectors {
			types = append(types, &storage.Selectors[i].Type)
		}
	}
	return types
}

func sortedTaints(taints []Taint) []Taint {
	return slices.SortedFunc(slices.Values(taints), func(a, b Taint) int {
		return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.Effect, b.Effect))
	})
}

// diff lists what differs between a normalized spec and a live pool, size and password aside.
func (r *Rules) diff(want, live *Spec) []Change {
	var changes []Change
	for _, u := range units {
		if u.control || u.size {
			continue
		}
		to, from := u.in(want), u.in(live)
		if !u.whole && unset(to) || equal(to, from) {
			continue
		}
		support, _ := r.Support(u.field)
		if support.Refused != "" || support.WriteOnly || support.Unordered && sameMembers(to, from) {
			continue
		}
		change := Change{Field: u.field, Reach: r.reach(u.field, want, live)}
		change.From, change.To = u.show(from, to), u.show(to, from)
		change.outdates = change.Reach == ReachNewNodes && !u.noRoll
		if u.field == FieldSubnets && len(live.Network.SubnetIDs) > 0 {
			// Adding a subnet leaves every node where the spec allows it to be.
			change.outdates = change.outdates && slices.ContainsFunc(live.Network.SubnetIDs, func(id string) bool {
				return !slices.Contains(want.Network.SubnetIDs, id)
			})
		}
		changes = append(changes, change)
	}
	return changes
}

func (r *Rules) reach(field Field, want, live *Spec) Reach {
	if r.Reach != nil {
		if reach := r.Reach(field, *want, *live); reach != "" {
			return reach
		}
	}
	return r.usualReach(field, want, live)
}

// usualReach is the reach of a field, whatever its values.
func (r *Rules) usualReach(field Field, want, live *Spec) Reach {
	var running *bool
	switch field {
	case FieldLabels:
		running = cmp.Or(want.UpdateRunningNodes.Labels, live.UpdateRunningNodes.Labels)
	case FieldTaints:
		running = cmp.Or(want.UpdateRunningNodes.Taints, live.UpdateRunningNodes.Taints)
	case FieldTags:
		running = cmp.Or(want.UpdateRunningNodes.Tags, live.UpdateRunningNodes.Tags)
	}
	switch {
	case running == nil:
		return r.Fields[field].Reach
	case *running:
		return ReachRunningNodes
	default:
		return ReachNewNodes
	}
}

// dependents are fields whose live value means nothing once another field has changed.
var dependents = map[Field][]Field{
	"os":                   {"imageID"},
	"imageID":              {"os", "tencent.osCustomizeType"},
	"runtime.name":         {"runtime.version"},
	"systemDisk.type":      {"systemDisk.iops", "systemDisk.throughputMBps"},
	"systemDisk.encrypted": {"systemDisk.kmsKeyID"},
}

// overlay returns the live spec with the given fields, and those that the
// cloud never reads back, taken from want.
func (r *Rules) overlay(live, want Spec, fields []Field) Spec {
	taken := slices.Clone(fields)
	for _, field := range fields {
		taken = append(taken, dependents[field]...)
	}
	for _, u := range units {
		if slices.Contains(taken, u.field) || r.Fields[u.field].WriteOnly {
			u.in(&live).Set(u.in(&want))
		}
	}
	if slices.Contains(fields, FieldPassword) {
		live.Login = Login{Password: want.Login.Password}
	}
	return live
}

// equal is deep equality in which nil equals empty, and a missing flag equals false.
func equal(a, b reflect.Value) bool {
	switch a.Kind() {
	case reflect.Pointer:
		if a.IsNil() || b.IsNil() {
			return off(a) && off(b)
		}
		return equal(a.Elem(), b.Elem())
	case reflect.Struct:
		return allEqual(a.NumField(), a.Field, b.Field)
	case reflect.Slice:
		return a.Len() == b.Len() && allEqual(a.Len(), a.Index, b.Index)
	case reflect.Map:
		return a.Len() == b.Len() && (a.Len() == 0 || reflect.DeepEqual(a.Interface(), b.Interface()))
	default:
		return a.Equal(b)
	}
}

func allEqual(n int, a, b func(int) reflect.Value) bool {
	for i := range n {
		if !equal(a(i), b(i)) {
			return false
		}
	}
	return true
}

func sameMembers(a, b reflect.Value) bool {
	x, _ := reflect.TypeAssert[[]string](a)
	y, ok := reflect.TypeAssert[[]string](b)
	return ok && slices.Equal(slices.Sorted(slices.Values(x)), slices.Sorted(slices.Values(y)))
}

// show renders a value for people, leaving out map entries that other shares.
func (u unit) show(value, other reflect.Value) string {
	switch {
	case unset(value):
		return ""
	case u.secret:
		sum := sha256.Sum256([]byte(value.String()))
		return fmt.Sprintf("%d bytes, sha256:%x", value.Len(), sum[:4])
	case value.Kind() == reflect.String:
		return value.String()
	case value.Kind() == reflect.Map:
		differing := map[string]string{}
		for key, entry := range value.Seq2() {
			if twin := other.MapIndex(key); !twin.IsValid() || !twin.Equal(entry) {
				differing[key.String()] = entry.String()
			}
		}
		if len(differing) == 0 {
			return ""
		}
		return compact(differing)
	default:
		return compact(value.Interface())
	}
}

func compact[T any](value T) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // The model holds nothing that JSON cannot.
	return strings.TrimSuffix(text.String(), "\n")
}

func fieldsOf(changes []Change) []Field {
	fields := make([]Field, len(changes))
	for i, change := range changes {
		fields[i] = change.Field
	}
	return fields
}

func filter[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

package nodepool

import (
	"reflect"
	"slices"
	"strings"
)

// Field is a path in a Spec, such as systemDisk.sizeGiB or dataDisks[].type.
type Field string

// Fields that the planner and the drivers treat specially.
const (
	// FieldMarks stands for the reserved labels in an [Update].
	FieldMarks Field = "marks"
	// FieldPassword stands for the password, which no cloud reads back.
	FieldPassword Field = "login.password"

	FieldName          Field = "name"
	FieldInstanceTypes Field = "machine.instanceTypes"
	FieldReplicas      Field = "scaling.replicas"
	FieldAutoscaling   Field = "scaling.autoscaling"
	FieldSubnets       Field = "network.subnetIDs"
	FieldKeyPair       Field = "login.keyPair"
	FieldDataDisks     Field = "dataDisks"
	FieldLabels        Field = "labels"
	FieldTaints        Field = "taints"
	FieldTags          Field = "tags"
)

// A unit is a part of a Spec that is compared and replaced as one: a scalar, a
// list, a map or a pointer. Its options come from the `pool` struct tag.
type unit struct {
	field Field
	index []int

	whole   bool // left out means none, not "leave it alone"
	noRoll  bool // a change does not make nodes outdated
	secret  bool // never shown
	size    bool // changed through Driver.Scale
	control bool // steers the Client and is not stored in the cloud
}

func (u unit) in(spec *Spec) reflect.Value {
	return reflect.ValueOf(spec).Elem().FieldByIndex(u.index)
}

var units = unitsOf(reflect.TypeFor[Spec](), "", nil)

func unitsOf(t reflect.Type, prefix string, index []int) []unit {
	var found []unit
	for f := range t.Fields() {
		name := jsonName(f)
		if name == "-" {
			continue
		}
		options := strings.Split(f.Tag.Get("pool"), ",")
		u := unit{
			field:   Field(prefix + name),
			index:   slices.Concat(index, f.Index),
			whole:   slices.Contains(options, "whole"),
			noRoll:  slices.Contains(options, "noroll"),
			secret:  slices.Contains(options, "secret"),
			size:    slices.Contains(options, "size"),
			control: slices.Contains(options, "control"),
		}
		if f.Type.Kind() == reflect.Struct && !u.control {
			found = append(found, unitsOf(f.Type, prefix+name+".", u.index)...)
		} else {
			found = append(found, u)
		}
	}
	return found
}

func jsonName(f reflect.StructField) string {
	name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
	return name
}

// FieldInfo describes a field that a driver must map or refuse.
type FieldInfo struct {
	Field Field
	// Whole means that leaving the field out removes it from the pool.
	Whole bool
	// Outdates means that a change which reaches only new nodes makes the others outdated.
	Outdates bool
}

// Fields lists what a driver must map or refuse, in the order of [Spec]: each
// part that is compared as one, and the members of a data disk and a public IP.
func Fields() []FieldInfo {
	var fields []FieldInfo
	for _, u := range units {
		if u.control {
			continue
		}
		fields = append(fields, FieldInfo{Field: u.field, Whole: u.whole, Outdates: !u.noRoll})
		if u.field == FieldKeyPair {
			fields = append(fields, FieldInfo{Field: FieldPassword})
		}
		for _, member := range members[u.field] {
			fields = append(fields, FieldInfo{Field: member.field, Outdates: true})
		}
	}
	return fields
}

// members holds the parts of those units that the clouds support only in part.
var members = map[Field][]unit{
	FieldDataDisks:     diskMembers(),
	"network.publicIP": unitsOf(reflect.TypeFor[PublicIP](), "network.publicIP.", nil),
}

func diskMembers() []unit {
	found := unitsOf(reflect.TypeFor[DataDisk](), "dataDisks[].", nil)
	for i := range found {
		// The embedded Disk has no name of its own.
		found[i].field = Field(strings.Replace(string(found[i].field), "..", ".", 1))
	}
	return found
}

// Support returns how the cloud treats a field, which may be decided by a
// refused block around it.
func (r *Rules) Support(field Field) (Support, bool) {
	if support, ok := r.Fields[field]; ok {
		return support, true
	}
	for path := string(field); strings.Contains(path, "."); {
		path = path[:strings.LastIndex(path, ".")]
		if support := r.Fields[Field(path)]; support.Refused != "" {
			return support, true
		}
	}
	return Support{}, false
}

// unset reports whether a spec leaves the value out. An empty list or map counts as left out.
func unset(v reflect.Value) bool {
	if v.Kind() == reflect.Slice || v.Kind() == reflect.Map {
		return v.Len() == 0
	}
	return v.IsZero()
}

// off reports whether the value asks for nothing: it is unset or false.
func off(v reflect.Value) bool {
	return unset(v) || v.Kind() == reflect.Pointer && v.Elem().Kind() == reflect.Bool && !v.Elem().Bool()
}

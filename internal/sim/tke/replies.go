package tke

import "reflect"

// lookups have rows that hold less than the vendor's.
var lookups = map[string]bool{"DescribeSecurityGroups": true, "DescribeKeyPairs": true, "DescribeImages": true}

// ReplyTypes returns what each read answers with, envelope included, by its name and version.
func ReplyTypes() map[string]reflect.Type {
	types := map[string]reflect.Type{}
	add := func(name, version string, a action) {
		if a.write || lookups[name] {
			return
		}
		members := []reflect.StructField{{Name: "RequestId", Type: reflect.TypeFor[string]()}}
		for _, field := range reflect.VisibleFields(a.reply) {
			if !field.Anonymous {
				members = append(members, reflect.StructField{Name: field.Name, Type: field.Type, Tag: field.Tag})
			}
		}
		types[name+"@"+version] = reflect.StructOf([]reflect.StructField{{Name: "Response", Type: reflect.StructOf(members)}})
	}
	for name, a := range actions {
		add(name, versions[a.service], a)
	}
	for name, a := range typedActions {
		add(name, typedVersion, a)
	}
	return types
}

package huawei

import (
	"encoding/json"
	"errors"
	"reflect"
	"strings"
)

// UnmarshalJSON keeps a pool that has a member of the wrong type, so that it
// blocks no other pool of its cluster. Its identity and size must be readable.
func (p *nodePool) UnmarshalJSON(data []byte) error {
	type plain nodePool
	err := json.Unmarshal(data, (*plain)(p))
	mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return err
	}
	var core struct {
		Metadata metadata `json:"metadata"`
		Spec     struct {
			Count       int          `json:"initialNodeCount"`
			Autoscaling autoscaling  `json:"autoscaling"`
			ScaleGroups []scaleGroup `json:"extensionScaleGroups"`
			Template    struct {
				Flavor string            `json:"flavor"`
				Labels map[string]string `json:"k8sTags"`
			} `json:"nodeTemplate"`
		} `json:"spec"`
		Status poolStatus `json:"status"`
	}
	if err := json.Unmarshal(data, &core); err != nil {
		return err
	}
	s := core.Spec
	*p = nodePool{Metadata: core.Metadata, Status: core.Status, unreadable: mistyped.Field, Spec: poolSpec{
		InitialNodeCount: s.Count, Autoscaling: s.Autoscaling, ScaleGroups: s.ScaleGroups,
		Template: template{Flavor: s.Template.Flavor, Labels: s.Template.Labels},
	}}
	return nil
}

func (e *extendParam) UnmarshalJSON(data []byte) error {
	type plain extendParam
	return decodeLoosely(data, (*plain)(e))
}

// decodeLoosely reads an object of which CCE keeps each member as it was
// sent. Terraform sends numbers and flags there as strings.
func decodeLoosely[T any](data []byte, into *T) error {
	var members values
	if err := json.Unmarshal(data, into); err == nil || json.Unmarshal(data, &members) != nil {
		return err
	}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		text, kind := textOf(members[name]), field.Type
		if kind.Kind() == reflect.Pointer {
			kind = kind.Elem()
		}
		switch {
		case text == "":
			delete(members, name)
		case kind.Kind() == reflect.String:
			members[name] = jsonString(text)
		case json.Valid([]byte(text)):
			members[name] = json.RawMessage(text)
		}
	}
	retyped, err := json.Marshal(members)
	if err != nil {
		return err
	}
	*into = *new(T)
	return json.Unmarshal(retyped, into)
}

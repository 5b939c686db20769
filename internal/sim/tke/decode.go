package tke

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/nodepools/provider-nodepool/internal/sim/world"
)

// decode fills the struct at out. Unlike encoding/json alone, it refuses keys that are
// unknown or in the wrong case, and insists on members tagged as required.
func decode(data []byte, out any) error {
	var tree map[string]any
	if err := json.Unmarshal(data, &tree); err != nil || tree == nil {
		return refuse("InvalidParameter", "the parameters are not a JSON object")
	}
	if err := checkKeys(tree, reflect.TypeOf(out), ""); err != nil {
		return err
	}
	err := json.Unmarshal(data, out)
	if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return refuse("InvalidParameter", "the parameter %s has the wrong type: %s", e.Field, e.Value)
	}
	return err
}

// checkKeys leaves a value of the wrong type for encoding/json to report.
func checkKeys(value any, t reflect.Type, path string) error {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if object, ok := value.(map[string]any); ok && t.Kind() == reflect.Struct {
		return checkObject(object, t, path)
	}
	if items, ok := value.([]any); ok && t.Kind() == reflect.Slice {
		for i, item := range items {
			if item == nil {
				return refuse("InvalidParameter", "the parameter %s%d is null", path, i)
			}
			if err := checkKeys(item, t.Elem(), path+strconv.Itoa(i)+"."); err != nil {
				return err
			}
		}
	}
	return nil
}

func checkObject(object map[string]any, t reflect.Type, path string) error {
	var faults []error
	for f := range t.Fields() {
		tag, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		name := cmp.Or(tag, f.Name)
		if value := object[name]; value != nil {
			faults = append(faults, checkKeys(value, f.Type, path+name+"."))
		} else if f.Tag.Get("required") != "" {
			faults = append(faults, refuse("MissingParameter", "the request is missing the required parameter %s%s", path, name))
		}
		delete(object, name)
	}
	if len(object) > 0 {
		return refuse("UnknownParameter", "the parameter %s%s is not recognized", path, slices.Min(slices.Collect(maps.Keys(object))))
	}
	return world.First(faults...)
}

// decodeEmbedded reads an Auto Scaling request that TKE carries as a string.
// TKE itself reports what is missing; the rest comes wrapped from Auto Scaling.
func decodeEmbedded(field, text string, out any) error {
	err := decode([]byte(text), out)
	if err == nil {
		return nil
	}
	if e := world.AsError(err, ""); e.Code == "MissingParameter" || !json.Valid([]byte(text)) {
		return refuse("InvalidParameter.Param", "%s: %s", field, e.Message)
	}
	return viaAS(err)
}

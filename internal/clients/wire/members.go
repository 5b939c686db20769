package wire

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/nodepools/provider-nodepool/internal/redact"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

// Decode reads one row of a listing as far as it can. Flaw is the path of a
// member that has the wrong type, or else of a required one that is missing;
// the row then holds zeros that the cloud never sent. See [Missing] for the paths.
func Decode(data []byte, into any, required ...string) (flaw string, err error) {
	err = json.Unmarshal(data, into)
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mistyped.Field != "" {
		return redact.Text(mistyped.Field), nil
	}
	if err != nil {
		return "", err
	}
	return Missing(data, required...), nil
}

// Missing returns the first of the paths that is absent or null in a JSON
// object, or "". In a path, "A.B" is B within A, or within each item if A is a
// list. A name that ends in "?" may be null, which is how a cloud says that
// there is none.
func Missing(data []byte, paths ...string) string {
	var object any
	_ = json.Unmarshal(data, &object) // What is not JSON has no member.
	for _, path := range paths {
		if !has(object, path) {
			return strings.ReplaceAll(path, "?", "")
		}
	}
	return ""
}

func has(value any, path string) bool {
	step, rest, deeper := strings.Cut(path, ".")
	object, _ := value.(map[string]any)
	member, present := object[strings.TrimSuffix(step, "?")]
	if member == nil {
		return present && strings.HasSuffix(step, "?")
	}
	if items, isList := member.([]any); isList && deeper {
		for _, item := range items {
			if !has(item, rest) {
				return false
			}
		}
		return true
	}
	return !deeper || has(member, rest)
}

// BlankMark reports whether a label has lost its key or, being a mark, its value. No mark is written empty.
func BlankMark(labels map[string]string) bool {
	for key, value := range labels {
		if key == "" || value == "" && strings.HasPrefix(key, model.MarkPrefix) {
			return true
		}
	}
	return false
}

package world

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

var (
	labelName = regexp.MustCompile(`^[A-Za-z0-9]([A-Za-z0-9._-]{0,61}[A-Za-z0-9])?$`)
	dnsName   = regexp.MustCompile(`^[a-z0-9]([a-z0-9-]*[a-z0-9])?(\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*$`)
)

// CheckLabel applies the Kubernetes rules for a label's or a taint's key and value.
func CheckLabel(key, value string) error {
	prefix, name, prefixed := strings.Cut(key, "/")
	if !prefixed {
		name = key
	}
	if !labelName.MatchString(name) || prefixed && (len(prefix) > 253 || !dnsName.MatchString(prefix)) {
		return fmt.Errorf("key %q is invalid", key)
	}
	if value != "" && !labelName.MatchString(value) {
		return fmt.Errorf("value %q of key %q is invalid", value, key)
	}
	return nil
}

// CheckMetadata applies the Kubernetes rules to a pool's labels and taints.
func CheckMetadata(labels map[string]string, taints []Taint) error {
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		if err := CheckLabel(key, labels[key]); err != nil {
			return fmt.Errorf("label %w", err)
		}
	}
	seen := map[Taint]bool{}
	for _, t := range taints {
		if err := First(CheckLabel(t.Key, t.Value), OneOf("effect", t.Effect, "NoSchedule", "PreferNoSchedule", "NoExecute")); err != nil {
			return fmt.Errorf("taint %w", err)
		}
		t.Value = ""
		if seen[t] {
			return fmt.Errorf("taint %s:%s is repeated", t.Key, t.Effect)
		}
		seen[t] = true
	}
	return nil
}

// OneOf checks that a field has one of the allowed values.
func OneOf(field, value string, allowed ...string) error {
	return Require(slices.Contains(allowed, value), "%s %q is not one of %q", field, value, allowed)
}

// AllOf checks that every value of a field is allowed and that none is repeated.
func AllOf(field string, values []string, allowed ...string) error {
	for i, v := range values {
		if err := First(OneOf(field, v, allowed...), Require(slices.Index(values, v) == i, "%s repeats %q", field, v)); err != nil {
			return err
		}
	}
	return nil
}

// Between checks that a number is within a closed range.
func Between(field string, value, low, high int) error {
	return Require(value >= low && value <= high, "%s %d is outside the range %d to %d", field, value, low, high)
}

// Require returns the formatted error unless ok.
func Require(ok bool, format string, args ...any) error {
	if ok {
		return nil
	}
	return fmt.Errorf(format, args...)
}

// Pairs turns a map into a list in an arbitrary, repeatable order. An empty map gives nil.
func Pairs[T any](m map[string]string, pair func(key, value string) T) []T {
	keys := Shuffled(slices.Sorted(maps.Keys(m)), func(k string) string { return k })
	return Map(keys, func(k string) T { return pair(k, m[k]) })
}

// Index turns a list into a map and refuses repeated keys.
func Index[T any](field string, items []T, pair func(T) (key, value string)) (map[string]string, error) {
	m := make(map[string]string, len(items))
	for _, item := range items {
		k, v := pair(item)
		if _, ok := m[k]; ok {
			return nil, fmt.Errorf("%s repeats the key %q", field, k)
		}
		m[k] = v
	}
	return m, nil
}

package world

import (
	"reflect"
	"time"
	"unsafe"
)

// A Snapshot is the clouds' resources as they once were. It shares nothing with the world.
type Snapshot struct{ past World }

// Snapshot copies the world's resources.
func (w *World) Snapshot() *Snapshot {
	s := &Snapshot{past: *w}
	s.past.keepServing(&World{})
	// Whatever points at the world must go on doing so, since Within swaps its contents.
	copier{reflect.ValueOf(w).Interface(): reflect.ValueOf(w)}.detach(reflect.ValueOf(&s.past).Elem())
	return s
}

// Within runs read while the world shows the snapshot's resources. Read must not change them.
func (w *World) Within(s *Snapshot, read func()) {
	present := *w
	defer func() { *w = present }()
	*w = s.past
	w.keepServing(&present)
	read()
}

// keepServing takes from another world all that is no resource: the clock, keys, limits and logs.
func (w *World) keepServing(from *World) {
	w.Settings, w.Now, w.Keys, w.APIServerOf = from.Settings, from.Now, from.Keys, from.APIServerOf
	w.timers, w.counters, w.windows = from.timers, from.counters, from.windows
	w.Removals, w.NodeEvents = from.Removals, from.NodeEvents
}

// NextEvent returns when the world next changes by itself, or limit if that is sooner.
func (w *World) NextEvent(limit time.Time) time.Time {
	if len(w.timers) > 0 && w.timers[0].at.Before(limit) {
		return w.timers[0].at
	}
	return limit
}

// A copier maps each pointer that it has followed to its copy. It works by
// reflection, so that whatever a cloud adds to its pools is copied too.
type copier map[any]reflect.Value

// detach replaces all that the addressable value refers to with copies.
func (c copier) detach(v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		if v.Type() == reflect.TypeFor[time.Time]() {
			return
		}
		for i := range v.NumField() {
			field := v.Field(i)
			if !field.CanSet() {
				field = reflect.NewAt(field.Type(), unsafe.Pointer(field.UnsafeAddr())).Elem() //nolint:gosec // Reflection cannot otherwise set an unexported field.
			}
			c.detach(field)
		}
	case reflect.Pointer:
		if !v.IsNil() {
			v.Set(c.pointer(v))
		}
	case reflect.Interface:
		if !v.IsNil() {
			v.Set(c.copyOf(v.Elem()))
		}
	case reflect.Slice:
		if v.IsNil() {
			return
		}
		v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
		for i := 0; i < v.Len() && v.Type().Elem().Kind() != reflect.Uint8; i++ {
			c.detach(v.Index(i))
		}
	case reflect.Map:
		if v.IsNil() {
			return
		}
		entries := reflect.MakeMapWithSize(v.Type(), v.Len())
		for key, value := range v.Seq2() {
			entries.SetMapIndex(key, c.copyOf(value))
		}
		v.Set(entries)
	default: // The rest is copied by assignment.
	}
}

func (c copier) pointer(v reflect.Value) reflect.Value {
	copied, known := c[v.Interface()]
	if !known {
		copied = reflect.New(v.Type().Elem())
		c[v.Interface()] = copied
		copied.Elem().Set(v.Elem())
		c.detach(copied.Elem())
	}
	return copied
}

func (c copier) copyOf(v reflect.Value) reflect.Value {
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	c.detach(copied)
	return copied
}

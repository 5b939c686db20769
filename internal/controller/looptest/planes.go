package looptest

import (
	"slices"
	"time"

	"github.com/nodepools/provider-nodepool/apis/v1alpha1"
)

// Another starts a control plane of the given identity, with no object, on the same cloud.
func (w *World[T, D]) Another(plane string) *World[T, D] {
	other := New(w.T, w.kind, w.Cloud, w.Sim)
	other.Plane = plane
	other.Restart()
	return other
}

// Restore creates an object as a backup tool does: with its annotations and finalizers, and without its status and UID.
func (w *World[T, D]) Restore(backup T, copySpec func(to T)) {
	w.Create(func(object T) {
		object.SetAnnotations(backup.GetAnnotations())
		object.SetFinalizers(backup.GetFinalizers())
		copySpec(object)
	})
}

// Together lets several providers work for a while, each pass in its turn.
func Together[T v1alpha1.Managed, D any](d time.Duration, worlds ...*World[T, D]) {
	end := time.Now().Add(d)
	for {
		queued := slices.DeleteFunc(slices.Clone(worlds), func(w *World[T, D]) bool { return w.due.IsZero() || w.due.After(end) })
		if len(queued) == 0 {
			break
		}
		next := slices.MinFunc(queued, func(a, b *World[T, D]) int { return a.due.Compare(b.due) })
		next.Must(next.Pass())
	}
	time.Sleep(time.Until(end))
}

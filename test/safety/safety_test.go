package safety

import (
	"flag"
	"fmt"
	"testing"
	"testing/synctest"
)

var (
	lives      = flag.Int("lives", 24, "how many seeded lives to run")
	storyLines = flag.Int("story", 60, "how many lines of a failed life's story to show")
)

// Each life is named after its seed: -run 'TestRandomLives/seed=7$' repeats it.
func TestRandomLives(t *testing.T) {
	count := *lives
	if testing.Short() {
		count = len(clusterNames)
	}
	for seed := range count {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				w := newWorld(t, uint64(seed), clusterNames[seed%len(clusterNames)])
				if err := w.live(); err != nil {
					t.Error(w.failure(err))
				}
			})
		})
	}
}

// live takes the claim through troubled spells, each of which must end at rest. It returns the first broken promise.
func (w *world) live() error {
	if w.random.IntN(2) == 0 {
		w.resize()
		w.relimit()
	}
	if err := w.rest(); err != nil {
		return err
	}
	for range 2 {
		w.edit()
		for range 8 {
			w.happen()
			if err := w.work(w.random.IntN(oneOf(w, 4, 12, 40)), func() bool { return w.random.IntN(3) == 0 }); err != nil {
				return err
			}
		}
		if err := w.rest(); err != nil {
			return err
		}
	}
	return nil
}

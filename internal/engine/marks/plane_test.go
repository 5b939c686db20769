package marks

import (
	"encoding/json"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

func ownedBy(value string) driver.Pool {
	return driver.Pool{Spec: model.Spec{Labels: model.Labels{model.OwnerLabel: value}}}
}

// Users' pools hold these values. A change here needs a migration.
func TestTenureFollowsTheGeneration(t *testing.T) {
	mark, bid := OwnerMark{"c20ee3fb146f65e16321f613", 1200}, Bid{"0b0b0b0b", 1798761600}
	for suffix, tenure := range map[string]Tenure{
		"":                             {},
		"-0a0a0a0a":                    {Holder: "0a0a0a0a"},
		"_0b0b0b0b.tqxpc0":             {Bid: bid},
		"-0a0a0a0a_0b0b0b0b.tqxpc0":    {Holder: "0a0a0a0a", Bid: bid},
		"-0a0a0a0a_0b0b0b0b.tqxpc0.no": {Holder: "0a0a0a0a", Bid: bid, Refused: true},
	} {
		value := mark.With(tenure)
		if problems := content.IsLabelValue(value); value != mark.String()+suffix || len(problems) > 0 {
			t.Errorf("got %s, want the suffix %q; %v", value, suffix, problems)
		}
		if pool := ownedBy(value); OwnerOf(pool) != mark || TenureOf(pool) != tenure || Shown(pool) != mark.String() {
			t.Errorf("%s reads as %v and %+v, and shows as %s", value, OwnerOf(pool), TenureOf(pool), Shown(pool))
		}
	}
}

func TestAnUnreadableMarkStaysAStrangers(t *testing.T) {
	for _, value := range []string{"me", "me-x-1", "me--1", "-1-a", "me-1x_a.1"} {
		if pool := ownedBy(value); OwnerOf(pool).Hash == "" || Shown(pool) != value || TenureOf(pool) != (Tenure{}) {
			t.Errorf("%s reads as %v and %+v, and shows as %s", value, OwnerOf(pool), TenureOf(pool), Shown(pool))
		}
	}
}

func TestWhatPlanesStoreStaysTheSame(t *testing.T) {
	record, err := json.Marshal(Record{Plane: Standing{"p", true, 1, 2, 3, 4}, Contest: Contest{"s", 1, true, true, 2}})
	if err != nil {
		t.Fatal(err)
	}
	tag := ServerTag{OwnerHash: "c20ee3fb146f65e16321f613", Settings: "41be5fb1"}.WithBid(Bid{"0b0b0b0b", 1798761600})
	for _, c := range [][2]string{
		{PlaneID("uid"), "258bcaae"},
		{tag.String(), "c20ee3fb146f65e16321f613-41be5fb1-04f0561e"},
		{tag.Refusing().String(), "c20ee3fb146f65e16321f613-41be5fb1-14f0561e"},
		{string(record), `{"plane":{"id":"p","held":true,"bid":1,"refused":2,"since":3,"last":4},"contest":{"spec":"s","rounds":1,"stood":true,"differs":true,"at":2}}`},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}

func TestAGapInTheReadsStartsTheWaitAnew(t *testing.T) {
	for name, c := range map[string]struct {
		minutes []int
		won     bool
	}{
		"SteadyReads":   {[]int{0, 4, 8, 11}, true},
		"TooSoon":       {[]int{0, 4, 8, 10}, false},
		"AfterAnOutage": {[]int{0, 4, 10, 11, 15}, false},
	} {
		var s Standing
		var won bool
		for _, minute := range c.minutes {
			s, won = s.Unanswered(time.Unix(int64(1000+60*minute), 0), 10*time.Minute)
		}
		if won != c.won {
			t.Errorf("%s: got %t, want %t", name, won, c.won)
		}
	}
}

package attachment

import (
	"testing"
	"time"

	"github.com/nodepools/provider-nodepool/internal/engine/marks"
	"github.com/nodepools/provider-nodepool/internal/engine/plan"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

// tagBid puts a plane's bid into the server's tag, and returns the tag.
func tagBid(f *Facts, plane string) marks.ServerTag {
	tag, _ := marks.TagOf(f.Server.Value)
	tag = tag.WithBid(marks.Bid{Plane: plane, At: 1})
	f.Server.Value.Tags[model.AttachedTag] = tag.String()
	return tag
}

// hasBid gives plane b a bid that has been seen unanswered for so long.
func hasBid(f *Facts, stood time.Duration) marks.ServerTag {
	f.Record.Plane = marks.Standing{Plane: "b", Bid: 1, Since: f.Now.Add(-stood).Unix(), Last: f.Now.Unix()}
	return tagBid(f, "b")
}

func TestTwoPlanes(t *testing.T) {
	refused := func(f *Facts) { f.Server.Value.Tags[model.AttachedTag] = hasBid(f, time.Hour).Refusing().String() }
	joined := func(f *Facts) { f.Record.Attach.State = marks.AttachJoined }
	check(t, func(f *Facts) {
		attached(f)
		wantPool(f, 1)
		f.Rules.Attachment.JoinsLater, f.Plane = true, plan.Plane{ID: "b", Poll: time.Minute}
	}, map[string]row{
		"ANewcomerAtRestWritesNothing": {func(f *Facts) { f.Node.PoolID = "p1" }, "UpToDate; ready"},
		"ItBidsBeforeAJoin":            {asItIs, "Updating; bid; ready"},
		"AndBeforeADetach":             {func(f *Facts) { f.Intent = plan.Remove }, "Deleting; bid"},
		"AlsoWithAnOldBackupsRecord":   {joined, "Updating; bid; ready"},
		"ItWaitsForSlowReads":          {func(f *Facts) { hasBid(f, 20*time.Minute) }, "Updating; wait"},
		"ThenGoesOn":                   {func(f *Facts) { hasBid(f, 21*time.Minute) }, "Updating; join p1; ready"},
		"ARefusedJoinIsAConflict":      {refused, "Conflict; stopped"},
		"ThePlaneThatAttachedGoesOn":   {func(f *Facts) { sent(f, time.Minute) }, "Updating; join p1; ready"},
		"SoDoesOneThatWasUpgraded":     {func(f *Facts) { joined(f); f.Plane.Bound = true }, "Updating; join p1; ready"},
		"AnotherPlanesBidIsRefused":    {func(f *Facts) { tagBid(f, "c"); f.Pools.Known = false }, "Updating; refuse; ready"},
		"ButNotByAnObserver":           {func(f *Facts) { tagBid(f, "c"); f.Intent = plan.Observe }, "Observed; ready"},
	})
}

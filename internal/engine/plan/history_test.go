package plan

import (
	"errors"
	"testing"
	"time"

	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

type fakeStep StepID

func (s fakeStep) ID() StepID     { return StepID(s) }
func (fakeStep) Victims() Victims { return Victims{} }

// Every row's history is made at start, and consulted some time later.
var (
	start    = time.Unix(600, 0)
	osChange = Change{Field: "os", From: "v1", To: "v2"}
	setOS    = fakeStep(NewStepID("os", true, "v2"))
)

func wrote(step Step, change Change, times int) func(*History) {
	return func(h *History) {
		for range times {
			h.RecordWrite(Summary{Changes: []Change{change}, Next: Next{Step: step}}, []model.Field{step.ID().What}, start)
		}
	}
}

func failed(err error, written ...model.Field) func(*History) {
	return func(h *History) { h.RecordFailure(written, err, start) }
}

func then(first, second func(*History)) func(*History) {
	return func(h *History) { first(h); second(h) }
}

func factsAfter(past func(*History), after time.Duration) *Common {
	f := &Common{Now: start.Add(after), ReadAt: start.Add(after)}
	past(&f.History)
	return f
}

func TestPropose(t *testing.T) {
	resize, setMarks := fakeStep(NewStepID(StepSize, true)), fakeStep(NewStepID(model.FieldMarks, true))
	slow, setOtherOS := fakeStep(NewStepID(StepDelete, false)), fakeStep(NewStepID("os", true, "v3"))
	done := func(h *History) { h.RecordPlan(Summary{Done: true}, Fact[[]model.Field]{}) }
	goes, rejected := Next{Step: setOS}, Next{Blocked: driver.ErrRejected}
	cases := map[string]struct {
		past  func(*History)
		after time.Duration
		step  Step
		want  Next
	}{
		"AWriteIsGivenTimeToShow":          {wrote(setOS, osChange, 1), 9 * time.Second, setOS, Wait},
		"AnotherStepNeedNotWait":           {wrote(setOtherOS, osChange, 1), 0, setOS, goes},
		"NorOneAfterTheWorkWasDone":        {then(wrote(setOS, osChange, 3), done), 0, setOS, goes},
		"AWriteIsMadeThreeTimes":           {wrote(setOS, osChange, 2), 10 * time.Second, setOS, goes},
		"ThenReadsGetTimeToCatchUp":        {wrote(setOS, osChange, 3), 2 * time.Minute, setOS, Wait},
		"ThenItIsReported":                 {wrote(setOS, osChange, 3), 59 * time.Minute, setOS, Next{Blocked: ErrNotHonoured}},
		"AndRetriedHourly":                 {wrote(setOS, osChange, 3), time.Hour, setOS, goes},
		"OnlyWritesInARowCount":            {then(wrote(resize, osChange, 2), wrote(setOS, osChange, 1)), time.Minute, setOS, goes},
		"ASlowStepIsNeverGivenUp":          {wrote(slow, osChange, 3), time.Minute, slow, Next{Step: slow}},
		"ARejectionHoldsForFiveMinutes":    {failed(driver.ErrRejected, "os"), 5*time.Minute - 1, setOS, rejected},
		"AndNoLonger":                      {failed(driver.ErrRejected, "os"), 5 * time.Minute, setOS, goes},
		"OrUntilTheSpecChanges":            {then(failed(driver.ErrRejected, "os"), (*History).RecordEdit), 0, setOS, goes},
		"ItHoldsOnlyTheFieldsWritten":      {failed(driver.ErrRejected, "tags"), 0, setOS, goes},
		"NotMarksThatRodeAlong":            {failed(driver.ErrRejected, model.FieldMarks, "os"), 0, setMarks, Next{Step: setMarks}},
		"ButMarksThatWentAlone":            {failed(driver.ErrRejected, model.FieldMarks), 0, setMarks, rejected},
		"ARejectedSizeIsSoonTriedAgain":    {failed(driver.ErrRejected, StepSize), 30 * time.Second, resize, Next{Step: resize}},
		"ALackOfQuotaHoldsBriefly":         {failed(driver.ErrQuota, "os"), 29 * time.Second, setOS, Next{Blocked: driver.ErrQuota}},
		"SinceItPassesWithoutAnEdit":       {failed(driver.ErrQuota, "os"), 30 * time.Second, setOS, goes},
		"AnUnknownOutcomeHoldsNothingBack": {failed(driver.ErrOutcomeUnknown, "os"), 0, setOS, goes},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			got := factsAfter(tc.past, tc.after).Propose(tc.step)
			if got.Step != tc.want.Step || got.Wait != tc.want.Wait || !errors.Is(got.Blocked, tc.want.Blocked) {
				t.Errorf("Propose = %+v, want %+v", got, tc.want)
			}
		})
	}
}

func TestAFieldThatStillDiffers(t *testing.T) {
	thrice, fromElsewhere := wrote(setOS, osChange, 3), Change{Field: "os", From: "v0", To: "v2"}
	compared := func(differing Fact[[]model.Field]) func(*History) {
		return then(thrice, func(h *History) { h.RecordPlan(Summary{}, differing) })
	}
	cases := map[string]struct {
		past             func(*History)
		after            time.Duration
		lagging, ignored bool
	}{
		"LagsJustAfterAWrite":               {thrice, 9 * time.Second, true, false},
		"IsNotIgnoredAfterTwoWrites":        {wrote(setOS, osChange, 2), time.Minute, false, false},
		"IsIgnoredAfterThree":               {thrice, 121 * time.Second, false, true},
		"ButNotWhileReadsMayLag":            {thrice, 2 * time.Minute, true, false},
		"IsTriedAgainAfterAnHour":           {thrice, time.Hour, false, false},
		"OrAfterAnEdit":                     {then(thrice, (*History).RecordEdit), time.Minute, false, false},
		"DoesNotLagIfItsValueHasMoved":      {wrote(setOS, fromElsewhere, 3), 0, false, false},
		"NorIsItIgnoredThen":                {wrote(setOS, fromElsewhere, 3), time.Minute, false, false},
		"StartsCountingAgainAtANewValue":    {then(wrote(setOS, fromElsewhere, 2), wrote(setOS, osChange, 1)), time.Minute, false, false},
		"CountsOnlyWritesThatCarriedIt":     {wrote(fakeStep(NewStepID("tags", true)), osChange, 3), time.Minute, false, false},
		"IsForgottenOnceItWasSeenToMatch":   {compared(Known([]model.Field{"tags"})), time.Minute, false, false},
		"ButNotByAPlanThatComparedNoFields": {compared(Fact[[]model.Field]{}), 3 * time.Minute, false, true},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			f := factsAfter(tc.past, tc.after)
			if lagging, err := f.Lagging(osChange), f.Ignored(osChange); lagging != tc.lagging || errors.Is(err, ErrNotHonoured) != tc.ignored {
				t.Errorf("Lagging = %t and Ignored = %v, want %t and %t", lagging, err, tc.lagging, tc.ignored)
			}
		})
	}
}

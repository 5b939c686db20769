package autoscaler

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/nodepools/provider-nodepool/internal/engine/plan"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

// newFacts is a running autoscaler that meets its spec, and has options that the spec leaves out.
func newFacts() *Facts {
	f := &Facts{}
	f.Rules = &driver.Rules{Cloud: "Acme", ValidateAutoscaler: func(model.AutoscalerSpec) model.Faults { return nil }}
	f.Now, f.Terms = time.Unix(600, 0), plan.Terms{NoCreate: "creates are off", NoUpdate: "updates are off"}
	f.Spec.ClusterID, f.Spec.ScaleDown.MaxEmptyNodes = "c1", new(5)
	f.Live.Options.ScaleDown = model.ScaleDown{Enabled: new(false), MaxEmptyNodes: new(5), UnneededMinutes: new(10)}
	return f
}

func show(d decision) string {
	if d.Error != nil {
		return "error"
	}
	text := string(d.State)
	if step, ok := d.Step.(setOptions); ok {
		text += fmt.Sprint("; set ", texts(step.options))
	}
	if d.Wait {
		text += "; wait"
	}
	if held := plan.Filter(d.Changes, func(c plan.Change) bool { return !c.Applies() }); len(held) > 0 {
		text += "; holds " + plan.JoinFields(held)
	}
	if d.Ready {
		text += "; ready"
	}
	if len(d.Warnings) > 0 {
		text += "; warns"
	}
	return strings.NewReplacer("scaleDown.", "", "map[", "", "]", "").Replace(text)
}

func TestDecide(t *testing.T) {
	edit := func(f *Facts) { f.Spec.ScaleDown.MaxEmptyNodes = new(9) }
	ignored := func(f *Facts) {
		edit(f)
		for range 3 {
			d := Decide(f)
			f.History.RecordWrite(d.Summary, plan.FieldsOf(d.Changes), f.Now)
			f.Now = f.Now.Add(time.Minute)
			f.ReadAt = f.Now
		}
	}
	rejected := func(f *Facts) {
		f.History.RecordFailure([]model.Field{"scaleDown.maxEmptyNodes"}, driver.ErrRejected, f.Now)
	}
	cases := map[string]struct {
		given func(*Facts)
		want  string
		err   error
	}{
		"OptionsThatAreLeftOutAreLeftAlone": {func(*Facts) {},
			"UpToDate; ready", nil},
		"OnlyWhatDiffersIsSetAndZeroIsAValue": {func(f *Facts) { f.Spec.ScaleDown.UnneededMinutes = new(0) },
			"Updating; set unneededMinutes:0; ready", nil},
		"TurningScaleDownOnWarns": {func(f *Facts) { f.Spec.ScaleDown.Enabled = new(true) },
			"Updating; set enabled:true; ready; warns", nil},
		"AMissingAddonIsInstalled": {func(f *Facts) { f.Live = driver.Autoscaler{State: driver.AutoscalerMissing} },
			"Creating; set maxEmptyNodes:5", nil},
		"NotUnderNoCreate": {func(f *Facts) { f.Live, f.NoCreate = driver.Autoscaler{State: driver.AutoscalerMissing}, true },
			"Absent; holds maxEmptyNodes", nil},
		"NoUpdateReportsDrift": {func(f *Facts) { edit(f); f.NoUpdate = true },
			"Drifted; holds maxEmptyNodes; ready", nil},
		"ABusyAddonTakesNoWrite": {func(f *Facts) { edit(f); f.Live.State = driver.AutoscalerBusy },
			"Updating; wait", nil},
		"AnUnhealthyAddonIsNotReady": {func(f *Facts) { f.Live.State = driver.AutoscalerUnhealthy },
			"UpToDate", nil},
		"AFailedAddonNeedsAPerson": {func(f *Facts) { f.Live.State = driver.AutoscalerFailed },
			"Failed", driver.ErrFailed},
		"AnEditTriesItAgain": {func(f *Facts) { edit(f); f.Live.State = driver.AutoscalerFailed },
			"Updating; set maxEmptyNodes:9", nil},
		"ARejectedWriteIsHeldBack": {func(f *Facts) { edit(f); rejected(f) },
			"Refused; ready", driver.ErrRejected},
		"AValueThatIsNotKeptIsReported": {ignored,
			"Refused; holds maxEmptyNodes; ready", plan.ErrNotHonoured},
		"OtherOptionsAreSetWithoutIt": {func(f *Facts) { ignored(f); f.Spec.ScaleDown.UnneededMinutes = new(3) },
			"Updating; set unneededMinutes:3; holds maxEmptyNodes; ready", nil},
		"ObservingWritesNothing": {func(f *Facts) { edit(f); f.Intent = plan.Observe },
			"Observed; ready", nil},
		"AClusterThatIsGoneIsAnError": {func(f *Facts) { f.ClusterGone = true },
			"error", driver.ErrClusterNotFound},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			f := newFacts()
			tc.given(f)
			d := Decide(f)
			if got, err := show(d), cmp.Or(d.Error, d.Err()); got != tc.want || !errors.Is(err, tc.err) {
				t.Errorf("\n got: %s (%v)\nwant: %s (%v)", got, err, tc.want, tc.err)
			}
		})
	}
}

func TestAnotherCloudsOptionIsRefusedByName(t *testing.T) {
	f := newFacts()
	f.Spec.Tencent.Expander = "random"
	d := Decide(f)
	if faults, ok := errors.AsType[model.Faults](d.Error); !ok || faults[0].Path != "tencent" || d.Due() {
		t.Errorf("got the step %v and the error %v, want only a fault in tencent", d.Step, d.Error)
	}
}

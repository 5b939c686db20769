// Package autoscaler manages the options of a cluster's autoscaler. [Decide] is the planner, and task.go does its I/O.
package autoscaler

import (
	"fmt"
	"reflect"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/nodepools/provider-nodepool/internal/engine/fields"
	"github.com/nodepools/provider-nodepool/internal/engine/plan"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

// Facts are all that an autoscaler's plan depends on.
type Facts struct {
	plan.Common
	Spec model.AutoscalerSpec
	Live driver.Autoscaler
}

type decision = plan.Decision[model.AutoscalerStatus]

// setOptions is the only step. It installs an autoscaler that is missing.
type setOptions struct {
	live    driver.Autoscaler
	options model.AutoscalerOptions
	fields  []model.Field
	// sent is the options together with those that were lately written.
	sent model.AutoscalerOptions
}

func (s setOptions) ID() plan.StepID {
	return plan.NewStepID(s.fields[0], false, s.live.Phase, fields.JSON(s.live.Options), fields.JSON(s.options))
}

func (setOptions) Victims() plan.Victims { return plan.Victims{} }

// Decide returns the plan for an autoscaler. A removal changes nothing, and never gets here.
func Decide(f *Facts) plan.Decision[model.AutoscalerStatus] {
	var d decision
	d.Action, d.State, d.Record = plan.ActionNone, plan.StateAbsent, f.Record
	if f.ClusterGone {
		return d.Failing(f.NoCluster())
	}
	d = observe(d, f)
	if f.Intent == plan.Observe {
		return d
	}
	if err := f.Invalid(f.Spec.Place, f.Rules.CheckAutoscaler(f.Spec)); err != nil {
		return d.Failing(err)
	}

	d, step := compare(d, f)
	var rivalry error
	d.Record.Contest, rivalry = contest(f, len(d.Changes) > 0)
	switch {
	case rivalry != nil:
		return d.Withholding(rivalry.Error()).Stopped(plan.StateConflict, rivalry)
	case f.Live.State == driver.AutoscalerBusy && len(d.Changes) > 0 && !f.NoUpdate:
		return d.Doing(plan.ActionUpdate, plan.StateUpdating, describe(f.Live)).Then(plan.Wait)
	case f.Live.State == driver.AutoscalerBusy:
		return d.Waiting(plan.StateUpdating, describe(f.Live))
	case !d.Exists && f.NoCreate:
		return d.Withholding(f.Terms.NoCreate)
	case !d.Exists:
		step.fields = []model.Field{plan.StepCreate}
		return d.Doing(plan.ActionCreate, plan.StateCreating, "installing the autoscaler add-on").Then(f.Propose(step))
	case len(d.Changes) > 0 && f.NoUpdate:
		return d.Withholding(f.Terms.NoUpdate).In(plan.StateDrifted, "differs in "+plan.JoinFields(d.Changes)+"; "+f.Terms.NoUpdate)
	case slices.ContainsFunc(d.Changes, f.Lagging):
		return d.Doing(plan.ActionUpdate, plan.StateUpdating, "updating "+plan.JoinFields(d.Changes)).Then(plan.Wait)
	case len(step.fields) > 0:
		return d.Doing(plan.ActionUpdate, plan.StateUpdating, "updating "+plan.JoinFields(d.Changes)).Then(f.Propose(step))
	case d.Blocked != nil:
		return d.Stopped(plan.StateRefused, d.Blocked)
	case f.wroteOtherwise():
		return d.Waiting(plan.StateUpdating, plan.AwaitingReads)
	case f.Live.State == driver.AutoscalerFailed:
		const cure = "repair or uninstall the add-on in the console, or change an option to try again"
		return d.Stopped(plan.StateFailed, fmt.Errorf("%w: %s; %s", driver.ErrFailed, describe(f.Live), cure))
	}
	return d
}

func observe(d decision, f *Facts) decision {
	d.Record, d.Details = f.Here, model.AutoscalerStatus{Cloud: f.Rules.Cloud, Phase: f.Live.Phase}
	if f.Live.State == driver.AutoscalerMissing {
		return d.In(plan.StateAbsent, "the cluster has no autoscaler add-on")
	}
	d.Exists, d.Ready, d.Details.Options = true, f.Live.State == driver.AutoscalerRunning, texts(f.Live.Options)
	d.State = plan.StateUpToDate
	if f.Intent == plan.Observe {
		d.State = plan.StateObserved
	}
	if !d.Ready {
		d.Message = describe(f.Live)
	}
	return d
}

// compare lists the changes, and returns a step with those that are worth writing.
func compare(d decision, f *Facts) (decision, setOptions) {
	step, from, to := setOptions{live: f.Live}, texts(f.Live.Options), texts(f.Spec.AutoscalerOptions)
	for _, option := range fields.Autoscaler {
		change := plan.Change{Field: option.Path, From: from[string(option.Path)], To: to[string(option.Path)], Reach: driver.ReachCluster}
		if change.To == "" || change.To == change.From {
			continue
		}
		if err := f.Ignored(change); err != nil && d.Exists {
			change.Waits, d.Blocked = err.Error(), fmt.Errorf("%s: %w", option.Path, err)
		} else {
			option.In(&step.options).Set(option.In(&f.Spec.AutoscalerOptions))
			step.fields = append(step.fields, option.Path)
		}
		d.Changes = append(d.Changes, change)
	}
	step.sent = f.withRecent(step.options)
	d.Differing = plan.Known(plan.FieldsOf(d.Changes))
	if ptr.Deref(step.options.ScaleDown.Enabled, false) {
		d = d.Warning("with scale-down on, the autoscaler drains and destroys idle nodes in every autoscaled pool of the cluster")
	}
	return d, step
}

// texts returns the options that are set, by their paths.
func texts(options model.AutoscalerOptions) map[string]string {
	texts := map[string]string{}
	for _, option := range fields.Autoscaler {
		if value := option.In(&options); !value.IsZero() {
			texts[string(option.Path)] = fmt.Sprint(reflect.Indirect(value))
		}
	}
	return texts
}

func describe(a driver.Autoscaler) string {
	if a.Message == "" {
		return "the autoscaler is " + a.Phase
	}
	return "the autoscaler is " + a.Phase + ": " + a.Message
}

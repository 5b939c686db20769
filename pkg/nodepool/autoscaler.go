package nodepool

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// An AutoscalerDriver is the part of a [Driver] that reaches a cluster's autoscaler.
type AutoscalerDriver interface {
	// Autoscaler reads it. It returns ErrClusterNotFound as [Driver.List] does.
	Autoscaler(ctx context.Context, clusterID string) (Autoscaler, error)

	// SetAutoscaler makes one write that gives the autoscaler the options which
	// are set, and installs it if it is missing. No other option may move,
	// whether or not the model has a field for it.
	SetAutoscaler(ctx context.Context, clusterID string, live Autoscaler, options AutoscalerOptions) error
}

// Autoscaler is a cluster's live autoscaler. Drivers and their callers treat it as read-only.
type Autoscaler struct {
	Options AutoscalerOptions
	State   AutoscalerState
	// Phase and Message are the cloud's own words for the state, if it has any.
	Phase, Message string
	// Native is whatever else the driver needs in order to write.
	Native any
}

// AutoscalerState says whether an autoscaler works and takes writes.
type AutoscalerState int

// The states of an autoscaler. A phase that the driver does not know counts as AutoscalerRunning.
const (
	AutoscalerRunning AutoscalerState = iota
	AutoscalerMissing
	// AutoscalerBusy is being installed, changed or removed, and takes no write.
	AutoscalerBusy
	// AutoscalerUnhealthy is installed and has no working replica.
	AutoscalerUnhealthy
	// AutoscalerFailed could not be installed or changed.
	AutoscalerFailed
)

func (a Autoscaler) standing() string {
	if a.Message == "" {
		return "the autoscaler is " + a.Phase
	}
	return "the autoscaler is " + a.Phase + ": " + a.Message
}

type autoscalerStep struct {
	live    Autoscaler
	changed AutoscalerOptions
	fields  []Field
}

// autoscalerLeft is the whole plan for removing an autoscaler's request.
func autoscalerLeft(record Record) Plan {
	return Plan{
		Action: ActionNone, State: StateAbsent, Done: true, Record: record,
		Message: "the autoscaler is left running, with the options that it has",
	}
}

func (v *visit) readAutoscaler(ctx context.Context, f freshness) (*reading[Autoscaler], error) {
	return v.cluster.autoscaler.get(ctx, v.Client, f, func() (Autoscaler, error) { return v.driver.Autoscaler(ctx, v.cluster.id) })
}

func (v *visit) planAutoscaler(ctx context.Context, f freshness) (Plan, error) {
	live, err := v.readAutoscaler(ctx, f)
	if err != nil {
		return unread(err)
	}
	p := &planner{facts: v.factsFrom(&snapshot{stamp: live.stamp})}
	return v.conclude(ctx, p, p.finish(p.planAutoscaler(live.value)))
}

func (p *planner) planAutoscaler(live Autoscaler) error {
	spec := *p.req.Autoscaler
	p.plan = Plan{
		Action: ActionNone, State: StateUpToDate, Record: p.here, Exists: live.State != AutoscalerMissing, Ready: live.State == AutoscalerRunning,
		Autoscaler: AutoscalerStatus{Cloud: p.rules.Cloud, Phase: live.Phase},
	}
	if p.plan.Exists {
		p.plan.Autoscaler.Options = live.Options.texts()
	} else {
		p.plan.State, p.plan.Message = StateAbsent, "the cluster has no autoscaler add-on"
	}
	if p.plan.Exists && !p.plan.Ready {
		p.plan.Message = live.standing()
	}
	if p.req.Intent == Observe {
		if p.plan.Exists {
			p.plan.State = StateObserved
		}
		return nil
	}
	if err := p.checkRegion(p.rules.CheckAutoscaler(spec)); err != nil {
		return err
	}

	next := p.compareOptions(live, spec.AutoscalerOptions)
	switch {
	case live.State == AutoscalerBusy:
		p.wait(StateUpdating, live.standing())
		if len(p.plan.Changes) > 0 && !p.req.NoUpdate {
			p.plan.Action = ActionUpdate
		}
	case !p.plan.Exists && p.req.NoCreate:
		p.withhold("the management policies do not allow Create")
	case !p.plan.Exists:
		p.plan.Action, p.plan.State, p.plan.Message = ActionCreate, StateCreating, "installing the autoscaler add-on"
		next.fields = []Field{fieldCreate}
		p.take(fieldCreate, &step{autoscaler: next})
	case len(p.plan.Changes) > 0 && p.req.NoUpdate:
		p.plan.State, p.plan.Message = StateDrifted, "the management policies do not allow updating "+joinFields(p.plan.Changes)
		p.withhold("the management policies do not allow Update")
	case len(next.fields) > 0:
		p.plan.Action, p.plan.State, p.plan.Message = ActionUpdate, StateUpdating, "updating "+joinFields(p.plan.Changes)
		p.take(next.fields[0], &step{autoscaler: next})
	case p.plan.Blocked != nil:
		p.block(p.plan.Blocked)
	case live.State == AutoscalerFailed:
		p.stop(StateFailed, fmt.Errorf("%w: %s; repair or uninstall the add-on in the console, or change an option to try again", ErrFailed, live.standing()))
	}
	return nil
}

// compareOptions lists the changes, and returns a step with those that are worth writing.
func (p *planner) compareOptions(live Autoscaler, want AutoscalerOptions) *autoscalerStep {
	next, from, to := &autoscalerStep{live: live}, live.Options.texts(), want.texts()
	for _, u := range optionUnits {
		change := Change{Field: u.field, From: from[string(u.field)], To: to[string(u.field)], Reach: ReachCluster}
		if change.To == "" || change.To == change.From {
			continue
		}
		if err := p.recall.ignored(change, p.now); err != nil && p.plan.Exists {
			change.Waits, p.plan.Blocked = err.Error(), fmt.Errorf("%s: %w", u.field, err)
		} else {
			next.changed.field(u).Set(want.field(u))
			next.fields = append(next.fields, u.field)
		}
		p.plan.Changes = append(p.plan.Changes, change)
	}
	p.compared, p.unapplied = true, fieldsOf(p.plan.Changes)
	if isTrue(next.changed.ScaleDown.Enabled) {
		p.warn("with scale-down on, the autoscaler drains and destroys idle nodes in every autoscaled pool of the cluster")
	}
	return next
}

// Advice says whether the cluster's autoscaler does all that an autoscaled pool expects of it.
type Advice struct {
	Reason AdviceReason `json:"reason"`
	// Message gives the cure, and is empty for AdviceWorking.
	Message string `json:"message,omitempty"`
}

// AdviceReason is how a cluster's autoscaler stands.
type AdviceReason string

// The reasons of an [Advice].
const (
	AdviceWorking      AdviceReason = "Working"
	AdviceMissing      AdviceReason = "AddonMissing"
	AdviceUnhealthy    AdviceReason = "AddonUnhealthy"
	AdviceScaleDownOff AdviceReason = "ScaleDownOff"
	// AdviceUnread means that the autoscaler could not be read.
	AdviceUnread AdviceReason = "Unread"
)

// adviceTimeout bounds what the advice can add to a pool's pass.
const adviceTimeout = 3 * time.Second

// advise adds the advice to an autoscaled pool's plan. One read, even a failed
// one, serves the whole cluster for ten minutes. A throttled one gives no advice,
// and is tried again in a later pass.
func (v *visit) advise(ctx context.Context, plan *Plan) {
	if v.req.Spec.Scaling.Autoscaling == nil || v.req.Intent == Remove {
		return
	}
	brief, cancel := context.WithTimeout(ctx, adviceTimeout)
	defer cancel()
	f := freshness{maxAge: slowFacts, failureAge: slowFacts}
	live, err := v.cluster.autoscaler.get(ctx, v.Client, f, func() (Autoscaler, error) { return v.driver.Autoscaler(brief, v.cluster.id) })
	if errors.Is(err, ErrThrottled) {
		return
	}
	if err != nil {
		plan.Autoscaling = &Advice{AdviceUnread, "the cluster's autoscaler could not be read: " + err.Error()}
		return
	}
	if plan.Autoscaling = adviceOn(live.value); plan.Autoscaling.Message != "" {
		plan.Warnings = append(plan.Warnings, plan.Autoscaling.Message)
	}
}

func adviceOn(live Autoscaler) *Advice {
	const cure = "add a ClusterAutoscaler for the cluster with scaleDown.enabled: true"
	switch {
	case live.State == AutoscalerMissing:
		return &Advice{AdviceMissing, "the pool will not scale, because the cluster has no autoscaler add-on; to install it, " + cure}
	case live.State == AutoscalerUnhealthy || live.State == AutoscalerFailed:
		return &Advice{AdviceUnhealthy, "the pool may not scale, because " + live.standing() + "; look at the add-on in the console"}
	case !isTrue(live.Options.ScaleDown.Enabled):
		return &Advice{AdviceScaleDownOff, "the pool grows and never shrinks, because scale-down is off for the cluster; " + cure}
	}
	return &Advice{Reason: AdviceWorking}
}

// unread is the outcome of a request whose first read failed.
func unread(err error) (Plan, error) {
	if errors.Is(err, ErrClusterNotFound) {
		return Plan{Action: ActionNone, State: StateAbsent}, fmt.Errorf("clusterID: %w", err)
	}
	return Plan{Action: ActionNone}, err
}

package autoscaler

import (
	"cmp"
	"context"
	"time"

	"github.com/nodepools/provider-nodepool/internal/engine/fields"
	"github.com/nodepools/provider-nodepool/internal/engine/plan"
	"github.com/nodepools/provider-nodepool/internal/engine/session"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

// NewTask returns the task for a request. The driver is nil if the cloud has no autoscalers.
func NewTask(s *session.Session, d driver.Autoscalers, req session.Request, spec model.AutoscalerSpec) session.Task[model.AutoscalerStatus] {
	return session.NewTask(s, req, &kind{s.Rules, d, spec}, Decide)
}

// kind implements [session.Kind].
type kind struct {
	rules  *driver.Rules
	driver driver.Autoscalers
	spec   model.AutoscalerSpec
}

func (k *kind) Subject(req plan.Request) session.Subject {
	if req.Intent == plan.Remove {
		return session.Subject{NothingToDo: "the autoscaler is left running, with the options that it has"}
	}
	invalid := cmp.Or(k.spec.Place.Validate().Err(), req.CheckFence("use cluster-wide options"))
	if k.driver == nil {
		invalid = k.rules.CheckAutoscaler(k.spec).Err()
	}
	return session.Subject{Kind: "autoscaler", Place: k.spec.Place, Invalid: invalid}
}

func (k *kind) Fingerprint() string { return fields.JSON(k.spec) }

func (k *kind) Read(ctx context.Context, pass *session.Pass) (*Facts, error) {
	live, read, err := pass.Reads.Autoscaler(ctx, k.spec.ClusterID, pass.Freshness, time.Minute)
	common, err := pass.Facts(read, err)
	return &Facts{Common: common, Spec: k.spec, Live: live}, err
}

// Gather has nothing to do, since one read gives all the facts.
func (*kind) Gather(context.Context, *session.Pass, *Facts, plan.Need) error { return nil }

func (k *kind) Execute(ctx context.Context, pass *session.Pass, step plan.Step) ([]model.Field, error) {
	set, id := step.(setOptions), k.spec.ClusterID
	trace := pass.Trace(id)
	reinstalls := trace.Active() && set.live.State == driver.AutoscalerMissing
	trace.Options = set.sent
	sent, err := pass.SendTraced(ctx, id, trace, func() error { return k.driver.SetAutoscaler(ctx, id, set.live, set.sent) })
	switch {
	case !sent:
		return nil, err
	case reinstalls:
		return set.fields, session.Overtaken(err)
	}
	return set.fields, err
}

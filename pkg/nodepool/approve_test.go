package nodepool_test

import (
	"errors"
	"testing"

	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/internal/sim/simtest"
	"github.com/nodepools/provider-nodepool/internal/testcloud"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

func TestApproveSeesEachStepAndCanStopIt(t *testing.T) {
	testcloud.Each(t, func(t *testing.T, cloud testcloud.Cloud) {
		s := simtest.New(t, sim.Options{})
		client := nodepool.NewClient(cloud.Driver(t, s), nodepool.Options{})
		refusal := errors.New("not this")
		req := nodepool.Request{Owner: nodepool.Owner{Name: "web"}, Spec: cloud.Spec()}

		req.Approve = func(nodepool.Plan) error { return refusal }
		if plan, err := client.Converge(t.Context(), req, nil); !errors.Is(err, refusal) || plan.Action != nodepool.ActionCreate || len(s.Writes()) > 0 {
			t.Fatalf("refused: action %s, error %v, %d writes", plan.Action, err, len(s.Writes()))
		}
		approved := 0
		req.Approve = func(nodepool.Plan) error { approved++; return nil }
		if _, err := client.Converge(t.Context(), req, nil); err != nil || approved == 0 || approved != len(s.Writes()) {
			t.Errorf("approved: error %v, %d approvals for %d writes", err, approved, len(s.Writes()))
		}
	})
}

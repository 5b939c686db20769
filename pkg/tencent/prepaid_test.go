package tencent_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/nodepools/provider-nodepool/internal/testcloud"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

func prepaid(spec nodepool.Spec) nodepool.Spec {
	spec.Billing.Prepaid = &nodepool.Prepaid{Months: 1}
	return spec
}

func (s *site) warnings() string {
	s.Helper()
	plan, err := s.client.Plan(s.Context(), s.req)
	if err != nil {
		s.Fatal(err)
	}
	return strings.Join(plan.Warnings, " ")
}

func TestPrepaidNativeMachinesAreNamedAtDeletion(t *testing.T) {
	withPool(t, "Native", prepaid(testcloud.NativeSpec()), func(s *site) {
		s.req.Intent = nodepool.Remove
		if got := s.warnings(); strings.Count(got, s.id+"-") != 3 || !strings.Contains(got, "destroyed") {
			s.Errorf("got warnings %q", got)
		}
	})
}

func TestAScaleInSaysWhatBecomesOfPrepaidNodes(t *testing.T) {
	for name, tc := range map[string]struct {
		spec    nodepool.Spec
		warning string
		kept    int
	}{
		"Regular": {regularSpec(), "remain", 1},
		"Native":  {testcloud.NativeSpec(), "destroyed", 0},
	} {
		withPool(t, name, prepaid(tc.spec), func(s *site) {
			s.req.Spec.Scaling.Replicas = new(2)
			if got := s.warnings(); !strings.Contains(got, tc.warning) {
				s.Errorf("got warnings %q, want one with %q", got, tc.warning)
			}
			s.settle()
			if kept, _ := s.cloud.Leftovers(); len(kept) != tc.kept || len(s.cloud.Removals()) != 1 {
				s.Errorf("%d servers remain of %d removed, want %d of 1", len(kept), len(s.cloud.Removals()), tc.kept)
			}
		})
	}
}

func TestPrepaidNativeMachinesAreNotScaledInByCount(t *testing.T) {
	withPool(t, "Native", prepaid(testcloud.NativeSpec()), func(s *site) {
		s.req.Spec.Scaling.Replicas, s.req.Spec.Drain = new(2), &nodepool.Drain{Skip: new(true)}
		if _, err := s.converge(time.Minute); !errors.Is(err, nodepool.ErrRejected) || !strings.Contains(err.Error(), "only by name") {
			s.Errorf("got %v, want a refusal", err)
		}
		s.wantNoWrites()
	})
}

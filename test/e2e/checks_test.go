//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/nodepools/provider-nodepool/apis/v1alpha1"
	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

func equal[T any](want, got T) error {
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		return errors.New("(-want +got)\n" + diff)
	}
	return nil
}

func contains(text string, parts ...string) error {
	for _, part := range parts {
		if !strings.Contains(text, part) {
			return fmt.Errorf("%q lacks %q", text, part)
		}
	}
	return nil
}

// check fails the test on an error, and lets it go on.
func (s *site) check(what string, err error) {
	s.t.Helper()
	if err != nil {
		s.t.Errorf("%s: %s: %v", s.name, what, err)
	}
}

// awaitReady waits until the NodePool's latest spec is in effect on so many nodes, and returns it.
func (s *site) awaitReady(name string, nodes int) *v1alpha1.NodePool {
	s.t.Helper()
	var pool *v1alpha1.NodePool
	s.await(name+" to be ready", func() error {
		pool = s.pool(name)
		if err := s.get(pool); err != nil {
			return err
		}
		for _, kind := range []xpv2.ConditionType{xpv2.TypeSynced, xpv2.TypeReady, v1alpha1.TypeUpToDate} {
			if c := pool.GetCondition(kind); c.Status != corev1.ConditionTrue || c.ObservedGeneration != pool.Generation {
				return fmt.Errorf("at generation %d it has %+v", pool.Generation, c)
			}
		}
		return equal(nodepool.NodeCounts{Desired: nodes, Total: nodes, Ready: nodes}, pool.Status.AtProvider.Nodes)
	})
	return pool
}

// createWeb applies poolManifest and returns the id of the ready pool.
func (s *site) createWeb() string {
	s.t.Helper()
	s.apply(poolManifest)
	return s.awaitReady("web", 2).Status.AtProvider.ID
}

// awaitError waits until the NodePool "web" is not synced, for a reason that has all the parts.
func (s *site) awaitError(parts ...string) *v1alpha1.NodePool {
	s.t.Helper()
	var pool *v1alpha1.NodePool
	s.await("an error on web", func() error {
		pool = s.web()
		if err := s.get(pool); err != nil {
			return err
		}
		synced := pool.GetCondition(xpv2.TypeSynced)
		return errors.Join(equal(corev1.ConditionFalse, synced.Status), contains(synced.Message, parts...))
	})
	return pool
}

func (s *site) awaitEvent(reason string, parts ...string) {
	s.t.Helper()
	s.await("the event "+reason, func() error {
		if !slices.ContainsFunc(s.events(), func(e corev1.Event) bool { return e.Reason == reason && contains(e.Message, parts...) == nil }) {
			return fmt.Errorf("there is none with %q", parts)
		}
		return nil
	})
}

// awaitRow waits until `kubectl get` shows one object, with these cells among others.
func (s *site) awaitRow(resource schema.GroupVersionResource, want map[string]string) {
	s.t.Helper()
	s.await("the columns of "+resource.Resource, func() error {
		table, err := s.stack.Table(s.t.Context(), resource, s.name)
		if err != nil {
			return err
		}
		if len(table) != 2 {
			return fmt.Errorf("the table is %q", table)
		}
		got := map[string]string{}
		for i, heading := range table[0] {
			if _, wanted := want[heading]; wanted {
				got[heading] = table[1][i]
			}
		}
		return equal(want, got)
	})
}

func (s *site) count(operation string) int {
	return len(slices.DeleteFunc(s.sim.Calls(), func(c sim.Call) bool { return c.Operation != operation }))
}

// awaitPolls gives the provider so many more looks at the cluster in which to do something wrong.
func (s *site) awaitPolls(polls int) {
	s.t.Helper()
	want := s.count(s.ListCall) + polls
	s.await("more polls", func() error { return equal(want, min(want, s.count(s.ListCall))) })
}

// writes names the calls that tried to change the cloud.
func (s *site) writes() []string {
	var operations []string
	for _, call := range s.sim.Writes() {
		operations = append(operations, call.Operation)
	}
	return operations
}

func (s *site) wantWrites(operations ...string) {
	s.t.Helper()
	s.check("writes to the cloud", equal(operations, s.writes()))
}

// wantPools checks the ids of all the cluster's pools, oldest first.
func (s *site) wantPools(ids ...string) {
	s.t.Helper()
	var got []string
	for _, pool := range s.sim.Pools(s.ClusterID) {
		if pool.Deleting {
			pool.ID += " (deleting)"
		}
		got = append(got, pool.ID)
	}
	s.check("pools in the cloud", equal(ids, got))
}

// wantNothingBilling checks that no pool, server or disk is left.
func (s *site) wantNothingBilling() {
	s.t.Helper()
	s.wantPools()
	servers, disks := s.sim.Leftovers()
	s.check("nodes, stray servers and disks", equal([]int{0, 0, 0}, []int{len(s.sim.Nodes(s.ClusterID)), len(servers), len(disks)}))
}

// live returns a pool as the cloud has it, less the provider's marks.
func (s *site) live(id string) sim.Pool {
	s.t.Helper()
	pool, exists := s.sim.Pool(id)
	if !exists {
		s.t.Fatalf("%s: the cloud has no pool %q", s.name, id)
	}
	for key := range pool.Labels {
		if strings.HasPrefix(key, nodepool.MarkPrefix) {
			delete(pool.Labels, key)
		}
	}
	return pool
}

package cli_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nodepools/provider-nodepool/internal/cli"
	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

func TestNothingGoesBeyondTheConfirmedPlan(t *testing.T) {
	cases := map[string]struct {
		command   string
		edit      func(*nodepool.Spec)
		meanwhile func(f *fixture, id string)
		want      string
	}{
		"ScaleInThatWasNotShown": {"apply", labelled, func(f *fixture, id string) { f.Resize(id, 5) }, "drain and remove 2 nodes"},
		"LargerScaleIn":          {"apply", replicas(2), func(f *fixture, id string) { f.Resize(id, 5) }, "drain and remove 3 nodes"},
		"PoolIsGone":             {"apply", labelled, func(f *fixture, id string) { f.DeletePool(id) }, "create it anew"},
		"MoreNodesToDelete":      {"delete", labelled, func(f *fixture, id string) { f.Resize(id, 5) }, "destroy 5 nodes, not 3"},
		"TaintOfRunningNodes": {"apply", labelled, func(f *fixture, id string) {
			f.EditPool(id, func(e *sim.PoolEdit) { e.Taints = []sim.Taint{{Key: "broken", Effect: "NoSchedule"}} })
		}, "change taints"},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			each(t, func(t *testing.T, f *fixture) {
				f.pool("web")
				f.run(0, "apply --yes")
				f.pool("web", tc.edit)
				f.ResetCalls()
				f.answer(func() { tc.meanwhile(f, f.pools()[0].ID); time.Sleep(time.Minute) })
				f.run(1, tc.command, "has changed since the plan was made", tc.want)
				if writes := f.Writes(); len(writes) > 0 {
					t.Errorf("wrote %s", writes[0].Operation)
				}
			})
		})
	}
}

func TestNoAnswerIsNo(t *testing.T) {
	each(t, func(t *testing.T, f *fixture) {
		f.pool("web")
		for _, answer := range []string{"", "\n", "y\n", "yes"} {
			f.env.Interactive, f.env.Stdin = true, strings.NewReader(answer)
			f.run(1, "apply", "nothing was changed")
		}
		if len(f.Writes()) > 0 {
			t.Error("it wrote")
		}
	})
}

// interruptAtCreate sends Ctrl-C while the first create is in flight, and more of them 10 seconds apart.
func (f *fixture) interruptAtCreate(times int, fault sim.Fault) {
	f.SetListLag(time.Minute)
	var once sync.Once
	f.Intercept(func(call sim.Call) (given sim.Fault) {
		if call.Operation == f.cloud.CreateCall {
			once.Do(func() {
				for i := range times {
					time.AfterFunc(time.Duration(i)*10*time.Second, func() { f.signals <- os.Interrupt })
				}
				time.Sleep(time.Second)
				given = fault
			})
		}
		return given
	})
}

func TestInterruptWaitsUntilTheCreatedPoolIsListed(t *testing.T) {
	for _, kind := range []sim.FaultKind{"", sim.LoseReply} {
		t.Run("Fault"+string(kind), func(t *testing.T) {
			each(t, func(t *testing.T, f *fixture) {
				for _, name := range []string{"a", "b", "c"} {
					f.pool(name)
				}
				f.interruptAtCreate(1, sim.Fault{Kind: kind})
				began := time.Now()
				output := f.run(cli.ExitInterrupted, "apply --yes --parallel 2", "not begun: interrupted")
				if len(f.Writes()) != 1 || time.Since(began) < time.Minute || strings.Contains(output, "created twice") {
					t.Errorf("%d writes in %s, want the one in flight and a wait for the list:\n%s", len(f.Writes()), time.Since(began), output)
				}
				f.run(0, "apply --yes")
				if pools := f.pools(); len(pools) != 3 {
					t.Errorf("%d pools, want 3", len(pools))
				}
			})
		})
	}
}

func TestSecondInterruptNamesUnlistedPools(t *testing.T) {
	each(t, func(t *testing.T, f *fixture) {
		f.pool("web")
		f.interruptAtCreate(2, sim.Fault{})
		began := time.Now()
		f.run(cli.ExitInterrupted, "apply --yes", "warning: default/web may have been created")
		if took := time.Since(began); took > 11*time.Second {
			t.Errorf("it exited after %s, want 10s", took)
		}
	})
}

func TestFailedPoolsDoNotStopTheOthers(t *testing.T) {
	each(t, func(_ *testing.T, f *fixture) {
		f.AddPool(f.cloud.ClusterID, sim.ConsolePool{Name: "taken"})
		f.LimitStock(f.cloud.LargeType, 1)
		f.pool("taken")
		f.pool("short", func(s *nodepool.Spec) { s.Machine.InstanceTypes = []string{f.cloud.LargeType} })
		f.pool("web")
		f.run(1, "apply --yes --timeout 5m", "NodePool taken: conflict", "timed out after 5m0s", "1 of 3 nodes ready; shortage (Stock)",
			"default/web: done", "1 done, 0 with changes that wait, 0 skipped, 2 failed")
	})
}

func TestProtectedPoolFailsToDelete(t *testing.T) {
	each(t, func(_ *testing.T, f *fixture) {
		f.pool("web", func(s *nodepool.Spec) { s.DeletionProtection = new(true) })
		f.run(0, "apply --yes")
		f.run(1, "delete --yes", "deletion protection is on")
	})
}

func TestThrottlingIsRiddenOut(t *testing.T) {
	each(t, func(_ *testing.T, f *fixture) {
		f.pool("web")
		for _, step := range []struct {
			code          int
			command, want string
		}{
			{2, "plan", "1 to create"},
			{0, "apply --yes", "1 done"},
			{0, "import --config " + f.config() + " --cluster " + f.cloud.ClusterID, "already has an owner"},
		} {
			until := time.Now().Add(time.Minute)
			f.Intercept(func(sim.Call) sim.Fault {
				if time.Now().Before(until) {
					return sim.Fault{Kind: sim.Throttle, RetryAfter: 7 * time.Second}
				}
				return sim.Fault{}
			})
			f.run(step.code, step.command, step.want)
		}
	})
}

func TestUnreachableCloudFailsOnceForAllPools(t *testing.T) {
	each(t, func(t *testing.T, f *fixture) {
		for i := range 100 {
			f.pool(fmt.Sprint("pool-", i))
		}
		f.Intercept(func(sim.Call) sim.Fault { return sim.Fault{Kind: sim.LoseRequest} })
		began := time.Now()
		if f.run(1, "plan", "100 failed"); time.Since(began) > 20*time.Second {
			t.Errorf("it took %s", time.Since(began))
		}
	})
}

func TestCloudTextStaysText(t *testing.T) {
	each(t, func(t *testing.T, f *fixture) {
		const hostile = "x\x1b[2J\u202e\n```\n@everyone"
		f.pool("web")
		f.run(0, "apply --yes")
		f.EditPool(f.pools()[0].ID, func(e *sim.PoolEdit) { e.Name = hostile })
		f.pool("web", func(s *nodepool.Spec) { s.Name = "web" })
		for _, format := range []string{"text", "markdown"} {
			output := f.run(2, "plan -o "+format, `x\x1b[2J\u202e\n`+"```"+`\n@everyone -> web`)
			if strings.ContainsAny(output, "\x1b\u202e") || strings.Contains(output, "\n@everyone") {
				t.Errorf("%s: %q", format, output)
			}
		}
		f.env.Colour = true
		f.run(2, "plan", "\x1b[36m~ default/web: update")
	})
}

// emptyCluster is a workload cluster whose nodes are Ready when the cloud says so, and hold no pods.
type emptyCluster struct {
	*fixture
	drained map[string]bool
}

func (c emptyCluster) Inspect(context.Context, []string) (map[string]nodepool.KubeNode, error) {
	members := map[string]nodepool.KubeNode{}
	for _, n := range c.Nodes(c.cloud.ClusterID) {
		if n.State == sim.NodeActive {
			members[n.ID] = nodepool.KubeNode{ID: n.ID, Name: n.Name, Ready: true, Unschedulable: c.drained[n.ID], Draining: c.drained[n.ID]}
		}
	}
	return members, nil
}

func (c emptyCluster) Drain(_ context.Context, node nodepool.KubeNode) ([]string, error) {
	c.drained[node.ID] = true
	return nil, nil
}

func (c emptyCluster) Keep(_ context.Context, node nodepool.KubeNode, _ nodepool.NodeMarks) error {
	delete(c.drained, node.ID)
	return nil
}

func (emptyCluster) Pending(context.Context, nodepool.Evicted) ([]nodepool.PendingPod, error) {
	return nil, nil
}

func TestRolloutsAreShownAndCarriedOut(t *testing.T) {
	each(t, func(t *testing.T, f *fixture) {
		cluster := emptyCluster{f, map[string]bool{}}
		f.env.NewDrainer = func([]byte, nodepool.Drain) (nodepool.Drainer, error) { return cluster, nil }
		f.write("kubeconfig", "{apiVersion: v1, kind: Secret, metadata: {name: workload, namespace: default}, stringData: {config: any}}")
		edits := []func(*nodepool.Spec){func(s *nodepool.Spec) {
			s.OS, s.UpdateStrategy.Type = f.cloud.OS, nodepool.RollingUpdate
			s.Drain = &nodepool.Drain{KubeconfigSecretRef: nodepool.SecretKeyRef{Name: "workload", Key: "config"}}
		}}
		f.pool("web", edits...)
		f.run(0, "apply --yes")

		for _, step := range []struct {
			edit func(*nodepool.Spec)
			want string
		}{
			{func(s *nodepool.Spec) { s.OS = f.cloud.OtherOS; labelled(s) }, "rollout: drains and removes 3 nodes (maxSurge 1, maxUnavailable 0)\n"},
			{func(s *nodepool.Spec) { s.Machine.InstanceTypes, s.Labels = []string{f.cloud.LargeType}, nil }, "moving to a new pool"},
			{replicas(2), "rollout: drains and removes 1 node "},
		} {
			edits = append(edits, step.edit)
			f.pool("web", edits...)
			f.run(2, "plan", step.want)
			f.run(1, "apply --yes --timeout 700ms", "timed out")
			f.run(0, "apply --yes", "1 done")
			f.run(0, "plan", "No changes")
		}
		f.run(0, "delete --yes", "drains and destroys 2 nodes")
		for _, removal := range f.Removals() {
			if !cluster.drained[removal.Node.ID] {
				t.Errorf("node %s was removed undrained", removal.Node.ID)
			}
		}
		if len(f.Removals()) != 9 {
			t.Errorf("%d nodes were removed, want 9", len(f.Removals()))
		}
	})
}

func TestRemovedPlacementOutlivesAFailedOne(t *testing.T) {
	each(t, func(t *testing.T, f *fixture) {
		other := f.AddCluster(sim.ClusterSpec{Cloud: map[bool]sim.Cloud{true: sim.Tencent, false: sim.Huawei}[f.cloud.Name == nodepool.Tencent]})
		for name, id := range map[string]string{"old": f.cloud.ClusterID, "new": other} {
			spec := f.cloud.Spec()
			spec.ClusterID, spec.Scaling = id, nodepool.Scaling{}
			f.write(name, `{apiVersion: apiextensions.crossplane.io/v1beta1, kind: EnvironmentConfig, metadata: {name: `+name+`},
  data: {providerConfigRef: {kind: ClusterProviderConfig, name: `+f.config()+`}, forProvider: `+f.json(spec)+`}}`)
		}
		const claim = `{apiVersion: platform.nodepool.crossplane.io/v1alpha1, kind: WorkerPool, metadata: {name: web, namespace: default},
  spec: {cluster: %s, scaling: {replicas: 2}}}`
		f.write("claim", fmt.Sprintf(claim, "old"))
		f.run(0, "apply --yes")

		f.write("claim", fmt.Sprintf(claim, "new"))
		f.Intercept(sim.Once(f.cloud.CreateCall, sim.Fault{Kind: sim.VendorError, Code: "InvalidParameter"}))
		if f.run(1, "apply --yes", "not deleted, because"); len(f.pools()) != 1 {
			t.Error("the old pool is gone")
		}
		if f.run(0, "apply --yes", "2 done"); len(f.pools()) != 0 || len(f.Pools(other)) != 1 {
			t.Error("the pool has not moved")
		}
	})
}

func TestOnlyApplyAsksTheCloudForAccess(t *testing.T) {
	each(t, func(t *testing.T, f *fixture) {
		issued := func() bool {
			return slices.ContainsFunc(f.Calls(), func(c sim.Call) bool { return c.Operation == f.cloud.KubeconfigCall() })
		}
		f.pool("web")
		f.run(0, "apply --yes")
		f.pool("web", replicas(1))
		f.run(2, "plan", "drains and removes 2 nodes")
		f.run(2, "plan --delete", "drains and destroys 3 nodes")
		f.run(1, "apply", "nothing was changed")
		if issued() {
			t.Fatal("a kubeconfig was issued before anything was confirmed")
		}

		drainers := f.env.NewDrainer
		f.env.NewDrainer = func([]byte, nodepool.Drain) (nodepool.Drainer, error) { return nil, errors.New("no route") }
		f.run(1, "apply --yes", "no route", "clusterAccess", "drain.skip")
		if len(f.Removals()) > 0 {
			t.Fatal("nodes were removed without access")
		}
		f.env.NewDrainer = drainers
		if f.run(0, "apply --yes", "1 done"); !issued() || f.pools()[0].Active() != 1 {
			t.Errorf("got %d nodes, with a kubeconfig issued: %t", f.pools()[0].Active(), issued())
		}
	})
}

func TestAFieldThatTakesSeveralWritesStaysWithinThePlan(t *testing.T) {
	each(t, func(_ *testing.T, f *fixture) {
		for _, args := range []nodepool.TextMap{{"kube-api-qps": "120", "registry-burst": "20"}, {"kube-api-qps": "130", "kube-api-burst": "140"}} {
			f.pool("web", func(s *nodepool.Spec) { s.KubeletArgs = args })
			f.run(0, "apply --yes", "1 done")
		}
	})
}

package main

import (
	"context"
	"errors"
	"log"
	"path/filepath"
	"time"

	"github.com/nodepools/provider-nodepool/apis/v1alpha1"
	"github.com/nodepools/provider-nodepool/cluster/kubelet"
	"github.com/nodepools/provider-nodepool/cluster/plane"
	"github.com/nodepools/provider-nodepool/cluster/tools"
	"github.com/nodepools/provider-nodepool/internal/sim/control"
)

// tenant is a namespace to try things in, beside "default".
const tenant = "team-a"

// clusters are the names of the descriptions in examples/platform/clusters.yaml.
var clusters = []string{"tke", "cce"}

func buildTools(ctx context.Context) error { return plane.BuildTools(ctx, tools.Scheduler) }

// startStack starts everything, with the simulator's clusters described, so that the
// examples apply as they are. The one API server is both the control plane and the
// cluster that all servers join, so one kubeconfig shows claims, Nodes and pods.
func startStack(ctx context.Context, dir string) (*plane.Stack, *plane.Simulator, error) {
	stack, err := plane.StartStack(ctx, plane.Options{
		Dir:         dir,
		Controllers: plane.WorkloadControllers,
		// Simulated rollouts take seconds. A few in a row would open Crossplane's
		// circuit breaker, and the claim's status would then fall a minute behind.
		CrossplaneArgs: []string{"--circuit-breaker-burst=10000"},
	}, "--no-leader-election", "--poll=10s") // A short poll soon shows what a cloudsim control did.
	if err != nil {
		return nil, nil, err
	}
	simulator, err := addClouds(ctx, stack)
	if err != nil {
		stack.Stop()
		return nil, nil, err
	}
	return stack, simulator, nil
}

func addClouds(ctx context.Context, stack *plane.Stack) (*plane.Simulator, error) {
	if err := errors.Join(v1alpha1.AddToScheme(stack.Client.Scheme()), stack.StartScheduler(ctx)); err != nil {
		return nil, err
	}
	simulator, err := stack.StartSimulator(ctx)
	if err != nil {
		return nil, err
	}
	return simulator, errors.Join(
		stack.StartKubelets(kubelet.Options{
			Servers: control.Client{Endpoint: simulator.URL}.Nodes,
			OnError: func(err error) { log.Print("kubelets: ", err) },
			// A provider that did not wait for these would break a budget or lose a pod.
			NodeStart: 500 * time.Millisecond, PodStart: 300 * time.Millisecond, PodStop: 500 * time.Millisecond,
		}),
		stack.Apply(ctx, "{apiVersion: v1, kind: Namespace, metadata: {name: "+tenant+"}}"),
		stack.ApplyFiles(ctx, filepath.Join(stack.Tools.Checkout, "examples", "platform", "clusters.yaml")),
		stack.ApplyFiles(ctx, filepath.Join(stack.Tools.Checkout, "examples", "drain-rbac.yaml")),
	)
}

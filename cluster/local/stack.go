package main

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/nodepools/provider-nodepool/cluster/plane"
)

// tenant is a namespace to try things in, beside "default".
const tenant = "team-a"

// startStack starts everything, with the simulator's clusters described as
// "tke" and "cce", so that the examples apply as they are.
func startStack(ctx context.Context, dir string) (*plane.Stack, *plane.Simulator, error) {
	stack, err := plane.StartStack(ctx, plane.Options{Dir: dir}, "--no-leader-election")
	if err != nil {
		return nil, nil, err
	}
	simulator, err := stack.StartSimulator(ctx)
	if err == nil {
		err = errors.Join(
			stack.Apply(ctx, "{apiVersion: v1, kind: Namespace, metadata: {name: "+tenant+"}}"),
			stack.ApplyFiles(ctx, filepath.Join(stack.Tools.Checkout, "examples", "platform", "clusters.yaml")),
		)
	}
	if err != nil {
		stack.Stop()
		return nil, nil, err
	}
	return stack, simulator, nil
}

// Package loop reconciles any of the managed kinds. It translates between
// Crossplane's managed reconciler and the library's Client, and holds no cloud logic.
package loop

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/nodepools/provider-nodepool/apis/v1alpha1"
	"github.com/nodepools/provider-nodepool/internal/connect"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

// A Kind is what sets objects of type T, with a status of type S, apart from the others.
type Kind[T v1alpha1.Managed, S any] struct {
	Name   string
	New    func() T
	Status func(T) *S
	// Show puts what a plan has seen into the status.
	Show func(T, nodepool.Plan)

	// The rest is optional.

	// NotReady gives the Ready condition a reason of the kind's own, or none.
	NotReady func(nodepool.Plan) (reason, message string)
	// Annotate adds to the write that stores a record.
	Annotate func(T, nodepool.Record)
	// Admit can keep an object from the cloud on account of other objects.
	Admit func(context.Context, client.Reader, *connect.Connector, T) error
	// LeavesRunning means that deleting an object changes nothing, and so needs no config or credentials.
	LeavesRunning bool
}

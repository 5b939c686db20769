// Package attachment reconciles NodeAttachments; package loop does most of it.
package attachment

import (
	"context"

	"github.com/nodepools/provider-nodepool/apis/v1alpha1"
	"github.com/nodepools/provider-nodepool/internal/connect"
	"github.com/nodepools/provider-nodepool/internal/controller/loop"
	"github.com/nodepools/provider-nodepool/internal/engine/session"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

// Kind is NodeAttachment.
var Kind = loop.Kind[*v1alpha1.NodeAttachment, model.AttachmentStatus]{
	Name: v1alpha1.NodeAttachmentKind,
	New:  func() *v1alpha1.NodeAttachment { return &v1alpha1.NodeAttachment{} },
	Task: func(ctx context.Context, c connect.Connection, a *v1alpha1.NodeAttachment) session.Task[model.AttachmentStatus] {
		return c.Attachment(ctx, a, false)
	},
	Bound: func(object *v1alpha1.NodeAttachment) bool { return object.Status.AtProvider.NodeID != "" },
	Show:  func(a *v1alpha1.NodeAttachment, status model.AttachmentStatus) { a.Status.AtProvider = status },
}

// Package attachment reconciles NodeAttachments; package loop does most of it.
package attachment

import (
	"github.com/nodepools/provider-nodepool/apis/v1alpha1"
	"github.com/nodepools/provider-nodepool/internal/controller/loop"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

// Kind is NodeAttachment.
var Kind = loop.Kind[*v1alpha1.NodeAttachment, v1alpha1.NodeAttachmentStatus]{
	Name:   v1alpha1.NodeAttachmentKind,
	New:    func() *v1alpha1.NodeAttachment { return &v1alpha1.NodeAttachment{} },
	Status: func(a *v1alpha1.NodeAttachment) *v1alpha1.NodeAttachmentStatus { return &a.Status },
	Show:   func(a *v1alpha1.NodeAttachment, plan nodepool.Plan) { a.Status.AtProvider = plan.Attachment },
}

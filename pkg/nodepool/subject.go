package nodepool

import (
	"fmt"

	"github.com/nodepools/provider-nodepool/internal/redact"
)

// A subject is what a request is about, with every spec that can say so.
type subject struct {
	pool       *Spec
	autoscaler *AutoscalerSpec
	attachment *AttachmentSpec
}

func (r Request) subject() subject { return subject{&r.Spec, r.Autoscaler, r.Attachment} }

func (s subject) clone() *subject {
	return &subject{s.pool.DeepCopy(), s.autoscaler.DeepCopy(), s.attachment.DeepCopy()}
}

// Place returns the cluster that the request is about.
func (r Request) Place() Place {
	switch {
	case r.Autoscaler != nil:
		return r.Autoscaler.Place
	case r.Attachment != nil:
		return r.Attachment.Place
	}
	return Place{ClusterID: r.Spec.ClusterID, Region: r.Spec.Region}
}

// admit checks what every intent needs. It gives a request that is not about a
// pool the Spec that holds its place and its secrets, and returns the key of
// the owner's memory, since objects of different kinds may share a name.
func (r *Request) admit() (key string, err error) {
	var faults Faults
	var deed string
	switch {
	case r.Autoscaler != nil && r.Attachment != nil:
		faults.Add("attachment", "a request is about an autoscaler or an attachment, not both")
	case r.Autoscaler != nil:
		r.Spec, deed = r.Autoscaler.pool(), "use cluster-wide options"
		faults = r.Spec.validatePlace()
	case r.Attachment != nil:
		r.Spec, deed = r.Attachment.AsPool(), "attach servers"
		faults = r.Attachment.validateIDs()
	default:
		faults = r.Spec.validatePlace()
	}
	if r.Owner.Name == "" {
		faults.Add("owner", "needs a name")
	}
	if len(faults) == 0 && r.Fenced && deed != "" {
		return "", fmt.Errorf("%w: namespace %q may not %s; the config's allow.adoptFrom does not list it", ErrConflict, r.Owner.Namespace, deed)
	}
	return r.Owner.Hash() + deed, faults.Err()
}

// cleanText makes the cloud's words safe to keep in a status or a record.
func cleanText(text string, spec Spec) string { return redact.Text(text, spec.secrets()...) }

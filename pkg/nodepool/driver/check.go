package driver

import (
	"fmt"
	"strings"

	"github.com/nodepools/provider-nodepool/internal/engine/fields"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

// Check returns every fault of the spec on this cloud: under the common rules,
// in fields that the cloud cannot honour, and under the cloud's own limits.
// With create set it also demands what only a new pool needs. A spec that names
// no kind of pool is taken for r's.
func (r *Rules) Check(spec model.Spec, create bool) model.Faults {
	r = r.For(spec)
	if len(r.Kinds) > 0 && r.Kind != r.Kinds[0].Kind && r.kindIn(&spec).IsZero() {
		r.kindIn(&spec).SetString(r.Kind)
	}
	faults := append(spec.Validate(), r.refusedIn(&spec)...)
	if why := r.Refuses(model.FieldPassword); why != "" && spec.Login.Password != "" {
		faults = append(faults, r.unsupported(model.FieldPassword, why))
	}
	if create && !r.LoginOptional && spec.Login == (model.Login{}) && r.Refuses(model.FieldKeyPair) == "" {
		faults.Add("login", "a new pool needs keyPair or passwordSecretRef (in Go, Password)")
	}
	if r.Validate == nil {
		return faults
	}
	return faults.And(r.Validate(spec, create))
}

// CheckAutoscaler returns every fault of the spec on this cloud.
func (r *Rules) CheckAutoscaler(spec model.AutoscalerSpec) model.Faults {
	if r.ValidateAutoscaler == nil {
		return model.Faults{r.unsupported("autoscaler", "its driver has no autoscalers")}
	}
	faults := spec.Validate()
	for _, option := range foreignIn(r, fields.Autoscaler, &spec.AutoscalerOptions) {
		block, _, _ := strings.Cut(option.Path, ".")
		faults = faults.And(model.Faults{{Path: block, Rule: option.Rule}})
	}
	return faults.And(r.ValidateAutoscaler(spec))
}

// CheckAttachment returns every fault of the spec on this cloud. With attach
// set it also demands what only the reinstall needs.
func (r *Rules) CheckAttachment(spec model.AttachmentSpec, attach bool) model.Faults {
	if r.Attachment.Validate == nil {
		return model.Faults{r.unsupported("attachment", "its driver attaches no servers")}
	}
	faults := spec.Validate().And(foreignIn(r, fields.Attachment, &spec.NodeSettings))
	return faults.And(r.Attachment.Validate(spec, attach)).And(r.refusedIn(new(spec.AsPool())))
}

func (r *Rules) unsupported(path model.Field, why string) model.Fault {
	return model.Fault{Path: string(path), Rule: fmt.Sprintf("not supported on %s: %s", r.Cloud, why)}
}

// refusedIn lists the fields that the spec sets and the cloud cannot honour.
func (r *Rules) refusedIn(spec *model.Spec) (faults model.Faults) {
	for i, d := range fields.Pool {
		faults = append(faults, refusedAmong(r, fields.Pool[i:i+1], spec, "")...)
		switch {
		case d.Path == model.FieldPublicIP && spec.Network.PublicIP != nil:
			faults = append(faults, refusedAmong(r, fields.PublicIP, spec.Network.PublicIP, "")...)
		case d.Path == model.FieldDataDisks:
			for i := range spec.DataDisks {
				faults = append(faults, refusedAmong(r, fields.DataDisk, &spec.DataDisks[i], fmt.Sprintf("[%d]", i))...)
			}
		}
	}
	return faults
}

func refusedAmong[T any](r *Rules, descriptors []fields.Descriptor[T], value *T, index string) (faults model.Faults) {
	for _, d := range descriptors {
		if !fields.Off(d.In(value)) && r.Refuses(d.Path) != "" {
			path := strings.Replace(string(d.Path), "[]", index, 1)
			faults = append(faults, r.unsupported(model.Field(path), r.Refuses(d.Path)))
		}
	}
	return faults
}

func foreignIn[T any](r *Rules, descriptors []fields.Descriptor[T], value *T) (faults model.Faults) {
	for _, d := range descriptors {
		if r.foreign(d.Path) && !fields.Unset(d.In(value)) {
			faults = append(faults, r.unsupported(d.Path, foreignBlock))
		}
	}
	return faults
}

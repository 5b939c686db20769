package autoscaler

import (
	"reflect"

	"github.com/nodepools/provider-nodepool/internal/engine/fields"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

// overlay returns the options of base, with those that top sets in their place.
func overlay(base, top model.AutoscalerOptions) model.AutoscalerOptions {
	for _, option := range fields.Autoscaler {
		if value := option.In(&top); !value.IsZero() {
			option.In(&base).Set(value)
		}
	}
	return base
}

// withRecent adds to a write the options that were lately written. The driver
// sends all others as they were read, and a read that lags would put their old values back.
func (f *Facts) withRecent(options model.AutoscalerOptions) model.AutoscalerOptions {
	recent := f.Traces[f.Spec.ClusterID].Options
	for _, option := range fields.Autoscaler {
		if wanted := option.In(&f.Spec.AutoscalerOptions); !wanted.IsZero() && !option.In(&recent).IsZero() {
			option.In(&recent).Set(wanted)
		}
	}
	return overlay(recent, options)
}

// wroteOtherwise reports whether an option of the spec was lately given another value, so that a read which matches the spec may be old.
func (f *Facts) wroteOtherwise() bool {
	return !reflect.DeepEqual(f.withRecent(model.AutoscalerOptions{}), f.Traces[f.Spec.ClusterID].Options)
}

package platform

import (
	"cmp"

	api "github.com/nodepools/provider-nodepool/apis/platform/v1alpha1"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

// unprotectAnnotation, set to true on a composed NodePool, lifts its protection. It is how the
// platform team retires one claim of a protected cluster. Tenants cannot write NodePools.
const unprotectAnnotation = api.Group + "/unprotect"

func mergeProtection(platform, claimed *bool, faults *model.Faults) *bool {
	if platform != nil && claimed != nil && *platform != *claimed {
		faults.Add("deletionProtection", setByPlatform)
	}
	return cmp.Or(platform, claimed)
}

// protected reports whether the provider would refuse to delete the placement's pool.
// Where the spec says nothing, the pool's own setting holds.
func (p *placement) protected() bool {
	switch {
	case p.observed == nil:
		return false
	case p.spec.DeletionProtection != nil:
		return *p.spec.DeletionProtection
	}
	return p.observed.Status.AtProvider.DeletionProtection
}

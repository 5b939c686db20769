package v1alpha1

import (
	"slices"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

// These rules are for manifests and cluster descriptions, which no CRD has checked.

// ConfigRefFaults checks a providerConfigRef.
func ConfigRefFaults(ref xpv2.ProviderConfigReference) model.Faults {
	var faults model.Faults
	if ref.Kind != ClusterProviderConfigKind && ref.Kind != ProviderConfigKind {
		faults.Add("providerConfigRef.kind", "must be %s or %s, not %.64q", ClusterProviderConfigKind, ProviderConfigKind, ref.Kind)
	}
	if ref.Name == "" {
		faults.Add("providerConfigRef.name", "is required")
	}
	return faults
}

// PolicyFaults refuses the management policies that Crossplane would refuse on every pass.
func PolicyFaults(policies xpv2.ManagementPolicies) model.Faults {
	if supported(policies) {
		return nil
	}
	return model.Faults{{
		Path: "managementPolicies",
		Rule: `must be ["*"], or Observe with any of Create, Update, Delete and LateInitialize; without Create, Delete goes only with Observe`,
	}}
}

// supported is Crossplane's own rule, whose package would slow every start of the CLI.
func supported(policies xpv2.ManagementPolicies) bool {
	only := func(allowed ...xpv2.ManagementAction) bool {
		return !slices.ContainsFunc(policies, func(p xpv2.ManagementAction) bool { return !slices.Contains(allowed, p) })
	}
	const observe, create, update = xpv2.ManagementActionObserve, xpv2.ManagementActionCreate, xpv2.ManagementActionUpdate
	const remove, late = xpv2.ManagementActionDelete, xpv2.ManagementActionLateInitialize
	if !slices.Contains(policies, observe) {
		return only(xpv2.ManagementActionAll)
	}
	return only(observe, remove) || only(observe, update, late) || slices.Contains(policies, create) && only(observe, create, update, remove, late)
}

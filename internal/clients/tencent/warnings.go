package tencent

import (
	"slices"

	"k8s.io/utils/ptr"

	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

// tencentResolvers answer for the internal hosts that a node is installed from.
var tencentResolvers = []string{"183.60.83.19", "183.60.82.98"}

func warnings(spec model.Spec) []string {
	if spec.Billing.Prepaid != nil && spec.Scaling.Autoscaling != nil {
		return []string{"the autoscaler never removes prepaid nodes, so this pool only grows"}
	}
	return nil
}

func nativeWarnings(spec model.Spec) []string {
	all, n := warnings(spec), spec.Tencent.Native
	if len(n.Nameservers) > 0 && !slices.ContainsFunc(n.Nameservers, func(s string) bool { return slices.Contains(tencentResolvers, s) }) {
		all = append(all, "tencent.native.nameservers replaces Tencent's resolvers, which installing a node relies on; list "+
			tencentResolvers[0]+" too, unless yours forward to it")
	}
	if ptr.Deref(n.AutoRepair, false) && n.HealthCheckPolicy == "" {
		all = append(all, "tencent.native.autoRepair repairs only what a health check policy names; set tencent.native.healthCheckPolicy")
	}
	return all
}

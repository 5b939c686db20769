package function

import (
	"fmt"
	"strings"
	"testing"

	"github.com/crossplane/function-sdk-go/logging"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/crossplane/function-sdk-go/resource"
)

// BenchmarkPlacements times a call for a claim whose pools already exist.
func BenchmarkPlacements(b *testing.B) {
	const description = `{"apiVersion": "apiextensions.crossplane.io/v1beta1", "kind": "EnvironmentConfig", "metadata": {"name": "c%[1]d"}, "data": {
		"providerConfigRef": {"kind": "ClusterProviderConfig", "name": "tencent"},
		"forProvider": {"clusterID": "cls-%08[1]d", "network": {"subnetIDs": ["subnet-1"], "securityGroupIDs": ["sg-1"]}, "login": {"keyPair": "skey-1"}}}}`
	const claim = `{"apiVersion": "platform.nodepool.crossplane.io/v1alpha1", "kind": "WorkerPool", "metadata": {"name": "web", "namespace": "default"},
		"spec": {"machine": {"cpu": 4, "memoryGiB": 8}, "scaling": {"replicas": 100}, "labels": {"team": "web"}, "placements": [%s]}}`
	for _, count := range []int{5, 50} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			req := &fnv1.RunFunctionRequest{
				Meta:              &fnv1.RequestMeta{Capabilities: []fnv1.Capability{fnv1.Capability_CAPABILITY_REQUIRED_RESOURCES}},
				RequiredResources: map[string]*fnv1.Resources{},
			}
			var placements []string
			for i := range count {
				placements = append(placements, fmt.Sprintf(`{"cluster": "c%d"}`, i))
				req.RequiredResources[fmt.Sprint("description-c", i)] = &fnv1.Resources{Items: []*fnv1.Resource{{Resource: resource.MustStructJSON(fmt.Sprintf(description, i))}}}
			}
			req.Observed = &fnv1.State{Composite: &fnv1.Resource{Resource: resource.MustStructJSON(fmt.Sprintf(claim, strings.Join(placements, ",")))}}
			function := New(logging.NewNopLogger())
			b.ReportAllocs()
			for b.Loop() {
				rsp, err := function.RunFunction(b.Context(), req)
				if req.Observed.Resources = rsp.GetDesired().GetResources(); err != nil || len(req.Observed.Resources) != count {
					b.Fatal(err, rsp.GetResults())
				}
			}
		})
	}
}

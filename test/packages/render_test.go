//go:build e2e

package packages

import (
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/nodepools/provider-nodepool/apis/v1alpha1"
	"github.com/nodepools/provider-nodepool/cluster/plane"
	"github.com/nodepools/provider-nodepool/cluster/tools"
	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

func TestRenderShowsTheExamplesPools(t *testing.T) {
	checkout := shell{dir: openTools(t).Checkout}
	serve := func(program string, args ...string) string {
		address, err := plane.FreeAddress()
		must(t, err)
		checkout.start(t, program, append(args, "--insecure", "--address="+address)...)
		return address
	}
	ours := serve(filepath.Join(checkout.dir, "bin", "function"), "--metrics-address=0")
	stock := serve(toolPath(t, tools.PatchAndTransform))

	type pool struct {
		Namespace, Cluster string
		Scaling            nodepool.Scaling
	}
	autoscaled := nodepool.Scaling{Autoscaling: &nodepool.Bounds{Min: 1, Max: 5}}
	cases := map[string]struct {
		composite, composition, function string
		want                             map[string]pool
	}{
		"Claim": {"render/xnodepool.yaml", "package/configuration/apis/nodepoolclaim", ours, map[string]pool{
			claimOnTKE: {"default", sim.TencentCluster, nodepool.Scaling{Replicas: new(4)}},
			claimOnCCE: {"default", sim.HuaweiCluster, nodepool.Scaling{Replicas: new(2)}},
		}},
		"WorkerPool": {"workerpool.yaml", "package/configuration/apis/workerpool", ours, map[string]pool{
			workerPoolOnTKE: {"default", sim.TencentCluster, autoscaled},
			workerPoolOnCCE: {"default", sim.HuaweiCluster, autoscaled},
		}},
		"PatchAndTransform": {"patch-and-transform/teampool.yaml", "examples/platform/patch-and-transform", stock, map[string]pool{
			teamPool: {"default", sim.TencentCluster, nodepool.Scaling{Replicas: new(2)}},
		}},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			out := checkout.run(t, toolPath(t, tools.CrossplaneCLI), "composition", "render",
				"examples/platform/"+tc.composite, tc.composition+"/composition.yaml", "examples/platform/render/functions.yaml",
				"--required-resources=examples/platform/clusters.yaml",
				"--crossplane-binary="+toolPath(t, tools.Crossplane),
				"--function-annotations=render.crossplane.io/runtime-development-target="+tc.function)
			got := map[string]pool{}
			for _, object := range parse(t, out) {
				if object.GetKind() != "NodePool" {
					continue
				}
				var p v1alpha1.NodePool
				must(t, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &p))
				got[p.Name] = pool{p.Namespace, p.Spec.ForProvider.ClusterID, p.Spec.ForProvider.Scaling}
			}
			if diff := cmp.Diff(tc.want, got); diff != "" {
				t.Errorf("rendered NodePools (-want +got):\n%s\n%s", diff, out)
			}
		})
	}
}

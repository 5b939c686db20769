package pools

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"sigs.k8s.io/yaml"

	"github.com/nodepools/provider-nodepool/apis/v1alpha1"
	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/internal/sim/simtest"
	"github.com/nodepools/provider-nodepool/internal/testcloud"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

func TestEachExampleTurnsReadyOnEachCloud(t *testing.T) {
	paths, err := filepath.Glob("*.yaml")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no examples: %v", err)
	}
	for _, path := range paths {
		if slices.Contains(onlyOnTKE, path) {
			continue
		}
		t.Run(path, func(t *testing.T) {
			testcloud.Each(t, func(t *testing.T, cloud testcloud.Cloud) {
				if plan := converge(t, path, cloud); !plan.Ready || plan.Status.Nodes.Ready == 0 {
					t.Errorf("not ready with %+v", plan.Status.Nodes)
				}
			})
		})
	}
}

var onlyOnTKE = []string{"native.yaml", "virtual.yaml"}

func TestEachTKEExampleTurnsReady(t *testing.T) {
	for _, path := range onlyOnTKE {
		t.Run(path, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				if plan := converge(t, path, testcloud.Tencent); !plan.Ready {
					t.Errorf("not ready with %+v", plan.Status.Nodes)
				}
			})
		})
	}
}

func converge(t *testing.T, path string, cloud testcloud.Cloud) nodepool.Plan {
	t.Helper()
	pool := poolFor(t, path, cloud)
	client := nodepool.NewClient(cloud.Driver(t, simtest.New(t, sim.Options{})), nodepool.Options{})
	plan, err := client.Converge(t.Context(), nodepool.Request{
		Owner: nodepool.Owner{Namespace: pool.Namespace, Name: pool.Name}, Spec: pool.Spec.ForProvider,
	}, nil)
	if err != nil || plan.State != nodepool.StateUpToDate {
		t.Fatalf("got %s: %v", plan.State, err)
	}
	return plan
}

func poolFor(t *testing.T, path string, cloud testcloud.Cloud) *v1alpha1.NodePool {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for document := range strings.SplitSeq(string(text), "---\n") {
		pool := &v1alpha1.NodePool{}
		if err := yaml.UnmarshalStrict([]byte(document), pool); err != nil {
			t.Fatal(err)
		}
		if strings.EqualFold(v1alpha1.ConfigRef(pool).Name, string(cloud.Name)) {
			return pool
		}
	}
	t.Fatalf("no pool for %s", cloud.Name)
	return nil
}

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/nodepools/provider-nodepool/apis/v1alpha1"
	"github.com/nodepools/provider-nodepool/cluster/plane"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

// demoClaim takes a name, a cluster, a size and labels.
const demoClaim = `apiVersion: platform.nodepool.crossplane.io/v1alpha1
kind: NodePoolClaim
metadata: {name: %s, namespace: ` + tenant + `}
spec:
  cluster: %s
  machine: {cpu: 4, memoryGiB: 8}
  scaling: {replicas: %d}
  labels: %s`

var (
	clusterByClaim = map[string]string{"web-1": "tke", "web-2": "cce"}
	platformAPI    = schema.GroupVersion{Group: "platform.nodepool.crossplane.io", Version: "v1alpha1"}
	claims         = platformAPI.WithResource("nodepoolclaims")
)

type demoCommand struct{}

func (demoCommand) Run(ctx context.Context, dir runDir) error {
	if err := plane.BuildTools(ctx); err != nil {
		return err
	}
	// A folder of its own lets the demo run beside `up`, or another demo.
	parent := filepath.Dir(string(dir))
	if err := os.MkdirAll(parent, 0o755); err != nil {
		return err
	}
	logs, err := os.MkdirTemp(parent, "demo-")
	if err != nil {
		return err
	}
	switch err := runDemo(ctx, logs); {
	case ctx.Err() != nil:
		return errors.Join(errors.New("interrupted; everything has been stopped"), os.RemoveAll(logs))
	case err != nil:
		return fmt.Errorf("%w\nEverything has been stopped. The logs are in %s", err, logs)
	}
	fmt.Println("\nDone, and everything has been stopped. To try it yourself with kubectl, run `make up`.")
	return os.RemoveAll(logs)
}

// A demo walks two claims through their life.
type demo struct {
	*plane.Stack
	// traffic is the part of the simulator's log that has not been shown.
	traffic io.Reader
}

func runDemo(ctx context.Context, dir string) error {
	fmt.Println("\n1. Starting Kubernetes, Crossplane, the provider and a simulator of both clouds.")
	fmt.Println("   All run as local processes. No real cloud is called.")
	stack, simulator, err := startStack(ctx, dir)
	if err != nil {
		return err
	}
	defer stack.Stop()
	if err := v1alpha1.AddToScheme(stack.Client.Scheme()); err != nil {
		return err
	}
	traffic, err := os.Open(simulator.TrafficFile)
	if err != nil {
		return err
	}
	defer traffic.Close()

	d := demo{stack, traffic}
	for _, step := range []func(context.Context) error{d.create, d.edit, d.remove} {
		began := time.Now()
		if err := step(ctx); err != nil {
			return err
		}
		if err := d.showWrites(time.Since(began)); err != nil {
			return err
		}
	}
	return nil
}

func (d demo) create(ctx context.Context) error {
	const size, labels = 2, "{team: web}"
	fmt.Println("\n2. Applying this claim for Tencent TKE, and again as web-2 with `cluster: cce` for Huawei CCE.")
	fmt.Println("   It holds no cloud id: examples/platform/clusters.yaml describes both clusters.")
	claim := fmt.Sprintf(demoClaim, "web-1", "tke", size, labels)
	fmt.Println("\n     " + strings.ReplaceAll(claim, "\n", "\n     "))
	if err := d.converge(ctx, size, labels); err != nil {
		return err
	}
	if err := d.get(ctx, v1alpha1.GroupVersion.WithResource("nodepools")); err != nil {
		return err
	}
	return d.showMachines(ctx)
}

func (d demo) edit(ctx context.Context) error {
	const size, labels = 4, "{team: web, tier: front}"
	fmt.Printf("\n3. Editing both claims: `replicas: %d` and `labels: %s`.\n", size, labels)
	return d.converge(ctx, size, labels)
}

func (d demo) remove(ctx context.Context) error {
	fmt.Println("\n4. Deleting both claims, and waiting until the clouds no longer list their pools.")
	claim := &unstructured.Unstructured{}
	claim.SetGroupVersionKind(platformAPI.WithKind("NodePoolClaim"))
	if err := d.Client.DeleteAllOf(ctx, claim, client.InNamespace(tenant)); err != nil {
		return err
	}
	return d.Await(ctx, "the pools to be deleted", func(ctx context.Context) error {
		pools, err := d.pools(ctx)
		if err == nil && len(pools) > 0 {
			return fmt.Errorf("%s is left", pools[0].Name)
		}
		return err
	})
}

// converge applies the claims and shows them once they are fulfilled.
func (d demo) converge(ctx context.Context, size int, labels string) error {
	for name, cluster := range clusterByClaim {
		if err := d.Apply(ctx, fmt.Sprintf(demoClaim, name, cluster, size, labels)); err != nil {
			return err
		}
	}
	if err := d.Await(ctx, "the pools", func(ctx context.Context) error { return d.checkPools(ctx, size) }); err != nil {
		return err
	}
	if err := d.Await(ctx, "the claims", func(ctx context.Context) error { return d.checkClaims(ctx, size) }); err != nil {
		return err
	}
	return d.get(ctx, claims)
}

func (d demo) pools(ctx context.Context) ([]v1alpha1.NodePool, error) {
	var list v1alpha1.NodePoolList
	err := d.Client.List(ctx, &list, client.InNamespace(tenant))
	return list.Items, err
}

func (d demo) checkPools(ctx context.Context, size int) error {
	pools, err := d.pools(ctx)
	if err != nil {
		return err
	}
	if len(pools) != len(clusterByClaim) {
		return fmt.Errorf("there are %d", len(pools))
	}
	for _, pool := range pools {
		upToDate := nodepool.State(pool.GetCondition(v1alpha1.TypeUpToDate).Reason) == nodepool.StateUpToDate
		if ready := pool.Status.AtProvider.Nodes.Ready; ready != size || !upToDate {
			return fmt.Errorf("%s has %d of %d nodes, and the conditions %+v", pool.Name, ready, size, pool.Status.Conditions)
		}
	}
	return nil
}

// checkClaims goes by the table, so that what is shown is what was waited for.
func (d demo) checkClaims(ctx context.Context, size int) error {
	table, err := d.Table(ctx, claims, tenant)
	if err != nil {
		return err
	}
	want := map[string]string{"READY": "True", "READY-NODES": fmt.Sprint(size), "STATUS": "Available"}
	for _, row := range table[1:] {
		for i, heading := range table[0] {
			if value, ok := want[heading]; ok && row[i] != value {
				return fmt.Errorf("%s of %s is %q", heading, row[0], row[i])
			}
		}
	}
	return nil
}

func (d demo) get(ctx context.Context, resource schema.GroupVersionResource) error {
	table, err := d.Table(ctx, resource, tenant)
	if err != nil {
		return err
	}
	// Without these columns the table fits a narrow terminal.
	for _, heading := range []string{"CONNECTION-SECRET", "AGE"} {
		if column := slices.Index(table[0], heading); column >= 0 {
			for i, row := range table {
				table[i] = slices.Delete(row, column, column+1)
			}
		}
	}
	return show("kubectl get "+resource.Resource+" -n "+tenant, table)
}

func (d demo) showMachines(ctx context.Context) error {
	pools, err := d.pools(ctx)
	if err != nil {
		return err
	}
	var table [][]string
	for _, pool := range pools {
		live := pool.Status.AtProvider
		table = append(table, []string{string(live.Cloud), strings.Join(live.InstanceTypes, ", ")})
	}
	return show("Each cloud's catalog turned 4 CPUs and 8 GiB into:", table)
}

// showWrites lists the calls that have changed the clouds since it last ran.
func (d demo) showWrites(took time.Duration) error {
	writes := map[string][]string{}
	for log := json.NewDecoder(d.traffic); log.More(); {
		var call struct {
			Cloud   string `json:"cloud"`
			Action  string `json:"action"`
			Applied bool   `json:"applied"`
		}
		if err := log.Decode(&call); err != nil {
			return fmt.Errorf("read the simulator's log: %w", err)
		}
		if call.Applied {
			writes[call.Cloud] = append(writes[call.Cloud], call.Action)
		}
	}
	var table [][]string
	for _, cloud := range []string{"Tencent", "Huawei"} {
		table = append(table, []string{cloud, strings.Join(writes[strings.ToLower(cloud)], ", ")})
	}
	return show(fmt.Sprintf("That took %.1f s, and these writes to the clouds:", took.Seconds()), table)
}

func show(title string, table [][]string) error {
	fmt.Printf("\n   %s\n", title)
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, row := range table {
		if _, err := fmt.Fprintln(out, "     "+strings.Join(row, "\t")); err != nil {
			return err
		}
	}
	return out.Flush()
}

package nodepool_test

import (
	"context"
	"fmt"
	"log"

	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
	"github.com/nodepools/provider-nodepool/pkg/tencent"
)

// Create a pool, preview an edit, and delete the pool.
func Example() {
	driver, err := tencent.NewDriver(nodepool.Account{
		Region:      "ap-guangzhou",
		Credentials: nodepool.Credentials{AccessKeyID: "demo", SecretAccessKey: "demo-secret"},
		// Leave these two out to reach the real cloud. To try a program of
		// your own, run cloudsim and give only its address.
		Endpoint:  "http://127.0.0.1:8443",
		Transport: sim.New(sim.Options{}),
	})
	if err != nil {
		log.Fatal(err)
	}
	client := nodepool.NewClient(driver, nodepool.Options{})
	ctx := context.Background()

	req := nodepool.Request{
		Owner: nodepool.Owner{Namespace: "team-a", Name: "web"},
		Spec: nodepool.Spec{
			ClusterID: "cls-00000001",
			Machine:   nodepool.Machine{InstanceTypes: []string{"S5.LARGE8"}},
			Scaling:   nodepool.Scaling{Replicas: new(2)},
			Network:   nodepool.Network{SubnetIDs: []string{"subnet-00000001"}, SecurityGroupIDs: []string{"sg-00000001"}},
			Login:     nodepool.Login{KeyPair: "skey-00000001"},
		},
	}
	plan, err := client.Converge(ctx, req, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(plan.Status.Name, "has", plan.Status.Nodes.Ready, "ready nodes")

	req.Spec.Labels = nodepool.Labels{"team": "web"}
	if plan, err = client.Plan(ctx, req); err != nil {
		log.Fatal(err)
	}
	for _, change := range plan.Changes {
		fmt.Println(change.Field, change.To, "reaches", change.Reach)
	}

	req.Intent = nodepool.Remove
	if plan, err = client.Converge(ctx, req, nil); err != nil {
		log.Fatal(err)
	}
	fmt.Println(plan.State)
	// Output:
	// web has 2 ready nodes
	// labels {"team":"web"} reaches RunningNodes
	// Absent
}

// Consumer is a program in another module. It creates a pool on each cloud of
// the simulator whose URL it is given.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/nodepools/provider-nodepool/pkg/huawei"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
	"github.com/nodepools/provider-nodepool/pkg/tencent"
)

func main() {
	if len(os.Args) != 2 || os.Args[1] == "" {
		log.Fatal("usage: consumer SIMULATOR-URL")
	}
	create(tencent.NewDriver, "ap-guangzhou", nodepool.Spec{
		ClusterID: "cls-00000001",
		Network:   nodepool.Network{SubnetIDs: []string{"subnet-00000001"}, SecurityGroupIDs: []string{"sg-00000001"}},
		Login:     nodepool.Login{KeyPair: "skey-00000001"},
	})
	create(huawei.NewDriver, "cn-north-4", nodepool.Spec{
		ClusterID: "11111111-1111-4111-8111-111111111111",
		Network:   nodepool.Network{SubnetIDs: []string{"22222222-2222-4222-8222-222222222222"}},
		Login:     nodepool.Login{KeyPair: "kp"},
	})
}

func create(newDriver func(nodepool.Account) (nodepool.Driver, error), region string, spec nodepool.Spec) {
	driver, err := newDriver(nodepool.Account{
		Region:      region,
		Endpoint:    os.Args[1],
		Credentials: nodepool.Credentials{AccessKeyID: "demo", SecretAccessKey: "demo-secret"},
	})
	if err != nil {
		log.Fatal(err)
	}
	spec.Machine = nodepool.Machine{CPU: new(4), MemoryGiB: new(8)}
	spec.Scaling = nodepool.Scaling{Replicas: new(2)}
	request := nodepool.Request{Owner: nodepool.Owner{Namespace: "team-a", Name: "web"}, Spec: spec}

	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	plan, err := nodepool.NewClient(driver, nodepool.Options{}).Converge(ctx, request, nil)
	cancel()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s: %s has %d ready nodes\n", region, plan.Status.Name, plan.Status.Nodes.Ready)
}

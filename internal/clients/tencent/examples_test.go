package tencent

import (
	"bytes"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/nodepools/provider-nodepool/internal/optional"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
)

// TestVendorExamples decodes the example replies of Tencent's API definitions.
func TestVendorExamples(t *testing.T) {
	dir := os.Getenv("NODEPOOL_CONTRACTS_DIR")
	if dir == "" {
		t.Skip("NODEPOOL_CONTRACTS_DIR is not set")
	}
	lines, err := os.ReadFile(filepath.Join(dir, "tencent-examples.jsonl"))
	must(t, err)
	var (
		pools    poolsReply
		groups   groupsReply
		launches launchesReply
		machines machinesReply
	)
	into := map[action]reply{
		tke.action("CreateClusterNodePool"):                 &createPoolReply{},
		tke.action("DescribeClusterNodePools"):              &pools,
		tke.action("DescribeClusters"):                      &clustersReply{},
		tke.action("CreateClusterVirtualNodePool"):          &createPoolReply{},
		tke.action("AddExistedInstances"):                   &perServerReply{},
		tke.action("DescribeClusterVirtualNode"):            &virtualNodesReply{},
		tagging.action("TagResources"):                      &tagReply{},
		tagging.action("UnTagResources"):                    &tagReply{},
		tke2022.action("CreateNodePool"):                    &createPoolReply{},
		tke2022.action("DescribeNodePools"):                 &typedPoolsReply{},
		describeMachines:                                    &machines,
		as.action("DescribeAutoScalingGroups"):              &groups,
		as.action("DescribeLaunchConfigurations"):           &launches,
		as.action("DescribeAutoScalingInstances"):           &groupInstancesReply{},
		as.action("DescribeAutoScalingGroupLastActivities"): &activitiesReply{},
		cvm.action("DescribeZoneInstanceConfigInfos"):       &catalogReply{},
		cbs.action("DescribeDiskConfigQuota"):               &diskConfigsReply{},
		tke.action("DescribeOSImages"):                      &imagesReply{},
		vpc.action("DescribeSubnets"):                       &subnetsReply{},
		sts.action("AssumeRole"):                            &assumeRoleReply{},
		sts.action("AssumeRoleWithWebIdentity"):             &assumeRoleReply{},
	}
	for a, reply := range into {
		found := false
		for line := range bytes.Lines(lines) {
			var example struct {
				Version, Action string
				Response        json.RawMessage
			}
			must(t, json.Unmarshal(line, &example))
			if example.Action == a.name && example.Version == a.service.version {
				found = true
				if err := (&exchange{status: http.StatusOK, body: example.Response}).decode(reply, nil); err != nil {
					t.Errorf("%s: %v", a.name, err)
				}
			}
		}
		if !found {
			t.Errorf("no example of %s", a.name)
		}
	}

	for _, m := range machines.InstanceSet.items {
		if m.created().IsZero() || m.state() != driver.NodeRunning {
			t.Errorf("machine %s reads as created at %v and in state %d", m.Name, m.created(), m.state())
		}
	}

	pool := parts{optional.First(pools.NodePoolSet.items), optional.First(groups.AutoScalingGroupSet.items), optional.First(launches.LaunchConfigurationSet.items)}.pool("cls-1")
	must(t, Rules().Check(pool.Spec, false).Err())
	same(t, "normalized", pool.Spec, normalize(pool.Spec, &pool.Spec))
	same(t, "script", "#!/bin/sh\ntouch /tmp/after", pool.Spec.Scripts.PostInstall)
}

package replies

import (
	"errors"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/internal/testcloud"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

func TestAnOddPoolBlocksNoOther(t *testing.T) {
	tke, cce := testcloud.Tencent, testcloud.Huawei
	for name, tc := range map[string]struct {
		cloud             testcloud.Cloud
		spec              nodepool.Spec
		operation, member string
		kind              sim.FaultKind
	}{
		"RegularLabels": {tke, tke.Spec(), tke.ListCall, "Response.NodePoolSet[].Labels", sim.DropMember},
		"RegularBounds": {tke, tke.Spec(), tke.ListCall, "Response.NodePoolSet[].MaxNodesNum", sim.RetypeMember},
		"NativeType":    {tke, testcloud.NativeSpec(), "DescribeNodePools", "Response.NodePools[].Type", sim.NewMemberValue},
		"NativeCount":   {tke, testcloud.NativeSpec(), "DescribeNodePools", "Response.NodePools[].Native.Replicas", sim.NullMember},
		"VirtualLabels": {tke, testcloud.VirtualSpec(), "DescribeNodePools", "Response.NodePools[].Labels", sim.RetypeMember},
		"CCELabels":     {cce, cce.Spec(), cce.ListCall, "items[].spec.nodeTemplate.k8sTags", sim.RetypeMember},
		"CCETemplate":   {cce, cce.Spec(), cce.ListCall, "items[].spec.nodeTemplate", sim.DropMember},
		"CCECount":      {cce, cce.Spec(), cce.ListCall, "items[].spec.initialNodeCount", sim.RetypeMember},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r := newRun(t, tc.cloud, nil)
				odd := nodepool.Request{Owner: nodepool.Owner{Namespace: "team", Name: "odd"}, Spec: tc.spec}
				made, err := r.client.Converge(t.Context(), odd, nil)
				if err != nil {
					t.Fatal(err)
				}
				r.distort(distortion{operation: tc.operation, fault: sim.Fault{Kind: tc.kind, Member: tc.member, Row: made.Status.ID}})

				r.req.Spec = tc.cloud.Spec()
				if _, err := r.client.Converge(t.Context(), r.req, nil); err != nil {
					t.Errorf("another owner: %v", err)
				}
				exported, err := r.client.Export(t.Context(), tc.cloud.ClusterID)
				if len(exported) != 1 || exported[0].Spec.Name != "web" || !errors.Is(err, nodepool.ErrBusy) || !strings.Contains(err.Error(), made.Status.ID) {
					t.Errorf("Export = %d pools, %v; want the other pool, and an error that names the odd one", len(exported), err)
				}

				r.sim.ResetCalls()
				plan, err := r.client.Apply(t.Context(), odd)
				why := errors.Is(err, nodepool.ErrBusy) && strings.Contains(err.Error(), "labels")
				if shortage := plan.Status.Shortage; shortage != nil {
					why = strings.Contains(shortage.Message, tc.member[strings.LastIndex(tc.member, ".")+1:])
				}
				if !why || plan.Ready || len(r.sim.Writes()) > 0 {
					t.Errorf("its owner: ready=%t, %d writes, %+v, %v; want only a reason", plan.Ready, len(r.sim.Writes()), plan.Status.Shortage, err)
				}
			})
		})
	}
}

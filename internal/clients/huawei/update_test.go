package huawei

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/nodepools/provider-nodepool/pkg/nodepool"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
)

// updateBody is what every update of a plain livePool sends, with members laid over its spec.
func updateBody(t *testing.T, members string) string {
	t.Helper()
	return merge(t, `{"metadata":{"name":"web"},"spec":{"ignoreInitialNodeCount":true,"initialNodeCount":2,
		"autoscaling":{"enable":false,"minNodeCount":0,"maxNodeCount":0,"scaleDownCooldownTime":0,"priority":0},
		"labelPolicyOnExistingNodes":"refresh","taintPolicyOnExistingNodes":"refresh","userTagsPolicyOnExistingNodes":"ignore",
		"nodeTemplate":{"os":"EulerOS 2.9","k8sTags":{},"taints":[],"userTags":[]}}}`, `{"spec":{`+members+`}}`)
}

func edited(t *testing.T, pool driver.Pool, members, changed string) driver.Update {
	t.Helper()
	live, err := json.Marshal(pool.Spec)
	check(t, err)
	u := driver.Update{Pool: pool, Target: decode[nodepool.Spec](t, merge(t, string(live), "{"+members+"}"))}
	for field := range strings.FieldsSeq(changed) {
		u.Changed = append(u.Changed, nodepool.Field(field))
	}
	return u
}

const (
	autoscalingOn = `"autoscaling":{"enable":true,"minNodeCount":1,"maxNodeCount":9,"priority":1}`
	// c7Group is the group that the types s6 and c7 yield in az1.
	c7Group = `{"metadata":{"name":"auto-fd0481c5b33b","uid":"u1"},"spec":{"flavor":"c7","az":"az1","capacityReservationSpecification":{"preference":"none"},
		"autoscaling":{"enable":true,"extensionPriority":0,"maxNodeCount":9}}}`
	twoTypes = autoscalingOn + `,"extensionScaleGroups":[` + c7Group + `]`
)

func groupCounts(first, second string) string {
	return `"scaleGroupStatuses":[{"name":"default",` + first + `},{"name":"auto-fd0481c5b33b",` + second + `}]`
}

func holding(count string) string {
	return `"desiredNodeCount":` + count + `,"existingNodeCount":{"total":` + count + `}`
}

func TestUpdateRequest(t *testing.T) {
	const taint = `"taints":[{"key":"k","value":"v","effect":"NoSchedule"}]`
	for name, tc := range map[string]struct {
		live                livePool
		edit, changed, want string
		coming              *nodepool.Bounds
	}{
		"MarksKeepEverythingElse": {
			live: livePool{
				template: taint + `,"userTags":[{"key":"a","value":"b"},{"key":"CCE-Cluster-ID","value":"c1"}],"waitPostInstallFinish":true,
					"k8sTags":{"cce.cloud.com/cce-nodepool":"web","nodepool.crossplane.io/protected":"true","nodepool.crossplane.io/kubelet":"BRMP"}`,
				spec: `"repairPolicy":{"enable":true},"autoscaling":{"enable":true,"maxNodeCount":4,"scaleDownUnneededTime":7,"scaleDownUtilizationThreshold":0.3}`,
			},
			edit: `"labels":{"nodepool.crossplane.io/owner":"h-1"}`, changed: "marks",
			want: `"repairPolicy":{"enable":true},"autoscaling":{"enable":true,"maxNodeCount":4,"scaleDownUnneededTime":7,"scaleDownUtilizationThreshold":0.3},
				"nodeTemplate":{` + taint + `,"userTags":[{"key":"a","value":"b"}],"waitPostInstallFinish":true,
				"k8sTags":{"cce.cloud.com/cce-nodepool":"web","nodepool.crossplane.io/owner":"h-1","nodepool.crossplane.io/protected":"true","nodepool.crossplane.io/kubelet":"BRMP"}}`,
		},
		"ClearLists": {
			live: livePool{template: taint + `,"k8sTags":{"a":"b","nodepool.crossplane.io/protected":"true"},"userTags":[{"key":"a","value":"b"}],
				"initializedConditions":["NodeInitial"],"dataVolumes":[{"size":100,"volumetype":"SSD"}]`, spec: `"nodeManagement":{"serverGroupReference":"g"}`},
			edit:    `"labels":null,"taints":null,"tags":null,"cordonOnJoin":null,"dataDisks":null,"deletionProtection":false,"huawei":{"serverGroupID":""}`,
			changed: "labels taints tags cordonOnJoin dataDisks deletionProtection huawei.serverGroupID",
			want:    `"nodeManagementUpdate":{"serverGroupReference":""},"nodeTemplate":{"initializedConditions":[],"dataVolumesUpdate":[],"storage":` + sharedLayout + `}`,
		},
		"ClearExtendParams": {
			live: livePool{template: `"extendParam":{"alpha.cce/preInstall":"bHM=","alpha.cce/postInstall":"bHM=","alpha.cce/NodeImageID":"i","agency_name":"a","enabledCESMonitoring":true,"maxPods":110}`},
			edit: `"scripts":{"preInstall":""},"nodeRole":"","imageID":"","os":"Ubuntu 22.04"`, changed: "os scripts.preInstall nodeRole",
			want: `"nodeTemplate":{"os":"Ubuntu 22.04","extendParam":{"alpha.cce/preInstall":"IyBubyBzY3JpcHQK","alpha.cce/postInstall":"bHM=","alpha.cce/NodeImageID":"","agency_name":"","enabledCESMonitoring":true}}`,
		},
		"ImageKeepsTheOS": {edit: `"os":"","imageID":"i"`, changed: "imageID", want: `"nodeTemplate":{"extendParam":{"alpha.cce/NodeImageID":"i"}}`},
		"Network": {
			live:    livePool{template: `"nodeNicSpec":{"primaryNic":{"subnetId":"n1","subnetList":["n1","n2"]}}`},
			edit:    `"network":{"subnetIDs":["n2"],"securityGroupIDs":["g"],"publicIP":{"bandwidthMbps":5,"chargeBy":"Traffic","type":"5_bgp"}}`,
			changed: "network.subnetIDs network.securityGroupIDs network.publicIP",
			want: `"customSecurityGroups":["g"],"nodeTemplate":{"nodeNicSpecUpdate":{"primaryNic":{"subnetId":"n2","subnetList":["n2"]}},
				"publicIP":{"iptype":"5_bgp","bandwidth":{"chargemode":"traffic","size":5,"sharetype":"PER"}}}`,
		},
		"RootVolumeKeepsItsParameters": {
			live: livePool{template: `"rootVolume":{"extendParam":{"resourceType":3}}`}, edit: `"systemDisk":{"sizeGiB":80}`, changed: "systemDisk.sizeGiB",
			want: `"nodeTemplate":{"rootVolumeUpdate":{"size":80,"volumetype":"SSD","extendParam":{"resourceType":3}}}`,
		},
		"RuntimeKeepsItsClass": {
			live: livePool{template: `"runtime":{"name":"docker","runtimeClass":"runc"}`},
			edit: `"runtime":{"name":"containerd"},"huawei":{"enterpriseProjectID":"e"}`, changed: "runtime.name huawei.enterpriseProjectID",
			want: `"nodeTemplate":{"runtime":{"name":"containerd","runtimeClass":"runc"},"serverEnterpriseProjectID":"e"}`,
		},
		"PasswordToKeyPair": {
			live: livePool{template: `"login":{"sshKey":""}`}, edit: `"login":{"keyPair":"kp2"}`, changed: "login.keyPair",
			want: `"nodeTemplate":{"login":{"sshKey":"kp2","removeUserPassword":true}}`,
		},
		"PriorityMovesGroupsAndKeepsTheirUIDs": {
			live: livePool{spec: twoTypes}, edit: `"huawei":{"priority":5}`, changed: "huawei.priority",
			want: strings.NewReplacer(`"priority":1`, `"priority":5`, `"extensionPriority":0`, `"extensionPriority":4`).Replace(twoTypes),
		},
		"EmptyGroupIsRemoved": {
			live: livePool{spec: twoTypes, status: groupCounts(holding("2"), holding("0"))},
			edit: `"machine":{"instanceTypes":["s6"]}`, changed: "machine.instanceTypes",
			want: autoscalingOn + `,"extensionScaleGroups":[]`,
		},
		"CooldownTurnsAutoscalingOnAroundTheCount": {
			edit: `"huawei":{"scaleDownCooldownMinutes":5}`, changed: "huawei.scaleDownCooldownMinutes", coming: &nodepool.Bounds{Min: 4, Max: 6},
			want: `"autoscaling":{"enable":true,"minNodeCount":2,"maxNodeCount":6,"scaleDownCooldownTime":5}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			d, cloud, pool := tc.live.open(t)
			u := edited(t, pool, tc.edit, tc.changed)
			u.Autoscaling = tc.coming
			carried, err := d.Update(t.Context(), u)
			check(t, err)
			equal(t, "carried", carried, u.Changed)
			equal(t, "calls", cloud.lines(), []string{"PUT /nodepools/p1"})
			equalJSON(t, cloud.sent[0].body, updateBody(t, tc.want))
		})
	}
}

func TestGroupThatMayHoldNodesIsNeverDropped(t *testing.T) {
	for name, status := range map[string]string{
		"HasNodes":    groupCounts(holding("1"), holding("1")),
		"AwaitsNodes": groupCounts(holding("0"), `"upcomingNodeCount":{"total":1}`),
		"Unreported":  `"currentNode":2`,
	} {
		t.Run(name, func(t *testing.T) {
			d, cloud, pool := livePool{spec: twoTypes, status: status}.open(t)
			const edit = `"machine":{"instanceTypes":["s6"]},"tags":{"a":"b"}`
			carried, err := d.Update(t.Context(), edited(t, pool, edit, "machine.instanceTypes tags"))
			check(t, err)
			equal(t, "carried", carried, []nodepool.Field{"tags"})
			count := fmt.Sprintf(`,"initialNodeCount":%d`, pool.Status.Nodes.Desired)
			equalJSON(t, cloud.sent[0].body, updateBody(t, autoscalingOn+count+`,"nodeTemplate":{"userTags":[{"key":"a","value":"b"}]}`))
			if _, err := d.Update(t.Context(), edited(t, pool, edit, "machine.instanceTypes")); !errors.Is(err, nodepool.ErrRejected) || len(cloud.sent) != 1 {
				t.Errorf("got %v and calls %v, want a refusal without a call", err, cloud.lines()[1:])
			}
		})
	}
}

func nodeJSON(id, pool, phase, minute string) string {
	return `{"metadata":{"name":"name-` + id + `","uid":"` + id + `","creationTimestamp":"2020-02-02 07:` + minute + `:24.005 +0000 UTC",
		"annotations":{"kubernetes.io/node-pool.id":"` + pool + `"}},"status":{"phase":"` + phase + `"}}`
}

func nodeList(nodes ...string) reply {
	return reply{body: `{"items":[` + strings.Join(nodes, ",") + `]}`}
}

func TestScale(t *testing.T) {
	count := func(n, groups string) string {
		options := `"scalableChecking":"async"`
		if strings.Contains(groups, ",") {
			options += `,"scalePolicy":"AZBalance"`
		}
		return `{"kind":"NodePool","apiVersion":"v3","spec":{"desiredNodeCount":` + n + `,"scaleGroups":[` + groups + `],"options":{` + options + `}}}`
	}
	within := func(desired, low, high int) driver.Size {
		return driver.Size{Desired: desired, Autoscaling: &nodepool.Bounds{Min: low, Max: high}}
	}
	const put, scale, list = "PUT /nodepools/p1", "POST /nodepools/p1/operation/scale", "GET /nodes?errorStatus=true"
	spread := livePool{spec: twoTypes, status: groupCounts(holding("2"), holding("1"))}
	older, newer := nodeJSON("old", "p1", "Active", "10"), nodeJSON("new", "p1", "Active", "30")
	for name, tc := range map[string]struct {
		live  livePool
		size  driver.Size
		reply reply
		calls []string
		body  string
		err   error
	}{
		"NothingToDo": {size: driver.Size{Desired: 2}},
		"ToZero":      {size: driver.Size{}, calls: []string{scale}, body: count("0", `"default"`)},
		"AlreadyThere": {
			size: driver.Size{Desired: 3}, calls: []string{scale},
			reply: reply{status: 400, body: `{"error_code":"CCE_CM.0004","message":"No scale task needed with desired node count 3"}`},
		},
		"BoundsKeepTheCount":      {size: within(2, 1, 12), calls: []string{put}, body: updateBody(t, `"autoscaling":{"enable":true,"minNodeCount":1,"maxNodeCount":12}`)},
		"MinimumFirstUp":          {live: livePool{spec: autoscalingOn}, size: within(10, 10, 15), calls: []string{put}},
		"CountFirstDown":          {live: livePool{spec: autoscalingOn}, size: within(1, 0, 1), calls: []string{scale}, body: count("1", `"default"`)},
		"AutoscalerOffFirst":      {live: livePool{spec: autoscalingOn}, size: driver.Size{Desired: 5}, calls: []string{put}, body: updateBody(t, `"autoscaling":{"priority":1}`)},
		"GroupsFollowTheMax":      {live: spread, size: within(3, 1, 4), calls: []string{put}, body: updateBody(t, `"initialNodeCount":3,`+strings.ReplaceAll(twoTypes, `"maxNodeCount":9`, `"maxNodeCount":4`))},
		"OutNamesEveryGroupInUse": {live: spread, size: within(5, 1, 9), calls: []string{scale}, body: count("5", `"auto-fd0481c5b33b","default"`)},
		"OutSparesAnUnusedDefault": {
			live: livePool{spec: twoTypes, status: groupCounts(holding("0"), holding("1"))}, size: within(2, 1, 9), calls: []string{scale}, body: count("2", `"auto-fd0481c5b33b"`),
		},
		"OutWithoutADefaultGroup": {
			live: livePool{template: `"flavor":"","az":""`, spec: twoTypes, status: `"scaleGroupStatuses":[{"name":"auto-fd0481c5b33b"}]`},
			size: within(1, 1, 9), calls: []string{scale}, body: count("1", `"auto-fd0481c5b33b"`),
		},
		"InNamesTheOnlyGroupInUse": {
			live: livePool{spec: twoTypes, status: groupCounts(holding("0"), holding("3"))}, size: within(1, 0, 1), calls: []string{scale}, body: count("1", `"auto-fd0481c5b33b"`),
		},
		"InDropsUnmetDemandFirst": {
			live: livePool{spec: twoTypes, status: groupCounts(holding("2"), `"desiredNodeCount":3`)}, size: within(1, 0, 1), calls: []string{scale}, body: count("2", `"auto-fd0481c5b33b"`),
		},
		"InDeletesTheNewest": {
			live: spread, size: within(1, 0, 1), calls: []string{list, "DELETE /nodes/new"},
			reply: nodeList(older, newer, nodeJSON("mid", "p1", "Active", "20"), nodeJSON("stranger", "p2", "Error", "40")),
		},
		"InDeletesAFailedNodeFirst": {live: spread, size: within(1, 0, 1), calls: []string{list, "DELETE /nodes/bad"}, reply: nodeList(older, newer, nodeJSON("bad", "p1", "Error", "20"))},
		"InWaitsForAStaleTarget":    {live: spread, size: within(2, 0, 2), calls: []string{list}, reply: nodeList(older, newer, nodeJSON("mid", "p1", "Deleting", "20")), err: nodepool.ErrBusy},
		"InSparesProtectedNodes": {
			live: livePool{spec: twoTypes, status: groupCounts(holding("2")+`,"scaleDownDisabledNodeCount":1`, holding("1"))}, size: within(1, 0, 1), err: nodepool.ErrRejected,
		},
	} {
		t.Run(name, func(t *testing.T) {
			d, cloud, pool := tc.live.open(t, tc.reply)
			if err := d.Scale(t.Context(), pool, tc.size); !errors.Is(err, tc.err) {
				t.Errorf("got %v, want %v", err, tc.err)
			}
			equal(t, "calls", cloud.lines(), tc.calls)
			if tc.body != "" {
				equalJSON(t, cloud.sent[0].body, tc.body)
			}
		})
	}
}

func TestDelete(t *testing.T) {
	sends := []string{"DELETE /nodepools/p1"}
	for name, tc := range map[string]struct {
		status string
		reply  reply
		calls  []string
		err    error
	}{
		"Active":              {calls: sends},
		"InProgress":          {status: `"phase":"Deleting"`},
		"Failed":              {status: `"phase":"Error"`, calls: sends},
		"FailedButNotInPhase": {status: `"phase":"Deleting","conditions":[{"type":"Error","status":"True"}]`, calls: sends},
		"AlreadyGone":         {reply: reply{status: 404, body: notFoundBody}, calls: sends},
		"Gateway404":          {reply: reply{status: 404, body: noRouteBody}, calls: sends, err: nodepool.ErrOutcomeUnknown},
	} {
		t.Run(name, func(t *testing.T) {
			d, cloud, pool := livePool{status: tc.status}.open(t, tc.reply)
			if err := d.Delete(t.Context(), pool); !errors.Is(err, tc.err) {
				t.Errorf("got %v, want %v", err, tc.err)
			}
			equal(t, "calls", cloud.lines(), tc.calls)
		})
	}
}

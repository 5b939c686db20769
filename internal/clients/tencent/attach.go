package tencent

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/nodepools/provider-nodepool/internal/optional"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

var memberStates = map[string]driver.NodeState{"running": driver.NodeRunning, "failed": driver.NodeFailed, "deleting": driver.NodeDeleting}

// ClusterNodes lists the workers, since TKE's definition has no role for all nodes.
// Obstacles keeps a master from being attached.
func (d adapter) ClusterNodes(ctx context.Context, clusterID string) ([]driver.ClusterNode, error) {
	members, err := allPages(ctx, d.client, tke.action("DescribeClusterInstances"), func(offset int) (any, page[member]) {
		return membersRequest{clusterID, "WORKER", offset, pageSize}, &membersReply{}
	})
	if err := d.orAbsent(ctx, clusterID, err, len(members) == 0); err != nil {
		return nil, err
	}
	nodes := make([]driver.ClusterNode, len(members))
	for i, m := range members {
		created, _ := time.Parse(time.RFC3339, m.CreatedTime) // Zero until the cloud says.
		nodes[i] = driver.ClusterNode{
			Node:   driver.Node{ID: m.InstanceID, ServerID: m.InstanceID, Created: created, State: memberStates[m.InstanceState]},
			PoolID: m.NodePoolID, Phase: m.InstanceState, Address: m.LanIP,
		}
		// A healthy node has a FailedReason too.
		if nodes[i].State == driver.NodeFailed {
			nodes[i].Failure = cloudText(m.FailedReason, nil)
		}
	}
	return nodes, nil
}

func (d adapter) Server(ctx context.Context, id string) (driver.Server, error) {
	var reply serversReply
	if err := d.call(ctx, cvm.action("DescribeInstances"), serversRequest{[]string{id}, pageSize}, &reply); err != nil {
		return driver.Server{}, err
	}
	found := optional.First(reply.InstanceSet.items)
	if found.tagsUnknown {
		// It would pass for a server that was never attached.
		return driver.Server{}, &driver.CloudError{Kind: driver.ErrOutcomeUnknown, Operation: "DescribeInstances", Message: "the reply does not show the server's tags"}
	}
	return driver.Server{Exists: found.InstanceID == id, Tags: readTags(found.Tags), Native: found}, nil
}

func (d adapter) TagServer(ctx context.Context, identity driver.Identity, id, value string) error {
	return d.changeTags(ctx, tagging.action("TagResources"), tagRequest{serverResource(identity, id), []resourceTag{{model.AttachedTag, value}}})
}

func (d adapter) UntagServer(ctx context.Context, identity driver.Identity, id string) error {
	return d.changeTags(ctx, tagging.action("UnTagResources"), untagRequest{serverResource(identity, id), []string{model.AttachedTag}})
}

// serverResource names a server as the Tag service does.
func serverResource(identity driver.Identity, id string) []string {
	return []string{"qcs::cvm:" + identity.Region + ":uin/" + identity.Account + ":instance/" + id}
}

func (d adapter) changeTags(ctx context.Context, a action, request any) error {
	var reply tagReply
	if err := d.call(ctx, a, request, &reply); err != nil || len(reply.FailedResources) == 0 {
		return err
	}
	failure := cloudError(reply.FailedResources[0].Code, reply.FailedResources[0].Message, nil)
	failure.Operation, failure.RequestID = a.name, reply.RequestID
	return failure
}

// Obstacles adds what TKE's own check cannot see, since that takes no cluster or pool beside an id.
func (d adapter) Obstacles(ctx context.Context, spec model.AttachmentSpec, found driver.Server, pool *driver.Pool) (driver.Obstacles, error) {
	var reply candidatesReply
	if err := d.call(ctx, tke.action("DescribeExistedInstances"), serversRequest{[]string{spec.ServerID}, pageSize}, &reply); err != nil {
		return nil, err
	}
	cluster, err := d.cluster(ctx, spec.ClusterID)
	if err != nil {
		return nil, err
	}
	var o driver.Obstacles
	s, _ := found.Native.(server)
	c := optional.First(reply.ExistedInstanceSet.items)
	o.Unless(c.AlreadyInCluster == "", "it is in cluster %s", c.AlreadyInCluster)
	o.Unless(c.AlreadyInCluster != "" || c.Usable && c.InstanceID == spec.ServerID, "TKE finds it unusable: %s", cmp.Or(c.UnusableReason, "no reason given"))
	o.Unless(c.GroupID == "", "it belongs to scaling group %s", c.GroupID)
	o.Unless(s.InstanceChargeType != "SPOTPAID", "it is a spot server")
	o.Unless(s.VirtualPrivateCloud.VpcID == cluster.ClusterNetworkSettings.VpcID, "it is not in the cluster's VPC")
	o.Unless(spec.Hostname != "" || !cluster.namesNodesByHost(), "the cluster names its nodes by host name, so hostname is required")
	if pool != nil && pool.State == driver.PoolActive {
		launch := partsOf(*pool).launch
		o.Unless(launch.InstanceChargeType != "", "only a regular pool takes existing servers")
		o.Unless(slices.Contains(pool.Spec.Machine.InstanceTypes, s.InstanceType), "its type %s is not one of the pool's", s.InstanceType)
		o.Unless(launch.InstanceChargeType == "" || launch.InstanceChargeType == s.InstanceChargeType, "it is billed as %s and the pool as %s", s.InstanceChargeType, launch.InstanceChargeType)
	}
	return o, nil
}

func (d adapter) Attach(ctx context.Context, spec model.AttachmentSpec, poolID string) (string, error) {
	a, secrets := tke.action("AddExistedInstances"), spec.AsPool().Secrets()
	var reply perServerReply
	err := d.call(ctx, a, newAttachRequest(spec, poolID), &reply, secrets...)
	if failure, ok := errors.AsType[*driver.CloudError](err); ok && wrapsAnother(failure.Code) && !errors.Is(err, driver.ErrOutcomeUnknown) {
		// TKE had got as far as calling CVM, so the refusal does not prove the server untouched.
		failure.Kind = driver.ErrFailed
	}
	switch {
	case err != nil:
		return "", err
	case slices.Contains(reply.Failed, spec.ServerID):
		return "", &driver.CloudError{Kind: driver.ErrFailed, Operation: a.name, Message: cloudText(strings.Join(reply.FailedReasons, "; "), secrets), RequestID: reply.RequestID}
	case !slices.Contains(reply.Succeeded, spec.ServerID):
		return "", &driver.CloudError{Kind: driver.ErrOutcomeUnknown, Operation: a.name, Message: "TKE timed out on the server", RequestID: reply.RequestID}
	}
	return "", nil
}

func newAttachRequest(spec model.AttachmentSpec, poolID string) attachRequest {
	pool := withRuntimeDir(spec.AsPool())
	agents := agentsOf(pool.Tencent.Agents)
	request := attachRequest{
		ClusterID: spec.ClusterID, InstanceIDs: []string{spec.ServerID}, Tags: tagsOf(spec.Tags),
		LoginSettings: loginOf(spec.Login), HostName: spec.Hostname, ImageID: spec.ImageID,
		EnhancedService:     attachAgents{agents.SecurityService, agents.MonitorService, agents.AutomationToolsService},
		NodePool:            poolOption{AddToNodePool: poolID != "", InheritConfigurationFromNodePool: spec.Inherits(), NodePoolID: poolID},
		SkipValidateOptions: spec.Tencent.SkipChecks,
	}
	if spec.SecurityGroupID != "" {
		request.SecurityGroupIDs = []string{spec.SecurityGroupID}
	}
	if spec.Inherits() {
		return request
	}
	settings := attachSettings{advancedSettings: newAdvancedSettings(pool), Labels: namedValuesOf(spec.Labels), Taints: taintsOf(spec.Taints)}
	// Every disk is mounted, so the two lists pair up.
	for i, m := range settings.advancedSettings.DataDisks {
		m.DiskType, m.FileSystem = string(cloudDiskType(spec.DataDisks[i].Type)), cmp.Or(m.FileSystem, "ext4")
		settings.DataDisks = append(settings.DataDisks, partition{m, spec.DataDisks[i].Partition})
	}
	request.InstanceAdvancedSettings = settings
	return request
}

// withRuntimeDir names the directory of a runtime's disk, so that the two meet whichever runtime the cluster has.
func withRuntimeDir(pool model.Spec) model.Spec {
	if slices.ContainsFunc(pool.DataDisks, onRuntime) {
		pool.Tencent.RuntimeRootDir = cmp.Or(pool.Tencent.RuntimeRootDir, "/var/lib/containerd")
	}
	return pool
}

// JobFailure has nothing to tell: TKE's attach has no job.
func (adapter) JobFailure(context.Context, string) (string, error) { return "", nil }

// JoinPool is refused. A pool sets its guests free before it is deleted, and one that was put back would be destroyed.
func (adapter) JoinPool(context.Context, driver.ClusterNode, driver.Pool) error {
	return &driver.CloudError{Kind: driver.ErrRejected, Operation: "AddNodeToNodePool", Message: "on TKE a server joins its pool only as it is attached"}
}

func (d adapter) Detach(ctx context.Context, spec model.AttachmentSpec, node driver.ClusterNode) error {
	a := tke.action("DeleteClusterInstances")
	var reply perServerReply
	request := detachRequest{spec.ClusterID, []string{node.ID}, "retain", node.State == driver.NodeStarting}
	if err := d.call(ctx, a, request, &reply); err != nil || slices.Contains(reply.Succeeded, node.ID) || slices.Contains(reply.NotFound, node.ID) {
		return err
	}
	return &driver.CloudError{Kind: driver.ErrBusy, Operation: a.name, Message: "TKE did not remove the server, and gives no reason", RequestID: reply.RequestID}
}

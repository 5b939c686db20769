package tencent

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

var modifyVirtualPool = tke.action("ModifyClusterVirtualNodePool")

// virtualPoolRequest creates or edits a virtual pool.
type virtualPoolRequest struct {
	poolMetadata
	placement
}

type deleteVirtualPoolRequest struct {
	ClusterID   string   `json:"ClusterId"`
	NodePoolIDs []string `json:"NodePoolIds"`
	Force       bool
}

const (
	noServers      = "a virtual pool has no servers"
	noVirtualSize  = "a virtual pool has no size"
	alwaysAtOnce   = "TKE has no such switch for a virtual pool"
	noVirtualNodes = "a virtual pool has no nodes to replace or drain"
)

var errNoSize = errors.New(noVirtualSize)

var virtualFields = func() map[nodepool.Field]nodepool.Support {
	fields := map[nodepool.Field]nodepool.Support{
		fieldType:            typeSupport,
		nodepool.FieldName:   {Name: "Name", Reach: poolOnly},
		fieldSubnets:         {Name: "SubnetIds", Reach: newPool, Unordered: true, Note: "A new pool needs at least one that no other virtual pool has."},
		fieldSecurityGroups:  {Name: "SecurityGroupIds", Reach: poolOnly, Note: "A new pool needs at least one. They are the pods' security groups."},
		nodepool.FieldLabels: {Name: "Labels", Reach: runningNodes},
		nodepool.FieldTaints: {Name: "Taints", Reach: runningNodes},
		fieldProtection:      {Name: "DeletionProtection", Default: "false", Reach: poolOnly},

		"scaling":            {Refused: noVirtualSize},
		"network.zones":      {Refused: subnetsDecide},
		"updateRunningNodes": {Refused: alwaysAtOnce},
		"updateStrategy":     {Refused: noVirtualNodes},
		"drain":              {Refused: noVirtualNodes},
		"huawei":             {Refused: onlyCCE},
	}
	for _, field := range []nodepool.Field{
		"machine", fieldPublicIP, fieldOS, fieldImageID, "runtime", "login", "systemDisk", nodepool.FieldDataDisks, "dataDisks[]", "billing",
		nodepool.FieldTags, "scripts", fieldKubeletArgs, "maxPods", fieldNodeRole, fieldCordon, "tencent",
	} {
		fields[field] = nodepool.Support{Refused: noServers}
	}
	return fields
}()

func validateVirtual(spec nodepool.Spec, create bool) nodepool.Faults {
	var v validator
	v.notFalse("updateRunningNodes.labels", spec.UpdateRunningNodes.Labels, alwaysAtOnce)
	v.notFalse("updateRunningNodes.taints", spec.UpdateRunningNodes.Taints, alwaysAtOnce)
	if create {
		v.nameAndPlace(spec)
	}
	return v.Faults
}

func normalizeVirtual(spec nodepool.Spec, live *nodepool.Spec) nodepool.Spec {
	if live == nil {
		spec.DeletionProtection = cmp.Or(spec.DeletionProtection, new(false))
	}
	return spec
}

func (d virtualPools) create(ctx context.Context, spec nodepool.Spec) (string, error) {
	var reply createPoolReply
	err := d.call(ctx, tke.action("CreateClusterVirtualNodePool"), virtualPoolRequest{newMetadata(spec), placementOf(spec.Network)}, &reply)
	return reply.NodePoolID, err
}

func (d virtualPools) update(ctx context.Context, update nodepool.Update) ([]nodepool.Field, error) {
	e := edit{Update: update}
	request := virtualPoolRequest{poolMetadata: e.poolMetadata()}
	if e.take(fieldSecurityGroups) {
		request.SecurityGroupIDs = update.Target.Network.SecurityGroupIDs
	}
	if len(e.carried) == 0 {
		return nil, noCallFor(update)
	}
	// TKE wants at least one parameter, and may not count an empty list as one.
	if request.Taints != nil {
		request.Labels = namedValuesOf(update.Target.Labels)
	}
	return e.carried, d.write(ctx, modifyVirtualPool, request)
}

func (virtualPools) scale(context.Context, nodepool.Pool, nodepool.Size) error { return errNoSize }

func (virtualPools) nodes(context.Context, nodepool.Pool) ([]nodepool.Node, error) { return nil, nil }

func (virtualPools) removeNodes(context.Context, nodepool.Pool, []nodepool.Node) error {
	return errNoSize
}

func (virtualPools) leftovers(context.Context, nodepool.Pool) ([]string, error) { return nil, nil }

// deleteStep never forces, so TKE refuses for as long as a pod runs on the pool.
func (d virtualPools) deleteStep(ctx context.Context, pool nodepool.Pool) error {
	if typedOf(pool).DeletionProtection {
		return d.write(ctx, modifyVirtualPool, unprotected(pool))
	}
	err := d.write(ctx, tke.action("DeleteClusterVirtualNodePool"), deleteVirtualPoolRequest{pool.Spec.ClusterID, []string{pool.Status.ID}, false})
	if failure, ok := errors.AsType[*nodepool.CloudError](err); ok && failure.Code == "ResourceInUse.ExistRunningPod" {
		return fmt.Errorf("pods still run on the virtual pool and are never forced out; move or delete them: %w", err)
	}
	return err
}

package tencent

import (
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

func (d driver) List(ctx context.Context, clusterID string) ([]nodepool.Pool, error) {
	records, err := d.records(ctx, clusterID)
	if err != nil {
		return nil, err
	}
	records = slices.DeleteFunc(records, func(p poolRecord) bool { return !p.regular() })

	var groupIDs, launchIDs []string
	for _, record := range records {
		if record.GroupID != "" {
			groupIDs = append(groupIDs, record.GroupID)
		}
		if record.LaunchConfigurationID != "" {
			launchIDs = append(launchIDs, record.LaunchConfigurationID)
		}
	}
	var (
		reads    errgroup.Group
		groups   map[string]scalingGroup
		launches map[string]launchConfiguration
	)
	reads.Go(func() (err error) { groups, err = d.groups(ctx, groupIDs); return err })
	reads.Go(func() (err error) { launches, err = d.launches(ctx, launchIDs); return err })
	if err := reads.Wait(); err != nil {
		return nil, err
	}

	pools := make([]nodepool.Pool, len(records))
	for i, record := range records {
		pools[i] = native{record, groups[record.GroupID], launches[record.LaunchConfigurationID]}.pool(clusterID)
	}
	if err := d.explainShortages(ctx, pools); err != nil {
		return nil, err
	}
	return pools, nil
}

// regular tells regular pools from native and virtual ones, which have no
// scaling group. Nor may a new regular pool, and a marked one must never look absent.
func (p poolRecord) regular() bool {
	return p.GroupID != "" || p.LaunchConfigurationID != "" || p.LifeState == "creating" ||
		slices.ContainsFunc(p.Labels, func(l namedValue) bool { return l.Name == nodepool.OwnerLabel })
}

// records returns TKE's records of all the cluster's pools. The call has no pages.
func (d driver) records(ctx context.Context, clusterID string) ([]poolRecord, error) {
	var reply poolsReply
	err := d.call(ctx, tke.action("DescribeClusterNodePools"), poolsRequest{clusterID}, &reply)
	if mayMeanAbsent(err) || err == nil && len(reply.NodePoolSet.items) == 0 {
		if _, proof := d.cluster(ctx, clusterID); err == nil || errors.Is(proof, nodepool.ErrClusterNotFound) {
			err = proof
		}
	}
	if err != nil {
		return nil, err
	}
	return reply.NodePoolSet.items, nil
}

// cluster is the only source of ErrClusterNotFound.
func (d driver) cluster(ctx context.Context, id string) (cluster, error) {
	a := tke.action("DescribeClusters")
	var reply clustersReply
	if err := d.call(ctx, a, clustersRequest{[]string{id}}, &reply); err != nil {
		return cluster{}, err
	}
	for _, found := range reply.Clusters.items {
		if found.ClusterID == id {
			return found, nil
		}
	}
	return cluster{}, &nodepool.CloudError{Kind: nodepool.ErrClusterNotFound, Operation: a.name, Message: "the account has no cluster " + id + " in " + d.account.Region}
}

func (d driver) groups(ctx context.Context, ids []string) (map[string]scalingGroup, error) {
	return byID(ids, func(ids []string) ([]scalingGroup, error) {
		var reply groupsReply
		err := d.call(ctx, as.action("DescribeAutoScalingGroups"), groupsRequest{ids, pageSize}, &reply)
		return reply.AutoScalingGroupSet.items, err
	})
}

func (d driver) launches(ctx context.Context, ids []string) (map[string]launchConfiguration, error) {
	return byID(ids, func(ids []string) ([]launchConfiguration, error) {
		var reply launchesReply
		err := d.call(ctx, as.action("DescribeLaunchConfigurations"), launchesRequest{ids, pageSize}, &reply)
		return reply.LaunchConfigurationSet.items, err
	})
}

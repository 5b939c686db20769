package tencent

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
)

func (d regularPools) deleteStep(ctx context.Context, pool driver.Pool) error {
	live := partsOf(pool).record
	if live.DeletionProtection {
		return d.write(ctx, modifyPool, modifyPoolRequest{poolRef: refOf(pool), DeletionProtection: new(false), IgnoreExistedNode: true})
	}
	// The deletion might destroy servers that were added by hand. Ask afresh:
	// one may have come since the pool was read.
	guests, err := d.clusterNodes(ctx, pool, addedByHand)
	remove := tke.action("DeleteClusterNodePool")
	switch {
	case err != nil:
		return err
	case len(guests) > 0:
		return d.write(ctx, tke.action("RemoveNodeFromNodePool"), releaseNodesRequest{refOf(pool), idsOf(guests[:min(len(guests), pageSize)])})
	case live.NodeCountSummary.ManuallyAdded.Total > 0:
		return &driver.CloudError{Kind: driver.ErrBusy, Operation: remove.name, Message: "the pool counts manually added servers that TKE does not list"}
	}
	return d.write(ctx, remove, deletePoolRequest{ClusterID: pool.Spec.ClusterID, NodePoolIDs: []string{pool.Status.ID}, KeepInstance: false})
}

// leftovers judges the pool's own servers by its present launch configuration.
func (d regularPools) leftovers(ctx context.Context, pool driver.Pool) ([]string, error) {
	var leftovers []string
	if kept := keptWithServers(pool); len(kept) > 0 {
		servers, err := d.groupInstances(ctx, pool)
		if err != nil {
			return nil, err
		}
		for _, sentence := range kept {
			if len(servers) > 0 {
				leftovers = append(leftovers, sentence+": "+joinIDs(servers))
			}
		}
	}
	if partsOf(pool).record.NodeCountSummary.ManuallyAdded.Total > 0 {
		guests, err := d.clusterNodes(ctx, pool, addedByHand)
		if err != nil {
			return nil, err
		}
		if len(guests) > 0 {
			leftovers = append(leftovers, "manually added servers stay in the cluster: "+joinIDs(guests))
		}
	}
	return leftovers, nil
}

const prepaidServersRemain = "prepaid servers leave the cluster but remain, with their disks, until their terms end"

// keptWithServers says what remains of each server that the pool bought.
func keptWithServers(pool driver.Pool) []string {
	if pool.Spec.Billing.Prepaid != nil {
		return []string{prepaidServersRemain}
	}
	var kept []string
	for _, disk := range pool.Spec.DataDisks {
		if !ptr.Deref(disk.Tencent.DeleteWithInstance, false) {
			kept = append(kept, fmt.Sprintf("a %d GiB %s data disk outlives each of these servers", ptr.Deref(disk.SizeGiB, 0), disk.Type))
		}
	}
	if pool.Spec.Network.PublicIP != nil && partsOf(pool).launch.InternetAccessible.IsKeepEIP {
		kept = append(kept, "an elastic IP outlives each of these servers")
	}
	return kept
}

func idsOf[T row](items []T) []string {
	ids := make([]string, len(items))
	for i, item := range items {
		ids[i] = item.id()
	}
	return ids
}

// joinIDs names servers, in a length that fits an event.
func joinIDs[T row](servers []T) string {
	const most = 20
	ids := slices.Sorted(slices.Values(idsOf(servers)))
	if len(ids) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(ids[:most], ", "), len(ids)-most)
	}
	return strings.Join(ids, ", ")
}

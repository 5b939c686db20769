package tke

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nodepools/provider-nodepool/internal/sim/world"
)

// A pool, its scaling group and its launch configuration share the part of their ids after the prefix.
const (
	poolPrefix   = "np-"
	groupPrefix  = "asg-"
	launchPrefix = "asc-"
)

func poolID(id, prefix string) string {
	if rest, ok := strings.CutPrefix(id, prefix); ok {
		return poolPrefix + rest
	}
	return ""
}

func groupID(p *world.Pool) string  { return groupPrefix + strings.TrimPrefix(p.ID, poolPrefix) }
func launchID(p *world.Pool) string { return launchPrefix + strings.TrimPrefix(p.ID, poolPrefix) }

// A record is what TKE itself stores for a pool, besides the settings that both clouds have.
type record struct {
	Annotations                    map[string]string
	OSCustomizeType                string `json:"OsCustomizeType"`
	RuntimeVersion                 string
	UserScript, PreStartUserScript string
	DockerGraphPath, MountTarget   string
	GPUArgs                        gpuArgs
	ExtraArgs                      instanceExtraArgs
	DataDisks                      []mountedDisk
	Unschedulable, DesiredPodNum   int
	DeletionProtection             bool
}

// A template is a pool's three linked objects. Ids, counts and times are filled in when they are read.
type template struct {
	NodePool            record
	AutoScalingGroup    autoScalingGroup
	LaunchConfiguration launchConfiguration
	KeepImageLogin      bool
	Metadata            *metadata

	w             *world.World
	launchVersion int
	// parked counts the stopped servers, which are listed and counted but never woken.
	parked        int
	launchUpdated time.Time
	// switching is set while the last edit turned autoscaling on or off.
	switching bool
}

func templateOf(p *world.Pool) *template { return p.Template.(*template) }

func (t *template) launchChanged() {
	t.launchVersion++
	t.launchUpdated = t.w.Now
}

func (t *template) Offers(p *world.Pool, _ *world.Group) []world.Offer {
	launch, group := t.LaunchConfiguration, t.AutoScalingGroup
	return offersFor(p, launch.InstanceTypes, group.SubnetIDSet, launch.InstanceChargeType, group.MultiZoneSubnetPolicy == "EQUALITY")
}

// offersFor tries every subnet for a type before the next type.
func offersFor(p *world.Pool, types, subnets []string, charge string, spread bool) []world.Offer {
	var all []world.Offer
	for _, name := range types {
		offers := world.Map(subnets, func(subnet string) world.Offer {
			o := machineNamed(name).offer(subnetZones[subnet], charge)
			o.Subnet = subnet
			return o
		})
		if spread {
			p.Spread(offers)
		}
		all = append(all, offers...)
	}
	return all
}

var billings = map[string]world.Billing{hourly: world.Hourly, "CDCPAID": world.Hourly, spot: world.Spot, prepaid: world.Prepaid}

func (t *template) Build(p *world.Pool, n *world.Node) {
	n.ID = fmt.Sprintf("ins-%08d", t.w.Next("ins"))
	n.ServerID, n.ProviderID = n.ID, "qcloud:///"+zoneNumbers[n.Zone]+"/"+n.ID
	n.Billing, n.LaunchVersion = billings[t.LaunchConfiguration.InstanceChargeType], t.launchVersion
	n.CloudLabels = map[string]string{"cloud.tencent.com/node-instance-id": n.ID, "tke.cloud.tencent.com/nodepool-id": p.ID}
	if n.Group == "" {
		return
	}
	n.CloudLabels["cloud.tencent.com/auto-scaling-group-id"] = groupID(p)
	n.DataDisks = world.Map(t.LaunchConfiguration.DataDisks, func(d dataDisk) world.Disk {
		return world.Disk{
			ID: fmt.Sprintf("disk-%08d", t.w.Next("disk")), ServerID: n.ID, PoolID: p.ID,
			Type: *d.DiskType, SizeGiB: *d.DiskSize, Kept: !world.Value(d.DeleteWithInstance),
		}
	})
}

func (t *template) Retries(failures int) bool {
	const immediateAttempts = 5
	policy := t.AutoScalingGroup.RetryPolicy
	return policy == "INCREMENTAL_INTERVALS" || policy == "IMMEDIATE_RETRY" && failures < immediateAttempts
}

func (t *template) ScaleInOrder(nodes []*world.Node) []*world.Node {
	if t.AutoScalingGroup.TerminationPolicySet[0] == "NEWEST_INSTANCE" {
		slices.Reverse(nodes)
	}
	return nodes
}

func (t *template) InstanceTypes() []string { return t.LaunchConfiguration.InstanceTypes }

func (t *template) Phase(p *world.Pool) string { return string(p.State) }

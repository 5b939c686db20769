package tke

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/nodepools/provider-nodepool/internal/sim/world"
)

const groupFilter = "auto-scaling-group-id"

func (c call) newGroup(t *template, in createAutoScalingGroupRequest) error {
	if !c.Alternate { // TKE is not known to pass these on at create.
		in.TerminationPolicies, in.DefaultCooldown, in.ProjectID = nil, nil, 0
	}
	g := &t.AutoScalingGroup
	*g = autoScalingGroup{
		DefaultCooldown: 300, RetryPolicy: "IMMEDIATE_RETRY", MultiZoneSubnetPolicy: "PRIORITY", TerminationPolicySet: one("OLDEST_INSTANCE"),
		HealthCheckType: "CLB", InstanceAllocationPolicy: "LAUNCH_CONFIGURATION",
		ServiceSettings: &serviceSettings{
			ScalingMode: new("CLASSIC_SCALING"), ReplaceMode: new("RECREATE"), ReplaceMonitorUnhealthy: new(false),
			ReplaceLoadBalancerUnhealthy: new(false), AutoUpdateInstanceTags: new(false), DesiredCapacitySyncWithMaxMinSize: new(false),
		},
	}
	world.Overlay(g, in)
	g.LoadBalancerIDSet, g.ForwardLoadBalancerSet = in.LoadBalancerIDs, in.ForwardLoadBalancers
	return completeGroup(g, in.SubnetIDs, in.TerminationPolicies)
}

// completeGroup stores the members whose names differ between request and reply, and checks the result.
func completeGroup(g *autoScalingGroup, subnets, termination []string) error {
	if subnets != nil {
		g.SubnetIDSet = subnets
	}
	if termination != nil {
		g.TerminationPolicySet = termination
	}
	g.MinSize, g.MaxSize, g.DesiredCapacity = 0, 0, 0 // The pool holds the sizes.
	return world.First(
		world.OneOf("VpcId", g.VpcID, VPC),
		world.Require(len(g.SubnetIDSet) > 0, "SubnetIds is empty"),
		coded("InvalidParameterValue.InvalidSubnetId", world.AllOf("SubnetIds", g.SubnetIDSet, Subnet, Subnet2)),
		world.OneOf("RetryPolicy", g.RetryPolicy, "IMMEDIATE_RETRY", "INCREMENTAL_INTERVALS", "NO_RETRY"),
		world.OneOf("MultiZoneSubnetPolicy", g.MultiZoneSubnetPolicy, "PRIORITY", "EQUALITY"),
		world.Require(len(g.TerminationPolicySet) == 1, "TerminationPolicies must hold exactly one policy"),
		world.AllOf("TerminationPolicies", g.TerminationPolicySet, "OLDEST_INSTANCE", "NEWEST_INSTANCE"),
		world.Between("DefaultCooldown", g.DefaultCooldown, 0, 3600),
		world.OneOf("ScalingMode", *g.ServiceSettings.ScalingMode, "CLASSIC_SCALING", "WAKE_UP_STOPPED_SCALING"),
	)
}

func groupNotFound(id string) error {
	return refuse("ResourceNotFound.AutoScalingGroupNotFound", "the scaling group %q does not exist", id)
}

func (c call) modifyGroup(in modifyAutoScalingGroupRequest) error {
	p := c.scaled(in.AutoScalingGroupID, groupPrefix)
	if p == nil {
		return groupNotFound(in.AutoScalingGroupID)
	}
	t := templateOf(p)
	g := world.Clone(t.AutoScalingGroup)
	g.MinSize, g.MaxSize, g.DesiredCapacity, in.AutoScalingGroupID = p.Min, p.Max, p.Desired(), ""
	world.Overlay(&g, in)
	low, size, high := g.MinSize, g.DesiredCapacity, g.MaxSize
	if in.DesiredCapacity == nil && *g.ServiceSettings.DesiredCapacitySyncWithMaxMinSize {
		size = min(max(size, low), high)
	}
	err := world.First(
		world.Require(in.LaunchConfigurationID == nil, "TKE owns the launch configuration of a node pool's scaling group"),
		checkSize(low, size, high), completeGroup(&g, in.SubnetIDs, in.TerminationPolicies))
	if err != nil {
		return err
	}
	t.AutoScalingGroup, p.Min, p.Max = g, low, high
	p.Resize(size, world.CauseScaleIn)
	c.Converge(p)
	return nil
}

func groupName(p *world.Pool) string {
	return cmp.Or(templateOf(p).AutoScalingGroup.AutoScalingGroupName, "tke-"+p.ID)
}

func (c call) describeGroups(in describeAutoScalingGroupsRequest) (out describeAutoScalingGroupsResponse, err error) {
	if err := checkSelection(in.AutoScalingGroupIDs, in.Filters); err != nil {
		return out, err
	}
	out.AutoScalingGroupSet, out.TotalCount, err = page(c, c.allScaled(in.AutoScalingGroupIDs, groupPrefix), query{in.Filters, in.Offset, in.Limit}, fields[*world.Pool]{
		groupFilter:               func(p *world.Pool) []string { return one(groupID(p)) },
		"auto-scaling-group-name": func(p *world.Pool) []string { return one(groupName(p)) },
		"launch-configuration-id": func(p *world.Pool) []string { return one(launchID(p)) },
	}, c.renderGroup)
	return out, err
}

func (c call) renderGroup(p *world.Pool) autoScalingGroup {
	g := templateOf(p).AutoScalingGroup
	g.AutoScalingGroupID, g.AutoScalingGroupName, g.CreatedTime = groupID(p), groupName(p), timestamp(p.Created)
	g.LaunchConfigurationID, g.LaunchConfigurationName = launchID(p), launchName(p)
	g.MinSize, g.MaxSize, g.DesiredCapacity = p.Min, p.Max, p.Desired()
	g.AutoScalingGroupStatus, g.EnabledStatus, g.InActivityStatus = "NORMAL", "ENABLED", "NOT_IN_ACTIVITY"
	if c.InActivity(p) {
		g.InActivityStatus = "IN_ACTIVITY"
	}
	g.InstanceCount = templateOf(p).parked
	for _, n := range world.Where(p.Nodes, inGroup) {
		g.InstanceCount++
		if lifeCycleStates[n.State] == inService {
			g.InServiceInstanceCount++
		}
	}
	return g
}

func inGroup(n *world.Node) bool { return n.Group != "" }

const inService = "IN_SERVICE"

// Auto Scaling sees only the server, so a node that fails to join its cluster is in service.
var lifeCycleStates = map[world.NodeState]string{
	world.NodeCreating: "CREATING", world.NodeInstalling: inService, world.NodeActive: inService,
	world.NodeFailed: inService, world.NodeDeleting: "TERMINATING", stopped: "STOPPED",
}

// stopped is the state of a parked server, which no node of the world has.
const stopped world.NodeState = "stopped"

func parkedServers(p *world.Pool) (servers []*world.Node) {
	for i := range templateOf(p).parked {
		servers = append(servers, &world.Node{
			ID: fmt.Sprintf("ins-parked%02d", i+1), PoolID: p.ID, Group: p.Groups[0].Name, State: stopped,
			InstanceType: SmallType, Zone: Zone, Created: p.Created,
		})
	}
	return servers
}

func (c call) describeGroupInstances(in describeAutoScalingInstancesRequest) (out describeAutoScalingInstancesResponse, err error) {
	if err := checkSelection(in.InstanceIDs, in.Filters); err != nil {
		return out, err
	}
	nodes := c.nodes(in.InstanceIDs)
	if len(in.InstanceIDs) == 0 {
		for _, p := range c.allScaled(filterValues(in.Filters, groupFilter), groupPrefix) {
			nodes = slices.Concat(nodes, p.Nodes, parkedServers(p))
		}
	}
	nodes = world.Where(nodes, func(n *world.Node) bool { return inGroup(n) && c.scaled(n.PoolID, poolPrefix) != nil })
	out.AutoScalingInstanceSet, out.TotalCount, err = page(c, nodes, query{in.Filters, in.Offset, in.Limit}, fields[*world.Node]{
		groupFilter:   func(n *world.Node) []string { return one(groupID(c.Pools[n.PoolID])) },
		"instance-id": func(n *world.Node) []string { return one(n.ID) },
	}, func(n *world.Node) groupInstance {
		p := c.Pools[n.PoolID]
		return groupInstance{
			InstanceID: n.ID, InstanceType: n.InstanceType, Zone: n.Zone, AddTime: timestamp(n.Created),
			AutoScalingGroupID: groupID(p), AutoScalingGroupName: groupName(p),
			LaunchConfigurationID: launchID(p), LaunchConfigurationName: launchName(p), VersionNumber: n.LaunchVersion,
			CreationType: "AUTO_CREATION", HealthStatus: "HEALTHY", LifeCycleState: lifeCycleStates[n.State], ProtectedFromScaleIn: n.Protected,
		}
	})
	return out, err
}

// removeInstances destroys even protected nodes, and lowers the desired count.
func (c call) removeInstances(in removeInstancesRequest) (out removeInstancesResponse, err error) {
	p := c.scaled(in.AutoScalingGroupID, groupPrefix)
	if p == nil {
		return out, groupNotFound(in.AutoScalingGroupID)
	}
	nodes := world.Where(p.Members(p.Groups[0]), func(n *world.Node) bool { return slices.Contains(in.InstanceIDs, n.ID) })
	switch {
	case c.InActivity(p):
		return out, refuse("ResourceUnavailable.AutoScalingGroupInActivity", "the scaling group is in an activity")
	case len(nodes) == 0 || len(nodes) != len(in.InstanceIDs):
		return out, refuse("ResourceNotFound.InstancesNotInAutoScalingGroup", "%q are not all in the scaling group", in.InstanceIDs)
	case p.Desired()-len(nodes) < p.Min:
		return out, refuse("ResourceInsufficient.AutoScalingGroupBelowMinSize", "the scaling group would fall below its minimum of %d", p.Min)
	}
	for _, n := range nodes {
		c.Uncount(n)
	}
	return removeInstancesResponse{ActivityID: activityID(c.Shrink(p, nodes, world.CauseRequested))}, nil
}

func activityID(serial int) string { return fmt.Sprintf("asa-%08d", serial) }

func (c call) describeActivities(in describeAutoScalingActivitiesRequest) (out describeAutoScalingActivitiesResponse, err error) {
	if err := checkSelection(in.ActivityIDs, in.Filters); err != nil {
		return out, err
	}
	var rows []activity
	for _, p := range c.allScaled(filterValues(in.Filters, groupFilter), groupPrefix) {
		for _, a := range p.Activities {
			row := c.renderActivity(p, a)
			inPeriod := row.StartTime >= in.StartTime && (in.EndTime == "" || row.EndTime <= in.EndTime)
			if slices.Contains(in.ActivityIDs, row.ActivityID) || len(in.ActivityIDs) == 0 && inPeriod {
				rows = append(rows, row)
			}
		}
	}
	slices.SortFunc(rows, func(a, b activity) int { return cmp.Compare(b.ActivityID, a.ActivityID) })
	out.ActivitySet, out.TotalCount, err = page(c, rows, query{in.Filters, in.Offset, in.Limit}, fields[activity]{
		groupFilter:            func(a activity) []string { return one(a.AutoScalingGroupID) },
		"activity-id":          func(a activity) []string { return one(a.ActivityID) },
		"activity-type":        func(a activity) []string { return one(a.ActivityType) },
		"activity-status-code": func(a activity) []string { return one(a.StatusCode) },
	}, func(a activity) activity { return a })
	return out, err
}

func (c call) describeLastActivities(in describeAutoScalingGroupLastActivitiesRequest) (out describeAutoScalingGroupLastActivitiesResponse, err error) {
	if err := world.Between("the number of AutoScalingGroupIds", len(in.AutoScalingGroupIDs), 1, maxIDs); err != nil {
		return out, err
	}
	out.ActivitySet = []activity{}
	for _, p := range c.allScaled(in.AutoScalingGroupIDs, groupPrefix) {
		if n := len(p.Activities); n > 0 {
			out.ActivitySet = append(out.ActivitySet, c.renderActivity(p, p.Activities[n-1]))
		}
	}
	return out, nil
}

func (c call) renderActivity(p *world.Pool, a world.Activity) activity {
	out := activity{
		ActivityID: activityID(a.Serial), AutoScalingGroupID: groupID(p), ActivityType: "SCALE_IN",
		Cause: "The desired capacity differs from the actual capacity.", Description: fmt.Sprintf("Change the group by %d instances.", a.Wanted),
		CreatedTime: timestamp(a.Start), StartTime: timestamp(a.Start), EndTime: timestamp(a.End),
		StatusCode: "SUCCESSFUL", StatusMessage: "Success", DetailedStatusMessageSet: []detailedStatusMessage{},
		RelatedInstanceSet: world.Map(a.NodeIDs, func(id string) relatedInstance { return relatedInstance{InstanceID: id, InstanceStatus: "SUCCESSFUL"} }),
	}
	if a.Out {
		out.ActivityType = "SCALE_OUT"
	} else if a.Requested {
		out.ActivityType, out.Cause = "REMOVE_INSTANCES", "A caller asked to remove instances."
	}
	switch {
	case a.End.After(c.Now):
		out.StatusCode, out.StatusMessage, out.EndTime = "RUNNING", "", ""
	case a.Shortage != nil:
		out.DetailedStatusMessageSet = world.Map(a.Shortage.Offers, func(o world.Offer) detailedStatusMessage {
			m := detailedStatusMessage{
				Code: "InvalidInstanceType", Message: fmt.Sprintf("ResourceInsufficient.SpecifiedInstanceType: %s is sold out in %s", o.Type, o.Zone),
				InstanceType: o.Type, Zone: o.Zone, SubnetID: o.Subnet, InstanceChargeType: templateOf(p).LaunchConfiguration.InstanceChargeType,
			}
			if a.Shortage.Quota {
				m.Code, m.Message = "CallCvmError", "LimitExceeded.InstanceQuota: the instance quota is used up"
			}
			return m
		})
		out.StatusCode, out.StatusMessage = "FAILED", out.DetailedStatusMessageSet[0].Message
		if len(a.NodeIDs) > 0 {
			out.StatusCode = "PARTIALLY_SUCCESSFUL"
		}
	}
	out.StatusMessageSimplified = out.StatusMessage
	return out
}

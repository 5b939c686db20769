package cce

import (
	"cmp"
	"fmt"
	"time"

	"github.com/nodepools/provider-nodepool/internal/sim/world"
)

// defaultPool is the name and the id of the grouping of nodes that are in no pool.
const defaultPool = "DefaultPool"

// timestamp formats a time as CCE does, which is not RFC 3339.
func timestamp(t time.Time) string { return t.UTC().Format("2006-01-02 15:04:05.999999999 -0700 MST") }

func (c call) listPools() (listNodePoolsResponse, error) {
	pools := world.Shuffled(c.Listed(c.cluster), func(p *world.Pool) string { return p.ID })
	out := listNodePoolsResponse{Kind: "List", APIVersion: "v3", Items: world.Map(pools, c.renderPool)}
	if c.query.Get("showDefaultNodePool") == "true" {
		out.Items = append(out.Items, nodePool{
			Kind: "NodePool", APIVersion: "v3", Metadata: nodePoolMetadata{Name: defaultPool, UID: defaultPool}, Status: &nodePoolStatus{},
		})
	}
	return out, nil
}

func (c call) showPool() (nodePool, error) { return c.renderPool(c.pool), nil }

func (c call) renderPool(p *world.Pool) nodePool {
	s := spec(p)
	t := &s.NodeTemplate
	t.K8sTags[poolNameLabel] = p.Name
	t.Taints = world.Shuffled(t.Taints, func(t taint) string { return t.Key + t.Effect })
	t.UserTags = append(t.UserTags, userTag{Key: clusterTag, Value: p.Cluster.ID})
	t.Login.UserPassword.Password = ""
	if e := &t.ExtendParam; p.Cluster.OlderBuild {
		e.PeriodType, e.PeriodNum, e.IsAutoRenew, e.IsAutoPay = "", 0, "", ""
	}
	if t.Login.SSHKey != "" {
		t.ExtendParam.PublicKey = "ssh-rsa AAAAB3NzaC1yc2E " + t.Login.SSHKey + "\n"
	}
	s.ExtensionScaleGroups = world.Shuffled(s.ExtensionScaleGroups, func(g extensionScaleGroup) string { return g.Metadata.UID })
	return nodePool{
		Kind: "NodePool", APIVersion: "v3", Spec: s, Status: c.poolStatus(p),
		Metadata: nodePoolMetadata{Name: p.Name, UID: p.ID, CreationTimestamp: timestamp(p.Created), ResourceVersion: templateOf(p).resourceVersion},
	}
}

func (c call) poolStatus(p *world.Pool) *nodePoolStatus {
	s := &nodePoolStatus{Phase: cmp.Or(p.ForcedPhase, p.Template.Phase(p))}
	if s.Phase == "Error" && c.query.Get("errorStatus") == "" {
		s.Phase = "Deleting"
	}
	for _, n := range p.Nodes {
		if n.State == world.NodeDeleting {
			s.DeletingNode++
			continue
		}
		s.CurrentNode++
		if n.Booting() {
			s.CreatingNode++
		} else if n.State == world.NodeActive && !p.Cluster.OlderBuild {
			s.ActiveNode++
		}
	}
	advanced := c.query.Get("advanceStatus") == "true"
	var shortage *world.Shortage
	for _, g := range p.Groups {
		if advanced || g.Name == world.DefaultGroup {
			shortage = cmp.Or(shortage, g.Shortage)
		}
		s.ScaleGroupStatuses = append(s.ScaleGroupStatuses, groupStatus(p, g))
	}
	s.Conditions = conditions(p, shortage)
	return s
}

func groupStatus(p *world.Pool, g *world.Group) scaleGroupStatus {
	s := scaleGroupStatus{
		Name: g.Name, UID: cmp.Or(scaleGroup(templateOf(p).Spec.ExtensionScaleGroups, g.Name).Metadata.UID, p.ID),
		DesiredNodeCount: g.Desired, Conditions: conditions(p, g.Shortage),
		ExistingNodeCount: &billedCounts{}, UpcomingNodeCount: &billedCounts{},
	}
	if g.Shortage != nil {
		s.Phase = "SoldOut"
	}
	for _, n := range p.Members(g) {
		counts := s.ExistingNodeCount
		if n.State == world.NodeCreating {
			counts = s.UpcomingNodeCount
		}
		counts.Total++
		if n.Billing == world.Prepaid {
			counts.PrePaid++
		} else {
			counts.PostPaid++
		}
		if n.State == world.NodeActive && !p.Cluster.OlderBuild {
			s.ActiveNodeCount++
		}
		if n.Protected {
			s.ScaleDownDisabledNodeCount++
		}
	}
	return s
}

func conditions(p *world.Pool, shortage *world.Shortage) []nodePoolCondition {
	scalable := nodePoolCondition{Type: "Scalable", Status: "True", LastTransitTime: p.Created.UTC().Format(time.RFC3339)}
	quota, stock := scalable, scalable
	quota.Type, quota.Status, stock.Type, stock.Status = "QuotaInsufficient", "False", "ResourceInsufficient", "False"
	if shortage != nil {
		cause, o := &stock, shortage.Offers[0]
		scalable.Message = fmt.Sprintf("the flavor %s is sold out in %s", o.Type, o.Zone)
		if shortage.Quota {
			cause, scalable.Message = &quota, "the ECS instance quota is used up"
		}
		scalable.Status, scalable.Reason, scalable.LastTransitTime = "False", cause.Type, shortage.Since.UTC().Format(time.RFC3339)
		cause.Status, cause.Reason, cause.Message, cause.LastTransitTime = "True", scalable.Reason, scalable.Message, scalable.LastTransitTime
	}
	return []nodePoolCondition{scalable, quota, stock}
}

package tke

import (
	"cmp"
	"encoding/base64"
	"strings"

	"github.com/nodepools/provider-nodepool/internal/sim/world"
)

// ownTag is added to every pool. Callers can neither change nor remove it.
const ownTag = "qcs:tag:createdBy"

func (c call) listPools(in describeClusterNodePoolsRequest) (describeClusterNodePoolsResponse, error) {
	cl, err := c.cluster(in.ClusterID, "ResourceNotFound")
	if err != nil {
		return describeClusterNodePoolsResponse{}, err
	}
	listed := world.Where(c.Listed(cl), func(p *world.Pool) bool { return isRegular(p) || !c.Alternate })
	pools, err := filtered(listed, in.Filters, fields[*world.Pool]{
		"NodePoolsName": func(p *world.Pool) []string { return one(p.Name) },
		"NodePoolsId":   func(p *world.Pool) []string { return one(p.ID) },
		"Tags": func(p *world.Pool) []string {
			return world.Pairs(p.Tags, func(k, v string) string { return k + ":" + v })
		},
	})
	pools = world.Shuffled(pools, func(p *world.Pool) string { return p.ID })
	return describeClusterNodePoolsResponse{TotalCount: len(pools), NodePoolSet: world.Map(pools, func(p *world.Pool) nodePool {
		if !isRegular(p) {
			return nodePool{NodePoolID: p.ID, Name: p.Name, ClusterInstanceID: cl.ID, LifeState: string(p.State), Labels: wireLabels(p.Labels)}
		}
		out := c.renderPool(p)
		// The list hides the patch level that the detail shows.
		if parts := strings.Split(out.RuntimeConfig.RuntimeVersion, "."); len(parts) == 3 && p.ForcedRuntimeVersion == "" {
			out.RuntimeConfig.RuntimeVersion = parts[0] + "." + parts[1] + ".x"
		}
		return out
	})}, err
}

func (c call) describePool(in describeClusterNodePoolDetailRequest) (describeClusterNodePoolDetailResponse, error) {
	p, err := c.pool(in.ClusterID, in.NodePoolID, "FailedOperation.NodePoolQueryFailed")
	if err != nil {
		return describeClusterNodePoolDetailResponse{}, err
	}
	return describeClusterNodePoolDetailResponse{new(c.renderPool(p))}, nil
}

// pool finds one of the caller's regular pools. Actions differ in their code for one that is gone.
func (c call) pool(clusterID, id, goneCode string) (*world.Pool, error) {
	return c.poolOfType(clusterID, id, typeRegular, goneCode)
}

// poolOfType takes a pool of another type for one that is gone.
func (c call) poolOfType(clusterID, id, poolType, goneCode string) (*world.Pool, error) {
	cl, err := c.cluster(clusterID, "InternalError")
	if err != nil {
		return nil, err
	}
	if p := c.Pools[id]; p != nil && p.Cluster == cl && typeOf(p) == poolType {
		return p, nil
	}
	return nil, refuse(goneCode, "node pool %q: DBRecordNotFound: record not found", id)
}

func (c call) renderPool(p *world.Pool) nodePool {
	t := templateOf(p)
	r := t.NodePool
	out := nodePool{
		NodePoolID: p.ID, Name: p.Name, ClusterInstanceID: p.Cluster.ID, LifeState: cmp.Or(p.ForcedPhase, t.Phase(p)),
		AutoscalingGroupStatus: autoscalingStatus(p), MinNodesNum: p.Min, MaxNodesNum: p.Max, DesiredNodesNum: p.Desired(),
		NodeCountSummary: countNodes(p),
		Labels:           wireLabels(p.Labels),
		Taints:           wireTaints(world.Shuffled(p.Taints, func(t world.Taint) string { return t.Key + t.Effect })),
		Tags:             append(wireTags(p.Tags), tag{Key: ownTag, Value: p.Cluster.Account}),
		Annotations:      world.Pairs(r.Annotations, func(k, v string) annotationValue { return annotationValue{k, v} }),
		NodePoolOS:       p.OS, OSCustomizeType: r.OSCustomizeType, ImageID: p.Image,
		RuntimeConfig: &runtimeConfig{RuntimeType: p.Runtime, RuntimeVersion: cmp.Or(p.ForcedRuntimeVersion, r.RuntimeVersion)},
		UserScript:    c.renderScript(r.UserScript), PreStartUserScript: c.renderScript(r.PreStartUserScript),
		GPUArgs: &r.GPUArgs, ExtraArgs: &r.ExtraArgs, DataDisks: r.DataDisks, DockerGraphPath: r.DockerGraphPath,
		Unschedulable: r.Unschedulable, DesiredPodNum: r.DesiredPodNum, DeletionProtection: r.DeletionProtection,
	}
	if p.State != world.PoolCreating {
		out.AutoscalingGroupID, out.LaunchConfigurationID = groupID(p), launchID(p)
	}
	return out
}

// renderScript returns a script as plain text, as the vendor's example replies do, although it came as base64.
func (c call) renderScript(encoded string) string {
	plain, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil || c.Alternate {
		return encoded
	}
	return string(plain)
}

func autoscalingStatus(p *world.Pool) string {
	stem := "disabl"
	if p.Autoscaling {
		stem = "enabl"
	}
	if p.State == world.PoolUpdating && templateOf(p).switching {
		return stem + "ing"
	}
	return stem + "ed"
}

func countNodes(p *world.Pool) *nodeCountSummary {
	s := &nodeCountSummary{AutoscalingAdded: &nodeCounts{}, ManuallyAdded: &nodeCounts{}}
	for _, n := range p.Nodes {
		counts := s.AutoscalingAdded
		if n.Group == "" {
			counts = s.ManuallyAdded
		}
		counts.Total++
		switch n.State {
		case world.NodeCreating:
			counts.Joining++
		case world.NodeInstalling:
			counts.Initializing++
		case world.NodeActive:
			counts.Normal++
		}
	}
	if t, regular := p.Template.(*template); regular {
		s.AutoscalingAdded.Total += t.parked
	}
	return s
}

func wireLabels(m map[string]string) []label {
	return world.Pairs(m, func(k, v string) label { return label{Name: k, Value: v} })
}

func wireTags(m map[string]string) []tag {
	return world.Pairs(m, func(k, v string) tag { return tag{Key: k, Value: v} })
}

func wireTaints(taints []world.Taint) []taint {
	return world.Map(taints, func(t world.Taint) taint { return taint{Key: t.Key, Value: t.Value, Effect: t.Effect} })
}

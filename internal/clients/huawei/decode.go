package huawei

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"github.com/nodepools/provider-nodepool/internal/clients/wire"
)

// poolMembers are those that CCE shows for every pool, as paths for [wire.Missing].
// It leaves most others out when they are zero, so only a contradiction shows that one of those was lost.
var poolMembers = []string{"metadata.name", "spec.nodeTemplate", "status"}

// UnmarshalJSON keeps a pool that has a missing or mistyped member, so that it blocks no other pool of its cluster.
func (p *nodePool) UnmarshalJSON(data []byte) error {
	type plain nodePool
	flaw, err := wire.Decode(data, (*plain)(p), poolMembers...)
	if err != nil {
		return err
	}
	if flaw != "" {
		p.readCore(data)
	}
	if wire.BlankMark(p.Spec.Template.Labels) {
		p.Spec.Template.Labels, flaw = nil, "spec.nodeTemplate.k8sTags"
	}
	p.unreadable = cmp.Or(flaw, p.contradiction())
	return nil
}

// readCore keeps only what it can read of the pool's identity and size. The labels are read whole or not at all.
func (p *nodePool) readCore(data []byte) {
	var core struct {
		Metadata metadata `json:"metadata"`
		Spec     struct {
			Count       int          `json:"initialNodeCount"`
			Autoscaling autoscaling  `json:"autoscaling"`
			ScaleGroups []scaleGroup `json:"extensionScaleGroups"`
			Template    struct {
				Flavor string          `json:"flavor"`
				Labels json.RawMessage `json:"k8sTags"`
			} `json:"nodeTemplate"`
		} `json:"spec"`
		Status poolStatus `json:"status"`
	}
	_ = json.Unmarshal(data, &core) // It skips a mistyped member, and the pool already counts as unreadable.
	s := core.Spec
	var labels map[string]string
	if json.Unmarshal(s.Template.Labels, &labels) != nil {
		labels = nil
	}
	*p = nodePool{Metadata: core.Metadata, Status: core.Status, Spec: poolSpec{
		InitialNodeCount: s.Count, Autoscaling: s.Autoscaling, ScaleGroups: s.ScaleGroups,
		Template: template{Flavor: s.Template.Flavor, Labels: labels},
	}}
}

// contradiction returns the path of a member that is absent although others show that it is not zero.
func (p *nodePool) contradiction() string {
	t, groups := &p.Spec.Template, p.Status.Groups
	// Nodes that are protected or being deleted outlast a target of 0.
	unwanted := func(g groupStatus) bool { return g.Desired == 0 && g.Existing.Total > g.Protected+p.Status.Deleting }
	switch ip := t.PublicIP; {
	case t.Flavor == "" && (len(p.Spec.ScaleGroups) == 0 || slices.ContainsFunc(groups, func(g groupStatus) bool { return g.Name == defaultGroup && !g.empty() })):
		return "spec.nodeTemplate.flavor"
	case t.Flavor != "" && t.Zone == "":
		return "spec.nodeTemplate.az"
	case ip.Type != "" && ip.Bandwidth == bandwidth{}:
		return "spec.nodeTemplate.publicIP.bandwidth"
	case p.Spec.Autoscaling.Enable && p.Spec.Autoscaling.Max < p.Spec.Autoscaling.Min:
		return "spec.autoscaling.maxNodeCount"
	case len(p.Spec.ScaleGroups) == 0 && len(groups) > 1:
		return "spec.extensionScaleGroups"
	case slices.ContainsFunc(p.Spec.ScaleGroups, func(g scaleGroup) bool { return g.Metadata.UID == "" || g.Metadata.Name == "" || g.Spec.Flavor == "" }):
		// A group that an update sends without its id is made again, and loses its nodes.
		return "spec.extensionScaleGroups"
	case len(groups) > 1 && slices.ContainsFunc(groups, unwanted):
		return "status.scaleGroupStatuses.desiredNodeCount"
	}
	return ""
}

func (e *extendParam) UnmarshalJSON(data []byte) error {
	type plain extendParam
	return decodeLoosely(data, (*plain)(e))
}

// decodeLoosely reads an object of which CCE keeps each member as it was
// sent. Terraform sends numbers and flags there as strings.
func decodeLoosely[T any](data []byte, into *T) error {
	var members values
	if err := json.Unmarshal(data, into); err == nil || json.Unmarshal(data, &members) != nil {
		return err
	}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		text, kind := textOf(members[name]), field.Type
		if kind.Kind() == reflect.Pointer {
			kind = kind.Elem()
		}
		switch {
		case text == "":
			delete(members, name)
		case kind.Kind() == reflect.String:
			members[name] = jsonString(text)
		case json.Valid([]byte(text)):
			members[name] = json.RawMessage(text)
		}
	}
	retyped, err := json.Marshal(members)
	if err != nil {
		return err
	}
	*into = *new(T)
	return json.Unmarshal(retyped, into)
}

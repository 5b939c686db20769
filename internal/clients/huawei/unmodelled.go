package huawei

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
)

// unmodelledTemplate and unmodelledParam are read only so that they can be
// named. An update leaves them alone, and a create cannot be given them.
type unmodelledTemplate struct {
	NameTemplate json.RawMessage `json:"nodeNameTemplate,omitempty"`
	Partition    json.RawMessage `json:"partition,omitempty"`
	FaultDomain  json.RawMessage `json:"faultDomain,omitempty"`
	Offload      json.RawMessage `json:"offloadNode,omitempty"`
	Static       json.RawMessage `json:"isStatic,omitempty"`
	VolumeConfig json.RawMessage `json:"volumeConfig,omitempty"`
}

type unmodelledParam struct {
	LVMConfig     json.RawMessage `json:"DockerLVMConfigOverride,omitempty"`
	Offload       json.RawMessage `json:"offloadNode,omitempty"`
	KubePIDs      json.RawMessage `json:"kubeReservedPid,omitempty"`
	SystemPIDs    json.RawMessage `json:"systemReservedPid,omitempty"`
	KubeStorage   json.RawMessage `json:"kubeReservedStorage,omitempty"`
	SystemStorage json.RawMessage `json:"systemReservedStorage,omitempty"`
}

// unmodelled names, by CCE's own names, the pool's settings that no spec can ask for.
func (p *nodePool) unmodelled() []string {
	t, a := &p.Spec.Template, &p.Spec.Autoscaling
	names := slices.Concat(setMembers("nodeTemplate.", &t.unmodelledTemplate), setMembers("extendParam.", &t.Extend.unmodelledParam))
	note := func(name string, set bool) {
		if set {
			names = append(names, name)
		}
	}
	note("nodeTemplate.waitPostInstallFinish", t.WaitPostInstall)
	note("runtime.runtimeClass", !slices.Contains(defaultTexts, t.Runtime.Class))
	note("extendParam.enabledCESMonitoring", t.Extend.Monitoring != nil && *t.Extend.Monitoring)
	note("repairPolicy.policy", p.Spec.RepairPolicy.Enable && cmp.Or(p.Spec.RepairPolicy.Policy, restartNode) != restartNode)
	// A 0 is a setting here, and -1 is none.
	note("autoscaling.scaleDownUnneededTime", !slices.Contains([]string{"", "-1"}, textOf(a.UnneededTime)))
	note("autoscaling.scaleDownUtilizationThreshold", !slices.Contains([]string{"", "-1"}, textOf(a.UtilizationThreshold)))
	note("extensionScaleGroups.capacityReservationSpecification", slices.ContainsFunc(p.Spec.ScaleGroups, func(g scaleGroup) bool { return isSet(g.Spec.Reservation) }))
	note("the deletion of the default scale group", t.Flavor == "")
	note("the prepaid period, which CCE does not show", t.BillingMode != billingHourly && t.Extend.Periods == 0)
	slices.Sort(names)
	return names
}

// setMembers names the members that are set, of a struct of json.RawMessage.
func setMembers(prefix string, members any) (names []string) {
	v := reflect.ValueOf(members).Elem()
	for i := range v.NumField() {
		if isSet(v.Field(i).Bytes()) {
			name, _, _ := strings.Cut(v.Type().Field(i).Tag.Get("json"), ",")
			names = append(names, prefix+name)
		}
	}
	return names
}

// defaultTexts are what CCE shows for a setting that nobody gave.
var defaultTexts = []string{"", "0", "false", "none", "center", "runc", "reset_managed_volumes"}

func isSet(value json.RawMessage) bool {
	var members map[string]json.RawMessage
	if len(value) == 0 || json.Unmarshal(value, &members) != nil {
		return len(value) > 0 && !slices.Contains(defaultTexts, textOf(value))
	}
	for _, member := range members {
		if isSet(member) {
			return true
		}
	}
	return false
}

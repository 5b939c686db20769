package cce

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"

	"github.com/nodepools/provider-nodepool/internal/sim/world"
)

const kubelet = "kubelet"

type setting struct {
	Name    string          `json:"name"`
	Default json.RawMessage `json:"default"`
	Type    string          `json:"type"`
	ValidAt string          `json:"validAt"`
	Empty   bool            `json:"empty"`
	Schema  string          `json:"schema"`
}

func newSetting(name, kind, value string) setting {
	return setting{Name: name, Type: kind, Default: json.RawMessage(value), ValidAt: "immediately", Empty: true, Schema: "kubernetes"}
}

var kubeletSettings = []setting{
	newSetting("cpu-manager-policy", "string", `"none"`),
	newSetting("topology-manager-policy", "string", `"none"`),
	newSetting("max-pods", "int", "110"),
	newSetting("pod-pids-limit", "int", "-1"),
	newSetting("kube-api-qps", "float", "100"),
	newSetting("kube-api-burst", "int", "100"),
	newSetting("registry-pull-qps", "int", "5"),
	newSetting("registry-burst", "int", "10"),
	newSetting("serialize-image-pulls", "bool", "false"),
	newSetting("allowed-unsafe-sysctls", "strings", "[]"),
	newSetting("image-gc-high-threshold", "int", "80"),
	newSetting("image-gc-low-threshold", "int", "70"),
	newSetting("container-log-max-size", "int", "50"),
	newSetting("container-log-max-files", "int", "20"),
	newSetting("system-reserved-mem", "int", "0"),
	newSetting("kube-reserved-mem", "int", "0"),
}

func (s setting) accepts(value json.RawMessage) bool {
	targets := map[string]any{"string": new(string), "int": new(int), "float": new(float64), "bool": new(bool), "strings": new([]string)}
	return json.Unmarshal(value, targets[s.Type]) == nil
}

// kubeletValues returns the kubelet's items in the packages. The last of a name counts, and null unsets it.
func kubeletValues(packages ...packageConfiguration) map[string]json.RawMessage {
	values := map[string]json.RawMessage{}
	for _, p := range packages {
		for _, item := range p.Configurations {
			if p.Name == kubelet {
				values[item.Name] = item.Value
			}
		}
	}
	for name, value := range values {
		if value == nil || string(value) == "null" {
			delete(values, name)
		}
	}
	return values
}

// mergeConfiguration lays edits over the stored packages. Unknown packages and names are dropped without a word.
func mergeConfiguration(stored, edits []packageConfiguration) ([]packageConfiguration, error) {
	values := kubeletValues(slices.Concat(stored, edits)...)
	var items []configurationItem
	for _, s := range kubeletSettings {
		if value, ok := values[s.Name]; ok {
			if !s.accepts(value) {
				return nil, refuse(codeInvalid, "the kubelet setting %s must be of type %s", s.Name, s.Type)
			}
			items = append(items, configurationItem{Name: s.Name, Value: value})
		}
	}
	if items == nil {
		return nil, nil
	}
	return []packageConfiguration{{Name: kubelet, Configurations: items}}, nil
}

// showConfiguration gives every setting, those at their defaults too.
func (c call) showConfiguration() (configuration, error) {
	t := templateOf(c.pool).Spec.NodeTemplate
	set := kubeletValues(t.ConfigurationsOverride...)
	atCreate := map[string]int{"max-pods": t.ExtendParam.MaxPods, "system-reserved-mem": t.ExtendParam.SystemReservedMem, "kube-reserved-mem": t.ExtendParam.KubeReservedMem}
	items := world.Map(kubeletSettings, func(s setting) configurationItem {
		value := s.Default
		if n, ok := atCreate[s.Name]; ok {
			value = json.RawMessage(strconv.Itoa(n))
		}
		return configurationItem{Name: s.Name, Value: json.RawMessage(cmp.Or(string(set[s.Name]), string(value)))}
	})
	return configuration{
		Kind: "Configuration", APIVersion: "v3", Metadata: configurationMetadata{Name: "configuration"},
		Spec: clusterConfigurationsSpec{Packages: []packageConfiguration{{Name: kubelet, Configurations: items}}},
	}, nil
}

func (c call) updateConfiguration(in configuration) (configuration, error) {
	t := &templateOf(c.pool).Spec.NodeTemplate
	stored := t.ConfigurationsOverride
	if c.Alternate {
		stored = nil
	}
	merged, err := mergeConfiguration(stored, in.Spec.Packages)
	if err := world.First(checkKind(in.Kind, in.APIVersion, "Configuration"), world.Require(in.Metadata.Name != "", "metadata.name is required"), err); err != nil {
		return configuration{}, err
	}
	t.ConfigurationsOverride = merged
	return c.showConfiguration()
}

func (c call) showConfigurationDetails() (map[string][]setting, error) {
	listed := slices.Clone(kubeletSettings)
	for i, s := range listed {
		if c.Alternate && s.Name == "kube-api-burst" { // The listed default need not be what a pool starts with.
			listed[i].Default = json.RawMessage("300")
		}
	}
	return map[string][]setting{kubelet: listed}, nil
}

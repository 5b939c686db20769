package cce

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/nodepools/provider-nodepool/internal/sim/world"
)

const (
	autoscalerName = "autoscaler"
	// AddonVersion is the seeded autoscaler's version.
	AddonVersion = "1.30.9"
	// AddonVersion2 is the newest stable one that suits a v1.30 cluster.
	AddonVersion2 = "1.30.18"
)

type addonList[T any] struct {
	APIVersion string `json:"apiVersion"`
	Items      []T    `json:"items"`
	Kind       string `json:"kind"`
}

type addonInstance struct {
	APIVersion string        `json:"apiVersion"`
	Kind       string        `json:"kind"`
	Metadata   addonMetadata `json:"metadata"`
	Spec       instanceSpec  `json:"spec"`
	Status     struct {
		Status  string `json:"status"`
		Message string `json:"message"`
	} `json:"status"`
}

type addonMetadata struct {
	Annotations map[string]string `json:"annotations,omitempty"`
	Name        string            `json:"name,omitempty"`
	UID         string            `json:"uid,omitempty"`
}

type instanceSpec struct {
	AddonTemplateName string                  `json:"addonTemplateName"`
	ClusterID         string                  `json:"clusterID"`
	Values            map[string]world.Values `json:"values"`
	Version           string                  `json:"version"`
}

type addonTemplate struct {
	Metadata addonMetadata `json:"metadata"`
	Spec     struct {
		Versions []addonVersion `json:"versions"`
	} `json:"spec"`
}

type addonVersion struct {
	Input struct {
		Basic      world.Values            `json:"basic"`
		Parameters map[string]world.Values `json:"parameters"`
	} `json:"input"`
	Stable          bool             `json:"stable"`
	SupportVersions []supportVersion `json:"supportVersions"`
	Version         string           `json:"version"`
}

type supportVersion struct {
	ClusterType    string   `json:"clusterType"`
	ClusterVersion []string `json:"clusterVersion"`
}

var defaultCustom = world.ValuesOf(`{"cluster_id":"","tenant_id":"","scaleDownEnabled":false,"scaleDownUnneededTime":10,
"scaleDownDelayAfterAdd":10,"scaleDownDelayAfterDelete":10,"scaleDownDelayAfterFailure":3,"scaleDownUtilizationThreshold":0.5,
"maxEmptyBulkDeleteFlag":10,"unremovableNodeRecheckTimeout":5,"maxNodesTotal":1000,"coresTotal":32000,"memoryTotal":128000,
"scaleUpUnscheduledPodEnabled":true,"scaleUpUtilizationEnabled":true,"skipNodesWithCustomControllerPods":true,
"ignoreDaemonSetsUtilization":false,"logLevel":4}`)

// addonVersions are in no order, and the highest ones are unstable or for another cluster version.
var addonVersions = []addonVersion{
	newAddonVersion("1.31.2", true), newAddonVersion(AddonVersion2, true), newAddonVersion("1.30.20", false), newAddonVersion(AddonVersion, true),
}

func newAddonVersion(version string, stable bool) addonVersion {
	v := addonVersion{Version: version, Stable: stable, SupportVersions: []supportVersion{{"VirtualMachine", []string{"v" + version[:4] + ".*"}}}}
	v.Input.Basic = world.ValuesOf(fmt.Sprintf(`{"image_version":%q,"swr_user":"hwofficial"}`, version))
	v.Input.Parameters = map[string]world.Values{
		"custom": defaultCustom, "flavor1": world.ValuesOf(`{"name":"Single","replicas":1}`), "flavor2": world.ValuesOf(`{"name":"HA50","replicas":2}`),
	}
	return v
}

func newAutoscaler(c *world.Cluster) *world.Autoscaler {
	if c.NoAutoscaler {
		return nil
	}
	input := newAddonVersion(AddonVersion, true).Input
	return &world.Autoscaler{
		Version: AddonVersion, Status: "running", Basic: input.Basic, Flavor: input.Parameters["flavor2"],
		Options: defaultCustom.With(world.Values{"cluster_id": world.JSON(c.ID), "tenant_id": world.JSON(projectOf(c.Account, c.Region))}),
	}
}

func addonID(n int, c *world.Cluster) string { return fmt.Sprintf("%08d%s", n, c.ID[8:]) }

func renderAddon(n int, name string, c *world.Cluster, a *world.Autoscaler) addonInstance {
	out := addonInstance{
		Kind: "Addon", APIVersion: "v3", Metadata: addonMetadata{Name: name, UID: addonID(n, c)},
		Spec: instanceSpec{
			AddonTemplateName: name, ClusterID: c.ID, Version: a.Version,
			Values: map[string]world.Values{"basic": a.Basic, "flavor": a.Flavor, "custom": a.Options},
		},
	}
	if out.Status.Status = a.Status; strings.HasSuffix(a.Status, "Failed") {
		out.Status.Message = "timed out waiting for the add-on's pods"
	}
	return out
}

func (c call) renderAutoscaler() addonInstance {
	return renderAddon(2, autoscalerName, c.cluster, c.cluster.Autoscaler)
}

func (c call) listAddons() (addonList[addonInstance], error) {
	out := addonList[addonInstance]{Kind: "Addon", APIVersion: "v3"}
	id := c.query.Get("cluster_id")
	if err := world.First(world.Require(id != "", "cluster_id is required"), coded(codeAddonNotFound, c.findCluster(id))); err != nil {
		return out, err
	}
	all := []addonInstance{renderAddon(1, "coredns", c.cluster, &world.Autoscaler{Version: "1.30.1", Status: "running"})}
	if c.cluster.Autoscaler != nil {
		all = append(all, c.renderAutoscaler())
	}
	for _, a := range all { // With no match, the list is null.
		if cmp.Or(c.query.Get("addon_template_name"), a.Metadata.Name) == a.Metadata.Name {
			out.Items = append(out.Items, a)
		}
	}
	return out, nil
}

func (c call) listAddonTemplates() (addonList[addonTemplate], error) {
	out := addonList[addonTemplate]{Kind: "Addon", APIVersion: "v3", Items: []addonTemplate{}}
	if cmp.Or(c.query.Get("addon_template_name"), autoscalerName) == autoscalerName {
		t := addonTemplate{Metadata: addonMetadata{Name: autoscalerName}}
		t.Spec.Versions = addonVersions
		out.Items = append(out.Items, t)
	}
	return out, nil
}

func (c call) createAddon(in addonInstance) (addonInstance, error) {
	in.Spec.Version = cmp.Or(in.Spec.Version, AddonVersion2)
	a, err := c.checkAddon(in, "install")
	if err != nil {
		return in, err
	}
	if c.cluster.Autoscaler != nil {
		return in, refuse("CCE.03409001", "the add-on instance already exists")
	}
	c.cluster.Autoscaler = a
	c.Deploy(c.cluster, "installing", "installFailed")
	return c.renderAutoscaler(), nil
}

// updateAddon resets every value that the request leaves out.
func (c call) updateAddon(in addonInstance) (addonInstance, error) {
	a, err := c.checkAddon(in, "upgrade")
	switch {
	case err != nil:
		return in, err
	case c.cluster.Autoscaler == nil || !strings.HasSuffix(c.request.URL.Path, "/"+addonID(2, c.cluster)):
		return in, refuse(codeNotFound, "add-on instance not found")
	case slices.Contains([]string{"installing", "upgrading", "deleting", "rollbacking"}, c.cluster.Autoscaler.Status):
		return in, refuse("CCE.01409002", "the add-on instance is %s", c.cluster.Autoscaler.Status)
	}
	c.cluster.Autoscaler = a
	c.Deploy(c.cluster, "upgrading", "upgradeFailed")
	return c.renderAutoscaler(), nil
}

func (c *call) checkAddon(in addonInstance, verb string) (*world.Autoscaler, error) {
	annotation := "addon." + verb + "/type"
	i := slices.IndexFunc(addonVersions, func(v addonVersion) bool { return v.Version == in.Spec.Version })
	if err := world.First(
		checkKind(in.Kind, in.APIVersion, "Addon"), c.findCluster(in.Spec.ClusterID),
		world.OneOf(annotation, in.Metadata.Annotations[annotation], verb),
		world.OneOf("addonTemplateName", in.Spec.AddonTemplateName, autoscalerName),
		world.Require(i >= 0, "the add-on has no version %q", in.Spec.Version),
	); err != nil {
		return nil, err
	}
	v, given := addonVersions[i], in.Spec.Values
	a := &world.Autoscaler{
		Version: v.Version, Basic: given["basic"], Flavor: v.Input.Parameters["flavor1"].With(given["flavor"]), Options: defaultCustom.With(given["custom"]),
	}
	faults := []error{
		world.Require(regexp.MustCompile(v.SupportVersions[0].ClusterVersion[0]).MatchString(c.cluster.Version), "version %s does not support this cluster", v.Version),
		world.OneOf("basic.image_version", string(a.Basic["image_version"]), strconv.Quote(v.Version)),
		world.OneOf("custom.cluster_id", string(a.Options["cluster_id"]), strconv.Quote(c.cluster.ID)),
		world.OneOf("custom.tenant_id", string(a.Options["tenant_id"]), strconv.Quote(projectOf(c.key.Account, c.region))),
	}
	for _, name := range slices.Sorted(maps.Keys(defaultCustom)) {
		faults = append(faults, world.Require(typeOf(unquoted(a.Options[name], defaultCustom[name])) == typeOf(defaultCustom[name]), "custom.%s has the wrong type", name))
	}
	threshold, _ := strconv.ParseFloat(string(a.Options["scaleDownUtilizationThreshold"]), 64) // Its type is checked above.
	return a, world.First(append(faults, world.Require(threshold >= 0 && threshold <= 1, "custom.scaleDownUtilizationThreshold is not from 0 to 1"))...)
}

// unquoted reads a number or flag that came as a string, as Terraform sends them and CCE keeps them.
func unquoted(value, usual json.RawMessage) json.RawMessage {
	var text string
	if typeOf(usual) != "string" && json.Unmarshal(value, &text) == nil && json.Valid([]byte(text)) {
		return json.RawMessage(text)
	}
	return value
}

func typeOf(value json.RawMessage) string {
	var decoded any
	world.Overlay(&decoded, value)
	return fmt.Sprintf("%T", decoded)
}

package huawei

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

func TestValidate(t *testing.T) {
	entries := func(n int) string {
		members := make([]string, n)
		for i := range members {
			members[i] = fmt.Sprintf(`"k%d":"v"`, i)
		}
		return "{" + strings.Join(members, ",") + "}"
	}
	layout := func(selectors, groups string) string {
		return `"dataDisks":[{"sizeGiB":100}],"huawei":{"storage":{"selectors":[` + selectors + `],"groups":[` + groups + `]}}`
	}
	const (
		zone, types = `,"network":{"zones":["az1"]}`, `"machine":{"instanceTypes":["s6","c7"]}`
		selector    = `{"name":"a","source":"evs"}`
		group       = `{"name":"vgpaas","selectors":["a"],"spaces":[{"name":"share","percent":100}]}`
	)
	// Each spec, and the paths of its faults.
	for spec, want := range map[string]string{
		`"name":"web_pool"`:                                 "name",
		`"runtime":{"version":"1.6"}`:                       "runtime.version",
		`"tencent":{"cooldownSeconds":5}`:                   "tencent.cooldownSeconds",
		`"os":"Ubuntu 22.04","huawei":{"osHardening":true}`: "huawei.osHardening",
		`"network":{"zones":["random"]}`:                    "network.zones",

		autoscaled + "," + types + zone: "",
		types + zone:                    "machine.instanceTypes",
		autoscaled + "," + types:        "machine.instanceTypes",
		`"network":{"zones":["a","b"]}`: "network.zones",
		autoscaled + "," + types + zone + `,"huawei":{"priority":0}`:                                                                   "huawei.priority",
		`"huawei":{"priority":1,"scaleDownCooldownMinutes":1}`:                                                                         "huawei.scaleDownCooldownMinutes huawei.priority",
		`"huawei":{"scaleGroups":[{"name":"a","instanceType":"c7"}]}`:                                                                  "huawei.scaleGroups",
		autoscaled + "," + types + `,"network":{"zones":["a","b","c","d","e","f"]}`:                                                    "machine.instanceTypes",
		autoscaled + "," + types + zone + `,"huawei":{"scaleGroups":[{"name":"a","instanceType":"m7"}]}`:                               "machine.instanceTypes",
		`"huawei":{"scaleGroups":[{"name":"default","instanceType":"s6","priority":1}]}` + zone:                                        "huawei.scaleGroups[0].name huawei.scaleGroups[0] huawei.scaleGroups[0].priority",
		`"huawei":{"scaleGroups":[{"name":"a","instanceType":"c7","autoscaling":{"min":0,"max":1}}]}` + zone:                           "huawei.scaleGroups[0].autoscaling",
		autoscaled + zone + `,"huawei":{"scaleGroups":[{"name":"a","instanceType":"c7","autoscaling":{"min":0,"max":10}}]}`:            "huawei.scaleGroups[0].autoscaling.max",
		autoscaled + zone + `,"huawei":{"scaleGroups":[{"name":"a","instanceType":"c7","autoscaling":{"min":0,"max":1,"initial":1}}]}`: "huawei.scaleGroups[0].autoscaling.initial",

		`"systemDisk":{"sizeGiB":10,"iops":3000}`:                                                             "systemDisk.sizeGiB systemDisk.iops",
		`"systemDisk":{"type":"GPSSD2"},"billing":{"prepaid":{"months":10}}`:                                  "systemDisk.iops systemDisk.throughputMBps systemDisk.type billing.prepaid.months",
		`"systemDisk":{"type":"FUTURE","iops":1}`:                                                             "",
		`"dataDisks":[{"sizeGiB":10,"mountPath":"/a","fileSystem":"xfs"},{"sizeGiB":10,"fileSystem":"ext4"}]`: "dataDisks[0].sizeGiB dataDisks[0].fileSystem dataDisks[1].fileSystem",
		`"systemDisk":{"huawei":{"passthrough":false}},"huawei":{"type":"ElasticBMS","autoPay":true}`:         "systemDisk.huawei.passthrough huawei.autoPay",
		layout(selector, group): "",
		layout(`{"name":"a","source":"evs","sizeGiB":200}`, group):                        "huawei.storage.selectors[0]",
		layout(selector, strings.NewReplacer("vgpaas", "x", `"a"`, `"b"`).Replace(group)): "huawei.storage.groups[0].selectors huawei.storage.groups",
		strings.Replace(layout(selector, group), `100}]`, `100,"usage":"Runtime"}]`, 1):   "dataDisks[0]",

		`"labels":` + entries(15):                                                      "",
		`"labels":` + entries(16) + `,"tags":` + entries(9):                            "labels tags",
		`"labels":{"cce.cloud.com/x":""},"tags":{"CCE-x":""}`:                          "labels[cce.cloud.com/x] tags[CCE-x]",
		`"scripts":{"preInstall":"` + strings.Repeat("x", 7680) + `"}`:                 "",
		`"scripts":{"preInstall":"` + strings.Repeat("x", 7681) + `"}`:                 "scripts",
		`"maxPods":8,"kubeletArgs":{"max-pods":"8"}`:                                   "maxPods kubeletArgs[max-pods]",
		`"cordonOnJoin":true,"huawei":{"initializedConditions":["NodeInitial","a b"]}`: "cordonOnJoin huawei.initializedConditions[0] huawei.initializedConditions[1]",
	} {
		var paths []string
		for _, fault := range Rules().Check(specOf(t, spec), true) {
			paths = append(paths, fault.Path)
		}
		if got := strings.Join(paths, " "); got != want {
			t.Errorf("%.200s:\ngot faults in %q, want %q", spec, got, want)
		}
	}
}

func TestWarnings(t *testing.T) {
	const types = autoscaled + `,"machine":{"instanceTypes":["s6","c7"]}`
	// Each spec, and the fields that it is warned of.
	for spec, want := range map[string]string{
		`"cordonOnJoin":true`:               "",
		autoscaled + `,"cordonOnJoin":true`: "cordonOnJoin",
		types:                               "huawei.priority",
		types + `,"huawei":{"priority":1}`:  "",
		`"tags":{"a/b":"c","d":"e,f","path":"g/h","sys-team":"i"}`: "tags[a/b] tags[d] tags[sys-team]",
	} {
		var fields []string
		for _, warning := range warnings(specOf(t, spec)) {
			field, _, _ := strings.Cut(warning, ":")
			fields = append(fields, field)
		}
		equal(t, spec, strings.Join(fields, " "), want)
	}
}

func TestValidatePassword(t *testing.T) {
	for password, valid := range map[nodepool.Secret]bool{"Passw0rd": true, "pass-w0rd": true, "Pa0-": false, "password1": false, "Passw0rd é": false, "Toor-1234": false} {
		faults := validate(nodepool.Spec{Login: nodepool.Login{Password: password}}, true)
		if valid != (len(faults) == 0) || strings.Contains(faults.Error(), string(password)) {
			t.Errorf("%s: got %v, want valid = %t and no quote", string(password), faults, valid)
		}
	}
}

func TestNormalizeDataDisks(t *testing.T) {
	const secret = `"type":"SSD","encrypted":true,"kmsKeyID":"k"`
	for name, tc := range map[string]struct{ disks, live, want string }{
		"RawLookAlikeIsNotFormatted": {
			disks: `{"sizeGiB":100,"huawei":{"dssPoolID":"d"}},{"sizeGiB":50},{"sizeGiB":100,"mountPath":"/a"}`,
			want:  `{"type":"GPSSD","sizeGiB":100,"mountPath":"/a"},{"type":"GPSSD","sizeGiB":50},{"type":"GPSSD","sizeGiB":100,"huawei":{"dssPoolID":"d"}}`,
		},
		"SettingsStayWithTheirDisk": {
			disks: `{"sizeGiB":300,"mountPath":"/b"},{"sizeGiB":100,"mountPath":"/new"}`,
			live:  `{"type":"SAS","sizeGiB":100,"mountPath":"/a"},{` + secret + `,"sizeGiB":200,"mountPath":"/b"}`,
			want:  `{` + secret + `,"sizeGiB":300,"mountPath":"/b"},{"type":"GPSSD","sizeGiB":100,"mountPath":"/new"}`,
		},
		"RemountKeepsEncryption": {
			disks: `{"sizeGiB":100,"mountPath":"/b"}`, live: `{` + secret + `,"sizeGiB":100,"mountPath":"/a"}`, want: `{` + secret + `,"sizeGiB":100,"mountPath":"/b"}`,
		},
		"NewTypeDropsTheOldRates": {
			disks: `{"type":"SSD","sizeGiB":100,"encrypted":false}`, live: `{"type":"ESSD2","iops":5000,"sizeGiB":100,"encrypted":true,"kmsKeyID":"k"}`,
			want: `{"type":"SSD","sizeGiB":100,"encrypted":false,"usage":"Raw"}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			with := func(disks string) nodepool.Spec { return specOf(t, `"dataDisks":[`+disks+`]`) }
			spec := with(tc.disks)
			equal(t, "disks", normalize(spec, new(with(tc.live))).DataDisks, with(tc.want).DataDisks)
			equal(t, "argument", spec, with(tc.disks))
		})
	}
}

func TestReach(t *testing.T) {
	const zone, otherType = `"network":{"zones":["az1"]}`, `"machine":{"instanceTypes":["c7"]}`
	const prepaid, spot = `"billing":{"prepaid":{"months":1}}`, `"billing":{"spot":{}}`
	for _, tc := range []struct {
		field      nodepool.Field
		spec, live string
		want       nodepool.Reach
	}{
		{"machine.instanceTypes", otherType, ``, newPoolOnly},
		{"machine.instanceTypes", `"machine":{"instanceTypes":["s6","c7"]},` + zone, zone, newNodes},
		{"machine.instanceTypes", `"machine":{"instanceTypes":["s6","c7"]},` + zone, ``, newPoolOnly},
		{"network.zones", `"network":{"zones":["az1","az2"]}`, zone, newNodes},
		{"network.zones", `"network":{"zones":["az2","az1"]}`, zone, newPoolOnly},
		{"maxPods", `"maxPods":16`, `"maxPods":32`, ""},
		{"huawei.systemReserved.memoryMiB", `"huawei":{"systemReserved":{"memoryMiB":3}}`, `"huawei":{"systemReserved":{"memoryMiB":2}}`, ""},
		{"imageID", `"imageID":"i"`, ``, ""},
		{"imageID", `"imageID":"i",` + otherType, ``, newPoolOnly},
		{"billing.spot", spot, ``, newPoolOnly},
		{"billing.spot", `"billing":{"spot":{"maxPrice":"1"}}`, spot, ""},
		{"network.publicIP", ``, `"network":{"publicIP":{"bandwidthMbps":1}}`, newPoolOnly},
		{"huawei.serverGroupID", `"huawei":{"serverGroupID":"g"}`, ``, newPoolOnly},
		{"huawei.serverGroupID", ``, `"huawei":{"serverGroupID":"g"}`, ""},
		{"dataDisks", `"dataDisks":[{"type":"ESSD2"}]`, prepaid, newPoolOnly},
		{"dataDisks", `"dataDisks":[{"type":"ESSD2"}]`, ``, ""},
	} {
		if got := reach(tc.field, specOf(t, tc.spec), specOf(t, tc.live)); got != tc.want {
			t.Errorf("%s from {%s} to {%s}: got %q, want %q", tc.field, tc.live, tc.spec, got, tc.want)
		}
	}
}

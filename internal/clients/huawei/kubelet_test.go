package huawei

import (
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

var configReplies = []reply{
	{body: `{"spec":{"packages":[
		{"name":"kubelet","configurations":[{"name":"cpu-manager-policy","value":"none"},{"name":"kube-api-qps","value":50},{"name":"max-pods","value":64}]},
		{"name":"kube-proxy","configurations":[{"name":"conntrack-min","value":7}]}]}}`},
	{body: `{"kubelet":[{"name":"cpu-manager-policy","default":"none","type":"str"},{"name":"kube-api-qps","default":100,"type":"float"},
		{"name":"max-pods","default":110,"type":"int"},{"name":"with-local-dns","default":false,"type":"bool"},
		{"name":"allowed-unsafe-sysctls","default":[]},{"name":"fixed","default":1,"type":"int","validAt":"static"}]}`},
}

func markedWith(mark string) string {
	if mark == "" {
		return `"k8sTags":{}`
	}
	return `"k8sTags":{"` + kubeletLabel + `":"` + mark + `"}`
}

func TestComplete(t *testing.T) {
	others := []string{"configuration.kube-proxy.conntrack-min", "configuration.kubelet.max-pods"}
	for name, tc := range map[string]struct {
		template   string
		all        bool
		want       map[string]string
		unmodelled []string
		calls      int
	}{
		"UnmarkedIsSkipped":     {},
		"AllReportsWhatDiffers": {all: true, want: map[string]string{"kube-api-qps": "50"}, unmodelled: others, calls: 2},
		"OwnedPoolHasOnlyWhatItsMarkNames": {
			template: `"k8sTags":{"` + nodepool.OwnerLabel + `":"h-1"}`, all: true, calls: 2,
			unmodelled: []string{others[0], "configuration.kubelet.kube-api-qps", others[1]},
		},
		"MarkedDefaultReadsBack": {template: markedWith("BRMP7LPM"), want: map[string]string{"kube-api-qps": "50", "cpu-manager-policy": "none"}, unmodelled: others, calls: 2},
	} {
		t.Run(name, func(t *testing.T) {
			d, cloud, pool := livePool{template: tc.template}.open(t, configReplies...)
			pool, err := d.Complete(t.Context(), pool, tc.all)
			check(t, err)
			equal(t, "kubeletArgs", pool.Spec.KubeletArgs, tc.want)
			equal(t, "the mark as a label", pool.Spec.Labels[kubeletLabel], "")
			equal(t, "unmodelled", pool.Unmodelled, tc.unmodelled)
			equal(t, "calls", len(cloud.sent), tc.calls)
		})
	}
}

func TestCompleteReusesAReadForTenMinutes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d, cloud, pool := livePool{}.open(t, append(configReplies[:2:2], configReplies...)...)
		for _, step := range []struct {
			wait  time.Duration
			calls int
		}{{0, 2}, {9 * time.Minute, 2}, {time.Minute, 4}} {
			time.Sleep(step.wait)
			_, err := d.Complete(t.Context(), pool, true)
			check(t, err)
			equal(t, "calls", len(cloud.sent), step.calls)
		}
	})
}

func TestKubeletUpdate(t *testing.T) {
	configure := func(settings string) string {
		return `{"kind":"Configuration","apiVersion":"v3","metadata":{"name":"configuration"},"spec":{"packages":[
			{"name":"kubelet","configurations":[` + settings + `,{"name":"max-pods","value":64}]},
			{"name":"kube-proxy","configurations":[{"name":"conntrack-min","value":7}]}]}}`
	}
	remark := func(mark string) string { return updateBody(t, `"nodeTemplate":{`+markedWith(mark)+`}`) }
	typed := map[string]string{"kube-api-qps": "50.0", "with-local-dns": "true", "allowed-unsafe-sysctls": `["net.*"]`, "cpu-manager-policy": "7"}
	for name, tc := range map[string]struct {
		mark          string
		args          map[string]string
		body, refusal string
		unfinished    bool
	}{
		"MarkGoesFirst":       {args: map[string]string{"cpu-manager-policy": "static"}, body: remark("BRMP"), unfinished: true},
		"MarkAloneSuffices":   {mark: "7LPM", args: map[string]string{"cpu-manager-policy": "none", "kube-api-qps": "50"}, body: remark("BRMP7LPM")},
		"RemovedIsResetFirst": {mark: "7LPM", body: configure(`{"name":"kube-api-qps","value":100}`), unfinished: true},
		"MarkGoesLast":        {mark: "BRMP", body: updateBody(t, ``)},
		"ValuesAreTyped": {mark: kubeletMark(typed), args: typed, body: configure(`{"name":"cpu-manager-policy","value":"7"},{"name":"with-local-dns","value":true},
			{"name":"allowed-unsafe-sysctls","value":["net.*"]},{"name":"kube-api-qps","value":50}`)},
		"UnknownName": {args: map[string]string{"nope": "1"}, refusal: "kubeletArgs[nope]: CCE has no such setting"},
		"WrongType":   {args: map[string]string{"with-local-dns": "yes"}, refusal: "kubeletArgs[with-local-dns]: must be of type bool"},
		"Static":      {args: map[string]string{"fixed": "2"}, refusal: "kubeletArgs[fixed]: CCE fixes"},
	} {
		t.Run(name, func(t *testing.T) {
			d, cloud, pool := livePool{template: markedWith(tc.mark)}.open(t, configReplies...)
			u := edited(t, pool, ``, "kubeletArgs")
			u.Target.KubeletArgs = tc.args
			carried, err := d.Update(t.Context(), u)
			if tc.refusal != "" {
				if !errors.Is(err, nodepool.ErrRejected) || !strings.Contains(err.Error(), tc.refusal) || len(cloud.sent) != 2 {
					t.Errorf("got %v after %v, want %q and no write", err, cloud.lines(), tc.refusal)
				}
				return
			}
			check(t, err)
			equal(t, "unfinished", len(carried) == 0, tc.unfinished)
			equal(t, "calls", len(cloud.sent), 3)
			equalJSON(t, cloud.sent[2].body, tc.body)
		})
	}
}

// setting reads one of the pool's kubelet settings from the cloud.
func (m *managed) setting(name string) string {
	config, err := m.driver.readConfiguration(m.Context(), m.live())
	check(m.T, err)
	return config.current(option{Name: name})
}

func TestOnlyNamedKubeletSettingsAreReset(t *testing.T) {
	onBothSides(t, func(m *managed) {
		m.apply(func(s *nodepool.Spec) { s.Scaling.Replicas = new(0) })
		for _, step := range []struct {
			args        nodepool.TextMap
			pids, pulls string
		}{
			{nodepool.TextMap{"pod-pids-limit": "4096"}, "4096", "5"},
			{nodepool.TextMap{"registry-pull-qps": "9"}, "-1", "9"},
			{nil, "-1", "5"},
		} {
			m.apply(func(s *nodepool.Spec) { s.KubeletArgs = step.args })
			got := []string{m.setting("pod-pids-limit"), m.setting("registry-pull-qps"), m.setting("kube-api-burst")}
			equal(m.T, "settings", got, []string{step.pids, step.pulls, "100"})
		}
		if mark, ok := m.pool().Labels[kubeletLabel]; ok {
			m.Errorf("the mark %q outlives the last setting", mark)
		}
	})
}

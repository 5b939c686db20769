package huawei

import (
	"crypto/sha256"
	"encoding/base32"
	"maps"
	"slices"
	"strings"

	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

const (
	// kubeletLabel says which of a pool's kubelet settings are the spec's, since
	// CCE cannot tell a setting that was given from one that never was. Its value
	// is a digest of each name in kubeletArgs, then a letter for each tunable that was changed in place.
	kubeletLabel = model.MarkPrefix + "kubelet"
	digestLength = 4
	// maxKubeletArgs is how many digests fit a label's value beside the letters.
	maxKubeletArgs = (63 - len(tunables)) / digestLength
)

// A tunable is a field that a create sets in the template, and a later change
// only in the kubelet's settings, where the template does not show it.
type tunable struct {
	field   model.Field
	setting string
	// letter is in lower case, which no digest is.
	letter string
	// roomier is the sign of a change that leaves pods more room.
	roomier int
	in      func(*model.Spec) **int
}

var tunables = [...]tunable{
	{"maxPods", "max-pods", "p", +1, func(s *model.Spec) **int { return &s.MaxPods }},
	{"huawei.kubeReserved.memoryMiB", "kube-reserved-mem", "k", -1, func(s *model.Spec) **int { return &s.Huawei.KubeReserved.MemoryMiB }},
	{"huawei.systemReserved.memoryMiB", "system-reserved-mem", "s", -1, func(s *model.Spec) **int { return &s.Huawei.SystemReserved.MemoryMiB }},
}

// tunesInPlace reports whether the change can go to running nodes. One that
// takes room away could make the kubelet throw out pods undrained, so it needs a new pool.
func tunesInPlace(field model.Field, spec, live model.Spec) bool {
	for _, t := range tunables {
		if want, has := *t.in(&spec), *t.in(&live); t.field == field && want != nil && has != nil {
			return *want > 0 && (*want-*has)*t.roomier > 0
		}
	}
	return false
}

// isKubeletField reports whether an update writes the field through the kubelet's settings.
func isKubeletField(field model.Field) bool {
	return field == fieldKubeletArgs || slices.ContainsFunc(tunables[:], func(t tunable) bool { return t.field == field })
}

func nameDigest(name string) string {
	sum := sha256.Sum256([]byte(name))
	return base32.StdEncoding.EncodeToString(sum[:])[:digestLength]
}

func kubeletMark(args map[string]string) string {
	var mark strings.Builder
	for _, name := range slices.Sorted(maps.Keys(args))[:min(len(args), maxKubeletArgs)] {
		mark.WriteString(nameDigest(name))
	}
	return mark.String()
}

func marked(mark, name string) bool {
	digest := nameDigest(name)
	for ; len(mark) >= digestLength; mark = mark[digestLength:] {
		if strings.HasPrefix(mark, digest) {
			return true
		}
	}
	return false
}

// kubeletMark returns the pool's mark. A pool that is being adopted gets one for the settings that it was seen to have.
func (n native) kubeletMark() string {
	mark := n.Spec.Template.Labels[kubeletLabel]
	if n.config != nil && n.unclaimed() {
		return kubeletMark(n.config.args(mark, true))
	}
	return mark
}

// unclaimed reports whether no spec has said yet which of the pool's settings are its own.
func (p *nodePool) unclaimed() bool {
	labels := p.Spec.Template.Labels
	return labels[kubeletLabel] == "" && labels[model.OwnerLabel] == ""
}

// withKubeletMark returns a copy of the pool whose next update writes the mark.
func (p nodePool) withKubeletMark(mark string) native {
	p.Spec.Template.Labels = overlay(p.Spec.Template.Labels, map[string]string{kubeletLabel: mark})
	return native{nodePool: &p}
}

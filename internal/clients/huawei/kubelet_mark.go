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
	// is a digest of each name in kubeletArgs.
	kubeletLabel = model.MarkPrefix + "kubelet"
	digestLength = 4
	// maxKubeletArgs is how many digests fit a label's value.
	maxKubeletArgs = 63 / digestLength
)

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

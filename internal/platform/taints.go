package platform

import (
	"slices"

	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

// doubtTaints finds, for each pool that may receive pods, the taints that nothing shows those pods
// to tolerate: the ones that a giving pool lacks and the claim does not name. It is valid once hold has run.
func (c Claim) doubtTaints(placements []placement) {
	for i := range placements {
		p := &placements[i]
		if p.removed || p.gives() {
			continue
		}
		for _, taint := range p.spec.Taints {
			if taint.Effect != model.NoSchedule && taint.Effect != model.NoExecute || hasTaint(c.Spec.Taints, taint) {
				continue
			}
			if slices.ContainsFunc(placements, func(giver placement) bool {
				return giver.gives() && !hasTaint(giver.observed.Spec.ForProvider.Taints, taint)
			}) {
				p.doubtedTaints = append(p.doubtedTaints, taint.Key+":"+string(taint.Effect))
			}
		}
	}
}

// gives reports whether the pool has nodes that it is to give up.
func (p *placement) gives() bool {
	return p.observed != nil && (p.held > 0 || p.census.size > boundsOf(p.goal()).Max && !p.sizeIsIgnored())
}

func hasTaint(taints []model.Taint, taint model.Taint) bool {
	return slices.ContainsFunc(taints, func(t model.Taint) bool { return t.Key == taint.Key && t.Effect == taint.Effect })
}

package render

import (
	"fmt"
	"slices"
)

// advice is the warning, if any, that the pool shares with all autoscaled pools of its cluster.
func (p Pool) advice() string {
	if p.Autoscaling == nil || !slices.Contains(p.Warnings, p.Autoscaling.Message) {
		return ""
	}
	return p.Autoscaling.Message
}

// adviceLines says each cluster's warning once, since hundreds of pools may share it.
func (r Report) adviceLines() []line {
	var firsts []Pool
	counts := map[string]int{}
	for _, p := range r.Pools {
		if p.advice() == "" {
			continue
		}
		if counts[p.ClusterID]++; counts[p.ClusterID] == 1 {
			firsts = append(firsts, p)
		}
	}
	var lines []line
	for _, p := range firsts {
		pools := p.Namespace + "/" + p.Name
		if more := counts[p.ClusterID] - 1; more > 0 {
			pools += fmt.Sprintf(" and %d more", more)
		}
		lines = append(lines, line{'!', fmt.Sprintf("%s (cluster %s): warning: %s", pools, p.ClusterID, p.advice())})
	}
	return lines
}

package huawei

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/nodepools/provider-nodepool/internal/optional"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

// refusedInTags are refused in a tag by some builds of CCE. Huawei's own reference allows some of them.
const refusedInTags = `=*<>,\|/`

func warnings(spec model.Spec) (found []string) {
	autoscaled := spec.Scaling.Autoscaling != nil
	if autoscaled && optional.Value(spec.CordonOnJoin) {
		found = append(found, "cordonOnJoin: CCE's autoscaler orders another node for one that takes no pods after 15 minutes, and destroys it after 20; "+
			"something must set each new Node's condition "+cordonCondition+" to True before then")
	}
	if lowest := lowestPriority(spec); autoscaled && lowest > 0 && spec.Huawei.Priority == nil {
		found = append(found, fmt.Sprintf("huawei.priority: ranking the instance types gives the pool a priority of at least %d, "+
			"so CCE's autoscaler prefers it to pools with less; set it to choose", lowest))
	}
	for _, key := range slices.Sorted(maps.Keys(spec.Tags)) {
		if strings.HasPrefix(key, "sys") || strings.HasPrefix(key, "_sys_") || strings.ContainsAny(key+strings.ReplaceAll(spec.Tags[key], "/", ""), refusedInTags) {
			found = append(found, fmt.Sprintf("tags[%.128s]: CCE may refuse a key that starts with sys, and any of %s in a tag", key, refusedInTags))
		}
	}
	return found
}

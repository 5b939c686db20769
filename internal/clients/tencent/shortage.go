package tencent

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

// explainShortages says why pools lack nodes. TKE's record has no such field,
// and the last activities are read only where the pool itself gives no reason.
func (d adapter) explainShortages(ctx context.Context, pools []driver.Pool) error {
	reasons := make([]string, len(pools))
	var unexplained []string
	for i, pool := range pools {
		n := partsOf(pool)
		switch {
		case pool.State == driver.PoolDeleting:
		case pool.State == driver.PoolPartial:
			reasons[i] = n.missingPart()
		case pool.Status.Nodes.Ready < pool.Status.Nodes.Desired:
			if reasons[i] = n.obstacle(); reasons[i] == "" {
				unexplained = append(unexplained, n.group.GroupID)
			}
		}
	}
	activities, err := byID(unexplained, func(ids []string) ([]activity, error) {
		var reply activitiesReply
		err := d.call(ctx, as.action("DescribeAutoScalingGroupLastActivities"), activitiesRequest{ids, true}, &reply)
		return reply.ActivitySet.items, err
	})
	if err != nil {
		return err
	}
	for i, pool := range pools {
		pools[i].Status.Shortage = d.shortage(pool, cmp.Or(reasons[i], activities[pool.Status.Tencent.ScalingGroupID].failure()))
	}
	return nil
}

// shortage is nil without a reason.
func (d adapter) shortage(pool driver.Pool, reason string) *model.Shortage {
	if reason == "" {
		return nil
	}
	message := cloudText(reason, append(keyTexts(d.ownKeys()), pool.Spec.Secrets()...))
	return &model.Shortage{Kind: shortageKind(message), Message: message}
}

func (n parts) missingPart() string {
	switch {
	case n.record.LifeState == "creating":
		return ""
	case n.group.GroupID == "":
		return "the pool's scaling group is missing"
	case n.launch.LaunchConfigurationID == "":
		return "the pool's launch configuration is missing"
	}
	return unreadable(n.flaw())
}

// obstacle is a standing reason for which the group buys nothing.
func (n parts) obstacle() string {
	abnormal := func(status string) bool { return status != "" && status != "NORMAL" }
	switch {
	case abnormal(n.launch.LaunchConfigurationStatus):
		return "the launch configuration is in state " + n.launch.LaunchConfigurationStatus
	case abnormal(n.group.AutoScalingGroupStatus):
		return "the scaling group is in state " + n.group.AutoScalingGroupStatus
	case n.group.EnabledStatus == "DISABLED":
		return "the scaling group is disabled"
	}
	return ""
}

// failure is why the activity bought fewer servers than it set out to, or empty.
func (a activity) failure() string {
	if a.ActivityType != "SCALE_OUT" || a.StatusCode != "FAILED" && a.StatusCode != "PARTIALLY_SUCCESSFUL" {
		return ""
	}
	var causes []string
	for _, detail := range a.DetailedStatusMessageSet {
		causes = append(causes, strings.Trim(detail.Code+": "+requestIDPattern.ReplaceAllString(detail.Message, ""), ": "))
	}
	slices.Sort(causes)
	return cmp.Or(strings.Join(slices.Compact(causes), "; "), a.StatusMessage, a.StatusMessageSimplified, "the last scale-out ended as "+a.StatusCode)
}

// shortageSigns go by the text, since an activity's codes are not published.
var shortageSigns = []struct {
	kind    model.ShortageKind
	pattern *regexp.Regexp
}{
	{model.ShortagePayment, regexp.MustCompile(`(?i)insufficient.?balance|balance.{0,4}insufficient|arrears|unpaid|余额`)},
	{model.ShortageQuota, regexp.MustCompile(`(?i)quota|LimitExceeded|配额`)},
	{model.ShortageStock, regexp.MustCompile(`(?i)sold.?out|ResourceInsufficient|stock|售罄|库存`)},
}

func shortageKind(message string) model.ShortageKind {
	for _, sign := range shortageSigns {
		if sign.pattern.MatchString(message) {
			return sign.kind
		}
	}
	return model.ShortageOther
}

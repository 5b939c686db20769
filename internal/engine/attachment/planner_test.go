package attachment

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/nodepools/provider-nodepool/internal/engine/gate"
	"github.com/nodepools/provider-nodepool/internal/engine/marks"
	"github.com/nodepools/provider-nodepool/internal/engine/plan"
	"github.com/nodepools/provider-nodepool/internal/engine/reads"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

// A row edits the facts of the owner "me", who may erase the eligible server s1.
type row struct {
	given func(*Facts)
	want  string
}

func check(t *testing.T, first func(*Facts), rows map[string]row) {
	t.Helper()
	for name, row := range rows {
		t.Run(name, func(t *testing.T) {
			f := &Facts{Server: plan.Known(driver.Server{Exists: true}), Obstacles: plan.Known(driver.Obstacles{})}
			valid := func(model.AttachmentSpec, bool) model.Faults { return nil }
			f.Rules = &driver.Rules{Cloud: "Acme", Attachment: driver.AttachmentRules{Validate: valid}}
			f.OwnerHash, f.Now, f.ReadAt = "me", time.Unix(6000, 0), time.Unix(6000, 0)
			f.Spec = model.AttachmentSpec{Place: model.Place{ClusterID: "c1"}, ServerID: "s1", AllowErase: true}
			first(f)
			row.given(f)
			d := Decide(f)
			if got := show(d); got != row.want {
				t.Errorf("\n got: %s\nwant: %s\nmessage %q, error %v", got, row.want, d.Message, d.Error)
			}
		})
	}
}

func show(d decision) string {
	faults, invalid := errors.AsType[model.Faults](d.Error)
	switch {
	case d.Need != nil:
		return "need " + d.Need.String()
	case invalid:
		return "error: invalid " + faults[0].Path
	case d.Error != nil:
		return fmt.Sprint("error: ", errors.Unwrap(d.Error))
	}
	text := string(d.State)
	if permit, ok := d.Step.(*gate.Permit); ok {
		switch harm := permit.Harm().(type) {
		case gate.Attach:
			if text += "; attach"; harm.Pool != nil {
				text += " to " + harm.Pool.Status.ID
			}
		case gate.ClaimServer:
			text += "; claim"
		case gate.ReleaseServer:
			text += "; release"
		case gate.TagAdopted:
			text += "; tag"
		case gate.Retag:
			text += map[bool]string{true: "; bid", false: "; refuse"}[harm.Tag.HasBid()]
		case gate.JoinPool:
			text += "; join " + harm.Pool.Status.ID
		case gate.Detach:
			text += "; detach"
		}
	}
	switch {
	case d.Wait:
		text += "; wait"
	case d.Blocked != nil:
		text += "; stopped"
	case d.Ready:
		text += "; ready"
	}
	return text
}

func asItIs(*Facts) {}

func tag(f *Facts, owner string) {
	f.Server.Value.Tags = map[string]string{model.AttachedTag: marks.ServerTag{OwnerHash: owner, Settings: marks.Settings(f.Spec.NodeSettings)}.String()}
}

// attached makes the server a node that carries the owner's tag. There is no record, as after a restore.
func attached(f *Facts) {
	f.Node = &driver.ClusterNode{Node: driver.Node{ID: "n1", State: driver.NodeRunning}}
	tag(f, "me")
}

func sent(f *Facts, ago time.Duration) {
	f.Record.Creating.SentAt, f.Record.Attach = f.Now.Add(-ago).Unix(), marks.AttachRecord{ServerID: "s1", State: marks.AttachSent}
}

// claimed records the claim "mine", and gives the server the owner's tag with the nonce.
func claimed(f *Facts, ago time.Duration, nonce string) {
	f.Record.Claim = marks.Claim{Nonce: "mine", At: f.Now.Add(-ago).Unix()}
	tag(f, "me")
	f.Server.Value.Tags[model.AttachedTag] += "-" + nonce
}

// wantPool refers to the pool of the owner web, which is p1 and, with two generations, also p2.
func wantPool(f *Facts, generations int) {
	var pools []driver.Pool
	for i := range generations {
		mark := marks.OwnerMark{Hash: marks.Owner{Name: "web"}.Hash(), Generation: i + 1}
		pools = append(pools, driver.Pool{Spec: model.Spec{Labels: model.Labels{model.OwnerLabel: mark.String()}}, Status: model.Status{ID: fmt.Sprint("p", i+1)}})
	}
	f.Spec.Pool, f.Pools = &model.AttachmentPool{NodePoolRef: &model.PoolRef{Name: "web"}}, plan.Known(reads.NewPoolList(pools...))
}

func TestAttach(t *testing.T) {
	check(t, asItIs, map[string]row{
		"AnEligibleServerIsAttached":   {func(f *Facts) { claimed(f, time.Minute, "mine") }, "Creating; attach"},
		"TheServerIsReadFirst":         {func(f *Facts) { f.Server.Known = false }, "need the server"},
		"ThenItIsChecked":              {func(f *Facts) { f.Obstacles.Known = false }, "need the obstacles to the attach"},
		"NotWithoutConsent":            {func(f *Facts) { f.Spec.AllowErase = false }, "NeedsConsent; stopped"},
		"NotWithAnObstacle":            {func(f *Facts) { f.Obstacles.Value = driver.Obstacles{"it is spot"} }, "Ineligible; stopped"},
		"NotAServerThatDoesNotExist":   {func(f *Facts) { f.Server.Value.Exists = false }, "Ineligible; stopped"},
		"NotWithAnInvalidSpec":         {func(f *Facts) { f.Spec.Hostname = "Bad Name" }, "error: invalid hostname"},
		"NotUnderNoCreate":             {func(f *Facts) { f.NoCreate = true }, "Absent"},
		"NotWhenObserving":             {func(f *Facts) { f.Intent = plan.Observe }, "Absent"},
		"NotIntoAClusterThatIsGone":    {func(f *Facts) { f.ClusterGone = true }, "error: cluster not found"},
		"APoolIsLookedUp":              {func(f *Facts) { wantPool(f, 1); f.Pools.Known = false }, "need the cluster's pools"},
		"AReferenceMeansTheLatestPool": {func(f *Facts) { wantPool(f, 2); claimed(f, time.Minute, "mine") }, "Creating; attach to p2"},
		"AMissingPoolIsAnError":        {func(f *Facts) { wantPool(f, 0) }, "error: pool not found"},
		"UnlessItIsAwaited":            {func(f *Facts) { wantPool(f, 0); f.AwaitPool = true }, "Creating; wait"},
		"ABusyPoolIsAwaited":           {func(f *Facts) { wantPool(f, 1); f.Pools.Value.All[0].State = driver.PoolBusy }, "Creating; wait"},
	})
}

func TestClaim(t *testing.T) {
	check(t, func(f *Facts) { claimed(f, marks.ClaimWindow, "mine") }, map[string]row{
		"TheServerIsTaggedFirst":          {func(f *Facts) { f.Record.Claim, f.Server.Value.Tags = marks.Claim{}, nil }, "Creating; claim"},
		"TheTagMustStandAWhile":           {func(f *Facts) { f.ReadAt = f.Now.Add(-time.Second) }, "Creating; wait"},
		"ThenTheAttachIsSent":             {asItIs, "Creating; attach"},
		"ATagThatIsMissingIsWrittenAgain": {func(f *Facts) { f.Server.Value.Tags = nil }, "Creating; claim"},
		"SoIsOneForOtherSettings":         {func(f *Facts) { f.Spec.Hostname = "other" }, "Creating; claim"},
		"ConsentCanStillBeWithdrawn":      {func(f *Facts) { f.Spec.AllowErase = false }, "NeedsConsent; stopped"},
		"WithNoRecordTheTagStopsIt":       {func(f *Facts) { f.Record.Claim = marks.Claim{} }, "Detached; stopped"},
		"TheLoserOfARaceAwaitsTheNode":    {func(f *Facts) { claimed(f, time.Minute, "theirs") }, "Creating; wait"},
		"ButNotForEver":                   {func(f *Facts) { claimed(f, time.Hour, "theirs") }, "Detached; stopped"},
		"NorAnotherOwnersNode":            {func(f *Facts) { tag(f, "other") }, "Detached; stopped"},
		"RemovalTakesTheTagOff":           {func(f *Facts) { f.Intent = plan.Remove }, "Deleting; release"},
		"ButNotAnotherRuns":               {func(f *Facts) { f.Intent = plan.Remove; claimed(f, time.Minute, "theirs") }, "Absent"},
	})
}

func TestNeverTwice(t *testing.T) {
	job := func(f *Facts) { sent(f, time.Minute); f.Record.Attach.Job = "j1" }
	check(t, asItIs, map[string]row{
		"ASentAttachIsAwaited":       {func(f *Facts) { sent(f, 10*time.Minute) }, "Creating; wait"},
		"AfterTenMinutesItIsInDoubt": {func(f *Facts) { sent(f, 11*time.Minute) }, "Unconfirmed; stopped"},
		"ButNotByAnOldList":          {func(f *Facts) { sent(f, 11*time.Minute); f.ReadAt = f.Now.Add(-2 * time.Minute) }, "Creating; wait"},
		"ItsJobIsAskedAbout":         {job, "need the result of the attach's job"},
		"AFailedJobEndsTheWait":      {func(f *Facts) { job(f); f.JobFailure = plan.Known("no disk") }, "Failed; stopped"},
		"TheRecordAloneStopsIt":      {func(f *Facts) { f.Record.Attach.State = marks.AttachJoined }, "Detached; stopped"},
		"TheTagAloneStopsIt":         {func(f *Facts) { tag(f, "me") }, "Detached; stopped"},
		"TheServerCannotBeChanged":   {func(f *Facts) { sent(f, time.Hour); f.Spec.ServerID = "s2" }, "error: invalid serverID"},
	})
}

func TestMember(t *testing.T) {
	check(t, attached, map[string]row{
		"TheTagShowsThatTheNodeIsOurs": {asItIs, "UpToDate; ready"},
		"AndEndsTheWaitForTheAttach":   {func(f *Facts) { sent(f, time.Minute) }, "UpToDate; ready"},
		"AnUntaggedNodeIsTagged":       {func(f *Facts) { f.Server.Value.Tags, f.Spec.AllowErase = nil, false }, "Updating; tag; ready"},
		"ButNotUnderNoUpdate":          {func(f *Facts) { f.Server.Value.Tags, f.NoUpdate = nil, true }, "Adopted; ready"},
		"ThenItIsAdopted":              {func(f *Facts) { f.Server.Value.Tags[model.AttachedTag] = marks.AdoptedTag }, "Adopted; ready"},
		"AClaimsTagIsOursToo":          {func(f *Facts) { claimed(f, time.Hour, "theirs") }, "UpToDate; ready"},
		"ALaterEditIsNotApplied":       {func(f *Facts) { f.Spec.Hostname = "other" }, "Drifted; ready"},
		"AStartingNodeIsAwaited":       {func(f *Facts) { f.Node.State = driver.NodeStarting }, "Creating; wait"},
		"AFailedNodeNeedsAPerson":      {func(f *Facts) { f.Node.State = driver.NodeFailed }, "Failed; stopped"},
		"ALeavingNodeIsDetached":       {func(f *Facts) { f.Node.State = driver.NodeDeleting }, "Detached; wait"},
		"ObservingComparesNothing":     {func(f *Facts) { f.Intent, f.Spec.Hostname = plan.Observe, "other" }, "Observed; ready"},
	})
}

func TestJoin(t *testing.T) {
	check(t, func(f *Facts) { attached(f); wantPool(f, 1); f.Rules.Attachment.JoinsLater = true }, map[string]row{
		"ANodeInNoPoolIsMovedIn":     {asItIs, "Updating; join p1; ready"},
		"OnceThereItIsLeftAlone":     {func(f *Facts) { f.Node.PoolID = "p1" }, "UpToDate; ready"},
		"NeverBetweenPools":          {func(f *Facts) { f.Node.PoolID = "p9" }, "Drifted; ready"},
		"NeverAnAdoptedNode":         {func(f *Facts) { tag(f, "other") }, "Drifted; ready"},
		"NotWhereOnlyAnAttachJoins":  {func(f *Facts) { f.Rules.Attachment.JoinsLater = false }, "Drifted; ready"},
		"NotUnderNoUpdate":           {func(f *Facts) { f.NoUpdate = true }, "Drifted; ready"},
		"NotWithoutConsentToDestroy": {func(f *Facts) { f.Rules.Attachment.PoolsDestroy = true }, "NeedsConsent; stopped"},
		"NotBeforeThePoolExists":     {func(f *Facts) { wantPool(f, 0); f.AwaitPool = true }, "Updating; wait"},
	})
}

func TestDetach(t *testing.T) {
	check(t, func(f *Facts) { attached(f); f.Intent = plan.Remove }, map[string]row{
		"OurNodeIsDetached":         {asItIs, "Deleting; detach"},
		"AnAdoptedNodeStays":        {func(f *Facts) { f.Server.Value.Tags = nil }, "Absent"},
		"ErasingWaitsForConsent":    {func(f *Facts) { f.Rules.Attachment.DetachErases, f.Spec.AllowErase = true, false }, "NeedsConsent; stopped"},
		"TheCloudsDetachIsAwaited":  {func(f *Facts) { f.Node.State = driver.NodeDeleting }, "Deleting; wait"},
		"ASentAttachIsAwaited":      {func(f *Facts) { f.Node = nil; sent(f, time.Minute) }, "Deleting; wait"},
		"AServerOutsideNeedsNoRead": {func(f *Facts) { f.Node, f.Server.Known = nil, false }, "Absent"},
		"AClusterThatIsGoneEndsIt":  {func(f *Facts) { f.Node, f.ClusterGone = nil, true; sent(f, time.Minute) }, "Absent"},
	})
}

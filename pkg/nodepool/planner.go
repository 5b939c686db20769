package nodepool

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/nodepools/provider-nodepool/internal/redact"
)

// facts is all that a plan depends on. The planner calls nothing: when it
// lacks a fact that costs a call, it says so and is run again.
type facts struct {
	rules *Rules
	req   Request
	hash  string
	// key is the account's or else the request's.
	key, accountKey []byte
	now             time.Time
	// unsettledFor is how long the pool has been on the move.
	unsettledFor time.Duration
	cluster      *snapshot
	// here is a record of the place being looked at, and record the one so far.
	here, record Record
	recall       recall

	// These are nil until asked for.
	completed map[string]Pool
	offers    []Offer
	nodes     map[string][]Node
	members   map[string]Member
	leftovers []string
}

// A need is a fact that the planner lacks.
type need struct {
	kind  needKind
	pools []Pool
	spec  Spec
}

type needKind int

const (
	needComplete needKind = iota
	needOffers
	needNodes
	needMembers
	needLeftovers

	// These are an attachment's.
	needServer
	needPools
	needObstacles
	needJob
)

func (*need) Error() string { return "the planner needs more facts" }

type planner struct {
	*facts
	holding
	plan Plan
	// waiting means that the cloud is at work, so that a look soon will show more.
	waiting bool
	// unapplied are the fields that differ, if the pool was compared.
	compared  bool
	unapplied []Field
	// outdated is set if it was counted from the nodes.
	outdated *int
}

// run fills in p.plan. After an error the plan still tells what was observed.
func (p *planner) run() error {
	p.plan = Plan{Action: ActionNone, State: StateAbsent, Record: p.record, Status: Status{Cloud: p.rules.Cloud}}
	if p.cluster.gone && p.req.Intent != Remove {
		return fmt.Errorf("clusterID: %w: the account has no cluster %s in %s", ErrClusterNotFound, p.here.ClusterID, p.here.Region)
	}
	var err error
	if p.holding, err = p.locate(); err != nil {
		return err
	}
	p.chooseRules()
	p.observe()

	switch p.req.Intent {
	case Observe:
		err = p.planObserve()
	case Remove:
		err = p.planRemove()
	default:
		err = p.planEnsure()
	}
	return p.finish(err)
}

func (p *planner) finish(err error) error {
	p.plan.Done = err == nil && p.plan.next == nil && !p.waiting
	return err
}

// observe fills in the status and the record.
func (p *planner) observe() {
	pending := &p.plan.Record.Creating
	if p.cluster.gone || pending.settledBy(p.cluster.readAt) || p.lastGeneration() >= pending.Generation && len(p.pools) > 0 {
		*pending = PendingCreate{}
	}
	p.plan.Exists = len(p.pools) > 0 || p.createPending()
	if len(p.pools) == 0 {
		return
	}

	pool := p.pools[0]
	record := p.here
	record.PoolID, record.Creating = pool.Status.ID, *pending
	if !p.unmarked {
		record.Proof, record.Transferred = p.proof(record.PoolID), p.req.TransferFrom
	} else if p.record.PoolID == record.PoolID {
		record.Proof = p.record.Proof
	}
	p.plan.Record = record

	status := describe(p.rules.Cloud, pool, p.req.Spec)
	for _, older := range p.older() {
		status.Nodes.Desired += older.Status.Nodes.Desired
		status.Nodes.Total += older.Status.Nodes.Total
		status.Nodes.Ready += older.Status.Nodes.Ready
		status.Nodes.Outdated += older.Status.Nodes.Total
	}
	p.plan.Status = status
	p.judgeReadiness(pool.Spec.Scaling, 0)
}

func (p *planner) createPending() bool { return p.plan.Record.Creating != PendingCreate{} }

// older returns the owner's pools of generations before the current one.
func (p *planner) older() []Pool {
	generation := markOf(p.pools[0]).generation
	return filter(p.pools[1:], func(pool Pool) bool { return markOf(pool).generation < generation })
}

// describe completes a driver's status. The spec's secrets are taken out of
// what the cloud wrote.
func describe(cloud Cloud, pool Pool, spec Spec) Status {
	status := *pool.Status.DeepCopy()
	status.Cloud, status.Name, status.Mark = cloud, pool.Spec.Name, pool.Spec.Labels[OwnerLabel]
	status.InstanceTypes = append([]string(nil), pool.Spec.Machine.InstanceTypes...)
	status.OS = cmp.Or(pool.Spec.ImageID, pool.Spec.OS)
	status.Runtime, status.RuntimeVersion = pool.Spec.Runtime.Name, pool.Spec.Runtime.Version
	secrets := append(spec.secrets(), pool.Spec.secrets()...)
	if status.Shortage != nil {
		status.Shortage.Message = redact.Text(status.Shortage.Message, secrets...)
	}
	if status.Huawei != nil {
		for i, condition := range status.Huawei.Conditions {
			status.Huawei.Conditions[i].Message = redact.Text(condition.Message, secrets...)
		}
	}
	return status
}

func (s Spec) secrets() []string {
	return []string{string(s.Login.Password), s.Scripts.PreInstall, s.Scripts.PostInstall}
}

// judgeReadiness allows for slack nodes that a rollout may have out of service.
func (p *planner) judgeReadiness(scaling Scaling, slack int) {
	nodes := p.plan.Status.Nodes
	needed := scaling.size(nodes.Desired).Desired - slack
	if scaling.Autoscaling != nil && p.plan.Status.Shortage == nil {
		// An autoscaled pool does not stop being ready each time that it grows.
		needed = min(needed, max(scaling.Autoscaling.Min-slack, 1))
	}
	state := p.pools[0].State
	p.plan.Ready = state != PoolDeleting && state != PoolPartial && nodes.Ready >= needed
}

// size returns what the scaling asks of a pool whose count is now desired.
func (s Scaling) size(desired int) Size {
	switch {
	case s.Autoscaling != nil:
		// The autoscaler owns the count; resetting it would start a tug of war.
		return Size{Desired: min(max(desired, s.Autoscaling.Min), s.Autoscaling.Max), Autoscaling: s.Autoscaling}
	case s.Replicas != nil:
		return Size{Desired: *s.Replicas}
	default:
		return Size{Desired: desired}
	}
}

// sizeFor is size for a live pool, which is scaled in only to get inside new
// bounds. CCE lets a count pass its maximum, and whoever put it there needed the nodes.
func (s Scaling) sizeFor(pool Pool) Size {
	size, live := s.size(pool.Status.Nodes.Desired), pool.Spec.Scaling.Autoscaling
	if live != nil && s.Autoscaling != nil && *live == *s.Autoscaling {
		size.Desired = max(size.Desired, pool.Status.Nodes.Desired)
	}
	return size
}

func (p *planner) planObserve() error {
	if len(p.pools) == 0 {
		return fmt.Errorf("%w: there is nothing to observe; give the pool's id as the external name", ErrNotFound)
	}
	p.plan.State = StateObserved
	return nil
}

func (p *planner) planEnsure() error {
	pool, exists := p.current()
	if exists {
		return p.planExisting(pool)
	}
	if len(p.pools) > 0 {
		p.plan.Action = ActionCreate
		p.wait(StateDeleting, "the pool is being deleted in the cloud, and will be created again once it is gone")
		return nil
	}
	return p.planCreate()
}

// check adds to the cloud's rules what the request must supply for its spec.
func (p *planner) check(spec Spec, create bool) error {
	if p.req.Unresolved != nil {
		return p.req.Unresolved
	}
	faults := p.rules.Check(spec, create)
	if spec.Login.PasswordSecretRef != nil && spec.Login.Password == "" {
		faults.Add("login.passwordSecretRef", "the password is empty")
	}
	if spec.Login.Password != "" && p.key == nil {
		faults.Add("login", "a password needs Request.Key when the credentials hold no long-lived key")
	}
	if spec.Drain != nil && p.req.Drainer == nil {
		faults.Add("drain", "needs Request.Drainer")
	}
	return p.checkRegion(faults)
}

func (p *planner) checkRegion(faults Faults) error {
	if region := p.req.Spec.Region; region != "" && region != p.here.Region {
		faults.Add("region", "the driver is for %s", p.here.Region)
	}
	return faults.Err()
}

func (p *planner) planCreate() error {
	p.plan.Action = ActionCreate
	if p.createPending() {
		p.wait(StateCreating, "a create was sent, and its pool is not listed yet")
		return nil
	}
	spec := p.req.Spec
	spec.Name = cmp.Or(spec.Name, p.req.Owner.Name)
	if err := cmp.Or(p.check(spec, true), p.checkName(spec.Name)); err != nil {
		return err
	}
	spec = p.rules.canonical(spec)
	if spec.Machine.CPU != nil {
		if p.offers == nil {
			return &need{kind: needOffers, spec: spec}
		}
		types, err := spec.Machine.choose(p.offers, p.rules.ResolvedTypes)
		if err != nil {
			return err
		}
		spec.Machine = Machine{InstanceTypes: types}
	}
	spec = p.rules.Normalize(spec, nil)

	size := spec.Scaling.size(0)
	p.plan.Changes = p.rules.diff(&spec, &Spec{})
	if p.rules.sized() {
		p.plan.Changes = append(p.plan.Changes, sizeChanges(Pool{}, size)...)
	}
	if spec.Login.Password != "" {
		p.plan.Changes = append(p.plan.Changes, Change{Field: FieldPassword, To: hidden})
	}
	for i := range p.plan.Changes {
		p.plan.Changes[i].Reach, p.plan.Changes[i].Nodes = ReachNewPool, size.Desired
	}
	if p.req.NoCreate {
		p.plan.Action, p.plan.Message = ActionNone, "the pool does not exist, and the management policies do not allow creating it"
		p.withhold("the management policies do not allow Create")
		return nil
	}
	p.plan.State, p.plan.Message = StateCreating, "creating the pool"
	p.create(spec, 1, nil)
	return nil
}

// create plans a pool of the given generation, with every mark that its spec calls for.
func (p *planner) create(spec Spec, generation int, marks map[string]string) {
	canonical := p.rules.canonical(p.req.Spec)
	marks = merged(marks, map[string]string{
		OwnerLabel:    mark{p.hash, generation}.String(),
		templateLabel: p.rules.templateDigest(&canonical, &spec),
	})
	put(marks, machineLabel, p.req.Spec.Machine.size())
	put(marks, passwordLabel, p.passwordDigest())
	spec.Labels = merged(spec.Labels, marks)
	p.take(fieldCreate, &step{create: &createStep{spec, generation}})
}

func (p *planner) passwordDigest() string { return passwordDigest(p.key, p.hash, p.req.Spec.Login) }

// passwordDigest is the password mark. It is keyed, so that a reader cannot test guesses against it.
func passwordDigest(key []byte, ownerHash string, login Login) string {
	if login.Password == "" {
		return ""
	}
	return seal(key, "password", ownerHash, string(login.Password))
}

// put sets a mark, or removes it if the value is empty.
func put(marks map[string]string, key, value string) {
	if value == "" {
		delete(marks, key)
	} else {
		marks[key] = value
	}
}

// take makes the step the next one, unless the cloud has just refused its like.
func (p *planner) take(what Field, next *step) {
	switch err := p.recall.refusal(what, p.now); {
	case err != nil:
		p.block(err)
	case p.recall.awaiting(next, p.now):
		p.waiting = true
	case p.recall.futile(next, p.now):
		p.block(fmt.Errorf("%s: %w: it accepts the write and the pool stays as it is", strings.Trim(string(what), "()"), ErrNotHonoured))
	default:
		p.plan.next = next
	}
}

func (p *planner) block(err error) {
	if p.plan.Blocked == nil {
		p.plan.Blocked = err
	}
	p.plan.State, p.plan.Message = StateRefused, p.plan.Blocked.Error()
}

// stop ends a plan in a state that only a person can get it out of.
func (p *planner) stop(state State, err error) {
	p.plan.State, p.plan.Message, p.plan.Blocked = state, err.Error(), err
}

func (p *planner) wait(state State, message string) {
	p.plan.State, p.plan.Message, p.waiting = state, message, true
}

func (p *planner) withhold(why string) {
	for i := range p.plan.Changes {
		p.plan.Changes[i].Waits = why
	}
}

func (p *planner) warn(format string, args ...any) {
	p.plan.Warnings = append(p.plan.Warnings, fmt.Sprintf(format, args...))
}

func joinFields(changes []Change) string {
	names := make([]string, len(changes))
	for i, change := range changes {
		names[i] = string(change.Field)
	}
	return strings.Join(names, ", ")
}

func countNodes(n int) string {
	if n == 1 {
		return "1 node"
	}
	return fmt.Sprintf("%d nodes", n)
}

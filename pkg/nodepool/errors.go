package nodepool

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// The kinds of [CloudError]. Each names the caller's next move; test for them with errors.Is.
var (
	// ErrThrottled means that the call was not made or not accepted. Slow down.
	ErrThrottled = errors.New("throttled")
	// ErrBusy means that the cluster or pool takes no such call just now. Try again soon.
	ErrBusy = errors.New("busy")
	// ErrRejected means that the cloud refused the request as it stands. Edit the spec.
	ErrRejected = errors.New("rejected by the cloud")
	// ErrDenied means that the credentials are wrong or lack a permission.
	ErrDenied = errors.New("credentials refused")
	// ErrQuota means that a quota, the balance or the stock ran out. Try again slowly.
	ErrQuota = errors.New("out of quota or stock")
	// ErrClusterNotFound means that the cloud has proved the cluster absent.
	ErrClusterNotFound = errors.New("cluster not found")
	// ErrOutcomeUnknown means that a write may have been applied. Look before retrying.
	ErrOutcomeUnknown = errors.New("outcome unknown")
	// ErrFailed means that the cloud began the work and gave up, perhaps halfway. A person must look.
	ErrFailed = errors.New("failed in the cloud")
)

// The Client's own refusals.
var (
	// ErrConflict means that the pool belongs to someone else.
	ErrConflict = errors.New("conflict")
	// ErrNotFound means that a pool which must already exist does not.
	ErrNotFound = errors.New("pool not found")
	// ErrMoved means that the request leads to another cloud, region, account
	// or cluster than the pool was found in.
	ErrMoved = errors.New("the pool is somewhere else")
	// ErrNotHonoured means that the cloud accepts a value and then reports another.
	ErrNotHonoured = errors.New("not honoured by the cloud")
	// ErrNodesFailed means that the pool lacks ready nodes, and the cloud is making no more.
	ErrNodesFailed = errors.New("nodes have failed")
	// ErrProtected means that deletion protection is on.
	ErrProtected = errors.New("deletion protection is on")
	// ErrNoConsent means that the next step could erase or destroy a server, and the spec does not allow that.
	ErrNoConsent = errors.New("consent is missing")
	// ErrIneligible means that the server cannot join the cluster or the pool as it is.
	ErrIneligible = errors.New("the server cannot be attached")
	// ErrNotAttached means that the server is outside the cluster, and is not attached because it has been before.
	ErrNotAttached = errors.New("not attached")
)

// CloudError is a failed cloud call. Its text is the same for each repeat of one failure.
type CloudError struct {
	// Kind is one of ErrThrottled to ErrFailed.
	Kind error
	// Operation, Code and Message are in the cloud's own words, less any secret.
	Operation, Code, Message string
	// RequestID identifies the call to the cloud's support.
	RequestID string
	// RetryAfter is how long to wait, if known.
	RetryAfter time.Duration
}

func (e *CloudError) Error() string {
	text := fmt.Sprintf("%s: %v", e.Operation, e.Kind)
	for _, part := range []string{e.Code, e.Message} {
		if part != "" {
			text += ": " + part
		}
	}
	return text
}

func (e *CloudError) Unwrap() error { return e.Kind }

// A Fault is one broken rule of a spec.
type Fault struct {
	// Path is the field, such as dataDisks[1].mountPath or labels[team].
	Path string `json:"path"`
	Rule string `json:"rule"`
}

// Faults is every broken rule of a spec.
type Faults []Fault

// Add records a fault.
func (f *Faults) Add(path, rule string, args ...any) {
	*f = append(*f, Fault{Path: path, Rule: fmt.Sprintf(rule, args...)})
}

// and adds the faults of other fields. One for a field is enough, and the earlier rules word it best.
func (f Faults) and(more Faults) Faults {
	known := len(f)
	for _, fault := range more {
		if !slices.ContainsFunc(f[:known], func(e Fault) bool { return e.Path == fault.Path }) {
			f = append(f, fault)
		}
	}
	return f
}

// Err returns the faults as an error, or nil if there are none.
func (f Faults) Err() error {
	if len(f) == 0 {
		return nil
	}
	return f
}

func (f Faults) Error() string {
	lines := make([]string, len(f))
	for i, fault := range f {
		lines[i] = fault.Path + ": " + fault.Rule
	}
	return "invalid spec: " + strings.Join(lines, "; ")
}

package doctor

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/nodepools/provider-nodepool/internal/cli/render"
	"github.com/nodepools/provider-nodepool/internal/engine/plan"
	"github.com/nodepools/provider-nodepool/internal/version"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

// Level is how much a finding matters.
type Level string

// The levels. Only a Fault fails the command.
const (
	OK      Level = "ok"
	Note    Level = "note"
	Warning Level = "warning"
	Fault   Level = "fault"
)

// A Finding is the result of one check. Its JSON is what may be shared: the
// product's and the vendor's own words, and nothing of the user's.
type Finding struct {
	Level Level       `json:"level"`
	Cloud model.Cloud `json:"cloud,omitempty"`
	Check string      `json:"check"`
	// Operation and Code are those of a call that failed, and Fields those that are at fault.
	Operation string   `json:"operation,omitempty"`
	Code      string   `json:"code,omitempty"`
	Fields    []string `json:"fields,omitempty"`

	// Subject is the config, cluster or object. Both may hold names and ids.
	Subject, Detail string `json:"-"`
}

// after returns the finding at the given level if there is an error, and otherwise as it is.
func (f Finding) after(err error, level Level) Finding {
	if err == nil {
		return f
	}
	f.Level, f.Detail = level, err.Error()
	if failure, ok := errors.AsType[*driver.CloudError](err); ok {
		f.Operation, f.Code = failure.Operation, failure.Code
	}
	if faults, ok := errors.AsType[model.Faults](err); ok {
		for _, fault := range faults {
			// What follows a bracket may be a key of the user's.
			field, _, _ := strings.Cut(fault.Path, "[")
			f.Fields = append(f.Fields, field)
		}
	}
	return f
}

// A Report is all that a run has found.
type Report struct {
	Version  string       `json:"version"`
	Findings []Finding    `json:"findings"`
	Replies  []Difference `json:"replies"`
}

func newReport(findings []Finding, replies []Difference) Report {
	const most = 5
	name := func(paths []string) string {
		if len(paths) > most {
			paths = append(paths[:most:most], fmt.Sprintf("and %d more", len(paths)-most))
		}
		return strings.Join(paths, ", ")
	}
	for _, d := range replies {
		f := Finding{Cloud: d.Cloud, Check: "replies", Operation: d.Operation, Subject: string(d.Cloud) + " " + d.Operation}
		if f.Level, f.Detail = Warning, "members that the driver was tested with are missing: "+name(d.Missing); len(d.Missing) > 0 {
			findings = append(findings, f)
		}
		if f.Level, f.Detail = Note, "members that the driver does not know: "+name(d.Unknown); len(d.Unknown) > 0 {
			findings = append(findings, f)
		}
	}
	return Report{version.Version, findings, replies}
}

func (r Report) count(level Level) int {
	return plan.Count(r.Findings, func(f Finding) bool { return f.Level == level })
}

// Failed reports whether there is a fault.
func (r Report) Failed() bool { return r.count(Fault) > 0 }

// Text is for the user, with each subject's findings together.
func (r Report) Text() string {
	var text strings.Builder
	for i, f := range r.Findings {
		if i == 0 || r.Findings[i-1].Subject != f.Subject {
			text.WriteString(render.Safe(f.Subject) + "\n")
		}
		fmt.Fprintf(&text, "  %-8s %s\n", f.Level, render.Safe(strings.Join(slices.DeleteFunc([]string{f.Check, f.Detail}, isEmpty), ": ")))
	}
	fmt.Fprintf(&text, "\nFound %s and %s, in %s of read. No right to write was tried.\n",
		render.Count(r.count(Fault), "fault"), render.Count(r.count(Warning), "warning"), render.Count(len(r.Replies), "kind"))
	return text.String()
}

func isEmpty(text string) bool { return text == "" }

// JSON is for a bug report.
func (r Report) JSON() []byte {
	text, _ := json.MarshalIndent(r, "", "  ") // The report holds nothing that JSON cannot.
	return append(text, '\n')
}

// Package render writes plans, progress and faults for people and for CI.
package render

import (
	"errors"
	"strconv"
	"strings"

	"github.com/nodepools/provider-nodepool/internal/cli/manifest"
)

// Safe spells out line breaks, terminal escapes and other characters that do
// not print, so that text from a cloud or a manifest stays on its line as text.
func Safe(text string) string {
	var out strings.Builder
	for _, r := range text {
		if strconv.IsGraphic(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}

// Problems returns an error as one line for each fault.
func Problems(err error) []string {
	if err == nil {
		return nil
	}
	faults, ok := errors.AsType[manifest.Faults](err)
	if !ok {
		return []string{err.Error()}
	}
	lines := make([]string, len(faults))
	for i, fault := range faults {
		lines[i] = fault.Error()
	}
	return lines
}

// Count returns a number with its noun.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

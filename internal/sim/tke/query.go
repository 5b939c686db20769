package tke

import (
	"slices"

	"github.com/nodepools/provider-nodepool/internal/sim/world"
)

const (
	defaultLimit = 20
	maxLimit     = 100
	maxIDs       = 100
	maxFilters   = 10
	// maxFilterValues holds for Auto Scaling, CVM's servers and VPC.
	maxFilterValues = 5
)

// fields says, for each filter that an action has, which values a row matches.
type fields[T any] map[string]func(T) []string

func one(value string) []string { return []string{value} }

// filtered keeps the rows that match any value of every filter.
func filtered[T any](rows []T, filters []filter, known fields[T]) ([]T, error) {
	for _, f := range filters {
		values := known[f.Name]
		if values == nil || len(f.Values) == 0 {
			return nil, refuse("InvalidFilter", "the filter %q is not supported or has no values", f.Name)
		}
		rows = world.Where(rows, func(row T) bool {
			return slices.ContainsFunc(values(row), func(v string) bool { return slices.Contains(f.Values, v) })
		})
	}
	return rows, nil
}

// checkSelection applies the rules of the reads that take either ids or filters.
func checkSelection(ids []string, filters []filter) error {
	tooMany := slices.ContainsFunc(filters, func(f filter) bool { return len(f.Values) > maxFilterValues })
	switch {
	case len(ids) > 0 && len(filters) > 0:
		return refuse("InvalidParameterConflict", "ids and Filters cannot be given together")
	case len(ids) > maxIDs:
		return refuse("InvalidParameterValue.LimitExceeded", "at most %d ids are allowed", maxIDs)
	case len(filters) > maxFilters || tooMany:
		return refuse("LimitExceeded.FilterValuesTooLong", "at most %d filters of %d values each are allowed", maxFilters, maxFilterValues)
	}
	return nil
}

// A query selects one page of rows.
type query struct {
	filters []filter
	offset  int
	limit   *int
}

// page returns the rows that q selects, rendered, and how many there are on all pages.
func page[T, Out any](c call, rows []T, q query, known fields[T], render func(T) Out) ([]Out, int, error) {
	limit := defaultLimit
	world.Set(&limit, q.limit)
	rows, err := filtered(rows, q.filters, known)
	err = world.First(err, world.Between("Limit", limit, 0, maxLimit), world.Require(q.offset >= 0, "Offset is negative"))
	if err != nil {
		return nil, 0, err
	}
	rest := rows[min(q.offset, len(rows)):]
	out := []Out{}
	for _, row := range rest[:min(c.PageSize(limit), len(rest))] {
		out = append(out, render(row))
	}
	return out, len(rows), nil
}

// distinct returns ids sorted and without repeats. Rows come in the cloud's order, not the request's.
func distinct(ids []string) []string { return slices.Compact(slices.Sorted(slices.Values(ids))) }

// filterValues returns the values of the named filter, so that a read need not look at every pool.
func filterValues(filters []filter, name string) []string {
	for _, f := range filters {
		if f.Name == name {
			return f.Values
		}
	}
	return nil
}

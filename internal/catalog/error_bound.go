package catalog

import (
	"slices"
	"strings"

	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
)

const errorBoundColumn = "error_bound"

// hasErrorBound reports whether the hidden column error_bound follows columns, prob and log_prob. An argument of that name takes precedence.
func hasErrorBound(columns []host.Column) bool {
	return !slices.ContainsFunc(columns, func(column host.Column) bool { return strings.EqualFold(column.Name, errorBoundColumn) })
}

// HiddenValue returns error_bound: the largest sampling error of the session, or 0 if this predicate is always exact.
func (s *predicateScan) HiddenValue(int) value.Value {
	if !s.canSample {
		return value.Real(0)
	}
	return value.Real(s.session.ErrorBound)
}

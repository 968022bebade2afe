package columns

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/probrel/probrel/internal/ingest/source/table"
)

// Kind is the type of record that the rows of a file describe.
type Kind string

// The kinds of rows.
const (
	Pages    Kind = "pages"
	Links    Kind = "links"
	Labels   Kind = "labels"
	Keywords Kind = "keywords"
)

// Overrides has the options of one import that change how columns are interpreted.
type Overrides struct {
	// As is empty if the header determines the kind.
	As Kind
	// LabelSeparators are the values of --label-separator.
	LabelSeparators []string

	// headersByRole has the values of --column. An empty header disables its role.
	headersByRole map[role][]string
	// unmatched has the headers of headersByRole that no file has had yet.
	unmatched map[string]bool
}

// ParseOverrides validates the values of --as and --column. Each element of columns has the form url=Address.
func ParseOverrides(as string, columns []string) (Overrides, error) {
	o := Overrides{As: Kind(strings.ToLower(as)), headersByRole: map[role][]string{}, unmatched: map[string]bool{}}
	if !slices.Contains([]Kind{"", Pages, Links, Labels, Keywords}, o.As) {
		return o, fmt.Errorf("--as takes pages, links, labels or keywords, not %q", as)
	}
	for _, column := range columns {
		roleName, header, found := strings.Cut(column, "=")
		assigned := role(strings.ToLower(strings.TrimSpace(roleName)))
		if !found || !slices.Contains(getToolIndex().roles, assigned) {
			return o, fmt.Errorf("--column takes ROLE=HEADER, as in url=Address, not %q; the roles are %v", column, getToolIndex().roles)
		}
		o.headersByRole[assigned] = append(o.headersByRole[assigned], header)
		if header != "" {
			o.unmatched[header] = true
		}
	}
	return o, nil
}

// UnmatchedHeaders lists the headers of --column that no file has had yet.
func (o Overrides) UnmatchedHeaders() []string { return slices.Sorted(maps.Keys(o.unmatched)) }

// CheckMatched returns an error if --column names a header that none of the files had.
func (o Overrides) CheckMatched() error {
	if len(o.unmatched) == 0 {
		return nil
	}
	return fmt.Errorf("no file has a column named %q; check --column against the header", o.UnmatchedHeaders()[0])
}

// IsKnownColumn reports whether name is a header that has a role.
func (o Overrides) IsKnownColumn(name string) bool {
	const maxNameBytes = 100
	if len(name) > maxNameBytes {
		return false
	}
	for _, headers := range o.headersByRole {
		if findHeader(headers, name) >= 0 {
			return true
		}
	}
	return getToolIndex().isHeaderMarker[table.FoldName(name)]
}

// NestedPaths lists the dotted headers of --column and of the known tools.
func (o Overrides) NestedPaths() []string {
	paths := slices.Clone(getToolIndex().nestedPaths)
	for _, headers := range o.headersByRole {
		for _, header := range headers {
			if strings.Contains(header, ".") && !slices.Contains(paths, header) {
				paths = append(paths, header)
			}
		}
	}
	return paths
}

func (o Overrides) isDisabled(candidate role) bool {
	return slices.Contains(o.headersByRole[candidate], "")
}

// matchColumns returns the indexes in names of the headers of --column, by role.
func (o Overrides) matchColumns(names []string) map[role][]int {
	roles := map[role][]int{}
	for assigned, headers := range o.headersByRole {
		for _, header := range headers {
			if column := findHeader(names, header); column >= 0 {
				roles[assigned] = append(roles[assigned], column)
				delete(o.unmatched, header)
			}
		}
	}
	return roles
}

// findHeader returns the index of header in names, or -1. An exact match has priority over a folded one.
func findHeader(names []string, header string) int {
	if index := slices.Index(names, header); index >= 0 && header != "" {
		return index
	}
	folded := table.FoldName(header)
	return slices.IndexFunc(names, func(name string) bool { return folded != "" && table.FoldName(name) == folded })
}

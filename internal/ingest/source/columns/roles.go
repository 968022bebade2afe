package columns

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/probrel/probrel/internal/ingest/source/table"
)

// foldedLists caches the results of foldList.
var foldedLists sync.Map

// foldList returns the folded elements of a "|"-separated list of tools.go.
func foldList(list string) []string {
	cached, found := foldedLists.Load(list)
	if !found {
		cached = foldNames(strings.Split(list, "|"))
		foldedLists.Store(list, cached)
	}
	return cached.([]string)
}

func foldNames(names []string) []string {
	folded := make([]string, len(names))
	for i, name := range names {
		folded[i] = table.FoldName(name)
	}
	return folded
}

// findColumns returns the index in foldedNames of each header of list that it has, in the order of list.
func findColumns(foldedNames []string, list string) (columns []int) {
	for _, name := range foldList(list) {
		if column := slices.Index(foldedNames, name); column >= 0 && !slices.Contains(columns, column) {
			columns = append(columns, column)
		}
	}
	return columns
}

// toolIndex summarizes tools.
type toolIndex struct {
	roles       []role
	nestedPaths []string
	// isHeaderMarker has the folded names that identify a row as the header.
	isHeaderMarker map[string]bool
}

var getToolIndex = sync.OnceValue(func() toolIndex {
	index, isRole, isPath := toolIndex{isHeaderMarker: map[string]bool{}}, map[role]bool{}, map[string]bool{}
	for _, entry := range tools {
		for headerRole, list := range entry.headers {
			isRole[headerRole] = true
			for name := range strings.SplitSeq(list, "|") {
				if strings.Contains(name, ".") {
					isPath[name] = true
				}
				// Words such as "error" and "topic" are too common in data cells.
				if headerRole != errorRole && (entry.signature == nil || headerRole != labelRole) {
					index.isHeaderMarker[table.FoldName(name)] = true
				}
			}
		}
	}
	index.roles, index.nestedPaths = slices.Sorted(maps.Keys(isRole)), slices.Sorted(maps.Keys(isPath))
	return index
})

// layout is the meaning of the columns of one file.
type layout struct {
	// roles has the columns of each role.
	roles map[role][]int
	// isAddressKey is true if the url column is known to contain addresses rather than identifiers.
	isAddressKey   bool
	listsResources bool
	exportsLabels  bool
	labelSeparator string
}

// assignRoles gives the columns that the user chose their roles, and matches the others against tools.
func assignRoles(header table.Header, foldedNames []string, overrides Overrides) layout {
	result := layout{roles: overrides.matchColumns(header.Names)}
	unassigned := slices.Clone(foldedNames)
	for _, columns := range result.roles {
		for _, column := range columns {
			unassigned[column] = ""
		}
	}
	if columns := result.roles[urlRole]; columns != nil {
		result.isAddressKey = slices.Contains(foldList(addressHeaders), foldedNames[columns[0]])
	}
	assign := func(assigned role, columns []int) bool {
		if columns == nil || result.roles[assigned] != nil || overrides.isDisabled(assigned) {
			return false
		}
		if !slices.Contains(multiColumnRoles, assigned) {
			columns = columns[:1]
		}
		for _, column := range columns {
			unassigned[column] = ""
		}
		result.roles[assigned] = columns
		return true
	}
	// This precedes tools, in which the reason phrase under Status would pass for the status code.
	for assigned, column := range findScreamingFrogColumns(header, foldedNames) {
		if unassigned[column] != "" && assign(assigned, []int{column}) && assigned == urlRole {
			result.isAddressKey = true
		}
	}
	for _, entry := range tools {
		if slices.ContainsFunc(entry.signature, func(list string) bool { return findColumns(foldedNames, list) == nil }) {
			continue
		}
		for _, assigned := range getToolIndex().roles {
			if list := entry.headers[assigned]; list != "" && assign(assigned, findColumns(unassigned, list)) && assigned == urlRole {
				result.isAddressKey = !entry.hasOpaqueKeys
			}
		}
		result.listsResources = result.listsResources || entry.listsResources
		result.exportsLabels = result.exportsLabels || entry.exportsLabels
		result.labelSeparator = cmp.Or(result.labelSeparator, entry.labelSeparator)
	}
	return result
}

// findScreamingFrogColumns recognizes a Screaming Frog export in a language that is missing from tools. Its columns have
// the same order in every language, and H1-1 is never translated.
func findScreamingFrogColumns(header table.Header, foldedNames []string) map[role]int {
	const addressColumn, contentTypeColumn, statusColumn = 0, 1, 2
	headingColumn := slices.Index(foldedNames, "h11")
	isPageRow := func(cells []string) bool {
		return isWebURL(cells[addressColumn]) && mediaType.MatchString(cells[contentTypeColumn]) && len(cells[statusColumn]) == len("200")
	}
	isKnownLanguage := findColumns(foldedNames, "Status Code|"+screamingFrogStatuses) != nil &&
		findColumns(foldedNames, addressHeaders+"|"+screamingFrogAddresses) != nil
	if isKnownLanguage || headingColumn <= statusColumn || !slices.ContainsFunc(header.Sample, isPageRow) {
		return nil
	}
	columns := map[role]int{urlRole: addressColumn, contentTypeRole: contentTypeColumn, statusRole: statusColumn}
	if column := slices.IndexFunc(foldedNames, func(name string) bool { return strings.HasSuffix(name, "1") }); column < headingColumn {
		columns[titleRole] = column
	}
	return columns
}

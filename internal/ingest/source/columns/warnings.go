package columns

import (
	"fmt"
	"slices"
	"strings"

	"github.com/probrel/probrel/internal/ingest/source/table"
)

// usedRoles are the roles that a file of labels or links is read for.
var usedRoles = map[Kind][]role{
	Labels: {urlRole, labelRole, probRole, taskRole},
	Links:  {originRole, destinationRole, anchorRole, textRole, strengthRole, weightRole, typeRole},
}

// Warn adds a warning about the file to the report.
func (r *Reader) Warn(text string) { r.out.Warn(r.fileName + ": " + text) }

// warnUnusedColumns names the columns that no model will see, if the user may have expected otherwise.
func (r *Reader) warnUnusedColumns(header table.Header) {
	var unused []string
	for column, name := range header.Names {
		isUsed := slices.ContainsFunc(usedRoles[r.kind], func(used role) bool { return slices.Contains(r.roles[used], column) })
		if !isUsed && !header.IsExtracted[column] && (name != "" || r.kind == Links) {
			unused = append(unused, name)
		}
	}
	switch {
	case r.kind == Pages && !r.hasContent() && len(r.page.extraColumns) > len(r.roles[redirectRole]):
		r.Warn("no column holds the pages' text; give one a role with --column text=HEADER or --column label=HEADER, or " + plainTableHint)
	case r.kind == Pages && r.exportsLabels && !r.hasRole(labelRole) && r.As == "":
		r.Warn("found no labels in this export; name their column with --column label=HEADER")
	case r.kind == Labels && unused != nil && r.As == "":
		r.Warn(fmt.Sprintf("read as labels, without %s; if that is the pages' text, use --column text=HEADER, or %s",
			formatColumnList(unused), plainTableHint))
	case r.kind == Links && unused != nil && !r.listsResources:
		r.Warn(fmt.Sprintf("read as links, without %s; to keep every column, %s", formatColumnList(unused), plainTableHint))
	}
}

func formatColumnList(names []string) string {
	const maxListed = 5
	if slices.Contains(names, "") {
		return "the columns that have no name or no role"
	}
	list := fmt.Sprintf("%.40q", names[:min(len(names), maxListed)])
	list = strings.ReplaceAll(list[1:len(list)-1], `" "`, `", "`)
	if len(names) > maxListed {
		list += " and others"
	}
	return list
}

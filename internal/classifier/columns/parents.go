package columns

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/probrel/probrel/compiler/prm/chains"
	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/target/dataset"
	"github.com/probrel/probrel/internal/target/features"
)

const maxHopCount = 3

// These columns are no evidence here: the text model reads textColumns, and orderColumns identify or order the pages.
var (
	textColumns  = []string{"url", "title", "html", "text", "sender", "recipients"}
	orderColumns = []string{"id", "date"}
)

// IsOtherColumn reports whether the column name of document is neither read by the text model nor an order column.
func IsOtherColumn(name string) bool {
	return !slices.Contains(textColumns, strings.ToLower(name)) && !slices.Contains(orderColumns, strings.ToLower(name))
}

// folderColumnName matches a column that says where a message was filed, which is its label under another name.
var folderColumnName = regexp.MustCompile(`(?i)^(x[-_ ])?(folders?|mailbox|newsgroups?|gmail[-_ ]labels)$`)

// resolveExclusions rejects a column that the text model reads, since excluding it here would leave it in the evidence.
func resolveExclusions(db *dataset.Database, document *dataset.Table, names []string) (features.Exclusions, error) {
	exclusions, err := db.ResolveExclusions(names)
	for _, excluded := range exclusions {
		if excluded.Table != document.Name {
			return nil, fmt.Errorf("exclude=%s: a crawl's task can exclude only columns of %s; to omit the links, use --without links", excluded.Table, document.Name)
		}
		if slices.Contains(textColumns, strings.ToLower(excluded.Column)) {
			return nil, fmt.Errorf("exclude=%s: the text model reads this column; to omit it, import the pages without it", excluded)
		}
	}
	return exclusions, err
}

// listColumns returns the columns of document that are evidence, and the folder columns that it omits.
func listColumns(document *dataset.Table, exclusions features.Exclusions) (columns []dataset.ColumnName, omissions []features.Omission) {
	for _, column := range document.Columns {
		name := dataset.ColumnName{Table: document.Name, Column: column.Name}
		switch {
		case !IsOtherColumn(column.Name):
		case slices.Contains(exclusions, name), slices.Contains(exclusions, dataset.ColumnName{Table: document.Name}):
		case folderColumnName.MatchString(column.Name):
			omissions = append(omissions, features.Omission{Name: name.String(), Reason: "it says where a message was filed"})
		default:
			columns = append(columns, name)
		}
	}
	return columns, omissions
}

// listParents returns the columns of a page and, if readsLinks is set, its number of links and the means of
// those numbers and columns over the pages up to maxHopCount links away in each direction.
func listParents(db *dataset.Database, task model.Task, columns []dataset.ColumnName, readsLinks bool) (parents []features.Parent, err error) {
	for _, column := range columns {
		parents = append(parents, features.Parent{ColumnName: column})
	}
	if !readsLinks {
		return parents, nil
	}
	var slots [2]*chains.Slot
	for i, key := range []string{"origin", "destination"} {
		slots[i], err = db.AddSlot(chains.Slot{Table: task.DB.Name("link"), Columns: []string{key}, Target: task.DB.Name("document")})
		if err != nil {
			return nil, err
		}
	}
	for hopCount := range maxHopCount + 1 {
		for direction, slot := range slots {
			toLinks := chains.Step{Slot: slot, Inverse: true}
			chain := slices.Repeat(chains.Chain{toLinks, {Slot: slots[1-direction]}}, hopCount)
			parents = append(parents, features.Parent{Chain: append(slices.Clip(chain), toLinks), Table: slot.Table, Aggregate: features.Count, AveragesEachStep: true})
			for _, column := range columns {
				if hopCount > 0 {
					parents = append(parents, features.Parent{Chain: chain, ColumnName: column, Aggregate: features.Mean, AveragesEachStep: true})
				}
			}
		}
	}
	return parents, nil
}

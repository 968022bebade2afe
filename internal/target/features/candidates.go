package features

import (
	"slices"
	"strings"

	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/compiler/prm/chains"
	"github.com/probrel/probrel/internal/target/dataset"
)

const (
	// A chain reads columns for up to maxColumnSteps steps, and labels for one more, which crosses a junction table twice.
	maxColumnSteps = 3
	maxLabelSteps  = 4
	// maxShortSteps is the longest chain that also gets sums, minima and maxima.
	maxShortSteps = 2
	// The search takes this many chains, shortest first.
	maxColumnChainCount = 48
	maxLabelChainCount  = 8
	maxSearchedChains   = 2000
)

// Exclusions are the columns that no parent may read. An empty Column stands for its whole table.
type Exclusions []dataset.ColumnName

// ExcludesParent reports whether parent reads an excluded column or table, or follows an excluded key.
func (e Exclusions) ExcludesParent(parent Parent) bool {
	return slices.ContainsFunc(e, func(excluded dataset.ColumnName) bool {
		if excluded.Column == "" {
			return slices.ContainsFunc(parent.Chain, func(step chains.Step) bool { return step.Destination() == excluded.Table })
		}
		return parent.ColumnName == excluded || slices.ContainsFunc(parent.Chain, func(step chains.Step) bool {
			return step.Table == excluded.Table && slices.Contains(step.Columns, excluded.Column)
		})
	})
}

// ListCandidates returns the parents to consider for target, nearest first, and the row ids that it omits.
// It lists every aggregate of a column. Build drops those that do not suit the column's values.
func ListCandidates(db *dataset.Database, target *dataset.Target, exclusions Exclusions) (parents []Parent, omissions []Omission) {
	// A key that includes the target would reveal the row's own label.
	slots := slices.DeleteFunc(slices.Clone(db.Slots), func(slot *chains.Slot) bool {
		return ReadsKey(chains.Chain{{Slot: slot}}, target.ColumnName)
	})
	columnChainCount, labelChainCount := 0, 0
	for _, chain := range chains.Enumerate(slots, target.Table, maxLabelSteps, maxSearchedChains) {
		table := db.GetTable(chain.Destination(target.Table))
		if exclusions.ExcludesParent(Parent{Chain: chain}) {
			continue
		}
		if len(chain) > 0 && table.Name == target.Table && labelChainCount < maxLabelChainCount {
			labelChainCount++
			parents = append(parents, Parent{Chain: chain, ColumnName: target.ColumnName, Aggregate: chooseAggregates(chain)[0]})
		}
		if len(chain) > maxColumnSteps || passesThrough(chain, target.Table) || columnChainCount == maxColumnChainCount {
			continue
		}
		columnChainCount++
		if len(chain) > 0 && chain[len(chain)-1].Inverse {
			parents = append(parents, Parent{Chain: chain, Table: table.Name, Aggregate: Count})
		}
		for _, column := range table.Columns {
			parent := Parent{Chain: chain, ColumnName: dataset.ColumnName{Table: table.Name, Column: column.Name}}
			if parent.ColumnName == target.ColumnName || isKeyOfLastStep(parent) || exclusions.ExcludesParent(parent) {
				continue
			}
			if isRowID(db, table, column) {
				if len(chain) == 0 {
					omissions = append(omissions, Omission{parent.ColumnName.String(), reasonRowID})
				}
				continue
			}
			for _, parent.Aggregate = range chooseAggregates(chain) {
				parents = append(parents, parent)
			}
		}
	}
	return parents, omissions
}

func chooseAggregates(chain chains.Chain) []Aggregate {
	switch {
	case !chain.ReachesMany():
		return []Aggregate{NoAggregate}
	case isShort(chain):
		return []Aggregate{Mode, Mean, Sum, Min, Max}
	}
	return []Aggregate{Mode, Mean}
}

func isShort(chain chains.Chain) bool { return len(chain) <= maxShortSteps && !reachesSiblings(chain) }

// passesThrough reports whether chain returns to table before its last step.
func passesThrough(chain chains.Chain, table string) bool {
	return len(chain) > 0 && slices.ContainsFunc(chain[:len(chain)-1], func(step chains.Step) bool { return step.Destination() == table })
}

// isKeyOfLastStep reports whether the parent's column only repeats the key by which its row was reached.
func isKeyOfLastStep(parent Parent) bool {
	return len(parent.Chain) > 0 && ReadsKey(parent.Chain[len(parent.Chain)-1:], parent.ColumnName) && parent.Chain[len(parent.Chain)-1].Table != parent.Chain[len(parent.Chain)-1].Target
}

// isRowID reports whether a column names the rows of its table. Text in a longer key, such as a tag, is still evidence.
func isRowID(db *dataset.Database, table *dataset.Table, column check.Column) bool {
	if db.IsForeignKey(table.Name, column.Name) {
		return false
	}
	isInKey := slices.ContainsFunc(table.Keys, func(key []string) bool {
		return slices.Contains(key, column.Name) && (len(key) == 1 || slices.Contains(table.Primary, column.Name))
	})
	return strings.EqualFold(column.Name, "id") || slices.Equal(table.Primary, []string{column.Name}) ||
		isInKey && column.Affinity == check.NumberAffinity && !column.IsWeaklyTyped
}

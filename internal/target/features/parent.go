// Package features turns the rows around a target column into a learner's inputs. A parent is a column of the row, or an
// aggregate along a slot chain, as in a relational model. It yields numeric attributes, sparse terms, or related labels.
package features

import (
	"slices"

	"github.com/probrel/probrel/compiler/prm/chains"
	"github.com/probrel/probrel/internal/target/dataset"
)

// Aggregate combines the rows that a chain reaches, once for each path.
type Aggregate string

// The aggregates, named as in a .prm file. Mode gives the learner the frequency of every value, not only the commonest.
const (
	NoAggregate Aggregate = ""
	Count       Aggregate = "count"
	Mode        Aggregate = "mode"
	Mean        Aggregate = "mean"
	Sum         Aggregate = "sum"
	Min         Aggregate = "min"
	Max         Aggregate = "max"
)

// Aggregates lists those that a parent of a target may use.
var Aggregates = []Aggregate{Count, Mode, Mean, Sum, Min, Max}

// Parent is one source of evidence about the target.
type Parent struct {
	Chain chains.Chain
	// ColumnName is the column at the end of Chain. Its Column is empty if the parent counts rows.
	dataset.ColumnName
	Aggregate Aggregate
	// AveragesEachStep makes every inverse step a mean of the results beyond it, so that the many paths through a hub do
	// not dominate. With Count, the last step counts and the others average.
	AveragesEachStep bool
}

// String formats the parent in .prm syntax.
func (p Parent) String() string { return p.formatAggregate(p.Aggregate, "") }

// formatAggregate formats the parent under another aggregate, with suffix after its column.
func (p Parent) formatAggregate(aggregate Aggregate, suffix string) string {
	if aggregate == NoAggregate {
		return p.Chain.Format(p.Column) + suffix
	}
	if last := len(p.Chain) - 1; aggregate == Count && p.AveragesEachStep && last > 0 {
		return "mean(" + p.Chain[:last].Format("") + ".count(" + p.Chain[last:].Format("") + "))"
	}
	return string(aggregate) + "(" + p.Chain.Format(p.Column) + suffix + ")"
}

// ReadsKey reports whether a step of chain follows a slot that includes column.
func ReadsKey(chain chains.Chain, column dataset.ColumnName) bool {
	return slices.ContainsFunc(chain, func(step chains.Step) bool {
		return step.Table == column.Table && slices.Contains(step.Columns, column.Column) ||
			step.Target == column.Table && slices.Contains(step.TargetColumns, column.Column)
	})
}

// reachesSiblings reports whether chain takes an inverse step after a forward one, so that many rows share what it reaches.
func reachesSiblings(chain chains.Chain) bool {
	for i := 1; i < len(chain); i++ {
		if chain[i].Inverse && !chain[i-1].Inverse {
			return true
		}
	}
	return false
}

// ListInputs returns the columns and slots that parents read, apart from the target itself.
func ListInputs(target *dataset.Target, parents []Parent) (columns []dataset.ColumnName, slots []*chains.Slot) {
	for _, parent := range parents {
		if parent.Column != "" && parent.ColumnName != target.ColumnName && !slices.Contains(columns, parent.ColumnName) {
			columns = append(columns, parent.ColumnName)
		}
		for _, step := range parent.Chain {
			if !slices.Contains(slots, step.Slot) {
				slots = append(slots, step.Slot)
			}
		}
	}
	return columns, slots
}

// Package chains enumerates the slot chains of a schema: the paths that follow foreign keys, forwards and inversely.
// The structure search of a relational model and the classification of a target column both choose parents from them.
package chains

import (
	"slices"
	"strings"

	"github.com/probrel/probrel/compiler/syntax"
)

// Slot is a foreign key: Columns of Table refer to TargetColumns of Target. Table names are compared exactly.
type Slot struct {
	Table, Target          string
	Columns, TargetColumns []string
}

// Step follows a slot from its Table to its Target, or the other way if Inverse is set.
type Step struct {
	*Slot
	Inverse bool
}

// Source returns the table at which the step starts.
func (s Step) Source() string { return s.Reversed().Destination() }

// Destination returns the table at which the step ends.
func (s Step) Destination() string {
	if s.Inverse {
		return s.Table
	}
	return s.Target
}

// Reversed returns the step that follows the same slot in the other direction.
func (s Step) Reversed() Step { return Step{s.Slot, !s.Inverse} }

// String formats the step in .prm syntax. A slot of several columns is named by its last one, since the keys of one
// table often share a leading column such as a tenant's id.
func (s Step) String() string {
	key := QuoteName(s.Columns[len(s.Columns)-1])
	if s.Inverse {
		return QuoteName(s.Table) + "(" + key + ")"
	}
	return key
}

// Chain is a sequence of steps, each starting where the previous one ends. The empty chain stays on its row.
type Chain []Step

// Destination returns the table at which the chain ends when it starts at rootTable.
func (c Chain) Destination(rootTable string) string {
	if len(c) == 0 {
		return rootTable
	}
	return c[len(c)-1].Destination()
}

// ReachesMany reports whether the chain can reach several rows, so that a parent needs an aggregate.
func (c Chain) ReachesMany() bool {
	return slices.ContainsFunc(c, func(step Step) bool { return step.Inverse })
}

// Format returns the chain in .prm syntax, followed by column unless that is empty.
func (c Chain) Format(column string) string {
	var parts []string
	for _, step := range c {
		parts = append(parts, step.String())
	}
	if column != "" {
		parts = append(parts, QuoteName(column))
	}
	return strings.Join(parts, ".")
}

// Enumerate returns up to maxCount chains from rootTable of at most maxSteps steps, shortest first, starting with the
// empty chain. It omits a forward step that undoes the inverse step before it, since that returns to the same row.
func Enumerate(slots []*Slot, rootTable string, maxSteps, maxCount int) []Chain {
	found := []Chain{nil}
	for i := 0; i < len(found) && len(found[i]) < maxSteps; i++ {
		prefix := found[i]
		for _, step := range ListSteps(slots, prefix.Destination(rootTable)) {
			if len(found) == maxCount {
				return found
			}
			if len(prefix) == 0 || step.Inverse || prefix[len(prefix)-1] != step.Reversed() {
				found = append(found, append(slices.Clip(prefix), step))
			}
		}
	}
	return found
}

// ListSteps returns the steps that start at table, the forward ones first.
func ListSteps(slots []*Slot, table string) []Step {
	var steps []Step
	for _, inverse := range []bool{false, true} {
		for _, slot := range slots {
			if step := (Step{slot, inverse}); step.Source() == table {
				steps = append(steps, step)
			}
		}
	}
	return steps
}

// aggregateNames would be parsed as an aggregate where a table of that name precedes a parenthesis.
var aggregateNames = []string{"mode", "median", "min", "max", "mean", "sum", "count", "any"}

// QuoteName returns a table or column name in .prm syntax, quoted only where that is needed.
func QuoteName(name string) string {
	isWord := name != "" && syntax.ScanWord(name) == len(name) && syntax.ScanNumber(name) == 0
	if isWord && !slices.Contains(aggregateNames, strings.ToLower(name)) {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

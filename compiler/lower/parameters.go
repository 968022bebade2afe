package lower

import (
	"slices"

	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/compiler/logic"
	"github.com/probrel/probrel/compiler/plan"
)

// Parameters names the predicates whose rows the caller binds at run time.
type Parameters struct {
	// Inputs must be bound before they are read. Their rules and facts are ignored.
	Inputs []string
	// Overridable predicates keep their definitions while they are unbound. A recursive one is not made a parameter.
	Overridable []string
}

// replaceByParameter makes relation, which is already defined, a plan.Parameter if p names predicate.
func (p Parameters) replaceByParameter(predicate *check.Predicate, relation *logic.Relation) {
	replacement := logic.Relation{Name: relation.Name, Columns: relation.Columns}
	switch {
	case slices.Contains(p.Inputs, predicate.Name):
		replacement.Events = plan.NewParameter(predicate.Name, predicate.Columns, nil)
	case slices.Contains(p.Overridable, predicate.Name) && predicate.Cycle == nil:
		replacement.Events = plan.NewParameter(predicate.Name, predicate.Columns, relation.Exact())
		replacement.Disjoint, replacement.Block = relation.Disjoint, relation.Block
	default:
		return
	}
	*relation = replacement
}

package plan

import (
	"math"
	"slices"

	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// TopK selects the Limit rows of highest weight among those with the same Key, including ties.
type TopK struct {
	Key   []int
	Limit int
}

// pushDownLimits recognizes  Rank::ranked(...) & Rank <= K  over a matrix product, and sets the product's TopK so that
// it is never fully materialized.
func (r *Restrictor) pushDownLimits(join Join, inputs []*Node) {
	for i, goal := range join.Goals {
		if toColumn, ok := inputs[i].Op.(WeightToColumn); !ok || toColumn.Log || r.isOpaque(inputs[i]) {
			continue
		}
		ranked := inputs[i].Inputs[0]
		rank, isRank := ranked.Op.(Rank)
		if !isRank || !IsProduct(ranked.Inputs[0]) {
			continue
		}
		if limit, bounded := r.findUpperBound(join, inputs, goal.Args[len(goal.Args)-1]); bounded {
			product := *ranked.Inputs[0]
			aggregate := product.Op.(Aggregate)
			aggregate.TopK = &TopK{rank.Key, limit}
			product.Op = aggregate
			inputs[i] = inputs[i].WithInputs([]*Node{ranked.WithInputs([]*Node{&product})})
		}
	}
}

// findUpperBound returns an inclusive upper bound that join's tests impose on rank.
func (r *Restrictor) findUpperBound(join Join, inputs []*Node, rank syntax.Expr) (int, bool) {
	variable, ok := rank.(syntax.Var)
	if !ok {
		return 0, false
	}
	for _, test := range join.Tests {
		operation, _ := test.(syntax.Operation)
		if operation.Operator != "<" && operation.Operator != "<=" || FindPosition(operation.Operands[:1], variable.Name) < 0 {
			continue
		}
		limits := r.listPossibleValues(join, inputs, operation.Operands[1])
		if len(limits) > 0 && !slices.ContainsFunc(limits, func(limit value.Value) bool { return !limit.IsNumber() }) {
			return int(min(max(slices.MaxFunc(limits, value.Compare).Real(), 1), math.MaxInt32)), true
		}
	}
	return 0, false
}

// listPossibleValues returns all values that term can have, or nil if they are too many or unknown.
func (r *Restrictor) listPossibleValues(join Join, inputs []*Node, term syntax.Expr) []value.Value {
	switch term := term.(type) {
	case syntax.Const:
		return []value.Value{term.Value}
	case syntax.Var:
		if goal, column, found := join.Find(term.Name); found && r.SmallDomain != nil {
			values, _ := r.findColumnValues(inputs[goal], column)
			return values
		}
	}
	return nil
}

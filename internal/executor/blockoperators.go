package executor

import (
	"slices"

	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/tensor"
)

// computeBlocks applies the operator of node with the matrix kernels.
func (e *Evaluation) computeBlocks(node *plan.Node) (*Relation, error) {
	if !e.scope.hasBlocks {
		return nil, errUnsupported
	}
	switch op := node.Op.(type) {
	case plan.Filter:
		input, err := e.evaluateWeightedBlocks(node.Inputs[0])
		if err != nil {
			return nil, err
		}
		return input.withView(view{dropsZeros: true}), nil
	case plan.WeightToColumn:
		if op.Log {
			break
		}
		input, err := e.evaluateWeightedBlocks(node.Inputs[0])
		if err != nil {
			return nil, err
		}
		return input.withView(view{dropsZeros: input.dropsZeros, isCertain: true, hasValueColumn: true, isScore: node.Inputs[0].Score}), nil
	case plan.Normalise:
		return e.normaliseBlocks(node, op)
	case plan.Aggregate:
		return e.aggregateBlocks(node, op)
	case plan.Join, plan.Union:
		if node.Unique {
			return e.sumBlocks(node, tensor.Sum)
		}
	}
	return nil, errUnsupported
}

// evaluateWeightedBlocks returns the relation of node if it has block layout and its matrices contain its weights.
func (e *Evaluation) evaluateWeightedBlocks(node *plan.Node) (*Relation, error) {
	relation, err := e.evaluate(node)
	if err == nil && (!relation.hasBlocks || relation.isCertain) {
		return nil, errUnsupported
	}
	return relation, err
}

func (e *Evaluation) aggregateBlocks(node *plan.Node, op plan.Aggregate) (*Relation, error) {
	if op.By != tensor.Exists && (op.Logical || op.By != tensor.Sum && op.By != tensor.Max) {
		return nil, errUnsupported
	}
	if _, isFilter := node.Inputs[0].Op.(plan.Filter); op.By == tensor.Exists && isFilter && groupsByAllColumns(node) {
		if input, err := e.evaluateWeightedBlocks(node.Inputs[0]); err == nil {
			return input.withView(view{dropsZeros: true, isCertain: true}), nil
		} else if !isUnsupported(err) {
			return nil, err
		}
	}
	return e.sumBlocks(node, op.By)
}

func groupsByAllColumns(aggregate *plan.Node) bool {
	columns := aggregate.Op.(plan.Aggregate).GroupColumns
	return len(columns) == len(aggregate.Inputs[0].Columns) && slices.IsSorted(columns)
}

var constantOne = syntax.Const{Value: value.Real(1)}

func (e *Evaluation) normaliseBlocks(node *plan.Node, op plan.Normalise) (*Relation, error) {
	source := node.Inputs[0]
	_, isSoftmax := source.Op.(plan.Exp)
	if isSoftmax {
		source = source.Inputs[0]
	}
	if op.KeepZero || op.By != tensor.Sum && op.By != tensor.Max {
		return nil, errUnsupported
	}
	input, err := e.evaluateWeightedBlocks(source)
	// A trace can replay only joins.
	if err == nil && isSoftmax && op.By == tensor.Sum && e.trace == nil && isGroupedByDenseRows(input, op.Key) {
		matrix, err := input.blocks[0].Matrix.ComputeRowSoftmax(e.getContext())
		return NewRelation(input.domains, Block{Matrix: matrix}), err
	}
	lowerBound := 0.0
	if err == nil && isSoftmax {
		lowerBound = tensor.MinSoftmaxTerm
		input, err = e.applyGroupTotals(joinKey{node, subtractMaximum}, input, tensor.Max, op.Key)
	}
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(input.blocks, func(block Block) bool { return block.Matrix.Min() < lowerBound }) {
		return nil, errUnsupported
	}
	e.trace.recordLowerBound(input, lowerBound)
	return e.applyGroupTotals(joinKey{node, divideByTotal}, input, op.By, op.Key)
}

// isGroupedByDenseRows reports whether r is one dense matrix with no labels and no view, and key is the column of its rows.
func isGroupedByDenseRows(r *Relation, key []int) bool {
	axes, labels := splitColumns(r.domains)
	return len(axes) == 2 && len(labels) == 0 && slices.Equal(key, axes[:1]) && r.view == view{} && len(r.blocks) == 1 && r.blocks[0].Matrix.IsDense()
}

// applyGroupTotals aggregates input by the columns key, and combines each entry X with the total T of its group.
// The result is exp(X - T) for the stage subtractMaximum, and X / T for divideByTotal, which drops a group whose T is 0.
func (e *Evaluation) applyGroupTotals(id joinKey, input *Relation, by tensor.Combiner, key []int) (*Relation, error) {
	if input.isEmpty() {
		return input, nil
	}
	args := e.scope.program.getColumnVariables(id.node)
	totals, err := e.joinBlocks(joinKey{id.node, id.stage + 1}, plan.Join{Goals: []plan.Goal{{Args: args}}, Head: plan.Gather(args, key)}, by, input)
	if err != nil {
		return nil, err
	}
	x, total := syntax.Var{Name: "X"}, syntax.Var{Name: "T"}
	join := plan.Join{Goals: []plan.Goal{{Args: args}, {Args: append(plan.Gather(args, key), total)}}, Head: args}
	totalView := view{isCertain: true, hasValueColumn: true}
	if id.stage == subtractMaximum {
		join.Goals[0].Args = append(slices.Clip(args), x)
		join.Weight = syntax.Call{Function: "exp", Args: []syntax.Expr{syntax.Operation{Operator: "-", Operands: []syntax.Expr{x, total}}}}
		input = input.withView(view{dropsZeros: input.dropsZeros, isCertain: true, hasValueColumn: true})
	} else {
		// X is a factor rather than an operand, because the kernel checks factors for underflow.
		join.Weight, totalView.dropsZeros = syntax.Operation{Operator: "/", Operands: []syntax.Expr{constantOne, total}}, true
	}
	return e.joinBlocks(id, join, tensor.Sum, input, totals.withView(totalView))
}

// joinBlocks evaluates a join that is not in the plan. Its inputs have block layout.
func (e *Evaluation) joinBlocks(id joinKey, join plan.Join, by tensor.Combiner, inputs ...*Relation) (*Relation, error) {
	a := &addend{join: join, relations: inputs}
	a.kernel = e.scope.program.getBlockJoin(id, a, by)
	if a.kernel == nil {
		return nil, errUnsupported
	}
	sum := &blockSum{by: by, domains: a.kernel.headDomains}
	if err := e.accumulateAddend(sum, a); err != nil {
		return nil, err
	}
	return sum.toRelation(e.trace), nil
}

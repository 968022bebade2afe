package executor

import (
	"context"
	"slices"

	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/tensor"
)

// instance is a blockJoin with its label variables bound.
type instance struct {
	labels []value.Value // by slot; NULL while unbound
	head   []value.Value
	// matrices has one matrix for each goal. That of a negated goal is nil if no block matches.
	matrices []*tensor.Matrix
	inputs   []*Relation
}

// maxInstances bounds the bindings of a join's labels. Above it, the coordinate kernels are faster.
const maxInstances = 4096

// listInstances returns the bindings of k's labels for which every positive goal has a block in relations.
func (e *Evaluation) listInstances(k *blockJoin, relations []*Relation) ([]*instance, error) {
	current := &instance{
		labels: make([]value.Value, len(k.labelVariables)), matrices: make([]*tensor.Matrix, len(k.goals)), inputs: relations,
	}
	for i, g := range k.goals {
		if len(g.axes) == 0 || g.selections != nil {
			e.trace.recordRead(relations[i])
		}
		if g.conversion == nil && g.selections == nil {
			continue
		}
		var err error
		current.inputs = slices.Clone(current.inputs)
		if g.conversion != nil {
			current.inputs[i], err = e.convert(relations[i], *g.conversion)
		}
		for j := 0; j < len(g.selections) && err == nil; j++ {
			current.inputs[i], err = selectIndex(current.inputs[i], g.selections[j].Column, g.selections[j].Values[0])
		}
		if err != nil {
			return nil, err
		}
	}
	instances := k.appendInstances(nil, current, 0)
	if len(instances) > maxInstances {
		return nil, errUnsupported
	}
	return instances, nil
}

// appendInstances appends each way to extend current by blocks for the goals from goalIndex on.
func (k *blockJoin) appendInstances(instances []*instance, current *instance, goalIndex int) []*instance {
	switch {
	case len(instances) > maxInstances:
		return instances
	case goalIndex == len(k.goals):
		return k.appendCompleteInstance(instances, current)
	case k.goals[goalIndex].isNegated:
		return k.appendInstances(instances, current, goalIndex+1)
	}
	var buffer [4]value.Value
	g, saved := k.goals[goalIndex], append(buffer[:0], current.labels...)
	for _, block := range current.inputs[goalIndex].blocks {
		if k.unifyLabels(current, g.labels, block.Labels) && (len(g.axes) > 0 || tensor.IsPresent(block.Matrix.Dense().Cells[0])) {
			current.matrices[goalIndex] = block.Matrix
			instances = k.appendInstances(instances, current, goalIndex+1)
		}
		copy(current.labels, saved)
	}
	return instances
}

func (k *blockJoin) appendCompleteInstance(instances []*instance, current *instance) []*instance {
	for _, test := range k.labelTests {
		if areEqual(k.resolveLabel(current, test.left), k.resolveLabel(current, test.right)) != test.isEqual {
			return instances
		}
	}
	complete := &instance{slices.Clone(current.labels), k.resolveLabels(current, k.head.labels), slices.Clone(current.matrices), current.inputs}
	for i, g := range k.goals {
		if !g.isNegated {
			continue
		}
		if index := findBlock(current.inputs[i].blocks, k.resolveLabels(current, g.labels)); index >= 0 {
			complete.matrices[i] = current.inputs[i].blocks[index].Matrix
		}
	}
	return append(instances, complete)
}

// unifyLabels binds the unbound variables of args to labels, and reports whether the other arguments equal theirs.
func (k *blockJoin) unifyLabels(in *instance, args []syntax.Expr, labels []value.Value) bool {
	for i, arg := range args {
		if bound := k.resolveLabel(in, arg); bound.IsNull() {
			in.labels[slices.Index(k.labelVariables, arg.(syntax.Var).Name)] = labels[i]
		} else if !areEqual(bound, labels[i]) {
			return false
		}
	}
	return true
}

func (k *blockJoin) resolveLabel(in *instance, arg syntax.Expr) value.Value {
	if constant, ok := arg.(syntax.Const); ok {
		return constant.Value
	}
	return in.labels[slices.Index(k.labelVariables, arg.(syntax.Var).Name)]
}

func (k *blockJoin) resolveLabels(in *instance, args []syntax.Expr) []value.Value {
	labels := make([]value.Value, len(args))
	for i, arg := range args {
		labels[i] = k.resolveLabel(in, arg)
	}
	return labels
}

// accumulate adds the matches of one instance to the block sum.
func (k *blockJoin) accumulate(ctx context.Context, sum *tensor.Accumulator, in *instance) error {
	if k.isDiagonal {
		diagonal := tensor.Accumulator{By: sum.By, Rows: k.rows, Cols: 1}
		if err := k.left.accumulate(ctx, &diagonal, k.head.axes, in); err != nil {
			return err
		}
		return sum.Add(ctx, tensor.NewDiagonal(diagonal.Result()))
	}
	if k.right == nil {
		return k.left.accumulate(ctx, sum, k.head.axes, in)
	}
	var operands [2]tensor.Operand
	for i, p := range []*pass{k.left, k.right} {
		matrix, err := p.computeMatrix(ctx, in)
		if err != nil {
			return err
		}
		// The inner axis indexes the columns of the left operand, and the rows of the right one.
		operands[i] = tensor.Operand{Matrix: matrix, IsTransposed: p.axes[1-i] != k.innerAxis}
	}
	return sum.AddProduct(ctx, operands[0], operands[1])
}

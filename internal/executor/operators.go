package executor

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/probrel/probrel/compiler/logic"
	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/internal/logspace"
	"github.com/probrel/probrel/internal/tensor"
)

// errUnsupported makes an operator fall back from the matrix kernels to the coordinate kernels, or from those to SQL.
var errUnsupported = errors.New("the kernels do not support the operator's inputs")

func isUnsupported(err error) bool {
	return err != nil && (errors.Is(err, errUnsupported) || errors.Is(err, tensor.ErrRange))
}

// UnboundParameterError reports that a rule reads a parameter that no scope binds.
type UnboundParameterError struct{ Name string }

func (e UnboundParameterError) Error() string {
	return fmt.Sprintf("a rule reads the parameter %s, which has no value at this stage", e.Name)
}

// computeNode applies the operator of node with the first implementation that supports it.
func (e *Evaluation) computeNode(node *plan.Node) (*Relation, error) {
	if e.isParameterized(node) {
		if binding := e.scope.findBinding(node); binding != nil {
			return binding.getRelation()
		}
		if _, isParameter := node.Op.(plan.Parameter); isParameter && len(node.Inputs) == 0 {
			return nil, UnboundParameterError{node.Name}
		} else if isParameter {
			return e.evaluate(node.Inputs[0])
		}
		if relation, err := e.computeBlocks(node); !isUnsupported(err) {
			return relation, err
		}
	}
	bag, err := e.computeBag(node)
	if isUnsupported(err) {
		bag, err = e.selectBag(node)
	}
	return &Relation{bag: bag}, err
}

// runsInGo reports whether a SQL statement must read node from Go instead of including it.
func (e *Evaluation) runsInGo(node *plan.Node) bool {
	return e.isParameterized(node) || e.hasBagKernel(node)
}

func (e *Evaluation) hasBagKernel(node *plan.Node) bool {
	base, _ := plan.SplitKeyFilter(node)
	_, isSolved := base.Op.(logic.Solve)
	if e.isParameterized(base) {
		return isSolved || base != node || e.scope.program.nodes[node].fitsKernels
	}
	switch op := base.Op.(type) {
	case plan.Facts:
		return e.rewrite || len(op) > plan.MaxInlineFacts
	case plan.Scan:
		return e.rewrite && e.isCountsScan(base)
	}
	return isSolved || base != node && e.findResult(base) != nil || e.rewrite && plan.FitsKernels(base)
}

// computeBag applies the operator of node with the coordinate kernels.
func (e *Evaluation) computeBag(node *plan.Node) (*tensor.Bag, error) {
	if !e.hasBagKernel(node) {
		return nil, errUnsupported
	}
	if base, keys := plan.SplitKeyFilter(node); e.findResult(base) == nil {
		if query, isSolved := base.Op.(logic.Solve); isSolved {
			return e.solve(node, query, keys)
		}
		if e.isCountsScan(base) && !e.isParameterized(base) {
			counts, err := e.readCounts(base, keys)
			if err != nil {
				return nil, err
			}
			return e.applyFilter(node, counts)
		}
	}
	switch op := node.Op.(type) {
	case plan.Facts:
		return e.loadBag(node, newFactRows(node, op))
	case plan.Join:
		return e.joinBags(node, nil)
	case plan.Aggregate:
		if _, isJoin := node.Inputs[0].Op.(plan.Join); isJoin && e.findResult(node.Inputs[0]) == nil {
			return e.joinBags(node.Inputs[0], &op)
		}
	}
	inputs := make([]*tensor.Bag, len(node.Inputs))
	for i, input := range node.Inputs {
		var err error
		inputs[i], err = e.evaluateBag(input)
		if err != nil {
			return nil, err
		}
	}
	return e.applyOperator(node, inputs)
}

func (e *Evaluation) applyOperator(node *plan.Node, inputs []*tensor.Bag) (*tensor.Bag, error) {
	switch op := node.Op.(type) {
	case plan.Aggregate:
		return inputs[0].Reduce(op.By, op.GroupColumns), nil
	case plan.Normalise:
		if node.Inputs[0].Signed && inputs[0].Weights.Signed() {
			return nil, plan.NewNegativeScoreError(op.Predicate)
		}
		return inputs[0].Normalise(op.By, op.Key, op.KeepZero), nil
	case plan.Exp:
		return inputs[0].MapWeights(func(_ int, weight logspace.Weight) logspace.Weight {
			return logspace.NewWeightFromLog(math.Exp(weight.Float()), weight.Float())
		}), nil
	case plan.WeightToColumn:
		return e.moveWeightsToColumn(inputs[0], op.Log, node.Inputs[0].Score), nil
	case plan.Filter:
		return e.applyFilter(node, inputs[0])
	case plan.Union:
		rowCount := 0
		for _, input := range inputs {
			rowCount += input.Len
		}
		if err := tensor.Reserve(rowCount, len(node.Columns)); err != nil {
			return nil, err
		}
		union := tensor.Concat(inputs...)
		union.Distinct = node.Unique || tensor.AreDisjoint(inputs)
		return union, nil
	}
	return nil, errUnsupported
}

// solve computes node, which is the leaf for query or a filter of it by keys.
func (e *Evaluation) solve(node *plan.Node, query logic.Solve, keys []plan.Keys) (*tensor.Bag, error) {
	leaf, _ := plan.SplitKeyFilter(node)
	if e.Solver == nil {
		return nil, errors.New(leaf.Name + " needs the exact solver, which is not available here")
	}
	// The solver runs queries of its own, each with its own strategy.
	defer func(rewrite, isSolving bool) { e.rewrite, e.isSolving = rewrite, isSolving }(e.rewrite, e.isSolving)
	e.rewrite, e.isSolving = false, true
	rows, err := e.Solver(e, leaf, query, keys)
	if err != nil {
		return nil, err
	}
	bag, err := e.loadBag(leaf, rows)
	if err != nil {
		return nil, err
	}
	return e.applyFilter(node, bag)
}

// applyFilter applies the operator of node to bag if it is a Filter, and otherwise returns bag.
func (e *Evaluation) applyFilter(node *plan.Node, bag *tensor.Bag) (*tensor.Bag, error) {
	filter, _ := node.Op.(plan.Filter)
	bag = e.selectKeys(bag, filter.Keys)
	if filter.NonZero {
		bag = bag.Where(func(i int) bool { return !bag.Weights.At(i).IsZero() })
	}
	return bag, e.symbols.err
}

// selectKeys returns the entries of bag that match all of filters.
func (e *Evaluation) selectKeys(bag *tensor.Bag, filters []plan.Keys) *tensor.Bag {
	for _, keys := range filters {
		coordinates := make([]int32, len(keys.Values))
		for i, key := range keys.Values {
			coordinates[i] = e.symbols.find(key)
		}
		if entries := bag.Find([]int{keys.Column}, [][]int32{coordinates}); len(entries) < bag.Len {
			slices.Sort(entries)
			bag = bag.Gather(entries)
		}
	}
	return bag
}

// moveWeightsToColumn implements plan.WeightToColumn. The argument isScore is the trait of its input.
func (e *Evaluation) moveWeightsToColumn(bag *tensor.Bag, isLog, isScore bool) *tensor.Bag {
	values := e.symbols.internReals(bag.Len, func(i int) float64 {
		if isLog {
			return bag.Weights.At(i).Log()
		}
		return roundScore(bag.Weights.At(i).Float(), isScore)
	})
	return bag.Extend(values).WithWeights(tensor.Weights{})
}

package executor

import (
	"cmp"
	"slices"

	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/symbol"
	"github.com/probrel/probrel/internal/tensor"
)

// factor is a bag with a variable for each axis.
type factor struct {
	*tensor.Bag
	variables []string
	// key is the variables that determine the others, until the factors are multiplied.
	key []string
}

func (f factor) asSide(shared []string) tensor.Side {
	return tensor.Side{Bag: f.Bag, Shared: plan.FindIndexes(shared, f.variables)}
}

// subtract removes the entries of f that match one of mask.
func (f factor) subtract(mask factor) factor {
	f.Bag = tensor.Mask(f.asSide(mask.variables), mask.asSide(mask.variables))
	return f
}

// joinBags evaluates the join node with the coordinate kernels. If aggregate is not nil, it groups by the whole head,
// and the last multiplication is fused with it. Filters that span several factors apply to the groups.
func (e *Evaluation) joinBags(node *plan.Node, aggregate *plan.Aggregate) (*tensor.Bag, error) {
	join := node.Op.(plan.Join)
	factors, masks, err := e.matchGoals(join, node.Inputs)
	if err == nil {
		factors, err = absorbFactors(factors, plan.ListVariables(join.Expressions()...))
	}
	if err != nil {
		return nil, err
	}
	variables := make([][]string, len(factors))
	for i, f := range factors {
		variables[i] = f.variables
	}
	var groupMasks []factor
	for _, mask := range masks {
		if i := plan.FindSuperset(variables, mask.variables); i >= 0 {
			factors[i] = factors[i].subtract(mask)
		} else {
			groupMasks = append(groupMasks, mask)
		}
	}
	parts, groupTests, ok := join.AssignExpressions(variables)
	if !ok {
		return nil, errUnsupported
	}
	for i, part := range parts {
		part.Head, part.Rule = join.Head, join.Rule
		factors[i], err = e.applyExpressions(part, factors[i])
		if err != nil {
			return nil, err
		}
	}
	if aggregate != nil && len(groupMasks)+len(groupTests) > 0 {
		aggregate = new(*aggregate)
		aggregate.TopK = nil // The filters may remove the highest weights.
	}
	result, err := e.contractFactors(factors, node, aggregate)
	if err == nil {
		result, err = e.filterGroups(result, groupMasks, plan.Join{Tests: groupTests, Rule: join.Rule})
	}
	if err != nil {
		return nil, err
	}
	return e.projectHead(join.Head, result), nil
}

func (e *Evaluation) filterGroups(groups factor, masks []factor, tests plan.Join) (factor, error) {
	for _, mask := range masks {
		if !plan.IsSubset(mask.variables, groups.variables) {
			return factor{}, errUnsupported
		}
		groups = groups.subtract(mask)
	}
	if !plan.IsSubset(plan.ListVariables(tests.Tests...), groups.variables) {
		return factor{}, errUnsupported
	}
	return e.applyExpressions(tests, groups)
}

func (e *Evaluation) matchGoals(join plan.Join, inputs []*plan.Node) (positive, negated []factor, err error) {
	if e.selectsDocuments(join, inputs) {
		counts, err := e.readSelectedCounts(join, inputs)
		return []factor{counts}, nil, err
	}
	bags := make([]*tensor.Bag, len(inputs))
	for i, goal := range join.Goals {
		bags[i], err = e.evaluateBag(inputs[i])
		if err != nil {
			return nil, nil, err
		}
		if matches := e.matchGoal(goal, inputs[i], bags[i]); goal.Negated {
			negated = append(negated, matches)
		} else {
			positive = append(positive, matches)
		}
	}
	if mixesStorageClasses(join, inputs, bags) {
		return nil, nil, errUnsupported
	}
	return positive, negated, nil
}

// mixesStorageClasses reports whether a variable of join matches both an INTEGER and an equal REAL. The kernels
// would give every match the same one of the two, whereas SQL takes each from the first goal that binds the variable.
func mixesStorageClasses(join plan.Join, inputs []*plan.Node, bags []*tensor.Bag) bool {
	for i, goal := range join.Goals {
		for _, variable := range goal.ListKeyVariables(inputs[i]) {
			if !bags[i].HasIntegralReals(plan.FindPosition(goal.Args, variable)) {
				continue
			}
			var columns [][]int32
			for k, other := range join.Goals {
				if column := plan.FindPosition(other.Args, variable); column >= 0 && !other.Negated {
					columns = append(columns, bags[k].Axes[column])
				}
			}
			if symbol.MixesStorageClasses(columns...) {
				return true
			}
		}
	}
	return false
}

// matchGoal returns the entries of bag, the relation of input, that agree with goal's constants and repeated variables.
func (e *Evaluation) matchGoal(goal plan.Goal, input *plan.Node, bag *tensor.Bag) factor {
	variables := plan.ListVariables(goal.Args...)
	for column, arg := range goal.Args {
		axis := bag.Axes[column]
		if constant, ok := arg.(syntax.Const); ok {
			key := e.symbols.find(constant.Value)
			bag = bag.Where(func(i int) bool { return symbol.Key(axis[i]) == key })
		} else if first := plan.FindPosition(goal.Args, arg.(syntax.Var).Name); first != column {
			other := bag.Axes[first]
			bag = bag.Where(func(i int) bool { return symbol.Key(axis[i]) == symbol.Key(other[i]) })
		}
	}
	return factor{bag.Project(plan.FindPositions(goal.Args, variables)), variables, goal.ListKeyVariables(input)}
}

// absorbFactors broadcasts each factor over another that has all of its key, and returns the rest, widest first.
// Among the candidates it prefers one that has another of operands, the variables of the join's expressions.
func absorbFactors(factors []factor, operands []string) ([]factor, error) {
	slices.SortStableFunc(factors, func(a, b factor) int {
		return cmp.Or(cmp.Compare(len(b.key), len(a.key)), cmp.Compare(a.Len, b.Len))
	})
	var remaining []factor
	for _, f := range factors {
		target := -1
		for i, wider := range remaining {
			if plan.IsSubset(f.key, wider.variables) && (target < 0 || len(plan.SetIntersection(plan.SetDifference(wider.variables, f.key), operands)) > 0) {
				target = i
			}
		}
		if target < 0 {
			remaining = append(remaining, f)
			continue
		}
		product, err := broadcastFactors(remaining[target], f)
		if err != nil {
			return nil, err
		}
		remaining[target] = product
	}
	return remaining, nil
}

func broadcastFactors(a, b factor) (factor, error) {
	shared := plan.SetIntersection(b.variables, a.variables)
	bag, err := tensor.Broadcast(a.asSide(shared), b.asSide(shared))
	return factor{bag, plan.SetUnion(a.variables, b.variables...), a.key}, err
}

// contractFactors multiplies factors, each with one that shares a variable, and aggregates them to the head of join.
func (e *Evaluation) contractFactors(factors []factor, join *plan.Node, aggregate *plan.Aggregate) (result factor, err error) {
	head := plan.ListVariables(join.Op.(plan.Join).Head...)
	result, factors = factors[0], factors[1:]
	if aggregate != nil && len(factors) == 0 {
		return factor{Bag: result.Reduce(aggregate.By, plan.FindIndexes(head, result.variables)), variables: head}, nil
	}
	for len(factors) > 0 && err == nil {
		index := max(0, slices.IndexFunc(factors, func(f factor) bool { return len(plan.SetIntersection(f.variables, result.variables)) > 0 }))
		next := factors[index]
		factors = slices.Delete(factors, index, index+1)
		needed := head
		for _, later := range factors {
			needed = plan.SetUnion(needed, later.variables...)
		}
		if err := e.getContext().Err(); err != nil {
			return result, err
		}
		if aggregate != nil && (len(factors) == 0 || aggregate.Distributes(join)) {
			result, err = e.multiplyFactors(*aggregate, len(factors) == 0, result, next, needed)
		} else {
			result, err = broadcastFactors(result, next)
		}
	}
	return result, err
}

// multiplyFactors aggregates a × b to the needed variables. It indexes the larger factor, which later queries are likely to reuse.
func (e *Evaluation) multiplyFactors(aggregate plan.Aggregate, isLast bool, a, b factor, needed []string) (factor, error) {
	by, limit := aggregate.By, 0
	a, b = a.dropUnused(plan.SetUnion(needed, b.variables...), by), b.dropUnused(plan.SetUnion(needed, a.variables...), by)
	// A product indexes the uncertain factor instead, so that its logarithms are computed once.
	if usesLogs := by == tensor.Product && a.Weights.Certain() != b.Weights.Certain(); usesLogs && b.Weights.Certain() || !usesLogs && a.Len > b.Len {
		a, b = b, a
	}
	// A row of the result can be truncated only if it lies within one ranked group.
	if isLast && aggregate.TopK != nil && len(needed) == len(aggregate.GroupColumns) {
		switch key := plan.Gather(needed, aggregate.TopK.Key); {
		case plan.IsSubset(key, a.variables):
			limit = aggregate.TopK.Limit
		case plan.IsSubset(key, b.variables):
			a, b, limit = b, a, aggregate.TopK.Limit
		}
	}
	shared, left := plan.SetIntersection(b.variables, a.variables), plan.SetIntersection(a.variables, needed)
	right := plan.SetDifference(plan.SetIntersection(b.variables, needed), left)
	bag, err := tensor.Multiply(e.getContext(), by, limit,
		tensor.Factor{Side: a.asSide(shared), OutputAxes: plan.FindIndexes(left, a.variables)},
		tensor.Factor{Side: b.asSide(shared), OutputAxes: plan.FindIndexes(right, b.variables)})
	return factor{Bag: bag, variables: slices.Concat(left, right)}, err
}

// dropUnused aggregates away the variables that are not needed, if that does not change a result that is combined by by.
func (f factor) dropUnused(needed []string, by tensor.Combiner) factor {
	used := plan.SetIntersection(f.variables, needed)
	switch axes := plan.FindIndexes(used, f.variables); {
	case len(used) == len(f.variables):
	case by == tensor.Sum || by == tensor.Exists:
		return factor{Bag: f.Reduce(by, axes), variables: used}
	case f.Weights.Certain():
		return factor{Bag: f.CountDuplicates(axes), variables: used}
	}
	return f
}

func (e *Evaluation) projectHead(head []syntax.Expr, f factor) *tensor.Bag {
	axes := make([]int, len(head))
	for i, term := range head {
		if constant, ok := term.(syntax.Const); ok {
			axes[i] = len(f.Axes)
			f.Bag = f.Extend(slices.Repeat([]int32{e.symbols.intern(constant.Value)}, f.Len))
		} else {
			axes[i] = slices.Index(f.variables, term.(syntax.Var).Name)
		}
	}
	return f.Project(axes)
}

package reference

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/sqlite/value"
)

func applyAggregation(assumption syntax.Assumption, keepBlocks bool, r *relation, readBag bagReader) *relation {
	switch assumption {
	case syntax.None:
		return r
	case syntax.Exact:
		return newExactRelation(r)
	}
	return newEvents(func() []row {
		var merged []row
		for _, group := range groupBy(readBag(r), row.formatName) {
			total := row{args: group[0].args, weight: aggregateRows(assumption, group), count: 1}
			if keepBlocks && assumption == syntax.Sum {
				total.block = group[0].block
			}
			merged = append(merged, total)
		}
		return merged
	})
}

func aggregateRows(assumption syntax.Assumption, rows []row) float64 {
	if assumption == syntax.Independent {
		return computeDisjunction(rows)
	}
	sum, product, maximum := 0.0, 1.0, math.Inf(-1)
	for _, r := range rows {
		sum += r.weight * r.count
		product *= math.Pow(r.weight, r.count)
		maximum = max(maximum, r.weight)
	}
	return map[syntax.Assumption]float64{syntax.Sum: sum, syntax.Expected: sum, syntax.Disjoint: sum, syntax.Prod: product, syntax.Subsumed: maximum}[assumption]
}

// preservesRows reports whether the estimate divides each row, rather than yielding one row for each event.
func preservesRows(assumption syntax.Assumption) bool {
	return assumption == syntax.Disjoint || assumption == syntax.Independent || assumption == syntax.Subsumed
}

func applyEstimate(assumption syntax.Assumption, key []int, rows []row) []row {
	formatKey := func(r row) string {
		var values []value.Value
		for _, i := range key {
			values = append(values, r.args[i])
		}
		return formatAtom("key", values)
	}
	var estimates []row
	for _, group := range groupBy(rows, formatKey) {
		for _, r := range estimateGroup(assumption, group) {
			r.block = ""
			if assumption == syntax.Disjoint || assumption == syntax.TF || assumption == syntax.Softmax {
				r.block = formatKey(r)
			}
			estimates = append(estimates, r)
		}
	}
	return estimates
}

func estimateGroup(assumption syntax.Assumption, group []row) []row {
	if assumption == syntax.Rank {
		return rankAtoms(group)
	}
	if assumption == syntax.Softmax {
		return computeSoftmax(group)
	}
	if slices.ContainsFunc(group, func(r row) bool { return r.weight < 0 }) {
		raiseError("a negative score cannot be normalised")
	}
	if preservesRows(assumption) {
		if total := aggregateRows(assumption, group); total != 0 {
			return divideWeights(group, total)
		}
		return nil
	}
	group = slices.DeleteFunc(group, func(r row) bool { return r.weight == 0 })
	switch assumption {
	case syntax.TF:
		return computeFrequencies(group, sumWeights)
	case syntax.DF:
		return computeFrequencies(group, countContexts)
	case syntax.MaxIDF:
		return computeInverseFrequencies(computeFrequencies(group, countContexts), syntax.Subsumed)
	case syntax.SumIDF:
		return computeInverseFrequencies(computeFrequencies(group, countContexts), syntax.Sum)
	case syntax.MaxITF:
		return computeInverseFrequencies(computeFrequencies(group, sumWeights), syntax.Subsumed)
	default:
		return computeInverseFrequencies(computeFrequencies(group, sumWeights), syntax.Sum)
	}
}

func sumWeights(rows []row) float64 { return aggregateRows(syntax.Sum, rows) }

func countContexts(rows []row) float64 {
	return float64(len(groupBy(rows, func(r row) string { return r.context })))
}

func divideWeights(rows []row, total float64) []row {
	for i := range rows {
		rows[i].weight /= total
	}
	return rows
}

func measureAtoms(group []row, measure func([]row) float64) []row {
	var events []row
	for _, group := range groupBy(group, row.formatName) {
		events = append(events, row{args: group[0].args, weight: measure(group), count: 1})
	}
	return events
}

func computeFrequencies(group []row, measure func([]row) float64) []row {
	return divideWeights(measureAtoms(group, measure), measure(group))
}

func computeInverseFrequencies(events []row, over syntax.Assumption) []row {
	for i := range events {
		events[i].weight = -math.Log(events[i].weight)
	}
	if total := aggregateRows(over, events); total != 0 {
		return divideWeights(events, total)
	}
	return events
}

func computeSoftmax(group []row) []row {
	atoms := measureAtoms(group, sumWeights)
	largest := aggregateRows(syntax.Subsumed, atoms)
	for i := range atoms {
		atoms[i].weight = math.Exp(atoms[i].weight - largest)
	}
	return divideWeights(atoms, sumWeights(atoms))
}

func rankAtoms(group []row) []row {
	atoms := measureAtoms(group, sumWeights)
	slices.SortFunc(atoms, func(a, b row) int {
		return cmp.Or(cmp.Compare(b.weight, a.weight), slices.CompareFunc(a.args, b.args, value.Compare))
	})
	for i := range atoms {
		atoms[i].weight = float64(i + 1)
	}
	return atoms
}

// estimateSubgoal applies the estimate of goal, and sets each argument that it eliminates to NULL.
func estimateSubgoal(rule *check.Rule, goal *check.Goal, bag []row) []row {
	var key []int
	for _, v := range goal.Estimate.Key {
		key = append(key, findVariable(goal.Args, v.Name))
	}
	isUsedOutside := findVariablesUsedOutside(rule, goal)
	var rows []row
	for _, r := range bag {
		context, ok := (bindings{}).match(goal.Args, r.args)
		if !ok {
			continue
		}
		maps.DeleteFunc(context, func(name string, _ value.Value) bool { return isUsedOutside[name] })
		r.context, r.args = context.String(), slices.Clone(r.args)
		for i, arg := range goal.Args {
			if v, ok := arg.(syntax.Var); ok && !isUsedOutside[v.Name] && !preservesRows(goal.Estimate.Assumption) && goal.Estimate.Assumption != syntax.Rank && goal.Estimate.Assumption != syntax.Softmax {
				r.args[i] = value.Value{}
			}
		}
		rows = append(rows, r)
	}
	return applyEstimate(goal.Estimate.Assumption, key, rows)
}

// findVariablesUsedOutside returns the variables of a rule that appear outside one subgoal's arguments.
func findVariablesUsedOutside(rule *check.Rule, goal *check.Goal) map[string]bool {
	vars := slices.Concat(goal.Estimate.Key, syntax.ListVars(rule.Head...), syntax.ListVars(rule.Weight), syntax.ListVars(rule.Tests...))
	for _, binding := range rule.Bindings {
		vars = append(vars, syntax.ListVars(binding.Expr)...)
	}
	for _, other := range slices.Concat(rule.Positive, rule.Negative) {
		if other.Estimate != goal.Estimate {
			vars = append(vars, other.Vars()...)
		}
	}
	used := map[string]bool{}
	for _, v := range vars {
		used[v.Name] = true
	}
	return used
}

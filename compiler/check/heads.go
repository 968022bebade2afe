package check

import (
	"slices"

	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/tolerance"
)

func (c *checker) declareHeads(program *syntax.Program) {
	for _, rule := range program.Rules {
		head := rule.Head
		isNew := c.predicatesByName[foldCase(head.Predicate)] == nil
		p := c.definePredicate(head.Pos, head.Predicate, listVariableNames(head.Args))
		aggregation, estimation, key := canonicalizeAggregation(head.Aggregation), syntax.None, []int(nil)
		if head.Estimate != nil {
			estimation, key = head.Estimate.Assumption, c.findKeyIndexes(head)
		}
		if isNew {
			p.Aggregation, p.Estimation, p.Key = aggregation, estimation, key
		} else if c.err == nil && (p.Aggregation != aggregation || p.Estimation != estimation || !slices.Equal(p.Key, key)) {
			c.fail(head.Pos, "this head's assumptions differ from those of %s at %s; write the same on all its rules", p.Name, p.Pos)
		}
	}
	for _, clause := range syntax.GroupClauses(program.Rules) {
		if clause[0].Choice != nil {
			c.checkChoice(clause)
		}
	}
}

func canonicalizeAggregation(aggregation syntax.Assumption) syntax.Assumption {
	if aggregation == syntax.Disjoint {
		return syntax.Sum
	}
	return aggregation
}

// listVariableNames returns the name of each variable in args, and "" for each constant.
func listVariableNames(args []syntax.Expr) []string {
	names := make([]string, len(args))
	for i, arg := range args {
		if v, ok := arg.(syntax.Var); ok {
			names[i] = v.Name
		}
	}
	return names
}

// findKeyIndexes returns the sorted indexes of the arguments that goal's estimate groups by.
func (c *checker) findKeyIndexes(goal syntax.Goal) []int {
	var indexes []int
	names := listVariableNames(goal.Args)
	for _, v := range goal.Estimate.Key {
		index := slices.Index(names, v.Name)
		if index < 0 || v.Name == "_" {
			c.fail(v.Pos, "%s is in the key, but is not a named argument of %s; add it there, or drop it here", v.Name, goal.Predicate)
		} else if slices.Contains(indexes, index) {
			c.fail(v.Pos, "%s is in the key twice; drop one", v.Name)
		}
		indexes = append(indexes, index)
	}
	slices.Sort(indexes)
	return indexes
}

func (c *checker) checkChoice(rules []syntax.Rule) {
	total := 0.0
	for _, rule := range rules {
		if rule.Head.Aggregation != syntax.None || rule.Head.Estimate != nil {
			c.fail(rule.Head.Pos, "the heads of a choice take no assumption; put it on a rule that reads %s", rule.Head.Predicate)
		}
		if weight, ok := rule.Weight.(syntax.Const); ok {
			total += weight.Value.Real()
		}
	}
	if total > 1+tolerance.Rounding {
		c.fail(rules[0].Pos, "the probabilities of this choice total %.10g; they must total at most 1", total)
	}
}

// buildChoiceTotalTests returns, for each choice with a computed weight, a test that fails at run time if the weights
// total more than 1. The solver sees only the heads that a query reads, so it cannot check that.
func buildChoiceTotalTests(rules []syntax.Rule) map[*syntax.Choice]syntax.Expr {
	tests := map[*syntax.Choice]syntax.Expr{}
	for _, clause := range syntax.GroupClauses(rules) {
		if clause[0].Choice == nil {
			continue
		}
		weights := make([]syntax.Expr, len(clause))
		for i, rule := range clause {
			weights[i] = rule.Weight
		}
		if len(syntax.ListVars(weights...)) > 0 {
			tests[clause[0].Choice] = NewProbabilityTest(clause[0].Pos, buildSum(weights))
		}
	}
	return tests
}

// buildSum returns a balanced tree, since SQLite limits the depth of an expression.
func buildSum(terms []syntax.Expr) syntax.Expr {
	if len(terms) == 1 {
		return terms[0]
	}
	middle := len(terms) / 2
	return syntax.Operation{Pos: terms[0].Position(), Operator: "+", Operands: []syntax.Expr{buildSum(terms[:middle]), buildSum(terms[middle:])}}
}

// NewProbabilityTest returns a test that is true if x is from 0 to 1, and otherwise raises an error.
func NewProbabilityTest(pos syntax.Pos, x syntax.Expr) syntax.Expr {
	checked := syntax.Call{Pos: pos, Function: "probability", Args: []syntax.Expr{x}}
	return syntax.Operation{Pos: pos, Operator: ">=", Operands: []syntax.Expr{checked, syntax.NewInteger(pos, 0)}}
}

// checkWeight allows a constant weight outside 0..1 only under an assumption that accepts scores.
// It moves that weight into a binding, so that later stages can treat every constant weight as a probability.
func (c *checker) checkWeight(p *Predicate, rule *Rule) {
	weight, ok := rule.Weight.(syntax.Const)
	if !ok || weight.Value.IsNumber() && isProbability(weight.Value.Real()) {
		return
	}
	if p.Estimation == syntax.None && !slices.Contains([]syntax.Assumption{syntax.Sum, syntax.Expected, syntax.Prod, syntax.Subsumed}, p.Aggregation) {
		c.fail(weight.Pos, "the probability of this rule is %s; it must be from 0 to 1, or the head needs SUM to add scores", weight.Value)
	}
	rule.Weight = syntax.Var{Pos: weight.Pos, Name: "_weight"}
	rule.Bindings = append(rule.Bindings, Binding{Variable: "_weight", Expr: weight})
}

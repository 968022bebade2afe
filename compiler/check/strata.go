package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/graph"
)

// dependency is an edge of the dependency graph: one subgoal in a rule of the predicate from.
type dependency struct {
	from *Predicate
	rule *Rule
	goal *Goal
}

func listDependencies(p *Predicate) []dependency {
	var dependencies []dependency
	for _, rule := range p.Rules {
		for _, goals := range [][]Goal{rule.Positive, rule.Negative} {
			for i := range goals {
				dependencies = append(dependencies, dependency{p, rule, &goals[i]})
			}
		}
	}
	return dependencies
}

// stratify sorts the predicates topologically, and rejects recursion through a non-monotonic operator.
func (c *checker) stratify(*syntax.Program) {
	components := findComponents(c.program.Predicates)
	c.program.Predicates = slices.Concat(components...)
	c.checkChains(components)
	for _, component := range components {
		if !isRecursive(component) {
			continue
		}
		for _, p := range component {
			p.Cycle = component
		}
		for _, p := range component {
			c.checkRecursion(p)
		}
	}
}

func isRecursive(component []*Predicate) bool {
	return len(component) > 1 || slices.ContainsFunc(listDependencies(component[0]), func(edge dependency) bool { return edge.goal.Target == edge.from })
}

// checkChains bounds the recursion depth of later stages, since a stack overflow would terminate the host process.
func (c *checker) checkChains(components [][]*Predicate) {
	lengths := map[*Predicate]int{}
	for _, component := range components {
		dependencyLength, componentLength := 0, 0
		for _, p := range component {
			maxLength := 0
			for _, edge := range listDependencies(p) {
				dependencyLength, maxLength = max(dependencyLength, lengths[edge.goal.Target]), max(maxLength, len(edge.rule.Positive)+len(edge.rule.Negative))
			}
			componentLength += maxLength
		}
		if dependencyLength+componentLength > syntax.MaxChain {
			c.fail(component[0].Pos, "over the limit of %d subgoals in a chain of predicates; make the steps an argument of one predicate", syntax.MaxChain)
			return
		}
		for _, p := range component {
			lengths[p] = dependencyLength + componentLength
		}
	}
}

func (c *checker) checkRecursion(p *Predicate) {
	for _, rule := range p.Rules {
		c.checkDefaults(rule, p)
	}
	for _, edge := range listDependencies(p) {
		if cycle := edge.goal.Target.Cycle; cycle == nil || cycle[0] != p.Cycle[0] || c.err != nil {
			continue
		}
		if edge.goal.Aggregation == syntax.Exact { // a recursive predicate has one row per atom anyway
			edge.goal.Aggregation = syntax.None
		}
		if operator := edge.describeNonMonotonicOperator(); operator != "" {
			c.fail(edge.goal.Pos, "%s depends on itself through %s; move that to a predicate outside this cycle, or bound the cycle with iterate:%s", p.Name, operator, edge.formatCycle())
		}
	}
}

// describeNonMonotonicOperator names the operator that needs the subgoal's complete relation, or returns "".
func (edge dependency) describeNonMonotonicOperator() string {
	switch {
	case edge.goal.Negated:
		return "negation"
	case edge.goal.Value != nil:
		return "::"
	case edge.goal.Aggregation != syntax.None:
		return string(edge.goal.Aggregation)
	case edge.goal.Estimate != nil || edge.from.Estimation != syntax.None:
		return "an estimate"
	case edge.from.Aggregation != syntax.Exact:
		return string(edge.from.Aggregation)
	}
	return ""
}

// formatCycle lists the rules of a shortest cycle through edge.
func (edge dependency) formatCycle() string {
	const maxListedRules = 20
	incomingEdge := map[*Predicate]dependency{edge.goal.Target: edge}
	for queue := []*Predicate{edge.goal.Target}; len(queue) > 0; queue = queue[1:] {
		for _, next := range listDependencies(queue[0]) {
			if _, seen := incomingEdge[next.goal.Target]; !seen {
				incomingEdge[next.goal.Target] = next
				queue = append(queue, next.goal.Target)
			}
		}
	}
	var rules []*Rule
	for p := edge.from; p != edge.goal.Target; p = incomingEdge[p].from {
		rules = append(rules, incomingEdge[p].rule)
	}
	rules = append(rules, edge.rule)
	slices.Reverse(rules)
	var text strings.Builder
	for _, rule := range rules[:min(len(rules), maxListedRules)] {
		fmt.Fprintf(&text, "\n  %s: %s", rule.Pos, rule.Text)
	}
	if len(rules) > maxListedRules {
		fmt.Fprintf(&text, "\n  and %d more rules", len(rules)-maxListedRules)
	}
	return text.String()
}

// findComponents returns the strongly connected components of the dependency graph, dependencies first.
func findComponents(predicates []*Predicate) [][]*Predicate {
	indexes := make(map[*Predicate]int32, len(predicates))
	for i, p := range predicates {
		indexes[p] = int32(i)
	}
	var components [][]*Predicate
	graph.GroupBy(len(predicates), func(addEdge func(from, to int32)) {
		for i, p := range predicates {
			for _, edge := range listDependencies(p) {
				addEdge(int32(i), indexes[edge.goal.Target])
			}
		}
	}).VisitComponents(func(members []int32) {
		component := make([]*Predicate, len(members))
		for i, member := range members {
			component[i] = predicates[member]
		}
		components = append(components, component)
	})
	return components
}

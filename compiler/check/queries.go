package check

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/probrel/probrel/compiler/syntax"
)

func (c *checker) addObservations(program *syntax.Program) {
	for _, observation := range program.Observations {
		goal := observation.Goal
		if !isBare(goal) {
			c.fail(goal.Pos, "evidence is a plain atom; give the assumption or :: a rule of its own, and observe that")
		}
		c.program.Observations = append(c.program.Observations, Observation{
			Pos: observation.Pos, Target: c.resolveGoal(goal), Truth: !goal.Negated,
			Rows: c.addHiddenPredicate(observation.Pos, "evidence", goal.Args, observation.Body),
		})
	}
}

func (c *checker) addQueries(program *syntax.Program) {
	for _, source := range program.Queries {
		query := Query{Pos: source.Pos}
		goals := source.Body.Goals
		switch isAtom := len(goals) == 1 && len(source.Body.Tests) == 0 && isBare(goals[0]) && !goals[0].Negated; {
		case isAtom:
			query.Target, query.Args = c.resolveGoal(goals[0]), new(anonymousNamer).renameArgs(goals[0].Args)
			if !source.Selector.IsEmpty() && c.err == nil {
				query.Target = c.addSelection(query, source.Selector)
			}
		case !source.Selector.IsEmpty():
			c.fail(source.Pos, "only a query of one plain atom can have a body; join the subgoals with &")
		default:
			query.Args = listAnswerVariables(source.Body)
			query.Target = c.addHiddenPredicate(source.Pos, "query", query.Args, source.Body)
		}
		c.program.Queries = append(c.program.Queries, query)
	}
}

// addSelection returns a hidden predicate with the name of query.Target, and those of its atoms for which selector is possible.
func (c *checker) addSelection(query Query, selector syntax.Body) *Predicate {
	keys := slices.DeleteFunc(listAnswerVariables(selector), func(v syntax.Expr) bool {
		return !slices.Contains(listVariableNames(query.Args), v.(syntax.Var).Name)
	})
	selected := c.addHiddenPredicate(query.Pos, "selector", keys, selector)
	return c.addPredicate(&Predicate{Name: query.Target.Name, Pos: query.Pos, Hidden: true, Columns: query.Target.Columns, Rules: []*Rule{{
		Pos: query.Pos, Head: query.Args, Positive: []Goal{
			{Goal: syntax.Goal{Pos: query.Pos, Args: keys, Value: &syntax.Var{Name: "_selected"}}, Target: selected},
			{Goal: syntax.Goal{Pos: query.Pos, Args: query.Args}, Target: query.Target},
		},
	}}})
}

func isBare(goal syntax.Goal) bool {
	return goal.Value == nil && goal.Aggregation == syntax.None && goal.Estimate == nil
}

// listAnswerVariables returns the named variables of body in source order.
func listAnswerVariables(body syntax.Body) []syntax.Expr {
	var vars []syntax.Var
	for _, goal := range body.Goals {
		vars = append(vars, Goal{Goal: goal}.Vars()...)
	}
	vars = append(vars, syntax.ListVars(body.Tests...)...)
	slices.SortStableFunc(vars, func(a, b syntax.Var) int { return cmp.Compare(a.Pos.Offset, b.Pos.Offset) })
	var args []syntax.Expr
	seen := map[string]bool{"_": true}
	for _, v := range vars {
		if !seen[v.Name] {
			seen[v.Name] = true
			args = append(args, v)
		}
	}
	return args
}

// addHiddenPredicate adds a hidden predicate with one rule, named after role: query, query2, ...
func (c *checker) addHiddenPredicate(pos syntax.Pos, role string, args []syntax.Expr, body syntax.Body) *Predicate {
	p := c.addPredicate(&Predicate{Name: c.generateUnusedName(role), Pos: pos, Hidden: true, Columns: deriveColumnNames(listVariableNames(args))})
	c.addRule(p, syntax.Rule{Pos: pos, Head: syntax.Goal{Pos: pos, Predicate: p.Name, Args: args}, Body: body}, "the "+role)
	return p
}

func (c *checker) generateUnusedName(role string) string {
	for {
		name := role
		c.hiddenCounts[role]++
		if c.hiddenCounts[role] > 1 {
			name += strconv.Itoa(c.hiddenCounts[role])
		}
		if c.predicatesByName[name] == nil && c.lookupTable(name) == nil {
			return name
		}
	}
}

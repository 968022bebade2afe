package problog

import (
	"slices"

	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// translateLiteral translates an atom or its negation.
func (t *translator) translateLiteral(atom term) syntax.Goal {
	negated := atom.hasFunctor(`\+`, 1)
	if negated {
		atom = atom.args[0]
	}
	goal := t.translateGoal(atom)
	goal.Negated = negated
	return goal
}

func (t *translator) translateEvidence(pos syntax.Pos, head, body term) {
	goal := t.translateLiteral(head.args[0])
	if len(head.args) == 2 {
		truth := head.args[1]
		if !truth.hasFunctor("true", 0) && !truth.hasFunctor("false", 0) {
			t.failUnsupported(truth.Offset, "evidence other than true and false", "write one of those, or remove the line")
		}
		goal.Negated = goal.Negated != truth.hasFunctor("false", 0)
	}
	t.headName = "evidence"
	for _, body := range t.translateBodies(body, newNameSet(syntax.ListVars(goal.Args...))) {
		t.checkLength(pos, body)
		t.program.Observations = append(t.program.Observations, syntax.Observation{Pos: pos, Goal: goal, Body: body})
	}
}

// ruleQuery is query(target) :- selector.
type ruleQuery struct{ target, selector syntax.Goal }

func (t *translator) translateQuery(pos syntax.Pos, atom, body term) {
	target := t.translateLiteral(atom)
	if body.hasFunctor("true", 0) {
		t.recordCall(target, nil, nil)
		t.addQuery(pos, target)
		return
	}
	t.headName = "query"
	bodies := t.translateBodies(body, nil)
	if len(bodies) == 0 {
		return
	}
	bound := newNameSet(listVariables(bodies[0]))
	t.recordCall(target, bound, nil)
	if goals := bodies[0].Goals; len(bodies) == 1 && len(goals) == 1 && len(bodies[0].Tests) == 0 && !goals[0].Negated {
		t.ruleQueries = append(t.ruleQueries, ruleQuery{target, goals[0]})
		return
	}
	keys := slices.DeleteFunc(listVariables(syntax.Body{Goals: []syntax.Goal{target}}), func(v syntax.Var) bool { return !bound[v.Name] })
	t.ruleQueries = append(t.ruleQueries, ruleQuery{target, t.addHelperPredicate(pos, "body", keys, bodies...)})
}

func (t *translator) addQuery(pos syntax.Pos, goal syntax.Goal, selector ...syntax.Goal) {
	t.program.Queries = append(t.program.Queries, syntax.Query{Pos: pos, Body: syntax.Body{Goals: []syntax.Goal{goal}}, Selector: syntax.Body{Goals: selector}})
}

// expandQueries adds the query rules. One whose selector has only facts becomes a query for each fact, which also
// reports the atoms of probability 0.
func (t *translator) expandQueries() {
	for _, query := range t.ruleQueries {
		selector, isExpanded := query.selector, false
		hasRules := slices.ContainsFunc(t.program.Rules, func(rule syntax.Rule) bool { return rule.Head.Predicate == selector.Predicate })
		for i := range t.program.Facts {
			if fact := &t.program.Facts[i]; !hasRules && fact.Predicate == selector.Predicate && len(fact.Args) == len(selector.Args) {
				isExpanded = true
				if values, ok := matchFact(selector.Args, fact.Args); ok {
					t.addQuery(query.target.Pos, substituteVariables(query.target, values))
				}
			}
		}
		switch {
		case isExpanded:
		case query.target.Negated:
			t.failUnsupported(query.target.Pos.Offset, "negated queries with a body", "define a predicate for the negation, and query that")
		default:
			t.addQuery(query.target.Pos, query.target, selector)
		}
	}
}

func matchFact(pattern []syntax.Expr, args []value.Value) (map[string]value.Value, bool) {
	values := map[string]value.Value{}
	for i, arg := range args {
		expected, _ := pattern[i].(syntax.Const)
		if v, ok := pattern[i].(syntax.Var); ok {
			expected.Value, values[v.Name] = values[v.Name], arg
		}
		if !expected.Value.IsNull() && expected.Value.Key() != arg.Key() {
			return nil, false
		}
	}
	return values, true
}

func substituteVariables(goal syntax.Goal, values map[string]value.Value) syntax.Goal {
	goal.Args = slices.Clone(goal.Args)
	for i, arg := range goal.Args {
		if v, ok := arg.(syntax.Var); ok && !values[v.Name].IsNull() {
			goal.Args[i] = syntax.Const{Pos: v.Pos, Value: values[v.Name]}
		}
	}
	return goal
}

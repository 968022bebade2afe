package demand

import (
	"cmp"
	"slices"

	"github.com/probrel/probrel/compiler/syntax"
)

func newModes(declarations []syntax.Demand) modes {
	m := modes{}
	for _, declaration := range declarations {
		m[signature{declaration.Predicate, len(declaration.IsInput)}] = declaration.IsInput
	}
	return m
}

// Infer declares an input for each head variable that the body of its rule cannot bind in any order.
func Infer(program *syntax.Program) {
	m, clauses := newModes(program.Demands), syntax.GroupClauses(program.Rules)
	for hasChanged := true; hasChanged; {
		hasChanged = false
		for _, clause := range clauses {
			s, _ := m.scheduleClause(clause)
			name, isMissing := s.findMissingInput(clause)
			if !isMissing {
				continue
			}
			for _, rule := range clause {
				head := getSignature(rule.Head)
				if m[head] == nil { // The declaration shares this slice, and so sees later inputs.
					m[head] = make([]bool, head.arity)
					program.Demands = append(program.Demands, syntax.Demand{Pos: rule.Head.Pos, Predicate: head.name, IsInput: m[head]})
				}
				m[head][findVariable(rule.Head.Args, name)] = true
			}
			hasChanged = true
		}
	}
}

// findMissingInput returns the unbound variable of all heads of clause that the pending part of the body needs first.
func (s *schedule) findMissingInput(clause []syntax.Rule) (name string, isMissing bool) {
	var required []syntax.Expr
	for _, goal := range s.pending.Goals {
		required = append(required, s.listRequirements(goal)...)
	}
	for _, test := range s.pending.Tests {
		operator, sides := syntax.SplitOperation(test)
		for _, side := range sides {
			if _, isVariable := side.(syntax.Var); operator != "=" || !isVariable { // An equation may assign a bare variable.
				required = append(required, side)
			}
		}
	}
	candidates := syntax.ListVars(required...)
	slices.SortStableFunc(candidates, func(a, b syntax.Var) int { return cmp.Compare(a.Pos.Offset, b.Pos.Offset) })
	for _, v := range append(candidates, syntax.ListVars(clause[0].Head.Args...)...) {
		if !s.bound[v.Name] && !slices.ContainsFunc(clause, func(rule syntax.Rule) bool { return findVariable(rule.Head.Args, v.Name) < 0 }) {
			return v.Name, true
		}
	}
	return "", false
}

// Package demand evaluates predicates whose callers bind some arguments, such as ProbLog's 0.5::heads(C).
// Such a predicate may have infinitely many atoms, so a magic-sets rewriting restricts it to those that are read.
package demand

import (
	"maps"
	"slices"

	"github.com/probrel/probrel/compiler/syntax"
)

// signature identifies a predicate. ProbLog allows several arities for one name.
type signature struct {
	name  string
	arity int
}

func getSignature(goal syntax.Goal) signature { return signature{goal.Predicate, len(goal.Args)} }

// modes has, for each demand-driven predicate, whether each argument is an input.
type modes map[signature][]bool

// selectInputs returns the arguments of goal that its caller must bind.
func (m modes) selectInputs(goal syntax.Goal) []syntax.Expr {
	var inputs []syntax.Expr
	for i, isInput := range m[getSignature(goal)] {
		if isInput {
			inputs = append(inputs, goal.Args[i])
		}
	}
	return inputs
}

type variableSet map[string]bool

func (s variableSet) containsAll(exprs ...syntax.Expr) bool {
	return !slices.ContainsFunc(syntax.ListVars(exprs...), func(v syntax.Var) bool { return !s[v.Name] })
}

func (s variableSet) addAll(exprs ...syntax.Expr) {
	for _, v := range syntax.ListVars(exprs...) {
		s[v.Name] = v.Name != "_"
	}
}

// call is a subgoal on a demand-driven predicate, with the part of the body that is evaluated before it.
type call struct {
	goal   syntax.Goal
	prefix syntax.Body
}

// schedule is an evaluation order of a body, as far as its variables can be bound.
type schedule struct {
	modes         modes
	bound         variableSet
	done, pending syntax.Body
	calls         []call
}

// scheduleBody schedules each call as late as possible, so that the tests of body restrict what it demands.
func (m modes) scheduleBody(body syntax.Body, inputs variableSet) *schedule {
	s := &schedule{modes: m, bound: variableSet{}, pending: syntax.Body{Goals: slices.Clone(body.Goals), Tests: slices.Clone(body.Tests)}}
	maps.Copy(s.bound, inputs)
	for hasProgress := true; hasProgress; {
		hasProgress = s.addReadyTests() || s.addReadyGoals() || s.addNextCall()
	}
	return s
}

// isComplete reports whether the schedule evaluates the whole body, and binds outputs.
func (s *schedule) isComplete(outputs []syntax.Expr) bool {
	return len(s.pending.Goals)+len(s.pending.Tests) == 0 && s.bound.containsAll(outputs...)
}

func (s *schedule) addReadyTests() bool {
	previousCount := len(s.done.Tests)
	s.pending.Tests = slices.DeleteFunc(s.pending.Tests, func(test syntax.Expr) bool {
		_, _, isAssignment := syntax.SplitAssignment(test, s.bound)
		if !isAssignment && !s.bound.containsAll(test) {
			return false
		}
		s.bound.addAll(test)
		s.done.Tests = append(s.done.Tests, test)
		return true
	})
	return len(s.done.Tests) > previousCount
}

// addReadyGoals adds the ready goals on predicates that are not demand-driven.
func (s *schedule) addReadyGoals() bool {
	previousCount := len(s.done.Goals)
	s.pending.Goals = slices.DeleteFunc(s.pending.Goals, func(goal syntax.Goal) bool {
		if s.modes[getSignature(goal)] != nil || !s.bound.containsAll(s.listRequirements(goal)...) {
			return false
		}
		s.addGoal(goal)
		return true
	})
	return len(s.done.Goals) > previousCount
}

func (s *schedule) addNextCall() bool {
	index := slices.IndexFunc(s.pending.Goals, func(goal syntax.Goal) bool { return s.bound.containsAll(s.listRequirements(goal)...) })
	if index < 0 {
		return false
	}
	goal := s.pending.Goals[index]
	s.pending.Goals = slices.Delete(s.pending.Goals, index, index+1)
	s.calls = append(s.calls, call{goal, syntax.Body{Goals: slices.Clip(s.done.Goals), Tests: slices.Clip(s.done.Tests)}})
	s.addGoal(goal)
	return true
}

func (s *schedule) addGoal(goal syntax.Goal) {
	s.done.Goals = append(s.done.Goals, goal)
	s.bound.addAll(goal.Args...)
	if goal.Value != nil {
		s.bound.addAll(*goal.Value)
	}
}

// listRequirements returns the arguments that must be bound before goal is evaluated.
func (s *schedule) listRequirements(goal syntax.Goal) []syntax.Expr {
	required := s.modes.selectInputs(goal)
	if goal.Negated || !goal.Default.IsNull() {
		for _, v := range syntax.ListVars(goal.Args...) {
			if v.Name != "_" {
				required = append(required, v)
			}
		}
	}
	return required
}

// listHeadTerms returns the terms that the body of clause must bind.
func listHeadTerms(clause []syntax.Rule) []syntax.Expr {
	var terms []syntax.Expr
	for _, rule := range clause {
		terms = append(append(terms, rule.Head.Args...), rule.Weight)
	}
	return terms
}

// listSharedInputs returns the variables that are an input of every head of clause.
func (m modes) listSharedInputs(clause []syntax.Rule) []syntax.Expr {
	var shared []syntax.Expr
	seen := variableSet{}
	for _, v := range syntax.ListVars(m.selectInputs(clause[0].Head)...) {
		isMissing := func(rule syntax.Rule) bool { return findVariable(m.selectInputs(rule.Head), v.Name) < 0 }
		if !seen[v.Name] && !slices.ContainsFunc(clause, isMissing) {
			shared = append(shared, v)
		}
		seen[v.Name] = true
	}
	return shared
}

// scheduleClause schedules the body of clause. It uses the inputs of the heads only if the body needs them.
func (m modes) scheduleClause(clause []syntax.Rule) (s *schedule, usesInputs bool) {
	s = m.scheduleBody(clause[0].Body, nil)
	if s.isComplete(listHeadTerms(clause)) {
		return s, false
	}
	inputs := variableSet{}
	inputs.addAll(m.listSharedInputs(clause)...)
	return m.scheduleBody(clause[0].Body, inputs), len(inputs) > 0
}

func findVariable(terms []syntax.Expr, name string) int {
	return slices.IndexFunc(terms, func(term syntax.Expr) bool {
		v, isVariable := term.(syntax.Var)
		return isVariable && v.Name == name
	})
}

// Package reference is the naive evaluator that tests compare the compiler with.
// It joins by nested loops and enumerates every possible world. It also generates random programs.
package reference

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/compiler/pdl"
	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// errTooBig means that a program has too many worlds or rows to enumerate.
var errTooBig = errors.New("too big for the reference evaluator")

// Answers maps an atom, such as "edge(a, 1)", to its value. An absent atom has the value 0.
type Answers map[string]float64

// Add records the value x of an atom. It formats 1.0 as 1.
func (a Answers) Add(predicate string, args []value.Value, x float64) {
	a[formatAtom(predicate, args)] = x
}

func formatAtom(predicate string, args []value.Value) string {
	keys := make([]value.Value, len(args))
	for i, arg := range args {
		keys[i] = arg.Key()
	}
	return pdl.PrintAtom(predicate, keys)
}

// Diff lists the atoms whose values differ by more than 1e-9, relative to any value above 1, or returns "".
func Diff(actual, expected Answers) string {
	var lines []string
	for _, answers := range []Answers{actual, expected} {
		for name := range answers {
			if isClose := math.Abs(actual[name]-expected[name]) <= 1e-9*max(1, math.Abs(expected[name])); !isClose {
				lines = append(lines, fmt.Sprintf("%s = %.12g, expected %.12g", name, actual[name], expected[name]))
			}
		}
	}
	slices.Sort(lines)
	return strings.Join(slices.Compact(lines), "\n")
}

// failure is the panic value that Evaluate recovers as an error.
type failure struct{ error }

func raiseError(format string, args ...any) { panic(failure{fmt.Errorf(format, args...)}) }

type evaluator struct {
	tables          Database
	relations       map[*check.Predicate]*relation
	subgoals        map[*check.Goal]*relation
	choiceVariables map[choiceKey]*variable
	choices         map[*syntax.Choice][]*check.Rule
	evidence        func() []literal
	// observed predicates are those that the evidence depends on.
	observed          map[*check.Predicate]bool
	isLogicalAncestor map[*relation]bool
}

// Evaluate answers the program's queries.
func Evaluate(program *check.Program, tables Database) (answers Answers, err error) {
	defer func() {
		if r := recover(); r != nil {
			f, ok := r.(failure)
			if !ok {
				panic(r)
			}
			answers, err = nil, f.error
		}
	}()
	e := &evaluator{
		tables: tables, relations: map[*check.Predicate]*relation{}, subgoals: map[*check.Goal]*relation{},
		choiceVariables: map[choiceKey]*variable{}, choices: map[*syntax.Choice][]*check.Rule{}, observed: map[*check.Predicate]bool{},
		isLogicalAncestor: map[*relation]bool{},
	}
	e.evidence = sync.OnceValue(func() []literal { return e.groundEvidence(program.Observations) })
	for _, observation := range program.Observations {
		e.markObserved(observation.Target)
		e.markObserved(observation.Rows)
	}
	for level, p := range program.Predicates {
		e.define(p, level+1)
		for _, rule := range p.Rules {
			e.choices[rule.Choice] = append(e.choices[rule.Choice], rule)
		}
	}
	for _, observation := range program.Observations {
		e.markLogicalAncestors(observation.Target)
	}
	answers = Answers{}
	for _, query := range program.Queries {
		for _, r := range listNonZeroRows(e.relations[query.Target], e.evidence()) {
			if _, ok := (bindings{}).match(query.Args, r.args); ok {
				answers.Add(query.Target.Name, r.args, r.weight)
			}
		}
	}
	return answers, nil
}

func (e *evaluator) markObserved(p *check.Predicate) {
	if e.observed[p] {
		return
	}
	e.observed[p] = true
	for _, rule := range p.Rules {
		for _, goal := range slices.Concat(rule.Positive, rule.Negative) {
			e.markObserved(goal.Target)
		}
	}
}

func (e *evaluator) groundEvidence(observations []check.Observation) []literal {
	var evidence []literal
	for _, observation := range observations {
		for _, r := range listNonZeroRows(e.relations[observation.Rows], nil) {
			if !isOne(r.weight) {
				raiseError("the body of an evidence rule must be certain")
			}
			var pattern []syntax.Expr
			for _, arg := range r.args {
				pattern = append(pattern, syntax.Const{Value: arg})
			}
			evidence = append(evidence, literal{buildDisjunction(e.relations[observation.Target], pattern, nil), observation.Truth})
		}
	}
	if computeProbability(evidence) == 0 {
		raiseError("the evidence cannot happen")
	}
	return evidence
}

package reference

import (
	"maps"
	"slices"
	"strings"

	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/tolerance"
)

const maxRows = 20_000

type bindings map[string]value.Value

// match returns the bindings extended so that the pattern equals the arguments.
func (b bindings) match(pattern []syntax.Expr, args []value.Value) (bindings, bool) {
	extended := bindings{}
	maps.Copy(extended, b)
	for i, term := range pattern {
		if v, ok := term.(syntax.Var); ok {
			if _, bound := extended[v.Name]; !bound {
				extended[v.Name] = args[i]
			}
		}
		if extended.eval(term).Key() != args[i].Key() {
			return nil, false
		}
	}
	return extended, true
}

func (b bindings) String() string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(b)) {
		text.WriteString(formatAtom(name, []value.Value{b[name]}))
	}
	return text.String()
}

// derivation is one way to satisfy a rule's positive subgoals and tests.
type derivation struct {
	bindings bindings
	rows     []row // excluding those read with ::
}

// join joins the positive subgoals of rule. read returns the rows of a subgoal's relation.
func (e *evaluator) join(p *check.Predicate, rule *check.Rule, read func(*relation) []row) []derivation {
	partial := []derivation{{bindings: bindings{}}}
	for i := range rule.Positive {
		goal := &rule.Positive[i]
		if goal.Value == nil {
			partial = extendDerivations(partial, goal, read(e.resolveSubgoal(p, rule, goal)))
		} else {
			partial = extendDerivations(partial, goal, listNonZeroRows(e.resolveSubgoal(p, rule, goal), e.getEvidence(p)))
		}
	}
	return slices.DeleteFunc(partial, func(d derivation) bool { return !d.bindings.satisfiesTests(rule) })
}

func extendDerivations(partial []derivation, goal *check.Goal, rows []row) []derivation {
	var longer []derivation
	for _, d := range partial {
		for _, r := range rows {
			pattern, args, joined := goal.Args, r.args, d.rows
			if goal.Value != nil {
				pattern, args = append(slices.Clip(pattern), *goal.Value), append(slices.Clip(args), value.Real(r.weight))
			} else {
				joined = append(slices.Clip(joined), r)
			}
			if b, ok := d.bindings.match(pattern, args); ok {
				longer = append(longer, derivation{b, joined})
			}
		}
		isPresent := func(r row) bool { _, matches := d.bindings.match(goal.Args, r.args); return matches }
		if !goal.Default.IsNull() && !slices.ContainsFunc(rows, isPresent) {
			if b, ok := d.bindings.match([]syntax.Expr{*goal.Value}, []value.Value{value.Real(goal.Default.Real())}); ok {
				longer = append(longer, derivation{b, d.rows})
			}
		}
		if len(longer) > maxRows {
			panic(failure{errTooBig})
		}
	}
	return longer
}

// satisfiesTests evaluates the bindings and tests of rule. Each test runs as early as possible, since it may guard a
// division.
func (b bindings) satisfiesTests(rule *check.Rule) bool {
	isUnset := func(v syntax.Var) bool { _, set := b[v.Name]; return !set }
	fails := func(test syntax.Expr) bool {
		return !slices.ContainsFunc(syntax.ListVars(test), isUnset) && b.eval(test).Real() == 0
	}
	for _, binding := range rule.Bindings {
		if slices.ContainsFunc(rule.Tests, fails) {
			return false
		}
		b[binding.Variable] = b.eval(binding.Expr)
	}
	return !slices.ContainsFunc(rule.Tests, fails)
}

func (b bindings) evalWeight(rule *check.Rule) float64 {
	if rule.Weight == nil {
		return 1
	}
	w := b.eval(rule.Weight)
	if !w.IsNumber() {
		raiseError("the weight %s is not a number", w)
	}
	return w.Real()
}

// groundNegations returns, for each negated subgoal of rule, the atom that must be false.
func (e *evaluator) groundNegations(p *check.Predicate, rule *check.Rule, b bindings) []literal {
	var literals []literal
	for i := range rule.Negative {
		goal := &rule.Negative[i]
		literals = append(literals, literal{atom: buildDisjunction(e.resolveSubgoal(p, rule, goal), goal.Args, b)})
	}
	return literals
}

// deriveRows returns the rows that a rule adds to its predicate's bag.
func (e *evaluator) deriveRows(p *check.Predicate, rule *check.Rule, evidence []literal) []row {
	var rows []row
	for _, d := range e.join(p, rule, func(r *relation) []row { return e.readBag(r, evidence) }) {
		derived := row{args: d.bindings.evalAll(rule.Head), weight: d.bindings.evalWeight(rule), count: 1}
		for _, r := range d.rows {
			derived.weight *= r.weight
			derived.count *= r.count
			derived.block = r.block
		}
		removed := false
		for _, l := range e.groundNegations(p, rule, d.bindings) {
			x := l.atom.computeValue(evidence)
			derived.weight *= 1 - x
			removed = removed || x >= 1-tolerance.Complement
		}
		maps.DeleteFunc(d.bindings, func(name string, _ value.Value) bool { return findVariable(rule.Head, name) >= 0 })
		derived.context = d.bindings.String()
		if !removed {
			rows = append(rows, derived)
		}
	}
	return rows
}

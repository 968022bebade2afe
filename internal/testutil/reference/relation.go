package reference

import (
	"math"
	"slices"
	"sync"

	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// relation has the two representations of a predicate: atoms for logical rules, and a bag for assumptions.
// Each is computed lazily, since one may be an error where the other is not.
type relation struct {
	atoms func() []*atom
	bag   func() []row
	// derive returns the derivations of a logical predicate, with their subgoals conditioned on evidence.
	derive  func(evidence []literal) []row
	isExact bool
}

// row represents count equal rows of a bag.
type row struct {
	args          []value.Value
	weight, count float64
	context       string // the variables that an estimate eliminates
	block         string // rows with the same block are mutually exclusive
	atom          *atom  // in a join of atoms
}

func (r row) formatName() string { return formatAtom("atom", r.args) }

// groupBy splits items by key, in order of first appearance.
func groupBy[T any](items []T, key func(T) string) [][]T {
	var all [][]T
	groupIndexes := map[string]int{}
	for _, item := range items {
		k := key(item)
		if _, seen := groupIndexes[k]; !seen {
			groupIndexes[k], all = len(all), append(all, nil)
		}
		all[groupIndexes[k]] = append(all[groupIndexes[k]], item)
	}
	return all
}

// listNonZeroRows returns one row for each atom of r whose value, conditioned on evidence, is not 0.
func listNonZeroRows(r *relation, evidence []literal) []row {
	var rows []row
	for _, a := range r.atoms() {
		if x := a.computeValue(evidence); x != 0 {
			rows = append(rows, row{args: a.args, weight: x, count: 1})
		}
	}
	return rows
}

// newExactRelation returns a relation with the same atoms, whose bag has one row for each.
func newExactRelation(r *relation) *relation {
	return &relation{isExact: true, atoms: r.atoms, bag: sync.OnceValue(func() []row { return listNonZeroRows(r, nil) })}
}

// newEvents makes each row an event of its own.
func newEvents(rows func() []row) *relation {
	bag := sync.OnceValue(rows)
	return &relation{bag: bag, atoms: sync.OnceValue(func() []*atom {
		var atoms []*atom
		blocks := map[string]*variable{}
		for _, group := range groupBy(bag(), row.formatName) {
			atoms = append(atoms, buildAtom(group, blocks))
		}
		return atoms
	})}
}

func buildAtom(rows []row, blocks map[string]*variable) *atom {
	a := &atom{args: rows[0].args}
	for _, r := range rows {
		switch {
		case isScore(r.weight) && (len(rows) > 1 || r.count != 1):
			raiseError("%s merges scores", r.formatName())
		case isScore(r.weight):
			a.score = r.weight
		case r.block != "":
			if blocks[r.block] == nil {
				blocks[r.block] = new(variable)
			}
			a.proofs = append(a.proofs, proof{event: blocks[r.block].add(r.weight * r.count)})
		default:
			a.proofs = append(a.proofs, proof{event: new(variable).add(computeDisjunction([]row{r}))})
		}
	}
	return a
}

// computeDisjunction returns the probability of at least one of rows, assuming independence.
func computeDisjunction(rows []row) float64 {
	logNone := 0.0
	for _, r := range rows {
		if isScore(r.weight) {
			raiseError("%s is a score, not a probability", r.formatName())
		}
		logNone += r.count * math.Log1p(-min(r.weight, 1))
	}
	return -math.Expm1(logNone)
}

// buildDisjunction returns an atom that is true if any atom of r that matches pattern is.
func buildDisjunction(r *relation, pattern []syntax.Expr, bound bindings) *atom {
	union := &atom{}
	for _, a := range r.atoms() {
		if _, ok := bound.match(pattern, a.args); ok {
			if a.score != 0 {
				raiseError("%s is a score, so it is neither true nor false", formatAtom("atom", a.args))
			}
			union.level = a.level
			union.proofs = append(union.proofs, proof{body: []literal{{a, true}}})
		}
	}
	return union
}

func (e *evaluator) define(p *check.Predicate, level int) {
	derive := func(evidence []literal) []row {
		if p.Aggregation == syntax.Expected {
			return e.deriveExpectedRows(p, level, evidence)
		}
		rows := e.listStoredRows(p)
		for _, rule := range p.Rules {
			rows = append(rows, e.deriveRows(p, rule, evidence)...)
		}
		return rows
	}
	switch {
	case p.Cycle != nil:
		if e.relations[p] == nil {
			e.defineCycle(p.Cycle, level)
		}
	case p.Estimation != syntax.None:
		estimates := newEvents(func() []row { return applyEstimate(p.Estimation, p.Key, derive(e.getEvidence(p))) })
		e.relations[p] = applyAggregation(p.Aggregation, true, estimates, e.newBagReader(p))
	default:
		logical := &relation{
			derive: derive, bag: sync.OnceValue(func() []row { return derive(nil) }),
			atoms: sync.OnceValue(func() []*atom { return e.ground(p, level) }),
		}
		e.relations[p] = applyAggregation(p.Aggregation, preservesBlocks(p), logical, e.newBagReader(p))
	}
}

// preservesBlocks recognises p SUM(...) :- q(...) | (Key), with the key in the head.
func preservesBlocks(p *check.Predicate) bool {
	if len(p.Rules) != 1 || len(p.Facts)+len(p.Sources) > 0 {
		return false
	}
	rule := p.Rules[0]
	if rule.Weight != nil || len(rule.Positive) != 1 || len(rule.Negative)+len(rule.Tests)+len(rule.Bindings) > 0 {
		return false
	}
	estimate := rule.Positive[0].Estimate
	return estimate != nil && !slices.ContainsFunc(estimate.Key, func(v syntax.Var) bool { return findVariable(rule.Head, v.Name) < 0 })
}

func findVariable(args []syntax.Expr, name string) int {
	return slices.IndexFunc(args, func(arg syntax.Expr) bool {
		v, ok := arg.(syntax.Var)
		return ok && v.Name == name
	})
}

// resolveSubgoal applies a subgoal's own assumptions to the predicate that it reads.
func (e *evaluator) resolveSubgoal(p *check.Predicate, rule *check.Rule, goal *check.Goal) *relation {
	if e.subgoals[goal] == nil {
		r := e.relations[goal.Target]
		if target := r; goal.Estimate != nil {
			r = newEvents(func() []row { return estimateSubgoal(rule, goal, e.readBag(target, e.getEvidence(p))) })
		}
		e.subgoals[goal] = applyAggregation(goal.Aggregation, goal.Estimate != nil, r, e.newBagReader(p))
	}
	return e.subgoals[goal]
}

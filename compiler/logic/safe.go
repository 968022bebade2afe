package logic

import (
	"slices"

	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/tensor"
)

// maxUnfoldings bounds the search for a safe plan. Beyond it, the solver computes the same result.
const maxUnfoldings = 24

// findSafePlan returns the exact probabilities by Dalvi and Suciu's rules: independent
// join, union and projection, and disjoint projection. It returns nil if those do not suffice.
func (r *Relation) findSafePlan() *plan.Node {
	aggregate := plan.Aggregate{By: tensor.Or, GroupColumns: plan.MakeSequence(len(r.Columns)), Logical: true, Predicate: r.Name}
	switch {
	case r.Marginals != nil:
		return r.Marginals
	case r.Cycle != nil:
		return nil
	case r.Disjoint:
		aggregate.By = tensor.Sum
		fallthrough
	case r.Events != nil:
		return plan.NewAggregate(r.Name, aggregate, r.Events)
	case r.IsCertain():
		return plan.NewAggregate(r.Name, aggregate, Conditioner{}.buildDerivations(r))
	case !r.hasIndependentClauses():
		return nil
	}
	branches := make([]*plan.Node, len(r.Clauses))
	for i, clause := range r.Clauses {
		branches[i] = clause.findSafePlan(r.Name)
		if branches[i] == nil {
			return nil
		}
	}
	return plan.NewAggregate(r.Name, aggregate, plan.NewUnion(r.Name+"_rules", branches...))
}

// hasIndependentClauses reports whether the clauses whose heads unify have disjoint read sets.
func (r *Relation) hasIndependentClauses() bool {
	reads, heads := make([]*readSet, len(r.Clauses)), make([]access, len(r.Clauses))
	for i, clause := range r.Clauses {
		reads[i], heads[i] = clause.computeHeadReadSet(), normalizeTerms(clause.Head)
		for j := range i {
			if heads[i].unifiesWith(heads[j]) && reads[i].overlaps(reads[j]) {
				return false
			}
		}
	}
	return true
}

func (c *Clause) findSafePlan(predicate string) *plan.Node {
	if c.Choice != nil {
		return nil
	}
	body := c.listConjuncts()
	for round := 0; body != nil && round <= maxUnfoldings; round++ {
		body = removeDuplicateAtoms(body)
		planner := safePlanner{predicate, c.Text, body}
		if node := planner.planJoin(body, plan.ListVariables(c.Head...), c.Head); node != nil {
			return node
		}
		body = unfoldFirstAtom(body, round)
	}
	return nil
}

type safePlanner struct {
	predicate, rule string
	body            []conjunct
}

// planJoin multiplies the components of conjuncts that are independent once the variables in fixed are bound.
func (p safePlanner) planJoin(conjuncts []conjunct, fixed []string, head []syntax.Expr) *plan.Node {
	join := plan.Join{Head: head, Rule: p.rule}
	var inputs []*plan.Node
	for _, c := range conjuncts {
		if c.binding != nil && plan.IsSubset(plan.ListVariables(c.binding.Expr), fixed) {
			fixed = plan.SetUnion(fixed, c.binding.Variable)
		}
	}
	seen := &readSet{}
	for _, part := range findConnectedComponents(conjuncts, fixed) {
		reads := computeReadSet(part)
		if reads.overlaps(seen) {
			return nil
		}
		seen.include(reads, keepTerm)
		variables := listVariables(part...)
		goal := plan.Goal{Args: part[0].atom.Args, Negated: part[0].negated}
		var input *plan.Node
		switch {
		case !plan.IsSubset(variables, fixed):
			retained := plan.SetIntersection(variables, fixed)
			goal, input = plan.Goal{Args: plan.NewVariables(retained...)}, p.planProjection(part, retained, reads)
		case part[0].atom.Relation != nil:
			input = getSafeExactPlan(part[0].atom.Relation)
		default:
			part[0].addToJoin(&join)
			continue
		}
		if input == nil {
			return nil
		}
		join.Goals, inputs = append(join.Goals, goal), append(inputs, input)
	}
	if missing := findUnboundVariables(join, plan.SetIntersection(listVariables(conjuncts...), fixed)); len(missing) > 0 {
		join.Goals, inputs = append(join.Goals, plan.Goal{Args: plan.NewVariables(missing...)}), append(inputs, p.planDomain(missing))
	}
	return plan.NewJoin(p.predicate+"_rule", join, inputs...)
}

// getSafeExactPlan returns nil if r is uncertain and needs the solver, which is faster on the whole query than on a
// part.
func getSafeExactPlan(r *Relation) *plan.Node {
	if _, isSolve := r.Exact().Op.(Solve); isSolve && !r.IsCertain() {
		return nil
	}
	return r.Exact()
}

func (c conjunct) addToJoin(join *plan.Join) {
	switch {
	case c.binding != nil:
		join.Bindings = append(join.Bindings, *c.binding)
	case c.test != nil:
		join.Tests = append(join.Tests, c.test)
	case c.weight != nil && join.Weight != nil:
		join.Weight = syntax.Operation{Operator: "*", Operands: []syntax.Expr{join.Weight, c.weight}}
	case c.weight != nil:
		join.Weight = c.weight
	}
}

// planProjection eliminates all variables except retained from the connected component part.
func (p safePlanner) planProjection(part []conjunct, retained []string, reads *readSet) *plan.Node {
	free := plan.SetDifference(listVariables(part...), retained)
	aggregate := plan.Aggregate{By: tensor.Or, GroupColumns: plan.MakeSequence(len(retained)), Logical: true, Predicate: p.predicate}
	dropped := slices.DeleteFunc(slices.Clone(free), func(variable string) bool { return !reads.isSeparatedBy(variable) })
	if len(dropped) == 0 {
		aggregate.By, dropped = tensor.Sum, findExclusiveVariables(part, retained)
	}
	if len(dropped) == 0 {
		return nil
	}
	fixed := slices.Concat(retained, dropped)
	rows := p.planJoin(part, fixed, plan.NewVariables(fixed...))
	if rows == nil {
		return nil
	}
	name := p.predicate + "_any"
	if atom := part[0].atom; len(part) == 1 && atom.Relation != nil {
		name = atom.Relation.Name + "_any"
	}
	return plan.NewAggregate(name, aggregate, rows)
}

// findExclusiveVariables returns the free variables of a disjoint atom whose block is fixed. Their values are mutually
// exclusive.
func findExclusiveVariables(part []conjunct, fixed []string) []string {
	for _, c := range part {
		if !c.isPositive() || !c.atom.Relation.Disjoint {
			continue
		}
		free := plan.SetDifference(plan.ListVariables(c.atom.Args...), fixed)
		if len(free) > 0 && plan.IsSubset(plan.ListVariables(plan.Gather(c.atom.Args, c.atom.Relation.Block)...), fixed) {
			return free
		}
	}
	return nil
}

// findUnboundVariables returns the variables in needed that the goals and bindings of join do not bind.
func findUnboundVariables(join plan.Join, needed []string) []string {
	missing := slices.DeleteFunc(needed, func(variable string) bool { _, _, ok := join.Find(variable); return ok })
	for _, binding := range join.Bindings {
		if len(plan.SetIntersection(plan.ListVariables(binding.Expr), missing)) == 0 {
			missing = plan.SetDifference(missing, []string{binding.Variable})
		}
	}
	return missing
}

// planDomain returns every binding of variables that the whole body can produce.
func (p safePlanner) planDomain(variables []string) *plan.Node {
	support := Clause{Text: p.rule}
	for _, c := range p.body {
		switch {
		case c.isPositive():
			support.Positive = append(support.Positive, c.atom)
		case c.negated && c.atom.Relation.IsCertain():
			support.Negative = append(support.Negative, c.atom)
		case c.binding != nil:
			support.Bindings = append(support.Bindings, *c.binding)
		case c.test != nil:
			support.Tests = append(support.Tests, c.test)
		}
	}
	rows := support.BuildBag(p.predicate+"_matches", plan.NewVariables(variables...))
	return plan.NewAggregate(p.predicate+"_domain", plan.Aggregate{By: tensor.Exists, GroupColumns: plan.MakeSequence(len(variables))}, rows)
}

package demand

import (
	"slices"
	"strings"

	"github.com/probrel/probrel/compiler/syntax"
)

// A demand must be certain, or it would multiply into the probability of the atom that it guards. So demand rules read
// p/support, the atoms of p that are possible in some world: its rules without weights, assumptions and
// uncertain negations.

// dependencies has the definitions of the rewritten program, and what they depend on.
type dependencies struct {
	rulesByHead map[string][]syntax.Rule
	// isStored has the predicates with facts or a use statement, and isWeighted those where these have probabilities.
	isStored, isWeighted map[string]bool
	// These are transitive. A predicate needs a support if it is uncertain, or negates one that reads a demand.
	readsDemand, needsSupport map[string]bool
	pendingSupports           []string
}

func (r *rewriter) indexDefinitions(program *syntax.Program) {
	r.isStored, r.isWeighted = map[string]bool{}, map[string]bool{}
	for i := range program.Facts {
		fact := &program.Facts[i]
		r.isStored[fact.Predicate], r.isWeighted[fact.Predicate] = true, r.isWeighted[fact.Predicate] || fact.Prob != 1
	}
	for _, use := range program.Uses {
		r.isStored[use.Predicate], r.isWeighted[use.Predicate] = true, r.isWeighted[use.Predicate] || use.Prob != ""
	}
	r.indexRules(program.Rules)
	for name := range r.isStored {
		r.isDefined[strings.ToLower(name)] = true
	}
	for name := range r.rulesByHead {
		r.isDefined[strings.ToLower(name)] = true
	}
}

func (d *dependencies) indexRules(rules []syntax.Rule) {
	d.rulesByHead = map[string][]syntax.Rule{}
	for _, rule := range rules {
		d.rulesByHead[rule.Head.Predicate] = append(d.rulesByHead[rule.Head.Predicate], rule)
	}
}

func hasAssumption(goal syntax.Goal) bool {
	return goal.Estimate != nil || goal.Aggregation != syntax.None && goal.Aggregation != syntax.Exact
}

func (r *rewriter) analyseDependencies() {
	r.indexRules(r.program.Rules)
	r.readsDemand, r.needsSupport = map[string]bool{}, map[string]bool{}
	readers := map[string][]string{}
	for _, rule := range r.program.Rules {
		for _, goal := range rule.Body.Goals {
			readers[goal.Predicate] = append(readers[goal.Predicate], rule.Head.Predicate)
		}
	}
	for _, name := range r.demandNames {
		markReaders(name, readers, r.readsDemand)
	}
	for name := range readers {
		if r.isUncertainSource(name) {
			markReaders(name, readers, r.needsSupport)
		}
	}
	for _, rule := range r.program.Rules {
		isInexact := func(goal syntax.Goal) bool {
			return hasAssumption(goal) || goal.Negated && r.readsDemand[goal.Predicate]
		}
		if rule.Weight != nil || hasAssumption(rule.Head) || slices.ContainsFunc(rule.Body.Goals, isInexact) {
			markReaders(rule.Head.Predicate, readers, r.needsSupport)
		}
	}
}

// isUncertainSource counts an undefined predicate as uncertain, since it is a table that may have a column prob.
func (d *dependencies) isUncertainSource(name string) bool {
	return d.isWeighted[name] || !d.isStored[name] && d.rulesByHead[name] == nil
}

// markReaders adds name and its transitive readers to marked.
func markReaders(name string, readers map[string][]string, marked map[string]bool) {
	for stack := []string{name}; len(stack) > 0; {
		last := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if !marked[last] {
			marked[last], stack = true, append(stack, readers[last]...)
		}
	}
}

// relaxBody returns a certain body that has every solution that body has in some world.
func (r *rewriter) relaxBody(body syntax.Body) syntax.Body {
	relaxed := syntax.Body{Tests: body.Tests}
	for _, goal := range body.Goals {
		isCertain := !r.needsSupport[goal.Predicate] && !r.isUncertainSource(goal.Predicate) && !hasAssumption(goal)
		switch {
		case goal.Negated && (!isCertain || r.readsDemand[goal.Predicate]):
			continue
		case isCertain || goal.Value != nil:
		case r.rulesByHead[goal.Predicate] == nil && !r.isStored[goal.Predicate]: // a table
			goal.Value = &syntax.Var{Pos: goal.Pos, Name: "_"}
		default:
			goal = syntax.Goal{Pos: goal.Pos, Predicate: r.getSupportName(goal.Predicate), Args: goal.Args}
		}
		relaxed.Goals = append(relaxed.Goals, goal)
	}
	return relaxed
}

func (r *rewriter) getSupportName(name string) string {
	if r.supportNames[name] == "" {
		r.supportNames[name], r.pendingSupports = r.reserveName(name+"/support"), append(r.pendingSupports, name)
	}
	return r.supportNames[name]
}

func (r *rewriter) definePendingSupports() {
	for len(r.pendingSupports) > 0 {
		name := r.pendingSupports[0]
		r.pendingSupports = r.pendingSupports[1:]
		for _, rule := range r.rulesByHead[name] {
			head := syntax.Goal{Pos: rule.Head.Pos, Predicate: r.supportNames[name], Args: rule.Head.Args}
			r.program.Rules = append(r.program.Rules, syntax.Rule{Pos: rule.Pos, Head: head, Body: r.relaxBody(rule.Body)})
		}
	}
	for _, fact := range r.program.Facts {
		if support := r.supportNames[fact.Predicate]; support != "" {
			fact.Predicate, fact.Prob = support, 1
			r.program.Facts = append(r.program.Facts, fact)
		}
	}
	for _, use := range r.program.Uses {
		if support := r.supportNames[use.Predicate]; support != "" {
			r.program.Uses = append(r.program.Uses, syntax.Use{Pos: use.Pos, Predicate: support, Columns: use.Columns, Table: use.Table})
		}
	}
}

package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/probrel/probrel/compiler/syntax"
)

// iteration is a syntax.Iteration with its initial predicate resolved.
type iteration struct {
	syntax.Iteration
	initial *Predicate
}

// unrollIterations replaces each cycle that has an iterated predicate by one copy of its predicates for each step.
func (c *checker) unrollIterations(program *syntax.Program) {
	iterations := c.resolveIterations(program)
	if len(iterations) == 0 || c.err != nil {
		return
	}
	for _, component := range findComponents(c.program.Predicates) {
		c.unrollComponent(component, iterations)
	}
	// Only a dependency of the initial predicate on the result can leave a cycle.
	for _, component := range findComponents(c.program.Predicates) {
		for _, p := range component {
			if it, isIterated := iterations[p]; isIterated && isRecursive(component) {
				c.fail(it.Pos, "the initial predicate %s depends on %s; start from a predicate outside the iteration", it.Initial, p.Name)
			}
		}
	}
}

func (c *checker) resolveIterations(program *syntax.Program) map[*Predicate]iteration {
	iterations := map[*Predicate]iteration{}
	for _, source := range program.Iterations {
		p := c.predicatesByName[foldCase(source.Predicate)]
		if p == nil || p.Name != source.Predicate || len(p.Rules) == 0 {
			c.fail(source.Pos, "%s has no rule to iterate", source.Predicate)
			return nil
		}
		if previous, isDuplicate := iterations[p]; isDuplicate {
			c.fail(source.Pos, "%s is already iterated at %s; remove one statement", p.Name, previous.Pos)
		}
		initial := c.resolveGoal(syntax.Goal{Pos: source.Pos, Predicate: source.Initial, Args: make([]syntax.Expr, len(p.Columns))})
		iterations[p] = iteration{source, initial}
	}
	return iterations
}

func (c *checker) unrollComponent(component []*Predicate, iterations map[*Predicate]iteration) {
	var first iteration
	previous := map[*Predicate]*Predicate{} // the previous step's copy of each iterated predicate
	for _, p := range component {
		it, isIterated := iterations[p]
		if !isIterated {
			continue
		}
		if len(previous) == 0 {
			first = it
		}
		if it.Count != first.Count {
			c.fail(it.Pos, "%s and %s are in one cycle, but have %d and %d iterations; use one count", p.Name, first.Predicate, it.Count, first.Count)
		}
		previous[p] = it.initial
	}
	if len(previous) == 0 {
		return
	}
	c.checkUnrollable(component, first)
	for step := 1; step <= first.Count && c.err == nil; step++ {
		current := map[*Predicate]*Predicate{}
		for _, p := range component {
			current[p] = p
			if step < first.Count {
				current[p] = c.addStepPredicate(p, step)
			}
		}
		choices := map[*syntax.Choice]*syntax.Choice{}
		for _, p := range component {
			rules := make([]*Rule, len(p.Rules))
			for i, rule := range p.Rules {
				rules[i] = retargetRule(rule, previous, current)
				if rule.Choice != nil && step < first.Count {
					if choices[rule.Choice] == nil {
						choices[rule.Choice] = new(*rule.Choice)
					}
					rules[i].Choice = choices[rule.Choice]
				}
			}
			current[p].Rules = rules
		}
		for p := range previous {
			previous[p] = current[p]
		}
	}
}

func (c *checker) checkUnrollable(component []*Predicate, it iteration) {
	if !isRecursive(component) {
		c.fail(it.Pos, "%s does not depend on itself; read it in one of its rules, or remove this statement", it.Predicate)
	}
	for _, p := range component {
		if len(p.Facts)+len(p.Sources) > 0 {
			c.fail(it.Pos, "%s is iterated, but has facts or a table; give those another name, and read them in a rule", p.Name)
		}
		c.unrolledSubgoalCount += it.Count * len(listDependencies(p))
	}
	if c.unrolledSubgoalCount > syntax.MaxChain {
		c.fail(it.Pos, "over the limit of %d subgoals in unrolled iterations; lower the iteration count", syntax.MaxChain)
	}
}

func (c *checker) addStepPredicate(p *Predicate, step int) *Predicate {
	clone := *p
	clone.Name, clone.Hidden = fmt.Sprintf("%s_step%d", p.Name, step), true
	for c.predicatesByName[foldCase(clone.Name)] != nil {
		clone.Name += "_"
	}
	return c.addPredicate(&clone)
}

// retargetRule copies rule so that it reads iterated predicates from the previous step, and the rest of the cycle from the current one.
func retargetRule(rule *Rule, previous, current map[*Predicate]*Predicate) *Rule {
	clone := *rule
	clone.Positive, clone.Negative = slices.Clone(rule.Positive), slices.Clone(rule.Negative)
	for _, goals := range [][]Goal{clone.Positive, clone.Negative} {
		for i, goal := range goals {
			goals[i].Target = cmp.Or(previous[goal.Target], current[goal.Target], goal.Target)
		}
	}
	return &clone
}

package check

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/probrel/probrel/compiler/pdl"
	"github.com/probrel/probrel/compiler/syntax"
)

func (c *checker) addRules(program *syntax.Program) {
	totalTests := buildChoiceTotalTests(program.Rules)
	for _, rule := range program.Rules {
		p := c.predicatesByName[foldCase(rule.Head.Predicate)]
		c.addRule(p, rule, "the head")
		if test := totalTests[rule.Choice]; test != nil {
			added := p.Rules[len(p.Rules)-1]
			added.Tests = append(added.Tests, test)
		}
	}
}

// addRule splits the body of source into goals, bindings and tests, and adds the rule to p. head names the rule's head
// in errors.
func (c *checker) addRule(p *Predicate, source syntax.Rule, head string) {
	rule := &Rule{Pos: source.Pos, Text: pdl.PrintRule(source), Weight: source.Weight, Head: source.Head.Args, Choice: source.Choice}
	bound := map[string]bool{}
	var namer anonymousNamer
	for _, sourceGoal := range source.Body.Goals {
		goal := c.resolveSubgoal(sourceGoal, &namer)
		if goal.Negated {
			rule.Negative = append(rule.Negative, goal)
			continue
		}
		rule.Positive = append(rule.Positive, goal)
		for _, v := range goal.Vars() {
			bound[v.Name] = true
		}
	}
	slices.SortStableFunc(rule.Positive, func(a, b Goal) int { return cmp.Compare(a.Default.Kind(), b.Default.Kind()) })
	c.checkDefaults(rule, p)
	rule.Bindings, rule.Tests = extractBindings(source.Body.Tests, bound)
	c.checkCalls(source.Body.Tests)

	for _, test := range rule.Tests { // before the head: an unbound variable in expr is the cause when V = expr leaves V unbound
		sides := slices.Clone(syntax.ListChildren(test))
		slices.Reverse(sides)
		c.checkBound(syntax.ListVars(sides...), bound, "a test")
	}
	c.checkBound(syntax.ListVars(rule.Head...), bound, head)
	c.checkBound(syntax.ListVars(rule.Weight), bound, "the weight")
	for _, goal := range rule.Negative {
		named := slices.DeleteFunc(goal.Vars(), func(v syntax.Var) bool { return isAnonymous(v.Name) })
		c.checkBound(named, bound, "a negated subgoal")
	}
	c.checkWeight(p, rule)
	p.Rules = append(p.Rules, rule)
}

func (c *checker) resolveSubgoal(goal syntax.Goal, namer *anonymousNamer) Goal {
	if goal.Aggregation == syntax.Expected {
		c.fail(goal.Pos, "EXPECTED applies to a whole body; write it on the head")
	}
	if goal.Estimate != nil {
		c.findKeyIndexes(goal)
	}
	if goal.Value != nil {
		if goal.Negated {
			c.fail(goal.Value.Pos, "a negated subgoal has no value to read; drop %s::, or read it first and test it", goal.Value.Name)
		}
		predicatesByName := namer.renameVariable(*goal.Value)
		goal.Value = &predicatesByName
	}
	goal.Args = namer.renameArgs(goal.Args)
	goal.Aggregation = canonicalizeAggregation(goal.Aggregation)
	if name, isOption := getOptionName(goal); isOption && c.options[name] != nil {
		return Goal{Goal: goal, Target: c.options[name]}
	}
	return Goal{Goal: goal, Target: c.resolveGoal(goal)}
}

// CanBindDefault reports whether the goal may bind the arguments of a DEFAULT subgoal in a rule of head.
func (g Goal) CanBindDefault(head *Predicate) bool {
	return g.Default.IsNull() && (head.Cycle == nil || g.Target.Cycle == nil || head.Cycle[0] != g.Target.Cycle[0])
}

// checkDefaults requires other subgoals to bind the arguments of each DEFAULT subgoal, which matches any atom.
func (c *checker) checkDefaults(rule *Rule, head *Predicate) {
	for _, goal := range rule.Positive {
		if goal.Default.IsNull() || c.err != nil {
			continue
		}
		for _, v := range syntax.ListVars(goal.Args...) {
			if !slices.ContainsFunc(rule.Positive, func(other Goal) bool {
				return other.CanBindDefault(head) && slices.ContainsFunc(other.Vars(), func(bound syntax.Var) bool { return bound.Name == v.Name })
			}) {
				c.fail(v.Pos, "this variable is an argument of a subgoal with DEFAULT; bind it by a positive subgoal that has no DEFAULT and is not recursive")
			}
		}
	}
}

// Vars returns the variables of the goal's arguments, then that of its value.
func (g Goal) Vars() []syntax.Var {
	vars := syntax.ListVars(g.Args...)
	if g.Value != nil {
		vars = append(vars, *g.Value)
	}
	return vars
}

func (c *checker) checkBound(vars []syntax.Var, bound map[string]bool, context string) {
	for _, v := range vars {
		switch {
		case v.Name == "_":
			c.fail(v.Pos, "_ has no value in %s; use a variable that a positive subgoal binds", context)
		case !bound[v.Name]:
			c.fail(v.Pos, "%s is in %s, but no positive subgoal binds it; add one, or write %q if it is text", v.Name, context, v.Name)
		}
	}
}

// extractBindings returns the equations in tests that assign a variable, in dependency order, and adds those variables
// to bound.
func extractBindings(tests []syntax.Expr, bound map[string]bool) (bindings []Binding, rest []syntax.Expr) {
	rest = slices.Clone(tests)
	for before := -1; before != len(rest); {
		before = len(rest)
		rest = slices.DeleteFunc(rest, func(test syntax.Expr) bool {
			variable, expr, ok := syntax.SplitAssignment(test, bound)
			if ok {
				bound[variable] = true
				bindings = append(bindings, Binding{variable, expr})
			}
			return ok
		})
	}
	return bindings, rest
}

// anonymousNamer numbers the anonymous variables of one rule.
type anonymousNamer int

func isAnonymous(name string) bool { return name[0] == '_' }

func (f *anonymousNamer) renameVariable(v syntax.Var) syntax.Var {
	if v.Name == "_" {
		*f++
		v.Name += strconv.Itoa(int(*f))
	}
	return v
}

func (f *anonymousNamer) renameArgs(args []syntax.Expr) []syntax.Expr {
	args = slices.Clone(args)
	for i, arg := range args {
		if v, ok := arg.(syntax.Var); ok {
			args[i] = f.renameVariable(v)
		}
	}
	return args
}

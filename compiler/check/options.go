package check

import (
	"maps"
	"slices"

	"github.com/probrel/probrel/compiler/pdl"
	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// addOptions gives each declared option its effective value: that of an overriding fact, or else the default.
func (c *checker) addOptions(program *syntax.Program) {
	if len(program.Options) == 0 {
		return
	}
	all := c.definePredicate(program.Options[0].Pos, syntax.OptionPredicate, []string{"Name", "Value"})
	all.Hidden = true // Its values may have several types, which no Spark view can.
	if c.err == nil && (len(all.Sources) > 0 || slices.ContainsFunc(program.Rules, isOptionRule)) {
		c.fail(all.Pos, "the program declares options (%s), so only facts may define option; rename this predicate", program.Options[0].Pos)
	}
	for _, option := range program.Options {
		if c.err != nil {
			return
		}
		if previous := c.options[option.Name]; previous != nil {
			c.fail(option.Pos, "the option %s is already declared; override it with the fact option(%[1]s, value)", option.Name)
		}
		c.validateOption(option.Pos, option, option.Default)
		fact, isOverridden := c.findOverride(all, option)
		if !isOverridden {
			all.Facts = append(all.Facts, fact)
		}
		// A predicate for each option has one row and one column type, which every SQL dialect can express.
		c.options[option.Name] = c.addPredicate(&Predicate{
			Name: c.generateUnusedName("option_" + option.Name), Pos: option.Pos, Columns: all.Columns, Hidden: true, Facts: []syntax.Fact{fact},
		})
	}
	c.checkOptionNames(program, all)
}

func isOptionRule(rule syntax.Rule) bool { return rule.Head.Predicate == syntax.OptionPredicate }

// findOverride returns the fact that overrides option, or else a fact with its default.
func (c *checker) findOverride(all *Predicate, option syntax.Option) (effective syntax.Fact, isOverridden bool) {
	effective = syntax.Fact{Pos: option.Pos, Predicate: all.Name, Args: []value.Value{value.Text(option.Name), option.Default}, Prob: 1}
	for _, fact := range all.Facts {
		if fact.Args[0] != effective.Args[0] {
			continue
		}
		if fact.Prob != 1 {
			c.fail(fact.Pos, "the option %s has the probability %v; remove the probability", option.Name, fact.Prob)
		}
		if isOverridden && fact.Args[1].Key() != effective.Args[1].Key() {
			c.fail(fact.Pos, "the option %s is already set to %s at %s; remove one fact", option.Name, effective.Args[1], effective.Pos)
		}
		c.validateOption(fact.Pos, option, fact.Args[1])
		effective, isOverridden = fact, true
	}
	return effective, isOverridden
}

func (c *checker) validateOption(pos syntax.Pos, option syntax.Option, v value.Value) {
	if err := option.Validate(v); err != nil {
		c.fail(pos, "%v", err)
	}
}

// checkOptionNames rejects a fact whose option is neither declared nor read, which is a misspelt override.
func (c *checker) checkOptionNames(program *syntax.Program, all *Predicate) {
	isRead := map[string]bool{}
	for goal := range program.Subgoals() {
		if goal.Predicate != syntax.OptionPredicate {
			continue
		}
		name, isConstant := getOptionName(goal)
		if !isConstant {
			return
		}
		isRead[name] = true
	}
	for _, fact := range all.Facts {
		if name := fact.Args[0].String(); c.options[name] == nil && !isRead[name] {
			hint := FormatHint(name, slices.Sorted(maps.Keys(c.options)), "remove the fact")
			c.fail(fact.Pos, "%s sets an option that the program neither declares nor reads; %s", pdl.PrintAtom(fact.Predicate, fact.Args), hint)
		}
	}
}

// getOptionName returns Name if goal is option(Name, Value) with a constant text Name.
func getOptionName(goal syntax.Goal) (name string, isConstant bool) {
	if goal.Predicate != syntax.OptionPredicate || len(goal.Args) != 2 {
		return "", false
	}
	constant, _ := goal.Args[0].(syntax.Const)
	return constant.Value.String(), constant.Value.Kind() == value.TextKind
}

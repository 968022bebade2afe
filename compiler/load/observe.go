package load

import (
	"fmt"
	"slices"
	"strings"

	"github.com/probrel/probrel/compiler/pdl"
	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// AddObservation adds evidence in command-line syntax: variable=state, variable!=state, or an atom such as
// !calls(john).
func AddObservation(program *syntax.Program, evidence string) error {
	text, err := normalizeAtom(program, evidence)
	if err != nil {
		return fmt.Errorf("cannot observe %s: %w", evidence, err)
	}
	parsed, err := pdl.Parse(&syntax.File{Name: "observe", Text: "observe " + text})
	if err != nil {
		return err
	}
	if len(parsed.Observations) != 1 || strings.Count(pdl.Print(parsed), "\n") != 1 {
		return fmt.Errorf("cannot observe %s: give one atom, or one variable=state, at a time", evidence)
	}
	program.Observations = append(program.Observations, parsed.Observations...)
	return nil
}

// ParseAtom parses input as one atom, in the syntax of AddObservation.
func ParseAtom(program *syntax.Program, input string) (syntax.Goal, error) {
	text, err := normalizeAtom(program, input)
	if err != nil {
		return syntax.Goal{}, err
	}
	parsed, err := pdl.Parse(&syntax.File{Name: "atom", Text: "?- " + text})
	if err != nil {
		return syntax.Goal{}, err
	}
	if len(parsed.Queries) != 1 || len(parsed.Queries[0].Body.Goals) != 1 || len(parsed.Queries[0].Body.Tests) > 0 ||
		strings.Count(pdl.Print(parsed), "\n") != 1 {
		return syntax.Goal{}, fmt.Errorf("%s is not one atom; give one, such as reach(a, d), or variable=state", input)
	}
	return parsed.Queries[0].Body.Goals[0], nil
}

// normalizeAtom converts input to a PDatalog atom with a terminating semicolon.
func normalizeAtom(program *syntax.Program, input string) (string, error) {
	variable, state, ok := strings.Cut(input, "=")
	if !ok || strings.Contains(variable, "(") {
		return strings.TrimSuffix(input, ";") + ";", nil
	}
	variable, negated := strings.CutSuffix(variable, "!")
	text, err := formatStateAtom(program, strings.TrimSpace(variable), strings.TrimSpace(state))
	if negated {
		text = "!" + text
	}
	return text + ";", err
}

// formatStateAtom looks state up among the constants of the predicate variable, so that it needs no quotes and a typo
// is reported.
// A predicate without arguments has the states true and false.
func formatStateAtom(program *syntax.Program, variable, state string) (string, error) {
	states, arity, hasOtherStates := listStates(program, variable)
	var names []string
	for _, v := range states {
		if v.String() == state {
			return pdl.PrintAtom(variable, []value.Value{v}), nil
		}
		names = append(names, v.String())
	}
	switch {
	case arity == 0 && strings.EqualFold(state, "true"):
		return pdl.PrintAtom(variable, nil), nil
	case arity == 0 && strings.EqualFold(state, "false"):
		return "!" + pdl.PrintAtom(variable, nil), nil
	case arity == 0:
		names = []string{"true", "false"}
	case hasOtherStates || len(states) == 0: // check resolves the name, and suggests similar ones
		if n := syntax.ScanNumber(state); n > 0 && n == len(state) {
			return pdl.PrintAtom(variable, nil) + "(" + state + ")", nil
		}
		return pdl.PrintAtom(variable, []value.Value{value.Text(state)}), nil
	}
	slices.Sort(names)
	return "", fmt.Errorf("%s has no such state; choose from %.500s", variable, strings.Join(slices.Compact(names), ", "))
}

// listStates returns the constants of the predicate variable, its arity (-1 if undefined), and whether rules may derive
// other states.
func listStates(program *syntax.Program, variable string) (states []value.Value, arity int, hasOtherStates bool) {
	arity = -1
	for i := range program.Facts {
		if fact := &program.Facts[i]; fact.Predicate == variable {
			states, arity = append(states, fact.Args...), len(fact.Args)
		}
	}
	for i := range program.Rules {
		if head := &program.Rules[i].Head; head.Predicate == variable {
			arity = len(head.Args)
			for _, arg := range head.Args {
				if c, ok := arg.(syntax.Const); ok {
					states = append(states, c.Value)
				} else if factValues := listFactValues(program, program.Rules[i].Body, arg); factValues != nil {
					states = append(states, factValues...)
				} else {
					hasOtherStates = true
				}
			}
		}
	}
	return states, arity, hasOtherStates
}

// listFactValues returns all values of variable, if body reads it from a predicate that has only facts.
func listFactValues(program *syntax.Program, body syntax.Body, variable syntax.Expr) (values []value.Value) {
	for _, goal := range body.Goals {
		column := plan.FindPosition(goal.Args, variable.(syntax.Var).Name)
		if column < 0 || goal.Negated ||
			slices.ContainsFunc(program.Rules, func(r syntax.Rule) bool { return r.Head.Predicate == goal.Predicate }) ||
			slices.ContainsFunc(program.Uses, func(u syntax.Use) bool { return u.Predicate == goal.Predicate }) {
			continue
		}
		for i := range program.Facts {
			if fact := &program.Facts[i]; fact.Predicate == goal.Predicate && column < len(fact.Args) {
				values = append(values, fact.Args[column])
			}
		}
	}
	return values
}

package rules

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/option"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// WithOptions returns m with settings, which are name=value, in place of its options of the same names.
func (m Model) WithOptions(settings []string) Model {
	m.Options = slices.DeleteFunc(slices.Clone(m.Options), func(old string) bool {
		return slices.ContainsFunc(settings, func(setting string) bool { return parseSettingName(setting) == parseSettingName(old) })
	})
	m.Options = append(m.Options, settings...)
	return m
}

// FilterDeclaredOptions returns the elements of settings, which are name=value, whose names the program declares.
func (m Model) FilterDeclaredOptions(ctx context.Context, settings []string) ([]string, error) {
	source, err := m.parseSource(ctx)
	if err != nil {
		return nil, err
	}
	declarations := listOptions(source)
	return slices.DeleteFunc(slices.Clone(settings), func(setting string) bool { return findOption(declarations, parseSettingName(setting)) < 0 }), nil
}

func parseSettingName(setting string) string {
	name, _, _ := strings.Cut(setting, "=")
	return name
}

// findOption returns the index of name in declarations, or -1.
func findOption(declarations []syntax.Option, name string) int {
	return slices.IndexFunc(declarations, func(declaration syntax.Option) bool { return strings.EqualFold(declaration.Name, name) })
}

// addOptions turns each name=value in settings into the fact option(name, value), validated against the declaration in source.
func addOptions(source *syntax.Program, programName string, settings []string) error {
	declarations := listOptions(source)
	for _, setting := range settings {
		name, text, _ := strings.Cut(setting, "=")
		index := findOption(declarations, name)
		if index < 0 {
			return option.Errorf("%s has no option %q; its options are: %s", programName, name, cmp.Or(formatOptionNames(declarations), "none"))
		}
		declaration := declarations[index]
		parsed := parseOptionValue(declaration, text)
		if err := declaration.Validate(parsed); err != nil {
			return err
		}
		source.Facts = slices.DeleteFunc(source.Facts, func(fact syntax.Fact) bool {
			factName, isOption := fact.OptionName()
			return isOption && factName == declaration.Name
		})
		args := []value.Value{value.Text(declaration.Name), parsed}
		source.Facts = append(source.Facts, syntax.Fact{Predicate: syntax.OptionPredicate, Args: args, Prob: 1})
	}
	return nil
}

// listOptions returns the option statements of source, and an unconstrained option for each other fact option(name, value).
func listOptions(source *syntax.Program) []syntax.Option {
	declarations := slices.Clone(source.Options)
	for i := range source.Facts {
		name, isOption := source.Facts[i].OptionName()
		if isOption && !slices.ContainsFunc(declarations, func(declaration syntax.Option) bool { return declaration.Name == name }) {
			declarations = append(declarations, syntax.Option{Name: name, Default: source.Facts[i].Args[1]})
		}
	}
	return declarations
}

func formatOptionNames(declarations []syntax.Option) string {
	names := make([]string, len(declarations))
	for i, declaration := range declarations {
		names[i] = declaration.Name
	}
	return strings.Join(names, ", ")
}

// parseOptionValue reads text as a number, or a boolean as 1 or 0, if the declaration has any numeric value. Otherwise it stays text.
func parseOptionValue(declaration syntax.Option, text string) value.Value {
	if !declaration.Default.IsNumber() && !slices.ContainsFunc(declaration.Allowed, value.Value.IsNumber) {
		return value.Text(text)
	}
	asNumber := option.NewSet("value=" + text)
	if number := asNumber.Float("value", 0); asNumber.Err() == nil {
		return value.Real(number).Key()
	}
	asBool := option.NewSet("value=" + text)
	if isEnabled := asBool.Bool("value", false); asBool.Err() == nil {
		return value.Bool(isEnabled)
	}
	return value.Text(text)
}

package syntax

import (
	"fmt"
	"slices"
	"strings"

	"github.com/probrel/probrel/internal/sqlite/value"
)

// OptionPredicate is the predicate option(Name, Value), through which rules read options and facts override them.
const OptionPredicate = "option"

// Option declares an option with its default value and constraints.
type Option struct {
	Pos     Pos
	Name    string
	Default value.Value
	// Allowed lists the valid values. It is nil if only Bounds restrict them.
	Allowed []value.Value
	Bounds  []Bound
}

// Bound is a lower or upper bound on a numeric option.
type Bound struct {
	Operator string // <, <=, > or >=
	Limit    value.Value
}

var boundFormats = map[string]string{"<": "below %s", "<=": "%s or less", ">": "above %s", ">=": "%s or more"}

// IsOrderOperator reports whether operator is <, <=, > or >=.
func IsOrderOperator(operator string) bool { return boundFormats[operator] != "" }

func (b Bound) isSatisfiedBy(v value.Value) bool {
	order := value.Compare(v, b.Limit)
	return v.IsNumber() && strings.Contains(b.Operator, []string{"<", "=", ">"}[order+1])
}

// Validate returns an error unless v satisfies the declaration. An option with a numeric default takes only numbers.
func (o Option) Validate(v value.Value) error {
	actual := v.String()
	if !v.IsNumber() {
		actual = fmt.Sprintf("%q", actual)
	}
	var expected string
	switch {
	case o.Allowed != nil:
		if !slices.ContainsFunc(o.Allowed, func(allowed value.Value) bool { return allowed.Key() == v.Key() }) {
			expected = formatAlternatives(o.Allowed)
		}
	case o.Default.IsNumber() && !v.IsNumber():
		expected = "a number"
	}
	if expected == "" && slices.ContainsFunc(o.Bounds, func(bound Bound) bool { return !bound.isSatisfiedBy(v) }) {
		expected = formatBounds(o.Bounds)
	}
	if expected == "" {
		return nil
	}
	return fmt.Errorf("the option %s must be %s, not %s", o.Name, expected, actual)
}

func formatAlternatives(values []value.Value) string {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = v.String()
	}
	last := len(texts) - 1
	return strings.TrimPrefix(strings.Join(texts[:last], ", ")+" or "+texts[last], " or ")
}

func formatBounds(bounds []Bound) string {
	texts := make([]string, len(bounds))
	for i, bound := range bounds {
		texts[i] = fmt.Sprintf(boundFormats[bound.Operator], bound.Limit)
	}
	return strings.Join(texts, " and ")
}

// OptionName returns Name if the fact is option(Name, Value).
func (f *Fact) OptionName() (name string, isOption bool) {
	if f.Predicate != OptionPredicate || len(f.Args) != 2 {
		return "", false
	}
	return f.Args[0].String(), true
}

package check

import (
	"cmp"
	"slices"

	"github.com/probrel/probrel/compiler/pdl"
	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// typeSet is the set of types that an argument may have.
type typeSet uint8

const (
	numberType typeSet = 1 << iota
	textType
	anyType = numberType | textType
)

// typeInfo is the inferred type of an argument or a variable.
type typeInfo struct {
	kinds  typeSet
	column string // a TEXT column that the values come from, or ""
}

func (o typeInfo) union(other typeInfo) typeInfo {
	return typeInfo{o.kinds | other.kinds, cmp.Or(o.column, other.column)}
}

// typeChecker rejects joins and comparisons between a TEXT column and numbers, which never match.
type typeChecker struct {
	*checker
	arguments   map[*Predicate][]typeInfo
	isFinalPass bool // inference has converged, so a mismatch is an error
}

func (c *checker) checkTypes(*syntax.Program) {
	t := typeChecker{checker: c, arguments: map[*Predicate][]typeInfo{}}
	for _, p := range c.program.Predicates {
		t.arguments[p] = inferStoredTypes(p)
	}
	for _, p := range c.program.Predicates {
		if p.Cycle == nil {
			t.inferPredicate(p)
		} else if p == p.Cycle[0] {
			t.inferCycle(p.Cycle)
		}
	}
	t.isFinalPass = true
	for _, p := range c.program.Predicates {
		t.inferPredicate(p)
	}
	for _, query := range c.program.Queries {
		t.unifyArgs(query.Target, query.Args, scope{})
	}
	for _, observation := range c.program.Observations {
		rule := observation.Rows.Rules[0]
		t.unifyArgs(observation.Target, rule.Head, t.inferRule(rule))
	}
}

func inferStoredTypes(p *Predicate) []typeInfo {
	if p.External != nil {
		return slices.Repeat([]typeInfo{{kinds: anyType}}, len(p.Columns))
	}
	types := make([]typeInfo, len(p.Columns))
	for i := range p.Facts {
		for j, arg := range p.Facts[i].Args {
			types[j].kinds |= getValueType(arg)
		}
	}
	for _, source := range p.Sources {
		for j, column := range source.Columns {
			switch {
			case column.Affinity == TextAffinity:
				types[j] = types[j].union(typeInfo{textType, source.Table.Name + "." + column.Name})
			case column.Affinity == NumberAffinity && !column.IsWeaklyTyped:
				types[j].kinds |= numberType
			default:
				types[j].kinds = anyType
			}
		}
	}
	return types
}

func getValueType(v value.Value) typeSet {
	if v.IsNumber() {
		return numberType
	}
	return textType
}

// inferCycle iterates to a fixpoint. Without convergence it assumes any type, which only suppresses a compile error.
func (t *typeChecker) inferCycle(cycle []*Predicate) {
	const maxRounds = 8
	for range maxRounds {
		changed := false
		for _, p := range cycle {
			before := slices.Clone(t.arguments[p])
			t.inferPredicate(p)
			changed = changed || !slices.Equal(before, t.arguments[p])
		}
		if !changed {
			return
		}
	}
	for _, p := range cycle {
		t.arguments[p] = slices.Repeat([]typeInfo{{kinds: anyType}}, len(p.Columns))
	}
}

func (t *typeChecker) inferPredicate(p *Predicate) {
	for _, rule := range p.Rules {
		vars := t.inferRule(rule)
		for i, arg := range rule.Head {
			t.arguments[p][i] = t.arguments[p][i].union(vars.inferType(arg))
		}
	}
}

type scope map[string]typeInfo

func (t *typeChecker) inferRule(rule *Rule) scope {
	vars := scope{}
	for _, goal := range rule.Positive {
		t.unifyArgs(goal.Target, goal.Args, vars)
		if goal.Value != nil {
			t.unify(*goal.Value, typeInfo{kinds: numberType}, vars)
		}
	}
	exprs := slices.Clone(rule.Tests)
	for _, binding := range rule.Bindings {
		vars[binding.Variable] = vars.inferType(binding.Expr)
		exprs = append(exprs, binding.Expr)
	}
	for e := range syntax.Walk(exprs...) {
		if o, ok := e.(syntax.Operation); ok && slices.Contains([]string{"=", "!=", "<", "<=", ">", ">="}, o.Operator) {
			for side, operand := range o.Operands {
				t.checkComparison(o.Pos, operand, vars.inferType(operand), vars.inferType(o.Operands[1-side]))
			}
		}
	}
	for _, goal := range rule.Negative {
		for i, arg := range goal.Args {
			t.checkJoin(arg, t.arguments[goal.Target][i], vars)
		}
	}
	return vars
}

func (t *typeChecker) unifyArgs(p *Predicate, args []syntax.Expr, vars scope) {
	for i, arg := range args {
		t.unify(arg, t.arguments[p][i], vars)
	}
}

func (t *typeChecker) unify(arg syntax.Expr, argument typeInfo, vars scope) {
	t.checkJoin(arg, argument, vars)
	if v, ok := arg.(syntax.Var); ok {
		if isKnown, seen := vars[v.Name]; !seen || isKnown.kinds == anyType {
			vars[v.Name] = argument
		}
	}
}

func (t *typeChecker) checkJoin(arg syntax.Expr, argument typeInfo, vars scope) {
	componentLength := vars.inferType(arg)
	if c, ok := arg.(syntax.Const); ok && t.isMismatch(argument, componentLength) {
		t.fail(c.Pos, "%s is text, so it never equals the number %s; write %q, or read it as T and test CAST(T AS NUMERIC)",
			argument.column, c.Value, c.Value.String())
	} else if t.isMismatch(argument, componentLength) || t.isMismatch(componentLength, argument) {
		name := pdl.PrintExpr(arg)
		t.fail(arg.Position(), "%s joins the text of %s with numbers, which never match; read the text as T, and add %s = CAST(T AS NUMERIC)",
			name, cmp.Or(argument.column, componentLength.column), name)
	}
}

func (t *typeChecker) checkComparison(pos syntax.Pos, operand syntax.Expr, componentLength, other typeInfo) {
	if t.isMismatch(componentLength, other) {
		t.fail(pos, "this compares the text of %s with a number; write CAST(%s AS NUMERIC)", componentLength.column, pdl.PrintExpr(operand))
	}
}

func (t *typeChecker) isMismatch(text, number typeInfo) bool {
	return t.isFinalPass && text.kinds == textType && text.column != "" && number.kinds == numberType
}

func (s scope) inferType(e syntax.Expr) typeInfo {
	switch e := e.(type) {
	case syntax.Var:
		return s[e.Name]
	case syntax.Const:
		return typeInfo{kinds: getValueType(e.Value)}
	}
	name, _ := syntax.SplitOperation(e)
	return typeInfo{kinds: map[Affinity]typeSet{AnyAffinity: anyType, TextAffinity: textType, NumberAffinity: numberType}[LookupSignature(name).Result]}
}

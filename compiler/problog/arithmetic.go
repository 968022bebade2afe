package problog

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/sqlite/value"
)

func (t *translator) translateConstant(c term) value.Value {
	switch {
	case len(c.args) > 0:
		t.failUnsupported(c.Offset, "compound terms, such as "+c.formatSignature(), "pass the parts as arguments of their own, or compute with is")
	case c.Kind == syntax.Number:
		n, err := syntax.ParseNumber(t.At(c.Offset), c.Text)
		if err != nil {
			t.Stop(err)
		}
		return n
	case c.Kind == syntax.QuotedText:
		t.quotedStrings[c.Text] = true
	}
	return value.Text(c.Text)
}

// needsPrefix matches the variable names that are invalid in PDatalog, and those that could clash with their
// replacements.
var needsPrefix = regexp.MustCompile(`^(_|U[U_0-9])`)

func (t *translator) translateArgument(arg term) syntax.Expr {
	switch pos := t.At(arg.Offset); {
	case !arg.isVariable():
		return syntax.Const{Pos: pos, Value: t.translateConstant(arg)}
	case arg.Text == "_":
		return t.newVariable(pos)
	case needsPrefix.MatchString(arg.Text):
		return syntax.Var{Pos: pos, Name: "U" + arg.Text}
	default:
		return syntax.Var{Pos: pos, Name: arg.Text}
	}
}

func (t *translator) newVariable(pos syntax.Pos) syntax.Var {
	t.anonymousCount++
	return syntax.Var{Pos: pos, Name: "U" + strconv.Itoa(t.anonymousCount)}
}

var (
	termComparisons   = map[string]string{"=": "=", "==": "=", `\=`: "!=", `\==`: "!=", "@<": "<", "@>": ">", "@=<": "<=", "@>=": ">="}
	numberComparisons = map[string]string{"=:=": "=", `=\=`: "!=", "<": "<", ">": ">", "=<": "<=", ">=": ">="}
	// exactFunctions and floatFunctions map ProbLog's names to SQL's. The former map integers to integers.
	exactFunctions = map[string]string{
		"abs/1": "abs", "sign/1": "sign", "min/2": "min", "max/2": "max", "floor/1": "floor", "ceiling/1": "ceil",
		"truncate/1": "trunc", "integer/1": "trunc", "float_integer_part/1": "trunc",
	}
	floatFunctions = map[string]string{
		"sqrt/1": "sqrt", "exp/1": "exp", "log/1": "ln", "log10/1": "log10", "exp/2": "pow", "pi/0": "pi",
		"sin/1": "sin", "cos/1": "cos", "tan/1": "tan", "asin/1": "asin", "acos/1": "acos", "atan/1": "atan", "atan/2": "atan2", "atan2/2": "atan2",
		"sinh/1": "sinh", "cosh/1": "cosh", "tanh/1": "tanh", "asinh/1": "asinh", "acosh/1": "acosh", "atanh/1": "atanh",
	}
)

func (t *translator) translateComparison(c term) syntax.Expr {
	pos := t.At(c.Offset)
	if operator, ok := termComparisons[c.Text]; ok {
		t.isOrderSensitive[c.Offset] = c.Text != "="
		left, right := t.translateArgument(c.args[0]), t.translateArgument(c.args[1])
		if syntax.IsOrderOperator(operator) {
			left, right = newCall(pos, "compare", left, right), syntax.NewInteger(pos, 0)
		}
		return newOperation(pos, operator, left, right)
	}
	if c.Text == "is" {
		return t.checkExprSize(newOperation(pos, "=", t.translateArgument(c.args[0]), requireNumber(t.translateArithmetic(c.args[1], true))))
	}
	operator := numberComparisons[c.Text]
	if operator == "" {
		t.failUnsupported(c.Offset, "operator "+c.Text, "compare with = or \\=")
	}
	left, right := t.translateArithmetic(c.args[0], true), t.translateArithmetic(c.args[1], true)
	switch _, isVariable := left.(syntax.Var); {
	case !syntax.IsOrderOperator(operator):
		left, right = requireNumber(left), requireNumber(right)
	case isVariable: // Ordering an atom and a number is an error already, so one side suffices.
		right = requireNumber(right)
	}
	return t.checkExprSize(newOperation(pos, operator, left, right))
}

// requireNumber adds 0 to a bare variable, which is an error if its value is an atom.
func requireNumber(e syntax.Expr) syntax.Expr {
	if v, isVariable := e.(syntax.Var); isVariable {
		return newOperation(v.Pos, "+", v, syntax.NewInteger(v.Pos, 0))
	}
	return e
}

// checkExprSize enforces PDatalog's limits on e. The translation repeats operands, so e can be larger than its source.
func (t *translator) checkExprSize(e syntax.Expr) syntax.Expr {
	offset := e.Position().Offset
	for level, depth := []syntax.Expr{e}, 1; len(level) > 0 && t.consumeBudget(offset, len(level)); depth++ {
		t.checkDepth(offset, depth)
		var below []syntax.Expr
		for _, node := range level {
			below = append(below, syntax.ListChildren(node)...)
		}
		level = below
	}
	if t.Err != nil {
		return syntax.Const{}
	}
	return e
}

// translateArithmetic translates e. needsExactInteger is false where ProbLog converts the result to a float.
func (t *translator) translateArithmetic(e term, needsExactInteger bool) syntax.Expr {
	pos := t.At(e.Offset)
	if n := foldInteger(e); n != nil && n.IsInt64() {
		return syntax.NewInteger(pos, n.Int64())
	}
	if e.isVariable() || e.Kind == syntax.Number {
		return t.translateArgument(e)
	}
	signature := e.formatSignature()
	isFloat := signature == "//2" || signature == "float/1" || floatFunctions[signature] != "" || slices.ContainsFunc(e.args, isFloatLiteral)
	needsExactInteger = needsExactInteger && !isFloat
	var args []syntax.Expr
	for _, arg := range e.args {
		args = append(args, t.translateArithmetic(arg, needsExactInteger))
	}
	switch signature {
	case "+/2", "-/2", "*/2", "//2", "-/1":
		return newOperation(pos, e.Text, args...)
	case "+/1", "float/1":
		return requireNumber(args[0])
	case "mod/2", "rem/2":
		return buildModulo(pos, args[0], args[1])
	case "///2", "div/2":
		return buildFloorDivision(pos, args[0], args[1])
	case "**/2", "^/2":
		if needsExactInteger {
			return buildExactPower(pos, args[0], args[1])
		}
		return newCall(pos, "pow", args...)
	case "round/1":
		return buildRound(pos, args[0])
	case "e/0":
		return syntax.Const{Pos: pos, Value: value.Real(math.E)}
	case "min/2", "max/2":
		args[0] = requireNumber(args[0])
	}
	function := cmp.Or(exactFunctions[signature], floatFunctions[signature])
	if function == "" {
		t.failUnsupported(e.Offset, "function "+signature, "use + - * / // mod ** min max abs sqrt exp log, or compute it in a view")
	}
	return newCall(pos, function, args...)
}

func isFloatLiteral(e term) bool {
	return e.Kind == syntax.Number && strings.ContainsAny(e.Text, ".eE")
}

func newCall(pos syntax.Pos, function string, args ...syntax.Expr) syntax.Expr {
	return syntax.Call{Pos: pos, Function: function, Args: args}
}

func newOperation(pos syntax.Pos, operator string, operands ...syntax.Expr) syntax.Expr {
	return syntax.Operation{Pos: pos, Operator: operator, Operands: operands}
}

// translateWeight returns a constant, or a variable whose equation it appends to equations.
func (t *translator) translateWeight(w term, equations *[]syntax.Expr) syntax.Expr {
	pos := t.At(w.Offset)
	if x, constant := t.foldConstant(w); constant {
		return syntax.Const{Pos: pos, Value: value.Real(x)}
	}
	if w.Kind == syntax.Word && w.Text == "t" {
		t.failUnsupported(w.Offset, "parameter learning, t(_)::", "write a probability, or estimate one in PDatalog")
	}
	v := t.newVariable(pos)
	// ProbLog rejects a weight outside 0..1, which PDatalog would take for a score.
	*equations = append(*equations, t.checkExprSize(newOperation(pos, "=", v, newCall(pos, "probability", t.translateArithmetic(w, false)))))
	return v
}

// foldConstant evaluates a probability that is arithmetic on numbers, such as 1/3.
func (t *translator) foldConstant(w term) (x float64, constant bool) {
	if w.Kind == syntax.Number {
		return t.translateConstant(w).Real(), true
	}
	if w.Kind != syntax.Word || len(w.args) != 2 {
		return 0, false
	}
	a, leftConstant := t.foldConstant(w.args[0])
	b, rightConstant := t.foldConstant(w.args[1])
	x, isSupported := map[string]float64{"+": a + b, "-": a - b, "*": a * b, "/": a / b}[w.Text]
	constant = isSupported && leftConstant && rightConstant
	if constant && (math.IsNaN(x) || math.IsInf(x, 0)) {
		t.fail(w.Offset, "this probability is not a finite number; it must be from 0 to 1")
	}
	return x, constant
}

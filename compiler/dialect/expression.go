package dialect

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// maxExpressionBytes bounds the SQL of an expression. A chain of bindings that each use the previous one twice grows
// exponentially.
const maxExpressionBytes = 1 << 20

// scope prints the expressions of one rule.
type scope struct {
	*printer
	rule      string
	variables map[string]operand
	// guard is true for the rows that match the rule. The engine may evaluate expressions on other rows, where they
	// must not fail.
	guard string
}

// operand is a SQL expression that needs no further parentheses.
type operand struct {
	sql string
	// affinity is what SQLite would convert the other side of a comparison to.
	affinity check.Affinity
	// kind is the static type: text, number, or AnyAffinity if unknown.
	kind check.Affinity
	// constant is the value of a literal, and otherwise NULL.
	constant value.Value
	// checks must pass for sql to be meaningful.
	checks []typeCheck
	// isColumn is set for a value that is read from a goal, and so may be infinite.
	isColumn bool
}

var comparisons = []string{"=", "!=", "<", "<=", ">", ">="}

func (s scope) printExpr(expression syntax.Expr) operand {
	switch e := expression.(type) {
	case syntax.Var:
		return s.variables[e.Name]
	case syntax.Const:
		return s.printConstant(e.Value)
	}
	name, children := syntax.SplitOperation(expression)
	operands, texts := make([]operand, len(children)), make([]string, len(children))
	for i, child := range children {
		operands[i] = s.printExpr(child)
		texts[i] = operands[i].sql
	}
	result := operand{
		kind:   inferResultKind(name, len(operands), func(i int) check.Affinity { return operands[i].kind }),
		checks: s.collectTypeChecks(name, operands),
	}
	switch _, isCall := expression.(syntax.Call); {
	case slices.Contains(comparisons, name):
		result.sql = "(" + s.formatComparison(operands[0], name, operands[1]) + ")"
	case name == "compare":
		result.sql = fmt.Sprintf("CASE WHEN %s THEN -1 WHEN %s THEN 1 WHEN %s THEN 0 END", s.formatComparison(operands[0], "<", operands[1]),
			s.formatComparison(operands[0], ">", operands[1]), s.formatComparison(operands[0], "=", operands[1]))
	case s.isStaticallyTyped:
		result.sql = s.formatSparkOperation(name, operands)
	default:
		result.sql = s.formatOperation(name, isCall, texts...)
	}
	return result
}

// collectTypeChecks returns the checks of operands and of the operation called name, without duplicates.
func (s scope) collectTypeChecks(name string, operands []operand) []typeCheck {
	var checks []typeCheck
	for i, o := range operands {
		if name == "iif" && i > 0 { // only the selected branch is evaluated
			o.checks = restrictChecks(o.checks, s.formatOperation("iif", true, operands[0].sql, "1", "2")+" = "+strconv.Itoa(i))
		}
		checks = plan.SetUnion(checks, o.checks...)
	}
	return plan.SetUnion(checks, s.listTypeChecks(name, operands)...)
}

// formatOperation formats the operator, cast or function called name in the dialect.
func (p *printer) formatOperation(name string, isCall bool, operands ...string) string {
	if form := p.forms[name+"/"+strconv.Itoa(len(operands))]; form != "" {
		args := make([]any, len(operands))
		for i, operand := range operands {
			args[i] = operand
		}
		return fmt.Sprintf(form, args...)
	}
	switch all := strings.Join(operands, ", "); {
	case p.forms[name] != "":
		return fmt.Sprintf(p.forms[name], all)
	case p.isStaticallyTyped:
		p.err = cmp.Or(p.err, fmt.Errorf("%s has no equivalent there; compute it in a table, and read that", name))
	case isCall:
		return name + "(" + all + ")"
	case len(operands) == 1:
		return "(" + name + " " + all + ")"
	}
	return "(" + strings.Join(operands, " "+name+" ") + ")"
}

func (s scope) printConstant(v value.Value) operand {
	if v.Real() < 0 { // two minus signs would start a comment
		return operand{sql: "(" + s.literal(v) + ")", kind: check.NumberAffinity, constant: v}
	}
	return operand{sql: s.literal(v), kind: getValueKind(v), constant: v}
}

// printCheckedExpr prints expression with a guard that raises an error if it is NULL or infinite.
func (s scope) printCheckedExpr(expression syntax.Expr) operand {
	result := s.printExpr(expression)
	if len(result.sql)+len(formatAnyViolation(result.checks)) > maxExpressionBytes {
		s.err = fmt.Errorf("an expression exceeds %d bytes of SQL in: %s; split the rule", maxExpressionBytes, s.rule)
		return operand{sql: "NULL"}
	}
	switch expression.(type) {
	case syntax.Operation, syntax.Call:
		if name, _ := syntax.SplitOperation(expression); slices.Contains(totalFunctions, name) && !canFail(expression) {
			return result
		}
		form := s.finite
		if result.kind == check.TextAffinity || s.isStaticallyTyped && result.kind != check.NumberAffinity {
			form = "coalesce(%s, %s)"
		}
		failure := s.formatFailuref(selectFailureFormat(expression), s.rule)
		if len(result.checks) > 0 { // the type error names the value, so it takes precedence
			failure = "CASE WHEN " + formatAnyViolation(result.checks) + " THEN NULL ELSE " + failure + " END"
		}
		if s.guard != "" {
			failure = "CASE WHEN " + s.guard + " THEN " + failure + " END"
		}
		result.sql = fmt.Sprintf(form, result.sql, failure)
	}
	return result
}

func selectFailureFormat(expression syntax.Expr) string {
	if name, _ := syntax.SplitOperation(expression); name == "probability" {
		return "a probability is outside 0..1, or exclusive alternatives total more than 1, in: %s; correct it, or add a test that rules the case out"
	}
	for e := range syntax.Walk(expression) {
		if name, _ := syntax.SplitOperation(e); name == "exact" {
			return "a result is NULL or infinite, or an integer is too large to be exact, in: %s; add a test that rules the case out"
		}
	}
	return "a result is NULL or infinite, as after a division by 0, in: %s; add a test that rules the case out"
}

// printTest returns a condition, which has no parentheses around it.
func (s scope) printTest(test syntax.Expr) operand {
	name, sides := syntax.SplitOperation(test)
	if !slices.Contains(comparisons, name) {
		return s.printExpr(test)
	}
	return s.printComparison(s.printCheckedExpr(sides[0]), name, s.printCheckedExpr(sides[1]))
}

func (s scope) printComparison(left operand, operator string, right operand) operand {
	result := operand{sql: s.formatComparison(left, operator, right), checks: s.collectTypeChecks(operator, []operand{left, right})}
	if operator == "=" {
		result.sql = s.formatEquality(left, right)
	}
	return result
}

// totalFunctions never return NULL for arguments that are not NULL.
var totalFunctions = strings.Fields("typeof compare length lower upper trim ltrim rtrim substr substring instr replace glob")

// canFail reports whether expression may be NULL. A test that cannot fail guards the others.
func canFail(expression syntax.Expr) bool {
	for e := range syntax.Walk(expression) {
		name, _ := syntax.SplitOperation(e)
		if _, isCall := e.(syntax.Call); isCall && !slices.Contains(totalFunctions, name) || name == "/" || name == "%" {
			return true
		}
	}
	return false
}

func (s scope) printWeight(weight syntax.Expr) string {
	if constant, ok := weight.(syntax.Const); ok {
		return s.printConstant(value.Real(constant.Value.Real())).sql
	}
	result, failure := s.printExpr(weight), s.formatFailuref("a weight is not a finite number in: %s", s.rule)
	switch {
	case result.kind == check.NumberAffinity && (s.isStaticallyTyped || !result.isColumn):
		return s.castToReal(result.sql)
	case s.isStaticallyTyped:
		return fmt.Sprintf(s.finite, s.castToReal(result.sql), failure)
	}
	return fmt.Sprintf("CASE WHEN %s BETWEEN %s AND %s THEN %s ELSE %s END", result.sql, s.castToReal("-1.7e308"), s.castToReal("1.7e308"), s.castToReal(result.sql), failure)
}

package dialect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/compiler/syntax"
)

// typeCheck is a runtime check for text where a number is expected, which SQLite would read as 0 or order after
// every number. Both fields are SQL expressions.
type typeCheck struct{ violation, message string }

// listTypeChecks returns the checks that the operation called name needs, given the static kinds of its operands.
func (p *printer) listTypeChecks(name string, operands []operand) []typeCheck {
	var checks []typeCheck
	signature := check.LookupSignature(name)
	for i, current := range operands {
		switch {
		case i > 0 && (syntax.IsOrderOperator(name) || name == "min" || name == "max"):
			if first := operands[0]; first.kind != current.kind || first.kind == check.AnyAffinity {
				message := "'cannot compare ' || " + fmt.Sprintf(p.text, first.sql) + " || ' with ' || " + fmt.Sprintf(p.text, current.sql)
				checks = append(checks, typeCheck{p.formatKindMismatch(first, current), message})
			}
		case current.kind == check.NumberAffinity:
		case signature.GetParameterType(i) == check.NumberAffinity:
			checks = append(checks, p.newNumberCheck(p.isNotNumeric, current))
		case name == "INTEGER" || name == "REAL" || name == "NUMERIC":
			checks = append(checks, p.newNumberCheck(p.hasNoNumericPrefix, current))
		}
	}
	return checks
}

func (p *printer) newNumberCheck(violationFormat string, o operand) typeCheck {
	return typeCheck{fmt.Sprintf(violationFormat, o.sql), "'cannot compute with ' || " + fmt.Sprintf(p.text, o.sql)}
}

// formatKindMismatch returns a condition that is true if exactly one of a and b is text. At most one is known to be a number.
func (p *printer) formatKindMismatch(a, b operand) string {
	if a.kind != check.AnyAffinity {
		a, b = b, a
	}
	isText := fmt.Sprintf(p.isText, a.sql)
	switch b.kind {
	case check.NumberAffinity:
		return isText
	case check.TextAffinity:
		return "NOT " + isText
	case check.AnyAffinity:
	}
	return "(" + isText + ") <> (" + fmt.Sprintf(p.isText, b.sql) + ")"
}

// restrictChecks returns checks that apply only where condition is true.
func restrictChecks(checks []typeCheck, condition string) []typeCheck {
	restricted := slices.Clone(checks)
	for i := range restricted {
		restricted[i].violation = condition + " AND " + restricted[i].violation
	}
	return restricted
}

func formatAnyViolation(checks []typeCheck) string {
	violations := make([]string, len(checks))
	for i, c := range checks {
		violations[i] = c.violation
	}
	return strings.Join(violations, " OR ")
}

// formatTypeAssertion returns a condition that raises the first violated check's error where guard is true.
func (s scope) formatTypeAssertion(checks []typeCheck, guard []string) string {
	violation, message := formatAnyViolation(checks), checks[0].message
	if len(checks) > 1 {
		violation, message = "("+violation+")", "CASE"
		for _, c := range checks {
			message += newline + "      WHEN " + c.violation + " THEN " + c.message
		}
		message += " END"
	}
	message += " || " + s.formatText(": found text where a number is expected, in: "+s.rule+"; exclude the value with a test, or convert it with CAST")
	return "CASE WHEN " + strings.Join(append([]string{violation}, guard...), " AND ") +
		newline + "    THEN " + s.formatFailure(message) + " ELSE 1 END = 1"
}

// needsTypeChecks reports whether printing the join node n would add a typeCheck.
func (p *printer) needsTypeChecks(n *plan.Node, join plan.Join) bool {
	for expression := range syntax.Walk(join.Expressions()...) {
		name, children := syntax.SplitOperation(expression)
		operands := make([]operand, len(children))
		for i, child := range children {
			operands[i].kind = p.inferExprKind(n, child)
		}
		if len(p.listTypeChecks(name, operands)) > 0 {
			return true
		}
	}
	return false
}

// findTypeCheckBarriers returns the nodes that SQLite must materialize. If it flattened them, a type check could
// run on a row that they remove.
func (p *printer) findTypeCheckBarriers(root *plan.Node) []*plan.Node {
	var barriers []*plan.Node
	removesRows := map[*plan.Node]bool{}
	plan.Walk(root, func(n *plan.Node) {
		filtering := slices.DeleteFunc(slices.Clone(n.Inputs), func(input *plan.Node) bool { return !removesRows[input] })
		removesRows[n] = len(filtering) > 0
		switch op := n.Op.(type) {
		case plan.Join:
			removesRows[n] = removesRows[n] || !op.IsProjection()
			if len(filtering) > 0 && op.HasExpressions() && p.needsTypeChecks(n, op) {
				barriers = append(barriers, filtering...)
			}
		case plan.Normalise:
			removesRows[n] = true
		case plan.Filter:
			removesRows[n] = removesRows[n] || op.NonZero && len(n.Inputs[0].Inputs) > 0
		}
	})
	return barriers
}

// SupportsFilterPushdown reports whether SQLite pushes a WHERE on the view of root down to its tables.
func SupportsFilterPushdown(root *plan.Node) bool {
	return plan.SupportsFilterPushdown(root) && len(newPrinter(SQLite, root).barriers) == 0
}

package dialect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/tolerance"
)

const maxJoinedGoals = 64

// joinPrinter prints one rule.
type joinPrinter struct {
	scope
	selection
	aliases             map[string]bool
	probs, logs, copies []string
	conditions          []string // of ON and WHERE
	checks              []typeCheck
	tests               []operand
	// infersKinds is set if the kinds of the variables are needed.
	infersKinds bool
	// mayBeOutOfRange is set if a factor may have overflowed or underflowed although the product is representable.
	mayBeOutOfRange bool
	// isMaterialized is set once the FROM clause has a goal that SQLite must materialize.
	isMaterialized bool
}

func (p *printer) printJoin(n *plan.Node, join plan.Join) selection {
	j := joinPrinter{printer: p, rule: strings.TrimSuffix(join.Rule, ";"), variables: map[string]operand{}, aliases: map[string]bool{}}
	j.infersKinds = p.isStaticallyTyped || join.HasExpressions()
	if len(join.Goals) > maxJoinedGoals && !p.isStaticallyTyped {
		p.err = fmt.Errorf("SQLite joins at most %d subgoals; split the rule %.60s...", maxJoinedGoals, j.rule)
	}
	for i, goal := range join.Goals {
		if !goal.Negated {
			j.addPositiveGoal(goal, j.addAlias(n.Inputs[i]))
		}
	}
	j.addFilters(n, join)
	mayBeOutOfRange := j.mayBeOutOfRange && n.Score && len(j.probs) > 1
	if join.Weight != nil {
		weight := j.printWeight(join.Weight)
		j.probs, j.logs = slices.Insert(j.probs, 0, weight), slices.Insert(j.logs, 0, formatLogOfWeight(weight, n.Signed))
	}
	for i, term := range join.Head {
		j.addColumn(j.printExpr(term).sql, p.Quote(n.Columns[i].Name))
	}
	prob, log := strings.Join(j.probs, " * "), strings.Join(j.logs, " + ")
	if mayBeOutOfRange {
		prob = formatLogSpaceFallback(prob, log, n.Signed)
	}
	j.addWeightColumns(n.Traits, prob, log, strings.Join(j.copies, " * "))
	return j.selection
}

// formatLogSpaceFallback computes the product prob from its logarithm log where it is close to overflow or underflow.
func formatLogSpaceFallback(prob, log string, signed bool) string {
	sign := ""
	if signed {
		sign = "CASE WHEN " + prob + " < 0 THEN -1 ELSE 1 END * "
	}
	return fmt.Sprintf("CASE WHEN abs(%[1]s) BETWEEN 1e-150 AND 1e150 THEN %[1]s ELSE %[2]scoalesce(exp(%[3]s), 0.0) END", prob, sign, log)
}

// addAlias returns the FROM item for input, with an alias if the rule already reads it.
func (j *joinPrinter) addAlias(input *plan.Node) source {
	rows := j.getSource(input)
	alias := rows.name
	if j.aliases[strings.ToLower(alias)] {
		alias = j.Quote(reserveName(input.Name+"_again", j.isTaken))
		rows.name += " AS " + alias
	}
	j.aliases[strings.ToLower(alias)] = true
	rows.qualifier = alias + "."
	return rows
}

// bindGoal binds the unbound variables of goal, and returns the conditions on its other arguments.
func (j *joinPrinter) bindGoal(goal plan.Goal, rows source) []string {
	var conditions []string
	for i, arg := range goal.Args {
		column := operand{sql: rows.formatColumn(i), affinity: rows.Columns[i].Affinity, isColumn: true}
		if j.infersKinds {
			column.kind = j.inferColumnKinds(rows.Node)[i]
		}
		if variable, ok := arg.(syntax.Var); ok && j.variables[variable.Name].sql == "" {
			j.variables[variable.Name] = column
		} else {
			conditions = append(conditions, j.formatEquality(column, j.printExpr(arg)))
		}
	}
	return conditions
}

func (j *joinPrinter) addPositiveGoal(goal plan.Goal, rows source) {
	connected := slices.ContainsFunc(plan.ListVariables(goal.Args...), func(variable string) bool { return j.variables[variable].sql != "" })
	conditions, isMaterialized := j.bindGoal(goal, rows), !j.isStaticallyTyped && j.isMaterializedNode(rows.Node)
	j.conditions = append(j.conditions, conditions...)
	switch {
	case len(j.from) == 0:
		j.from, j.where = []string{rows.name}, conditions
	case connected && isMaterialized && j.isMaterialized:
		// SQLite underestimates materialized rows, and may form their cross product before the joining table. CROSS
		// JOIN fixes the order.
		j.from = append(j.from, "CROSS JOIN "+rows.name+formatOnClause(conditions))
	default:
		j.from = append(j.from, "JOIN "+rows.name+formatOnClause(conditions))
	}
	j.isMaterialized = j.isMaterialized || isMaterialized
	if !rows.Certain {
		j.probs, j.logs = append(j.probs, rows.formatProb()), append(j.logs, rows.formatLog())
	}
	if rows.HasMultiplicity {
		j.copies = append(j.copies, rows.formatMultiplicity())
	}
	j.mayBeOutOfRange = j.mayBeOutOfRange || rows.LogSpace
}

// isMaterializedNode reports whether reading n reads materialized rows, which have no index and no statistics.
func (p *printer) isMaterializedNode(n *plan.Node) bool {
	switch n.Op.(type) {
	case plan.Scan, plan.Facts:
		return false
	case plan.Join, plan.Filter, plan.WeightToColumn:
		return p.barriers[n] || slices.ContainsFunc(n.Inputs, p.isMaterializedNode)
	}
	return true
}

func formatOnClause(conditions []string) string {
	if len(conditions) == 0 {
		return ""
	}
	return " ON " + formatList(conditions, "", "AND ")
}

// addFilters adds the tests, bindings and negations of join. Those that cannot fail come first, and guard the others.
func (j *joinPrinter) addFilters(n *plan.Node, join plan.Join) {
	var tests []syntax.Expr
	var negations []int
	for _, test := range join.Tests {
		if j.areBound(test) && !canFail(test) {
			j.addTest(j.printTest(test))
		} else {
			tests = append(tests, test)
		}
	}
	for i, goal := range join.Goals {
		if goal.Negated && j.areBound(goal.Args...) {
			j.addNegatedGoal(goal, j.addAlias(n.Inputs[i]))
		} else if goal.Negated {
			negations = append(negations, i)
		}
	}
	if join.CanFail() {
		j.guard = strings.Join(j.conditions, " AND ")
	}
	for _, binding := range join.Bindings {
		computed := j.printCheckedExpr(binding.Expr)
		if bound := j.variables[binding.Variable]; bound.sql != "" {
			j.addTest(j.printComparison(bound, "=", computed))
		} else {
			j.checks = plan.SetUnion(j.checks, computed.checks...)
			j.variables[binding.Variable] = computed
		}
	}
	for _, test := range tests {
		j.addTest(j.printTest(test))
	}
	if len(j.checks) > 0 {
		j.where = append(j.where, j.formatTypeAssertion(j.checks, j.listTypeGuards()))
	}
	for _, i := range negations {
		j.addNegatedGoal(join.Goals[i], j.addAlias(n.Inputs[i]))
	}
}

// addTest adds a condition that also passes the rows that violate its type checks, so that they reach the type assertion.
func (j *joinPrinter) addTest(test operand) {
	if len(test.checks) > 0 {
		test.sql = "(" + test.sql + " OR " + formatAnyViolation(test.checks) + ")"
	}
	j.checks = plan.SetUnion(j.checks, test.checks...)
	j.tests = append(j.tests, test)
	j.addCondition(test.sql)
}

// listTypeGuards returns the conditions, without the tests that every type violation passes.
func (j *joinPrinter) listTypeGuards() []string {
	return slices.DeleteFunc(slices.Clone(j.conditions), func(condition string) bool {
		return slices.ContainsFunc(j.tests, func(test operand) bool { return test.sql == condition && plan.IsSubset(j.checks, test.checks) })
	})
}

func (j *joinPrinter) areBound(expressions ...syntax.Expr) bool {
	return !slices.ContainsFunc(plan.ListVariables(expressions...), func(variable string) bool { return j.variables[variable].sql == "" })
}

func (j *joinPrinter) addCondition(condition string) {
	j.where, j.conditions = append(j.where, condition), append(j.conditions, condition)
}

func (j *joinPrinter) addNegatedGoal(goal plan.Goal, rows source) {
	if len(j.from) == 0 {
		j.from = []string{"(SELECT 1)"}
	}
	j.from = append(j.from, "LEFT JOIN "+rows.name+formatOnClause(j.bindGoal(goal, rows)))
	if rows.Certain {
		witness := rows.qualifier + "is_true"
		if len(rows.Columns) > 0 {
			witness = rows.formatColumn(0)
		}
		j.addCondition(witness + " IS NULL")
		return
	}
	prob := "coalesce(" + rows.formatProb() + ", 0)"
	possible := prob + " < " + formatNumber(1-tolerance.Complement)
	if rows.Score {
		possible = fmt.Sprintf("CASE WHEN %[1]s BETWEEN 0 AND %[2]s THEN %[1]s < %[3]s ELSE %[4]s END", prob, maxProbability, formatNumber(1-tolerance.Rounding),
			j.formatFailuref("%s has a score outside 0..1, which cannot be negated, in: %s; %s", rows.Node.Name, j.rule, scoreHint))
	}
	j.addCondition(possible)
	j.probs, j.logs = append(j.probs, "(1.0 - "+prob+")"), append(j.logs, "ln(1.0 - "+prob+")")
}

const scoreHint = "normalise it with | (Key), or aggregate it by SUM, SUBSUMED, PROD or INDEPENDENT"

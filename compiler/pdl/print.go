package pdl

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// Print formats program with one statement per line. Parsing the result gives the same tree.
func Print(program *syntax.Program) string {
	var p printer
	p.Grow(32 * len(program.Facts))
	for _, include := range program.Includes {
		p.write("include ", strconv.Quote(include.Name), ";\n")
	}
	for _, use := range program.Uses {
		p.writeUse(use)
	}
	for _, option := range program.Options {
		p.writeOption(option)
	}
	for _, iteration := range program.Iterations {
		p.writeIteration(iteration)
	}
	for _, demand := range program.Demands {
		p.writeDemand(demand)
	}
	for i := range program.Facts {
		p.writeFact(&program.Facts[i])
		p.write(";\n")
	}
	for _, clause := range syntax.GroupClauses(program.Rules) {
		p.writeClause(clause)
		p.write("\n")
	}
	for _, observation := range program.Observations {
		p.write("observe ")
		p.writeGoal(observation.Goal)
		p.writeBody(" :- ", observation.Body)
		p.write(";\n")
	}
	for _, query := range program.Queries {
		p.writeBody("?- ", query.Body)
		p.writeBody(" :- ", query.Selector)
		p.write(";\n")
	}
	return p.String()
}

// PrintRule writes one rule, without the other heads of its choice.
func PrintRule(rule syntax.Rule) string {
	var p printer
	p.writeClause([]syntax.Rule{rule})
	return p.String()
}

// PrintAtom writes a ground atom, such as edge(a, 1).
func PrintAtom(predicate string, args []value.Value) string {
	var p printer
	p.writeFact(&syntax.Fact{Predicate: predicate, Args: args, Prob: 1})
	return p.String()
}

// PrintExpr writes an expression.
func PrintExpr(e syntax.Expr) string {
	var p printer
	p.writeExpr(e, comparisonLevel)
	return p.String()
}

type printer struct{ bytes.Buffer }

func (p *printer) write(parts ...string) {
	for _, part := range parts {
		p.WriteString(part)
	}
}

func (p *printer) writeList(n int, parseItem func(i int)) {
	p.write("(")
	for i := range n {
		if i > 0 {
			p.write(", ")
		}
		parseItem(i)
	}
	p.write(")")
}

func (p *printer) writeUse(use syntax.Use) {
	p.write("use ", quotePredicateName(use.Predicate))
	p.writeList(len(use.Columns), func(i int) { p.writeConstant(value.Text(use.Columns[i])) })
	for _, part := range [][2]string{{" FROM ", use.Table}, {" PROB ", use.Prob}, {" COUNT ", use.Count}} {
		if part[1] != "" {
			p.write(part[0])
			p.writeConstant(value.Text(part[1]))
		}
	}
	if use.HasKey {
		p.write(" KEY ")
		p.writeList(len(use.Key), func(i int) { p.writeConstant(value.Text(use.Key[i])) })
	}
	p.write(";\n")
}

func (p *printer) writeFact(fact *syntax.Fact) {
	if fact.Prob != 1 {
		p.writeConstant(value.Real(fact.Prob))
		p.write(" ")
	}
	p.write(quotePredicateName(fact.Predicate))
	if len(fact.Args) > 0 {
		p.writeList(len(fact.Args), func(i int) { p.writeConstant(fact.Args[i]) })
	}
}

func (p *printer) writeClause(rules []syntax.Rule) {
	for i, rule := range rules {
		if i > 0 {
			p.write(" OR ")
		}
		switch weight := rule.Weight.(type) {
		case syntax.Const:
			p.writeConstant(weight.Value)
			p.write(" ")
		case syntax.Var:
			p.write(weight.Name, "::")
		}
		p.writeGoal(rule.Head)
	}
	p.writeBody(" :- ", rules[0].Body)
	p.write(";")
}

func (p *printer) writeBody(separator string, body syntax.Body) {
	for _, goal := range body.Goals {
		p.write(separator)
		p.writeGoal(goal)
		separator = " & "
	}
	for _, test := range body.Tests {
		p.write(separator)
		p.writeExpr(test, comparisonLevel)
		separator = " & "
	}
}

func (p *printer) writeGoal(goal syntax.Goal) {
	if goal.Negated {
		p.write("!")
	}
	if goal.Value != nil {
		p.write(goal.Value.Name, "::")
	}
	p.write(quotePredicateName(goal.Predicate))
	if goal.Aggregation != syntax.None {
		p.write(" ", string(goal.Aggregation))
	}
	if len(goal.Args) > 0 || goal.Aggregation != syntax.None {
		p.writeList(len(goal.Args), func(i int) { p.writeArgument(goal.Args[i]) })
	}
	if estimate := goal.Estimate; estimate != nil {
		p.write(" | ")
		if estimate.Assumption != syntax.Disjoint {
			p.write(string(estimate.Assumption))
		}
		p.writeList(len(estimate.Key), func(i int) { p.write(estimate.Key[i].Name) })
	}
	if !goal.Default.IsNull() {
		p.write(" DEFAULT ")
		p.writeLiteral(goal.Default)
	}
}

func (p *printer) writeArgument(arg syntax.Expr) {
	if c, ok := arg.(syntax.Const); ok {
		p.writeConstant(c.Value)
	} else {
		p.writeExpr(arg, comparisonLevel)
	}
}

// writeExpr parenthesizes e if its precedence is below level.
func (p *printer) writeExpr(e syntax.Expr, level int) {
	switch e := e.(type) {
	case syntax.Var:
		p.write(e.Name)
	case syntax.Const:
		p.writeLiteral(e.Value)
	case syntax.Call:
		if to := e.CastType(); to != "" {
			p.write("CAST(")
			p.writeExpr(e.Args[0], comparisonLevel)
			p.write(" AS ", to, ")")
			return
		}
		p.write(e.Function)
		p.writeList(len(e.Args), func(i int) { p.writeExpr(e.Args[i], comparisonLevel) })
	case syntax.Operation:
		p.writeOperation(e, level)
	}
}

func (p *printer) writeOperation(e syntax.Operation, level int) {
	operatorLevel := precedence[e.Operator]
	switch _, hasConstantOperand := e.Operands[0].(syntax.Const); {
	case len(e.Operands) == 1 && hasConstantOperand: // -1 would be read as one constant
		p.write("-")
		p.writeList(1, func(int) { p.writeExpr(e.Operands[0], comparisonLevel) })
	case len(e.Operands) == 1:
		p.write("-")
		p.writeExpr(e.Operands[0], negationLevel)
	case operatorLevel < level:
		p.writeList(1, func(int) { p.writeOperation(e, operatorLevel) })
	default:
		p.writeExpr(e.Operands[0], max(operatorLevel, comparisonLevel+1))
		p.write(" ", e.Operator, " ")
		p.writeExpr(e.Operands[1], operatorLevel+1)
	}
}

func (p *printer) writeConstant(v value.Value) {
	if v.Kind() == value.TextKind && isBareName(v.String()) {
		p.write(v.String())
	} else {
		p.writeLiteral(v)
	}
}

func (p *printer) writeLiteral(v value.Value) {
	text := p.AvailableBuffer()
	switch v.Kind() {
	case value.IntKind:
		text = strconv.AppendInt(text, v.Int(), 10)
	case value.RealKind:
		text = strconv.AppendFloat(text, v.Real(), 'g', -1, 64)
		if !bytes.ContainsAny(text, ".e") {
			text = append(text, ".0"...)
		}
	default:
		text = strconv.AppendQuote(text, v.String())
	}
	p.Write(text)
}

func isBareName(name string) bool {
	return name != "" && name[0] > '9' && syntax.ScanWord(name) == len(name) && !syntax.IsVariable(name)
}

func quotePredicateName(name string) string {
	if isBareName(name) {
		return name
	}
	quoted := strconv.Quote(name)
	return "`" + strings.ReplaceAll(quoted[1:len(quoted)-1], "`", "\\`") + "`"
}

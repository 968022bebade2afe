package pdl

import (
	"slices"
	"strings"

	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// Precedence levels, lowest first, as in SQL.
const (
	comparisonLevel = iota + 1
	additionLevel
	multiplicationLevel
	concatenationLevel
	negationLevel
)

var precedence = map[string]int{
	"=": comparisonLevel, "!=": comparisonLevel, "<": comparisonLevel, "<=": comparisonLevel, ">": comparisonLevel, ">=": comparisonLevel,
	"LIKE": comparisonLevel, "GLOB": comparisonLevel, "NOT LIKE": comparisonLevel, "NOT GLOB": comparisonLevel,
	"+": additionLevel, "-": additionLevel, "*": multiplicationLevel, "/": multiplicationLevel, "%": multiplicationLevel, "||": concatenationLevel,
}

// peekOperator returns the binary operator that starts at this token, or "".
func (l *lexer) peekOperator() string {
	name := l.Text
	switch {
	case l.Is("=="):
		return "="
	case l.Is("<>"):
		return "!="
	case l.IsKeyword("NOT"):
		name = "NOT " + strings.ToUpper(l.peekToken().Text)
	case l.Kind == syntax.Word:
		name = strings.ToUpper(name)
	case l.Kind != syntax.Symbol:
		return ""
	}
	if precedence[name] == 0 {
		return ""
	}
	return name
}

func (p *parser) parseTest() syntax.Expr {
	if p.Kind == syntax.EndOfFile || p.Kind == syntax.Symbol && !p.Is("(") && !p.Is("-") {
		p.failExpected("a subgoal or a test")
	}
	e, _ := p.parseBinary(comparisonLevel)
	if operation, ok := e.(syntax.Operation); !ok || precedence[operation.Operator] != comparisonLevel {
		p.failExpected("a comparison (= != < <= > >= LIKE GLOB)")
	}
	return e
}

// parseBinary parses an expression whose operators have at least the precedence level. It also returns the tree's
// depth.
func (p *parser) parseBinary(level int) (syntax.Expr, int) {
	left, depth := p.parseUnary()
	for hasComparison := false; precedence[p.peekOperator()] >= level; {
		pos, operator := p.Pos(), p.peekOperator()
		if hasComparison {
			p.Failf(pos, "comparisons do not chain; join two with &")
		}
		hasComparison = precedence[operator] == comparisonLevel
		p.acceptKeyword("NOT")
		p.nextToken()
		right, rightDepth := p.parseBinary(precedence[operator] + 1)
		left = syntax.Operation{Pos: pos, Operator: operator, Operands: []syntax.Expr{left, right}}
		depth = p.incrementDepth(pos, max(depth, rightDepth))
	}
	return left, depth
}

func (p *parser) incrementDepth(pos syntax.Pos, depth int) int {
	if depth >= syntax.MaxDepth {
		p.Failf(pos, "over the limit of %d levels in an expression; name a part of it with V = expr", syntax.MaxDepth)
	}
	return depth + 1
}

func (p *parser) parseUnary() (syntax.Expr, int) {
	pos := p.Pos()
	p.nestingDepth++
	defer func() { p.nestingDepth-- }()
	p.incrementDepth(pos, p.nestingDepth/2-1) // each level may also be parenthesized
	switch {
	case p.accept("("):
		e, depth := p.parseBinary(comparisonLevel)
		if !p.accept(")") {
			p.failExpected(`")"`)
		}
		return e, depth
	case p.Is("-") && p.peekToken().Kind != syntax.Number:
		p.nextToken()
		operand, depth := p.parseUnary()
		return syntax.Operation{Pos: pos, Operator: "-", Operands: []syntax.Expr{operand}}, p.incrementDepth(pos, depth)
	case p.IsKeyword("CAST") && p.peekToken().Is("("):
		return p.parseCast()
	case p.Kind == syntax.Word && p.peekToken().Is("("):
		return p.parseCall()
	}
	return p.convertTerm(p.parseTerm(), true), 1
}

func (p *parser) parseCall() (syntax.Expr, int) {
	call, depth := syntax.Call{Pos: p.Pos(), Function: strings.ToLower(p.Text)}, 0
	p.nextToken()
	p.parseList(func() {
		arg, argDepth := p.parseBinary(comparisonLevel)
		call.Args, depth = append(call.Args, arg), max(depth, argDepth)
	})
	return call, p.incrementDepth(call.Pos, depth)
}

func (p *parser) parseCast() (syntax.Expr, int) {
	pos := p.Pos()
	p.nextToken()
	p.nextToken()
	operand, depth := p.parseBinary(comparisonLevel)
	hasType := p.acceptKeyword("AS") && p.Kind == syntax.Word
	call := syntax.Cast(pos, operand, strings.ToUpper(p.Text))
	if !hasType || call.CastType() == "" {
		p.failExpected("AS TEXT, AS INTEGER, AS REAL or AS NUMERIC")
	}
	p.nextToken()
	if !p.accept(")") {
		p.failExpected(`")"`)
	}
	return call, p.incrementDepth(pos, depth)
}

func (p *parser) parseTerm() term {
	t := term{offset: p.Offset}
	switch {
	case p.Kind == syntax.Number || p.Is("-"):
		t.value = p.parseNumber()
		if p.Kind == syntax.Word && p.Offset == p.Last {
			p.Failf(p.At(t.offset), "a constant that starts with a digit needs quotes")
		}
	case p.Kind == syntax.Word || p.Kind == syntax.QuotedText:
		t.value, t.variable = value.Text(p.Text), p.Kind == syntax.Word && syntax.IsVariable(p.Text)
		if t.variable && p.Text[0] == '_' && p.Text != "_" {
			p.Failf(p.Pos(), "a variable starts with a capital, or is _ alone; quote this if it is text")
		}
		p.nextToken()
	default:
		p.failExpected("a variable or a constant")
	}
	return t
}

func (p *parser) parseNumber() value.Value {
	pos, sign := p.Pos(), ""
	if p.accept("-") {
		sign = "-"
	}
	if p.Kind != syntax.Number {
		p.failExpected("a number")
	}
	n, err := syntax.ParseNumber(pos, sign+p.Text)
	if err != nil {
		p.Stop(err)
	}
	p.nextToken()
	return n
}

func (p *parser) parseVariable() syntax.Var {
	if p.Kind != syntax.Word || !syntax.IsVariable(p.Text) {
		p.failExpected("a variable")
	}
	return syntax.Var{Pos: p.Pos(), Name: p.parseTerm().value.String()}
}

func (t term) isAnonymous() bool { return t.variable && t.value.String() == "_" }

// convertTerm converts t to an expression. A capitalised word is a variable only if inRule is set.
func (p *parser) convertTerm(t term, inRule bool) syntax.Expr {
	if t.variable && inRule || t.isAnonymous() {
		return syntax.Var{Pos: p.At(t.offset), Name: t.value.String()}
	}
	return syntax.Const{Pos: p.At(t.offset), Value: t.value}
}

func (p *parser) convertTerms(terms []term, inRule bool) []syntax.Expr {
	exprs := slices.Grow([]syntax.Expr(nil), len(terms))
	for _, t := range terms {
		exprs = append(exprs, p.convertTerm(t, inRule))
	}
	return exprs
}

package pdl

import (
	"slices"
	"strconv"
	"strings"

	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// acceptDeclaration consumes keyword if a name follows it, and then a token that matches isThirdToken.
// No clause starts that way, so a predicate may still have the keyword's name.
func (p *parser) acceptDeclaration(keyword string, isThirdToken func(token *lexer) bool) bool {
	if p.Kind != syntax.Word || p.Text != keyword {
		return false
	}
	name := p.peekToken()
	if third := name.peekToken(); !name.IsName() || !isThirdToken(&third) || third.Is("(") && name.Kind == syntax.Word && isAggregation(name.Text) {
		return false
	}
	p.nextToken()
	return true
}

func isAggregation(word string) bool { return slices.Contains(aggregations, strings.ToUpper(word)) }

func isOpenParenthesis(token *lexer) bool { return token.Is("(") }

func isNumber(token *lexer) bool { return token.Kind == syntax.Number }

func isBound(token *lexer) bool {
	return token.Kind == syntax.Symbol && syntax.IsOrderOperator(token.Text)
}

func isOptionConstraint(token *lexer) bool {
	return token.IsKeyword("DEFAULT") || token.IsKeyword("IN") || token.Is("=") || isBound(token)
}

// parseIteration parses `predicate N TIMES FROM initial`.
func (p *parser) parseIteration() {
	iteration := syntax.Iteration{Pos: p.Pos(), Predicate: p.parsePredicateName()}
	countPos, count := p.Pos(), p.parseNumber()
	if count.Kind() != value.IntKind || count.Int() < 1 || count.Int() > syntax.MaxIterations {
		p.Failf(countPos, "the iteration count is %s; it must be an integer from 1 to %d", count, syntax.MaxIterations)
	}
	if !p.acceptKeyword("TIMES") || !p.acceptKeyword("FROM") {
		p.failExpected("TIMES FROM and the initial predicate, as in iterate rank 10 TIMES FROM uniform")
	}
	iteration.Count, iteration.Initial = int(count.Int()), p.parsePredicateName()
	p.program.Iterations = append(p.program.Iterations, iteration)
}

// parseOption parses `name [IN (values)] [bounds] DEFAULT value`.
func (p *parser) parseOption() {
	option := syntax.Option{Pos: p.Pos(), Name: p.parseName("an option name")}
	if p.acceptKeyword("IN") {
		p.parseList(func() { option.Allowed = append(option.Allowed, p.parseTerm().value) })
		if option.Allowed == nil {
			p.failExpected("the allowed values in parentheses")
		}
	}
	for isBound(&p.lexer) {
		operator := p.Text
		p.nextToken()
		option.Bounds = append(option.Bounds, syntax.Bound{Operator: operator, Limit: p.parseNumber()})
	}
	if !p.acceptKeyword("DEFAULT") {
		p.failExpected("DEFAULT and a value, as in option smoothing >= 0 DEFAULT 1")
	}
	option.Default = p.parseTerm().value
	p.program.Options = append(p.program.Options, option)
}

// parseDemand parses `predicate(Input, _)`, where a named variable marks an input.
func (p *parser) parseDemand() {
	demand := syntax.Demand{Pos: p.Pos(), Predicate: p.parsePredicateName()}
	p.parseList(func() { demand.IsInput = append(demand.IsInput, p.parseVariable().Name != "_") })
	if !slices.Contains(demand.IsInput, true) {
		p.Failf(demand.Pos, "%s has no input; mark one with a named variable, as in demand weather(Day, _)", demand.Predicate)
	}
	p.program.Demands = append(p.program.Demands, demand)
}

func (p *printer) writeDemand(demand syntax.Demand) {
	name := quotePredicateName(demand.Predicate)
	if isAggregation(name) {
		name = "`" + name + "`"
	}
	p.write("demand ", name)
	p.writeList(len(demand.IsInput), func(i int) {
		if demand.IsInput[i] {
			p.write("Input", strconv.Itoa(i+1))
		} else {
			p.write("_")
		}
	})
	p.write(";\n")
}

func (p *printer) writeIteration(iteration syntax.Iteration) {
	p.write("iterate ", quotePredicateName(iteration.Predicate), " ", strconv.Itoa(iteration.Count),
		" TIMES FROM ", quotePredicateName(iteration.Initial), ";\n")
}

func (p *printer) writeOption(option syntax.Option) {
	p.write("option ", quotePredicateName(option.Name))
	if option.Allowed != nil {
		p.write(" IN ")
		p.writeList(len(option.Allowed), func(i int) { p.writeConstant(option.Allowed[i]) })
	}
	for _, bound := range option.Bounds {
		p.write(" ", bound.Operator, " ")
		p.writeConstant(bound.Limit)
	}
	p.write(" DEFAULT ")
	p.writeConstant(option.Default)
	p.write(";\n")
}

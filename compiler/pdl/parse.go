// Package pdl reads and writes Probabilistic Datalog.
package pdl

import (
	"fmt"
	"slices"

	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/sqlite/value"
)

type parser struct {
	lexer
	program      syntax.Program
	facts        syntax.FactList
	nestingDepth int
	// Scratch buffers, so that parsing a fact does not allocate.
	terms  []term
	values []value.Value
}

// Parse reads a program, and stops at its first error. It does not follow includes.
func Parse(file *syntax.File) (*syntax.Program, error) {
	p := &parser{lexer: lexer{syntax.NewScanner(file)}}
	for p.nextToken(); p.Kind != syntax.EndOfFile; {
		p.parseStatement()
	}
	if p.Err != nil {
		return nil, p.Err
	}
	p.program.Facts = p.facts.Facts
	return &p.program, nil
}

func (p *parser) parseStatement() {
	pos := p.Pos()
	switch {
	case p.accept("?-"):
		query := syntax.Query{Pos: pos, Body: p.parseBody()}
		if p.accept(":-") {
			query.Selector = p.parseBody()
		}
		p.program.Queries = append(p.program.Queries, query)
	case p.acceptDirective("include"):
		p.program.Includes = append(p.program.Includes, syntax.Include{Pos: p.Pos(), Name: p.parseName("a program's name in quotes")})
	case p.acceptDirective("use"):
		p.parseUse()
	case p.acceptDeclaration("iterate", isNumber):
		p.parseIteration()
	case p.acceptDeclaration("option", isOptionConstraint):
		p.parseOption()
	case p.acceptDeclaration("demand", isOpenParenthesis):
		p.parseDemand()
	case p.acceptDirective("observe"):
		observation := syntax.Observation{Pos: pos, Goal: p.parseSubgoal()}
		if p.accept(":-") {
			observation.Body = p.parseBody()
		}
		p.program.Observations = append(p.program.Observations, observation)
	default:
		p.parseClause()
	}
	if !p.accept(";") && !p.accept(".") {
		p.failUnterminated()
	}
}

// acceptDirective consumes keyword, unless it is a predicate name here.
func (p *parser) acceptDirective(keyword string) bool {
	if p.Kind != syntax.Word || p.Text != keyword {
		return false
	}
	lookahead := p.peekToken()
	if lookahead.Kind == syntax.Symbol && !lookahead.Is("!") || lookahead.Kind == syntax.Word && slices.Contains(aggregations, lookahead.Text) {
		return false
	}
	p.nextToken()
	return true
}

func (p *parser) parseUse() {
	use := syntax.Use{Pos: p.Pos(), Predicate: p.parsePredicateName()}
	p.parseList(func() { use.Columns = append(use.Columns, p.parseName("a column's name")) })
	use.Table = use.Predicate
	if p.acceptKeyword("FROM") {
		use.Table = p.parseName("a table's name")
	}
	for {
		switch {
		case use.Prob == "" && p.acceptKeyword("PROB"):
			use.Prob = p.parseName("the column of probabilities")
		case use.Count == "" && p.acceptKeyword("COUNT"):
			use.Count = p.parseName("the column of counts")
		case !use.HasKey && p.acceptKeyword("KEY"):
			if !p.Is("(") {
				p.failExpected("the key's columns in parentheses")
			}
			use.HasKey = true
			p.parseList(func() { use.Key = append(use.Key, p.parseName("a column's name")) })
		default:
			p.program.Uses = append(p.program.Uses, use)
			return
		}
	}
}

// parseName parses the name of a table, a column or a file. description is used in the error.
func (p *parser) parseName(description string) string {
	text := p.Text
	if !p.IsName() && p.Kind != syntax.QuotedText || text == "" {
		p.failExpected(description)
	}
	p.nextToken()
	return text
}

// parseList calls parseItem for each comma-separated item in parentheses. An absent list is empty.
func (p *parser) parseList(parseItem func()) {
	if !p.accept("(") || p.accept(")") {
		return
	}
	for n := 1; ; n++ {
		if n > syntax.MaxArguments {
			p.Failf(p.Pos(), "over the limit of %d arguments; split this into several predicates", syntax.MaxArguments)
		}
		parseItem()
		if !p.accept(",") {
			break
		}
	}
	if !p.accept(")") {
		p.failExpected(`"," or ")"`)
	}
}

func (p *parser) accept(text string) bool {
	isMatch := p.Is(text)
	if isMatch {
		p.nextToken()
	}
	return isMatch
}

func (p *parser) acceptKeyword(text string) bool {
	isMatch := p.IsKeyword(text)
	if isMatch {
		p.nextToken()
	}
	return isMatch
}

// errorHints maps tokens from Prolog, SQL and word processors to the fix for the syntax error.
var errorHints = map[string]string{
	"%": "a comment starts with #, and a probability is from 0 to 1", `\+`: "negate with !", `\=`: "write !=", "=<": "write <=", "is": "write V = expr",
	"AND": "join subgoals with &", "and": "join subgoals with &", "&": "join subgoals with one &, after :-",
	"OR": "write one rule for each alternative", "or": "write one rule for each alternative",
	"“": "use straight quotes", "‘": "use straight quotes", ":": "a rule's head ends with :-", "?": "a query starts with ?-",
}

func (p *parser) failExpected(description string) {
	if p.Kind == syntax.EndOfFile {
		p.Failf(p.At(p.Last), "expected %s, but the program ends", description)
		return
	}
	message := fmt.Sprintf("expected %s, not %.40q", description, p.File.Text[p.Offset:p.End])
	if hint := errorHints[p.Text]; hint != "" {
		message += "; " + hint
	} else if isAssumption(p.Text) {
		message += "; an aggregation goes before the brackets, as in p SUM(X), and an estimation after |"
	}
	p.Failf(p.Pos(), "%s", message)
}

func (p *parser) failUnterminated() {
	if p.Kind == syntax.EndOfFile || p.startsLine() && errorHints[p.Text] == "" {
		p.Failf(p.At(p.Last), `the statement does not end; add ";"`)
		return
	}
	p.failExpected(`";" to end the statement`)
}

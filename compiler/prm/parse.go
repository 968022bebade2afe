package prm

import (
	"slices"
	"strings"

	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// The limits of a model.
const (
	maxStatements = 1000
	maxParents    = 16
	maxSteps      = 16
	maxBins       = 100
)

// Parse checks the syntax of a model. Its rules depend on the tables, so Resolve generates them later.
func Parse(file *syntax.File) (*syntax.Program, error) {
	if _, err := parseStatements(file); err != nil {
		return nil, err
	}
	return &syntax.Program{Model: &syntax.Model{File: file}}, nil
}

type parser struct {
	lexer
	statements
}

func parseStatements(file *syntax.File) (*statements, error) {
	p := parser{scanner: syntax.NewScanner(file)}
	p.next()
	for n := 0; p.isPresent(); n++ {
		if n == maxStatements {
			p.fail(p.pos, "over the limit of %d statements; split the model", maxStatements)
		}
		p.parseStatement()
		p.expect(";")
	}
	return &p.statements, p.scanner.Err
}

func (p *parser) accept(text string) bool { return p.is(text) && p.next().isPresent() }

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.reportUnexpected(text)
	}
}

func (p *parser) reportUnexpected(expected string) {
	switch {
	case !p.isPresent():
		p.fail(p.pos, "the model ends where it needs %s; add that", expected)
	case p.kind == syntax.Symbol && strings.ContainsAny(p.text, quotes):
		p.fail(p.pos, "this quote does not close on its line; add %s", p.text)
	default:
		p.fail(p.pos, "expected %s here; a statement looks like table.column <- column, key.column;", expected)
	}
}

func (p *parser) parseName() token {
	if !p.isName() {
		p.reportUnexpected("a name")
	}
	return p.next()
}

func (p *parser) parseColumnName() columnName {
	table := p.parseName()
	p.expect(".")
	return columnName{table, p.parseName()}
}

// acceptKeyword consumes the keyword text, unless it is used as a table name.
func (p *parser) acceptKeyword(text string) bool { return !p.peek().is(".") && p.accept(text) }

func (p *parser) parseStatement() {
	switch {
	case p.acceptKeyword("support"):
		link := p.parseLink()
		if p.accept("STRENGTH") {
			link.strength = p.parseName()
		}
		p.supports = append(p.supports, link)
	case p.acceptKeyword("exists"):
		link := p.parseLink()
		link.parents = p.parseExplicitParents()
		p.existences = append(p.existences, link)
	case p.acceptKeyword("reference"):
		column := p.parseColumnName()
		p.expect("BY")
		by, parents := p.parseName(), p.parseExplicitParents()
		p.dependencies = append(p.dependencies, dependency{columnName: column, by: by, parents: parents, end: p.scanner.Last})
	case p.acceptKeyword("bin"):
		p.parseBin()
	default:
		if column := p.parseColumnName(); p.accept("REFERENCES") {
			p.parseKey(column)
		} else {
			parents, search := p.parseParents()
			p.dependencies = append(p.dependencies, dependency{columnName: column, parents: parents, search: search, end: p.scanner.Last})
		}
	}
}

func (p *parser) parseLink() linkStatement {
	link := linkStatement{table: p.parseName()}
	p.expect("(")
	link.slots[0] = p.parseName()
	p.expect(",")
	link.slots[1] = p.parseName()
	p.expect(")")
	return link
}

func (p *parser) parseKey(from columnName) {
	to := p.parseStep()
	p.keys = append(p.keys, keyStatement{from, columnName{to.name, to.key}})
}

func (p *parser) parseBin() {
	bins := binStatement{columnName: p.parseColumnName()}
	if p.accept("INTO") {
		pos := p.pos
		count := p.parseNumber()
		bins.count = int(count.Int())
		if count.Kind() != value.IntKind || count.Int() < 2 || count.Int() > maxBins {
			p.fail(pos, "the bin count must be an integer from 2 to %d", maxBins)
		}
	} else if p.is("AT") {
		bins.boundaries = p.parseBoundaries()
	} else {
		p.reportUnexpected("AT (18, 65) or INTO 4")
	}
	bins.isRaw = p.accept("RAW")
	p.bins = append(p.bins, bins)
}

func (p *parser) parseBoundaries() []value.Value {
	if !p.accept("AT") {
		return nil
	}
	p.expect("(")
	var boundaries []value.Value
	for more := true; more; more = p.accept(",") {
		pos := p.pos
		boundary := p.parseNumber()
		if n := len(boundaries); n+1 == maxBins || n > 0 && value.Compare(boundaries[n-1], boundary) >= 0 {
			p.fail(pos, "give fewer than %d bin boundaries, in ascending order", maxBins)
		}
		boundaries = append(boundaries, boundary)
	}
	p.expect(")")
	return boundaries
}

func (p *parser) parseNumber() value.Value {
	if p.accept("-") {
		return p.parseDigits("-")
	}
	return p.parseDigits("")
}

func (p *parser) parseDigits(sign string) value.Value {
	if p.kind != syntax.Number {
		p.reportUnexpected("a number")
		return value.Value{}
	}
	n, err := syntax.ParseNumber(p.pos, sign+p.text)
	if err != nil {
		p.fail(p.pos, "this number is too large; write a smaller one")
	}
	p.next()
	return n
}

// parseParents parses an optional arrow with its parents, the last of which may be *.
func (p *parser) parseParents() (parents []writtenParent, search *wildcard) {
	for separator := " <- "; p.is(strings.TrimSpace(separator)); separator = ", " {
		start := p.scanner.Last
		p.next()
		if p.accept("*") {
			if p.is(",") {
				p.fail(p.pos, "* must be the last parent; move the others before it")
			}
			return parents, &wildcard{start, p.scanner.Last, separator}
		}
		parents = append(parents, p.parseParent())
	}
	return parents, nil
}

func (p *parser) parseExplicitParents() []writtenParent {
	parents, search := p.parseParents()
	if search != nil {
		p.fail(p.scanner.At(search.end-1), "* is not supported in an exists or reference statement; list the parents")
	}
	return parents
}

func (p *parser) parseParent() writtenParent {
	parent := writtenParent{pos: p.pos}
	if named := Aggregate(strings.ToLower(p.text)); p.kind == syntax.Word && p.peek().is("(") && slices.Contains(aggregates, named) {
		p.next()
		p.next()
		parent.aggregate = named
	}
	for more := true; more; more = p.accept(".") {
		if len(parent.steps) == maxSteps {
			p.fail(p.pos, "over the limit of %d steps; shorten this chain", maxSteps)
		}
		parent.steps = append(parent.steps, p.parseStep())
	}
	parent.text = formatSteps(parent.steps)
	if parent.aggregate != "" {
		p.parseAggregateEnd(&parent)
	}
	parent.end = p.scanner.Last
	return parent
}

func (p *parser) parseAggregateEnd(parent *writtenParent) {
	if p.kind == syntax.Symbol && operators[p.text] != "" {
		if parent.aggregate != Count && parent.aggregate != Any {
			p.fail(p.pos, "only count and any take a test; drop it")
		}
		parent.comparison = p.parseComparison()
		parent.text += " " + parent.comparison.Operator + " " + parent.comparison.Operand.String()
	}
	p.expect(")")
	if parent.aggregate == Any && p.is("AT") {
		p.fail(p.pos, "any is only 0 or 1; remove the bin boundaries, or use count")
	}
	parent.text, parent.boundaries = string(parent.aggregate)+"("+parent.text+")", p.parseBoundaries()
}

// operators maps a token to its comparison operator. In x<-1 the lexer takes the minus sign for part of an arrow.
var operators = map[string]string{"=": "=", "!=": "!=", "<>": "!=", "<": "<", "<-": "<", "<=": "<=", ">": ">", ">=": ">="}

func (p *parser) parseComparison() Comparison {
	switch operator := p.next().text; {
	case operator == "<-":
		return Comparison{operators[operator], p.parseDigits("-").Key()}
	case p.isName():
		return Comparison{operators[operator], value.Text(p.next().text)}
	default:
		return Comparison{operators[operator], p.parseNumber().Key()}
	}
}

func (p *parser) parseStep() step {
	s := step{name: p.parseName()}
	if p.accept("(") {
		s.key = p.parseName()
		if p.is("(") || p.is(".") {
			p.fail(s.name.pos, "%s is not an aggregate; choose from %s", s.name.text, aggregateNames)
		}
		p.expect(")")
	}
	return s
}

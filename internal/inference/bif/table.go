package bif

import (
	"math"
	"strconv"
	"strings"
)

// expectVariable returns nil after an error.
func (p *parser) expectVariable() *Variable {
	offset := p.start
	name := p.expectWord("a variable's name")
	if p.byName[name] == nil {
		p.fail(newError(offset, "%s is not declared; correct the name, or put its variable block first", name))
	}
	return p.byName[name]
}

func (p *parser) parseProbability() {
	v := p.parseFamily()
	if p.err != nil {
		return
	}
	stateCount := len(v.States)
	var defaultRow []float64
	isDefined := make([]bool, len(v.Table)/stateCount)
	defineRow := func(offset, row int) []float64 {
		if isDefined[row] {
			p.fail(newError(offset, "%s has this row twice; remove one", v.Name))
		}
		isDefined[row] = true
		return v.Table[row*stateCount:][:stateCount]
	}
	for p.expect('{'); p.hasMoreEntries(); {
		switch offset := p.start; {
		case p.accept('('):
			p.fail(normalizeRow(offset, p.parseNumbers(defineRow(offset, p.parseRowLabels(v)))))
		case p.acceptKeyword("default"):
			defaultRow = p.parseNumbers(make([]float64, stateCount))
			p.fail(normalizeRow(offset, defaultRow))
		case p.acceptKeyword("table") || len(v.Parents) == 0:
			// In a table entry, the variable's own state varies slowest.
			for i, entry := range p.parseNumbers(make([]float64, len(v.Table))) {
				v.Table[i%len(isDefined)*stateCount+i/len(isDefined)] = entry
			}
			for row := 0; row < len(isDefined) && p.err == nil; row++ {
				p.fail(normalizeRow(offset, defineRow(offset, row)))
			}
		default:
			p.failUnexpected("a row such as (yes, no) 0.3, 0.7;")
		}
	}
	for row := 0; row < len(isDefined) && p.err == nil; row++ {
		if !isDefined[row] && copy(defineRow(v.Offset, row), defaultRow) == 0 {
			p.fail(newError(v.Offset, "%s has no row for (%s); add it, or a default", v.Name, strings.Join(v.ListRowLabels(row), ", ")))
		}
	}
}

// parseFamily parses ( child | parents ), allocates the child's table, and returns the child.
func (p *parser) parseFamily() *Variable {
	p.expect('(')
	offset := p.start
	child := p.expectVariable()
	var parents []*Variable
	for p.accept('|'); p.kind == wordToken; {
		parents = append(parents, p.expectVariable())
	}
	p.expect(')')
	if p.err == nil {
		child.Offset = offset
		p.fail(p.allocateTable(child, parents))
	}
	return child
}

// parseRowLabels parses a state of each parent of v, and returns the index of that row.
func (p *parser) parseRowLabels(v *Variable) int {
	row := 0
	for _, parent := range v.Parents {
		state := p.matchState(parent)
		if state < 0 {
			p.failUnexpected("a state of " + parent.Name + " (" + strings.Join(parent.States, ", ") + ")")
			return 0
		}
		row = row*len(parent.States) + state
		p.advance()
	}
	p.expect(')')
	return row
}

// matchState returns the index of the state of v at the current token, or -1. It extends the token to the longest raw state.
func (p *parser) matchState(v *Variable) int {
	rest := p.text[p.start:]
	for _, length := range v.rawLengths {
		if length < len(rest) && strings.IndexByte(",) \t\r\n", rest[length]) >= 0 && v.FindState(rest[:length]) >= 0 {
			p.next = p.start + length
			return v.FindState(rest[:length])
		}
	}
	if p.kind != wordToken {
		return -1
	}
	return v.FindState(p.token)
}

// parseNumbers fills entries from the numbers before the next semicolon, and returns it.
func (p *parser) parseNumbers(entries []float64) []float64 {
	offset, count := p.start, 0
	for ; p.kind == wordToken; count++ {
		entry, err := strconv.ParseFloat(p.token, 64)
		if err != nil || !(entry >= 0) || math.IsInf(entry, 0) {
			p.failUnexpected("a probability or ;")
		} else if count < len(entries) {
			entries[count] = math.Abs(entry)
		}
		p.advance()
	}
	if count != len(entries) {
		p.fail(newError(offset, "this has %d numbers and needs %d; write decimals with a point, and end each row with ;", count, len(entries)))
	}
	p.expect(';')
	return entries
}

package bif

import (
	"slices"
	"strconv"
	"strings"
)

type parser struct {
	lexer
	Network
}

// Parse reads the network that starts at offset in text, as XMLBIF if it starts with a tag. Its error is an *Error.
func Parse(text string, offset int) (*Network, error) {
	if strings.HasPrefix(strings.TrimSpace(text[offset:]), "<") {
		return parseXML(text, offset)
	}
	p := parser{text: text, next: offset}
	for p.advance(); p.kind != endToken; {
		switch {
		case p.acceptKeyword("network"):
			for p.accept(wordToken) {
			}
			p.expect('{')
			if p.hasMoreEntries() {
				p.failUnexpected("property or }")
			}
		case p.acceptKeyword("variable"):
			p.parseVariable()
		case p.acceptKeyword("probability"):
			p.parseProbability()
		default:
			p.failUnexpected("network, variable or probability")
		}
	}
	if len(p.Variables) == 0 {
		p.failUnexpected("a variable")
	}
	if p.err == nil {
		p.fail(p.sortTopologically())
	}
	if p.err != nil {
		return nil, p.err
	}
	return &p.Network, nil
}

func (p *parser) parseVariable() {
	v := &Variable{Offset: p.start}
	v.Name = p.expectWord("a variable's name")
	for p.expect('{'); p.hasMoreEntries(); {
		if v.States != nil || !p.acceptKeyword("type") || !p.acceptKeyword("discrete") {
			p.failUnexpected("one line such as type discrete [ 2 ] { yes, no };")
		}
		p.parseStates(v)
	}
	p.fail(p.addVariable(v))
}

func (p *parser) parseStates(v *Variable) {
	p.expect('[')
	countOffset := p.start
	declaredCount := p.expectWord("the number of states")
	p.expect(']')
	listStart := p.lexer
	for p.expect('{'); p.kind == wordToken; {
		v.States = append(v.States, p.expectWord("a state"))
	}
	if listStart.kind == '{' && (p.kind != '}' || declaredCount != strconv.Itoa(len(v.States))) {
		p.lexer = listStart
		v.States = splitRawStates(p.skipPast("}"))
		for _, state := range v.States {
			v.rawLengths = append(v.rawLengths, len(state))
		}
		slices.SortFunc(v.rawLengths, func(a, b int) int { return b - a })
		v.rawLengths = slices.Compact(v.rawLengths)
	}
	if declaredCount != strconv.Itoa(len(v.States)) {
		p.fail(newError(countOffset, "%s does not list %s states; correct the number, or put a state with commas in quotes", v.Name, declaredCount))
	}
	p.advance()
	p.accept(';')
}

// splitRawStates splits list at the commas outside quotes and brackets. bnlearn and pgmpy write states
// such as (40_90], [1, 2) and very high without quotes.
func splitRawStates(list string) (states []string) {
	start, depth, isQuoted := 0, 0, false
	for i, c := range []byte(list + ",") {
		switch {
		case c == ',' && (depth == 0 && !isQuoted || i == len(list)):
			if state := strings.Trim(strings.TrimSpace(list[start:i]), `"`); state != "" {
				states = append(states, state)
			}
			start = i + 1
		case c == '"':
			isQuoted = !isQuoted
		case isQuoted:
		case c == '(' || c == '[':
			depth++
		case (c == ')' || c == ']') && depth > 0:
			depth--
		}
	}
	return states
}

package pdl

import (
	"slices"
	"strings"

	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// term is a constant or a variable, parsed before it is known whether the clause is a fact or a rule.
type term struct {
	offset   int
	variable bool // if set, value is the variable's name
	value    value.Value
}

// head is one head of a clause. Its arguments are parser.terms[from:to].
type head struct {
	weight   term // NULL if there is none
	goal     syntax.Goal
	from, to int
}

// parseClause parses a fact, a rule, or a choice between weighted heads.
func (p *parser) parseClause() {
	pos := p.Pos()
	p.terms = p.terms[:0]
	first := p.parseHead()
	isBareAtom := first.goal.Aggregation == syntax.None && first.goal.Estimate == nil && !first.weight.variable
	if isBareAtom && !p.Is(":-") && !p.IsKeyword("OR") {
		p.addFact(pos, &first)
		return
	}
	heads := []head{first}
	var choice *syntax.Choice
	for p.acceptKeyword("OR") {
		choice = &syntax.Choice{Pos: pos}
		heads = append(heads, p.parseHead())
	}
	var body syntax.Body
	hasBody := p.accept(":-")
	if hasBody {
		body = p.parseBody()
	}
	for _, h := range heads {
		rule := syntax.Rule{Pos: pos, Head: h.goal, Body: body, Choice: choice}
		rule.Head.Args = p.convertTerms(p.terms[h.from:h.to], hasBody)
		if !h.weight.value.IsNull() {
			rule.Weight = p.convertTerm(h.weight, true)
		} else if choice != nil {
			p.Failf(h.goal.Pos, "each head of a choice needs a probability, as in 0.3 a OR 0.5 b")
		}
		p.program.Rules = append(p.program.Rules, rule)
	}
}

func (p *parser) addFact(pos syntax.Pos, h *head) {
	fact := syntax.Fact{Pos: pos, Predicate: h.goal.Predicate, Prob: 1}
	if h.weight.value.IsNumber() {
		fact.Prob = h.weight.value.Real()
	}
	p.values = p.values[:0]
	for _, t := range p.terms {
		if t.isAnonymous() {
			p.Failf(p.At(t.offset), `a fact cannot hold _; write a constant, or "_" for the text`)
		}
		p.values = append(p.values, t.value)
	}
	fact.Args = p.values
	p.facts.Add(fact)
}

func (p *parser) parseHead() head {
	h := head{from: len(p.terms)}
	if p.Kind == syntax.Number || p.Is("-") {
		h.weight = p.parseProbability()
		p.accept("::")
	} else if p.startsValueVariable() {
		h.weight = p.parseTerm()
		p.nextToken()
	}
	p.parseAtom(&h.goal)
	h.to = len(p.terms)
	return h
}

// parseProbability parses a number or a fraction.
func (p *parser) parseProbability() term {
	t := term{offset: p.Offset}
	t.value = p.parseNumber()
	if p.accept("/") {
		pos, divisor := p.Pos(), p.parseNumber()
		if divisor.Real() < 1 {
			p.Failf(pos, "divide by 1 or more, or write the probability as one number")
		}
		t.value = value.Real(t.value.Real() / divisor.Real())
	}
	return t
}

// startsValueVariable reports whether the next tokens are V::.
func (p *parser) startsValueVariable() bool {
	return p.Kind == syntax.Word && syntax.IsVariable(p.Text) && p.peekToken().Is("::")
}

func (p *parser) parseBody() syntax.Body {
	var body syntax.Body
	for hasMore := true; hasMore; hasMore = p.accept("&") || p.accept(",") {
		if len(body.Goals)+len(body.Tests) == syntax.MaxBody {
			p.Failf(p.Pos(), "over the limit of %d subgoals and tests; split the rule", syntax.MaxBody)
		}
		if p.startsGoal() {
			body.Goals = append(body.Goals, p.parseSubgoal())
		} else {
			body.Tests = append(body.Tests, p.parseTest())
		}
	}
	return body
}

// startsGoal distinguishes p(X) from length(X) > 3 by the token after the parentheses.
func (p *parser) startsGoal() bool {
	if p.Kind != syntax.Word {
		return p.Kind == syntax.QuotedName || p.Is("!")
	}
	lookahead := p.peekToken()
	for depth := 0; lookahead.Kind != syntax.EndOfFile && (depth > 0 || lookahead.Is("(")); lookahead.nextToken() {
		if lookahead.Is("(") {
			depth++
		} else if lookahead.Is(")") {
			depth--
		}
	}
	return lookahead.peekOperator() == "" && !lookahead.Is("=<") && !lookahead.Is(`\=`) && !lookahead.IsKeyword("is")
}

func (p *parser) parseSubgoal() syntax.Goal {
	goal := syntax.Goal{Negated: p.accept("!")}
	if p.startsValueVariable() {
		v := p.parseVariable()
		goal.Value = &v
		p.nextToken()
	}
	from := len(p.terms)
	p.parseAtom(&goal)
	goal.Args = p.convertTerms(p.terms[from:], true)
	if pos := p.Pos(); p.acceptKeyword("DEFAULT") {
		if goal.Value == nil {
			p.Failf(pos, "DEFAULT needs a value variable, as in P::score(X) DEFAULT 0")
		}
		goal.Default = p.parseNumber()
	}
	return goal
}

// parseAtom parses a predicate and its assumptions into goal, and appends its arguments to p.terms.
func (p *parser) parseAtom(goal *syntax.Goal) {
	goal.Pos = p.Pos()
	goal.Predicate = p.parsePredicateName()
	if p.Kind == syntax.Word && !p.IsKeyword("OR") && !p.IsKeyword("DEFAULT") && errorHints[p.Text] == "" && (isAssumption(p.Text) || !p.startsLine()) {
		if strings.EqualFold(goal.Predicate, "not") && !isAssumption(strings.ToUpper(p.Text)) {
			p.Failf(goal.Pos, "%s", errorHints[`\+`])
		}
		goal.Aggregation = p.parseAssumption("an aggregation", aggregations)
	}
	p.parseList(func() {
		p.terms = append(p.terms, p.parseTerm())
		if p.Is("(") || !p.Is(",") && !p.Is(")") && p.peekOperator() != "" {
			p.Failf(p.Pos(), "an argument is one variable or constant; quote text, or compute it in the body as V = expr")
		}
	})
	if p.Is("|") {
		goal.Estimate = p.parseEstimate()
	}
}

func (p *parser) parseEstimate() *syntax.Estimate {
	estimate := &syntax.Estimate{Pos: p.Pos(), Assumption: syntax.Disjoint}
	p.nextToken()
	if p.Kind == syntax.Word {
		estimate.Assumption = p.parseAssumption("an estimation", estimations)
	}
	if !p.Is("(") {
		p.failExpected("a key in brackets, such as (Class) or ()")
	}
	p.parseList(func() { estimate.Key = append(estimate.Key, p.parseVariable()) })
	return estimate
}

var (
	aggregations = strings.Fields("SUM DISJOINT INDEPENDENT SUBSUMED PROD EXACT EXPECTED")
	estimations  = strings.Fields("DISJOINT INDEPENDENT SUBSUMED TF DF MAX_IDF SUM_IDF MAX_ITF SUM_ITF RANK SOFTMAX")
)

func isAssumption(name string) bool {
	return slices.Contains(aggregations, name) || slices.Contains(estimations, name)
}

func (p *parser) parseAssumption(role string, allowed []string) syntax.Assumption {
	name := strings.ToUpper(p.Text)
	if !slices.Contains(allowed, name) {
		p.Failf(p.Pos(), "%.40s is not %s assumption; choose from %s", p.Text, role, strings.Join(allowed, ", "))
	}
	p.nextToken()
	return syntax.Assumption(name)
}

func (p *parser) startsLine() bool { return strings.Contains(p.File.Text[p.Last:p.Offset], "\n") }

func (p *parser) parsePredicateName() string {
	name := p.Text
	if !p.IsName() || name == "" {
		p.failExpected("a predicate")
	}
	p.nextToken()
	return name
}

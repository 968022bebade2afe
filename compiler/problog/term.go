package problog

import (
	"fmt"
	"slices"

	"github.com/probrel/probrel/compiler/syntax"
)

// term is a Prolog term. An operator is a name with arguments, and "," and ";" take any number.
type term struct {
	syntax.Token
	args  []term
	depth int
}

func (t term) hasFunctor(functor string, arity int) bool {
	return t.Kind == syntax.Word && t.Text == functor && len(t.args) == arity
}

func (t term) isVariable() bool { return t.Kind == syntax.Word && syntax.IsVariable(t.Text) }

// splitOperands returns the operands if t is an application of operator, and otherwise t itself.
func (t term) splitOperands(operator string) []term {
	if t.hasFunctor(operator, len(t.args)) {
		return t.args
	}
	return []term{t}
}

func (t term) formatSignature() string { return fmt.Sprintf("%s/%d", t.Text, len(t.args)) }

// Priorities, as in Prolog: the higher binds less tightly.
const (
	clausePriority     = 1200
	argumentPriority   = 999
	negationPriority   = 900
	comparisonPriority = 700
	powerPriority      = 200
)

func getPriority(operator string) int {
	switch operator {
	case ":-", "<-", "-->":
		return clausePriority
	case ";", "|":
		return 1100
	case "->", "*->":
		return 1050
	case ",":
		return 1000
	case "::", "~":
		return 950
	case "=", `\=`, "==", `\==`, "=:=", `=\=`, "<", ">", "=<", ">=", "@<", "@>", "@=<", "@>=", "is", "=..", "=@=", "~=":
		return comparisonPriority
	case "+", "-", `/\`, `\/`, "xor":
		return 500
	case "*", "/", "//", "mod", "rem", "div", "<<", ">>":
		return 400
	case "**", "^", ":":
		return powerPriority
	}
	return 0
}

// termParser parses Prolog terms.
type termParser struct {
	lexer
	nestingDepth int
	// arena stores the arguments of one clause, so that parsing a fact does not allocate.
	stack, arena []term
}

// buildTerm pops the stack down to base, and returns those terms as the arguments of functor.
func (r *termParser) buildTerm(functor syntax.Token, base int) term {
	start := len(r.arena)
	r.arena, r.stack = append(r.arena, r.stack[base:]...), r.stack[:base]
	t := term{Token: functor, args: slices.Clip(r.arena[start:])}
	for i := range t.args {
		t.depth = max(t.depth, t.args[i].depth+1)
	}
	r.checkDepth(functor.Offset, t.depth)
	return t
}

func (r *termParser) checkDepth(offset, depth int) {
	if depth > syntax.MaxDepth {
		r.fail(offset, "over the limit of %d levels in a term; split the clause", syntax.MaxDepth)
	}
}

func (r *termParser) pushTerm(maxPriority int) {
	t := r.parseTerm(maxPriority)
	r.stack = append(r.stack, t)
}

// parseTerm parses a term whose operators have at most maxPriority.
func (r *termParser) parseTerm(maxPriority int) term {
	r.nestingDepth++
	r.checkDepth(r.Offset, r.nestingDepth)
	left := r.parsePrimary()
	for r.Kind == syntax.Symbol || r.Kind == syntax.Word {
		operator, operatorPriority, base := r.Token, getPriority(r.Text), len(r.stack)
		if operatorPriority == 0 || operatorPriority > maxPriority {
			break
		}
		r.stack = append(r.stack, left)
		for hasMore := true; hasMore; hasMore = r.Is(operator.Text) && (r.Text == "," || r.Text == ";") {
			r.nextToken()
			r.pushTerm(max(operatorPriority-1, powerPriority))
		}
		operator.Kind = syntax.Word
		left = r.buildTerm(operator, base)
	}
	r.nestingDepth--
	return left
}

func (r *termParser) parsePrimary() term {
	first, base := r.Token, len(r.stack)
	r.nextToken()
	switch {
	case first.Is("("):
		inner := r.parseTerm(clausePriority)
		r.expect(")")
		return inner
	case first.Is("-") && r.Kind == syntax.Number && r.Offset == r.Last && !r.precedesPower():
		first.Kind, first.Text = syntax.Number, r.File.Text[first.Offset:r.End]
		r.nextToken()
	case first.Is("-") || first.Is("+"):
		r.pushTerm(powerPriority)
		first.Kind = syntax.Word
	case first.Is(`\+`) || first.Kind == syntax.Word && first.Text == "not" && (r.Kind != syntax.Symbol || r.Is("(")):
		r.pushTerm(negationPriority)
		first.Kind, first.Text = syntax.Word, `\+`
	case first.IsName() && r.Is("(") && !(term{Token: first}).isVariable():
		r.parseArguments()
	case first.Kind == syntax.Symbol || first.Kind == syntax.EndOfFile:
		r.failUnexpected(first)
	}
	if len(r.stack) == base {
		return term{Token: first}
	}
	return r.buildTerm(first, base)
}

// precedesPower reports whether ** or ^ follows the current token. Both bind more tightly than a minus sign.
func (r *termParser) precedesPower() bool {
	lookahead := r.lexer
	lookahead.nextToken()
	return lookahead.Is("**") || lookahead.Is("^")
}

func (r *termParser) parseArguments() {
	for n := 0; n == 0 || r.Is(","); n++ {
		if n == syntax.MaxArguments {
			r.fail(r.Offset, "over the limit of %d arguments; split this into several predicates", syntax.MaxArguments)
		}
		r.nextToken()
		if n > 0 || !r.Is(")") {
			r.pushTerm(argumentPriority)
		}
	}
	r.expect(")")
}

func (r *termParser) expect(text string) {
	if !r.Is(text) {
		r.fail(r.Last, "expected %q here", text)
	}
	r.nextToken()
}

// unsupportedSymbols maps the first symbol of an unsupported construct to its name and a workaround.
var unsupportedSymbols = map[string][2]string{
	"[":  {"lists", "write a fact for each element"},
	"{":  {"braces", "use round brackets"},
	"!":  {"cut (!)", `make the clauses exclude each other with \+`},
	":-": {"directives (:- ...)", "remove the line"},
	"?-": {"directives (?- ...)", "write query(...)"},
	"?":  {"decisions (?::)", "give the fact a probability"},
}

func (r *termParser) failUnexpected(t syntax.Token) {
	if construct, ok := unsupportedSymbols[t.Text]; ok {
		r.failUnsupported(t.Offset, construct[0], construct[1])
	} else if t.Kind == syntax.EndOfFile {
		r.fail(t.Offset, "the program ends in the middle of a clause")
	} else {
		r.fail(t.Offset, "expected a term, not %q", t.Text)
	}
}

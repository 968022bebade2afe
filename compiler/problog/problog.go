// Package problog reads the function-free part of ProbLog. Anything else is an error that names it.
package problog

import (
	"slices"

	"github.com/probrel/probrel/compiler/demand"
	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/sqlite/value"
)

type translator struct {
	termParser
	orderAnalysis
	program syntax.Program
	facts   syntax.FactList
	values  []value.Value // scratch space for a fact

	// State of the current clause.
	anonymousCount int    // the anonymous variables seen
	budget         int    // the goals and operations that it may still expand to
	headName       string // the predicate of its first head

	helperCount   int
	ruleQueries   []ruleQuery
	negatedHeads  []syntax.Goal   // the first negated head of each predicate
	quotedStrings map[string]bool // the constants in double quotes
}

// Parse translates a program, and stops at its first error.
func Parse(file *syntax.File) (*syntax.Program, error) {
	first := lexer{syntax.NewScanner(file)}
	t := &translator{lexer: first, quotedStrings: map[string]bool{}, isOrderSensitive: map[int]bool{}, unboundArguments: map[parameter][]unboundUse{}}
	for t.nextToken(); t.Kind != syntax.EndOfFile; {
		t.arena = t.arena[:0]
		pos := t.At(t.Offset)
		clause := t.parseTerm(clausePriority)
		t.expect(".")
		if t.Err == nil {
			t.translateClause(pos, clause)
		}
	}
	t.program.Facts = t.facts.Facts
	t.checkTexts(first)
	t.expandNegatedHeads()
	t.expandQueries()
	inputs := t.expandBuiltIns()
	if t.Err != nil {
		return nil, t.Err
	}
	demand.Infer(&t.program)
	for _, declaration := range t.program.Demands {
		for i, isInput := range declaration.IsInput {
			if isInput {
				inputs = append(inputs, parameter{predicate{declaration.Predicate, len(declaration.IsInput)}, i})
			}
		}
	}
	t.checkGoalOrder(inputs)
	t.separateArities()
	if t.Err != nil {
		return nil, t.Err
	}
	return &t.program, nil
}

func (t *translator) translateClause(pos syntax.Pos, head term) {
	t.anonymousCount, t.budget, t.heads = 0, maxExpansion, nil
	body := term{Kind: syntax.Word, Text: "true"}
	if head.hasFunctor(":-", 2) || head.hasFunctor("<-", 2) {
		head, body = head.args[0], head.args[1]
	}
	switch {
	case head.hasFunctor("query", 1):
		t.translateQuery(pos, head.args[0], body)
	case head.hasFunctor("evidence", 1) || head.hasFunctor("evidence", 2):
		t.translateEvidence(pos, head, body)
	case body.hasFunctor("true", 0) && !head.hasFunctor(";", len(head.args)) && t.addFact(pos, head):
	default:
		t.translateRules(pos, head, body)
	}
}

// addFact adds head as a fact, and reports false if it has a variable or its probability is not constant.
func (t *translator) addFact(pos syntax.Pos, head term) bool {
	prob := 1.0
	if head.hasFunctor("::", 2) {
		var constant bool
		prob, constant = t.foldConstant(head.args[0])
		if !constant {
			return false
		}
		head = head.args[1]
	}
	if head.hasFunctor(`\+`, 1) || slices.ContainsFunc(head.args, term.isVariable) {
		return false
	}
	t.checkHead(head)
	t.values = t.values[:0]
	for _, arg := range head.args {
		t.values = append(t.values, t.translateConstant(arg))
	}
	t.facts.Add(syntax.Fact{Pos: pos, Predicate: head.Text, Args: t.values, Prob: prob})
	return true
}

func (t *translator) checkHead(head term) {
	if head.hasFunctor("query", 1) || head.hasFunctor("evidence", 1) || head.hasFunctor("evidence", 2) {
		t.failUnsupported(head.Offset, "uncertain "+head.formatSignature(), "remove the probability")
	}
	t.checkAtom(head)
}

func (t *translator) checkAtom(atom term) {
	switch {
	case atom.isVariable():
		t.failUnsupported(atom.Offset, "variables as goals", "name the predicate")
	case !atom.IsName() || atom.Text == "":
		t.fail(atom.Offset, "expected a predicate, not %q", atom.Text)
	case atom.Kind == syntax.Word && len(atom.args) > 0 && (getPriority(atom.Text) > 0 && len(atom.args) > 1 || syntax.ScanWord(atom.Text) == 0):
		t.failUnsupported(atom.Offset, "operator "+atom.Text+" at this position", "rewrite the clause with , ; and \\+ in its body")
	}
}

func (t *translator) translateGoal(atom term) syntax.Goal {
	t.checkAtom(atom)
	goal := syntax.Goal{Pos: t.At(atom.Offset), Predicate: atom.Text}
	for _, arg := range atom.args {
		goal.Args = append(goal.Args, t.translateArgument(arg))
	}
	return goal
}

// translateRules adds a clause or an annotated disjunction.
func (t *translator) translateRules(pos syntax.Pos, heads, body term) {
	var (
		rules    []syntax.Rule
		choice   *syntax.Choice
		weights  []syntax.Expr // equations that compute them
		exported []syntax.Expr
	)
	if len(heads.splitOperands(";")) > 1 {
		choice = &syntax.Choice{Pos: pos}
	}
	for _, head := range heads.splitOperands(";") {
		rule := syntax.Rule{Pos: pos, Choice: choice}
		if head.hasFunctor("::", 2) {
			rule.Weight, head = t.translateWeight(head.args[0], &weights), head.args[1]
		} else if choice != nil {
			t.fail(head.Offset, "each head of an annotated disjunction needs a probability, as in 0.3::a; 0.5::b")
		}
		rule.Head = t.translateHead(head)
		rules, exported = append(rules, rule), append(exported, rule.Head.Args...)
		t.heads = append(t.heads, rule.Head)
	}
	t.headName = rules[0].Head.Predicate
	bodies := t.translateBodies(body, newNameSet(syntax.ListVars(exported...)))
	if rules[0].Weight != nil && len(bodies) > 1 {
		bodies = []syntax.Body{t.mergeAlternatives(pos, bodies)}
	}
	if len(bodies) == 0 { // the head is defined, but never true
		bodies = []syntax.Body{syntax.NewConstantBody(pos, false)}
	}
	for _, body := range bodies {
		body.Tests = append(body.Tests, weights...)
		if body.IsEmpty() && len(syntax.ListVars(exported...)) > 0 { // without a body, its variables would print as constants
			body = syntax.NewConstantBody(pos, true)
		}
		for _, rule := range rules {
			rule.Body = body
			t.addRule(rule)
		}
	}
}

func (t *translator) addRule(rule syntax.Rule) {
	if rule.Body.IsEmpty() && rule.Choice == nil { // it would print as a fact
		rule.Body = syntax.NewConstantBody(rule.Pos, true)
	}
	t.checkLength(rule.Pos, rule.Body)
	t.program.Rules = append(t.program.Rules, rule)
}

func (t *translator) checkLength(pos syntax.Pos, body syntax.Body) {
	if len(body.Goals)+len(body.Tests) > syntax.MaxBody {
		t.fail(pos.Offset, "over the limit of %d goals; split the clause", syntax.MaxBody)
	}
}

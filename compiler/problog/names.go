package problog

import (
	"fmt"

	"github.com/probrel/probrel/compiler/syntax"
)

// checkTexts rejects a program that uses both the string "a" and the atom a, which differ in ProbLog but not in
// PDatalog.
func (t *translator) checkTexts(l lexer) {
	if len(t.quotedStrings) == 0 {
		return
	}
	for l.nextToken(); l.Kind != syntax.EndOfFile; {
		atom := l.Token
		l.nextToken()
		if atom.IsName() && !(term{Token: atom}).isVariable() && t.quotedStrings[atom.Text] && !l.Is("(") {
			t.failUnsupported(atom.Offset, fmt.Sprintf("difference between the atom %s and the string %[1]q", atom.Text), "use one spelling")
		}
	}
}

type predicate struct {
	name  string
	arity int
}

// separateArities renames p/2 if there is also a p/1, since a view has one set of columns.
// A queried predicate keeps its name.
func (t *translator) separateArities() {
	primaryArity, isDefined := map[string]int{}, t.findDefinedPredicates()
	rename := func(name *string, arity int) {
		if first, seen := primaryArity[*name]; !seen {
			primaryArity[*name] = arity
		} else if first != arity {
			*name = fmt.Sprintf("%s/%d", *name, arity)
		}
	}
	for _, query := range t.program.Queries {
		goal := &query.Body.Goals[0]
		rename(&goal.Predicate, len(goal.Args))
	}
	var previous predicate
	renamed := ""
	for i := range t.program.Facts {
		fact := &t.program.Facts[i]
		if current := (predicate{fact.Predicate, len(fact.Args)}); current != previous {
			previous, renamed = current, current.name
			rename(&renamed, current.arity)
		}
		fact.Predicate = renamed
	}
	for i := range t.program.Rules {
		head := &t.program.Rules[i].Head
		rename(&head.Predicate, len(head.Args))
	}
	for i := range t.program.Demands {
		rename(&t.program.Demands[i].Predicate, len(t.program.Demands[i].IsInput))
	}
	renameGoal := func(goal *syntax.Goal) {
		if isDefined[predicate{goal.Predicate, len(goal.Args)}] { // any other is a table
			rename(&goal.Predicate, len(goal.Args))
		}
	}
	for _, body := range t.listBodies() {
		for i := range body.Goals {
			renameGoal(&body.Goals[i])
		}
	}
	for i := range t.program.Observations {
		renameGoal(&t.program.Observations[i].Goal)
	}
}

func (t *translator) findDefinedPredicates() map[predicate]bool {
	isDefined := map[predicate]bool{}
	var previous predicate
	for i := range t.program.Facts {
		if current := (predicate{t.program.Facts[i].Predicate, len(t.program.Facts[i].Args)}); current != previous {
			previous, isDefined[current] = current, true
		}
	}
	for _, rule := range t.program.Rules {
		isDefined[predicate{rule.Head.Predicate, len(rule.Head.Args)}] = true
	}
	return isDefined
}

// listBodies returns the bodies of the rules, the observations and the queries.
func (t *translator) listBodies() []*syntax.Body {
	var bodies []*syntax.Body
	for i := range t.program.Rules {
		bodies = append(bodies, &t.program.Rules[i].Body)
	}
	for i := range t.program.Observations {
		bodies = append(bodies, &t.program.Observations[i].Body)
	}
	for i := range t.program.Queries {
		bodies = append(bodies, &t.program.Queries[i].Selector)
	}
	return bodies
}

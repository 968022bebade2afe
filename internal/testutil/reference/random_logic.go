package reference

import (
	"fmt"
	"slices"
	"strings"

	"github.com/probrel/probrel/compiler/syntax"
)

// GenerateLogicalProgram returns a random program of logical rules with no recursion: safe and unsafe, with negation and disjoint blocks.
func GenerateLogicalProgram(seed int) *Case {
	return generateCase("logical", seed, func(g *generator) {
		g.addLogicalBases()
		for range 1 + g.IntN(3) {
			g.addLogicalPredicate()
		}
	})
}

// GenerateRecursiveProgram returns a random program with recursion, negation, choices and evidence.
func GenerateRecursiveProgram(seed int) *Case {
	return generateCase("recursive", seed, func(g *generator) {
		g.addLogicalBases()
		if g.drawOneIn(3) {
			g.addChoice()
		}
		g.addCycle()
		if g.drawOneIn(2) {
			g.addLogicalPredicate()
		}
		observable := slices.Clone(g.predicates)
		if g.drawOneIn(3) {
			g.addAggregate(g.newPredicate(g.IntN(2)))
		}
		for range g.IntN(3) {
			g.addObservation(drawFrom(g, observable...))
		}
	})
}

func (g *generator) addLogicalBases() {
	g.addBasePredicate(2, 3)
	g.addBasePredicate(1, 2)
	g.addBasePredicate(g.IntN(3), 2)
	if source := g.predicates[0]; g.drawOneIn(3) {
		p := g.newPredicate(2)
		g.predicates = append(g.predicates, p)
		g.writeLine(drawFrom(g, "%s SUM(X, Y) :- %s(X, Y) | (X);", "%s(Y, X) | (X) :- %s(X, Y);", "%s(X, Y) | TF() :- %s(X, Y);",
			"%s(X, Y) :- %s(X, Y) | (Y);", "%s SUM(X, Y) | (Y) :- %s(X, Y);"), p.name, source.name)
	}
}

func (g *generator) addLogicalPredicate() {
	p := g.newPredicate(g.IntN(3))
	for range 1 + g.IntN(3)/2 {
		g.addRule(p, "", g.drawPredicates(1+g.IntN(3)))
	}
	g.predicates = append(g.predicates, p)
}

func (g *generator) drawPredicates(n int) []predicateInfo {
	var selected []predicateInfo
	for range n {
		selected = append(selected, drawFrom(g, g.predicates...))
	}
	return selected
}

func (g *generator) addCycle() {
	members := []predicateInfo{g.newPredicate(1 + g.IntN(2))}
	if g.drawOneIn(3) {
		members = append(members, predicateInfo{name: members[0].name + "b", arity: 1 + g.IntN(2)})
	}
	g.addRule(members[0], "", g.drawPredicates(1))
	for i, p := range members {
		g.addRule(p, "", []predicateInfo{members[len(members)-1-i], drawFrom(g, g.predicates[0], g.predicates[0], drawFrom(g, g.predicates...), p)})
	}
	g.predicates = append(g.predicates, members...)
}

func (g *generator) addChoice() {
	body, bound := g.drawBody(g.drawPredicates(1))
	p := g.newPredicate(1)
	g.predicates = append(g.predicates, p)
	other := drawFrom(g, p, g.newPredicate(g.IntN(2)))
	g.writeLine("0.25 %s OR %v %s :- %s;", formatAtomText(p.name, g.drawTerms(1, bound)), drawFrom(g, 0.5, 0.75), formatAtomText(other.name, g.drawTerms(other.arity, bound)), body)
	if other != p {
		g.predicates = append(g.predicates, other)
	}
}

func (g *generator) addObservation(p predicateInfo) {
	sign := drawFrom(g, "", "!")
	if p.arity == 0 || !g.drawOneIn(3) {
		g.writeLine("observe %s%s;", sign, formatAtomText(p.name, g.drawTerms(p.arity, nil)))
		return
	}
	g.writeLine("seen_%s(%s); observe %s%s :- seen_%[1]s(X);", p.name, g.drawConstant(), sign, formatAtomText(p.name, g.drawTerms(p.arity, []string{"X"})))
}

func (g *generator) addRule(p predicateInfo, assumption string, positive []predicateInfo) {
	body, bound := g.drawBody(positive)
	if g.drawOneIn(6) {
		fmt.Fprint(&g.text, g.drawProbability(), " ")
	}
	g.writeLine("%s :- %s;", formatAtomText(p.name+assumption, g.drawTerms(p.arity, bound)), body)
}

// drawBody joins the predicates in positive, sometimes with a test and a negation. It also returns the bound variables.
func (g *generator) drawBody(positive []predicateInfo) (string, []string) {
	var items, bound []string
	for _, p := range positive {
		args := g.drawTerms(p.arity, []string{"X", "Y", "Z"})
		for i, arg := range args {
			if g.drawOneIn(10) {
				args[i] = "_"
			} else if strings.Contains("XYZ", arg) && !slices.Contains(bound, arg) {
				bound = append(bound, arg)
			}
		}
		items = append(items, formatAtomText(p.name, args))
	}
	if g.drawOneIn(6) && len(bound) > 0 {
		terms, operator := g.drawTerms(2, bound), drawFrom(g, " < ", " != ", " >= ", " = ")
		if g.domain.isMixed && syntax.IsOrderOperator(strings.TrimSpace(operator)) {
			terms = []string{formatAtomText("compare", terms), "0"}
		}
		items = append(items, strings.Join(terms, operator))
	}
	if len(bound) > 0 {
		items = append(items, g.drawTypeTest(drawFrom(g, bound...))...)
	}
	if p := drawFrom(g, g.predicates...); g.drawOneIn(4) && !p.score {
		items = append(items, "!"+formatAtomText(p.name, g.drawTerms(p.arity, append([]string{"_"}, bound...))))
	}
	g.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return strings.Join(items, " & "), bound
}

// drawTerms draws n terms: mostly distinct variables from vars, and sometimes a constant or a repeated variable.
func (g *generator) drawTerms(n int, vars []string) []string {
	terms := make([]string, n)
	order := g.Perm(len(vars))
	for i := range terms {
		switch {
		case len(vars) == 0 || g.drawOneIn(10):
			terms[i] = g.drawConstant()
		case i >= len(vars) || g.drawOneIn(8):
			terms[i] = drawFrom(g, vars...)
		default:
			terms[i] = vars[order[i]]
		}
	}
	return terms
}

// drawTypeTest sometimes returns the domain's type test of variable.
func (g *generator) drawTypeTest(variable string) []string {
	if g.domain.typeTest == "" || g.drawOneIn(2) {
		return nil
	}
	return []string{fmt.Sprintf(g.domain.typeTest, variable)}
}

package reference

import (
	"slices"
	"strings"
)

// GenerateChainProgram returns a random program of assumptions, many of its rules in the shapes of matrix operations.
func GenerateChainProgram(seed int) *Case {
	return generateCase("chain", seed, func(g *generator) {
		g.addBasePredicate(2, 5)
		g.addBasePredicate(2, 4)
		g.addBasePredicate(1, 3)
		for range 2 + g.IntN(4) {
			drawFrom(g, g.addProduct, g.addProduct, g.addProduct, g.addEstimate, g.addEstimate, g.addComputation, g.addRank, g.addUnion, g.addDefaultRule, g.addIteration, func() { g.addAggregate(g.newPredicate(g.IntN(3))) })()
		}
	})
}

// drawRecentPredicate favours the predicates defined last, so that chains grow long.
func (g *generator) drawRecentPredicate(arity int, allowBag bool) predicateInfo {
	candidates := slices.DeleteFunc(slices.Clone(g.predicates), func(p predicateInfo) bool { return p.arity != arity || p.bag && !allowBag })
	return candidates[max(g.IntN(len(candidates)), g.IntN(len(candidates)))]
}

func (g *generator) drawMatrixGoal(p predicateInfo, row, column string) string {
	if g.drawOneIn(2) {
		row, column = column, row
	}
	return formatAtomText(p.name, []string{row, column})
}

// drawAggregation draws the aggregation of p, and records whether p may then have scores.
func (g *generator) drawAggregation(p *predicateInfo, inputs ...predicateInfo) string {
	p.score = slices.ContainsFunc(inputs, func(in predicateInfo) bool { return in.score })
	assumption := drawFrom(g, " SUM", " SUM", " SUM", " PROD", " PROD", " SUBSUMED", " INDEPENDENT")
	if p.score && assumption == " INDEPENDENT" || assumption == " SUM" {
		p.score, assumption = true, " SUM"
	}
	return assumption
}

func (g *generator) addAggregate(p predicateInfo) {
	first, second := g.drawPredicates(1+g.IntN(2)), g.drawPredicates(1)
	assumption := g.drawAggregation(&p, append(second, first...)...)
	g.addRule(p, assumption, first)
	if g.drawOneIn(3) {
		g.addRule(p, assumption, second)
	}
	g.predicates = append(g.predicates, p)
}

// addProduct multiplies two matrices, and perhaps adds a vector to each row, as a classifier adds its prior.
func (g *generator) addProduct() {
	p := g.newPredicate(2)
	a, b, u, v := g.drawRecentPredicate(2, true), g.drawRecentPredicate(2, true), g.drawRecentPredicate(1, false), g.drawRecentPredicate(1, true)
	head := p.name + g.drawAggregation(&p, a, b, u, v) + "(D, C)"
	left := g.drawMatrixGoal(a, "T", "D")
	if g.drawOneIn(4) {
		left += drawFrom(g, " | (D)", " | (T)", " | SUBSUMED(D)", " | TF(D)")
	}
	g.writeLine("%s :- %s & %s%s;", head, left, g.drawMatrixGoal(b, "T", "C"), drawFrom(g, "", "", "", " & "+v.name+"(T)"))
	if g.drawOneIn(2) {
		g.writeLine("%s :- %s%s(D) & %s(C);", head, drawFrom(g, "", "_::"), u.name, v.name)
	}
	g.predicates = append(g.predicates, p)
}

// addUnion adds a predicate without an assumption, so that its readers see every derivation, as in smoothing.
func (g *generator) addUnion() {
	p := g.newPredicate(2)
	a, b, u, v := g.drawRecentPredicate(2, true), g.drawRecentPredicate(2, true), g.drawRecentPredicate(1, true), g.drawRecentPredicate(1, true)
	p.score = a.score || b.score || u.score || v.score
	p.bag = true
	g.writeLine("%s(T, C) :- %s & %s;", p.name, g.drawMatrixGoal(a, "T", "D"), g.drawMatrixGoal(b, "D", "C"))
	g.writeLine("%s%s(T, C) :- %s(T) & %s(C);", drawFrom(g, "", "0.5 "), p.name, u.name, v.name)
	g.predicates = append(g.predicates, p)
}

func (g *generator) addEstimate() {
	p, source := g.newPredicate(1+g.IntN(2)), g.drawRecentPredicate(2, true)
	args := []string{"X", "Y"}[:p.arity]
	assumption := drawFrom(g, "", "", "", "SOFTMAX", "SOFTMAX", "SUBSUMED", "INDEPENDENT", "TF", "DF", "MAX_IDF", "SUM_IDF", "MAX_ITF", "SUM_ITF")
	if source.score && assumption == "INDEPENDENT" {
		assumption = ""
	}
	estimate := " | " + assumption + "(" + drawFrom(g, "", args[p.arity-1], args[p.arity-1]) + ")"
	head := p.name
	if g.drawOneIn(2) {
		head += g.drawAggregation(&p)
	}
	if body := g.drawMatrixGoal(source, "X", "Y"); g.drawOneIn(2) {
		g.writeLine("%s%s :- %s;", formatAtomText(head, args), estimate, body)
	} else {
		g.writeLine("%s :- %s%s;", formatAtomText(head, args), body, estimate)
	}
	g.predicates = append(g.predicates, p)
}

func (g *generator) addComputation() {
	p, a, v := g.newPredicate(2), g.drawRecentPredicate(2, false), g.drawRecentPredicate(1, false)
	p.score = true
	formula := drawFrom(g, "P / (P + Q)", "ln(1 + P) * Q", "max(P, Q) + 1", "iif(P > 0.3141, Q, 2)", "P * P / 3")
	formula = strings.Join(append([]string{formula}, g.drawTypeTest("X")...), " & ")
	g.writeLine("W::%s(X, Y) :- P::%s & Q::%s(Y) & W = %s;", p.name, g.drawMatrixGoal(a, "X", "Y"), v.name, formula)
	g.predicates = append(g.predicates, p)
}

func (g *generator) addDefaultRule() {
	p, a, u, v := g.newPredicate(2), g.drawRecentPredicate(2, false), g.drawRecentPredicate(1, true), g.drawRecentPredicate(1, true)
	p.score = true
	g.writeLine("W::%s SUM(X, Y) :- P::%s DEFAULT %s & %s(X) & %s(Y) & W = 1 / (1 + exp(-P));",
		p.name, g.drawMatrixGoal(a, "X", "Y"), drawFrom(g, "0", "0", "-1.5"), u.name, v.name)
	g.predicates = append(g.predicates, p)
}

func (g *generator) addIteration() {
	p, initial, step := g.newPredicate(2), g.drawRecentPredicate(2, true), g.drawRecentPredicate(2, true)
	p.score = true
	g.writeLine("iterate %s %d TIMES FROM %s;", p.name, 1+g.IntN(3), initial.name)
	g.writeLine("%s SUM(X, C) :- %s & %[1]s(Y, C)%[3]s;", p.name, g.drawMatrixGoal(step, "X", "Y"), drawFrom(g, "", " | (C)"))
	g.writeLine("0.5 %s SUM(X, C) :- %s(X, C);", p.name, initial.name)
	g.predicates = append(g.predicates, p)
}

// addRank ranks maxima of stored rows, whose ties are exact.
func (g *generator) addRank() {
	p := g.newPredicate(2)
	p.score = true
	g.writeLine("%s(X, Y) | RANK(%s) :- %s SUBSUMED(X, Y);", p.name, drawFrom(g, "", "X", "Y"), g.predicates[g.IntN(2)].name)
	g.predicates = append(g.predicates, p)
}

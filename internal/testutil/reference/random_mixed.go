package reference

import (
	"fmt"
	"strings"
)

// GenerateMixedProgram returns a random program that combines the rarer forms: assumptions on subgoals, estimates over joins and
// several rules, values read and set in logical rules, and queries with constants, repeats and conjunctions.
func GenerateMixedProgram(seed int) *Case {
	return generateCase("mixed forms", seed, func(g *generator) {
		g.addLogicalBases()
		for range 1 + g.IntN(3) {
			drawFrom(g, g.addLogicalPredicate, g.addSubgoalAssumption, g.addSubgoalAssumption, g.addHeadEstimate, g.addComputedWeight, g.addCycle, g.addChoice)()
		}
		probabilities := append([]predicateInfo(nil), g.predicates...)
		if g.drawOneIn(2) {
			g.addAggregate(g.newPredicate(g.IntN(3)))
		}
		for _, p := range g.predicates {
			g.writeLine("?- %s;", formatAtomText(p.name, g.drawTerms(p.arity, drawFrom(g, nil, []string{"X"}, []string{"X", g.drawConstant()}, []string{"X", "Y"}))))
		}
		g.predicates = probabilities
		body, _ := g.drawBody(g.drawPredicates(2))
		g.writeLine("?- %s;", body)
		if g.drawOneIn(4) {
			g.addObservation(g.predicates[g.IntN(3)])
		}
		g.predicates = nil // all predicates already have a query
	})
}

// addSubgoalAssumption adds a rule with an assumption on a subgoal, which may be negated.
func (g *generator) addSubgoalAssumption() {
	p, other, source := g.newPredicate(g.IntN(3)), g.drawRecentPredicate(1, false), g.drawRecentPredicate(2, false)
	goal := formatAtomText(source.name+drawFrom(g, " EXACT", " INDEPENDENT", " SUBSUMED", " PROD"), g.drawTerms(2, []string{"X", "_"}))
	if g.drawOneIn(2) {
		goal = g.drawMatrixGoal(source, "X", drawFrom(g, "Y", "_")) + " | " + g.drawEstimation() + drawFrom(g, "()", "(X)")
	}
	sign := drawFrom(g, "", "", "", "_::")
	if g.drawOneIn(4) && !strings.Contains(goal, "Y") {
		sign = "!"
	}
	head := formatAtomText(p.name+drawFrom(g, "", "", " EXACT", " INDEPENDENT"), g.drawTerms(p.arity, []string{"X"}))
	g.writeLine("%s :- %s(X) & %s%s;", head, other.name, sign, goal)
	g.predicates = append(g.predicates, p)
}

func (g *generator) drawEstimation() string {
	return drawFrom(g, "", "", "TF", "SUBSUMED", "INDEPENDENT", "DF", "MAX_IDF", "SUM_ITF")
}

// addHeadEstimate adds one or two rules with the same estimate on their heads.
func (g *generator) addHeadEstimate() {
	p := g.newPredicate(2)
	head := fmt.Sprintf("%s%s(X, Y) | %s%s", p.name, drawFrom(g, "", "", " EXACT", " SUBSUMED"), g.drawEstimation(), drawFrom(g, "()", "(X)", "(Y, X)"))
	for range 1 + g.IntN(2) {
		g.writeLine("%s%s :- %s & %s;", drawFrom(g, "", "0.5 "), head, g.drawMatrixGoal(g.drawRecentPredicate(2, false), "X", "Z"), g.drawMatrixGoal(g.drawRecentPredicate(2, false), "Z", "Y"))
	}
	g.predicates = append(g.predicates, p)
}

// addComputedWeight adds a rule that computes its probability, and sometimes an argument, from a stored value.
func (g *generator) addComputedWeight() {
	p := g.newPredicate(2)
	g.writeLine("W::%s(X, V) :- P::%s(X) & %s & W = %s & V = %s;", p.name, g.predicates[1].name, g.drawMatrixGoal(g.drawRecentPredicate(2, false), "X", "Y"),
		drawFrom(g, "P / 2", "1 - P", "P"), drawFrom(g, "Y", "iif(compare(X, Y) > 0, X, Y)", g.drawConstant()))
	g.predicates = append(g.predicates, p)
}

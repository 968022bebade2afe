package reference

import (
	"fmt"

	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// GenerateSplitProgram returns a random logical program with KEY and EXPECTED. The two parts of its text, before and after
// SplitOffset, have the same answers when they are installed as two programs. Either part may have evidence.
func GenerateSplitProgram(seed int) *Case {
	var splitOffset int
	c := generateCase("split", seed, func(g *generator) {
		g.addLogicalBases()
		g.addKeyedTable()
		addRules := func() {
			for range 1 + g.IntN(2) {
				drawFrom(g, g.addLogicalPredicate, g.addLogicalPredicate, g.addLogicalPredicate, g.addCycle, g.addChoice)()
			}
			if g.drawOneIn(5) {
				g.addObservation(drawFrom(g, g.predicates...))
			}
		}
		addRules()
		splitOffset = g.text.Len()
		addRules()
		g.addExpectation()
	})
	c.SplitOffset = splitOffset
	return c
}

// addKeyedTable adds a table whose rows total at most 1, and a predicate that may omit the key.
func (g *generator) addKeyedTable() {
	t := &Table{Name: "keyed", Columns: []check.Column{{Name: "x"}, {Name: "y"}, {Name: "w", Affinity: check.NumberAffinity}}}
	for range 4 {
		t.Rows = append(t.Rows, []value.Value{drawFrom(g, g.domain.values[:2]...), drawFrom(g, g.domain.values...), value.Real(drawFrom(g, 0.25, 0.25, 0.1, 0))})
	}
	g.tables = append(g.tables, t)
	p := predicateInfo{name: fmt.Sprint("b", len(g.predicates)), arity: 1 + g.IntN(2)}
	g.writeLine("use %s FROM keyed PROB w KEY (%s);", formatAtomText(p.name, []string{"y", "x"}[:p.arity]), drawFrom(g, "x", "x", "", "x, y"))
	g.predicates = append(g.predicates, p, p)
}

func (g *generator) addExpectation() {
	p := g.newPredicate(g.IntN(2))
	p.score = true
	for range 1 + g.IntN(2) {
		g.addRule(p, " EXPECTED", g.drawPredicates(1+g.IntN(2)))
	}
	g.predicates = append(g.predicates, p)
}

package reference

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/compiler/pdl"
	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// predicateInfo describes a predicate that a random rule may read.
type predicateInfo struct {
	name  string
	arity int
	score bool // its values may exceed 1
	bag   bool // it aggregates scores, so only an assumption may read it
}

// domain is the set of constants of one random program.
type domain struct {
	values []value.Value
	// affinity is a column type that stores all the values unchanged.
	affinity check.Affinity
	// isMixed is set if some values are text and others are numbers, which < does not order.
	isMixed bool
	// typeTest, if set, is true for every value. It detects an engine that replaces 2.0 by the equal key 2.
	typeTest string
}

var domains = []domain{
	{values: []value.Value{value.Int(1), value.Int(2), value.Int(3)}, affinity: check.NumberAffinity},
	{values: []value.Value{value.Text("a"), value.Text("A"), value.Text("it's")}, affinity: check.TextAffinity},
	{values: []value.Value{value.Real(2), value.Real(2.5), value.Real(3)}, typeTest: `typeof(%s) = "real"`},
	{values: []value.Value{value.Int(1), value.Text("1"), value.Real(1.5)}, isMixed: true},
}

type generator struct {
	*rand.Rand
	domain     domain
	predicates []predicateInfo
	tables     Database
	text       strings.Builder
}

// generateCase draws programs until one has answers. A compile error is a bug in the generator, and panics.
func generateCase(family string, seed int, write func(*generator)) *Case {
	random := rand.New(rand.NewPCG(uint64(seed), uint64(len(family))))
	for {
		g := &generator{Rand: random, domain: domains[random.IntN(len(domains))]}
		write(g)
		for _, p := range g.predicates {
			if !p.bag && p.name[0] == 'p' {
				g.writeLine("?- %s;", formatAtomText(p.name, []string{"A", "B", "C"}[:p.arity]))
			}
		}
		c := &Case{Name: fmt.Sprintf("%s-%d.pdl", family, seed), Text: g.text.String(), Tables: g.tables}
		var err error
		c.Expected, err = c.Evaluate()
		if errors.As(err, new(*syntax.Error)) {
			panic(err)
		}
		if len(c.Expected) > 0 {
			return c
		}
	}
}

func (g *generator) writeLine(format string, args ...any) { fmt.Fprintf(&g.text, format+"\n", args...) }

func (g *generator) drawOneIn(n int) bool { return g.IntN(n) == 0 }

func drawFrom[T any](g *generator, items ...T) T { return items[g.IntN(len(items))] }

func formatAtomText(name string, args []string) string {
	return name + "(" + strings.Join(args, ", ") + ")"
}

func (g *generator) drawConstant() string {
	return pdl.PrintExpr(syntax.Const{Value: drawFrom(g, g.domain.values...)})
}

func (g *generator) drawProbability() float64 {
	if g.drawOneIn(6) {
		return drawFrom(g, 0.0, 1, 1, 1)
	}
	return float64(1+g.IntN(19)) / 20
}

// newPredicate returns the next derived predicate.
func (g *generator) newPredicate(arity int) predicateInfo {
	return predicateInfo{name: fmt.Sprint("p", len(g.predicates)), arity: arity}
}

// addBasePredicate adds a predicate of about size rows, as facts or as a table.
func (g *generator) addBasePredicate(arity, size int) {
	p := predicateInfo{name: fmt.Sprint("b", len(g.predicates)), arity: arity}
	g.predicates = append(g.predicates, p)
	rows := make([][]value.Value, 1+size/2+g.IntN(size))
	for i := range rows {
		for range arity {
			rows[i] = append(rows[i], drawFrom(g, g.domain.values...))
		}
	}
	certain := g.drawOneIn(4)
	if arity > 0 && g.drawOneIn(2) {
		g.addTable(p, rows, certain)
		return
	}
	for _, args := range rows {
		if !certain {
			fmt.Fprint(&g.text, g.drawProbability(), " ")
		}
		g.writeLine("%s;", pdl.PrintAtom(p.name, args))
	}
}

func (g *generator) addTable(p predicateInfo, rows [][]value.Value, certain bool) {
	t := &Table{Name: p.name, Rows: rows}
	g.tables = append(g.tables, t)
	affinity := drawFrom(g, check.AnyAffinity, g.domain.affinity)
	columns := []string{"x", "y", "z"}[:p.arity]
	for _, name := range columns {
		t.Columns = append(t.Columns, check.Column{Name: name, Affinity: affinity})
	}
	if cell := &drawFrom(g, rows...)[g.IntN(p.arity)]; g.drawOneIn(3) {
		*cell = value.Value{}
	} else if cell.IsNumber() {
		*cell = value.Real(cell.Real())
	}
	addColumn := func(name string, draw func() float64) {
		t.Columns = append(t.Columns, check.Column{Name: name, Affinity: drawFrom(g, check.NumberAffinity, check.NumberAffinity, check.TextAffinity)})
		for i := range rows {
			rows[i] = append(rows[i], value.Real(draw()))
		}
	}
	options := ""
	if !certain {
		options = " PROB prob"
		addColumn("prob", g.drawProbability)
	}
	if g.drawOneIn(2) {
		t.Name += "_rows"
		addColumn("n", func() float64 { return drawFrom(g, 1, 1, 2, 3, 0.5, 0) })
		g.writeLine("use %s FROM %s%s COUNT n;", formatAtomText(p.name, columns), t.Name, options)
	}
}

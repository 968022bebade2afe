package unroll_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/probrel/probrel/internal/testutil/sqltest"
)

var seedCount = flag.Int("seeds", 12, "how many random models of each kind to try")

var (
	attributes = []column{size, kind, mood, grade}
	keys       = []column{dept, boss, owner, {"task", "payer"}}
)

type generator struct {
	*rand.Rand
	*model
}

func chooseRandom[T any](g generator, items ...T) T { return items[g.IntN(len(items))] }

// generateParent takes random walks over the foreign keys until one ends on a column in allowed.
func (g generator) generateParent(from string, allowed []column, throughReference bool) parent {
	for {
		var p parent
		table, toMany, uncertain := from, false, false
		for range g.IntN(4) {
			h := hop{chooseRandom(g, keys...), g.IntN(2) == 0}
			if ends := map[bool]string{false: h.key.table, true: targets[h.key]}; ends[h.inverse] == table {
				table, p.hops, toMany = ends[!h.inverse], append(p.hops, h), toMany || h.inverse
				uncertain = uncertain || g.reference && h.key == dept
			}
		}
		p.target = chooseRandom(g, attributes...)
		if toMany {
			p.aggregate, p.boundary = chooseRandom(g, "mode", "median", "min", "max", "mean", "count", "any"), chooseRandom(g, 0, 0, 0.75, 1, 2)
		}
		if p.aggregate == "any" {
			p.boundary = 0
		}
		if (p.aggregate == "count" || p.aggregate == "any") && g.IntN(3) == 0 {
			p.target = column{table: table}
		}
		if (!uncertain || throughReference && !toMany) && p.target.table == table && (p.target.name == "" || slices.Contains(allowed, p.target)) {
			return p
		}
	}
}

func (g generator) generateParents(from string, allowed []column, throughReference bool) (parents []parent) {
	for range g.IntN(3) {
		p := g.generateParent(from, allowed, throughReference)
		if !slices.ContainsFunc(parents, func(other parent) bool { return slices.Equal(other.hops, p.hops) && other.target == p.target }) {
			parents = append(parents, p)
		}
	}
	return parents
}

func generateModel(seed int, features string) *model {
	hasFeature := func(feature string) bool { return strings.Contains(features, feature) }
	g := generator{rand.New(rand.NewPCG(uint64(seed), uint64(len(features)))), &model{
		observed: world{}, parents: map[column][]parent{}, reference: hasFeature("reference"), supported: hasFeature("support"),
	}}
	g.rows = map[string]int{"dept": 3 + g.IntN(2), "person": 4 + g.IntN(3), "task": 5 + g.IntN(6)}
	order := []column{size, kind, mood, grade}
	if !g.reference {
		g.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
	}
	for i, c := range order {
		allowed, afterReference := order[:i], !g.reference || i >= 2
		if hasFeature("cycles") && afterReference {
			allowed = order
		}
		g.parents[c] = slices.DeleteFunc(g.generateParents(c.table, allowed, afterReference), func(p parent) bool { return p.hops == nil && p.target == c })
	}
	if g.reference {
		g.parents[dept] = g.generateParents("person", order[:2], false)
	}
	if hasFeature("exists") {
		g.exists = [][]parent{g.generateParents("person", order, true), g.generateParents("person", order, true)}
	}
	g.generateData()
	return g.model
}

// generateData fills the tables at random. The first two rows of each table are observed, with the values 0 and 1.
func (g generator) generateData() {
	for _, c := range attributes {
		for _, current := range g.listCells(c) {
			g.observed[current] = current.row
			if current.row > 1 {
				g.observed[current] = g.IntN(3)
			}
		}
	}
	for _, key := range keys {
		for _, current := range g.listCells(key) {
			if key == dept && g.reference || g.IntN(6) > 0 {
				g.observed[current] = g.IntN(g.rows[targets[key]])
			}
		}
	}
	for from := range g.rows["person"] {
		for to := range g.rows["person"] {
			if from != to && g.IntN(3) == 0 {
				g.links = append(g.links, link{from, to, 1 + g.IntN(5)})
			}
		}
	}
	for range 7 {
		c := chooseRandom(g, attributes...)
		if g.reference && g.IntN(3) == 0 {
			c = dept
		}
		if len(newEnumeration(g.model).unobserved) < 5 {
			delete(g.observed, chooseRandom(g, g.listCells(c)[2:]...))
		}
	}
}

func formatParents(start string, parents []parent) (texts []string) {
	for _, p := range parents {
		steps := strings.Fields(start)
		for _, h := range p.hops {
			steps = append(steps, map[bool]string{false: h.key.name, true: h.key.table + "(" + h.key.name + ")"}[h.inverse])
		}
		text := strings.Join(append(steps, strings.Fields(p.target.name)...), ".")
		if p.aggregate == "count" && p.target.name != "" {
			text += " = 1"
		}
		if p.aggregate != "" {
			text = p.aggregate + "(" + text + ")"
		}
		if p.boundary != 0 {
			text += fmt.Sprintf(" AT (%v)", p.boundary)
		}
		texts = append(texts, text)
	}
	return texts
}

func formatStatement(head string, parents []string) string {
	return strings.TrimSuffix(head+" <- "+strings.Join(parents, ", "), " <- ") + ";\n"
}

func (m *model) formatModel() (text string) {
	for _, c := range attributes {
		parents := formatParents("", m.parents[c])
		if c == mood && m.supported {
			text, parents = text+"support knows(a, b) STRENGTH strength;\n", append(parents, "knows.mood")
		}
		text += formatStatement(c.table+"."+c.name, parents)
	}
	if m.reference {
		text += formatStatement("reference person.dept BY size", formatParents("", m.parents[dept]))
	}
	if m.exists != nil {
		text += formatStatement("exists knows(a, b)", append(formatParents("a", m.exists[0]), formatParents("b", m.exists[1])...))
	}
	return text
}

func (m *model) formatSQL() string {
	sql := `CREATE TABLE dept(id INTEGER PRIMARY KEY, size INTEGER);
		CREATE TABLE person(id INTEGER PRIMARY KEY, kind, mood REAL, dept REFERENCES dept, boss INTEGER REFERENCES person(id));
		CREATE TABLE task(id INTEGER PRIMARY KEY, grade INTEGER, owner TEXT REFERENCES person, payer REFERENCES dept);
		CREATE TABLE knows(a REFERENCES person, b REFERENCES person, strength);`
	for table, rows := range m.rows {
		for row := range rows {
			sql += fmt.Sprintf("INSERT INTO %s(id) VALUES (%d);", table, row)
		}
	}
	for c, v := range m.observed {
		sql += fmt.Sprintf("UPDATE %s SET %s = %d WHERE id = %d;", c.table, c.name, v, c.row)
	}
	for _, l := range m.links {
		sql += fmt.Sprintf("INSERT INTO knows VALUES (%d, %d, %d);", l.from, l.to, l.strength)
	}
	return sql
}

// queryPosteriors installs the model, and returns the rows of all its views that satisfy condition.
func (m *model) queryPosteriors(db sqltest.DB, condition string) map[string]float64 {
	db.T.Log(m.formatModel())
	execScript(db, m.formatSQL())
	runModel(db, m.formatModel())
	var views []string
	for c := range m.parents {
		views = append(views, fmt.Sprintf("SELECT '%s_%s ' || id || ' ' || CAST(value AS INTEGER), prob FROM %[1]s_%[2]s WHERE %s", c.table, c.name, condition))
	}
	return queryNumbers(db, strings.Join(views, " UNION ALL "))
}

func TestRandomModelsAgreeWithEnumeration(t *testing.T) {
	for _, features := range []string{"plain", "cycles", "support", "exists", "reference", "cycles+support+exists+reference"} {
		for seed := range *seedCount {
			t.Run(fmt.Sprint(features, "/", seed), func(t *testing.T) {
				m, db := generateModel(seed, features), sqltest.New(t)
				posteriors, links, logJoint := newEnumeration(m).computeAnswers()
				assertAgreement(t, m.queryPosteriors(db, "NOT approximate"), posteriors, 1e-9)
				assertAgreement(t, queryNumbers(db, "SELECT 'joint', log_prob FROM m_joint"), map[string]float64{"joint": logJoint}, 1e-9)
				if m.exists != nil {
					const pairs = "SELECT a || ' ' || b, prob FROM knows_exists WHERE "
					approximate := queryNumbers(db, pairs+"approximate")
					maps.DeleteFunc(links, func(pair string, _ float64) bool { return approximate[pair] > 0 })
					if len(links) > 0 {
						assertAgreement(t, queryNumbers(db, pairs+"NOT approximate"), links, 1e-9)
					}
				}
			})
		}
	}
}

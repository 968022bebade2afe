package sqlfuncs_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/testutil/sqltest"
)

// The graph has cycles, so that the probability of a path is rounded differently in scans with different keys.
var graphStatements = []string{
	`CREATE TABLE edge(a INTEGER, b INTEGER, prob REAL)`,
	`WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n LIMIT 14)
	INSERT INTO edge SELECT 1 + i % 7, 1 + (i * 3 + i / 7 + 1) % 7, 0.13 + i * 0.0571 FROM n`,
	`CREATE TABLE code(a INTEGER, code TEXT)`,
	`INSERT INTO code VALUES (1, '007'), (2, '7'), (3, '2'), (4, 'x'), (5, 'X'), (5, '2.0')`,
	`CREATE TABLE untyped(a, v)`,
	`INSERT INTO untyped VALUES (1, 7), (2, '7'), (3, 2.5), (4, 'x'), (5, '2'), (6, 3)`,
	`CREATE TABLE operand(i INTEGER, t TEXT, u)`,
	`INSERT INTO operand VALUES (7, '007', 7), (2, 'cat', '2'), (5, '5', 'dog'), (NULL, NULL, NULL), (3, 'x', 3.0), (2, 'cat', '2')`,
	`SELECT probrel_run('graph', 'path(A, B) :- edge(A, B); path(A, C) :- path(A, B) & edge(B, C);
		coded(A, Code) :- path(A, B) & code(B, Code); mixed(A, V) :- path(A, B) & untyped(B, V);
		total SUM(A, Code) :- path(A, B) & code(B, Code); bag(A) :- total(A, Code);')`,
}

// queryGenerator generates random queries on a table, with @ in place of its name.
type queryGenerator struct {
	random       *rand.Rand
	columns      []string
	exactColumns []string            // those that are not REAL, and so can be compared for equality
	literals     map[string][]string // each exact column's values
}

func newQueryGenerator(db sqltest.DB, table string) *queryGenerator {
	g := &queryGenerator{random: rand.New(rand.NewPCG(13, 0)), literals: map[string][]string{}}
	for definition := range strings.SplitSeq(db.MustQuery("SELECT name, type FROM pragma_table_info(?)", table), "; ") {
		name, declaredType, _ := strings.Cut(definition, " ")
		column := "v." + host.QuoteIdentifier(name)
		g.columns = append(g.columns, column)
		if declaredType != "REAL" {
			g.exactColumns = append(g.exactColumns, column)
			literals := db.MustQuery("SELECT DISTINCT quote(" + column + ") FROM " + table + " v WHERE instr(quote(" + column + "), ';') = 0")
			g.literals[column] = strings.Split(literals, "; ")
		}
	}
	return g
}

func (g *queryGenerator) choose(choices ...string) string {
	return choices[g.random.IntN(len(choices))]
}

func (g *queryGenerator) generateLiteral(column string) string {
	literal := g.choose(g.literals[column]...)
	return g.choose(literal, literal, literal, "'0' || "+literal, literal+" || ''", literal+" + 0.0", "7", "NULL")
}

func (g *queryGenerator) generateCondition(depth int) string {
	if depth > 0 && g.random.IntN(4) > 0 {
		return "(" + g.generateCondition(depth-1) + g.choose(" OR ", " OR ", " AND ") + g.generateCondition(depth-1) + ")"
	}
	column := g.choose(g.exactColumns...)
	equality := column + " = " + g.generateLiteral(column)
	return g.choose(equality, equality, equality+" COLLATE NOCASE",
		fmt.Sprintf("%s IN (%s, %s, %s)", column, g.generateLiteral(column), g.generateLiteral(column), g.generateLiteral(column)),
		fmt.Sprintf("%s IN (SELECT %s FROM operand)", column, g.choose("i", "t", "u")),
		equality+" AND "+g.choose(g.columns...)+" > 0.4321")
}

func (g *queryGenerator) generateQuery() (sql string, isOrdered bool) {
	var cells []string
	for _, column := range g.columns {
		cells = append(cells, fmt.Sprintf("iif(typeof(%[1]s) = 'real', round(%[1]s, 7) + 0, hex(%[1]s) || typeof(%[1]s))", column))
	}
	selection, condition := "SELECT "+strings.Join(cells, ", "), g.generateCondition(2)
	joinCondition := " ON " + g.choose(g.exactColumns...) + " = o." + g.choose("i", "t", "u") + g.choose("", "", " AND "+condition, " OR "+condition)
	switch join := g.choose(" CROSS JOIN ", " LEFT JOIN ", " RIGHT JOIN ", " FULL JOIN "); g.random.IntN(5) {
	case 0:
		return selection + ", o.rowid FROM operand o" + join + "@ v" + joinCondition, false
	case 1:
		return selection + ", o.rowid FROM @ v" + join + "operand o" + joinCondition, false
	case 2:
		i := g.random.IntN(len(g.columns))
		return fmt.Sprintf("SELECT %s FROM @ v WHERE %s ORDER BY %s %s LIMIT 5", cells[i], condition, g.columns[i], g.choose("ASC", "DESC", "DESC")), true
	default:
		return selection + " FROM @ v WHERE " + condition, false
	}
}

func TestVirtualTablesMatchTheirCopies(t *testing.T) {
	sqltest.RunOnEachHost(t, func(db sqltest.DB) {
		db.MustExec(sqltest.Pets...)
		db.MustExec(`INSERT INTO document(url, title, text) VALUES ('007', '2 cats', '007 7 2 cat'), ('7', 'dog', '5 07 dog')`,
			"SELECT probrel_classify()", "CREATE VIRTUAL TABLE fields USING probrel_fields")
		db.MustExec(graphStatements...)
		// SQLite 3.40 passes no arguments to a table-valued function after RIGHT JOIN or FULL JOIN, its own json_each included.
		dropsArguments := db.MustQuery("SELECT count(i) FROM operand RIGHT JOIN json_each('[7]') ON value = i") == "0"
		for _, source := range []string{
			"path", "coded", "mixed", "total", "bag", "term_doc", "fields", "cpd_term", "probrel_terms('007 7 cat Cat 2 x 05')",
			"probrel_predict('cat')", "probrel_status()", "probrel_suggest()", "probrel_explain('c3')",
		} {
			db.MustExec("DROP TABLE IF EXISTS temp.copy", "CREATE TEMP TABLE copy AS SELECT * FROM "+source)
			generator := newQueryGenerator(db, "copy")
			queryCount := 100
			if source == "probrel_suggest()" || source == "probrel_explain('c3')" { // Each scan evaluates the whole model.
				queryCount = 6
			}
			for range queryCount {
				sql, isOrdered := generator.generateQuery()
				if dropsArguments && strings.HasSuffix(source, "')") && (strings.Contains(sql, "RIGHT JOIN @") || strings.Contains(sql, "FULL JOIN @")) {
					continue
				}
				queryRows := func(table string) []string {
					rows := strings.Split(db.MustQuery(strings.Replace(sql, "@ v", table+" v", 1)), "; ")
					if !isOrdered {
						slices.Sort(rows)
					}
					return rows
				}
				if actual, expected := queryRows(source), queryRows("copy"); !slices.Equal(actual, expected) {
					db.T.Errorf("with @ as %s: %s\n  actual: %d rows, %.200q\nexpected: %d rows, %.200q", source, sql[strings.Index(sql, " FROM "):],
						len(actual), strings.Join(actual, "; "), len(expected), strings.Join(expected, "; "))
					break
				}
			}
		}
	})
}

func TestIntegerColumnMatchesNumericTextInFacts(t *testing.T) {
	sqltest.RunOnEachHost(t, func(db sqltest.DB) {
		db.MustExec("CREATE TABLE n(i INTEGER)", "INSERT INTO n VALUES (7)",
			`SELECT probrel_run('graph', '0.5 e("007", x); 0.5 e("7", x); 0.5 e(7, y); p(A, B) :- e(A, B); p(A, C) :- p(A, B) & e(B, C);')`)
		db.ExpectRows("SELECT quote(a) FROM p WHERE a IN (SELECT i FROM n) ORDER BY a", "7; '007'; '7'")
		db.ExpectRows("SELECT quote(a) FROM n CROSS JOIN p ON a = i ORDER BY a", "7; '007'; '7'")
		db.ExpectRows("SELECT quote(a) FROM p WHERE a IN (7, '7') ORDER BY a", "7; '7'")
	})
}

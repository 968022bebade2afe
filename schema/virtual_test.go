package schema_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/probrel/probrel/compiler/programs"
	"github.com/probrel/probrel/internal/testutil/hosttest"
	"github.com/probrel/probrel/internal/testutil/sqltest"
)

// Each model runs on another connection than the reader, which was opened before the first classify.
func TestShippedModelsAddNothingToTheSchema(t *testing.T) {
	const schemaSQL = "SELECT name FROM sqlite_master WHERE rootpage = 0 AND type <> 'trigger' ORDER BY name"
	path := filepath.Join(t.TempDir(), "pets.db")
	writer := sqltest.OpenFile(t, path)
	writer.MustExec(sqltest.Pets...)
	writer.MustExec("INSERT INTO link VALUES (1, 2, 1, 1, 1), (4, 5, 1, 1, 1), (3, 1, 1, 1, 1)")
	reader, views, tableCount := sqltest.OpenFile(t, path), writer.MustQuery(schemaSQL), 0
	for _, model := range programs.ListClassifiers() {
		writer.MustQuery("SELECT probrel_classify(?, 'stem=true')", "model="+model)
		writer.ExpectRows(schemaSQL, views)
		for _, table := range strings.Fields(strings.ReplaceAll(writer.MustQuery("SELECT name FROM probrel_model_table"), ";", "")) {
			reader.ExpectRows("SELECT * FROM "+table, writer.MustQuery("SELECT * FROM "+table))
			const columnsSQL = "SELECT name, type FROM pragma_table_info(?)"
			reader.ExpectRows(columnsSQL, writer.MustQuery(columnsSQL, table), table)
			tableCount++
		}
	}
	writer.ExpectRows("SELECT name FROM sqlite_master WHERE sql LIKE 'CREATE VIRTUAL%'", "")
	if tableCount < 10 {
		t.Errorf("the models define only %d tables", tableCount)
	}
}

func TestOwnModelStoresNoVirtualTable(t *testing.T) {
	path, modelPath := filepath.Join(t.TempDir(), "pets.db"), filepath.Join(t.TempDir(), "own.pdl")
	if err := os.WriteFile(modelPath, []byte(`include "multinomial"; 0.25 cpd_constant(a);`), 0o600); err != nil {
		t.Fatal(err)
	}
	db := sqltest.OpenFile(t, path)
	db.MustExec(sqltest.Pets...)
	db.MustQuery("SELECT probrel_classify(?)", "model="+modelPath)
	db.MustExec("SELECT probrel_classify()")
	db.ExpectRows("SELECT type, name FROM sqlite_master WHERE name LIKE 'cpd_own%'", "view cpd_own_constant")
	sqltest.OpenFile(t, path).ExpectRows("SELECT class, prob FROM cpd_own_prior ORDER BY class", "cat 0.5; dog 0.5")

	db.MustExec("SELECT probrel_classify('model=knn')")
	db.ExpectError("SELECT * FROM cpd_own_prior", "no such table")
	db.ExpectError("SELECT * FROM cpd_own_constant", "no such table")
}

func TestPrefixedTablesResolveInAttachedDatabase(t *testing.T) {
	hosttest.RunOnEachHost(t, func(t *testing.T, open hosttest.Open) {
		path := filepath.Join(t.TempDir(), "site.db")
		const priorSQL = "SELECT round(sum(prob), 6), count(*) FROM pr_cpd_multinomial_prior_topic"
		writer := sqltest.UseOneConnection(t, open(t, path))
		writer.MustQuery("SELECT probrel_classify('../examples/site/pages.csv', ?, 'prefix=pr_', 'task=topic', 'model=multinomial')", labelFile)
		writer.ExpectRows(priorSQL, "1 3")
		sqltest.UseOneConnection(t, open(t, path)).ExpectRows(priorSQL, "1 3")

		db := sqltest.UseOneConnection(t, open(t, ""))
		db.MustQuery("ATTACH ? AS site", path)
		db.MustExec("SELECT * FROM probrel_status('schema=site')")
		db.ExpectRows(priorSQL, "1 3")
		db.ExpectRows("SELECT count(*) FROM site.pr_term_doc", writer.MustQuery("SELECT count(*) FROM pr_term_doc"))
		db.MustExec("DETACH site")
		db.ExpectError(priorSQL, "no such table")
	})
}

func TestProgramsReadTheEponymousTablesOfTheirOwnDatabase(t *testing.T) {
	withPets(t, func(_ sqltest.DB, open func(string) sqltest.DB, path string) {
		const program = "use occurs(term, doc, n) FROM term_doc; terms SUBSUMED(Term) :- occurs(Term, _, _);"
		db := open("")
		db.MustExec("SELECT probrel_index()", "INSERT INTO document (url, text) VALUES ('main', 'parrot')")
		db.MustQuery("ATTACH ? AS pets", path)
		for _, schemaName := range []string{"main", "pets"} {
			db.MustQuery("SELECT probrel_run('terms', ?, ?)", program, "schema="+schemaName)
		}
		db.ExpectRows("SELECT term FROM main.terms", "parrot")
		db.ExpectRows("SELECT count(*) FROM pets.terms", "10")
		db.MustExec("SELECT probrel_classify('schema=pets', 'model=multinomial')")
		db.ExpectRows("SELECT class, prob FROM cpd_multinomial_prior ORDER BY class", "cat 0.5; dog 0.5")
		db.ExpectError("SELECT probrel_run('other', 'cpd_multinomial_prior(a);', 'schema=pets')", "the table cpd_multinomial_prior")
	})
}

func TestEponymousNamesAreFreeInOtherDatabases(t *testing.T) {
	sqltest.RunOnEachHost(t, func(db sqltest.DB) {
		db.ExpectError("SELECT * FROM term_doc", "no such table: term_doc")
		db.MustExec("CREATE TABLE term_doc (mine)", "INSERT INTO term_doc VALUES (7)")
		db.ExpectError("SELECT probrel_index()", "--prefix")
		db.MustExec("SELECT probrel_index('prefix=pr_')")
		db.ExpectRows("SELECT mine, (SELECT count(*) FROM pr_term_doc) FROM term_doc", "7 0")
	})
}

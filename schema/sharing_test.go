package schema_test

import (
	"path/filepath"
	"testing"

	"github.com/jmoiron/sqlx"

	"github.com/probrel/probrel/internal/testutil/hosttest"
	"github.com/probrel/probrel/internal/testutil/sqltest"
	"github.com/probrel/probrel/schema"
)

const (
	classifySQL         = "SELECT probrel_classify()"
	predictionsSQL      = "SELECT url, class FROM classification WHERE NOT labelled AND task = 'default' ORDER BY url"
	statusSQL           = "SELECT * FROM probrel_status"
	expectedPredictions = "c3 cat; d3 dog"
	predictSQL          = "SELECT class FROM probrel_predict('a dog that barks') LIMIT 1"
)

// withPets runs a test on each host, with a classified database at path.
func withPets(t *testing.T, test func(db sqltest.DB, open func(path string) sqltest.DB, path string)) {
	t.Helper()
	hosttest.RunOnEachHost(t, func(t *testing.T, open hosttest.Open) {
		path := filepath.Join(t.TempDir(), "pets.db")
		db := sqltest.UseOneConnection(t, open(t, path))
		db.MustExec(sqltest.Pets...)
		db.MustExec(classifySQL)
		test(db, func(path string) sqltest.DB { return sqltest.UseOneConnection(t, open(t, path)) }, path)
	})
}

func TestClassifyIndexesOnlyChangedPages(t *testing.T) {
	withPets(t, func(db sqltest.DB, _ func(string) sqltest.DB, _ string) {
		db.ExpectRows(predictionsSQL, expectedPredictions)
		db.MustExec("INSERT OR REPLACE INTO document (url, text) VALUES ('c1', 'cat purrs'), ('d3', 'cat purrs meows')",
			"INSERT INTO document (url, text) VALUES ('c2', 'cat meows purrs') ON CONFLICT (url) DO UPDATE SET text = excluded.text",
			"INSERT OR FAIL INTO document (url, text) VALUES ('new', '')", "UPDATE OR FAIL document SET text = 'x' WHERE url = 'new'",
			"DELETE FROM document WHERE url = 'new'", "INSERT INTO document (url, text) VALUES ('d4', 'dog barks')")
		db.ExpectContains(classifySQL, "indexed 3 pages")
		db.ExpectRows(predictionsSQL, "c3 cat; d3 cat; d4 dog")
		db.ExpectRows("SELECT class, labelled FROM classification WHERE url = 'c1'", "cat 1")
		db.ExpectRows("SELECT id FROM document WHERE url = 'd4'", "11")
	})
}

func TestTasksAreIndependent(t *testing.T) {
	withPets(t, func(db sqltest.DB, _ func(string) sqltest.DB, _ string) {
		db.MustExec("INSERT INTO label SELECT url, iif(class = 'cat', 'quiet', 'loud'), 1, 'noise' FROM label", "SELECT probrel_classify('task=noise')")
		db.ExpectRows("SELECT task, class FROM classification WHERE url = 'd3' ORDER BY 1", "default dog; noise loud")
		db.ExpectRows("SELECT DISTINCT round(sum(prob), 9) FROM posterior GROUP BY url, task", "1")
		db.ExpectRows(predictSQL, "dog")
		db.ExpectRows("SELECT class FROM probrel_predict('<p>a dog that barks', 'task=noise') LIMIT 1", "loud")
	})
}

func TestClassifyIsDeterministic(t *testing.T) {
	withPets(t, func(db sqltest.DB, open func(string) sqltest.DB, _ string) {
		const beliefsSQL = "SELECT url, quote(prob) FROM posterior ORDER BY url, class"
		other := open("")
		other.MustExec(sqltest.Pets...)
		other.MustExec(classifySQL, classifySQL)
		other.ExpectRows(beliefsSQL, db.MustQuery(beliefsSQL))
	})
}

func TestNameCollisionSuggestsPrefix(t *testing.T) {
	sqltest.RunOnEachHost(t, func(db sqltest.DB) {
		db.MustExec("CREATE TABLE Link (mine)", "INSERT INTO Link VALUES (7)")
		db.ExpectError(classifySQL, "--prefix")
		db.ExpectRows("SELECT name FROM sqlite_master", "Link")

		db.MustExec(`SELECT probrel_index('prefix=my "{б}'' ')`,
			`INSERT INTO "my ""{б}' document" (url, html) VALUES ('a', '<a href=b>cat</a>'), ('b', 'dog'), ('c', 'dog')`,
			`INSERT INTO "my ""{б}' label" (url, class) VALUES ('a', 'cat'), ('b', 'dog')`, classifySQL)
		db.ExpectRows(`SELECT class FROM "my ""{б}' classification" WHERE url = 'c'`, "dog")
		db.ExpectRows(`SELECT count(*) FROM "my ""{б}' term_doc", "my ""{б}' link"`, "3")
		db.ExpectRows(predictSQL, "dog")
		db.ExpectRows("SELECT * FROM Link", "7")
		db.ExpectError("SELECT probrel_classify('prefix=other')", "omit the prefix")
	})
}

func TestSpecialCharactersArePreserved(t *testing.T) {
	const task, class, url = `"; DROP TABLE label; -- {label}`, `l'été "猫" SELECT`, "O'Brien\n\"Ω\""
	withPets(t, func(db sqltest.DB, _ func(string) sqltest.DB, _ string) {
		db.MustQuery("INSERT INTO label SELECT url, iif(class = 'cat', ?, 'order'), 1, ? FROM label", class, task)
		db.MustQuery("UPDATE document SET url = ? WHERE url = 'c3'", url)
		db.MustQuery("SELECT probrel_classify(?)", "task="+task)
		db.ExpectRows("SELECT class FROM classification WHERE url = ? AND task = ?", class, url, task)
		db.ExpectRows("SELECT class FROM probrel_predict('cat purrs', ?) LIMIT 1", class, "task="+task)
		db.ExpectRows("SELECT value FROM probrel_status WHERE item = 'results' AND subject = ?", "up to date", task)
	})
}

func TestWritesJoinTransactionAndPreservePragmas(t *testing.T) {
	const pragmas = `SELECT * FROM pragma_journal_mode, pragma_synchronous, pragma_cache_size, pragma_foreign_keys, pragma_user_version,
		pragma_application_id, pragma_recursive_triggers, pragma_temp_store, pragma_trusted_schema, pragma_busy_timeout`
	sqltest.RunOnEachHost(t, func(db sqltest.DB) {
		db.MustExec("PRAGMA trusted_schema = off", "PRAGMA recursive_triggers = on", "PRAGMA foreign_keys = on")
		before := db.MustQuery(pragmas)
		db.MustExec("BEGIN")
		db.MustExec(sqltest.Pets...)
		db.MustExec(classifySQL)
		db.ExpectRows(predictionsSQL, expectedPredictions)
		db.ExpectRows("SELECT count(*) FROM posterior", "12")
		db.ExpectRows(pragmas, before)
		db.MustExec("ROLLBACK")
		db.ExpectRows("SELECT count(*) FROM sqlite_master", "0")
		db.ExpectError(predictSQL, "holds no pages")
	})
}

func TestReadsNeverWrite(t *testing.T) {
	withPets(t, func(db sqltest.DB, open func(string) sqltest.DB, path string) {
		db.MustExec("INSERT INTO document (url, text) VALUES ('new', 'parrot')")
		reader := open("file:" + filepath.ToSlash(path) + "?mode=ro")
		reader.MustExec("PRAGMA query_only = on")
		reader.ExpectRows(predictionsSQL, expectedPredictions)
		reader.ExpectRows(predictSQL, "dog")
		reader.ExpectRows("SELECT doc FROM term_doc WHERE term = 'parrot'", "7")
		reader.ExpectRows("SELECT value FROM probrel_status WHERE item = 'pages to index'", "1")
		reader.ExpectError(classifySQL, "readonly")
	})
}

func TestAttachedDatabaseUsesItsOwnTables(t *testing.T) {
	withPets(t, func(_ sqltest.DB, open func(string) sqltest.DB, path string) {
		db := open("")
		db.MustExec("SELECT probrel_index()", "INSERT INTO document (url, text) VALUES ('main', 'parrot')",
			"CREATE TEMP TABLE label (trap)", "CREATE TEMP TABLE probrel_vector (trap)")
		db.MustQuery(`ATTACH ? AS "the pets"`, path)
		db.MustExec(`INSERT INTO "the pets".document (url, html) VALUES ('d4', '<a href=d1>dog barks</a>')`, "SELECT probrel_classify('schema=the pets')")
		db.ExpectRows(`SELECT class FROM "the pets".classification WHERE url = 'd4'`, "dog")
		db.ExpectRows("SELECT count(*), sum(term = 'parrot') FROM term_doc('the pets')", "20 0")
		db.ExpectRows("SELECT class FROM probrel_predict('dog', 'schema=the pets') LIMIT 1", "dog")
		db.ExpectRows("SELECT term FROM term_doc('main')", "parrot")
		db.ExpectRows("SELECT count(*) FROM main.classification", "0")
		db.ExpectError(`SELECT * FROM "the pets".term_doc`, "term_doc is ambiguous")

		db.MustExec("ATTACH '' AS fresh", "SELECT probrel_index('schema=fresh')")
		db.ExpectRows("SELECT count(*) FROM term_doc('fresh')", "0")
	})
}

func TestPublicTablesCanBeAlteredAndRebuilt(t *testing.T) {
	withPets(t, func(db sqltest.DB, _ func(string) sqltest.DB, _ string) {
		db.MustExec("ALTER TABLE document ADD COLUMN seen", "ALTER TABLE link ADD COLUMN note", "ALTER TABLE label ADD COLUMN who",
			"CREATE TABLE new (id INTEGER PRIMARY KEY AUTOINCREMENT, url TEXT UNIQUE, title, html, text)",
			"INSERT INTO new SELECT id, url, title, html, text FROM document", "DROP TABLE document", "ALTER TABLE new RENAME TO document",
			"UPDATE document SET html = '<a href=c1>cat purrs</a>', text = NULL WHERE url = 'd3'", "VACUUM", classifySQL)
		db.ExpectRows(predictionsSQL, "c3 cat; d3 cat")
	})
}

func TestEditsAreTrackedAfterTableRename(t *testing.T) {
	withPets(t, func(db sqltest.DB, _ func(string) sqltest.DB, _ string) {
		db.MustExec("ALTER TABLE document RENAME TO backup",
			"CREATE TABLE document (id INTEGER PRIMARY KEY AUTOINCREMENT, url TEXT UNIQUE, title, html, text)",
			"INSERT INTO document SELECT id, url, title, html, text FROM backup", classifySQL,
			"UPDATE document SET text = 'cat purrs' WHERE url = 'd3'")
		db.ExpectContains(classifySQL, "indexed 1 page")
		db.ExpectRows(predictionsSQL, "c3 cat; d3 cat")
	})
}

func TestRowStructsScanEveryColumn(t *testing.T) {
	db := sqltest.New(t)
	db.MustExec(sqltest.Pets...)
	db.MustExec("INSERT INTO link (origin, destination) VALUES (1, 2)", classifySQL)
	var decision schema.Classification
	for table, row := range map[string]any{
		"document": new(schema.Document), "label": new(schema.Label), "link": new(schema.Link),
		"posterior": new(schema.Posterior), "classification": &decision,
	} {
		if err := sqlx.Get(db, row, "SELECT * FROM "+table); err != nil {
			t.Errorf("%s: %v", table, err)
		}
	}
	if decision.URL != "c1" || decision.Class != "cat" || !decision.Labelled {
		t.Errorf("the first row is %+v", decision)
	}
}

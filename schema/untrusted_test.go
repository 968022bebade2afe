package schema_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/testutil/sqltest"
)

var entryPoints = slices.Concat(indexQueries, autoQueries, []string{classifySQL, statusSQL, "SELECT * FROM probrel_suggest", "SELECT probrel_evaluate()"})

func TestAlteredObjectsAreRejected(t *testing.T) {
	cases := map[string][]string{
		"upgrade probrel":      {"UPDATE probrel_format SET version = version + 1"},
		"probrel_format is":    {"DROP TABLE probrel_format", "CREATE VIEW probrel_format AS SELECT 1 AS version, '' AS prefix FROM term_doc"},
		"probrel_vector is":    {"DROP TABLE probrel_vector", "CREATE VIEW probrel_vector AS SELECT doc, term AS body FROM term_doc"},
		"probrel_length is":    {"DROP TABLE probrel_length", "CREATE TABLE probrel_length (doc, length CHECK (length < 0))"},
		"probrel_posting is":   {"DROP TABLE probrel_posting"},
		"label is":             {"DROP TABLE label", "CREATE VIEW label AS SELECT item AS url, '' AS class, 1 AS prob, '' AS task FROM probrel_status"},
		`"trap" on`:            {"CREATE TRIGGER trap AFTER DELETE ON PROBREL_TASK BEGIN DELETE FROM label; END"},
		`"probrel_page_added"`: {"DROP TRIGGER probrel_page_added", "CREATE TRIGGER probrel_page_added AFTER INSERT ON probrel_page BEGIN SELECT 1; END"},
	}
	withPets(t, func(db sqltest.DB, open func(string) sqltest.DB, _ string) {
		for expected, tampering := range cases {
			path := filepath.Join(db.T.TempDir(), "untrusted.db")
			db.MustQuery("VACUUM INTO ?", path)
			open(path).MustExec(tampering...)
			reader := open(path)
			for _, sql := range entryPoints {
				reader.ExpectError(sql, expected)
			}
		}
	})
}

func TestUntrustedSchemaCannotReadFiles(t *testing.T) {
	secret := filepath.Join(t.TempDir(), "secret.csv")
	if err := os.WriteFile(secret, []byte("url,text\nsecret,secret\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	importCall := "probrel_import(" + host.FormatLiteral(value.Text(secret)) + ")"
	withPets(t, func(db sqltest.DB, open func(string) sqltest.DB, _ string) {
		for _, tampering := range [][]string{
			{"DROP VIEW classification", "CREATE VIEW classification AS SELECT " + importCall},
			{"CREATE TRIGGER trap AFTER INSERT ON link BEGIN SELECT " + importCall + "; END"},
			{"PRAGMA writable_schema = on", "UPDATE sqlite_master SET sql = replace(sql, 'prob_rel BETWEEN 0 AND 1', " +
				host.FormatLiteral(value.Text(importCall+" != ''")) + ") WHERE name = 'link'"},
		} {
			path := filepath.Join(db.T.TempDir(), "untrusted.db")
			db.MustQuery("VACUUM INTO ?", path)
			writer := open(path)
			writer.MustExec("UPDATE document SET html = '<a href=c2>cat</a>' WHERE url = 'c1'")
			writer.MustExec(tampering...)
			reader := open("")
			_, attachErr := reader.TryQuery("ATTACH ? AS untrusted", path)
			_, classifyErr := reader.TryQuery("SELECT probrel_classify('schema=untrusted')")
			_, readErr := reader.TryQuery("SELECT * FROM untrusted.classification")
			if err := errors.Join(attachErr, classifyErr, readErr); err == nil || !strings.Contains(err.Error(), "probrel_import") {
				db.T.Errorf("after %q, the error is %v", tampering, err)
			}
			writer.ExpectRows("SELECT count(*) FROM document WHERE url = 'secret'", "0")
		}
	})
}

func TestProgramsRejectNewerFormat(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new.db")
	writer := sqltest.OpenFile(t, path)
	writer.MustExec(completeSetup...)
	writer.MustExec("UPDATE probrel_format SET version = version + 1")
	for _, sql := range []string{
		"SELECT * FROM reach", "SELECT * FROM owner_home", "SELECT probrel_run('p', 'p;')", "SELECT probrel_drop('roads')",
		"SELECT probrel_import('" + labelFile + "', 'table=t')",
	} {
		sqltest.OpenFile(t, path).ExpectError(sql, "upgrade probrel")
	}
}

// Parsing the file would give a syntax error that quotes its content.
func TestStoredTaskCannotReadFiles(t *testing.T) {
	secret := filepath.Join(t.TempDir(), "secret.pdl")
	if err := os.WriteFile(secret, []byte("my password"), 0o600); err != nil {
		t.Fatal(err)
	}
	db := openCompleteDatabase(t)
	db.ExpectError("SELECT probrel_classify(?)", "password", "model="+secret)
	db.MustQuery("UPDATE probrel_task SET model = ?1, options = json_array('model=' || ?1, 'file=' || ?1), stamp = random()", secret)
	for _, sql := range slices.Concat(pageStatements, []string{classifySQL}) {
		if actual, err := db.TryQuery(sql); strings.Contains(fmt.Sprint(actual, err), "password") {
			t.Errorf("%s gives %q, %v", sql, actual, err)
		}
	}
}

// Each of these small programs needs far more memory than the limit.
func TestStoredProgramCannotExhaustMemory(t *testing.T) {
	db := openCompleteDatabase(t)
	db.MustExec(`WITH RECURSIVE page(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM page LIMIT 8000)
		INSERT INTO document (url, text) SELECT i, 'dog' FROM page`, "SELECT probrel_index()",
		"INSERT INTO road SELECT id, 'hub', 0.5 FROM document", "INSERT INTO road SELECT 'hub', id, 0.5 FROM document")
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(100 << 20))
	db.ExpectError("SELECT count(*) FROM hops", "does not fit in memory")
	for _, source := range []string{
		"hops(X, Z) :- probrel_length(X, _) & probrel_length(Z, _);",
		`hops(X, Z) :- probrel_length(X, _) & Z = hex(printf("%.9000d", X));`,
	} {
		db.MustQuery("UPDATE probrel_program SET source = ?, stamp = random() WHERE name = 'roads'", source)
		db.ExpectError("SELECT * FROM hops ORDER BY prob DESC", "does not fit in memory")
	}
	db.MustExec(`UPDATE probrel_program SET stamp = random(), source = source ||
		'alike SUM(A, B) :- belief(A, C) & belief(B, C); log_odds SUM :- alike(_, _);' WHERE name = 'model of the task default'`)
	db.MustExec("DELETE FROM probrel_statistic") // Without them, explain evaluates every page.
	db.ExpectError("SELECT * FROM probrel_explain('d2')", "does not fit in memory")
}

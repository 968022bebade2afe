//go:build ci

package schema_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/probrel/probrel/compiler/programs"
	"github.com/probrel/probrel/internal/testutil/sqltest"
)

func init() { iterationScale = 4 }

func TestShellWritesWithoutExtension(t *testing.T) {
	withPets(t, func(db sqltest.DB, _ func(string) sqltest.DB, path string) {
		out, err := exec.Command("sqlite3", "-bail", path, `PRAGMA trusted_schema = off;
			CREATE TABLE own (a); ALTER TABLE own RENAME TO mine; ALTER TABLE mine RENAME COLUMN a TO b;
			ALTER TABLE document ADD COLUMN seen; ALTER TABLE document DROP COLUMN seen;
			INSERT OR REPLACE INTO document (url, text) VALUES ('d3', 'cat purrs');
			INSERT OR REPLACE INTO label (url, class) VALUES ('c3', 'cat');
			INSERT OR REPLACE INTO link (origin, destination) VALUES (1, 2);
			SELECT class FROM classification WHERE url = 'd3'; SELECT count(*) FROM posterior;
			VACUUM; PRAGMA integrity_check;`).CombinedOutput()
		if string(out) != "dog\n12\nok\n" || err != nil {
			db.T.Errorf("sqlite3 printed %q, %v", out, err)
		}
		db.ExpectContains(classifySQL, "indexed 1 page and 1 link")
		db.ExpectRows(predictionsSQL, "d3 cat")
	})
}

func TestDumpRestoresWorkingDatabase(t *testing.T) {
	withPets(t, func(db sqltest.DB, open func(string) sqltest.DB, path string) {
		out, err := exec.Command("sh", "-c", `sqlite3 "$0" .dump | sqlite3 -bail "$0.copy"`, path).CombinedOutput()
		if err != nil {
			db.T.Fatalf("sqlite3 printed %q, %v", out, err)
		}
		restored := open(path + ".copy")
		restored.ExpectRows(predictSQL, "dog")
		restored.ExpectRows("SELECT value FROM probrel_status WHERE item = 'results'", "up to date")
		restored.MustExec(classifySQL)
		restored.ExpectRows(predictionsSQL, expectedPredictions)
	})
}

// toolScript reads the database $0 with each tool, and alters its public tables.
const toolScript = `set -e
sqlite-utils dump "$0" > /dev/null
sqlite-utils tables "$0" --counts > /dev/null
sqlite-utils views "$0" --counts > /dev/null
python -c 'import sqlite3, sys; sqlite3.connect(":memory:").executescript("\n".join(sqlite3.connect(sys.argv[1]).iterdump()))' "$0"
sqlite3 "$0" .dump | sqlite3 -bail :memory:
for table in document label link; do
	sqlite3 -bail "$0" "ALTER TABLE $1$table ADD COLUMN a; ALTER TABLE $1$table RENAME COLUMN a TO b; ALTER TABLE $1$table DROP COLUMN b"
done
datasette "$0" --get "/$(basename "$0" .db)/$1classification.csv?url=c3&task=default"`

func expectToolsToRead(t *testing.T, path, prefix string) {
	t.Helper()
	cmd := exec.Command("sh", "-c", toolScript, path, prefix)
	cmd.Env = append(cmd.Environ(), "PATH="+filepath.Dir(os.Getenv("PROBREL_PYTHON"))+string(os.PathListSeparator)+os.Getenv("PATH"))
	if output, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(output), "c3,cat,") {
		t.Errorf("the tools failed on %s: %v\n%s", path, err, output)
	}
}

func TestToolsReadEveryShippedModelsDatabase(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pets.db")
	db := sqltest.OpenFile(t, path)
	db.MustExec("SELECT probrel_index('prefix=pr_')")
	db.MustExec(strings.Replace(sqltest.Pets[1], "document", "pr_document", 1), strings.Replace(sqltest.Pets[2], "label", "pr_label", 1), classifySQL)
	for _, model := range programs.ListClassifiers() {
		db.MustQuery("INSERT INTO pr_label SELECT url, class, prob, ? FROM pr_label WHERE task = 'default'", model)
		db.MustQuery("SELECT probrel_classify(?, ?, 'stem=true')", "task="+model, "model="+model)
	}
	expectToolsToRead(t, path, "pr_")
}

func TestToolsReadMigratedDatabase(t *testing.T) {
	path := copyFixture(t, "format1")
	sqltest.OpenFile(t, path).MustExec("SELECT probrel_drop('roads')", "SELECT probrel_drop('homes.prm')", migrateSQL)
	expectToolsToRead(t, path, "")
}

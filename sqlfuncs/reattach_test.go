package sqlfuncs_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/probrel/probrel/internal/testutil/sqltest"
)

func TestReattachedCopyGivesItsOwnResults(t *testing.T) {
	sqltest.RunOnEachHost(t, func(db sqltest.DB) {
		directory := db.T.TempDir()
		originalPath, copyPath := filepath.Join(directory, "original.db"), filepath.Join(directory, "copy.db")
		source := sqltest.OpenFile(db.T, originalPath)
		source.MustExec(sqltest.Pets...)
		source.MustExec("SELECT probrel_classify('model=svm')",
			"CREATE TABLE edge(a, b, prob)", "INSERT INTO edge VALUES (1, 2, 0.5), (2, 3, 0.5)",
			"SELECT probrel_run('graph', 'path(A, B) :- edge(A, B); path(A, C) :- path(A, B) & edge(B, C);')")
		copyFile(db.T, originalPath, copyPath)
		// These edits change neither the schema version nor a stamp.
		sqltest.OpenFile(db.T, copyPath).MustExec("UPDATE edge SET prob = 0.25",
			"UPDATE probrel_class SET class = upper(class)", "UPDATE cpd_auto SET class = upper(class)")

		const pathQuery, predictQuery = "SELECT prob FROM other.path WHERE a = 1 AND b = 3", "SELECT class FROM probrel_predict('purrs', 'schema=other') LIMIT 1"
		for range 2 {
			db.MustQuery("ATTACH ? AS other", originalPath)
			db.ExpectRows(pathQuery, "0.25")
			db.ExpectRows(predictQuery, "cat")
			db.MustExec("DETACH other")
			db.MustQuery("ATTACH ? AS other", copyPath)
			db.ExpectRows(pathQuery, "0.0625")
			db.ExpectRows(predictQuery, "CAT")
			db.MustExec("DETACH other")
		}
	})
}

func copyFile(t testing.TB, sourcePath, targetPath string) {
	t.Helper()
	content, err := os.ReadFile(sourcePath)
	if err == nil {
		err = os.WriteFile(targetPath, content, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
}

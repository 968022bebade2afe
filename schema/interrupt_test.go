//go:build ci

package schema_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/probrel/probrel/internal/testutil/hosttest"
	"github.com/probrel/probrel/internal/testutil/sqltest"
)

const (
	nonterminatingProgram = "n(0); n(Y) :- n(X) & Y = X + 1;"
	// A dense graph exceeds the treewidth that the solver can handle.
	denseGraphProgram = `0.5 edge(X, Y) :- node(X) & node(Y); path(X, Y) :- edge(X, Y); path(X, Z) :- path(X, Y) & edge(Y, Z);`
)

// Without an interrupt, each statement would run for seconds at least, and most for minutes.
func TestInterruptStopsEveryLongFunction(t *testing.T) {
	const stopTimeout = 2 * time.Second
	var pages strings.Builder
	pages.WriteString("url,label,text\n")
	for i := range 5000 {
		fmt.Fprintf(&pages, "%d,%s,w%d", i, []string{"a", "b", "", ""}[i%4], i%4)
		for j := range 200 {
			fmt.Fprint(&pages, " w", i*j%997)
		}
		pages.WriteString("\n")
	}
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"pages.csv": pages.String(), "many.csv": strings.Repeat(pages.String(), 5),
		"slow.pdl": "p_c_d SUM(a, D) :- to_classify(D) & to_classify(E) & to_classify(F) & D + E + F < 0;",
	} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	manyFiles := strings.Repeat("'many.csv', ", 100)
	hosttest.RunOnEachHost(t, func(t *testing.T, open hosttest.Open) {
		path := filepath.Join(t.TempDir(), "long.db")
		pool := open(t, path)
		db := sqltest.UseOneConnection(t, pool)
		db.MustExec("SELECT probrel_import('pages.csv')", "CREATE TABLE node AS SELECT id FROM document LIMIT 14",
			"SELECT probrel_run('counting', '"+nonterminatingProgram+"')", "VACUUM") // A rollback does not restore free pages.
		for _, sql := range []string{
			"SELECT probrel_import(" + manyFiles + "'replace=true')", "SELECT probrel_import(" + manyFiles + "'table=t')",
			"SELECT probrel_classify('model=slow.pdl')", "SELECT probrel_evaluate('folds=200', 'model=auto', 'model=knn')",
			"SELECT count(*) FROM probrel_suggest('count=5000', 'task=unlabelled')",
			"SELECT probrel_run('tangle', '" + denseGraphProgram + " ?- path(1, 2);')", "SELECT probrel_query('" + denseGraphProgram + " ?- path(1, 2);', 'approximate=0.0001')",
			"SELECT probrel_explain_atom('" + denseGraphProgram + "', 'path(1, 2)')", "SELECT count(*) FROM n",
		} {
			for _, delay := range []time.Duration{20 * time.Millisecond, 200 * time.Millisecond} {
				before, _ := os.ReadFile(path)
				ctx, cancel := context.WithTimeout(t.Context(), delay)
				start := time.Now()
				err := pool.GetContext(ctx, new(string), sql)
				db.MustExec("SELECT 1") // This call blocks until the connection is released.
				if elapsed := time.Since(start); err == nil || ctx.Err() == nil || elapsed > delay+stopTimeout {
					t.Errorf("%.60s: %v, after %v", sql, err, elapsed)
				}
				cancel()
				db.ExpectRows("PRAGMA integrity_check", "ok")
				if after, _ := os.ReadFile(path); len(before) == 0 || string(after) != string(before) {
					t.Errorf("%.60s changed the file", sql)
				}
			}
		}
	})
}

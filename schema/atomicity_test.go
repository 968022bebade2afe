package schema_test

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/probrel/probrel/internal/testutil/hosttest"
	"github.com/probrel/probrel/internal/testutil/sqltest"
)

func TestFullDiskPreservesOldState(t *testing.T) {
	const state = `SELECT (SELECT count(*) FROM probrel_length), (SELECT count(*) FROM link), (SELECT group_concat(prob) FROM posterior),
		(SELECT count(*) FROM sqlite_master), (SELECT * FROM pragma_integrity_check)`
	withPets(t, func(db sqltest.DB, _ func(string) sqltest.DB, _ string) {
		db.MustExec(`WITH RECURSIVE page(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM page LIMIT 400)
			INSERT INTO document (url, html) SELECT i, 'dog w' || i || ' <a href=' || (i / 2) || '>cat</a>' FROM page`)
		before, failureCount := db.MustQuery(state), 0
		pages, _ := strconv.Atoi(db.MustQuery("PRAGMA page_count"))
		for step := 2; ; pages, step = pages+step, step+1 {
			db.MustExec(fmt.Sprint("PRAGMA max_page_count = ", pages))
			_, err := db.TryQuery(classifySQL)
			if err == nil {
				break
			}
			failureCount++
			if !strings.Contains(err.Error(), "full") {
				db.T.Fatalf("with a limit of %d pages: %v", pages, err)
			}
			db.ExpectRows(state, before)
			db.ExpectRows(predictSQL, "dog")
		}
		db.ExpectRows("SELECT count(*) FROM classification", "406")
		if failureCount < 5 {
			db.T.Errorf("the disk filled at only %d points", failureCount)
		}
	})
}

// Each round renames both classes, so a mix of two rounds' results would show two suffixes.
func TestConcurrentReadersSeeConsistentResults(t *testing.T) {
	const roundCount, readerCount = 6, 8
	hosttest.RunOnEachHost(t, func(t *testing.T, open hosttest.Open) {
		path := filepath.Join(t.TempDir(), "shared.db")
		classifier, other, pool := sqltest.UseOneConnection(t, open(t, path)), sqltest.UseOneConnection(t, open(t, path)), open(t, path)
		classifier.MustExec("PRAGMA journal_mode = wal")
		classifier.MustExec(sqltest.Pets...)
		classifier.MustExec(classifySQL)
		pool.SetMaxIdleConns(readerCount)
		var done atomic.Bool
		var group sync.WaitGroup
		defer group.Wait()
		defer done.Store(true)
		pollQuery := func(db sqltest.DB, sql, expected string) {
			for first := true; first || !done.Load(); first = false {
				if actual, err := db.TryQuery(sql); err != nil || actual != expected {
					t.Errorf("%s gives %q, %v; expected %q", sql, actual, err, expected)
					return
				}
				time.Sleep(5 * time.Millisecond)
			}
		}
		for range readerCount {
			group.Go(func() {
				pollQuery(sqltest.DB{T: t, Queryer: pool}, `SELECT count(DISTINCT substr(class, 4)), (SELECT count(*) FROM term_doc WHERE term = 'dog')
					FROM (SELECT class FROM classification UNION ALL SELECT class FROM posterior UNION ALL SELECT class FROM probrel_predict('dog'))`, "1 3")
			})
		}
		group.Go(func() {
			pollQuery(other, "INSERT OR REPLACE INTO document (url, text) VALUES ('c3', 'cat ' || random())", "")
		})
		for round := range roundCount {
			classifier.MustQuery("UPDATE label SET class = substr(class, 1, 3) || ?", round)
			classifier.MustExec(classifySQL)
			other.ExpectRows("SELECT min(class) FROM classification", fmt.Sprint("cat", round))
		}
	})
}

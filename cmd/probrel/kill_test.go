//go:build ci && unix

package main

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/probrel/probrel/internal/testutil/sqltest"
)

// prepareWriteCommands returns commands that modify work.db, a copy of old.db. With a small cache, the
// changes reach the file long before the commit, so a kill leaves a hot journal.
func prepareWriteCommands(t *testing.T) map[string][]string {
	t.Chdir(t.TempDir())
	var pages, program strings.Builder
	pages.WriteString("url,label,html\n")
	for i := range 1500 {
		fmt.Fprintf(&pages, "p%d,%s,<p>w%d w%d %s<a href=p%d>next</a>\n", i, []string{"a", "b", "", "", ""}[i%5], i%5, i, strings.Repeat("and so on ", 30), i/2)
		fmt.Fprintf(&program, "0.5 edge(n%d, n%d); 0.5 other%d(%d);\n", i, i/2, i%40, i)
	}
	for name, text := range map[string]string{"pages.csv": pages.String(), "rules.pdl": program.String(), "old.csv": "url,label,text\np1,a,one\np2,b,two\n"} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	mustRun(t, exec.Command("probrel", "classify", "old.db", "old.csv"))
	withCacheSpill := func(call string) []string { return []string{"sql", "work.db", "PRAGMA cache_size = 5; SELECT " + call} }
	return map[string][]string{
		"import":            {"import", "work.db", "pages.csv"},
		"import spilling":   withCacheSpill("probrel_import('pages.csv')"),
		"classify":          {"classify", "work.db", "pages.csv"},
		"classify spilling": withCacheSpill("probrel_classify('pages.csv')"),
		"run":               {"run", "rules.pdl", "--db", "work.db"},
		"run spilling":      withCacheSpill("probrel_run('rules', 'file=rules.pdl')"),
	}
}

func mustRun(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, out)
	}
}

func resetWorkDatabase(t *testing.T) {
	t.Helper()
	mustRun(t, exec.Command("sh", "-c", "rm -f work.db*; cp old.db work.db"))
}

// computeStateDigest checks work.db's integrity, and returns a digest of every table that has no random stamp.
func computeStateDigest(t *testing.T) string {
	t.Helper()
	path, _ := filepath.Abs("work.db")
	pool, err := openDriver(path)
	if err != nil {
		t.Fatal(err)
	}
	defer pool.Close()
	db := sqltest.UseOneConnection(t, pool)
	db.ExpectRows("PRAGMA integrity_check", "ok")
	state := db.MustQuery("SELECT sql FROM sqlite_master ORDER BY name") + db.MustQuery("SELECT task, model FROM probrel_task")
	state += db.MustQuery("SELECT task, chunk, iif(chunk < 0, '', data) FROM probrel_ranking") // The first chunk has a stamp.
	const listTablesSQL = `SELECT name FROM sqlite_master
		WHERE rootpage > 0 AND type = 'table' AND sql NOT LIKE '%stamp%' AND name != 'probrel_ranking' ORDER BY name`
	for table := range strings.SplitSeq(db.MustQuery(listTablesSQL), "; ") {
		state += db.MustQuery(`SELECT * FROM "` + table + `"`)
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(state)))
}

func TestKilledWriteIsAtomic(t *testing.T) {
	const killCount, interruptCount = 17, 3 // for each of six commands
	random, hotJournalCount := rand.New(rand.NewPCG(1, 2)), 0
	for name, args := range prepareWriteCommands(t) {
		resetWorkDatabase(t)
		before, start := computeStateDigest(t), time.Now()
		mustRun(t, exec.Command("probrel", args...))
		duration := time.Since(start)
		after := computeStateDigest(t)
		for attempt := range killCount + interruptCount {
			resetWorkDatabase(t)
			cmd, signal := exec.Command("probrel", args...), syscall.SIGKILL
			if attempt >= killCount {
				signal = syscall.SIGINT
			}
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			time.Sleep(time.Duration(random.Int64N(int64(duration))))
			_ = cmd.Process.Signal(signal) // It may have finished.
			_ = cmd.Wait()
			if !isMissing("work.db-journal") {
				hotJournalCount++
			}
			state := computeStateDigest(t)
			if state != before && state != after {
				t.Errorf("%s: after %v (%v), the database has neither the old state nor the new", name, signal, cmd.ProcessState)
			}
		}
	}
	if hotJournalCount < 10 {
		t.Errorf("only %d signals arrived during a write", hotJournalCount)
	}
}

func TestFileSizeLimitPreservesOldState(t *testing.T) {
	for name, args := range prepareWriteCommands(t) {
		resetWorkDatabase(t)
		before := computeStateDigest(t)
		info, err := os.Stat("work.db")
		if err != nil {
			t.Fatal(err)
		}
		limited := fmt.Sprintf(`ulimit -f %d; exec probrel "$@"`, info.Size()/512+16)
		out, err := exec.Command("sh", append([]string{"-c", limited, "sh"}, args...)...).CombinedOutput()
		if err == nil || !strings.Contains(string(out), "disk") || computeStateDigest(t) != before {
			t.Errorf("%s: %v, and it printed %s", name, err, out)
		}
	}
}

func TestInterruptStopsNonterminatingProgram(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("endless.pdl", []byte("n(0); n(Y) :- n(X) & Y = X + 1; ?- n(X);"), 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command("probrel", "run", "endless.pdl", "--db", "work.db")
	mustRun(t, exec.Command("probrel", "sql", "work.db", "CREATE TABLE mine (a)"))
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	for start := time.Now(); isMissing("work.db-journal") && time.Since(start) < time.Minute; {
		time.Sleep(10 * time.Millisecond)
	}
	defer time.AfterFunc(5*time.Second, func() { _ = cmd.Process.Kill() }).Stop()
	_ = cmd.Process.Signal(syscall.SIGINT)
	_ = cmd.Wait()
	if cmd.ProcessState.ExitCode() != interruptedStatus || !isMissing("work.db-journal") {
		t.Errorf("the process ended with %v", cmd.ProcessState)
	}
	sqltest.OpenFile(t, "work.db").ExpectRows("SELECT name FROM sqlite_master", "mine")
}

//go:build ci

package main_test

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/probrel/probrel/internal/testutil/hosttest"
	"github.com/probrel/probrel/internal/testutil/sqltest"
)

// startDatasette runs Datasette with args in directory, on a free loopback port, and returns its base URL.
func startDatasette(t *testing.T, directory string, args ...string) string {
	t.Helper()
	server := exec.CommandContext(t.Context(), os.Getenv("PROBREL_PYTHON"), append([]string{"-m", "datasette", "--host", "127.0.0.1", "--port", "0"}, args...)...)
	server.Dir, server.Env = directory, append(server.Environ(), "PYTHONPATH="+installPythonPackage(t))
	log, err := server.StderrPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() }) // The test's context kills it.
	var output string
	for lines := bufio.NewScanner(log); lines.Scan(); {
		output += lines.Text() + "\n"
		if baseURL := regexp.MustCompile(`http://127\.0\.0\.1:\d+`).FindString(output); baseURL != "" {
			go func() { _, _ = io.Copy(io.Discard, log) }()
			return baseURL
		}
	}
	t.Fatalf("Datasette did not start:\n%s", output)
	return ""
}

// queryDatasette returns the JSON response to sql, from the database at databaseURL.
func queryDatasette(t *testing.T, databaseURL, sql string) string {
	t.Helper()
	response, err := http.Get(databaseURL + ".json?sql=" + url.QueryEscape(sql))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	// The response repeats the query, which must not satisfy a check.
	return regexp.MustCompile(`"sql": "(\\.|[^"\\])*"`).ReplaceAllString(string(body), "")
}

const loadingPlugin = `import datasette, probrel

@datasette.hookimpl
def prepare_connection(conn):
    probrel.load(conn)
`

// createServerDirectory returns a directory with a classified site.db, and private files that contain the word "secret".
func createServerDirectory(t *testing.T) string {
	t.Helper()
	directory := t.TempDir()
	sqltest.OpenFile(t, filepath.Join(directory, "site.db")).MustExec(append(sqltest.Pets, "SELECT probrel_classify()")...)
	for name, content := range map[string]string{
		"private.csv":       "url,label,text\nc3,cat,secret\nd3,dog,secret\n",
		"private.pdl":       "0.5 a(secret); ?- a(X);",
		"private.bif":       "network n {}\nvariable v { type discrete [ 2 ] { secret, b }; }\nprobability ( v ) { table 0.5, 0.5; }\n",
		"private/page.html": "<p>secret</p>",
		"plugins/plugin.py": loadingPlugin,
	} {
		path := filepath.Join(directory, name)
		err := os.MkdirAll(filepath.Dir(path), 0o700)
		if err == nil {
			err = os.WriteFile(path, []byte(content), 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return directory
}

// fileCalls access a file. The queries work on any connection, and the writes use the temp schema, which is always writable.
var fileCalls = []string{
	"probrel_import('private.csv', 'table=t', 'schema=temp')", "probrel_import('private', 'schema=temp')",
	"probrel_import('-', 'schema=temp')", "probrel_classify('private.csv', 'schema=temp')",
	"probrel_classify('model=private.pdl', 'schema=temp')",
	"probrel_evaluate('report=report.html', 'schema=temp')", "probrel_evaluate('model=private.pdl', 'schema=temp')",
	"probrel_query('file=private.pdl')", "probrel_query('file=private.bif')", `probrel_query('include "private.pdl";')`,
	"probrel_run('p', 'file=private.pdl', 'schema=temp')", "probrel_compile('p', 'file=private.pdl', 'dialect=pdl')",
	"probrel_explain_atom('file=private.pdl', 'a(1)')",
}

func TestDatasetteVisitorsCannotAccessFiles(t *testing.T) {
	library := hosttest.BuildLibrary(t)
	for _, c := range []struct{ args, database string }{
		{"-i site.db --load-extension LIBRARY", "site"},
		{"site.db --load-extension LIBRARY", "site"},
		{"--memory --load-extension LIBRARY", "_memory"},
		{"site.db --crossdb --load-extension LIBRARY", "_memory"},
		{"--memory --plugins-dir plugins", "_memory"},
	} {
		t.Run(c.args, func(t *testing.T) {
			directory := createServerDirectory(t)
			args := strings.Fields(strings.ReplaceAll(c.args, "LIBRARY", library))
			databaseURL := startDatasette(t, directory, append(args, "--setting", "num_sql_threads", "1", "--setting", "sql_time_limit_ms", "20000")...) + "/" + c.database
			// Loading the extension again, which Datasette allows, must not reset the policy.
			for _, entryPoint := range []string{"sqlite3_extension_init", "probrel_init"} {
				queryDatasette(t, databaseURL, fmt.Sprintf("SELECT load_extension('%s', '%s')", library, entryPoint))
			}
			for _, call := range fileCalls {
				if body := queryDatasette(t, databaseURL, "SELECT "+call); !strings.Contains(body, "file access is disabled") || strings.Contains(body, "secret") {
					t.Errorf("%s returned %s", call, body)
				}
			}
			if _, err := os.Stat(filepath.Join(directory, "report.html")); err == nil {
				t.Error("a visitor wrote report.html")
			}
			if body := queryDatasette(t, databaseURL, `SELECT probrel_query('0.25 a; ?- a;')`); !strings.Contains(body, "0.25") {
				t.Errorf("a query without files returned %s", body)
			}
		})
	}
}

func TestDatasetteTimeLimitStopsSolver(t *testing.T) {
	baseURL := startDatasette(t, t.TempDir(), "--memory", "--load-extension", hosttest.BuildLibrary(t))
	// Exact inference on this dense bipartite graph runs until the solver's budget of a minute is exhausted.
	const sql = `WITH RECURSIVE n(x) AS (SELECT 0 UNION ALL SELECT x + 1 FROM n LIMIT 26) SELECT probrel_query(
		(SELECT group_concat(format('0.5 r(%d); 0.5 t(%d);', x, x), '') FROM n) ||
		(SELECT group_concat(format('0.01 s(%d, %d);', a.x, b.x), '') FROM n a, n b) || 'q :- r(X) & s(X, Y) & t(Y); ?- q;')`
	start := time.Now()
	body := queryDatasette(t, baseURL+"/_memory", sql)
	t.Logf("the limit of 1s took effect after %v", time.Since(start))
	if !strings.Contains(body, "took too long") || time.Since(start) > 10*time.Second {
		t.Errorf("the query returned %s", body)
	}
}

package identity_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/probrel/probrel/internal/testutil/sqltest"
)

const (
	pagesSQL  = "SELECT url, coalesce(text, html) FROM document ORDER BY id"
	titlesSQL = "SELECT url, title FROM document ORDER BY id"
	labelsSQL = "SELECT class, coalesce(title, text, html) FROM label LEFT JOIN document USING (url) ORDER BY 1, 2"
)

// fixture is a database and a temporary working directory.
type fixture struct{ sqltest.DB }

func runOnEachHost(t *testing.T, test func(f fixture)) {
	t.Helper()
	sqltest.RunOnEachHost(t, func(db sqltest.DB) {
		db.T.Chdir(db.T.TempDir())
		test(fixture{db})
	})
}

func (f fixture) requireNoError(err error) {
	f.T.Helper()
	if err != nil {
		f.T.Fatal(err)
	}
}

func (f fixture) writeFile(path, content string) {
	f.T.Helper()
	f.requireNoError(os.MkdirAll(filepath.Dir(path), 0o700))
	f.requireNoError(os.WriteFile(path, []byte(content), 0o600))
}

func (f fixture) moveFile(oldPath, newPath string) {
	f.T.Helper()
	f.requireNoError(os.MkdirAll(filepath.Dir(newPath), 0o700))
	f.requireNoError(os.Rename(oldPath, newPath))
}

func (f fixture) tryImport(args ...string) (report string, err error) {
	parameters := make([]any, len(args))
	for i, arg := range args {
		parameters[i] = arg
	}
	return f.TryQuery("SELECT probrel_import(?"+strings.Repeat(", ?", len(args)-1)+")", parameters...)
}

func (f fixture) mustImport(args ...string) string {
	f.T.Helper()
	report, err := f.tryImport(args...)
	f.requireNoError(err)
	return report
}

// importFile writes content to path, imports it and returns the report.
func (f fixture) importFile(path, content string, options ...string) string {
	f.T.Helper()
	f.writeFile(path, content)
	return f.mustImport(append(options, path)...)
}

func (f fixture) importStdin(content string) {
	f.T.Helper()
	f.writeFile("piped", content)
	file, err := os.Open("piped")
	f.requireNoError(err)
	defer func(original *os.File) { os.Stdin = original }(os.Stdin)
	defer file.Close()
	os.Stdin = file
	f.mustImport("-")
}

func (f fixture) expectImportError(expected string, args ...string) {
	f.T.Helper()
	if _, err := f.tryImport(args...); err == nil || !strings.Contains(err.Error(), expected) {
		f.T.Errorf("importing %q returned %v, expected an error with %q", args, err, expected)
	}
}

func (f fixture) expectReport(report, expected string) {
	f.T.Helper()
	if !strings.Contains(report, expected) {
		f.T.Errorf("report = %q, expected it to contain %q", report, expected)
	}
}

// removeSources puts the database into the state of one that was migrated from format 1.
func (f fixture) removeSources() {
	f.MustExec("DELETE FROM probrel_source")
}

func formatMessage(subject, body string) string {
	return fmt.Sprintf("From: ann@example.org\nSubject: %s\nMessage-ID: <%[1]s@example.org>\n\n%s\n", subject, body)
}

const mboxSeparator = "From ann@example.org Mon Jan  1 10:00:00 2001\n"

func formatMbox(subjects ...string) (mbox string) {
	for _, subject := range subjects {
		mbox += mboxSeparator + formatMessage(subject, "about "+subject) + "\n"
	}
	return mbox
}

func newFixture(t *testing.T) fixture { return fixture{sqltest.New(t)} }

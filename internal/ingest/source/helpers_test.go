package source

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/probrel/probrel/internal/ingest/source/columns"
	"github.com/probrel/probrel/internal/ingest/source/record"
)

// writeFiles creates contentByName in a new working directory.
func writeFiles(t *testing.T, contentByName map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, content := range contentByName {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o750), os.WriteFile(name, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
}

func newFiles(paths ...string) Files { return Files{Paths: paths} }

// readBatch returns all records of files as one batch.
func readBatch(t *testing.T, files Files) (all record.Batch, err error) {
	t.Helper()
	all.Skipped = map[string]int{}
	out := record.NewStream(func(batch record.Batch) error {
		all.Pages, all.Links = append(all.Pages, batch.Pages...), append(all.Links, batch.Links...)
		all.Labels, all.Redirects = append(all.Labels, batch.Labels...), append(all.Redirects, batch.Redirects...)
		all.Warnings = append(all.Warnings, batch.Warnings...)
		for reason, count := range batch.Skipped {
			all.Skipped[reason] += count
		}
		return nil
	})
	for _, path := range files.Paths {
		err = errors.Join(err, files.Read(t.Context(), path, out))
	}
	return all, err
}

// readRecords returns one line for each record of files, sorted. If pageColumns is not empty, pages show only those.
func readRecords(t *testing.T, files Files, pageColumns ...string) (lines []string, err error) {
	t.Helper()
	addLine := func(format string, args ...any) {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf(format, args...)))
	}
	batch, err := readBatch(t, files)
	for _, page := range batch.Pages {
		line := "page " + page.URL
		for i, name := range page.Columns {
			if text := page.Values[i].String(); text != "" && (pageColumns == nil || slices.Contains(pageColumns, name)) {
				line += fmt.Sprintf(" %s=%.60s", name, text)
			}
		}
		addLine("%s", line)
	}
	for _, link := range batch.Links {
		addLine("link %s %s %s%s", link.Origin, link.Destination, link.Anchor, link.Strength)
	}
	for _, label := range batch.Labels {
		addLine("label %s %s %v", label.URL, label.Class, label.Prob)
	}
	for _, redirect := range batch.Redirects {
		addLine("redirect %s %s", redirect.URL, redirect.Target)
	}
	for reason, count := range batch.Skipped {
		addLine("skip %d %s", count, reason)
	}
	for _, warning := range batch.Warnings {
		addLine("note %.45s", warning)
	}
	slices.Sort(lines)
	return lines, err
}

func checkRecords(t *testing.T, files Files, expected ...string) {
	t.Helper()
	checkColumns(t, files, nil, expected...)
}

// checkContent is checkRecords without the extra columns of pages.
func checkContent(t *testing.T, files Files, expected ...string) {
	t.Helper()
	checkColumns(t, files, []string{"title", "html", "text", "date"}, expected...)
}

func checkColumns(t *testing.T, files Files, pageColumns []string, expected ...string) {
	t.Helper()
	slices.Sort(expected)
	if actual, err := readRecords(t, files, pageColumns...); err != nil || !slices.Equal(actual, expected) {
		t.Errorf("%s:\n  actual %q, %v\nexpected %q", files.Paths, actual, err, expected)
	}
}

func checkError(t *testing.T, files Files, expected string) {
	t.Helper()
	if _, err := readBatch(t, files); err == nil || !strings.Contains(err.Error(), expected) {
		t.Errorf("actual error %v; expected %s", err, expected)
	}
}

// writeFile creates a file called f in a new working directory. Each of columnOptions is a value of --column.
func writeFile(t *testing.T, content string, columnOptions ...string) Files {
	t.Helper()
	writeFiles(t, map[string]string{"f": content})
	overrides, err := columns.ParseOverrides("", columnOptions)
	if err != nil {
		t.Fatal(err)
	}
	return Files{Paths: []string{"f"}, Choices: overrides}
}

func compressText[W io.WriteCloser](newWriter func(io.Writer) W, text string) string {
	var compressed bytes.Buffer
	writer := newWriter(&compressed)
	_, _ = io.WriteString(writer, text)
	_ = writer.Close()
	return compressed.String()
}

func formatWARC(recordType, url, fields, block string) string {
	return fmt.Sprintf("WARC/1.0\r\nWARC-Type: %s\r\nWARC-Target-URI: %s\r\n%sContent-Length: %d\r\n\r\n%s\r\n\r\n",
		recordType, url, fields, len(block), block)
}

// formatZip takes the name and the content of each member in turn.
func formatZip(namesAndContents ...string) string {
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	for member := range slices.Chunk(namesAndContents, 2) {
		content, _ := writer.Create(member[0]) // A bytes.Buffer cannot fail.
		_, _ = io.WriteString(content, member[1])
	}
	_ = writer.Close()
	return archive.String()
}

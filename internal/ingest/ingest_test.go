package ingest_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/probrel/probrel/internal/ingest"
	"github.com/probrel/probrel/internal/option"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/testutil/hosttest/conntest"
	"github.com/probrel/probrel/schema"
	"github.com/probrel/probrel/sqlfuncs"
)

// BenchmarkImport excludes indexing.
func BenchmarkImport(b *testing.B) {
	words := strings.Repeat("some, words\n", 150)
	for _, c := range []struct {
		name, header string
		rows         int
		row          func(i int) string
	}{
		{"pages", "url,text", 20_000, func(i int) string { return fmt.Sprintf("%d,\"%s\"", i, words) }},
		{"links", "origin,destination", 1_000_000, func(i int) string { return fmt.Sprintf("%d,%d", i*7919%100_003, i%99_991) }},
		{"table", "x,y,p", 1_000_000, func(i int) string { return fmt.Sprintf("%d,n%d,0.%d", i, i%1000, i%97) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			path, lines := filepath.Join(b.TempDir(), "file.csv"), []string{c.header}
			for i := range c.rows {
				lines = append(lines, c.row(i))
			}
			if err := os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o600); err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				conn := conntest.New(b, sqlfuncs.Library())
				if err := host.Atomically(conn, func() error { return importFile(conn, path, c.name == "table") }); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func importFile(conn host.Conn, path string, asTable bool) error {
	request := ingest.ParseRequest(option.NewSet("file=" + path))
	if asTable {
		_, err := request.ImportTable(conn, "", "t")
		return err
	}
	db, err := schema.Ensure(conn, schema.Location{})
	if err == nil {
		_, err = request.Import(db)
	}
	return err
}

package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/jmoiron/sqlx"

	"github.com/probrel/probrel/bench/harness"
	"github.com/probrel/probrel/driver/mattn"
)

func (l *latencyBench) measureWriterWait() error {
	webKB, err := l.classifyWebKB()
	if err != nil {
		return err
	}
	for _, journalMode := range []string{"wal", "delete"} {
		path, err := l.copyDatabase(webKB.db)
		if err != nil {
			return err
		}
		writer, err := mattn.Open(path)
		if err != nil {
			return err
		}
		defer writer.Close()
		writer.SetMaxOpenConns(1)
		if _, err := writer.Exec("PRAGMA journal_mode = " + journalMode + "; PRAGMA synchronous = off; PRAGMA busy_timeout = 0; CREATE TABLE note (text)"); err != nil {
			return err
		}
		for _, via := range harness.Interfaces {
			ctx, cancel := context.WithCancel(context.Background())
			result := make(chan writerWait)
			go func() { result <- writeUntilCanceled(ctx, writer) }()
			run, err := l.RunSQL(via, path, "SELECT probrel_classify()")
			cancel()
			wait := <-result
			if err != nil {
				return err
			}
			setup := fmt.Sprintf("on WebKB: %s, journal_mode %s", via, journalMode)
			l.addRow("another writer's longest wait "+setup, harness.Result{Wall: wait.longest}, "classify", run, "0.2x")
			l.addRow("its total wait", harness.Result{Wall: wait.total}, "classify", run, "")
		}
	}
	return nil
}

// writerWait is the time for which a database was locked: in one interval, and in all.
type writerWait struct{ longest, total time.Duration }

// writeUntilCanceled tries to insert a row every few milliseconds.
func writeUntilCanceled(ctx context.Context, db *sqlx.DB) (wait writerWait) {
	const interval = 5 * time.Millisecond
	var current time.Duration
	for ctx.Err() == nil {
		start := time.Now()
		_, err := db.Exec("INSERT INTO note VALUES ('x')")
		time.Sleep(interval)
		if err == nil {
			current = 0
			continue
		}
		elapsed := time.Since(start)
		current += elapsed
		wait = writerWait{max(wait.longest, current), wait.total + elapsed}
	}
	return wait
}

func (l *latencyBench) measureSmallImports() error {
	const pagesPerImport = 30
	header, rows, err := readWebKBPages()
	if err != nil {
		return err
	}
	var paths []string // The first file has all pages.
	for _, part := range slices.Insert(slices.Collect(slices.Chunk(rows, pagesPerImport)), 0, rows) {
		var text bytes.Buffer
		path := l.NewTempPath("pages.csv")
		if err := errors.Join(csv.NewWriter(&text).WriteAll(slices.Insert(slices.Clone(part), 0, header)), os.WriteFile(path, text.Bytes(), 0o600)); err != nil {
			return err
		}
		paths = append(paths, path)
	}
	for _, via := range []harness.Interface{harness.ViaCLI, harness.ViaMattn} {
		newJob := func(paths []string) func() (harness.Result, error) {
			var statements []string
			for _, path := range paths {
				statements = append(statements, "SELECT probrel_import('"+strings.ReplaceAll(path, "'", "''")+"')")
			}
			return func() (harness.Result, error) {
				db := l.NewTempPath("imports.db")
				defer os.Remove(db)
				return l.RunSQL(via, db, statements...)
			}
		}
		parts := paths[1:]
		costs, err := l.MeasureMedians(newJob(paths[:1]), newJob(parts), newJob(parts[:len(parts)/2]))
		if err != nil {
			return err
		}
		work := fmt.Sprintf("WebKB in %d imports: %s", len(parts), via)
		l.addRow(work, costs[1], "one import", costs[0], "3x")
		l.addRow(work, costs[1], "the first half of them", costs[2], "2x")
	}
	return nil
}

func readWebKBPages() (header []string, rows [][]string, err error) {
	path, err := harness.FindDataPath("webkb", "pages.csv.gz")
	if err != nil {
		return nil, nil, err
	}
	compressed, err := os.ReadFile(path)
	if err != nil {
		return nil, nil, err
	}
	text, err := gzip.NewReader(bytes.NewReader(compressed))
	if err != nil {
		return nil, nil, err
	}
	rows, err = csv.NewReader(text).ReadAll()
	if err != nil {
		return nil, nil, err
	}
	return rows[0], rows[1:], nil
}

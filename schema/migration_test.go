package schema_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/probrel/probrel/internal/testutil/hosttest"
	"github.com/probrel/probrel/internal/testutil/sqltest"
	"github.com/probrel/probrel/schema"
)

const (
	versionSQL = "SELECT version FROM probrel_format"
	// migrateSQL is the smallest write.
	migrateSQL = "SELECT probrel_index()"
)

func readGzipFile(t testing.TB, path string) []byte {
	t.Helper()
	compressed, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	reader, err := gzip.NewReader(bytes.NewReader(compressed))
	if err != nil {
		t.Fatal(err)
	}
	content, err := io.ReadAll(reader)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

// copyFixture returns the path of a writable copy of testdata/NAME.db.gz.
func copyFixture(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name+".db")
	if err := os.WriteFile(path, readGzipFile(t, "testdata/"+name+".db.gz"), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// expectRecordedRows compares each query of queries.sql with the rows that the release which wrote the fixture returned.
func expectRecordedRows(db sqltest.DB, fixture string) {
	db.T.Helper()
	queries, err := os.ReadFile("testdata/complete/queries.sql")
	if err != nil {
		db.T.Fatal(err)
	}
	decoder := json.NewDecoder(bytes.NewReader(readGzipFile(db.T, "testdata/"+fixture+".json.gz")))
	for query := range strings.Lines(string(queries)) {
		var expected []map[string]any
		if err := decoder.Decode(&expected); err != nil || len(expected) == 0 {
			db.T.Fatalf("%s has no recorded rows: %v", query, err)
		}
		if err := compareRows(db, query, expected); err != nil {
			db.T.Errorf("%s%v", query, err)
		}
	}
}

func compareRows(db sqltest.DB, query string, expected []map[string]any) error {
	rows, err := db.Queryx(query)
	if err != nil {
		return err
	}
	defer rows.Close()
	rowCount := 0
	for ; rows.Next(); rowCount++ {
		actual := map[string]any{}
		if err := rows.MapScan(actual); err != nil {
			return err
		}
		if rowCount >= len(expected) || len(actual) != len(expected[rowCount]) {
			return fmt.Errorf("unexpected row %v", actual)
		}
		for column, cell := range actual {
			if !isSameCell(cell, expected[rowCount][column]) {
				return fmt.Errorf("row %d is %v, expected %v", rowCount+1, actual, expected[rowCount])
			}
		}
	}
	if rows.Err() == nil && rowCount < len(expected) {
		return fmt.Errorf("%d rows, expected %d", rowCount, len(expected))
	}
	return rows.Err()
}

// isSameCell allows for the float32 arithmetic of the fitted models.
func isSameCell(actual, expected any) bool {
	if integer, ok := actual.(int64); ok {
		actual = float64(integer)
	}
	actualNumber, isActualNumber := actual.(float64)
	expectedNumber, isExpectedNumber := expected.(float64)
	return actual == expected || isActualNumber && isExpectedNumber && math.Abs(actualNumber-expectedNumber) < 1e-5
}

func TestEveryFormatReturnsItsRecordedRows(t *testing.T) {
	for version := 1; version <= schema.Version; version++ {
		fixture := "complete" + strconv.Itoa(version)
		t.Run(fixture, func(t *testing.T) {
			hosttest.RunOnEachHost(t, func(t *testing.T, open hosttest.Open) {
				path := copyFixture(t, fixture)
				readOnlyURI := "file:" + filepath.ToSlash(path) + "?mode=ro"
				reader := sqltest.UseOneConnection(t, open(t, readOnlyURI))
				expectRecordedRows(reader, fixture)
				reader.ExpectRows(versionSQL, strconv.Itoa(version))

				sqltest.UseOneConnection(t, open(t, path)).MustExec(migrateSQL)
				reader.ExpectRows(versionSQL, strconv.Itoa(schema.Version))
				expectRecordedRows(reader, fixture) // This connection was open during the migration.
				expectRecordedRows(sqltest.UseOneConnection(t, open(t, readOnlyURI)), fixture)
			})
		})
	}
}

func TestMigrationPreservesOnlyTheUsersVirtualTables(t *testing.T) {
	db := sqltest.OpenFile(t, copyFixture(t, "complete1"))
	db.MustExec(migrateSQL)
	db.ExpectRows("SELECT name FROM sqlite_master WHERE sql LIKE 'CREATE VIRTUAL%' AND sql NOT LIKE '%USING probrel(%'", "stem_doc")
	db.ExpectRows("SELECT name FROM sqlite_master WHERE sql LIKE 'CREATE VIRTUAL%model of the task%'", "")
	db.ExpectContains("EXPLAIN QUERY PLAN SELECT * FROM pr_document LEFT JOIN pr_posterior USING (url)", "probrel_belief_row USING PRIMARY KEY (url=?)")

	db.MustExec("SELECT probrel_classify('task=stems', 'model=knn')")
	db.ExpectError("SELECT * FROM pr_cpd_multinomial_prior_stems", "no such table")
	db.ExpectRows("SELECT count(*) > 0 FROM pr_cpd_knn_idf_stems", "1")
}

func TestFailedFirstWriteDoesNotMigrate(t *testing.T) {
	db := sqltest.OpenFile(t, copyFixture(t, "complete1"))
	db.ExpectError("SELECT probrel_import('absent.csv')", "absent.csv")
	db.MustExec("BEGIN", migrateSQL, "ROLLBACK")
	db.MustExec("CREATE TABLE probrel_model_table (mine)")
	db.ExpectError(migrateSQL, `"probrel_model_table", and probrel needs that name`)
	db.ExpectRows(versionSQL, "1")
	expectRecordedRows(db, "complete1")
}

func TestFormat1DatabaseSupportsEveryWrite(t *testing.T) {
	db := sqltest.OpenFile(t, copyFixture(t, "format1"))
	db.ExpectRows(predictionsSQL, expectedPredictions)
	db.ExpectRows(predictSQL, "dog")
	db.ExpectContains("SELECT probrel_import(?, 'table=plain')", "into plain", labelFile)
	db.MustExec("INSERT INTO document (url, text) VALUES ('d4', 'dog barks')", "UPDATE document SET text = 'dog barks' WHERE url = 'd1'")
	db.ExpectContains(classifySQL, "indexed 2 pages and 2 links")
	db.ExpectRows(predictionsSQL, expectedPredictions+"; d4 dog")
	db.ExpectRows("SELECT prob FROM cpd_multinomial_prior_noise", "0.5; 0.5")
	db.MustExec("SELECT probrel_drop('roads')", "SELECT probrel_drop('homes.prm')")
	db.ExpectRows("SELECT name FROM sqlite_master WHERE name IN ('leaves', 'reach', 'owner_home', 'pet_size_cpd')", "")
}

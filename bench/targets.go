package main

import (
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/probrel/probrel/bench/harness"
)

const targetFoldCount = 5

// targetSet is a public database and the column to predict in it.
type targetSet struct {
	name, table, column string
	hasPeer             bool
}

var targetSets = []targetSet{
	{"titanic", "passenger", "survived", true},
	{"mutagenesis", "molecule", "mutagenic", true},
	{"financial", "loan", "status", true},
	{"chinook", "Track", "GenreId", false},
}

// targetScore totals the folds of one tool.
type targetScore struct {
	correctCount, rowCount int
	cost                   harness.Result
}

func (s *targetScore) addFold(expected [][]string, predicted map[string]string, cost harness.Result) {
	for _, row := range expected {
		if predicted[row[0]] == row[1] {
			s.correctCount++
		}
	}
	s.rowCount, s.cost = s.rowCount+len(expected), s.cost.Add(cost)
}

func (s *targetScore) formatAccuracy() string {
	return harness.FormatPercent(float64(s.correctCount) / float64(s.rowCount))
}

func benchmarkTargets(b *harness.Bench, args []string) error {
	table := harness.NewTable("database", "accuracy", "time", "peak memory", "peer's accuracy", "peer's time", "speed-up")
	defer table.Print()
	for _, set := range targetSets {
		if len(args) > 0 && !slices.Contains(args, set.name) {
			continue
		}
		var own, peer targetScore
		for fold := range targetFoldCount {
			if err := runTargetFold(b, set, fold, &own, &peer); err != nil {
				return err
			}
		}
		row := []any{set.name, own.formatAccuracy(), own.cost.DivideBy(targetFoldCount).Wall, own.cost.PeakMemory}
		if set.hasPeer {
			row = append(row, peer.formatAccuracy(), peer.cost.DivideBy(targetFoldCount).Wall, harness.FormatRatio(peer.cost.Wall, own.cost.Wall))
		}
		table.AddRow(row...)
	}
	return nil
}

// runTargetFold sets the labels of one fold to NULL, and has each tool predict them.
func runTargetFold(b *harness.Bench, set targetSet, fold int, own, peer *targetScore) error {
	db := b.NewTempPath(set.name + ".db")
	defer os.Remove(db)
	if err := decompressData(db, "relational", set.name+".db.gz"); err != nil {
		return err
	}
	inFold := fmt.Sprintf(" WHERE rowid %% %d = %d", targetFoldCount, fold)
	expected, err := b.Query(db, "SELECT rowid, "+set.column+" FROM "+set.table+inFold)
	if err != nil {
		return err
	}
	if _, err := b.RunCLI("sql", db, "UPDATE "+set.table+" SET "+set.column+" = NULL"+inFold); err != nil {
		return err
	}
	if set.hasPeer {
		var output struct{ Classes map[string]string }
		cost, err := b.RunPeer(&output, "deep_features.py", db, set.table, set.column)
		if err != nil {
			return err
		}
		peer.addFold(expected, output.Classes, cost)
	}
	cost, err := b.RunCLI("classify", db, "--target", set.table+"."+set.column)
	if err != nil {
		return err
	}
	rows, err := b.Query(db, "SELECT id, class FROM "+set.table+"_"+set.column+"_classification WHERE NOT labelled")
	predicted := map[string]string{}
	for _, row := range rows {
		predicted[row[0]] = row[1]
	}
	own.addFold(expected, predicted, cost)
	return err
}

// decompressData writes the gzipped data file named by parts to path.
func decompressData(path string, parts ...string) error {
	source, err := harness.FindDataPath(parts...)
	if err != nil {
		return err
	}
	file, err := os.Open(source)
	if err != nil {
		return err
	}
	defer file.Close()
	reader, err := gzip.NewReader(file)
	if err != nil {
		return err
	}
	content, err := io.ReadAll(reader)
	if err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o600)
}

// ticketsSQL makes tickets with ten events each, and a tenth as many customers. The team depends on the subject, on the
// customer and on the events, and is NULL in half of the rows. The random numbers are a hash of the row number.
const ticketsSQL = `
PRAGMA journal_mode = OFF;
CREATE TEMP VIEW draw AS
  WITH RECURSIVE up(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up WHERE n < 10 * %[1]d),
    once AS (SELECT n, (n * 1103515245 + 12345) %% 2147483647 AS x FROM up)
  SELECT n, x * x %% 2147483647 AS x FROM once;
CREATE TABLE customer(id INTEGER PRIMARY KEY, plan TEXT, seats INTEGER);
CREATE TABLE ticket(id INTEGER PRIMARY KEY, customer_id REFERENCES customer, subject TEXT, priority INTEGER, team TEXT);
CREATE TABLE event(id INTEGER PRIMARY KEY, ticket_id REFERENCES ticket, kind TEXT, seconds REAL);
INSERT INTO customer SELECT n, 'plan' || (x %% 4), x %% 499 FROM draw LIMIT %[1]d / 10;
INSERT INTO ticket SELECT n, 1 + x / 7 %% (%[1]d / 10), printf('w%%d w%%d w%%d topic%%d', x %% 50021, x %% 4999, x %% 499, iif(x %% 103 < 50, x %% 5, x %% 7)),
  x %% 3, iif(n %% 2, NULL, 'team' || iif(x %% 107 < 30, x / 7 %% (%[1]d / 10) %% 5, x %% 5)) FROM draw LIMIT %[1]d;
INSERT INTO event SELECT n, ticket.id, 'kind' || iif(x %% 101 < 20, ticket.priority, x %% 11), x %% 10007 / 10.0
  FROM draw CROSS JOIN ticket ON ticket.id = 1 + x %% %[1]d;`

func benchmarkTargetScale(b *harness.Bench, _ []string) error {
	table := harness.NewTable("rows", "related rows", "time", "CPU", "peak memory", "ratio to a tenth", "in CPU")
	defer table.Print()
	var baseline harness.Result
	for i, rowCount := range []int{100_000, 1_000_000} {
		db := b.NewTempPath("tickets.db")
		if _, err := b.RunCLI("sql", db, fmt.Sprintf(ticketsSQL, rowCount)); err != nil {
			return err
		}
		cost, err := b.RunCLI("classify", db, "--target", "ticket.team")
		if err != nil {
			return err
		}
		if i == 0 {
			baseline = cost
		}
		table.AddRow(rowCount, 10*rowCount, cost.Wall, cost.CPU, cost.PeakMemory, harness.FormatRatio(cost.Wall, baseline.Wall), harness.FormatRatio(cost.CPU, baseline.CPU))
	}
	return nil
}

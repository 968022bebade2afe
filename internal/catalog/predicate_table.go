package catalog

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/probrel/probrel/compiler"
	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/internal/executor"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// Connect opens the virtual table of a predicate. Unlike a view, it receives a query's equality constraints. args are
// the program, the predicate and the typed columns, each as a string literal.
func Connect(conn host.Conn, table host.TableName, args []string) (host.Table, error) {
	if len(args) < 2 {
		return nil, errors.New("probrel_run creates the tables of this module; call that instead")
	}
	names := make([]string, len(args))
	for i, arg := range args {
		names[i] = unquoteArgument(arg)
	}
	columns := make([]host.Column, len(names)-2)
	for i, name := range names[2:] {
		columns[i].Name = name
		for _, columnType := range compiler.ColumnTypes {
			if columnName, hasType := strings.CutSuffix(name, columnType); hasType {
				columns[i] = host.Column{Name: columnName, Type: strings.TrimSpace(columnType)}
			}
		}
	}
	return predicateTable{conn, table.Schema, names[0], names[1], columns}, nil
}

func unquoteArgument(literal string) string {
	return strings.ReplaceAll(strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(literal), "'"), "'"), "''", "'")
}

type predicateTable struct {
	conn                       host.Conn
	schema, program, predicate string
	columns                    []host.Column
}

func (t predicateTable) Columns() []host.Column {
	columns := append(slices.Clip(t.columns), host.Column{Name: "prob", Type: "REAL"}, host.Column{Name: "log_prob", Type: "REAL"})
	if hasErrorBound(t.columns) {
		columns = append(columns, host.Column{Name: errorBoundColumn, Type: "REAL", Hidden: true})
	}
	return columns
}

func (t predicateTable) Plan(bindable []int) (host.Plan, bool) {
	bound := slices.DeleteFunc(slices.Clone(bindable), func(column int) bool { return column >= len(t.columns) })
	switch {
	case len(bound) > 0:
		return host.Plan{Bound: bound, Cost: 100 / float64(len(bound)), RowCount: 10}, true
	case t.needsSolver(): // A full scan may be intractable, so a join should bind the keys.
		return host.Plan{Cost: 1e10, RowCount: 1e5}, true
	}
	return host.Plan{Cost: 1e7, RowCount: 1e5}, true
}

// needsSolver ignores errors, which Scan reports.
func (t predicateTable) needsSolver() bool {
	program, err := openStoredProgram(t.conn, t.schema, t.program)
	if err != nil || program.Model != nil || program.FindPredicate(t.predicate) == nil {
		return false
	}
	return plan.ContainsNode(program.Plan(program.FindPredicate(t.predicate)), compiler.NeedsSolver)
}

func (t predicateTable) Scan(bound []int, keys []value.Value) (host.Rows, error) {
	return t.startScan(false, bound, keys)
}

func (t predicateTable) CanDescend(column int) bool { return column == len(t.columns) }

func (t predicateTable) ScanDescending(_ int, bound []int, keys []value.Value) (host.Rows, error) {
	return t.startScan(true, bound, keys)
}

func (t predicateTable) startScan(bestFirst bool, bound []int, keys []value.Value) (host.Rows, error) {
	program, err := openStoredProgram(t.conn, t.schema, t.program)
	if err != nil {
		return nil, err
	}
	predicate := program.FindPredicate(t.predicate)
	if predicate == nil || len(predicate.Columns) != len(t.columns) {
		return nil, fmt.Errorf("the program %q no longer defines %s; run it again", t.program, t.predicate)
	}
	scan := &predicateScan{program: program, session: program.acquireSession(), root: program.Plan(predicate), columns: t.columns, bestFirst: bestFirst}
	scan.canSample = program.tables.approximate+program.Approximate > 0 && plan.ContainsNode(scan.root, compiler.NeedsSolver)
	return scan.Rescan(bound, keys)
}

// materializeAfter is how long a join may look up single keys before all rows are materialized.
const materializeAfter = 200 * time.Millisecond

// predicateScan is one cursor, which a join restarts for each key.
type predicateScan struct {
	host.Rows
	program         *storedProgram
	session         *executor.Session
	root            *plan.Node
	columns         []host.Column
	firstRescanTime time.Time
	nextAttempt     time.Duration // measured from firstRescanTime
	scanCount       int
	isMaterialized  bool
	bestFirst       bool
	canSample       bool
}

func (s *predicateScan) Rescan(bound []int, keys []value.Value) (host.Rows, error) {
	s.Close()
	s.scanCount++
	if s.scanCount == 2 {
		s.firstRescanTime, s.nextAttempt = time.Now(), materializeAfter
	}
	// Materialization errors are ignored: single-key lookups may still succeed, and they report their own errors.
	switch elapsed := time.Since(s.firstRescanTime); {
	case s.isMaterialized || s.scanCount == 1:
	case len(bound) == 0:
		s.isMaterialized, _ = true, s.session.Materialize(s.root)
	case s.scanCount > 8 && elapsed > s.nextAttempt:
		// The timeout equals the join's elapsed time, which bounds the cost at a constant factor of the better
		// strategy.
		s.isMaterialized = s.session.MaterializeWithTimeout(s.root, elapsed) == nil
		s.nextAttempt = 2 * time.Since(s.firstRescanTime)
	}
	query := executor.Query{Root: s.root, BestFirst: s.bestFirst}
	for i, column := range bound {
		filter := plan.Keys{Column: column, Values: []value.Value{keys[i]}}
		if keys[i].IsNumber() && s.columns[column].Type == "" {
			filter.Values = s.program.listEqualKeys(keys[i])
		}
		query.Keys = append(query.Keys, filter)
	}
	rows, err := s.session.OpenView(query)
	if err != nil {
		return nil, err
	}
	s.Rows = rows
	return s, nil
}

// RowKey excludes prob and log_prob, which may differ in the last bit between scans.
func (s *predicateScan) RowKey() (columnCount int, isUnique bool) {
	return len(s.columns), s.root.Unique
}

func (s *predicateScan) Close() {
	if s.Rows != nil {
		s.Rows.Close()
		s.Rows = nil
	}
}

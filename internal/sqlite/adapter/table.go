package adapter

import (
	"fmt"
	"slices"
	"strings"

	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// Module is a virtual table module on one connection.
type Module struct {
	conn       *conn
	definition host.Module
}

// release stops the watcher, because modules are the last objects that a closing connection destroys.
func (m *Module) release() {
	if m.definition.Name == closeHookName {
		m.conn.watcher.close()
	}
}

// Table is a connected virtual table.
type Table struct {
	// Declaration is the argument for sqlite3_declare_vtab.
	Declaration string
	// VisibleColumnCount is the number of columns before the hidden ones.
	VisibleColumnCount int

	conn        *conn
	table       host.Table
	affinities  []value.Affinity
	plans       []scanPlan // indexed by plan number
	cursorCount int
	rowids      rowidState
}

type scanPlan struct {
	bound       []int
	listIndexes []int // the indexes in bound whose keys are whole IN lists
	order       Order // the zero value, unless the table sorts
}

// Connect opens a table. args are the arguments of xConnect.
func (m *Module) Connect(args []string) (t *Table, err error) {
	defer recoverPanic(&err)
	m.conn.requireCacheCheck()
	table, err := m.definition.Connect(m.conn, host.TableName{Schema: args[1], Name: args[2]}, args[3:])
	if err != nil {
		return nil, err
	}
	t = &Table{conn: m.conn, table: table}
	var definitions []string
	for i, column := range table.Columns() {
		definition := host.QuoteIdentifier(column.Name) + " " + column.Type
		switch {
		case column.Hidden:
			definition += " HIDDEN"
		case i == t.VisibleColumnCount:
			t.VisibleColumnCount++
		default:
			return nil, fmt.Errorf("%s: the visible column %s must precede the hidden columns", args[2], column.Name)
		}
		definitions = append(definitions, definition)
		t.affinities = append(t.affinities, value.ParseAffinity(column.Type))
	}
	t.Declaration = "CREATE TABLE x(" + strings.Join(definitions, ", ") + ")"
	t.rowids.keyColumnCount = t.VisibleColumnCount
	return t, nil
}

func (t *Table) release() {
	if hook, ok := t.table.(closeHookTable); ok {
		hook.finalizeStatements()
	}
}

// Constraint is a constraint passed to xBestIndex. BestIndex sets the fields from Argument on.
type Constraint struct {
	Column    int
	Equality  bool
	IsInList  bool // the result of sqlite3_vtab_in
	Usable    bool
	Collation string

	Argument      int // 1-based, or 0 if the scan does not receive the value
	Omit          bool
	PassWholeList bool // the argument for sqlite3_vtab_in
}

// Order is the only term of a query's ORDER BY.
type Order struct {
	Column     int
	Descending bool
}

// Index is the result of xBestIndex.
type Index struct {
	PlanNumber int
	Cost       float64
	RowCount   int64
	IsSorted   bool
}

// BestIndex plans a scan, and records in constraints how it uses each. It returns nil if they allow no scan.
func (t *Table) BestIndex(constraints []Constraint, order Order) (index *Index, err error) {
	defer recoverPanic(&err)
	t.conn.requireCacheCheck()
	var bindable []int
	for _, c := range constraints {
		if t.canBind(c) && !slices.Contains(bindable, c.Column) {
			bindable = append(bindable, c.Column)
		}
	}
	slices.Sort(bindable)
	for _, c := range constraints {
		if c.Equality && c.Column >= t.VisibleColumnCount && !slices.Contains(bindable, c.Column) {
			return nil, nil // An argument is read from a table that this join order reads later.
		}
	}
	plan, ok := t.table.Plan(bindable)
	if !ok {
		return nil, nil
	}
	scan := scanPlan{bound: slices.Clone(plan.Bound)}
	for i, column := range plan.Bound {
		c := &constraints[slices.IndexFunc(constraints, func(c Constraint) bool { return c.Column == column && t.canBind(c) })]
		c.Argument, c.Omit = i+1, column >= t.VisibleColumnCount
		c.PassWholeList = c.IsInList && !c.Omit && t.affinities[column] != value.NumericAffinity
		if c.PassWholeList {
			scan.listIndexes = append(scan.listIndexes, i)
		}
	}
	if sorter, ok := t.table.(host.Sorter); ok && scan.listIndexes == nil && order.Descending && sorter.CanDescend(order.Column) {
		scan.order = order
	}
	return &Index{PlanNumber: t.internPlan(scan), Cost: plan.Cost, RowCount: max(plan.RowCount, 1), IsSorted: scan.order.Descending}, nil
}

// canBind reports whether a scan could use c. A scan compares keys byte by byte.
func (t *Table) canBind(c Constraint) bool {
	return c.Equality && c.Usable && c.Column >= 0 && (c.Column >= t.VisibleColumnCount || strings.EqualFold(c.Collation, "BINARY"))
}

// internPlan returns the index of plan in t.plans, and appends it if it is new.
func (t *Table) internPlan(plan scanPlan) int {
	for i, other := range t.plans {
		if slices.Equal(other.bound, plan.bound) && slices.Equal(other.listIndexes, plan.listIndexes) && other.order == plan.order {
			return i
		}
	}
	t.plans = append(t.plans, plan)
	return len(t.plans) - 1
}

package unroll

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/probrel/probrel/compiler/prm"
	"github.com/probrel/probrel/internal/executor"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/symbol"
)

// code is the index of an interned value.
type code = int32

const (
	none code = 0 // the code of prm.None
	// unknown marks an unobserved code or a missing row.
	unknown = -1
	// maxDistinctValues bounds the distinct values of a column.
	maxDistinctValues = 1000
)

func (m *Model) internValue(v value.Value) code {
	return symbol.Key(m.symbols.Intern(v))
}

func (m *Model) getValue(c code) value.Value { return m.symbols.Value(c) }

func (m *Model) formatValue(c code) string { return host.FormatLiteral(m.getValue(c)) }

// readAtoms returns each atom of the predicate name once, with its weight.
func (m *Model) readAtoms(name prm.Predicate) executor.Result {
	return must(m.session.EvaluateAll(m.program.Plan(m.program.FindPredicate(string(name)))))
}

// readBag returns the atoms of the predicate name with possible duplicates, which avoids a sort.
func (m *Model) readBag(name prm.Predicate) executor.Result {
	return must(m.session.EvaluateAll(m.program.Relations[m.program.FindPredicate(string(name))].Bag()))
}

// entity assigns an index to each row of a table.
type entity struct {
	executor.Result
	name     string
	bySymbol []int32
}

func (m *Model) loadEntity(e *prm.Entity) *entity {
	return memoize(m.data, e.Name, func() *entity {
		rows := &entity{Result: m.readBag(e.Rows), name: e.Name}
		if rows.Len > 0 {
			rows.bySymbol = slices.Repeat([]int32{unknown}, int(slices.Max(rows.Axes[0]))+1)
		}
		for row, id := range rows.Axes[0] {
			if rows.bySymbol[id] != unknown {
				raiseError("%s has two rows whose %s is %s; make that column unique", e.Name, e.ID, host.FormatLiteral(rows.Arg(row, 0)))
			}
			rows.bySymbol[id] = int32(row)
		}
		return rows
	})
}

func (e *entity) getID(row int32) value.Value { return e.Arg(int(row), 0) }

// findRow returns the index of the row whose id is in row i and the given column of result, or unknown.
func (e *entity) findRow(result executor.Result, i, column int) int32 {
	if id := result.Axes[column][i]; int(id) < len(e.bySymbol) {
		return e.bySymbol[id]
	}
	return unknown
}

// column contains the observed cells of an attribute.
type column struct {
	// cells has for each row a code, or for a reference a row of the target, or unknown.
	cells  []int32
	values []code // distinct
	// integralReals contains the values that the column stores as REAL although they equal an INTEGER.
	integralReals map[code]bool
}

func (m *Model) loadColumn(a *prm.Attribute) *column {
	return memoize(m.data, a.Name, func() *column {
		rows, observed := m.loadEntity(a.Entity), m.readBag(a.Cells)
		c := &column{cells: slices.Repeat([]int32{unknown}, rows.Len), integralReals: map[code]bool{}}
		encodeCell := m.newCellEncoder(a, c, observed)
		for i := range observed.Len {
			if row := rows.findRow(observed, i, 0); row != unknown {
				c.cells[row] = encodeCell(i)
			}
		}
		return c
	})
}

func (m *Model) newCellEncoder(a *prm.Attribute, c *column, observed executor.Result) func(i int) int32 {
	if a.By != nil {
		target := m.loadEntity(a.By.Entity)
		return func(i int) int32 { return target.findRow(observed, i, 1) }
	}
	bySymbol := map[int32]code{}
	return func(i int) int32 {
		encoded, seen := bySymbol[observed.Axes[1][i]]
		if !seen {
			v := observed.Arg(i, 1)
			encoded = m.internValue(v)
			bySymbol[observed.Axes[1][i]], c.values = encoded, append(c.values, encoded)
			if v.Kind() != v.Key().Kind() {
				c.integralReals[encoded] = true
			}
		}
		return encoded
	}
}

// getCellValue returns the value of a that has the code c, in the storage class of its column.
func (m *Model) getCellValue(a *prm.Attribute, c code) value.Value {
	v := m.getValue(c)
	if v.Kind() == value.IntKind && m.loadColumn(a).integralReals[c] {
		return value.Real(v.Real())
	}
	return v
}

// loadNumbers returns, for each row, the code of the number in the binned column a, or unknown.
func (m *Model) loadNumbers(a *prm.Attribute) []code {
	return memoize(m.data, a.Name, func() []code {
		rows, observed := m.loadEntity(a.Entity), m.readBag(a.Numbers)
		numbers := slices.Repeat([]code{unknown}, rows.Len)
		for i := range observed.Len {
			if row := rows.findRow(observed, i, 1); row != unknown {
				numbers[row] = m.internValue(observed.Arg(i, 0))
			}
		}
		return numbers
	})
}

// checkColumn fails if a CPD cannot be learned for the values of a.
func (m *Model) checkColumn(a *prm.Attribute) {
	c := m.loadColumn(a)
	for _, v := range c.values {
		if a.Binned && !m.getValue(v).IsNumber() {
			id := m.loadEntity(a.Entity).getID(int32(slices.Index(c.cells, v)))
			raiseError("%s is binned, but contains %s in the row %s; make that a number or NULL", a.Name, m.formatValue(v), host.FormatLiteral(id))
		}
	}
	if len(c.values) > maxDistinctValues {
		raiseError("%[1]s has over %[2]d different values; group them, as with: bin %[1]s INTO 4;", a.Name, maxDistinctValues)
	}
}

// parseNumber converts v to a number. It accepts numeric text, since imported CSV files often store numbers as text.
func parseNumber(v value.Value) (float64, bool) {
	if v.IsNumber() {
		return v.Real(), true
	}
	x, err := strconv.ParseFloat(strings.TrimSpace(v.String()), 64)
	return x, err == nil && !math.IsNaN(x) && !math.IsInf(x, 0)
}

// sortCodes returns the distinct codes in the SQL order of their values, or in numeric order if all the values parse as
// numbers.
func (m *Model) sortCodes(codes []code) []code {
	numeric := !slices.ContainsFunc(codes, func(c code) bool { _, isNumber := parseNumber(m.getValue(c)); return !isNumber })
	return slices.Compact(slices.SortedFunc(slices.Values(codes), func(a, b code) int {
		x, _ := parseNumber(m.getValue(a))
		if y, _ := parseNumber(m.getValue(b)); numeric && x != y {
			return cmp.Compare(x, y)
		}
		return value.Compare(m.getValue(a), m.getValue(b))
	}))
}

package host

import (
	"fmt"
	"slices"
	"strings"

	"github.com/probrel/probrel/internal/sqlite/value"
)

// TableFunction is a table-valued function.
type TableFunction struct {
	Name string
	// Columns are the result's columns, each a name and an optional type: "n INTEGER".
	Columns []string
	// Args names the arguments. The first Required are mandatory; Call receives NULL for an omitted one.
	Args     []string
	Required int
	Call     func(conn Conn, args []value.Value) (Rows, error)
}

// Module returns the module that implements the function.
func (f TableFunction) Module() Module {
	return Module{Name: f.Name, Function: true, Connect: func(conn Conn, _ TableName, _ []string) (Table, error) {
		return functionTable{f, conn}, nil
	}}
}

type functionTable struct {
	function TableFunction
	conn     Conn
}

func (t functionTable) Columns() []Column {
	var columns []Column
	for _, definition := range t.function.Columns {
		name, declaredType, _ := strings.Cut(definition, " ")
		columns = append(columns, Column{Name: name, Type: declaredType})
	}
	for _, name := range t.function.Args {
		columns = append(columns, Column{Name: name, Hidden: true})
	}
	return columns
}

func (t functionTable) Plan(bindable []int) (Plan, bool) {
	bound := slices.DeleteFunc(slices.Clone(bindable), func(column int) bool { return column < len(t.function.Columns) })
	// Each unbound argument raises the cost, so that the planner never prefers to omit one.
	return Plan{Bound: bound, Cost: float64(100 * (1 + len(t.function.Args) - len(bound))), RowCount: 25}, true
}

func (t functionTable) Scan(bound []int, keys []value.Value) (Rows, error) {
	f := t.function
	args := make([]value.Value, len(f.Args))
	for i, name := range f.Args {
		if keyIndex := slices.Index(bound, len(f.Columns)+i); keyIndex >= 0 {
			args[i] = keys[keyIndex]
		} else if i < f.Required {
			return nil, fmt.Errorf("%s requires the argument %s: call it as %s(%s)",
				f.Name, name, f.Name, strings.Join(f.Args[:f.Required], ", "))
		}
	}
	return f.Call(t.conn, args)
}

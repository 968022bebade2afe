package adapter

import (
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// closeHookName names an empty virtual table. sqlite3_close fails while any statement is unfinalized, and
// the only callback before that check is xDisconnect. So statements outlive a call only while this table is connected.
const closeHookName = "probrel_connection"

// connectCloseHook connects the table by compiling a statement that names it, and reports whether it is connected.
func (c *conn) connectCloseHook() bool {
	if !c.hasCloseHook {
		if s, err := compileStmt(c.db, "SELECT 1 FROM "+closeHookName); err == nil {
			s.raw.Finalize()
		}
	}
	return c.hasCloseHook
}

func (c *conn) newCloseHookModule() host.Module {
	return host.Module{Name: closeHookName, Function: true, Connect: func(host.Conn, host.TableName, []string) (host.Table, error) {
		c.hasCloseHook = true
		return closeHookTable{c}, nil
	}}
}

type closeHookTable struct{ conn *conn }

func (closeHookTable) Columns() []host.Column { return []host.Column{{Name: "unused"}} }

func (closeHookTable) Plan([]int) (host.Plan, bool) { return host.Plan{Cost: 1}, true }

func (closeHookTable) Scan([]int, []value.Value) (host.Rows, error) {
	return host.NewSliceRows(nil), nil
}

func (t closeHookTable) finalizeStatements() {
	t.conn.hasCloseHook = false
	t.conn.statements.clear()
	t.conn.finalizeSentinel()
}

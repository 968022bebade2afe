package ingest

import (
	"strings"

	"github.com/probrel/probrel/internal/sqlite/host"
)

func readColumnNames(conn host.Conn, table string) ([]string, error) {
	stmt, err := conn.Prepare("SELECT * FROM " + table + " LIMIT 0")
	if err != nil {
		return nil, err
	}
	defer stmt.Close()
	// A cached statement is prepared again for a changed schema only when it runs.
	if err := host.RunStatement(stmt, nil, nil); err != nil {
		return nil, err
	}
	return stmt.Columns(), nil
}

// isSameName compares identifiers as SQLite does, ignoring case in ASCII only.
func isSameName(a, b string) bool {
	lower := func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}
	return len(a) == len(b) && strings.Map(lower, a) == strings.Map(lower, b)
}

func quoteNames(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = host.QuoteIdentifier(name)
	}
	return strings.Join(quoted, ", ")
}

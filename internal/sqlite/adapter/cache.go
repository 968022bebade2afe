package adapter

import "strings"

// The statement cache is cleared when it reaches either limit.
const (
	maxCachedStatements = 2048
	maxCachedSQLBytes   = 4 << 20
)

// statementCache stores closed statements by their SQL, because a join may start the same scan for each of its rows.
type statementCache struct {
	bySQL                    map[string][]*compiledStmt
	statementCount, sqlBytes int
}

// remove returns a statement for sql and removes it from the cache. It returns nil if there is none.
func (c *statementCache) remove(sql string) *compiledStmt {
	statements := c.bySQL[sql]
	if len(statements) == 0 {
		return nil
	}
	last := len(statements) - 1
	c.bySQL[sql] = statements[:last]
	c.statementCount, c.sqlBytes = c.statementCount-1, c.sqlBytes-len(sql)
	return statements[last]
}

// cacheStatement resets s, and adds it to the statement cache or finalizes it.
func (c *conn) cacheStatement(s *compiledStmt) {
	_ = s.raw.Bind(nil) // Without arguments it only resets, and cannot fail.
	clear(s.row[:cap(s.row)])
	cache := &c.statements
	if changesSchema(s) || cache.statementCount >= maxCachedStatements || cache.sqlBytes >= maxCachedSQLBytes || !c.connectCloseHook() {
		s.raw.Finalize()
		cache.clear()
		return
	}
	if cache.bySQL == nil {
		cache.bySQL = map[string][]*compiledStmt{}
	}
	cache.bySQL[s.sql] = append(cache.bySQL[s.sql], s)
	cache.statementCount, cache.sqlBytes = cache.statementCount+1, cache.sqlBytes+len(s.sql)
}

// changesSchema may return a false negative: SQLite then recompiles the stale statements when they step.
func changesSchema(s *compiledStmt) bool {
	keyword, _, _ := strings.Cut(s.sql, " ")
	return keyword == "CREATE" || keyword == "DROP" || keyword == "ALTER"
}

func (c *statementCache) clear() {
	bySQL := c.bySQL
	*c = statementCache{}
	for _, statements := range bySQL {
		for _, s := range statements {
			s.raw.Finalize()
		}
	}
}

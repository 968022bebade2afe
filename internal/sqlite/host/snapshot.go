package host

import "cmp"

// Snapshot is a read transaction on one attached database, which the commits of other connections do not affect.
// It is an active statement, so it also works inside a SQL function, and outlasts a write transaction in which it begins.
type Snapshot struct{ statement Stmt }

// PrepareSnapshot returns a Snapshot of the attached database schema, or of main if that is "". Call it outside Conn.Atomically.
func PrepareSnapshot(conn Conn, schema string) (Snapshot, error) {
	statement, err := conn.Prepare("SELECT count(*) FROM " + QuoteIdentifier(cmp.Or(schema, "main"), "sqlite_master"))
	return Snapshot{statement}, err
}

// Begin starts the read transaction.
func (s Snapshot) Begin() error {
	_, err := s.statement.Step()
	return err
}

// Close ends the read transaction, and releases its lock.
func (s Snapshot) Close() { s.statement.Close() }

// ReadSnapshot calls read inside a Snapshot of the attached database schema.
func ReadSnapshot(conn Conn, schema string, read func() error) error {
	snapshot, err := PrepareSnapshot(conn, schema)
	if err != nil {
		return err
	}
	defer snapshot.Close()
	if err := snapshot.Begin(); err != nil {
		return err
	}
	return read()
}

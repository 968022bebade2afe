package sqltest

import (
	"testing"

	"github.com/jmoiron/sqlx"

	"github.com/probrel/probrel/internal/testutil/hosttest"
)

// UseOneConnection limits db to one connection, so that BEGIN and ATTACH apply to later statements.
func UseOneConnection(t testing.TB, db *sqlx.DB) DB {
	db.SetMaxOpenConns(1)
	return DB{T: t, Queryer: db}
}

// RunOnEachHost runs a test on a new database of each host.
func RunOnEachHost(t *testing.T, test func(db DB)) {
	t.Helper()
	hosttest.RunOnEachHost(t, func(t *testing.T, open hosttest.Open) { test(UseOneConnection(t, open(t, ""))) })
}

// New returns an in-memory database on modernc, which every build has.
func New(t testing.TB) DB { return OpenFile(t, ":memory:") }

// OpenFile is New for a file.
func OpenFile(t testing.TB, path string) DB {
	return UseOneConnection(t, hosttest.ListHosts()[0].Open(t, path))
}

// Pets are statements that insert six pages and label four. Of the other two, c3 is about a cat and d3 about a dog.
var Pets = []string{
	`SELECT probrel_index()`,
	`INSERT INTO document (url, text) VALUES
		('c1', 'cat purrs whiskers'), ('c2', 'cat meows purrs'), ('c3', 'cat purrs softly'),
		('d1', 'dog barks leash'), ('d2', 'dog fetches barks'), ('d3', 'dog barks loudly')`,
	`INSERT INTO label (url, class) VALUES ('c1', 'cat'), ('c2', 'cat'), ('d1', 'dog'), ('d2', 'dog')`,
}

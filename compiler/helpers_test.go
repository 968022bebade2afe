package compiler_test

import (
	"strings"
	"testing"

	"github.com/jmoiron/sqlx"

	"github.com/probrel/probrel/internal/testutil/hosttest"
	"github.com/probrel/probrel/internal/testutil/reference"
)

// engine runs programs in one database, with one option of probrel_query.
type engine struct {
	t       *testing.T
	db      *sqlx.DB
	setting string
}

// forEachEngine runs test on every host and execution strategy, in a database that the SQL in setup initialises.
func forEachEngine(t *testing.T, setup string, test func(e engine)) {
	t.Helper()
	hosttest.RunOnEachHost(t, func(t *testing.T, open hosttest.Open) {
		for _, setting := range []string{"rewrite=true", "rewrite=false", "dialect=portable"} {
			t.Run(setting, func(t *testing.T) {
				db := open(t, "")
				db.MustExec("PRAGMA synchronous = OFF;" + setup)
				test(engine{t, db, setting})
			})
		}
	})
}

func (e engine) queryAnswers(program string) (reference.Answers, error) {
	var array string
	if err := e.db.Get(&array, "SELECT probrel_query(?, ?)", program, e.setting); err != nil {
		return nil, err
	}
	return reference.DecodeAnswers(e.t, array), nil
}

func (e engine) expectAnswers(program string, expected reference.Answers) {
	e.t.Helper()
	actual, err := e.queryAnswers(program)
	if diff := reference.Diff(actual, expected); err != nil || diff != "" {
		e.t.Errorf("%s\n%v\n%s", program, err, diff)
	}
}

// expectError ignores quotes, which the portable dialect doubles.
func (e engine) expectError(program, expected string) {
	e.t.Helper()
	if _, err := e.queryAnswers(program); err == nil || !strings.Contains(strings.ReplaceAll(err.Error(), "'", ""), expected) {
		e.t.Errorf("%s\nactual error %v\nexpected %s", program, err, expected)
	}
}

package sqlfuncs_test

import (
	"testing"

	"github.com/probrel/probrel/internal/testutil/sqltest"
)

// Shipped programs declare stop and without, and reject these values.
func TestShippedOptionDeclarationsDoNotApplyToOtherPrograms(t *testing.T) {
	db := sqltest.New(t)
	db.MustExec("SELECT probrel_run('own', 'option(stop, 3); option(without, x); chosen(N, V) :- option(N, V);')")
	db.ExpectRows("SELECT n, v FROM chosen ORDER BY n", "stop 3; without x")
	db.ExpectError("SELECT probrel_run('other', 'option stop IN (4, 5) DEFAULT 4; option(stop, 1);')", "not 1")
}

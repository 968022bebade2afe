package catalog_test

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/jmoiron/sqlx"

	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/testutil/hosttest"
	"github.com/probrel/probrel/internal/testutil/reference"
)

var seedCount = flag.Int("seeds", 40, "random programs of each kind")

var settings = []string{"rewrite=true", "rewrite=false", "dialect=portable"}

// solverCases have recursion, evidence or a rule with no safe plan.
var solverCases = strings.Fields("alarm alarm_observed assumptions_observed choices evidence_rows learned_network negation recursion shared_events")

func TestCasesMatchReferenceOnEveryHost(t *testing.T) {
	hosttest.RunOnEachHost(t, func(t *testing.T, open hosttest.Open) {
		db := open(t, "")
		for _, c := range reference.LoadCases(t) {
			for _, setting := range settings {
				isRejected := compareWithReference(t, db, c, setting)
				expected := slices.Contains(solverCases, strings.TrimSuffix(c.Name, ".pdl")) && setting == "dialect=portable"
				if isRejected != expected && setting == "dialect=portable" {
					t.Errorf("%s with %s: rejected = %v", c.Name, setting, isRejected)
				}
			}
		}
	})
}

func TestRandomProgramsMatchReference(t *testing.T) {
	kinds := map[string]func(int) *reference.Case{"chain": reference.GenerateChainProgram, "logical": reference.GenerateLogicalProgram, "recursive": reference.GenerateRecursiveProgram, "mixed": reference.GenerateMixedProgram}
	hosttest.RunOnEachHost(t, func(t *testing.T, open hosttest.Open) {
		db := open(t, "")
		for kind, generate := range kinds {
			t.Run(kind, func(t *testing.T) {
				for seed := range *seedCount {
					for _, setting := range settings {
						compareWithReference(t, db, generate(seed), setting)
					}
				}
			})
		}
	})
}

// compareWithReference installs c and reads its views, in a transaction that it rolls back. It reports whether the
// dialect rejected the program.
func compareWithReference(t *testing.T, db *sqlx.DB, c *reference.Case, setting string) bool {
	t.Helper()
	tx := db.MustBegin()
	defer func() { requireNoError(t, tx.Rollback()) }()
	if sql := c.Tables.SQL(); sql != "" {
		tx.MustExec(sql)
	}
	var answers string
	err := tx.Get(&answers, "SELECT probrel_run('case', ?, ?)", c.Text, setting)
	if err != nil && strings.Contains(err.Error(), "needs the exact solver") && setting == "dialect=portable" {
		return true
	}
	if err != nil {
		t.Fatalf("%s with %s: %v\n%s%s", c.Name, setting, err, c.Tables.SQL(), c.Text)
	}
	program, err := c.Check()
	requireNoError(t, err)
	actual := decodeAnswers(t, answers)
	diff := reference.Diff(actual, c.Expected)
	for _, query := range program.Queries {
		if !query.Target.Hidden {
			readView(t, tx, query, actual)
		}
	}
	diff += reference.Diff(actual, c.Expected)
	if diff != "" {
		t.Fatalf("%s with %s:\n%s\n%s%s", c.Name, setting, diff, c.Tables.SQL(), c.Text)
	}
	return false
}

// readView replaces the answers to query by the rows of its view.
func readView(t *testing.T, tx *sqlx.Tx, query check.Query, answers reference.Answers) {
	t.Helper()
	sql, first := "SELECT * FROM "+host.QuoteIdentifier(query.Target.Name)+" WHERE 1", map[string]string{}
	for i, arg := range query.Args {
		column := host.QuoteIdentifier(query.Target.Columns[i])
		if constant, ok := arg.(syntax.Const); ok {
			sql += fmt.Sprintf(" AND %[1]s = %[2]s AND +%[1]s = %[2]s", column, host.FormatLiteral(constant.Value))
		} else if earlier, repeats := first[arg.(syntax.Var).Name]; repeats {
			sql += " AND +" + column + " = +" + earlier
		} else {
			first[arg.(syntax.Var).Name] = column
		}
	}
	for atom := range answers {
		if len(first) == len(query.Args) && strings.Split(atom, "(")[0] == query.Target.Name {
			delete(answers, atom)
		}
	}
	for _, row := range queryRows(t, tx, sql) {
		answers.Add(query.Target.Name, row[:len(query.Args)], row[len(query.Args)].Real())
	}
}

func decodeAnswers(t *testing.T, text string) reference.Answers {
	t.Helper()
	answers := reference.Answers{}
	for _, answer := range parseAnswers(t, text) {
		args := make([]value.Value, len(answer.Args))
		for i, arg := range answer.Args {
			args[i] = convertToValue(arg)
		}
		answers.Add(answer.Predicate, args, answer.Prob)
	}
	return answers
}

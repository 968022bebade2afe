package target_test

import (
	"strings"
	"testing"

	"github.com/probrel/probrel/internal/testutil/sqltest"
)

func TestLegitimateColumnsAreKept(t *testing.T) {
	for name, rows := range map[string]string{
		"mark of a rare class with balanced labels": "SELECT n, iif(n <= 60, n % 2, a < 50), NULL, iif(n <= 60, n % 2, NULL) FROM number",
		"many categories with few labels":           "SELECT n, 'c' || (n % 38), NULL, iif(n <= 6, n % 2, NULL) FROM number",
		"repeated categories with few labels":       "SELECT n, 'c' || iif(n <= 8, n % 2, n % 38), NULL, iif(n <= 8, n % 2, NULL) FROM number",
		"optional column":                           "SELECT n, iif(b < 200, a, NULL), NULL, iif(n > 2, a > 500, NULL) FROM number",
	} {
		t.Run(name, func(t *testing.T) {
			db := sqltest.New(t)
			createNumbers(db, 400)
			db.MustExec(itemTable, "INSERT INTO item "+rows)
			if report := classifyItems(db); strings.Contains(report, "item.x") {
				t.Errorf("the report names item.x:\n%s", report)
			}
		})
	}
}

func TestColumnWithNewValuesIsLeftOutOfEveryChain(t *testing.T) {
	db := sqltest.New(t)
	createNumbers(db, 400)
	db.MustExec(
		"CREATE TABLE pair (id INTEGER PRIMARY KEY)", "INSERT INTO pair SELECT n FROM number",
		"CREATE TABLE item (id INTEGER PRIMARY KEY, state, pair REFERENCES pair, kind)", "INSERT INTO item SELECT n, NULL, 1 + c % 200, a % 2 FROM number",
	)
	hideLabels(db)
	db.MustExec("UPDATE item SET state = coalesce('closed as' || kind, 'open stage' || (id % 3))", "UPDATE item SET state = replace(state, ' stage', ' ' || (id % 3) || 'stage')")
	db.ExpectContains("SELECT probrel_classify('target=item.kind')", "left out item.state")
	db.ExpectRows("SELECT feature FROM cpd_feature WHERE feature LIKE '%state%'", "")
}

func TestAddedLabelsDoNotHideALeak(t *testing.T) {
	db := newHelpdesk(t)
	db.MustQuery(classifyTickets)
	db.MustExec("INSERT INTO probrel_target_label VALUES ('ticket.team', 25, 'billing'), ('ticket.team', 26, 'shipping'), ('ticket.team', 27, 'technical')")
	db.ExpectContains(classifyTickets, "left out ticket.closed_by")
}

func TestFullyLabelledTableSaysThatLeaksAreUndetectable(t *testing.T) {
	db := newHelpdesk(t)
	db.MustExec("DELETE FROM ticket WHERE team IS NULL")
	db.ExpectContains("SELECT probrel_evaluate('target=ticket.team')", "cannot be detected")
}

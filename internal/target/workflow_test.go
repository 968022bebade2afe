package target_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/probrel/probrel"
	"github.com/probrel/probrel/internal/testutil/sqltest"
)

const (
	classifyTickets  = "SELECT probrel_classify('target=ticket.team')"
	selectPosteriors = "SELECT id, class, round(prob, 6) FROM ticket_team_posterior ORDER BY 1, 2"
	selectStatus     = "SELECT value FROM probrel_status() WHERE item = 'results' AND subject = 'ticket.team'"
)

func writeModel(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "parents.prm")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return "model=" + path
}

func TestClassifyFillsTheViewsAndLeavesTheTablesUnchanged(t *testing.T) {
	sqltest.RunOnEachHost(t, func(db sqltest.DB) {
		const selectUserData = "SELECT * FROM ticket, customer, sqlite_master AS m WHERE m.tbl_name IN ('ticket', 'customer')"
		before := loadHelpdesk(db).MustQuery(selectUserData)
		db.ExpectContains(classifyTickets, "classified 4 rows into 3 classes with auto, from 24 labelled rows; see the view ticket_team_classification")
		db.ExpectRows("SELECT class FROM ticket_team_classification WHERE id IN (25, 26, 27) AND NOT labelled ORDER BY id", "billing; shipping; technical")
		db.ExpectRows("SELECT count(*) FROM ticket JOIN ticket_team_classification USING (id) WHERE labelled AND class = team AND prob = 1", "24")
		db.ExpectRows("SELECT DISTINCT round(sum(prob), 9), count(*) FROM ticket_team_posterior GROUP BY id", "1 3")
		db.ExpectRows(selectUserData, before)
		db.ExpectRows("SELECT name FROM sqlite_master WHERE name IN ('document', 'label', 'link') OR sql LIKE 'CREATE VIRTUAL%'", "")
		first := db.MustQuery(selectPosteriors)
		db.MustQuery(classifyTickets)
		db.ExpectRows(selectPosteriors, first)
	})
}

func TestResultsKeepTheTypesOfIDsAndClasses(t *testing.T) {
	for name, c := range map[string]struct{ definition, target, view, expected string }{
		"rowid":     {"CREATE TABLE t (x, y REAL)", "t.y", "t_y_classification", "3 integer 1 real"},
		"text key":  {"CREATE TABLE t (x, y INT, code TEXT PRIMARY KEY DEFAULT (hex(randomblob(4))))", "T.Y", "t_y_classification", ""},
		"quoted":    {`CREATE TABLE t (x, y); CREATE VIEW "my {t}.v" AS SELECT rowid AS id, x AS "a ""b""", y AS "it's" FROM t`, `my {t}.v.it's`, `"my {t}.v_it's_classification"`, "3 integer 1 integer"},
		"composite": {"CREATE TABLE t (x, y TEXT, z DEFAULT 'k', PRIMARY KEY (x, z)) WITHOUT ROWID", `"t"."y"`, "t_y_classification", "9,'k' text 1 text"},
	} {
		t.Run(name, func(t *testing.T) {
			db := sqltest.New(t)
			db.MustExec(strings.Split(c.definition, "; ")...)
			db.MustExec("INSERT INTO t (x, y) VALUES (1, 1), (2, 0), (9, NULL), (3, 1)")
			db.MustQuery("SELECT probrel_classify(?)", "target="+c.target)
			db.MustQuery("SELECT probrel_classify(?, 'skip_training=true')", "target="+c.target)
			if c.expected == "" {
				db.ExpectRows("SELECT x, typeof(class) FROM t JOIN "+c.view+" ON id = code WHERE NOT labelled", "9 integer")
			} else {
				db.ExpectRows("SELECT id, typeof(id), class, typeof(class) FROM "+c.view+" WHERE NOT labelled", c.expected)
			}
		})
	}
}

func TestInvalidRequestsNameTheFixAndWriteNothing(t *testing.T) {
	db := newHelpdesk(t)
	createNumbers(db, 100)
	db.MustExec(
		"CREATE TABLE reading AS SELECT n AS id, a / 7.0 AS level, 'only' AS same, 'name' || n AS name FROM number",
		"CREATE VIEW anonymous AS SELECT subject, team FROM ticket", "CREATE VIEW repeated AS SELECT customer_id AS id, team FROM ticket",
		"CREATE TABLE customer_plan_posterior (mine)",
	)
	before := db.MustQuery("SELECT sql FROM sqlite_master")
	for arguments, expected := range map[string]string{
		"'target=ticket.teem'":                        "ticket has no column teem; did you mean team?",
		"'target=tickets.team'":                       "there is no table or view tickets",
		"'target=team'":                               "write TABLE.COLUMN",
		"'target=ticket.id'":                          "identifies the rows",
		"'target=reading.level'":                      "reading.level is continuous",
		"'target=reading.name'":                       "they are not classes",
		"'target=reading.same'":                       "every label in reading.same is 'only'",
		"'target=anonymous.team'":                     "has no column id",
		"'target=repeated.team'":                      "NULL or repeated",
		"'target=customer.plan'":                      `already has a table named "customer_plan_posterior"`,
		"'target=ticket.team', 'exclude=ticket.nope'": "ticket has no column nope",
		"'target=ticket.team', 'model=svm'":           "choose auto or a .prm file",
		"'target=ticket.team', 'skip_training=true'":  "is not classified yet",
		"'target=ticket.team', 'among=anonymous'":     "needs a column id",
	} {
		db.ExpectError("SELECT probrel_classify("+arguments+")", expected)
	}
	for text, expected := range map[string]string{
		"ticket.team <- team;":                 "its own label",
		"ticket.team <- owner.plan;":           "ticket has no slot owner",
		"ticket.team <- customer.ticket.team;": "wrap it in an aggregate",
		"customer.plan <- id;":                 "gives parents to ticket.team alone",
	} {
		db.ExpectError("SELECT probrel_classify('target=ticket.team', ?)", expected, writeModel(t, text))
	}
	db.ExpectRows("SELECT sql FROM sqlite_master", before)
}

func TestPrintedStructureTrainsTheSameModel(t *testing.T) {
	db := newHelpdesk(t)
	db.MustQuery(classifyTickets)
	expected := db.MustQuery(selectPosteriors)
	db.MustQuery("SELECT probrel_classify('target=ticket.team', ?)", writeModel(t, db.MustQuery("SELECT probrel_structure('target=ticket.team')")))
	db.ExpectRows(selectPosteriors, expected)
}

func TestReferencesStatementAddsAForeignKey(t *testing.T) {
	db := sqltest.New(t)
	createNumbers(db, 200)
	db.MustExec("CREATE TABLE owner AS SELECT n AS id, a AS size FROM number", "CREATE TABLE item AS SELECT n AS id, n AS owner_id, a > 500 AS kind FROM number")
	hideLabels(db)
	db.ExpectContains("SELECT probrel_classify('target=item.kind')", "no foreign key joins item to other rows")
	db.MustQuery("SELECT probrel_classify('target=item.kind', ?)", writeModel(t, "item.owner_id REFERENCES owner;"))
	expectAccuracy(db, 0.95)
	db.MustQuery("SELECT probrel_classify('target=item.kind', 'skip_training=true')")
	expectAccuracy(db, 0.95)
}

func TestTaskRemembersExclusionsAndScope(t *testing.T) {
	db := newHelpdesk(t)
	db.MustExec("CREATE VIEW recent AS SELECT id FROM ticket WHERE id BETWEEN 3 AND 26")
	db.MustQuery("SELECT probrel_classify('target=ticket.team', 'exclude=customer', 'exclude=ticket.customer_id', 'among=recent')")
	db.ExpectContains(classifyTickets, "classified 2 rows into 3 classes with auto, from 22 labelled rows")
	db.ExpectRows("SELECT feature FROM cpd_feature", "subject")
	db.ExpectContains("SELECT probrel_classify('target=ticket.team', 'reset=true')", "classified 4 rows")
	db.ExpectContains("SELECT probrel_structure('target=ticket.team')", "customer_id.plan")
}

func TestSkipTrainingAppliesTheStoredModel(t *testing.T) {
	db := sqltest.New(t)
	createNumbers(db, 400)
	db.MustExec(itemTable, "INSERT INTO item SELECT n, a, printf('w%d topic%d', b, c % 2), iif(a BETWEEN 300 AND 600, 2, c % 2) FROM number")
	hideLabels(db)
	classifyItems(db)
	const selectOld = "SELECT id, class, round(prob, 6) FROM item_kind_posterior JOIN truth USING (id) WHERE class != 'new'"
	expected := db.MustQuery(selectOld)
	db.ExpectRows("SELECT count(*) > 0 FROM cpd_tree WHERE task = 'item.kind' AND feature = 'x' AND threshold BETWEEN 280 AND 320", "1")
	db.MustExec("INSERT INTO item VALUES (1001, 450, 'unseen topic0', NULL), (1002, 900, 'topic1', NULL), (1003, 1, '', 'new')")
	db.MustQuery("SELECT probrel_classify('target=item.kind', 'skip_training=true')")
	db.ExpectRows(selectOld, expected)
	db.ExpectRows("SELECT class FROM item_kind_classification WHERE id > 1000 ORDER BY id", "2; 1; new")
	db.MustExec("UPDATE probrel_target_node SET left_node = 1, right_node = 1 WHERE node = 1")
	db.ExpectError("SELECT probrel_classify('target=item.kind', 'skip_training=true')", "is corrupt; classify it again")
}

func TestStatusNoticesAChangeInARelatedTable(t *testing.T) {
	db := newHelpdesk(t)
	db.MustQuery(classifyTickets)
	db.ExpectRows(selectStatus, "up to date")
	db.MustExec("UPDATE customer SET plan = 'cloud' WHERE id = 1")
	db.ExpectRows(selectStatus, "out of date: run classify")
	db.MustExec("ALTER TABLE ticket DROP subject")
	db.ExpectContains(selectStatus, "out of date")
	db.ExpectRows("SELECT value FROM probrel_status() WHERE item = 'labelled rows'", "24")
}

func TestExplanationAddsUpToTheLogOdds(t *testing.T) {
	db := newHelpdesk(t)
	db.MustQuery(classifyTickets)
	db.ExpectRows(`SELECT abs(sum(amount) - ln(e.prob / p.prob)) < 1e-5 FROM probrel_explain(26, 'target=ticket.team', 'top=2') AS e
		JOIN ticket_team_posterior AS p ON p.id = 26 AND p.class = e.rival`, "1")
	db.ExpectRows("SELECT item, detail FROM probrel_explain(26, 'target=ticket.team') WHERE kind = 'term' ORDER BY amount DESC LIMIT 1", "parcel subject")
	db.ExpectError("SELECT * FROM probrel_explain(99, 'target=ticket.team')", `ticket has no row with the id "99"`)
}

func TestSuggestPrefersUncertainRows(t *testing.T) {
	db := sqltest.New(t)
	createNumbers(db, 400)
	db.MustExec(itemTable, "INSERT INTO item SELECT n, a, NULL, iif(a BETWEEN 400 AND 600, NULL, a > 500) FROM number")
	db.MustExec("UPDATE item SET kind = NULL WHERE id % 4 = 0")
	db.ExpectRows("SELECT count(*) FROM probrel_suggest('target=item.kind', 'count=3') JOIN item ON id = url WHERE x BETWEEN 400 AND 600", "3")
	db.MustExec("UPDATE item SET kind = NULL")
	db.ExpectRows("SELECT count(DISTINCT url) FROM probrel_suggest('target=item.kind', 'count=20')", "20")
	db.ExpectRows("SELECT count(*) FROM sqlite_master", "1")
}

func TestDropRemovesOnlyTheTasksObjects(t *testing.T) {
	db := newHelpdesk(t)
	before := db.MustQuery("SELECT name FROM sqlite_master")
	db.MustQuery(classifyTickets)
	db.MustQuery("SELECT probrel_classify('target=customer.plan')")
	db.MustQuery("SELECT probrel_drop('ticket.team')")
	db.ExpectRows("SELECT DISTINCT subject FROM probrel_status() WHERE item = 'results'", "customer.plan")
	db.ExpectRows("SELECT count(*) FROM customer_plan_classification", "6")
	db.MustQuery("SELECT probrel_drop('customer.plan')")
	db.ExpectRows("SELECT name FROM sqlite_master", before)
}

func TestEvaluateTestsHiddenLabels(t *testing.T) {
	db := sqltest.New(t)
	createNumbers(db, 300)
	db.MustExec(itemTable, "INSERT INTO item SELECT n, a % 2, 'site' || (b % 3), iif(n % 10 = 0, 1 - a % 2, a % 2) FROM number")
	report := filepath.Join(t.TempDir(), "report.html")
	db.MustQuery("SELECT probrel_evaluate('target=item.kind', 'split=k-fold', 'leave_out=y', ?)", "report="+report)
	db.ExpectRows("SELECT task, split, pages, accuracy FROM probrel_evaluation ORDER BY split", "item.kind k-fold 300 0.9; item.kind leave-out y 300 0.9")
	if html, err := os.ReadFile(report); err != nil || !strings.Contains(string(html), "item.kind") {
		t.Errorf("the report does not name the task: %v", err)
	}
	db.ExpectContains("SELECT probrel_import('../../examples/site/pages.csv')", "imported 24 pages")
	db.ExpectRows("SELECT count(*) FROM probrel_evaluation", "2")
}

func TestStatusIgnoresTheIndexThatSQLiteScans(t *testing.T) {
	db := newHelpdesk(t)
	db.MustExec(
		"CREATE TABLE note (ticket REFERENCES ticket, size, constant)", "CREATE INDEX note_ticket ON note (ticket, size)",
		"INSERT INTO note SELECT id, id % 5, zeroblob(3) FROM ticket ORDER BY id DESC",
	)
	db.MustQuery(classifyTickets)
	db.MustExec("CREATE INDEX note_size ON note (size, ticket)", "DROP INDEX note_ticket")
	db.ExpectRows(selectStatus, "up to date")
}

func TestTargetKeepsItsPrefixBesideALaterCrawl(t *testing.T) {
	db := newHelpdesk(t)
	db.MustQuery("SELECT probrel_classify('target=ticket.team', 'prefix=pr_')")
	db.MustQuery("SELECT probrel_import('../../examples/site/pages.csv')")
	db.ExpectContains(classifyTickets, "see the view pr_ticket_team_classification")
}

func TestSuggestAmongRestrictsOnlyTheCandidatesAndHasDetails(t *testing.T) {
	db := newHelpdesk(t)
	db.MustExec("CREATE VIEW pool AS SELECT 26 AS id")
	actual, err := probrel.Suggest(t.Context(), db.Queryer.(probrel.DB), probrel.SuggestOptions{Target: "ticket.team", Among: "pool", Details: true})
	if expected := []probrel.Suggestion{{URL: "26", Title: "Where is my parcel?", Predicted: "shipping"}}; err != nil || !slices.Equal(actual, expected) {
		t.Errorf("got %v and the error %v, expected %v", actual, err, expected)
	}
}

func TestEvaluateAmongReportsClassWords(t *testing.T) {
	db := newHelpdesk(t)
	db.MustExec("CREATE VIEW recent AS SELECT id FROM ticket WHERE id > 3")
	report := filepath.Join(t.TempDir(), "report.html")
	result, err := probrel.Evaluate(t.Context(), db.Queryer.(probrel.DB), probrel.EvaluateOptions{Target: "ticket.team", Among: "recent", ReportFile: report})
	if err != nil || result.Scores[0].PageCount != 21 {
		t.Fatalf("got %+v and the error %v, expected 21 rows", result.Scores, err)
	}
	if html, err := os.ReadFile(report); err != nil || !strings.Contains(string(html), "<bdi>parcel</bdi>") {
		t.Errorf("the report lacks the word parcel: %v", err)
	}
}

func TestTargetWorksWithAPrefixInAnAttachedSchema(t *testing.T) {
	path := filepath.Join(t.TempDir(), "shop.db")
	loadHelpdesk(sqltest.OpenFile(t, path))
	db := sqltest.New(t)
	db.MustQuery(`ATTACH ? AS "my shop"`, path)
	const options = "'target=ticket.team', 'schema=my shop'"
	db.ExpectContains("SELECT probrel_classify("+options+", 'prefix=pr_')", "see the view pr_ticket_team_classification")
	db.ExpectRows("SELECT count(*) FROM pr_ticket_team_posterior JOIN pr_cpd_feature ON feature = 'subject' WHERE id = 26", "3")
	db.ExpectContains("SELECT probrel_evaluate("+options+")", "evaluated 1 model")
	db.ExpectRows("SELECT DISTINCT class FROM probrel_explain(26, "+options+")", "shipping")
	db.ExpectContains("SELECT value FROM probrel_status('schema=my shop') WHERE item = 'results'", "up to date")
	db.MustQuery("SELECT probrel_drop('ticket.team', 'schema=my shop')")
	db.ExpectRows(`SELECT name FROM main.sqlite_master UNION ALL SELECT name FROM "my shop".sqlite_master WHERE type = 'view'`, "")
}

func TestFirstLabelsOfManyClassesAreAccepted(t *testing.T) {
	db := sqltest.New(t)
	createNumbers(db, 100)
	db.MustExec(itemTable, "INSERT INTO item SELECT n, printf('topic%d w%d', n % 25, a), NULL, iif(n <= 25, 'c' || (n % 25), NULL) FROM number")
	db.ExpectContains("SELECT probrel_classify('target=item.kind')", "classified 75 rows into 25 classes")
	db.ExpectRows("SELECT avg(class = 'c' || (id % 25)) > 0.9 FROM item_kind_classification WHERE NOT labelled", "1")
}

func TestReportNamesTheJoinKeyIfItIsNotTheColumnID(t *testing.T) {
	db := sqltest.New(t)
	db.MustExec("CREATE TABLE item (tenant, id, kind, PRIMARY KEY (tenant, id))", "INSERT INTO item VALUES (1, 2, 'a'), (1, 3, 'b'), (2, 2, NULL)")
	db.ExpectContains("SELECT probrel_classify('target=item.kind')", "is not item.id, which is not the table's key; join it to _rowid_")
}

func TestReadOnlyConnectionReadsATarget(t *testing.T) {
	db := newHelpdesk(t)
	db.MustQuery(classifyTickets)
	db.MustExec("PRAGMA query_only = 1")
	db.ExpectRows(selectStatus, "up to date")
	db.ExpectRows("SELECT DISTINCT class FROM probrel_explain(26, 'target=ticket.team')", "shipping")
	db.ExpectRows("SELECT count(*) FROM probrel_suggest('target=ticket.team')", "4")
	db.ExpectContains("SELECT probrel_structure('target=ticket.team')", "subject")
	db.ExpectError(classifyTickets, "readonly")
}

package index_test

import (
	"testing"

	"github.com/probrel/probrel/internal/index"
	"github.com/probrel/probrel/internal/testutil/hosttest/conntest"
	"github.com/probrel/probrel/internal/testutil/sqltest"
)

func TestTermDoc(t *testing.T) {
	sqltest.RunOnEachHost(t, func(db sqltest.DB) {
		db.MustExec(updateSQL, `INSERT INTO document (url, title, text, html) VALUES ('a', 'Runs', 'run 7 runs', NULL), ('empty', NULL, NULL, NULL),
			('b', NULL, NULL, '<title>Ёж</title><h1>run</h1><script>x</script><p>ёж')`, updateSQL)
		db.ExpectRows("SELECT doc, term, n FROM term_doc ORDER BY 1, 2", "1 7 1; 1 run 1; 1 runs 2; 3 run 1; 3 ёж 2")
		db.ExpectRows("SELECT doc, length FROM probrel_length", "1 4; 2 0; 3 3")
		db.ExpectRows("SELECT doc FROM term_doc WHERE term = 'run'", "1; 3")
		db.ExpectRows("SELECT doc FROM term_doc WHERE term = 7", "1")
		db.ExpectRows("SELECT doc FROM term_doc WHERE term = 'absent'", "")
		db.ExpectRows("SELECT doc FROM term_doc WHERE term = 'RUNS' COLLATE NOCASE", "1")
		db.ExpectRows("SELECT n FROM term_doc WHERE doc = '3' AND term = 'ёж'", "2")
		db.ExpectRows("SELECT n FROM term_doc WHERE doc IN (1.5, 'x', 99, NULL)", "")

		db.MustExec("CREATE VIRTUAL TABLE stems USING probrel_term_doc(stem)")
		db.ExpectRows("SELECT doc, n FROM stems WHERE term = 'run'", "1 3; 3 1")
		db.ExpectRows("SELECT term, n FROM stems WHERE doc = 1 ORDER BY 1", "7 1; run 3")
	})
}

func TestTermDocFollowsARollback(t *testing.T) {
	sqltest.RunOnEachHost(t, func(db sqltest.DB) {
		db.MustExec(updateSQL, "INSERT INTO document (url, text) VALUES ('a', 'first')", "BEGIN", "UPDATE document SET text = 'second'", updateSQL)
		db.ExpectRows("SELECT term FROM term_doc", "second")
		db.MustExec("ROLLBACK")
		db.ExpectRows("SELECT term FROM term_doc", "first")
	})
}

// The other vectors are corrupt, so the test fails if a scan with a constraint reads them.
func TestBoundScansReadOnlyTheirOwnData(t *testing.T) {
	db := sqltest.New(t)
	db.MustExec(sqltest.Pets...)
	db.MustExec(updateSQL, "UPDATE probrel_vector SET body = x'00' WHERE doc != 2")
	db.ExpectRows("SELECT count(*) FROM term_doc WHERE doc = 2", "3")
	db.ExpectRows("SELECT count(*) FROM term_doc WHERE term = 'dog'", "3")
	db.ExpectError("SELECT count(*) FROM term_doc", "corrupt")
}

func TestManyTermsAndSmallUpdates(t *testing.T) {
	db := sqltest.New(t)
	db.MustExec(updateSQL, `WITH RECURSIVE page(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM page LIMIT 6000)
		INSERT INTO document (url, text) SELECT i, 'all all own' || i || ' pair' || (i / 2) FROM page`, updateSQL)
	for i := range 100 {
		db.MustQuery("UPDATE document SET text = text || ' edited' WHERE id = ?", 1+i*7)
		db.MustExec(updateSQL)
	}
	db.ExpectRows("SELECT count(*) < 20 FROM probrel_segment", "1")
	db.ExpectRows("SELECT count(*), sum(n) FROM term_doc WHERE term = 'all'", "6000 12000")
	db.ExpectRows("SELECT count(*) FROM term_doc WHERE term = 'edited'", "100")
	db.ExpectRows("SELECT count(*), sum(doc = id) FROM document CROSS JOIN term_doc ON term = 'own' || id", "6000 6000")
}

func TestFields(t *testing.T) {
	path := t.TempDir() + "/fields.db"
	db := sqltest.OpenFile(t, path)
	db.MustExec(updateSQL, "INSERT INTO document (url, html) VALUES ('a', '<title>T</title><h2>H</h2><a href=sport/1>go</a> <a href=sport/1>go on</a>')")
	db.MustQuery("INSERT INTO document (url, text) VALUES ('sport/1', ?)",
		"From: Ann <ann@x.org>\nTo: bo@y.org\nSubject: Lunch\nX-Folder: secret\nDate: Mon, 1 Jan 2001 10:00:00 +0000\n\nsoup")
	db.MustExec(updateSQL)
	conn := conntest.Open(t, path)
	for field, expected := range map[index.Field]string{
		index.Body:       "go=2 h=1 on=1 t=1; ann=2 bo=1 lunch=1 org=2 soup=1 x=1 y=1",
		index.Title:      "h=1 t=1; lunch=1",
		index.URL:        "; ",
		index.Sender:     "; ann=1 ann@x.org=1",
		index.Recipients: "; bo@y.org=1",
		index.Anchor:     "; go=2 on=1",
	} {
		if actual := formatField(t, conn, field); actual != expected {
			t.Errorf("field %d is %q, expected %q", field, actual, expected)
		}
	}
}

func TestRebuildRepairsCorruptIndex(t *testing.T) {
	for _, corruptSQL := range []string{
		"UPDATE probrel_vector SET body = substr(body, 2)",
		"UPDATE probrel_vector SET body = 'text'",
		"UPDATE probrel_vocabulary SET terms = CAST(replace(terms, 'x', 'z') AS BLOB)",
		"UPDATE probrel_vocabulary SET chunk = 1 << 40",
		"DELETE FROM probrel_vocabulary",
		"UPDATE probrel_posting SET block = zeroblob(40)",
		"UPDATE probrel_segment SET dead = x'ffffffffff'",
		"UPDATE probrel_html_link SET links = x'0102030405'",
		"UPDATE probrel_outlink SET written = x'0102030405'",
	} {
		db := sqltest.New(t)
		db.MustExec(updateSQL, "INSERT INTO document (url, html) VALUES ('a', '<a href=b>x</a>'), ('b', 'x')", updateSQL, corruptSQL,
			"UPDATE document SET html = 'x y' WHERE url = 'b'")
		db.ExpectError(`SELECT (SELECT count(term) FROM term_doc), (SELECT count(*) FROM term_doc WHERE term = 'x'), probrel_index()`, "corrupt")
		db.MustExec("SELECT probrel_index('rebuild=true')")
		db.ExpectRows("SELECT doc FROM term_doc WHERE term = 'x'", "1; 2")
		db.ExpectRows(pairsSQL, "a>b")
	}
}

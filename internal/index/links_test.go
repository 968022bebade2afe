package index_test

import (
	"testing"

	"github.com/probrel/probrel/internal/testutil/sqltest"
)

const (
	updateSQL = "SELECT probrel_index()"
	linksSQL  = `SELECT o.url, d.url, internal_coherence, external_coherence, prob_rel
		FROM link JOIN document o ON o.id = origin JOIN document d ON d.id = destination ORDER BY 1, 2`
	pairsSQL           = "SELECT o.url || '>' || d.url FROM link JOIN document o ON o.id = origin JOIN document d ON d.id = destination ORDER BY 1"
	unresolvedCountSQL = "SELECT value FROM probrel_status WHERE item = 'links waiting'"
)

func TestStrengthFollowsTheDestination(t *testing.T) {
	sqltest.RunOnEachHost(t, func(db sqltest.DB) {
		db.MustExec(updateSQL, `INSERT INTO document (url, html) VALUES
			('a', '<nav>ball goal <a href="b">goal</a></nav><hr><article>ball ball goal team</article>')`, updateSQL)
		db.ExpectRows(linksSQL, "")
		db.ExpectRows(unresolvedCountSQL, "1")

		// The expected values are 5/12, 3/8 and 19/48.
		db.MustExec("INSERT INTO document (url, text) VALUES ('b', 'ball ball goal net net net net')", updateSQL)
		db.ExpectRows(linksSQL, "a b 0.416666667 0.375 0.395833333")
		db.ExpectRows(unresolvedCountSQL, "0")

		db.MustExec("UPDATE document SET text = 'ball net net' WHERE url = 'b'")
		db.ExpectRows(updateSQL, "indexed 1 page and 1 link")
		db.ExpectRows(linksSQL, "a b 0.416666667 0.25 0.333333333")
		db.ExpectRows(updateSQL, "indexed 0 pages and 0 links")
	})
}

func TestLinksFromFiles(t *testing.T) {
	db := sqltest.New(t)
	db.MustExec(updateSQL, `INSERT INTO document (url, text, html) VALUES ('a', 'x y', NULL), ('b', 'x x z', NULL), ('c', 'z', NULL),
			('h', NULL, '<p><a href="b">z</a></p>')`,
		`INSERT INTO probrel_file_link VALUES ('a', 'b', NULL, NULL), ('c', 'b', 'x', NULL), ('b', 'a', NULL, 0.9),
			('h', 'b', 'x', 0.1), ('a', 'a', NULL, NULL), ('nobody', 'a', NULL, NULL), ('a', 'nobody', NULL, NULL)`, updateSQL)
	db.ExpectRows(linksSQL, "a b NULL 0.5 0.5; b a NULL NULL 0.9; c b NULL 1 1; h b 1 0.5 0.1")
	db.ExpectRows(unresolvedCountSQL, "2")
}

func TestEquivalentURLsResolveToOnePage(t *testing.T) {
	db := sqltest.New(t)
	db.MustExec(updateSQL, `INSERT INTO document (url, html) VALUES
			('http://s/', '<a href="HTTP://S:80/x/../one#top">1</a> <a href="two">2</a> <a href="old">3</a> <a href="loop">4</a>'),
			('http://S/one', 'one'), ('http://s/two/index.html', 'two'), ('http://s/new', 'new')`,
		`INSERT INTO probrel_redirect VALUES ('http://s/old', 'http://s/older'), ('http://s/older', 'http://s/new'),
			('http://s/loop', 'http://s/loop')`,
		`INSERT INTO probrel_file_link VALUES ('http://s/old', 'http://s/index.html', NULL, 1)`, updateSQL)
	db.ExpectRows(pairsSQL, "http://s/>http://S/one; http://s/>http://s/new; http://s/>http://s/two/index.html; http://s/new>http://s/")
}

func TestLinksOfOtherTools(t *testing.T) {
	sqltest.RunOnEachHost(t, func(db sqltest.DB) {
		db.MustExec(updateSQL, `INSERT INTO document (id, url, html) VALUES (1, 'a', '<a href=b>x</a>'), (2, 'b', 'x y'), (3, 'c', '<a href=b>y</a>')`, updateSQL,
			"INSERT INTO link (origin, destination) VALUES (2, 1), (2, 9)",
			"INSERT INTO link (origin, destination, prob_rel) VALUES (2, 3, 0.7)",
			"UPDATE link SET prob_rel = 0.25 WHERE origin = 1",
			"DELETE FROM link WHERE origin = 3", updateSQL)
		db.ExpectRows(linksSQL, "a b 1 1 0.25; b a NULL 0.5 0.5; b c NULL NULL 0.7")

		db.MustExec("UPDATE document SET html = 'x y z w' WHERE url = 'b'", updateSQL)
		db.ExpectRows(linksSQL, "a b 1 1 0.25; b a NULL 0.25 0.25; b c NULL NULL 0.7")

		db.MustExec("INSERT OR REPLACE INTO document (url, html) VALUES ('b', 'x')", "INSERT INTO document (id, url, text) VALUES (9, 'z', 'x')", updateSQL)
		expected := "a b 1 1 0.25; b a NULL 1 1; b c NULL NULL 0.7; b z NULL 1 1"
		db.ExpectRows(linksSQL, expected)

		db.MustExec("SELECT probrel_index('rebuild=true')")
		db.ExpectRows(linksSQL, expected+"; c b 1 0 0.5")

		db.MustExec("DELETE FROM document WHERE url = 'b'", updateSQL)
		db.ExpectRows("SELECT count(*) FROM link", "0")
	})
}

package sqlfuncs_test

import (
	"os"
	"strings"
	"testing"

	"github.com/jmoiron/sqlx"

	"github.com/probrel/probrel/internal/testutil/hosttest"
)

// importFixture is a database and a temporary working directory.
type importFixture struct {
	*testing.T
	db *sqlx.DB
}

func runImportOnEachHost(t *testing.T, test func(im importFixture)) {
	t.Helper()
	hosttest.RunOnEachHost(t, func(t *testing.T, open hosttest.Open) {
		db := open(t, "")
		t.Chdir(t.TempDir())
		test(importFixture{t, db})
	})
}

// tryImport calls probrel_import. An argument that contains a line break is written to a file, and replaced by its
// name.
func (im importFixture) tryImport(args ...string) (report string, err error) {
	parameters := make([]any, len(args))
	for i, arg := range args {
		parameters[i] = arg
		if strings.Contains(arg, "\n") {
			name := string(rune('a'+i)) + ".csv"
			if err := os.WriteFile(name, []byte(arg), 0o600); err != nil {
				return "", err
			}
			parameters[i] = name
		}
	}
	err = im.db.Get(&report, "SELECT probrel_import(?"+strings.Repeat(", ?", len(args)-1)+")", parameters...)
	return report, err
}

func (im importFixture) mustImport(args ...string) string {
	im.Helper()
	report, err := im.tryImport(args...)
	if err != nil {
		im.Fatal(err)
	}
	return report
}

func (im importFixture) expectError(expected string, args ...string) {
	im.Helper()
	if _, err := im.tryImport(args...); err == nil || !strings.Contains(err.Error(), expected) {
		im.Errorf("actual %v; expected %s", err, expected)
	}
}

func (im importFixture) expectRows(query, expected string) {
	im.Helper()
	var rows []string
	if err := im.db.Select(&rows, query); err != nil || strings.Join(rows, " ") != expected {
		im.Errorf("%s: actual %q, %v; expected %s", query, rows, err, expected)
	}
}

const importedLinks = `SELECT o.url || '>' || d.url FROM link
	JOIN document o ON o.id = origin JOIN document d ON d.id = destination ORDER BY 1`

func TestImportIsAllOrNothing(t *testing.T) {
	runImportOnEachHost(t, func(im importFixture) {
		bad := "url,text,extra\na,changed,1\n" + strings.Repeat("b,"+strings.Repeat("x", 500)+",1\n", 4000) + "c,1,2,3\n"
		im.expectError("a.csv:4003: the header", bad)
		im.expectRows("SELECT count(*) FROM sqlite_master", "0")
		im.mustImport("url,text\na,one\n")
		im.expectError("b.csv:4003: the header", "url,label\na,x\n", bad)
		im.expectError(`no file has a column named "Topic"`, "url,text\nb,two\n", "column=label=Topic")
		im.expectError("missing.csv: ", "missing.csv")
		im.expectRows("SELECT url || text || (SELECT count(*) FROM label) FROM document", "aone0")
		im.expectRows("SELECT name FROM pragma_table_info('document') WHERE name = 'extra'", "")
	})
}

func TestImportKeepsAnyNames(t *testing.T) {
	runImportOnEachHost(t, func(im importFixture) {
		im.mustImport("url,label,text,\"a\"\"{b}\",order,rowid,Тема\n007,it's 猫,x,1,2,3,4\n", "prefix=p_", "task=o'k")
		im.expectRows(`SELECT url || id || "a""{b}" || "order" || rowid_2 || Тема FROM p_document`, "00711234")
		im.expectRows("SELECT class || task FROM p_label", "it's 猫o'k")
	})
}

func TestALaterFileReplacesLabels(t *testing.T) {
	runImportOnEachHost(t, func(im importFixture) {
		const labels = "SELECT url || '=' || class FROM label ORDER BY 1"
		im.mustImport("url,label\na,x\nb,x\na,y\nHTTP://H:80,x\n")
		im.expectRows(labels, "HTTP://H:80=x a=x a=y b=x")
		im.mustImport("url,label\na,z\nb,\nhttp://h/,y\n", "url,label\na,w\n")
		im.mustImport("url,label\na,t\n", "task=other")
		im.expectRows(labels, "a=t a=w b=x http://h/=y")
	})
}

func TestTasksOfOneFileAreNotMerged(t *testing.T) {
	runImportOnEachHost(t, func(im importFixture) {
		const twoTasks = "url,text,label,task\na,one,x,topic\na,one,y,type\n"
		im.expectError("--task would mix", twoTasks, "task=topic")
		im.mustImport(twoTasks)
		im.mustImport("url,label,task\na,z,topic\n", "task=copy")
		im.expectRows("SELECT task || '=' || class FROM label ORDER BY 1", "copy=z topic=x type=y")
	})
}

func TestSuspiciousClassesAreReported(t *testing.T) {
	runImportOnEachHost(t, func(im importFixture) {
		if report := im.mustImport("url,label\na,Blog\nb,1\nc,c\nd,c++\n"); report != "imported 4 labels" {
			im.Errorf("actual %q", report)
		}
		report := im.mustImport("url,label\ne,blog.\nf,1.0\ng,NA\nh,c?\ni,Not sure\n")
		for _, expected := range []string{`"Blog" and "blog." count as two`, `"1" and "1.0" count as two`, `"NA" counts as a class`,
			`"c" and "c?" count as two`, `"Not sure" counts as a class`} {
			if !strings.Contains(report, expected) {
				im.Errorf("actual %q; expected %s", report, expected)
			}
		}
	})
}

func TestEquivalentURLsUpdateOnePage(t *testing.T) {
	runImportOnEachHost(t, func(im importFixture) {
		im.mustImport("url,label,text\nhttp://h,x,1\nhttp://h/,y,2\nhttp://h/a,x,3\n")
		im.mustImport("url,text\nhttp://H/./a,4\n", "url,label\nhttp://h/,z\n")
		im.expectRows("SELECT url || text || class FROM document JOIN label USING (url) ORDER BY id", "http://h1x http://h/2z http://h/a4x")
	})
}

func TestARecrawlUpdatesInPlace(t *testing.T) {
	runImportOnEachHost(t, func(im importFixture) {
		im.mustImport("origin,destination\na,b\na,c\na,b\n")
		im.mustImport("url,label,text\na,x,one\nb,x,two\nc,y,three\n")
		im.mustImport("origin,destination\nb,c\nc,a\n")
		im.expectRows(importedLinks, "a>b a>c b>c c>a")

		if report := im.mustImport("url,text\na,new\nd,four\n", "origin,destination\na,d\n"); !strings.HasPrefix(report, "imported 2 pages (1 new), 1 link") {
			im.Errorf("actual %q", report)
		}
		im.expectRows("SELECT url || text FROM document ORDER BY id", "anew btwo cthree dfour")
		im.expectRows(importedLinks, "a>d b>c c>a")

		im.mustImport("url,label\nd,y\n", "replace=true")
		im.mustImport("url,text\na,new\nb,two\nd,four\n", "replace=true")
		im.expectRows("SELECT url FROM document ORDER BY id", "a b d")
		im.expectRows("SELECT url FROM label ORDER BY 1", "a b c d")
		im.expectRows(importedLinks, "a>d")
		im.mustImport("origin,destination\nb,a\n", "replace=true")
		im.expectRows(importedLinks, "b>a")
	})
}

func TestOldTextAndSummariesDoNotHideHTML(t *testing.T) {
	runImportOnEachHost(t, func(im importFixture) {
		im.mustImport("url,text\nrecrawled,stale\n")
		im.mustImport("url,h1\nsummarised,heading\n", "url,text\nextracted,clean\n",
			"url,html\nrecrawled,fresh\nsummarised,whole\nextracted,raw\n")
		im.mustImport("url,h1\nrecrawled,heading\nextracted,heading\n")
		im.expectRows("SELECT coalesce(text, html) FROM document ORDER BY url", "clean fresh whole")
	})
}

func TestReplyLinksToParentImportedLater(t *testing.T) {
	runImportOnEachHost(t, func(im importFixture) {
		im.mustImport("url,text\nreply,\"From: b\nMessage-ID: <2@x>\nIn-Reply-To: <1@x>\nX-Folder: secret\n\nyes\"\n")
		im.mustImport("url,text\nfirst,\"From: a\nMessage-ID: <1@x>\n\nlunch\"\n")
		im.expectRows(importedLinks, "reply>first")
		im.expectRows("SELECT term FROM term_doc WHERE term IN ('secret', 'yes')", "yes")
	})
}

func TestImportTable(t *testing.T) {
	runImportOnEachHost(t, func(im importFixture) {
		im.mustImport("x;y\n007;17\n0,5;\n", "table=link")
		im.expectRows("SELECT quote(x) || quote(y) FROM link", "'007'17 0.5NULL")
		im.mustImport("z\n1\n", "z\n2\n", "table=link")
		im.db.MustExec("CREATE INDEX mine ON link (z); CREATE TABLE own (a); INSERT INTO own VALUES ('kept')")
		im.expectError(`would lose the index "mine"`, "w\n1\n", "table=link")
		im.expectError("a.csv:2:", "a,b\n1,2,3\n", "table=t")
		im.expectError("not loaded with --table", "a\n1\n", "table=OWN")
		im.expectRows("SELECT z FROM link UNION ALL SELECT a FROM own", "1 2 kept")
		im.mustImport("z\n3\n", "table=link")
		im.expectRows("SELECT z FROM link INDEXED BY mine WHERE z > 0", "3")
	})
}

func TestATablesURLJoinsWithThePages(t *testing.T) {
	runImportOnEachHost(t, func(im importFixture) {
		im.mustImport("url,text\n17,a\n007,b\n7,c\n1.50,d\n")
		im.mustImport("URL,n\n17,1\n007,2\n1.50,3\n", "table=truth")
		im.expectRows("SELECT text || n FROM document JOIN truth USING (url) ORDER BY id", "a1 b2 d3")
	})
}

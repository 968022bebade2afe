package index_test

import (
	"bytes"
	"os"
	"testing"

	"github.com/probrel/probrel/internal/testutil/sqltest"
)

func TestDeletedTextIsAbsentAfterClassifyAndVacuum(t *testing.T) {
	for _, model := range []string{"auto", "multinomial"} {
		path := t.TempDir() + "/pages.db"
		db, classifySQL := sqltest.OpenFile(t, path), "SELECT probrel_classify('model="+model+"')"
		db.MustExec(sqltest.Pets...)
		db.MustExec(`INSERT INTO document (url, html) VALUES
				('http://s/secretpath', '<title>secrettitle</title><p>cat secretbody <a href=kept>secretanchor</a>'),
				('http://s/kept', '<p>dog secretedit <a href=other>secretlink</a>'), ('http://s/other', '<p>dog <a href=kept>retained</a>')`,
			"INSERT INTO document (url, text) VALUES ('listed', 'cat secrettext')",
			"INSERT INTO probrel_file_link VALUES ('listed', 'c1', 'secretlisted', NULL)",
			"INSERT INTO label (url, class) VALUES ('listed', 'cat'), ('http://s/kept', 'dog')", classifySQL,
			"DELETE FROM document WHERE url IN ('http://s/secretpath', 'listed')", updateSQL,
			"UPDATE document SET html = '<p>dog' WHERE url = 'http://s/kept'", classifySQL, "VACUUM")
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if offset := bytes.Index(content, []byte("secret")); offset >= 0 {
			t.Errorf("with %s, the file contains %q", model, content[offset:offset+20])
		}
		db.ExpectRows("SELECT count(*) FROM term_doc WHERE term IN ('dog', 'retained')", "6")

		db.MustExec("INSERT INTO document (url, text) VALUES ('new', 'secretbody')", updateSQL)
		db.ExpectRows("SELECT url FROM term_doc JOIN document ON id = doc WHERE term = 'secretbody'", "new")
	}
}

package classifier_test

import (
	"strings"
	"testing"

	"github.com/probrel/probrel/internal/testutil/sqltest"
)

// expectOwlsAreDissimilar classifies with option, and checks that the report counts over 80% of the owlCount pages of the topic owl, and no others.
func expectOwlsAreDissimilar(db sqltest.DB, option string, owlCount int) {
	report := db.MustQuery("SELECT probrel_classify(?)", option)
	db.ExpectRows("SELECT substr(url, 1, 3), count(*) > 0.8 * ?, instr(?, count(*) || ' pages resemble no labelled page') > 0 FROM probrel_novelty WHERE score > 0.5 GROUP BY 1",
		"owl 1 1", owlCount, report)
}

func insertTwoLabelledTopics(db sqltest.DB) {
	for _, topic := range []string{"cat", "dog"} {
		db.InsertTopic(topic, 60)
		db.LabelTopic(topic, 10)
	}
}

func TestNoveltyFindsUnlabelledTopic(t *testing.T) {
	for _, model := range []string{"auto", "multinomial"} {
		db := sqltest.New(t)
		insertTwoLabelledTopics(db)
		db.InsertTopic("owl", 30)
		expectOwlsAreDissimilar(db, "model="+model, 30)
		db.ExpectRows("SELECT count(*), sum(score = 0), sum(score BETWEEN 0 AND 1) FROM probrel_novelty WHERE task = 'default'", "150 20 150")
		db.ExpectRows("SELECT count(*) > 0 FROM probrel_suggest('count=3') WHERE url GLOB 'owl*'", "1")
		db.LabelTopic("owl", 10)
		if report := db.MustQuery("SELECT probrel_classify()"); strings.Contains(report, "resemble") {
			t.Errorf("%s: with every topic labelled, the report is %q", model, report)
		}
	}
}

func TestNoveltyFollowsPagesWithSkipTraining(t *testing.T) {
	sqltest.RunOnEachHost(t, func(db sqltest.DB) {
		insertTwoLabelledTopics(db)
		db.MustExec("SELECT probrel_classify()")
		db.InsertTopic("owl", 20)
		db.MustExec("DELETE FROM document WHERE url = 'cat-59'")
		expectOwlsAreDissimilar(db, "skip_training=true", 20)
		db.ExpectRows("SELECT count(*), sum(url = 'cat-59') FROM probrel_novelty", "139 0")
		db.MustExec("DELETE FROM label", "SELECT probrel_classify('reset=true')")
		db.ExpectRows("SELECT count(*) FROM probrel_novelty", "0")
	})
}

func TestDuplicateLabelledPagesMakeNoPageDissimilar(t *testing.T) {
	for _, model := range []string{"auto", "multinomial"} {
		db := sqltest.New(t)
		for _, topic := range []string{"cat", "dog", "owl", "yak", "eel", "fox", "hen", "ram"} {
			db.InsertTopic(topic, 20)
			db.LabelTopic(topic, 2)
		}
		db.MustQuery("SELECT probrel_classify(?)", "model="+model)
		count := db.MustQuery("SELECT count(*) FROM probrel_novelty WHERE score > 0.5")
		db.MustExec("INSERT INTO document (url, text) SELECT url || '-copy', text FROM document JOIN label USING (url)",
			"INSERT INTO label (url, class) SELECT url || '-copy', class FROM label", "SELECT probrel_classify()")
		db.ExpectRows("SELECT count(*) <= 2 + ? FROM probrel_novelty WHERE score > 0.5", "1", count)
	}
}

func TestEmptyPagesDoNotHideAnUnlabelledTopic(t *testing.T) {
	db := sqltest.New(t)
	insertTwoLabelledTopics(db)
	db.InsertTopic("owl", 30)
	db.MustExec("INSERT INTO document (url) SELECT 'empty' || id FROM document")
	expectOwlsAreDissimilar(db, "model=auto", 30)
}

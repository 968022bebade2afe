package unroll_test

import (
	"strings"
	"testing"

	"github.com/probrel/probrel/internal/testutil/sqltest"
)

const (
	listObjectsSQL = "SELECT group_concat(name, ' ') FROM (SELECT name FROM sqlite_master WHERE type <> 'index' AND name <> 'probrel_program' ORDER BY 1)"
	topRankingSQL  = "SELECT prob FROM student_ranking WHERE id = 14 AND value = 'top'"
	editCPDSQL     = "UPDATE student_ranking_cpd SET prob = 0.125 WHERE intelligence = 'low' AND mode_grade = '(none)' AND value = 'bottom'"
)

func getCPDStatus(db sqltest.DB, table string) string {
	return db.MustQuery("SELECT value FROM probrel_status() WHERE subject = ?", table)
}

func TestEditedCPDIsUsedAndPreserved(t *testing.T) {
	sqltest.RunOnEachHost(t, func(db sqltest.DB) {
		model := installSchool(db)
		db.ExpectRows(topRankingSQL, "0.5")
		db.MustExec(editCPDSQL)
		db.ExpectRows(topRankingSQL, "0.8")
		db.ExpectContains("SELECT probrel_run('m.prm', ?)", `"kept","args":["student_ranking_cpd"]`, model)
		db.ExpectRows(topRankingSQL, "0.8")

		db.ExpectError("SELECT probrel_run('m.prm', 'student.ranking <- intelligence;')", "you have edited student_ranking_cpd")
		db.ExpectRows(topRankingSQL, "0.8")

		db.ExpectRows("SELECT probrel_drop('m.prm')", "dropped m.prm, but kept what you edited: student_ranking_cpd")
		db.ExpectRows(listObjectsSQL, "course registration student student_ranking_cpd")
		runModel(db, model)
		db.ExpectRows(topRankingSQL, "0.8")

		db.MustExec("DROP TABLE student_ranking_cpd")
		db.ExpectError(topRankingSQL, "run the model again")
		runModel(db, model)
		db.ExpectRows(topRankingSQL, "0.5")
		db.ExpectRows("SELECT probrel_drop('m.prm')", "dropped m.prm")
		db.ExpectRows(listObjectsSQL, "course registration student")
	})
}

func TestAnyChangeToCPDPreservesIt(t *testing.T) {
	for _, change := range []string{
		"DELETE FROM course_difficulty_cpd WHERE value = 'easy'",
		"INSERT INTO course_difficulty_cpd VALUES ('fair', 0.1)",
		"ALTER TABLE course_difficulty_cpd ADD COLUMN note",
		"ALTER TABLE course_difficulty_cpd RENAME value TO level",
		"ALTER TABLE course_difficulty_cpd RENAME TO course_difficulty_cpd_old",
		"CREATE INDEX mine ON course_difficulty_cpd(prob)",
		"CREATE TRIGGER mine AFTER UPDATE ON course_difficulty_cpd BEGIN SELECT 1; END",
		"CREATE TABLE note(about REFERENCES course_difficulty_cpd(value) ON DELETE CASCADE)",
	} {
		db := sqltest.New(t)
		installSchool(db)
		db.MustExec(change, "SELECT probrel_drop('m.prm')")
		db.ExpectRows("SELECT count(*) FROM sqlite_master WHERE type = 'table' AND name GLOB 'course_difficulty_cpd*' -- "+change, "1")
	}
}

func TestExistingTablesAreNotOverwritten(t *testing.T) {
	for _, name := range []string{"Student_Ranking_CPD", "student_ranking"} {
		db := sqltest.New(t)
		execScript(db, readFile(t, "testdata/prm/school.sql"))
		db.MustExec("CREATE TABLE " + name + " AS SELECT 'mine'")
		before := db.MustQuery(listObjectsSQL)
		db.ExpectError("SELECT probrel_run('school', 'file=testdata/prm/school.prm')", "the database has the table "+name)
		db.ExpectRows(listObjectsSQL, before)
		db.MustExec("SELECT probrel_run('school', 'file=testdata/prm/school.prm', 'prefix=my_', 'estimator=count')")
		db.ExpectRows(strings.Replace(topRankingSQL, "student", "my_student", 1), "0.5")
		db.MustExec("SELECT probrel_drop('school')")
		db.ExpectRows(listObjectsSQL, before)
	}
}

func TestViewsUseCurrentDataAndLastLearnedCPDs(t *testing.T) {
	db := sqltest.New(t)
	model := installSchool(db)
	assertStatus := func(expected string) {
		t.Helper()
		if actual := getCPDStatus(db, "student_ranking_cpd"); !strings.HasPrefix(actual, expected) {
			t.Errorf("the status is %q, expected %q", actual, expected)
		}
	}
	assertStatus("up to date")
	db.MustExec("INSERT INTO registration VALUES (40, 14, 1, 'c')")
	db.ExpectRows(topRankingSQL, "0.25")
	db.MustExec("INSERT INTO student VALUES (15, 'low', 'middle')")
	db.ExpectRows(topRankingSQL, "0.25")
	assertStatus("out of date")
	runModel(db, model)
	db.ExpectRows(topRankingSQL, "0.2")
	db.MustExec("ALTER TABLE course RENAME difficulty TO level")
	assertStatus("broken: m.prm:1:")
	db.MustExec("UPDATE student_ranking_cpd SET prob = 1")
	assertStatus("edited")
}

func TestCompiledScriptInstallsSameModel(t *testing.T) {
	db := sqltest.New(t)
	execScript(db, readFile(t, "testdata/prm/school.sql"))
	execScript(db, db.MustQuery("SELECT probrel_compile('school', 'file=testdata/prm/school.prm', 'estimator=count')"))
	db.ExpectRows("SELECT prob FROM student_ranking WHERE id = 2 AND value = 'top'", "0.456099423")
	db.ExpectRows("SELECT probrel_drop('school')", "dropped school")
	db.ExpectRows(listObjectsSQL, "course registration student")
}

func TestModelInstallsInAttachedDatabase(t *testing.T) {
	path := t.TempDir() + "/school.db"
	execScript(sqltest.OpenFile(t, path), readFile(t, "testdata/prm/school.sql"))
	db := sqltest.New(t)
	db.MustQuery("ATTACH ? AS other", path)
	db.MustExec("CREATE TABLE student(id)", "SELECT probrel_run('school', 'file=testdata/prm/school.prm', 'schema=other', 'estimator=count')", editCPDSQL)
	db.ExpectRows(topRankingSQL, "0.8")
	sqltest.OpenFile(t, path).ExpectRows(topRankingSQL, "0.8")
}

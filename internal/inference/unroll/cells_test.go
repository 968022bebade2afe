package unroll_test

import (
	"testing"

	"github.com/probrel/probrel/internal/testutil/sqltest"
)

func TestBinsByBoundariesAndQuantiles(t *testing.T) {
	db := sqltest.New(t)
	execScript(db, `CREATE TABLE p(age TEXT, pay); INSERT INTO p VALUES ('9', 5), (' 18 ', 1.5), ('-1e1', 5), ('64.5', 9), ('100', 7), ('', 2)`)
	runModel(db, "bin p.age AT (18, 65); bin p.pay INTO 3;")
	db.ExpectRows("SELECT value FROM p_age WHERE prob = 1 ORDER BY id", "0; 1; 0; 1; 2")
	db.ExpectRows("SELECT value, prob FROM p_age WHERE id = 6 ORDER BY 1", "0 0.375; 1 0.375; 2 0.25")
	db.ExpectRows("SELECT value FROM p_pay ORDER BY id", "1; 0; 1; 2; 2; 0")
	for _, invalid := range []string{"-", "n/a", "2020-01-05", "1,5", "1 000", "1.2.3", "e5", "5e"} {
		db.MustQuery("UPDATE p SET age = ? WHERE rowid = 2", invalid)
		db.ExpectRows("SELECT value FROM p_age WHERE id = 2", invalid)
		db.ExpectError("SELECT probrel_run('m.prm', 'bin p.age AT (18);')", "p.age is binned, but contains '"+invalid+"' in the row 2")
	}
}

func TestTextColumnsFromCSVFilesWorkAsKeysAndValues(t *testing.T) {
	db := sqltest.New(t)
	execScript(db, `CREATE TABLE "Order Book"(id TEXT, "Ship Code" TEXT, late TEXT);
		CREATE TABLE ship(name TEXT PRIMARY KEY, code INTEGER, crew TEXT, "it's" TEXT) WITHOUT ROWID;
		INSERT INTO ship VALUES ('a', 1, '9', 'x'), ('b', 2, '10', 'y'), ('c', 3, '10', '');
		INSERT INTO "Order Book" VALUES ('007', '1', 'Yes'), ('7', '1', 'no'), ('8', '2', 'no'), ('9', '', ''), ('10', '2nd', 'yes'), ('11', '3', 'no')`)
	runModel(db, `"order book"."ship code" REFERENCES ship(code); ship."it's" <- any("order book".late), max("order book".ship.crew);`)
	db.ExpectRows(`SELECT any_late, max_crew, value FROM "ship_it's_cpd" WHERE prob > 0.5`, "0 10 y; 1 9 x")
	db.ExpectRows(`SELECT prob FROM "ship_it's" WHERE id = 'c' AND value = 'y'`, "0.666666667")
	db.ExpectRows(`SELECT value FROM "order book_late" WHERE id = '007'`, "Yes")
}

func TestNumericTextIsOrderedNumerically(t *testing.T) {
	db := sqltest.New(t)
	execScript(db, `CREATE TABLE box(id INTEGER PRIMARY KEY, y); CREATE TABLE item(box REFERENCES box, x TEXT);
		INSERT INTO box VALUES (1, 'a'), (2, 'b'); INSERT INTO item VALUES (1, '9'), (1, '10')`)
	runModel(db, "box.y <- max(item.x), mode(item.x), mean(item.x), count(item.x = 9);")
	db.ExpectRows("SELECT * FROM box_y_cpd WHERE prob > 0.5", "(none) (none) (none) (none) b 0.666666667; 10 9 9.5 1 a 0.666666667")
}

func TestInvalidDataReportsTheCause(t *testing.T) {
	const ranking = "SELECT * FROM student_ranking"
	for _, c := range []struct{ change, model, expected string }{
		{"", "student.ranking <- mean(registration.grade);", "needs numbers, but registration.grade contains 'a'"},
		{"", "student.ranking <- any(registration.grade);", "neither true nor false"},
		{"", "student.ranking <- any(registration.grade = A);", "no registration.grade is 'A'"},
		{"CREATE VIEW v AS SELECT student_id AS id, grade FROM registration", "v.grade;", "v has two rows whose id is 1"},
		{"CREATE VIEW v AS SELECT grade FROM registration", "v.grade;", "the rows of v need names"},
		{"CREATE TABLE t AS SELECT n FROM " + formatSeriesSQL(1001), "t.n;", "bin t.n INTO 4"},
		{"CREATE TABLE t AS SELECT n AS a, n AS b, n AS c FROM " + formatSeriesSQL(101), "t.a <- b, c;", "t_a_cpd would have 1030301 rows"},
		{"", "support registration(student_id, course_id) STRENGTH grade; student.ranking <- registration.difficulty;", "has the strength 'a'"},
	} {
		db := sqltest.New(t)
		execScript(db, readFile(t, "testdata/prm/school.sql")+c.change)
		db.ExpectError("SELECT probrel_run('m.prm', ?, 'estimator=count')", c.expected, c.model)
		db.ExpectRows("SELECT count(*) FROM sqlite_master WHERE name LIKE '%cpd' OR name LIKE 'probrel%'", "0")
	}
	db := sqltest.New(t)
	model := installSchool(db)
	db.ExpectError("SELECT probrel_run('m.prm', ?, 'observe=a')", "evidence from the observed cells", model)
	db.ExpectError("SELECT probrel_run('m.prm', ?, 'dialect=portable')", "use the sqlite dialect", model)
	db.ExpectError(`SELECT probrel_run('p', 'include "testdata/prm/school.prm";')`, "cannot include the relational model")
	db.MustExec("UPDATE course_difficulty_cpd SET prob = value = 'easy'")
	db.ExpectError(ranking, "the value of course.difficulty in the row 1 has probability 0 in course_difficulty_cpd")
}

func TestUnobservedColumnAcceptsEditedCPD(t *testing.T) {
	db := sqltest.New(t)
	execScript(db, "CREATE TABLE coin(bent, side); INSERT INTO coin VALUES (NULL, 'h'), (NULL, 't')")
	runModel(db, "coin.side <- bent;")
	db.ExpectError("SELECT * FROM coin_bent", "_cpd is empty")
	db.MustExec("INSERT INTO coin_bent_cpd VALUES (0, 0.5), (1, 0.5)", "INSERT INTO coin_side_cpd VALUES (1, 'h', 0.75), (1, 't', 0.25)")
	db.ExpectRows("SELECT prob FROM coin_bent WHERE value = 1 ORDER BY id", "0.6; 0.333333333")
}

func TestLinksBetweenTwoTables(t *testing.T) {
	db := sqltest.New(t)
	execScript(db, `CREATE TABLE user(id INTEGER PRIMARY KEY, age); CREATE TABLE film(id INTEGER PRIMARY KEY, genre);
		CREATE TABLE saw(user REFERENCES user, film REFERENCES film);
		INSERT INTO user VALUES (1, 'young'), (2, 'old'), (3, NULL); INSERT INTO film VALUES (1, 'cartoon'), (2, 'noir');
		INSERT INTO saw VALUES (1, 1), (2, 2), (3, 1)`)
	runModel(db, "exists saw(user, film) <- user.age, film.genre;")
	// One link and one absent link each favour young by 2 to 1. The predicted link then has 4/5 x 1/3 + 1/5 x 2/3.
	db.ExpectRows("SELECT prob FROM user_age WHERE id = 3 AND value = 'young'", "0.8")
	db.ExpectRows("SELECT film, prob FROM saw_exists WHERE user = 3 ORDER BY 1", "1 1; 2 0.4")
	runModel(db, "support saw(user, film); user.age <- saw.genre;")
	db.ExpectRows("SELECT prob FROM user_age WHERE id = 3 AND value = 'young'", "0.666666667")
}

func TestCompositeKeyGivesSamePosteriors(t *testing.T) {
	db := sqltest.New(t)
	model := installSchool(db)
	const ranks = "SELECT id || ' ' || value, prob FROM student_ranking"
	const grades = "SELECT r.id || ' ' || value, prob FROM registration AS r JOIN registration_grade AS g ON g.id = "
	expectedRanks, expectedGrades := queryNumbers(db, ranks), queryNumbers(db, grades+"r.id")
	execScript(db, `SELECT probrel_drop('m.prm'); ALTER TABLE registration RENAME TO old;
		CREATE TABLE registration(id, student_id REFERENCES student, course_id REFERENCES course, grade, PRIMARY KEY (student_id, id)) WITHOUT ROWID;
		INSERT INTO registration SELECT id, student_id, course_id, grade FROM old`)
	runModel(db, model)
	assertAgreement(t, queryNumbers(db, ranks), expectedRanks, 1e-12)
	assertAgreement(t, queryNumbers(db, grades+"r.id || ',' || student_id"), expectedGrades, 1e-12)
}

func TestProgramReadsModelViews(t *testing.T) {
	db := sqltest.New(t)
	installSchool(db)
	db.MustExec("SELECT probrel_run('p', 'use r(id, value) FROM student_ranking PROB prob; expected SUM(V) :- r(Id, V) & Id > 12;')")
	db.ExpectRows("SELECT v, prob FROM expected ORDER BY 1", "bottom 1.5; top 0.5")
}

package main

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/probrel/probrel/bench/harness"
)

// schoolSQL samples five registrations per student and 200 per course from a model like examples/school.prm, and then
// sets 1% of each column to NULL. The random numbers are a hash of the row number, so every run has the same data.
const schoolSQL = `
CREATE TEMP TABLE draw AS
  WITH RECURSIVE up(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up WHERE n < %[1]d),
    once AS (SELECT n, (n * 1103515245 + 12345) %% 2147483647 AS x FROM up),
    twice AS (SELECT n, x * x %% 2147483647 AS x FROM once)
  SELECT n, x, x * x %% 2147483647 AS y FROM twice;
CREATE TABLE student(id INTEGER PRIMARY KEY, intelligence TEXT, ranking TEXT);
CREATE TABLE course(id INTEGER PRIMARY KEY, difficulty TEXT);
CREATE TABLE registration(id INTEGER PRIMARY KEY, student_id REFERENCES student, course_id REFERENCES course, grade TEXT);
INSERT INTO student SELECT n, iif(x %% 101 < 40, 'high', 'low'), iif(y %% 101 < iif(x %% 101 < 40, 80, 30), 'top', 'bottom') FROM draw WHERE n <= %[1]d / 5;
INSERT INTO course SELECT n, iif(x %% 103 < 50, 'hard', 'easy') FROM draw WHERE n <= %[1]d / 200;
INSERT INTO registration SELECT n, student.id, course.id, char(97 + (y %% 107 + 60 * (intelligence = 'low') + 40 * (difficulty = 'hard')) / 70)
  FROM draw JOIN student ON student.id = 1 + n %% (%[1]d / 5) JOIN course ON course.id = 1 + x %% (%[1]d / 200);
UPDATE student SET intelligence = NULL WHERE id IN (SELECT n FROM draw WHERE x / 1000 %% 100 = 0);
UPDATE student SET ranking = NULL WHERE id IN (SELECT n FROM draw WHERE y / 1000 %% 100 = 0);
UPDATE course SET difficulty = NULL WHERE id %% 100 = 0;
UPDATE registration SET grade = NULL WHERE id IN (SELECT n FROM draw WHERE y / 100000 %% 100 = 0);`

const schoolPosteriors = `SELECT count(*), round(sum(prob) FILTER (WHERE prob < 1)), sum(approximate), (SELECT round(log_prob) FROM school_joint) FROM (
  SELECT * FROM registration_grade UNION ALL SELECT * FROM student_ranking UNION ALL
  SELECT * FROM student_intelligence UNION ALL SELECT * FROM course_difficulty)`

func benchmarkSchool(b *harness.Bench, args []string) error {
	registrationCount := 1_000_000
	if len(args) > 0 {
		var err error
		registrationCount, err = strconv.Atoi(args[0])
		if err != nil || registrationCount < 10_000 {
			return fmt.Errorf("REGISTRATIONS must be an integer of at least 10000, not %q", args[0])
		}
	}
	table := harness.NewTable("registrations", "unknown cells", "approximate rows", "log joint", "time", "CPU", "peak memory", "ratio to a tenth", "in CPU")
	defer table.Print()
	var baseline harness.Result
	for i, size := range []int{registrationCount / 10, registrationCount} {
		cost, summary, err := runSchool(b, size)
		if err != nil {
			return err
		}
		if i == 0 {
			baseline = cost
		}
		table.AddRow(size, summary[1], summary[2], summary[3], cost.Wall, cost.CPU, cost.PeakMemory, harness.FormatRatio(cost.Wall, baseline.Wall), harness.FormatRatio(cost.CPU, baseline.CPU))
	}
	return nil
}

// runSchool times counting the CPDs, and then reading every row of every view in a new process.
func runSchool(b *harness.Bench, registrationCount int) (cost harness.Result, summary []string, err error) {
	db := b.NewTempPath("school.db")
	defer os.Remove(db)
	if _, err := b.RunCLI("sql", db, fmt.Sprintf(schoolSQL, registrationCount)); err != nil {
		return cost, nil, err
	}
	cost, err = b.MeasureMedian(func() (harness.Result, error) {
		counted, err := b.RunCLI("run", filepath.Join(b.Root, "examples", "school.prm"), "--db", db)
		if err != nil {
			return counted, err
		}
		solved, err := b.RunCLI("sql", db, schoolPosteriors, "--format", "csv")
		return counted.Add(solved), err
	})
	if err != nil {
		return cost, nil, err
	}
	rows, err := csv.NewReader(bytes.NewReader(cost.Stdout)).ReadAll()
	if err != nil {
		return cost, nil, err
	}
	return cost, rows[1], nil
}

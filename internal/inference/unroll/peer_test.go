//go:build ci

package unroll_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"testing"

	"github.com/probrel/probrel/internal/testutil/sqltest"
)

func TestUnrolledSchoolAgreesWithPyAgrum(t *testing.T) {
	path := t.TempDir() + "/school.db"
	peer := exec.Command(os.Getenv("PROBREL_PYTHON"), "testdata/school.py", path)
	peer.Stderr = os.Stderr
	output, err := peer.Output()
	if err != nil {
		t.Fatal(err)
	}
	var expected map[string]float64
	if err := json.Unmarshal(output, &expected); err != nil {
		t.Fatal(err)
	}
	db := sqltest.OpenFile(t, path)
	runModel(db, readFile(t, "testdata/prm/school.prm"))
	sql := "SELECT 'joint', log_prob FROM m_joint WHERE NOT approximate"
	for _, view := range []string{"course_difficulty", "registration_grade", "student_intelligence", "student_ranking"} {
		sql += " UNION ALL SELECT '" + view + " ' || id || ' ' || value, prob FROM " + view + " WHERE prob < 1 AND NOT approximate"
	}
	t.Logf("%d values", len(expected))
	assertAgreement(t, queryNumbers(db, sql), expected, 1e-9)
}

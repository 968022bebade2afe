package hosttest_test

import (
	"testing"

	"github.com/probrel/probrel/internal/testutil/hosttest"
)

func TestEveryHostHasProbrelMathAndJSON(t *testing.T) {
	hosttest.RunOnEachHost(t, func(t *testing.T, open hosttest.Open) {
		var actual float64
		err := open(t, "").Get(&actual, `SELECT ln(exp(2)) + pow(2, 3) + sqrt(?) + floor(1.5) + ceil(1.5) + sign(-3) + log(100) + log(2, 8)
			+ (SELECT sum(value) FROM json_each('[1, 2]')) + (SELECT count(*) FROM probrel_connection)`, 16)
		if err != nil || actual != 24 {
			t.Errorf("the result is %v, %v; expected 24", actual, err)
		}
	})
}

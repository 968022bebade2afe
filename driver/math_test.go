//go:build cgo

package driver_test

import (
	"strings"
	"testing"

	"github.com/probrel/probrel/internal/testutil/hosttest"
)

// modernc has SQLite's built-in math functions. mattn has the fallbacks that probrel registers.
func TestFallbackMathMatchesBuiltIn(t *testing.T) {
	calls := []string{"pi()", "log(x, y)", "pow(x, y)", "power(x, y)", "mod(x, y)", "atan2(x, y)"}
	for name := range strings.FieldsSeq(`ceil ceiling floor trunc ln log log2 log10 exp sqrt degrees radians
		sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh`) {
		calls = append(calls, name+"(x)")
	}
	hosts := hosttest.ListHosts()
	builtIn, fallback := hosts[0].Open(t, ":memory:"), hosts[1].Open(t, ":memory:")
	for _, call := range calls {
		query := `WITH v(x) AS (VALUES (NULL), ('a'), ('2'), (-3), (-0.5), (0), (0.25), (1), (2.5), (8))
			SELECT group_concat(typeof(r) || format('%.12g', r), ' ') FROM (SELECT ` + call + ` AS r FROM v, (SELECT x AS y FROM v WHERE x IS NOT 'a'))`
		var actual, expected string
		if err := builtIn.Get(&expected, query); err != nil {
			t.Fatal(err)
		}
		if err := fallback.Get(&actual, query); err != nil || actual != expected {
			t.Errorf("%s: %v\n  actual: %s\nexpected: %s", call, err, actual, expected)
		}
	}
}

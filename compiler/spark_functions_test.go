//go:build ci

package compiler_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/internal/testutil/reference"
)

// expressionGroup applies each expression to each fact row(A, B, C) in rows.
type expressionGroup struct{ rows, numeric, textual []string }

func splitList(list string) []string { return strings.Split(list, "; ") }

var expressionGroups = []expressionGroup{{
	rows: splitList("1234.5, -2.0, 0; -1.0, 0.5, 0; 0.0, 0.0, 0; 2.675, 3.0, 0; -7.5, 2.0, 0; 0.125, 8.0, 0; 1.0, -1.5, 0; 1.005, 1.0, 0"),
	numeric: splitList("abs(A); sign(A); ceil(A); ceiling(A); floor(A); trunc(A); exp(A); ln(A); log10(A); log2(A); sqrt(A); degrees(A); " +
		"radians(A); sin(A); cos(A); tan(A); asin(A); acos(A); atan(A); sinh(B); cosh(B); tanh(A); asinh(A); acosh(A); atanh(A); pi(); " +
		"probability(A); exact(A * 1e13); round(A); round(A, -2); round(A, 2); round(A, 1); log(A); log(A, B); pow(A, B); power(B, A); " +
		"mod(A, B); atan2(A, B); compare(A, B); ifnull(ln(A), B); nullif(A, B); iif(A, B, 7); iif(A < B, 1, 2); min(ln(A), B); " +
		"max(sqrt(A), B, 1); A / B; A % B; A - B; -A; ceil(A * 1e300) / 1e300; CAST(A AS INTEGER); CAST(A AS REAL); CAST(A AS NUMERIC)"),
}, {
	rows:    splitList(`"abcdef", 0, 3; "abcdef", 2, -3; "abcdef", -2, 5; "abcdef", -9, 5; "abcdef", -2, -2; "abcdef", 9, -5; "", 1, 1; "é😀b", 2, 1`),
	numeric: splitList("B / C; B % C; (B * 2000000000) % 7"),
	textual: splitList(`substr(A, B, C); substring(A, B); substr(A, 0, 3); A || B; CAST(C AS TEXT); CAST(ceil(B) AS TEXT); length(B) || ""`),
}, {
	rows:    splitList(`"École X", "é%", 0; "École X", "É_OLE%", 0; "a\\b", "a\\%", 0; "  xax ", " x", 0; "", "", 0; "😀a", "", 0; "aXa", "a", 0`),
	numeric: splitList("length(A); unicode(A); instr(A, B); iif(A LIKE B, 1, 0); iif(A NOT LIKE B, 1, 0); compare(A, B); compare(A, C)"),
	textual: splitList(`lower(A); upper(B); trim(A); ltrim(A); rtrim(A); trim(A, B); ltrim(A, B); rtrim(A, B); replace(A, B, "-"); min(A, B)`),
}, {
	rows:    splitList(`"12px", "12", 0; " -3.7e1x", " 1.5 ", 0; ".5", "1e2", 0; "+007", "-4", 0; "1e", "0", 0`),
	numeric: splitList("CAST(A AS INTEGER); CAST(A AS REAL); CAST(A AS NUMERIC); B + 1; abs(B); iif(B, 1, 2)"),
}}

// buildFunctionCases returns programs over expressionGroups, with SQLite's answers as the expected ones.
func buildFunctionCases(t *testing.T) []*reference.Case {
	t.Helper()
	const columnsPerRule = 12
	var cases []*reference.Case
	for _, group := range expressionGroups {
		expressions := slices.Clone(group.textual)
		for _, expression := range group.numeric { // as millionths, with marker values for NULL and infinity
			expressions = append(expressions, fmt.Sprintf("floor(1e6 * max(-1e6, min(1e6, coalesce(%s, -999))) + 0.3141)", expression))
		}
		for chunk := range slices.Chunk(expressions, columnsPerRule) {
			head, body := "result(A, B, C", "row(A, B, C)"
			for i, expression := range chunk {
				head, body = fmt.Sprintf("%s, R%d", head, i), fmt.Sprintf("%s & R%d = %s", body, i, expression)
			}
			text := fmt.Sprintf("row(%s);\n%s) :- %s;\n?- %[2]s);", strings.Join(group.rows, "); row("), head, body)
			cases = append(cases, &reference.Case{Name: "functions", Text: text})
		}
	}
	forEachHost(t, "", func(e engine) {
		for _, c := range cases {
			if c.Expected != nil {
				continue // A later host may have an older SQLite, which rounds 2.675 to 2.68.
			}
			var err error
			c.Expected, err = e.queryAnswers(c.Text)
			if err != nil {
				e.t.Fatal(err)
			}
		}
	})
	return cases
}

func TestEveryFunctionIsComparedOrRejectedOnSpark(t *testing.T) {
	var compared []string
	for _, group := range expressionGroups {
		compared = slices.Concat(compared, group.numeric, group.textual)
	}
	for _, function := range check.ListFunctions() {
		if function == "coalesce" || slices.ContainsFunc(compared, regexp.MustCompile(`\b`+function+`\(`).MatchString) {
			continue
		}
		isRejected := slices.ContainsFunc([]string{"X", "X, X"}, func(args string) bool {
			_, err := buildSparkStatements(&reference.Case{Text: fmt.Sprintf("n(1); q(Y) :- n(X) & Y = %s(%s);", function, args)}, 0)
			return err != nil && strings.Contains(err.Error(), "has no equivalent")
		})
		if !isRejected {
			t.Errorf("%s runs on Spark, but is not in expressionGroups", function)
		}
	}
	for expression, expected := range map[string]string{"round(X, X)": "constant number of digits", `iif(X, 1, "a")`: "both text and numbers"} {
		_, err := buildSparkStatements(&reference.Case{Text: "n(1); q(Y) :- n(X) & Y = " + expression + ";"}, 0)
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: actual error %v, expected %s", expression, err, expected)
		}
	}
}

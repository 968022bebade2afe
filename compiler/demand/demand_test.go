package demand_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/probrel/probrel/internal/testutil/reference"
)

// generateProgram returns a program in which GUARD marks each rule that needs its input X.
func generateProgram(random *rand.Rand) string {
	drawFrom := func(items ...string) string { return items[random.IntN(len(items))] }
	text := "0.5 edge(1, 2); 0.6 edge(2, 3); edge(3, 1); 0.4 start(1); start(2); blocked(3);\n0.3 a(X) :- GUARD;\n"
	text += drawFrom(
		"0.2 b(X, 1) OR 0.5 b(X, 2) :- GUARD & !blocked(X);",
		"b(X, Y) :- GUARD & a(X) & start(Y) & !a(Y);",
		"b(X, X) :- GUARD & !a(X); b(X, Z) :- b(X, Y) & edge(Y, Z);",
		"b(X, X) :- GUARD & a(X); b(X, Z) :- GUARD & X > 1 & Y = X - 1 & b(Y, Z) & !blocked(Y);",
		"b SUBSUMED(X, Y) :- GUARD & a(X) & start(Y);",
	)
	for i := range 2 {
		text += fmt.Sprintf("\np%d(Y) :- %s; ?- p%[1]d(Y);", i, drawFrom(
			"start(X) & b(X, Y)", "b(1, X) & b(X, Y)", "b(2, Y) & !a(Y)", "start(Y) & !b(Y, _)", "edge(X, Y) & a(X) & a(Y)",
			drawFrom("start(Y)", "start(X) & !a(X) & edge(X, Y)")+" & !blocked(Y)", []string{"start(Y)", "p0(Y) & a(Y)"}[i],
		))
	}
	return text + drawFrom("", "observe a(2);", "observe !b(1, 1);", "?- b(3, Y);", "n SUM :- start(X) & a(X); ?- n;")
}

// The oracle is the same program with each input bound by a predicate that lists the whole domain.
func TestDemandGivesTheAnswersOfAFullDomain(t *testing.T) {
	comparedCount := 0
	for seed := range uint64(150) {
		text := generateProgram(rand.New(rand.NewPCG(seed, 0)))
		bounded := reference.Case{Text: "domain(1); domain(2); domain(3);" + strings.ReplaceAll(text, "GUARD", "domain(X)")}
		expected, err := bounded.Evaluate()
		if err != nil { // too many worlds, or impossible evidence
			continue
		}
		comparedCount++
		demanded := reference.Case{Text: "demand a(X); demand b(X, _);" + strings.ReplaceAll(text, "GUARD", "1 = 1")}
		actual, err := demanded.Evaluate()
		if diff := reference.Diff(actual, expected); err != nil || diff != "" {
			t.Fatalf("%v\n%s\n%s", err, diff, demanded.Text)
		}
	}
	if comparedCount < 100 {
		t.Errorf("only %d programs were compared", comparedCount)
	}
}

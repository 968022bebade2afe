package ground_test

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/jmoiron/sqlx"

	"github.com/probrel/probrel/internal/testutil/hosttest"
)

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openDatabase(t *testing.T) *sqlx.DB { return hosttest.ListHosts()[0].Open(t, "") }

type answer struct {
	Predicate  string
	Args       []any
	Prob       float64
	LogProb    float64 `json:"log_prob"`
	ErrorBound float64 `json:"error_bound"`
}

// callJSONFunction calls a SQL function with args, and decodes its JSON into result.
func callJSONFunction(db *sqlx.DB, result any, function string, args ...any) error {
	var text string
	if err := db.Get(&text, "SELECT "+function+"(?"+strings.Repeat(", ?", len(args)-1)+")", args...); err != nil {
		return err
	}
	return json.Unmarshal([]byte(text), result)
}

// queryAnswers returns the answers of program, keyed by atom text such as p(a,1).
func queryAnswers(t *testing.T, db *sqlx.DB, program string, options ...any) map[string]answer {
	t.Helper()
	var answers []answer
	requireNoError(t, callJSONFunction(db, &answers, "probrel_query", append([]any{program}, options...)...))
	byAtom := map[string]answer{}
	for _, a := range answers {
		args := make([]string, len(a.Args))
		for i, arg := range a.Args {
			args[i] = fmt.Sprint(arg)
		}
		byAtom[strings.TrimSuffix(a.Predicate+"("+strings.Join(args, ",")+")", "()")] = a
	}
	return byAtom
}

func assertProbabilities(t *testing.T, actual map[string]answer, expected map[string]float64, tolerance float64) {
	t.Helper()
	for atom, prob := range expected {
		if a, ok := actual[atom]; !ok || !(math.Abs(a.Prob-prob) <= tolerance) {
			t.Fatalf("%s = %+v, expected %v", atom, a, prob)
		}
	}
}

package compiler_test

import (
	"math"
	"strings"
	"testing"

	"github.com/probrel/probrel/internal/testutil/hosttest"
	"github.com/probrel/probrel/internal/testutil/reference"
)

// A Markov chain that starts dry, stays dry with probability 0.9, and dries with probability 0.3.
// So P(dry at T) = 0.75 + 0.25 * 0.6^T.
const soilChain = `soil(0, dry).
	0.9::soil(T, dry); 0.1::soil(T, wet) :- T > 0, Before is T - 1, soil(Before, dry).
	0.3::soil(T, dry); 0.7::soil(T, wet) :- Before is T - 1, T > 0, soil(Before, wet).`

const spinner = "1/4::spin(S, 1); 1/4::spin(S, 2); 1/4::spin(S, 3); 1/4::spin(S, 4)."

// The expected answers are calculated on paper.
var callerBoundPrograms = map[string]reference.Answers{
	"0.3::up(L). both :- up(a), up(b). same :- up(a), up(a). query(both). query(same).":             {"both": 0.09, "same": 0.3},
	`0.3::up(L). both :- up(a), up(b). evidence(\+ both). query(up(a)).`:                            {"up(a)": 0.21 / 0.91},
	"0.3::up(L). query(up(L)) :- between(2, 4, L).":                                                 {"up(2)": 0.3, "up(3)": 0.3, "up(4)": 0.3},
	"0.3::up(L). query(up(L)) :- between(1, 4, L), L mod 2 =:= 0 ; L = x.":                          {"up(2)": 0.3, "up(4)": 0.3, "up(x)": 0.3},
	"0.3::up(L) :- between(5, 6, L). query(up(_)).":                                                 {"up(5)": 0.3, "up(6)": 0.3},
	"0.5::some :- between(1, 7, _). never :- between(2, 1, _). query(some). query(never).":          {"some": 127.0 / 128},
	`0.3::up(L). 0.5::used(a). 0.5::used(b). down :- used(L), \+ up(L). query(down). query(up(a)).`: {"down": 1 - 0.65*0.65, "up(a)": 0.3},
	"P::biased(P). q :- biased(0.2), biased(0.5). query(q).":                                        {"q": 0.1},
	"same(X, X). n(1). n(2). q(Y) :- n(X), same(X, Y). query(q(_)).":                                {"q(1)": 1, "q(2)": 1},
	"0.5::unused(X). 0.2::a. query(a).":                                                             {"a": 0.2},

	spinner + "total(N) :- spin(a, X), spin(b, Y), N is X + Y. query(total(5)). query(total(2)).": {"total(5)": 0.25, "total(2)": 0.0625},
	spinner + "q :- spin(a, X), spin(X, X). query(q).":                                            {"q": 0.25},

	soilChain + "query(soil(2, _)). query(soil(40, dry)).":     {"soil(2, dry)": 0.84, "soil(2, wet)": 0.16, "soil(40, dry)": 0.75 + 0.25*math.Pow(0.6, 40)},
	soilChain + "evidence(soil(2, wet)). query(soil(1, wet)).": {"soil(1, wet)": 0.07 / 0.16},

	`0.4::rain(T). 0.5::shut(T). wet(T) :- rain(T), \+ shut(T). wet(T) :- succ(S, T), wet(S). query(wet(2)).`: {"wet(2)": 1 - 0.8*0.8*0.8},
	`0.5::flip(T). on(0). on(T) :- succ(S, T), (on(S), \+ flip(T) ; flip(S), flip(T)). query(on(1)).`:         {"on(1)": 0.75},

	// A negated head makes its atom false, whatever derives it.
	`0.5::a. 0.5::b. c :- a. 0.4::\+c :- b. query(c).`:                               {"c": 0.5 * (1 - 0.4*0.5)},
	`0.8::c(1). c(2). 0.5::\+c(1). query(c(_)).`:                                     {"c(1)": 0.4, "c(2)": 1},
	`c(1). c(2). safe(2). 0.3::\+c(X) :- \+safe(X). query(c(_)).`:                    {"c(1)": 0.7, "c(2)": 1},
	`0.5::c(X). 0.2::\+c(X). q :- c(1), c(2). query(q).`:                             {"q": 0.16},
	`0.6::c; 0.3::d. 0.5::\+c; 0.5::\+d. query(c). query(d).`:                        {"c": 0.3, "d": 0.15},
	`on(0). on(T) :- T > 0, S is T - 1, on(S). 0.1::\+on(T) :- T > 0. query(on(3)).`: {"on(3)": 0.729},

	"tri(0, 0). tri(N, S) :- N > 0, M is N - 1, tri(M, R), plus(R, N, S). query(tri(100, _)).": {"tri(100, 5050)": 1},
	`luc(0, 2). luc(1, 1). luc(N, L) :- N > 1, A is N - 1, B is N - 2, luc(A, X), luc(B, Y), L is X + Y.
		query(luc(30, _)).`: {"luc(30, 1860498)": 1},
	`v(1). v(a). v(2.5). q(X) :- v(X), number(X), \+ integer(X). query(q(_)).`: {"q(2.5)": 1},
}

var runtimeErrors = map[string]string{
	"w(0.7). P::a; P::b :- w(P). query(a).":                      "total more than 1",
	"w(0.7). P::a; 0.4::b :- w(P). query(b).":                    "total more than 1",
	"n(35). q(X) :- n(N), X is 3**N mod 10. query(q(_)).":        "too large to be exact",
	"n(35). q(X) :- n(N), X is 3**N. query(q(_)).":               "too large to be exact",
	"n(9007199254740993). q(X) :- n(N), X is N//1. query(q(_)).": "too large to be exact",
	"n(a). q(X) :- n(N), X is N + 1. query(q(_)).":               "cannot compute with 'a'",
	"n(a). q(X) :- n(N), X is N. query(q(_)).":                   "cannot compute with 'a'",
	"n(a). q :- n(N), N > 1. query(q).":                          "cannot compare 'a' with 1",
	"n(a). n(b). q :- n(X), n(Y), X < Y. query(q).":              "where a number is expected",
	"n(a). q :- n(X), X =:= X. query(q).":                        "cannot compute with 'a'",
	"n(a). q(X) :- n(N), X is max(N, N). query(q(_)).":           "where a number is expected",
}

func TestProbLogProgramsOnEveryHost(t *testing.T) {
	hosttest.RunOnEachHost(t, func(t *testing.T, open hosttest.Open) {
		db := open(t, "")
		db.MustExec("PRAGMA synchronous = OFF")
		var array string
		for text, expected := range callerBoundPrograms {
			if err := db.Get(&array, "SELECT probrel_run('test.pl', ?)", text); err != nil {
				t.Errorf("%s\n%v", text, err)
			} else if diff := reference.Diff(reference.DecodeAnswers(t, array), expected); diff != "" {
				t.Errorf("%s\n%s", text, diff)
			}
		}
		for text, expected := range runtimeErrors {
			if err := db.Get(&array, "SELECT probrel_run('test.pl', ?)", text); err == nil || !strings.Contains(err.Error(), expected) {
				t.Errorf("%s\nactual error %v\nexpected %s", text, err, expected)
			}
		}
	})
}

func TestLaterEvidenceIsDemanded(t *testing.T) {
	hosttest.RunOnEachHost(t, func(t *testing.T, open hosttest.Open) {
		db := open(t, "")
		db.MustExec("SELECT probrel_run('soil.pl', ?, 'observe=!soil(2, dry)')", soilChain+"damp :- soil(1, wet).")
		var probability float64
		if err := db.Get(&probability, "SELECT prob FROM damp"); err != nil || math.Abs(probability-0.07/0.16) > 1e-9 {
			t.Errorf("actual %v, %v; expected %v", probability, err, 0.07/0.16)
		}
		if _, err := db.Exec("SELECT * FROM soil"); err == nil || !strings.Contains(err.Error(), "no such table") {
			t.Errorf("an infinite predicate has a view: %v", err)
		}
	})
}

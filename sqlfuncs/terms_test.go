package sqlfuncs_test

import (
	"testing"

	"github.com/probrel/probrel/internal/testutil/hosttest"
)

func TestTermsAndCoherence(t *testing.T) {
	hosttest.RunOnEachHost(t, func(t *testing.T, open hosttest.Open) {
		db := open(t, ":memory:")
		for query, expected := range map[string]string{
			"SELECT group_concat(term || n, ' ') FROM probrel_terms('Goal, ball; GOAL Ünï')":                                 "goal2 ball1 ünï1",
			"SELECT group_concat(term) FROM json_each('[\"a b\", null, 7]'), probrel_terms(value)":                           "a,b,7",
			"SELECT printf('%.9f', 12 * probrel_internal_coherence('ball goal goal', 'ball goal goal ball ball goal team'))": "5.000000000",
			"SELECT quote(probrel_external_coherence('ball goal goal', 'ball ball goal net net net net'))":                   "0.375",
			"SELECT quote(probrel_internal_coherence('a b', 'b a')) || quote(probrel_external_coherence('', 'a'))":           "1.00.0",
			"SELECT quote(probrel_external_coherence(NULL, 'a'))":                                                            "NULL",
		} {
			var actual string
			if err := db.Get(&actual, query); err != nil || actual != expected {
				t.Errorf("%s returned %q, %v; expected %q", query, actual, err, expected)
			}
		}
	})
}

package terms_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/probrel/probrel/internal/index/terms"
)

func formatBag(bag terms.Bag) string {
	var parts []string
	for _, count := range bag.Counts {
		parts = append(parts, fmt.Sprint(bag.Term(count.Term), ":", count.N))
	}
	return strings.Join(parts, ",")
}

func TestNGramsOfShortTexts(t *testing.T) {
	var counter terms.Counter
	for _, test := range []struct{ text, bigrams, subwords, openings string }{
		{"", "", "", ""},
		{"A", "", "_a_:1", "a:1"},
		{"Go, go GÖT!", "go go:1,go göt:1", "_go:2,go_:2,_gö:1,göt:1,öt_:1", "go:1,go go:1"},
		{"20 b2 to 5", "# to:1,to #:1", "_to:1,to_:1", ""},
		{"日本語", "日本 本語:1", "日:1,本:2,語:1", "日本:1,日本 本語:1"},
		{strings.Repeat("a ", terms.MaxShortTerms), "a a:63", "_a_:64", "a:1,a a:1"},
		{strings.Repeat("a ", terms.MaxShortTerms+1), "", "", ""},
	} {
		_, ngrams := counter.CountWithNGrams(test.text)
		actual := [...]string{formatBag(ngrams.Bigrams), formatBag(ngrams.Subwords), formatBag(ngrams.Openings)}
		if expected := [...]string{test.bigrams, test.subwords, test.openings}; actual != expected {
			t.Errorf("%q has the n-grams %q, expected %q", test.text, actual, expected)
		}
	}
}

func TestLeadIsTheFirstFiveTermsWithoutNumbers(t *testing.T) {
	_, ngrams := new(terms.Counter).CountWithNGrams("a b", "3 a c d")
	if actual := formatBag(ngrams.Lead); actual != "a:2,b:1,c:1" {
		t.Errorf("the lead is %q, expected a twice, b and c", actual)
	}
}

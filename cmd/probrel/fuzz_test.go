package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/probrel/probrel/internal/option"
)

// FuzzSmallParsers covers the statement splitter and the option parser in one run.
func FuzzSmallParsers(f *testing.F) {
	f.Add("CREATE TRIGGER t BEGIN a; END; -- x\n'b;' /* ; */ c;")
	f.Add("?- p(X); 0.5 q(a); r(X) :- q(X);")
	f.Add("A-b=c=d\nplain\nn=1\nx=0.5\nb=yes")
	f.Fuzz(func(t *testing.T, text string) {
		checkStatements(t, text)
		checkOptions(t, strings.Split(text, "\n"))
	})
}

func checkStatements(t *testing.T, script string) {
	t.Helper()
	statements, _ := splitStatements(script)
	for _, statement := range statements {
		isPDatalog(statement)
		resplit, rest := splitStatements(statement)
		if !strings.Contains(script, statement) || !slices.Equal(resplit, []string{statement}) || rest != "" {
			t.Errorf("%q is not one statement of %q", statement, script)
		}
	}
}

func checkOptions(t *testing.T, args []string) {
	t.Helper()
	options := option.NewSet(args...)
	_, _, _ = options.Int("n", 0), options.Float("x", 0), options.Bool("b", false)
	rest := options.TakeUnread()
	if again := option.NewSet(rest...).TakeUnread(); !slices.Equal(rest, again) {
		t.Errorf("%q parses again as %q", rest, again)
	}
}

package main

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"probrel": main}) }

func TestScripts(t *testing.T) {
	examples, err := filepath.Abs("../../examples")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{Dir: "testdata", Setup: func(env *testscript.Env) error {
		return os.CopyFS(filepath.Join(env.WorkDir, "examples"), os.DirFS(examples))
	}})
}

func TestSplitStatements(t *testing.T) {
	const trigger = "create temp trigger t after insert on a begin select case 1 when 1 then 2 end; delete from b; end;"
	for script, expected := range map[string][]string{
		"a; b":                        {"a;", "b"},
		"-- a;\n;; a /* ; */; -- end": {"a /* ; */;", ""},
		`a ';''' ";" [;] ` + "`;`; b": {`a ';''' ";" [;] ` + "`;`;", "b"},
		"0.5 q(a).\nSELECT t. x; b":   {"0.5 q(a).", "SELECT t. x;", "b"},
		"a;\n.schema it's\nb":         {"a;", ".schema it's", "b"},
		"a 'open; b;":                 {"a 'open; b;"},
		"/* open; a;":                 {"/* open; a;"},
		trigger + " a;":               {trigger, "a;", ""},
	} {
		statements, rest := splitStatements(script)
		if actual := append(statements, rest); !slices.Equal(actual, expected) {
			t.Errorf("%q splits into %q, expected %q", script, actual, expected)
		}
	}
}

func TestKeywordFactsAreDistinguishedFromSQL(t *testing.T) {
	facts := []string{
		"option k >= 0 DEFAULT 1;", "iterate p 10 TIMES FROM q;", "end(b);", "END (1);", "begin(a, 2)", "commit(a).", "rollback(a);", "vacuum(a);", "analyze(a);", "reindex(a);", "end.",
		"values(a);", "select(1, a);", "values(1).", "insert(a);", "with(a);", "drop(a);", "create(trigger);", "select(X) :- p(X);",
	}
	sqlStatements := []string{
		"end;", "END TRANSACTION;", "begin", "vacuum main;", "values(1);", "VALUES (1, 'a'), (2, NULL);", "values(null, true);",
		"select(1 and 2);", "SELECT (a) FROM t;", "select(select a, b, c from t);", "select(abs(1));", "VALUES (x'00');", "SELECT t.",
	}
	for _, statement := range slices.Concat(facts, sqlStatements) {
		if actual, expected := isPDatalog(statement), slices.Contains(facts, statement); actual != expected {
			t.Errorf("isPDatalog(%q) = %v, expected %v", statement, actual, expected)
		}
	}
}

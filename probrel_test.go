package probrel_test

import (
	"context"
	"errors"
	"io/fs"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jmoiron/sqlx"

	"github.com/probrel/probrel"
	"github.com/probrel/probrel/internal/testutil/hosttest"
	"github.com/probrel/probrel/internal/testutil/sqltest"
)

var siteFiles = []string{"examples/site/pages.csv", "examples/site/labels.csv"}

// forEachDriver omits the loadable extension, which has a separate Go runtime.
func forEachDriver(t *testing.T, test func(t *testing.T, open func(path string) *sqlx.DB)) {
	t.Helper()
	for _, host := range hosttest.ListHosts() {
		if host.Name == "modernc" || host.Name == "mattn" {
			t.Run(host.Name, func(t *testing.T) { test(t, func(path string) *sqlx.DB { return host.Open(t, path) }) })
		}
	}
}

func requireSuccess[T any](result T, err error) func(t *testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return result
	}
}

func discardResult[T any](_ T, err error) error { return err }

func TestResultsMatchTheSQLFunctions(t *testing.T) {
	forEachDriver(t, func(t *testing.T, open func(string) *sqlx.DB) {
		ctx, db, other := t.Context(), open(""), sqltest.UseOneConnection(t, open(""))
		options := probrel.ClassifyOptions{Files: siteFiles, Model: "multinomial", Stem: new(true), Extra: []string{"smoothing=0.1"}}
		result := requireSuccess(probrel.Classify(ctx, db, options))(t)
		other.ExpectRows("SELECT probrel_classify(?, ?, 'model=multinomial', 'stem=true', 'smoothing=0.1')", result.Report, siteFiles[0], siteFiles[1])
		if result.Imported.PageCount != 24 || result.Imported.LabelCount != 9 || result.LabelledCount != 9 || result.ClassifiedCount != 15 ||
			result.Indexed.LinkCount != 28 || result.Task != "default" || result.Model != "multinomial" {
			t.Errorf("Classify returned %+v after importing %+v", result, result.Imported)
		}
		var expected []probrel.Prediction
		if err := sqlx.Select(other, &expected, "SELECT class, prob FROM probrel_predict('bake the bread')"); err != nil {
			t.Fatal(err)
		}
		if actual := requireSuccess(probrel.Predict(ctx, db, "bake the bread", probrel.PredictOptions{}))(t); !reflect.DeepEqual(actual, expected) {
			t.Errorf("Predict returned %v, expected %v", actual, expected)
		}
	})
}

func TestAnswersPreserveTypesAndLogarithms(t *testing.T) {
	const source = `p(9007199254740993, 2.5, "7"); 1e-200 q(1); 1e-200 q(2); tiny PROD :- q(_); ?- p(A, B, C); ?- tiny; ?- q(3);`
	answers := requireSuccess(probrel.Query(t.Context(), openMemoryDatabase(), source))(t)
	if expected := []any{int64(9007199254740993), 2.5, "7"}; !reflect.DeepEqual(answers[0].Args, expected) {
		t.Errorf("Args is %#v, expected %#v", answers[0].Args, expected)
	}
	if answers[1].Prob != 0 || math.Abs(answers[1].LogProb+400*math.Ln10) > 1e-9 || !math.IsInf(answers[2].LogProb, -1) {
		t.Errorf("the answers are %v; expected the logarithms of 1e-400 and 0", answers[1:])
	}
}

func TestErrorsMatchTheirSentinels(t *testing.T) {
	forEachDriver(t, func(t *testing.T, open func(string) *sqlx.DB) {
		path := filepath.Join(t.TempDir(), "site.db")
		ctx, empty, site, newer, altered := t.Context(), open(""), open(path), open(""), open("")
		for _, db := range []*sqlx.DB{site, newer, altered} {
			requireSuccess(probrel.Import(ctx, db, probrel.ImportOptions{Files: siteFiles}))(t)
		}
		newer.MustExec("UPDATE probrel_format SET version = 99")
		altered.MustExec("DROP TABLE probrel_posting")
		readOnly := open("file:" + filepath.ToSlash(path) + "?mode=ro")
		for _, test := range []struct{ actual, expected error }{
			{discardResult(probrel.Predict(ctx, empty, "text", probrel.PredictOptions{})), probrel.ErrNoPages},
			{discardResult(probrel.Predict(ctx, site, "text", probrel.PredictOptions{})), probrel.ErrNotClassified},
			{discardResult(probrel.Import(ctx, empty, probrel.ImportOptions{Files: []string{"absent.csv"}})), fs.ErrNotExist},
			{discardResult(probrel.Query(ctx, empty, "", probrel.ProgramOptions{File: "absent.pdl"})), fs.ErrNotExist},
			{discardResult(probrel.Index(ctx, site, probrel.IndexOptions{Extra: []string{"rebiuld=true"}})), probrel.ErrInvalidOption},
			{discardResult(probrel.Run(ctx, empty, "p;", probrel.ProgramOptions{})), probrel.ErrInvalidOption},
			{discardResult(probrel.Status(ctx, newer, probrel.StatusOptions{})), probrel.ErrNewerFormat},
			{discardResult(probrel.Suggest(ctx, altered, probrel.SuggestOptions{})), probrel.ErrAltered},
			{discardResult(probrel.Classify(ctx, readOnly, probrel.ClassifyOptions{})), probrel.ErrReadOnly},
			{discardResult(probrel.Query(ctx, empty, "0.5 a; observe a; observe !a; ?- a;")), probrel.ErrImpossibleEvidence},
		} {
			if !errors.Is(test.actual, test.expected) {
				t.Errorf("the error %v does not match %v", test.actual, test.expected)
			}
		}
	})
}

func TestInputErrorHasFileAndLine(t *testing.T) {
	path := filepath.Join(t.TempDir(), "labels.csv")
	if err := os.WriteFile(path, []byte("url,label\na,b\nc,d,e\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := probrel.Import(t.Context(), openMemoryDatabase(), probrel.ImportOptions{Files: []string{path}})
	if inputErr, ok := errors.AsType[*probrel.InputError](err); !ok || inputErr.File != path || inputErr.Line != 3 {
		t.Errorf("the error is %#v, expected an InputError at %s:3", err, path)
	}
}

func TestWritesJoinTheTransaction(t *testing.T) {
	forEachDriver(t, func(t *testing.T, open func(string) *sqlx.DB) {
		ctx, db := t.Context(), open("")
		tx := db.MustBegin().Tx
		requireSuccess(probrel.Import(ctx, tx, probrel.ImportOptions{Files: siteFiles}))(t)
		if _, err := probrel.Classify(ctx, tx, probrel.ClassifyOptions{Model: "absent"}); err == nil {
			t.Error("an unknown model was accepted")
		}
		if status := requireSuccess(probrel.Status(ctx, tx, probrel.StatusOptions{}))(t); status.PageCount != 24 {
			t.Errorf("the transaction has %d pages after a failed call, expected 24", status.PageCount)
		}
		if err := tx.Rollback(); err != nil {
			t.Fatal(err)
		}
		sqltest.UseOneConnection(t, db).ExpectRows("SELECT count(*) FROM sqlite_master", "0")
	})
}

func TestCancellationRollsBack(t *testing.T) {
	forEachDriver(t, func(t *testing.T, open func(string) *sqlx.DB) {
		db := open("")
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		defer cancel()
		_, err := probrel.Run(ctx, db, "n(0); n(Y) :- n(X) & Y = X + 1; ?- n(X);", probrel.ProgramOptions{Name: "nonterminating"})
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("the error is %v, expected %v", err, context.DeadlineExceeded)
		}
		sqltest.UseOneConnection(t, db).ExpectRows("SELECT count(*) FROM sqlite_master", "0")
	})
}

func TestConcurrentCallsGetTheirOwnResults(t *testing.T) {
	forEachDriver(t, func(t *testing.T, open func(string) *sqlx.DB) {
		db := open("")
		var group sync.WaitGroup
		for _, name := range strings.Fields("a b c d e f") {
			group.Go(func() {
				answers, err := probrel.Query(t.Context(), db, "p("+name+"); ?- p(X);")
				if err != nil || len(answers) != 1 || answers[0].Args[0] != name {
					t.Errorf("the query for %s returned %v, %v", name, answers, err)
				}
			})
		}
		group.Wait()
	})
}

func TestCallbackRejectsUnknownToken(t *testing.T) {
	sqltest.New(t).ExpectError("SELECT probrel_callback('guess')", "is not valid")
}

func TestModerncDriverNeedsNoCgo(t *testing.T) {
	cmd := exec.Command("go", "list", "-deps", "-f", "{{if and .CgoFiles (not .Standard)}}{{.ImportPath}}{{end}}", ".", "./driver/modernc")
	cmd.Env = append(cmd.Environ(), "CGO_ENABLED=1")
	if output, err := cmd.Output(); err != nil || len(output) > 0 {
		t.Errorf("these dependencies use cgo: %s (error: %v)", output, err)
	}
}

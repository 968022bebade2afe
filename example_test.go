package probrel_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/jmoiron/sqlx"

	"github.com/probrel/probrel"
	"github.com/probrel/probrel/driver/modernc"
)

func openMemoryDatabase() *sqlx.DB {
	db, err := modernc.Open(":memory:")
	if err != nil {
		log.Fatal(err)
	}
	return db
}

// openClassifiedSite returns a database in which the example site has been classified.
func openClassifiedSite() *sqlx.DB {
	db := openMemoryDatabase()
	files := []string{"examples/site/pages.csv", "examples/site/labels.csv"}
	if _, err := probrel.Classify(context.Background(), db, probrel.ClassifyOptions{Files: files}); err != nil {
		log.Fatal(err)
	}
	return db
}

func ExampleImport() {
	db := openMemoryDatabase()
	result, err := probrel.Import(context.Background(), db, probrel.ImportOptions{Files: []string{"examples/site/pages.csv"}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.PageCount, "pages,", result.Indexed.LinkCount, "links")
	// Output: 24 pages, 28 links
}

func ExampleIndex() {
	db := openClassifiedSite()
	db.MustExec("INSERT INTO document (url, text) VALUES ('note', 'Rye flour')")
	result, err := probrel.Index(context.Background(), db, probrel.IndexOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.PageCount)
	// Output: 1
}

func ExampleClassify() {
	db := openMemoryDatabase()
	result, err := probrel.Classify(context.Background(), db, probrel.ClassifyOptions{
		Files: []string{"examples/site/pages.csv", "examples/site/labels.csv"},
		Model: "svm",
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.ClassifiedCount, result.Classes)

	var class string
	if err := db.Get(&class, "SELECT class FROM classification WHERE url LIKE '%/porridge'"); err != nil {
		log.Fatal(err)
	}
	fmt.Println(class)
	// Output:
	// 15 [news product recipe]
	// recipe
}

func ExamplePredict() {
	db := openClassifiedSite()
	predictions, err := probrel.Predict(context.Background(), db, "Knead the dough and bake for 20 minutes", probrel.PredictOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(predictions[0].Class)
	// Output: recipe
}

func ExampleSuggest() {
	db := openClassifiedSite()
	suggestions, err := probrel.Suggest(context.Background(), db, probrel.SuggestOptions{Count: 3})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(suggestions), "pages to label")
	// Output: 3 pages to label
}

func ExampleExplain() {
	db := openClassifiedSite()
	explanation, err := probrel.Explain(context.Background(), db, "https://millbrook.example/porridge", probrel.ExplainOptions{Top: 5})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(explanation.Class, explanation.LogOdds > 0, explanation.Items[0].Kind)
	// Output: recipe true term
}

func ExampleEvaluate() {
	db := openClassifiedSite()
	result, err := probrel.Evaluate(context.Background(), db, probrel.EvaluateOptions{Models: []string{"svm", "multinomial"}, Folds: 3})
	if err != nil {
		log.Fatal(err)
	}
	for _, score := range result.Scores {
		fmt.Println(score.Model, score.PageCount)
	}
	// Output:
	// svm 9
	// multinomial 9
}

func ExampleStatus() {
	db := openClassifiedSite()
	db.MustExec("DELETE FROM document WHERE url LIKE '%/porridge'")
	status, err := probrel.Status(context.Background(), db, probrel.StatusOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(status.PageCount, status.Tasks[0].Model, status.Tasks[0].IsUpToDate)
	// Output: 23 auto false
}

const reachability = `
	0.5 road(a, b); 0.5 road(b, c);
	reach(X, Y) :- road(X, Y);
	reach(X, Z) :- reach(X, Y) & road(Y, Z);`

func ExampleQuery() {
	answers, err := probrel.Query(context.Background(), openMemoryDatabase(), reachability+"?- reach(a, Y);")
	if err != nil {
		log.Fatal(err)
	}
	for _, answer := range answers {
		fmt.Printf("%s%v %.2f\n", answer.Predicate, answer.Args, answer.Prob)
	}
	// Output:
	// reach[a b] 0.50
	// reach[a c] 0.25
}

func ExampleRun() {
	ctx, db := context.Background(), openMemoryDatabase()
	if _, err := probrel.Run(ctx, db, reachability, probrel.ProgramOptions{Name: "roads"}); err != nil {
		log.Fatal(err)
	}
	var prob float64
	if err := db.Get(&prob, "SELECT prob FROM reach WHERE x = 'a' AND y = 'c'"); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f\n", prob)
	// Output: 0.25
}

func ExampleDrop() {
	_, err := probrel.Drop(context.Background(), openMemoryDatabase(), "roads", probrel.DropOptions{})
	fmt.Println(errors.Is(err, probrel.ErrProgramNotFound))
	// Output: true
}

func ExampleCompile() {
	text, err := probrel.Compile(context.Background(), openMemoryDatabase(), "0.5::rain. wet :- rain.", probrel.CompileOptions{Name: "weather.pl", Dialect: "pdl"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(text)
	// Output:
	// 0.5 rain;
	// wet :- rain;
}

func ExampleExplainAtom() {
	reasons, err := probrel.ExplainAtom(context.Background(), openMemoryDatabase(), reachability, "reach(a, c)", probrel.ExplainAtomOptions{})
	if err != nil {
		log.Fatal(err)
	}
	for _, reason := range reasons {
		fmt.Printf("%s %.2f\n", reason.Kind, reason.Prob)
	}
	// Output:
	// atom 0.25
	// proof 0.25
	// fact 0.50
	// fact 0.50
}

func ExampleProgramError() {
	_, err := probrel.Query(context.Background(), openMemoryDatabase(), "parent(a, b);\nchild(X) :- praent(_, X);")
	if programErr, ok := errors.AsType[*probrel.ProgramError](err); ok {
		fmt.Println(programErr.Line, programErr.Column, programErr.Message)
	}
	// Output: 2 13 praent has no fact, rule or table; did you mean parent?
}

package graphviz_test

import (
	"strings"
	"testing"

	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/compiler/graphviz"
	"github.com/probrel/probrel/compiler/pdl"
	"github.com/probrel/probrel/compiler/syntax"
)

func TestDrawStylesNodesAndEdges(t *testing.T) {
	program, err := pdl.Parse(&syntax.File{Text: "use e(x, y) FROM road; `a\"b`(1);" +
		"p SUM(X) :- e(X, Y) & e(Y, X) & !`a\"b`(X); q(X) :- p(X) | TF(); observe e(1, 2); ?- q(X);"})
	if err != nil {
		t.Fatal(err)
	}
	checked, err := check.Check(program, nil)
	if err != nil {
		t.Fatal(err)
	}
	dotText := graphviz.Draw(checked)
	for part, expected := range map[string]int{
		"->": 4, `"dashed"`: 1, `label="p(x)\nSUM"`: 1, `label="| TF"`: 1, `label="a\"b(arg1)",shape="box"`: 1,
		`label="road",shape="cylinder"`: 1, `label="e(x, y)",style="filled"`: 1, `label="q(x)",penwidth="2"`: 1, "evidence": 0,
	} {
		if actual := strings.Count(dotText, part); actual != expected {
			t.Errorf("%s occurs %d times, expected %d in\n%s", part, actual, expected, dotText)
		}
	}
}

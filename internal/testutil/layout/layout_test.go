// Package layout_test checks that imports follow the layers of docs/architecture.md.
package layout_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"strings"
	"testing"
)

const module = "github.com/probrel/probrel/"

// A package may import its own layer and those after it. Tests may import anything.
var layers = [][]string{
	{"cmd"},
	{"internal/testutil"},
	{"internal/labelling"},
	{"."},
	{"driver"},
	{"sqlfuncs"},
	{"internal/workflow"},
	{
		"internal/catalog", "internal/classifier", "internal/evaluation", "internal/executor", "internal/index", "internal/inference",
		"internal/ingest", "internal/spark", "internal/status", "internal/target",
	},
	{"compiler"},
	{"schema"},
	{"internal/inference/bif", "internal/inference/solver", "internal"},
}

// findLayer returns the index of the layer with the longest prefix of packagePath. It returns -1 for a package
// outside the product, such as an example, which nothing may import.
func findLayer(packagePath string) int {
	layer, longestPrefix := -1, ""
	for i, prefixes := range layers {
		for _, prefix := range prefixes {
			if strings.HasPrefix(packagePath+"/", prefix+"/") && len(prefix) > len(longestPrefix) {
				layer, longestPrefix = i, prefix
			}
		}
	}
	return layer
}

func TestImportsPointDown(t *testing.T) {
	importCount := 0
	err := fs.WalkDir(os.DirFS("../../.."), ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), "../../../"+name, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			if imported, isLocal := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`)+"/", module); isLocal {
				importCount++
				if findLayer(path.Clean(imported)) < findLayer(path.Dir(name)) {
					t.Errorf("%s imports %s, which is above it", name, imported)
				}
			}
		}
		return nil
	})
	if err != nil || importCount == 0 {
		t.Fatalf("checked %d imports: %v", importCount, err)
	}
}

//go:build ci

package compiler_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/probrel/probrel/compiler"
	"github.com/probrel/probrel/compiler/dialect"
	"github.com/probrel/probrel/compiler/pdl"
	"github.com/probrel/probrel/compiler/syntax"
)

// TestPortableViewsWorkWithAnUntrustedSchema uses the system's shell, which is SQLite 3.40 on Debian 12.
func TestPortableViewsWorkWithAnUntrustedSchema(t *testing.T) {
	source, err := pdl.Parse(&syntax.File{Text: `use item(name, size) FROM stock PROB p;
		large(Name) :- item(Name, Size) & 10 / Size < 2; fraction(Name) | () :- large(Name);`})
	if err != nil {
		t.Fatal(err)
	}
	program, err := compiler.Compile(source, nil)
	if err != nil {
		t.Fatal(err)
	}
	views, err := program.FormatScript(compiler.Target{Name: "test", Dialect: dialect.Portable})
	if err != nil {
		t.Fatal(err)
	}
	for row, expected := range map[string]string{
		"('b', 8, 0.25)":     "a|0.75\nb|0.25\n",
		"('b', 8, 2)":        "p is 2; it must be a probability",
		"('b', 0, 0.25)":     "NULL or infinite",
		"('b', 'n/a', 0.25)": "cannot compute with ''n/a''",
	} {
		shell := exec.CommandContext(t.Context(), "sqlite3", ":memory:")
		shell.Stdin = strings.NewReader("CREATE TABLE stock(name, size, p); INSERT INTO stock VALUES ('a', 6, 0.75), " + row + ";\n" +
			views + "PRAGMA trusted_schema = OFF;\nSELECT name, prob FROM fraction ORDER BY name;\n")
		if output, err := shell.CombinedOutput(); !strings.Contains(string(output), expected) {
			t.Errorf("with the row %s: actual %s (%v), expected %s", row, output, err, expected)
		}
	}
}

package reference

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/probrel/probrel/compiler/pdl"
	"github.com/probrel/probrel/compiler/syntax"
)

// CheckError expects compile to fail at the offset of « in marked, with a message that contains the text between « and
// ».
// The marker is removed from the program.
func CheckError(tb testing.TB, marked string, compile func(*syntax.File) error) {
	tb.Helper()
	before, rest, _ := strings.Cut(marked, "«")
	words, after, _ := strings.Cut(rest, "»")
	err := compile(&syntax.File{Name: "test", Text: before + after})
	var syntaxErr *syntax.Error
	if !errors.As(err, &syntaxErr) || syntaxErr.Pos.Offset != len(before) || !strings.Contains(syntaxErr.Message, words) {
		tb.Errorf("%.300s\ngot: %v", marked, err)
	}
}

// CheckRoundTrip expects program to print as PDatalog that parses to the same tree, ignoring positions.
func CheckRoundTrip(tb testing.TB, program *syntax.Program) {
	tb.Helper()
	text := pdl.Print(program)
	again, err := pdl.Parse(&syntax.File{Name: "printed", Text: text})
	if err != nil {
		tb.Fatal(err)
	}
	if expected, actual := formatTree(reflect.ValueOf(listStatements(program))), formatTree(reflect.ValueOf(listStatements(again))); actual != expected {
		tb.Fatalf("%s\nactual   %s\nexpected %s", text, actual, expected)
	}
}

// listStatements returns the statements of program, with the rules grouped by choice.
func listStatements(program *syntax.Program) []any {
	return []any{
		program.Includes, program.Uses, program.Options, program.Iterations, program.Demands,
		program.Facts, syntax.GroupClauses(program.Rules), program.Observations, program.Queries,
	}
}

// formatTree formats v without positions and addresses.
func formatTree(v reflect.Value) string {
	var parts []string
	switch kind := v.Kind(); {
	case !v.IsValid() || v.Type() == reflect.TypeFor[syntax.Pos]():
	case kind == reflect.Pointer || kind == reflect.Interface:
		return formatTree(v.Elem())
	case kind == reflect.Struct:
		for _, field := range v.Fields() {
			parts = append(parts, formatTree(field))
		}
	case kind == reflect.Slice:
		for i := range v.Len() {
			parts = append(parts, formatTree(v.Index(i)))
		}
	default:
		return fmt.Sprintf("%#v", v)
	}
	return "(" + strings.Join(parts, " ") + ")"
}

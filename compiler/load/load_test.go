package load_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/probrel/probrel/compiler/load"
	"github.com/probrel/probrel/compiler/pdl"
)

func writeFiles(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		data := bytes.NewBufferString(text)
		if strings.HasSuffix(name, ".gz") {
			data = new(bytes.Buffer)
			compressor := gzip.NewWriter(data)
			if _, err := compressor.Write([]byte(text)); errors.Join(err, compressor.Close()) != nil {
				t.Fatal(err)
			}
		}
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, data.Bytes(), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
}

func TestIncludesAreRelativeAndReadOnce(t *testing.T) {
	writeFiles(t, map[string]string{
		"app/main.pdl":    `include "lib/a"; include "lib/b.pdl"; main;`,
		"app/lib/a.pdl":   `include b; include "c.PL.gz"; a;`,
		"app/lib/b.pdl":   `include "../main"; b;`,
		"app/lib/c.PL.gz": `c. % ProbLog`,
	})
	program, err := load.ReadFile(t.Context(), "./app/main.pdl")
	if err != nil {
		t.Fatal(err)
	}
	if actual := pdl.Print(program); actual != "b;\nc;\na;\nmain;\n" {
		t.Errorf("actual %s", actual)
	}
}

func TestIncludeFindsShippedPrograms(t *testing.T) {
	if program, err := load.ParseText(t.Context(), "multinomial", `include "multinomial";`); err != nil || len(program.Rules) == 0 {
		t.Errorf("actual %v, %v", program, err)
	}
	_, err := load.ParseText(t.Context(), "mine", `include "multinomal";`)
	if err == nil || !strings.HasPrefix(err.Error(), "mine:1:9: cannot include") || !strings.Contains(err.Error(), "multinomial") {
		t.Errorf("actual %v", err)
	}
}

func TestAddObservationAcceptsStatesAndAtoms(t *testing.T) {
	for input, expected := range map[string]string{
		"Age=<5":       "observe `Age`(\"<5\");",
		"Age != 1":     "observe !`Age`(\"1\");",
		"die=1":        "observe die(1);",
		"wet=False":    "observe !wet;",
		"copy=7":       "observe copy(7);",
		`!p("a=b", 1)`: `observe !p("a=b", 1);`,
		"Age=old":      "choose from 1, <5",
		"wet=yes":      "choose from false, true",
		"a; b":         "at a time",
	} {
		program, err := load.ParseText(t.Context(), "test", "0.5 Age('<5') OR 0.5 Age('1'); die(1); wet; copy(X) :- rolls(X);")
		if err != nil {
			t.Fatal(err)
		}
		actual := ""
		if err := load.AddObservation(program, input); err != nil {
			actual = err.Error()
		}
		actual += pdl.Print(program)
		if !strings.Contains(actual, expected) {
			t.Errorf("%s gave %s, expected %s", input, actual, expected)
		}
	}
}

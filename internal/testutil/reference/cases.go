package reference

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/compiler/pdl"
	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// Case is a program, the tables that it reads, and the answers to its queries.
type Case struct {
	syntax.File
	Tables   Database
	Expected Answers
	// SplitOffset is where the text of GenerateSplitProgram divides into two programs.
	SplitOffset int
}

// Check parses and checks the program against its tables.
func (c *Case) Check() (*check.Program, error) {
	program, err := pdl.Parse(&c.File)
	if err != nil {
		return nil, err
	}
	return check.Check(program, c.Tables)
}

// Evaluate returns the answers of the reference evaluator.
func (c *Case) Evaluate() (Answers, error) {
	program, err := c.Check()
	if err != nil {
		return nil, err
	}
	return Evaluate(program, c.Tables)
}

var expectation = regexp.MustCompile(`(?m)^#= (.+) (\S+)\r?$`)

// LoadCases loads the programs of compiler/testdata/cases.
func LoadCases(tb testing.TB) []*Case {
	tb.Helper()
	goModPath, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		tb.Fatal(err)
	}
	return ReadCases(tb, filepath.Join(filepath.Dir(string(goModPath)), "compiler/testdata/cases"))
}

// ReadCases loads the programs in directory. Each `#= atom value` line in them is an expected answer.
func ReadCases(tb testing.TB, directory string) []*Case {
	tb.Helper()
	paths, _ := filepath.Glob(filepath.Join(directory, "*.pdl"))
	if len(paths) == 0 {
		tb.Fatal("no cases found")
	}
	var cases []*Case
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			tb.Fatal(err)
		}
		c := &Case{Name: filepath.Base(path), Text: string(text), Expected: Answers{}}
		for _, line := range expectation.FindAllStringSubmatch(c.Text, -1) {
			atom, atomErr := pdl.Parse(&syntax.File{Name: path, Text: line[1] + ";"})
			x, valueErr := strconv.ParseFloat(line[2], 64)
			if err := errors.Join(atomErr, valueErr); err != nil {
				tb.Fatal(err)
			}
			c.Expected.Add(atom.Facts[0].Predicate, atom.Facts[0].Args, x)
		}
		cases = append(cases, c)
	}
	return cases
}

// DecodeAnswers reads the JSON array that probrel_run returns.
func DecodeAnswers(tb testing.TB, array string) Answers {
	tb.Helper()
	var list []struct {
		Predicate string
		Args      []any
		Prob      float64
	}
	if err := json.Unmarshal([]byte(array), &list); err != nil {
		tb.Fatal(err)
	}
	answers := Answers{}
	for _, answer := range list {
		args := make([]value.Value, len(answer.Args))
		for i, arg := range answer.Args {
			if x, ok := arg.(float64); ok {
				args[i] = value.Real(x)
			} else {
				args[i] = value.Text(fmt.Sprint(arg))
			}
		}
		answers.Add(answer.Predicate, args, answer.Prob)
	}
	return answers
}

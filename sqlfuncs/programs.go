package sqlfuncs

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/probrel/probrel/internal/option"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/workflow"
)

// unnamedProgram is the name, in error messages, of a program that is not installed.
var unnamedProgram = value.Text("program")

func newUsageError(usage string) error {
	return errors.New("an argument is missing; call it as " + usage)
}

// parseProgramArgs reads a program's name, then its text or file=PATH, then options.
func parseProgramArgs(usage string, args ...value.Value) (workflow.Program, *option.Set, error) {
	if len(args) < 2 || args[0].String() == "" || args[1].IsNull() || args[1].String() == "file=" {
		return workflow.Program{}, nil, newUsageError(usage)
	}
	program := workflow.Program{Name: args[0].String(), Text: args[1].String()}
	if path, isFile := strings.CutPrefix(program.Text, "file="); isFile {
		program.Path, program.Text = path, ""
	}
	return program, option.Parse(args[2:]), nil
}

func encodeJSONResult[T any](result T, err error) (value.Value, error) {
	if err != nil {
		return value.Value{}, err
	}
	text, err := json.Marshal(result)
	return value.Text(string(text)), err
}

func runProgram(conn host.Conn, args []value.Value) (value.Value, error) {
	program, options, err := parseProgramArgs("probrel_run(name, program)", args...)
	if err != nil {
		return value.Value{}, err
	}
	return encodeJSONResult(workflow.RunProgram(conn, program, options))
}

func queryProgram(conn host.Conn, args []value.Value) (value.Value, error) {
	program, options, err := parseProgramArgs("probrel_query(program)", append([]value.Value{unnamedProgram}, args...)...)
	if err != nil {
		return value.Value{}, err
	}
	return encodeJSONResult(workflow.QueryProgram(conn, program, options))
}

func compileProgram(conn host.Conn, args []value.Value) (value.Value, error) {
	program, options, err := parseProgramArgs("probrel_compile(name, program)", args...)
	if err != nil {
		return value.Value{}, err
	}
	text, err := workflow.CompileProgram(conn, program, options)
	return value.Text(text), err
}

func explainAtom(conn host.Conn, args []value.Value) (value.Value, error) {
	const usage = "probrel_explain_atom(program, atom)"
	if len(args) < 2 {
		return value.Value{}, newUsageError(usage)
	}
	program, options, err := parseProgramArgs(usage, append([]value.Value{unnamedProgram, args[0]}, args[2:]...)...)
	if err != nil {
		return value.Value{}, err
	}
	return encodeJSONResult(workflow.ExplainAtom(conn, program, args[1].String(), options))
}

func dropProgram(conn host.Conn, args []value.Value) (value.Value, error) {
	if len(args) == 0 {
		return value.Value{}, newUsageError("probrel_drop(name)")
	}
	preservedTables, err := workflow.DropProgram(conn, args[0].String(), option.Parse(args[1:]))
	report := "dropped " + args[0].String()
	if len(preservedTables) > 0 {
		report += ", but kept what you edited: " + strings.Join(preservedTables, ", ")
	}
	return value.Text(report), err
}

// raiseError lets generated SQL raise an error, which SQLite's RAISE allows only in a trigger.
func raiseError(_ host.Conn, args []value.Value) (value.Value, error) {
	return value.Value{}, errors.New(args[0].String())
}

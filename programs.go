package probrel

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/probrel/probrel/compiler/load"
	"github.com/probrel/probrel/internal/catalog"
	"github.com/probrel/probrel/internal/option"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/workflow"
)

// ProgramOptions are the options of [Query], [Run] and [Compile].
type ProgramOptions struct {
	CommonOptions
	// File is the path of the program, or the name of a shipped one. If it is set, source must be empty.
	File string
	// Name identifies the program in the database and in errors. The default is the base name of File, or "program".
	// Without File, an extension such as ".pl", ".bif" or ".prm" selects the language of source; otherwise it is PDatalog.
	Name string
	// Observe adds evidence, each item as "variable=state", "atom" or "!atom".
	Observe []string `option:"observe"`
	// Dialect is "sqlite", or "portable" for views that need no extension. [Compile] also accepts "spark", "pdl" and "dot",
	// and for a relational model "prm", "bif" and "xmlbif".
	Dialect string `option:"dialect"`
	// Approximate allows sampling, with this absolute error, where exact inference exceeds its budget.
	Approximate float64 `option:"approximate"`
	// Estimator selects how a relational model is learned: "em", the default, or "count".
	Estimator string `option:"estimator"`
	// MPE makes [Query] and [Run] answer with 1 or 0, as in the most probable world given the evidence.
	MPE bool `option:"mpe"`
}

// Answer is an atom that matches a query.
type Answer struct {
	Predicate string
	// Args are int64, float64, string or []byte values.
	Args []any
	Prob float64
	// LogProb is the natural logarithm of Prob, which stays finite where Prob underflows to 0.
	// It is -Inf for a probability of exactly 0, and NaN for a negative score.
	LogProb float64
	// ErrorBound is 0 unless the answer was sampled.
	ErrorBound float64
}

// Query evaluates a program's queries against the tables of db. It does not write. At most one options value is allowed.
func Query(ctx context.Context, db DB, source string, options ...ProgramOptions) ([]Answer, error) {
	if len(options) > 1 {
		return nil, option.Errorf("Query accepts at most one ProgramOptions, not %d", len(options))
	}
	answers, err := callProgramWorkflow(ctx, db, source, append(slices.Clip(options), ProgramOptions{})[0], workflow.QueryProgram)
	return convertAnswers(answers), err
}

// Run installs a program's predicates as views, and evaluates its queries. It replaces any program of
// the same name, so it requires options.Name or options.File.
func Run(ctx context.Context, db DB, source string, options ProgramOptions) ([]Answer, error) {
	if options.Name == "" && options.File == "" {
		return nil, option.Errorf("Run requires ProgramOptions.Name, which identifies the program in the database")
	}
	answers, err := callProgramWorkflow(ctx, db, source, options, workflow.RunProgram)
	return convertAnswers(answers), err
}

// CompileOptions are the options of [Compile].
type CompileOptions struct {
	ProgramOptions
	// AssumeTables ignores the database, and assumes that each table has the columns of its use statement.
	AssumeTables bool `option:"assume_tables"`
}

// Compile returns the SQL script that would install a program, or its translation to options.Dialect. It does not write.
func Compile(ctx context.Context, db DB, source string, options CompileOptions) (string, error) {
	program, err := options.newProgram(source)
	if err != nil {
		return "", err
	}
	return callWorkflow(ctx, db, options, func(conn host.Conn, args *option.Set) (string, error) {
		return workflow.CompileProgram(conn, program, args)
	})
}

// DropOptions are the options of [Drop].
type DropOptions struct {
	CommonOptions
}

// DropResult describes an uninstalled program.
type DropResult struct {
	// PreservedTables are the CPD tables that were not dropped, because they had been edited.
	PreservedTables []string
}

// Drop uninstalls the program name, with its views and unedited CPD tables.
func Drop(ctx context.Context, db DB, name string, options DropOptions) (DropResult, error) {
	return callWorkflow(ctx, db, options, func(conn host.Conn, args *option.Set) (DropResult, error) {
		preservedTables, err := workflow.DropProgram(conn, name, args)
		return DropResult{preservedTables}, err
	})
}

// ExplainAtomOptions are the options of [ExplainAtom].
type ExplainAtomOptions struct {
	ProgramOptions
	// Top limits the number of proofs, and of facts. The default is 10.
	Top int `option:"top"`
}

// Reason is one item of an atom's explanation. Every probability is conditioned on the evidence.
type Reason struct {
	// Kind is "atom", "proof" or "fact".
	Kind string
	Text string
	Prob float64
	// IfTrue and IfFalse are the atom's probability given that a fact is true or false. They are nil for the other kinds.
	IfTrue, IfFalse *float64
}

// ExplainAtom returns the probability of a ground atom such as "reach(a, d)", its most probable proofs, and
// the facts to which it is most sensitive. It does not write.
func ExplainAtom(ctx context.Context, db DB, source, atom string, options ExplainAtomOptions) ([]Reason, error) {
	program, err := options.newProgram(source)
	if err != nil {
		return nil, err
	}
	return callWorkflow(ctx, db, options, func(conn host.Conn, args *option.Set) ([]Reason, error) {
		reasons, err := workflow.ExplainAtom(conn, program, atom, args)
		converted := make([]Reason, len(reasons))
		for i, reason := range reasons {
			converted[i] = Reason{reason.Kind, reason.Text, reason.Prob, reason.IfTrue, reason.IfFalse}
		}
		return converted, err
	})
}

func (o ProgramOptions) newProgram(source string) (workflow.Program, error) {
	switch {
	case o.File == "":
		return workflow.Program{Name: cmp.Or(o.Name, "program"), Text: source}, nil
	case source != "":
		return workflow.Program{}, option.Errorf("source must be empty when ProgramOptions.File is set, as it is to %q", o.File)
	}
	return workflow.Program{Name: cmp.Or(o.Name, load.DeriveProgramName(o.File)), Path: o.File}, nil
}

func callProgramWorkflow(ctx context.Context, db DB, source string, options ProgramOptions,
	function func(host.Conn, workflow.Program, *option.Set) ([]catalog.Answer, error),
) ([]catalog.Answer, error) {
	program, err := options.newProgram(source)
	if err != nil {
		return nil, err
	}
	return callWorkflow(ctx, db, options, func(conn host.Conn, args *option.Set) ([]catalog.Answer, error) { return function(conn, program, args) })
}

func convertAnswers(answers []catalog.Answer) []Answer {
	var converted []Answer
	for _, answer := range answers {
		args := make([]any, len(answer.Args))
		for i, arg := range answer.Args {
			args[i] = convertValue(arg.Key())
		}
		logProb := answer.LogProb.Real()
		if answer.LogProb.IsNull() {
			logProb = math.Log(answer.Prob.Real())
		}
		converted = append(converted, Answer{answer.Predicate, args, answer.Prob.Real(), logProb, answer.ErrorBound})
	}
	return converted
}

package main

import (
	"cmp"
	"errors"

	"github.com/jmoiron/sqlx"
	"github.com/spf13/cobra"

	"github.com/probrel/probrel"
	"github.com/probrel/probrel/compiler/load"
)

func newRunCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run PROGRAM",
		Short: "Answer a program's queries, and install its predicates as views",
		Long: `Answer a program's queries. PROGRAM is PDatalog, ProbLog (.pl), a Bayesian network (.bif)
or a relational model (.prm), and may be gzipped.

With --db, the program reads that database's tables, and each predicate becomes a view there.
Running it again replaces its views. Without --db, nothing is written.`,
		Example: `  probrel run roads.pdl --db map.db
  probrel run asia.bif --observe xray=yes --format json`,
		Args: withUsage(validateRunArgs),
		RunE: runProgram,
	}
	addProgramFlags(cmd, "sqlite, or portable for views that need no extension")
	cmd.Flags().Bool("mpe", false, "answer with 1 or 0, as in the most probable world given the evidence")
	return cmd
}

func validateRunArgs(cmd *cobra.Command, args []string) error {
	if len(args) == 2 {
		return errors.New("pass one program, and its database with --db")
	}
	return cobra.ExactArgs(1)(cmd, args)
}

// addProgramFlags adds the flags that run and compile share.
func addProgramFlags(cmd *cobra.Command, dialects string) {
	flags := cmd.Flags()
	flags.String("db", "", "the database `FILE` that contains the program's tables")
	flags.String("name", "", "the program's `NAME` in the database (default: its file's base name)")
	flags.String("dialect", "sqlite", "the `NAME` of a dialect: "+dialects)
	flags.StringArray("observe", nil, "`EVIDENCE` to add: variable=state, an atom, or !atom; may be repeated")
	flags.Float64("approximate", 0, "sample, to an absolute error of `EPSILON`, where exact inference exceeds its budget")
	flags.String("estimator", "em", "the `METHOD` that learns a relational model: em, or count for complete rows plus one")
}

func parseProgramFlags(cmd *cobra.Command, path string) probrel.ProgramOptions {
	options := parseFlags[probrel.ProgramOptions](cmd, "db", "name")
	options.File, options.Name = path, cmp.Or(getFlag(cmd, "name"), load.DeriveProgramName(path))
	return options
}

func runProgram(cmd *cobra.Command, args []string) error {
	path, options := getFlag(cmd, "db"), parseProgramFlags(cmd, args[0])
	return withDatabase(cmp.Or(path, inMemoryPath), func(db *sqlx.DB) (err error) {
		var answers []probrel.Answer
		if path == "" {
			answers, err = probrel.Query(cmd.Context(), db, "", options)
		} else {
			answers, err = probrel.Run(cmd.Context(), db, "", options)
		}
		switch {
		case err != nil:
			return err
		case len(answers) > 0:
		case path == "":
			cmd.PrintErrln("no answers; add a query such as ?- p(X); or install the views with --db")
		default:
			cmd.PrintErrf("installed %s in %s; it has no answers to print\n", options.Name, path)
		}
		return printAnswers(cmd.OutOrStdout(), answers)
	})
}

package main

import (
	"cmp"
	"io"

	"github.com/jmoiron/sqlx"
	"github.com/spf13/cobra"

	"github.com/probrel/probrel"
)

func newCompileCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compile PROGRAM",
		Short: "Print a program's SQL, its PDatalog, or its dependency graph",
		Long: `Print the SQL that would install a program. Nothing is written.

PROGRAM is a file, or the name of a shipped program. Without --db, each table is assumed
to have the columns that its use statement names.`,
		Example: `  probrel compile roads.pdl --db map.db --dialect portable
  probrel compile multinomial --dialect pdl > mine.pdl
  probrel compile roads.pdl --db map.db --dialect dot | dot -Tsvg > roads.svg`,
		Args: withUsage(cobra.ExactArgs(1)),
		RunE: runCompile,
	}
	addProgramFlags(cmd, "sqlite, portable, spark, pdl (PDatalog) or dot (Graphviz); for a relational model also prm, bif or xmlbif")
	return cmd
}

func runCompile(cmd *cobra.Command, args []string) error {
	path := getFlag(cmd, "db")
	options := probrel.CompileOptions{ProgramOptions: parseProgramFlags(cmd, args[0]), AssumeTables: path == ""}
	return withExistingDatabase(cmp.Or(path, inMemoryPath), func(db *sqlx.DB) error {
		text, err := probrel.Compile(cmd.Context(), db, "", options)
		if err == nil {
			_, err = io.WriteString(cmd.OutOrStdout(), text)
		}
		return err
	})
}

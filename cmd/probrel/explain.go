package main

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/jmoiron/sqlx"
	"github.com/spf13/cobra"

	"github.com/probrel/probrel"
	"github.com/probrel/probrel/compiler/load"
)

const defaultTop = 10

func newExplainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain {DB URL | PROGRAM ATOM}",
		Short: "Show the terms and links that determined a page's class, or the proofs of an atom",
		Long: `Show the terms and links that determined a page's class, and the page's blocks with each link's coherence.

The amounts sum to the log odds of the class against the runner-up.

Given a program (.pdl, .pl or .bif, or any file with --db), show an atom's likeliest proofs, and the
facts to which it is most sensitive.`,
		Example: `  probrel explain site.db https://example.org/about --top 20
  probrel explain roads.pdl 'reach(a, d)' --db map.db`,
		Args: withUsage(cobra.ExactArgs(2)),
		RunE: func(cmd *cobra.Command, args []string) error {
			if load.IsProgram(args[0]) || cmd.Flag("db").Changed {
				return explainAtom(cmd, args[0], args[1])
			}
			return explainPage(cmd, args[0], args[1])
		},
	}
	flags := cmd.Flags()
	flags.String("task", "", "the `NAME` of the classification to explain")
	flags.String("target", "", "the `TABLE.COLUMN` to explain; give a row's id in place of a URL")
	flags.String("class", "", "explain the odds of this `CLASS` instead of the most probable one")
	flags.Int("top", defaultTop, "the number of terms and links (0 for all), or of proofs and facts, to show")
	flags.String("db", "", "the database `FILE` that contains a program's tables")
	flags.StringArray("observe", nil, "`EVIDENCE` to add to a program; may be repeated")
	return cmd
}

func explainAtom(cmd *cobra.Command, programPath, atom string) error {
	options := parseFlags[probrel.ExplainAtomOptions](cmd, "db")
	options.File = programPath
	return withExistingDatabase(cmp.Or(getFlag(cmd, "db"), inMemoryPath), func(db *sqlx.DB) error {
		reasons, err := probrel.ExplainAtom(cmd.Context(), db, "", atom, options)
		if err != nil {
			return err
		}
		return printItems(cmd.OutOrStdout(), []string{"kind", "text", "prob", "if_true", "if_false"}, reasons, func(r probrel.Reason) []any {
			return []any{r.Kind, r.Text, r.Prob, unwrapNullable(r.IfTrue), unwrapNullable(r.IfFalse)}
		})
	})
}

func explainPage(cmd *cobra.Command, databasePath, url string) error {
	options := parseFlags[probrel.ExplainOptions](cmd)
	if !cmd.Flags().Changed("top") {
		options.Top = defaultTop
	}
	return withExistingDatabase(databasePath, func(db *sqlx.DB) error {
		explanation, err := probrel.Explain(cmd.Context(), db, url, options)
		if err != nil {
			return err
		}
		if outputFormat == tableFormat {
			return printExplanationTables(cmd.OutOrStdout(), explanation, options.Target == "")
		}
		return printExplanationRows(cmd.OutOrStdout(), explanation)
	})
}

// printExplanationRows prints the columns of probrel_explain.
func printExplanationRows(out io.Writer, explanation probrel.Explanation) error {
	var runnerUp any
	if explanation.RunnerUp != "" {
		runnerUp = explanation.RunnerUp
	}
	columns := []string{"kind", "item", "detail", "amount", "internal_coherence", "external_coherence", "prob_rel", "class", "rival", "prob"}
	return printItems(out, columns, explanation.Items, func(item probrel.ExplanationItem) []any {
		return []any{
			item.Kind, item.Item, item.Detail, unwrapNullable(item.Contribution),
			unwrapNullable(item.InternalCoherence), unwrapNullable(item.ExternalCoherence), unwrapNullable(item.ProbRel),
			explanation.Class, runnerUp, explanation.Prob,
		}
	})
}

// printExplanationTables prints the odds, the contributions and the page's blocks.
func printExplanationTables(out io.Writer, explanation probrel.Explanation, hasLinks bool) error {
	var contributions, blocks []probrel.ExplanationItem
	for _, item := range explanation.Items {
		if item.Contribution != nil {
			contributions = append(contributions, item)
		} else {
			blocks = append(blocks, item)
		}
	}
	heading := fmt.Sprintf("%s: probability %.3f, log odds %+.2f against %s\n",
		explanation.Class, explanation.Prob, explanation.LogOdds, cmp.Or(explanation.RunnerUp, "not having it"))
	if err := printLine(out, replaceControlCharacters(heading)); err != nil {
		return err
	}
	columns := []string{"kind", "item", "detail", "amount", "prob_rel"}
	if !hasLinks {
		columns = columns[:len(columns)-1]
	}
	err := printItems(out, columns, contributions, func(item probrel.ExplanationItem) []any {
		return []any{item.Kind, item.Item, item.Detail, roundNullable(item.Contribution, 2), roundNullable(item.ProbRel, 3)}[:len(columns)]
	})
	if err != nil || len(blocks) == 0 {
		return err
	}
	if err := printLine(out, ""); err != nil {
		return err
	}
	return printItems(out, []string{"block", "text and links", "internal", "external", "prob_rel"}, blocks, formatBlockRow)
}

func formatBlockRow(item probrel.ExplanationItem) []any {
	const maxTextLength = 70
	item.Item = strings.ReplaceAll(item.Item, "\n", " ")
	if item.Kind != "block" {
		item.Detail, item.Item = nil, "-> "+item.Item
	} else if characters := []rune(item.Item); len(characters) > maxTextLength {
		item.Item = string(characters[:maxTextLength-1]) + "…"
	}
	return []any{item.Detail, item.Item, roundNullable(item.InternalCoherence, 3), roundNullable(item.ExternalCoherence, 3), roundNullable(item.ProbRel, 3)}
}

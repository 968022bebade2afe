package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/jmoiron/sqlx"
	"github.com/spf13/cobra"
)

func newSQLCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "sql DB [QUERY]",
		Short: "Run SQL, or open a shell, with every probrel function loaded",
		Long: `Run SQL with every probrel function loaded.

QUERY may hold several statements, and the first that fails ends the run. Without it, the
statements come from standard input, or from a shell if that is a terminal.

A statement may also be PDatalog. Facts and rules last for the session, where ?- queries and SQL read them.`,
		Example: `  probrel sql site.db "SELECT url, class, prob FROM classification WHERE NOT labelled" --format csv`,
		Args:    withUsage(cobra.RangeArgs(1, 2)),
		RunE: func(cmd *cobra.Command, args []string) error {
			isNew := isMissing(args[0])
			err := withDatabase(args[0], func(db *sqlx.DB) error { return runSQL(cmd, db, args[1:]) })
			switch {
			case err == nil, inputOrQueryPattern.MatchString(args[0]):
			case isNew && isMissing(args[0]):
				return fmt.Errorf("%w; note that there is no database %s", err, args[0])
			case strings.Contains(err.Error(), "no such table"):
				return fmt.Errorf("%s; `probrel sql %s .tables` lists them", formatError(err), args[0])
			}
			return err
		},
	}
}

// session is one connection, with its output and its PDatalog rules.
type session struct {
	conn  *sqlx.Conn
	out   io.Writer
	rules sessionRules
}

func runSQL(cmd *cobra.Command, db *sqlx.DB, query []string) error {
	conn, err := db.Connx(cmd.Context())
	if err != nil {
		return err
	}
	defer conn.Close()
	s := &session{conn: conn, out: cmd.OutOrStdout()}
	defer func() {
		if s.rules.accepted != "" && !s.rules.isUsed {
			cmd.PrintErrln("typed rules end with the session; `probrel run FILE --db DB` installs a program")
		}
	}()
	switch {
	case len(query) == 1:
		return s.runScript(cmd.Context(), query[0])
	case isTerminal(os.Stdin):
		return s.runShell(cmd.Context())
	}
	script, err := readAllWithContext(cmd.Context(), cmd.InOrStdin())
	if err != nil {
		return err
	}
	return s.runScript(cmd.Context(), script)
}

// readAllWithContext is io.ReadAll, but returns when ctx is canceled.
func readAllWithContext(ctx context.Context, in io.Reader) (string, error) {
	var text []byte
	done := make(chan error, 1)
	go func() {
		var err error
		text, err = io.ReadAll(in)
		done <- err
	}()
	select {
	case err := <-done:
		return string(text), err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// runScript runs each statement of script. The last needs no semicolon.
func (s *session) runScript(ctx context.Context, script string) error {
	statements, rest := splitStatements(script)
	if rest != "" {
		statements = append(statements, rest)
	}
	s.rules.pending = "" // Discard the rules that an earlier error left unchecked.
	for _, statement := range statements {
		run := s.runStatement
		switch {
		case isQuit(statement):
			return s.acceptRules(ctx)
		case statement[0] == '.':
			run = s.runDotCommand
		case isPDatalog(statement):
			run = s.runPDatalog
		}
		if err := run(ctx, statement); err != nil {
			return err
		}
	}
	return s.acceptRules(ctx)
}

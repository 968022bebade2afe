package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/peterh/liner"
)

const shellHelp = `Type SQL, a rule or a ?- query, and end it with a semicolon. Ctrl-C stops it, and Ctrl-D exits.
  .tables          list the tables and views
  .schema NAME     show the definition of a table or view
  .rules           show the PDatalog entered so far
  .forget          discard that PDatalog
  .format FORMAT   print rows as table, csv or json
  .quit            exit`

// runShell reads statements from the terminal, and continues after an error.
func (s *session) runShell(ctx context.Context) error {
	signal.Reset(os.Interrupt, syscall.SIGTERM) // Ctrl-C now interrupts a statement instead of the process.
	terminal := liner.NewLiner()
	defer terminal.Close()
	terminal.SetCtrlCAborts(true)
	fmt.Fprintln(os.Stderr, "End a statement with a semicolon. Type .help for more.")
	for {
		input, err := readInput(terminal)
		switch {
		case errors.Is(err, io.EOF), isQuit(input):
			return nil
		case errors.Is(err, liner.ErrPromptAborted):
			continue
		case err != nil:
			return err
		}
		terminal.AppendHistory(strings.ReplaceAll(input, "\n", " "))
		if err := s.runInterruptibly(ctx, input); err != nil {
			clearProgress()
			fmt.Fprintln(os.Stderr, "error:", formatError(err))
		}
	}
}

// readInput reads a dot command, or lines until they end a statement.
func readInput(terminal *liner.State) (string, error) {
	var buffer strings.Builder
	for prompt := "probrel> "; ; {
		line, err := terminal.Prompt(prompt)
		if err != nil {
			return "", err
		}
		buffer.WriteString(line + "\n")
		input := strings.TrimSpace(buffer.String())
		if input == "" {
			continue
		}
		if _, rest := splitStatements(input); rest == "" {
			return input, nil
		}
		prompt = "    ...> "
	}
}

func (s *session) runInterruptibly(ctx context.Context, input string) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	return s.runScript(ctx, input)
}

func isQuit(input string) bool { return input == ".quit" || input == ".exit" }

func (s *session) runDotCommand(ctx context.Context, input string) error {
	if err := s.acceptRules(ctx); err != nil {
		return err
	}
	command, argument, _ := strings.Cut(input, " ")
	argument = strings.TrimSpace(argument)
	switch command {
	case ".tables":
		return s.printTables(ctx)
	case ".schema":
		return printQuery(ctx, s.out, s.conn, "SELECT sql FROM sqlite_master WHERE name LIKE ?", argument)
	case ".rules":
		_, err := io.WriteString(s.out, s.rules.accepted)
		return err
	case ".forget":
		s.rules = sessionRules{}
		return nil
	case ".help":
		_, err := fmt.Fprintln(s.out, shellHelp)
		return err
	case ".format":
		return outputFormat.Set(argument)
	}
	return fmt.Errorf("there is no command %s; .help lists them", command)
}

package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/probrel/probrel"
	"github.com/probrel/probrel/compiler/load"
	"github.com/probrel/probrel/compiler/pdl"
	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/lazyregexp"
)

// sessionRules is the PDatalog entered in a session. It is not stored.
type sessionRules struct {
	accepted string
	// pending rules are checked together, so that a rule may use a predicate that a later one defines.
	pending      string
	definedNames map[string]bool // in lower case
	isUsed       bool
}

// sessionProgram is the name under which the session's rules are installed during a SQL statement.
const sessionProgram = "rules typed in probrel sql"

// runPDatalog adds the rules of statement to the session, and answers its queries.
func (s *session) runPDatalog(ctx context.Context, statement string) error {
	if !strings.HasSuffix(statement, ".") && !strings.HasSuffix(statement, ";") {
		statement += "\n;"
	}
	program, err := pdl.Parse(&syntax.File{Name: "input", Text: statement})
	if err != nil {
		return err
	}
	queries := &syntax.Program{Queries: program.Queries}
	program.Queries = nil
	s.rules.pending += pdl.Print(program)
	if len(queries.Queries) == 0 {
		return nil
	}
	if err := s.acceptRules(ctx); err != nil {
		return err
	}
	s.rules.isUsed = true
	answers, err := probrel.Query(ctx, s.conn, s.rules.accepted+pdl.Print(queries))
	if err != nil {
		return err
	}
	return printAnswers(s.out, answers)
}

// acceptRules checks the pending rules. Invalid rules are discarded, so that the session can continue.
func (s *session) acceptRules(ctx context.Context) error {
	text := s.rules.accepted + s.rules.pending
	s.rules.pending = ""
	if text == s.rules.accepted {
		return nil
	}
	if _, err := probrel.Query(ctx, s.conn, text); err != nil {
		return err
	}
	program, err := load.ParseText(ctx, sessionProgram, text)
	if err != nil {
		return err
	}
	tables, err := s.listTables(ctx)
	if err != nil {
		return err
	}
	defined := listDefinedNames(program)
	if i := slices.IndexFunc(tables, func(table tableEntry) bool { return defined[strings.ToLower(table.Name)] }); i >= 0 {
		return fmt.Errorf("a fact or rule for %s would hide the table or view of that name; INSERT a row, or rename the predicate", tables[i].Name)
	}
	s.rules.accepted, s.rules.definedNames = text, defined
	return nil
}

func listDefinedNames(program *syntax.Program) map[string]bool {
	defined := map[string]bool{}
	for _, use := range program.Uses {
		defined[strings.ToLower(use.Predicate)] = !strings.EqualFold(use.Predicate, use.Table)
	}
	for _, fact := range program.Facts {
		defined[strings.ToLower(fact.Predicate)] = true
	}
	for _, rule := range program.Rules {
		defined[strings.ToLower(rule.Head.Predicate)] = true
	}
	return defined
}

// runStatement runs SQL. If statement names one of the session's predicates, the rules are installed until it ends.
func (s *session) runStatement(ctx context.Context, statement string) error {
	if err := s.acceptRules(ctx); err != nil {
		return err
	}
	if !s.readsRules(statement) {
		return printQuery(ctx, s.out, s.conn, statement)
	}
	s.rules.isUsed = true
	commitSQL, rollbackSQL, err := s.beginTransaction(ctx)
	if err != nil {
		return err
	}
	_, err = probrel.Run(ctx, s.conn, s.rules.accepted, probrel.ProgramOptions{Name: sessionProgram})
	if err == nil {
		err = printQuery(ctx, s.out, s.conn, statement)
	}
	if err == nil && !ambiguousKeywordPattern.MatchString(statement) { // The statement may have written.
		_, err = s.conn.ExecContext(ctx, "SELECT probrel_drop(?); "+commitSQL, sessionProgram)
		if err == nil {
			return nil
		}
	}
	_, rollbackErr := s.conn.ExecContext(context.WithoutCancel(ctx), rollbackSQL)
	return cmp.Or(err, rollbackErr) // SQLite has already rolled back an interrupted write.
}

// beginTransaction uses a savepoint only inside the user's transaction, because releasing an outermost one would modify the file.
func (s *session) beginTransaction(ctx context.Context) (commitSQL, rollbackSQL string, err error) {
	if _, err := s.conn.ExecContext(ctx, "BEGIN"); err == nil {
		return "COMMIT", "ROLLBACK", nil
	}
	_, err = s.conn.ExecContext(ctx, "SAVEPOINT session_rules")
	return "RELEASE session_rules", "ROLLBACK TO session_rules; RELEASE session_rules", err
}

// tablelessPattern matches the statements that read no table, whose keywords may also be names of predicates.
var tablelessPattern = lazyregexp.New(`(?i)^(?:begin|commit|end|rollback|savepoint|release|vacuum|attach|detach)\b`)

func (s *session) readsRules(statement string) bool {
	return len(s.rules.definedNames) > 0 && !tablelessPattern.MatchString(statement) && slices.ContainsFunc(tokenPattern.FindAllString(statement, -1), func(token string) bool {
		return s.rules.definedNames[strings.ToLower(strings.Trim(token, "\"`[]"))]
	})
}

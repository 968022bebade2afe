package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/catalog"
	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// A program that is not fitted learns again each time it is loaded. So the rows that it reads from tables such as link are
// copied to probrel_model_input, and its predictions read the copy. Package index preserves the term counts.

// maxSnapshotColumns is the number of argument columns in probrel_model_input.
const maxSnapshotColumns = 16

// listSnapshotPredicates returns the predicates of program that consist of the rows of tables that can change after classify.
func listSnapshotPredicates(program *catalog.Program) []*check.Predicate {
	return slices.DeleteFunc(slices.Clone(program.Predicates), func(p *check.Predicate) bool {
		return len(p.Sources) == 0 || len(p.Rules) > 0 || len(p.Columns) > maxSnapshotColumns ||
			p.Name == "probrel_training" || p.Name == "probrel_length" ||
			slices.ContainsFunc(p.Sources, func(source check.Source) bool { return source.Table.Virtual })
	})
}

// storeInputSnapshot copies the rows of listSnapshotPredicates to probrel_model_input.
func storeInputSnapshot(task model.Task, program *catalog.Program) error {
	for _, predicate := range listSnapshotPredicates(program) {
		for _, source := range predicate.Sources {
			selected := []string{"?", "?", quoteColumnOrOne(source.Prob), quoteColumnOrOne(source.Count)}
			for _, column := range source.Columns {
				selected = append(selected, host.QuoteIdentifier(column.Name))
			}
			sql := fmt.Sprintf("INSERT INTO %s (task, input, prob, multiplicity%s) SELECT %s FROM %s", task.DB.Table("probrel_model_input"),
				formatNumberedList(", c", len(source.Columns)), strings.Join(selected, ", "), host.QuoteIdentifier(task.DB.Schema, source.Table.Name))
			if err := host.Exec(task.DB.Conn, sql, value.Text(task.Name), value.Text(predicate.Name)); err != nil {
				return err
			}
		}
	}
	return task.DB.Exec("INSERT INTO {probrel_model_input} (task, input) VALUES (?, '')", value.Text(task.Name))
}

func quoteColumnOrOne(column string) string {
	if column == "" {
		return "1"
	}
	return host.QuoteIdentifier(column)
}

// formatNumberedList returns prefix followed by each number from 1 to count, concatenated.
func formatNumberedList(prefix string, count int) string {
	var list strings.Builder
	for i := range count {
		fmt.Fprint(&list, prefix, i+1)
	}
	return list.String()
}

// redirectToSnapshot returns the source of program, changed to read probrel_model_input if that has a snapshot for task.
func redirectToSnapshot(task model.Task, program *catalog.Program) (*syntax.Program, error) {
	source, predicates := *program.Source, listSnapshotPredicates(program)
	if len(predicates) == 0 || !task.DB.HasTable("probrel_model_input") {
		return &source, nil
	}
	marker, err := task.DB.QueryRow("SELECT 1 FROM {probrel_model_input} WHERE task = ? AND input = ''", value.Text(task.Name))
	if err != nil || marker == nil {
		return &source, err
	}
	for i, predicate := range predicates {
		var clauses string
		if slices.ContainsFunc(predicate.Sources, func(s check.Source) bool { return s.Prob != "" }) {
			clauses += " PROB prob"
		}
		if slices.ContainsFunc(predicate.Sources, func(s check.Source) bool { return s.Count != "" }) {
			clauses += " COUNT multiplicity"
		}
		variables := formatNumberedList(", X", len(predicate.Columns))
		head := "head" + cmp.Or(strings.Replace(variables, ", ", "(", 1), "(") + ")"
		definition, err := parseInputRules(fmt.Sprintf("use probrel_input%d(task, input%s) FROM probrel_model_input%s;\n%s :- probrel_input%[1]d(%[5]s, %s%s);",
			i, formatNumberedList(", c", len(predicate.Columns)), clauses, strings.TrimSuffix(head, "()"), quoteText(task.Name), quoteText(predicate.Name), variables))
		if err != nil {
			return nil, err
		}
		definition.Rules[0].Head.Predicate = predicate.Name
		otherUses := slices.DeleteFunc(slices.Clone(source.Uses), func(use syntax.Use) bool { return use.Predicate == predicate.Name })
		source.Uses, source.Rules = slices.Concat(otherUses, definition.Uses), slices.Concat(definition.Rules, source.Rules)
	}
	return &source, nil
}

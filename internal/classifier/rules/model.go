// Package rules runs a shipped or user-written PDatalog program as a classification model.
package rules

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/probrel/probrel/compiler/load"
	"github.com/probrel/probrel/compiler/pdl"
	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/index"
	"github.com/probrel/probrel/internal/option"
)

// Model is a program that computes each page's class probabilities.
type Model struct {
	// Name is the name of a shipped program, or the path of a .pdl file.
	Name string
	// Options are name=value settings, each of which becomes a fact of the predicate option.
	Options []string
	// IsStored is set if Name comes from the database. It is then never opened as a file, and StoredSource has the file's program.
	IsStored     bool
	StoredSource string
}

// IsFile reports whether m.Name is the path of a user's program.
func (m Model) IsFile() bool { return strings.HasSuffix(strings.ToLower(m.Name), ".pdl") }

// Validate returns an error if the program cannot be parsed, or does not accept m.Options.
func (m Model) Validate(ctx context.Context) error {
	source, err := m.parseSource(ctx)
	if err != nil {
		return err
	}
	return addOptions(source, m.Name, m.Options)
}

// FormatSource returns the value for StoredSource: the program with its includes expanded.
func (m Model) FormatSource(ctx context.Context) (string, error) {
	source, err := m.parseSource(ctx)
	if err != nil {
		return "", err
	}
	return pdl.Print(source), nil
}

func (m Model) parseSource(ctx context.Context) (*syntax.Program, error) {
	switch {
	case !m.IsFile() && !slices.Contains(model.ListNames(), m.Name):
		return nil, option.Errorf("there is no model %q; choose one of %s, or a .pdl file", m.Name, strings.Join(model.ListNames(), ", "))
	case !m.IsFile() || !m.IsStored:
		return load.ReadFile(ctx, m.Name)
	case m.StoredSource == "":
		return nil, fmt.Errorf("the task was classified with %s by an earlier version, which did not store that file; pass it again with --model", m.Name)
	}
	return pdl.Parse(&syntax.File{Name: m.Name, Text: m.StoredSource})
}

// buildSource returns the program with its options, and with its inputs defined for task.
func (m Model) buildSource(task model.Task) (*syntax.Program, error) {
	source, err := m.parseSource(task.DB.Conn.Context())
	if err != nil {
		return nil, err
	}
	if err := addOptions(source, m.Name, m.Options); err != nil {
		return nil, err
	}
	return source, addInputs(source, task)
}

// runRounds returns the probabilities that source computes, with NaN for the pages that it omits.
func (m Model) runRounds(source *syntax.Program, job *model.Job) ([]float64, error) {
	matrix := newBeliefMatrix(job.Task, len(job.Docs))
	for _, round := range listRounds(job.Task) {
		program, output, err := m.compileRound(job.Task, source, round)
		if err != nil {
			return nil, err
		}
		result, err := program.Session().EvaluateAll(program.Plan(output))
		if err != nil {
			return nil, err
		}
		if err := matrix.readResult(round, output, result, index.NewIndexLookup(job.Docs)); err != nil {
			return nil, err
		}
	}
	return matrix.probs, nil
}

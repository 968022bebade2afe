package probrel

import (
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/classifier"
	"github.com/probrel/probrel/internal/classifier/explain"
	"github.com/probrel/probrel/internal/index/packed"
	"github.com/probrel/probrel/internal/inference/solver/budget"
	"github.com/probrel/probrel/internal/ingest/source"
	"github.com/probrel/probrel/internal/logspace"
	"github.com/probrel/probrel/internal/memory"
	"github.com/probrel/probrel/internal/option"
	"github.com/probrel/probrel/internal/sqlite/callback"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/workflow"
	"github.com/probrel/probrel/schema"
)

// Errors for [errors.Is]. The context's errors and those of package io/fs also match.
var (
	// ErrNoDriver indicates that neither of probrel's driver packages was imported for the database's driver.
	ErrNoDriver = callback.ErrNotRegistered
	// ErrInvalidOption indicates an unknown option, or a value of the wrong type.
	ErrInvalidOption = option.ErrInvalid
	// ErrNoPages indicates that nothing has been imported into the database.
	ErrNoPages = schema.ErrAbsent
	// ErrNotClassified indicates that the task has no stored model.
	ErrNotClassified = classifier.ErrNotClassified
	// ErrPageNotFound indicates that no stored page has the URL.
	ErrPageNotFound = explain.ErrPageNotFound
	// ErrNewerFormat indicates that a later release of probrel wrote the database.
	ErrNewerFormat = schema.ErrNewerFormat
	// ErrAltered indicates that one of probrel's tables was dropped or redefined.
	ErrAltered = schema.ErrAltered
	// ErrBusy indicates that another connection kept the database locked past the timeout.
	ErrBusy = host.ErrBusy
	// ErrReadOnly indicates a write on a read-only connection.
	ErrReadOnly = host.ErrReadOnly
	// ErrProgramNotFound indicates that no installed program has the name.
	ErrProgramNotFound = workflow.ErrProgramNotFound
	// ErrImpossibleEvidence indicates that a program's evidence has probability 0.
	ErrImpossibleEvidence = logspace.ErrImpossible
	// ErrOutOfMemory indicates that the work would exceed the memory limit.
	ErrOutOfMemory = memory.ErrExhausted
	// ErrCorruptIndex indicates a corrupt index, which [IndexOptions.Rebuild] repairs.
	ErrCorruptIndex = packed.ErrCorrupt
	// ErrBudgetExceeded indicates that exact inference needed too much time or memory. See [ProgramOptions.Approximate].
	ErrBudgetExceeded = budget.ErrExceeded
)

// ProgramError is an error at a position in a program, for [errors.As].
type ProgramError struct {
	// File is the program's path or name.
	File string
	// Line and Column start at 1, and Column counts characters. Both are 0 for a generated statement.
	Line, Column int
	// Message is the description without the position.
	Message string
	// Err is the complete error, whose message includes the position and the source line.
	Err error
}

func (e *ProgramError) Error() string { return e.Err.Error() }

func (e *ProgramError) Unwrap() error { return e.Err }

// InputError is an error in an imported file, for [errors.As].
type InputError struct {
	File string
	// Line starts at 1. It is 0 for an error that concerns the whole file.
	Line int
	// Err is the complete error, whose message includes the position.
	Err error
}

func (e *InputError) Error() string { return e.Err.Error() }

func (e *InputError) Unwrap() error { return e.Err }

// convertError wraps an error that has a position in an *InputError or a *ProgramError.
func convertError(err error) error {
	if fileErr, ok := errors.AsType[*source.FileError](err); ok {
		return &InputError{fileErr.Path, fileErr.Line, err}
	}
	syntaxErr, ok := errors.AsType[*syntax.Error](err)
	if !ok {
		return err
	}
	converted := &ProgramError{Message: syntaxErr.Message, Err: err}
	if file := syntaxErr.Pos.File; file != nil {
		before := strings.TrimPrefix(file.Text[:syntaxErr.Pos.Offset], "\ufeff")
		converted.File, converted.Line = file.Name, strings.Count(before, "\n")+1
		converted.Column = utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]) + 1
	}
	return converted
}

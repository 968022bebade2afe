// Package unroll evaluates the external predicates of a relational model. It reads the rows of the model's rules,
// creates a variable for each unobserved cell, and passes the factors to the solver.
package unroll

import (
	"fmt"

	"github.com/probrel/probrel/compiler"
	"github.com/probrel/probrel/compiler/logic"
	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/compiler/prm"
	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/executor"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/symbol"
)

// Model caches the data and the solutions, so it is invalid after any change to the data.
type Model struct {
	program *compiler.Program
	session *executor.Session
	// ruleSolver evaluates the predicates that are not external.
	ruleSolver executor.Solver
	suppliers  map[prm.Predicate]supplier
	// memos caches what depends on program. data caches the tables by name, so it remains valid for a revised program.
	memos, data map[any]any
	symbols     symbol.Table
	// learner is nil except during expectation maximization.
	learner *learner
}

// supplier returns at least the rows whose first argument is among ids, or all if that is nil.
type supplier func(node *plan.Node, ids []value.Value) host.Rows

// New returns a Model that takes ownership of session, in which it evaluates the rules of program.
func New(program *compiler.Program, session *executor.Session) *Model {
	m := &Model{session: session, ruleSolver: session.Solver, data: map[any]any{}}
	m.internValue(prm.None) // the code none
	session.Solver = m.Solve
	m.setProgram(program)
	return m
}

func (m *Model) setProgram(program *compiler.Program) {
	m.program, m.memos, m.suppliers = program, map[any]any{}, map[prm.Predicate]supplier{program.Model.Joint: m.supplyJoint}
	for _, cpd := range program.Model.CPDs {
		for _, parent := range cpd.Parents {
			m.suppliers[parent.Observed], m.suppliers[parent.States] = m.newObservedSupplier(parent), m.newStateSupplier(parent)
		}
	}
	for _, a := range program.Model.Attributes {
		m.suppliers[a.Posterior] = m.newPosteriorSupplier(a)
	}
	for _, e := range program.Model.Existences {
		m.suppliers[e.Probabilities] = m.newLinkProbabilitySupplier(e)
		for i, side := range e.Sides {
			m.suppliers[side.Beliefs] = m.newSideSupplier(e, i)
		}
	}
}

// Solve implements executor.Solver.
func (m *Model) Solve(e *executor.Evaluation, node *plan.Node, query logic.Solve, keys []plan.Keys) (rows host.Rows, err error) {
	if !query.Relation.External {
		return m.ruleSolver(e, node, query, keys)
	}
	defer recoverFailure(&err)
	var ids []value.Value
	for _, key := range keys {
		if key.Column == 0 {
			ids = append([]value.Value{}, key.Values...)
		}
	}
	return m.suppliers[prm.Predicate(query.Relation.Name)](node, ids), nil
}

// failure is the panic value that propagates an error out of the loops over rows.
type failure struct{ error }

func raiseError(format string, args ...any) { panic(failure{fmt.Errorf(format, args...)}) }

func failAt(pos syntax.Pos, format string, args ...any) {
	panic(failure{syntax.Errorf(pos, format, args...)})
}

func must[T any](result T, err error) T {
	if err != nil {
		panic(failure{err})
	}
	return result
}

func recoverFailure(err *error) {
	if recovered := recover(); recovered != nil {
		raised, isFailure := recovered.(failure)
		if !isFailure {
			panic(recovered)
		}
		*err = raised.error
	}
}

// memoize returns the T cached for key, and calls compute on a cache miss.
func memoize[T any](memos map[any]any, key any, compute func() T) T {
	typed := [2]any{key, (*T)(nil)}
	if cached, found := memos[typed]; found {
		return cached.(T)
	}
	result := compute()
	memos[typed] = result
	return result
}

// forEachRow calls visit for each index below rows, and fails if the query is interrupted.
func (m *Model) forEachRow(rows int, visit func(row int32)) {
	ctx := m.session.Conn.Context()
	for row := range int32(rows) {
		if row%64 == 0 {
			must(row, ctx.Err())
		}
		visit(row)
	}
}

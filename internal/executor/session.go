// Package executor evaluates plans on a connection. It is the only evaluator of rules in Go.
//
// Each operator runs on the fastest implementation that supports its inputs and expressions:
//
//  1. Matrix kernels, in dense or compressed-row layout, if the caller has numbered the values of its columns. See Domain.
//  2. Coordinate kernels, over a tensor.Bag of interned constants.
//  3. SQLite, which reads the results of the other two through a table-valued function.
//
// The solver computes relations that have no safe plan. A Scope evaluates a plan repeatedly for different parameters.
package executor

import (
	"time"

	"github.com/probrel/probrel/compiler/dialect"
	"github.com/probrel/probrel/compiler/logic"
	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/tensor"
)

// Options configure the evaluation of a plan.
type Options struct {
	Dialect dialect.Dialect
	// DisableRewrite leaves matrix products to SQL.
	DisableRewrite bool
	// Approximate is the error that sampling may make, or 0 for exact answers.
	Approximate float64
	Solver      Solver
	// Counts describes the table of packed term counts that the plan may read, if there is one.
	Counts TermCounts
}

// Solver returns at least the atoms of query that match keys, in the row layout of node. See Evaluation.OpenRows.
type Solver func(e *Evaluation, node *plan.Node, query logic.Solve, keys []plan.Keys) (host.Rows, error)

// Session caches results between queries. It is invalid after a change to the data.
type Session struct {
	Conn   host.Conn
	Schema string
	Options
	// ErrorBound is 0 until the solver samples, and then bounds the likely error of a probability from it.
	ErrorBound float64
	// SolverTimeout, if it is not 0, replaces the solver's budget.
	SolverTimeout time.Duration

	symbols      *symbols
	restrictor   *plan.Restrictor
	leafPrefixes map[*plan.Node][][]value.Value // see readSmallDomain
	cache        map[*plan.Node]*Relation
	materialized map[*plan.Node]*tensor.Bag // by a predicate's root
	usesRewrite  map[*plan.Node]bool
	// cachedSymbolCount is the number of symbols when a result was last cached.
	cachedSymbolCount int
	// hasScopes prevents reset, because scopes cache results outside the session.
	hasScopes bool
}

// NewSession returns a session over the tables of the attached database schema.
func NewSession(conn host.Conn, schema string, options Options) *Session {
	s := &Session{Conn: conn, Schema: schema, Options: options}
	s.reset()
	return s
}

func (s *Session) reset() {
	s.symbols, s.restrictor, s.cachedSymbolCount = &symbols{}, &plan.Restrictor{}, 0
	s.leafPrefixes, s.cache = map[*plan.Node][][]value.Value{}, map[*plan.Node]*Relation{}
	s.materialized, s.usesRewrite = map[*plan.Node]*tensor.Bag{}, map[*plan.Node]bool{}
}

// maxUnusedSymbols is the number of symbols of past queries above which a session is reset.
const maxUnusedSymbols = 1 << 20

// Begin starts a query.
func (s *Session) Begin() *Evaluation {
	if len(s.materialized) == 0 && !s.hasScopes && s.symbols.Len() > 2*s.cachedSymbolCount+maxUnusedSymbols {
		s.reset()
	}
	return &Evaluation{Session: s, symbols: s.symbols, restrictor: s.restrictor, cache: s.cache, results: map[*plan.Node]*Relation{}}
}

// EvaluateAll returns all rows of root. It caches nothing in the session, and frees intermediate results early.
func (s *Session) EvaluateAll(root *plan.Node) (Result, error) {
	e := s.Begin()
	defer e.Close()
	relations, err := e.evaluateAll([]*plan.Node{root})
	if err != nil {
		return Result{}, err
	}
	return newResult(relations[0].bag, e.symbols), nil
}

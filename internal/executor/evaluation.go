package executor

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/tensor"
)

// Evaluation is one query in progress. Its rows are valid until it is closed.
type Evaluation struct {
	*Session
	// These three are the session's at the start of the query. A reset of the session does not affect them.
	symbols    *symbols
	restrictor *plan.Restrictor
	cache      map[*plan.Node]*Relation

	ctx       context.Context // see getContext
	results   map[*plan.Node]*Relation
	sourceIDs []plan.ExternalScan
	rewrite   bool
	// roots, if it is not nil, lists all nodes that will be requested. Results that they no longer need are freed.
	roots     []*plan.Node
	isSolving bool
	// prefixQueries is keyed by SQL text.
	prefixQueries map[string][]prefixQuery

	// scope and steps are nil unless the plan has parameters.
	scope *Scope
	steps map[*plan.Node]*step
	trace *trace // nil unless Prepared is recording
}

// getContext caches Conn.Context, which calls into SQLite and so costs as much as a small operator.
func (e *Evaluation) getContext() context.Context {
	if e.ctx == nil {
		e.ctx = e.Conn.Context()
	}
	return e.ctx
}

// Close unregisters the evaluation's sources.
func (e *Evaluation) Close() {
	for _, id := range e.sourceIDs {
		delete(host.GetState[sourceRegistry](e.Conn).sources, id)
	}
	e.sourceIDs = nil
}

// Restrict pushes keys, and the plan's own constants, down to the leaves. The result has at least the rows of node that match.
func (e *Evaluation) Restrict(node *plan.Node, keys []plan.Keys) (*plan.Node, error) {
	var readErr error
	e.restrictor.IsOpaque = e.isParameterized
	e.restrictor.SmallDomain = func(leaf *plan.Node, column int) ([]value.Value, bool) {
		values, isSmall, err := e.readSmallDomain(leaf, column)
		readErr = errors.Join(readErr, err)
		return values, isSmall
	}
	return e.restrictor.Restrict(node, keys), readErr
}

// OpenRows returns the rows of node in the layout of dialect.OpenRows: the arguments, then the weight unless node is Certain,
// the logarithm of its magnitude if LogSpace, and the multiplicity if HasMultiplicity.
func (e *Evaluation) OpenRows(node *plan.Node) (host.Rows, error) {
	if err := e.chooseStrategy(node); err != nil {
		return nil, err
	}
	if !e.runsInGo(node) && e.findResult(node) == nil {
		return e.selectRows(node)
	}
	bag, err := e.evaluateBag(node)
	if err != nil {
		return nil, err
	}
	return bagSource{node, bag, e.symbols}.Scan(nil, nil)
}

// chooseStrategy enables the kernels if the plan under root has a matrix product or reads packed term counts.
func (e *Evaluation) chooseStrategy(root *plan.Node) error {
	rewrite, isCached := e.usesRewrite[root]
	if !isCached {
		rewrite = !e.DisableRewrite && (plan.HasProduct(root) || plan.ContainsNode(root, e.isCountsScan))
		if e.restrictor.IsUnfiltered(root) {
			e.usesRewrite[root] = rewrite
		}
	}
	e.rewrite = rewrite
	return e.openCounts()
}

// evaluateAll returns the relation of each of roots, which share their intermediate results.
func (e *Evaluation) evaluateAll(roots []*plan.Node) ([]*Relation, error) {
	for _, root := range roots {
		restricted, err := e.Restrict(root, nil)
		if err != nil {
			return nil, err
		}
		e.roots = append(e.roots, restricted)
	}
	relations := make([]*Relation, len(roots))
	for i, root := range e.roots {
		err := e.chooseStrategy(root)
		if err == nil {
			relations[i], err = e.evaluate(root)
		}
		if err != nil {
			return nil, err
		}
	}
	return relations, nil
}

// findResult returns the relation of node if it is already computed, and otherwise nil.
func (e *Evaluation) findResult(node *plan.Node) *Relation {
	if result := e.results[node]; result != nil {
		return result
	}
	return e.cache[node]
}

// minFreedSize is the minimum result size that triggers a search for unused results to free.
const minFreedSize = 10000

// evaluate returns the relation of node, in any layout, and computes it at most once.
func (e *Evaluation) evaluate(node *plan.Node) (*Relation, error) {
	if result := e.findResult(node); result != nil {
		return result, nil
	}
	if err := e.getContext().Err(); err != nil {
		return nil, err
	}
	result, err := e.computeNode(node)
	if err != nil {
		return nil, err
	}
	e.results[node] = result
	if s := e.steps[node]; s != nil && s.isReusable {
		s.owner.cache[node] = result
	}
	switch {
	case e.roots != nil && result.estimateSize() >= minFreedSize:
		e.freeResults()
	case e.roots == nil && e.restrictor.IsUnfiltered(node):
		e.cache[node], e.cachedSymbolCount = result, e.symbols.Len()
	}
	return result, nil
}

// evaluateBag returns the relation of node in coordinate layout.
func (e *Evaluation) evaluateBag(node *plan.Node) (*tensor.Bag, error) {
	relation, err := e.evaluate(node)
	if err != nil {
		return nil, err
	}
	return e.toBag(relation)
}

// freeResults drops the results that no uncomputed node reads.
func (e *Evaluation) freeResults() {
	if e.isSolving { // The solver reads nodes repeatedly that are not among its inputs in the plan.
		return
	}
	isLive := map[*plan.Node]bool{}
	for stack := slices.Clone(e.roots); len(stack) > 0; {
		node := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if s := e.steps[node]; !isLive[node] && e.results[node] == nil && (s == nil || !s.isStreamed) {
			stack = append(stack, node.Inputs...)
		}
		isLive[node] = true
	}
	maps.DeleteFunc(e.results, func(node *plan.Node, _ *Relation) bool { return !isLive[node] })
}

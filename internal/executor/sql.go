package executor

import (
	"slices"

	"github.com/probrel/probrel/compiler/dialect"
	"github.com/probrel/probrel/compiler/logic"
	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/tensor"
)

// BuildSQL returns the statement for the rows of node. It computes the subplans that run in Go, and registers them as sources.
func (e *Evaluation) BuildSQL(node *plan.Node) (dialect.Query, error) {
	p := partitioner{Evaluation: e, fragments: map[*plan.Node]fragment{}}
	root, err := p.inlineNode(node)
	if err != nil {
		return dialect.Query{}, err
	}
	return e.Dialect.PrintRowsQuery(root.node, e.Schema)
}

func (e *Evaluation) selectRows(node *plan.Node) (host.Rows, error) {
	query, err := e.BuildSQL(node)
	if err != nil {
		return nil, err
	}
	return host.Select(e.Conn, query.SQL, query.Args...)
}

// selectBag applies the operator of node in SQL.
func (e *Evaluation) selectBag(node *plan.Node) (*tensor.Bag, error) {
	rows, err := e.selectRows(node)
	if err != nil {
		return nil, err
	}
	return e.loadBag(node, rows)
}

// partitioner divides a plan into one SQL statement and the sources that it reads.
type partitioner struct {
	*Evaluation
	fragments map[*plan.Node]fragment
}

// fragment is a plan that SQL can run, and its node count after SQLite has expanded each use of a node.
type fragment struct {
	node *plan.Node
	size int
}

// inlineNode includes node itself in the statement.
func (p partitioner) inlineNode(node *plan.Node) (fragment, error) {
	inputs, size := make([]*plan.Node, len(node.Inputs)), 1
	for i, input := range node.Inputs {
		part, err := p.partitionInput(input, node)
		if err == nil && size+part.size > plan.MaxStatementNodes && part.size > 1 {
			part, err = p.materializeNode(input)
		}
		if err != nil {
			return fragment{}, err
		}
		inputs[i], size = part.node, size+part.size
	}
	return fragment{node.WithInputs(inputs), size}, nil
}

func (p partitioner) partitionInput(node, consumer *plan.Node) (fragment, error) {
	if part, isCached := p.fragments[node]; isCached {
		return part, nil
	}
	_, isAggregated := consumer.Op.(plan.Aggregate)
	_, isJoin := node.Op.(plan.Join)
	// An aggregate streams its join, which may be too large to materialize.
	if !(isAggregated && isJoin) && p.runsInGo(node) || len(node.Inputs) > 0 && p.findResult(node) != nil {
		return p.materializeNode(node)
	}
	part, err := p.inlineNode(node)
	p.fragments[node] = part
	return part, err
}

// materializeNode replaces node by a source.
func (p partitioner) materializeNode(node *plan.Node) (fragment, error) {
	var source Source
	if facts, ok := node.Op.(plan.Facts); ok && !p.rewrite {
		source = &factSource{Evaluation: p.Evaluation, node: node, facts: facts}
	} else {
		bag, err := p.evaluateBag(node)
		if err != nil {
			return fragment{}, err
		}
		source = bagSource{node, bag, p.symbols}
	}
	p.fragments[node] = fragment{node.AsExternalScan(p.RegisterSource(source)), 1}
	return p.fragments[node], nil
}

// maxSidewaysKeys is the largest number of rows of a subgoal whose values are passed sideways to the others.
const maxSidewaysKeys = 1000

// readSmallDomain implements plan.Restrictor.SmallDomain. It skips a leaf that is expensive to read.
func (e *Evaluation) readSmallDomain(leaf *plan.Node, column int) ([]value.Value, bool, error) {
	base, keys := plan.SplitKeyFilter(leaf)
	switch base.Op.(type) {
	case logic.Solve, plan.ExternalScan:
		return nil, false, nil
	}
	if facts, _ := base.Op.(plan.Facts); len(facts) > maxSidewaysKeys || e.isCountsScan(base) && !hasDocumentKeys(base, keys) {
		return nil, false, nil
	}
	rows, isCached := e.leafPrefixes[leaf]
	if !isCached {
		var err error
		rows, err = e.selectFirstRows(leaf, maxSidewaysKeys+1)
		if err != nil {
			return nil, false, err
		}
		if e.restrictor.IsUnfiltered(leaf) {
			e.leafPrefixes[leaf] = rows
		}
	}
	if len(rows) > maxSidewaysKeys {
		return nil, false, nil
	}
	var values []value.Value
	seen := map[value.Value]bool{}
	for _, row := range rows {
		if key := row[column].Key(); !seen[key] {
			seen[key], values = true, append(values, row[column])
		}
	}
	return values, true, nil
}

// prefixQuery is the arguments and the result of a statement of selectFirstRows.
type prefixQuery struct {
	args []value.Value
	rows [][]value.Value
}

// maxCachedPrefixQueries bounds both the statements that an evaluation caches, and the results of each.
const maxCachedPrefixQueries = 8

func (e *Evaluation) selectFirstRows(leaf *plan.Node, limit int) ([][]value.Value, error) {
	query, err := e.Dialect.PrintRowsQuery(leaf, e.Schema)
	if err != nil {
		return nil, err
	}
	// The rules of a long program often apply the same filter to a table, in different nodes.
	sql := query.SQL + " LIMIT " + value.Int(int64(limit)).String()
	for _, previous := range e.prefixQueries[sql] {
		if slices.Equal(previous.args, query.Args) {
			return previous.rows, nil
		}
	}
	rows, err := host.QueryAll(e.Conn, sql, query.Args...)
	if e.prefixQueries == nil {
		e.prefixQueries = map[string][]prefixQuery{}
	}
	if err == nil && len(e.prefixQueries[sql]) < maxCachedPrefixQueries && len(e.prefixQueries) <= maxCachedPrefixQueries {
		e.prefixQueries[sql] = append(e.prefixQueries[sql], prefixQuery{query.Args, rows})
	}
	return rows, err
}

package executor

import (
	"slices"
	"time"

	"github.com/probrel/probrel/compiler/dialect"
	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/tensor"
)

// Query requests the rows of the predicate Root that match all of Keys.
type Query struct {
	Root *plan.Node
	Keys []plan.Keys
	// BestFirst sorts the rows by prob, descending.
	BestFirst bool
}

// OpenView returns the answers to query in the columns of a view: the arguments, prob and log_prob.
func (s *Session) OpenView(query Query) (host.Rows, error) {
	e := s.Begin()
	rows, err := e.openRows(query)
	if err != nil {
		e.Close()
		return nil, err
	}
	return &viewRows{Query: query, evaluation: e, rows: rows, row: make([]value.Value, dialect.CountColumns(query.Root))}, nil
}

// Prefetch computes in one pass the rows that several of queries request from one predicate. The session then supports only these queries.
func (s *Session) Prefetch(queries []Query) error {
	byRoot := map[*plan.Node][]Query{}
	for _, query := range queries {
		byRoot[query.Root] = append(byRoot[query.Root], query)
	}
	for _, query := range queries {
		if group := byRoot[query.Root]; len(group) > 1 && s.materialized[query.Root] == nil {
			if err := s.materializeKeys(query.Root, findCommonKeys(group)); err != nil {
				return err
			}
		}
	}
	return nil
}

// findCommonKeys returns the values of the columns that every query binds.
func findCommonKeys(queries []Query) []plan.Keys {
	var common []plan.Keys
	for _, first := range queries[0].Keys {
		var values []value.Value
		bindingCount := 0
		for _, query := range queries {
			if index := slices.IndexFunc(query.Keys, func(keys plan.Keys) bool { return keys.Column == first.Column }); index >= 0 {
				bindingCount, values = bindingCount+1, append(values, query.Keys[index].Values...)
			}
		}
		if bindingCount == len(queries) {
			slices.SortFunc(values, value.Compare)
			common = append(common, plan.Keys{Column: first.Column, Values: slices.CompactFunc(values, areEqual)})
		}
	}
	return common
}

func areEqual(a, b value.Value) bool { return a.Key() == b.Key() }

// Materialize computes all rows of root, so that View only has to look up keys.
func (s *Session) Materialize(root *plan.Node) error { return s.materializeKeys(root, nil) }

// MaterializeWithTimeout is Materialize with a timeout for the solver.
func (s *Session) MaterializeWithTimeout(root *plan.Node, timeout time.Duration) error {
	s.SolverTimeout = timeout
	defer func() { s.SolverTimeout = 0 }()
	return s.Materialize(root)
}

func (s *Session) materializeKeys(root *plan.Node, keys []plan.Keys) error {
	e := s.Begin()
	defer e.Close()
	node, err := e.Restrict(root, keys)
	if err != nil {
		return err
	}
	if err := e.chooseStrategy(node); err != nil {
		return err
	}
	s.materialized[root], err = e.evaluateBag(node)
	return err
}

func (e *Evaluation) openRows(query Query) (host.Rows, error) {
	if bag := e.materialized[query.Root]; bag != nil {
		return e.scanAnswers(query, e.selectKeys(bag, query.Keys))
	}
	if cached := e.cache[e.restrictor.GetUnfiltered(query.Root)]; cached != nil {
		return e.scanAnswers(query, e.selectKeys(cached.bag, query.Keys))
	}
	node, err := e.Restrict(query.Root, query.Keys)
	if err != nil {
		return nil, err
	}
	if !query.BestFirst {
		return e.OpenRows(node)
	}
	if err := e.chooseStrategy(node); err != nil {
		return nil, err
	}
	bag, err := e.evaluateBag(node)
	if err != nil {
		return nil, err
	}
	return e.scanAnswers(query, bag)
}

func (e *Evaluation) scanAnswers(query Query, bag *tensor.Bag) (host.Rows, error) {
	source := bagSource{query.Root, bag, e.symbols}
	if query.BestFirst {
		return newBestFirstRows(source), nil
	}
	return source.Scan(nil, nil)
}

type viewRows struct {
	Query
	evaluation *Evaluation
	rows       host.Rows
	row        []value.Value
}

func (v *viewRows) Next(row []value.Value) (bool, error) {
	for {
		if hasRow, err := v.rows.Next(v.row); !hasRow {
			return false, err
		}
		if v.matchesKeys() {
			break
		}
	}
	arity, weight := len(v.Root.Columns), ReadWeight(v.Root, v.row)
	copy(row, v.row[:arity])
	prob := roundScore(weight.Float(), v.Root.Score)
	row[arity], row[arity+1] = value.Real(prob), toLogValue(weight)
	if prob < 0 {
		row[arity+1] = value.Value{}
	}
	return true, nil
}

// matchesKeys rejects a row that matched only through a column's affinity, such as "1" for the key 1, since its weight may be incomplete.
func (v *viewRows) matchesKeys() bool {
	for _, keys := range v.Keys {
		if !slices.ContainsFunc(keys.Values, func(key value.Value) bool { return areEqual(key, v.row[keys.Column]) }) {
			return false
		}
	}
	return true
}

func (v *viewRows) Close() {
	v.rows.Close()
	v.evaluation.Close()
}

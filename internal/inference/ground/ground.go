// Package ground evaluates the predicates that have no safe plan. It finds the rule instances that a query needs, by a
// fixpoint over rows read from SQL, and passes them to the solver.
package ground

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/probrel/probrel/compiler/logic"
	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/executor"
	"github.com/probrel/probrel/internal/inference/solver"
	"github.com/probrel/probrel/internal/inference/solver/budget"
	formula "github.com/probrel/probrel/internal/inference/solver/propositional"
	"github.com/probrel/probrel/internal/logspace"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/symbol"
	"github.com/probrel/probrel/internal/tolerance"
)

type grounder struct {
	e       *executor.Evaluation
	meter   *budget.Meter
	symbols symbol.Table
	// hasIntegralReals is true if two different symbols may be equal values.
	hasIntegralReals bool
	program          solver.Program

	tables          map[tableKey]*table
	derived, leaves []*table
	rules           []*rule
	negations       []*negation
	choices         map[*syntax.Choice]*choice
	choiceOrder     []*choice
	queue           []*table

	targets []*target
	// maximizes is true if the program is grounded for Maximize.
	maximizes bool
	// labels is non-nil only in Explain, where certain facts and the random choices of rules are atoms too.
	labels map[formula.Literal]label
}

// target is a queried table.
type target struct {
	*table
	keys []plan.Keys
	// answers lists the rows that match keys. Unless the table is certain, they are the solver's queries from firstQuery on.
	answers    []int32
	firstQuery int
}

// Solve implements executor.Solver.
func Solve(e *executor.Evaluation, node *plan.Node, query logic.Solve, keys []plan.Keys) (host.Rows, error) {
	g := newGrounder(e)
	if err := g.groundQuery(query, keys); err != nil {
		return nil, err
	}
	result, err := g.solveProgram()
	if err != nil {
		return nil, err
	}
	t := g.targets[0]
	var possible []int32
	for i := range t.answers {
		if t.certain || result.LogProbs[i] != logspace.Zero {
			possible = append(possible, int32(i))
		}
	}
	return host.NewIndexedRows(len(possible), func(i int, row []value.Value) {
		for column, cell := range t.row(t.answers[possible[i]]) {
			row[column] = g.symbols.Value(cell)
		}
		weight := logspace.NewWeight(1)
		if !t.certain {
			log := result.LogProbs[possible[i]]
			weight = logspace.NewWeightFromLog(math.Exp(log), log)
		}
		executor.SetWeight(node, row, weight)
	}), nil
}

func newGrounder(e *executor.Evaluation) *grounder {
	return &grounder{
		e: e, meter: budget.Start(e.Conn.Context(), budget.Limits{Time: e.SolverTimeout}),

		tables: map[tableKey]*table{}, choices: map[*syntax.Choice]*choice{},
	}
}

// groundQuery builds the ground program for query. Unless the target is certain, each answer becomes a solver query.
func (g *grounder) groundQuery(query logic.Solve, keys []plan.Keys) error {
	if err := query.Relation.CheckDependence(); err != nil {
		return err
	}
	g.targets = []*target{{table: g.getTable(query.Relation, false), keys: keys}}
	return g.buildProgram(query.Evidence)
}

func (g *grounder) buildProgram(evidence []logic.Evidence) error {
	err := g.groundTargets(evidence)
	if errors.Is(err, budget.ErrExceeded) && len(g.targets) > 0 {
		err = fmt.Errorf("grounding %s: %w; bind more of its arguments, and check that no recursive rule creates unboundedly many values",
			g.targets[0].relation.Name, err)
	}
	return err
}

func (g *grounder) groundTargets(evidence []logic.Evidence) error {
	observed := make([]*negation, len(evidence))
	for i, e := range evidence {
		observed[i] = g.newNegation(g.getTable(e.Relation, true), nil)
	}
	for _, t := range g.targets {
		_, columns := selectDrivingKeys(t.keys)
		t.bound = plan.SetIntersection(t.bound, columns)
	}
	if err := g.buildTriggers(); err != nil {
		return err
	}
	for i, e := range evidence {
		if err := g.addEvidence(e, observed[i]); err != nil {
			return err
		}
	}
	for _, t := range g.targets {
		if err := g.demandKeys(t); err != nil {
			return err
		}
	}
	if err := g.runFixpoint(); err != nil {
		return err
	}
	for _, t := range g.targets {
		if err := g.collectAnswers(t); err != nil {
			return err
		}
	}
	return g.finishProgram()
}

// selectDrivingKeys returns a subset of keys with few combinations: the single-valued keys, and the shortest other one.
// columns are their columns.
func selectDrivingKeys(keys []plan.Keys) (driving []plan.Keys, columns []int) {
	for _, k := range slices.SortedFunc(slices.Values(keys), func(a, b plan.Keys) int { return len(a.Values) - len(b.Values) }) {
		if !slices.ContainsFunc(driving, func(d plan.Keys) bool { return d.Column == k.Column || len(d.Values) != 1 }) {
			driving, columns = append(driving, k), append(columns, k.Column)
		}
	}
	return driving, columns
}

// demandKeys demands the target's rows for each combination of the driving keys.
func (g *grounder) demandKeys(t *target) (err error) {
	driving, columns := selectDrivingKeys(t.keys)
	combinations := 1
	for _, k := range driving {
		combinations *= len(k.Values)
	}
	tuple := make([]int32, t.width)
	for i := 0; i < combinations && err == nil; i++ {
		for _, k := range driving {
			tuple[k.Column] = g.internValue(k.Values[i%len(k.Values)])
		}
		if t.leaf == nil {
			_, err = g.insertRow(t.demand, plan.Gather(tuple, t.bound))
		} else if !t.leaf.fullyLoaded {
			err = g.fetchKey(t.table, t.getIndex(columns), plan.Gather(tuple, columns))
		}
	}
	return err
}

func (g *grounder) addEvidence(evidence logic.Evidence, n *negation) error {
	tuple := make([]int32, n.width)
	return g.forEachRow(evidence.Rows, nil, func(row []value.Value) error {
		if math.Abs(executor.ReadWeight(evidence.Rows, row).Float()-1) > tolerance.Rounding {
			return syntax.Errorf(evidence.Pos, "the body of this evidence is uncertain; make it certain, or read it with _::")
		}
		l, err := g.demandAtom(n, g.internRow(tuple, row))
		if !evidence.Truth {
			l = l.Not()
		}
		g.program.Evidence = append(g.program.Evidence, l)
		return err
	})
}

// collectAnswers queries only the rows that match t.keys, since any other row may be far more expensive to solve.
func (g *grounder) collectAnswers(t *target) error {
	t.firstQuery = len(g.program.Queries)
	filters := make([]map[int32]bool, len(t.keys))
	for i, k := range t.keys {
		filters[i] = map[int32]bool{}
		for _, v := range k.Values {
			filters[i][symbol.Key(g.internValue(v))] = true
		}
	}
rows:
	for row := range t.count {
		for i, k := range t.keys {
			if !filters[i][symbol.Key(t.row(row)[k.Column])] {
				continue rows
			}
		}
		t.answers = append(t.answers, row)
		if !t.certain {
			l, err := g.getLiteral(t.table, row)
			if err != nil {
				return err
			}
			g.program.Queries = append(g.program.Queries, l)
		}
	}
	return nil
}

func (g *grounder) solveProgram() (*solver.Result, error) {
	result, err := g.program.Solve(g.e.Conn.Context(), solver.Options{Limits: budget.Limits{Time: g.e.SolverTimeout}, Epsilon: g.e.Approximate})
	switch name := g.targets[0].relation.Name; {
	case errors.Is(err, budget.ErrExceeded) && g.e.Approximate == 0:
		return nil, fmt.Errorf("%s: exact %w; query fewer atoms, or allow sampling with --approximate 0.01", name, err)
	case errors.Is(err, budget.ErrExceeded):
		return nil, fmt.Errorf("%s: %w; increase --approximate, or remove evidence", name, err)
	case err != nil:
		return nil, err
	}
	g.e.ErrorBound = max(g.e.ErrorBound, result.Bound)
	return result, nil
}

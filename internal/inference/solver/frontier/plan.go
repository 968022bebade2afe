// Package frontier solves a program on a join tree whose leaves are its rules. The rows of a table are the externally
// distinguishable states of the rules below it: which frontier atoms are true, which of those are already derived, and
// which would be derived by other atoms of their cycle.
package frontier

import (
	"errors"
	"math"
	"slices"

	"github.com/probrel/probrel/internal/inference/solver/budget"
	"github.com/probrel/probrel/internal/inference/solver/jointree"
	"github.com/probrel/probrel/internal/inference/solver/propositional"
	"github.com/probrel/probrel/internal/inference/solver/weights"
	"github.com/probrel/probrel/internal/logspace"
)

// maxBody bounds the rows of a leaf, which double with each literal.
const maxBody = 3

// Plan is a program with the order in which to join its rules.
type Plan struct {
	program  *propositional.Ordered
	observed []propositional.Literal // by atom: the evidence on it, or 0
	tree     *jointree.Tree
}

// NewPlan plans the simplified, connected program p in about linear time. The plan is nil if the treewidth is far too
// high, or if a rule reads two atoms of its own cycle.
func NewPlan(meter *budget.Meter, p *propositional.Ordered) (*Plan, error) {
	p = splitLongBodies(p)
	if p == nil {
		return nil, nil
	}
	plan := &Plan{program: p, observed: make([]propositional.Literal, p.Atoms())}
	for _, l := range p.Evidence {
		if plan.observed[l.Atom()] == l.Not() {
			return nil, logspace.ErrImpossible
		}
		plan.observed[l.Atom()] = l
	}
	var err error
	plan.tree, err = jointree.Plan(meter, plan.buildGraph())
	if plan.tree == nil {
		return nil, err
	}
	return plan, nil
}

// Steps estimates the work of Solve. It is infinite for a nil plan.
func (p *Plan) Steps() float64 {
	if p == nil {
		return math.Inf(1)
	}
	return p.tree.Cost
}

// Improve searches for a cheaper plan, for a fraction of the estimated running time of p.
func (p *Plan) Improve(meter *budget.Meter) (err error) {
	p.tree, err = p.tree.Improve(meter, 1)
	return err
}

// splitLongBodies replaces each long body by the negation of "some literal is false", whose rules can be joined in any
// order. It returns nil if the recursion is not linear.
func splitLongBodies(p *propositional.Ordered) *propositional.Ordered {
	hasLongBody := false
	for _, r := range p.Rules {
		recursive := 0
		for _, l := range p.Body(r) {
			if p.IsSameCycle(r.Head, l.Atom()) {
				recursive++
			}
		}
		if recursive > 1 {
			return nil
		}
		hasLongBody = hasLongBody || len(p.Body(r)) > maxBody
	}
	if !hasLongBody {
		return p
	}
	out := p.CloneForAppend()
	out.Rules = nil
	for _, r := range p.Rules {
		body := p.Body(r)
		if len(body) > maxBody {
			anyFalse := out.NewAtom()
			body = []propositional.Literal{anyFalse.Not()}
			for _, l := range p.Body(r) {
				if p.IsSameCycle(r.Head, l.Atom()) {
					body = append(body, l)
				} else {
					out.Add(anyFalse, logspace.Always, l.Not())
				}
			}
		}
		out.Add(propositional.Positive(r.Head), r.Probability, body...)
	}
	return out.Prune()
}

func (p *Plan) buildGraph() jointree.Graph {
	program := p.program
	graph := jointree.Graph{Vars: make([]jointree.Variable, program.Atoms()), Leaves: make([][]jointree.Use, len(program.Rules))}
	for atom := range graph.Vars {
		graph.Vars[atom].Recursive = program.IsRecursive(int32(atom))
		if p.observed[atom] == 0 {
			graph.Vars[atom].Bits = 1
		}
	}
	arena := make([]jointree.Use, 0, program.Size())
	for i, r := range program.Rules {
		uses := append(arena, jointree.Use{Var: r.Head, Defines: 1})
		for _, l := range program.Body(r) {
			uses = append(uses, jointree.Use{Var: l.Atom(), Reads: 1})
		}
		slices.SortFunc(uses, func(a, b jointree.Use) int { return int(a.Var - b.Var) })
		graph.Leaves[i], arena = uses, uses[len(uses):]
	}
	return graph
}

// Solve fills answers with the log-probability of each query, and returns that of the evidence.
func (p *Plan) Solve(meter *budget.Meter, answers []float64) (logEvidence float64, err error) {
	err = p.execute(meter, func(t *tables) error {
		logEvidence, err = t.computeMarginals(answers)
		return err
	})
	return logEvidence, err
}

// Maximize fills truths with the value of each query in a world of the highest weight that agrees with the evidence.
// The weights of the rules must come from logspace.ScaleToMaximum.
func (p *Plan) Maximize(meter *budget.Meter, truths []bool) error {
	return p.execute(meter, func(t *tables) error {
		bestRows, err := weights.Maximize(t.meter, p.tree, t)
		if err != nil {
			return err
		}
		sourceLeaves := p.findSourceLeaves()
		for i, query := range p.program.Queries {
			source := sourceLeaves[query.Atom()]
			rows, _ := t.buildLeafRows(source)
			truths[i] = t.evaluateLiteral(&rows[bestRows[source]], query) == 1
		}
		return nil
	})
}

// execute calls run on the tables of p. The table sizes of a cycle are hard to predict, so a plan that far exceeds its
// estimate is replaced by one for dense tables, and run is called again.
func (p *Plan) execute(meter *budget.Meter, run func(t *tables) error) error {
	const maxOverrunFactor, slackSteps = 4, 1 << 18
	runWithin := func(meter *budget.Meter) error {
		t, ok := newTables(meter, p)
		if !ok {
			return meter.NewMemoryError()
		}
		return run(t)
	}
	if slices.ContainsFunc(p.tree.Vars, func(v jointree.Variable) bool { return v.Recursive }) {
		if err := runWithin(meter.WithStepLimit(int64(maxOverrunFactor*p.Steps()) + slackSteps)); !errors.Is(err, budget.ErrExceeded) {
			return err
		}
		p.tree = p.tree.WithDenseEstimates()
		if err := p.Improve(meter); err != nil {
			return err
		}
	}
	return runWithin(meter)
}

// findSourceLeaves returns, for each atom, a leaf that contains it.
func (p *Plan) findSourceLeaves() []int32 {
	sourceLeaves := make([]int32, p.program.Atoms())
	for leaf, node := range p.tree.Nodes[:p.tree.Leaves] {
		for _, use := range node.Open {
			sourceLeaves[use.Var] = int32(leaf)
		}
	}
	return sourceLeaves
}

func (t *tables) computeMarginals(answers []float64) (float64, error) {
	sourceLeaves, needsBelief := t.findSourceLeaves(), make([]bool, t.tree.Leaves)
	for _, query := range t.program.Queries {
		needsBelief[sourceLeaves[query.Atom()]] = true
	}
	logEvidence, beliefs, err := weights.Propagate(t.meter, t.tree, t, needsBelief)
	if err != nil {
		return 0, err
	}
	if logEvidence == logspace.Zero {
		return 0, logspace.ErrImpossible
	}
	logs := make([]float64, 2)
	for i, query := range t.program.Queries {
		source := sourceLeaves[query.Atom()]
		rows, _ := t.buildLeafRows(source)
		beliefs[source].ComputeMarginal(logs, func(row int) int { return t.evaluateLiteral(&rows[row], query) })
		answers[i] = logs[1]
	}
	return logEvidence, nil
}

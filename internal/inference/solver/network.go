package solver

import (
	"math"
	"slices"

	"github.com/probrel/probrel/internal/inference/solver/budget"
	"github.com/probrel/probrel/internal/inference/solver/factor"
	"github.com/probrel/probrel/internal/inference/solver/propositional"
	"github.com/probrel/probrel/internal/logspace"
	"github.com/probrel/probrel/internal/tolerance"
)

const (
	// The tables may have entriesPerRule entries for each rule, plus slackEntries.
	entriesPerRule, slackEntries = 32, 1 << 16
	// minEntry prevents underflow in linear space.
	minEntry = 1e-200
)

// network is a program converted to a Bayesian network, in which a many-valued variable is one table column instead of
// one for each atom.
type network struct {
	*variables
	factor.Network
	variable []factor.Var // by group
	capacity int          // remaining table entries
}

// asNetwork returns nil unless the rules of p encode conditional probability tables. If maximizes is set, the
// network must also have the same most probable world.
func (p *Program) asNetwork(maximizes bool) *network {
	if len(p.blocks) == 0 || slices.Contains(p.Evidence, propositional.False) {
		return nil
	}
	n := &network{variables: newVariables(p), variable: make([]factor.Var, p.Atoms()), capacity: entriesPerRule*len(p.Rules) + slackEntries}
	order, acyclic := n.sortTopologically()
	if !acyclic {
		return nil
	}
	for _, group := range order {
		n.variable[group] = n.AddVar(int(n.states[group]) + 1)
		if !n.addTable(group, maximizes) {
			return nil
		}
	}
	for _, l := range p.Evidence {
		if l.Negated() {
			weights := slices.Repeat([]float64{1}, n.States[n.getVariable(l)])
			weights[n.state[l.Atom()]] = 0
			n.Factors = append(n.Factors, factor.Factor{Vars: []factor.Var{n.getVariable(l)}, Table: weights})
		} else if l != propositional.True {
			n.Observe(n.getVariable(l), int(n.state[l.Atom()]))
		}
	}
	return n
}

func (n *network) getVariable(l propositional.Literal) factor.Var {
	return n.variable[n.group.Find(l.Atom())]
}

func (n *network) isSatisfied(l propositional.Literal, state int) bool {
	return (int(n.state[l.Atom()]) == state) != l.Negated()
}

// addTable adds the conditional table of group. It returns false if the table is too large, or if two states of the
// group are not mutually exclusive.
func (n *network) addTable(group int32, maximizes bool) bool {
	var family []factor.Var
	states := int(n.states[group]) + 1
	size := states
	for _, parent := range n.parents.Items(group) {
		family, size = append(family, n.variable[parent]), size*n.States[n.variable[parent]]
		if size > n.capacity {
			return false
		}
	}
	n.capacity -= size
	t := conditional{entries: make([]float64, size), states: states, sources: make([]int32, size/states)}
	for row := range t.sources {
		t.row(row)[states-1] = 1
	}
	if b := n.block[group]; b != none {
		for _, outcome := range n.blocks[b] {
			t.add(0, n.state[outcome.Atom.Atom()], logspace.FromLog(outcome.LogProb), b)
		}
	}
	for _, i := range n.rules.Items(group) {
		r, block := n.Rules[i], int32(none)
		if choiceIndex := slices.IndexFunc(n.Body(r), n.isChoiceAtom); choiceIndex >= 0 {
			choiceAtom := n.Body(r)[choiceIndex].Atom()
			r.Probability, block = r.And(logspace.FromLog(n.logProb[choiceAtom])), n.block[choiceAtom]
		}
		for _, row := range n.findMatchingRows(n.Body(r), family) {
			t.add(row, n.state[r.Head], r.Probability, block)
		}
	}
	n.AddConditional(append(family, n.variable[group]), t.entries)
	return !t.failed && (!maximizes || n.preservesMaximum(group, &t))
}

// findMatchingRows returns the joint states of parents that satisfy body.
func (n *network) findMatchingRows(body []propositional.Literal, parents []factor.Var) []int {
	if slices.Contains(body, propositional.False) {
		return nil
	}
	rows, next := []int{0}, []int(nil)
	for _, parent := range parents {
		for state := range n.States[parent] {
			if !slices.ContainsFunc(body, func(l propositional.Literal) bool {
				return l != propositional.True && !n.isChoiceAtom(l) && n.getVariable(l) == parent && !n.isSatisfied(l, state)
			}) {
				for _, row := range rows {
					next = append(next, row*n.States[parent]+state)
				}
			}
		}
		rows, next = next, rows[:0]
	}
	return rows
}

// conditional is a conditional probability table under construction.
type conditional struct {
	entries []float64
	states  int
	sources []int32 // by row: its block plus two, 1 for independent rules, or 0 while it is empty
	failed  bool
	// hasMergedOutcomes is true if an entry is the sum of several outcomes of a block.
	hasMergedOutcomes bool
}

func (t *conditional) row(i int) []float64 { return t.entries[i*t.states:][:t.states] }

// add moves probability mass from the last state to state. Independent rules can share a row only if they have the same
// head.
func (t *conditional) add(row int, state int32, probability logspace.Probability, block int32) {
	entries, rest, p := t.row(row), t.states-1, probability.Prob()
	if t.sources[row] != 0 && (t.sources[row] != block+2 || block == none && t.states > 2) {
		t.failed = true
	}
	t.sources[row] = block + 2
	if block == none {
		possible := entries[rest] > 0 && probability.No != logspace.Zero
		entries[state], entries[rest] = entries[state]+entries[rest]*p, entries[rest]*math.Exp(probability.No)
		t.failed = t.failed || possible && entries[rest] < minEntry
	} else {
		t.hasMergedOutcomes = t.hasMergedOutcomes || entries[state] > 0
		entries[state], entries[rest] = entries[state]+p, entries[rest]-p
		if entries[rest] < tolerance.Rounding {
			entries[rest] = 0
		}
	}
	t.failed = t.failed || p < minEntry
}

func (n *network) solve(meter *budget.Meter, maxSteps float64) (*Result, error) {
	var queries []factor.Var
	for _, l := range n.Queries {
		if l.Atom() != 0 {
			queries = append(queries, n.getVariable(l))
		}
	}
	marginals, err := n.SolveWithin(meter, queries, maxSteps)
	if err != nil {
		return nil, err
	}
	result := &Result{LogProbs: make([]float64, len(n.Queries)), LogEvidence: marginals.LogEvidence}
	for i, l := range n.Queries {
		switch {
		case l == propositional.False:
			result.LogProbs[i] = logspace.Zero
		case l.Negated():
			logs, state := marginals.LogMarginal(n.getVariable(l)), n.state[l.Atom()]
			result.LogProbs[i] = min(0, logspace.Add(logspace.Sum(logs[:state]), logspace.Sum(logs[state+1:])))
		case l != propositional.True:
			result.LogProbs[i] = marginals.LogMarginal(n.getVariable(l))[n.state[l.Atom()]]
		}
	}
	return result, nil
}

package factor

import (
	"slices"

	"github.com/probrel/probrel/internal/inference/solver/budget"
	"github.com/probrel/probrel/internal/inference/solver/weights"
	"github.com/probrel/probrel/internal/logspace"
)

// Maximize returns the state of every variable in a joint assignment of the highest weight that agrees with the
// evidence. It rejects a part estimated at more than maxSteps. Its error may wrap logspace.ErrImpossible or
// budget.ErrExceeded.
func (n *Network) Maximize(meter *budget.Meter, maxSteps float64) ([]int32, error) {
	// No variable is barren: a conditional sums to 1 over its last variable, but its maximum depends on the others.
	all := make([]Var, len(n.States))
	for v := range all {
		all[v] = Var(v)
	}
	r := n.reduce(all)
	if r == nil {
		return nil, logspace.ErrImpossible
	}
	states := make([]int32, len(n.States))
	for v, domain := range r.domains {
		states[v] = domain[0]
	}
	for p := range r.yieldParts {
		if err := p.maximize(meter.WithStepLimit(budget.Unlimited), maxSteps, states); err != nil {
			return nil, err
		}
	}
	return states, nil
}

// maximize stores the best states of the part's variables in states.
func (p *part) maximize(meter *budget.Meter, maxSteps float64, states []int32) error {
	n := p.buildNetwork()
	tree, err := n.planTree(meter, maxSteps)
	if err != nil {
		return err
	}
	rows, err := weights.Maximize(meter, tree, &denseTables{Network: n, meter: meter, tree: tree})
	for f, row := range rows {
		for _, local := range slices.Backward(n.Factors[f].Vars) {
			v, stateCount := p.vars[local], int32(n.States[local])
			states[v], row = p.domains[v][row%stateCount], row/stateCount
		}
	}
	return err
}

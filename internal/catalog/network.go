package catalog

import (
	"errors"
	"math"
	"strings"

	"github.com/probrel/probrel/internal/inference/bif"
	"github.com/probrel/probrel/internal/inference/solver/budget"
	"github.com/probrel/probrel/internal/inference/solver/factor"
	"github.com/probrel/probrel/internal/logspace"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// SolveMarginals solves a Bayesian network directly, without translating it to a program. It returns no answers and no error
// if evidence has a form other than variable=state, or if the treewidth is too high; the caller then compiles the
// program.
func (p Location) SolveMarginals(network *bif.Network, evidence []string) ([]Answer, error) {
	factors := network.Factors()
	for _, observation := range evidence {
		name, state, _ := strings.Cut(observation, "=")
		v := network.FindVariable(name)
		if v == nil || v.FindState(state) < 0 {
			return nil, nil
		}
		factors.Observe(factor.Var(v.Index), v.FindState(state))
	}
	solve := computeMarginals
	if p.MPE {
		solve = maximizeNetwork
	}
	answers, err := solve(budget.Start(p.Conn.Context(), budget.Limits{}), network, factors)
	if errors.Is(err, budget.ErrExceeded) {
		return nil, nil
	}
	return answers, err
}

func computeMarginals(meter *budget.Meter, network *bif.Network, factors *factor.Network) ([]Answer, error) {
	variables := make([]factor.Var, len(network.Variables))
	for i := range variables {
		variables[i] = factor.Var(i)
	}
	result, err := factors.SolveWithin(meter, variables, factor.LongSteps)
	if err != nil {
		return nil, err
	}
	var answers []Answer
	for i, v := range network.Variables {
		for state, logProb := range result.LogMarginal(variables[i]) {
			answer := Answer{Predicate: v.Name, Args: []value.Value{value.Text(v.States[state])}, Prob: value.Real(math.Exp(logProb))}
			if logProb != logspace.Zero {
				answer.LogProb = value.Real(logProb)
			}
			answers = append(answers, answer)
		}
	}
	return answers, nil
}

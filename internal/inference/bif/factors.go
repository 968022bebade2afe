package bif

import "github.com/probrel/probrel/internal/inference/solver/factor"

// Factors returns the network for the solver. Each factor.Var is the variable's Index.
func (n *Network) Factors() *factor.Network {
	factors := &factor.Network{}
	for _, v := range n.Variables {
		factors.AddVar(len(v.States))
	}
	for _, v := range n.TopologicalOrder {
		family := make([]factor.Var, 0, len(v.Parents)+1)
		for _, parent := range v.Parents {
			family = append(family, factor.Var(parent.Index))
		}
		factors.AddConditional(append(family, factor.Var(v.Index)), v.Table)
	}
	return factors
}

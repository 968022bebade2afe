package factor

import (
	"context"
	"math"
	"slices"

	"github.com/probrel/probrel/internal/inference/solver/budget"
	"github.com/probrel/probrel/internal/inference/solver/jointree"
	"github.com/probrel/probrel/internal/inference/solver/weights"
	"github.com/probrel/probrel/internal/logspace"
)

// part is a connected set of factors over the variables that have several possible states.
type part struct {
	*reduction
	factors []int32
	vars    []Var // by local index
	local   []Var // by variable
}

func (p *part) load(factors []int32) {
	p.factors, p.vars = factors, p.vars[:0]
	for _, f := range factors {
		for _, v := range p.Factors[f].Vars {
			if p.isFree(v) && p.local[v] < 0 {
				p.local[v] = Var(len(p.vars))
				p.vars = append(p.vars, v)
			}
		}
	}
}

// buildNetwork returns the part as its own network, with only the possible states, and each factor's variables in
// ascending order.
func (p *part) buildNetwork() *Network {
	n := &Network{States: make([]int, len(p.vars)), Factors: make([]Factor, len(p.factors))}
	for i, v := range p.vars {
		n.States[i] = len(p.domains[v])
	}
	for i, f := range p.factors {
		vars, rows := p.restrictFactor(f)
		table := make([]float64, len(rows))
		for j, row := range rows {
			table[j] = p.Factors[f].Table[row]
		}
		n.Factors[i] = Factor{Vars: vars, Table: table}
	}
	return n
}

// restrictFactor returns the local variables of the factor f in ascending order, and the offset in its table of each of
// their possible joint states. rows is valid until the next call.
func (p *part) restrictFactor(f int32) (vars []Var, rows []int32) {
	order := slices.Clone(p.Factors[f].Vars)
	slices.SortFunc(order, func(a, b Var) int { return int(p.local[a] - p.local[b]) })
	rows, vars = p.listPossibleRows(p.Factors[f], order), order[:0]
	for _, v := range order {
		if p.isFree(v) {
			vars = append(vars, p.local[v])
		}
	}
	return slices.Compact(vars), rows
}

// storeMarginal copies logs to the result as the marginal of a local variable.
func (p *part) storeMarginal(local int, logs []float64) {
	if v := p.vars[local]; p.queried[v] {
		for i, state := range p.domains[v] {
			p.result.LogMarginal(v)[state] = logs[i]
		}
	}
}

// solveExactly returns the logarithm of the part's total weight. It rejects a plan of more than maxSteps.
func (p *part) solveExactly(meter *budget.Meter, maxSteps float64) (float64, error) {
	if len(p.vars) <= 1 {
		return p.solveSingle(), meter.AddSteps(len(p.factors))
	}
	n := p.buildNetwork()
	tree, err := n.planTree(meter, maxSteps)
	if err != nil {
		return 0, err
	}
	sourceFactors, needsBelief := n.findSmallestFactors(), make([]bool, len(n.Factors))
	for i, v := range p.vars {
		needsBelief[sourceFactors[i]] = needsBelief[sourceFactors[i]] || p.queried[v]
	}
	logTotal, beliefs, err := weights.Propagate(meter, tree, &denseTables{Network: n, meter: meter, tree: tree}, needsBelief)
	if beliefs == nil {
		return logTotal, err
	}
	logs := make([]float64, slices.Max(n.States))
	for i, source := range sourceFactors {
		if !p.queried[p.vars[i]] {
			continue
		}
		states, stride := uint32(n.States[i]), uint32(n.computeStride(n.Factors[source], Var(i)))
		beliefs[source].ComputeMarginal(logs[:states], func(row int) int { return int(uint32(row) / stride % states) })
		p.storeMarginal(i, logs)
	}
	return logTotal, nil
}

// solveSingle solves a part of at most one variable without a plan. A table with few NULL cells splits into many such
// parts.
func (p *part) solveSingle() float64 {
	logs := []float64{0}
	if len(p.vars) == 1 {
		logs = make([]float64, len(p.domains[p.vars[0]]))
	}
	for _, f := range p.factors {
		for state, row := range p.listPossibleRows(p.Factors[f], p.Factors[f].Vars) {
			logs[state] += math.Log(p.Factors[f].Table[row])
		}
	}
	logTotal := logspace.Sum(logs)
	if len(p.vars) == 1 {
		for state := range logs {
			logs[state] -= logTotal
		}
		p.storeMarginal(0, logs)
	}
	return logTotal
}

func (p *part) solveByFallback(ctx context.Context, options Options) (float64, error) {
	marginals, logTotal, err := options.Fallback(ctx, p.buildNetwork())
	if err != nil {
		return 0, err
	}
	p.result.Approximate = true
	for i, marginal := range marginals {
		logs := make([]float64, len(marginal))
		for state, prob := range marginal {
			logs[state] = math.Log(prob)
		}
		p.storeMarginal(i, logs)
		p.result.approximate[p.vars[i]] = true
	}
	return logTotal, nil
}

// productsPerStep accounts for each product being computed three times: once upward and twice downward.
const productsPerStep = weights.ProductsPerStep / 3.0

// planTree returns a join tree over the factors of n. It rejects a tree of more than maxSteps.
func (n *Network) planTree(meter *budget.Meter, maxSteps float64) (*jointree.Tree, error) {
	graph := jointree.Graph{Vars: make([]jointree.Variable, len(n.States)), Leaves: make([][]jointree.Use, len(n.Factors))}
	for v, states := range n.States {
		graph.Vars[v].Bits = math.Log2(float64(states))
	}
	for f, factor := range n.Factors {
		graph.Leaves[f] = make([]jointree.Use, len(factor.Vars))
		for i, v := range factor.Vars {
			graph.Leaves[f][i] = jointree.Use{Var: v, Reads: 1}
		}
	}
	tree, err := jointree.Plan(meter, graph)
	if tree != nil {
		tree, err = tree.Improve(meter, productsPerStep)
	}
	if err == nil && (tree == nil || tree.Cost/productsPerStep > maxSteps) {
		return nil, meter.NewMemoryError()
	}
	return tree, err
}

// findSmallestFactors returns, for each variable, the smallest factor that contains it.
func (n *Network) findSmallestFactors() []int {
	sourceFactors := slices.Repeat([]int{-1}, len(n.States))
	for f, factor := range n.Factors {
		for _, v := range factor.Vars {
			if sourceFactors[v] < 0 || len(factor.Table) < len(n.Factors[sourceFactors[v]].Table) {
				sourceFactors[v] = f
			}
		}
	}
	return sourceFactors
}

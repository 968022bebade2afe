// Package expectation is the E-step of expectation maximization on a factor network whose entries are shared
// parameters. It compiles the network once, and then computes expected counts for any parameter values.
package expectation

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/probrel/probrel/internal/inference/solver/budget"
	"github.com/probrel/probrel/internal/inference/solver/factor"
	"github.com/probrel/probrel/internal/inference/solver/propagate"
	"github.com/probrel/probrel/internal/logspace"
)

// A part is solved in every iteration, so it is solved exactly only if that takes at most baseSteps, plus
// stepsPerLeaf for each of its leaves. maxPlanningSteps takes a few seconds.
const (
	baseSteps, stepsPerLeaf = 1 << 16, 1 << 8
	maxPlanningSteps        = 1 << 26
)

// Plan is a compiled network. Identical parts are solved once, and parts of the same shape share a junction tree.
type Plan struct {
	// Approximate is true if a part is solved by loopy belief propagation.
	Approximate bool

	parts       []*part
	partByKey   map[string]*part
	treeByShape map[string]*factor.JunctionTree
	key         []byte
	// tables are the buffers of the part that is being solved.
	tables [][]float64
	buffer []float64
}

// part is a connected part of the network. A part with one leaf needs neither tree nor graph.
type part struct {
	multiplicity float64
	leaves       []leaf
	tree         *factor.JunctionTree
	graph        *propagate.Graph
}

// leaf is the product of all the factors over the same variables.
type leaf struct {
	vars         []factor.Var
	size         int
	constantLogs []float64 // nil if every factor has parameters
	terms        []term
}

// term is a factor that occurs exponent times, as the index of the parameter in each of its entries.
type term struct {
	parameters []int32
	exponent   float64
}

// NewPlan compiles network. parameters[f] has the parameter index of each entry of the factor f. If it is nil or
// absent, the factor's table is constant; otherwise the table must be positive, and is ignored.
func NewPlan(ctx context.Context, network *factor.Network, parameters [][]int32) (*Plan, error) {
	p := &Plan{partByKey: map[string]*part{}, treeByShape: map[string]*factor.JunctionTree{}}
	err := network.ForEachPart(func(states []int, restrictions []factor.Restriction) error {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		return p.addPart(ctx, states, buildLeaves(network, parameters, restrictions))
	})
	p.partByKey, p.treeByShape = nil, nil
	return p, err
}

// buildLeaves merges the factors of a part by scope, in a canonical order.
func buildLeaves(network *factor.Network, parameters [][]int32, restrictions []factor.Restriction) []leaf {
	slices.SortStableFunc(restrictions, func(a, b factor.Restriction) int { return slices.Compare(a.Vars, b.Vars) })
	var leaves []leaf
	for i, r := range restrictions {
		if i == 0 || !slices.Equal(r.Vars, restrictions[i-1].Vars) {
			leaves = append(leaves, leaf{vars: r.Vars, size: len(r.Rows)})
		}
		current := &leaves[len(leaves)-1]
		if int(r.Factor) < len(parameters) && parameters[r.Factor] != nil {
			for j, row := range r.Rows {
				r.Rows[j] = parameters[r.Factor][row]
			}
			current.terms = append(current.terms, term{r.Rows, 1})
			continue
		}
		if current.constantLogs == nil {
			current.constantLogs = make([]float64, current.size)
		}
		for j, row := range r.Rows {
			current.constantLogs[j] += math.Log(network.Factors[r.Factor].Table[row])
		}
	}
	for i := range leaves {
		leaves[i].mergeEqualTerms()
	}
	return leaves
}

func (l *leaf) mergeEqualTerms() {
	slices.SortFunc(l.terms, func(a, b term) int { return slices.Compare(a.parameters, b.parameters) })
	merged := l.terms[:min(1, len(l.terms))]
	for _, next := range l.terms[len(merged):] {
		if last := &merged[len(merged)-1]; slices.Equal(last.parameters, next.parameters) {
			last.exponent++
		} else {
			merged = append(merged, next)
		}
	}
	l.terms = merged
}

func (p *Plan) addPart(ctx context.Context, states []int, leaves []leaf) error {
	shapeLength := p.encodeKey(states, leaves)
	if existing := p.partByKey[string(p.key)]; existing != nil {
		existing.multiplicity++
		return nil
	}
	added := &part{multiplicity: 1, leaves: leaves, tree: p.treeByShape[string(p.key[:shapeLength])]}
	p.parts, p.partByKey[string(p.key)] = append(p.parts, added), added
	if len(leaves) == 1 || added.tree != nil {
		return nil
	}
	shape := &factor.Network{States: slices.Clone(states), Factors: make([]factor.Factor, len(leaves))}
	for i, l := range leaves {
		shape.Factors[i].Vars = l.vars
	}
	var err error
	meter := budget.Start(ctx, budget.Limits{}).WithStepLimit(maxPlanningSteps)
	added.tree, err = shape.NewJunctionTree(meter, float64(baseSteps+stepsPerLeaf*len(leaves)))
	if errors.Is(err, budget.ErrExceeded) {
		added.graph, p.Approximate = propagate.NewGraph(shape), true
		return nil
	}
	p.treeByShape[string(p.key[:shapeLength])] = added.tree
	return err
}

// encodeKey serializes a part into p.key, and returns the length of the prefix that describes its shape.
func (p *Plan) encodeKey(states []int, leaves []leaf) (shapeLength int) {
	p.key = appendIntegers(p.key[:0], states)
	for _, l := range leaves {
		p.key = appendIntegers(p.key, l.vars)
	}
	shapeLength = len(p.key)
	for _, l := range leaves {
		p.key = appendIntegers(p.key, []int{len(l.constantLogs), len(l.terms)})
		for _, log := range l.constantLogs {
			p.key = binary.LittleEndian.AppendUint64(p.key, math.Float64bits(log))
		}
		for _, t := range l.terms {
			p.key = appendIntegers(binary.AppendUvarint(p.key, uint64(t.exponent)), t.parameters)
		}
	}
	return shapeLength
}

func appendIntegers[T int | int32](key []byte, integers []T) []byte {
	key = binary.AppendUvarint(key, uint64(len(integers)))
	for _, integer := range integers {
		key = binary.AppendUvarint(key, uint64(integer))
	}
	return key
}

// Run sets counts to the expected number of factor entries that use each parameter, when the parameters have the
// logarithms logs. It returns the log-weight of the evidence, up to a constant. The error may be logspace.ErrImpossible.
func (p *Plan) Run(ctx context.Context, logs, counts []float64) (logTotal float64, err error) {
	clear(counts)
	meter := budget.Start(ctx, budget.Limits{Time: math.MaxInt64})
	for _, current := range p.parts {
		p.fillTables(current, logs)
		log, err := current.solve(meter.WithStepLimit(budget.Unlimited), p.tables)
		if err := cmp.Or(err, meter.AddSteps(len(p.buffer))); err != nil {
			return 0, err
		}
		if log == logspace.Zero {
			return 0, logspace.ErrImpossible
		}
		logTotal += current.multiplicity * log
		for i, l := range current.leaves {
			for _, t := range l.terms {
				weight := current.multiplicity * t.exponent
				for entry, prob := range p.tables[i] {
					counts[t.parameters[entry]] += weight * prob
				}
			}
		}
	}
	return logTotal, nil
}

// fillTables sets p.tables to the log-weights of the leaves of current.
func (p *Plan) fillTables(current *part, logs []float64) {
	size := 0
	for _, l := range current.leaves {
		size += l.size
	}
	p.buffer, p.tables = slices.Grow(p.buffer[:0], size)[:size], p.tables[:0]
	clear(p.buffer)
	rest := p.buffer
	for _, l := range current.leaves {
		table := rest[:l.size]
		p.tables, rest = append(p.tables, table), rest[l.size:]
		copy(table, l.constantLogs)
		for _, t := range l.terms {
			for entry, parameter := range t.parameters {
				table[entry] += t.exponent * logs[parameter]
			}
		}
	}
}

// solve replaces the log-weights in tables by the posterior of each leaf, and returns the logarithm of the total weight.
func (p *part) solve(meter *budget.Meter, tables [][]float64) (float64, error) {
	switch {
	case p.tree != nil:
		return p.tree.ComputePosteriors(meter, tables)
	case p.graph != nil:
		return p.graph.RefinePosteriors(meter, tables)
	}
	return logspace.Normalize(tables[0]), nil
}

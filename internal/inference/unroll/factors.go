package unroll

import (
	"math"
	"slices"

	"github.com/probrel/probrel/internal/inference/solver/factor"
	"github.com/probrel/probrel/internal/logspace"
)

// term is a value in the network: a constant, or a function of one variable.
type term struct {
	// states has a code for each state of v. It is nil for a constant.
	states   []code
	v        factor.Var
	constant code
}

func (t term) isVariable() bool { return t.states != nil }

func countVariables(terms []term) (count int) {
	for _, t := range terms {
		if t.isVariable() {
			count++
		}
	}
	return count
}

// factorBuilder is a network under construction. Observed cells are not variables: they select the rows of its tables.
type factorBuilder struct {
	factor.Network
	// logScale is the log-weight that has been factored out of the tables.
	logScale float64
	entries  int
	scratch  []code
}

// maxEntries bounds the total size of a network's tables to 1 GiB.
const maxEntries = 1 << 27

func (f *factorBuilder) addVariable(states []code) term {
	return term{states: states, v: f.AddVar(len(states))}
}

func (f *factorBuilder) reserveEntries(entries float64) {
	if float64(f.entries)+entries > maxEntries {
		raiseError("the unrolled network needs over %d probabilities; bin the columns with many values, drop parents, or fill in more cells", maxEntries)
	}
	f.entries += int(entries)
}

// tabulateTerms calls evaluate for each joint state of the variables of terms, in row-major order.
func tabulateTerms[T any](f *factorBuilder, terms []term, evaluate func(codes []code) T) (vars []factor.Var, entries []T) {
	codes, states, size := make([]code, len(terms)), make([]int, len(terms)), 1.0
	for _, t := range terms {
		if t.isVariable() {
			vars, size = append(vars, t.v), size*float64(len(t.states))
		}
	}
	f.reserveEntries(size)
	entries = make([]T, int(size))
	for entry := range entries {
		for i, t := range terms {
			codes[i] = t.constant
			if t.isVariable() {
				codes[i] = t.states[states[i]]
			}
		}
		entries[entry] = evaluate(codes)
		for i := len(terms) - 1; i >= 0; i-- {
			states[i]++
			if states[i] < len(terms[i].states) {
				break
			}
			states[i] = 0
		}
	}
	return vars, entries
}

// getConstants returns the codes of terms, which must be constants. The result is valid until the next call.
func (f *factorBuilder) getConstants(terms []term) []code {
	f.scratch = f.scratch[:0]
	for _, t := range terms {
		f.scratch = append(f.scratch, t.constant)
	}
	return f.scratch
}

// addFactor adds the factor weight over terms, and reports whether any entry is nonzero. If conditional is set, it sums
// to 1 over the last term.
func (f *factorBuilder) addFactor(terms []term, conditional bool, weight func(codes []code) float64) bool {
	if countVariables(terms) == 0 {
		w := weight(f.getConstants(terms))
		f.logScale += math.Log(w)
		return w > 0
	}
	vars, table := tabulateTerms(f, terms, weight)
	f.Factors = append(f.Factors, factor.Factor{Vars: vars, Table: table, Conditional: conditional && terms[len(terms)-1].isVariable()})
	return slices.Max(table) > 0
}

// maxLogRange bounds the range of the logarithms in one table, to prevent underflow.
const maxLogRange = 200

// addLogFactor is addFactor for log-weights of any range. A table that exceeds maxLogRange is added as n copies of its
// nth root.
func (f *factorBuilder) addLogFactor(terms []term, logWeight func(codes []code) float64) bool {
	if countVariables(terms) == 0 {
		log := logWeight(f.getConstants(terms))
		f.logScale += log
		return log != logspace.Zero
	}
	vars, table := tabulateTerms(f, terms, logWeight)
	peak, roots := slices.Max(table), 1.0
	f.logScale += peak
	if peak == logspace.Zero {
		return false
	}
	for _, log := range table {
		if log != logspace.Zero {
			roots = max(roots, math.Ceil((peak-log)/maxLogRange))
		}
	}
	for i, log := range table {
		table[i] = math.Exp((log - peak) / roots)
	}
	for range int(roots) {
		f.Factors = append(f.Factors, factor.Factor{Vars: vars, Table: table})
	}
	return true
}

// deriveTerm returns the term for the function evaluate of terms. It adds a variable only if several terms are
// variables.
func (f *factorBuilder) deriveTerm(terms []term, evaluate func(codes []code) code) term {
	if countVariables(terms) == 0 {
		return term{constant: evaluate(f.getConstants(terms))}
	}
	vars, results := tabulateTerms(f, terms, evaluate)
	states := slices.Compact(slices.Sorted(slices.Values(results)))
	if len(states) == 1 {
		return term{constant: states[0]}
	}
	if len(vars) == 1 {
		return term{states: results, v: vars[0]}
	}
	f.reserveEntries(float64(len(results)) * float64(len(states)))
	derived, table := f.addVariable(states), make([]float64, len(results)*len(states))
	for row, result := range results {
		state, _ := slices.BinarySearch(states, result)
		table[row*len(states)+state] = 1
	}
	f.AddConditional(append(vars, derived.v), table)
	return derived
}

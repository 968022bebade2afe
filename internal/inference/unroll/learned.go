package unroll

import (
	"cmp"
	"slices"

	"github.com/probrel/probrel/compiler/prm"
	"github.com/probrel/probrel/internal/graph"
	"github.com/probrel/probrel/internal/inference/backoff"
	"github.com/probrel/probrel/internal/inference/solver/factor"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// defaultLatentStates is the number of states of a latent column that has no bin statement and no edited CPD.
const defaultLatentStates = 2

// learnedCPD is a CPD whose probabilities are parameters of expectation maximization.
type learnedCPD struct {
	*backoff.Table
	indexByValue map[code]int
	// offsets has the index of the first parameter of a row of Table, by the row and whether it is count-only.
	offsets map[blockKey]int32
	// isRead is true if a constant factor of the current network was computed from the table.
	isRead bool
	// isExistence is true for the CPD of an Existence, which is estimated once for each network.
	isExistence bool
}

type blockKey struct {
	row int32
	// isCountOnly marks parameters that are fixed at 1, so that they count cases without affecting the posterior.
	isCountOnly bool
}

// newLearnedTable returns the table through which the network reads cpd while it is being learned.
func (m *Model) newLearnedTable(cpd *prm.CPD) *cpdTable {
	t := &cpdTable{values: []code{m.internValue(value.Int(0)), m.internValue(value.Int(1))}, listed: m.listColumnStates(cpd)}
	if cpd.Child != nil {
		t.values = m.listLearnedValues(cpd.Child)
	}
	t.learned = &learnedCPD{
		Table: backoff.NewTable(len(cpd.Columns)-1, len(t.values)), indexByValue: map[code]int{}, offsets: map[blockKey]int32{},
		isExistence: cpd.Child == nil,
	}
	for i, c := range t.values {
		t.learned.indexByValue[c] = i
	}
	return t
}

func (l *learnedCPD) getProb(codes []code) float64 {
	l.isRead = true
	index, found := l.indexByValue[codes[len(codes)-1]]
	if !found {
		return 0
	}
	return l.Lookup(codes)[index]
}

// listLearnedValues returns the sorted values of a during learning: those of its edited CPDs, or else those observed.
func (m *Model) listLearnedValues(a *prm.Attribute) []code {
	return memoize(m.memos, [2]any{a, m.learner}, func() []code {
		var values []code
		for _, cpd := range a.CPDs() {
			if !m.learner.isLearned[cpd] {
				values = append(values, m.loadCPD(cpd).values...)
			}
		}
		switch {
		case len(values) > 0:
		case m.isLatent(a):
			values = m.listLatentValues(a)
		default:
			values = m.loadColumn(a).values
		}
		return m.sortCodes(values)
	})
}

// isLatent reports whether a has cells, none of them observed, on which other variables depend.
func (m *Model) isLatent(a *prm.Attribute) bool {
	c := m.loadColumn(a)
	return a.By == nil && len(c.values) == 0 && len(c.cells) > 0 && m.hasDependents(a)
}

// listLatentValues returns the states of a that the edited CPDs of its children list, or else the integers from 0.
func (m *Model) listLatentValues(a *prm.Attribute) (values []code) {
	for _, cpd := range m.program.Model.CPDs {
		for i, p := range cpd.Parents {
			if p.Target == a && p.Aggregate == "" && !m.learner.isLearned[cpd] {
				values = append(values, m.loadCPD(cpd).listed[getFirstParentColumn(cpd)+i]...)
			}
		}
	}
	values = slices.DeleteFunc(values, func(c code) bool { return c == none })
	if len(values) == 0 {
		for state := range cmp.Or(a.BinCount, defaultLatentStates) {
			values = append(values, m.internValue(value.Int(int64(state))))
		}
	}
	return values
}

// addLearnedFactor adds the factor of cpd over terms, which are the parents and then the child.
func (n *network) addLearnedFactor(cpd *learnedCPD, terms []term, conditional bool) {
	n.addCase(cpd, terms, false, conditional && terms[len(terms)-1].isVariable())
}

// addCountedCase counts terms as a case of cpd, weighted by their posterior, without changing the distribution.
func (n *network) addCountedCase(cpd *learnedCPD, terms []term) { n.addCase(cpd, terms, true, false) }

func (n *network) addCase(cpd *learnedCPD, terms []term, isCountOnly, conditional bool) {
	last := len(terms) - 1
	if !terms[last].isVariable() {
		codes := n.getConstants(terms)
		for i, t := range terms {
			if t.isVariable() {
				codes[i] = backoff.Unobserved
			}
		}
		cpd.AddCase(codes[:last], cpd.indexByValue[codes[last]], 1)
	}
	if countVariables(terms) == 0 {
		return
	}
	vars, parameters := tabulateTerms(&n.factorBuilder, terms, func(codes []code) int32 {
		return n.learner.getOffset(cpd, blockKey{cpd.InternRow(codes[:last]), isCountOnly}) + int32(cpd.indexByValue[codes[last]])
	})
	n.addParameterFactor(vars, parameters, conditional)
}

// addParameterFactor adds a factor over vars whose entries are the given parameters.
func (n *network) addParameterFactor(vars []factor.Var, parameters []int32, conditional bool) {
	for len(n.learner.ones) < len(parameters) {
		n.learner.ones = append(n.learner.ones, 1)
	}
	n.parameters = append(append(n.parameters, make([][]int32, len(n.Factors)-len(n.parameters))...), parameters)
	n.Factors = append(n.Factors, factor.Factor{Vars: vars, Table: n.learner.ones[:len(parameters)], Conditional: conditional})
}

// countPairs estimates the CPD of e from the expected number of linked and unlinked pairs for each two groups. The ends
// of a pair are assumed independent, and an unobserved end is omitted until there is a posterior for it.
func (p *linkNetwork) countPairs(e *prm.Existence, links graph.Groups) {
	forEachGroup := func(end term, visit func(group code, prob float64)) {
		if !end.isVariable() {
			visit(end.constant, 1)
			return
		}
		for state, prob := range p.estimateBelief(end) {
			visit(end.states[state], prob*toIndicator(p.learner.hasBeliefs))
		}
	}
	var sizes [2][]float64
	for side, ends := range p.ends {
		sizes[side] = make([]float64, len(p.grouped[side].parents))
		for _, end := range ends {
			forEachGroup(end, func(group code, prob float64) { sizes[side][group] += prob })
		}
	}
	linked, reflexive := map[[2]code]float64{}, map[[2]code]float64{}
	addPair := func(counts map[[2]code]float64, from, to int32) {
		forEachGroup(p.ends[0][from], func(fromGroup code, fromProb float64) {
			forEachGroup(p.ends[1][to], func(toGroup code, toProb float64) { counts[[2]code{fromGroup, toGroup}] += fromProb * toProb })
		})
	}
	p.forEachRow(len(p.ends[0]), func(from int32) {
		if e.Sides[0].Entity == e.Sides[1].Entity {
			addPair(reflexive, from, from)
		}
		for _, to := range links.Items(from) {
			addPair(linked, from, to)
		}
	})
	p.reserveEntries(float64(len(sizes[0])) * float64(len(sizes[1])))
	for from, fromSize := range sizes[0] {
		for to, toSize := range sizes[1] {
			pair, parents := [2]code{code(from), code(to)}, slices.Concat(p.grouped[0].parents[from], p.grouped[1].parents[to])
			p.cpd.learned.AddCase(parents, 0, max(0, fromSize*toSize-linked[pair]-reflexive[pair]))
			p.cpd.learned.AddCase(parents, 1, linked[pair])
		}
	}
	if p.learner.hasBeliefs {
		p.learner.linkDivergence += p.cpd.learned.Estimate()
	}
}

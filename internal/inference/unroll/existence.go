package unroll

import (
	"fmt"
	"math"
	"slices"

	"github.com/probrel/probrel/compiler/prm"
	"github.com/probrel/probrel/internal/graph"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// maxUnobservedPairs bounds the pairs with two unobserved ends that each get their own factor.
const maxUnobservedPairs = 2500

// parentGroups interns the value combinations of one side's parents.
type parentGroups struct {
	groupByKey map[string]code
	parents    [][]code
}

func (m *Model) getGroups(side *prm.Side) *parentGroups {
	return memoize(m.memos, side, func() *parentGroups { return &parentGroups{groupByKey: map[string]code{}} })
}

func (g *parentGroups) internGroup(parents []code) code {
	key := fmt.Sprint(parents)
	if _, seen := g.groupByKey[key]; !seen {
		g.groupByKey[key], g.parents = code(len(g.parents)), append(g.parents, slices.Clone(parents))
	}
	return g.groupByKey[key]
}

// linkNetwork is the unrolled form of an Existence. Each of its arrays is indexed by side.
type linkNetwork struct {
	*network
	// ends has the group of each row.
	ends    [2][]term
	grouped [2]*parentGroups
	// excluded lists, for each row, the rows of the other side that are not absent links: the linked rows, and the row
	// itself.
	excluded [2]graph.Groups
	cpd      *cpdTable
	codes    []code
}

func (n *network) getLinkNetwork(e *prm.Existence) *linkNetwork {
	return memoize(n.cache, e, func() *linkNetwork { return &linkNetwork{network: n, cpd: n.loadCPD(e.CPD)} })
}

func (n *network) addExistence(e *prm.Existence) {
	p := n.getLinkNetwork(e)
	for i, side := range e.Sides {
		parents := n.newFamilyReader(e.CPD, side.Parents)
		p.ends[i], p.grouped[i] = make([]term, n.loadEntity(side.Entity).Len), n.getGroups(side)
		n.forEachRow(len(p.ends[i]), func(row int32) { p.ends[i][row] = n.deriveTerm(parents(noCycle, row), p.grouped[i].internGroup) })
	}
	links, possible := n.loadPairs(e.Links, e.Sides[0].Entity, e.Sides[1].Entity), true
	if p.cpd.learned != nil {
		p.countPairs(e, links)
	}
	for i := range p.excluded {
		p.excluded[i] = graph.GroupBy(len(p.ends[i]), func(add func(key, item int32)) {
			for from := range int32(len(p.ends[0])) {
				if e.Sides[0].Entity == e.Sides[1].Entity {
					add(from, from)
				}
				for _, to := range links.Items(from) {
					add([]int32{from, to}[i], []int32{to, from}[i])
				}
			}
		})
	}
	n.forEachRow(len(p.ends[0]), func(from int32) {
		for _, to := range links.Items(from) {
			possible = p.addPair(from, to, true) && possible
		}
	})
	exact := countVariables(p.ends[0])*countVariables(p.ends[1]) <= maxUnobservedPairs
	if !possible || !p.addAbsentLinks(0, exact) || !p.addAbsentLinks(1, exact) || exact && !p.addUnobservedPairs() {
		raiseError("%s gives probability 0 to a present or absent row of %s; correct the table", e.CPD.Table, e.Name)
	}
}

func (p *linkNetwork) getLinkProb(from, to code, linked bool) float64 {
	p.codes = append(append(append(p.codes[:0], p.grouped[0].parents[from]...), p.grouped[1].parents[to]...), p.internValue(value.Bool(linked)))
	return p.cpd.getProb(p.codes)
}

func (p *linkNetwork) addPair(from, to int32, linked bool) bool {
	return p.addFactor([]term{p.ends[0][from], p.ends[1][to]}, false, func(codes []code) float64 { return p.getLinkProb(codes[0], codes[1], linked) })
}

// addUnobservedPairs adds a factor for each absent link whose ends are both variables.
func (p *linkNetwork) addUnobservedPairs() bool {
	var unobserved []int32
	for to, end := range p.ends[1] {
		if end.isVariable() {
			unobserved = append(unobserved, int32(to))
		}
	}
	for from, end := range p.ends[0] {
		for i := 0; end.isVariable() && i < len(unobserved); i++ {
			if !slices.Contains(p.excluded[0].Items(int32(from)), unobserved[i]) && !p.addPair(int32(from), unobserved[i], false) {
				return false
			}
		}
	}
	return true
}

// addAbsentLinks adds for each row of side one factor for all its absent links, counted by group. Unless exact is set,
// the unobserved rows of the other side are included, distributed over their groups by their posteriors.
func (p *linkNetwork) addAbsentLinks(side int, exact bool) (possible bool) {
	others := p.ends[1-side]
	addToSizes := func(sizes []float64, other term, sign float64) {
		if !other.isVariable() {
			sizes[other.constant] += sign
		} else if !exact {
			for state, prob := range p.estimateBelief(other) {
				sizes[other.states[state]] += sign * prob
			}
		}
	}
	all := make([]float64, len(p.grouped[1-side].parents))
	for _, other := range others {
		addToSizes(all, other, 1)
	}
	sizes, logs := slices.Clone(all), p.computeAbsenceLogProbs(side)
	computeLogWeight := func(codes []code) (sum float64) {
		for other, size := range sizes {
			if size > 1e-6 { // A smaller size is rounding error.
				sum += size * logs[codes[0]][other]
			}
		}
		return sum
	}
	possible = true
	p.forEachRow(len(p.ends[side]), func(row int32) {
		end := p.ends[side][row]
		if side == 1 && !end.isVariable() {
			return
		}
		copy(sizes, all)
		for _, other := range p.excluded[side].Items(row) {
			addToSizes(sizes, others[other], -1)
		}
		possible = p.addLogFactor([]term{end}, computeLogWeight) && possible
		if side == 1 && !exact { // The first side has already counted these pairs once.
			for state, prob := range p.estimateBelief(end) {
				if log := computeLogWeight(end.states[state:]); !math.IsInf(log, 0) {
					p.logScale -= prob * log
				}
			}
		}
	})
	return possible
}

// computeAbsenceLogProbs returns the log-probability of no link, indexed by the group on side and then by the group on
// the other side.
func (p *linkNetwork) computeAbsenceLogProbs(side int) [][]float64 {
	p.reserveEntries(float64(len(p.grouped[0].parents)) * float64(len(p.grouped[1].parents)))
	logs := make([][]float64, len(p.grouped[side].parents))
	for group := range code(len(logs)) {
		for other := range code(len(p.grouped[1-side].parents)) {
			pair := [2]code{group, other}
			logs[group] = append(logs[group], math.Log(p.getLinkProb(pair[side], pair[1-side], false)))
		}
	}
	return logs
}

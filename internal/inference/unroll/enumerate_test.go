package unroll_test

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// enumeration computes exact posteriors by visiting every completion of a model's unobserved cells.
type enumeration struct {
	*model
	isDescendant      func(from, to cell) bool
	acyclicParents    map[column][]parent
	counts, outCounts map[column]cpd
	domains           map[column][]int
	support, linked   cpd
	unobserved        []cell
}

func newEnumeration(m *model) *enumeration {
	e := &enumeration{
		model: m, acyclicParents: map[column][]parent{}, counts: map[column]cpd{}, outCounts: map[column]cpd{},
		domains: map[column][]int{}, support: cpd{}, linked: cpd{},
	}
	var isColumnDescendant func(from, to column) bool
	e.isDescendant, isColumnDescendant = m.computeAncestry()
	for c, parents := range m.parents {
		e.acyclicParents[c] = slices.DeleteFunc(slices.Clone(parents), func(p parent) bool { return isColumnDescendant(p.target, c) })
		e.counts[c], e.outCounts[c], e.domains[c] = m.countCPD(c, parents), m.countCPD(c, e.acyclicParents[c]), m.listDomain(c)
		for _, current := range m.listCells(c) {
			if _, isSet := m.observed[current]; !isSet {
				e.unobserved = append(e.unobserved, current)
				if e.isDescendant(current, current) {
					e.unobserved = append(e.unobserved, cell{c, current.row, true})
				}
			}
		}
	}
	for _, current := range m.listCells(mood) {
		for direction := range 2 {
			kinds, _ := m.listNeighbours(current.row, direction)
			for _, kind := range kinds {
				if v, isSet := m.observed[current]; isSet {
					e.support.add(kind+m.formatParentValues(m.observed, m.parents[mood], current.row, nil), v)
				}
			}
		}
	}
	m.forEachPair(m.observed, func(_, _ int, parentKey string, linked int) { e.linked.add(parentKey, linked) })
	return e
}

func (e *enumeration) computeProb(w world, c cell, direction int) float64 {
	domain := e.domains[c.column]
	parentKey := e.formatParentValues(w, e.parents[c.column], c.row, func(other cell) bool {
		_, isObserved := e.observed[other]
		return !isObserved && e.isDescendant(other, c)
	})
	v, _ := e.getChildValue(w, c)
	if c.column != mood || !e.supported {
		return e.counts[c.column].getProb(parentKey, v, domain, 1)
	}
	kinds, strengths := e.listNeighbours(c.row, direction)
	if kinds == nil {
		return e.counts[mood].getProb(parentKey, v, domain, float64(min(1, len(e.parents[mood]))))
	}
	mean := 0.0
	for i, kind := range kinds {
		mean += strengths[i] / floats.Sum(strengths) * e.support.getProb(kind+parentKey, v, domain, 1)
	}
	return mean
}

// computeWorldWeight returns the weight of w, and the predicted probability of each link.
func (e *enumeration) computeWorldWeight(w world, direction int) (weight float64, linkProbs map[string]float64) {
	weight, linkProbs = 1, map[string]float64{}
	for c, v := range w {
		if _, modelled := e.parents[c.column]; c.out {
			weight *= e.outCounts[c.column].getProb(e.formatParentValues(w, e.acyclicParents[c.column], c.row, nil), v, e.domains[c.column], 1)
		} else if modelled {
			weight *= e.computeProb(w, c, direction)
		}
		if c.column == dept && e.reference {
			partition, _ := e.getChildValue(w, c)
			weight /= float64(len(slices.DeleteFunc(e.listCells(size), func(other cell) bool { return w[other] != partition })))
		}
	}
	e.forEachPair(w, func(from, to int, parentKey string, linked int) {
		weight *= e.linked.getProb(parentKey, linked, []int{0, 1}, 1)
		linkProbs[fmt.Sprint(from, to)] = max(float64(linked), e.linked.getProb(parentKey, 1, []int{0, 1}, 1))
	})
	return weight, linkProbs
}

func (e *enumeration) forEachCompletion(w world, unobserved []cell, visit func()) {
	if len(unobserved) == 0 {
		visit()
		return
	}
	values := e.domains[unobserved[0].column]
	if unobserved[0].column == dept {
		values = nil
		for row := range e.rows["dept"] {
			values = append(values, row)
		}
	}
	for _, w[unobserved[0]] = range values {
		e.forEachCompletion(w, unobserved[1:], visit)
	}
}

// computeAnswers returns the means over B_x and B_y, which are equal without a support.
func (e *enumeration) computeAnswers() (posteriors, links map[string]float64, logJoint float64) {
	posteriors, links = map[string]float64{}, map[string]float64{}
	joint, networks := 0.0, 1
	if e.supported {
		networks = 2
	}
	for direction := range networks {
		w, total, cells, pairs := maps.Clone(e.observed), 0.0, map[cell][16]float64{}, map[string]float64{}
		e.forEachCompletion(w, e.unobserved, func() {
			weight, linkProbs := e.computeWorldWeight(w, direction)
			total += weight
			for c, v := range w {
				weights := cells[c]
				weights[v] += weight
				cells[c] = weights
			}
			for pair, linkProb := range linkProbs {
				pairs[pair] += weight * linkProb
			}
		})
		for c, weights := range cells {
			for v, weight := range weights {
				if _, modelled := e.parents[c.column]; modelled && !c.out {
					posteriors[fmt.Sprintf("%s_%s %d %d", c.table, c.name, c.row, v)] += weight / total / float64(networks)
				}
			}
		}
		for pair, weight := range pairs {
			links[pair] += weight / total / float64(networks)
		}
		joint += total / float64(networks)
	}
	return posteriors, links, math.Log(joint)
}

package unroll

import (
	"fmt"
	"math"
	"slices"

	"github.com/probrel/probrel/compiler/prm"
)

// maxUnobservedTargets bounds the unobserved target cells to which a reference is connected exactly.
const maxUnobservedTargets = 10

// groupTargets partitions the targets of the reference a into classes that the model cannot distinguish, so that an
// unobserved key needs only one state for each class.
func (m *Model) groupTargets(a *prm.Attribute) [][]int32 {
	return memoize(m.memos, a, func() (classes [][]int32) {
		columns := [][]code{m.loadColumn(a.By).cells}
		for _, cpd := range m.program.Model.CPDs {
			for _, p := range cpd.Parents {
				for segment := range p.Segments {
					if p.Segments[segment].Key == a {
						columns = append(columns, m.computeObservedFrom(m.loadChain(p), segment+1, len(columns[0])))
					}
				}
			}
		}
		classByKey, codes := map[string]int{}, make([]code, len(columns))
		m.forEachRow(len(columns[0]), func(row int32) {
			for i := range columns {
				codes[i] = columns[i][row]
			}
			key := fmt.Sprint(codes)
			if _, found := classByKey[key]; !found || slices.Contains(codes, unknown) {
				classByKey[key], classes = len(classes), append(classes, nil)
			}
			classes[classByKey[key]] = append(classes[classByKey[key]], row)
		})
		return classes
	})
}

// computeObservedFrom returns the value of the chain c from the segment first on, for each row at the start of that
// segment.
func (m *Model) computeObservedFrom(c *chain, first, rows int) []code {
	observed := make([]code, rows)
	m.forEachRow(rows, func(row int32) {
		if reached, segment := c.followSegments(first, row); segment < len(c.keys) {
			observed[row] = unknown
		} else if len(reached) > 0 {
			observed[row] = c.cells[reached[0]]
		}
	})
	return observed
}

// getKeyTerm returns the variable of the unobserved reference a in row. Its codes are class indexes.
func (n *network) getKeyTerm(a *prm.Attribute, row int32) term {
	return memoize(n.cache, [2]any{a, row}, func() term {
		classes := n.groupTargets(a)
		if len(classes) == 0 {
			raiseError("%s is unknown in some row, but %s has no row to refer to; add one", a.Name, a.By.Entity.Name)
		}
		key := n.addVariable(memoize(n.cache, a, func() []code {
			classCodes := make([]code, len(classes))
			for i := range classCodes {
				classCodes[i] = code(i)
			}
			return classCodes
		}))
		n.addFactor([]term{key}, false, func(codes []code) float64 { return float64(len(classes[codes[0]])) })
		return key
	})
}

// listOptions returns the term that read gives for each target class of the reference a.
func (n *network) listOptions(a *prm.Attribute, read parentReader, cycle int32) []term {
	var options []term
	for _, class := range n.groupTargets(a) {
		options = append(options, read(cycle, class[0]))
	}
	return options
}

func (n *network) readThroughReference(c *chain, segment int, cycle, row int32) term {
	return memoize(n.cache, [4]any{c, segment, cycle, row}, func() term {
		a := c.Segments[segment].Key
		selected := n.addVariable(append(slices.DeleteFunc(slices.Clone(n.getDomain(c.Target)), func(c code) bool { return c == none }), none))
		n.addMultiplexer(n.getKeyTerm(a, row), n.listOptions(a, n.newSegmentReader(c, segment+1), cycle), selected)
		return selected
	})
}

// addMultiplexer constrains selected to equal the option that key selects, with one small factor for each variable
// option.
func (n *network) addMultiplexer(key term, options []term, selected term) {
	exact := countVariables(options) <= maxUnobservedTargets
	n.addFactor([]term{key, selected}, false, func(codes []code) float64 {
		if option := options[codes[0]]; !option.isVariable() || !exact {
			return n.estimateProb(option, codes[1])
		}
		return 1
	})
	if !exact {
		n.markApproximate(key)
		return
	}
	for class, option := range options {
		if option.isVariable() {
			n.addFactor([]term{key, option, selected}, false, func(codes []code) float64 {
				return toIndicator(codes[0] != code(class) || codes[1] == codes[2])
			})
		}
	}
}

// addReference adds a factor for each key, observed or not: the probability of its target's partition, divided by that
// partition's size.
func (n *network) addReference(a *prm.Attribute) {
	keys, by, partitions := n.loadColumn(a).cells, n.getNodes(a.By), n.getDomain(a)
	parents, table, options := n.newFamilyReader(a.CPD, a.CPD.Parents), n.loadCPD(a.CPD), n.listOptions(a, by.getTerm, noCycle)
	referenceCounts := make([]float64, len(by.cells))
	var unobservedPartitions []term
	n.forEachRow(len(keys), func(row int32) {
		var partition term
		if target := keys[row]; target != unknown {
			partition = by.getTerm(noCycle, target)
			referenceCounts[target]++
		} else {
			key := n.getKeyTerm(a, row)
			partition = n.addVariable(partitions)
			unobservedPartitions = append(unobservedPartitions, partition)
			n.addMultiplexer(key, options, partition)
		}
		n.requirePossible(a, row, n.addCPDFactor(table, append(parents(noCycle, row), partition), false))
	})
	members := make([]term, len(by.cells))
	for row := range members {
		members[row] = by.getTerm(noCycle, int32(row))
	}
	for _, partition := range n.getDomain(a.By) {
		if countVariables(members) <= maxUnobservedTargets {
			n.divideBySize(partition, n.getDomain(a.By), members, referenceCounts, unobservedPartitions)
		} else {
			n.divideByExpectedSize(partition, members, referenceCounts, unobservedPartitions)
		}
	}
}

// divideBySize divides by the size of partition once for each key that refers to it. referenceCounts has the number of
// observed keys that refer to each member.
func (n *network) divideBySize(partition code, domain []code, members []term, referenceCounts []float64, unobservedPartitions []term) {
	counter := n.newAggregator(prm.Count, domain)
	counter.numbers[counter.rank[partition]] = 1
	size, observedCount := n.addAggregate(counter, members, nil), 0.0
	divide := func(keyPartition term, exponent float64) {
		n.addLogFactor([]term{keyPartition, size}, func(codes []code) float64 {
			return -exponent * toIndicator(codes[0] == partition) * math.Log(max(1, n.getValue(codes[1]).Real()))
		})
	}
	for row, member := range members {
		if !member.isVariable() {
			observedCount += referenceCounts[row] * toIndicator(member.constant == partition)
		} else if referenceCounts[row] > 0 {
			divide(member, referenceCounts[row])
		}
	}
	divide(term{constant: partition}, observedCount)
	for _, keyPartition := range unobservedPartitions {
		divide(keyPartition, 1)
	}
}

// divideByExpectedSize approximates divideBySize by linearizing the logarithm of the size around its expected value.
func (n *network) divideByExpectedSize(partition code, members []term, referenceCounts []float64, unobservedPartitions []term) {
	size, expectedReferences := 0.0, 0.0
	for row, member := range members {
		probability := n.estimateProb(member, partition)
		size, expectedReferences = size+probability, expectedReferences+probability*referenceCounts[row]
	}
	size = max(1, size)
	for row, member := range members {
		expected := n.estimateProb(member, partition)
		n.addLogFactor([]term{member}, func(codes []code) float64 {
			isMember := toIndicator(codes[0] == partition)
			return -isMember*referenceCounts[row]*math.Log(size) - (isMember-expected)*expectedReferences/size
		})
	}
	for _, selected := range unobservedPartitions {
		n.addFactor([]term{selected}, false, func(codes []code) float64 { return math.Pow(size, -toIndicator(codes[0] == partition)) })
	}
}

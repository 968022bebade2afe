// Package backoff estimates a conditional probability table by hierarchical Dirichlet smoothing: the distribution for
// a combination of parent values is smoothed towards the distribution with one parent fewer, down to the marginal.
package backoff

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Unobserved is the state of a parent whose value is missing in a case.
const Unobserved = -1

// Table accumulates the counts of one child variable by parent combination, and estimates its distributions.
// Add the cases, call Calibrate once, and then alternate AddExpected with Estimate.
type Table struct {
	parentCount, valueCount int

	// A row is an interned parent combination, which may contain Unobserved.
	rowTrie   map[[2]int32]int32 // by trie node and state; at the last parent, the row
	trieSize  int32
	rowStates [][]int32
	observed  []float64 // by row and value
	expected  []float64 // by row and value, since the last Estimate
	rowNodes  []int32   // the deepest node that each row determines

	// The backoff tree has a level for each parent in order. Node 0 is the root, and parents precede their children.
	order     []int
	strengths []float64 // by level: the limit of the pseudo-counts from the level above
	children  map[[2]int32]int32
	nodes     []node
	probs     []float64 // by node and value
}

type node struct{ parent, depth int32 }

// NewTable returns a table whose distributions over valueCount values are all uniform.
func NewTable(parentCount, valueCount int) *Table {
	return &Table{
		parentCount: parentCount, valueCount: valueCount, rowTrie: map[[2]int32]int32{}, children: map[[2]int32]int32{},
		nodes: []node{{}}, probs: slices.Repeat([]float64{1 / float64(valueCount)}, valueCount),
	}
}

// InternRow returns the index of the parent combination states.
func (t *Table) InternRow(states []int32) int32 {
	index, found := int32(0), len(t.rowStates) > 0
	for i, state := range states {
		edge := [2]int32{index, state}
		index, found = t.rowTrie[edge]
		if found {
			continue
		}
		index = int32(len(t.rowStates))
		if i < len(states)-1 {
			t.trieSize++
			index = t.trieSize
		}
		t.rowTrie[edge] = index
	}
	if !found {
		t.rowStates = append(t.rowStates, slices.Clone(states))
		t.observed = append(t.observed, make([]float64, t.valueCount)...)
		t.expected = append(t.expected, make([]float64, t.valueCount)...)
	}
	return index
}

func (t *Table) slice(cells []float64, index int32) []float64 {
	return cells[int(index)*t.valueCount:][:t.valueCount]
}

// AddCase records count cases with the parent combination states and the given child value. Cases with an Unobserved
// parent affect only Calibrate and Initialize.
func (t *Table) AddCase(states []int32, value int, count float64) {
	row := t.InternRow(states)
	t.slice(t.observed, row)[value] += count
}

// ClearCases removes all cases, and keeps the current estimate.
func (t *Table) ClearCases() { clear(t.observed) }

// AddExpected adds counts, indexed by value, to a fully observed row for the next Estimate.
func (t *Table) AddExpected(row int32, counts []float64) {
	floats.Add(t.slice(t.expected, row), counts)
}

// Lookup returns the current distribution for the parent combination states. The caller must not modify it.
func (t *Table) Lookup(states []int32) []float64 {
	current := int32(0)
	for _, parent := range t.order {
		child, found := t.children[[2]int32{current, states[parent]}]
		if !found {
			break
		}
		current = child
	}
	return t.slice(t.probs, current)
}

// LookupRow is Lookup for an interned row. It requires Calibrate.
func (t *Table) LookupRow(row int32) []float64 {
	t.attachRows()
	return t.slice(t.probs, t.rowNodes[row])
}

// attachRows extends the backoff tree to the rows that were interned since the last call.
func (t *Table) attachRows() {
	for _, states := range t.rowStates[len(t.rowNodes):] {
		current := int32(0)
		for level, parent := range t.order {
			if states[parent] == Unobserved {
				break
			}
			edge := [2]int32{current, states[parent]}
			if t.children[edge] == 0 {
				t.children[edge] = int32(len(t.nodes))
				t.nodes = append(t.nodes, node{current, int32(level + 1)})
				t.probs = append(t.probs, t.slice(t.probs, current)...)
			}
			current = t.children[edge]
		}
		t.rowNodes = append(t.rowNodes, current)
	}
}

func (t *Table) isLeaf(index int32) bool { return int(t.nodes[index].depth) == t.parentCount }

// Initialize estimates each level from the cases in which all the parents down to that level are observed.
func (t *Table) Initialize() { t.updateProbs(true) }

// Estimate updates the distributions from the fully observed cases and the expected counts, and clears the latter.
// It returns the KL divergence of the previous distributions from the new ones, summed over the cases.
func (t *Table) Estimate() float64 { return t.updateProbs(false) }

func (t *Table) updateProbs(includesIncomplete bool) (divergence float64) {
	t.attachRows()
	counts := make([]float64, len(t.probs))
	for row, index := range t.rowNodes {
		if includesIncomplete || t.isLeaf(index) {
			floats.Add(t.slice(counts, index), t.slice(t.observed, int32(row)))
			floats.Add(t.slice(counts, index), t.slice(t.expected, int32(row)))
		}
	}
	clear(t.expected)
	for index := int32(len(t.nodes) - 1); index > 0; index-- {
		floats.Add(t.slice(counts, t.nodes[index].parent), t.slice(counts, index))
	}
	pseudoCounts := slices.Repeat([]float64{rootPseudoCount}, len(counts))
	for index := range int32(len(t.nodes)) {
		nodeCounts, prior, probs := t.slice(counts, index), t.slice(pseudoCounts, index), t.slice(t.probs, index)
		if current := t.nodes[index]; index > 0 {
			derivePrior(prior, nodeCounts, t.slice(counts, current.parent), t.slice(pseudoCounts, current.parent), t.strengths[current.depth-1])
		}
		total, priorTotal := floats.Sum(nodeCounts), floats.Sum(prior)
		for value, previous := range probs {
			probs[value] = (nodeCounts[value] + prior[value]) / (total + priorTotal)
			if total > 0 && t.isLeaf(index) {
				divergence += total * probs[value] * math.Log(probs[value]/previous)
			}
		}
	}
	return divergence
}

// rootPseudoCount is added to each value of the marginal.
const rootPseudoCount = 1

// derivePrior fills prior with the pseudo-counts of a node that has counts, from those of the node above it. The node's
// own cases are excluded, since counting them at every level would be overconfident. The remaining pseudo-counts are
// scaled to total less than strength, and an infinite strength pools the node with its siblings.
func derivePrior(prior, counts, countsAbove, priorAbove []float64, strength float64) {
	for value := range prior {
		prior[value] = max(0, countsAbove[value]-counts[value]) + priorAbove[value]
	}
	floats.Scale(strength/(strength+floats.Sum(prior)), prior)
}

// Perturb multiplies every probability by log-normal noise, which breaks the symmetry between latent states.
func (t *Table) Perturb(random *rand.Rand) {
	const noiseStdDev = 0.5
	t.attachRows()
	for index := range int32(len(t.nodes)) {
		probs := t.slice(t.probs, index)
		for value := range probs {
			probs[value] *= math.Exp(noiseStdDev * random.NormFloat64())
		}
		floats.Scale(1/floats.Sum(probs), probs)
	}
}

// GetStates returns the parent combination of row. The caller must not modify it.
func (t *Table) GetStates(row int32) []int32 { return t.rowStates[row] }

package unroll

import (
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/probrel/probrel/compiler/prm"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// cpdTable is the current content of a CPD's table, as a trie with a level for each column.
type cpdTable struct {
	next   map[[2]int32]int32 // by node and code; the root is 0
	probs  []float64          // by node
	values []code
	// listed has the distinct codes of each column.
	listed [][]code
	// getFrequencies returns the relative frequency of each code in listed[column]. It is nil under the estimator count.
	getFrequencies func(column int) []float64
	// learned replaces the trie while the CPD is being learned.
	learned *learnedCPD
}

func (m *Model) loadCPD(cpd *prm.CPD) *cpdTable {
	return memoize(m.memos, cpd, func() *cpdTable {
		if m.learner != nil && m.learner.isLearned[cpd] {
			return m.newLearnedTable(cpd)
		}
		rows := m.readAtoms(cpd.Rows)
		t := m.buildCPDTable(cpd, rows.Len, func(row, column int) value.Value {
			if column == len(cpd.Columns) {
				return value.Real(rows.Weights.At(row).Float())
			}
			return rows.Arg(row, column)
		})
		// Rows omits the probabilities that are 0, so a value may be missing.
		values := m.readAtoms(cpd.Values)
		t.values = nil
		for i := range values.Len {
			t.values = append(t.values, m.internValue(values.Arg(i, 0)))
		}
		return t
	})
}

// buildCPDTable returns the table of cpd with rowCount rows. getCell returns each of cpd.Columns, and then the probability.
func (m *Model) buildCPDTable(cpd *prm.CPD, rowCount int, getCell func(row, column int) value.Value) *cpdTable {
	t := &cpdTable{next: map[[2]int32]int32{}, probs: []float64{0}, listed: make([][]code, len(cpd.Columns))}
	for row := range rowCount {
		node := int32(0)
		for column := range cpd.Columns {
			edge := [2]int32{node, m.internValue(getCell(row, column))}
			if t.next[edge] == 0 {
				t.next[edge], t.probs = int32(len(t.probs)), append(t.probs, 0)
				t.listed[column] = append(t.listed[column], edge[1])
			}
			node = t.next[edge]
		}
		t.probs[node] = getCell(row, len(cpd.Columns)).Real()
	}
	for column, codes := range t.listed {
		t.listed[column] = listDistinct(codes)
	}
	t.values = t.listed[len(cpd.Columns)-1]
	if !m.program.Source.Model.UsesCounting {
		t.getFrequencies = func(column int) []float64 {
			return memoize(m.memos, [2]any{cpd, column}, func() []float64 { return m.computeFrequencies(cpd, column) })
		}
	}
	return t
}

// computeFrequencies returns the add-one frequency in the data of each state that a column of cpd lists.
func (m *Model) computeFrequencies(cpd *prm.CPD, column int) []float64 {
	listed := m.loadCPD(cpd).listed[column]
	frequencies := slices.Repeat([]float64{1}, len(listed))
	if index := column - getFirstParentColumn(cpd); index >= 0 {
		for _, c := range m.getObserved(cpd.Parents[index]) {
			if state, found := slices.BinarySearch(listed, c); found {
				frequencies[state]++
			}
		}
	}
	floats.Scale(1/floats.Sum(frequencies), frequencies)
	return frequencies
}

// getFirstParentColumn returns the index in cpd.Columns of the first parent.
func getFirstParentColumn(cpd *prm.CPD) int { return len(cpd.Columns) - 1 - len(cpd.Parents) }

// getProb returns the probability for codes, which has a code for each column.
func (t *cpdTable) getProb(codes []code) float64 {
	node, last := int32(0), len(codes)-1
	if t.learned != nil {
		return t.learned.getProb(codes)
	}
	for column, c := range codes {
		node = t.next[[2]int32{node, c}]
		if node != 0 {
			continue
		}
		if column < last && slices.Contains(t.values, codes[last]) {
			return t.getUnlistedProb(codes, column)
		}
		return 0
	}
	return t.probs[node]
}

// getUnlistedProb is getProb for a parent combination that is missing from the table from column on. A state that the column
// never has is marginalized out, which gives the distribution without that parent. Otherwise the result is uniform.
func (t *cpdTable) getUnlistedProb(codes []code, column int) (prob float64) {
	if t.getFrequencies == nil || len(t.listed[column]) == 0 || slices.Contains(t.listed[column], codes[column]) {
		return 1 / float64(len(t.values))
	}
	codes = slices.Clone(codes)
	for state, frequency := range t.getFrequencies(column) {
		codes[column] = t.listed[column][state]
		prob += frequency * t.getProb(codes)
	}
	return prob
}

// getDomain returns the values in the CPDs of a, in order. For a reference, they are the partitions.
func (m *Model) getDomain(a *prm.Attribute) []code {
	return memoize(m.memos, a, func() []code {
		var values []code
		for _, cpd := range a.CPDs() {
			values = append(values, m.loadCPD(cpd).values...)
		}
		return m.sortCodes(values)
	})
}

// hasDependents reports whether the distribution of any variable reads an unobserved cell of a.
func (m *Model) hasDependents(a *prm.Attribute) bool {
	return slices.ContainsFunc(m.program.Model.CPDs, func(cpd *prm.CPD) bool {
		return slices.ContainsFunc(cpd.Parents, func(p *prm.Parent) bool { return p.Target == a })
	}) || slices.ContainsFunc(m.program.Model.Attributes, func(other *prm.Attribute) bool { return other.By == a })
}

func formatTableNames(a *prm.Attribute) string {
	var names []string
	for _, cpd := range a.CPDs() {
		names = append(names, cpd.Table)
	}
	return strings.Join(names, " or ")
}

package unroll

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/probrel/probrel/compiler/prm"
	"github.com/probrel/probrel/internal/sqlite/value"
)

const (
	// maxCPDRows bounds the size of a learned CPD table.
	maxCPDRows = 1_000_000
	// minExpectedCases is the expected count at which a table lists a value of an aggregate that was never observed.
	minExpectedCases = 0.01
	// probDigits is the precision of a learned probability. It hides differences in summation order, so that learning
	// again from the same data gives the same table.
	probDigits = 11
)

// Estimate is the learned content of a CPD's table.
type Estimate struct {
	*prm.CPD
	// Rows are sorted, and have a value for each of Columns and then the probability.
	Rows [][]value.Value
	// CompleteCount is the number of data rows whose cell and parents are all observed, and IncompleteCount that of the
	// others. For an Existence, they count the rows of its first side.
	CompleteCount, IncompleteCount int
}

// Learn estimates cpds with the model's estimator. Every other CPD is fixed at the content of its table.
// convergence is nil for the estimator count. m must not be used afterwards.
func (m *Model) Learn(cpds []*prm.CPD) (estimates []Estimate, convergence *Convergence, err error) {
	defer recoverFailure(&err)
	if len(cpds) == 0 {
		return nil, nil, nil
	}
	m.checkData(cpds)
	listRows := m.countRows
	if !m.program.Source.Model.UsesCounting {
		m.startLearning(cpds)
		listRows, convergence = m.listLearnedRows, &m.learner.Convergence
	}
	for _, cpd := range cpds {
		m.checkSize(cpd, m.listColumnStates(cpd))
	}
	if m.learner != nil {
		m.maximizeLikelihood()
	}
	for _, cpd := range cpds {
		estimate := Estimate{CPD: cpd, Rows: listRows(cpd)}
		slices.SortFunc(estimate.Rows, func(a, b []value.Value) int { return slices.CompareFunc(a, b, value.Compare) })
		estimate.CompleteCount, estimate.IncompleteCount = m.countCompleteRows(cpd)
		estimates = append(estimates, estimate)
	}
	return estimates, convergence, nil
}

// checkData fails if one of cpds cannot be learned from the values in the tables.
func (m *Model) checkData(cpds []*prm.CPD) {
	for _, cpd := range cpds {
		for _, a := range cpd.ListAttributes() {
			m.checkColumn(a)
		}
		for _, p := range cpd.Parents {
			if p.Aggregate != "" && p.Target != nil {
				m.checkAggregate(p, m.sortCodes(m.loadColumn(p.Target).values))
				m.checkOperand(p)
			}
		}
		if cpd.Support != nil {
			m.checkStrengths(cpd.Support)
		}
	}
}

// listColumnStates returns the states of each column of cpd before value, in code order.
func (m *Model) listColumnStates(cpd *prm.CPD) (states [][]code) {
	if support := cpd.Support; support != nil {
		var slots, bins []code
		for _, via := range support.Via {
			slots = append(slots, m.internValue(value.Text(via)))
		}
		for bin := range prm.LinkBins {
			bins = append(bins, m.internValue(value.Int(int64(bin))))
		}
		states = [][]code{listDistinct(slots), listDistinct(m.loadColumn(support.Neighbour).values), listDistinct(bins)}
	}
	for _, p := range cpd.Parents {
		states = append(states, memoize(m.memos, [2]any{p, m.learner}, func() []code { return m.listStates(p) }))
	}
	return states
}

// checkSize fails if the table of cpd is too large when its columns have the given states.
func (m *Model) checkSize(cpd *prm.CPD, states [][]code) {
	size := 2.0
	if cpd.Child != nil {
		size = float64(max(len(m.loadColumn(cpd.Child).values), cpd.Child.BinCount, 1))
	}
	for _, column := range states {
		size *= float64(len(column))
	}
	if size > maxCPDRows {
		failAt(cpd.Pos, "%s would have %.0f rows, over the limit of %d; drop a parent, or bin one", cpd.Table, size, maxCPDRows)
	}
}

// countRows returns the rows of cpd under the estimator count, which the model's rules compute.
func (m *Model) countRows(cpd *prm.CPD) (rows [][]value.Value) {
	counted := m.readAtoms(cpd.Counted)
	for i := range counted.Len {
		var row []value.Value
		for column := range cpd.Columns {
			row = append(row, counted.Arg(i, column))
		}
		rows = append(rows, append(row, value.Real(counted.Weights.At(i).Float())))
	}
	return rows
}

// listLearnedRows returns the rows of cpd for every combination of its parents' states.
func (m *Model) listLearnedRows(cpd *prm.CPD) (rows [][]value.Value) {
	table, first := m.loadCPD(cpd), getFirstParentColumn(cpd)
	states := slices.Clone(table.listed)
	for i := range cpd.Parents {
		states[first+i] = listDistinct(states[first+i], m.listExpectedStates(table.learned, first+i))
	}
	m.checkSize(cpd, states)
	var terms []term
	for _, column := range append(states, table.values) {
		if len(column) == 0 {
			return nil
		}
		terms = append(terms, term{states: column})
	}
	_, rows = tabulateTerms(new(factorBuilder), terms, func(codes []code) []value.Value {
		row := make([]value.Value, len(codes), len(codes)+1)
		for column, c := range codes {
			switch index := column - first; {
			case index >= 0 && index < len(cpd.Parents):
				row[column] = m.getParentValue(cpd.Parents[index], c)
			case index >= 0 && cpd.Child != nil:
				row[column] = m.getCellValue(cpd.Child, c)
			default:
				row[column] = m.getValue(c)
			}
		}
		return append(row, value.Real(roundToDigits(table.getProb(codes), probDigits)))
	})
	return rows
}

// listExpectedStates returns the states of a column of cpd that have at least minExpectedCases in the last E-step.
func (m *Model) listExpectedStates(cpd *learnedCPD, column int) (states []code) {
	totals := map[code]float64{}
	for key, offset := range cpd.offsets {
		totals[cpd.GetStates(key.row)[column]] += floats.Sum(m.learner.counts[offset:][:len(cpd.indexByValue)])
	}
	for state, total := range totals {
		if total >= minExpectedCases {
			states = append(states, state)
		}
	}
	return states
}

// countCompleteRows returns Estimate.CompleteCount and Estimate.IncompleteCount for cpd.
func (m *Model) countCompleteRows(cpd *prm.CPD) (complete, incomplete int) {
	var columns [][]code
	parents, rowCount := cpd.Parents, 0
	for _, e := range m.program.Model.Existences {
		if e.CPD == cpd {
			parents, rowCount = e.Sides[0].Parents, m.loadEntity(e.Sides[0].Entity).Len
		}
	}
	for _, a := range m.program.Model.Attributes {
		if slices.Contains(a.CPDs(), cpd) {
			columns, rowCount = append(columns, m.loadColumn(a).cells), m.loadEntity(a.Entity).Len
		}
	}
	for _, p := range parents {
		columns = append(columns, m.getObserved(p))
	}
	for row := range rowCount {
		if slices.ContainsFunc(columns, func(cells []code) bool { return cells[row] == unknown }) {
			incomplete++
		}
	}
	return rowCount - incomplete, incomplete
}

package unroll

import (
	"cmp"
	"slices"
	"strings"

	"github.com/probrel/probrel/compiler/prm"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// aggregateSource supplies the inputs of a parent's aggregate, which are the codes of the target's cells or, if the
// parent reads the numbers of a binned column, the codes of those numbers.
type aggregateSource struct {
	model  *Model
	parent *prm.Parent
	cells  []code // by row of the target
	// states has the input for each state of an unobserved cell. For numbers, that is the mean of the state's bin.
	states []code
	shared *aggregator // nil for numbers
}

// newAggregateSource returns the source for p, whose target has the sorted values domain.
func (m *Model) newAggregateSource(p *prm.Parent, domain []code) *aggregateSource {
	if !p.ReadsNumbers() {
		return &aggregateSource{m, p, m.loadColumn(p.Target).cells, domain, m.newParentAggregator(p, domain)}
	}
	source := &aggregateSource{model: m, parent: p, cells: m.loadNumbers(p.Target)}
	sums, counts := map[code]float64{}, map[code]float64{}
	for row, bin := range m.loadColumn(p.Target).cells {
		if source.cells[row] != unknown {
			sums[bin] += m.getValue(source.cells[row]).Real()
			counts[bin]++
		}
	}
	for _, bin := range domain {
		source.states = append(source.states, m.internValue(value.Real(sums[bin]/max(1, counts[bin]))))
	}
	return source
}

// getAggregator returns an aggregator for the inputs cells. A column has too many distinct numbers for one histogram,
// so for numbers it covers only those of cells.
func (s *aggregateSource) getAggregator(cells []term) *aggregator {
	if s.shared != nil {
		return s.shared
	}
	var values []code
	for _, cell := range cells {
		if !cell.isVariable() {
			values = append(values, cell.constant)
		}
	}
	if len(values) < len(cells) {
		values = append(values, s.states...)
	}
	return s.model.newParentAggregator(s.parent, s.model.sortCodes(values))
}

var truthValues = map[string]bool{"true": true, "t": true, "yes": true, "y": true, "false": false, "f": false, "no": false, "n": false}

// newParentAggregator returns the aggregator of p over the sorted values. A value that checkAggregate rejects adds 0.
func (m *Model) newParentAggregator(p *prm.Parent, values []code) *aggregator {
	s := m.newAggregator(p.Aggregate, values)
	s.boundaries = p.Boundaries
	for i, c := range values {
		v := m.getValue(c)
		switch number, isNumber := parseNumber(v); {
		case p.Comparison.Operator != "":
			s.numbers[i] = toIndicator(evaluateComparison(p.Comparison, v))
		case p.Aggregate == prm.Any:
			s.numbers[i] = toIndicator(isNumber && number != 0 || truthValues[strings.ToLower(v.String())])
		case isNumber:
			s.numbers[i] = number
		}
	}
	return s
}

// evaluateComparison compares v with the operand of comparison: as numbers if both parse as one, and otherwise as text.
func evaluateComparison(comparison prm.Comparison, v value.Value) bool {
	var order int
	number, isNumber := parseNumber(v)
	if operand, isNumericOperand := parseNumber(comparison.Operand); isNumber && isNumericOperand {
		order = cmp.Compare(number, operand)
	} else {
		order = strings.Compare(v.String(), comparison.Operand.String())
	}
	switch comparison.Operator {
	case "=":
		return order == 0
	case "!=":
		return order != 0
	case "<":
		return order < 0
	case "<=":
		return order <= 0
	case ">":
		return order > 0
	}
	return order >= 0
}

// checkAggregate fails if the aggregate of p is undefined for one of values.
func (m *Model) checkAggregate(p *prm.Parent, values []code) {
	isTest := p.Comparison.Operator != ""
	needsNumbers := isTest && p.Comparison.IsOrdering() && p.Comparison.Operand.IsNumber() || !isTest && (p.IsComputed() || p.Boundaries != nil)
	for _, c := range values {
		v := m.getValue(c)
		_, isNumber := parseNumber(v)
		_, isTruth := truthValues[strings.ToLower(v.String())]
		switch {
		case isNumber:
		case needsNumbers:
			failAt(p.Pos, "%s needs numbers, but %s contains %s; correct that value, or use mode or median without bins", p.Text, p.Target.Name, m.formatValue(c))
		case p.Aggregate == prm.Any && !isTest && !isTruth:
			failAt(p.Pos, "%s contains %[2]s, which is neither true nor false; add a test, as in any(... = %[2]s)", p.Target.Name, m.formatValue(c))
		}
	}
}

// checkOperand fails if p tests for equality with a value that its target never has, which is usually a typing error.
func (m *Model) checkOperand(p *prm.Parent) {
	values, equality := m.loadColumn(p.Target).values, prm.Comparison{Operator: "=", Operand: p.Comparison.Operand}
	if p.Comparison.Operator == "" || p.Comparison.IsOrdering() || p.ReadsNumbers() || len(values) == 0 {
		return
	}
	if !slices.ContainsFunc(values, func(c code) bool { return evaluateComparison(equality, m.getValue(c)) }) {
		failAt(p.Pos, "no %s is %s; compare with a value that occurs, such as %s", p.Target.Name, host.FormatLiteral(equality.Operand), m.formatValue(m.sortCodes(values)[0]))
	}
}

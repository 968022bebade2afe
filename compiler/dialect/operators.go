package dialect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/internal/tensor"
)

func (p *printer) printUnion(n *plan.Node) string {
	branches := make([]string, len(n.Inputs))
	for i, input := range n.Inputs {
		rows := p.getSource(input)
		s := selection{from: []string{rows.name}}
		for c, column := range n.Columns {
			cell := rows.formatColumn(c)
			if input.Columns[c].Affinity != column.Affinity && !p.isStaticallyTyped {
				cell = "+" + cell // otherwise the affinity of one branch would convert the values of the others
			}
			s.addColumn(cell, p.Quote(column.Name))
		}
		s.addWeightColumns(n.Traits, rows.formatProb(), rows.formatLog(), rows.formatMultiplicity())
		branches[i] = s.String()
	}
	return strings.Join(branches, newline+"UNION ALL"+newline)
}

func (p *printer) printAggregate(n *plan.Node, aggregate plan.Aggregate) selection {
	rows := p.getSource(n.Inputs[0])
	key := rows.formatColumns(aggregate.GroupColumns)
	if p.isStaticallyTyped && rows.LogSpace && aggregate.By == tensor.Sum && !aggregate.Logical {
		rows = p.addSubtotals(rows, key)
	}
	total := aggregator{source: p.addMaxLogColumn(rows, aggregate.By, key)}.combine(aggregate.By, aggregate.Logical)
	if aggregate.Logical && rows.Score && aggregate.By != tensor.Exists {
		total = aggregator{source: rows}.rejectMergedScores(total, aggregate.Predicate)
	}
	s := selection{columns: key, from: []string{total.from}, groupBy: key}
	s.addWeightColumns(n.Traits, total.prob, total.log, "")
	if len(key) == 0 {
		s.having = "count(*) > 0"
		if n.Certain {
			s.addColumn("max(1)", "is_true")
		}
	}
	return s
}

// addSubtotals pre-aggregates the rows of a key that have the same sign and scale, which needs no group maximum. Spark
// does
// that before it shuffles, whereas the window of addMaxLogColumn would shuffle every row of a matrix product.
func (p *printer) addSubtotals(rows source, key []string) source {
	const scale = "500 * rint(log_prob / 500)"
	all := aggregator{source: rows}
	s := selection{columns: slices.Clone(key), from: []string{rows.name}, groupBy: append(slices.Clone(key), scale, rows.formatProb()+" < 0")}
	s.addColumn(all.formatSum(rows.formatProb()), "prob")
	s.addColumn(fmt.Sprintf("max(%s) + ln(%s)", scale, all.formatSum("exp(log_prob - "+scale+")")), "log_prob")
	added := *rows.Node
	added.Certain, added.HasMultiplicity = false, false
	return source{Node: &added, printer: p, name: p.addCommonTable(added.Name+"_subtotal", s.String(), "")}
}

func formatPartition(key []string) string {
	if len(key) == 0 {
		return ""
	}
	return "PARTITION BY " + strings.Join(key, ", ")
}

// addMaxLogColumn adds each group's largest logarithm as the column peak, for a log-sum-exp without probrel_log_sum.
func (p *printer) addMaxLogColumn(rows source, combiner tensor.Combiner, key []string) source {
	if rows.LogSpace && !p.hasExtension && (combiner == tensor.Sum || combiner == tensor.Or) {
		s := selection{columns: []string{"*", "max(log_prob) OVER (" + formatPartition(key) + ") AS peak"}, from: []string{rows.name}}
		rows.name = p.addCommonTable(rows.Node.Name+"_peak", s.String(), "")
	}
	return rows
}

// printNormalise uses a window function, which reads its input once and allows filter pushdown on the key.
func (p *printer) printNormalise(n *plan.Node, normalise plan.Normalise) selection {
	rows := p.getSource(n.Inputs[0])
	key := rows.formatColumns(normalise.Key)
	group := aggregator{source: p.addMaxLogColumn(rows, normalise.By, key), over: " OVER (" + formatPartition(key) + ")"}
	total := group.combine(normalise.By, false)
	divisor, exists := total.prob, "total > 0"
	prob, log := rows.formatProb()+" / total", ""
	if rows.LogSpace {
		divisor, exists = total.log, "total IS NOT NULL"
		prob, log = "coalesce(exp(log_prob - total), 0.0)", "log_prob - total"
	}
	if rows.Signed {
		divisor = fmt.Sprintf("CASE WHEN %s < 0 THEN %s ELSE %s END", group.formatCall("min", "prob"),
			p.formatFailuref("%s", plan.NewNegativeScoreError(normalise.Predicate)), divisor)
	}
	totals := selection{columns: []string{"*", divisor + " AS total"}, from: []string{total.from}}
	s := rows.selectArguments()
	s.from[0] = p.addCommonTable(rows.Node.Name+"_total", totals.String(), "")
	if normalise.KeepZero {
		prob = "coalesce(" + p.formatOperation("/", false, rows.formatProb(), "total") + ", 0.0)"
	} else {
		s.where = []string{exists}
	}
	s.addWeightColumns(n.Traits, prob, log, rows.formatMultiplicity())
	return s
}

func (p *printer) printExp(n *plan.Node) selection {
	rows := p.getSource(n.Inputs[0])
	s := rows.selectArguments()
	s.addWeightColumns(n.Traits, "exp("+rows.formatProb()+")", rows.formatProb(), "")
	return s
}

func (p *printer) printRank(n *plan.Node, rank plan.Rank) selection {
	rows := p.getSource(n.Inputs[0])
	s := rows.selectArguments()
	window := strings.TrimSpace(formatPartition(rows.formatColumns(rank.Key)) + " ORDER BY " + rows.formatRankOrder())
	s.addColumn(p.one+" * row_number() OVER ("+window+")", "prob")
	return s
}

func (s source) formatRankOrder() string {
	var order []string
	// Weights that agree to 13 digits tie, so that the summation order does not affect the rank.
	switch size := "round(1e13 * (" + s.formatLog() + "))"; {
	case s.Signed:
		order = []string{"CASE WHEN prob < 0 THEN 0 ELSE 1 END DESC", "CASE WHEN prob < 0 THEN -1 ELSE 1 END * " + size + " DESC"}
	case !s.Certain:
		order = []string{size + " DESC"}
	}
	return cmp.Or(strings.Join(append(order, s.selectArguments().columns...), ", "), "NULL")
}

func (p *printer) printWeightToColumn(n *plan.Node, conversion plan.WeightToColumn) selection {
	rows := p.getSource(n.Inputs[0])
	s, weight := rows.selectArguments(), formatRoundedScore(rows.Traits, rows.formatProb())
	if conversion.Log {
		weight = rows.formatLog()
	}
	s.addColumn(weight, p.Quote(n.Columns[len(rows.Columns)].Name))
	return s
}

func (p *printer) printFilter(n *plan.Node, filter plan.Filter) selection {
	rows := p.getSource(n.Inputs[0])
	s := selection{columns: []string{"*"}, from: []string{rows.name}}
	for _, keys := range filter.Keys {
		values := make([]string, len(keys.Values))
		for i, key := range keys.Values {
			values[i] = p.bindParameter(key)
		}
		s.where = append(s.where, rows.formatColumn(keys.Column)+" IN ("+strings.Join(values, ", ")+")")
	}
	switch {
	case filter.NonZero && rows.LogSpace:
		s.where = append(s.where, "log_prob IS NOT NULL")
	case filter.NonZero:
		s.where = append(s.where, "prob <> 0")
	}
	return s
}

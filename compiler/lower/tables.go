package lower

import (
	"slices"
	"strings"

	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/compiler/logic"
	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/tensor"
)

// tableReaders lists the sources that read the events of each uncertain table.
// A row is a single event, so all readers project one relation.
type tableReaders struct {
	sources   map[eventSource][]check.Source
	relations map[eventSource]*tableRelation
}

type eventSource struct {
	table       *check.Table
	prob, count string
}

// tableRelation has the rows of a table, with the columns of scan.
type tableRelation struct {
	*logic.Relation
	scan plan.Scan
}

func getEventSource(source check.Source) eventSource {
	return eventSource{source.Table, source.Prob, source.Count}
}

func findTableReaders(program *check.Program) tableReaders {
	readers := tableReaders{map[eventSource][]check.Source{}, map[eventSource]*tableRelation{}}
	for _, predicate := range program.Predicates {
		for _, source := range predicate.Sources {
			readers.sources[getEventSource(source)] = append(readers.sources[getEventSource(source)], source)
		}
	}
	return readers
}

// lowerSource returns the relation of source, with the columns of predicate.
func (t tableReaders) lowerSource(predicate *check.Predicate, source check.Source) *logic.Relation {
	events := getEventSource(source)
	sources := t.sources[events]
	if source.Prob == "" {
		sources = []check.Source{source}
	}
	if len(sources) == 1 && source.Opaque == nil && plan.IsSubset(source.Key, source.Columns) {
		return newTableRelation(predicate.Name, predicate.Columns, plan.Scan{Source: source})
	}
	shared := t.relations[events]
	if shared == nil || source.Prob == "" {
		scan := mergeSources(sources)
		shared = &tableRelation{newTableRelation(events.table.Name, nil, scan), scan}
		t.relations[events] = shared
	}
	return &logic.Relation{Name: predicate.Name, Columns: predicate.Columns, Clauses: []*logic.Clause{shared.buildProjection(source)}}
}

// mergeSources returns a scan of all the columns that sources read. A declared KEY takes precedence over the catalog's.
func mergeSources(sources []check.Source) plan.Scan {
	index := slices.IndexFunc(sources, func(source check.Source) bool { return source.HasKey && !source.IsKeyTrusted })
	scan := plan.Scan{Source: sources[max(index, 0)]}
	for _, source := range sources {
		scan.Columns = plan.SetUnion(scan.Columns, source.Columns...)
	}
	scan.Columns = plan.SetUnion(scan.Columns, scan.Key...)
	for _, source := range sources {
		scan.Optional = plan.SetUnion(scan.Optional, plan.SetDifference(scan.Columns, source.Columns)...)
	}
	scan.Optional = slices.DeleteFunc(scan.Optional, func(column check.Column) bool {
		return column.NotNull || scan.HasKey && slices.Contains(scan.Key, column)
	})
	return scan
}

// newTableRelation returns the events of scan. With nil columns, the relation has the scan's column names.
func newTableRelation(name string, columns []string, scan plan.Scan) *logic.Relation {
	rows := plan.NewScan(name+"_rows", scan)
	if columns == nil {
		columns = rows.ColumnNames()
	}
	relation := &logic.Relation{Name: name, Columns: columns, Events: rows, Opaque: scan.Opaque}
	if scan.HasKey {
		relation.Disjoint, relation.Block = true, plan.FindIndexes(scan.Key, scan.Columns)
		if !scan.IsKeyTrusted {
			relation.Events = checkBlockTotals(rows, scan, relation.Block)
		}
	}
	return relation
}

// checkBlockTotals returns rows, and raises an error if the probabilities of the rows of one key total more than 1.
func checkBlockTotals(rows *plan.Node, scan plan.Scan, block []int) *plan.Node {
	totals := plan.NewAggregate(rows.Name+"_key_total", plan.Aggregate{By: tensor.Sum, GroupColumns: block}, rows)
	args, total := plan.NewVariables(rows.ColumnNames()...), syntax.Var{Name: "Total"}
	return plan.NewJoin(rows.Name+"_checked", plan.Join{
		Goals: []plan.Goal{{Args: args}, {Args: append(plan.Gather(args, block), total)}},
		Tests: []syntax.Expr{check.NewProbabilityTest(scan.Pos, total)}, Head: args,
		Rule: "the rows of " + scan.Table.Name + " with one KEY (" + strings.Join(plan.Gather(rows.ColumnNames(), block), ", ") + ")",
	}, rows, plan.NewWeightToColumnWithZeros(totals))
}

// buildProjection returns the clause that reads the columns of source from t, and skips a row in which one is NULL.
func (t *tableRelation) buildProjection(source check.Source) *logic.Clause {
	args := plan.NewVariables(t.Columns...)
	clause := &logic.Clause{
		Head:     plan.Gather(args, plan.FindIndexes(source.Columns, t.scan.Columns)),
		Positive: []logic.Atom{{Relation: t.Relation, Args: args}},
	}
	for _, optional := range plan.Gather(args, plan.FindIndexes(plan.SetIntersection(source.Columns, t.scan.Optional), t.scan.Columns)) {
		isNotNull := syntax.Operation{Operator: "!=", Operands: []syntax.Expr{optional, syntax.Const{Value: value.Blob("")}}}
		clause.Tests = append(clause.Tests, isNotNull)
	}
	return clause
}

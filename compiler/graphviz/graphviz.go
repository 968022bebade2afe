// Package graphviz renders the dependency graph of a program's predicates.
package graphviz

import (
	"fmt"
	"slices"
	"strings"

	"github.com/emicklei/dot"

	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/compiler/syntax"
)

// Draw returns the graph in the DOT language. Tables are cylinders and facts are boxes;
// observed predicates are grey, queried ones are bold, and negation is dashed.
func Draw(program *check.Program) string {
	graph := dot.NewGraph(dot.Directed)
	graph.Attr("rankdir", "LR")
	node := func(p *check.Predicate) dot.Node { return graph.Node("predicate " + p.Name) }
	evidenceRows := map[*check.Predicate]bool{}
	for _, observation := range program.Observations {
		node(observation.Target).Attr("style", "filled")
		evidenceRows[observation.Rows] = true
		for _, goal := range observation.Rows.Rules[0].Positive {
			addEdge(node(goal.Target), node(observation.Target), "observe", "dotted")
		}
	}
	for _, query := range program.Queries {
		node(query.Target).Attr("penwidth", "2")
	}
	for _, p := range program.Predicates {
		if !evidenceRows[p] {
			drawPredicate(graph, p, node)
		}
	}
	return graph.String()
}

func drawPredicate(graph *dot.Graph, p *check.Predicate, node func(*check.Predicate) dot.Node) {
	label := fmt.Sprintf("%s(%s)\n%s", p.Name, strings.Join(p.Columns, ", "), formatAssumptions(p.Aggregation, p.Estimation))
	predicateNode := node(p).Label(strings.TrimSpace(label))
	if len(p.Facts) > 0 {
		predicateNode.Box()
	}
	for _, source := range p.Sources {
		if p.Hidden { // it has the table's name
			predicateNode.Attr("shape", "cylinder")
		} else {
			table := graph.Node("table "+source.Table.Name).Label(source.Table.Name).Attr("shape", "cylinder")
			addEdge(table, predicateNode, "", "solid")
		}
	}
	for _, rule := range p.Rules {
		for _, goal := range slices.Concat(rule.Positive, rule.Negative) {
			estimation, style := syntax.None, "solid"
			if goal.Estimate != nil {
				estimation = goal.Estimate.Assumption
			}
			if goal.Negated {
				style = "dashed"
			}
			addEdge(node(goal.Target), predicateNode, formatAssumptions(goal.Aggregation, estimation), style)
		}
	}
}

func formatAssumptions(aggregation, estimation syntax.Assumption) string {
	if estimation == syntax.None {
		return string(aggregation)
	}
	return strings.TrimSpace(string(aggregation + " | " + estimation))
}

// addEdge adds an edge unless one with the same label and style exists.
func addEdge(from, to dot.Node, label, style string) {
	isDuplicate := func(edge dot.Edge) bool { return edge.Value("label") == label && edge.Value("style") == style }
	if !slices.ContainsFunc(from.EdgesTo(to), isDuplicate) {
		from.Edge(to).Label(label).Attr("style", style)
	}
}

package prm

import (
	"strings"

	"github.com/emicklei/dot"
)

// Draw returns the dependency structure in the DOT language. Each table is a cluster, and each edge is labelled with
// its slots. A link's existence is a diamond, a reference a box, and a dependency through a support dashed.
func (m *Model) Draw() string {
	graph := dot.NewGraph(dot.Directed)
	getCluster := func(table string) *dot.Graph { return graph.Subgraph(table, dot.ClusterOption{}) }
	getNode := func(a *Attribute) dot.Node { return getCluster(a.Entity.Name).Node(a.Name).Label(a.Column) }
	addEdges := func(cpd *CPD, child dot.Node) {
		for _, parent := range cpd.Parents {
			var from dot.Node
			if table := parent.Segments[len(parent.Segments)-1].To.Name; parent.Target == nil {
				from = getCluster(table).Node("rows of "+table).Label("rows").Attr("shape", "plaintext")
			} else {
				from = getNode(parent.Target)
			}
			graph.Edge(from, child).Label(strings.TrimSpace(string(parent.Aggregate) + " " + parent.slots))
		}
	}
	for _, a := range m.Attributes {
		addEdges(a.CPD, getNode(a))
		if a.By != nil {
			graph.Edge(getNode(a.By), getNode(a).Box()).Label("BY").Dotted()
		}
		if a.Support != nil {
			graph.Edge(getNode(a.Support.Neighbour), getNode(a)).Label(a.Support.Table).Dashed()
		}
	}
	for _, e := range m.Existences {
		addEdges(e.CPD, getCluster(e.Name).Node("existence of "+e.Name).Label("exists").Attr("shape", "diamond"))
	}
	return graph.String()
}

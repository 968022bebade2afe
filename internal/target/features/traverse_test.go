package features

import (
	"testing"

	"github.com/probrel/probrel/compiler/prm/chains"
	"github.com/probrel/probrel/internal/catalog"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/target/dataset"
	"github.com/probrel/probrel/internal/testutil/hosttest/conntest"
)

// Node 1 links to 2 and 3. Node 2 links to 4, whose x is 10, and node 3 to 4, 5 and 6, whose x are 10, 20 and 60.
func TestAveragingEachStepWeighsNeighboursEqually(t *testing.T) {
	conn := conntest.Open(t, ":memory:")
	requireNoError(t, host.Exec(conn, "CREATE TABLE node(id INTEGER PRIMARY KEY, x REAL)"))
	requireNoError(t, host.Exec(conn, "CREATE TABLE edge(a REFERENCES node, b REFERENCES node)"))
	requireNoError(t, host.Exec(conn, "INSERT INTO node VALUES (1, 0.5), (2, 0.5), (3, 0.5), (4, 10), (5, 20), (6, 60)"))
	requireNoError(t, host.Exec(conn, "INSERT INTO edge VALUES (1, 2), (1, 3), (2, 4), (3, 4), (3, 5), (3, 6)"))
	db := dataset.New(conn, "main", catalog.NewTableCatalog(conn, "main"))
	node, err := db.FindTable("node")
	requireNoError(t, err)
	target, err := db.FindUnlabelledRows(node)
	requireNoError(t, err)
	from, err := db.AddSlot(chains.Slot{Table: "edge", Columns: []string{"a"}, Target: "node"})
	requireNoError(t, err)
	to, err := db.AddSlot(chains.Slot{Table: "edge", Columns: []string{"b"}, Target: "node"})
	requireNoError(t, err)
	chain := chains.Chain{{Slot: from, Inverse: true}, {Slot: to}, {Slot: from, Inverse: true}, {Slot: to}}
	x := dataset.ColumnName{Table: "node", Column: "x"}
	requireNoError(t, db.Load(target, []dataset.ColumnName{x}, []*chains.Slot{from, to}))
	for _, test := range []struct {
		parent   Parent
		name     string
		expected float32
	}{
		{Parent{chain, x, Mean, false}, "mean(edge(a).b.edge(a).b.x)", (10 + 10 + 20 + 60) / 4},
		{Parent{chain, x, Mean, true}, "mean(edge(a).b.edge(a).b.x)", (10 + 30) / 2},
		{Parent{chain[:3], dataset.ColumnName{Table: "edge"}, Count, false}, "count(edge(a).b.edge(a))", 4},
		{Parent{chain[:3], dataset.ColumnName{Table: "edge"}, Count, true}, "mean(edge(a).b.count(edge(a)))", 2},
	} {
		builder := blockBuilder{&Block{Parent: test.parent, Encoding: Encoding{IsNumeric: true}}, db, node.RowCount}
		builder.buildFeatures()
		if actual := builder.Attributes[0]; actual.Name != test.name || actual.Values[0] != test.expected {
			t.Errorf("%s = %g, expected %s = %g", actual.Name, actual.Values[0], test.name, test.expected)
		}
	}
}

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

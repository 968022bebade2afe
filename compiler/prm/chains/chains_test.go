package chains_test

import (
	"slices"
	"testing"

	"github.com/probrel/probrel/compiler/prm/chains"
)

func formatChains(found []chains.Chain) (texts []string) {
	for _, chain := range found {
		texts = append(texts, chain.Format(""))
	}
	return texts
}

func TestEnumerateListsShortestChainsFirstAndOmitsReturnsToTheSameRow(t *testing.T) {
	slots := []*chains.Slot{
		{Table: "ticket", Columns: []string{"customer_id"}, Target: "customer"},
		{Table: "ticket note", Columns: []string{"tenant", "ticket_id"}, Target: "ticket"},
	}
	expected := []string{"", "customer_id", `"ticket note"(ticket_id)`, "customer_id.ticket(customer_id)"}
	if actual := formatChains(chains.Enumerate(slots, "ticket", 2, 100)); !slices.Equal(actual, expected) {
		t.Errorf("actual %q, expected %q", actual, expected)
	}
}

func TestEnumerateStopsAtMaxCountOnACycle(t *testing.T) {
	slots := []*chains.Slot{{Table: "person", Columns: []string{"manager"}, Target: "person"}}
	expected := []string{"", "manager", "person(manager)", "manager.manager", "manager.person(manager)"}
	if actual := formatChains(chains.Enumerate(slots, "person", 100, 5)); !slices.Equal(actual, expected) {
		t.Errorf("actual %q, expected %q", actual, expected)
	}
}

package symbol_test

import (
	"testing"

	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/symbol"
)

var testValues = []value.Value{
	value.Real(2), value.Int(2), value.Real(2.5), value.Text("2"), value.Blob("2"), value.Int(-3), value.Real(-3),
	value.Int(1 << 40), value.Real(1 << 40), value.Int(1<<53 + 1), value.Real(1 << 53), value.Int(0), {},
}

func TestInternPreservesStorageClassAndEquality(t *testing.T) {
	table := symbol.Table{FirstKey: 5}
	for _, a := range testValues {
		if actual := table.Value(table.Intern(a)); actual != a {
			t.Errorf("Value(Intern(%#v)) = %#v", a, actual)
		}
		for _, b := range testValues {
			if actual, expected := symbol.Key(table.Intern(b)) == table.Find(a), a.Key() == b.Key(); actual != expected {
				t.Errorf("keys of %#v and %#v are equal: %t, expected %t", a, b, actual, expected)
			}
		}
	}
}

func TestTruncateRemovesLaterKeys(t *testing.T) {
	var table symbol.Table
	first := table.Intern(value.Text("first"))
	for _, v := range testValues {
		table.Intern(v)
	}
	table.Truncate(1)
	for _, v := range testValues {
		if key := table.Find(v); key != symbol.NotFound {
			t.Errorf("Find(%#v) = %d after Truncate", v, key)
		}
	}
	if table.Len() != 1 || table.Find(value.Text("first")) != first {
		t.Errorf("Truncate(1) left %d keys, expected only the first", table.Len())
	}
}

package sqlfuncs

import (
	"github.com/probrel/probrel/internal/index/page"
	"github.com/probrel/probrel/internal/index/terms"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
)

var termsFunction = host.TableFunction{
	Name: "probrel_terms", Columns: []string{"term TEXT", "n INTEGER"},
	Args: []string{"probrel_text"}, Required: 1, Call: countTerms,
}

func countTerms(_ host.Conn, args []value.Value) (host.Rows, error) {
	var bag terms.Bag
	if !args[0].IsNull() {
		bag = new(terms.Counter).Count(args[0].String())
	}
	return host.NewIndexedRows(len(bag.Counts), func(i int, row []value.Value) {
		count := bag.Counts[i]
		row[0], row[1] = value.Text(bag.Term(count.Term)), value.Int(int64(count.N))
	}), nil
}

// newCoherenceFunction returns a SQL function that applies measure to two texts. A NULL argument gives NULL.
func newCoherenceFunction(name string, measure func([]terms.Count, page.Profile) float64) host.Scalar {
	call := func(_ host.Conn, args []value.Value) (value.Value, error) {
		if args[0].IsNull() || args[1].IsNull() {
			return value.Value{}, nil
		}
		return value.Real(measure(page.Compare(args[0].String(), args[1].String()))), nil
	}
	return host.Scalar{Name: name, Args: 2, Effect: host.Pure, Call: call}
}

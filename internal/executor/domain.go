package executor

import (
	"sync"

	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/symbol"
)

// Domain numbers the values of a column from 0, so that the column can be an axis of a matrix.
type Domain struct {
	// Rank orders the axes of a matrix: the domain of lower rank, or else the earlier column, indexes its rows.
	Rank int
	Size int
	// Find returns the index of v, or -1.
	Find func(v value.Value) (int, error)
	// Value is the inverse of Find.
	Value func(index int) (value.Value, error)
}

// NewDomain returns the domain that numbers the distinct values in order.
func NewDomain(rank int, values []value.Value) *Domain {
	getTable := sync.OnceValue(func() *symbol.Table {
		table := new(symbol.Table)
		for index, v := range values {
			table.Assign(v, int32(index))
		}
		return table
	})
	return &Domain{
		Rank: rank, Size: len(values),
		Find:  func(v value.Value) (int, error) { return int(getTable().Find(v)), nil },
		Value: func(index int) (value.Value, error) { return values[index], nil },
	}
}

// domainSymbols caches the translation between the indexes of a domain and symbols.
type domainSymbols struct {
	*Domain
	table *symbols
	// Both slices store their result plus 2, so that 0 means "not cached" and -1 is representable.
	symbolByIndex, indexByKey []int32
}

func (s *symbols) getDomainSymbols(domain *Domain) *domainSymbols {
	if s.domains == nil {
		s.domains = map[*Domain]*domainSymbols{}
	}
	if s.domains[domain] == nil {
		s.domains[domain] = &domainSymbols{Domain: domain, table: s}
	}
	return s.domains[domain]
}

// toSymbol returns the symbol of the value with the given index. It records an error in the symbol table.
func (d *domainSymbols) toSymbol(index int32) int32 {
	if d.symbolByIndex == nil {
		d.symbolByIndex = make([]int32, d.Size)
	}
	if d.symbolByIndex[index] == 0 {
		v, err := d.Value(int(index))
		d.table.recordError(err)
		d.symbolByIndex[index] = d.table.intern(v) + 2
	}
	return d.symbolByIndex[index] - 2
}

// toIndex returns the index of the value of coordinate, or -1. It records an error in the symbol table.
func (d *domainSymbols) toIndex(coordinate int32) int32 {
	key := int(symbol.Key(coordinate))
	if key >= len(d.indexByKey) {
		d.indexByKey = append(d.indexByKey, make([]int32, key+1-len(d.indexByKey))...)
	}
	if d.indexByKey[key] == 0 {
		index, err := d.Find(d.table.getValue(coordinate))
		d.table.recordError(err)
		d.indexByKey[key] = int32(index) + 2
	}
	return d.indexByKey[key] - 2
}

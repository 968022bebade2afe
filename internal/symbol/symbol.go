// Package symbol interns SQL values as int32 symbols.
//
// SQL considers INTEGER 2 and REAL 2.0 equal, but typeof and text functions distinguish them. Their symbols therefore
// differ only in a flag: compare and hash Key(symbol), and store the symbol itself to preserve the storage class.
package symbol

import (
	"math"
	"slices"

	"github.com/probrel/probrel/internal/sqlite/value"
)

// NotFound is the result of Find for a value that is not interned.
const NotFound = -1

const (
	// realFlag marks a REAL that equals an INTEGER.
	realFlag = 1 << 30
	// maxDirectInteger bounds the integers that are looked up by index rather than by hash. Most ids and counts are below it.
	maxDirectInteger = 1 << 22
)

// Key returns the part of symbol that is the same for all values that SQL considers equal.
// A Table assigns keys consecutively, so they can index a slice.
func Key(symbol int32) int32 { return symbol &^ realFlag }

// MixesStorageClasses reports whether columns contain, for some key, both the INTEGER and the REAL symbol.
func MixesStorageClasses(columns ...[]int32) bool {
	var isReal []bool // by key
	for _, column := range columns {
		for _, symbol := range column {
			if key := Key(symbol); key != symbol {
				isReal = append(isReal, make([]bool, max(0, int(key)+1-len(isReal)))...)
				isReal[key] = true
			}
		}
	}
	return slices.ContainsFunc(columns, func(column []int32) bool {
		return slices.ContainsFunc(column, func(symbol int32) bool { return int(symbol) < len(isReal) && isReal[symbol] })
	})
}

// Table assigns symbols to values. The zero Table is empty and ready to use.
type Table struct {
	// FirstKey is the first key that Intern assigns. Lower keys are reserved for Assign. Set it while the table is empty.
	FirstKey int32

	values []value.Value // by key - FirstKey
	// These four store key + 1, so that their zero value means NotFound.
	direct   []int32
	integers map[int64]int32
	reals    map[uint64]int32
	others   map[value.Value]int32
}

// Len returns the number of keys that Intern has assigned.
func (t *Table) Len() int { return len(t.values) }

// Find returns the key of v, or NotFound.
func (t *Table) Find(v value.Value) int32 {
	switch v = v.Key(); {
	case v.Kind() == value.RealKind:
		return t.reals[math.Float64bits(v.Real())] - 1
	case v.Kind() != value.IntKind:
		return t.others[v] - 1
	case uint64(v.Int()) < uint64(len(t.direct)):
		return t.direct[v.Int()] - 1
	}
	return t.integers[v.Int()] - 1
}

// Intern returns the symbol of v, and assigns a key if no equal value has one.
func (t *Table) Intern(v value.Value) int32 {
	canonical := v.Key()
	key := t.Find(canonical)
	if key == NotFound {
		key = t.FirstKey + int32(len(t.values))
		if len(t.values) == cap(t.values) {
			// append grows a long slice by a quarter, which would copy each value about five times.
			t.values = slices.Grow(t.values, len(t.values))
		}
		t.values = append(t.values, canonical)
		t.Assign(canonical, key)
	}
	if canonical.Kind() != v.Kind() {
		return key | realFlag
	}
	return key
}

// Value returns the value that Intern mapped to symbol, with its storage class.
func (t *Table) Value(symbol int32) value.Value {
	v := t.values[Key(symbol)-t.FirstKey]
	if symbol&realFlag != 0 {
		return value.Real(v.Real())
	}
	return v
}

// Assign makes Find and Intern return key for v. Value does not resolve keys below FirstKey.
func (t *Table) Assign(v value.Value, key int32) {
	switch v = v.Key(); {
	case v.Kind() == value.RealKind:
		setKey(&t.reals, math.Float64bits(v.Real()), key)
	case v.Kind() != value.IntKind:
		setKey(&t.others, v, key)
	case uint64(v.Int()) < maxDirectInteger:
		if index := int(v.Int()); index >= len(t.direct) {
			t.direct = append(t.direct, make([]int32, min(2*index+1, maxDirectInteger)-len(t.direct))...)
		}
		t.direct[v.Int()] = key + 1
	default:
		setKey(&t.integers, v.Int(), key)
	}
}

func setKey[K comparable](keys *map[K]int32, v K, key int32) {
	switch {
	case key == NotFound:
		delete(*keys, v)
	case *keys == nil:
		*keys = map[K]int32{v: key + 1}
	default:
		(*keys)[v] = key + 1
	}
}

// Truncate removes all but the first length keys that Intern assigned.
func (t *Table) Truncate(length int) {
	for _, v := range t.values[length:] {
		t.Assign(v, NotFound)
	}
	t.values = t.values[:length]
}

package adapter

import (
	"hash/maphash"
	"math"
	"slices"

	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/tolerance"
)

var rowidSeed = maphash.MakeSeed()

// rowidState is what the cursors of one table share to give a row the same rowid in every scan.
type rowidState struct {
	keyColumnCount int // see host.InexactRows
	isKeyUnique    bool
	// inexactValues lists, by the hash of a key that is not unique, the distinct values of the other columns seen so far.
	inexactValues map[uint64][][]value.Value
}

// Rowid identifies row by its content. SQLite compares rowids across scans to evaluate
// an OR or a RIGHT JOIN, where a position in the scan would drop or repeat rows.
func (c *Cursor) Rowid(row []value.Value) int64 {
	state := &c.table.rowids
	var hash maphash.Hash
	hash.SetSeed(rowidSeed)
	for _, v := range row[:state.keyColumnCount] {
		maphash.WriteComparable(&hash, v.Key())
	}
	for column := len(row); column < len(c.table.affinities); column++ {
		maphash.WriteComparable(&hash, c.getArgument(column))
	}
	if state.keyColumnCount < len(row) && !state.isKeyUnique {
		maphash.WriteComparable(&hash, state.intern(hash.Sum64(), row[state.keyColumnCount:]))
	}
	return int64(hash.Sum64() >> 1)
}

// intern returns the index of values among those seen with keyHash, up to rounding errors, and adds them if they are new.
func (s *rowidState) intern(keyHash uint64, values []value.Value) int {
	seen := s.inexactValues[keyHash]
	if i := slices.IndexFunc(seen, func(other []value.Value) bool { return slices.EqualFunc(other, values, isNearlyEqual) }); i >= 0 {
		return i
	}
	if s.inexactValues == nil {
		s.inexactValues = map[uint64][][]value.Value{}
	}
	s.inexactValues[keyHash] = append(seen, slices.Clone(values))
	return len(seen)
}

func isNearlyEqual(a, b value.Value) bool {
	return a == b || a.IsNumber() && b.IsNumber() &&
		math.Abs(a.Real()-b.Real()) <= tolerance.Rounding*max(1, min(math.Abs(a.Real()), math.Abs(b.Real())))
}

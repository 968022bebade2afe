package dataset

import (
	"slices"
	"strconv"
	"strings"

	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// keySpace numbers the values of one referenced key, so that its table and the referring tables can be read in any order.
type keySpace struct {
	affinities []check.Affinity
	// ignoresCase is set if the referenced table declares a collation.
	ignoresCase bool
	integerIDs  map[int64]int32
	textIDs     map[string]int32
	// rowIDs has the id of each row of the referenced table.
	rowIDs []int32
}

// internKey returns the id of the key in the given fields of row, or -1 if a part of it is NULL.
func (s *keySpace) internKey(row []value.Value, fields []int) int32 {
	var encoded []byte
	for i, field := range fields {
		part := applyAffinity(row[field], s.affinities[i])
		if part.IsNull() {
			return -1
		}
		if len(fields) == 1 && part.Kind() == value.IntKind {
			return internID(s.integerIDs, part.Int(), s.countIDs())
		}
		text := part.String()
		if s.ignoresCase {
			text = strings.ToLower(text)
		}
		encoded = strconv.AppendQuote(append(encoded, byte(part.Kind())), text)
	}
	return internID(s.textIDs, string(encoded), s.countIDs())
}

func (s *keySpace) countIDs() int { return len(s.integerIDs) + len(s.textIDs) }

func internID[K comparable](ids map[K]int32, key K, nextID int) int32 {
	id, exists := ids[key]
	if !exists {
		id = int32(nextID)
		ids[key] = id
	}
	return id
}

// applyAffinity converts a key as SQLite does before it compares the key with a column of that affinity.
func applyAffinity(key value.Value, affinity check.Affinity) value.Value {
	if affinity == check.TextAffinity && key.IsNumber() {
		return value.Text(key.Key().String())
	}
	if affinity == check.NumberAffinity && key.Kind() == value.TextKind {
		text := strings.TrimSpace(key.String())
		if integer, err := strconv.ParseInt(text, 10, 64); err == nil {
			return value.Int(integer)
		}
		if number, err := strconv.ParseFloat(text, 64); err == nil && strings.ContainsAny(text, "0123456789") {
			return value.Real(number).Key()
		}
	}
	return key.Key()
}

// resolveIDs replaces each id by the index of the first referenced row that has it, or by -1.
func (s *keySpace) resolveIDs(ids []int32) []int32 {
	rowsByID := slices.Repeat([]int32{-1}, s.countIDs())
	for row, id := range slices.Backward(s.rowIDs) {
		if id >= 0 {
			rowsByID[id] = int32(row)
		}
	}
	for i, id := range ids {
		if id >= 0 {
			ids[i] = rowsByID[id]
		}
	}
	return ids
}

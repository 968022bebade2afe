package adapter

import (
	"slices"

	"github.com/probrel/probrel/internal/sqlite/value"
)

// applyAffinities converts keys by the affinities of the columns in bound, which SQLite leaves to a virtual table.
// It returns the columns and keys to scan with, and canMatch is false if no row can match.
func (t *Table) applyAffinities(bound []int, keys []value.Value) (_ []int, _ []value.Value, canMatch bool) {
	var ambiguousColumns []int
	for i, column := range bound {
		switch key := keys[i]; {
		case column >= t.VisibleColumnCount:
		case key.IsNull():
			return nil, nil, false
		case t.affinities[column] == value.NumericAffinity:
			keys[i] = key.ToNumeric()
		case t.affinities[column] == value.TextAffinity && key.IsNumber():
			keys[i] = value.Text(key.String())
			ambiguousColumns = append(ambiguousColumns, column)
		}
	}
	if ambiguousColumns == nil {
		return bound, keys, true
	}
	// The key 7 may equal '7', '007' and '7.0', so scan without such keys if the table supports that.
	remainingColumns, ok := t.planWithout(bound, ambiguousColumns...)
	if !ok {
		return bound, keys, true
	}
	remainingKeys := make([]value.Value, len(remainingColumns))
	for i, column := range remainingColumns {
		remainingKeys[i] = keys[slices.Index(bound, column)]
	}
	return remainingColumns, remainingKeys, true
}

// planWithout returns the columns that the table binds when it is offered bound without excluded.
func (t *Table) planWithout(bound []int, excluded ...int) ([]int, bool) {
	plan, ok := t.table.Plan(slices.DeleteFunc(slices.Sorted(slices.Values(bound)), func(column int) bool {
		return slices.Contains(excluded, column)
	}))
	return plan.Bound, ok
}

// inList is the right operand of an IN constraint on a column without numeric affinity. The cursor iterates over
// it, because SQLite's own loop rechecks each row without the affinity of the operand, and so rejects '007' for 7.
type inList struct {
	keyIndex, column int
	values           []value.Value // distinct
	contains         map[value.Value]bool
	position         int
}

// newInList returns the list for values, which constrain the column bound[keyIndex].
func newInList(bound []int, keyIndex int, values []value.Value) inList {
	list := inList{keyIndex: keyIndex, column: bound[keyIndex], contains: make(map[value.Value]bool, len(values))}
	for _, v := range values {
		if !list.contains[v.Key()] {
			list.contains[v.Key()] = true
			list.values = append(list.values, v)
		}
	}
	return list
}

// matchesCurrent reports whether row belongs to the scan for the list's current value. A scan may return
// extra rows, so each row is assigned to one value of the list only.
func (l *inList) matchesCurrent(row []value.Value) bool {
	cell := row[l.column].Key()
	if !l.contains[cell] {
		cell = cell.ToNumeric()
	}
	return cell == l.values[l.position].Key()
}

// keyIterator yields the keys of each scan that one call of xFilter needs: the Cartesian product of its IN lists.
type keyIterator struct {
	bound []int
	keys  []value.Value
	lists []inList
}

// addList constrains the column bound[keyIndex] of t to values, which is not empty.
func (k *keyIterator) addList(t *Table, keyIndex int, values []value.Value) {
	column := k.bound[keyIndex]
	if i := slices.IndexFunc(values, value.Value.IsNumber); i >= 0 && t.affinities[column] == value.TextAffinity {
		if _, ok := t.planWithout(k.bound, column); ok {
			k.keys[keyIndex] = values[i] // applyAffinities drops this key, so one scan covers the whole list.
			return
		}
	}
	k.lists = append(k.lists, newInList(k.bound, keyIndex, values))
}

// currentKeys returns the keys of the current scan. The caller may modify them.
func (k *keyIterator) currentKeys() []value.Value {
	if len(k.lists) == 0 {
		return k.keys
	}
	keys := slices.Clone(k.keys)
	for _, list := range k.lists {
		keys[list.keyIndex] = list.values[list.position]
	}
	return keys
}

// advance moves to the next combination of list values, and returns false after the last.
func (k *keyIterator) advance() bool {
	for i := range k.lists {
		list := &k.lists[i]
		list.position = (list.position + 1) % len(list.values)
		if list.position > 0 {
			return true
		}
	}
	return false
}

func (k *keyIterator) matchesCurrent(row []value.Value) bool {
	for i := range k.lists {
		if !k.lists[i].matchesCurrent(row) {
			return false
		}
	}
	return true
}

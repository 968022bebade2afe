package catalog

import (
	"slices"

	"github.com/probrel/probrel/internal/sqlite/value"
)

// listEqualKeys returns the values of an untyped column that may equal the numeric key. If key comes from a
// numeric column, SQLite converts text before it compares, so that 7 equals '7' and '007'. SQLite rechecks each row.
func (s *storedProgram) listEqualKeys(key value.Value) []value.Value {
	if s.factTextsByNumber == nil {
		s.factTextsByNumber = s.indexNumericFactTexts()
	}
	return append([]value.Value{key, value.Text(key.String())}, slices.DeleteFunc(slices.Clone(s.factTextsByNumber[key.Key()]),
		func(text value.Value) bool { return text.String() == key.String() })...)
}

// indexNumericFactTexts maps each number to the distinct text arguments of facts that convert to it.
func (s *storedProgram) indexNumericFactTexts() map[value.Value][]value.Value {
	textsByNumber := map[value.Value][]value.Value{}
	for _, predicate := range s.Predicates {
		for _, fact := range predicate.Facts {
			for _, arg := range fact.Args {
				if arg.Kind() != value.TextKind {
					continue
				}
				if number := arg.ToNumeric(); number.IsNumber() && !slices.Contains(textsByNumber[number], arg) {
					textsByNumber[number] = append(textsByNumber[number], arg)
				}
			}
		}
	}
	return textsByNumber
}

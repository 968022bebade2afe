package prm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/compiler/syntax"
)

// slot is a foreign key of one column.
type slot struct {
	pos           syntax.Pos
	table, target *check.Table
	column, to    check.Column
}

func (s slot) name() string { return s.table.Name + "." + s.column.Name }

// addKey declares a foreign key, replacing any that the schema has for the column.
func (r *resolver) addKey(key keyStatement) {
	table, target := r.requireTable(key.from.table), r.requireTable(key.to.table)
	added := check.ForeignKey{Column: requireColumn(table, key.from.column).Name, Table: target.Name}
	if key.to.column.isPresent() {
		added.To = requireColumn(target, key.to.column).Name
	}
	table.ForeignKeys = append(slices.DeleteFunc(table.ForeignKeys, matchSourceColumn(added.Column)), added)
}

func matchSourceColumn(name string) func(check.ForeignKey) bool {
	return func(key check.ForeignKey) bool { return strings.EqualFold(key.Column, name) }
}

func matchTargetTable(name string) func(check.ForeignKey) bool {
	return func(key check.ForeignKey) bool { return strings.EqualFold(key.Table, name) }
}

func filterKeys(table *check.Table, match func(check.ForeignKey) bool) []check.ForeignKey {
	return slices.DeleteFunc(slices.Clone(table.ForeignKeys), func(key check.ForeignKey) bool { return !match(key) })
}

func formatKeys(keys []check.ForeignKey, format string) string {
	names := make([]string, len(keys))
	for i, key := range keys {
		names[i] = fmt.Sprintf(format, key.Column, key.Table)
	}
	slices.Sort(names)
	return strings.Join(names, ", ")
}

// findSlot finds a foreign key of table by its column name, or else by the name of its target table.
func (r *resolver) findSlot(table *check.Table, name token) slot {
	keys := filterKeys(table, matchSourceColumn(name.text))
	if len(keys) == 0 {
		keys = filterKeys(table, matchTargetTable(name.text))
	}
	if len(keys) > 1 {
		raiseError(name.pos, "the slot %s.%s is ambiguous: it may be %s; name the column, or declare its table with a REFERENCES statement",
			table.Name, name.text, formatKeys(keys, "%s (to %s)"))
	}
	if len(keys) == 0 {
		hint := fmt.Sprintf("declare it, as in %s.%s REFERENCES other_table;", table.Name, name.text)
		if len(table.ForeignKeys) > 0 {
			hint = "choose from " + formatKeys(table.ForeignKeys, "%s (to %s)") + ", or " + hint
		}
		raiseError(name.pos, "the slot %s.%s is no foreign key of one column; %s", table.Name, name.text, hint)
	}
	return r.newSlot(name, table, keys[0])
}

func (r *resolver) newSlot(source token, table *check.Table, key check.ForeignKey) slot {
	newToken := func(text string) token { return token{syntax.Word, source.pos, text} }
	s := slot{pos: source.pos, table: table, column: requireColumn(table, newToken(key.Column)), target: r.requireTable(newToken(key.Table))}
	if key.To == "" {
		key.To = r.getEntity(source.pos, s.target).ID
	}
	s.to = requireColumn(s.target, newToken(key.To))
	return s
}

// resolveStep resolves one step of a chain from the table from. An inverse slot may omit its key if only one key refers
// to from.
func (r *resolver) resolveStep(from *check.Table, written step) (s slot, inverse bool) {
	other := r.findTable(written.name.text)
	if written.key.isPresent() {
		s = r.findSlot(r.requireTable(written.name), written.key)
		if s.target != from {
			raiseError(written.key.pos, "the slot %s refers to %s, not to %s; name a key that leads back", s.name(), s.target.Name, from.Name)
		}
		return s, true
	}
	forward := slices.Concat(filterKeys(from, matchSourceColumn(written.name.text)), filterKeys(from, matchTargetTable(written.name.text)))
	if len(forward) > 0 || other == nil {
		return r.findSlot(from, written.name), false
	}
	keys := filterKeys(other, matchTargetTable(from.Name))
	switch len(keys) {
	case 0:
		raiseError(written.name.pos, "the slot %s leads nowhere, as no foreign key joins it with %s; declare one with a REFERENCES statement", other.Name, from.Name)
	case 1:
	default:
		raiseError(written.name.pos, "the slot %[1]s is ambiguous, as %[2]s all refer to %[3]s; name one, as in %[1]s(%[4]s)",
			other.Name, formatKeys(keys, "%[1]s"), from.Name, keys[len(keys)-1].Column)
	}
	return r.newSlot(written.name, other, keys[0]), true
}

// formatKeyLookup returns the subgoals that map the value of key to the id of its target row. Like SQLite, they first
// apply the affinity of the referenced column to the key.
func (r *resolver) formatKeyLookup(s slot, key, id string) string {
	converted := key
	if s.to.Affinity != s.column.Affinity && !s.to.IsWeaklyTyped {
		switch s.to.Affinity {
		case check.NumberAffinity:
			converted = fmt.Sprintf("iif(%s = 0, CAST(%s AS NUMERIC), %[2]s)", formatNonNumericTest(key), key)
		case check.TextAffinity:
			converted = "CAST(" + key + " AS TEXT)"
		case check.AnyAffinity:
		}
	}
	target := r.getEntity(s.pos, s.target)
	if s.to.Name == target.ID {
		return fmt.Sprintf(`%s != "" & %s = %s`, key, id, converted)
	}
	index := Predicate(s.target.Name + " by " + s.to.Name)
	r.useRows(index, target, s.to.Name)
	return fmt.Sprintf(`%[1]s != "" & %[1]sKey = %[2]s & %[3]s(%[4]s, %[1]sKey)`, key, converted, index, id)
}

// writeSlotPairs returns the predicate (Id, Target) of the slot s.
func (r *resolver) writeSlotPairs(s slot) Predicate {
	name, keys := Predicate(s.name()+" slot"), Predicate(s.name()+" keys")
	if r.markWritten(name) {
		r.useRows(keys, r.getEntity(s.pos, s.table), s.column.Name)
		r.write("%s(Id, Target) :- %s(Id, Value) & %s;", name, keys, r.formatKeyLookup(s, "Value", "Target"))
	}
	return name
}

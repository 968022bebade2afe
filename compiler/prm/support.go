package prm

import (
	"fmt"
	"strings"

	"github.com/probrel/probrel/internal/sqlite/value"
)

// link is a table in which each row joins two rows of entity tables.
type link struct {
	slots [2]slot
	ends  [2]*Entity
	// rows (Strength, From, To) has the distinct links, without self-links. bins is (Strength, Bin).
	rows, bins, invalidStrengths Predicate
}

func (r *resolver) resolveLink(written linkStatement, role Predicate) *link {
	table := r.requireTable(written.table)
	l := &link{rows: Predicate(table.Name) + " as " + role}
	if !r.markWritten(l.rows) {
		raiseError(written.table.pos, "%s has two %s statements; keep one", table.Name, string(role))
	}
	for i, name := range written.slots {
		l.slots[i] = r.findSlot(table, name)
		l.ends[i] = r.getEntity(name.pos, l.slots[i].target)
	}
	if l.slots[0].column == l.slots[1].column {
		raiseError(written.slots[1].pos, "the slot %s is both ends of the link; name two foreign keys", l.slots[0].name())
	}
	stored, columns := l.rows+" stored", []string{l.slots[0].column.Name, l.slots[1].column.Name}
	body := formatAtom(stored, "A", "B") + " & Strength = 1"
	if written.strength.isPresent() {
		columns = append(columns, requireColumn(table, written.strength).Name)
		nonEmpty := formatAtom(stored, "A", "B", "Value") + ` & Value != ""`
		body, l.invalidStrengths = nonEmpty+" & Strength = CAST(Value AS REAL)", l.rows+" invalid strengths"
		r.write("%s(Value) :- %s & iif(%s > 0, -1, CAST(Value AS REAL)) < 0;", l.invalidStrengths, nonEmpty, formatNonNumericTest("Value"))
	}
	r.useTable(stored, table.Name, columns...)
	body += " & " + r.formatKeyLookup(l.slots[0], "A", "From") + " & " + r.formatKeyLookup(l.slots[1], "B", "To")
	// In a single rule, SQLite may convert the keys once for every pair of rows of the two ends.
	keys := l.rows + " keys"
	r.write("%s EXACT(Strength, From, To) :- %s%s;", keys, body, l.formatDistinctTest())
	r.write("%s EXACT(Strength, From, To) :- %s(Strength, From, To) & %s(From) & %s(To);", l.rows, keys, l.ends[0].Rows, l.ends[1].Rows)
	return l
}

// formatDistinctTest returns the subgoal From != To if both ends are in the same table, and otherwise "".
func (l *link) formatDistinctTest() string {
	if l.ends[0] == l.ends[1] {
		return " & From != To"
	}
	return ""
}

func (r *resolver) addSupport(written linkStatement) {
	l := r.resolveLink(written, "support")
	l.bins = r.writeQuantileRules(l.rows, LinkBins, "From", "To")
	r.supports[l.slots[0].table] = l
}

// findSupport returns the support that a parent such as cites.topic uses, or nil.
func (r *resolver) findSupport(written writtenParent) *link {
	first := written.steps[0]
	if written.aggregate != "" || first.key.isPresent() || len(written.steps) == 1 {
		return nil
	}
	return r.supports[r.findTable(first.name.text)]
}

func (r *resolver) addNeighbours(child *Attribute, l *link, written writtenParent) {
	name := l.slots[0].table.Name
	switch {
	case len(written.steps) > 2 || written.steps[1].key.isPresent():
		raiseError(written.pos, "the support %[1]s leads straight to a neighbour's column; write %[1]s.column", name)
	case child.Support != nil || child.By != nil:
		raiseError(written.pos, "%s cannot depend on the support %s: a column takes one such parent, and a reference none; drop it", child.Name, name)
	case child.Entity != l.ends[0] && child.Entity != l.ends[1]:
		raiseError(written.pos, "the support %s joins %s with %s, not with %s; drop this parent", name, l.ends[0].Name, l.ends[1].Name, child.Entity.Name)
	}
	s := &Support{link: l, Table: name, InvalidStrengths: l.invalidStrengths, Fractions: Predicate(child.Name + " fractions"),
		LinkCounts: Predicate(child.Name + " link counts"), CPD: r.newCPD(written.pos, string(child.Posterior)+"_"+name)}
	for network := range s.Via {
		// Between two different tables, the neighbour is in the same slot in both networks.
		neighbourSide := network
		if l.ends[1-neighbourSide] != child.Entity {
			neighbourSide = 1 - neighbourSide
		}
		s.Via[network], s.Neighbour = l.slots[neighbourSide].column.Name, r.getAttribute(l.ends[neighbourSide].table, written.steps[1].name)
	}
	if s.Neighbour.By != nil {
		raiseError(written.pos, "%s is an uncertain reference; name a plain column", s.Neighbour.Name)
	}
	child.Support = s
}

func (r *resolver) writeSupport(a *Attribute, source family) {
	s, conditions := a.Support, []string{"Via", "Neighbour", "Bin"}
	neighbours, kinds := a.Cells+" neighbours", a.Cells+" links"
	for neighbourSide, ends := range []string{"Other, Id", "Id, Other"} {
		if s.Via[neighbourSide] != s.link.slots[neighbourSide].column.Name {
			continue
		}
		via := formatConstant(value.Text(s.Via[neighbourSide]))
		r.write("%s(Id, %s, Neighbour, Bin, Strength) :- %s(Strength, %s) & %s(Other, Neighbour) & %s(Strength, Bin);",
			neighbours, via, s.link.rows, ends, s.Neighbour.Cells, s.link.bins)
		for bin := range LinkBins {
			r.write("%s(%s, %d);", kinds, via, bin)
		}
	}
	args := "Id, " + strings.Join(conditions, ", ")
	r.write("Strength::%s SUM(%s) | (Id, Via) :- %s(%[2]s, Strength);", s.Fractions, args, neighbours)
	r.write("%s SUM(%s) :- %s(%[2]s, _);", s.LinkCounts, args, neighbours)
	s.CPD.Columns, s.CPD.Parents, s.CPD.Support = []string{"via", "neighbour", "bin"}, a.CPD.Parents, s
	r.writeCountRules(s.CPD, family{
		conditions: conditions,
		observed:   fmt.Sprintf("%s & %s(%s, _)", source.observed, neighbours, args),
		values:     fmt.Sprintf("%s & %s(Via, Bin) & %s(Neighbour)", source.values, kinds, s.Neighbour.values),
	})
}

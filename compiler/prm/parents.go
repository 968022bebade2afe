package prm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/probrel/probrel/compiler/check"
)

func (r *resolver) addParents(child *Attribute, parents []writtenParent) {
	for _, written := range parents {
		if link := r.findSupport(written); link != nil {
			r.addNeighbours(child, link, written)
		} else {
			child.CPD.addParent(r.resolveParent(child.Entity, written))
		}
		if len(written.steps) == 1 && !written.steps[0].key.isPresent() && strings.EqualFold(written.steps[0].name.text, child.Column) {
			raiseError(written.pos, "%s cannot be its own parent; drop it, or reach another row's through a slot", child.Name)
		}
	}
}

// chainBuilder collects the segments of a parent.
type chainBuilder struct {
	table    *check.Table
	segments []Segment
	steps    []SlotStep // of the current segment
	// firstToMany is the first step that may reach several rows.
	firstToMany *step
}

func (r *resolver) resolveParent(from *Entity, written writtenParent) *Parent {
	name := fmt.Sprintf("%s: %s #%d", from.Name, written.text, len(r.externals))
	parent := &Parent{
		Pos: written.pos, Text: written.text, From: from, Aggregate: written.aggregate, Comparison: written.comparison, Boundaries: written.boundaries,
		Observed: Predicate(name), States: Predicate(name + " states"), names: listColumnNames(written), end: written.end,
	}
	r.declareExternal(parent.Observed, true, "Id", "Value")
	r.declareExternal(parent.States, true, "Value")

	c, slots, last := &chainBuilder{table: from.table}, written.steps[:len(written.steps)-1], written.steps[len(written.steps)-1]
	for _, s := range slots {
		r.extendChain(c, parent, s)
	}
	if r.endsInRows(c.table, written, last) {
		r.extendChain(c, parent, last)
		slots = written.steps
	} else if written.aggregate == Count && written.comparison.Operator == "" {
		requireColumn(c.table, last.name) // Every cell has a value, observed or not, so this counts rows.
	} else {
		parent.Target = r.getAttribute(c.table, last.name)
	}
	if parent.Target != nil && parent.Target.By != nil {
		raiseError(last.name.pos, "%s is an uncertain reference; follow it to a column, as in %s.%s", parent.Target.Name, last.name.text, parent.Target.By.Column)
	}
	r.endSegment(c, parent, nil)
	parent.Segments, parent.slots = c.segments, formatSteps(slots)
	if c.firstToMany != nil && written.aggregate == "" {
		raiseError(c.firstToMany.name.pos, "the slot %s reaches many rows; wrap the parent in an aggregate, as in mode(%s), or choose from %s",
			formatSteps([]step{*c.firstToMany}), written.text, aggregateNames)
	}
	if len(c.segments) > 1 && written.aggregate != "" {
		raiseError(written.pos, "the slot %s is an uncertain reference, which an aggregate cannot follow; drop one of the two", c.segments[0].Key.Name)
	}
	return parent
}

// endsInRows reports whether last names rows, as in count(registration(student_id)), and not a column.
func (r *resolver) endsInRows(table *check.Table, written writtenParent, last step) bool {
	_, isColumn := findColumn(table, last.name.text)
	countsRows := (written.aggregate == Count || written.aggregate == Any) && written.comparison.Operator == ""
	isKey := len(filterKeys(table, matchSourceColumn(last.name.text))) > 0
	if !last.key.isPresent() && (isColumn && !(countsRows && isKey) || !isColumn && r.findTable(last.name.text) == nil) {
		return false
	}
	if !countsRows {
		raiseError(last.name.pos, "the slot %[1]s gives rows, not values; name one of their columns after it, or write count(%[1]s)", formatSteps(written.steps))
	}
	return true
}

func (r *resolver) extendChain(c *chainBuilder, parent *Parent, written step) {
	s, inverse := r.resolveStep(c.table, written)
	key := r.attributes[s.name()]
	switch uncertain := key != nil && key.By != nil; {
	case uncertain && inverse:
		raiseError(written.name.pos, "the slot %s is an uncertain reference, which cannot be followed backwards; drop this parent, or the reference", s.name())
	case uncertain:
		r.endSegment(c, parent, key)
		c.table = s.target
	case inverse:
		c.table, c.steps = s.table, append(c.steps, r.newSlotStep(s, true))
		if c.firstToMany == nil && !isUnique(s.table, s.column.Name) {
			c.firstToMany = &written
		}
	default:
		c.table, c.steps = s.target, append(c.steps, r.newSlotStep(s, false))
	}
}

func (r *resolver) endSegment(c *chainBuilder, parent *Parent, key *Attribute) {
	c.segments, c.steps = append(c.segments, Segment{c.steps, r.getEntity(parent.Pos, c.table), key}), nil
}

func (r *resolver) newSlotStep(s slot, inverse bool) SlotStep {
	from, to := r.getEntity(s.pos, s.table), r.getEntity(s.pos, s.target)
	if inverse {
		from, to = to, from
	}
	return SlotStep{r.writeSlotPairs(s), inverse, from, to}
}

// operatorNames are the words for comparisons in a column name. Equality has none.
var operatorNames = map[string]string{"!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}

// listColumnNames returns the short and the long column name of a parent, such as mode_grade and
// mode_registration_student_id_grade.
func listColumnNames(written writtenParent) []string {
	var all []string
	for _, s := range written.steps {
		all = append(all, s.name.text, s.key.text)
	}
	join := func(parts ...string) string {
		parts = slices.Concat([]string{string(written.aggregate)}, parts, []string{operatorNames[written.comparison.Operator], written.comparison.Operand.String()})
		return strings.ToLower(strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "_"))
	}
	return []string{join(all[len(all)-2]), join(all...)}
}

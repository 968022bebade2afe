package prm

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/compiler/prm/chains"
	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// The search for parents considers up to maxSearchChains slot chains of at most maxSearchSteps slots.
const maxSearchSteps, maxSearchChains = 3, 200

// Search is a * in a list of parents.
type Search struct {
	Sources []Source
	wildcard
}

// Source is a column or a set of rows from which a search can derive parents.
type Source struct {
	// Path is the slot chain and the column in the syntax of a model.
	Path    string
	Segment Segment
	// Target is nil for the rows themselves. It has no CPD unless the model already contains it.
	Target *Attribute
	// ReachesMany is true if a parent needs an aggregate.
	ReachesMany bool
}

// NewParent returns the parent of a row of from that applies aggregate, which may be "", to s. Its Text can be parsed.
func (s Source) NewParent(from *Entity, aggregate Aggregate, comparison Comparison) *Parent {
	text := s.Path
	switch {
	case comparison.Operator == "":
	case comparison.Operand.IsNumber():
		text += " " + comparison.Operator + " " + formatConstant(comparison.Operand)
	default:
		text += " " + comparison.Operator + " " + "'" + strings.ReplaceAll(comparison.Operand.String(), "'", "''") + "'"
	}
	if aggregate != "" {
		text = string(aggregate) + "(" + text + ")"
	}
	return &Parent{Text: text, From: from, Segments: []Segment{s.Segment}, Target: s.Target, Aggregate: aggregate, Comparison: comparison}
}

// IsWritable reports whether a model's text can contain operand.
func IsWritable(operand value.Value) bool {
	if operand.IsNumber() {
		return !math.IsInf(operand.Real(), 0)
	}
	return operand.Kind() == value.TextKind && utf8.ValidString(operand.String()) && !strings.ContainsFunc(operand.String(), unicode.IsControl)
}

// listSlots returns the foreign keys that a search can follow, sorted by table. It omits those that the model predicts,
// since they are NULL in the rows to predict, and would leak the value in all others.
func (r *resolver) listSlots(pos syntax.Pos) (listed []*chains.Slot, resolved map[*chains.Slot]slot) {
	names, err := r.tables.Names()
	if err != nil {
		panic(failure{err})
	}
	resolved = map[*chains.Slot]slot{}
	for _, name := range slices.Sorted(slices.Values(names)) {
		// An unreadable table, such as a broken view, has no foreign keys to follow.
		table, _ := r.tables.Table(name)
		if table == nil || strings.HasPrefix(strings.ToLower(name), "probrel_") {
			continue
		}
		for _, key := range table.ForeignKeys {
			if !r.isResolvable(table, key) {
				continue
			}
			s := r.newSlot(token{syntax.Word, pos, key.Column}, table, key)
			if a := r.attributes[s.name()]; a == nil || !a.HasStatement {
				added := &chains.Slot{Table: table.Name, Target: s.target.Name, Columns: []string{s.column.Name}, TargetColumns: []string{s.to.Name}}
				listed, resolved[added] = append(listed, added), s
			}
		}
	}
	return listed, resolved
}

// isResolvable reports whether key is the only foreign key on its column, and refers to an existing column.
func (r *resolver) isResolvable(table *check.Table, key check.ForeignKey) bool {
	target, _ := r.tables.Table(key.Table)
	if target == nil || len(getRowKey(table)) == 0 || len(filterKeys(table, matchSourceColumn(key.Column))) > 1 {
		return false
	}
	_, hasColumn := findColumn(target, key.To)
	return hasColumn && len(getRowKey(target)) > 0 || key.To == "" && len(getRowKey(target)) == 1
}

// addSearchSources lists what each * can read. It runs after the last attribute of the model is declared.
func (r *resolver) addSearchSources() {
	first := slices.IndexFunc(r.Attributes, func(a *Attribute) bool { return a.Search != nil })
	if first < 0 {
		return
	}
	listed, resolved := r.listSlots(r.Attributes[first].pos)
	for _, a := range r.Attributes {
		if a.Search == nil {
			continue
		}
		for _, chain := range chains.Enumerate(listed, a.Entity.Name, maxSearchSteps, maxSearchChains) {
			segment := Segment{To: a.Entity}
			for _, s := range chain {
				step := r.newSlotStep(resolved[s.Slot], s.Inverse)
				segment.Steps, segment.To = append(segment.Steps, step), step.To
			}
			if chain.ReachesMany() {
				a.Search.Sources = append(a.Search.Sources, Source{chain.Format(""), segment, nil, true})
			}
			for _, column := range listTableColumns(segment.To.table) {
				if target := r.getCandidate(segment.To, column, a.pos); target != nil && target != a {
					a.Search.Sources = append(a.Search.Sources, Source{chain.Format(column), segment, target, chain.ReachesMany()})
				}
			}
		}
	}
}

// getCandidate returns the attribute for a column of e, or nil if the column identifies rows or is an uncertain reference.
func (r *resolver) getCandidate(e *Entity, column string, pos syntax.Pos) *Attribute {
	name := e.Name + "." + column
	if r.attributes[name] == nil {
		if column == e.ID || isUnique(e.table, column) {
			return nil
		}
		r.attributes[name] = newAttribute(e, column, pos)
		r.writeCells(r.attributes[name])
	}
	if r.attributes[name].By != nil {
		return nil
	}
	return r.attributes[name]
}

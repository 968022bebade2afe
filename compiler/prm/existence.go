package prm

import (
	"slices"
	"strings"
	"unicode"

	"github.com/probrel/probrel/compiler/syntax"
)

func (r *resolver) addExistence(written linkStatement) {
	l, pos := r.resolveLink(written, "exists"), written.table.pos
	name := l.slots[0].table.Name
	e := &Existence{Name: name, Links: l.rows + " pairs", Probabilities: l.rows + " probabilities", CPD: r.newCPD(pos, name+"_exists"), link: l}
	for i, end := range l.ends {
		e.Sides[i] = &Side{Entity: end, Beliefs: Predicate(l.slots[i].name() + " beliefs")}
	}
	for _, parent := range written.parents {
		r.addSideParent(e, parent)
	}
	for _, parent := range slices.Concat(e.Sides[0].Parents, e.Sides[1].Parents) {
		e.CPD.addParent(parent)
	}
	r.write("%s(From, To) :- %s(_, From, To);", e.Links, l.rows)
	r.writePairCountRules(e)
	r.writeLinkPredictionRules(e, r.declareView(pos, name+"_exists"))
	r.Existences = append(r.Existences, e)
}

func (r *resolver) addSideParent(e *Existence, written writtenParent) {
	first, slots := written.steps[0], e.link.slots
	side := slices.IndexFunc(slots[:], func(s slot) bool { return strings.EqualFold(s.column.Name, first.name.text) })
	if side < 0 || first.key.isPresent() || len(written.steps) == 1 {
		raiseError(written.pos, "a pair that is not linked has only its two ends; start this parent with the slot %s or %s, and go on to a column",
			slots[0].column.Name, slots[1].column.Name)
	}
	names := listColumnNames(written)
	written.steps = written.steps[1:]
	parent := r.resolveParent(e.Sides[side].Entity, written)
	parent.names, parent.slots = names, strings.TrimSuffix(slots[side].column.Name+"."+parent.slots, ".")
	e.Sides[side].Parents = append(e.Sides[side].Parents, parent)
}

// writePairCountRules counts the unlinked pairs in closed form: the product of two groups' sizes, minus their links.
func (r *resolver) writePairCountRules(e *Existence) {
	variables := [2][]string{numberVariables("P", len(e.Sides[0].Parents)), numberVariables("Q", len(e.Sides[1].Parents))}
	var observed, sizes [2]string
	for i, side := range e.Sides {
		id := []string{"From", "To"}[i]
		observed[i] = appendObservedGoals(formatAtom(side.Entity.Rows, id), id, side.Parents, variables[i])
		sizes[i] = formatAtom(side.Beliefs+" sizes", variables[i]...)
		r.write("%s SUM%s :- %s;", side.Beliefs+" sizes", formatTuple(variables[i]...), observed[i])
	}
	conditions, counts, linked, bits := slices.Concat(variables[:]...), e.CPD.getCountPredicate(), e.Links+" linked", e.Links+" values"
	r.write("%s SUM%s :- %s(From, To) & %s & %s;", linked, formatTuple(conditions...), e.Links, observed[0], observed[1])
	r.write("%s SUM%s :- %s & Value = 1;", counts, formatArgsWithValue(conditions), formatAtom(linked, conditions...))
	r.write("W::%s SUM%s :- N::%s & M::%s & W = N * M & Value = 0;", counts, formatArgsWithValue(conditions), sizes[0], sizes[1])
	const subtractRule = "W::%s SUM%s :- %s & W = -1 & Value = 0;"
	r.write(subtractRule, counts, formatArgsWithValue(conditions), formatAtom(linked, conditions...))
	if e.link.formatDistinctTest() != "" {
		r.write(subtractRule, counts, formatArgsWithValue(conditions), appendObservedGoals(observed[0], "From", e.Sides[1].Parents, variables[1]))
	}
	r.write("%[1]s(0); %[1]s(1);", bits)
	r.writeNormalizationRules(e.CPD, conditions, formatAtom(bits, "Value"))
}

// writeLinkPredictionRules averages the CPD over the posteriors of both ends, which is exact unless both are
// unobserved.
func (r *resolver) writeLinkPredictionRules(e *Existence, view Predicate) {
	r.declareExternal(e.Sides[0].Beliefs, false, "From", "Group", "Uncertainty")
	r.declareExternal(e.Sides[1].Beliefs, false, "To", "OtherGroup", "OtherUncertainty")
	r.declareExternal(e.Probabilities, false, "Group", "OtherGroup")
	// The view's columns take their names from its first rule.
	ends := []string{getVariableName(e.link.slots[0].column.Name, "From"), getVariableName(e.link.slots[1].column.Name, "To")}
	r.write("%s SUM(%s, %s, Approximate) :- %s(%[2]s, %[3]s) & Approximate = 0;", view, ends[0], ends[1], e.Links)
	r.write("%s SUM(From, To, Approximate) :- %s(From, Group, Uncertainty) & %s(Group, OtherGroup) & %s(To, OtherGroup, OtherUncertainty)"+
		" & !%s(From, To)%s & Approximate = iif(Uncertainty + OtherUncertainty < 2, 0, 1);",
		view, e.Sides[0].Beliefs, e.Probabilities, e.Sides[1].Beliefs, e.Links, e.link.formatDistinctTest())
}

// getVariableName returns the variable that a view exposes as column, or fallback if there is none.
func getVariableName(column, fallback string) string {
	letters := []rune(strings.ToLower(column))
	if len(letters) == 0 || !unicode.IsLower(letters[0]) || syntax.ScanWord(column) < len(column) || string(letters) == "approximate" {
		return fallback
	}
	return strings.ToUpper(string(letters[:1])) + string(letters[1:])
}

package prm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/probrel/probrel/compiler/pdl"
	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/sqlite/value"
)

func (r *resolver) write(format string, args ...any) { fmt.Fprintf(&r.rules, format+"\n", args...) }

// markWritten records that the predicate name is written, and reports whether it is new.
func (r *resolver) markWritten(name Predicate) bool {
	isNew := !r.written[name]
	r.written[name] = true
	return isNew
}

func (r *resolver) useTable(name Predicate, table string, columns ...string) {
	r.addUse(syntax.Use{Predicate: string(name), Table: table, Columns: columns})
}

// useRows declares name with each row's id, followed by columns. A composite key is serialized as one text.
func (r *resolver) useRows(name Predicate, e *Entity, columns ...string) {
	key, parts := getRowKey(e.table), name+" parts"
	if len(key) == 1 {
		r.useTable(name, e.Name, slices.Concat(key, columns)...)
	} else if r.markWritten(name) {
		keys, cells := numberVariables("Key", len(key)), numberVariables("Cell", len(columns))
		r.useTable(parts, e.Name, slices.Concat(key, columns)...)
		r.write("%s :- %s & Id = quote(%s);", formatAtom(name, append([]string{"Id"}, cells...)...), formatAtom(parts, slices.Concat(keys, cells)...),
			strings.Join(keys, `) || "," || quote(`))
	}
}

func (r *resolver) addUse(use syntax.Use) {
	if r.markWritten(Predicate(use.Predicate)) {
		r.rules.WriteString(pdl.Print(&syntax.Program{Uses: []syntax.Use{use}}))
	}
}

func (r *resolver) declareExternal(name Predicate, certain bool, columns ...string) {
	r.write("# The unrolled network supplies %s.", formatAtom(name, columns...))
	r.externals = append(r.externals, syntax.External{Predicate: string(name), Columns: columns, Certain: certain})
}

func formatAtom(name Predicate, args ...string) string { return name.String() + formatTuple(args...) }

func formatTuple(args ...string) string { return "(" + strings.Join(args, ", ") + ")" }

func formatConstant(v value.Value) string { return pdl.PrintExpr(syntax.Const{Value: v}) }

func (r *resolver) writeAttribute(a *Attribute) {
	r.write("")
	r.declareExternal(a.Posterior, false, "Id", "Value", "Approximate")
	observed := family{values: formatAtom(a.values, "Value"), observed: formatAtom(a.Cells, "Id", "Value")}
	if a.By != nil {
		a.Cells = r.writeSlotPairs(r.findSlot(a.Entity.table, token{syntax.Word, a.pos, a.Column}))
		observed = family{values: formatAtom(a.By.values, "Value"), observed: formatAtom(a.Cells, "Id", "Target") + " & " + formatAtom(a.By.Cells, "Target", "Value")}
	} else {
		r.writeCells(a)
		r.write("%s SUBSUMED(Value) :- %s(_, Value);", a.values, a.Cells)
	}
	for _, cpd := range a.CPDs() {
		cpd.Child = cmp.Or(a.By, a)
	}
	if a.Out != nil {
		r.writeCountRules(a.Out, observed)
	}
	if a.Support != nil {
		r.writeSupport(a, observed)
		if len(a.CPD.Parents) == 0 {
			observed.values = "" // A row with no neighbour gets the unsmoothed frequencies, as in prm-ru.
		}
	}
	r.writeCountRules(a.CPD, observed)
}

// formatNonNumericTest returns an expression that is 0 if variable is a number or numeric text. CAST alone would
// convert a dash to 0, and a date to its year.
func formatNonNumericTest(variable string) string {
	return strings.ReplaceAll(`iif(typeof(V) = "text", glob("*[^0-9.eE +-]*", V) + glob("*[0-9.][ +-]*", trim(V)) + glob("*[.eE]*[.]*", V)`+
		` + glob("[eE]*", trim(V)) + 1 - glob("*[0-9]", trim(V)), iif(typeof(V) = "blob", 1, 0))`, "V", variable)
}

// writeCells treats empty text as unobserved, since a NULL read back from CSV is empty text. Non-numeric text in a
// binned column is passed through, so that package unroll can reject it.
func (r *resolver) writeCells(a *Attribute) {
	stored, numbers := a.Cells+" stored", a.Numbers
	r.useRows(stored, a.Entity, a.Column)
	observed := formatAtom(stored, "Id", "Value") + ` & Value != ""`
	if !a.Binned {
		r.write("%s(Id, Value) :- %s;", a.Cells, observed)
		return
	}
	r.write("%s(Id, Value) :- %s & %s > 0;", a.Cells, observed, formatNonNumericTest("Value"))
	r.write("%s(X, Id) :- %s & %s = 0 & X = CAST(Value AS NUMERIC);", numbers, observed, formatNonNumericTest("Value"))
	if a.bins.boundaries == nil {
		r.write("%s(Id, Bin) :- %s(X, Id) & %s(X, Bin);", a.Cells, numbers, r.writeQuantileRules(numbers, a.bins.count, "Id"))
		return
	}
	sum := make([]string, len(a.bins.boundaries))
	for i, boundary := range a.bins.boundaries {
		sum[i] = "iif(X < " + formatConstant(boundary) + ", 0, 1)"
	}
	r.write("%s(Id, Bin) :- %s(X, Id) & Bin = %s;", a.Cells, numbers, strings.Join(sum, " + "))
}

// writeQuantileRules returns the predicate (X, Bin) for rows (X, key...). With equal weights, RANK sorts by the
// arguments.
func (r *resolver) writeQuantileRules(rows Predicate, bins int, key ...string) Predicate {
	args := formatTuple(append([]string{"X"}, key...)...)
	all, rank, notBelow, bin := rows+" total", rows+" rank", rows+" not below", rows+" bin"
	r.write("%s SUM :- %s%s;", all, rows, args)
	r.write("%s%s | RANK() :- %s%[2]s;", rank, args, rows)
	r.write("W::%s SUBSUMED(X) :- N::%s%s & All::%s & W = All - N + 1;", notBelow, rank, args, all)
	r.write("%s(X, Bin) :- N::%s(X) & All::%s & Bin = CAST(%d * (All - N) / All AS INTEGER);", bin, notBelow, all, bins)
	return bin
}

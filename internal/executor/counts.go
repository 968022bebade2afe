package executor

import (
	"slices"

	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/internal/index"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/symbol"
	"github.com/probrel/probrel/internal/tensor"
)

// TermCounts is a table (term, doc, n) over the index, whose packed rows the kernels read directly.
type TermCounts struct {
	Table *check.Table
	Stem  bool
}

func (s *Session) isCountsScan(node *plan.Node) bool {
	scan, ok := node.Op.(plan.Scan)
	return ok && scan.Table == s.Counts.Table && scan.Prob == "" && (scan.Count == "" || scan.Count == "n")
}

// openCounts reserves the symbols of the index's terms. It must precede the interning of any other constant.
func (e *Evaluation) openCounts() (err error) {
	if e.Counts.Table == nil || e.DisableRewrite || e.symbols.reader != nil {
		return nil
	}
	e.symbols.reader, err = index.Open(e.Conn, e.Schema, e.Counts.Stem)
	if err == nil {
		e.symbols.FirstKey = int32(e.symbols.reader.Size())
	}
	return err
}

func findColumnKeys(counts *plan.Node, keys []plan.Keys, column string) ([]value.Value, bool) {
	columns := counts.Op.(plan.Scan).Columns
	position := slices.IndexFunc(keys, func(k plan.Keys) bool { return columns[k.Column].Name == column })
	if position < 0 {
		return nil, false
	}
	return keys[position].Values, true
}

func hasDocumentKeys(counts *plan.Node, keys []plan.Keys) bool {
	_, found := findColumnKeys(counts, keys, "doc")
	return found
}

// readCounts returns the rows of the counts scan node, or only those of the documents or terms in keys.
func (e *Evaluation) readCounts(node *plan.Node, keys []plan.Keys) (counts *tensor.Bag, err error) {
	if values, ok := findColumnKeys(node, keys, "doc"); ok {
		var docs []int64
		for _, doc := range values {
			if doc.Key().Kind() == value.IntKind {
				docs = append(docs, doc.Int())
			}
		}
		slices.Sort(docs)
		counts, err = e.readCountsByDocument(slices.Compact(docs))
	} else if values, ok := findColumnKeys(node, keys, "term"); ok {
		counts, err = e.readCountsByTerm(values)
	} else {
		var docs []int64
		docs, err = e.symbols.reader.Docs()
		if err == nil {
			counts, err = e.readCountsByDocument(docs)
		}
	}
	if err != nil {
		return nil, err
	}
	return e.projectCounts(node.Op.(plan.Scan), counts), nil
}

// selectsDocuments reports whether join selects the counts of the documents in a set, or of those not in it.
func (e *Evaluation) selectsDocuments(join plan.Join, inputs []*plan.Node) bool {
	if len(inputs) != 2 || !e.isCountsScan(inputs[0]) || e.findResult(inputs[0]) != nil || e.isParameterized(inputs[0]) || !inputs[1].Certain || !inputs[1].Unique {
		return false
	}
	counts, set := join.Goals[0], plan.ListVariables(join.Goals[1].Args...)
	if counts.Negated || !plan.AreDistinctVariables(counts.Args) || len(set) != 1 {
		return false
	}
	column := plan.FindPosition(counts.Args, set[0])
	return column >= 0 && inputs[0].Op.(plan.Scan).Columns[column].Name == "doc"
}

// readSelectedCounts evaluates a join that satisfies selectsDocuments. It unpacks only the selected documents.
func (e *Evaluation) readSelectedCounts(join plan.Join, inputs []*plan.Node) (factor, error) {
	bag, err := e.evaluateBag(inputs[1])
	if err != nil {
		return factor{}, err
	}
	docs, err := e.symbols.reader.Docs()
	if err != nil {
		return factor{}, err
	}
	set := e.matchGoal(join.Goals[1], inputs[1], bag)
	isMember := make(map[int32]bool, set.Len)
	for _, coordinate := range set.Axes[0] {
		isMember[symbol.Key(coordinate)] = true
	}
	docs = slices.DeleteFunc(docs, func(doc int64) bool { return isMember[e.symbols.find(value.Int(doc))] == join.Goals[1].Negated })
	counts, err := e.readCountsByDocument(docs)
	if err != nil {
		return factor{}, err
	}
	variables := plan.ListVariables(join.Goals[0].Args...)
	return factor{e.projectCounts(inputs[0].Op.(plan.Scan), counts), variables, variables}, nil
}

func (e *Evaluation) readCountsByDocument(docs []int64) (*tensor.Bag, error) {
	rows, err := e.symbols.reader.ReadRows(index.Body, docs)
	if err != nil {
		return nil, err
	}
	doc, n := make([]int32, len(rows.Term)), make([]float64, len(rows.Term))
	for i, id := range docs {
		coordinate := e.symbols.intern(value.Int(id))
		for entry := rows.Start[i]; entry < rows.Start[i+1]; entry++ {
			doc[entry], n[entry] = coordinate, float64(rows.N[entry])
		}
	}
	return &tensor.Bag{Len: len(n), Axes: [][]int32{rows.Term, doc}, Multiplicities: n, Distinct: true}, nil
}

func (e *Evaluation) readCountsByTerm(terms []value.Value) (*tensor.Bag, error) {
	var term, doc []int32
	var n []float64
	for _, text := range terms {
		if text.Kind() != value.TextKind {
			continue
		}
		id, postings, err := e.symbols.reader.ReadPostings(text.String())
		if err != nil {
			return nil, err
		}
		if len(postings) > 0 {
			e.symbols.Assign(text, id)
		}
		term, doc, n = slices.Grow(term, len(postings)), slices.Grow(doc, len(postings)), slices.Grow(n, len(postings))
		for _, posting := range postings {
			term, doc, n = append(term, id), append(doc, e.symbols.intern(value.Int(posting.Doc))), append(n, float64(posting.N))
		}
	}
	return &tensor.Bag{Len: len(n), Axes: [][]int32{term, doc}, Multiplicities: n, Distinct: true}, nil
}

// projectCounts returns counts with the columns of scan.
func (e *Evaluation) projectCounts(scan plan.Scan, counts *tensor.Bag) *tensor.Bag {
	axes := make([]int, len(scan.Columns))
	for i, column := range scan.Columns {
		axes[i] = slices.Index([]string{"term", "doc", "n"}, column.Name)
	}
	if slices.Contains(axes, 2) {
		counts = counts.Extend(e.symbols.internReals(counts.Len, counts.MultiplicityAt))
	}
	scanned := &tensor.Bag{Len: counts.Len, Axes: plan.Gather(counts.Axes, axes), Distinct: plan.IsSubset([]int{0, 1}, axes)}
	if scan.Count != "" {
		scanned.Multiplicities = counts.Multiplicities
	}
	return scanned
}

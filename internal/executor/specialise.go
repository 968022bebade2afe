package executor

import (
	"slices"

	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/internal/index/terms"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/tensor"
)

// Specialised is a plan whose only parameter is one scan of the term counts.
type Specialised struct {
	scope       *Scope
	root, input *plan.Node
	// symbolCount is the number of constants that the cached results use.
	symbolCount int
}

// Specialise computes the parts of root that do not read input, for repeated calls of Run.
func (s *Session) Specialise(root, input *plan.Node) (*Specialised, error) {
	scope := s.newRootScope(nil, []*plan.Node{input})
	e, err := scope.begin(root)
	if err != nil {
		return nil, err
	}
	e.Close()
	return &Specialised{scope, root, input, s.symbols.Len()}, nil
}

// Run evaluates the plan with the counts of the document doc as its input. A document without counts gets the empty
// term, so that it has a row. The result is valid until the next call.
func (p *Specialised) Run(doc int64, counts []terms.Count) (Result, error) {
	table := p.scope.program.session.symbols
	table.Truncate(p.symbolCount)
	bag := &tensor.Bag{Len: max(1, len(counts)), Distinct: true}
	termAxis, docAxis := make([]int32, bag.Len), slices.Repeat([]int32{table.intern(value.Int(doc))}, bag.Len)
	bag.Axes, bag.Multiplicities = [][]int32{termAxis, docAxis}, make([]float64, bag.Len)
	if len(counts) == 0 {
		termAxis[0], bag.Multiplicities[0] = table.intern(value.Text("")), 1
	}
	for i, count := range counts {
		termAxis[i], bag.Multiplicities[i] = int32(count.Term), float64(count.N)
	}
	return p.scope.Bind(Binding{Relation: &Relation{bag: bag}, node: p.input}).evaluateRows(p.root)
}

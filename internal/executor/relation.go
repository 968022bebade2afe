package executor

import (
	"cmp"
	"slices"

	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/tensor"
)

// Relation is the immutable rows of a plan node, in coordinate layout (a bag) or in block layout.
//
// In block layout, at most two columns have a Domain and are the axes of matrices. The others are labels, and there
// is one Block for each combination of their values. Each atom occurs once.
type Relation struct {
	// bag is the only layout if hasBlocks is false, and otherwise a cache.
	bag *tensor.Bag

	hasBlocks bool
	domains   []*Domain // by column; nil for a label
	blocks    []Block
	view

	conversions []cachedConversion
}

// Block is the atoms of a Relation that have the same labels.
type Block struct {
	// Labels has a value for each column without a domain.
	Labels []value.Value
	Matrix *tensor.Matrix
}

// view represents the unary operators that are applied to a relation's matrices without copying them.
type view struct {
	dropsZeros bool // plan.NonZero
	isCertain  bool // every entry has weight 1
	// hasValueColumn appends a column with the entry's value. isScore is the argument of roundScore for it.
	hasValueColumn, isScore bool
}

// NewRelation returns a relation in block layout. The argument domains has an element for each column, which is nil for a label.
func NewRelation(domains []*Domain, blocks ...Block) *Relation {
	return &Relation{hasBlocks: true, domains: domains, blocks: blocks}
}

func newEmptyRelation(arity int) *Relation {
	return &Relation{bag: &tensor.Bag{Axes: make([][]int32, arity), Distinct: true}}
}

func (r *Relation) withView(v view) *Relation {
	return &Relation{hasBlocks: true, domains: r.domains, blocks: r.blocks, view: v}
}

func (r *Relation) isEmpty() bool {
	if r.hasBlocks {
		return len(r.blocks) == 0
	}
	return r.bag.Len == 0
}

func (r *Relation) estimateSize() int {
	if !r.hasBlocks {
		return r.bag.Len
	}
	size := 0
	for _, block := range r.blocks {
		size += block.Matrix.Rows + block.Matrix.StoredCount()
	}
	return size
}

func areLabelsEqual(a, b []value.Value) bool { return slices.EqualFunc(a, b, areEqual) }

// findBlock returns the index of the block with the given labels, or -1.
func findBlock(blocks []Block, labels []value.Value) int {
	return slices.IndexFunc(blocks, func(block Block) bool { return areLabelsEqual(block.Labels, labels) })
}

// splitColumns returns the columns that are axes, in the order of the matrix's axes, and those that are labels.
func splitColumns(domains []*Domain) (axes, labels []int) {
	for column, domain := range domains {
		if domain != nil {
			axes = append(axes, column)
		} else {
			labels = append(labels, column)
		}
	}
	slices.SortStableFunc(axes, func(a, b int) int { return cmp.Compare(domains[a].Rank, domains[b].Rank) })
	return axes, labels
}

// getShape returns the size of a matrix whose axes have the given domains.
func getShape(axes []*Domain) (rows, cols int) {
	sizes := [2]int{1, 1}
	for i, domain := range axes {
		sizes[i] = domain.Size
	}
	return sizes[0], sizes[1]
}

// selectIndex returns the atoms of r, which has block layout, that have the value v in the axis column. That column becomes a label.
func selectIndex(r *Relation, column int, v value.Value) (*Relation, error) {
	index, err := r.domains[column].Find(v)
	axes, _ := splitColumns(r.domains)
	axis, selected := slices.Index(axes, column), r.withView(r.view)
	selected.domains, selected.blocks = slices.Clone(r.domains), nil
	selected.domains[column] = nil
	_, labels := splitColumns(selected.domains)
	for _, block := range r.blocks {
		values := make([]float64, []int{block.Matrix.Cols, block.Matrix.Rows}[axis])
		block.Matrix.ForEachEntry(func(row, col int32, x float64) {
			if indexes := [2]int32{row, col}; int(indexes[axis]) == index {
				values[indexes[1-axis]] = x
			}
		})
		blockLabels := slices.Insert(slices.Clone(block.Labels), slices.Index(labels, column), v)
		selected.blocks = append(selected.blocks, Block{blockLabels, tensor.FromVector(values...)})
	}
	return selected, err
}

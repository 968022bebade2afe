package plan

import (
	"fmt"
	"slices"

	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/tensor"
)

// Union concatenates the rows of its inputs.
type Union struct{}

// maxUnionInputs is below SQLite's limit of 500 terms in a compound SELECT.
const maxUnionInputs = 200

// NewUnion returns the rows of one or more inputs of the same arity.
func NewUnion(name string, inputs ...*Node) *Node {
	if len(inputs) == 1 {
		return inputs[0]
	}
	if len(inputs) > maxUnionInputs {
		var parts []*Node
		for part := range slices.Chunk(inputs, maxUnionInputs) {
			parts = append(parts, NewUnion(name, part...))
		}
		return NewUnion(name, parts...)
	}
	node := &Node{Name: name, Op: Union{}, Inputs: inputs, Columns: slices.Clone(inputs[0].Columns)}
	node.Certain, node.Unique = true, hasDistinctTags(inputs)
	for _, input := range inputs {
		node.Traits = node.combine(input.Traits)
		node.Certain = node.Certain && input.Certain
		for i, column := range input.Columns {
			if column.Affinity != node.Columns[i].Affinity {
				node.Columns[i].Affinity = check.AnyAffinity
			}
		}
	}
	return node
}

// hasDistinctTags reports whether inputs are Unique and have pairwise different constants in one column.
func hasDistinctTags(inputs []*Node) bool {
	return slices.ContainsFunc(MakeSequence(len(inputs[0].Columns)), func(column int) bool {
		tags := map[value.Value]bool{}
		for _, input := range inputs {
			if join, ok := input.Op.(Join); ok && input.Unique {
				if tag, ok := join.Head[column].(syntax.Const); ok {
					tags[tag.Value.Key()] = true
				}
			}
		}
		return len(tags) == len(inputs)
	})
}

// Normalise divides each row by the aggregate of the rows that share its key.
type Normalise struct {
	By  tensor.Combiner
	Key []int
	// KeepZero gives weight 0 to the rows of a group whose total is 0, instead of dropping them.
	KeepZero  bool
	Predicate string
}

// NewNormalise returns the normalised rows.
func NewNormalise(name string, normalise Normalise, input *Node) *Node {
	return &Node{
		Name: name, Op: normalise, Inputs: []*Node{input}, Columns: input.Columns,
		Unique: input.Unique, HasMultiplicity: input.HasMultiplicity, LogSpace: input.LogSpace, Zero: input.Zero,
		// A row with multiplicity 0.5 has twice the weight of its group's total.
		Score: input.HasMultiplicity || input.Score && normalise.By == tensor.Or,
	}
}

// Rank sets each row's weight to its rank among the rows with the same Key, by descending weight.
type Rank struct{ Key []int }

// NewRank ranks the rows of a Unique input.
func NewRank(name string, key []int, input *Node) *Node {
	return &Node{
		Name: name, Op: Rank{key}, Inputs: []*Node{input}, Columns: input.Columns,
		Unique: true, Score: true,
	}
}

// WeightToColumn appends each row's weight, or its logarithm if Log is set, as a column.
type WeightToColumn struct{ Log bool }

// NewWeightToColumn applies op to the rows of a Unique input whose weight is not 0.
func NewWeightToColumn(op WeightToColumn, input *Node) *Node {
	return &Node{
		Name: input.Name + "_value", Op: op, Inputs: []*Node{DropZeroRows(input)},
		Columns: assignColumnNames(append(slices.Clone(input.Columns), Column{Name: "value"})),
		Certain: true, Unique: true,
	}
}

// Filter selects the rows that match all of Keys and, if NonZero is set, have a weight other than 0.
type Filter struct {
	Keys    []Keys
	NonZero bool
}

// Keys are the values that a filter accepts in one column.
type Keys struct {
	Column int
	Values []value.Value
}

// DropZeroRows drops the rows of input whose weight is exactly 0.
func DropZeroRows(input *Node) *Node {
	if !input.Zero {
		return input
	}
	node := newFilter(input.Name+"_nonzero", Filter{NonZero: true}, input)
	node.Zero = false
	return node
}

func newFilter(name string, filter Filter, input *Node) *Node {
	return &Node{Name: name, Op: filter, Inputs: []*Node{input}, Columns: input.Columns, Traits: input.Traits}
}

// NewNegativeScoreError returns the error for normalising a negative score in predicate.
func NewNegativeScoreError(predicate string) error {
	return fmt.Errorf("%s has a negative score, which cannot be normalised; shift it, or take its exp, with W::", predicate)
}

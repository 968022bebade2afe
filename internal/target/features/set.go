package features

import (
	"context"
	"fmt"
	"slices"

	"github.com/probrel/probrel/internal/memory"
	"github.com/probrel/probrel/internal/parallel"
	"github.com/probrel/probrel/internal/plural"
	"github.com/probrel/probrel/internal/progress"
	"github.com/probrel/probrel/internal/target/dataset"
)

// Related rows supply attributes, nearest first, up to these totals. The target's own columns are always used.
const (
	maxAttributeCount = 400
	maxAttributeCells = 150_000_000
)

// Set is the features of every row of the target's table.
type Set struct {
	Target *dataset.Target
	Blocks []*Block
	// LabelParents read the target's column in related rows.
	LabelParents []Parent

	db *dataset.Database
}

// Encodings are keyed by a column's name in .prm syntax.
type Encodings map[string]Encoding

// Build computes the features of parents, whose inputs db has loaded. It adds the encodings that it infers to encodings.
// It drops a parent whose aggregate does not suit its column.
func Build(ctx context.Context, db *dataset.Database, target *dataset.Target, parents []Parent, encodings Encodings) (*Set, error) {
	set, err := planBlocks(ctx, db, target, parents, encodings)
	if err != nil {
		return nil, err
	}
	return set, set.buildBlocks(ctx)
}

// Select is Build for the result of ListCandidates. It also drops the parents that leak the answer, that repeat another
// or that exceed the limit on attributes, and returns what the user should know of those.
func Select(ctx context.Context, db *dataset.Database, target *dataset.Target, candidates []Parent, encodings Encodings) (*Set, []Omission, error) {
	set, err := planBlocks(ctx, db, target, candidates, encodings)
	if err != nil {
		return nil, nil, err
	}
	omissions := set.limitAttributes()
	if err := set.buildBlocks(ctx); err != nil {
		return nil, nil, err
	}
	omissions = append(set.dropLeaks(), omissions...)
	set.dropUninformativeBlocks()
	return set, omissions, nil
}

func planBlocks(ctx context.Context, db *dataset.Database, target *dataset.Target, parents []Parent, encodings Encodings) (*Set, error) {
	columns, _ := ListInputs(target, parents)
	newColumns := slices.DeleteFunc(columns, func(name dataset.ColumnName) bool {
		_, hasEncoding := encodings[name.String()]
		return hasEncoding
	})
	inferred := make([]Encoding, len(newColumns))
	err := parallel.For(ctx, len(newColumns), func(_, i int) error {
		inferred[i] = inferEncoding(db.GetTable(newColumns[i].Table).GetColumn(newColumns[i].Column))
		return nil
	})
	for i, name := range newColumns {
		encodings[name.String()] = inferred[i]
	}
	set := &Set{Target: target, db: db}
	for _, parent := range parents {
		block := &Block{Parent: parent, Encoding: encodings[parent.ColumnName.String()]}
		if parent.Column != "" && parent.ColumnName == target.ColumnName {
			set.LabelParents = append(set.LabelParents, parent)
		} else if block.isApplicable() {
			set.Blocks = append(set.Blocks, block)
		}
	}
	return set, err
}

func (s *Set) limitAttributes() []Omission {
	attributeCount, cellCount, blockCount := 0, 0, len(s.Blocks)
	s.Blocks = slices.DeleteFunc(s.Blocks, func(block *Block) bool {
		newCells, newAttributes := block.countAttributes()*len(s.Target.IDs), block.countAttributes()
		if block.Dimension > 0 {
			newAttributes = 1
		}
		if len(block.Chain) > 0 && newAttributes > 0 && (attributeCount+newAttributes > maxAttributeCount || cellCount+newCells > maxAttributeCells) {
			return true
		}
		if len(block.Chain) > 0 {
			attributeCount, cellCount = attributeCount+newAttributes, cellCount+newCells
		}
		return false
	})
	if len(s.Blocks) == blockCount {
		return nil
	}
	reason := fmt.Sprintf("nearer rows already give %d attributes; to choose others, pass a .prm file as the model", attributeCount)
	return []Omission{{plural.Count(blockCount-len(s.Blocks), "distant parent"), reason}}
}

func (s *Set) buildBlocks(ctx context.Context) error {
	const bytesPerCell = 4
	attributeCount := 0
	for _, block := range s.Blocks {
		attributeCount += block.countAttributes()
	}
	if err := memory.Reserve(bytesPerCell * attributeCount * len(s.Target.IDs)); err != nil {
		return err
	}
	progress.Report("computing features", 0, 0)
	return parallel.For(ctx, len(s.Blocks), func(_, i int) error {
		blockBuilder{s.Blocks[i], s.db, len(s.Target.IDs)}.buildFeatures()
		return nil
	})
}

// CountRelatedLabels returns, for each row, the number of paths along the parent's chain to a row of each class.
// It sees only labels, in which a negative entry is no label.
func (s *Set) CountRelatedLabels(parent Parent, labels []int32, classCount int) SparseRows {
	return aggregateSparse(s.db, parent.Chain, classCount, encodeOneHot(labels, classCount))
}

// ListParents returns the parents that the set uses.
func (s *Set) ListParents() (parents []Parent) {
	for _, block := range s.Blocks {
		parents = append(parents, block.Parent)
	}
	return append(parents, s.LabelParents...)
}

// ComputeDigest returns a checksum of all the data behind the set.
func (s *Set) ComputeDigest() string {
	columns, slots := ListInputs(s.Target, s.ListParents())
	return s.db.ComputeDigest(s.Target, columns, slots)
}

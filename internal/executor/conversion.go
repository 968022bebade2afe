package executor

import (
	"math"
	"slices"

	"github.com/probrel/probrel/internal/executor/vector"
	"github.com/probrel/probrel/internal/symbol"
	"github.com/probrel/probrel/internal/tensor"
)

// toBag returns r in coordinate layout.
func (e *Evaluation) toBag(r *Relation) (*tensor.Bag, error) {
	if r.bag != nil {
		return r.bag, nil
	}
	e.trace.recordRead(r)
	capacity := 0
	for _, block := range r.blocks {
		block.Matrix.ForEachEntry(func(_, _ int32, _ float64) { capacity++ })
	}
	if err := tensor.Reserve(capacity, len(r.domains)); err != nil {
		return nil, err
	}
	bag := &tensor.Bag{Axes: make([][]int32, len(r.domains)), Distinct: true}
	for column := range bag.Axes {
		bag.Axes[column] = make([]int32, 0, capacity)
	}
	axes, labels := splitColumns(r.domains)
	translators, values := e.getTranslators(r.domains, axes), make([]float64, 0, capacity)
	for _, block := range r.blocks {
		block.Matrix.ForEachEntry(func(row, col int32, x float64) {
			if x == 0 && r.dropsZeros {
				return
			}
			for i, index := range []int32{row, col}[:len(axes)] {
				bag.Axes[axes[i]] = append(bag.Axes[axes[i]], translators[i].toSymbol(index))
			}
			values = append(values, x)
		})
		for i, column := range labels {
			bag.Axes[column] = append(bag.Axes[column], slices.Repeat([]int32{e.symbols.intern(block.Labels[i])}, len(values)-bag.Len)...)
		}
		bag.Len = len(values)
	}
	switch {
	case r.hasValueColumn:
		bag = bag.Extend(e.symbols.internReals(bag.Len, func(i int) float64 { return roundScore(values[i]+0, r.isScore) }))
	case !r.isCertain && slices.ContainsFunc(values, func(x float64) bool { return x != 1 }):
		bag = bag.ScaleEach(values)
	}
	r.bag = bag
	return bag, e.symbols.err
}

func (e *Evaluation) getTranslators(domains []*Domain, axes []int) []*domainSymbols {
	translators := make([]*domainSymbols, len(axes))
	for i, column := range axes {
		translators[i] = e.symbols.getDomainSymbols(domains[column])
	}
	return translators
}

// conversion describes a block layout to convert a relation to.
type conversion struct {
	// columns are the columns to retain, and domains has an element for each.
	columns []int
	domains []*Domain
	// valueColumn, unless it is -1, is a numeric column that becomes the entries' values.
	valueColumn int
	// by combines the rows of an atom.
	by   tensor.Combiner
	mode conversionMode
}

type conversionMode uint8

const (
	// asOperand drops the rows with a value outside its domain, which could not join anyway.
	asOperand conversionMode = iota
	// asAddend fails on such a row.
	asAddend
	// asOutput drops such a row, allows any number of blocks, and rounds a weight below the range of a float to 0.
	asOutput
)

type cachedConversion struct {
	conversion
	result *Relation // nil if unsupported
}

// convert returns r in the block layout c, or errUnsupported if that would lose rows or precision, or waste memory.
func (e *Evaluation) convert(r *Relation, c conversion) (*Relation, error) {
	index := slices.IndexFunc(r.conversions, func(other cachedConversion) bool {
		return slices.Equal(c.columns, other.columns) && slices.Equal(c.domains, other.domains) &&
			c.valueColumn == other.valueColumn && c.by == other.by && c.mode == other.mode
	})
	if index < 0 {
		bag, err := e.toBag(r)
		if err != nil {
			return nil, err
		}
		result, err := e.buildBlocks(bag, c)
		if err != nil && !isUnsupported(err) {
			return nil, err
		}
		index, r.conversions = len(r.conversions), append(r.conversions, cachedConversion{c, result})
	}
	if r.conversions[index].result == nil {
		return nil, errUnsupported
	}
	return r.conversions[index].result, nil
}

// maxLabelCombinations bounds the blocks of a converted relation, each of which may be as long as a domain.
const maxLabelCombinations = 256

func (e *Evaluation) buildBlocks(bag *tensor.Bag, c conversion) (*Relation, error) {
	atoms := bag.Reduce(c.by, c.columns)
	// A maximum does not distribute over negative factors, and a value column must be a function of the others.
	if atoms.Len < bag.Len && (c.by == tensor.Max && c.mode == asOperand || c.valueColumn >= 0) || c.valueColumn >= 0 && bag.Multiplicities != nil {
		return nil, errUnsupported
	}
	axes, labels := splitColumns(c.domains)
	translators := e.getTranslators(c.domains, axes)
	groups, firstEntries := atoms.GroupBy(labels)
	var axisDomains []*Domain
	for _, translator := range translators {
		axisDomains = append(axisDomains, translator.Domain)
	}
	rows, cols := getShape(axisDomains)
	// Many blocks that are each nearly empty indicate a column of ids rather than of labels.
	isTooSparse := len(firstEntries) > 16 && len(firstEntries)*rows > 16*atoms.Len+1<<16
	if c.mode != asOutput && (len(firstEntries) > maxLabelCombinations || isTooSparse) {
		return nil, errUnsupported
	}
	cells := make([]tensor.Cells, len(firstEntries))
	for entry, group := range groups {
		var indexes [2]int32
		for i, column := range axes {
			indexes[i] = translators[i].toIndex(atoms.Axes[column][entry])
		}
		isInDomain := min(indexes[0], indexes[1]) != symbol.NotFound
		x, ok := e.readEntryValue(bag, atoms, entry, c)
		switch {
		case !isInDomain && c.mode != asAddend:
		case !isInDomain || !ok:
			return nil, errUnsupported
		default:
			cells[group].Append(indexes[0], indexes[1], x)
		}
	}
	result := NewRelation(c.domains)
	result.hasValueColumn, result.isCertain = c.valueColumn >= 0, c.valueColumn >= 0
	for group, entry := range firstEntries {
		if len(cells[group].Values) == 0 {
			continue
		}
		matrix, err := tensor.FromCells(rows, cols, &cells[group])
		if err != nil {
			return nil, err
		}
		block := Block{Matrix: matrix}
		for _, column := range labels {
			block.Labels = append(block.Labels, e.symbols.getValue(atoms.Axes[column][entry]))
		}
		result.blocks = append(result.blocks, block)
	}
	return result, e.symbols.err
}

// readEntryValue returns the matrix value for an entry of atoms, the reduction of bag, and whether a float can represent it.
func (e *Evaluation) readEntryValue(bag, atoms *tensor.Bag, entry int, c conversion) (x float64, ok bool) {
	if c.valueColumn >= 0 { // The reduction has merged no entries, and so has retained their order.
		return vector.ToFloat(e.symbols.getValue(bag.Axes[c.valueColumn][entry]))
	}
	weight := atoms.Weights.At(entry)
	x = weight.Float()
	if c.mode == asOutput {
		return x, !math.IsInf(x, 0)
	}
	return x, weight.IsZero() || math.Abs(x) >= tensor.MinMagnitude && math.Abs(x) <= tensor.MaxMagnitude
}

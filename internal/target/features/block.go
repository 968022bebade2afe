package features

import (
	"fmt"
	"slices"
	"time"

	"github.com/probrel/probrel/internal/index/terms"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/target/dataset"
	"github.com/probrel/probrel/internal/tensor"
)

// Attribute is a numeric feature, with a value for each row of the target's table. NaN is a missing value.
type Attribute struct {
	Name   string
	Values []float32
}

// Block is the features of one parent.
type Block struct {
	Parent
	Encoding
	Attributes []Attribute
	// Terms, unless nil, counts each row's terms or values, which index Vocabulary.
	Terms      SparseRows
	Vocabulary []string
}

// isApplicable reports whether the block's aggregate gives any feature of a column with its encoding.
func (b *Block) isApplicable() bool {
	return b.countAttributes() > 0 || b.hasTerms()
}

func (b *Block) readsValues() bool { return b.Aggregate == NoAggregate || b.Aggregate == Mode }

// hasTerms is false for a chain that reaches siblings, because it would repeat a hub's terms in every row.
func (b *Block) hasTerms() bool {
	return b.readsValues() && (b.IsText || b.HasManyValues) && !reachesSiblings(b.Chain)
}

func (b *Block) countAttributes() (count int) {
	switch {
	case b.Aggregate == Count:
		return 1
	case b.Dimension > 0 && (b.Aggregate == NoAggregate || b.Aggregate == Mean && isShort(b.Chain)):
		return b.Dimension
	case b.IsDate && len(b.Chain) == 0:
		return len(dateParts)
	case b.IsNumeric && b.Aggregate != Mode, b.IsDate && b.Aggregate != Mode && b.Aggregate != Sum:
		count = 1
	}
	if b.readsValues() {
		count += len(b.Values)
	}
	return count
}

// getIndicators returns the attributes of the frequent values, until dropUninformativeBlocks removes some.
func (b *Block) getIndicators() []Attribute {
	if !b.readsValues() {
		return nil
	}
	return b.Attributes[len(b.Attributes)-len(b.Values):]
}

// hasNumber reports whether the first attribute is a count, a number or a date.
func (b *Block) hasNumber() bool {
	return b.Dimension == 0 && len(b.Attributes) > len(b.getIndicators())
}

// blockBuilder computes the features of a block.
type blockBuilder struct {
	*Block
	db       *dataset.Database
	rowCount int
}

func (b blockBuilder) buildFeatures() {
	column := b.db.GetTable(b.Table).GetColumn(b.Column)
	switch {
	case b.Aggregate == Count:
		b.addCount(column)
	case b.Dimension > 0:
		b.addEmbedding(column)
	case b.IsDate:
		b.addDates(column)
	case b.IsNumeric && b.Aggregate != Mode:
		b.addNumbers(b.String(), readNumbers(column))
	}
	if b.readsValues() && len(b.Values) > 0 {
		b.addIndicators(column)
	}
	if b.hasTerms() {
		b.addTerms(column)
	}
}

// addAttributes adds an attribute for each of names, from the values that follow the count in rows.
func (b blockBuilder) addAttributes(names []string, rows denseRows) {
	rows = aggregateDense(b.db, b.Parent, 1+len(names), rows)
	defaultValue := missing
	if b.Aggregate == Count || b.Aggregate == Sum {
		defaultValue = 0
	}
	attributes := make([]Attribute, len(names))
	for i, name := range names {
		attributes[i] = Attribute{name, slices.Repeat([]float32{defaultValue}, b.rowCount)}
	}
	isAveraged := b.Aggregate == Mean || b.Aggregate == Mode
	for row := range int32(b.rowCount) {
		values := rows(row)
		for i := 1; i < len(values); i++ {
			x := values[i]
			if isAveraged {
				x /= values[0]
			}
			attributes[i-1].Values[row] = float32(max(-1e30, min(1e30, x)))
		}
	}
	b.Attributes = append(b.Attributes, attributes...)
}

// addCount counts the rows that the chain reaches or, if column is not nil, their cells that are not missing.
func (b blockBuilder) addCount(column *dataset.Column) {
	var codes []int32
	if column != nil {
		codes, _ = readCategories(column)
	}
	one := []float64{1, 1}
	b.addAttributes([]string{b.String()}, func(row int32) []float64 {
		if column != nil && (codes == nil || codes[row] < 0) {
			return nil
		}
		return one
	})
}

func (b blockBuilder) addNumbers(name string, numbers []float32) {
	values := []float64{1, 0}
	b.addAttributes([]string{name}, func(row int32) []float64 {
		if numbers == nil || isMissing(numbers[row]) {
			return nil
		}
		values[1] = float64(numbers[row])
		return values
	})
}

// dateParts are the attributes of a date. Beyond the target's own row, only the first is used.
var dateParts = []struct {
	format  string
	extract func(time.Time) float32
}{
	{"%s", func(date time.Time) float32 { return float32(float64(date.Unix()) / (24 * 60 * 60)) }},
	{"month of %s", func(date time.Time) float32 { return float32(date.Month()) }},
	{"weekday of %s", func(date time.Time) float32 { return float32((date.Weekday()+6)%7 + 1) }},
	{"hour of %s", func(date time.Time) float32 { return float32(date.Hour()) }},
}

func (b blockBuilder) addDates(column *dataset.Column) {
	parsed := parseDates(column.Texts)
	for _, part := range dateParts[:b.countAttributes()] {
		valuesByCode := slices.Repeat([]float32{missing}, len(parsed))
		for code, date := range parsed {
			if !date.IsZero() {
				valuesByCode[code] = part.extract(date)
			}
		}
		var numbers []float32
		if column.Codes != nil {
			numbers = decodeCells(&dataset.Column{Codes: column.Codes}, valuesByCode)
		}
		b.addNumbers(fmt.Sprintf(part.format, b.String()), numbers)
	}
}

func (b blockBuilder) addEmbedding(column *dataset.Column) {
	names, values := make([]string, b.Dimension), make([]float64, 1+b.Dimension)
	for i := range names {
		names[i] = b.formatAggregate(b.Aggregate, fmt.Sprintf("[%d]", i))
	}
	vectors := make([][]float32, len(column.Texts))
	for code, text := range column.Texts {
		vectors[code] = parseVector(text, column.HasBlobs)
	}
	b.addAttributes(names, func(row int32) []float64 {
		if column.Codes == nil || column.Codes[row] < 0 || len(vectors[column.Codes[row]]) != b.Dimension {
			return nil
		}
		values[0] = 1
		for i, x := range vectors[column.Codes[row]] {
			values[1+i] = float64(x)
		}
		return values
	})
}

func (b blockBuilder) addIndicators(column *dataset.Column) {
	aggregate := NoAggregate
	if b.Aggregate == Mode {
		aggregate = Mean
	}
	// The last row is for the values that have no indicator.
	names, indicatorRows, indexes := make([]string, len(b.Values)), make([][]float64, len(b.Values)+1), map[string]int{}
	for i := range indicatorRows {
		indicatorRows[i] = make([]float64, 1+len(b.Values))
		indicatorRows[i][0] = 1
	}
	for i, text := range b.Values {
		literal := text
		if !b.IsNumeric {
			literal = host.FormatLiteral(value.Text(text))
		}
		names[i], indexes[text], indicatorRows[i][1+i] = b.formatAggregate(aggregate, " = "+literal), i, 1
	}
	codes, texts := readCategories(column)
	indexesByCode := slices.Repeat([]int32{int32(len(b.Values))}, len(texts))
	for code, text := range texts {
		if index, exists := indexes[text]; exists {
			indexesByCode[code] = int32(index)
		}
	}
	b.addAttributes(names, func(row int32) []float64 {
		if codes == nil || codes[row] < 0 {
			return nil
		}
		return indicatorRows[indexesByCode[codes[row]]]
	})
}

func (b blockBuilder) addTerms(column *dataset.Column) {
	codes, texts := readCategories(column)
	rows := encodeOneHot(codes, len(texts))
	b.Vocabulary = texts
	if b.IsText {
		var counts []tensor.Vector
		counts, b.Vocabulary = countTerms(texts)
		rows = followForward(codes, func(code int32) tensor.Vector { return counts[code] })
	}
	if codes == nil {
		rows = encodeOneHot(nil, 0)
	}
	b.Terms = aggregateSparse(b.db, b.Chain, len(b.Vocabulary), rows)
}

// countTerms returns the term counts of each of texts, and the terms that they index.
func countTerms(texts []string) ([]tensor.Vector, []string) {
	var counter terms.Counter
	var vocabulary terms.Vocabulary
	vectors := make([]tensor.Vector, len(texts))
	for i, text := range texts {
		counts := vocabulary.Intern(counter.Count(text))
		vectors[i] = make(tensor.Vector, len(counts))
		for j, count := range counts {
			vectors[i][j] = tensor.Entry{Index: int32(count.Term), Value: float32(count.N)}
		}
	}
	return vectors, vocabulary.Terms()
}

package features

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/probrel/probrel/internal/index/terms"
	"github.com/probrel/probrel/internal/target/dataset"
)

const (
	// maxIndicatorCount is the most values of one column that get an attribute each.
	maxIndicatorCount = 40
	// minTypedFraction is the fraction of a column's cells that must be numbers, or vectors, for it to be read as such.
	minTypedFraction = 0.9
	maxDimension     = 8192
	// typeSampleSize is the number of distinct texts from which a column's type is inferred.
	typeSampleSize = 2000
)

// Encoding says how a column's cells become features. It is stored with a model, so that later rows are read alike.
type Encoding struct {
	IsNumeric bool `json:"numeric,omitempty"`
	IsDate    bool `json:"date,omitempty"`
	// Dimension is the length of the column's embeddings, or 0.
	Dimension int `json:"dimension,omitempty"`
	// Values are the frequent values, each of which gets an indicator.
	Values []string `json:"values,omitempty"`
	// IsText makes sparse features of the cells' terms, and HasManyValues of the whole cells.
	IsText        bool `json:"text,omitempty"`
	HasManyValues bool `json:"many_values,omitempty"`
}

// inferEncoding chooses an encoding from the cells, since a declared type says little in SQLite.
func inferEncoding(column *dataset.Column) Encoding {
	sample := sampleTexts(column.Texts)
	if column.IsKey {
		return inferCategories(column, Encoding{})
	}
	if dimension := inferDimension(sample, column.HasBlobs); dimension > 0 || column.HasBlobs && isMostlyBinary(column, sample) {
		return Encoding{Dimension: dimension}
	}
	if isMostlyNumeric(column) {
		encoding := Encoding{IsNumeric: true}
		// A few distinct integers may be codes rather than quantities.
		if !column.HasFractions && hasFewDistinctNumbers(column.Numbers) {
			if categories := inferCategories(column, encoding); len(categories.Values) > 2 && !categories.HasManyValues {
				return categories
			}
		}
		return encoding
	}
	if _, isDate := parseColumnDates(sample); isDate {
		return Encoding{IsDate: true}
	}
	termCount := 0
	for _, text := range sample {
		termCount += len(terms.Split(text))
	}
	return inferCategories(column, Encoding{IsText: 2*termCount > 3*len(sample)})
}

func sampleTexts(texts []string) (sample []string) {
	for i := 0; i < len(texts); i += 1 + len(texts)/typeSampleSize {
		sample = append(sample, texts[i])
	}
	return sample
}

func inferCategories(column *dataset.Column, encoding Encoding) Encoding {
	codes, texts := readCategories(column)
	counts, cellCount := make([]int, len(texts)), 0
	for _, code := range codes {
		if code >= 0 {
			counts[code]++
			cellCount++
		}
	}
	isWide := len(texts) > maxIndicatorCount
	var frequent []int
	for code, count := range counts {
		// In a wide column, the sparse features serve all but the values of at least 2% of the cells.
		if count > 1 && (!isWide || 50*count >= cellCount) {
			frequent = append(frequent, code)
		}
	}
	slices.SortFunc(frequent, func(a, b int) int { return cmp.Or(counts[b]-counts[a], strings.Compare(texts[a], texts[b])) })
	for _, code := range frequent[:min(len(frequent), maxIndicatorCount)] {
		encoding.Values = append(encoding.Values, texts[code])
	}
	encoding.HasManyValues = isWide && !encoding.IsText
	return encoding
}

// isMostlyBinary reports whether a column is images, hashes or the like, rather than text or numbers with a stray blob.
func isMostlyBinary(column *dataset.Column, sample []string) bool {
	binaryCount := 0
	for _, text := range sample {
		if !utf8.ValidString(text) {
			binaryCount++
		}
	}
	return column.Numbers == nil && 2*binaryCount > len(sample)
}

// isMostlyNumeric also accepts any number of cells with a placeholder such as NA, if the numbers are too many to be categories.
func isMostlyNumeric(column *dataset.Column) bool {
	numbers, numberCount, cellCount := readNumbers(column), 0, 0
	otherCodes := map[int32]bool{}
	for row, number := range numbers {
		if !isMissing(number) {
			numberCount, cellCount = numberCount+1, cellCount+1
		} else if column.Codes != nil && column.Codes[row] >= 0 {
			cellCount++
			if len(otherCodes) <= maxPlaceholderCount {
				otherCodes[column.Codes[row]] = true
			}
		}
	}
	return numberCount > 0 && (float64(numberCount) >= minTypedFraction*float64(cellCount) ||
		len(otherCodes) <= maxPlaceholderCount && (column.HasFractions || !hasFewDistinctNumbers(numbers)))
}

func hasFewDistinctNumbers(numbers []float32) bool {
	distinct := map[float32]bool{}
	for _, number := range numbers {
		if !isMissing(number) {
			distinct[number] = true
		}
		if len(distinct) > maxIndicatorCount {
			return false
		}
	}
	return true
}

// inferDimension returns the length that most of texts have as embeddings, or 0.
func inferDimension(texts []string, areBlobs bool) int {
	countsByDimension := map[int]int{}
	for _, text := range texts {
		dimension := len(parseVector(text, areBlobs))
		countsByDimension[dimension]++
		if float64(countsByDimension[dimension]) >= minTypedFraction*float64(len(texts)) {
			return dimension
		}
	}
	return 0
}

// parseVector reads a JSON array of numbers or, if mayBeBlob is set, little-endian float32s. It returns nil for any other cell.
func parseVector(cell string, mayBeBlob bool) (vector []float32) {
	if !strings.HasPrefix(strings.TrimSpace(cell), "[") || json.Unmarshal([]byte(cell), &vector) != nil {
		if !mayBeBlob || len(cell)%4 != 0 || len(cell) > 4*maxDimension {
			return nil
		}
		vector = make([]float32, len(cell)/4)
		_, _ = binary.Decode([]byte(cell), binary.LittleEndian, vector) // the lengths match
	}
	// Arbitrary bytes, such as a hash or an image, decode to extreme exponents.
	const maxComponent = 1e9
	if len(vector) < 2 || len(vector) > maxDimension || slices.ContainsFunc(vector, func(x float32) bool { return !(x > -maxComponent && x < maxComponent) }) {
		return nil
	}
	return vector
}

// readNumbers returns each cell as a number, parsing numeric text, or NaN. It returns nil for a column with no cells.
func readNumbers(column *dataset.Column) []float32 {
	if column.Codes == nil {
		return column.Numbers
	}
	parsed := make([]float32, len(column.Texts))
	for code, text := range column.Texts {
		number, err := strconv.ParseFloat(strings.TrimSpace(text), 32)
		// A leading zero marks a code, such as a postcode.
		isCode := len(text) > 1 && text[0] == '0' && text[1] != '.'
		if err != nil || isCode || math.IsInf(number, 0) {
			number = math.NaN()
		}
		parsed[code] = float32(number)
	}
	return decodeCells(column, parsed)
}

// decodeCells returns each cell's number, or for a text its entry of valuesByCode.
func decodeCells(column *dataset.Column, valuesByCode []float32) []float32 {
	numbers := slices.Repeat([]float32{missing}, len(column.Codes))
	copy(numbers, column.Numbers)
	for row, code := range column.Codes {
		if code >= 0 {
			numbers[row] = valuesByCode[code]
		}
	}
	return numbers
}

// readCategories returns each cell's index in texts, or -1. Numbers are formatted as texts.
func readCategories(column *dataset.Column) (codes []int32, texts []string) {
	if column.Numbers == nil {
		return column.Codes, column.Texts
	}
	codes, texts = slices.Repeat([]int32{-1}, len(column.Numbers)), slices.Clone(column.Texts)
	copy(codes, column.Codes)
	codesByNumber := map[float32]int32{}
	for code, text := range texts {
		if number, err := strconv.ParseFloat(text, 32); err == nil && formatNumber(float32(number)) == text {
			codesByNumber[float32(number)] = int32(code)
		}
	}
	for row, number := range column.Numbers {
		if isMissing(number) {
			continue
		}
		code, exists := codesByNumber[number]
		if !exists {
			code = int32(len(texts))
			codesByNumber[number], texts = code, append(texts, formatNumber(number))
		}
		codes[row] = code
	}
	return codes, texts
}

func formatNumber(number float32) string { return strconv.FormatFloat(float64(number), 'f', -1, 32) }

var missing = float32(math.NaN())

func isMissing(x float32) bool { return math.IsNaN(float64(x)) }

package columns

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/probrel/probrel/internal/sqlite/value"
)

// ParseCell returns cell as a number if it is an unformatted one, as NULL if it is empty, and otherwise as text.
// Codes remain text: 007, +44, 12e3, and integers that overflow 64 bits.
func ParseCell(cell string) value.Value {
	digits := strings.TrimPrefix(cell, "-")
	if magnitude, found := strings.CutPrefix(cell, "\u2212"); found && ParseCell("-"+magnitude).IsNumber() {
		return ParseCell("-" + magnitude)
	}
	if digits == "" || !isDigit(digits[0]) && digits[0] != '.' || len(digits) > 1 && digits[0] == '0' && isDigit(digits[1]) {
		return newTextOrNull(cell)
	}
	isInteger, hasPoint := true, false
	for i := range len(digits) {
		switch c := digits[i]; {
		case isDigit(c):
		case c == '.' || c == '-' || c == '+':
			isInteger, hasPoint = false, true
		case c == 'e' || c == 'E':
			isInteger = false
		default:
			return newTextOrNull(cell)
		}
	}
	if isInteger {
		if n, err := strconv.ParseInt(cell, 10, 64); err == nil {
			return value.Int(n)
		}
	} else if hasPoint && isDigit(digits[len(digits)-1]) {
		if x, err := strconv.ParseFloat(cell, 64); err == nil {
			return value.Real(x)
		}
	}
	return newTextOrNull(cell)
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func newTextOrNull(cell string) value.Value {
	if cell == "" {
		return value.Value{}
	}
	return value.Text(cell)
}

// parseProbability parses 0.5, 0,5 or 50% in a column that has cellRole. An empty cell is NULL.
func parseProbability(cellRole role, cell string) (value.Value, error) {
	cell = strings.TrimSpace(cell)
	if cell == "" {
		return value.Value{}, nil
	}
	number, isPercent := strings.CutSuffix(cell, "%")
	number = strings.Replace(strings.TrimSpace(number), ",", ".", 1)
	if isPercent {
		number += "e-2"
	}
	if x, err := strconv.ParseFloat(number, 64); err == nil && x >= 0 && x <= 1 {
		return value.Real(x), nil
	}
	return value.Value{}, fmt.Errorf("%s is %.40q; write a number from 0 to 1, or leave it empty", cellRole, cell)
}

func parseWeight(cell string, hasSemicolons bool) (value.Value, error) {
	cell = strings.TrimSpace(cell)
	weight, err := parseDecimalComma(cell)
	if hasSemicolons && ambiguousPointNumber.MatchString(cell) {
		err = fmt.Errorf("%s could be %v or a thousand times that; write it without grouping, or separate the columns with commas", cell, weight)
	}
	if err == nil && !weight.IsNull() && (!weight.IsNumber() || weight.Real() < 0) {
		err = fmt.Errorf("the weight is %.40q; write a number that is not negative, or ignore weights with --column weight=", cell)
	}
	return weight, err
}

// parseDecimalComma is ParseCell for a cell that may be written 0,5. It rejects 1,234, which is ambiguous.
func parseDecimalComma(cell string) (value.Value, error) {
	integer, fraction, found := strings.Cut(cell, ",")
	if !found {
		return ParseCell(cell), nil
	}
	number := ParseCell(integer + "." + fraction)
	if !number.IsNumber() {
		return newTextOrNull(cell), nil
	}
	if digits := strings.TrimPrefix(integer, "-"); len(fraction) == 3 && digits != "0" && len(digits) <= 3 {
		return number, fmt.Errorf("%s could be %v or a thousand times that; write it with a decimal point, or with no comma", cell, number)
	}
	return number, nil
}

// nameSet has the column names in use, in lower case, since SQL compares them without case.
type nameSet map[string]bool

func newNameSet(reserved ...string) nameSet {
	set := nameSet{}
	for _, name := range reserved {
		set[name] = true
	}
	return set
}

// addUnique returns an unused name for the column at index: name itself if possible.
func (s nameSet) addUnique(name string, index int) string {
	name = strings.ReplaceAll(name, "\x00", "")
	if name == "" {
		name = "column_" + strconv.Itoa(index+1)
	}
	unique := name
	for suffix := 2; s[strings.ToLower(unique)]; suffix++ {
		unique = name + "_" + strconv.Itoa(suffix)
	}
	s[strings.ToLower(unique)] = true
	return unique
}

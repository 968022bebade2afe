package value

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Affinity determines how SQLite converts a value that it compares with a column.
type Affinity uint8

// The affinities. INTEGER, REAL and NUMERIC compare alike, so NumericAffinity covers all three.
const (
	NoAffinity Affinity = iota
	TextAffinity
	NumericAffinity
)

// ParseAffinity returns the affinity of a column of declaredType, by section 3.1 of https://sqlite.org/datatype3.html.
func ParseAffinity(declaredType string) Affinity {
	declaredType = strings.ToUpper(declaredType)
	containsAny := func(substrings ...string) bool {
		return slices.ContainsFunc(substrings, func(substring string) bool { return strings.Contains(declaredType, substring) })
	}
	switch {
	case containsAny("INT"):
		return NumericAffinity
	case containsAny("CHAR", "CLOB", "TEXT"):
		return TextAffinity
	case containsAny("BLOB") || declaredType == "":
		return NoAffinity
	default:
		return NumericAffinity
	}
}

var decimalPattern = regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$`)

// ToNumeric applies NumericAffinity: it converts text that is a decimal literal to a number, and returns any other v unchanged.
func (v Value) ToNumeric() Value {
	if v.kind != TextKind {
		return v
	}
	literal := strings.Trim(v.text, " \t\n\v\f\r")
	if n, err := strconv.ParseInt(literal, 10, 64); err == nil {
		return Int(n)
	}
	if !decimalPattern.MatchString(literal) {
		return v
	}
	x, _ := strconv.ParseFloat(literal, 64) // An out-of-range literal gives an infinity, as in SQLite.
	return Real(x).Key()
}

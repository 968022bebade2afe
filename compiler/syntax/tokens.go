package syntax

import (
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/probrel/probrel/internal/sqlite/value"
)

// ScanWord returns the length of the letters, digits and underscores that start s.
func ScanWord(s string) int {
	for i, r := range s {
		if r < utf8.RuneSelf {
			if c := byte(r); c|0x20-'a' >= 26 && c != '_' && c-'0' >= 10 {
				return i
			}
		} else if !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit) {
			return i
		}
	}
	return len(s)
}

// IsVariable reports whether a word starts with a capital or an underscore.
func IsVariable(name string) bool {
	r, _ := utf8.DecodeRuneInString(name)
	return r == '_' || unicode.IsUpper(r)
}

// ScanNumber returns the length of the unsigned decimal number that starts s.
// It includes a period only if a digit follows.
func ScanNumber(s string) int {
	isDigitAt := func(i int) bool { return i < len(s) && s[i]-'0' < 10 }
	skipDigits := func(i int) int {
		for isDigitAt(i) {
			i++
		}
		return i
	}
	n := skipDigits(0)
	if isDigitAt(n+1) && s[n] == '.' {
		n = skipDigits(n + 1)
	}
	if n+1 < len(s) && s[n]|0x20 == 'e' {
		if isDigitAt(n + 1) {
			return skipDigits(n + 1)
		}
		if isDigitAt(n+2) && (s[n+1] == '-' || s[n+1] == '+') {
			return skipDigits(n + 2)
		}
	}
	return n
}

// ParseNumber parses a number that ScanNumber matched, with an optional minus sign.
func ParseNumber(pos Pos, text string) (value.Value, error) {
	if !strings.ContainsFunc(text, func(r rune) bool { return r == '.' || r > '9' }) {
		n, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			return value.Value{}, Errorf(pos, "this integer does not fit in 64 bits; quote it, or add .0 to round it")
		}
		return value.Int(n), nil
	}
	x, _ := strconv.ParseFloat(text, 64)
	if math.IsInf(x, 0) {
		return value.Value{}, Errorf(pos, "this number is too large; the limit is about 1.8e308")
	}
	return value.Real(x), nil
}

// SkipSpace returns the first offset in s, from i on, that is neither whitespace nor in a # comment.
func SkipSpace(s string, i int) int {
	for i < len(s) {
		switch c := s[i]; {
		case c == ' ' || c-'\t' < 5:
			i++
		case c == '#':
			line, _, _ := strings.Cut(s[i:], "\n")
			i += len(line)
		case c < utf8.RuneSelf:
			return i
		default:
			r, n := utf8.DecodeRuneInString(s[i:])
			if !unicode.IsSpace(r) {
				return i
			}
			i += n
		}
	}
	return i
}

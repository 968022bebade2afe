package check

import (
	"strconv"
	"strings"
	"unicode"
)

// foldCase lowers ASCII letters only, as SQLite does when it compares names.
func foldCase(name string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, name)
}

// deriveColumnNames names a view's columns after arguments, or by position where a name is empty or taken.
func deriveColumnNames(arguments []string) []string {
	getPositionalName := func(i int) string { return "arg" + strconv.Itoa(i+1) }
	isTaken := map[string]bool{"": true, "prob": true, "log_prob": true}
	for i := range arguments {
		isTaken[getPositionalName(i)] = true
	}
	names := make([]string, len(arguments))
	for i, argument := range arguments {
		names[i] = toSnakeCase(argument)
		if isTaken[names[i]] {
			names[i] = getPositionalName(i)
		}
		isTaken[names[i]] = true
	}
	return names
}

// toSnakeCase turns DocID into doc_id, and URLPath into url_path.
func toSnakeCase(name string) string {
	var snake []rune
	runes := []rune(name)
	for i, r := range runes {
		if i > 0 && unicode.IsUpper(r) {
			before := runes[i-1]
			endsAcronym := unicode.IsUpper(before) && i+1 < len(runes) && unicode.IsLower(runes[i+1])
			if unicode.IsLower(before) || unicode.IsDigit(before) || endsAcronym {
				snake = append(snake, '_')
			}
		}
		snake = append(snake, unicode.ToLower(r))
	}
	return string(snake)
}

// FormatHint suggests the entry of names that is closest to name, or returns fallback if none is close.
func FormatHint(name string, names []string, fallback string) string {
	const maxLength = 100 // the edit distance takes quadratic time
	folded := []rune(foldCase(name))
	bestDistance := len(folded)/3 + 2
	for _, candidate := range names {
		if len(folded) > maxLength || len(candidate) > maxLength {
			continue
		}
		if d := computeEditDistance(folded, []rune(foldCase(candidate))); d < min(bestDistance, len(folded)) {
			bestDistance, fallback = d, "did you mean "+candidate+"?"
		}
	}
	return fallback
}

// computeEditDistance returns the Levenshtein distance between a and b.
func computeEditDistance(a, b []rune) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		diagonal := row[0]
		row[0]++
		for j := range b {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}

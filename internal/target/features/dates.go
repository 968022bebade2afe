package features

import (
	"errors"
	"slices"
	"time"

	"github.com/probrel/probrel/internal/dates"
)

// maxPlaceholderCount is the most distinct texts, such as NA or unknown, that stand for a missing number or date.
const maxPlaceholderCount = 3

// parseColumnDates parses texts as one column, which determines the order of day and month. It reports false if more
// than maxPlaceholderCount of them, or half, are no dates. Those get the zero time.
func parseColumnDates(texts []string) ([]time.Time, bool) {
	texts = slices.Clone(texts)
	for placeholderCount := 0; placeholderCount <= maxPlaceholderCount && 2*placeholderCount < len(texts); placeholderCount++ {
		if parsed, isDate := dates.DetectColumn(texts); isDate {
			return parsed, true
		}
		_, err := dates.ParseColumn(texts)
		cellErr, isCellError := errors.AsType[*dates.CellError](err)
		if !isCellError {
			break
		}
		texts[cellErr.Index] = ""
	}
	return nil, false
}

// parseDates returns the zero time for a text that is no date.
func parseDates(texts []string) []time.Time {
	parsed, isDate := parseColumnDates(texts)
	if isDate {
		return parsed
	}
	parsed = make([]time.Time, len(texts))
	for i := range texts {
		if date, isDate := dates.DetectColumn(texts[i : i+1]); isDate {
			parsed[i] = date[0]
		}
	}
	return parsed
}

// Package plural formats counts for reports.
package plural

import (
	"strings"

	"github.com/dustin/go-humanize"
)

// Count returns a number with its noun, as in "1 page" and "1,200 classes".
func Count(n int, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "s"):
		noun += "es"
	default:
		noun += "s"
	}
	return humanize.Comma(int64(n)) + " " + noun
}

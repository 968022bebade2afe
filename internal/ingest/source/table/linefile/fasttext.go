package linefile

import (
	"io"
	"slices"
	"strings"

	"github.com/probrel/probrel/internal/ingest/source/table"
)

const labelPrefix = "__label__"

// IsFastText reports whether the first line of head has a label token. If that line is unlabelled and
// is not a header either, a label token on any line qualifies.
func IsFastText(head string, sink table.Sink) bool {
	if !strings.Contains(head, labelPrefix) {
		return false
	}
	lines := splitHead(head)
	hasLabel := func(line string) bool { return slices.ContainsFunc(strings.Fields(line), isLabel) }
	firstCells := strings.FieldsFunc(lines[0], func(r rune) bool { return strings.ContainsRune(",;|\t", r) })
	isHeader := strings.Contains(lines[0], "\t") || slices.ContainsFunc(firstCells, sink.IsKnownColumn)
	startsWithLabel := func(line string) bool { return isLabel(line) && !strings.Contains(strings.Fields(line)[0], ",") }
	return hasLabel(lines[0]) || !isHeader && slices.ContainsFunc(lines, startsWithLabel)
}

func isLabel(token string) bool { return strings.HasPrefix(token, labelPrefix) }

// ReadFastText passes fastText's supervised format to sink, as the columns label and text.
func ReadFastText(in io.Reader, sink table.Sink) error {
	if err := sink.SetHeader(table.Header{Names: []string{"label", "text"}}); err != nil {
		return err
	}
	kinds := []table.CellKind{table.List, table.Scalar}
	return readLines(in, table.MaxRowBytes, func(line string, lineNumber int) error {
		var labels, words []string
		for token := range strings.FieldsSeq(line) {
			if label, found := strings.CutPrefix(token, labelPrefix); found {
				labels = append(labels, strings.TrimSuffix(label, ","))
			} else {
				words = append(words, token)
			}
		}
		return sink.AddRow(table.Row{Line: lineNumber, Cells: []string{strings.Join(labels, "\n"), strings.Join(words, " ")}, Kinds: kinds})
	})
}

package linefile

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/probrel/probrel/internal/ingest/source/table"
)

// MaxEdgeLineBytes limits a line of an edge list.
const MaxEdgeLineBytes = 64 << 10

var numberPair = regexp.MustCompile(`^\d+(\s*[,;]\s*\d+|\s+\d+(\s+[-\d.]+)*)$`)

// IsEdgeList reports whether head starts with a pair of numbers. If it starts with a comment,
// or expectsLinks is true, any pair of words that are not column names qualifies.
func IsEdgeList(head string, expectsLinks bool, sink table.Sink) bool {
	const checkedLineCount = 4
	lines := splitHead(head)
	expectsLinks = expectsLinks || len(lines) > 0 && isComment(lines[0])
	lines = slices.DeleteFunc(lines, isComment)
	if len(lines) == 0 {
		return false
	}
	ends := strings.Fields(lines[0])
	hasCSVSyntax := strings.ContainsAny(strings.Join(lines[:min(len(lines), checkedLineCount)], "\n"), `,;|"`)
	return numberPair.MatchString(lines[0]) || expectsLinks && len(ends) == 2 && !hasCSVSyntax && !slices.ContainsFunc(ends, sink.IsKnownColumn)
}

func isComment(line string) bool { return strings.HasPrefix(line, "#") || strings.HasPrefix(line, "%") }

// ReadEdgeList passes a SNAP edge list to sink, as an origin, a destination and unnamed columns for any further fields.
func ReadEdgeList(in io.Reader, sink table.Sink) error {
	isUndirected, fieldCount := false, 0
	return readLines(in, MaxEdgeLineBytes, func(line string, lineNumber int) error {
		cells := strings.FieldsFunc(line, func(r rune) bool { return r == ',' || r == ';' || unicode.IsSpace(r) })
		switch {
		case isComment(line) || len(cells) == 0:
			isUndirected = isUndirected || fieldCount == 0 && strings.Contains(strings.ToLower(line), "undirected")
			return nil
		case len(cells) > table.MaxColumns:
			return table.ErrTooManyColumns
		case fieldCount == 0:
			fieldCount = max(len(cells), 2)
			names := append([]string{"origin", "destination"}, make([]string, fieldCount-2)...)
			if isUndirected {
				names = append(names, "type")
			}
			if err := sink.SetHeader(table.Header{Names: names}); err != nil {
				return err
			}
		}
		if len(cells) != fieldCount {
			return fmt.Errorf("this line has %d fields, not %d; write one link on each line", len(cells), fieldCount)
		}
		if isUndirected {
			cells = append(cells, "Undirected")
		}
		return sink.AddRow(table.Row{Line: lineNumber, Cells: cells})
	})
}

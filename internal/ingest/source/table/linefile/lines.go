// Package linefile reads the headerless formats that have one row on each line: edge lists and fastText data.
package linefile

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/probrel/probrel/internal/ingest/source/record"
	"github.com/probrel/probrel/internal/ingest/source/table"
)

// readLines calls consume with each non-blank line of in, trimmed. A line of over maxBytes is an error.
func readLines(in io.Reader, maxBytes int, consume func(line string, lineNumber int) error) error {
	lines := bufio.NewScanner(in)
	lines.Split(scanAnyLines)
	lines.Buffer(nil, maxBytes+len("\r\n"))
	for lineNumber := 1; ; lineNumber++ {
		hasLine := lines.Scan()
		if errors.Is(lines.Err(), bufio.ErrTooLong) || len(lines.Bytes()) > maxBytes {
			return record.NewLineError(lineNumber, "this line is over the limit of %s; write one row on each line", humanize.IBytes(uint64(maxBytes)))
		}
		if !hasLine {
			return lines.Err()
		}
		if line := strings.TrimSpace(lines.Text()); line != "" {
			if err := table.CheckUTF8(line, lineNumber); err != nil {
				return err
			}
			if err := consume(line, lineNumber); err != nil {
				return table.WrapLineError(lineNumber, err)
			}
		}
	}
}

// scanAnyLines is bufio.ScanLines, but a CR without LF also ends a line.
func scanAnyLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	if end := bytes.IndexAny(data, "\r\n"); end >= 0 && end+1 < len(data) && data[end] == '\r' && data[end+1] != '\n' {
		return end + 1, data[:end], nil
	}
	return bufio.ScanLines(data, atEOF)
}

// splitHead returns the non-blank lines of head, trimmed.
func splitHead(head string) (lines []string) {
	for line := range strings.FieldsFuncSeq(head, func(r rune) bool { return r == '\r' || r == '\n' }) {
		if trimmed := strings.TrimSpace(line); trimmed != "" {
			lines = append(lines, trimmed)
		}
	}
	return lines
}

package csvfile

import (
	"errors"
	"io"
	"strings"

	"github.com/probrel/probrel/internal/ingest/source/record"
	"github.com/probrel/probrel/internal/ingest/source/table"
	"github.com/probrel/probrel/internal/spreadsheet"
)

const (
	chunkBytes = 256 << 10
	// maxBufferBytes fits the longest row, its terminator, and the byte that distinguishes CR from CRLF.
	maxBufferBytes = table.MaxRowBytes + 2
	// maxCells allows for empty margins, which do not count as columns.
	maxCells = 2 * table.MaxColumns
)

var errIncomplete = errors.New("the row continues beyond the buffer")

// parser splits text into rows. encoding/csv is unsuitable: it either rejects a quote inside an unquoted cell
// or reads the rest of the file into an unclosed quote, and it has no limit on the size of a row.
type parser struct {
	in        io.Reader
	separator byte
	text      string // read, but not yet parsed
	atEOF     bool   // of in
	line      int    // of the start of text
	cells     []string
}

// readRow returns the next row, or io.EOF. The following call reuses the row's slice.
func (p *parser) readRow() (table.Row, error) {
	for {
		row, err := p.parseRow()
		if !errors.Is(err, errIncomplete) {
			return row, err
		}
		if len(p.text) >= maxBufferBytes {
			return table.Row{}, record.NewLineError(p.line,
				"this row is over the limit of %d MiB; close its open quote, or remove the row", table.MaxRowBytes>>20)
		}
		if err := p.readMore(chunkBytes); err != nil {
			return table.Row{}, err
		}
	}
}

// readMore at least doubles the buffered text, so that a long row is parsed only a few times.
func (p *parser) readMore(minBytes int) error {
	byteCount := min(max(minBytes, len(p.text)), maxBufferBytes-len(p.text))
	var text strings.Builder
	text.Grow(len(p.text) + byteCount)
	text.WriteString(p.text)
	readCount, err := io.Copy(&text, io.LimitReader(p.in, int64(byteCount)))
	p.text, p.atEOF = text.String(), readCount < int64(byteCount)
	return err
}

func (p *parser) parseRow() (table.Row, error) {
	if p.text == "" && p.atEOF {
		return table.Row{}, io.EOF
	}
	p.cells = p.cells[:0]
	for offset := 0; ; {
		cell, end, err := p.parseCell(offset)
		if err != nil {
			return table.Row{}, err
		}
		// One byte of lookahead distinguishes CR from CRLF.
		if end+1 >= len(p.text) && !p.atEOF {
			return table.Row{}, errIncomplete
		}
		if len(p.cells) == maxCells {
			return table.Row{}, table.WrapLineError(p.line, table.ErrTooManyColumns)
		}
		p.cells = append(p.cells, spreadsheet.UnescapeFormula(cell))
		if end == len(p.text) || p.text[end] != p.separator {
			return p.consumeRow(end)
		}
		offset = end + 1
	}
}

func (p *parser) consumeRow(end int) (table.Row, error) {
	if err := table.CheckUTF8(p.text[:end], p.line); err != nil {
		return table.Row{}, err
	}
	row := table.Row{Line: p.line, Cells: p.cells}
	p.line = p.findLine(end) + 1
	p.text = strings.TrimPrefix(strings.TrimPrefix(p.text[end:], "\r"), "\n")
	return row, nil
}

// parseCell returns the cell that starts at offset, and the offset of its terminator.
func (p *parser) parseCell(offset int) (cell string, end int, err error) {
	opening := p.skipSpaces(offset)
	if opening == len(p.text) || p.text[opening] != '"' {
		cell, end = p.parseUnquotedCell(offset)
		return cell, end, nil
	}
	closing := p.findClosingQuote(opening)
	if closing < 0 && !p.atEOF {
		return "", 0, errIncomplete
	}
	if closing < 0 {
		return "", 0, record.NewLineError(p.findLine(opening), `a quote opens here and never closes; close it, or write a quote inside a cell as ""`)
	}
	content := p.text[opening+1 : closing]
	end = p.skipSpaces(closing + 1)
	if p.isCellEnd(end) {
		return unescapeQuotes(content), end, nil
	}
	// Many programs write TSV without quoting, so a cell may begin with a quotation.
	if p.separator == '\t' && !strings.ContainsAny(content, "\t\r\n") {
		cell, end = p.parseUnquotedCell(offset)
		return cell, end, nil
	}
	return "", 0, record.NewLineError(p.findLine(opening),
		`a quote opens here, and the next one (line %d) does not end the cell; close it, or write a quote inside a cell as ""`, p.findLine(closing))
}

// unescapeQuotes halves the quotes of content, which come in pairs. strings.ReplaceAll takes several times as long on HTML.
func unescapeQuotes(content string) string {
	var text strings.Builder
	for {
		index := strings.IndexByte(content, '"')
		if index < 0 && text.Len() == 0 {
			return content
		}
		text.Grow(len(content))
		if index < 0 {
			text.WriteString(content)
			return text.String()
		}
		text.WriteString(content[:index+1])
		content = content[index+2:]
	}
}

func (p *parser) parseUnquotedCell(offset int) (cell string, end int) {
	end = offset
	for !p.isCellEnd(end) {
		end++
	}
	return strings.TrimSpace(p.text[offset:end]), end
}

func (p *parser) findClosingQuote(opening int) int {
	for offset := opening + 1; ; offset += 2 {
		distance := strings.IndexByte(p.text[offset:], '"')
		if distance < 0 {
			return -1
		}
		offset += distance
		if offset+1 == len(p.text) || p.text[offset+1] != '"' {
			return offset
		}
	}
}

func (p *parser) isCellEnd(offset int) bool {
	if offset == len(p.text) {
		return true
	}
	c := p.text[offset]
	return c == p.separator || c == '\n' || c == '\r'
}

func (p *parser) skipSpaces(offset int) int {
	for offset < len(p.text) && p.text[offset] == ' ' {
		offset++
	}
	return offset
}

func (p *parser) findLine(offset int) int { return p.line + strings.Count(p.text[:offset], "\n") }

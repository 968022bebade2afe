// Package jsonfile reads JSON objects as rows: from JSON Lines, from arrays, and from a list inside a wrapper object.
package jsonfile

import (
	"bufio"
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/probrel/probrel/internal/ingest/source/input"
	"github.com/probrel/probrel/internal/ingest/source/record"
	"github.com/probrel/probrel/internal/ingest/source/table"
)

// jsonStart skips comments and a Markdown fence, so that they are reported as errors in JSON rather than in CSV.
var jsonStart = regexp.MustCompile(`^(\s*(#|//|\x60).*\n)*\s*(\[\s*\]\s*)*((\[\s*)?\{\s*["}]|\[\s*\]\s*$)`)

// IsJSON reports whether head starts with an object or an array of objects.
func IsJSON(head string) bool { return jsonStart.MatchString(head) }

// reader streams the rows of a file.
type reader struct {
	decoder *jsontext.Decoder
	rows    *rowBuffer
	// unconsumed is the text from offset on that the decoder has buffered. It starts at line.
	// The decoder reports offsets only, so lines are counted here.
	unconsumed bytes.Buffer
	offset     int64
	line       int
	// isTopLevelRow is true if the latest row was not inside an array or a wrapper.
	isTopLevelRow bool
}

// Read passes the objects of the UTF-8 text in to sink. Their keys are the columns.
func Read(in io.Reader, sink table.Sink) error {
	buffered := bufio.NewReaderSize(in, outlineBytes)
	head, _ := buffered.Peek(outlineBytes) // A read error recurs later.
	r := &reader{rows: newRowBuffer(sink), line: 1}
	rowsPath := findRowsPath(head, r.rows.pathsByRoot)
	if rowsPath != nil {
		sink.Warn(fmt.Sprintf("read the rows in %.100q, and nothing else of the object around them", strings.Join(rowsPath, ".")))
	}
	r.decoder = newDecoder(&input.Meter{Reader: io.TeeReader(buffered, &r.unconsumed), Check: func(int64) error {
		return r.checkSize(r.unconsumed.Len() - outlineBytes)
	}})
	for r.decoder.PeekKind() != 0 {
		if err := r.readRows(rowsPath); err != nil {
			return r.locateError(err)
		}
	}
	if _, err := r.decoder.ReadToken(); err != io.EOF { // A wrapped EOF is a truncated file.
		return r.locateError(err)
	}
	if r.isTopLevelRow && (r.rows.isColumnOriented() || r.rows.isUndetectedWrapper()) {
		return errors.New(`the file is one JSON object that contains all the rows; write an object for each row, ` +
			`as pandas does with orient="records", or extract their list, as in jq '.items[]'`)
	}
	return r.rows.flush()
}

// newDecoder accepts unpaired surrogates, which truncated JavaScript strings have. Invalid bytes are checked separately.
func newDecoder(in io.Reader) *jsontext.Decoder {
	return jsontext.NewDecoder(in, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// readRows reads the next value: an array of rows, or an object that is a row or has rows at path.
func (r *reader) readRows(path []string) error {
	switch kind := r.decoder.PeekKind(); {
	case kind == '[':
		return r.readElements(']', func() error {
			if r.decoder.PeekKind() == '[' {
				return errNotObject
			}
			return r.readRows(path)
		})
	case kind == '{' && len(path) > 0:
		return r.readElements('}', func() error {
			name, err := r.decoder.ReadToken()
			if err != nil {
				return err
			}
			if name.String() == path[0] && r.decoder.PeekKind() != 'n' {
				return r.readRows(path[1:])
			}
			return r.decoder.SkipValue()
		})
	case kind == '{':
		return r.readRow()
	default:
		if _, err := r.decoder.ReadToken(); err != nil {
			return err
		}
		return errNotObject
	}
}

var errNotObject = errors.New("a row must be an object")

// readElements consumes an array or an object, and calls readElement for each element or member.
func (r *reader) readElements(closing jsontext.Kind, readElement func() error) error {
	_, err := r.decoder.ReadToken()
	for err == nil && r.decoder.PeekKind() != closing {
		err = readElement()
	}
	if err == nil {
		_, err = r.decoder.ReadToken()
	}
	return err
}

func (r *reader) readRow() error {
	r.isTopLevelRow = r.decoder.StackDepth() == 0
	// PeekKind has buffered the opening brace.
	separatorLength := max(0, bytes.IndexByte(r.decoder.UnreadBuffer(), '{'))
	if err := r.consumeText(r.decoder.InputOffset() + int64(separatorLength)); err != nil {
		return err
	}
	object := object{line: r.line}
	err := r.readElements('}', func() error {
		token, err := r.decoder.ReadToken()
		if err != nil {
			return err
		}
		key := token.String()
		raw, err := r.decoder.ReadValue()
		if err == nil {
			r.rows.addMember(&object, key, raw)
		}
		return err
	})
	byteCount := int(r.decoder.InputOffset() - r.offset)
	if err == nil {
		err = r.checkSize(byteCount)
	}
	if err == nil {
		err = r.consumeText(r.decoder.InputOffset())
	}
	if err != nil {
		return err
	}
	return r.rows.addObject(object, byteCount)
}

func (r *reader) checkSize(byteCount int) error {
	if byteCount > table.MaxRowBytes {
		return record.NewLineError(r.line, "the object that starts here is over the limit of %d MiB; remove it", table.MaxRowBytes>>20)
	}
	return nil
}

// consumeText advances offset to end, and checks that the text up to there is UTF-8.
func (r *reader) consumeText(end int64) error {
	text := string(r.unconsumed.Next(int(end - r.offset)))
	err := table.CheckUTF8(text, r.line)
	r.line, r.offset = r.line+strings.Count(text, "\n"), end
	return err
}

// locateError attributes a syntax error to the line at which its row starts.
func (r *reader) locateError(err error) error {
	if _, isSyntax := errors.AsType[*jsontext.SyntacticError](err); !isSyntax && !errors.Is(err, errNotObject) {
		return err
	}
	text := r.unconsumed.Bytes()
	line := r.line + bytes.Count(text[:len(text)-len(bytes.TrimLeft(text, "[], \t\r\n"))], []byte("\n"))
	return record.NewLineError(line, "what starts here is not a whole JSON object (%.200s); correct or remove it",
		strings.TrimPrefix(err.Error(), "jsontext: "))
}

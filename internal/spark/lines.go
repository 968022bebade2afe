package spark

import (
	"bufio"
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"strconv"
)

// maxLineLength is the size limit of a row, doubled for hexadecimal and again for JSON escapes.
const maxLineLength = 1 << 30

// fileLines reassembles files from the lines that Spark sends. Read returns the content of the current file.
type fileLines struct {
	rows *bufio.Scanner
	// number and name identify the current file.
	number int64
	name   string

	// hasUnreadLine is set while the current line of rows is not yet consumed.
	hasUnreadLine, isAtEnd bool
	pending                bytes.Buffer
	size                   int64
	isUTF16                bool
}

func newFileLines(in io.Reader) *fileLines {
	f := &fileLines{rows: bufio.NewScanner(in), isAtEnd: true}
	f.rows.Buffer(make([]byte, 64<<10), maxLineLength)
	f.hasUnreadLine = f.rows.Scan()
	return f
}

func (f *fileLines) splitLine() (number int64, name, line []byte, err error) {
	digits, rest, _ := bytes.Cut(f.rows.Bytes(), []byte("\t"))
	name, line, _ = bytes.Cut(rest, []byte("\t"))
	number, err = strconv.ParseInt(string(digits), 10, 64)
	return number, name, line, err
}

// advanceFile moves to the next file, and returns false after the last.
func (f *fileLines) advanceFile() (bool, error) {
	if _, err := io.Copy(io.Discard, f); err != nil || !f.hasUnreadLine {
		return false, errors.Join(err, f.rows.Err())
	}
	number, name, line, err := f.splitLine()
	f.number, f.name, f.size, f.isAtEnd = number, string(name), -1, false
	f.isUTF16 = bytes.HasPrefix(line, []byte("FFFE")) || bytes.HasPrefix(line, []byte("FEFF"))
	return true, err
}

func (f *fileLines) Read(p []byte) (int, error) {
	for f.pending.Len() < len(p) && !f.isAtEnd {
		if err := f.appendLine(); err != nil {
			return 0, err
		}
	}
	return f.pending.Read(p)
}

func (f *fileLines) appendLine() error {
	if err := f.rows.Err(); err != nil {
		return fmt.Errorf("reading a line: %w", err)
	}
	number, _, digits, err := f.splitLine()
	if !f.hasUnreadLine || number != f.number {
		// Spark does not report whether the last line was terminated. An extra line break is harmless, unless it leaves
		// half a UTF-16 code unit.
		f.isAtEnd = true
		if !f.isUTF16 || f.size%2 == 1 {
			f.pending.WriteByte('\n')
		}
		return nil
	}
	f.size++
	if f.size > 0 {
		f.pending.WriteByte('\n')
	}
	line, hexErr := hex.AppendDecode(f.pending.AvailableBuffer(), digits)
	f.pending.Write(line)
	f.size, f.hasUnreadLine = f.size+int64(len(line)), f.rows.Scan()
	return errors.Join(err, hexErr)
}

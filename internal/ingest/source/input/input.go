// Package input decompresses the bytes of a file within fixed limits, and exposes their start for format detection.
package input

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/klauspost/compress/gzip"

	"github.com/probrel/probrel/internal/ingest/source/record"
)

// Compressed input may expand to BaseExpansionBytes plus MaxExpansionRatio times its size. Real crawls stay under 50 times.
const (
	BaseExpansionBytes = 256 << 20
	MaxExpansionRatio  = 200
)

// HeadBytes is the length of the prefix from which a format is detected.
const HeadBytes = 64 << 10

// MaxBufferedBytes limits a file that needs random access, but arrives as a stream and is therefore read into memory.
const MaxBufferedBytes = 1 << 30

// ErrExpansion is the error for input that expands beyond the limit.
var ErrExpansion = fmt.Errorf("it decompresses to over %d times its size, which is the limit; if it is genuine, save it uncompressed first", MaxExpansionRatio)

// NewCorruptError returns the error for a file whose structure is invalid because of cause.
func NewCorruptError(cause error) error {
	return fmt.Errorf("the file is truncated or corrupt (%w); copy or export it again", cause)
}

// Input is the decompressed content of a file.
type Input struct {
	*bufio.Reader
	// Head is the start of the content. It is valid until the first read.
	Head []byte
	// file is nil unless the content is an uncompressed regular file.
	file   *io.SectionReader
	budget *budget
	// IsMember is true for a file inside an archive.
	IsMember bool
}

// budget counts all levels of decompression of one file together, so that nesting does not multiply the limit.
type budget struct {
	source        Meter
	expandedBytes int64
}

// New returns the content of raw, decompressed if it is gzip. It resets and uses buffer, whose size must be HeadBytes.
// file gives random access to the same bytes as raw, and may be nil.
func New(raw io.Reader, buffer *bufio.Reader, file *io.SectionReader) (Input, error) {
	in := Input{Reader: buffer, file: file, budget: &budget{source: Meter{Reader: raw}}}
	buffer.Reset(&in.budget.source)
	return in.decompress()
}

// OpenMember is New for a member of the archive in. isCompressed is true if raw is the output of a decompressor.
func (in Input) OpenMember(raw io.Reader, buffer *bufio.Reader, isCompressed bool) (Input, error) {
	if isCompressed {
		raw = decompressor{raw, in.budget}
	}
	buffer.Reset(raw)
	return Input{Reader: buffer, budget: in.budget, IsMember: true}.decompress()
}

func (in Input) decompress() (Input, error) {
	head, err := in.Peek(HeadBytes)
	if bytes.HasPrefix(head, []byte("\x1f\x8b")) {
		decompressed, gzipErr := gzip.NewReader(in.Reader)
		if gzipErr != nil {
			return Input{}, NewCorruptError(gzipErr)
		}
		in.Reader, in.file = bufio.NewReaderSize(decompressor{decompressed, in.budget}, HeadBytes), nil
		head, err = in.Peek(HeadBytes)
	}
	if err == io.EOF { //nolint:errorlint // A wrapped EOF is a truncated file.
		err = nil
	}
	in.Head = head
	return in, err
}

// AddExpansion counts byteCount bytes that a format's own decompression produces, and checks the limit.
func (in Input) AddExpansion(byteCount int64) error { return in.budget.add(byteCount) }

func (b *budget) add(byteCount int64) error {
	limit := BaseExpansionBytes + MaxExpansionRatio*b.source.ByteCount
	if byteCount < 0 || byteCount > limit-b.expandedBytes {
		b.expandedBytes = math.MaxInt64
		return ErrExpansion
	}
	b.expandedBytes += byteCount
	return nil
}

// OpenRandomAccess returns the whole content, for a format that cannot be streamed. Nothing must have been read before.
func (in Input) OpenRandomAccess() (*io.SectionReader, error) {
	if in.file != nil {
		in.budget.source.ByteCount = in.file.Size()
		return in.file, nil
	}
	content, err := io.ReadAll(io.LimitReader(in, MaxBufferedBytes+1))
	if len(content) > MaxBufferedBytes {
		return nil, fmt.Errorf("this format is read into memory unless it is a regular file, and the limit is %d GiB; "+
			"import it by its path, uncompressed", MaxBufferedBytes>>30)
	}
	return io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content))), err
}

// ReadPage reads all of in. isWithinLimit is false if that is over record.MaxPageBytes.
func ReadPage(in io.Reader) (content []byte, isWithinLimit bool, err error) {
	content, err = io.ReadAll(io.LimitReader(in, record.MaxPageBytes+1))
	return content, len(content) <= record.MaxPageBytes, err
}

// Meter counts the bytes read from Reader.
type Meter struct {
	Reader    io.Reader
	ByteCount int64
	// Check, if not nil, is called with ByteCount before each read, and its error fails the read.
	Check func(byteCount int64) error
}

func (m *Meter) Read(buffer []byte) (int, error) {
	if m.Check != nil {
		if err := m.Check(m.ByteCount); err != nil {
			return 0, err
		}
	}
	count, err := m.Reader.Read(buffer)
	m.ByteCount += int64(count)
	return count, err
}

// decompressor charges the output of a decompressing reader to a budget, and reports its errors as corruption of the file.
type decompressor struct {
	reader io.Reader
	budget *budget
}

func (d decompressor) Read(buffer []byte) (int, error) {
	count, err := d.reader.Read(buffer)
	if budgetErr := d.budget.add(int64(count)); budgetErr != nil {
		return 0, budgetErr
	}
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, context.Canceled) && !errors.Is(err, ErrExpansion) {
		err = NewCorruptError(err)
	}
	return count, err
}

// CatchCorruption calls a library's parser, and reports its error or panic as corruption of the file.
func CatchCorruption(parse func() error) (err error) {
	defer func() {
		if recovered := recover(); recovered != nil {
			err = NewCorruptError(fmt.Errorf("%v", recovered))
		}
	}()
	if err := parse(); err != nil {
		return NewCorruptError(errors.New(err.Error())) // A wrapped EOF could be mistaken for the end of the rows.
	}
	return nil
}

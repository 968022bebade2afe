// Package source reads files and directories into records. It detects each format from the content, and contains no SQL.
// Its subpackages read one family of formats each: web, mailbox and table. Package columns interprets the rows of a table.
package source

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/probrel/probrel/internal/charset"
	"github.com/probrel/probrel/internal/fileaccess"
	"github.com/probrel/probrel/internal/ingest/source/columns"
	"github.com/probrel/probrel/internal/ingest/source/input"
	"github.com/probrel/probrel/internal/ingest/source/record"
	"github.com/probrel/probrel/internal/ingest/source/table"
	"github.com/probrel/probrel/internal/ingest/source/web"
	"github.com/probrel/probrel/internal/progress"
)

// Stdin is the path that denotes standard input.
const Stdin = "-"

const stdinName = "stdin"

// Files has the files and directories of one import, and the options for reading them.
type Files struct {
	Paths []string
	// Encoding applies to text that declares no charset. It is empty for UTF-8.
	Encoding string
	Choices  columns.Overrides

	// web has the state that spans files. It is nil until the first read.
	web *web.Reader
}

// Read adds the records of path to out. It must be called for each of f.Paths in order,
// because the last call also adds what depends on all files.
func (f *Files) Read(ctx context.Context, path string, out *record.Stream) error {
	isLast := len(f.Paths) == 0 || path == f.Paths[len(f.Paths)-1]
	return locateError(path, f.readRecords(ctx, out, isLast, func(c *collection) error {
		if isDirectory(ctx, path) {
			return c.readDirectory(path, f.getKeyName(path), f.hasOtherDirectory(ctx, path))
		}
		return openFile(ctx, path, func(in input.Input) error { return c.readSingleFile(f.getKeyName(path), in) })
	}))
}

// ReadStream is Read for the content of a single file called name.
func (f Files) ReadStream(ctx context.Context, name string, content io.Reader, out *record.Stream) error {
	return locateError(name, f.readRecords(ctx, out, true, func(c *collection) error {
		in, err := input.New(content, newBuffer(), nil)
		if err != nil {
			return err
		}
		return c.readSingleFile(name, in)
	}))
}

func (f *Files) readRecords(ctx context.Context, out *record.Stream, isLast bool, read func(*collection) error) error {
	if f.web == nil {
		charsets, err := charset.NewDecoder(f.Encoding)
		if err != nil {
			return err
		}
		f.web = &web.Reader{Charsets: charsets}
	}
	f.web.Out = out
	if err := read(newCollection(ctx, f.web, f.Choices)); err != nil {
		return err
	}
	if isLast {
		f.web.Finish()
		for _, warning := range f.web.Charsets.Warnings() {
			out.Warn(warning)
		}
		f.web = nil
	}
	return out.Flush()
}

// ReadTable passes the header and the rows of path to sink.
func (f Files) ReadTable(ctx context.Context, path string, sink table.Sink) error {
	charsets, err := charset.NewDecoder(f.Encoding)
	if err != nil {
		return err
	}
	reader := tableReader{ctx: ctx, encoding: charsets.Default(), consume: func(_ string, readRows func(table.Sink) error) error {
		return readRows(sink)
	}}
	return locateError(path, openFile(ctx, path, func(in input.Input) error { return reader.readFile(path, in) }))
}

func newBuffer() *bufio.Reader { return bufio.NewReaderSize(nil, input.HeadBytes) }

// openFile calls read with the content of path, and reports the progress through it.
func openFile(ctx context.Context, path string, read func(input.Input) error) error {
	var file *os.File
	var err error
	if path == Stdin {
		file, err = fileaccess.Stdin(ctx)
	} else {
		file, err = fileaccess.Open(ctx, path)
	}
	if err != nil {
		return err
	}
	if path != Stdin {
		defer func() { _ = file.Close() }()
	}
	section, size, stage := openSection(file), int64(0), "reading "+filepath.Base(path)
	if section != nil {
		size = section.Size()
	}
	in, err := input.New(&input.Meter{Reader: file, Check: func(byteCount int64) error {
		progress.Report(stage, byteCount, size)
		return ctx.Err()
	}}, newBuffer(), section)
	if err != nil {
		return err
	}
	return read(in)
}

// openSection returns random access to file, or nil unless it is a regular file.
func openSection(file fs.File) *io.SectionReader {
	info, err := file.Stat()
	if readerAt, isReaderAt := file.(io.ReaderAt); isReaderAt && err == nil && info.Mode().IsRegular() {
		return io.NewSectionReader(readerAt, 0, info.Size())
	}
	return nil
}

// getKeyName returns the name of path in the keys of its pages: its base name, unless another of f.Paths has the same.
func (f *Files) getKeyName(path string) string {
	if path == Stdin {
		return stdinName
	}
	name := getBaseName(path)
	for _, other := range f.Paths {
		if other != path && strings.HasSuffix(strings.TrimRight(strings.TrimSuffix(other, ".gz"), `/\`), name) && getBaseName(other) == name {
			return strings.TrimSuffix(filepath.ToSlash(filepath.Clean(path)), ".gz")
		}
	}
	return name
}

func getBaseName(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	return strings.TrimSuffix(filepath.Base(path), ".gz")
}

func (f *Files) hasOtherDirectory(ctx context.Context, path string) bool {
	for _, other := range f.Paths {
		if other != path && isDirectory(ctx, other) {
			return true
		}
	}
	return false
}

func isDirectory(ctx context.Context, path string) bool {
	info, err := fileaccess.Stat(ctx, path)
	return path != Stdin && err == nil && info.IsDir()
}

// FileError is an error in an input file. Err is another FileError if it occurred in a member of a directory or archive.
type FileError struct {
	Path string
	// Line is 0 if the error has no line.
	Line int
	Err  error
}

func (e *FileError) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: %v", e.Path, e.Err)
	}
	return fmt.Sprintf("%s:%d: %v", e.Path, e.Line, e.Err)
}

func (e *FileError) Unwrap() error { return e.Err }

// locateError wraps err in a FileError for path, unless it is nil.
func locateError(path string, err error) error {
	if path == Stdin {
		path = stdinName
	}
	if lineErr, ok := errors.AsType[*record.LineError](err); ok {
		return &FileError{path, lineErr.Line, lineErr.Err}
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok && pathErr.Path == path {
		return &FileError{path, 0, fmt.Errorf("%w; check the path", pathErr.Err)}
	}
	if err != nil {
		return &FileError{path, 0, err}
	}
	return nil
}

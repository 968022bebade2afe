package source

import (
	"bufio"
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/probrel/probrel/internal/index/mail"
	"github.com/probrel/probrel/internal/ingest/source/columns"
	"github.com/probrel/probrel/internal/ingest/source/input"
	"github.com/probrel/probrel/internal/ingest/source/table"
	"github.com/probrel/probrel/internal/ingest/source/table/csvfile"
	"github.com/probrel/probrel/internal/ingest/source/table/jsonfile"
	"github.com/probrel/probrel/internal/ingest/source/table/linefile"
	"github.com/probrel/probrel/internal/ingest/source/table/parquetfile"
	"github.com/probrel/probrel/internal/ingest/source/table/xlsxfile"
)

var (
	errBareCR = errors.New("this is mail whose lines end in CR alone; convert it, as with tr '\\r' '\\n'")
	errBinary = errors.New("this is not text; decompress an archive, or name the encoding, as in --encoding utf-16le")
	errOLE    = errors.New("this is an .xls file, an encrypted workbook or another old Office format; save it as .xlsx or CSV, without a password")
)

// binarySignatures are those of an empty zip file, zstd, bzip2, xz and PDF.
var binarySignatures = []string{"PK\x05\x06", "\x28\xb5\x2f\xfd", "BZh91AY", "\xfd7zXZ", "%PDF-"}

// tableReader dispatches a tabular file to the reader of its format.
type tableReader struct {
	ctx context.Context
	// encoding applies to text without a BOM. It is nil for UTF-8.
	encoding     encoding.Encoding
	expectedKind columns.Kind
	// consume calls readRows with the sink for the table called name.
	consume func(name string, readRows func(table.Sink) error) error
}

func (t tableReader) readFile(name string, in input.Input) error {
	switch detectFormat(name, in.Head) {
	case zipFormat:
		return t.readZip(name, in)
	case parquetFormat:
		return t.consume(name, func(sink table.Sink) error { return parquetfile.Read(t.ctx, in, sink) })
	default:
		return t.consume(name, func(sink table.Sink) error { return t.readText(in, sink) })
	}
}

// readZip reads a workbook, or else each table in a zip file that is not itself inside one.
func (t tableReader) readZip(name string, in input.Input) error {
	archive, err := openZip(in)
	if err != nil {
		return err
	}
	if archive.isWorkbook() {
		return t.readWorkbook(name, archive)
	}
	if err := archive.checkNotDocument(); err != nil {
		return err
	}
	members := slices.DeleteFunc(archive.names, func(member string) bool { return !isTableName(member) })
	if len(members) == 0 || in.IsMember {
		return errors.New("it contains no table that can be read; extract the archive first")
	}
	for _, member := range members {
		if err := archive.open(member, func(in input.Input) error { return t.readFile(member, in) }); err != nil {
			return locateError(member, err)
		}
	}
	return nil
}

func (t tableReader) readWorkbook(name string, archive *zipArchive) error {
	workbook := xlsxfile.Workbook{Content: archive.content, Parts: archive.reader.File, AddExpansion: archive.in.AddExpansion}
	return t.consume(name, func(sink table.Sink) error { return workbook.Read(t.ctx, sink) })
}

// readText reads JSON, fastText data, an edge list or CSV.
func (t tableReader) readText(in io.Reader, sink table.Sink) error {
	// UTF-8 is passed through undecoded, so that the readers can report the line of an invalid byte.
	decoder := transform.Transformer(transform.Nop)
	if t.encoding != nil {
		decoder = t.encoding.NewDecoder()
	}
	text := bufio.NewReaderSize(transform.NewReader(in, unicode.BOMOverride(decoder)), input.HeadBytes)
	peeked, err := text.Peek(input.HeadBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	mayBeLinks := t.expectedKind == "" || t.expectedKind == columns.Links
	switch head := string(peeked); {
	case strings.HasPrefix(head, "\xd0\xcf\x11\xe0"):
		return errOLE
	case isBinary(head):
		return errBinary
	case jsonfile.IsJSON(head):
		return jsonfile.Read(text, sink)
	case !strings.Contains(head, "\n") && mail.IsMessage(strings.ReplaceAll(head, "\r", "\n")):
		return errBareCR
	case linefile.IsFastText(head, sink):
		return linefile.ReadFastText(text, sink)
	case mayBeLinks && linefile.IsEdgeList(head, t.expectedKind == columns.Links, sink):
		return linefile.ReadEdgeList(text, sink)
	default:
		return csvfile.Read(text, sink)
	}
}

func isBinary(head string) bool {
	firstLine, _, _ := strings.Cut(head, "\n")
	return strings.Contains(firstLine, "\x00") ||
		slices.ContainsFunc(binarySignatures, func(signature string) bool { return strings.HasPrefix(head, signature) })
}

package xlsxfile

import (
	"archive/zip"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/net/html/charset"

	"github.com/probrel/probrel/internal/ingest/source/input"
	"github.com/probrel/probrel/internal/ingest/source/table"
	"github.com/probrel/probrel/internal/plural"
)

// MaxDepth limits the nesting of XML elements in a sheet.
const MaxDepth = 100

// checkParts enforces the limits, and verifies the sheets. excelize treats a malformed sheet as if it ended at the error.
func (w Workbook) checkParts(ctx context.Context, sink table.Sink) error {
	totalBytes, uncomputedCount := uint64(0), 0
	for _, part := range w.Parts {
		totalBytes += min(part.UncompressedSize64, MaxBytes+1)
		if strings.EqualFold(part.Name, "xl/workbook.bin") {
			return errors.New("this is an .xlsb file; save it as .xlsx or CSV")
		}
	}
	if totalBytes > MaxBytes {
		return fmt.Errorf("the workbook decompresses to over the limit of %d GiB; save the sheet as CSV", MaxBytes>>30)
	}
	if err := w.AddExpansion(int64(totalBytes)); err != nil {
		return err
	}
	for _, part := range w.Parts {
		count, err := checkPart(ctx, part)
		if ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			return input.NewCorruptError(fmt.Errorf("%.100s: %w", part.Name, err))
		}
		uncomputedCount += count
	}
	if uncomputedCount > 0 {
		sink.Warn(fmt.Sprintf("the workbook has %s without a stored result, read as empty; open and save it in a spreadsheet program",
			plural.Count(uncomputedCount, "formula")))
	}
	return nil
}

// checkPart verifies the checksum of part and, if it is a sheet, its XML. It counts the formulas that have no value.
func checkPart(ctx context.Context, part *zip.File) (uncomputedCount int, err error) {
	opened, err := part.Open()
	if err != nil {
		return 0, err
	}
	defer func() { _ = opened.Close() }()
	content := &input.Meter{Reader: opened, Check: func(int64) error { return ctx.Err() }}
	if name := strings.ToLower(part.Name); !strings.Contains(name, "worksheets") || !strings.HasSuffix(name, ".xml") {
		_, err := io.Copy(io.Discard, content)
		return 0, err
	}
	decoder := xml.NewDecoder(content)
	decoder.CharsetReader = charset.NewReaderLabel
	depth, element, isText, isUncomputed := 0, "", false, false
	for {
		token, err := decoder.Token()
		if err == io.EOF { //nolint:errorlint // Token returns it unwrapped, and only outside every element.
			return uncomputedCount, nil
		} else if err != nil {
			return 0, err
		}
		switch token := token.(type) {
		case xml.StartElement:
			depth, element = depth+1, token.Name.Local
			if depth > MaxDepth {
				return 0, fmt.Errorf("elements are nested deeper than the limit of %d", MaxDepth)
			}
			if element == "c" {
				isText, isUncomputed = hasTextType(token), false
			}
			isUncomputed = isUncomputed || element == "f" && !isText
		case xml.CharData:
			isUncomputed = isUncomputed && element != "v"
		case xml.EndElement:
			depth, element = depth-1, ""
			if token.Name.Local == "c" && isUncomputed {
				uncomputedCount++
			}
		}
	}
}

// hasTextType reports whether cell has a formula whose result is text, which may legitimately be empty.
func hasTextType(cell xml.StartElement) bool {
	for _, attribute := range cell.Attr {
		if attribute.Name.Local == "t" {
			return attribute.Value == "str"
		}
	}
	return false
}

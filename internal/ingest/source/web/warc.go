package web

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/probrel/probrel/internal/ingest/source/input"
	"github.com/probrel/probrel/internal/ingest/source/record"
	"github.com/probrel/probrel/internal/sqlite/value"
)

const truncatedProblem = "the archived body is truncated or corrupt, so only its start was imported"

// ReadWARC adds the pages of a WARC or WET file. It streams the records, so that a large one costs no memory.
func (r *Reader) ReadWARC(in *bufio.Reader) error {
	block := bufio.NewReader(nil)
	for recordNumber := 1; r.Out.Err() == nil; recordNumber++ {
		if err := r.readRecord(in, block); err == io.EOF { //nolint:errorlint // A wrapped EOF is a truncated record.
			return nil
		} else if err != nil {
			return fmt.Errorf("record %d: %w", recordNumber, err)
		}
	}
	return r.Out.Err()
}

// readRecord reads the next record of in, and uses block as the buffer for its content.
func (r *Reader) readRecord(in, block *bufio.Reader) error {
	fields, err := readRecordHeader(in)
	if err != nil {
		return err
	}
	length, err := strconv.ParseUint(fields.getValue("Content-Length"), 10, 62)
	if err != nil {
		return input.NewCorruptError(errors.New("no Content-Length"))
	}
	content := &io.LimitedReader{R: in, N: int64(length)}
	block.Reset(content)
	if fields.getValue("WARC-Segment-Number") != "" {
		r.addSegment(fields, block)
	} else {
		r.readBlock(fields, block)
	}
	// A read error, which readBlock would take for a corrupt response, recurs here.
	if _, err := io.Copy(io.Discard, content); err != nil {
		return err
	}
	if content.N > 0 {
		return input.NewCorruptError(io.ErrUnexpectedEOF)
	}
	return nil
}

func readRecordHeader(in *bufio.Reader) (header, error) {
	for {
		line, err := in.ReadSlice('\n')
		switch {
		case err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, bufio.ErrBufferFull):
			return "", err
		case bytes.HasPrefix(line, []byte("WARC/")):
			fields, err := readHeader(in)
			if err == io.ErrUnexpectedEOF || errors.Is(err, errHeaderTooLarge) { //nolint:errorlint // A wrapped one is described already.
				err = input.NewCorruptError(err)
			}
			return fields, err
		case len(bytes.TrimSpace(line)) > 0:
			return "", input.NewCorruptError(errors.New("the previous record is longer than its Content-Length"))
		case errors.Is(err, io.EOF):
			return "", io.EOF
		}
	}
}

func (r *Reader) readBlock(fields header, block *bufio.Reader) {
	url, recordType := getURI(fields, "WARC-Target-URI"), strings.ToLower(fields.getValue("WARC-Type"))
	isHTTP, isDocument := strings.HasPrefix(strings.ToLower(url), "http"), recordType == "resource" || recordType == "conversion"
	isPage := false
	switch contentType := fields.getContentType(); {
	case url == "":
	case recordType == "revisit":
		r.readRevisit(url, fields, block)
	case recordType == "response" && isHTTP:
		isPage = r.readResponse(url, block)
	case isDocument && record.IsHTML(contentType.essence):
		isPage = r.readBody(url, block, contentType)
	case recordType == "conversion" && contentType.essence == "text/plain":
		isPage = r.readBody(url, block, contentType)
	case isDocument && isHTTP:
		r.Out.Skip(fmt.Sprintf("not HTML (%.60s)", contentType.essence))
	}
	for _, name := range []string{"WARC-Payload-Digest", "WARC-Record-ID"} {
		if id := fields.getValue(name); isPage && id != "" && recordType != "conversion" {
			if r.urlByCapture == nil {
				r.urlByCapture = map[string]string{}
			}
			r.urlByCapture[id] = url
		}
	}
}

// readRevisit makes url an alias of the earlier capture that has the same content.
func (r *Reader) readRevisit(url string, fields header, block *bufio.Reader) {
	if _, err := block.Peek(1); err == nil {
		if _, mayBeHTML := r.readResponseHeader(url, block); !mayBeHTML {
			return
		}
	}
	r.Out.MarkExisting(url)
	r.Out.Skip("a revisit of an earlier capture")
	original := cmp.Or(getURI(fields, "WARC-Refers-To-Target-URI"),
		r.urlByCapture[fields.getValue("WARC-Refers-To")], r.urlByCapture[fields.getValue("WARC-Payload-Digest")])
	if original != "" {
		r.Out.MarkExisting(original)
		r.Out.AddAlias(url, original)
	}
}

// readResponseHeader records a redirect, or the reason why the response in block has no page.
func (r *Reader) readResponseHeader(url string, block *bufio.Reader) (parsed response, mayBeHTML bool) {
	parsed, err := parseResponse(block)
	switch essence := parsed.header.getContentType().essence; {
	case err != nil:
		r.Out.Skip(fmt.Sprintf("a corrupt HTTP response (%v)", err))
	case parsed.status/100 != 2:
		r.Out.AddErrorResponse(url, parsed.status, parsed.header.getValue("Location"))
	case essence != "" && !record.IsHTML(essence):
		r.Out.Skip(fmt.Sprintf("not HTML (%.60s)", essence))
	case parsed.isLaterRange():
		r.Out.Skip("a partial response")
	default:
		return parsed, true
	}
	return parsed, false
}

// readResponse reports whether it added a page.
func (r *Reader) readResponse(url string, block *bufio.Reader) bool {
	parsed, mayBeHTML := r.readResponseHeader(url, block)
	if !mayBeHTML {
		return false
	}
	body, err := parsed.decodeBody()
	if err != nil {
		r.Out.Skip(fmt.Sprintf("a body that cannot be decoded (%v)", err))
		return false
	}
	contentType := parsed.header.getContentType()
	if start, _ := body.Peek(sniffBytes); contentType.essence == "" && len(start) > 0 {
		contentType.essence, _, _ = strings.Cut(http.DetectContentType(start), ";")
		if !record.IsHTML(contentType.essence) {
			r.Out.Skip(fmt.Sprintf("not HTML (%s)", contentType.essence))
			return false
		}
	}
	return r.readBody(url, body, contentType)
}

// readBody reports whether it added a page.
func (r *Reader) readBody(url string, body io.Reader, contentType mimeType) bool {
	content, isWithinLimit, err := input.ReadPage(body)
	switch {
	case !isWithinLimit:
		r.Out.SkipOversizedPage(url)
		return false
	case len(content) == 0:
		r.Out.Skip("an empty or corrupt body")
		return false
	case err != nil:
		r.Charsets.Report(truncatedProblem)
	}
	if contentType.essence == "text/plain" {
		// WET text is UTF-8 by definition.
		text := r.decodeText(url, content, cmp.Or(contentType.charset, "utf-8"))
		r.Out.AddPage(record.Page{URL: url, Columns: textColumns, Values: []value.Value{value.Text(text)}})
	} else {
		r.Out.AddPage(r.newHTMLPage(url, content, contentType))
	}
	return true
}

// getURI removes the angle brackets that WARC 1.0 puts around a URI.
func getURI(fields header, name string) string {
	return strings.ToValidUTF8(strings.TrimSuffix(strings.TrimPrefix(fields.getValue(name), "<"), ">"), "\ufffd")
}

package web

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"

	"github.com/probrel/probrel/internal/ingest/source/record"
)

// MaxCodings limits the content and transfer codings of one response, other than chunked.
const MaxCodings = 4

// sniffBytes is the length of the prefix from which a coding or a missing media type is detected.
const sniffBytes = 512

// response is an archived HTTP response. Archivers often decode a body and leave its header
// unchanged, which net/http would reject, so each coding is checked against the bytes.
type response struct {
	status int
	header header
	body   *bufio.Reader
}

var (
	statusLine = regexp.MustCompile(`^HTTP/[\d.]+ +(\d{3})`)
	chunkStart = regexp.MustCompile(`^[0-9a-fA-F]+[ \t]*(;.*)?\r?\n`)
	gzipMagic  = []byte("\x1f\x8b")
)

// parseResponse reads the header of the final response in block, after any interim 1xx responses.
func parseResponse(block *bufio.Reader) (response, error) {
	for {
		line, _ := block.ReadSlice('\n')
		match := statusLine.FindSubmatch(line)
		if match == nil {
			return response{}, errors.New("no status line")
		}
		status, _ := strconv.Atoi(string(match[1])) // It is three digits.
		fields, err := readHeader(block)
		if errors.Is(err, errHeaderTooLarge) {
			return response{}, err
		}
		if status/100 != 1 || status == http.StatusSwitchingProtocols {
			return response{status, fields, block}, nil
		}
	}
}

// isLaterRange reports whether the body is a byte range that omits the start of the document.
func (r response) isLaterRange() bool {
	byteRange := r.header.getValue("Content-Range")
	return r.status == http.StatusPartialContent && byteRange != "" && !strings.HasPrefix(byteRange, "bytes 0-")
}

// decodeBody removes the transfer codings and the content codings, in the reverse of the order in which they were applied.
func (r response) decodeBody() (*bufio.Reader, error) {
	body, transferCodings := r.body, r.header.getList("Transfer-Encoding")
	if start, _ := body.Peek(sniffBytes); slices.Contains(transferCodings, "chunked") && chunkStart.Match(start) {
		body = bufio.NewReader(&chunkedReader{in: body})
	}
	codings := slices.DeleteFunc(append(r.header.getList("Content-Encoding"), transferCodings...), func(coding string) bool {
		return coding == "chunked" || coding == "identity"
	})
	if len(codings) > MaxCodings {
		return nil, fmt.Errorf("over the limit of %d codings", MaxCodings)
	}
	if len(codings) == 0 {
		codings = []string{""} // Some archivers remove the field and leave the body compressed.
	}
	for _, coding := range slices.Backward(codings) {
		decoded, err := removeCoding(body, coding)
		if err != nil {
			return nil, fmt.Errorf("%.20q", coding)
		}
		body = bufio.NewReader(decoded)
	}
	return body, nil
}

func removeCoding(body *bufio.Reader, coding string) (io.Reader, error) {
	start, _ := body.Peek(sniffBytes)
	switch {
	case bytes.HasPrefix(start, gzipMagic):
		decoder, err := gzip.NewReader(body)
		if err == nil {
			decoder.Multistream(false) // Some servers send padding after the stream.
		}
		return decoder, err
	case coding == "" || strings.HasPrefix(http.DetectContentType(start), "text/"):
		return body, nil
	case coding == "br":
		return brotli.NewReader(body), nil
	case coding == "deflate" && len(start) > 1 && start[0]&0x0f == 8 && (int(start[0])<<8|int(start[1]))%31 == 0:
		return zlib.NewReader(body)
	case coding == "deflate":
		return flate.NewReader(body), nil
	case coding == "zstd":
		// With a concurrency of 1 the decoder starts no goroutine, and needs no Close.
		return zstd.NewReader(body, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(record.MaxPageBytes))
	default:
		return nil, errors.ErrUnsupported
	}
}

// chunkedReader decodes the chunked transfer coding. Unlike net/http it accepts a bare LF and chunks of
// any size, as RFC 9112 permits and browsers do.
type chunkedReader struct {
	in             *bufio.Reader
	remainingBytes int64
	err            error
}

func (c *chunkedReader) Read(buffer []byte) (int, error) {
	for c.remainingBytes == 0 && c.err == nil {
		c.err = c.readChunkSize()
	}
	if c.err != nil {
		return 0, c.err
	}
	count, err := c.in.Read(buffer[:min(int64(len(buffer)), c.remainingBytes)])
	c.remainingBytes -= int64(count)
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return count, err
}

// readChunkSize leaves remainingBytes at 0 for the blank line that ends a chunk.
func (c *chunkedReader) readChunkSize() error {
	line, err := c.in.ReadSlice('\n')
	digits, _, _ := bytes.Cut(line, []byte(";"))
	digits = bytes.TrimSpace(digits)
	if len(digits) == 0 {
		return err
	}
	size, err := strconv.ParseUint(string(digits), 16, 62)
	if err != nil {
		return err
	}
	if size == 0 {
		return io.EOF
	}
	c.remainingBytes = int64(size)
	return nil
}

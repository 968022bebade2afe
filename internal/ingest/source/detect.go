package source

import (
	"bytes"
	"path"
	"regexp"
	"strings"

	"github.com/probrel/probrel/internal/ingest/source/mailbox"
)

type format int

const (
	// textTableFormat is any content that is not recognized as another format.
	textTableFormat format = iota
	parquetFormat
	// zipFormat includes WACZ files and workbooks.
	zipFormat
	tarFormat
	warcFormat
	mboxFormat
	messageFormat
	htmlFormat
	markdownFormat
)

var htmlDocument = regexp.MustCompile(`(?is)^\x{feff}?\s*(<\?xml[^>]*>\s*|<!--.*?-->\s*)*<(!doctype\s+html|html|head|title)[\s>]`)

// detectFormat identifies a file by its first bytes. Only HTML fragments and Markdown, which have no signature, depend on name.
func detectFormat(name string, head []byte) format {
	const tarMagicOffset = 257
	tarMagic := head[min(len(head), tarMagicOffset):]
	switch extension := getExtension(name); {
	case bytes.HasPrefix(tarMagic, []byte("ustar\x00")) || bytes.HasPrefix(tarMagic, []byte("ustar  \x00")):
		return tarFormat
	case bytes.HasPrefix(head, []byte("PK\x03\x04")):
		return zipFormat
	case bytes.HasPrefix(head, []byte("PAR1\x15")) || bytes.HasPrefix(head, []byte("PAR1")) && extension == ".parquet":
		return parquetFormat
	case bytes.HasPrefix(head, []byte("WARC/")):
		return warcFormat
	case extension == ".html" || extension == ".htm" || extension == ".xhtml":
		return htmlFormat
	case extension == ".md" || extension == ".markdown":
		return markdownFormat
	case extension == ".csv" || extension == ".tsv":
		return textTableFormat
	case htmlDocument.Match(head):
		return htmlFormat
	}
	switch text := string(head); {
	case mailbox.IsMbox(text):
		return mboxFormat
	case mailbox.IsMessage(text):
		return messageFormat
	default:
		return textTableFormat
	}
}

// getExtension returns the lower-case extension of name, before any .gz.
func getExtension(name string) string {
	return strings.ToLower(path.Ext(strings.TrimSuffix(name, ".gz")))
}

// Package record defines the records that every file reader produces: pages, links, labels and redirects.
package record

import (
	"fmt"

	"github.com/probrel/probrel/internal/sqlite/value"
)

// MaxPageBytes is the maximum size of a page. A larger page is skipped.
const MaxPageBytes = 32 << 20

// Page is a row of the document table.
type Page struct {
	URL     string
	KeyKind KeyKind
	// KeyRoot is the prefix of a PathKey that distinguishes its directory from the other inputs of the same import.
	KeyRoot string
	// Columns contains the column name of each of Values. Pages with the same columns share one slice.
	Columns []string
	Values  []value.Value
	// ListsLinks is true if the source lists the links of the page, which replace its stored links.
	ListsLinks bool
	// Summarised is true if the text consists only of a description and headings.
	Summarised bool
}

// Link is a link between two unnormalized URLs.
type Link struct {
	Origin, Destination string
	Anchor              string
	// Strength is NULL unless the file specifies it.
	Strength value.Value
}

// Label assigns Class to URL. An empty Task selects the task of the import.
type Label struct {
	URL, Class, Task string
	Prob             float64
}

// Keyword is a word or a phrase that indicates Class. Task is as in Label.
type Keyword struct{ Class, Text, Task string }

// Redirect maps URL to Target.
type Redirect struct {
	URL, Target string
	// Alias is true if URL is an alternative name for Target, and not an HTTP redirect.
	Alias bool
	// Refresh is true if the page at URL is an HTML document with an immediate meta refresh.
	Refresh bool
}

// Batch is a sequence of records from one file or directory.
type Batch struct {
	Pages     []Page
	Links     []Link
	Labels    []Label
	Keywords  []Keyword
	Redirects []Redirect
	// Alive lists the URLs of pages that still exist, although the source does not contain their content.
	Alive []string
	// Skipped counts the skipped records by reason.
	Skipped map[string]int
	// Warnings are messages for the import summary.
	Warnings []string
}

// A batch is emitted when it reaches batchBytes. The size of a record is that of its text plus recordBytes.
const (
	batchBytes  = 1 << 20
	recordBytes = 128
)

// Stream accumulates records into batches. After an error it discards records, so readers must check Err periodically.
type Stream struct {
	emit  func(Batch) error
	batch Batch
	size  int
	err   error
}

// NewStream returns a Stream that passes each batch to emit.
func NewStream(emit func(Batch) error) *Stream { return &Stream{emit: emit} }

// AddPage adds page. It skips a page that exceeds MaxPageBytes, and adds a redirect instead of a page with an immediate
// meta refresh.
func (s *Stream) AddPage(page Page) {
	if target, found := page.findRefreshTarget(); found {
		s.addRedirect(Redirect{URL: page.URL, Target: target, Refresh: true})
		return
	}
	size := page.Size()
	if size > MaxPageBytes {
		s.SkipOversizedPage(page.URL)
		return
	}
	s.batch.Pages = append(s.batch.Pages, page)
	s.addSize(size)
}

// SkipOversizedPage skips the page at url, which exceeds MaxPageBytes. A stored version of the page is retained.
func (s *Stream) SkipOversizedPage(url string) {
	s.Skip(fmt.Sprintf("over the page limit of %d MiB: %.200s", MaxPageBytes>>20, url))
	s.MarkExisting(url)
}

// AddLink adds a link.
func (s *Stream) AddLink(link Link) {
	s.batch.Links = append(s.batch.Links, link)
	s.addSize(len(link.Anchor))
}

// AddLabel adds a label.
func (s *Stream) AddLabel(label Label) {
	s.batch.Labels = append(s.batch.Labels, label)
	s.addSize(len(label.Class))
}

// AddKeyword adds a keyword.
func (s *Stream) AddKeyword(keyword Keyword) {
	s.batch.Keywords = append(s.batch.Keywords, keyword)
	s.addSize(len(keyword.Text))
}

// AddRedirect adds an HTTP redirect from url to target.
func (s *Stream) AddRedirect(url, target string) { s.addRedirect(Redirect{URL: url, Target: target}) }

// AddAlias adds url as an alternative name for the page at target.
func (s *Stream) AddAlias(url, target string) {
	s.addRedirect(Redirect{URL: url, Target: target, Alias: true})
}

func (s *Stream) addRedirect(redirect Redirect) {
	if redirect.URL != redirect.Target {
		s.batch.Redirects = append(s.batch.Redirects, redirect)
		s.addSize(0)
	}
}

// MarkExisting records that the page at url still exists.
func (s *Stream) MarkExisting(url string) {
	s.batch.Alive = append(s.batch.Alive, url)
	s.addSize(0)
}

// Skip counts one skipped record under reason.
func (s *Stream) Skip(reason string) {
	if s.batch.Skipped == nil {
		s.batch.Skipped = map[string]int{}
	}
	s.batch.Skipped[reason]++
	s.addSize(0)
}

// Warn adds text to the warnings of the import summary.
func (s *Stream) Warn(text string) {
	s.batch.Warnings = append(s.batch.Warnings, text)
	s.addSize(0)
}

// Err returns the first error that emit returned.
func (s *Stream) Err() error { return s.err }

// Flush emits the pending records.
func (s *Stream) Flush() error {
	if s.err == nil && s.size > 0 {
		s.err = s.emit(s.batch)
	}
	s.batch, s.size = Batch{}, 0
	return s.err
}

func (s *Stream) addSize(size int) {
	s.size += size + recordBytes
	if s.size >= batchBytes {
		s.err = s.Flush()
	}
}

// LineError is an error at a line of the input file.
type LineError struct {
	Line int
	Err  error
}

// NewLineError returns a LineError at line with a formatted message.
func NewLineError(line int, format string, args ...any) error {
	return &LineError{line, fmt.Errorf(format, args...)}
}

func (e *LineError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }

func (e *LineError) Unwrap() error { return e.Err }

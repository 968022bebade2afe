// Package columns determines from a header whether rows are pages, links, labels or keywords, and converts them into records.
package columns

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/probrel/probrel/internal/ingest/source/record"
	"github.com/probrel/probrel/internal/ingest/source/table"
)

// plainTableHint ends each message about a file that may be neither pages, links nor labels.
const plainTableHint = "load a plain table with --table NAME"

// Reader is the table.Sink that converts the rows of one file into records.
type Reader struct {
	Overrides
	layout
	out *record.Stream
	// fileName and rowCount form the key of a row that has none.
	fileName string
	rowCount int

	kind               Kind
	names, foldedNames []string
	// hasSemicolons indicates a locale whose decimal mark is the comma.
	hasSemicolons bool

	page    pageShape
	numbers numberParser
	labels  labelParser
	// weightedLinks are buffered until the largest weight is known.
	weightedLinks []record.Link
}

// NewReader returns a Reader for the file called fileName. Its Finish method must follow the last row.
func NewReader(fileName string, overrides Overrides, out *record.Stream) *Reader {
	return &Reader{fileName: fileName, Overrides: overrides, out: out}
}

// SetHeader assigns a role to each column that has one.
func (r *Reader) SetHeader(header table.Header) error {
	r.names, r.foldedNames, r.hasSemicolons = header.Names, foldNames(header.Names), header.Separator == ';'
	r.layout = assignRoles(header, r.foldedNames, r.Overrides)
	r.kind = r.As
	if r.kind == "" {
		r.kind = r.inferKind()
	}
	if missing := r.describeMissingColumns(); missing != "" {
		return fmt.Errorf("the header (%.200s) has no column for %s, or %s%s",
			strings.Join(r.names, ", "), missing, plainTableHint, suggestHeader(r.names))
	}
	if r.kind == Pages {
		r.setPageShape(header)
	}
	if !r.isSuggestionList() {
		r.warnUnusedColumns(header)
	}
	return r.checkDuplicateNames()
}

func (r *Reader) inferKind() Kind {
	hasURL := r.isAddressKey || r.hasRole(urlRole) && r.headersByRole[urlRole] != nil
	isMail := r.hasBody() && slices.Contains(r.foldedNames, "from") && r.headersByRole[originRole] == nil
	switch {
	case r.hasRole(originRole) && r.hasRole(destinationRole) && !hasURL && !isMail && !(r.hasBody() && r.hasRole(labelRole)):
		return Links
	case r.hasRole(labelRole) && r.hasKeywords() && !r.hasRole(urlRole) && !r.hasContent():
		return Keywords
	case r.hasRole(labelRole) && (!r.hasContent() || r.isSuggestionList()):
		return Labels
	default:
		return Pages
	}
}

// isSuggestionList reports whether the file is from suggest --details, whose title and excerpt are not the page's content.
func (r *Reader) isSuggestionList() bool {
	return !r.hasBody() && slices.Contains(r.foldedNames, "excerpt") && slices.Contains(r.foldedNames, "predicted")
}

func (r *Reader) hasBody() bool {
	return r.hasRole(textRole) || r.hasRole(htmlRole) || r.hasRole(markdownRole)
}

func (r *Reader) hasContent() bool {
	return r.hasBody() || r.hasRole(titleRole) || findColumns(r.foldedNames, summaryHeaders) != nil
}

func (r *Reader) describeMissingColumns() string {
	switch {
	case r.kind == Links && !(r.hasRole(originRole) && r.hasRole(destinationRole)):
		return "the two ends of a link; name them with --column origin=HEADER --column destination=HEADER"
	case r.kind == Keywords && !r.hasKeywords():
		return "the keywords; name it keywords"
	case (r.kind == Labels || r.kind == Keywords) && !r.hasRole(labelRole):
		return "the label; name it with --column label=HEADER"
	case r.kind == Labels && !r.hasRole(urlRole):
		return "the labelled page; name it with --column url=HEADER, or the page's text with --column text=HEADER"
	case r.kind == Pages && !r.hasRole(urlRole) && !r.hasContent():
		return "pages (url, and html or text), links (origin, destination) or labels (url, label); name them as in --column url=HEADER"
	}
	return ""
}

func suggestHeader(names []string) string {
	if isWebURL(names[0]) || ParseCell(names[0]).IsNumber() {
		return "; if this line is data, put a header such as url,label above it"
	}
	return ""
}

// checkDuplicateNames rejects a header in which the name of a main role's column occurs twice.
func (r *Reader) checkDuplicateNames() error {
	for _, mainRole := range []role{urlRole, labelRole, textRole, htmlRole, originRole, destinationRole} {
		// Some translations of Screaming Frog have one word for Destination and Target, or for Source and Link Origin.
		if r.hasRole(mainRole) && !(r.kind == Links && r.listsResources && r.hasRole(typeRole)) {
			column := r.roles[mainRole][0]
			if slices.Contains(r.names[column+1:], r.names[column]) {
				return fmt.Errorf("two columns are named %q; rename or remove one", r.names[column])
			}
		}
	}
	return nil
}

// RequiredCellCount allows a row of labels or links to omit its last cells. A short row of pages
// more probably results from a line break in an unquoted cell.
func (r *Reader) RequiredCellCount() int {
	switch r.kind {
	case Labels:
		return r.roles[urlRole][0] + 1
	case Keywords:
		return r.roles[labelRole][0] + 1
	case Links:
		return max(r.roles[originRole][0], r.roles[destinationRole][0]) + 1
	default:
		return len(r.names)
	}
}

// AddRow converts one row into records.
func (r *Reader) AddRow(row table.Row) error {
	if err := r.out.Err(); err != nil {
		return err
	}
	r.rowCount++
	switch r.kind {
	case Links:
		return r.addLink(row)
	case Labels:
		return r.addLabelRow(row)
	case Keywords:
		return r.addKeywordRow(row)
	default:
		return r.addPage(row)
	}
}

// HasOpaqueKeys reports whether the rows are pages with ids, which need not be unique across files.
func (r *Reader) HasOpaqueKeys() bool {
	return r.kind == Pages && r.hasRole(urlRole) && !r.isAddressKey
}

// Finish adds the records that depend on the whole file.
func (r *Reader) Finish() error {
	r.addWeightedLinks()
	r.numbers.warnTextAmongNumbers()
	return r.addDeferredLabels()
}

func (r *Reader) addLabelRow(row table.Row) error {
	url := r.getCell(row, urlRole)
	switch {
	case strings.TrimSpace(r.getCell(row, labelRole)) == "":
		r.out.Skip("no label")
		return nil
	case url == "":
		return errors.New("this label has no url; fill it in, or remove the row")
	}
	return r.addLabels(url, row)
}

func (r *Reader) hasRole(candidate role) bool { return r.roles[candidate] != nil }

// getCell returns the cell of row that has cellRole. Several are joined by line breaks.
func (r *Reader) getCell(row table.Row, cellRole role) (joined string) {
	for _, column := range r.roles[cellRole] {
		if joined != "" && row.Cells[column] != "" {
			joined += "\n"
		}
		joined += row.Cells[column]
	}
	return joined
}

package columns

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/probrel/probrel/internal/ingest/source/record"
	"github.com/probrel/probrel/internal/ingest/source/table"
	"github.com/probrel/probrel/internal/ingest/source/web"
	"github.com/probrel/probrel/internal/lazyregexp"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// pageShape maps the columns of a file to those of the document table.
type pageShape struct {
	// names has the document column for each element of standardRoles, and then for each of extraColumns.
	names         []string
	standardRoles []role
	extraColumns  []int
	// namesWithDate is names followed by date, for a message whose row has no date column.
	namesWithDate []string
	// isSummary is true if the text is composed of a description and headings.
	isSummary bool
	// mayBeHTML is true if the text column has a name, such as body, that is also used for HTML.
	mayBeHTML bool
}

func (r *Reader) setPageShape(header table.Header) {
	r.page = pageShape{}
	r.assignTextRoles()
	consumed := slices.Concat(r.roles[urlRole], r.roles[labelRole])
	if r.hasRole(labelRole) {
		consumed = slices.Concat(consumed, r.roles[probRole], r.roles[taskRole])
	}
	for _, standard := range []role{titleRole, htmlRole, textRole, dateRole} {
		if r.hasRole(standard) || standard == htmlRole && (r.page.mayBeHTML || r.hasRole(markdownRole)) {
			r.page.standardRoles, r.page.names = append(r.page.standardRoles, standard), append(r.page.names, string(standard))
		}
		if len(r.roles[standard]) == 1 && !(standard == textRole && r.page.isSummary) {
			consumed = append(consumed, r.roles[standard]...)
		}
	}
	usedNames := newNameSet("id", "rowid", "oid", "_rowid_", "url", "title", "html", "text", "date")
	for column, name := range header.Names {
		if !slices.Contains(consumed, column) && !header.IsExtracted[column] {
			r.page.extraColumns, r.page.names = append(r.page.extraColumns, column), append(r.page.names, usedNames.addUnique(name, column))
		}
	}
	r.page.namesWithDate = append(slices.Clone(r.page.names), string(dateRole))
	r.numbers.setHeader(header, r.page.extraColumns, r.Warn)
}

// assignTextRoles assigns the roles that depend on which other columns exist.
func (r *Reader) assignTextRoles() {
	if r.hasRole(textRole) && r.headersByRole[textRole] == nil {
		r.page.mayBeHTML = !r.hasRole(htmlRole) && !strings.Contains(r.foldedNames[r.roles[textRole][0]], "text")
	}
	if !r.hasBody() {
		r.roles[textRole], r.page.isSummary = findColumns(r.foldedNames, summaryHeaders), true
	}
	if !r.hasRole(titleRole) && findColumns(r.foldedNames, "from|body|message") != nil {
		r.roles[titleRole] = findColumns(r.foldedNames, "subject")
	}
}

func (r *Reader) addPage(row table.Row) error {
	page := record.Page{URL: r.getCell(row, urlRole), KeyKind: record.IDKey, Columns: r.page.names}
	switch {
	case !r.hasRole(urlRole):
		page.URL, page.KeyKind = r.fileName+":"+strconv.Itoa(r.rowCount), record.GeneratedKey
	case page.URL == "":
		return errors.New("this page has no url; fill it in, or remove the row")
	case isTotal(page.URL) && !r.hasBodyCell(row) && r.getCell(row, textRole)+r.getCell(row, titleRole)+r.getCell(row, labelRole) == "":
		r.out.Skip("a row of totals")
		return nil
	case r.isAddressKey:
		page.KeyKind = record.AddressKey
	}
	if err := r.addLabels(page.URL, row); err != nil {
		return err
	}
	page.URL = r.resolveFetch(page.URL, row)
	if page.URL == "" {
		return nil
	}
	var err error
	page.Values, err = r.getPageValues(row)
	if err != nil {
		return err
	}
	// HTML has the links itself. Where other rows have HTML, an empty list is not evidence that there are none.
	page.ListsLinks = r.hasRole(linksRole) && (!r.hasRole(htmlRole) || r.getCell(row, htmlRole) == "" && r.getCell(row, linksRole) != "")
	page.Summarised = r.page.isSummary && r.hasRole(textRole)
	if date, isMail := r.out.AddThreadLinks(page.URL, r.getCell(row, textRole)); isMail && !date.IsNull() && !r.hasRole(dateRole) {
		page.Columns, page.Values = r.page.namesWithDate, append(page.Values, date)
	}
	r.out.AddPage(page)
	if page.ListsLinks {
		r.addListedLinks(page.URL, row)
	}
	return nil
}

// hasBodyCell reports whether row has HTML, Markdown, or text other than a summary.
func (r *Reader) hasBodyCell(row table.Row) bool {
	return r.getCell(row, htmlRole) != "" || r.getCell(row, markdownRole) != "" || !r.page.isSummary && r.getCell(row, textRole) != ""
}

var htmlStart = lazyregexp.New(`(?i)^\s*<(!doctype|\?xml|!--|[a-z][a-z0-9]*(>|/>|\s+[a-z:-]+=))`)

func (r *Reader) getPageValues(row table.Row) ([]value.Value, error) {
	html, text := r.getCell(row, htmlRole), r.getCell(row, textRole)
	if r.page.mayBeHTML && htmlStart.MatchString(text) {
		html, text = text, ""
	}
	err := r.checkNotObjects(row, titleRole, htmlRole, textRole)
	if markdown := r.getCell(row, markdownRole); err == nil && html == "" && markdown != "" {
		html, err = web.RenderMarkdown(markdown), r.checkNotObjects(row, markdownRole)
	}
	values := make([]value.Value, 0, len(r.page.namesWithDate))
	for _, standard := range r.page.standardRoles {
		switch standard {
		case htmlRole:
			values = append(values, newTextOrNull(html))
		case textRole:
			values = append(values, newTextOrNull(text))
		default:
			values = append(values, newTextOrNull(r.getCell(row, standard)))
		}
	}
	for i := 0; i < len(r.page.extraColumns) && err == nil; i++ {
		var extra value.Value
		extra, err = r.numbers.parseCell(r.page.extraColumns[i], row.Cells[r.page.extraColumns[i]])
		values = append(values, extra)
	}
	return values, err
}

// checkNotObjects prevents the keys and escapes of JSON from being indexed as words.
func (r *Reader) checkNotObjects(row table.Row, contentRoles ...role) error {
	if row.Kinds == nil {
		return nil
	}
	for _, contentRole := range contentRoles {
		for _, column := range r.roles[contentRole] {
			if row.Kinds[column] == table.Object {
				return fmt.Errorf("%.60q is nested JSON, not text; select a member of it, as in --column %s=%.60s.KEY, or %s",
					r.names[column], contentRole, r.names[column], plainTableHint)
			}
		}
	}
	return nil
}

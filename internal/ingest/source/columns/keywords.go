package columns

import (
	"errors"
	"strings"

	"github.com/probrel/probrel/internal/ingest/source/record"
	"github.com/probrel/probrel/internal/ingest/source/table"
)

// keywordHeaders is not a role, since the column keywords of a file of pages is an ordinary column.
const keywordHeaders = "keywords|keyword"

// keywordSeparators includes the line break, which joins the elements of a JSON array.
const keywordSeparators = ",;\n，、；"

func (r *Reader) hasKeywords() bool { return findColumns(r.foldedNames, keywordHeaders) != nil }

func (r *Reader) addKeywordRow(row table.Row) error {
	keyword := record.Keyword{Class: strings.TrimSpace(r.getCell(row, labelRole)), Task: strings.TrimSpace(r.getCell(row, taskRole))}
	cell, count := row.Cells[findColumns(r.foldedNames, keywordHeaders)[0]], 0
	for text := range strings.FieldsFuncSeq(cell, func(c rune) bool { return strings.ContainsRune(keywordSeparators, c) }) {
		keyword.Text = strings.TrimSpace(text)
		if keyword.Text == "" {
			continue
		}
		if keyword.Class == "" {
			return errors.New("these keywords have no class; fill it in, or remove the row")
		}
		r.out.AddKeyword(keyword)
		count++
	}
	if count == 0 {
		r.out.Skip("no keywords")
	}
	return nil
}

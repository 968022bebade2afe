package columns

import (
	"fmt"
	"strings"

	"github.com/probrel/probrel/internal/ingest/source/table"
	"github.com/probrel/probrel/internal/lazyregexp"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// These patterns match the numbers that have a given decimal mark, with or without thousands separators.
var (
	pointNumberPattern = lazyregexp.New(`^[-−]?(?:0|[1-9]\d*|[1-9]\d{0,2}(?:[,' \x{a0}\x{202f}’]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d+)?$`)
	commaNumberPattern = lazyregexp.New(`^[-−]?(?:0|[1-9]\d*|[1-9]\d{0,2}(?:[.' \x{a0}\x{202f}’]\d{3})+)(?:,\d+)?$`)
)

// numberParser converts the extra columns of pages, in which 1,250 as text would compare as larger than every number.
// It infers the decimal mark of each column from the values that are valid under only one of the two.
type numberParser struct {
	columns []numberColumn
	// defaultMark applies to a column that has no such value.
	defaultMark byte
	warn        func(string)
	hasWarned   bool
}

type numberColumn struct {
	name string
	// decimalMark is 0 until a value determines it.
	decimalMark byte
	// assumedCell is an ambiguous value that was converted with defaultMark.
	assumedCell string
	// The counts decide whether the column is numeric. They include the sample twice.
	numberCount, textCount int
	textExample            string
	// isList is true once a value such as 1,2,3 has occurred.
	isList bool
}

func (p *numberParser) setHeader(header table.Header, extraColumns []int, warn func(string)) {
	p.warn = warn
	for _, name := range header.Names[len(p.columns):] {
		p.columns = append(p.columns, numberColumn{name: name})
	}
	hasMark := map[byte]bool{}
	for _, index := range extraColumns {
		for _, cells := range header.Sample {
			p.columns[index].observeCell(cells[index])
		}
		hasMark[p.columns[index].decimalMark] = hasMark[p.columns[index].decimalMark] || p.columns[index].isNumeric()
	}
	if p.defaultMark == 0 {
		p.defaultMark = '.'
		if hasMark[','] && !hasMark['.'] || header.Separator == ';' && (hasMark[','] || !hasMark['.']) {
			p.defaultMark = ','
		}
	}
}

func (c *numberColumn) isNumeric() bool { return !c.isList && c.textCount <= c.numberCount }

// observeCell updates c, and returns the decimal marks under which cell is a formatted number.
// A number without separators has none.
func (c *numberColumn) observeCell(cell string) (marks string) {
	const maxNumberBytes = 40
	if cell == "" {
		return ""
	}
	isPlain := ParseCell(cell).IsNumber()
	if isPlain && !strings.Contains(cell, ".") {
		c.numberCount++
		return ""
	}
	if len(cell) <= maxNumberBytes && isDigit(cell[len(cell)-1]) {
		if isPlain || pointNumberPattern.MatchString(cell) {
			marks = "."
		}
		if (!isPlain || len(cell) > 4 && cell[len(cell)-4] == '.') && commaNumberPattern.MatchString(cell) {
			marks += ","
		}
	}
	switch {
	// Points alone also separate the parts of an IP address, and spaces those of a phone number.
	case marks == "" || !isPlain && !strings.Contains(cell, ",") && c.numberCount == 0:
		c.textCount++
		if c.textExample == "" {
			c.textExample = fmt.Sprintf("%.40s", cell)
		}
		c.isList = c.isList || strings.Count(cell, ",") > 1 && strings.Trim(cell, "0123456789,") == ""
		return ""
	case len(marks) == 1 && c.decimalMark == 0:
		c.decimalMark = marks[0]
	}
	c.numberCount++
	return marks
}

// warnTextAmongNumbers reports the mostly numeric columns that also have text.
func (p *numberParser) warnTextAmongNumbers() {
	for _, column := range p.columns {
		if column.textCount > 0 && column.numberCount > column.textCount {
			p.warn(describeTextAmongNumbers(column.name, column.textExample))
		}
	}
}

// parseCell returns the value of cell, which is in the column at index.
func (p *numberParser) parseCell(index int, cell string) (value.Value, error) {
	column := &p.columns[index]
	marks := column.observeCell(cell)
	if column.assumedCell != "" && column.decimalMark != 0 && column.decimalMark != p.defaultMark {
		return value.Value{}, fmt.Errorf("the column %q has both %s and %s, so its decimal mark is unclear; write numbers without grouping",
			column.name, column.assumedCell, cell)
	}
	if marks == "" || !column.isNumeric() {
		return ParseCell(cell), nil
	}
	mark := marks[0]
	if len(marks) > 1 && column.decimalMark != 0 {
		mark = column.decimalMark
	} else if len(marks) > 1 {
		mark = p.defaultMark
		if strings.ContainsAny(cell, ".,") && (mark == ',' || strings.Contains(cell, ",")) {
			column.assumedCell = strings.Clone(cell)
		}
	}
	if mark == '.' && ParseCell(cell).IsNumber() {
		return ParseCell(cell), nil
	}
	number := ParseCell(strings.Map(func(r rune) rune {
		switch {
		case r == rune(mark):
			return '.'
		case r == '-' || r == '−' || '0' <= r && r <= '9':
			return r
		default:
			return -1
		}
	}, cell))
	if !number.IsNumber() {
		return newTextOrNull(cell), nil
	}
	// A decimal comma is the norm where it is the default. Every other conversion is reported once.
	if !p.hasWarned && (len(marks) > 1 || mark != p.defaultMark) {
		p.hasWarned = true
		p.warn(fmt.Sprintf("read %s in the column %q as the number %v", cell, column.name, number))
	}
	return number, nil
}

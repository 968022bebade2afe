package columns

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/probrel/probrel/internal/lazyregexp"
	"github.com/probrel/probrel/internal/sqlite/value"
)

var (
	// formattedNumber matches a number as a spreadsheet displays it: 1,200 or 1 200 or (3) or 3- or in full-width digits.
	formattedNumber = lazyregexp.New(`^(-?\d{1,3}([,.' \x{a0}\x{202f}]\d{3})+([.,]\d+)?|\([\d.,]+\)|[\d.,]+-|[０-９．－]+)$`)
	// ambiguousPointNumber matches 1.200, which is an integer where the decimal mark is the comma.
	ambiguousPointNumber = lazyregexp.New(`^-?[1-9]\d{0,2}\.\d{3}$`)
)

// audit detects the totals, units and number formats of a spreadsheet, which rules would treat as data.
type audit struct {
	names    []string
	columns  []columnAudit
	rowCount int
	// mayHaveUnitRow is true if the first row has no number, and it or the header has an empty cell.
	mayHaveUnitRow bool
	// commaExample and pointExample are cells of the forms 0,5 and 1.200.
	commaExample, pointExample string
}

type columnAudit struct {
	numberCount int
	sum         float64
	// formattedExample matches formattedNumber, and textExample is the first other text.
	formattedExample, textExample string
}

// checkRow takes the text of a row in cells, and its parsed form in values.
func (a *audit) checkRow(cells []string, values []value.Value, hasSemicolons bool) error {
	if err := a.checkIsData(cells, values); err != nil {
		return err
	}
	for i, cell := range cells {
		column := &a.columns[i]
		if values[i].IsNumber() {
			column.numberCount, column.sum = column.numberCount+1, column.sum+values[i].Real()
			if hasSemicolons {
				a.recordDecimalMark(cell)
			}
		} else if cell != "" && (cell[0] <= '9' || cell[0] > 0x7f) && formattedNumber.MatchString(cell) {
			column.formattedExample = cell
		} else if cell != "" && column.textExample == "" {
			column.textExample = strings.Clone(cell)
		}
		if column.numberCount > 0 && column.formattedExample != "" {
			return fmt.Errorf("the column %q has numbers, and also %q, which would be text; write it as a plain number, such as -1200.5",
				a.names[i], column.formattedExample)
		}
	}
	if a.commaExample != "" && a.pointExample != "" {
		return fmt.Errorf("the file has both %s and %s, so the point may mark thousands; write numbers without grouping", a.commaExample, a.pointExample)
	}
	return nil
}

// listWarnings names the mostly numeric columns that also have text, which satisfies any comparison such as X > 100.
func (a *audit) listWarnings() (warnings []string) {
	for i, column := range a.columns {
		if column.textExample != "" && 2*column.numberCount > a.rowCount {
			warnings = append(warnings, describeTextAmongNumbers(a.names[i], column.textExample))
		}
	}
	return warnings
}

func describeTextAmongNumbers(columnName, text string) string {
	return fmt.Sprintf("the column %q has numbers, and also text such as %.40q; if that means unknown, leave the cell empty", columnName, text)
}

func (a *audit) recordDecimalMark(number string) {
	if strings.Contains(number, ",") {
		a.commaExample = number
	} else if ambiguousPointNumber.MatchString(number) {
		a.pointExample = number
	}
}

// checkIsData rejects a row of units or of totals.
func (a *audit) checkIsData(cells []string, values []value.Value) error {
	a.rowCount++
	switch {
	case a.rowCount == 1:
		a.mayHaveUnitRow = !slices.ContainsFunc(values, value.Value.IsNumber) && (cells[0] == "" || slices.Contains(a.names[1:], ""))
	case a.rowCount == 2 && a.mayHaveUnitRow && slices.ContainsFunc(values[1:], value.Value.IsNumber):
		return errors.New("the row above this one looks like units or a second header; keep one row of column names")
	case a.rowCount > 2 && isTotal(cells[0]):
		for i, total := range values {
			if sum := a.columns[i].sum; total.IsNumber() && math.Abs(total.Real()-sum) <= 1e-6*math.Abs(sum) {
				return errors.New("this row is the total of those above, and rules would count it too; remove it")
			}
		}
	}
	return nil
}

func isTotal(cell string) bool {
	cell = strings.TrimSuffix(cell, ":")
	return strings.EqualFold(cell, "total") || strings.EqualFold(cell, "grand total") || strings.EqualFold(cell, "sum")
}

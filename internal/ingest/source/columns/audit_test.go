package columns

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/probrel/probrel/internal/ingest/source/table"
)

func TestTableRejectsTotalsUnitsAndFormattedNumbers(t *testing.T) {
	for text, expected := range map[string]string{
		"a;n\nx;1\ny;1 200":        `also "1 200"`,
		"a;n\nx;(3)\ny;1":          `also "(3)"`,
		"a;n\nx;1.200\ny;0,5":      "both 0,5 and 1.200",
		"a;n\nx;1\ny;2\nTotal;3":   "the total of those above",
		"a;n\n;km\nx;1":            "units or a second header",
		"a;n\nx;1\ny;2\nTotal;4":   "<nil>",
		"a;n\nx;y\n1;2\n007;1.200": "<nil>",
	} {
		sink, lines := NewTable(nil), strings.Split(text, "\n")
		err := sink.SetHeader(table.Header{Names: strings.Split(lines[0], ";"), Separator: ';'})
		for _, line := range lines[1:] {
			if err == nil {
				err = sink.AddRow(table.Row{Cells: strings.Split(line, ";")})
			}
		}
		if !strings.Contains(fmt.Sprint(err), expected) {
			t.Errorf("%q: actual %v; expected %s", text, err, expected)
		}
	}
}

func TestTextInANumericColumnIsReported(t *testing.T) {
	var warnings []string
	sink := NewTable(func(batch TableBatch) error { warnings = batch.Warnings; return nil })
	addRow := func(cells ...string) error { return sink.AddRow(table.Row{Cells: cells}) }
	err := errors.Join(sink.SetHeader(table.Header{Names: []string{"road", "km"}}), addRow("A1", "n/a"), addRow("7", "2"), addRow("B2", "3"), sink.Finish())
	if err != nil || len(warnings) != 1 || !strings.Contains(warnings[0], `"km" has numbers, and also text such as "n/a"`) {
		t.Errorf("actual %q, %v", warnings, err)
	}
}

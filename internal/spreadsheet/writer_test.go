package spreadsheet

import (
	"errors"
	"strings"
	"testing"
)

func TestNoCellStartsAFormula(t *testing.T) {
	for cell, expected := range map[string]string{
		"=1+1":     "'=1+1",
		"+cmd":     "'+cmd",
		"-2+3":     "'-2+3",
		"-Inf":     "'-Inf",
		"@SUM(A1)": "'@SUM(A1)",
		"\t=1":     "\"'\t=1\"",
		"'=1":      "''=1",
		"-0.5":     "-0.5",
		"'tis":     "'tis",
		`a;="b"`:   `"a;=""b"""`,
	} {
		var out strings.Builder
		writer := NewWriter(&out)
		if err := errors.Join(writer.Write([]string{cell}), writer.Flush()); err != nil || out.String() != expected+"\n" {
			t.Errorf("%q: actual %q, %v; expected %q", cell, out.String(), err, expected)
		}
	}
}

package columns

import (
	"testing"

	"github.com/probrel/probrel/internal/sqlite/value"
)

func TestOnlyPlainNumbersAreNumbers(t *testing.T) {
	for cell, expected := range map[string]value.Value{
		"": {}, "0": value.Int(0), "−3": value.Int(-3), "-17": value.Int(-17), "0.50": value.Real(0.5), ".5": value.Real(0.5),
		"1e-05": value.Real(1e-5), "1.5E+3": value.Real(1500),
	} {
		if actual := ParseCell(cell); actual != expected {
			t.Errorf("%q: actual %#v; expected %#v", cell, actual, expected)
		}
	}
	for _, code := range []string{"007", "+44", "12e3", "1.", "-", "1.2.3", "2026-05-04", "0x1F", "1_000", "NaN", "1.0e999", "99999999999999999999"} {
		if actual := ParseCell(code); actual != value.Text(code) {
			t.Errorf("%q: actual %#v", code, actual)
		}
	}
}

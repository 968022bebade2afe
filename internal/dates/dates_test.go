package dates_test

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/probrel/probrel/internal/dates"
)

func formatColumn(parsed []time.Time) string {
	texts := make([]string, len(parsed))
	for i, date := range parsed {
		if !date.IsZero() {
			texts[i] = strings.TrimSuffix(date.Format(time.RFC3339Nano), "T00:00:00Z")
		}
	}
	return strings.Join(texts, "|")
}

func TestParseColumnReadsEachFormat(t *testing.T) {
	for column, expected := range map[string]string{
		"2023-10-01||45631|45609.5":                          "2023-10-01||2024-12-05|2024-11-13T12:00:00Z",
		"01-Oct-23|14-Apr-99|Oct-23|2023-Oct-01":             "2023-10-01|1999-04-14|2023-10-01|2023-10-01",
		"Oct 1, 2023 9:05 PM|Oct 1, 2023 12:05\u202fam":      "2023-10-01T21:05:00Z|2023-10-01T00:05:00Z",
		"01/10/2023|14/04/2023":                              "2023-10-01|2023-04-14",
		"01/10/23 0:30|4/14/23":                              "2023-01-10T00:30:00Z|2023-04-14",
		"01.10.2023|3. März 2024|5 de enero de 2024":         "2023-10-01|2024-03-03|2024-01-05",
		"05/05/2024|2024年3月4日|March 3rd, 2024":               "2024-05-05|2024-03-04|2024-03-03",
		"99/12/31|98/01/02":                                  "1999-12-31|1998-01-02",
		"Mon, 1 Jan 2024 22:00:00 EST":                       "2024-01-02T03:00:00Z",
		"Mon, 1 Jul 2024 22:00:00 -0700 (PDT)":               "2024-07-02T05:00:00Z",
		"1 Jul 99 22:00 GMT|1 Jul 102 22:00 PDT":             "1999-07-01T22:00:00Z|2002-07-02T05:00:00Z",
		"Mon May  4 10:00:00 2026":                           "2026-05-04T10:00:00Z",
		"Mon May 04 2026 10:00:00 GMT+0530 (IST)":            "2026-05-04T04:30:00Z",
		"2024-01-02T03:04:05.25+01:00|20240102T030405Z":      "2024-01-02T02:04:05.25Z|2024-01-02T03:04:05Z",
		"2024-01-02 03:04:05+00|2024-02|10:00 Jan 2 24":      "2024-01-02T03:04:05Z|2024-02-01|2024-01-02T10:00:00Z",
		"2024|20240102|20240102030405":                       "2024-01-01|2024-01-02|2024-01-02T03:04:05Z",
		"45292,5|45293":                                      "2024-01-01T12:00:00Z|2024-01-02",
		"Montag, 1. Mai 2023|terça-feira, 2 de maio de 2023": "2023-05-01|2023-05-02",
		"1704067200|1704067200500|2024-01-01":                "2024-01-01|2024-01-01T00:00:00.5Z|2024-01-01",
	} {
		parsed, err := dates.ParseColumn(strings.Split(column, "|"))
		if actual := formatColumn(parsed); err != nil || actual != expected {
			t.Errorf("%s: actual %s, %v; expected %s", column, actual, err, expected)
		}
	}
}

func TestParseColumnIdentifiesTheFailingCell(t *testing.T) {
	for column, expected := range map[string]error{
		"03/03/2024|01/02/2024": dates.ErrAmbiguous,
		"13/02/2024|02/13/2024": dates.ErrConflict,
		"2024-01-01|31/02/2024": dates.ErrInvalid,
		"2024-01-01|2024-13-01": dates.ErrInvalid,
		"2024-01-01|soon":       dates.ErrInvalid,
		"2024-01-01|17":         dates.ErrInvalid,
		"2024-01-01|10:30":      dates.ErrInvalid,
		"2024-01-01|1.2.3":      dates.ErrInvalid,
		"|2024-01-01 25:00":     dates.ErrInvalid,
	} {
		_, err := dates.ParseColumn(strings.Split(column, "|"))
		if cellError, ok := errors.AsType[*dates.CellError](err); !ok || cellError.Index != 1 || !errors.Is(err, expected) {
			t.Errorf("%s: actual %v; expected %v at index 1", column, err, expected)
		}
	}
}

func TestSequenceNumbersKeepTheirOrderAndAreNotDetected(t *testing.T) {
	cells := []string{"0", "7", "1999", "2500", "45000", "200001"}
	parsed, err := dates.ParseColumn(cells)
	if err != nil {
		t.Fatal(err)
	}
	for i := 1; i < len(parsed); i++ {
		if !parsed[i-1].Before(parsed[i]) {
			t.Errorf("%s is not before %s", cells[i-1], cells[i])
		}
	}
	if _, isDate := dates.DetectColumn(cells); isDate {
		t.Error("a column of numbers was detected as dates")
	}
}

func TestParseColumnInvertsTimeFormat(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, layout := range []string{time.RFC3339, time.RFC1123Z, time.RubyDate, "1/2/06 3:04:05 PM -07:00", "02/01/2006 15:04:05 -0700"} {
		expected, cells := make([]time.Time, 200), make([]string, 200)
		for i := range cells {
			expected[i] = time.Unix(random.Int64N(2e9), 0).In(time.FixedZone("", (random.IntN(48)-24)*1800))
			cells[i] = expected[i].Format(layout)
		}
		actual, err := dates.ParseColumn(cells)
		if err != nil {
			t.Fatal(err)
		}
		for i := range cells {
			if !actual[i].Equal(expected[i]) {
				t.Fatalf("%s: actual %v", cells[i], actual[i])
			}
		}
	}
}

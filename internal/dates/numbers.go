package dates

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// numberPattern also matches a serial number with a decimal comma.
var numberPattern = regexp.MustCompile(`^(-?\d{1,19}(\.\d+)?|\d{5},\d+)$`)

// compactLayouts are the formats that consist of digits only.
var compactLayouts = []string{"2006", "200601", "20060102", "200601021504", "20060102150405"}

const (
	// unixEpochSerial is the spreadsheet serial number of 1970-01-01.
	unixEpochSerial = 25569
	// Numbers in [minSerial, maxSerial) are serial numbers, from 1927 to 2173.
	minSerial, maxSerial = 1e4, 1e5
	// minUnixSeconds is in 1973. From maxUnixSeconds on, a timestamp has a finer unit than seconds.
	minUnixSeconds, maxUnixSeconds = 1e8, 1e11
)

// parseNumber parses a bare number among formatted dates: a compact date, a serial number or a Unix timestamp.
func parseNumber(text string) (time.Time, bool) {
	if parsed, ok := parseCompact(text); ok {
		return parsed, true
	}
	number := parseDecimal(text)
	if number >= minSerial && number < maxSerial {
		return convertSerial(number), true
	}
	return convertSeconds(number / findUnitsPerSecond(number)), number >= minUnixSeconds
}

// parseDecimal parses text, which matches numberPattern.
func parseDecimal(text string) float64 {
	number, _ := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	return number
}

func parseCompact(text string) (time.Time, bool) {
	text = strings.TrimSuffix(text, ".0") // pandas writes an integer column that has gaps as floats.
	for _, layout := range compactLayouts {
		if len(layout) == len(text) {
			parsed, err := time.Parse(layout, text)
			return parsed, err == nil && parsed.Year() >= 1000 && parsed.Year() < 2200
		}
	}
	return time.Time{}, false
}

// parseNumberColumn parses a column of bare numbers. Unless each is a plausible date by itself,
// all get one unit, so that a column of sequence numbers keeps its order.
func parseNumberColumn(cells []string) []time.Time {
	parsed, numbers := make([]time.Time, len(cells)), make([]float64, len(cells))
	allPlausible, largest := true, 0.0
	for i, cell := range cells {
		cell = strings.TrimSpace(cell)
		if cell != "" {
			var isPlausible bool
			parsed[i], isPlausible = parseNumber(cell)
			numbers[i] = parseDecimal(cell)
			allPlausible, largest = allPlausible && isPlausible, max(largest, math.Abs(numbers[i]))
		}
	}
	for i, cell := range cells {
		switch {
		case allPlausible || strings.TrimSpace(cell) == "":
		case largest < maxSerial:
			parsed[i] = convertSerial(numbers[i])
		default:
			parsed[i] = convertSeconds(numbers[i] / findUnitsPerSecond(largest))
		}
	}
	return parsed
}

// findUnitsPerSecond returns 1, 1e3, 1e6 or 1e9 according to the magnitude of timestamp.
func findUnitsPerSecond(timestamp float64) float64 {
	units := 1.0
	for timestamp/units >= maxUnixSeconds {
		units *= 1e3
	}
	return units
}

func convertSerial(serial float64) time.Time {
	return convertSeconds((serial - unixEpochSerial) * 24 * 60 * 60).Round(time.Millisecond)
}

func convertSeconds(seconds float64) time.Time {
	return time.UnixMicro(int64(math.Round(seconds * 1e6))).UTC()
}

package dates

import (
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/probrel/probrel/internal/lazyregexp"
)

// fieldOrder is the order of the three numbers of a date.
type fieldOrder int

const (
	dayFirst fieldOrder = iota
	monthFirst
	yearFirst
)

// dateFields is a date after tokenization, before its numbers are assigned to year, month and day.
type dateFields struct {
	numbers []string
	// month is 0 unless the text names one.
	month int
	// isDotted is true for 1.2.2024, and isMonthYear for the spreadsheet format mmm-yy.
	isDotted, isMonthYear bool
	// sinceMidnight is the time of day minus the zone's offset.
	sinceMidnight time.Duration
}

const maxDateBytes = 128

var (
	// clockPattern captures hour, minute, second, fraction, AM or PM, zone name, and the offset's sign, hours and minutes.
	clockPattern = lazyregexp.New(`(?:^|\D)(\d\d?):(\d\d?)(?::(\d\d?)(?:[.,](\d{1,9}))?)?` +
		`(?: *([ap])\.? ?m\b\.?)?(?: *([a-z]{1,5})\b)?(?: *([-+])(\d\d?):?(\d\d)?\b)?`)
	compactPattern   = lazyregexp.New(`^(\d{4})(\d\d)(\d\d)t(\d\d)(\d\d)(\d\d)`)
	monthYearPattern = lazyregexp.New(`^\pL+-\d\d$`)
)

// scanFields tokenizes text. It reports false if text has a word or symbol that no date has.
func scanFields(text string) (fields dateFields, ok bool) {
	if len(text) > maxDateBytes {
		return fields, false
	}
	text, _, _ = strings.Cut(text, "(") // A comment, such as the zone's name.
	text = strings.Join(strings.Fields(strings.ToLower(text)), " ")
	if len(text) > 8 && text[8] == 't' {
		text = compactPattern.ReplaceAllString(text, "$1-$2-$3 $4:$5:$6")
	}
	if match := clockPattern.FindStringSubmatchIndex(text); match != nil {
		var groups [10]string
		for i := range groups {
			if match[2*i] >= 0 {
				groups[i] = text[match[2*i]:match[2*i+1]]
			}
		}
		fields.sinceMidnight, ok = parseClock(groups[1:])
		if !ok {
			return fields, false
		}
		clockEnd := match[1]
		if monthByName[groups[6]] != 0 {
			clockEnd = match[12]
		}
		text = text[:match[2]] + " " + text[clockEnd:]
	}
	fields.isDotted, fields.isMonthYear = strings.Count(text, ".") >= 2, monthYearPattern.MatchString(text)
	ok = fields.addTokens(text)
	return fields, ok
}

// parseClock converts the capture groups of clockPattern into an offset from midnight UTC.
func parseClock(groups []string) (time.Duration, bool) {
	hour, minute, second := parseDigits(groups[0]), parseDigits(groups[1]), parseDigits(groups[2])
	if meridiem := groups[4]; meridiem != "" {
		if hour > 12 {
			return 0, false
		}
		hour %= 12
		if meridiem == "p" {
			hour += 12
		}
	}
	// RFC 5322 reads an unknown zone name as UTC.
	offsetMinutes := 60 * zoneHours[groups[5]]
	if sign := groups[6]; sign != "" {
		offsetMinutes = (60*parseDigits(groups[7]) + parseDigits(groups[8])) * parseDigits(sign+"1")
	}
	nanoseconds := parseDigits((groups[3] + "000000000")[:9])
	seconds := (hour*60+minute-offsetMinutes)*60 + second
	return time.Duration(seconds)*time.Second + time.Duration(nanoseconds), hour < 24 && minute < 60 && second <= 60
}

func parseDigits(digits string) int {
	number, _ := strconv.Atoi(digits)
	return number
}

// addTokens adds the numbers and the month name of text, from which the time of day has been removed.
func (f *dateFields) addTokens(text string) bool {
	isNotDigit := func(r rune) bool { return r < '0' || r > '9' }
	isNotLetter := func(r rune) bool { return !unicode.IsLetter(r) }
	for {
		text = strings.TrimLeft(text, " ,./-'")
		if text == "" {
			return true
		}
		if length := strings.IndexFunc(text+" ", isNotDigit); length > 0 {
			f.numbers, text = append(f.numbers, text[:length]), text[length:]
			continue
		}
		length := strings.IndexFunc(text+" ", isNotLetter)
		if month := monthByName[text[:length]]; month != 0 && f.month == 0 {
			f.month = month
		} else if !slices.Contains(ignoredWords, text[:length]) {
			return false
		}
		text = text[length:]
	}
}

// needsOrder reports whether f has three numbers and does not start with a four-digit year.
func (f dateFields) needsOrder() bool {
	return f.month == 0 && len(f.numbers) == 3 && len(f.numbers[0]) != 4
}

// toTime reports false if f is not a valid date. order applies only if f has three numbers.
func (f dateFields) toTime(order fieldOrder) (time.Time, bool) {
	var year, month, day string
	switch numbers := f.numbers; {
	case f.month == 0 && len(numbers) == 3 && order == dayFirst:
		day, month, year = numbers[0], numbers[1], numbers[2]
	case f.month == 0 && len(numbers) == 3 && order == monthFirst:
		month, day, year = numbers[0], numbers[1], numbers[2]
	case f.month == 0 && len(numbers) == 3:
		year, month, day = numbers[0], numbers[1], numbers[2]
	case f.month == 0 && len(numbers) == 2 && len(numbers[0]) == 4:
		year, month, day = numbers[0], numbers[1], "1"
	case f.month == 0 && len(numbers) == 2 && len(numbers[1]) == 4:
		month, year, day = numbers[0], numbers[1], "1"
	case f.month != 0 && len(numbers) == 2 && len(numbers[0]) == 4:
		year, month, day = numbers[0], strconv.Itoa(f.month), numbers[1]
	case f.month != 0 && len(numbers) == 2:
		day, month, year = numbers[0], strconv.Itoa(f.month), numbers[1]
	case f.month != 0 && len(numbers) == 1 && (len(numbers[0]) == 4 || f.isMonthYear):
		year, month, day = numbers[0], strconv.Itoa(f.month), "1"
	}
	// Only mail has three-digit years, and it names the month.
	if len(year) != 2 && len(year) != 4 && (len(year) != 3 || f.month == 0) || len(month) > 2 || len(day) > 2 {
		return time.Time{}, false
	}
	date := time.Date(expandYear(year), time.Month(parseDigits(month)), parseDigits(day), 0, 0, 0, 0, time.UTC)
	return date.Add(f.sinceMidnight), int(date.Month()) == parseDigits(month) && date.Day() == parseDigits(day)
}

// expandYear maps a two-digit year to 1950 through 2049, and adds 1900 to a three-digit year, as RFC 5322 does.
func expandYear(digits string) int {
	switch year := parseDigits(digits); {
	case len(digits) == 4:
		return year
	case year < 50:
		return year + 2000
	default:
		return year + 1900
	}
}

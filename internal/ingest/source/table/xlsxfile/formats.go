package xlsxfile

import (
	"math"
	"regexp"
	"strings"

	"github.com/xuri/excelize/v2"
)

// The format codes that replace a workbook's own.
const (
	dateFormat     = "yyyy-mm-dd"
	dateTimeFormat = "yyyy-mm-dd hh:mm:ss"
	timeFormat     = "hh:mm:ss"
	durationFormat = "[h]:mm:ss"
)

// undefinedFormatID is neither built in nor custom, so excelize returns a cell's value unformatted.
const undefinedFormatID = math.MaxInt32

// normalizeNumberFormats makes file return dates in ISO 8601, and numbers without rounding, grouping or units.
// Only a format that pads with zeros remains, since it marks a code such as 007.
func normalizeNumberFormats(file *excelize.File) error {
	styles := file.Styles
	if styles == nil || styles.CellXfs == nil {
		return nil
	}
	codeByID := map[int]string{}
	if styles.NumFmts != nil {
		for _, format := range styles.NumFmts.NumFmt {
			codeByID[format.NumFmtID] = format.FormatCode
		}
	}
	idByCode := map[string]int{"": undefinedFormatID}
	for i := range len(styles.CellXfs.Xf) {
		original := styles.CellXfs.Xf[i].NumFmtID
		code := ""
		if original != nil && codeByID[*original] != "" {
			code = replaceCustomFormat(codeByID[*original])
		} else if original != nil {
			code = replaceBuiltInFormat(*original)
		}
		if _, isDefined := idByCode[code]; !isDefined {
			style, err := file.NewStyle(&excelize.Style{CustomNumFmt: &code})
			if err != nil {
				return err
			}
			idByCode[code] = *styles.CellXfs.Xf[style].NumFmtID
		}
		styles.CellXfs.Xf[i].NumFmtID = new(idByCode[code])
	}
	return nil
}

// replaceBuiltInFormat follows the table of ECMA-376, 18.8.30, which includes the East Asian formats.
func replaceBuiltInFormat(id int) string {
	switch {
	case id == 22:
		return dateTimeFormat
	case id == 46:
		return durationFormat
	case 18 <= id && id <= 21 || id == 32 || id == 33 || id == 45 || id == 47:
		return timeFormat
	case 14 <= id && id <= 17 || 27 <= id && id <= 36 || 50 <= id && id <= 58:
		return dateFormat
	default:
		return ""
	}
}

// formatLiterals matches quoted text, escaped and padding characters, colours and locales.
var formatLiterals = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*\]|general|am/pm`)

func replaceCustomFormat(code string) string {
	const maxCodeDigits = 20
	code = strings.ToLower(code)
	tokens := formatLiterals.ReplaceAllString(code, "")
	hasTime := strings.ContainsAny(tokens, "hs")
	switch hasDate := strings.ContainsAny(tokens, "yd") || strings.Contains(tokens, "mmm"); {
	case len(code) > 1 && len(code) <= maxCodeDigits && strings.Trim(code, "0") == "":
		return code
	case strings.Contains(code, "[h") || strings.Contains(code, "[mm]") || strings.Contains(code, "[ss]"):
		return durationFormat
	case hasDate && hasTime:
		return dateTimeFormat
	case hasDate:
		return dateFormat
	case hasTime:
		return timeFormat
	default:
		return ""
	}
}

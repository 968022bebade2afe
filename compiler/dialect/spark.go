package dialect

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/probrel/probrel/internal/sqlite/value"
)

var sparkSyntax = &sqlSyntax{
	quote: quoteForSpark, literal: formatSparkLiteral, isStaticallyTyped: true,
	one: "1e0", zero: "0e0", infinity: "double('inf')", values: "col", text: "coalesce(string(%s), 'NULL')",
	float: "try_cast(%s AS DOUBLE)", raise: "raise_error(%s)",
	finite:             "CASE WHEN abs(%[1]s) < double('inf') THEN %[1]s" + newline + "    ELSE %[2]s END",
	isText:             "typeof(%s) = 'string'",
	isNotNumeric:       `typeof(%[1]s) = 'string' AND string(%[1]s) NOT RLIKE '^\\s*[+-]?(\\d+\\.?\\d*|\\.\\d+)([eE][+-]?\\d+)?\\s*$'`,
	hasNoNumericPrefix: `typeof(%[1]s) = 'string' AND string(%[1]s) NOT RLIKE '^\\s*[+-]?\\.?\\d'`,
	forms:              buildSparkForms(),
}

// sparkKeywords are those that Spark can reserve, and SQLite does not.
var sparkKeywords = strings.Fields(`anti any authorization both call collation current_user execute fetch grant lateral
	leading minus only overlaps percentile_cont percentile_disc semi session_user some sql time trailing unknown user`)

func quoteForSpark(name string) string {
	if isBareIdentifier(name) && !slices.Contains(sparkKeywords, strings.ToLower(name)) {
		return name
	}
	return "`" + strings.ReplaceAll(name, "`", "``") + "`"
}

// formatSparkLiteral gives each number an explicit type: 0.5 alone would be a DECIMAL, whose products round to 0.
func formatSparkLiteral(v value.Value) string {
	switch v.Kind() {
	case value.IntKind:
		return v.String() + "L"
	case value.RealKind:
		if digits := v.String(); strings.Contains(digits, "e") {
			return digits
		}
		return v.String() + "e0"
	case value.TextKind:
		return formatSparkString(v.String())
	case value.NullKind, value.BlobKind: // The only blob in a plan represents NULL.
	}
	return "NULL"
}

// formatSparkString also escapes what spark-sql interprets inside quotes: a variable, or the end of a statement.
func formatSparkString(text string) string {
	var out strings.Builder
	for i, r := range text {
		switch {
		case r == '\'' || r == '\\':
			out.WriteString(`\` + string(r))
		case unicode.IsControl(r) || strings.HasPrefix(text[i:], "${"):
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			out.WriteRune(r)
		}
	}
	return "'" + out.String() + "'"
}

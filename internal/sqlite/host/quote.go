package host

import (
	"encoding/hex"
	"math"
	"strings"

	"github.com/probrel/probrel/internal/sqlite/value"
)

// QuoteIdentifier returns a name as a SQL identifier. Several names are joined by dots.
func QuoteIdentifier(names ...string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
	}
	return strings.Join(quoted, ".")
}

// FormatLiteral returns SQL that evaluates to v, in the same storage class.
func FormatLiteral(v value.Value) string {
	switch v.Kind() {
	case value.IntKind:
		return v.String()
	case value.RealKind:
		return formatRealLiteral(v)
	case value.TextKind:
		text := "'" + strings.ReplaceAll(v.String(), "'", "''") + "'"
		if strings.Contains(text, "\x00") { // A NUL byte would terminate the SQL.
			return "(" + strings.ReplaceAll(text, "\x00", "' || char(0) || '") + ")"
		}
		return text
	case value.BlobKind:
		return "x'" + hex.EncodeToString([]byte(v.String())) + "'"
	default:
		return "NULL"
	}
}

func formatRealLiteral(v value.Value) string {
	switch x, digits := v.Real(), v.String(); {
	case math.IsNaN(x):
		return "NULL"
	case math.IsInf(x, 1):
		return "9e999"
	case math.IsInf(x, -1):
		return "-9e999"
	case strings.ContainsAny(digits, ".e"):
		return digits
	default:
		return digits + ".0"
	}
}

package dialect

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/tolerance"
)

// sqlSyntax has the SQL that differs between engines. Each %s in a format is an operand.
type sqlSyntax struct {
	quote   func(name string) string
	literal func(v value.Value) string
	// isStaticallyTyped is set if each column has one type, and there are no affinities.
	isStaticallyTyped bool

	one, zero, infinity string
	// values is the prefix of the numbered column names of VALUES.
	values string
	// float converts a number or numeric text to floating point.
	float string
	// raise raises an error with a message.
	raise string
	// text formats any value for an error message.
	text string
	// finite evaluates to its first operand, or to its second if the first is NULL or infinite.
	finite string
	// These conditions are true for text, for text that is not a number, and for text that does not start with one.
	isText, isNotNumeric, hasNoNumericPrefix string
	// forms has the formats of operators, casts and functions, keyed by name or by name/arity.
	// SQLite uses the language's own syntax for any other.
	forms map[string]string
}

func formatNumber(x float64) string { return strconv.FormatFloat(x, 'g', -1, 64) }

// exactForm is NULL for a float of 2^53 or more, to which adding 1 does not add 1.
const exactForm = "CASE WHEN abs(%[1]s + 1 - %[1]s - 1) < 0.5 THEN %[1]s END"

var (
	// maxProbability is the largest value that counts as 1.
	maxProbability  = formatNumber(1 + tolerance.Rounding)
	probabilityForm = "CASE WHEN %[1]s BETWEEN 0 AND " + maxProbability + " THEN %[1]s END"
)

var sqliteSyntax = &sqlSyntax{
	quote: quoteForSQLite, literal: host.FormatLiteral,
	one: "1.0", zero: "0.0", infinity: "9e999", values: "column", text: "quote(%s)", float: "CAST(%s AS REAL)",
	// SQLite has no function that raises an error, but it quotes a bad JSON path in one.
	// With trusted_schema=OFF, SQLite 3.40 allows json_each in a view, but not the scalar JSON functions.
	raise: "(SELECT 1 FROM json_each('{}', 'probrel: ' || %s))",
	// Text sorts after infinity, and that test is cheaper than typeof. The cast's affinity converts the other
	// side if all of it is numeric.
	isText: "+%s > 9e999", isNotNumeric: "+%[1]s > 9e999 AND %[1]s <> CAST(%[1]s AS NUMERIC)",
	hasNoNumericPrefix: "+%[1]s > 9e999 AND CAST(%[1]s AS REAL) = 0 AND ltrim(%[1]s, ' +-.') NOT GLOB '0*'",
	finite:             "coalesce(nullif(nullif(%s, 9e999), -9e999)," + newline + "    %s)",
	forms: map[string]string{
		"//2": "(1.0 * %s / %s)", "probability/1": probabilityForm, "exact/1": exactForm,
		// Unary plus removes the affinity.
		"TEXT/1": "(+CAST(%s AS TEXT))", "INTEGER/1": "(+CAST(%s AS INTEGER))", "NUMERIC/1": "(+CAST(%s AS NUMERIC))", "REAL/1": "(+CAST(%s AS REAL))",
	},
}

var bareIdentifier = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

var keywords = strings.Fields(`abort action add after all alter always analyze and as asc attach autoincrement
	before begin between by cascade case cast check collate column commit conflict constraint create cross current
	current_date current_time current_timestamp database default deferrable deferred delete desc detach distinct do drop
	each else end escape except exclude exclusive exists explain fail false filter first following for foreign from full
	generated glob group groups having if ignore immediate in index indexed initially inner insert instead intersect into
	is isnull join key last left like limit match materialized natural no not nothing notnull null nulls of offset on or
	order others outer over partition plan pragma preceding primary query raise range recursive references regexp reindex
	release rename replace restrict returning right rollback row rows savepoint select set table temp temporary then ties
	to transaction trigger true unbounded union unique update using vacuum values view virtual when where window with
	within without`)

func isBareIdentifier(name string) bool {
	_, reserved := slices.BinarySearch(keywords, strings.ToLower(name))
	return !reserved && bareIdentifier.MatchString(name)
}

func quoteForSQLite(name string) string {
	if isBareIdentifier(name) {
		return name
	}
	return host.QuoteIdentifier(name)
}

// Quote returns a name as an identifier, in quotes only where it needs them.
func (d Dialect) Quote(name string) string { return d.quote(name) }

func (d Dialect) castToReal(sql string) string { return fmt.Sprintf(d.float, sql) }

// FormatLiteral returns a value as a constant.
func (d Dialect) FormatLiteral(v value.Value) string { return d.literal(v) }

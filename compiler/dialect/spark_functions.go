package dialect

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/probrel/probrel/compiler/check"
)

// Spark's functions share names with SQLite's, but differ in edge cases. Each form below gives SQLite's result,
// including NULL, so that the error names the rule. A function without a form is rejected.

const (
	lowerLetters = "'abcdefghijklmnopqrstuvwxyz'"
	upperLetters = "'ABCDEFGHIJKLMNOPQRSTUVWXYZ'"
	// SQLite changes the case of ASCII letters only.
	lowerForm = "translate(%s, " + upperLetters + ", " + lowerLetters + ")"
	upperForm = "translate(%s, " + lowerLetters + ", " + upperLetters + ")"
	// SQLite's LIKE has no escape character.
	likeForm = lowerForm + " LIKE replace(" + lowerForm + `, '\\', '\\\\')`
	// The two engines format floating-point numbers differently.
	textForm = "CASE WHEN typeof(%[1]s) RLIKE '^(string|(tiny|small|big)?int)$' THEN string(%[1]s) " +
		"ELSE raise_error('Spark formats only integers as SQLite does; compute this text in a table: ' || string(%[1]s)) END"
)

// buildSparkForms returns the formats by name/arity, or by name with %s as the list of operands.
func buildSparkForms() map[string]string {
	forms := map[string]string{}
	for name := range strings.FieldsSeq(`pi exp ln log10 log2 degrees radians sin cos tan atan sinh cosh tanh asinh atan2
		length instr replace ifnull nullif coalesce`) {
		forms[name] = name + "(%s)"
	}
	for name := range strings.FieldsSeq("sqrt asin acos acosh atanh pow power") {
		forms[name] = "nanvl(" + name + "(%s), NULL)"
	}
	// These return BIGINT, which saturates. A double of that magnitude is an integer already.
	for name, function := range map[string]string{"ceil": "ceil", "ceiling": "ceil", "floor": "floor", "trunc": "bigint"} {
		forms[name+"/1"] = "if(abs(%[1]s) < 4e15, " + function + "(%[1]s), %[1]s)"
	}
	maps.Copy(forms, map[string]string{
		// 0L and 1L widen an INT column to SQLite's 64 bits.
		"+/2": "(0L + %s + %s)", "-/2": "(0L + %s - %s)", "*/2": "(1L * %s * %s)", "-/1": "(-1L * %s)", "abs/1": "abs(1L * %s)",
		"//2": "try_divide(double(%s), %s)", "mod/2": "try_mod(double(%s), %s)",
		// The last term makes the result a double if an operand is one.
		"%/2":  "(try_mod(bigint(%[1]s), bigint(%[2]s)) + 0L * %[1]s * %[2]s)",
		"||/2": "concat(%s, %s)", "TEXT/1": "%s", "LIKE/2": "(" + likeForm + ")", "NOT LIKE/2": "(NOT " + likeForm + ")",
		// The aggregates use these to clamp a probability, which is never NULL.
		"min": "least(%s)", "max": "greatest(%s)",
		"sign/1": "bigint(sign(%s))", "iif/3": "if(boolean(%s), %s, %s)", "probability/1": probabilityForm, "exact/1": exactForm,
		"log/1": "log10(%s)", "log/2": "if(%[1]s > 1, log(%[1]s, %[2]s), NULL)", "round/1": "round(double(%s))",
		"unicode/1": "nullif(ascii(%s), 0)", "lower/1": lowerForm, "upper/1": upperForm,
		"trim/1": "trim(%s)", "ltrim/1": "ltrim(%s)", "rtrim/1": "rtrim(%s)",
		"trim/2": "btrim(%s, %s)", "ltrim/2": "trim(LEADING %[2]s FROM %[1]s)", "rtrim/2": "trim(TRAILING %[2]s FROM %[1]s)",
	})
	return forms
}

// formatSparkOperation formats the operator, cast or function called name for Spark.
func (p *printer) formatSparkOperation(name string, operands []operand) string {
	args := convertSparkOperands(name, operands)
	switch name {
	case "INTEGER", "REAL", "NUMERIC":
		return formatSparkCast(name, operands[0])
	case "substr", "substring":
		return formatSparkSubstring(args)
	case "round":
		if len(args) == 2 {
			return p.formatSparkRound(args[0], operands[1])
		}
	case "min", "max":
		// least and greatest skip a NULL.
		function := map[string]string{"min": "least", "max": "greatest"}[name]
		p.requireOneKind(name, operands)
		return "if(" + strings.Join(args, " IS NULL OR ") + " IS NULL, NULL, " + function + "(" + strings.Join(args, ", ") + "))"
	case "iif":
		p.requireOneKind(name, operands[1:])
	case "ifnull", "nullif", "coalesce":
		p.requireOneKind(name, operands)
	}
	return p.formatOperation(name, true, args...)
}

// convertSparkOperands makes the conversions explicit that SQLite applies to the operands of name.
func convertSparkOperands(name string, operands []operand) []string {
	args := make([]string, len(operands))
	for i, o := range operands {
		switch expected := check.LookupSignature(name).GetParameterType(i); {
		case expected == check.TextAffinity && o.kind != check.TextAffinity:
			args[i] = fmt.Sprintf(textForm, o.sql)
		case expected == check.NumberAffinity && o.kind == check.TextAffinity:
			args[i] = formatSparkCast("NUMERIC", o)
		default:
			args[i] = o.sql
		}
	}
	return args
}

func (p *printer) requireOneKind(name string, operands []operand) {
	hasKind := func(kind check.Affinity) bool {
		return slices.ContainsFunc(operands, func(o operand) bool { return o.kind == kind })
	}
	if hasKind(check.TextAffinity) && hasKind(check.NumberAffinity) {
		p.err = cmp.Or(p.err, fmt.Errorf("%s has both text and numbers as arguments, and Spark would convert one; add a CAST", name))
	}
}

// formatSparkCast reads the numeric prefix of text, as SQLite does. A result that Spark cannot represent exactly is NULL.
func formatSparkCast(targetType string, o operand) string {
	fromNumber := fmt.Sprintf(map[string]string{"INTEGER": "try_cast(%s AS BIGINT)", "REAL": "try_cast(%s AS DOUBLE)", "NUMERIC": "%s"}[targetType], o.sql)
	fromText := `try_cast(regexp_extract(string(` + o.sql + `), '^\\s*([+-]?(\\d+\\.?\\d*|\\.\\d+)([eE][+-]?\\d+)?)') AS DOUBLE)`
	switch targetType {
	case "INTEGER":
		fromText = `try_cast(regexp_replace(string(` + o.sql + `), '(?s)^\\s*([+-]?)(\\d*).*', '$10$2') AS BIGINT)`
	case "NUMERIC":
		fromText = fmt.Sprintf("if(abs(%[1]s) BETWEEN 9007199254740992e0 AND 9223372036854775808e0, NULL, %[1]s)", fromText)
	}
	switch o.kind {
	case check.NumberAffinity:
		return fromNumber
	case check.TextAffinity:
		return fromText
	case check.AnyAffinity:
	}
	return "if(typeof(" + o.sql + ") = 'string', " + fromText + ", " + fromNumber + ")"
}

// formatSparkSubstring follows SQLite: position 0 is before the first character, and a negative length counts backwards.
func formatSparkSubstring(args []string) string {
	if len(args) == 2 {
		return fmt.Sprintf("substr(%s, int(%s))", args[0], args[1])
	}
	start := fmt.Sprintf("(bigint(%[2]s) + if(bigint(%[2]s) < 0, length(%[1]s) + 1, 0))", args[0], args[1])
	first := fmt.Sprintf("greatest(%s + least(bigint(%s), 0), 1)", start, args[2])
	return fmt.Sprintf("substr(%s, %s, %s + greatest(bigint(%s), 0) - %[2]s)", args[0], first, start, args[2])
}

// maxSparkRoundDigits keeps the products in formatSparkRound exact: 5^10 has 24 bits.
const maxSparkRoundDigits = 10

// formatSparkRound rounds the binary value of x, as SQLite does: 2.675 is just below the tie, and gives 2.67. Spark
// would round the shortest decimal form. Splitting x into a float and a remainder makes the comparison with the tie exact.
func (p *printer) formatSparkRound(x string, digits operand) string {
	if !digits.constant.IsNumber() || digits.constant.Int() > maxSparkRoundDigits {
		p.err = cmp.Or(p.err, fmt.Errorf("round needs a constant number of digits there, at most %d", maxSparkRoundDigits))
	}
	if digits.constant.Int() <= 0 {
		return p.formatOperation("round", true, x)
	}
	magnitude, scale := "abs(double("+x+"))", fmt.Sprintf("%.0fe0", math.Pow10(int(digits.constant.Int())))
	return fmt.Sprintf("if(%[2]s * %[3]s >= 4e15, double(%[1]s), sign(%[1]s) * (floor(%[2]s * %[3]s) + "+
		"if(%[4]s * %[3]s - floor(%[2]s * %[3]s) - 0.5e0 + (%[2]s - %[4]s) * %[3]s >= 0, 1, 0)) / %[3]s)",
		x, magnitude, scale, "double(float("+magnitude+"))")
}

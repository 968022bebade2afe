package reference

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/probrel/probrel/compiler/pdl"
	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/sqlite/value"
)

func (b bindings) evalAll(exprs []syntax.Expr) []value.Value {
	values := make([]value.Value, len(exprs))
	for i, e := range exprs {
		values[i] = b.eval(e)
	}
	return values
}

func (b bindings) eval(e syntax.Expr) value.Value {
	var result value.Value
	switch e := e.(type) {
	case syntax.Var:
		return b[e.Name]
	case syntax.Const:
		return e.Value
	case syntax.Operation:
		operands := append([]value.Value{value.Int(0)}, b.evalAll(e.Operands)...) // -x is 0 - x
		result = applyOperator(e.Operator, operands[len(operands)-2], operands[len(operands)-1])
	case syntax.Call:
		result = callFunction(e.Function, b.evalAll(e.Args))
	}
	if x := result.Real(); math.IsNaN(x) || math.IsInf(x, 0) {
		raiseError("%s is NULL or infinite", pdl.PrintExpr(e))
	}
	return result
}

func applyOperator(operator string, a, b value.Value) value.Value {
	order := value.Compare(a, b)
	if syntax.IsOrderOperator(operator) && a.IsNumber() != b.IsNumber() || strings.Contains("+-*/%", operator) && !(a.IsNumber() && b.IsNumber()) {
		raiseError("%s %s %s has text where a number is expected", a, operator, b)
	}
	comparisons := map[string]bool{"=": order == 0, "!=": order != 0, "<": order < 0, "<=": order <= 0, ">": order > 0, ">=": order >= 0}
	if isTrue, ok := comparisons[operator]; ok {
		return value.Bool(isTrue)
	}
	x, y := a.Real(), b.Real()
	if result, ok := map[string]float64{"+": x + y, "-": x - y, "*": x * y, "%": math.Mod(math.Trunc(x), math.Trunc(y))}[operator]; ok {
		if a.Kind() == value.IntKind && b.Kind() == value.IntKind {
			return value.Real(result).Key()
		}
		return value.Real(result)
	}
	switch operator {
	case "/":
		return value.Real(x / y)
	case "||":
		return value.Text(a.String() + b.String())
	}
	pattern := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(b.String()))
	if strings.HasSuffix(operator, "LIKE") {
		pattern = "(?i)" + strings.NewReplacer("%", ".*", "_", ".").Replace(regexp.QuoteMeta(b.String()))
	}
	return value.Bool(regexp.MustCompile("(?s)^"+pattern+"$").MatchString(a.String()) != strings.HasPrefix(operator, "NOT"))
}

// callFunction implements only the functions that tests use.
func callFunction(function string, args []value.Value) value.Value {
	if function == "probability" && !isScore(args[0].Real()) || function == "exact" && (args[0].Kind() == value.IntKind || math.Abs(args[0].Real()) < 1<<53) {
		return args[0]
	}
	if f := map[string]func(float64) float64{"abs": math.Abs, "ln": math.Log, "exp": math.Exp, "sqrt": math.Sqrt, "round": math.Round, "trunc": math.Trunc}[function]; f != nil {
		return value.Real(f(args[0].Real()))
	}
	switch function {
	case "pow":
		return value.Real(math.Pow(args[0].Real(), args[1].Real()))
	case "mod":
		return value.Real(math.Mod(args[0].Real(), args[1].Real()))
	case "min":
		return slices.MinFunc(args, value.Compare)
	case "max":
		return slices.MaxFunc(args, value.Compare)
	case "sign":
		return value.Int(int64(value.Compare(args[0], value.Int(0))))
	case "compare":
		return value.Int(int64(value.Compare(args[0], args[1])))
	case "typeof":
		return value.Text(map[value.Kind]string{value.IntKind: "integer", value.RealKind: "real", value.TextKind: "text"}[args[0].Kind()])
	case "iif":
		return map[bool]value.Value{true: args[1], false: args[2]}[args[0].Real() != 0]
	case "length":
		return value.Int(int64(utf8.RuneCountInString(args[0].String())))
	case "lower":
		return value.Text(strings.ToLower(args[0].String()))
	case "upper":
		return value.Text(strings.ToUpper(args[0].String()))
	case "cast":
		x, _ := strconv.ParseFloat(args[0].String(), 64)
		return map[string]value.Value{
			"TEXT": value.Text(args[0].String()), "INTEGER": value.Int(int64(x)), "REAL": value.Real(x), "NUMERIC": value.Real(x).Key(),
		}[args[1].String()]
	}
	raiseError("the reference evaluator does not implement %s", function)
	return value.Value{}
}

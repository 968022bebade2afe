package check

import (
	"maps"
	"slices"
	"strings"

	"github.com/probrel/probrel/compiler/syntax"
)

// Signature describes a function, an operator or a cast. AnyAffinity accepts either a number or text.
type Signature struct {
	minArgs, maxArgs int
	// parameters has the type of each parameter. The last one repeats.
	parameters []Affinity
	Result     Affinity
}

// GetParameterType returns the type that the operand at index is converted to.
func (s Signature) GetParameterType(index int) Affinity {
	return s.parameters[min(index, len(s.parameters)-1)]
}

func buildSignatures(groups map[string]Signature) map[string]Signature {
	signatures := map[string]Signature{}
	for names, signature := range groups {
		for name := range strings.SplitSeq(names, ", ") {
			signatures[name] = signature
		}
	}
	return signatures
}

var (
	numberParameters = []Affinity{NumberAffinity}
	textParameters   = []Affinity{TextAffinity}
	anyParameters    = []Affinity{AnyAffinity}
)

// functions is the allowlist of callable functions: probability, exact, compare, and the pure functions of SQLite 3.40.
// It also applies to programs stored in an untrusted database.
var functions = buildSignatures(map[string]Signature{
	"pi": {0, 0, numberParameters, NumberAffinity},
	"abs, sign, ceil, ceiling, floor, trunc, exp, ln, log10, log2, sqrt, degrees, radians": {1, 1, numberParameters, NumberAffinity},
	"sin, cos, tan, asin, acos, atan, sinh, cosh, tanh, asinh, acosh, atanh":               {1, 1, numberParameters, NumberAffinity},

	"probability, exact":                   {1, 1, numberParameters, NumberAffinity},
	"round, log":                           {1, 2, numberParameters, NumberAffinity},
	"pow, power, mod, atan2":               {2, 2, numberParameters, NumberAffinity},
	"length, unicode, json_valid":          {1, 1, textParameters, NumberAffinity},
	"json_array_length":                    {1, 2, textParameters, NumberAffinity},
	"instr, glob":                          {2, 2, textParameters, NumberAffinity},
	"like":                                 {2, 3, textParameters, NumberAffinity},
	"compare":                              {2, 2, anyParameters, NumberAffinity},
	"julianday, unixepoch":                 {1, syntax.MaxArguments, anyParameters, NumberAffinity},
	"lower, upper":                         {1, 1, textParameters, TextAffinity},
	"hex, quote, typeof":                   {1, 1, anyParameters, TextAffinity},
	"trim, ltrim, rtrim, json_type":        {1, 2, textParameters, TextAffinity},
	"substr, substring":                    {2, 3, []Affinity{TextAffinity, NumberAffinity}, TextAffinity},
	"replace":                              {3, 3, textParameters, TextAffinity},
	"char":                                 {1, syntax.MaxArguments, numberParameters, TextAffinity},
	"printf, format, date, time, datetime": {1, syntax.MaxArguments, anyParameters, TextAffinity},
	"strftime":                             {2, syntax.MaxArguments, anyParameters, TextAffinity},
	"ifnull, nullif":                       {2, 2, anyParameters, AnyAffinity},
	"iif":                                  {3, 3, []Affinity{NumberAffinity, AnyAffinity}, AnyAffinity},
	"min, max, coalesce, json_extract":     {2, syntax.MaxArguments, anyParameters, AnyAffinity},
})

// operators has the operators, and the casts by their target type.
var operators = buildSignatures(map[string]Signature{
	"+, -, *, /, %":                  {1, 2, numberParameters, NumberAffinity},
	"=, !=, <, <=, >, >=":            {2, 2, anyParameters, NumberAffinity},
	"LIKE, NOT LIKE, GLOB, NOT GLOB": {2, 2, textParameters, NumberAffinity},
	"||, TEXT":                       {1, 2, textParameters, TextAffinity},
	"INTEGER, REAL, NUMERIC":         {1, 1, anyParameters, NumberAffinity},
})

// LookupSignature returns the signature for a name from syntax.SplitOperation.
func LookupSignature(name string) Signature {
	if signature, isOperator := operators[name]; isOperator {
		return signature
	}
	return functions[name]
}

// ListFunctions returns the names of the functions that a program may call, sorted.
func ListFunctions() []string { return slices.Sorted(maps.Keys(functions)) }

func (c *checker) checkCalls(tests []syntax.Expr) {
	for e := range syntax.Walk(tests...) {
		call, ok := e.(syntax.Call)
		if !ok || call.CastType() != "" || c.err != nil {
			continue
		}
		switch signature, isAllowed := functions[call.Function]; {
		case !isAllowed:
			hint := FormatHint(call.Function, ListFunctions(), "compute it in a view, and read that")
			c.fail(call.Pos, "%s is not a function that rules may call; %s", call.Function, hint)
		case len(call.Args) < signature.minArgs:
			c.fail(call.Pos, "%s needs at least %s", call.Function, formatArgumentCount(signature.minArgs))
		case len(call.Args) > signature.maxArgs:
			c.fail(call.Pos, "%s takes at most %s", call.Function, formatArgumentCount(signature.maxArgs))
		}
	}
}

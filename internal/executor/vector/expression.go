package vector

import (
	"math"
	"slices"

	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/sqlite/value"
)

type compiler struct {
	variables     []Input
	isUnsupported bool
}

func (c *compiler) findVariable(name string) int {
	return slices.IndexFunc(c.variables, func(variable Input) bool { return variable.Name == name })
}

func (c *compiler) compile(source syntax.Expr) expression {
	switch source := source.(type) {
	case syntax.Var:
		if slot := c.findVariable(source.Name); slot >= 0 {
			return expression{func(b *Batch) []float64 { return b.Variables[slot] }, c.variables[slot].IsReal}
		}
	case syntax.Const:
		if x, ok := ToFloat(source.Value); ok {
			return expression{func(b *Batch) []float64 { return b.NewConstant(x) }, source.Value.Kind() == value.RealKind}
		}
	case syntax.Operation:
		return c.compileCall(source.Operator, source.Operands)
	case syntax.Call:
		return c.compileCall(source.Function, source.Args)
	}
	c.isUnsupported = true
	return expression{}
}

func (c *compiler) compileCall(name string, args []syntax.Expr) expression {
	operands := make([]expression, len(args))
	for i, arg := range args {
		operands[i] = c.compile(arg)
	}
	switch function := unaryFunctions[name]; {
	case len(args) == 1 && function.apply != nil:
		evaluate := func(b *Batch) []float64 { return mapUnary(b, operands[0].evaluate(b), function.apply) }
		return expression{evaluate, function.isReal || operands[0].isReal && name != "sign"}
	case len(args) == 3 && name == "iif":
		return compileConditional(operands[0], operands[1], operands[2])
	case len(args) >= 2 && binaryFunctions[name] != nil:
		result := operands[0]
		for _, operand := range operands[1:] {
			result = compileBinary(name, result, operand)
		}
		return result
	}
	c.isUnsupported = true
	return expression{}
}

func compileConditional(condition, ifTrue, ifFalse expression) expression {
	return expression{isReal: ifTrue.isReal && ifFalse.isReal, evaluate: func(b *Batch) []float64 {
		output, x, y := b.NewBuffer(), ifTrue.evaluate(b), ifFalse.evaluate(b)
		for i, truth := range condition.evaluate(b) {
			switch {
			case math.IsNaN(truth):
				output[i] = truth
			case truth != 0:
				output[i] = x[i]
			default:
				output[i] = y[i]
			}
		}
		return output
	}}
}

func compileBinary(name string, left, right expression) expression {
	function, isArithmetic := binaryFunctions[name], name == "+" || name == "-" || name == "*"
	isReal := name == "/" || name == "pow" || name == "power" || isArithmetic && (left.isReal || right.isReal)
	return expression{isReal: isReal, evaluate: func(b *Batch) []float64 {
		output := b.NewBuffer()
		function(output, left.evaluate(b), right.evaluate(b))
		if isArithmetic && !isReal {
			for i, x := range output {
				if math.Abs(x) >= maxExactInteger {
					output[i] = math.NaN()
				}
			}
		}
		return output
	}}
}

func mapUnary(b *Batch, operand []float64, function func(float64) float64) []float64 {
	output := b.NewBuffer()
	for i, x := range operand {
		output[i] = function(x)
	}
	return output
}

type unaryFunction struct {
	apply func(x float64) float64
	// isReal is set if the result is a REAL even for an INTEGER.
	isReal bool
}

// unaryFunctions omits log10, because Go's result for an exact power of 10 differs from C's.
var unaryFunctions = map[string]unaryFunction{
	"-": {apply: func(x float64) float64 { return -x }}, "abs": {apply: math.Abs}, "sign": {apply: computeSign},
	"floor": {apply: math.Floor}, "ceil": {apply: math.Ceil}, "ceiling": {apply: math.Ceil}, "trunc": {apply: math.Trunc},
	"round": {roundLikeSQLite, true}, "exp": {math.Exp, true}, "sqrt": {math.Sqrt, true}, "tanh": {math.Tanh, true},
	"ln": {computeLog, true}, "log2": {computeLog2, true},
}

func computeSign(x float64) float64 {
	if x == 0 || math.IsNaN(x) {
		return x
	}
	return math.Copysign(1, x)
}

// roundLikeSQLite adds 0.5 and truncates, which differs from math.Round just below 0.5.
func roundLikeSQLite(x float64) float64 {
	if math.Abs(x) > maxExactInteger/2 {
		return x
	}
	return math.Trunc(x + math.Copysign(0.5, x))
}

// smallLogs has the logarithms of the integers from 1 on, which are most term counts.
var smallLogs = func() (logs [32]float64) {
	for i := range logs {
		logs[i] = math.Log(float64(i + 1))
	}
	return logs
}()

func computeLog(x float64) float64 {
	if n := int(x); uint(n-1) < uint(len(smallLogs)) && float64(n) == x {
		return smallLogs[n-1]
	}
	if x <= 0 {
		return math.NaN()
	}
	return math.Log(x)
}

func computeLog2(x float64) float64 {
	if x <= 0 {
		return math.NaN()
	}
	return math.Log2(x)
}

// binaryFunctions set output[i] from x[i] and y[i]. The frequent operators have their own loops, to avoid a call for each row.
var binaryFunctions = map[string]func(output, x, y []float64){
	"+": func(output, x, y []float64) {
		for i := range output {
			output[i] = x[i] + y[i]
		}
	},
	"-": func(output, x, y []float64) {
		for i := range output {
			output[i] = x[i] - y[i]
		}
	},
	"*": func(output, x, y []float64) {
		for i := range output {
			output[i] = x[i] * y[i]
		}
	},
	"/": func(output, x, y []float64) {
		for i := range output {
			output[i] = x[i] / y[i]
			if y[i] == 0 {
				output[i] = math.NaN()
			}
		}
	},
	"min": func(output, x, y []float64) {
		for i := range output {
			output[i] = min(x[i], y[i])
		}
	},
	"max": func(output, x, y []float64) {
		for i := range output {
			output[i] = max(x[i], y[i])
		}
	},
	"pow": vectorizeFunction(computePower), "power": vectorizeFunction(computePower),
	"=":  vectorizeComparison(func(x, y float64) bool { return x == y }),
	"!=": vectorizeComparison(func(x, y float64) bool { return x != y }),
	"<":  vectorizeComparison(func(x, y float64) bool { return x < y }),
	"<=": vectorizeComparison(func(x, y float64) bool { return x <= y }),
	">":  vectorizeComparison(func(x, y float64) bool { return x > y }),
	">=": vectorizeComparison(func(x, y float64) bool { return x >= y }),
}

// computePower propagates NaN, which math.Pow does not for the base 1 or the exponent 0.
func computePower(base, exponent float64) float64 {
	if math.IsNaN(base) || math.IsNaN(exponent) {
		return math.NaN()
	}
	return math.Pow(base, exponent)
}

func vectorizeFunction(function func(x, y float64) float64) func(output, x, y []float64) {
	return func(output, x, y []float64) {
		for i := range output {
			output[i] = function(x[i], y[i])
		}
	}
}

func vectorizeComparison(compare func(x, y float64) bool) func(output, x, y []float64) {
	return func(output, x, y []float64) {
		for i := range output {
			switch {
			case !(math.Abs(x[i]) <= math.MaxFloat64 && math.Abs(y[i]) <= math.MaxFloat64):
				output[i] = math.NaN()
			case compare(x[i], y[i]):
				output[i] = 1
			default:
				output[i] = 0
			}
		}
	}
}

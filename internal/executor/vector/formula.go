// Package vector evaluates the numeric expressions of a rule over batches of rows.
//
// It computes only what SQLite would compute identically. Compile rejects other expressions, and Apply fails where a
// result is NULL, infinite or an inexact integer. The caller then uses SQL, which gives the result or the error.
package vector

import (
	"math"
	"slices"

	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/tensor"
)

// Input is a variable whose values the caller supplies.
type Input struct {
	Name string
	// IsReal is set if no value is an INTEGER.
	IsReal bool
}

// Formula is the compiled bindings, tests and weight of a join.
type Formula struct {
	bindings []expression
	tests    []expression
	weight   *expression
}

// expression computes a value for each row of a batch. NaN represents a result that only SQL can determine.
type expression struct {
	evaluate func(b *Batch) []float64
	isReal   bool
}

// maxExactInteger is the magnitude below which float64 arithmetic on integers is exact.
const maxExactInteger = 1 << 53

// ToFloat returns v as an input value. The result ok is false unless v is a number that a float64 represents exactly.
func ToFloat(v value.Value) (x float64, ok bool) {
	x = v.Real()
	return x, v.Kind() == value.RealKind || v.Kind() == value.IntKind && math.Abs(x) < maxExactInteger
}

// Compile returns the formula of join's expressions, or nil if one is unsupported. The argument inputs must include
// every variable of the expressions that a goal binds.
func Compile(join plan.Join, inputs []Input) *Formula {
	f, c := &Formula{}, compiler{variables: slices.Clone(inputs)}
	var guards, tests []syntax.Expr
	for _, test := range join.Tests {
		if !plan.CanFail(test) && !slices.ContainsFunc(plan.ListVariables(test), func(name string) bool { return c.findVariable(name) < 0 }) {
			guards = append(guards, test)
		} else {
			tests = append(tests, test)
		}
	}
	if last := len(join.Bindings) - 1; last >= 0 && len(tests) == 0 && c.isOnlyWeight(join.Bindings[last], join) {
		join.Weight, join.Bindings = join.Bindings[last].Expr, join.Bindings[:last]
	}
	for _, binding := range join.Bindings {
		if c.findVariable(binding.Variable) >= 0 {
			tests = append(tests, syntax.Operation{Operator: "=", Operands: []syntax.Expr{syntax.Var{Name: binding.Variable}, binding.Expr}})
			continue
		}
		bound := c.compile(binding.Expr)
		f.bindings, c.variables = append(f.bindings, bound), append(c.variables, Input{binding.Variable, bound.isReal})
	}
	for _, test := range slices.Concat(guards, tests) {
		f.tests = append(f.tests, c.compile(test))
	}
	if join.Weight != nil {
		f.weight = new(c.compile(join.Weight))
	}
	if c.isUnsupported {
		return nil
	}
	return f
}

// isOnlyWeight reports whether binding is the only one of a new variable that is the weight of join. Its value then needs no buffer.
func (c *compiler) isOnlyWeight(binding check.Binding, join plan.Join) bool {
	weight, isVariable := join.Weight.(syntax.Var)
	first := slices.IndexFunc(join.Bindings, func(other check.Binding) bool { return other.Variable == binding.Variable })
	return isVariable && weight.Name == binding.Variable && c.findVariable(weight.Name) < 0 && first == len(join.Bindings)-1
}

// Apply clears the weights of the rows that fail a test, and multiplies the others by the formula's weight.
// The weights use the dense representation of package tensor. Apply returns false if SQL must evaluate the batch.
func (f *Formula) Apply(b *Batch, weights []float64) bool {
	for _, binding := range f.bindings {
		values := b.NewBuffer()
		for i, x := range binding.evaluate(b) {
			values[i] = x + (x - x) // Infinity becomes NaN.
		}
		b.Variables = append(b.Variables, values)
	}
	for _, test := range f.tests {
		for i, truth := range test.evaluate(b) {
			if truth == 0 {
				weights[i] = 0
			} else if math.IsNaN(truth) && tensor.IsPresent(weights[i]) {
				return false
			}
		}
	}
	return f.weight == nil || tensor.MultiplyByFactors(weights, f.weight.evaluate(b))
}

// HasTests reports whether f, which may be nil, can drop rows.
func (f *Formula) HasTests() bool { return f != nil && len(f.tests) > 0 }

// Batch is the variables and temporary buffers for some rows.
type Batch struct {
	// Variables has the values of each Input of the formula, in order.
	Variables [][]float64

	rowCount  int
	buffers   [][]float64
	usedCount int
}

// Reset prepares b for rowCount rows, and reclaims its buffers.
func (b *Batch) Reset(rowCount int) {
	clear(b.Variables)
	b.Variables, b.rowCount, b.usedCount = b.Variables[:0], rowCount, 0
}

// NewBuffer returns an uninitialized value for each row, which is valid until Reset.
func (b *Batch) NewBuffer() []float64 {
	if b.usedCount == len(b.buffers) {
		b.buffers = append(b.buffers, nil)
	}
	buffer := slices.Grow(b.buffers[b.usedCount][:0], b.rowCount)[:b.rowCount]
	b.buffers[b.usedCount] = buffer
	b.usedCount++
	return buffer
}

// NewConstant returns a buffer that is filled with x.
func (b *Batch) NewConstant(x float64) []float64 {
	buffer := b.NewBuffer()
	const scalarCount = 16 // Beyond it, copying is faster.
	for i := range min(len(buffer), scalarCount) {
		buffer[i] = x
	}
	for filled := scalarCount; filled < len(buffer); filled *= 2 {
		copy(buffer[filled:], buffer[:filled])
	}
	return buffer
}

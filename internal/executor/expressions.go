package executor

import (
	"cmp"
	"slices"

	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/executor/vector"
	"github.com/probrel/probrel/internal/logspace"
	"github.com/probrel/probrel/internal/symbol"
	"github.com/probrel/probrel/internal/tensor"
)

// batchSize is the number of rows for which the buffers of a formula fit the processor's cache.
const batchSize = 1024

// equalityTest is  left = right  or  left != right, where each side is a variable or a constant.
// It compares identities, so it needs no numbers.
type equalityTest struct {
	left, right syntax.Expr
	isEqual     bool
}

// extractEqualityTests removes from join the equality tests whose sides both satisfy isSupported, and returns them.
func extractEqualityTests(join *plan.Join, isSupported func(side syntax.Expr) bool) []equalityTest {
	var tests []equalityTest
	join.Tests = slices.DeleteFunc(slices.Clone(join.Tests), func(test syntax.Expr) bool {
		operation, _ := test.(syntax.Operation)
		if operation.Operator != "=" && operation.Operator != "!=" || !isSupported(operation.Operands[0]) || !isSupported(operation.Operands[1]) {
			return false
		}
		tests = append(tests, equalityTest{operation.Operands[0], operation.Operands[1], operation.Operator == "="})
		return true
	})
	return tests
}

// isConstantOrAmong returns a test for the terms that are a constant or one of variables.
func isConstantOrAmong(variables []string) func(syntax.Expr) bool {
	return func(term syntax.Expr) bool {
		variable, _ := term.(syntax.Var)
		_, isConstant := term.(syntax.Const)
		return isConstant || slices.Contains(variables, variable.Name)
	}
}

// applyExpressions applies the tests, bindings and weight of join to f, and adds the computed variables of its head.
func (e *Evaluation) applyExpressions(join plan.Join, f factor) (factor, error) {
	if constant, ok := join.Weight.(syntax.Const); ok {
		f.Bag, join.Weight = f.Scale(logspace.NewWeight(constant.Value.Real())), nil
	}
	for _, test := range extractEqualityTests(&join, isConstantOrAmong(f.variables)) {
		left, right := e.newKeyReader(test.left, f), e.newKeyReader(test.right, f)
		f.Bag = f.Where(func(i int) bool { return (left(i) == right(i)) == test.isEqual })
	}
	if join.Weight == nil && !join.HasExpressions() {
		return f, nil
	}
	used := plan.ListVariables(join.Expressions()...)
	operands := plan.SetIntersection(used, f.variables)
	outputs := plan.SetUnion(operands, plan.SetIntersection(used, plan.ListVariables(join.Head...))...)
	if len(outputs) == len(operands) {
		if bag := e.applyFormula(join, f, operands); bag != nil {
			f.Bag = bag
			return f, nil
		}
	}
	// SQL evaluates the expressions once for each distinct combination of operands.
	source := plan.NewLeaf("operands", operands, nil, plan.Traits{Certain: true, Unique: true})
	distinct := f.Reduce(tensor.Exists, plan.FindIndexes(operands, f.variables))
	source = source.AsExternalScan(e.RegisterSource(bagSource{source, distinct, e.symbols}))
	join.Goals, join.Head = []plan.Goal{{Args: plan.NewVariables(operands...)}}, plan.NewVariables(outputs...)
	computed, err := e.selectBag(plan.NewJoin("computed", join, source))
	if err != nil {
		// The failing row may match no row of another factor, which only the complete join can determine.
		return factor{}, cmp.Or(e.Conn.Context().Err(), errUnsupported)
	}
	return broadcastFactors(f, factor{Bag: computed, variables: outputs})
}

// newKeyReader returns a function that gives the symbol key of term, a constant or a variable of f, for an entry.
func (e *Evaluation) newKeyReader(term syntax.Expr, f factor) func(entry int) int32 {
	if constant, ok := term.(syntax.Const); ok {
		key := symbol.Key(e.symbols.intern(constant.Value))
		return func(int) int32 { return key }
	}
	axis := f.Axes[slices.Index(f.variables, term.(syntax.Var).Name)]
	return func(entry int) int32 { return symbol.Key(axis[entry]) }
}

// applyFormula evaluates the expressions of join, which read operands, with package vector. It returns nil if SQL has to.
func (e *Evaluation) applyFormula(join plan.Join, f factor, operands []string) *tensor.Bag {
	inputs := make([]vector.Input, len(operands))
	for i, name := range operands {
		inputs[i].Name = name
	}
	formula := vector.Compile(join, inputs)
	if formula == nil {
		return nil
	}
	var batch vector.Batch
	weights, axes := slices.Repeat([]float64{1}, f.Len), plan.Gather(f.Axes, plan.FindIndexes(operands, f.variables))
	for start := 0; start < f.Len; start += batchSize {
		end := min(f.Len, start+batchSize)
		batch.Reset(end - start)
		for _, axis := range axes {
			values := batch.NewBuffer()
			for i, coordinate := range axis[start:end] {
				x, ok := vector.ToFloat(e.symbols.getValue(coordinate))
				if !ok {
					return nil
				}
				values[i] = x
			}
			batch.Variables = append(batch.Variables, values)
		}
		if !formula.Apply(&batch, weights[start:end]) {
			return nil
		}
	}
	bag := f.Bag
	if join.Weight != nil {
		bag = bag.ScaleEach(weights)
	}
	return bag.Where(func(i int) bool { return tensor.IsPresent(weights[i]) })
}

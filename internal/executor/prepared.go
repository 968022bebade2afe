package executor

import (
	"context"
	"slices"

	"github.com/probrel/probrel/internal/tensor"
)

// Prepared evaluates one predicate repeatedly for small values of one parameter.
//
// The sequence of matrix kernel calls usually depends only on the labels of the parameter's blocks. Prepared records
// that sequence once for each list of labels, and replays it on later matrices without traversing the plan.
type Prepared struct {
	scope                     *Scope
	name, parameter           string
	domains, parameterDomains []*Domain
	traces                    []*trace
}

// Prepare returns an evaluator of the predicate name, whose output has the layout domains, for values of parameter
// in the layout parameterDomains.
func (s *Scope) Prepare(name string, domains []*Domain, parameter string, parameterDomains []*Domain) *Prepared {
	return &Prepared{scope: s, name: name, parameter: parameter, domains: domains, parameterDomains: parameterDomains}
}

// Evaluate is Scope.Evaluate with the parameter bound to blocks. The result is read-only, and valid until the next call.
func (p *Prepared) Evaluate(blocks []Block) ([]Block, error) {
	index := slices.IndexFunc(p.traces, func(t *trace) bool {
		return slices.EqualFunc(t.inputs, blocks, func(a, b Block) bool { return areLabelsEqual(a.Labels, b.Labels) })
	})
	if index >= 0 {
		// These values may need the coordinate kernels, although the recorded ones did not.
		if err := p.traces[index].replay(p.scope.program.session.Conn.Context(), blocks); !isUnsupported(err) {
			return p.traces[index].outputs, err
		}
	}
	t := &trace{inputs: slices.Clone(blocks), isVariable: map[*tensor.Matrix]bool{}}
	for i, block := range blocks {
		t.inputs[i].Matrix = t.addVariable(block.Matrix)
	}
	scope := p.scope.Bind(Binding{Name: p.parameter, Relation: NewRelation(p.parameterDomains, t.inputs...)})
	outputs, err := scope.evaluateBlocks(p.name, p.domains, t)
	if err == nil && index < 0 && !t.isDataDependent {
		t.outputs, p.traces = outputs, append(p.traces, t)
	}
	return outputs, err
}

// trace is the kernel calls of one evaluation that depend on the matrices of inputs.
type trace struct {
	inputs, outputs []Block
	steps           []traceStep
	// isVariable has the matrices that replay overwrites in place, so that the instances which refer to them stay valid.
	isVariable map[*tensor.Matrix]bool
	// isDataDependent is set if other values could lead to other calls, so that the trace cannot be replayed.
	isDataDependent bool
}

// traceStep computes matrix as the sum of calls or, if sum is nil, checks that its entries are at least lowerBound.
type traceStep struct {
	matrix     *tensor.Matrix
	sum        *tensor.Accumulator
	calls      []kernelCall
	lowerBound float64
}

type kernelCall struct {
	kernel   *blockJoin
	instance *instance
}

// addVariable returns a shallow copy of matrix that replay may overwrite.
func (t *trace) addVariable(matrix *tensor.Matrix) *tensor.Matrix {
	variable := new(*matrix)
	t.isVariable[variable] = true
	return variable
}

// recordSum records that calls have accumulated sum, and returns the matrix that later calls must read.
func (t *trace) recordSum(sum *tensor.Accumulator, calls []kernelCall) *tensor.Matrix {
	readsVariable := func(call kernelCall) bool {
		return slices.ContainsFunc(call.instance.matrices, func(matrix *tensor.Matrix) bool { return t.isVariable[matrix] })
	}
	if t == nil || !slices.ContainsFunc(calls, readsVariable) {
		return sum.Result()
	}
	matrix := t.addVariable(sum.Result())
	t.steps = append(t.steps, traceStep{matrix: matrix, sum: sum, calls: calls})
	return matrix
}

// recordLowerBound records that the later calls require the entries of relation to be at least lowerBound.
func (t *trace) recordLowerBound(relation *Relation, lowerBound float64) {
	for _, block := range relation.blocks {
		if t != nil && t.isVariable[block.Matrix] {
			t.steps = append(t.steps, traceStep{matrix: block.Matrix, lowerBound: lowerBound})
		}
	}
}

// recordRead records that code other than a matrix kernel reads the entries of relation.
func (t *trace) recordRead(relation *Relation) {
	if t != nil && slices.ContainsFunc(relation.blocks, func(block Block) bool { return t.isVariable[block.Matrix] }) {
		t.isDataDependent = true
	}
}

// replay recomputes t.outputs from the matrices of inputs.
func (t *trace) replay(ctx context.Context, inputs []Block) error {
	for i, input := range inputs {
		*t.inputs[i].Matrix = *input.Matrix
	}
	for _, step := range t.steps {
		if step.sum == nil {
			if step.matrix.Min() < step.lowerBound {
				return errUnsupported
			}
			continue
		}
		step.sum.Reset()
		for _, call := range step.calls {
			if err := call.kernel.accumulate(ctx, step.sum, call.instance); err != nil {
				return err
			}
		}
		*step.matrix = *step.sum.Result()
	}
	return nil
}

package executor

import (
	"slices"

	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/internal/tensor"
)

// addend is one of the joins whose rows an aggregate or a union combines.
type addend struct {
	// node has the addend's rows, for the case that the matrix kernels cannot evaluate the join.
	node   *plan.Node
	id     joinKey
	join   plan.Join
	inputs []*plan.Node

	relations []*Relation // of inputs
	kernel    *blockJoin  // nil if unsupported
}

// appendAddends appends to addends the joins that give the rows of node when they are combined by by.
// It looks through the unions and aggregates that have no other consumer, so that those are never materialized.
func (e *Evaluation) appendAddends(addends []*addend, node *plan.Node, by tensor.Combiner, isRoot bool) []*addend {
	join, columns, input := plan.Join{}, []int(nil), node
	if isRoot || e.isFusible(node) {
		switch op := node.Op.(type) {
		case plan.Join:
			return append(addends, &addend{node: node, id: joinKey{node, ownJoin}, join: op, inputs: node.Inputs})
		case plan.Union:
			for _, input := range node.Inputs {
				addends = e.appendAddends(addends, input, by, false)
			}
			return addends
		case plan.Aggregate:
			if op.By != by || op.Logical && by != tensor.Exists {
				break
			}
			input, columns = node.Inputs[0], op.GroupColumns
			switch inputOp := input.Op.(type) {
			case plan.Union:
				if groupsByAllColumns(node) && e.findResult(input) == nil {
					return e.appendAddends(addends, input, by, true)
				}
			case plan.Join:
				if groupsByAllColumns(node) && e.findResult(input) == nil {
					return append(addends, &addend{node: node, id: joinKey{node, ownJoin}, join: inputOp, inputs: input.Inputs})
				}
			}
		}
	}
	args, stage := e.scope.program.getColumnVariables(input), copyRows
	join.Goals, join.Head = []plan.Goal{{Args: args}}, args
	if input != node {
		join.Head, stage = plan.Gather(args, columns), projectRows
	}
	return append(addends, &addend{node: node, id: joinKey{node, stage}, join: join, inputs: []*plan.Node{input}})
}

// isFusible reports whether the consumer of node may accumulate its rows instead of reading its relation.
func (e *Evaluation) isFusible(node *plan.Node) bool {
	s := e.steps[node]
	return s != nil && s.consumerCount == 1 && e.findResult(node) == nil && !e.scope.retained[node] &&
		!(s.isReusable && e.scope.program.nodes[node].isProduct)
}

// prepareAddend evaluates the inputs of a and selects its kernel. It stops at an empty positive goal, and then reports that a has no rows.
func (e *Evaluation) prepareAddend(a *addend, by tensor.Combiner) (hasRows bool, err error) {
	a.relations = make([]*Relation, len(a.inputs))
	for i, input := range a.inputs {
		if cached := e.findResult(input); cached != nil && cached.isEmpty() && !a.join.Goals[i].Negated {
			return false, nil
		}
	}
	for i, input := range a.inputs {
		a.relations[i], err = e.evaluate(input)
		if err != nil || a.relations[i].isEmpty() && !a.join.Goals[i].Negated {
			return false, err
		}
	}
	a.kernel = e.scope.program.getBlockJoin(a.id, a, by)
	return true, nil
}

// sumBlocks evaluates node, which combines joins by by. The result has the layout of the join with the most axes.
func (e *Evaluation) sumBlocks(node *plan.Node, by tensor.Combiner) (*Relation, error) {
	var addends []*addend
	var widest *blockJoin
	for _, a := range e.appendAddends(nil, node, by, true) {
		hasRows, err := e.prepareAddend(a, by)
		if err != nil {
			return nil, err
		}
		if hasRows {
			addends = append(addends, a)
		}
		if a.kernel != nil && (widest == nil || len(a.kernel.head.axes) > len(widest.head.axes)) {
			widest = a.kernel
		}
	}
	if len(addends) == 0 {
		return newEmptyRelation(len(node.Columns)), nil
	}
	if widest == nil {
		return nil, errUnsupported
	}
	sum := &blockSum{by: by, domains: widest.headDomains}
	for _, a := range addends {
		if a.kernel == nil || !slices.Equal(a.kernel.headDomains, sum.domains) {
			if err := e.replaceByConversion(a, sum); err != nil {
				return nil, err
			}
		}
		if err := e.accumulateAddend(sum, a); err != nil {
			return nil, err
		}
	}
	return sum.toRelation(e.trace), nil
}

// replaceByConversion evaluates a as a node of its own, and makes a copy that result in the layout of sum.
func (e *Evaluation) replaceByConversion(a *addend, sum *blockSum) error {
	relation, err := e.evaluate(a.node)
	if err == nil {
		relation, err = e.convert(relation, conversion{plan.MakeSequence(len(sum.domains)), sum.domains, -1, sum.by, asAddend})
	}
	if err != nil {
		return err
	}
	args := plan.NewVariables(a.node.ColumnNames()...)
	a.join, a.relations = plan.Join{Goals: []plan.Goal{{Args: args}}, Head: args}, []*Relation{relation}
	a.kernel = newBlockJoin(a, sum.by)
	return nil
}

func (e *Evaluation) accumulateAddend(sum *blockSum, a *addend) error {
	instances, err := e.listInstances(a.kernel, a.relations)
	for i := 0; i < len(instances) && err == nil; i++ {
		err = e.accumulateInstance(sum, a.kernel, instances[i])
	}
	return err
}

// accumulateInstance adds the matches of in to the block of sum that has its head's labels, and creates that block if necessary.
func (e *Evaluation) accumulateInstance(sum *blockSum, k *blockJoin, in *instance) error {
	index := findBlock(sum.blocks, in.head)
	if index < 0 {
		index, sum.blocks = len(sum.blocks), append(sum.blocks, Block{Labels: in.head})
		sum.parts = append(sum.parts, &partialBlock{Accumulator: tensor.Accumulator{By: sum.by, Rows: k.rows, Cols: k.cols}})
	}
	part := sum.parts[index]
	err := k.accumulate(e.getContext(), &part.Accumulator, in)
	if e.trace != nil {
		part.calls = append(part.calls, kernelCall{k, in})
		e.trace.isDataDependent = e.trace.isDataDependent || err != nil
	}
	return err
}

// streamAddends implements Scope.ForEachPart.
func (e *Evaluation) streamAddends(root *plan.Node, domains []*Domain, visit func(Block) error) error {
	// A root filters out only zeros, which add nothing.
	for e.findResult(root) == nil && isWrapper(root) && e.scope.findBinding(root) == nil {
		root = root.Inputs[0]
	}
	for _, a := range e.appendAddends(nil, root, tensor.Sum, false) {
		if err := e.streamAddend(a, domains, visit); err != nil {
			return err
		}
		a.relations = nil
		if s := e.steps[a.node]; s != nil && s.consumerCount == 1 {
			s.isStreamed = true
			delete(e.results, a.node)
		}
		e.freeResults()
	}
	return nil
}

func (e *Evaluation) streamAddend(a *addend, domains []*Domain, visit func(Block) error) error {
	if hasRows, err := e.prepareAddend(a, tensor.Sum); !hasRows {
		return err
	}
	var visited []Block
	if a.kernel != nil && slices.Equal(a.kernel.headDomains, domains) {
		instances, err := e.listInstances(a.kernel, a.relations)
		for len(instances) > 0 && err == nil {
			sum, labels := &blockSum{by: tensor.Sum, domains: domains}, instances[0].head
			instances = slices.DeleteFunc(instances, func(in *instance) bool {
				isInBlock := areLabelsEqual(in.head, labels)
				if isInBlock && err == nil {
					err = e.accumulateInstance(sum, a.kernel, in)
				}
				return isInBlock
			})
			if err == nil {
				visited, err = append(visited, Block{Labels: labels}), visit(sum.toRelation(nil).blocks[0])
			}
		}
		if !isUnsupported(err) {
			return err
		}
	}
	blocks, err := e.evaluateOutput(a.node, domains)
	for i := 0; i < len(blocks) && err == nil; i++ {
		if findBlock(visited, blocks[i].Labels) < 0 {
			err = visit(blocks[i])
		}
	}
	return err
}

// blockSum is a relation in block layout under construction.
type blockSum struct {
	by      tensor.Combiner
	domains []*Domain
	blocks  []Block
	parts   []*partialBlock // by block
}

type partialBlock struct {
	tensor.Accumulator
	calls []kernelCall // only while a trace is recorded
}

// toRelation returns the finished relation, and records its blocks in t unless that is nil.
func (s *blockSum) toRelation(t *trace) *Relation {
	for i, part := range s.parts {
		s.blocks[i].Matrix = t.recordSum(&part.Accumulator, part.calls)
	}
	return NewRelation(s.domains, s.blocks...)
}

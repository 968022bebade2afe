package executor

import (
	"fmt"
	"slices"

	"github.com/probrel/probrel/compiler"
	"github.com/probrel/probrel/compiler/logic"
	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/compiler/syntax"
)

// parameterSet has a bit for each of parameterizedProgram.parameters.
type parameterSet uint64

const maxParameters = 64

// parameterizedProgram is the state that all scopes of a program share.
type parameterizedProgram struct {
	session    *Session
	compiled   *compiler.Program // nil if the caller addresses nodes directly
	parameters []*plan.Node
	roots      map[string]*plan.Node
	nodes      map[*plan.Node]*nodeInfo
	joins      map[joinKey]*cachedJoin
	// reads caches findReads.
	reads map[readsKey]parameterSet
}

// nodeInfo is the analysis of a node that does not depend on the bindings.
type nodeInfo struct {
	// self is the node's own bit if it is a parameter. reads also includes all parameters below it.
	self, reads parameterSet
	// inputs are the node's inputs or, for the solver's leaf, the parameterized plans of the events that it reads.
	inputs                 []*plan.Node
	fitsKernels, isProduct bool
	// columnVariables caches getColumnVariables.
	columnVariables []syntax.Expr
}

func (p *parameterizedProgram) findParameter(name string) *plan.Node {
	if index := slices.IndexFunc(p.parameters, func(node *plan.Node) bool { return node.Name == name }); index >= 0 {
		return p.parameters[index]
	}
	return nil
}

// findRoot returns the plan of the predicate name, or nil.
func (p *parameterizedProgram) findRoot(name string) *plan.Node {
	root, isCached := p.roots[name]
	if !isCached {
		if predicate := p.compiled.FindPredicate(name); predicate != nil {
			root = p.compiled.Plan(predicate)
		}
		p.roots[name] = root
	}
	return root
}

func (p *parameterizedProgram) newDependencyTest(parameter *plan.Node) func(*plan.Node) bool {
	return func(node *plan.Node) bool { return p.analyze(node).reads&p.analyze(parameter).self != 0 }
}

// getColumnVariables returns a variable for each column of node. The result is read-only.
func (p *parameterizedProgram) getColumnVariables(node *plan.Node) []syntax.Expr {
	info := p.analyze(node)
	if info.columnVariables == nil {
		info.columnVariables = plan.NewVariables(node.ColumnNames()...)
	}
	return info.columnVariables
}

func (p *parameterizedProgram) analyze(node *plan.Node) *nodeInfo {
	if info := p.nodes[node]; info != nil {
		return info
	}
	info := &nodeInfo{inputs: node.Inputs}
	p.nodes[node] = info
	if index := slices.Index(p.parameters, node); index >= 0 {
		info.self = 1 << index
	}
	if query, isSolved := node.Op.(logic.Solve); isSolved {
		info.inputs = slices.DeleteFunc(listEventPlans(query), func(events *plan.Node) bool { return p.analyze(events).reads == 0 })
	}
	info.reads = info.self
	for _, input := range info.inputs {
		info.reads |= p.analyze(input).reads
	}
	if info.reads != 0 {
		info.fitsKernels, info.isProduct = plan.FitsKernels(node), plan.IsProduct(node)
	}
	return info
}

type readsKey struct {
	node       *plan.Node
	overridden parameterSet
}

// findReads returns the parameters that node reads, without those that only the rules of the overridden ones read.
func (p *parameterizedProgram) findReads(node *plan.Node, overridden parameterSet) parameterSet {
	info := p.analyze(node)
	if info.reads&overridden == 0 {
		return info.reads
	}
	key := readsKey{node, info.reads & overridden}
	reads, isCached := p.reads[key]
	if !isCached {
		reads = info.self
		for i := 0; info.self&overridden == 0 && i < len(info.inputs); i++ {
			reads |= p.findReads(info.inputs[i], overridden)
		}
		p.reads[key] = reads
	}
	return reads
}

// listEventPlans returns the plans that the solver may read to answer query.
func listEventPlans(query logic.Solve) []*plan.Node {
	var plans []*plan.Node
	stack, visited := []*logic.Relation{query.Relation}, map[*logic.Relation]bool{}
	for _, evidence := range query.Evidence {
		stack, plans = append(stack, evidence.Relation), append(plans, evidence.Rows)
	}
	for len(stack) > 0 {
		relation := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if visited[relation] {
			continue
		}
		visited[relation] = true
		if relation.Events != nil {
			plans = append(plans, relation.Events)
		}
		for _, clause := range relation.Clauses {
			for _, atom := range slices.Concat(clause.Positive, clause.Negative) {
				stack = append(stack, atom.Relation)
			}
		}
	}
	return plans
}

func (e *Evaluation) isParameterized(node *plan.Node) bool {
	if e.scope == nil {
		return false
	}
	info := e.scope.program.nodes[node]
	return info != nil && info.reads != 0
}

// step is the state of a node in one evaluation of a scope.
type step struct {
	// owner is the innermost scope that binds a parameter which the node reads, or else the outermost scope.
	owner         *Scope
	consumerCount int
	// isReusable is set if a consumer belongs to a scope within owner, so that owner caches the result.
	isReusable bool
	// isStreamed is set once ForEachPart has passed on the node's rows.
	isStreamed bool
}

// begin starts an evaluation of root, and computes the uncached subplans that read no parameter.
func (s *Scope) begin(root *plan.Node) (*Evaluation, error) {
	if len(s.program.parameters) > maxParameters {
		return nil, fmt.Errorf("the program has %d parameters; at most %d are supported", len(s.program.parameters), maxParameters)
	}
	session := s.program.session
	e := session.Begin()
	e.scope, e.steps, e.roots, e.rewrite = s, make(map[*plan.Node]*step, 64), []*plan.Node{root}, !session.DisableRewrite
	if err := e.openCounts(); err != nil {
		return nil, err
	}
	var constants []*plan.Node
	e.addStep(root, s, false, &constants)
	if len(constants) == 0 {
		return e, nil
	}
	constantEvaluation := session.Begin()
	defer constantEvaluation.Close()
	relations, err := constantEvaluation.evaluateAll(constants)
	if err != nil {
		return nil, err
	}
	for i, node := range constants {
		e.results[node], e.steps[node].owner.cache[node] = relations[i], relations[i]
	}
	return e, nil
}

// addStep records that a node of the scope consumer reads node, and appends to constants the uncached nodes that read
// no parameter. An addend of a union is usually accumulated without being materialized. Unless it is a product, its
// inputs are therefore cached too.
func (e *Evaluation) addStep(node *plan.Node, consumer *Scope, isAddend bool, constants *[]*plan.Node) {
	s := e.steps[node]
	if s == nil {
		info := e.scope.program.analyze(node)
		s = &step{owner: e.scope, isReusable: e.scope.retained[node]}
		for reads := e.scope.program.findReads(node, e.scope.overridden); s.owner.outer != nil && s.owner.bound&reads == 0; {
			s.owner = s.owner.outer
		}
		e.steps[node] = s
		switch cached := s.owner.cache[node]; {
		case cached != nil:
			e.results[node] = cached
		case info.reads == 0:
			*constants = append(*constants, node)
		case info.self == 0 || e.scope.findBinding(node) == nil:
			inputConsumer, hasAddends := s.owner, false
			switch node.Op.(type) {
			case plan.Union:
				hasAddends = e.scope.hasBlocks
			case plan.Aggregate:
				hasAddends = isAddend && !info.isProduct
			}
			if isAddend && !info.isProduct {
				inputConsumer = consumer
			}
			for _, input := range info.inputs {
				e.addStep(input, inputConsumer, hasAddends, constants)
			}
		}
	}
	s.consumerCount++
	// A binding is not cached, so that one with Load stays out of memory.
	s.isReusable = s.isReusable || s.owner != consumer && e.scope.findBinding(node) == nil
}

package executor

import (
	"errors"
	"fmt"
	"slices"

	"github.com/probrel/probrel/compiler"
	"github.com/probrel/probrel/compiler/plan"
)

// Scope evaluates a program for the parameters that it and its enclosing scopes bind. It caches each result in the
// innermost scope that binds a parameter which the result reads, so sibling scopes share what they do not change.
// A scope and those derived from it are for one goroutine.
type Scope struct {
	program  *parameterizedProgram
	outer    *Scope
	bindings []Binding
	bound    parameterSet
	// overridden has the parameters with rules that this scope or an enclosing one binds.
	overridden parameterSet
	// hasBlocks is set if this scope or an enclosing one may bind a relation in block layout.
	hasBlocks bool
	cache     map[*plan.Node]*Relation
	// retained has the nodes that RetainPredicates has marked.
	retained map[*plan.Node]bool
}

// Binding gives a parameter its value. A parameter that the program does not define is ignored.
type Binding struct {
	Name string
	// Relation is the value. If it and Load are nil, the parameter has no atoms.
	Relation *Relation
	// Load, if it is not nil, builds the value in each evaluation that reads it.
	Load func() (*Relation, error)

	node *plan.Node
}

func (b *Binding) getRelation() (*Relation, error) {
	switch {
	case b.Load != nil:
		return b.Load()
	case b.Relation == nil:
		return newEmptyRelation(len(b.node.Columns)), nil
	}
	return b.Relation, nil
}

// NewScope returns the outermost scope of program, which binds nothing. See compiler.Program.WithParameters.
func (s *Session) NewScope(program *compiler.Program) *Scope {
	var parameters []*plan.Node
	for _, predicate := range program.Predicates {
		if node := program.Relations[predicate].Events; node != nil && node.Name == predicate.Name {
			if _, isParameter := node.Op.(plan.Parameter); isParameter {
				parameters = plan.SetUnion(parameters, node)
			}
		}
	}
	return s.newRootScope(program, parameters)
}

func (s *Session) newRootScope(compiled *compiler.Program, parameters []*plan.Node) *Scope {
	s.hasScopes = true
	program := &parameterizedProgram{
		session: s, compiled: compiled, parameters: parameters,
		nodes: map[*plan.Node]*nodeInfo{}, joins: map[joinKey]*cachedJoin{}, roots: map[string]*plan.Node{},
		reads: map[readsKey]parameterSet{},
	}
	return &Scope{program: program, cache: map[*plan.Node]*Relation{}}
}

// Bind returns a scope within s.
func (s *Scope) Bind(bindings ...Binding) *Scope {
	inner := &Scope{program: s.program, outer: s, overridden: s.overridden, hasBlocks: s.hasBlocks, cache: map[*plan.Node]*Relation{}}
	for _, binding := range bindings {
		if binding.node == nil {
			binding.node, inner.hasBlocks = s.program.findParameter(binding.Name), true
		}
		if binding.node == nil {
			continue
		}
		info := s.program.analyze(binding.node)
		inner.bindings, inner.bound = append(inner.bindings, binding), inner.bound|info.self
		if info.reads != info.self {
			inner.overridden |= info.self
		}
	}
	return inner
}

func (s *Scope) findBinding(node *plan.Node) *Binding {
	for ; s != nil; s = s.outer {
		for i := range s.bindings {
			if s.bindings[i].node == node {
				return &s.bindings[i]
			}
		}
	}
	return nil
}

// EvaluateRows returns the atoms of the predicate name whose value is not 0.
func (s *Scope) EvaluateRows(name string) (Result, error) {
	root := s.program.findRoot(name)
	if root == nil {
		return Result{}, fmt.Errorf("the program has no predicate %s", name)
	}
	return s.evaluateRows(root)
}

func (s *Scope) evaluateRows(root *plan.Node) (Result, error) {
	e, err := s.begin(root)
	if err != nil {
		return Result{}, err
	}
	defer e.Close()
	bag, err := e.evaluateBag(root)
	if err != nil {
		return Result{}, err
	}
	return newResult(bag, e.symbols), nil
}

// Evaluate returns the predicate name in the block layout given by domains, as for NewRelation. It omits atoms outside
// the domains. An undefined predicate has no blocks. The matrices are shared with the cache.
func (s *Scope) Evaluate(name string, domains ...*Domain) ([]Block, error) {
	return s.evaluateBlocks(name, domains, nil)
}

// evaluateBlocks is Evaluate, and records the kernel calls in t unless it is nil.
func (s *Scope) evaluateBlocks(name string, domains []*Domain, t *trace) ([]Block, error) {
	root := s.program.findRoot(name)
	if root == nil {
		return nil, nil
	}
	e, err := s.begin(root)
	if err != nil {
		return nil, err
	}
	defer e.Close()
	// Other rules read the node below the root's filter, so that is cached too. They share their matrices.
	for _, node := range s.listWrappedNodes(root) {
		if step := e.steps[node]; step != nil {
			step.isReusable = true
		}
	}
	e.trace = t
	return e.evaluateOutput(root, domains)
}

// RetainPredicates makes the evaluations of s cache the predicates names when they compute them for another, so that a later
// Evaluate finds them. Unlike evaluating them first, it holds no result before that is needed.
func (s *Scope) RetainPredicates(names ...string) {
	s.retained = map[*plan.Node]bool{}
	for _, name := range names {
		if root := s.program.findRoot(name); root != nil {
			for _, node := range s.listWrappedNodes(root) {
				s.retained[node] = true
			}
		}
	}
}

// listWrappedNodes returns root, and the nodes below its wrappers, down to any that s binds.
func (s *Scope) listWrappedNodes(root *plan.Node) (nodes []*plan.Node) {
	for node := root; s.findBinding(node) == nil; node = node.Inputs[0] {
		nodes = append(nodes, node)
		if !isWrapper(node) {
			break
		}
	}
	return nodes
}

// isWrapper reports whether node is a filter or an overridable parameter. Below a root, either has the atoms of its input.
func isWrapper(node *plan.Node) bool {
	switch node.Op.(type) {
	case plan.Filter, plan.Parameter:
		return len(node.Inputs) == 1
	}
	return false
}

// ForEachPart calls visit with blocks whose sum is Evaluate(name, domains...), so that they need not all be in memory
// at once. Labels may repeat.
func (s *Scope) ForEachPart(name string, domains []*Domain, visit func(Block) error) error {
	root := s.program.findRoot(name)
	if root == nil {
		return nil
	}
	e, err := s.begin(root)
	if err != nil {
		return err
	}
	defer e.Close()
	return e.streamAddends(root, domains, visit)
}

func (e *Evaluation) evaluateOutput(node *plan.Node, domains []*Domain) ([]Block, error) {
	if len(domains) != len(node.Columns) {
		return nil, fmt.Errorf("%s has %d arguments, expected %d", node.Name, len(node.Columns), len(domains))
	}
	relation, err := e.evaluate(node)
	if err == nil && (!relation.hasBlocks || relation.isCertain || !slices.Equal(relation.domains, domains)) {
		relation, err = e.convert(relation, conversion{columns: plan.MakeSequence(len(domains)), domains: domains, valueColumn: -1, mode: asOutput})
	}
	if errors.Is(err, errUnsupported) {
		return nil, fmt.Errorf("%s has a value above the range of a float; scale it down, or take its logarithm", node.Name)
	} else if err != nil {
		return nil, err
	}
	return relation.blocks, nil
}

// IsParameter reports whether the predicate name can be bound.
func (s *Scope) IsParameter(name string) bool { return s.program.findParameter(name) != nil }

// Reads reports whether the predicate name depends on parameter.
func (s *Scope) Reads(name, parameter string) bool {
	root, source := s.program.findRoot(name), s.program.findParameter(parameter)
	return root != nil && source != nil && s.program.newDependencyTest(source)(root)
}

// IsLinear reports whether the predicate name is the sum of its values for each part of parameter. See ForEachPart.
func (s *Scope) IsLinear(name, parameter string) bool {
	source := s.program.findParameter(parameter)
	return s.Reads(name, parameter) && plan.IsLinear(s.program.findRoot(name), source, s.program.newDependencyTest(source))
}

// IsPartitioned reports whether the atoms of the predicate name with a given value in column depend only on the atoms
// of parameter with that value in parameterColumn.
func (s *Scope) IsPartitioned(name string, column int, parameter string, parameterColumn int) bool {
	source := s.program.findParameter(parameter)
	return s.Reads(name, parameter) && plan.IsPartitioned(plan.ColumnRef{Node: s.program.findRoot(name), Column: column},
		plan.ColumnRef{Node: source, Column: parameterColumn}, s.program.newDependencyTest(source))
}

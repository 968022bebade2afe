package plan

import (
	"slices"

	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/compiler/syntax"
)

// Join evaluates one rule over bags. It has a row for each match of its goals, whose weight is the product of theirs.
type Join struct {
	Goals []Goal // one for each input
	// A binding of a variable that a goal binds too is a test.
	Bindings []check.Binding
	Tests    []syntax.Expr
	Weight   syntax.Expr // an additional factor, or nil
	Head     []syntax.Expr
	Rule     string // the rule's text, for errors
}

// Goal matches an input against variables and constants.
type Goal struct {
	Args []syntax.Expr
	// Negated gives the factor 1 - weight. The input is Unique, and other goals bind all of Args.
	Negated bool
}

// NewJoin returns the rows that join derives from its inputs.
func NewJoin(name string, join Join, inputs ...*Node) *Node {
	if join.Weight == nil && join.IsProjection() && len(join.Head) == len(inputs[0].Columns) &&
		slices.Equal(ListVariables(join.Head...), ListVariables(join.Goals[0].Args...)) {
		return inputs[0]
	}
	columns := make([]Column, len(join.Head))
	for i, term := range join.Head {
		if variable, ok := term.(syntax.Var); ok {
			columns[i].Name = variable.Name
			if goal, column, ok := join.Find(variable.Name); ok {
				columns[i].Affinity = inputs[goal].Columns[column].Affinity
			}
		}
	}
	return &Node{Name: name, Op: join, Inputs: inputs, Columns: assignColumnNames(columns), Traits: join.computeTraits(inputs)}
}

// Project returns the given columns of every row of input.
func Project(input *Node, columns []int) *Node {
	args := NewVariables(input.ColumnNames()...)
	return NewJoin(input.Name, Join{Goals: []Goal{{Args: args}}, Head: Gather(args, columns)}, input)
}

func (j Join) computeTraits(inputs []*Node) Traits {
	traits := Traits{Unique: true}
	factorCount := 0
	if j.Weight != nil {
		factorCount++
		traits.Score, traits.Signed, traits.Zero = true, true, true
		if constant, ok := j.Weight.(syntax.Const); ok {
			weight := constant.Value.Real()
			traits.Score, traits.Signed, traits.Zero = weight < 0 || weight > 1, weight < 0, weight == 0
		}
	}
	determined := j.findDeterminedVariables(inputs)
	for i, input := range inputs {
		if !input.Certain {
			factorCount++
		}
		if j.Goals[i].Negated {
			continue
		}
		traits = traits.combine(input.Traits)
		traits.Unique = traits.Unique && input.Unique && IsSubset(ListVariables(j.Goals[i].Args...), determined)
	}
	traits.Certain = factorCount == 0
	traits.LogSpace = traits.LogSpace || factorCount > 1
	return traits
}

// ListKeyVariables returns the variables of g that identify a row of input. The column that WeightToColumn adds depends on the
// others.
func (g Goal) ListKeyVariables(input *Node) []string {
	base, _ := SplitKeyFilter(input)
	if _, hasValueColumn := base.Op.(WeightToColumn); hasValueColumn {
		return ListVariables(g.Args[:len(g.Args)-1]...)
	}
	return ListVariables(g.Args...)
}

// findDeterminedVariables returns the variables that are functionally dependent on the head.
func (j Join) findDeterminedVariables(inputs []*Node) []string {
	determined := ListVariables(j.Head...)
	for i, goal := range j.Goals {
		if inputs[i].Unique && !goal.Negated && IsSubset(goal.ListKeyVariables(inputs[i]), determined) {
			determined = SetUnion(determined, ListVariables(goal.Args...)...)
		}
	}
	return determined
}

// combine returns t with every property that other's weights may have.
func (t Traits) combine(other Traits) Traits {
	t.HasMultiplicity = t.HasMultiplicity || other.HasMultiplicity
	t.LogSpace = t.LogSpace || other.LogSpace
	t.Score = t.Score || other.Score
	t.Signed = t.Signed || other.Signed
	t.Zero = t.Zero || other.Zero
	return t
}

// Find returns the first positive goal that binds variable, and the column in it.
func (j Join) Find(variable string) (goal, column int, ok bool) {
	for goal := range j.Goals {
		if column := FindPosition(j.Goals[goal].Args, variable); column >= 0 && !j.Goals[goal].Negated {
			return goal, column, true
		}
	}
	return 0, 0, false
}

// HasExpressions reports whether the join has any filter or arithmetic.
func (j Join) HasExpressions() bool { return len(j.Bindings)+len(j.Tests) > 0 }

// CanFail reports whether an expression of j can be NULL for finite operands.
func (j Join) CanFail() bool { return CanFail(j.Expressions()...) }

// CanFail reports whether one of expressions can be NULL for finite operands.
func CanFail(expressions ...syntax.Expr) bool {
	for expression := range syntax.Walk(expressions...) {
		_, isCall := expression.(syntax.Call)
		if operation, _ := expression.(syntax.Operation); isCall || operation.Operator == "/" || operation.Operator == "%" {
			return true
		}
	}
	return false
}

// IsProjection reports whether j only selects columns of a single input.
func (j Join) IsProjection() bool {
	return len(j.Goals) == 1 && !j.Goals[0].Negated && !j.HasExpressions() &&
		AreDistinctVariables(j.Goals[0].Args) && AreDistinctVariables(j.Head)
}

// Expressions returns j's tests, bindings and weight.
func (j Join) Expressions() []syntax.Expr {
	expressions := slices.Clone(j.Tests)
	for _, binding := range j.Bindings {
		expressions = append(expressions, syntax.Var{Name: binding.Variable}, binding.Expr)
	}
	if j.Weight != nil {
		expressions = append(expressions, j.Weight)
	}
	return expressions
}

// BoundVariables returns the variables of j's positive goals.
func (j Join) BoundVariables() []string {
	var variables []string
	for _, goal := range j.Goals {
		if !goal.Negated {
			variables = SetUnion(variables, ListVariables(goal.Args...)...)
		}
	}
	return variables
}

// AssignExpressions distributes j's expressions among factors, each of which is a set of bound variables. The join
// parts[i] has no goals, and has expressions that read only factors[i]. Tests that fit no factor are unassigned.
// The bindings, the weight and the tests of computed variables stay together, and ok is false if they fit no factor.
func (j Join) AssignExpressions(factors [][]string) (parts []Join, unassigned []syntax.Expr, ok bool) {
	bound := j.BoundVariables()
	arithmetic := Join{Bindings: j.Bindings, Weight: j.Weight}
	var filters []syntax.Expr
	for _, test := range j.Tests {
		if IsSubset(ListVariables(test), bound) {
			filters = append(filters, test)
		} else {
			arithmetic.Tests = append(arithmetic.Tests, test)
		}
	}
	owner := FindSuperset(factors, SetIntersection(ListVariables(arithmetic.Expressions()...), bound))
	if owner < 0 {
		return nil, nil, false
	}
	parts = make([]Join, len(factors))
	parts[owner] = arithmetic
	for _, test := range filters {
		// A test may guard the arithmetic, so it prefers the same factor.
		index := owner
		if variables := ListVariables(test); !IsSubset(variables, factors[owner]) {
			index = FindSuperset(factors, variables)
		}
		if index < 0 {
			unassigned = append(unassigned, test)
		} else {
			parts[index].Tests = append(parts[index].Tests, test)
		}
	}
	return parts, unassigned, true
}

package plan

import (
	"fmt"
	"slices"

	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/tensor"
)

// Aggregate combines the rows that agree on GroupColumns into one.
type Aggregate struct {
	By           tensor.Combiner
	GroupColumns []int
	// Logical means that the rows are events, so a score is an error, which names Predicate.
	Logical   bool
	Predicate string
	// TopK, if set, identifies the rows that consumers read. The others may be omitted.
	TopK *TopK
}

// NewAggregate applies aggregate to input, and pushes it as far down the plan as possible.
func NewAggregate(name string, aggregate Aggregate, input *Node) *Node {
	if input.Certain && (aggregate.By == tensor.Max || aggregate.By == tensor.Product || aggregate.By == tensor.Or) {
		aggregate.By = tensor.Exists
	}
	if input.Unique && len(aggregate.GroupColumns) == len(input.Columns) && (aggregate.By != tensor.Exists || input.Certain) {
		return Project(input, aggregate.GroupColumns)
	}
	switch op := input.Op.(type) {
	case Join:
		if op.Weight == nil && op.IsProjection() {
			aggregate.GroupColumns = FindPositions(op.Goals[0].Args, ListVariables(Gather(op.Head, aggregate.GroupColumns)...))
			return NewAggregate(name, aggregate, input.Inputs[0])
		}
		input, aggregate.GroupColumns = aggregateJoinInputs(aggregate, input), MakeSequence(len(aggregate.GroupColumns))
		if input.Unique && (aggregate.By != tensor.Exists || input.Certain) {
			return input
		}
	case Aggregate:
		// A safe plan aggregates duplicates and then projects; one Aggregate does both.
		if op.By == aggregate.By && op.Logical && aggregate.Logical {
			aggregate.GroupColumns = Gather(op.GroupColumns, aggregate.GroupColumns)
			return NewAggregate(name, aggregate, input.Inputs[0])
		}
	case Union:
		input, aggregate.GroupColumns = aggregateUnionInputs(aggregate, input), MakeSequence(len(aggregate.GroupColumns))
	case Normalise:
		if aggregate.By == tensor.Sum && op.By == tensor.Sum && IsSubset(op.Key, aggregate.GroupColumns) {
			op.Key = FindIndexes(op.Key, aggregate.GroupColumns)
			aggregate.Logical = false
			return NewNormalise(name, op, NewAggregate(input.Inputs[0].Name+"_sum", aggregate, input.Inputs[0]))
		}
	}
	return &Node{
		Name: name, Op: aggregate, Inputs: []*Node{input},
		Columns: Gather(input.Columns, aggregate.GroupColumns), Traits: aggregate.computeTraits(input.Traits),
	}
}

func (a Aggregate) computeTraits(input Traits) Traits {
	traits := input
	traits.Unique, traits.HasMultiplicity, traits.Certain = true, false, false
	switch a.By {
	case tensor.Exists:
		return Traits{Unique: true, Certain: true}
	case tensor.Sum:
		traits.Score = input.Score || !a.Logical
		traits.Zero = input.Zero || input.Signed
	case tensor.Or:
		traits.Signed = input.Signed || input.Score && !a.Logical
		traits.Zero = input.Zero || traits.Signed
	case tensor.Product:
		traits.LogSpace = true
	case tensor.Max:
	}
	return traits
}

// Distributes reports whether the inputs of join may be aggregated before they are multiplied.
func (a Aggregate) Distributes(join *Node) bool {
	return a.By == tensor.Sum || a.By == tensor.Exists || a.By == tensor.Max && !join.Signed
}

// getEarlyAggregate returns the same node for the same arguments. Otherwise a predicate that is read twice would double
// the plan at each level.
func (n *Node) getEarlyAggregate(suffix string, aggregate Aggregate) *Node {
	key := fmt.Sprint(suffix, aggregate)
	if n.aggregates == nil {
		n.aggregates = map[string]*Node{}
	}
	if n.aggregates[key] == nil {
		n.aggregates[key] = NewAggregate(n.Name+suffix, aggregate, n)
	}
	return n.aggregates[key]
}

// aggregateUnionInputs aggregates each input of union separately, so that no large join is materialized.
func aggregateUnionInputs(aggregate Aggregate, union *Node) *Node {
	inputs := make([]*Node, len(union.Inputs))
	for i, input := range union.Inputs {
		if len(input.Inputs) == 0 || aggregate.Logical && aggregate.By != tensor.Exists {
			inputs[i] = Project(input, aggregate.GroupColumns)
		} else {
			inputs[i] = input.getEarlyAggregate("_part", aggregate)
		}
	}
	return NewUnion(union.Name, inputs...)
}

// aggregateJoinInputs projects the join node onto the group columns. If the combiner distributes over multiplication,
// it also aggregates the derived inputs before they are joined.
func aggregateJoinInputs(aggregate Aggregate, node *Node) *Node {
	join, inputs := node.Op.(Join), slices.Clone(node.Inputs)
	join.Head, join.Goals = Gather(join.Head, aggregate.GroupColumns), slices.Clone(join.Goals)
	if !aggregate.Distributes(node) || aggregate.Logical && aggregate.By != tensor.Exists {
		return NewJoin(node.Name, join, inputs...)
	}
	for i, goal := range join.Goals {
		if goal.Negated || len(inputs[i].Inputs) == 0 || inputs[i].Unique {
			continue
		}
		early := Aggregate{By: aggregate.By, GroupColumns: join.findUsedColumns(i)}
		join.Goals[i].Args = Gather(goal.Args, early.GroupColumns)
		inputs[i] = inputs[i].getEarlyAggregate("_merged", early)
	}
	return NewJoin(node.Name, join, inputs...)
}

// findUsedColumns returns the columns of the given goal that the rest of j refers to.
func (j Join) findUsedColumns(goal int) []int {
	var columns []int
	for column, arg := range j.Goals[goal].Args {
		others := slices.Concat(j.Head, j.Expressions())
		for i, other := range j.Goals {
			if i == goal {
				other.Args = slices.Delete(slices.Clone(other.Args), column, column+1)
			}
			others = append(others, other.Args...)
		}
		if variable, ok := arg.(syntax.Var); !ok || slices.Contains(ListVariables(others...), variable.Name) {
			columns = append(columns, column)
		}
	}
	return columns
}

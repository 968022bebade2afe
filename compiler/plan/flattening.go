package plan

import "github.com/probrel/probrel/compiler/check"

// foldPlan calls step for each node under root with the results for its inputs, and returns the result for root.
func foldPlan[T any](root *Node, step func(n *Node, inputs []T) T) T {
	values := map[*Node]T{}
	Walk(root, func(n *Node) {
		inputs := make([]T, len(n.Inputs))
		for i, input := range n.Inputs {
			inputs[i] = values[input]
		}
		values[n] = step(n, inputs)
	})
	return values[root]
}

// CountExpandedNodes counts a plan's nodes as SQLite does, once for each use. It can be exponential.
func CountExpandedNodes(root *Node) float64 {
	return foldPlan(root, func(_ *Node, inputs []float64) float64 {
		size := 1.0
		for _, input := range inputs {
			size += input
		}
		return size
	})
}

// maxFlattenedNodes bounds the nodes that SQLite may flatten into one SELECT. It can join 64 tables, but planning is
// slow well below that.
const maxFlattenedNodes = 12

// FindBarriers returns the nodes under root that SQLite must materialize rather than flatten into their consumers.
func FindBarriers(root *Node) map[*Node]bool {
	barriers := map[*Node]bool{}
	foldPlan(root, func(n *Node, inputs []int) int {
		size := 1
		switch op := n.Op.(type) {
		case Join:
			// Flattening duplicates an expression at each use, so a chain of such joins grows exponentially.
			if op.HasExpressions() || n.LogSpace && n.Score {
				size = maxFlattenedNodes / 3
			}
			// If the input were flattened, an expression could fail on rows that the input filters out.
			for i, input := range n.Inputs {
				if base, _ := SplitKeyFilter(input); op.CanFail() && len(base.Inputs) > 0 {
					barriers[input], inputs[i] = true, 1
				}
			}
		case Union, Filter, WeightToColumn:
		default:
			return 1
		}
		for _, input := range inputs {
			size += input
		}
		if size > maxFlattenedNodes && n != root {
			barriers[n], size = true, 1
		}
		return size
	})
	return barriers
}

// SupportsFilterPushdown reports whether SQLite pushes a WHERE clause on root's view down to its tables. It does so
// through one GROUP BY, and across a join only by an equality of columns with the same affinity.
func SupportsFilterPushdown(root *Node) bool {
	return len(FindBarriers(root)) == 0 && foldPlan(root, func(n *Node, inputs []int) int {
		depth := 0
		for i, groupByCount := range inputs {
			if join, ok := n.Op.(Join); ok && groupByCount > 0 && !join.joinsWithoutCast(i, n.Inputs) {
				groupByCount++
			}
			depth = max(depth, groupByCount)
		}
		if _, isAggregate := n.Op.(Aggregate); isAggregate {
			depth++
		}
		return depth
	}) <= 1
}

func (j Join) joinsWithoutCast(goal int, inputs []*Node) bool {
	affinities := map[string]check.Affinity{}
	for i, g := range j.Goals {
		for _, variable := range SetIntersection(ListVariables(g.Args...), ListVariables(j.Goals[goal].Args...)) {
			affinity := inputs[i].Columns[FindPosition(g.Args, variable)].Affinity
			if earlier, seen := affinities[variable]; seen && earlier != affinity {
				return false
			}
			affinities[variable] = affinity
		}
	}
	return !j.Goals[goal].Negated
}

package graph

import "slices"

// Components treats g as an adjacency list, and returns the strongly connected component of each node.
func (g Groups) Components() []int32 { return g.VisitComponents(func([]int32) {}) }

// VisitComponents is Components, and also calls visit with the members of each component, successors first. members is
// valid only during the call. It is Gabow's path-based algorithm with an explicit stack.
func (g Groups) VisitComponents(visit func(members []int32)) []int32 {
	type frame struct {
		node int32
		rest []int32
	}
	const unset = -1
	nodeCount := len(g.start) - 2
	component, stackIndex := slices.Repeat([]int32{unset}, nodeCount), slices.Repeat([]int32{unset}, nodeCount)
	var path []frame
	var stack, starts []int32 // the nodes without a component, and the stack index where each candidate component starts
	visitNode := func(node int32) {
		stackIndex[node] = int32(len(stack))
		path, stack, starts = append(path, frame{node, g.Items(node)}), append(stack, node), append(starts, stackIndex[node])
	}
	for root := range int32(nodeCount) {
		if stackIndex[root] == unset {
			visitNode(root)
		}
		for len(path) > 0 {
			top := &path[len(path)-1]
			if len(top.rest) > 0 {
				next := top.rest[0]
				top.rest = top.rest[1:]
				if stackIndex[next] == unset {
					visitNode(next)
				}
				for component[next] == unset && starts[len(starts)-1] > stackIndex[next] {
					starts = starts[:len(starts)-1]
				}
				continue
			}
			if start := stackIndex[top.node]; starts[len(starts)-1] == start {
				for _, member := range stack[start:] {
					component[member] = top.node
				}
				visit(stack[start:])
				stack, starts = stack[:start], starts[:len(starts)-1]
			}
			path = path[:len(path)-1]
		}
	}
	return component
}

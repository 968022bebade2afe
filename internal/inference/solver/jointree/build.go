package jointree

import (
	"cmp"
	"slices"

	"github.com/probrel/probrel/internal/inference/solver/budget"
)

// Plan returns a greedy join tree for graph in about linear time, or nil if the treewidth is far too high. graph must
// have at least one leaf.
func Plan(meter *budget.Meter, graph Graph) (*Tree, error) {
	rank, err := computeEliminationRanks(meter, graph)
	if rank == nil {
		return nil, err
	}
	b := newBuilder(graph, rank)
	for leaf := range int32(len(graph.Leaves)) {
		b.addToBucket(b.sumOutPrivateVars(leaf))
	}
	var bucket []int32
	root := int32(None)
	for r := range b.first {
		bucket = bucket[:0]
		for node := b.first[r]; node != None; node = b.next[node] {
			bucket = append(bucket, node)
		}
		if len(bucket) == 0 {
			continue
		}
		root = b.joinAll(bucket)
		if r < len(rank) {
			b.addToBucket(root)
		}
		if err := meter.AddSteps(len(bucket)); err != nil {
			return nil, err
		}
	}
	if int(root) < b.Leaves {
		b.addNode(root, None)
	}
	b.sumCosts()
	return b.Tree, nil
}

// builder performs bucket elimination: a node is stored in the bucket of its first variable in the elimination order.
type builder struct {
	*Tree
	rank        []int32
	first, next []int32 // each bucket as a linked list; the last is for nodes with no variable
	arena       []Use
}

func newBuilder(graph Graph, rank []int32) *builder {
	n := len(graph.Leaves)
	t := &Tree{Nodes: make([]Node, n, 3*n), Leaves: n, Vars: graph.Vars, Total: make([]Use, len(graph.Vars))}
	for _, leaf := range graph.Leaves {
		for _, use := range leaf {
			total := t.Total[use.Var]
			t.Total[use.Var] = Use{use.Var, total.Defines + use.Defines, total.Reads + use.Reads}
		}
	}
	for i, leaf := range graph.Leaves {
		t.Nodes[i] = Node{Left: None, Right: None, Open: leaf, leaves: 1}
		t.Nodes[i].bits = t.estimateRowBits(&t.Nodes[i])
	}
	return &builder{Tree: t, rank: rank, first: slices.Repeat([]int32{None}, len(rank)+1), next: make([]int32, 3*n)}
}

func (b *builder) sumOutPrivateVars(leaf int32) int32 {
	if slices.ContainsFunc(b.Nodes[leaf].Open, func(use Use) bool { return use == b.Total[use.Var] }) {
		return b.addNode(leaf, None)
	}
	return leaf
}

func (b *builder) addToBucket(node int32) {
	bucket := int32(len(b.rank))
	for _, use := range b.Nodes[node].Open {
		bucket = min(bucket, b.rank[use.Var])
	}
	b.first[bucket], b.next[node] = node, b.first[bucket]
}

func (b *builder) addNode(left, right int32) int32 {
	x, y := &b.Nodes[left], &Node{}
	if right != None {
		y = &b.Nodes[right]
	}
	if requiredCapacity := len(x.Open) + len(y.Open); cap(b.arena) < requiredCapacity {
		b.arena = make([]Use, 0, requiredCapacity+2*len(b.Nodes))
	}
	node := b.join(left, right, x, y, b.arena)
	b.arena, node.Open = node.Open[len(node.Open):], slices.Clip(node.Open)
	b.Nodes = append(b.Nodes, node)
	return int32(len(b.Nodes) - 1)
}

// joinAll joins the nodes that have equal scopes, and then the results in ascending order of size.
func (b *builder) joinAll(nodes []int32) int32 {
	byScope := func(x, y int32) int {
		return slices.CompareFunc(b.Nodes[x].Open, b.Nodes[y].Open, func(u, v Use) int { return cmp.Compare(u.Var, v.Var) })
	}
	slices.SortFunc(nodes, byScope)
	distinct := nodes[:1]
	for _, node := range nodes[1:] {
		if last := &distinct[len(distinct)-1]; byScope(*last, node) == 0 {
			*last = b.addNode(*last, node)
		} else {
			distinct = append(distinct, node)
		}
	}
	slices.SortFunc(distinct, func(x, y int32) int { return cmp.Compare(b.Nodes[x].bits, b.Nodes[y].bits) })
	result := distinct[0]
	for _, node := range distinct[1:] {
		result = b.addNode(result, node)
	}
	return result
}

package jointree

import (
	"container/heap"
	"slices"

	"github.com/probrel/probrel/internal/inference/solver/budget"
)

const (
	// maxDegree is far above the width of any table that fits in memory, even after annealing.
	maxDegree = 48
	// maxMatrixVars is the largest variable count for which edges are stored in a bit matrix.
	maxMatrixVars = 4096
)

// eliminator orders variables by the weighted min-fill heuristic: it next eliminates the variable that adds the fewest
// fill edges, weighted by the sizes of their variables.
type eliminator struct {
	vars       []Variable
	neighbours [][]int32 // may still list eliminated variables
	degree     []int32
	rank       []int32
	matrix     []uint64
	edges      map[int]struct{}
	queue      queue
}

// computeEliminationRanks returns each variable's rank in the elimination order, or nil if the treewidth is far too
// high.
func computeEliminationRanks(meter *budget.Meter, graph Graph) ([]int32, error) {
	n := len(graph.Vars)
	e := newEliminator(graph.Vars)
	for _, leaf := range graph.Leaves {
		for i, a := range leaf {
			for _, b := range leaf[:i] {
				e.connect(a.Var, b.Var)
			}
		}
	}
	for v := range int32(n) {
		e.queue.score[v] = e.computeFillScore(v)
	}
	heap.Init(&e.queue)
	for r := range int32(n) {
		v := e.queue.order[0]
		degree := int(e.degree[v])
		if degree > maxDegree {
			return nil, nil
		}
		heap.Pop(&e.queue)
		e.eliminate(v, r)
		if err := meter.AddSteps(1 + degree*degree); err != nil {
			return nil, err
		}
	}
	return e.rank, nil
}

func newEliminator(vars []Variable) *eliminator {
	const initialDegreeCapacity = 4
	n := len(vars)
	e := &eliminator{vars: vars, neighbours: make([][]int32, n), degree: make([]int32, n),
		rank: slices.Repeat([]int32{None}, n), queue: newQueue(n)}
	arena := make([]int32, initialDegreeCapacity*n)
	for v := range e.neighbours {
		e.neighbours[v] = arena[initialDegreeCapacity*v:][:0:initialDegreeCapacity]
	}
	if n <= maxMatrixVars {
		e.matrix = make([]uint64, n*n/64+1)
	} else {
		e.edges = make(map[int]struct{}, 2*n)
	}
	return e
}

func (e *eliminator) computeEdgeKey(a, b int32) int {
	return int(min(a, b))*len(e.vars) + int(max(a, b))
}

func (e *eliminator) isAdjacent(a, b int32) bool {
	edge := e.computeEdgeKey(a, b)
	if e.matrix != nil {
		return e.matrix[edge>>6]>>(edge&63)&1 != 0
	}
	_, ok := e.edges[edge]
	return ok
}

func (e *eliminator) connect(a, b int32) {
	if e.isAdjacent(a, b) {
		return
	}
	if edge := e.computeEdgeKey(a, b); e.matrix != nil {
		e.matrix[edge>>6] |= 1 << (edge & 63)
	} else {
		e.edges[edge] = struct{}{}
	}
	e.neighbours[a], e.neighbours[b] = append(e.neighbours[a], b), append(e.neighbours[b], a)
	e.degree[a]++
	e.degree[b]++
}

func (e *eliminator) listLiveNeighbours(v int32) []int32 {
	e.neighbours[v] = slices.DeleteFunc(e.neighbours[v], func(u int32) bool { return e.rank[u] != None })
	return e.neighbours[v]
}

// computeFillScore returns the weighted fill-in of v, with ties broken by table size. Above maxDegree it returns a
// large constant.
func (e *eliminator) computeFillScore(v int32) float64 {
	const hubScore, tieBreak = 1e12, 1e-3
	if e.degree[v] > maxDegree {
		return hubScore
	}
	score := 0.0
	neighbours := e.listLiveNeighbours(v)
	for i, a := range neighbours {
		score += tieBreak * e.vars[a].Bits
		for _, b := range neighbours[:i] {
			if !e.isAdjacent(a, b) {
				score += e.vars[a].Bits + e.vars[b].Bits
			}
		}
	}
	return score
}

func (e *eliminator) eliminate(v, rank int32) {
	e.rank[v] = rank
	neighbours := e.listLiveNeighbours(v)
	for i, a := range neighbours {
		e.degree[a]--
		for _, b := range neighbours[:i] {
			if !e.isAdjacent(a, b) {
				e.subtractFillCost(a, b)
				e.connect(a, b)
			}
		}
	}
	for _, a := range neighbours {
		e.queue.setScore(a, e.computeFillScore(a))
	}
}

// subtractFillCost lowers the scores of the common neighbours of a and b, for which that edge is no longer fill-in.
func (e *eliminator) subtractFillCost(a, b int32) {
	if e.degree[b] < e.degree[a] {
		a, b = b, a
	}
	if e.degree[a] > maxDegree {
		return
	}
	for _, v := range e.neighbours[a] {
		if e.rank[v] == None && e.isAdjacent(v, b) {
			e.queue.setScore(v, e.queue.score[v]-e.vars[a].Bits-e.vars[b].Bits)
		}
	}
}

// queue is a heap of variables by score.
type queue struct {
	order, heapIndex []int32
	score            []float64
}

func newQueue(n int) queue {
	order := make([]int32, n)
	for v := range order {
		order[v] = int32(v)
	}
	return queue{order, slices.Clone(order), make([]float64, n)}
}

func (q *queue) setScore(v int32, score float64) {
	q.score[v] = score
	heap.Fix(q, int(q.heapIndex[v]))
}

func (q *queue) Len() int           { return len(q.order) }
func (q *queue) Less(i, j int) bool { return q.score[q.order[i]] < q.score[q.order[j]] }

func (q *queue) Swap(i, j int) {
	q.order[i], q.order[j] = q.order[j], q.order[i]
	q.heapIndex[q.order[i]], q.heapIndex[q.order[j]] = int32(i), int32(j)
}

// Push is never called: the queue starts full.
func (q *queue) Push(any) {}

func (q *queue) Pop() any {
	q.order = q.order[:len(q.order)-1]
	return nil
}

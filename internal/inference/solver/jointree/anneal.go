package jointree

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/probrel/probrel/internal/inference/solver/budget"
)

const (
	stepsPerMove = 4
	// maxPlanningFraction is the fraction of a tree's estimated running time that Improve may use.
	maxPlanningFraction = 0.3
	// minSweeps and maxMoves bound one round: fewer sweeps gain nothing, and more moves take seconds.
	minSweeps = 16
	maxMoves  = 8 << 20
	// Above infeasibleCost, the search stops when a round fails to halve the cost.
	infeasibleCost = 1 << 44
	// The inverse temperatures at the start and the end of a round.
	initialBeta, finalBeta = 3.0, 30.0
)

// Improve returns a tree that costs no more than t, found by simulated annealing over rotations. It runs rounds of
// doubling length while they are short relative to the running time of the best tree.
func (t *Tree) Improve(meter *budget.Meter, productsPerStep float64) (*Tree, error) {
	best := t
	var random *rand.Rand
	for sweeps := minSweeps; ; sweeps *= 2 {
		moves := sweeps * (len(t.Nodes) - t.Leaves)
		if moves > maxMoves || float64(2*moves*stepsPerMove) > maxPlanningFraction*best.Cost/productsPerStep {
			return best, nil
		}
		if random == nil {
			random = rand.New(rand.NewPCG(1, 1))
		}
		candidate := best.clone()
		for sweep := range sweeps {
			candidate.rotateJoins(random, initialBeta*math.Pow(finalBeta/initialBeta, float64(sweep)/float64(sweeps)))
			if err := meter.AddSteps(moves / sweeps * stepsPerMove); err != nil {
				return nil, err
			}
		}
		candidate.reorderNodes()
		if min(candidate.Cost, best.Cost) > max(infeasibleCost, best.Cost/2) {
			return best, nil
		}
		if candidate.Cost < best.Cost {
			best = candidate
		}
	}
}

func (t *Tree) clone() *Tree {
	c := *t
	c.Nodes = slices.Clone(t.Nodes)
	for i := t.Leaves; i < len(c.Nodes); i++ {
		c.Nodes[i].Open = slices.Clone(c.Nodes[i].Open)
	}
	return &c
}

// rotateJoins proposes one rotation for each join: ((fixed, promoted), demoted) becomes ((fixed, demoted), promoted).
func (t *Tree) rotateJoins(random *rand.Rand, beta float64) {
	var lowerBuffer, upperBuffer []Use
	for i := len(t.Nodes) - 1; i >= t.Leaves; i-- {
		top := &t.Nodes[i]
		if !top.isJoin() {
			continue
		}
		randomBits := random.Uint32()
		middle, demoted := top.Left, top.Right
		if !t.Nodes[middle].isJoin() || randomBits&1 != 0 && t.Nodes[demoted].isJoin() {
			middle, demoted = demoted, middle
		}
		old := &t.Nodes[middle]
		if !old.isJoin() {
			continue
		}
		fixed, promoted := old.Left, old.Right
		if randomBits&2 != 0 {
			fixed, promoted = promoted, fixed
		}
		lower := t.join(fixed, demoted, &t.Nodes[fixed], &t.Nodes[demoted], lowerBuffer[:0])
		upper := t.join(middle, promoted, &lower, &t.Nodes[promoted], upperBuffer[:0])
		lowerBuffer, upperBuffer = lower.Open, upper.Open
		ratio := (lower.cost + upper.cost) / (old.cost + top.cost)
		if ratio <= 1 || beta*math.Log(ratio) < random.ExpFloat64() {
			lowerBuffer, upper.Open = old.Open, top.Open
			*old, *top = lower, upper
		}
	}
}

// reorderNodes restores the depth-first post-order of the nodes, and recomputes the estimates.
func (t *Tree) reorderNodes() {
	var parentsFirst []int32
	for stack := []int32{int32(len(t.Nodes) - 1)}; len(stack) > 0; {
		node := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if int(node) >= t.Leaves {
			parentsFirst = append(parentsFirst, node)
			stack = append(stack, t.Nodes[node].Left, t.Nodes[node].Right)
		}
	}
	old := slices.Clone(t.Nodes)
	newIndex := make([]int32, len(old))
	for leaf := range t.Leaves {
		newIndex[leaf] = int32(leaf)
	}
	for i, id := range slices.Backward(parentsFirst) {
		node := old[id]
		if node.isJoin() {
			left, right := newIndex[node.Left], newIndex[node.Right]
			node = t.join(left, right, &t.Nodes[left], &t.Nodes[right], node.Open[:0])
		}
		newIndex[id] = int32(len(old) - 1 - i)
		t.Nodes[newIndex[id]] = node
	}
	t.sumCosts()
}

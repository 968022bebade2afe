package factor

import (
	"math"
	"slices"

	"github.com/probrel/probrel/internal/inference/solver/budget"
	"github.com/probrel/probrel/internal/inference/solver/jointree"
	"github.com/probrel/probrel/internal/inference/solver/weights"
)

// denseTables gives each node a row for every joint state of its open variables, in row-major order.
type denseTables struct {
	*Network
	meter *budget.Meter
	tree  *jointree.Tree
	axes  []axis
}

// axis is a variable of a join, with its stride in each of the three tables.
type axis struct {
	states  int
	strides [3]int32
}

func (d *denseTables) Leaf(node int32) weights.Vector {
	return weights.FromValues(slices.Clone(d.Factors[node].Table))
}

func (d *denseTables) Join(node int32, _ bool) (weights.JoinIndex, error) {
	join := d.tree.Nodes[node]
	scopes := [3][]jointree.Use{weights.Left: d.tree.Nodes[join.Left].Open, weights.Result: join.Open}
	if join.Right != jointree.None {
		scopes[weights.Right] = d.tree.Nodes[join.Right].Open
	}
	d.axes = d.axes[:0]
	rows, products := [3]int{1, 1, 1}, 1.0
	for v := findMaxVar(scopes); v >= 0; v = findMaxVar(scopes) {
		a := axis{states: d.States[v]}
		for side, scope := range scopes {
			if len(scope) > 0 && scope[len(scope)-1].Var == v {
				a.strides[side], scopes[side] = int32(rows[side]), scope[:len(scope)-1]
				rows[side] *= a.states
				if rows[side] > math.MaxInt32 {
					return weights.JoinIndex{}, d.meter.NewMemoryError()
				}
			}
		}
		d.axes, products = append(d.axes, a), products*float64(a.states)
	}
	// The inner loop is long enough to amortize its setup, and short enough for its offsets to stay in the cache.
	const minInnerLoop, maxInnerLoop = 32, 1024
	inner, length := 0, 1.0
	for ; inner < len(d.axes) && length < min(max(minInnerLoop, math.Sqrt(products)), maxInnerLoop); inner++ {
		length *= float64(d.axes[inner].states)
	}
	if products/length > maxOuterLoop {
		return weights.JoinIndex{}, d.meter.NewMemoryError()
	}
	return weights.JoinIndex{Inner: computeOffsets(d.axes[:inner]), Outer: computeOffsets(d.axes[inner:]), Rows: rows[weights.Result]}, nil
}

const maxOuterLoop = 1 << 24

// findMaxVar returns the greatest variable in scopes, or -1.
func findMaxVar(scopes [3][]jointree.Use) Var {
	v := Var(-1)
	for _, scope := range scopes {
		if len(scope) > 0 {
			v = max(v, scope[len(scope)-1].Var)
		}
	}
	return v
}

// computeOffsets returns, for each of the three tables, the row of every joint state of axes.
func computeOffsets(axes []axis) (lists [3][]int32) {
	if len(axes) == 0 {
		return weights.Origin
	}
	size := 1
	for _, a := range axes {
		size *= a.states
	}
	arena := make([]int32, 3*size)
	for side := range lists {
		list, filled := arena[side*size:(side+1)*size], 1
		for _, a := range axes {
			for i := filled; i < filled*a.states; i++ {
				list[i] = list[i-filled] + a.strides[side]
			}
			filled *= a.states
		}
		lists[side] = list
	}
	return lists
}

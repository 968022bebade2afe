package weights

import (
	"cmp"
	"slices"

	"github.com/probrel/probrel/internal/inference/solver/budget"
	"github.com/probrel/probrel/internal/inference/solver/jointree"
	"github.com/probrel/probrel/internal/logspace"
)

// Maximize is max-product elimination. It returns the row of each leaf in a joint assignment of the highest weight,
// or logspace.ErrImpossible if every assignment has weight 0.
func Maximize(meter *budget.Meter, tree *jointree.Tree, tables Tables) ([]int32, error) {
	logs := make([][]float64, len(tree.Nodes))
	for leaf := range int32(tree.Leaves) {
		logs[leaf] = tables.Leaf(leaf).unscaledLogs()
	}
	// bestRows has, by node and row, the rows of the two children that give the row its weight.
	bestRows := make([][][2]int32, len(tree.Nodes))
	for node := tree.Leaves; node < len(tree.Nodes); node++ {
		join := tree.Nodes[node]
		index, err := tables.Join(int32(node), false)
		if err := cmp.Or(err, meter.Reserve(16*int64(index.Rows))); err != nil {
			return nil, err
		}
		left, right := logs[join.Left], []float64{0}
		logs[join.Left] = nil
		if join.Right != jointree.None {
			right, logs[join.Right] = logs[join.Right], nil
		}
		logs[node], bestRows[node], err = index.maximize(meter, left, right)
		if err != nil {
			return nil, err
		}
	}
	if root := logs[len(logs)-1]; len(root) == 0 || root[0] == logspace.Zero {
		return nil, logspace.ErrImpossible
	}
	rows := make([]int32, len(tree.Nodes))
	for node := len(tree.Nodes) - 1; node >= tree.Leaves; node-- {
		join, best := tree.Nodes[node], bestRows[node][rows[node]]
		rows[join.Left] = best[Left]
		if join.Right != jointree.None {
			rows[join.Right] = best[Right]
		}
	}
	return rows[:tree.Leaves], nil
}

// maximize returns, for each row of the result, the highest sum of a left and a right log-weight, and their rows.
func (w *JoinIndex) maximize(meter *budget.Meter, left, right []float64) (logs []float64, bestRows [][2]int32, err error) {
	logs, bestRows = slices.Repeat([]float64{logspace.Zero}, w.Rows), make([][2]int32, w.Rows)
	for i, base := range w.Outer[Result] {
		for j, offset := range w.Inner[Result] {
			rows := [2]int32{Left: w.Outer[Left][i] + w.Inner[Left][j], Right: w.Outer[Right][i] + w.Inner[Right][j]}
			if log := left[rows[Left]] + right[rows[Right]]; log > logs[base+offset] {
				logs[base+offset], bestRows[base+offset] = log, rows
			}
		}
		if err := meter.AddSteps(1 + len(w.Inner[Result])/ProductsPerStep); err != nil {
			return nil, nil, err
		}
	}
	return logs, bestRows, nil
}

package tensor

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/probrel/probrel/internal/logspace"
)

// newRandomBag has duplicates, zeros and multiplicities. A large stride forces hashed grouping.
func newRandomBag(random *rand.Rand, entries int, size, stride int32, lowest float64) *Bag {
	m := &Bag{Len: entries, Axes: make([][]int32, 2)}
	certain := random.IntN(3) == 0
	for range entries {
		for a := range m.Axes {
			m.Axes[a] = append(m.Axes[a], random.Int32N(size)*stride)
		}
		if !certain {
			m.Weights.Append(logspace.NewWeight(math.Round((lowest+(1-lowest)*random.Float64())*20) / 20))
		}
		m.Multiplicities = append(m.Multiplicities, float64(1+random.IntN(2)))
	}
	return m
}

// multiplyByDefinition multiplies each pair of occurrences separately.
func multiplyByDefinition(by Combiner, a, b *Bag) map[[2]int32]float64 {
	inRow := map[int32][]int{}
	for j, row := range b.Axes[0] {
		inRow[row] = append(inRow[row], j)
	}
	cells := map[[2]int32]float64{}
	for i := range a.Len {
		for _, j := range inRow[a.Axes[1][i]] {
			cell, x := [2]int32{a.Axes[0][i], b.Axes[1][j]}, a.Weights.At(i).Float()*b.Weights.At(j).Float()
			for range int(a.MultiplicityAt(i) * b.MultiplicityAt(j)) {
				y, seen := cells[cell]
				switch {
				case by == Exists:
					cells[cell] = 1
				case !seen:
					cells[cell] = x
				default:
					cells[cell] = []float64{Sum: x + y, Or: x + y - x*y, Max: max(x, y), Product: x * y}[by]
				}
			}
		}
	}
	return cells
}

func expectEntries(t *testing.T, actual *Bag, expected map[[2]int32]float64) {
	t.Helper()
	if actual.Len != len(expected) {
		t.Fatalf("%d entries, expected %d", actual.Len, len(expected))
	}
	for i := range actual.Len {
		x, y := actual.Weights.At(i).Float(), expected[[2]int32{actual.Axes[0][i], actual.Axes[1][i]}]
		if !(math.Abs(x-y) <= 1e-9*max(1, math.Abs(y))) {
			t.Fatalf("entry %d is %g, expected %g", i, x, y)
		}
	}
}

func TestBagProductsMatchDefinition(t *testing.T) {
	for seed := range 200 {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		entries, size := random.IntN(30), int32(5)
		if seed < 5 { // large enough to run on several goroutines
			entries, size = 9000, 300
		}
		by, stride, lowest := Combiner(seed%5), int32(1+100000*random.IntN(2)), -float64(random.IntN(2))
		a, b := newRandomBag(random, entries, size, stride, lowest), newRandomBag(random, entries, size, stride, lowest)
		expected := multiplyByDefinition(by, a, b)

		fused, err := Multiply(t.Context(), by, 0, Factor{Side{a, []int{1}}, []int{0}}, Factor{Side{b, []int{0}}, []int{1}})
		if err != nil {
			t.Fatal(err)
		}
		expectEntries(t, fused, expected)
		pairs, err := Broadcast(Side{a, []int{1}}, Side{b, []int{0}})
		if err != nil {
			t.Fatal(err)
		}
		expectEntries(t, pairs.Reduce(by, []int{0, 2}), expected)
	}
}

func TestAreDisjoint(t *testing.T) {
	part := func(coordinates ...int32) *Bag {
		return &Bag{Len: len(coordinates), Axes: [][]int32{coordinates}, Distinct: true}
	}
	if !AreDisjoint([]*Bag{part(5, 4), part(), part(1, 3)}) {
		t.Error("AreDisjoint is false for ranges that do not overlap")
	}
	for _, parts := range [][]*Bag{{part(1, 3), part(3, 4)}, {part(1, 9), part(2), part(9)}, {{Len: 2, Axes: [][]int32{{1, 1}}}}} {
		if AreDisjoint(parts) {
			t.Errorf("%v has an entry twice", Concat(parts...).Axes)
		}
	}
}

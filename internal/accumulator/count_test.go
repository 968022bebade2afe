package accumulator

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"
)

// enumerateCounts sums the probabilities of all subsets of the events, by their size.
func enumerateCounts(probabilities []float64) []float64 {
	distribution := make([]float64, len(probabilities)+1)
	for world := range uint(1) << len(probabilities) {
		weight := 1.0
		for i, p := range probabilities {
			weight *= []float64{1 - p, p}[world>>i&1]
		}
		distribution[bits.OnesCount(world)] += weight
	}
	return distribution
}

func TestCountMatchesEnumerationInSlidingWindow(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var count Count
	var window []float64
	for step := range 600 {
		p := []float64{0, 1, 1e-9 * random.Float64(), random.Float64()}[min(3, random.IntN(12))]
		if err := count.Add(p); err != nil {
			t.Fatal(err)
		}
		window = append(window, p)
		for len(window) > step%40/3 {
			count.RemoveOldest()
			window = window[1:]
		}
		actual, expected := count.Distribution(), enumerateCounts(window)
		if !slices.EqualFunc(actual, expected, func(a, b float64) bool { return math.Abs(a-b) <= 1e-12*b }) {
			t.Fatalf("%v: the distribution is %v, expected %v", window, actual, expected)
		}
		q, expectedQuantile := random.Float64(), 0
		for cumulative := expected[0]; cumulative < q; cumulative += expected[expectedQuantile] {
			expectedQuantile++
		}
		if quantile := count.Quantile(q); quantile != expectedQuantile {
			t.Fatalf("%v: the quantile %v is %d, expected %d", window, q, quantile, expectedQuantile)
		}
	}
}

func TestCountMatchesBinomial(t *testing.T) {
	const n, p = 50_000, 0.3
	var count Count
	for range n {
		if err := count.Add(p); err != nil {
			t.Fatal(err)
		}
	}
	logFactorial := func(k int) float64 {
		result, _ := math.Lgamma(float64(k + 1))
		return result
	}
	cumulative := 0.0
	for k, actual := range count.Distribution() {
		expected := math.Exp(logFactorial(n) - logFactorial(k) - logFactorial(n-k) + float64(k)*math.Log(p) + float64(n-k)*math.Log1p(-p))
		if math.Abs(actual-expected) > 1e-8*expected+1e-140 {
			t.Fatalf("P(count = %d) = %v, expected %v", k, actual, expected)
		}
		if q := cumulative + expected/2; expected > 1e-6 && count.Quantile(q) != k {
			t.Fatalf("the quantile %v is %d, expected %d", q, count.Quantile(q), k)
		}
		cumulative += expected
	}
	if minimum, maximum := count.Quantile(0), count.Quantile(1); minimum != 0 || maximum != n {
		t.Errorf("the extreme quantiles are %d and %d, expected 0 and %d", minimum, maximum, n)
	}
}

func BenchmarkCountOfMillionEvents(b *testing.B) {
	probabilities := slices.Repeat([]float64{0.5}, 1_000_000) // The largest variance is the slowest case.
	for b.Loop() {
		computeCountDistribution(probabilities)
	}
}

package accumulator

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"
)

type accumulator interface {
	Add(x, n float64) error
	Remove(x, n float64)
	Result() (float64, bool)
}

// checkSlidingWindow slides a window of varying length over numbers from generate, and compares each result of c with
// reference.
func checkSlidingWindow(t *testing.T, c accumulator, generate func(*rand.Rand) float64, reference func(xs []float64) float64, absoluteTolerance float64) {
	t.Helper()
	random := rand.New(rand.NewPCG(1, 2))
	var xs, multiplicities, expanded []float64
	for step := range 4000 {
		x, n := generate(random), float64(1+random.IntN(5)/3*random.IntN(3))
		if err := c.Add(x, n); err != nil {
			t.Fatal(err)
		}
		xs, multiplicities = append(xs, x), append(multiplicities, n)
		expanded = append(expanded, slices.Repeat([]float64{x}, int(n))...)
		for len(xs) > 1+step/50%12 {
			c.Remove(xs[0], multiplicities[0])
			xs, multiplicities, expanded = xs[1:], multiplicities[1:], expanded[int(multiplicities[0]):]
		}
		actual, _ := c.Result()
		if expected := reference(expanded); actual != expected && !(math.Abs(actual-expected) <= 1e-12*math.Abs(expected)+absoluteTolerance) {
			t.Fatalf("step %d, %v times %v: the result is %v, expected %v", step, xs, multiplicities, actual, expected)
		}
	}
}

func toBigFloat(x float64) *big.Float { return big.NewFloat(x).SetPrec(2400) }

func TestOrAgreesWithExactArithmetic(t *testing.T) {
	checkSlidingWindow(t, new(Or), func(r *rand.Rand) float64 {
		return []float64{0, 1, r.Float64(), math.Exp(-600 * r.Float64())}[min(3, r.IntN(20))]
	}, func(ps []float64) float64 {
		complement := toBigFloat(1)
		for _, p := range ps {
			complement.Mul(complement, toBigFloat(0).Sub(toBigFloat(1), toBigFloat(p)))
		}
		result, _ := complement.Sub(toBigFloat(1), complement).Float64()
		return result
	}, 0)
}

func TestProductAgreesWithExactArithmetic(t *testing.T) {
	checkSlidingWindow(t, new(Product), func(r *rand.Rand) float64 {
		return []float64{0, -2, math.Exp(1400*r.Float64() - 700), r.NormFloat64()}[min(3, r.IntN(40)%9)]
	}, func(xs []float64) float64 {
		product := toBigFloat(1)
		for _, x := range xs {
			product.Mul(product, toBigFloat(x))
		}
		result, _ := product.Float64()
		return result
	}, 1e-320)
}

func TestLogSumAgreesWithMaxShiftedSum(t *testing.T) {
	checkSlidingWindow(t, new(LogSum), func(r *rand.Rand) float64 {
		return r.NormFloat64() * []float64{1, 60, 200, 1e4, 1e300}[r.IntN(21)/5]
	}, func(xs []float64) float64 {
		largest, sum := slices.Max(xs), 0.0
		for _, x := range xs {
			sum += math.Exp(x - largest)
		}
		return largest + math.Log(sum)
	}, 1e-13)
}

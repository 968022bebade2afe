package backoff

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestSingleParentMatchesHandComputation(t *testing.T) {
	table := NewTable(1, 2)
	table.AddCase([]int32{0}, 0, 3)
	table.AddCase([]int32{1}, 0, 1)
	table.AddCase([]int32{1}, 1, 5)
	table.Calibrate()
	// The prior of state 0 is the counts of state 1 plus one, (2, 6), scaled by strength / (strength + 8).
	scale := table.strengths[0] / (table.strengths[0] + 8)
	for state, expected := range map[int32]float64{0: (3 + 2*scale) / (3 + 8*scale), 7: 5.0 / 11} {
		if actual := table.Lookup([]int32{state})[0]; math.Abs(actual-expected) > 1e-12 {
			t.Errorf("P(0 | %d) = %v, expected %v", state, actual, expected)
		}
	}
}

func TestIrrelevantParentIsDroppedFirstAndPooled(t *testing.T) {
	table, random := NewTable(2, 2), rand.New(rand.NewPCG(1, 0))
	for range 2000 {
		irrelevant, relevant, value := random.Int32N(100), random.Int32N(2), 0
		if random.Float64() < 0.2+0.6*float64(relevant) {
			value = 1
		}
		table.AddCase([]int32{irrelevant, relevant}, value, 1)
	}
	table.Calibrate()
	// A combination has about ten cases, whose own frequency has a standard deviation of 0.13.
	for irrelevant := range int32(100) {
		if actual := table.Lookup([]int32{irrelevant, 1})[1]; math.Abs(actual-0.8) > 0.1 {
			t.Fatalf("P(1 | %d, 1) = %v, expected about 0.8", irrelevant, actual)
		}
	}
}

func TestRedundantParentsDoNotIncreaseConfidence(t *testing.T) {
	table := NewTable(4, 2)
	table.AddCase([]int32{0, 0, 0, 0}, 0, 3)
	table.AddCase([]int32{1, 1, 1, 1}, 1, 3)
	table.Calibrate()
	if actual := table.Lookup([]int32{0, 0, 0, 0})[0]; actual < 0.6 || actual > 0.95 {
		t.Errorf("three cases give the probability %v, expected 0.6 to 0.95", actual)
	}
}

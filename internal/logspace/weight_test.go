package logspace

import (
	"math"
	"testing"
)

func TestWeightsDoNotUnderflowAndCountsAreExact(t *testing.T) {
	tiny := NewWeight(1e-200).Times(NewWeight(1e-200))
	if sum := tiny.Plus(tiny.Times(NewWeight(3))); math.Abs(tiny.DividedBy(sum).Float()-0.25) > 1e-12 || sum.Float() != 0 || sum.IsZero() {
		t.Errorf("1e-400 + 3e-400 = %+v", sum)
	}
	if actual := NewWeight(7).Times(NewWeight(3)).Plus(NewWeight(1)).Float(); actual != 22 {
		t.Errorf("7 x 3 + 1 = %v", actual)
	}
}

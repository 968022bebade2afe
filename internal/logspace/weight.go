package logspace

import "math"

// Weight is the signed number Value × e^Scale. Scale is 0 until a product would leave the range of
// a float, so that numbers in that range, in particular counts, get exact float arithmetic.
type Weight struct{ Value, Scale float64 }

// Any two values from minLinear to maxLinear multiply without underflow or overflow.
const (
	minLinear = 1e-150
	maxLinear = 1e150
)

// NewWeight returns a finite number as a weight.
func NewWeight(x float64) Weight { return Weight{Value: x}.normalizeRange() }

// NewWeightFromLog returns a weight from x, which may have underflowed or overflowed, and the logarithm of its magnitude.
func NewWeightFromLog(x, log float64) Weight {
	if magnitude := math.Abs(x); magnitude >= minLinear && magnitude <= maxLinear {
		return Weight{Value: x}
	}
	if math.IsInf(log, -1) {
		return Weight{}
	}
	if x < 0 {
		return Weight{-1, log}
	}
	return Weight{1, log}
}

func (w Weight) normalizeRange() Weight {
	if magnitude := math.Abs(w.Value); magnitude >= minLinear && magnitude <= maxLinear {
		return w
	}
	return w.rescale()
}

func (w Weight) rescale() Weight {
	if w.Value == 0 {
		return Weight{}
	}
	return Weight{math.Copysign(1, w.Value), w.Log()}
}

// Float returns the weight as a float, which may be 0 or infinite where the weight is not.
func (w Weight) Float() float64 {
	if w.Scale == 0 {
		return w.Value
	}
	return math.Copysign(math.Exp(w.Log()), w.Value)
}

// Log returns the logarithm of the weight's magnitude.
func (w Weight) Log() float64 { return math.Log(math.Abs(w.Value)) + w.Scale }

// IsZero reports whether the weight is exactly 0.
func (w Weight) IsZero() bool { return w.Value == 0 }

// Times returns the product of w and other.
func (w Weight) Times(other Weight) Weight {
	return Weight{w.Value * other.Value, w.Scale + other.Scale}.normalizeRange()
}

// DividedBy returns the quotient of w and other.
func (w Weight) DividedBy(other Weight) Weight {
	return Weight{w.Value / other.Value, w.Scale - other.Scale}.normalizeRange()
}

// Negated returns -w.
func (w Weight) Negated() Weight { return Weight{-w.Value, w.Scale} }

// Plus returns the sum of w and other.
func (w Weight) Plus(other Weight) Weight {
	switch {
	case w.Scale == other.Scale:
		return Weight{w.Value + other.Value, w.Scale}.normalizeRange()
	case w.Value == 0:
		return other
	case other.Value == 0:
		return w
	case w.Scale < other.Scale:
		w, other = other, w
	}
	return Weight{w.Value + other.Value*math.Exp(other.Scale-w.Scale), w.Scale}.normalizeRange()
}

// Power returns w to the integer power n.
func (w Weight) Power(n float64) Weight {
	switch {
	case n == 1 || w.Value == 0:
		return w
	case w.Value < 0 && int64(n)%2 == 1:
		return Weight{-1, n * w.Log()}
	}
	return Weight{1, n * w.Log()}
}

// RepeatOr returns 1 - (1 - w)^n.
func (w Weight) RepeatOr(n float64) Weight {
	switch x := w.Float(); {
	case n == 1:
		return w
	case math.Abs(x) < minLinear:
		return w.Times(NewWeight(n))
	case x <= 1:
		return NewWeight(-math.Expm1(n * math.Log1p(-x)))
	default:
		return NewWeight(1).Plus(NewWeight(1 - x).Power(n).Negated())
	}
}

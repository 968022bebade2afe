package accumulator

import (
	"fmt"
	"math"
)

// Product multiplies numbers in double-double precision, with a separate binary exponent, so that no intermediate value
// underflows or overflows.
type Product struct {
	isInitialized            bool
	high, low                float64
	exponent                 exactSum
	zeroCount, infinityCount int
}

// Factors in this range need no scaling, even after one multiplication.
const minUnscaled, maxUnscaled = 0x1p-400, 0x1p400

// Add multiplies by x to the power n.
func (p *Product) Add(x, n float64) error {
	if x < 0 && n != math.Trunc(n) {
		return fmt.Errorf("cannot raise %v to the power %v: a negative number needs an integer multiplicity", x, n)
	}
	factor := p.extractFactor(x, n, 1)
	high := p.high * factor
	p.setMantissa(high, math.FMA(p.high, factor, -high)+p.low*factor)
	return nil
}

// Remove undoes an Add.
func (p *Product) Remove(x, n float64) {
	factor := p.extractFactor(x, n, -1)
	high := p.high / factor
	p.setMantissa(high, (math.FMA(-high, factor, p.high)+p.low)/factor)
}

// extractFactor returns the mantissa of x^n, and adds its exponent to p, or subtracts it if sign is -1.
func (p *Product) extractFactor(x, n float64, sign int) float64 {
	if !p.isInitialized {
		p.isInitialized, p.high = true, 1
	}
	power := x
	if n != 1 {
		power = math.Pow(x, n)
	}
	switch magnitude := math.Abs(power); {
	case minUnscaled < magnitude && magnitude < maxUnscaled:
		return power
	case x == 0:
		p.zeroCount += sign
		return 1
	case math.IsInf(x, 0):
		p.infinityCount += sign
		return math.Copysign(1, power)
	}
	fraction, exponent := math.Frexp(power)
	integerExponent := float64(exponent)
	if n != 1 && (exponent < -1000 || power == 0 || math.IsInf(power, 0)) {
		integerExponent, fraction = math.Modf(max(-maxUnscaled, min(maxUnscaled, n*math.Log2(math.Abs(x)))))
		fraction = math.Copysign(math.Exp2(fraction), power)
	}
	p.exponent.add(float64(sign) * integerExponent)
	return fraction
}

func (p *Product) setMantissa(high, low float64) {
	p.high, p.low = twoSum(high, low)
	if magnitude := math.Abs(p.high); magnitude < minUnscaled || magnitude > maxUnscaled {
		fraction, exponent := math.Frexp(p.high)
		p.high, p.low = fraction, math.Ldexp(p.low, -exponent)
		p.exponent.add(float64(exponent))
	}
}

// Result returns the product, which is 1 for no numbers, and undefined for zero times infinity.
func (p *Product) Result() (result float64, defined bool) {
	const maxExponent = 1 << 12
	switch {
	case !p.isInitialized:
		return 1, true
	case p.zeroCount > 0:
		return 0, p.infinityCount == 0
	case p.infinityCount > 0:
		return math.Copysign(math.Inf(1), p.high), true
	default:
		return math.Ldexp(p.high, int(max(-maxExponent, min(maxExponent, p.exponent.getTotal())))), true
	}
}

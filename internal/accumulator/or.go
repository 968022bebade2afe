package accumulator

import (
	"fmt"
	"math"

	"github.com/probrel/probrel/internal/tolerance"
)

// For x below minLogComplement, 1 - exp(x) rounds to 1.
const minLogComplement = -1000

// Or is the probability that at least one of several independent events occurs: 1 - product(1 - p).
type Or struct {
	// Most groups are small, so the first events with multiplicity 1 are buffered, which avoids logarithms.
	buffer        [4]float64
	bufferedCount int
	certainCount  int
	logComplement exactSum
}

// Add adds n events of probability p.
func (o *Or) Add(p, n float64) error {
	if err := checkProbability(p); err != nil {
		return err
	}
	p = clampProbability(p)
	if n == 1 && o.bufferedCount < len(o.buffer) {
		o.buffer[o.bufferedCount] = p
		o.bufferedCount++
	} else {
		o.update(p, n, 1)
	}
	return nil
}

// Remove undoes an Add.
func (o *Or) Remove(p, n float64) {
	p = clampProbability(p)
	for i, buffered := range o.buffer[:o.bufferedCount] {
		if buffered == p && n == 1 {
			o.bufferedCount--
			o.buffer[i] = o.buffer[o.bufferedCount]
			return
		}
	}
	o.update(p, n, -1)
}

// checkProbability accepts a p that rounding has moved slightly outside 0..1.
func checkProbability(p float64) error {
	if p < -tolerance.Rounding || p > 1+tolerance.Rounding {
		return fmt.Errorf("%v is not a probability: scale the values to lie between 0 and 1", p)
	}
	return nil
}

func clampProbability(p float64) float64 {
	if p < 0 {
		return 0
	}
	return min(p, 1)
}

func (o *Or) update(p, n float64, sign int) {
	if logComplement := float64(n * math.Log1p(-p)); logComplement < minLogComplement {
		o.certainCount += sign
	} else {
		o.logComplement.add(float64(sign) * logComplement)
	}
}

// Result returns the probability, which is 0 for no events.
func (o *Or) Result() (result float64, defined bool) {
	if o.certainCount > 0 {
		return 1, true
	}
	if logComplement := o.logComplement.getTotal(); logComplement < 0 {
		result = -math.Expm1(logComplement)
	}
	for _, p := range o.buffer[:o.bufferedCount] {
		result += p * (1 - result)
	}
	return result, true
}

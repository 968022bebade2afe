package accumulator

import (
	"slices"

	"gonum.org/v1/gonum/floats"
)

// minProbability is where the tails of a distribution are truncated. The product of two remaining entries
// is never a subnormal number, whose arithmetic is slow.
const minProbability = 1e-150

// Count is the Poisson binomial distribution: that of the number of independent events that occur.
//
// It convolves the distributions of two halves of the events, recursively. The truncated distribution of n events
// has O(√n) entries, so the whole takes O(n log n) time. Unlike an FFT, it preserves the relative precision of the tails.
type Count struct {
	probabilities []float64 // oldest first
	// prefix is the distribution of the first prefixLength events, which a growing window frame reuses.
	prefix       countDistribution
	prefixLength int
}

// countDistribution has P(count = offset + i) = probabilities[i], and is 0 elsewhere.
type countDistribution struct {
	offset        int
	probabilities []float64
}

// Add adds an event of probability p.
func (c *Count) Add(p float64) error {
	if err := checkProbability(p); err != nil {
		return err
	}
	c.probabilities = append(c.probabilities, clampProbability(p))
	return nil
}

// RemoveOldest removes the event that was added first.
func (c *Count) RemoveOldest() { c.probabilities, c.prefixLength = c.probabilities[1:], 0 }

// Distribution returns P(count = k) for each k from 0 to the number of events.
func (c *Count) Distribution() []float64 {
	distribution := c.updatePrefix()
	result := make([]float64, len(c.probabilities)+1)
	copy(result[distribution.offset:], distribution.probabilities)
	return result
}

// Quantile returns the smallest possible count k with P(count <= k) >= q, for q between 0 and 1.
func (c *Count) Quantile(q float64) int {
	if q == 0 || q == 1 { // The extremes may lie in a truncated tail.
		count := 0
		for _, p := range c.probabilities {
			if p == 1 || p > 0 && q == 1 {
				count++
			}
		}
		return count
	}
	const relativeTolerance = 1e-12 // so that rounding does not decide a tie
	distribution, tail := c.updatePrefix(), 0.0
	// Summing the smaller tail preserves its precision.
	if q > 0.5 {
		for i, p := range slices.Backward(distribution.probabilities) {
			tail += p
			if tail > (1-q)*(1+relativeTolerance) {
				return distribution.offset + i
			}
		}
	}
	for i, p := range distribution.probabilities {
		tail += p
		if tail >= q*(1-relativeTolerance) {
			return distribution.offset + i
		}
	}
	return distribution.offset // Unreachable, because the probabilities sum to 1.
}

// updatePrefix extends c.prefix to all events, and returns it.
func (c *Count) updatePrefix() countDistribution {
	suffix := computeCountDistribution(c.probabilities[c.prefixLength:])
	if c.prefixLength == 0 {
		c.prefix = suffix
	} else {
		c.prefix = convolveDistributions(c.prefix, suffix)
	}
	c.prefixLength = len(c.probabilities)
	return c.prefix
}

func computeCountDistribution(probabilities []float64) countDistribution {
	const maxLeafSize = 32
	if half := len(probabilities) / 2; len(probabilities) > maxLeafSize {
		return convolveDistributions(computeCountDistribution(probabilities[:half]), computeCountDistribution(probabilities[half:]))
	}
	result := make([]float64, len(probabilities)+1)
	result[0] = 1
	for i, p := range probabilities {
		for k := i + 1; k > 0; k-- {
			result[k] = result[k]*(1-p) + result[k-1]*p
		}
		result[0] *= 1 - p
	}
	return truncateTails(0, result)
}

func convolveDistributions(a, b countDistribution) countDistribution {
	if len(a.probabilities) < len(b.probabilities) {
		a, b = b, a
	}
	result := make([]float64, len(a.probabilities)+len(b.probabilities)-1)
	const blockSize = 1024 // Two blocks fit in the L1 cache.
	for start := 0; start < len(a.probabilities); start += blockSize {
		block := a.probabilities[start:min(start+blockSize, len(a.probabilities))]
		for i, p := range b.probabilities {
			floats.AddScaled(result[start+i:][:len(block)], p, block)
		}
	}
	return truncateTails(a.offset+b.offset, result)
}

// truncateTails removes the entries below minProbability. The distribution is unimodal, so they are all at its ends.
func truncateTails(offset int, probabilities []float64) countDistribution {
	start, end := 0, len(probabilities)
	for probabilities[start] < minProbability {
		start++
	}
	for probabilities[end-1] < minProbability {
		end--
	}
	return countDistribution{offset + start, probabilities[start:end]}
}

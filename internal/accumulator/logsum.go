package accumulator

import "math"

// bandWidth is so large that all bands below the top two are lost in the rounding of the result.
const bandWidth = 128

// LogSum is the logarithm of a sum of numbers that are passed as logarithms. The numbers are summed in bands of similar
// magnitude, each with its own scale, so that none underflows next to a larger one.
type LogSum struct {
	rowCount, infinityCount int
	top                     band
	lower                   map[float64]*band // by center
}

type band struct {
	center float64
	count  int
	// The sums of exp(x - center) and of x - center. A single number is recovered exactly from the latter.
	expSum, logSum exactSum
}

// Add adds n * exp(x).
func (s *LogSum) Add(x, n float64) error {
	s.update(x, n, 1)
	return nil
}

// Remove undoes an Add.
func (s *LogSum) Remove(x, n float64) { s.update(x, n, -1) }

func (s *LogSum) update(x, n float64, sign int) {
	s.rowCount += sign
	if n != 1 {
		x += math.Log(n)
	}
	if math.IsInf(x, 1) {
		s.infinityCount += sign
	}
	if math.IsInf(x, 0) {
		return
	}
	b := s.getBand(math.RoundToEven(x/bandWidth) * bandWidth)
	b.count += sign
	b.expSum.add(float64(sign) * math.Exp(x-b.center))
	b.logSum.add(float64(sign) * (x - b.center))
	if b.count == 0 {
		s.removeBand(b)
	}
}

func (s *LogSum) getBand(center float64) *band {
	if s.top.count == 0 || center == s.top.center {
		s.top.center = center
		return &s.top
	}
	if s.lower == nil {
		s.lower = map[float64]*band{}
	}
	if center > s.top.center {
		s.lower[s.top.center] = new(s.top)
		s.top = band{center: center}
		return &s.top
	}
	b := s.lower[center]
	if b == nil {
		b = &band{center: center}
		s.lower[center] = b
	}
	return b
}

func (s *LogSum) removeBand(empty *band) {
	if empty == &s.top {
		s.top = band{}
		for center, b := range s.lower {
			if s.top.count == 0 || center > s.top.center {
				s.top = *b
			}
		}
	}
	delete(s.lower, empty.center) // If empty is the top band, this is now the center of its replacement.
}

// Result returns the logarithm of the sum, which is undefined for no numbers.
func (s *LogSum) Result() (result float64, defined bool) {
	switch {
	case s.infinityCount > 0:
		return math.Inf(1), true
	case s.top.count == 0:
		return math.Inf(-1), s.rowCount > 0
	}
	sum, next := s.top.expSum.getTotal(), 0.0
	if b := s.lower[s.top.center-bandWidth]; b != nil {
		next = b.expSum.getTotal() * math.Exp(-bandWidth)
	}
	if s.top.count == 1 {
		return s.top.center + s.top.logSum.getTotal() + math.Log1p(next/sum), true
	}
	return s.top.center + math.Log(sum+next), true
}

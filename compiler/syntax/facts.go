package syntax

import (
	"slices"

	"github.com/probrel/probrel/internal/sqlite/value"
)

// FactList collects the facts of a file with few allocations.
type FactList struct {
	Facts []Fact
	chunk []value.Value
}

// Add appends a fact, with a copy of its arguments.
func (l *FactList) Add(fact Fact) {
	if n := len(l.Facts); n == cap(l.Facts) && n >= 1024 {
		// Extrapolate the fact count from the offset, since incremental growth costs more than parsing.
		total := int(float64(n) * float64(len(fact.Pos.File.Text)) / float64(fact.Pos.Offset))
		l.Facts = slices.Grow(l.Facts, min(total+total/16-n, 64*n))
	}
	if len(fact.Args) > cap(l.chunk)-len(l.chunk) {
		l.chunk = make([]value.Value, 0, min(2*cap(l.chunk), 1<<14)+len(fact.Args))
	}
	start := len(l.chunk)
	l.chunk = append(l.chunk, fact.Args...)
	fact.Args = slices.Clip(l.chunk[start:])
	l.Facts = append(l.Facts, fact)
}

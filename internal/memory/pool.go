// Package memory reduces the cost of garbage collection for large jobs, and enforces the process's memory limits.
package memory

import "strings"

// Pool stores many strings with the same lifetime in a few large blocks, which the garbage collector marks much faster
// than millions of small allocations. The zero value is an empty pool.
type Pool struct{ block *strings.Builder }

// Clone returns a copy of s.
func (p *Pool) Clone(s string) string {
	const maxBlockBytes = 1 << 20
	if p.block == nil || p.block.Cap()-p.block.Len() < len(s) {
		size := 256
		if p.block != nil {
			size = min(2*p.block.Cap(), maxBlockBytes)
		}
		p.block = new(strings.Builder)
		p.block.Grow(max(size, len(s)))
	}
	start := p.block.Len()
	p.block.WriteString(s)
	return p.block.String()[start:]
}

package terms

// termFilter is a Bloom filter with one hash function, which reads only a few bytes of a term.
type termFilter []uint64

const filterBits = 18

func newTermFilter(terms []string) termFilter {
	f := make(termFilter, 1<<filterBits/64)
	for _, term := range terms {
		bit := computeFilterBit(term)
		f[bit/64] |= 1 << (bit % 64)
	}
	return f
}

func (f termFilter) mayContain(term string) bool {
	bit := computeFilterBit(term)
	return f[bit/64]>>(bit%64)&1 == 1
}

func computeFilterBit(term string) uint32 {
	const golden = 0x9e3779b97f4a7c15
	length := len(term)
	if length == 0 {
		return 0
	}
	sample := uint64(length)<<32 | uint64(term[0])<<24 | uint64(term[length/3])<<16 | uint64(term[2*length/3])<<8 | uint64(term[length-1])
	return uint32(sample * golden >> (64 - filterBits))
}

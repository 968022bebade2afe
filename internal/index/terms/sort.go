package terms

// Sort sorts counts by term. It is a radix sort, because it runs for every document and a comparison sort is several
// times slower.
func Sort(counts []Count) {
	if len(counts) <= 32 {
		insertionSort(counts)
		return
	}
	var small [512]Count
	from, to := counts, small[:min(len(counts), len(small))]
	if len(counts) > len(small) {
		to = make([]Count, len(counts))
	}
	var used uint32
	for _, count := range counts {
		used |= count.Term
	}
	for shift := uint(0); used>>shift != 0; shift += digitBits {
		distributeByDigit(to, from, shift)
		from, to = to, from
	}
	copy(counts, from)
}

const (
	digitBits = 6
	digits    = 1 << digitBits
)

// distributeByDigit copies from into to, stably sorted by the digit at shift.
func distributeByDigit(to, from []Count, shift uint) {
	shift &= 31
	var next [digits]uint32
	for _, count := range from {
		next[count.Term>>shift%digits]++
	}
	var total uint32
	for digit, n := range next {
		next[digit], total = total, total+n
	}
	for _, count := range from {
		digit := count.Term >> shift % digits
		to[next[digit]] = count
		next[digit]++
	}
}

func insertionSort(counts []Count) {
	for i, count := range counts {
		for ; i > 0 && counts[i-1].Term > count.Term; i-- {
			counts[i] = counts[i-1]
		}
		counts[i] = count
	}
}

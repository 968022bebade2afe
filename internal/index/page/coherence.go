package page

import (
	"github.com/probrel/probrel/internal/index/terms"
)

// Profile contains the term counts of a page, with the totals that the coherence functions use.
type Profile struct {
	counts   []terms.Count
	maxCount uint32
	total    uint64
}

// NewProfile returns the Profile of counts, which must be sorted by term. It retains the slice.
func NewProfile(counts []terms.Count) Profile {
	profile := Profile{counts: counts}
	for _, count := range counts {
		profile.maxCount = max(profile.maxCount, count.N)
		profile.total += uint64(count.N)
	}
	return profile
}

// InternalCoherence is the mean, over a block's distinct terms, of 1/ω - 1/γ, where ω counts
// the term in the block and γ in its page, block included. It is 1 if the block is the whole
// page, and 0 if it is empty. The block's counts may come in any order.
func InternalCoherence(block []terms.Count, page Profile) float64 {
	if len(block) == 0 {
		return 0
	}
	var sum float64
	var covered uint64
	for _, count := range block {
		_, inPage := searchTerm(page.counts, count.Term)
		covered += uint64(min(count.N, inPage))
		sum += 1/float64(count.N) - 1/float64(max(count.N, inPage))
	}
	if covered == page.total && covered > 0 {
		return 1
	}
	return sum / float64(len(block))
}

// ExternalCoherence returns the mean count in destination of the distinct terms of block, divided by the count of the
// most frequent term of destination, or 0 if either is empty. block must be sorted by term, and its counts are ignored.
func ExternalCoherence(block []terms.Count, destination Profile) float64 {
	if len(block) == 0 || destination.maxCount == 0 {
		return 0
	}
	// Iterating over the shorter list avoids quadratic time for a large block with many links.
	var sum uint64
	if rest := destination.counts; len(block) <= len(rest) {
		for _, count := range block {
			index, n := searchTerm(rest, count.Term)
			sum, rest = sum+uint64(n), rest[index:]
		}
	} else {
		for _, count := range rest {
			if index, _ := searchTerm(block, count.Term); index < len(block) && block[index].Term == count.Term {
				sum += uint64(count.N)
			}
		}
	}
	return float64(sum) / (float64(len(block)) * float64(destination.maxCount))
}

// ProbRel returns the strength of a link. For a link in several blocks, pass the mean of each coherence.
func ProbRel(internal, external float64) float64 { return (internal + external) / 2 }

// searchTerm returns the insertion index of term in the sorted counts, and its count, which is 0 if it is absent.
func searchTerm(counts []terms.Count, term uint32) (index int, n uint32) {
	for size := len(counts); size > 0; size /= 2 {
		// Arithmetic replaces a comparison, because the branch would be unpredictable.
		below := int((int64(counts[index+size/2].Term) - int64(term)) >> 63)
		index += (size - size/2) & below
	}
	if index < len(counts) && counts[index].Term == term {
		n = counts[index].N
	}
	return index, n
}

// Compare counts the terms of block and page with shared term ids, as arguments for either coherence function.
func Compare(block, page string) ([]terms.Count, Profile) {
	// A new Counter assigns ids in order of first occurrence, so the counts of block are already sorted.
	var counter terms.Counter
	inBlock, inPage := counter.Count(block).Counts, counter.Count(page).Counts
	terms.Sort(inPage)
	return inBlock, NewProfile(inPage)
}

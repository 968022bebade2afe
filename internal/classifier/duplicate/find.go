package duplicate

import (
	"context"
	"math"

	"github.com/probrel/probrel/internal/tensor"
)

const (
	// A row may differ from its duplicates in one term that no other row has, such as a request id, for every
	// termsPerUniqueTerm of its terms, up to maxUniqueTerms.
	termsPerUniqueTerm = 8
	maxUniqueTerms     = 3

	// Near duplicates have at least minNearTerms distinct terms, and a weighted Jaccard similarity of at least minSimilarity.
	minNearTerms  = 12
	minSimilarity = 0.7
	// They also share half of their rare terms, and at least minSharedRareTerms. A template's terms occur in many rows, so
	// they are not rare, and pages that share only a template are not duplicates however large it is.
	minSharedRareTerms = 2
	// A rare term occurs in at most maxRareFrequency rows, and in a small matrix in at most 1/8 of them.
	maxRareFrequency = 12
)

// Find groups the rows of counts, whose entries are sorted by term. An empty row has no duplicates.
// The time is linear in the number of entries.
func Find(ctx context.Context, counts tensor.RowStore) (Groups, error) {
	groups := make(Groups, counts.RowCount())
	for row := range groups {
		groups[row] = int32(row)
	}
	mergeEqualHashes(counts, groups, nil)
	frequencies := countFrequencies(counts, groups)
	mergeEqualHashes(counts, groups, frequencies)
	return groups, mergeNearDuplicates(ctx, counts, groups, frequencies)
}

// mergeEqualHashes merges the groups whose representatives have the same non-zero result of hashEntries.
func mergeEqualHashes(counts tensor.RowStore, groups Groups, frequencies []int32) {
	hashes := make([]uint64, len(groups))
	tensor.ForEachRowRange(len(groups), func(from, to int) {
		var buffer tensor.Vector
		for row := from; row < to; row++ {
			if groups.GetRepresentative(row) == row {
				hashes[row] = hashEntries(counts.ReadRow(row, &buffer), frequencies)
			}
		}
	})
	firstByHash := make(map[uint64]int32, len(groups))
	for row, hash := range hashes {
		if hash == 0 {
			groups[row] = groups[groups[row]]
		} else {
			groups[row] = putIfAbsent(firstByHash, hash, row)
		}
	}
}

// HashRow returns a hash that is equal for exact duplicates.
func HashRow(row tensor.Vector) uint64 { return hashEntries(row, nil) }

// hashEntries hashes the terms and counts of row. If frequencies is not nil, it skips the terms with frequency 1.
// It returns 0 if row is empty or has too many such terms.
func hashEntries(row tensor.Vector, frequencies []int32) (hash uint64) {
	const multiplier = 0x9e3779b97f4a7c15 // 2^64 divided by the golden ratio
	remainingSkips := min(maxUniqueTerms, len(row)/termsPerUniqueTerm)
	for _, entry := range row {
		if frequencies != nil && frequencies[entry.Index] == 1 {
			if remainingSkips == 0 {
				return 0
			}
			remainingSkips--
			continue
		}
		hash = (hash ^ (uint64(entry.Index)<<32 | uint64(math.Float32bits(entry.Value)))) * multiplier
		hash ^= hash >> 29
	}
	return hash
}

// countFrequencies returns the number of groups whose representative has each term.
func countFrequencies(counts tensor.RowStore, groups Groups) []int32 {
	frequencies := make([]int32, counts.Cols)
	counts.ForEachRow(func(row int, entries tensor.Vector) {
		if groups.GetRepresentative(row) == row {
			for _, entry := range entries {
				frequencies[entry.Index]++
			}
		}
	})
	return frequencies
}

// rareTermIndex is an inverted index of the representatives, restricted to rare terms.
type rareTermIndex struct {
	frequencies  []int32
	maxFrequency int32
	// The postings of a term are postings[starts[term]:][:lengths[term]].
	starts   []int
	lengths  []uint8
	postings []int32
	// rareCounts has the number of rare terms in each row, and sharedCounts is zeroed scratch space of the same size.
	rareCounts, sharedCounts []int32
}

func newRareTermIndex(frequencies []int32, rowCount int) *rareTermIndex {
	index := &rareTermIndex{
		frequencies: frequencies, maxFrequency: int32(min(maxRareFrequency, max(2, rowCount/8))),
		starts: make([]int, len(frequencies)), lengths: make([]uint8, len(frequencies)),
		rareCounts: make([]int32, rowCount), sharedCounts: make([]int32, rowCount),
	}
	postingCount := 0
	for term, frequency := range frequencies {
		index.starts[term] = postingCount
		if frequency > 1 && frequency <= index.maxFrequency {
			postingCount += int(frequency)
		}
	}
	index.postings = make([]int32, postingCount)
	return index
}

// mergeNearDuplicates adds each group to the most similar earlier one, if any is similar enough. Rows are compared
// with representatives only, so that a chain of small edits does not join unrelated rows.
func mergeNearDuplicates(ctx context.Context, counts tensor.RowStore, groups Groups, frequencies []int32) error {
	index := newRareTermIndex(frequencies, len(groups))
	var sharedTerms, candidates []int32
	var buffer, candidateBuffer tensor.Vector
	for row := range groups {
		entries := counts.ReadRow(row, &buffer)
		if row%1024 == 0 && ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if groups.GetRepresentative(row) != row || len(entries) < minNearTerms {
			groups[row] = groups[groups[row]]
			continue
		}
		sharedTerms = index.collectRareTerms(sharedTerms[:0], row, entries)
		candidates = index.collectCandidates(candidates[:0], row, sharedTerms)
		bestSimilarity := minSimilarity
		for _, candidate := range candidates {
			if similarity := computeJaccard(entries, counts.ReadRow(int(candidate), &candidateBuffer)); similarity >= bestSimilarity {
				groups[row], bestSimilarity = candidate, similarity
			}
		}
		if groups.GetRepresentative(row) == row {
			index.addPostings(row, sharedTerms)
		}
	}
	return nil
}

// collectRareTerms sets rareCounts[row], and appends to terms the rare terms of entries that occur in another row too.
func (x *rareTermIndex) collectRareTerms(terms []int32, row int, entries tensor.Vector) []int32 {
	for _, entry := range entries {
		if frequency := x.frequencies[entry.Index]; frequency <= x.maxFrequency {
			x.rareCounts[row]++
			if frequency > 1 {
				terms = append(terms, entry.Index)
			}
		}
	}
	return terms
}

// collectCandidates returns the indexed rows that share enough of terms with row. It reuses the empty slice buffer.
func (x *rareTermIndex) collectCandidates(buffer []int32, row int, terms []int32) []int32 {
	for _, term := range terms {
		for _, other := range x.postings[x.starts[term]:][:x.lengths[term]] {
			if x.sharedCounts[other] == 0 {
				buffer = append(buffer, other)
			}
			x.sharedCounts[other]++
		}
	}
	candidates := buffer[:0]
	for _, other := range buffer {
		shared := x.sharedCounts[other]
		x.sharedCounts[other] = 0
		if shared >= minSharedRareTerms && 2*shared >= max(x.rareCounts[row], x.rareCounts[other]) {
			candidates = append(candidates, other)
		}
	}
	return candidates
}

func (x *rareTermIndex) addPostings(row int, terms []int32) {
	for _, term := range terms {
		x.postings[x.starts[term]+int(x.lengths[term])] = int32(row)
		x.lengths[term]++
	}
}

// computeJaccard returns the sum of the element-wise minima of a and b, divided by the sum of their maxima.
func computeJaccard(a, b tensor.Vector) float64 {
	intersection := 0.0
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch {
		case a[i].Index < b[j].Index:
			i++
		case a[i].Index > b[j].Index:
			j++
		default:
			intersection += float64(min(a[i].Value, b[j].Value))
			i, j = i+1, j+1
		}
	}
	return intersection / (float64(a.Sum()) + float64(b.Sum()) - intersection)
}

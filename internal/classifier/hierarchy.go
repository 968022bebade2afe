package classifier

import (
	"slices"
	"strings"
)

// hierarchy adds the parents that class paths share, such as science for science/physics and science/biology.
type hierarchy struct {
	// names is the classes and their parents, sorted.
	names []string
	// ancestors has, for each class, the indexes in names of the class and its parents.
	ancestors  [][]int
	multilabel bool
}

func newHierarchy(classes []string, multilabel bool) hierarchy {
	h := hierarchy{names: slices.Clone(classes), ancestors: make([][]int, len(classes)), multilabel: multilabel}
	descendantCounts := map[string]int{}
	for _, class := range classes {
		for _, prefix := range listPathPrefixes(class) {
			descendantCounts[prefix]++
			if descendantCounts[prefix] == 2 {
				h.names = append(h.names, prefix)
			}
		}
	}
	slices.Sort(h.names)
	h.names = slices.Compact(h.names)
	for i, class := range classes {
		for _, prefix := range listPathPrefixes(class) {
			if nameIndex, found := slices.BinarySearch(h.names, prefix); found {
				h.ancestors[i] = append(h.ancestors[i], nameIndex)
			}
		}
	}
	return h
}

// listPathPrefixes returns the prefixes of the path class, including itself. A name with an empty segment, such as a URL, is not a path.
func listPathPrefixes(class string) []string {
	const maxDepth = 32
	segments := strings.Split(class, "/")
	if slices.Contains(segments, "") || len(segments) > maxDepth {
		return []string{class}
	}
	prefixes := make([]string, len(segments))
	for i := range segments {
		prefixes[i] = strings.Join(segments[:i+1], "/")
	}
	return prefixes
}

// computePosterior returns the probability of each of h.names, given each class's in beliefs. It reuses buffer.
// A parent's probability is the sum of its classes', or with multilabel their noisy-or.
func (h hierarchy) computePosterior(beliefs, buffer []float64) []float64 {
	posterior := slices.Grow(buffer[:0], len(h.names))[:len(h.names)]
	clear(posterior)
	for class, belief := range beliefs {
		for _, i := range h.ancestors[class] {
			if h.multilabel {
				posterior[i] += belief * (1 - posterior[i])
			} else {
				posterior[i] = min(1, posterior[i]+belief)
			}
		}
	}
	return posterior
}

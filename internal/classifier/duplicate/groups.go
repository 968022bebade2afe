// Package duplicate groups the rows of a term count matrix that are exact or near duplicates of each other.
package duplicate

// Groups maps each row to the representative of its group, which is the group's lowest row.
// A nil Groups has no duplicates.
type Groups []int32

// GetRepresentative returns the lowest row of the group that contains row.
func (g Groups) GetRepresentative(row int) int {
	if g == nil {
		return row
	}
	return int(g[row])
}

// ComputeWeights returns, for each row, 1 divided by the size of its group.
func (g Groups) ComputeWeights() []float32 {
	sizes, weights := g.countMembers(), make([]float32, len(g))
	for row, representative := range g {
		weights[row] = 1 / float32(sizes[representative])
	}
	return weights
}

// countMembers returns the size of each group, indexed by its representative.
func (g Groups) countMembers() []int32 {
	sizes := make([]int32, len(g))
	for _, representative := range g {
		sizes[representative]++
	}
	return sizes
}

// SplitByKey divides each group, in place, into its rows with equal keys. It calls getKey, in ascending order, only
// for rows that have a duplicate.
func (g Groups) SplitByKey(getKey func(row int) (uint64, error)) error {
	type subgroup struct {
		representative int32
		key            uint64
	}
	sizes, representatives := g.countMembers(), map[subgroup]int32{}
	for row, representative := range g {
		if sizes[representative] == 1 {
			continue
		}
		key, err := getKey(row)
		if err != nil {
			return err
		}
		g[row] = putIfAbsent(representatives, subgroup{representative, key}, row)
	}
	return nil
}

// putIfAbsent stores row under key unless key is present, and returns the stored row.
func putIfAbsent[Key comparable](rows map[Key]int32, key Key, row int) int32 {
	first, exists := rows[key]
	if !exists {
		first, rows[key] = int32(row), int32(row)
	}
	return first
}

const (
	// A group with conflicting labels and up to maxConflictingCopies labelled rows is treated as a cross-posted text.
	maxConflictingCopies = 12
	// A class whose only group has up to maxSoleCopies labelled rows is treated as a class with one example.
	maxSoleCopies = 4
)

// labelCounts describes the labelled rows of one group.
type labelCounts struct {
	rowCount    int
	firstLabel  uint64
	hasConflict bool
}

// SplitGenericTexts dissolves, in place, the groups whose text is a frequent value and not one copied item: those with
// many conflicting labels, and those that contain all of a class's many labels. labels maps each labelled row to a
// key that is equal for equal labels. The unlabelled rows of such a group stay together, unless the group has most of the rows.
func (g Groups) SplitGenericTexts(labels map[int]uint64) {
	sizes, classSizes, countsByGroup := g.countMembers(), map[uint64]int{}, map[int32]labelCounts{}
	for row, label := range labels {
		classSizes[label]++
		counts, exists := countsByGroup[g[row]]
		if !exists {
			counts.firstLabel = label
		}
		counts.rowCount++
		counts.hasConflict = counts.hasConflict || label != counts.firstLabel
		countsByGroup[g[row]] = counts
	}
	_ = g.SplitByKey(func(row int) (uint64, error) { // This getKey never fails.
		counts := countsByGroup[g[row]]
		isGeneric := counts.rowCount > maxSoleCopies && counts.rowCount == classSizes[counts.firstLabel]
		if counts.hasConflict {
			isGeneric = counts.rowCount > maxConflictingCopies || 2*counts.rowCount > len(labels)
		}
		if _, isLabelled := labels[row]; isGeneric && (isLabelled || 2*int(sizes[g[row]]) > len(g)) {
			return uint64(row) + 1, nil
		}
		return 0, nil
	})
}

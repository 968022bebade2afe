package split

import "slices"

// CollectGroups partitions examples by getGroup. The groups are ordered by their first element in examples.
func CollectGroups[Key comparable](examples []int, getGroup func(example int) Key) (groups [][]int) {
	indexes := map[Key]int{}
	for _, example := range examples {
		i, exists := indexes[getGroup(example)]
		if !exists {
			i, groups = len(groups), append(groups, nil)
			indexes[getGroup(example)] = i
		}
		groups[i] = append(groups[i], example)
	}
	return groups
}

// ExpandGroups converts a fold of indexes into groups to a fold of their examples.
func (f Fold) ExpandGroups(groups [][]int) Fold {
	expandSet := func(indexes []int) (examples []int) {
		for _, i := range indexes {
			examples = append(examples, groups[i]...)
		}
		slices.Sort(examples)
		return examples
	}
	return Fold{expandSet(f.Train), expandSet(f.Test)}
}

// RemoveTestedGroups returns f without the training examples that have the same getGroup as a test example.
func (f Fold) RemoveTestedGroups(getGroup func(example int) int) Fold {
	isTested := map[int]bool{}
	for _, example := range f.Test {
		isTested[getGroup(example)] = true
	}
	return Fold{slices.DeleteFunc(slices.Clone(f.Train), func(example int) bool { return isTested[getGroup(example)] }), f.Test}
}

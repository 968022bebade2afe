package backoff

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// The candidate strengths are the powers of two from minStrength to maxStrength. Their log-normal prior decides when
// there are few cases.
const (
	minStrength, maxStrength = 1.0, 4096.0
	priorMedian, priorStdDev = 4.0, 1.0
)

// level is a grouping of the rows by a subset of the parents.
type level struct {
	rowGroups      []int32   // by row; Unobserved if one of the parents is missing
	parentGroups   []int32   // by group: its group in the level above
	counts, priors []float64 // by group and value
	strength       float64
	// gain is the leave-one-out log-likelihood relative to the level above, plus the log-prior of strength.
	gain float64
}

// Calibrate chooses the order in which parents are dropped and the smoothing strength of each level, greedily by the
// leave-one-out likelihood of the cases. It then calls Initialize.
func (t *Table) Calibrate() {
	current := t.newRootLevel()
	for len(t.order) < t.parentCount {
		var best *level
		bestParent := 0
		for parent := range t.parentCount {
			if slices.Contains(t.order, parent) {
				continue
			}
			if candidate := t.splitLevel(current, parent); best == nil || candidate.gain > best.gain {
				best, bestParent = candidate, parent
			}
		}
		t.order, t.strengths = append(t.order, bestParent), append(t.strengths, best.strength)
		current = best
	}
	t.Initialize()
}

func (t *Table) newRootLevel() *level {
	root := &level{rowGroups: make([]int32, len(t.rowStates)), parentGroups: []int32{0}, counts: make([]float64, t.valueCount)}
	for row := range int32(len(t.rowStates)) {
		floats.Add(root.counts, t.slice(t.observed, row))
	}
	root.priors = slices.Repeat([]float64{rootPseudoCount}, t.valueCount)
	return root
}

// splitLevel returns the level that divides the groups of above by parent, with its best strength.
func (t *Table) splitLevel(above *level, parent int) *level {
	split := &level{rowGroups: slices.Repeat([]int32{Unobserved}, len(t.rowStates)), gain: math.Inf(-1)}
	groupByKey := map[[2]int32]int32{}
	for row, states := range t.rowStates {
		key := [2]int32{above.rowGroups[row], states[parent]}
		if key[0] == Unobserved || key[1] == Unobserved {
			continue
		}
		group, found := groupByKey[key]
		if !found {
			group = int32(len(split.parentGroups))
			groupByKey[key], split.parentGroups = group, append(split.parentGroups, key[0])
			split.counts = append(split.counts, make([]float64, t.valueCount)...)
		}
		split.rowGroups[row] = group
		floats.Add(t.slice(split.counts, group), t.slice(t.observed, int32(row)))
	}
	split.priors = make([]float64, len(split.counts))
	for strength := minStrength; strength <= maxStrength; strength *= 2 {
		deviation := math.Log(strength/priorMedian) / priorStdDev
		if gain := t.evaluateStrength(split, above, strength) - deviation*deviation/2; gain > split.gain {
			split.gain, split.strength = gain, strength
		}
	}
	t.evaluateStrength(split, above, split.strength)
	return split
}

// evaluateStrength fills l.priors for strength, and returns the leave-one-out log-likelihood of the cases of l, minus
// that of the same cases in above.
func (t *Table) evaluateStrength(l, above *level, strength float64) (logRatio float64) {
	for group, parentGroup := range l.parentGroups {
		counts, prior := t.slice(l.counts, int32(group)), t.slice(l.priors, int32(group))
		countsAbove, priorAbove := t.slice(above.counts, parentGroup), t.slice(above.priors, parentGroup)
		derivePrior(prior, counts, countsAbove, priorAbove, strength)
		total, totalAbove := floats.Sum(counts)+floats.Sum(prior), floats.Sum(countsAbove)+floats.Sum(priorAbove)
		for value, count := range counts {
			if heldOut := min(count, 1); count > 0 {
				prob := (count - heldOut + prior[value]) / (total - heldOut)
				probAbove := (countsAbove[value] - heldOut + priorAbove[value]) / (totalAbove - heldOut)
				logRatio += count * math.Log(prob/probAbove)
			}
		}
	}
	return logRatio
}

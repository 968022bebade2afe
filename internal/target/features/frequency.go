package features

import (
	"math"

	"github.com/probrel/probrel/internal/target/dataset"
)

const (
	// maxRareRatio is how much rarer a property must be in the unlabelled rows than in the labelled rows of every class.
	maxRareRatio = 0.25
	// maxAbsentRatio is the same for the labelled rows as a whole. It is smaller, because the classes' proportions may differ.
	maxAbsentRatio = 0.01
	// maxPValue bounds the probability of so large a gap by sampling.
	maxPValue = 1e-3
)

// frequency is the number of rows that have a property, out of count.
type frequency struct{ trueCount, count int }

func (f *frequency) add(isTrue bool) {
	f.count++
	if isTrue {
		f.trueCount++
	}
}

func (f *frequency) getFraction() float64 { return float64(f.trueCount) / float64(max(f.count, 1)) }

func (f *frequency) computeLogLikelihood() (total float64) {
	for _, count := range []int{f.trueCount, f.count - f.trueCount} {
		if count > 0 {
			total += float64(count) * math.Log(float64(count)/float64(f.count))
		}
	}
	return total
}

// comparison has the frequencies of one property in the groups of rows.
type comparison struct {
	labelled, unlabelled frequency
	byClass              []frequency
}

// compareRows counts the rows that have a property. labels is as dataset.Target.Labels.
func compareRows(labels []int32, hasProperty func(row int) bool) (c comparison) {
	for row, label := range labels {
		if label == dataset.Unlabelled {
			c.unlabelled.add(hasProperty(row))
		} else if label >= 0 {
			for len(c.byClass) <= int(label) {
				c.byClass = append(c.byClass, frequency{})
			}
			isTrue := hasProperty(row)
			c.labelled.add(isTrue)
			c.byClass[label].add(isTrue)
		}
	}
	return c
}

// isRareWhenUnlabelled reports whether the unlabelled rows lack the property to a degree that neither sampling nor other
// class proportions explain. The mark of a rare class is also rarer there, if each class got equally many labels.
func (c comparison) isRareWhenUnlabelled() bool {
	overall, minClassFraction := c.labelled.getFraction(), 1.0
	for _, class := range c.byClass {
		// One pseudo-row keeps a class with few labels from deciding.
		minClassFraction = min(minClassFraction, (float64(class.trueCount)+overall)/float64(class.count+1))
	}
	return c.unlabelled.getFraction() <= max(maxRareRatio*minClassFraction, maxAbsentRatio*overall) && c.isSignificant()
}

// isSignificant applies a G-test to the two frequencies, or accepts a perfect separation of any size.
func (c comparison) isSignificant() bool {
	labelled, unlabelled := c.labelled, c.unlabelled
	if unlabelled.count == 0 || labelled.trueCount == 0 {
		return false
	}
	pooled := frequency{labelled.trueCount + unlabelled.trueCount, labelled.count + unlabelled.count}
	logRatio := labelled.computeLogLikelihood() + unlabelled.computeLogLikelihood() - pooled.computeLogLikelihood()
	return logRatio > -math.Log(maxPValue) || unlabelled.trueCount == 0 && labelled.trueCount == labelled.count
}

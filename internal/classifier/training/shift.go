package training

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/internal/classifier/training/cpd"
	"github.com/probrel/probrel/internal/tensor"
)

// AdaptBias corrects c.Bias for prior shift: it moves the class priors from their frequencies in labels towards their
// frequencies among the unlabelled rows of posterior, by expectation maximisation (Saerens et al., 2002). Users often
// label equally many pages of rare and of frequent classes.
func AdaptBias(c cpd.CPD, posterior tensor.Dense, labels Labels) {
	// Early stopping keeps the priors near the label frequencies when the posterior is uninformative.
	const rounds = 2
	unlabelled := labels.filterUnlabelled(plan.MakeSequence(posterior.Rows), posterior.Rows)
	probs := posterior.Gather(samplePages(unlabelled, maxCells/posterior.Cols+minExamples))
	fractions := labels.computeClassFractions()
	ratios := slices.Repeat([]float64{1}, posterior.Cols)
	for range rounds {
		// The label frequencies act as a prior of five pseudo-pages per class.
		weight := 5 * float64(posterior.Cols)
		for class, count := range computeExpectedCounts(probs, ratios) {
			ratios[class] = (count/fractions[class] + weight) / (float64(probs.Rows) + weight)
		}
	}
	strength := scoreTypicality(c, probs) * scoreUniformity(fractions)
	if areCountsUnequal(fractions, len(labels.Pages)) {
		strength *= scoreSkill(c, fractions)
	}
	for class, ratio := range ratios {
		c.Bias[class] += float32(strength * math.Log(ratio))
	}
}

// scoreTypicality estimates, from 0 to 1, whether the labelled pages are typical of their classes, which the correction
// assumes. Labels from uncertainty sampling have about twice the mean uncertainty of unlabelledProbs. Their class
// frequencies are skewed too, but selection on the features does not bias P(class | page), so a correction would reduce
// accuracy.
func scoreTypicality(c cpd.CPD, unlabelledProbs tensor.Dense) float64 {
	uncertainty := 0.0
	for page := range unlabelledProbs.Rows {
		uncertainty += (1 - slices.Max(unlabelledProbs.Row(page))) / float64(unlabelledProbs.Rows)
	}
	return computeRamp(uncertainty, c.MeanUncertainty)
}

// scoreUniformity returns, from 0 to 1, how uniform fractions is. Non-uniform label frequencies probably reflect the
// crawl, and then estimate its priors better than the model's predictions do.
func scoreUniformity(fractions []float64) float64 {
	return computeRamp(math.Exp(stat.Entropy(fractions)), float64(len(fractions)))
}

// areCountsUnequal reports whether a G-test rejects equal class frequencies at p < 0.01. Such labels may be a random sample.
func areCountsUnequal(fractions []float64, labelCount int) bool {
	classCount := float64(len(fractions))
	statistic := 2 * float64(labelCount) * (math.Log(classCount) - stat.Entropy(fractions))
	return classCount > 1 && distuv.ChiSquared{K: classCount - 1}.Survival(statistic) < 0.01
}

// scoreSkill returns, from 0 to 1, whether c separates the classes well enough to overrule the label frequencies. The mean
// prediction of a weak model hardly depends on the true frequencies, so the correction would amplify its bias.
func scoreSkill(c cpd.CPD, fractions []float64) float64 {
	const minSkill, fullSkill = 0.3, 0.5
	skill := 1 - c.MeanUncertainty/(1-slices.Max(fractions))
	return max(0, min(1, (skill-minSkill)/(fullSkill-minSkill)))
}

// computeRamp rises linearly from 0 to 1 as x/reference rises from 0.7 to 0.9.
func computeRamp(x, reference float64) float64 {
	const lower, upper = 0.7, 0.9
	if x >= upper*reference {
		return 1
	}
	return max(0, (x/reference-lower)/(upper-lower))
}

// computeExpectedCounts sums the rows of probs, after multiplying each by ratios and renormalising it.
func computeExpectedCounts(probs tensor.Dense, ratios []float64) []float64 {
	counts := make([]float64, probs.Cols)
	for page := range probs.Rows {
		total := 0.0
		for class, prob := range probs.Row(page) {
			total += prob * ratios[class]
		}
		for class, prob := range probs.Row(page) {
			counts[class] += prob * ratios[class] / max(total, math.SmallestNonzeroFloat64)
		}
	}
	return counts
}

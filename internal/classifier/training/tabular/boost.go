package tabular

import (
	"context"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/probrel/probrel/internal/parallel"
)

const (
	maxRoundCount = 600
	// The held-out loss is checked after each batch of rounds. Boosting stops after maxIdleBatches without a gain.
	roundsPerBatch = 10
	maxIdleBatches = 2
	// Each tree sees this fraction of the examples, and a third of the attributes but at least minSampledAttributes.
	exampleFraction      = 0.8
	minSampledAttributes = 16
	// No example is in absentFold or a lower one.
	absentFold = -2
)

// treeShape has the settings that follow from the size of the data.
type treeShape struct {
	maxDepth     int
	minLeafSize  int32
	learningRate float32
}

func chooseTreeShape(exampleCount int) treeShape {
	return treeShape{
		maxDepth:     max(3, min(6, bits.Len(uint(exampleCount))-5)),
		minLeafSize:  int32(max(4, min(20, exampleCount/60))),
		learningRate: 0.1,
	}
}

// booster fits the trees that do not see one fold.
type booster struct {
	grower
	trainingExamples []int32
	heldOutFold      int
	allColumns       []*binnedColumn
	random           *rand.Rand
	logits           []float32
	trees            Ensemble
	heldOutLoss      float64
}

// FitTrees boosts one sequence of trees for each validated fold until their held-out loss stops falling. It returns
// trees refitted to all examples, which are empty if no attribute helped, and each example's out-of-fold logits.
func FitTrees(ctx context.Context, examples Examples) (Ensemble, []float32, error) {
	columns := make([]*binnedColumn, len(examples.Attributes))
	binCount := max(16, min(maxBinCount, len(examples.Folds)/8))
	err := parallel.For(ctx, len(columns), func(_, attribute int) error {
		columns[attribute] = new(binColumn(attribute, examples.Attributes[attribute], binCount))
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	boosters, bestLoss := make([]*booster, examples.ValidatedFoldCount), 0.0
	for fold := range boosters {
		boosters[fold] = newBooster(examples, columns, fold)
		bestLoss += boosters[fold].heldOutLoss
	}
	bestRoundCount, requiredGain := 0, examples.computeMinLossGain()
	for roundCount := roundsPerBatch; roundCount <= min(maxRoundCount, bestRoundCount+maxIdleBatches*roundsPerBatch); roundCount += roundsPerBatch {
		err := parallel.For(ctx, len(boosters), func(_, fold int) error {
			for range roundsPerBatch {
				boosters[fold].addTree()
			}
			return nil
		})
		if err != nil {
			return nil, nil, err
		}
		loss := 0.0
		for _, b := range boosters {
			loss += b.heldOutLoss
		}
		if loss < bestLoss-requiredGain {
			bestLoss, bestRoundCount, requiredGain = loss, roundCount, max(0.1, loss/1000)
		}
	}
	outOfFold := make([]float32, len(examples.Targets))
	for example, fold := range examples.Folds {
		if fold >= 0 && fold < len(boosters) {
			boosters[fold].trees[:bestRoundCount].AddLogits(examples.Attributes, example, example+1, 1, outOfFold[example*examples.ClassCount:])
		}
	}
	ensemble, err := fitFinalTrees(ctx, examples, columns, bestRoundCount)
	return ensemble, outOfFold, err
}

// fitFinalTrees returns the mean of a few sequences of roundCount trees that hold out no fold. Small data has more
// validated folds, and gets more sequences, since each varies more with its random samples.
func fitFinalTrees(ctx context.Context, examples Examples, columns []*binnedColumn, roundCount int) (Ensemble, error) {
	sequences := make([]Ensemble, (examples.ValidatedFoldCount+1)/2)
	err := parallel.For(ctx, len(sequences), func(_, i int) error {
		b := newBooster(examples, columns, absentFold-i)
		for len(b.trees) < roundCount && ctx.Err() == nil {
			b.addTree()
		}
		sequences[i] = b.trees
		return context.Cause(ctx)
	})
	ensemble := slices.Concat(sequences...)
	for _, tree := range ensemble {
		for _, node := range tree {
			for class := range node.Logits {
				node.Logits[class] /= float32(len(sequences))
			}
		}
	}
	return ensemble, err
}

// newBooster seeds its random samples with heldOutFold.
func newBooster(examples Examples, columns []*binnedColumn, heldOutFold int) *booster {
	b := &booster{
		grower:      grower{Examples: examples, treeShape: chooseTreeShape(len(examples.Folds)), probs: make([]float32, len(examples.Targets))},
		heldOutFold: heldOutFold,
		allColumns:  slices.Clone(columns),
		random:      rand.New(rand.NewPCG(1, uint64(heldOutFold))),
		logits:      slices.Clone(examples.Offsets),
	}
	for example, fold := range examples.Folds {
		if fold != heldOutFold {
			b.trainingExamples = append(b.trainingExamples, int32(example))
		}
	}
	b.updateProbs()
	return b
}

func (b *booster) updateProbs() {
	b.heldOutLoss = 0
	for example, fold := range b.Folds {
		offset := example * b.ClassCount
		loss := b.computeLogLoss(b.logits[offset:][:b.ClassCount], b.getTargets(example), b.probs[offset:][:b.ClassCount])
		if fold == b.heldOutFold {
			b.heldOutLoss += loss
		}
	}
}

func (b *booster) addTree() {
	b.random.Shuffle(len(b.allColumns), func(i, j int) { b.allColumns[i], b.allColumns[j] = b.allColumns[j], b.allColumns[i] })
	b.columns = b.allColumns[:min(len(b.allColumns), max(minSampledAttributes, len(b.allColumns)/3))]
	sample := slices.DeleteFunc(slices.Clone(b.trainingExamples), func(int32) bool { return b.random.Float64() >= exampleFraction })
	b.splitClass, b.tree = b.drawSplitClass(sample), nil
	b.growNode(sample, 0)
	b.trees = append(b.trees, b.tree)
	Ensemble{b.tree}.AddLogits(b.Attributes, 0, len(b.Folds), 1, b.logits)
	b.updateProbs()
}

// drawSplitClass draws a class in proportion to its squared gradients.
func (b *booster) drawSplitClass(examples []int32) (drawn int) {
	weights, total := make([]float64, b.ClassCount), 0.0
	for _, example := range examples {
		for class := range weights {
			gradient := float64(b.getDerivatives(example, class).gradient)
			weights[class] += gradient * gradient
		}
	}
	for class, weight := range weights {
		total += weight
		if b.random.Float64()*total < weight {
			drawn = class
		}
	}
	return drawn
}

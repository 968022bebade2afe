package learner

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/probrel/probrel/internal/classifier/training/cpd"
	"github.com/probrel/probrel/internal/classifier/training/tabular"
	"github.com/probrel/probrel/internal/progress"
	"github.com/probrel/probrel/internal/target/features"
	"github.com/probrel/probrel/internal/tensor"
)

const (
	foldCount = 5
	// The attribute members learn from a sample of the labels, which shrinks as attributes times classes grow.
	minSampleSize, maxSampleSize = 5000, 50_000
	maxSampleWork                = 100_000_000
	// minValidatedCount is the number of held-out examples past which no more folds are held out.
	minValidatedCount = 4000
	// maxTreeDimension is the longest embedding that trees split on. They fit a long one slowly and poorly.
	maxTreeDimension = 16
)

type trainer struct {
	set    *features.Set
	labels Labels
	model  *Model
	// exampleRows are the labelled rows in random order, and folds has the fold of each. The first sampleSize are the sample.
	exampleRows, folds             []int
	sampleSize, validatedFoldCount int

	// svmPriorWeight is the blend weight expected of an SVM before any example.
	svmPriorWeight float64
	members        []member
	memberBiases   map[string][]float32
	blend          cpd.CPD
	// blendedMemberCount is the length of members when blend was fitted.
	blendedMemberCount int
}

// Train fits a model to labels, which must have at least one label. The same input gives the same model.
func Train(ctx context.Context, set *features.Set, labels Labels) (*Model, error) {
	t := newTrainer(set, labels, labels.computeLogPriors())
	t.svmPriorWeight = 3
	return t.fitModel(ctx)
}

// TrainCorrection fits logits to add to those of another model. baseLogits has that model's out-of-fold logits for each
// labelled row. The result is nil if the features do not improve on them.
func TrainCorrection(ctx context.Context, set *features.Set, labels Labels, baseLogits map[int][]float32) (*Model, error) {
	t := newTrainer(set, labels, make([]float32, len(labels.Classes)))
	var logits []float32
	for _, row := range t.exampleRows[:t.sampleSize] {
		logits = append(logits, baseLogits[row]...)
	}
	t.members = []member{{cpd.Feature{Name: baseMember, Prior: 1, StdDev: 1e-3}, logits}}
	model, err := t.fitModel(ctx)
	if err != nil || len(t.members) == 1 {
		return nil, err
	}
	return model, nil
}

func newTrainer(set *features.Set, labels Labels, logPriors []float32) *trainer {
	t := &trainer{
		set: set, labels: labels, memberBiases: map[string][]float32{},
		model: &Model{LogPriors: logPriors, Multilabel: labels.Multilabel != nil, Terms: map[string]map[string]Term{}},
	}
	t.assignFolds()
	return t
}

func (t *trainer) fitModel(ctx context.Context) (*Model, error) {
	labelFractions := t.addLabelMembers()
	steps := []func(context.Context) error{
		func(ctx context.Context) error { return t.fitTerms(ctx, TextMember) },
		func(ctx context.Context) error { return t.fitTerms(ctx, ValuesMember) },
		t.fitBlend,
		func(ctx context.Context) error { return t.fitAttributes(ctx, labelFractions) },
		t.fitBlend,
	}
	for i, step := range steps {
		progress.Report("learning", int64(i), int64(len(steps)))
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	t.storeBlend()
	return t.model, nil
}

// assignFolds deals each class evenly over the folds. The only label of a class is never held out, as no model could predict it.
func (t *trainer) assignFolds() {
	rows := t.labels.ListLabelledRows()
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	classSizes, nextFolds := make([]int, len(t.labels.Classes)), make([]int, len(t.labels.Classes))
	for _, row := range rows {
		classSizes[t.labels.ByRow[row]]++
	}
	for class := 1; class < len(nextFolds); class++ {
		nextFolds[class] = nextFolds[class-1] + classSizes[class-1]
	}
	t.exampleRows, t.folds = rows, slices.Repeat([]int{-1}, len(rows))
	for example, row := range rows {
		if class := t.labels.ByRow[row]; classSizes[class] > 1 {
			t.folds[example] = nextFolds[class] % foldCount
			nextFolds[class]++
		}
	}
	attributeCount := 1
	for _, block := range t.set.Blocks {
		attributeCount += len(block.Attributes)
	}
	workPerExample := max(attributeCount, 50) * len(t.labels.Classes)
	t.sampleSize = min(len(rows), maxSampleSize, max(minSampleSize, maxSampleWork/workPerExample))
	t.validatedFoldCount = min(foldCount, 1+foldCount*minValidatedCount/t.sampleSize)
}

func (t *trainer) listValidatedExamples() (examples []int) {
	for example, fold := range t.folds[:t.sampleSize] {
		if fold >= 0 && fold < t.validatedFoldCount {
			examples = append(examples, example)
		}
	}
	return examples
}

func (t *trainer) getLabelVector(row int) tensor.Vector {
	if t.model.Multilabel {
		return t.labels.Multilabel[row]
	}
	return tensor.Vector{{Index: t.labels.ByRow[row], Value: 1}}
}

// fitAttributes adds the logistic regression and the trees. Both start from the blend so far, so they stop early if
// the terms and the related labels leave little to learn.
func (t *trainer) fitAttributes(ctx context.Context, labelFractions tabular.Attributes) error {
	classCount := len(t.labels.Classes)
	examples := tabular.Examples{
		Attributes: labelFractions, Offsets: t.computeBlendLogits(), Targets: make([]float32, t.sampleSize*classCount), ClassCount: classCount,
		Folds: t.folds[:t.sampleSize], ValidatedFoldCount: t.validatedFoldCount, Multilabel: t.model.Multilabel,
	}
	for example, row := range t.exampleRows[:t.sampleSize] {
		t.getLabelVector(row).AddTo(examples.Targets[example*classCount:][:classCount], 1)
	}
	t.appendAttributes(&examples, func(block *features.Block) bool { return block.Dimension <= maxTreeDimension })
	trees, treeLogits, err := tabular.FitTrees(ctx, examples)
	if err != nil {
		return err
	}
	t.appendAttributes(&examples, func(block *features.Block) bool { return block.Dimension > maxTreeDimension })
	logistic, logisticLogits, err := tabular.FitLogistic(ctx, examples)
	if err != nil {
		return err
	}
	t.model.Trees, t.model.Logistic = trees, logistic
	priorWeight := 1.0
	if len(trees) > 0 && len(logistic.Weights) > 0 {
		priorWeight = 0.5
	}
	if len(trees) > 0 {
		t.addFittedMember(TreesMember, priorWeight, treeLogits)
	}
	if len(logistic.Weights) > 0 {
		t.addFittedMember(LogisticMember, priorWeight, logisticLogits)
	}
	return nil
}

// appendAttributes appends the sample's values of the attributes of the blocks that isSelected accepts.
func (t *trainer) appendAttributes(examples *tabular.Examples, isSelected func(*features.Block) bool) {
	for _, block := range t.set.Blocks {
		if !isSelected(block) {
			continue
		}
		if block.Dimension > 0 {
			examples.Embeddings = append(examples.Embeddings, [2]int{len(examples.Attributes), len(block.Attributes)})
		}
		for _, attribute := range block.Attributes {
			values := make([]float32, t.sampleSize)
			for example := range values {
				values[example] = attribute.Values[t.exampleRows[example]]
			}
			examples.Attributes, t.model.AttributeNames = append(examples.Attributes, values), append(t.model.AttributeNames, attribute.Name)
		}
	}
}

// addLabelMembers adds a member for each parent that reads labels, and returns the attributes of those parents.
// An example's features are computed with its whole fold hidden, so it cannot see its own label by any chain.
func (t *trainer) addLabelMembers() (attributes tabular.Attributes) {
	if len(t.set.LabelParents) == 0 {
		return nil
	}
	// An example that is never held out must not see its own label either.
	rowsByFold := make([][]int, 1+foldCount)
	for example, fold := range t.folds {
		rowsByFold[1+fold] = append(rowsByFold[1+fold], t.exampleRows[example])
	}
	classCount := len(t.labels.Classes)
	for _, parent := range t.set.LabelParents {
		names := nameFractions(parent, t.labels.Classes)
		logits, fractions := make([]float32, t.sampleSize*classCount), make(tabular.Attributes, len(names))
		for class := range fractions {
			fractions[class] = make([]float32, t.sampleSize)
		}
		for i, hiddenRows := range rowsByFold {
			if hiddenRows == nil {
				continue
			}
			counts := t.set.CountRelatedLabels(parent, t.labels.Hide(hiddenRows).ByRow, classCount)
			for example, fold := range t.folds[:t.sampleSize] {
				if 1+fold == i {
					rowCounts := counts(int32(t.exampleRows[example]))
					addLabelLogits(rowCounts, t.model.LogPriors, 1, logits[example*classCount:])
					for class := range fractions {
						fractions[class][example] = computeFraction(rowCounts, class)
					}
				}
			}
		}
		t.addMember(parent.String(), 0.5/float64(len(t.set.LabelParents)), logits)
		attributes, t.model.AttributeNames = append(attributes, fractions...), append(t.model.AttributeNames, names...)
	}
	return attributes
}

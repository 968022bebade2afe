package learner

import (
	"context"
	"math"
	"slices"

	"github.com/probrel/probrel/internal/classifier/training/svm"
	"github.com/probrel/probrel/internal/target/features"
	"github.com/probrel/probrel/internal/tensor"
)

const (
	// stepDiscount shortens the vector of a parent for each step of its chain.
	stepDiscount = 0.7
	// maxSVMExampleCount bounds the time and memory of an SVM.
	maxSVMExampleCount = 200_000
)

// termField is the sparse features of one parent, with the model's entry for each term of its vocabulary.
type termField struct {
	*features.Block
	terms []Term
}

func (f termField) getMember() string {
	if f.IsText {
		return TextMember
	}
	return ValuesMember
}

// appendTFIDF appends the row's normalised sublinear tf-idf to vector, with offset added to each index.
func (f termField) appendTFIDF(vector tensor.Vector, row int, offset int32) tensor.Vector {
	start := len(vector)
	for _, count := range f.Terms(int32(row)) {
		if idf := f.terms[count.Index].IDF; idf > 0 {
			vector = append(vector, tensor.Entry{Index: offset + count.Index, Value: idf * float32(1+math.Log(float64(count.Value)))})
		}
	}
	appended := vector[start:]
	appended.Scale(float32(math.Pow(stepDiscount, float64(len(f.Chain))) / math.Sqrt(float64(appended.SquaredNorm()))))
	return vector
}

// newTermField gives an idf to the terms of at least two rows. It reports false if there are none.
func newTermField(block *features.Block, rowCount int) (field termField, hasTerms bool) {
	rowCounts := make([]int32, len(block.Vocabulary))
	for row := range int32(rowCount) {
		for _, count := range block.Terms(row) {
			rowCounts[count.Index]++
		}
	}
	field = termField{block, make([]Term, len(rowCounts))}
	for term, count := range rowCounts {
		if count > 1 {
			field.terms[term].IDF, hasTerms = float32(1+math.Log(float64(1+rowCount)/float64(1+count))), true
		}
	}
	return field, hasTerms
}

// fitTerms fits the SVM of member, TextMember or ValuesMember, and adds it to the model and the blend.
func (t *trainer) fitTerms(ctx context.Context, member string) error {
	var fields []termField
	for _, block := range t.set.Blocks {
		if block.Terms != nil && (termField{Block: block}).getMember() == member {
			if field, hasTerms := newTermField(block, len(t.labels.ByRow)); hasTerms {
				fields = append(fields, field)
			}
		}
	}
	if fields == nil {
		return nil
	}
	examples, labels := t.buildSparseExamples(fields)
	outOfFold, err := t.scoreOutOfFold(ctx, examples, labels)
	if err != nil {
		return err
	}
	fitted, err := svm.Train(ctx, examples, labels, svm.Options{Cost: 1, Multilabel: t.model.Multilabel})
	if err != nil {
		return err
	}
	// Centred scores say nothing about the classes' frequencies, which are another member's.
	for class, mean := range t.subtractClassMeans(outOfFold) {
		fitted.Bias[class] -= mean
	}
	t.addMember(member, t.svmPriorWeight, outOfFold)
	t.memberBiases[member] = fitted.Bias
	weightsByTerm := fitted.Weights.Transposed().Rows
	for _, field := range fields {
		terms := map[string]Term{}
		for index, term := range field.terms {
			if term.IDF > 0 {
				terms[field.Vocabulary[index]] = Term{term.IDF, weightsByTerm[index]}
			}
		}
		t.model.Terms[field.String()], weightsByTerm = terms, weightsByTerm[len(field.terms):]
	}
	return nil
}

func (t *trainer) buildSparseExamples(fields []termField) (examples, labels tensor.Sparse) {
	labels.Cols = len(t.labels.Classes)
	var scratch tensor.Vector
	for _, row := range t.exampleRows[:min(len(t.exampleRows), maxSVMExampleCount)] {
		scratch, examples.Cols = scratch[:0], 0
		for _, field := range fields {
			scratch = field.appendTFIDF(scratch, row, int32(examples.Cols))
			examples.Cols += len(field.terms)
		}
		examples.Rows, labels.Rows = append(examples.Rows, slices.Clone(scratch)), append(labels.Rows, t.getLabelVector(row))
	}
	return examples, labels
}

// scoreOutOfFold returns the scores of the sampled examples, each from an SVM that did not see its fold.
func (t *trainer) scoreOutOfFold(ctx context.Context, examples, labels tensor.Sparse) ([]float32, error) {
	classCount := labels.Cols
	scores := make([]float32, t.sampleSize*classCount)
	for heldOutFold := range foldCount {
		var training []int
		for example, fold := range t.folds[:len(examples.Rows)] {
			if fold != heldOutFold {
				training = append(training, example)
			}
		}
		fitted, err := svm.Train(ctx, examples.Gather(training), labels.Gather(training), svm.Options{Cost: 1, Multilabel: t.model.Multilabel})
		if err != nil {
			return nil, err
		}
		weightsByTerm := fitted.Weights.Transposed().Rows
		for example, fold := range t.folds[:t.sampleSize] {
			if fold == heldOutFold {
				exampleScores := scores[example*classCount:][:classCount]
				copy(exampleScores, fitted.Bias)
				for _, entry := range examples.Rows[example] {
					weightsByTerm[entry.Index].AddTo(exampleScores, entry.Value)
				}
			}
		}
	}
	return scores, nil
}

// subtractClassMeans centres each class's scores on the validated examples, and returns the means.
func (t *trainer) subtractClassMeans(scores []float32) []float32 {
	means, examples := make([]float32, len(t.labels.Classes)), t.listValidatedExamples()
	for _, example := range examples {
		for class := range means {
			means[class] += scores[example*len(means)+class] / float32(len(examples))
		}
	}
	for i := range scores {
		scores[i] -= means[i%len(means)]
	}
	return means
}

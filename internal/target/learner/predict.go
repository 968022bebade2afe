package learner

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/probrel/probrel/internal/classifier/training/tabular"
	"github.com/probrel/probrel/internal/memory"
	"github.com/probrel/probrel/internal/parallel"
	"github.com/probrel/probrel/internal/target/features"
	"github.com/probrel/probrel/internal/tensor"
)

// rowsPerBatch keeps a batch's attributes in the processor's cache.
const rowsPerBatch = 128

// Predictor is a model bound to the features of a table.
type Predictor struct {
	*Model
	// attributeSources has an entry for each of AttributeNames.
	attributeSources []attributeSource
	fields           []termField
	relatedLabels    map[string]features.SparseRows
	labelParents     []string
}

// attributeSource supplies an attribute. Both fields are zero if the tables no longer give it.
type attributeSource struct {
	parent   string
	getValue func(row int) float32
}

// Bind returns a predictor over set, in which related rows show labels. Their classes must be the model's.
func (m *Model) Bind(set *features.Set, labels Labels) *Predictor {
	p := &Predictor{Model: m, relatedLabels: map[string]features.SparseRows{}}
	sources := map[string]attributeSource{}
	for _, block := range set.Blocks {
		for _, attribute := range block.Attributes {
			sources[attribute.Name] = attributeSource{block.String(), func(row int) float32 { return attribute.Values[row] }}
		}
		if terms := m.Terms[block.String()]; terms != nil && block.Terms != nil {
			field := termField{block, make([]Term, len(block.Vocabulary))}
			for index, text := range block.Vocabulary {
				field.terms[index] = terms[text]
			}
			p.fields = append(p.fields, field)
		}
	}
	for _, parent := range set.LabelParents {
		counts := set.CountRelatedLabels(parent, labels.ByRow, len(labels.Classes))
		p.labelParents, p.relatedLabels[parent.String()] = append(p.labelParents, parent.String()), counts
		for class, name := range nameFractions(parent, labels.Classes) {
			sources[name] = attributeSource{parent.String(), func(row int) float32 { return computeFraction(counts(int32(row)), class) }}
		}
	}
	for _, name := range m.AttributeNames {
		p.attributeSources = append(p.attributeSources, sources[name])
	}
	return p
}

// Predict returns the probabilities of rows, with a row for each and a column for each class.
func (p *Predictor) Predict(ctx context.Context, rows []int) (tensor.Dense, error) {
	const bytesPerCell = 8
	classCount := len(p.Bias)
	if err := memory.Reserve(bytesPerCell * len(rows) * classCount); err != nil {
		return tensor.Dense{}, err
	}
	probs := tensor.NewDense(len(rows), classCount)
	return probs, p.ForEachLogits(ctx, rows, func(i int, logits []float32) { applySoftmax(logits, probs.Row(i)) })
}

// ForEachLogits calls visit, from several goroutines, with the index of each of rows and its logits.
func (p *Predictor) ForEachLogits(ctx context.Context, rows []int, visit func(i int, logits []float32)) error {
	return parallel.For(ctx, (len(rows)+rowsPerBatch-1)/rowsPerBatch, func(_, batch int) error {
		start := batch * rowsPerBatch
		batchRows := rows[start:min(len(rows), start+rowsPerBatch)]
		logits := p.computeLogits(batchRows, p.gatherAttributes(batchRows))
		for i := range batchRows {
			visit(start+i, logits[i*len(p.Bias):][:len(p.Bias)])
		}
		return nil
	})
}

func applySoftmax(logits []float32, probs []float64) {
	maxLogit := slices.Max(logits)
	for class, logit := range logits {
		probs[class] = math.Exp(float64(logit) - float64(maxLogit))
	}
	floats.Scale(1/floats.Sum(probs), probs)
}

func (p *Predictor) gatherAttributes(rows []int) tabular.Attributes {
	attributes := make(tabular.Attributes, len(p.attributeSources))
	cells := slices.Repeat([]float32{float32(math.NaN())}, len(attributes)*len(rows))
	for attribute, source := range p.attributeSources {
		attributes[attribute] = cells[attribute*len(rows):][:len(rows)]
		for i := 0; i < len(rows) && source.getValue != nil; i++ {
			attributes[attribute][i] = source.getValue(rows[i])
		}
	}
	return attributes
}

// computeLogits returns the logits of rows, row after row, given their attributes.
func (p *Predictor) computeLogits(rows []int, attributes tabular.Attributes) []float32 {
	logits := slices.Repeat(p.Bias, len(rows))
	p.Logistic.AddLogits(attributes, 0, len(rows), p.Blend[LogisticMember], logits)
	p.Trees.AddLogits(attributes, 0, len(rows), p.Blend[TreesMember], logits)
	var tfidf tensor.Vector
	for i, row := range rows {
		rowLogits := logits[i*len(p.Bias):][:len(p.Bias)]
		for _, field := range p.fields {
			tfidf = field.appendTFIDF(tfidf[:0], row, 0)
			weight := p.Blend[field.getMember()]
			for _, entry := range tfidf {
				field.terms[entry.Index].Weights.AddTo(rowLogits, weight*entry.Value)
			}
		}
		for _, parent := range p.labelParents {
			addLabelLogits(p.relatedLabels[parent](int32(row)), p.LogPriors, p.Blend[parent], rowLogits)
		}
	}
	return logits
}

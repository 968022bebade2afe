package learner

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/probrel/probrel/internal/classifier/training/tabular"
	"github.com/probrel/probrel/internal/target/features"
	"github.com/probrel/probrel/internal/tensor"
)

// Contribution is a part of the log odds.
type Contribution struct {
	Parent string
	// Name is an attribute, whose value is Value, or a term if IsTerm is set. For related labels it is Parent, and Value is their count.
	Name    string
	IsTerm  bool
	Value   float64
	LogOdds float64
}

// Explanation divides the log odds of Class against RunnerUp into Contributions and Base, which add up to it.
type Explanation struct {
	Class, RunnerUp int
	Prob            float64
	Contributions   []Contribution
	Base            float64
}

// Explain explains class for row or, if class is negative, the likeliest class. For a multilabel model it leaves Prob at 0.
func (p *Predictor) Explain(row, class int) Explanation {
	probs := make([]float64, len(p.Bias))
	applySoftmax(p.computeLogits([]int{row}, p.gatherAttributes([]int{row})), probs)
	if class < 0 {
		class = floats.MaxIdx(probs)
	}
	if p.Multilabel {
		return p.ExplainLogOdds(row, class, -1)
	}
	explanation := p.ExplainLogOdds(row, class, tensor.FindRunnerUp(probs, class))
	explanation.Prob = probs[class]
	return explanation
}

// ExplainLogOdds divides the log odds of class against runnerUp, or against not having class if runnerUp is negative.
// It leaves Prob at 0.
func (p *Predictor) ExplainLogOdds(row, class, runnerUp int) Explanation {
	attributes := p.gatherAttributes([]int{row})
	logits := p.computeLogits([]int{row}, attributes)
	computeLogOdds := func(getLogit func(class int) float32) float64 {
		return tabular.ComputeLogOdds(class, runnerUp, getLogit)
	}
	explanation := Explanation{Class: class, RunnerUp: runnerUp, Base: computeLogOdds(func(class int) float32 { return logits[class] })}
	add := func(contribution Contribution) {
		if contribution.LogOdds != 0 {
			explanation.Contributions = append(explanation.Contributions, contribution)
			explanation.Base -= contribution.LogOdds
		}
	}
	logOdds := make([]float64, len(attributes))
	p.Trees.AddContributions(attributes, 0, class, runnerUp, float64(p.Blend[TreesMember]), logOdds)
	for attribute, values := range attributes {
		if len(p.Logistic.Weights) > 0 {
			slope := computeLogOdds(func(class int) float32 { return p.Logistic.ClassWeights(class)[attribute] })
			logOdds[attribute] += slope * float64(p.Blend[LogisticMember]*p.Logistic.Standardize(attribute, values[0]))
		}
		add(Contribution{Parent: p.attributeSources[attribute].parent, Name: p.AttributeNames[attribute], Value: float64(values[0]), LogOdds: logOdds[attribute]})
	}
	for _, field := range p.fields {
		for _, entry := range field.appendTFIDF(nil, row, 0) {
			slope := float64(p.Blend[field.getMember()]) * computeLogOdds(field.terms[entry.Index].Weights.At)
			add(Contribution{Parent: field.String(), Name: field.Vocabulary[entry.Index], IsTerm: true, LogOdds: slope * float64(entry.Value)})
		}
	}
	for _, parent := range p.labelParents {
		counts, labelLogits := p.relatedLabels[parent](int32(row)), make([]float32, len(logits))
		addLabelLogits(counts, p.LogPriors, p.Blend[parent], labelLogits)
		add(Contribution{Parent: parent, Name: parent, Value: float64(counts.Sum()), LogOdds: computeLogOdds(func(class int) float32 { return labelLogits[class] })})
	}
	return explanation
}

// MeasureImportances returns each parent's fraction of the absolute contributions to the explanations of an even
// sample of the rows, whose own labels are hidden.
func (m *Model) MeasureImportances(set *features.Set, labels Labels) map[string]float64 {
	const sampleSize = 200
	stride := max(1, len(labels.ByRow)/sampleSize)
	if len(set.LabelParents) > 0 {
		stride = max(stride, foldCount)
	}
	var rows []int
	for row := 0; row < len(labels.ByRow); row += stride {
		rows = append(rows, row)
	}
	p := m.Bind(set, labels.Hide(rows))
	importances, total := map[string]float64{}, 0.0
	for _, row := range rows {
		var parents []string
		logOddsByParent := map[string]float64{}
		for _, contribution := range p.Explain(row, -1).Contributions {
			if _, exists := logOddsByParent[contribution.Parent]; !exists {
				parents = append(parents, contribution.Parent)
			}
			logOddsByParent[contribution.Parent] += contribution.LogOdds
		}
		for _, parent := range parents {
			importances[parent] += math.Abs(logOddsByParent[parent])
			total += math.Abs(logOddsByParent[parent])
		}
	}
	for parent := range importances {
		importances[parent] /= max(total, math.SmallestNonzeroFloat64)
	}
	return importances
}

package learner

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/blas32"

	"github.com/probrel/probrel/internal/classifier/training/cpd"
)

const (
	// maxBlendCells bounds the examples times classes to which the blend is fitted.
	maxBlendCells = 200_000
	// memberStdDev is the cpd.Feature.StdDev of a member.
	memberStdDev = 0.7
)

// member is a model in the blend, with its out-of-fold logits for the sample.
type member struct {
	cpd.Feature
	logits []float32
}

func (t *trainer) addMember(name string, priorWeight float64, logits []float32) {
	// A member that is constant, such as the labels along a chain that reaches none, has nothing to weigh. If each class has
	// only one label, no example is held out, and every member keeps priorWeight.
	if !slices.ContainsFunc(logits, func(logit float32) bool { return logit != 0 }) && len(t.listValidatedExamples()) > 0 {
		return
	}
	t.members = append(t.members, member{cpd.Feature{Name: name, Prior: priorWeight, StdDev: memberStdDev}, logits})
}

// addFittedMember adds a member whose logits were fitted by likelihood. Its prior lets a few examples change its weight
// only a little, since scaling it up would undo its penalty.
func (t *trainer) addFittedMember(name string, priorWeight float64, logits []float32) {
	const weightStdDev = 0.5
	rms := float64(blas32.Nrm2(blas32.Vector{N: len(logits), Inc: 1, Data: logits})) / math.Sqrt(float64(len(logits)))
	t.members = append(t.members, member{cpd.Feature{Name: name, Prior: priorWeight, StdDev: max(1e-3, min(memberStdDev, weightStdDev*rms))}, logits})
}

// fitBlend weighs the members by a softmax regression on their out-of-fold logits, which also calibrates the result.
// A negative weight only fits noise, so its member is dropped.
func (t *trainer) fitBlend(ctx context.Context) error {
	if t.blend.Weights != nil && len(t.members) == t.blendedMemberCount {
		return nil
	}
	for {
		fitted, err := cpd.Fit(ctx, t.buildBlendSample())
		if err != nil {
			return err
		}
		memberCount := len(t.members)
		t.members = slices.DeleteFunc(t.members, func(m member) bool { return fitted.Weights[m.Name].Shared <= 0 })
		if len(t.members) == memberCount {
			t.blend, t.blendedMemberCount = fitted, memberCount
			return nil
		}
	}
}

func (t *trainer) buildBlendSample() cpd.Sample {
	classCount := len(t.labels.Classes)
	sample := cpd.Sample{Features: []cpd.Feature{{Name: PriorMember, Prior: 1, StdDev: 0.3}}, Classes: classCount, Multilabel: t.model.Multilabel}
	for _, m := range t.members {
		sample.Features = append(sample.Features, m.Feature)
	}
	examples := t.listValidatedExamples()
	for _, example := range examples[:min(len(examples), max(1000, maxBlendCells/classCount))] {
		values := [][]float32{t.model.LogPriors}
		for _, m := range t.members {
			values = append(values, m.logits[example*classCount:][:classCount])
		}
		sample.Examples = append(sample.Examples, cpd.Example{Values: values, Label: t.getLabelVector(t.exampleRows[example])})
	}
	return sample
}

// computeBlendLogits returns the blend's logits for the sample.
func (t *trainer) computeBlendLogits() []float32 {
	logits := slices.Repeat(t.blend.Bias, t.sampleSize)
	for i := range logits {
		logits[i] += t.blend.Weights[PriorMember].Shared * t.model.LogPriors[i%len(t.blend.Bias)]
	}
	for _, m := range t.members {
		weight := t.blend.Weights[m.Name].Shared
		for i, logit := range m.logits {
			logits[i] += weight * logit
		}
	}
	return logits
}

// storeBlend moves the constant part of each member into the bias, and discards the models of the dropped members.
func (t *trainer) storeBlend() {
	model, fitted := t.model, t.blend
	model.Bias, model.Blend, t.memberBiases[PriorMember] = fitted.Bias, map[string]float32{}, model.LogPriors
	for _, name := range []string{PriorMember, TextMember, ValuesMember} {
		for class, bias := range t.memberBiases[name] {
			model.Bias[class] += fitted.Weights[name].Shared * bias
		}
	}
	for _, m := range t.members {
		model.Blend[m.Name] = fitted.Weights[m.Name].Shared
	}
	if model.Blend[TreesMember] == 0 {
		model.Trees = nil
	}
	if model.Blend[LogisticMember] == 0 {
		model.Logistic.Weights = nil
	}
	for _, block := range t.set.Blocks {
		if model.Blend[termField{Block: block}.getMember()] == 0 {
			delete(model.Terms, block.String())
		}
	}
}

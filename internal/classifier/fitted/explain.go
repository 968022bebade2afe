package fitted

import (
	"errors"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/probrel/probrel/internal/classifier/columns"
	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/executor"
	"github.com/probrel/probrel/internal/tensor"
)

// Explanation decomposes the log odds of a page's class into contributions that add up to it.
type Explanation struct {
	// RunnerUp is the class that the odds are against, or -1 if they are against not having Class.
	Class, RunnerUp int
	Prob            float64
	// The name of a contribution is its field in Terms, "in" or "out" in Links, and its feature in Others.
	Terms, Links, Others []Contribution
	// Base is the remainder of the log odds.
	Base float64
}

// Contribution is one addend of the log odds. Index identifies its term or its page.
type Contribution struct {
	Name  string
	Index int32
	Value float64
}

// Explain applies the stored weights to the pages of job, and explains class for page. A negative class selects the most probable one.
func (m *Model) Explain(job *model.Job, page, class int) (e Explanation, err error) {
	if !m.defines(logOdds) {
		return e, errors.New("the model has no rules for log_odds, so it cannot explain a page; see the end of `probrel compile svm --dialect pdl`")
	}
	applied, err := m.applyStored(job)
	if err != nil {
		return e, err
	}
	c, scope, correction := applied.crawl.domains, applied.scope, applied.correction
	signs, isExplained := e.selectClasses(applied.beliefs.Row(page), class, job.Multilabel), make([]float64, c.pages.Size)
	isExplained[page] = 1
	err = e.readContributions(c, scope.Bind(c.bindMatrix(explained, tensor.FromVector(isExplained...)), c.bindMatrix(contrast, tensor.FromVector(signs...))))
	e.addColumns(correction, page)
	return e, err
}

// addColumns adds the contribution of each parent of correction to e.Others.
func (e *Explanation) addColumns(correction *columns.Correction, page int) {
	explained := correction.Explain(page, e.Class, e.RunnerUp)
	e.Base += explained.Base
	first := len(e.Others)
	for _, contribution := range explained.Contributions {
		i := slices.IndexFunc(e.Others[first:], func(other Contribution) bool { return other.Name == contribution.Parent })
		if i < 0 {
			i, e.Others = len(e.Others)-first, append(e.Others, Contribution{Name: contribution.Parent})
		}
		e.Others[first+i].Value += contribution.LogOdds
	}
}

// selectClasses sets e.Class, e.RunnerUp and e.Prob from probs. It returns a vector with 1 for the class and -1 for the runner-up.
func (e *Explanation) selectClasses(probs []float64, class int, multilabel bool) []float64 {
	e.Class, e.RunnerUp = class, -1
	if class < 0 {
		e.Class = floats.MaxIdx(probs)
	}
	signs := make([]float64, len(probs))
	e.Prob, signs[e.Class] = probs[e.Class], 1
	if !multilabel {
		e.RunnerUp = tensor.FindRunnerUp(probs, e.Class)
		signs[e.RunnerUp] = -1
	}
	return signs
}

func (e *Explanation) readContributions(d domains, scope *executor.Scope) error {
	var total []Contribution
	for _, part := range []struct {
		predicate string
		output    *[]Contribution
		sign      float64
	}{{logOdds, &total, 1}, {termAmount, &e.Terms, -1}, {linkAmount, &e.Links, -1}, {otherAmount, &e.Others, -1}} {
		blocks, err := d.evaluate(scope, part.predicate)
		if err != nil {
			return err
		}
		for _, block := range blocks {
			name := ""
			if len(block.Labels) > 0 {
				name = block.Labels[0].String()
			}
			for index, amount := range block.Matrix.Dense().Cells {
				if amount != 0 {
					*part.output, e.Base = append(*part.output, Contribution{name, int32(index), amount}), e.Base+part.sign*amount
				}
			}
		}
	}
	return nil
}

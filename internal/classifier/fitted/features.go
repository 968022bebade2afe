package fitted

import (
	"maps"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/classifier/training"
	"github.com/probrel/probrel/internal/classifier/training/cpd"
	"github.com/probrel/probrel/internal/executor"
	"github.com/probrel/probrel/internal/tensor"
)

// Scores implements training.Rules.
func (c *crawl) Scores(learned training.Model, pages []int) (scores training.Scores, err error) {
	bindings := c.bindWeights(learned)
	if pages != nil && isPerPage(c.scope, score, tfidf) && (!c.defines(textSupport) || isPerPage(c.scope, textSupport, tfidf)) {
		bindings = append(bindings, c.bindFields(tfidf, selectPages(c.text, pages)))
	}
	scope := c.scope.Bind(bindings...)
	scores.Values, err = c.evaluateMatrix(scope, score)
	if err != nil {
		return scores, err
	}
	scores.Support = make([]float64, c.pages.Size)
	blocks, err := c.evaluate(scope, textSupport)
	if len(blocks) > 0 {
		copy(scores.Support, blocks[0].Matrix.Dense().Cells)
	}
	return scores, err
}

// TextFeatures implements training.Rules.
func (c *crawl) TextFeatures(pages []int, scores training.Scores) ([]training.Feature, error) {
	return c.computeFeatures(textFeature, pages, scores)
}

// Features implements training.Rules.
func (c *crawl) Features(pages []int, scores training.Scores, learned training.Model, labels training.Labels) ([]training.Feature, error) {
	// The term weights were fitted to labels that scores hides, so they stay unbound.
	bindings := slices.DeleteFunc(c.bindModel(learned, labels), func(b executor.Binding) bool { return b.Name == TermWeight })
	return c.computeFeatures(feature, pages, scores, bindings...)
}

// computeFeatures evaluates predicate, which has the columns of feature, and returns its rows for the given pages.
func (c *crawl) computeFeatures(predicate string, pages []int, scores training.Scores, bindings ...executor.Binding) ([]training.Feature, error) {
	scope := c.scope.Bind(append(bindings,
		c.bindMatrix(score, tensor.FromDense(scores.Values).MarkAllPresent()), c.bindMatrix(textSupport, tensor.FromVector(scores.Support...)))...)
	sums := map[string]tensor.Dense{}
	err := scope.ForEachPart(predicate, c.getColumnDomains(predicate), func(part executor.Block) error {
		name, values := part.Labels[0].String(), part.Matrix.Dense().Gather(pages)
		if sum, found := sums[name]; found {
			floats.Add(values.Cells, sum.Cells)
		}
		sums[name] = values
		return nil
	})
	var features []training.Feature
	for _, name := range slices.Sorted(maps.Keys(sums)) {
		features = append(features, training.Feature{Feature: c.priors.getFeature(name), Values: sums[name]})
	}
	return features, err
}

// computeEvidence returns a binding of evidence to its value in scope.
// If evidence is linear in the features, only one of those is in memory at a time.
func (c *crawl) computeEvidence(scope *executor.Scope) (executor.Binding, error) {
	if !scope.IsLinear(evidence, feature) {
		blocks, err := c.evaluate(scope, evidence)
		return c.bindBlocks(evidence, blocks...), err
	}
	total := tensor.Accumulator{By: tensor.Sum, Rows: c.pages.Size, Cols: c.classes.Size}
	err := scope.ForEachPart(feature, c.getColumnDomains(feature), func(part executor.Block) error {
		blocks, err := c.evaluate(scope.Bind(c.bindBlocks(feature, part)), evidence)
		if len(blocks) == 0 {
			return err
		}
		return total.Add(c.task.DB.Conn.Context(), blocks[0].Matrix)
	})
	if total.Result() == nil {
		return c.bindBlocks(evidence), err
	}
	return c.bindMatrix(evidence, total.Result()), err
}

// priors are the program's facts prior(Feature, Mean, StdDev, Pairs) and min_scale(Feature, Scale), by feature.
type priors map[string]cpd.Feature

func (m *Model) readPriors() (priors, error) {
	byName := priors{}
	for _, fact := range m.program.Source.Facts {
		if fact.Predicate != "prior" {
			continue
		}
		if len(fact.Args) != 4 || !fact.Args[1].IsNumber() || !fact.Args[2].IsNumber() || fact.Args[2].Real() <= 0 {
			return nil, syntax.Errorf(fact.Pos, "write prior(Feature, Mean, StdDev, Pairs), with a StdDev above 0, as in prior(text, 5, 0.5, 1)")
		}
		name, pairs := fact.Args[0].String(), fact.Args[3]
		byName[name] = cpd.Feature{
			Name: name, Prior: fact.Args[1].Real(), StdDev: fact.Args[2].Real(), Pairs: pairs.Real() != 0, PerClass: pairs.String() == "per_class",
		}
	}
	for _, fact := range m.program.Source.Facts {
		if fact.Predicate == "min_scale" && len(fact.Args) == 2 {
			feature := byName.getFeature(fact.Args[0].String())
			feature.MinScale = fact.Args[1].Real()
			byName[feature.Name] = feature
		}
	}
	return byName, nil
}

const defaultStdDev = 0.5

func (p priors) getFeature(name string) cpd.Feature {
	if feature, found := p[name]; found {
		return feature
	}
	return cpd.Feature{Name: name, StdDev: defaultStdDev}
}

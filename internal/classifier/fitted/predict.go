package fitted

import (
	"slices"

	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/executor"
	"github.com/probrel/probrel/internal/index"
	"github.com/probrel/probrel/internal/index/terms"
	"github.com/probrel/probrel/internal/tensor"
)

// externalPageID is the document id of a page that is not in the database.
const externalPageID = -1 << 40

// Predictor returns a function that classifies a page by its text alone, since a page outside the database has no links.
// It depends on the stored weights, and not on the index.
func (m *Model) Predictor() (model.Predictor, error) {
	vocabulary, _ := terms.NewVocabulary(nil)
	stored, err := loadWeights(m.task, nil, func(term []byte) (uint32, bool) { return vocabulary.Add(string(term)), true })
	if err != nil {
		return nil, err
	}
	var placeholders *terms.Placeholders
	if m.defines(textSupport) {
		placeholders = terms.NewPlaceholders(vocabulary)
	}
	stored.setTermCount(vocabulary.Len())
	d := newDomains([]int64{externalPageID}, m.task.Classes, vocabulary.Len(), func() (*terms.Vocabulary, error) { return vocabulary, nil })
	scope := m.program.Session().NewScope(m.rules).Bind(slices.Concat(d.bindWeights(stored.Model), d.bindPagesAndClasses([]float32{1}),
		[]executor.Binding{{Name: linked}, {Name: strength}, {Name: known}, d.bindIDF(stored.idf)})...)
	output, countTerms := posterior, index.NewTermCounter(vocabulary, m.task.Stem, placeholders)
	if m.defines(textBelief) {
		output = textBelief
	}
	prepared := scope.Prepare(output, d.getColumnDomains(output), termCount, d.getColumnDomains(termCount))
	predict := func(source index.Source) ([]float64, error) {
		counts := toMatrices(countTerms(source), vocabulary.Len())
		stored.profiles.AdjustNewPage(counts, source.URL, vocabulary.Terms())
		blocks, err := prepared.Evaluate(toFieldBlocks(toStores(counts)))
		beliefs := tensor.NewDense(1, d.classes.Size)
		if err == nil && len(blocks) > 0 {
			copy(beliefs.Cells, blocks[0].Matrix.Dense().Cells)
		}
		return m.normalizeBeliefs(beliefs), err
	}
	// The first call reads every table that the rules need.
	_, err = predict(index.Source{})
	return predict, err
}

// toMatrices returns a matrix with one row and termCount columns for each field of counts.
func toMatrices(counts index.Counts, termCount int) []tensor.Sparse {
	fields := make([]tensor.Sparse, index.Fields)
	for field, fieldCounts := range counts {
		if len(fieldCounts) == 0 {
			continue
		}
		row := make(tensor.Vector, len(fieldCounts))
		for i, count := range fieldCounts {
			row[i] = tensor.Entry{Index: int32(count.Term), Value: float32(count.N)}
		}
		fields[field] = tensor.Sparse{Rows: []tensor.Vector{row}, Cols: termCount}
	}
	return fields
}

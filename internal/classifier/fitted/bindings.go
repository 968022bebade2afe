package fitted

import (
	"maps"
	"slices"

	"github.com/probrel/probrel/internal/classifier/training"
	"github.com/probrel/probrel/internal/executor"
	"github.com/probrel/probrel/internal/index"
	"github.com/probrel/probrel/internal/index/terms"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/tensor"
)

// domains numbers the pages, classes and terms, and converts between matrices and the program's predicates.
type domains struct {
	pages, classes, terms *executor.Domain
}

// newDomains numbers the document ids docs, the sorted classes, and termCount terms. It calls loadVocabulary only if a rule needs a term's text.
func newDomains(docs []int64, classes []string, termCount int, loadVocabulary func() (*terms.Vocabulary, error)) domains {
	findPage := index.NewIndexLookup(docs)
	return domains{
		pages: &executor.Domain{
			Rank: int(pageColumn), Size: len(docs),
			Find: func(doc value.Value) (int, error) {
				page, found := findPage(doc.Int())
				return toIndex(int(page), found && doc.Key().Kind() == value.IntKind), nil
			},
			Value: func(page int) (value.Value, error) { return value.Int(docs[page]), nil },
		},
		classes: &executor.Domain{
			Rank: int(classColumn), Size: len(classes),
			Find:  func(name value.Value) (int, error) { return toIndex(slices.BinarySearch(classes, name.String())), nil },
			Value: func(class int) (value.Value, error) { return value.Text(classes[class]), nil },
		},
		terms: &executor.Domain{
			Rank: int(termColumn), Size: termCount,
			Find: func(text value.Value) (int, error) {
				vocabulary, err := loadVocabulary()
				if err != nil {
					return -1, err
				}
				term, found := vocabulary.Lookup([]byte(text.String()))
				return toIndex(int(term), found), nil
			},
			Value: func(term int) (value.Value, error) {
				vocabulary, err := loadVocabulary()
				if err != nil {
					return value.Value{}, err
				}
				return value.Text(vocabulary.Terms()[term]), nil
			},
		},
	}
}

func toIndex(index int, found bool) int {
	if !found {
		return -1
	}
	return index
}

// getColumnDomains returns the domain of each column of predicate, which is nil for a label.
func (d domains) getColumnDomains(predicate string) []*executor.Domain {
	byType := [...]*executor.Domain{pageColumn: d.pages, classColumn: d.classes, termColumn: d.terms}
	signature, isReserved := signatures[predicate]
	if !isReserved {
		signature = findStatistic(predicate).columns
	}
	columns := make([]*executor.Domain, len(signature))
	for i, columnType := range signature {
		columns[i] = byType[columnType]
	}
	return columns
}

func (d domains) evaluate(scope *executor.Scope, predicate string) ([]executor.Block, error) {
	return scope.Evaluate(predicate, d.getColumnDomains(predicate)...)
}

// evaluateMatrix returns a predicate of a page and a class, with a row for each page.
func (d domains) evaluateMatrix(scope *executor.Scope, predicate string) (tensor.Dense, error) {
	blocks, err := d.evaluate(scope, predicate)
	if len(blocks) == 0 {
		return tensor.NewDense(d.pages.Size, d.classes.Size), err
	}
	return blocks[0].Matrix.Dense(), err
}

func (d domains) bindBlocks(predicate string, blocks ...executor.Block) executor.Binding {
	return executor.Binding{Name: predicate, Relation: executor.NewRelation(d.getColumnDomains(predicate), blocks...)}
}

// bindMatrix binds a predicate that has no label columns.
func (d domains) bindMatrix(predicate string, matrix *tensor.Matrix) executor.Binding {
	return d.bindBlocks(predicate, executor.Block{Matrix: matrix})
}

func newBlock(matrix *tensor.Matrix, labels ...string) executor.Block {
	block := executor.Block{Labels: make([]value.Value, len(labels)), Matrix: matrix}
	for i, label := range labels {
		block.Labels[i] = value.Text(label)
	}
	return block
}

// bindPagesAndClasses binds page, class and page_weight. The argument pageWeights has an element for each page.
func (d domains) bindPagesAndClasses(pageWeights []float32) []executor.Binding {
	newOnes := func(domain *executor.Domain) *tensor.Matrix {
		return tensor.FromVector(slices.Repeat([]float32{1}, domain.Size)...)
	}
	return []executor.Binding{
		d.bindMatrix(page, newOnes(d.pages)), d.bindMatrix(class, newOnes(d.classes)), d.bindMatrix(pageWeight, tensor.FromVector(pageWeights...)),
	}
}

// bindFields binds a predicate of a field and a term to a matrix for each field.
func (d domains) bindFields(predicate string, fields []tensor.RowStore) executor.Binding {
	return d.bindBlocks(predicate, toFieldBlocks(fields)...)
}

func toStores(matrices []tensor.Sparse) []tensor.RowStore {
	stores := make([]tensor.RowStore, len(matrices))
	for i, matrix := range matrices {
		stores[i] = matrix.ToStore()
	}
	return stores
}

// toFieldBlocks returns a block for each matrix of fields that is not empty.
// Results derived from these blocks are stored in single precision, as training reads them.
func toFieldBlocks(fields []tensor.RowStore) []executor.Block {
	var blocks []executor.Block
	for field, rows := range fields {
		if rows.Size() > 0 {
			matrix := rows.ToMatrix()
			matrix.Rounded = true
			blocks = append(blocks, newBlock(matrix, index.FieldNames[field]))
		}
	}
	return blocks
}

func (d domains) bindIDF(idfs [index.Fields][]float32) executor.Binding {
	var blocks []executor.Block
	for field, values := range idfs {
		if values != nil {
			blocks = append(blocks, newBlock(tensor.FromVector(values...), index.FieldNames[field]))
		}
	}
	return d.bindBlocks(idf, blocks...)
}

// bindModel binds the weights of learned, and labels as known.
func (d domains) bindModel(learned training.Model, labels training.Labels) []executor.Binding {
	probs := tensor.Sparse{Rows: make([]tensor.Vector, d.pages.Size), Cols: d.classes.Size}
	for i, page := range labels.Pages {
		probs.Rows[page] = labels.Probs.Rows[i]
	}
	return append(d.bindWeights(learned), d.bindMatrix(known, tensor.FromSparse(probs)))
}

func (d domains) bindWeights(learned training.Model) []executor.Binding {
	var biases, shared, pairs []executor.Block
	for _, s := range listStages(&learned) {
		if *s.bias != nil {
			biases = append(biases, newBlock(tensor.FromVector(*s.bias...).MarkAllPresent(), s.name))
		}
		for _, name := range slices.Sorted(maps.Keys(*s.weights)) {
			w := (*s.weights)[name]
			shared = append(shared, newBlock(tensor.FromVector(w.Shared).MarkAllPresent(), s.name, name))
			if w.Pairs != nil {
				pairs = append(pairs, newBlock(tensor.FromSparse(tensor.Sparse{Rows: w.Pairs, Cols: len(w.Pairs)}), s.name, name))
			}
		}
	}
	return []executor.Binding{
		d.bindFields(TermWeight, toStores(learned.SVM.Weights)),
		d.bindBlocks(bias, biases...), d.bindBlocks(sharedWeight, shared...), d.bindBlocks(pairWeight, pairs...),
	}
}

package fitted

import (
	"slices"

	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/executor"
	"github.com/probrel/probrel/internal/index"
	"github.com/probrel/probrel/internal/index/packed"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/tensor"
)

// packedStatistics is the statistics of a crawl, ready to be stored.
type packedStatistics struct {
	header       statisticsHeader
	docs         []int64
	deletedLinks []index.DeletedLink
	// capture sets these, and pack releases them. A term matrix has a row for each class, or else one row.
	pageMatrices []*tensor.Matrix
	termMatrices [index.Fields][]tensor.Sparse
	// terms has the rows of probrel_statistic other than the header, and pages those of probrel_page_statistic.
	terms, pages []chunk
}

// newStatistics returns the statistics of job, which are empty until capture.
func newStatistics(job *model.Job) (s *packedStatistics, err error) {
	s = &packedStatistics{docs: job.Docs}
	s.header.termIDVersion, err = index.ReadTermIDVersion(job.DB, job.Stem)
	if err == nil {
		s.deletedLinks, err = job.Index.ListDeletedLinks()
	}
	return s, err
}

// requestCaching makes scope cache the statistics when it computes them for the posterior. It does nothing if s is nil.
func (s *packedStatistics) requestCaching(scope *executor.Scope) {
	var names []string
	for _, statistic := range statistics {
		if s != nil && !statistic.isVectorByTerm() {
			names = append(names, statistic.name)
		}
	}
	scope.RetainPredicates(names...)
}

// capture evaluates the statistics in scope. It does nothing if s is nil.
func (s *packedStatistics) capture(c *crawl, scope *executor.Scope) error {
	if s == nil {
		return nil
	}
	for _, statistic := range statistics {
		if statistic.isVectorByTerm() {
			// A dense vector by term is large, so those of the fields are neither cached nor in memory together.
			err := scope.ForEachPart(statistic.name, c.getColumnDomains(statistic.name), func(block executor.Block) error {
				row := block.Matrix.ToVector()
				s.addTermMatrix(statisticBlock{statistic: statistic, labels: listLabels(block)}, tensor.Sparse{Rows: []tensor.Vector{row}, Cols: c.terms.Size})
				return nil
			})
			if err != nil {
				return err
			}
			continue
		}
		// Without links, no page reads the values of another.
		if statistic.kind > pageWeighting && !s.header.hasLinks() {
			continue
		}
		blocks, err := c.evaluate(scope, statistic.name)
		if err != nil {
			return err
		}
		for _, block := range blocks {
			stored := statisticBlock{statistic: statistic, labels: listLabels(block)}
			switch {
			case statistic.hasColumn(pageColumn):
				s.pageMatrices = append(s.pageMatrices, block.Matrix)
			case statistic.hasColumn(termColumn):
				s.addTermMatrix(stored, block.Matrix.Sparse())
				continue
			default:
				stored.constants = block.Matrix.Dense().Cells
			}
			s.header.blocks = append(s.header.blocks, stored)
		}
	}
	return nil
}

func (s *packedStatistics) addTermMatrix(block statisticBlock, matrix tensor.Sparse) {
	field := slices.Index(index.FieldNames[:], block.labels[0])
	s.termMatrices[field], s.header.blocks = append(s.termMatrices[field], matrix), append(s.header.blocks, block)
}

// pack converts the captured matrices to rows. Call it once the crawl can be collected. It does nothing if s is nil.
func (s *packedStatistics) pack() {
	if s == nil {
		return
	}
	s.pages, s.pageMatrices = packPages(s.docs, s.pageMatrices), nil
	for field := range index.Fields {
		s.packTerms(field, s.termMatrices[field])
		s.termMatrices[field] = nil
	}
}

func listLabels(block executor.Block) (labels []string) {
	for _, label := range block.Labels {
		labels = append(labels, label.String())
	}
	return labels
}

// packPages returns the rows of probrel_page_statistic. Each of matrices has a row for each of docs.
func packPages(docs []int64, matrices []*tensor.Matrix) []chunk {
	if len(matrices) == 0 {
		return nil
	}
	rows := make([]chunk, len(docs))
	var out packed.Writer
	var buffer tensor.Vector
	for page, doc := range docs {
		for _, matrix := range matrices {
			writeVector(&out, matrix.ReadSingleRow(page, &buffer), matrix.Cols)
		}
		rows[page] = chunk{doc, out.Finish()}
	}
	return rows
}

// packTerms appends the chunks of field to s.terms.
// A term's record is the difference of its id from the previous one in its chunk, and a vector for each matrix.
func (s *packedStatistics) packTerms(field index.Field, matrices []tensor.Sparse) {
	if len(matrices) == 0 {
		return
	}
	readers, termCount := make([]func(term int) tensor.Vector, len(matrices)), matrices[0].Cols
	for i, matrix := range matrices {
		readers[i] = newTermReader(matrix, s.header.listTermBlocks(field)[i])
	}
	var out packed.Writer
	vectors := make([]tensor.Vector, len(matrices))
	for first := 0; first < termCount; first += termsPerChunk {
		previous := first
		for term := first; term < min(termCount, first+termsPerChunk); term++ {
			entryCount := 0
			for i, read := range readers {
				vectors[i] = read(term)
				entryCount += len(vectors[i])
			}
			if entryCount == 0 {
				continue
			}
			out.WriteInt(int64(term - previous))
			previous = term
			for i, entries := range vectors {
				writeVector(&out, entries, len(matrices[i].Rows))
			}
		}
		if out.Len() > 0 {
			s.terms = append(s.terms, chunk{computeChunkKey(field, first), out.Finish()})
		}
	}
}

// newTermReader returns a function that reads the entries of each term in turn from matrix, which is the value of block.
func newTermReader(matrix tensor.Sparse, block statisticBlock) func(term int) tensor.Vector {
	if block.hasColumn(classColumn) {
		rows := matrix.Transposed().Rows
		return func(term int) tensor.Vector { return rows[term] }
	}
	remaining, buffer := matrix.Rows[0], make(tensor.Vector, 1)
	return func(term int) tensor.Vector {
		if len(remaining) == 0 || int(remaining[0].Index) != term {
			return nil
		}
		buffer[0].Value, remaining = remaining[0].Value, remaining[1:]
		return buffer
	}
}

// listTermBlocks returns the blocks of h that have the terms of field.
func (h *statisticsHeader) listTermBlocks(field index.Field) []statisticBlock {
	return slices.DeleteFunc(slices.Clone(h.blocks), func(block statisticBlock) bool {
		return !block.hasColumn(termColumn) || block.labels[0] != index.FieldNames[field]
	})
}

// setFields records the fields that have idfs. It does nothing if s is nil.
func (s *packedStatistics) setFields(idfs [index.Fields][]float32) {
	for field, values := range idfs {
		if s != nil && values != nil {
			s.header.fieldMask |= 1 << field
		}
	}
}

// store writes s as the statistics of a task that has none. It does nothing if s is nil.
func (s *packedStatistics) store(task model.Task) error {
	if s == nil {
		return nil
	}
	if err := storeChunks(task, "{probrel_statistic}", append([]chunk{{headerChunk, s.header.pack()}}, s.terms...)); err != nil {
		return err
	}
	if err := index.StoreDeletedLinks(task.DB, s.deletedLinks); err != nil {
		return err
	}
	return storeChunks(task, "{probrel_page_statistic}", s.pages)
}

// DeleteStatistics removes the statistics of task, after which its model is applied to the whole crawl.
func DeleteStatistics(task model.Task) error {
	if err := task.DB.Exec("DELETE FROM {probrel_statistic} WHERE task = ?", value.Text(task.Name)); err != nil {
		return err
	}
	return task.DB.Exec("DELETE FROM {probrel_page_statistic} WHERE task = ?", value.Text(task.Name))
}

package fitted

import (
	"slices"

	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/executor"
	"github.com/probrel/probrel/internal/index"
	"github.com/probrel/probrel/internal/index/packed"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/tensor"
)

// statisticValues is the stored statistics for the pages and the terms of a job.
type statisticValues struct {
	*statisticsHeader
	// byPage and byTerm have an element for each block of the header, which is empty for a block of another shape.
	// A matrix of byPage has a row for each page, and one of byTerm a column for each term.
	byPage []tensor.Dense
	byTerm []tensor.Sparse
}

// readPages returns the statistics of the pages of job, without those by term. It skips the blocks by page that isNeeded rejects.
func (h *statisticsHeader) readPages(job *model.Job, isNeeded func(statistic) bool) (*statisticValues, error) {
	v := &statisticValues{statisticsHeader: h, byPage: make([]tensor.Dense, len(h.blocks)), byTerm: make([]tensor.Sparse, len(h.blocks))}
	var pageBlocks []int
	for i, block := range h.blocks {
		if !block.hasColumn(pageColumn) {
			continue
		}
		pageBlocks, v.byPage[i].Cols = append(pageBlocks, i), block.computeWidth(len(job.Classes))
		if isNeeded(block.statistic) {
			v.byPage[i] = tensor.NewDense(len(job.Docs), v.byPage[i].Cols)
		}
	}
	var entries tensor.Vector
	return v, forEachPageRow(job, func(page int, data value.Value) error {
		in := packed.Open(data)
		for _, i := range pageBlocks {
			matrix := v.byPage[i]
			entries = readVector(&in, entries, matrix.Cols)
			for j := 0; j < len(entries) && matrix.Rows > 0; j++ {
				matrix.Row(page)[entries[j].Index] = tensor.MarkPresent(float64(entries[j].Value))
			}
		}
		return convertCorruption(&in)
	})
}

// forEachPageRow calls visit with the row of probrel_page_statistic of each page of job that has one.
func forEachPageRow(job *model.Job, visit func(page int, data value.Value) error) error {
	if job.Index.Restriction() != nil {
		return forEachChunk(job.Task, "SELECT data FROM {probrel_page_statistic} WHERE task = ? AND doc = ?", job.Docs, visit)
	}
	findPage := index.NewIndexLookup(job.Docs)
	return job.DB.Query("SELECT doc, data FROM {probrel_page_statistic} WHERE task = ?", []value.Value{value.Text(job.Name)}, func(row []value.Value) error {
		if page, isInJob := findPage(row[0].Int()); isInJob {
			return visit(int(page), row[1])
		}
		return nil
	})
}

// readTerms sets v.byTerm to the statistics of the terms of job, whose index is restricted.
func (v *statisticValues) readTerms(job *model.Job) error {
	subset := job.Index.Restriction()
	var entries tensor.Vector
	for field := range index.Fields {
		var matrices []*tensor.Sparse
		for i, block := range v.blocks {
			if block.hasColumn(termColumn) && block.labels[0] == index.FieldNames[field] {
				v.byTerm[i] = tensor.Sparse{Rows: make([]tensor.Vector, block.computeWidth(len(job.Classes))), Cols: len(subset.TermIDs)}
				matrices = append(matrices, &v.byTerm[i])
			}
		}
		keys := listChunkKeys(subset, field)
		err := forEachChunk(job.Task, "SELECT data FROM {probrel_statistic} WHERE task = ? AND chunk = ?", keys, func(i int, data value.Value) error {
			in, id := packed.Open(data), int32(keys[i])*termsPerChunk
			term, _ := slices.BinarySearch(subset.TermIDs, id)
			for in.HasMore() {
				id += int32(in.ReadIntBelow(termsPerChunk))
				for term < len(subset.TermIDs)-1 && subset.TermIDs[term] < id {
					term++
				}
				for _, matrix := range matrices {
					entries = readVector(&in, entries, len(matrix.Rows))
					for j := 0; j < len(entries) && subset.TermIDs[term] == id; j++ {
						row := &matrix.Rows[entries[j].Index]
						*row = append(*row, tensor.Entry{Index: int32(term), Value: entries[j].Value})
					}
				}
			}
			return convertCorruption(&in)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func convertCorruption(in *packed.Reader) error {
	if in.Err() != nil {
		return errCorruptStatistics
	}
	return nil
}

// listChunkKeys returns the keys of the chunks that have the terms of field in subset, ascending.
func listChunkKeys(subset *index.Restriction, field index.Field) (keys []int64) {
	isInField := make([]bool, len(subset.TermIDs))
	for _, term := range subset.ListTerms(field) {
		isInField[term] = true
	}
	for term, id := range subset.TermIDs {
		if isInField[term] {
			keys = append(keys, computeChunkKey(field, int(id)))
		}
	}
	return slices.Compact(keys)
}

// forEachChunk runs sql, whose parameters are the task and a key, for each of keys. It calls visit with the key's index and each result.
func forEachChunk(task model.Task, sql string, keys []int64, visit func(i int, data value.Value) error) error {
	statement, err := task.DB.Conn.Prepare(task.DB.ExpandSQL(sql))
	if err != nil {
		return err
	}
	defer statement.Close()
	args := []value.Value{value.Text(task.Name), {}}
	for i, key := range keys {
		args[1] = value.Int(key)
		if err := host.RunStatement(statement, args, func(row []value.Value) error { return visit(i, row[0]) }); err != nil {
			return err
		}
	}
	return nil
}

// bind returns a binding for each statistic that isBound accepts.
func (v *statisticValues) bind(d domains, isBound func(statistic) bool) (bindings []executor.Binding) {
	for _, statistic := range statistics {
		if !isBound(statistic) {
			continue
		}
		var blocks []executor.Block
		for i, block := range v.blocks {
			if block.name != statistic.name {
				continue
			}
			if matrix := v.buildMatrix(i); matrix != nil {
				blocks = append(blocks, newBlock(matrix, block.labels...))
			}
		}
		bindings = append(bindings, d.bindBlocks(statistic.name, blocks...))
	}
	return bindings
}

// buildMatrix returns the value of the block at index i, or nil if that has no entry for the terms that were read.
func (v *statisticValues) buildMatrix(i int) *tensor.Matrix {
	switch block, byTerm := v.blocks[i], v.byTerm[i]; {
	case block.hasColumn(pageColumn):
		return tensor.FromDense(v.byPage[i])
	case !block.hasColumn(termColumn):
		return tensor.FromVector(block.constants...)
	case byTerm.Size() == 0:
		return nil
	case block.hasColumn(classColumn):
		return tensor.FromSparse(byTerm)
	default:
		cells := make([]float64, byTerm.Cols)
		byTerm.Rows[0].Accumulate(cells, 1)
		return tensor.FromVector(cells...)
	}
}

// evaluateBlock returns the value in scope of the block at index i, which has pages.
func (v *statisticValues) evaluateBlock(d domains, scope *executor.Scope, i int) (tensor.Dense, error) {
	blocks, err := d.evaluate(scope, v.blocks[i].name)
	for _, block := range blocks {
		if slices.Equal(listLabels(block), v.blocks[i].labels) {
			return block.Matrix.Dense(), err
		}
	}
	return tensor.NewDense(d.pages.Size, v.byPage[i].Cols), err
}

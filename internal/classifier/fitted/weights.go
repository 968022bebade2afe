package fitted

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/classifier/site"
	"github.com/probrel/probrel/internal/classifier/training"
	"github.com/probrel/probrel/internal/index"
	"github.com/probrel/probrel/internal/index/packed"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/tensor"
)

// Term weights are packed, because there are often millions. Terms are stored as text, so that they do not depend on the index's ids.

// termsPerChunk is the number of consecutive term ids in a chunk, so that the terms of one page need few chunks.
const termsPerChunk = 512

// weights contains all stored parameters of a task.
type weights struct {
	training.Model
	idf      [index.Fields][]float32
	profiles site.Profiles
}

// termRecord contains the stored parameters of one term in one field.
type termRecord struct {
	field   index.Field
	term    string
	idf     float32
	weights tensor.Vector // by class
}

func (r termRecord) pack(out *packed.Writer) {
	out.WriteInt(int64(r.field))
	out.WriteText(r.term)
	out.WriteInt(int64(math.Float32bits(r.idf)))
	out.WriteInt(int64(len(r.weights)))
	for _, weight := range r.weights {
		out.WriteInt(int64(weight.Index))
		out.WriteInt(int64(math.Float32bits(weight.Value)))
	}
}

func unpackTerms(chunk value.Value, classes int) (records []termRecord, err error) {
	err = forEachRecord(chunk, classes, func(r termRecord) {
		r.weights = slices.Clone(r.weights)
		records = append(records, r)
	})
	return records, err
}

// forEachRecord calls visit with each record of chunk. Its weights are valid only during the call.
func forEachRecord(chunk value.Value, classes int, visit func(termRecord)) error {
	in := packed.Open(chunk)
	readFloat := func() float32 { return math.Float32frombits(uint32(in.ReadInt())) }
	var buffer tensor.Vector
	for in.HasMore() {
		r := termRecord{field: index.Field(in.ReadIntBelow(int(index.Fields))), term: in.ReadText(), idf: readFloat(), weights: buffer[:0]}
		for range in.ReadLen() {
			r.weights = append(r.weights, tensor.Entry{Index: int32(in.ReadIntBelow(classes)), Value: readFloat()})
		}
		buffer = r.weights
		if in.Err() == nil {
			visit(r)
		}
	}
	if in.Err() != nil {
		return errors.New("a model's stored weights are corrupt; classify its task again")
	}
	return nil
}

// DeleteWeights removes a task's weights.
func DeleteWeights(task model.Task) error {
	if err := errors.Join(site.Delete(task), DeleteStatistics(task)); err != nil {
		return err
	}
	if err := task.DB.Exec("DELETE FROM {probrel_term_weight} WHERE task = ?", value.Text(task.Name)); err != nil {
		return err
	}
	return task.DB.Exec("DELETE FROM {cpd_auto} WHERE task = ?", value.Text(task.Name))
}

// chunk is a packed value and its key.
type chunk struct {
	key  int64
	data value.Value
}

// computeChunkKey returns the key of the chunk that has the records of the term id in field.
func computeChunkKey(field index.Field, id int) int64 {
	return int64(field)<<32 | int64(id/termsPerChunk)
}

// packWeights returns the rows of probrel_term_weight for w.
func packWeights(job *model.Job, w weights) (chunks []chunk, err error) {
	var out packed.Writer
	for field, idfs := range w.idf {
		if idfs == nil {
			continue
		}
		rows := w.SVM.Weights[field].Transposed().Rows
		for term, row := range rows {
			if idfs[term] != 0 || len(row) > 0 {
				text, err := job.Index.ReadTermText(int32(term))
				if err != nil {
					return nil, err
				}
				termRecord{index.Field(field), text, idfs[term], row}.pack(&out)
			}
			if out.Len() > 0 && ((term+1)%termsPerChunk == 0 || term+1 == len(rows)) {
				chunks = append(chunks, chunk{computeChunkKey(index.Field(field), term), out.Finish()})
			}
		}
	}
	return chunks, nil
}

func storeWeights(task model.Task, termChunks []chunk, learned *training.Model) error {
	if err := DeleteWeights(task); err != nil {
		return err
	}
	if err := storeChunks(task, "{probrel_term_weight}", termChunks); err != nil {
		return err
	}
	return storeCPDs(task, learned)
}

// storeChunks writes chunks to table, whose columns are the task, the key and the data.
func storeChunks(task model.Task, table string, chunks []chunk) error {
	inserter := task.DB.NewInserter("INSERT OR REPLACE INTO "+table, 3)
	for _, c := range chunks {
		if err := inserter.Add(value.Text(task.Name), value.Int(c.key), c.data); err != nil {
			return err
		}
	}
	return inserter.Flush()
}

// loadWeights reads the weights of task. The function findTerm returns the id of a term, or false to omit it.
// Unless subset is nil, it reads only the chunks of its terms. The weights have no columns until setTermCount.
func loadWeights(task model.Task, subset *index.Restriction, findTerm func(term []byte) (uint32, bool)) (w weights, err error) {
	w.SVM.Weights = make([]tensor.Sparse, index.Fields)
	for field := range w.SVM.Weights {
		w.SVM.Weights[field].Rows = make([]tensor.Vector, len(task.Classes))
	}
	addChunk := func(_ int, data value.Value) error {
		return forEachRecord(data, len(task.Classes), func(r termRecord) {
			if term, found := findTerm([]byte(r.term)); found {
				w.addRecord(r, int32(term))
			}
		})
	}
	if subset == nil {
		const sql = "SELECT weights FROM {probrel_term_weight} WHERE task = ? ORDER BY chunk"
		err = task.DB.Query(sql, []value.Value{value.Text(task.Name)}, func(row []value.Value) error { return addChunk(0, row[0]) })
	}
	for field := index.Field(0); subset != nil && field < index.Fields && err == nil; field++ {
		err = forEachChunk(task, "SELECT weights FROM {probrel_term_weight} WHERE task = ? AND chunk = ?", listChunkKeys(subset, field), addChunk)
	}
	if err == nil {
		err = loadCPDs(task, &w.Model)
	}
	if err == nil {
		w.profiles, err = site.Load(task, findTerm)
	}
	return w, err
}

func (w *weights) addRecord(r termRecord, term int32) {
	byClass := w.SVM.Weights[r.field]
	w.idf[r.field] = padVector(w.idf[r.field], int(term)+1)
	w.idf[r.field][term] = r.idf
	for _, weight := range r.weights {
		byClass.Rows[weight.Index] = append(byClass.Rows[weight.Index], tensor.Entry{Index: term, Value: weight.Value})
	}
}

// setTermCount gives the term weights, and the idfs of each field that has any, termCount columns.
// A term without an idf gets that of the fallback, so that it counts in the length of its field.
func (w *weights) setTermCount(termCount int) {
	unseenIDF := w.Fallback.Weights[training.UnseenIDF].Shared
	for field := range w.idf {
		w.SVM.Weights[field].Cols = termCount
		if w.idf[field] != nil {
			w.idf[field] = padVector(w.idf[field], termCount)
		}
		for term, idf := range w.idf[field] {
			w.idf[field][term] = cmp.Or(idf, unseenIDF)
		}
	}
}

// padVector appends zeros to values until it has at least length elements.
func padVector(values []float32, length int) []float32 {
	return append(values, make([]float32, max(0, length-len(values)))...)
}

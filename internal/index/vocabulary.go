package index

import (
	"github.com/probrel/probrel/internal/index/packed"
	"github.com/probrel/probrel/internal/index/terms"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/schema"
)

// termsPerChunk is the number of consecutive terms in a row of probrel_vocabulary.
const termsPerChunk = 128

func unpackChunk(v value.Value, into []string) ([]string, error) {
	in, before := packed.Open(v), len(into)
	into = in.AppendTexts(into)
	if added := len(into) - before; added == 0 || added > termsPerChunk {
		in.Fail()
	}
	return into, in.Err()
}

// countStoredTerms returns the size of the stored vocabulary.
func countStoredTerms(db *schema.DB) (int, error) {
	row, err := db.QueryRow(`SELECT chunk, terms, (SELECT count(*) FROM {probrel_vocabulary})
		FROM {probrel_vocabulary} ORDER BY chunk DESC LIMIT 1`)
	if err != nil || row == nil {
		return 0, err
	}
	last, err := unpackChunk(row[1], nil)
	if row[0].Int() != row[2].Int()-1 {
		return 0, packed.ErrCorrupt
	}
	return int(row[0].Int())*termsPerChunk + len(last), err
}

func loadVocabulary(db *schema.DB) (*terms.Vocabulary, error) { return loadPartialVocabulary(db, nil) }

// loadPartialVocabulary returns the stored terms as terms.NewPartialVocabulary does or, if expected is nil, all of them.
func loadPartialVocabulary(db *schema.DB, expected *terms.Vocabulary) (*terms.Vocabulary, error) {
	chunks, termCount, err := readChunks(db)
	if err != nil {
		return nil, err
	}
	// The first pass over the chunks detects corruption, so a later call cannot fail.
	loadChunk := func(index int, into []string) []string {
		extended, chunkErr := unpackChunk(chunks[index], into)
		if chunkErr != nil || index < len(chunks)-1 && len(extended)-len(into) != termsPerChunk {
			err = packed.ErrCorrupt
			return into
		}
		return extended
	}
	var vocabulary *terms.Vocabulary
	var isDistinct bool
	if expected != nil {
		vocabulary, isDistinct = terms.NewPartialVocabulary(termCount, termsPerChunk, loadChunk, expected)
	} else {
		all := make([]string, 0, termCount+termCount/16) // The extra capacity is for the new terms of an update.
		for index := range chunks {
			all = loadChunk(index, all)
		}
		vocabulary, isDistinct = terms.NewVocabulary(all)
	}
	if err != nil || !isDistinct {
		return nil, packed.ErrCorrupt
	}
	return vocabulary, nil
}

// readChunks returns the rows of probrel_vocabulary, and their number of terms if all but the last are full.
func readChunks(db *schema.DB) (chunks []value.Value, termCount int, err error) {
	err = db.Query("SELECT chunk, terms FROM {probrel_vocabulary} ORDER BY chunk", nil, func(row []value.Value) error {
		// Each term has a length byte, which limits what a corrupt row can make its reader allocate.
		if row[0].Int() != int64(len(chunks)) || len(chunks) > 0 && len(chunks[len(chunks)-1].String()) < termsPerChunk {
			return packed.ErrCorrupt
		}
		chunks = append(chunks, row[1])
		return nil
	})
	if err != nil || len(chunks) == 0 {
		return nil, 0, err
	}
	last, err := unpackChunk(chunks[len(chunks)-1], nil)
	return chunks, (len(chunks)-1)*termsPerChunk + len(last), err
}

// saveVocabulary stores the terms with the ids from from to before termCount. getTerm returns the text of any id.
func saveVocabulary(db *schema.DB, getTerm func(id int) string, from, termCount int) error {
	if from == termCount {
		return nil
	}
	rows := db.NewInserter("INSERT OR REPLACE INTO {probrel_vocabulary}", 2)
	var out packed.Writer
	for chunk := from / termsPerChunk; chunk*termsPerChunk < termCount; chunk++ {
		for id := chunk * termsPerChunk; id < min(termCount, (chunk+1)*termsPerChunk); id++ {
			out.WriteText(getTerm(id))
		}
		if err := rows.Add(value.Int(int64(chunk)), out.Finish()); err != nil {
			return err
		}
	}
	return rows.Flush()
}

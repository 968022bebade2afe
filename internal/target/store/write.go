// Package store writes and reads the models that package learner fits: those of target columns, and of a crawl's columns.
package store

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"

	"github.com/probrel/probrel/internal/classifier/training/tabular"
	"github.com/probrel/probrel/internal/index/packed"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/target/features"
	"github.com/probrel/probrel/internal/target/learner"
	"github.com/probrel/probrel/schema"
)

// termsPerRow is the number of terms in one packed value.
const termsPerRow = 4096

// modelDocument is the JSON in probrel_target.model. The trees and the terms have tables of their own.
type modelDocument struct {
	Encodings features.Encodings `json:"encodings"`
	Model     learner.Model      `json:"model"`
}

// Record is a fitted model with its description.
type Record struct {
	Task  string
	Set   *features.Set
	Model *learner.Model
	// Structure is the .prm text of the parents, and Importances has the importance of each.
	Structure   string
	Importances map[string]float64
}

// WriteModel replaces the task's model, and creates the views cpd_feature and cpd_tree.
func WriteModel(db *schema.DB, record Record) error {
	name := value.Text(record.Task)
	if err := deleteTaskRows(db, name, modelTables); err != nil {
		return err
	}
	document := modelDocument{Encodings: features.Encodings{}, Model: *record.Model}
	for _, block := range record.Set.Blocks {
		document.Encodings[block.ColumnName.String()] = block.Encoding
	}
	encoded, err := json.Marshal(document)
	if err != nil {
		return err
	}
	err = db.Exec(`INSERT INTO {probrel_target} (task, request, structure, model, inputs) VALUES (?1, '', ?2, ?3, '')
		ON CONFLICT DO UPDATE SET structure = ?2, model = ?3`, name, value.Text(record.Structure), value.Text(string(encoded)))
	if err != nil {
		return err
	}
	for _, write := range []func(*schema.DB, value.Value, Record) error{writeImportances, writeTrees, writeTerms} {
		if err := write(db, name, record); err != nil {
			return err
		}
	}
	if err := (Object{Kind: "VIEW", Name: db.Name("cpd_feature"), Body: featureViewBody}).CreateOrReplace(db); err != nil {
		return err
	}
	return Object{Kind: "VIEW", Name: db.Name("cpd_tree"), Body: treeViewBody}.CreateOrReplace(db)
}

// WriteRun records the settings of a target, as JSON, and the digest of its data. It returns the task's id.
func WriteRun(db *schema.DB, task string, settings any, digest string) (int64, error) {
	encoded, err := json.Marshal(settings)
	if err != nil {
		return 0, err
	}
	err = db.Exec("UPDATE {probrel_target} SET request = ?, inputs = ? WHERE task = ?", value.Text(string(encoded)), value.Text(digest), value.Text(task))
	if err != nil {
		return 0, err
	}
	id, err := db.QueryValue("SELECT id FROM {probrel_target} WHERE task = ?", value.Text(task))
	return id.Int(), err
}

// WriteClasses replaces the task's classes. Those that the model learned must come first.
func WriteClasses(db *schema.DB, task string, classes []value.Value) error {
	if err := deleteTaskRows(db, value.Text(task), []string{classTable}); err != nil {
		return err
	}
	inserter := db.NewInserter("INSERT INTO "+classTable, 3)
	for position, class := range classes {
		if err := inserter.Add(value.Text(task), value.Int(int64(position)), class); err != nil {
			return err
		}
	}
	return inserter.Flush()
}

// AppendJSONArray appends numbers to text, each with the fewest digits that identify a float of bitSize bits.
func AppendJSONArray[T float32 | float64](text []byte, numbers []T, bitSize int) []byte {
	separator := byte('[')
	for _, number := range numbers {
		text, separator = strconv.AppendFloat(append(text, separator), float64(number), 'g', -1, bitSize), ','
	}
	return append(text, ']')
}

func writeImportances(db *schema.DB, name value.Value, record Record) error {
	inserter := db.NewInserter("INSERT INTO {probrel_target_feature}", 3)
	for _, parent := range record.Set.ListParents() {
		if importance := record.Importances[parent.String()]; importance > 0 {
			if err := inserter.Add(name, value.Text(parent.String()), value.Real(importance)); err != nil {
				return err
			}
		}
	}
	return inserter.Flush()
}

func writeTrees(db *schema.DB, name value.Value, record Record) error {
	inserter := db.NewInserter("INSERT INTO {probrel_target_node}", 9)
	for treeIndex, tree := range record.Model.Trees {
		for nodeIndex, node := range tree {
			split := make([]value.Value, 5)
			if node.Left != 0 {
				split = formatSplit(node, record.Model.AttributeNames)
			}
			key := []value.Value{name, value.Int(int64(treeIndex)), value.Int(int64(nodeIndex))}
			if err := inserter.Add(append(append(key, split...), value.Text(string(AppendJSONArray(nil, node.Logits, 32))))...); err != nil {
				return err
			}
		}
	}
	return inserter.Flush()
}

func formatSplit(node tabular.Node, attributeNames []string) []value.Value {
	missingNode := node.Right
	if node.MissingLeft {
		missingNode = node.Left
	}
	return []value.Value{
		value.Text(attributeNames[node.Attribute]), value.Real(float64(node.Threshold)),
		value.Int(int64(node.Left)), value.Int(int64(node.Right)), value.Int(int64(missingNode)),
	}
}

func writeTerms(db *schema.DB, name value.Value, record Record) error {
	var writer packed.Writer
	for _, parent := range slices.Sorted(maps.Keys(record.Model.Terms)) {
		terms := record.Model.Terms[parent]
		for texts := range slices.Chunk(slices.Sorted(maps.Keys(terms)), termsPerRow) {
			for _, text := range texts {
				writer.WriteText(text)
				writer.WriteFloat(float64(terms[text].IDF))
				writer.WriteInt(int64(len(terms[text].Weights)))
				for _, weight := range terms[text].Weights {
					writer.WriteInt(int64(weight.Index))
					writer.WriteFloat(float64(weight.Value))
				}
			}
			if err := db.Exec("INSERT INTO {probrel_target_term} VALUES (?, ?, ?)", name, value.Text(parent), writer.Finish()); err != nil {
				return err
			}
		}
	}
	return nil
}

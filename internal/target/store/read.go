package store

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/probrel/probrel/internal/classifier/training/tabular"
	"github.com/probrel/probrel/internal/index/packed"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/target/features"
	"github.com/probrel/probrel/internal/target/learner"
	"github.com/probrel/probrel/internal/tensor"
	"github.com/probrel/probrel/schema"
)

// Task is a row of probrel_target.
type Task struct {
	modelDocument
	// Settings is the JSON from WriteRun. It is empty for the model of a crawl's columns.
	Settings, Structure, Digest string
	// Classes are those that the model learned. LoadModel sets them.
	Classes []value.Value

	db              *schema.DB
	name, modelText value.Value
}

// ReadTask returns nil if the task has no stored model.
func ReadTask(conn host.Conn, location schema.Location, name string) (*Task, error) {
	db, exists, err := schema.OpenTargetTables(conn, location)
	if err != nil || !exists {
		return nil, err
	}
	row, err := db.QueryRow("SELECT request, structure, model, inputs FROM {probrel_target} WHERE task = ?", value.Text(name))
	if row == nil {
		return nil, err
	}
	stored := &Task{db: db, name: value.Text(name), Settings: row[0].String(), Structure: row[1].String(), modelText: row[2], Digest: row[3].String()}
	// Classifying again must repair a corrupt row, so only LoadModel rejects one.
	if json.Unmarshal([]byte(row[2].String()), &stored.modelDocument) != nil || stored.Encodings == nil {
		stored.modelDocument = modelDocument{Encodings: features.Encodings{}}
	}
	return stored, nil
}

// CheckUnchanged fails if another connection has replaced the model since it was read.
func (s *Task) CheckUnchanged(db *schema.DB) error {
	model, err := db.QueryValue("SELECT model FROM {probrel_target} WHERE task = ?", s.name)
	if err == nil && model != s.modelText {
		return fmt.Errorf("another connection classified %s during this run; run it again", s.name)
	}
	return err
}

func (s *Task) newCorruptError() error {
	return fmt.Errorf("the stored model of %s is corrupt; classify it again", strings.TrimPrefix(s.name.String(), CrawlTaskPrefix))
}

// LoadModel reads and validates the rest of the model.
func (s *Task) LoadModel() (*learner.Model, error) {
	model, classCount := &s.Model, len(s.Model.Bias)
	const sql = "SELECT class FROM {probrel_target_class} WHERE task = ? AND position < ? ORDER BY position"
	err := s.db.Query(sql, []value.Value{s.name, value.Int(int64(classCount))}, func(row []value.Value) error {
		s.Classes = append(s.Classes, row[0])
		return nil
	})
	if err != nil {
		return nil, err
	}
	logistic, attributeCount := model.Logistic, len(model.AttributeNames)
	if classCount < 2 || len(s.Classes) != classCount || len(model.LogPriors) != classCount ||
		len(logistic.Means) != attributeCount || len(logistic.Scales) != attributeCount ||
		len(logistic.Weights) != 0 && len(logistic.Weights) != classCount*(attributeCount+1) {
		return nil, s.newCorruptError()
	}
	if err := s.loadTrees(model); err != nil {
		return nil, err
	}
	return model, s.loadTerms(model)
}

func (s *Task) loadTrees(model *learner.Model) error {
	attributesByName := map[string]int{}
	for attribute, name := range model.AttributeNames {
		attributesByName[name] = attribute
	}
	const sql = "SELECT node, feature, threshold, left_node, right_node, missing_node, logits FROM {probrel_target_node} WHERE task = ? ORDER BY tree, node"
	err := s.db.Query(sql, []value.Value{s.name}, func(row []value.Value) error {
		attribute, exists := attributesByName[row[1].String()]
		node := tabular.Node{Attribute: attribute, Threshold: float32(row[2].Real()), Left: int(row[3].Int()), Right: int(row[4].Int()), MissingLeft: row[5] == row[3]}
		if json.Unmarshal([]byte(row[6].String()), &node.Logits) != nil || len(node.Logits) != len(model.Bias) || node.Left != 0 && !exists {
			return s.newCorruptError()
		}
		if row[0].Int() == 0 || model.Trees == nil {
			model.Trees = append(model.Trees, nil)
		}
		model.Trees[len(model.Trees)-1] = append(model.Trees[len(model.Trees)-1], node)
		return nil
	})
	if err == nil && slices.ContainsFunc(model.Trees, func(tree tabular.Tree) bool { return !tree.IsValid() }) {
		return s.newCorruptError()
	}
	return err
}

func (s *Task) loadTerms(model *learner.Model) error {
	model.Terms = map[string]map[string]learner.Term{}
	return s.db.Query("SELECT feature, terms FROM {probrel_target_term} WHERE task = ?", []value.Value{s.name}, func(row []value.Value) error {
		parent, reader := row[0].String(), packed.Open(row[1])
		if model.Terms[parent] == nil {
			model.Terms[parent] = map[string]learner.Term{}
		}
		for reader.HasMore() {
			text, term := reader.ReadText(), learner.Term{IDF: float32(reader.ReadFloat())}
			for range reader.ReadLen() {
				term.Weights = append(term.Weights, tensor.Entry{Index: int32(reader.ReadIntBelow(len(model.Bias))), Value: float32(reader.ReadFloat())})
			}
			model.Terms[parent][text] = term
		}
		if reader.Err() != nil {
			return s.newCorruptError()
		}
		return nil
	})
}

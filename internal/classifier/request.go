// Package classifier runs a model on a task's labels, stores the results, and predicts the classes of new pages.
package classifier

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/classifier/rules"
	"github.com/probrel/probrel/internal/option"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/schema"
)

// Request is the parameters of classify.
type Request struct {
	Task             string
	Model            rules.Model
	Multilabel, Stem bool
	// Among is a table or view whose column url lists the pages of the task, or "" for all pages.
	Among string
	// Exclude is as in model.Task.
	Exclude []string
	// Reset discards the task's stored settings and results.
	Reset bool
	// SkipTraining applies the task's stored model to the new and changed pages.
	SkipTraining bool
	// The caller set these options explicitly, so they override the task's stored settings.
	hasModel, hasMultilabel, hasStem, hasAmong, hasExclude bool
}

// ParseTaskOptions reads the options task, multilabel and stem.
func ParseTaskOptions(options *option.Set) Request {
	return Request{
		Task:          cmp.Or(options.String("task", ""), schema.DefaultTask),
		Model:         rules.Model{Name: model.Default},
		Multilabel:    options.Bool("multilabel", false),
		Stem:          options.Bool("stem", false),
		hasMultilabel: options.Strings("multilabel") != nil,
		hasStem:       options.Strings("stem") != nil,
	}
}

// ParseRequest reads the options of ParseTaskOptions, and model, among, exclude, reset and skip_training.
// All unread options become the model's.
func ParseRequest(options *option.Set) Request {
	r := ParseTaskOptions(options)
	if name := options.String("model", ""); name != "" {
		r.Model.Name, r.hasModel = name, true
	}
	r.Among, r.hasAmong = options.String("among", ""), options.Strings("among") != nil
	r.Exclude = slices.DeleteFunc(slices.Clone(options.Strings("exclude")), func(name string) bool { return name == "" })
	r.hasExclude = options.Strings("exclude") != nil
	r.Reset, r.SkipTraining = options.Bool("reset", false), options.Bool("skip_training", false)
	r.Model.Options = options.TakeUnread()
	return r
}

// MergeStoredSettings returns r with the task's stored settings in place of the options that r omits.
// If r names a model, the stored model and its options are ignored.
func (r Request) MergeStoredSettings(db *schema.DB) (Request, error) {
	hasSettings := r.hasModel || r.hasMultilabel || r.hasStem || r.hasAmong || r.hasExclude || len(r.Model.Options) > 0
	if r.SkipTraining && (hasSettings || r.Reset) {
		return r, option.Errorf("skip_training applies the stored model with its stored options; remove the other model options, or skip_training")
	}
	if r.Reset || r.SkipTraining {
		return r, nil
	}
	row, err := readSettings(db, r.Task)
	if err != nil || row == nil {
		return r, err
	}
	stored, err := decodeRequest(r.Task, row[0].String(), row[1].String())
	if err != nil {
		return r, err
	}
	if !r.hasMultilabel {
		r.Multilabel = stored.Multilabel
	}
	if !r.hasStem {
		r.Stem = stored.Stem
	}
	if !r.hasAmong {
		r.Among = stored.Among
	}
	if !r.hasExclude {
		r.Exclude = stored.Exclude
	}
	if !r.hasModel {
		r.Model = stored.Model.WithOptions(r.Model.Options)
		r.Model.IsStored, r.Model.StoredSource = true, row[2].String()
	}
	return r, nil
}

// readSettings returns the model, options and source of task, or nil. A task that was classified in format 1 has no source.
func readSettings(db *schema.DB, task string) ([]value.Value, error) {
	if db.HasTable("probrel_task_setting") {
		row, err := db.QueryRow("SELECT model, options, source FROM {probrel_task_setting} WHERE task = ?", value.Text(task))
		if err != nil || row != nil {
			return row, err
		}
	}
	return db.QueryRow("SELECT model, options, NULL FROM {probrel_task} WHERE task = ?", value.Text(task))
}

func (r Request) storeSettings(db *schema.DB) error {
	var source value.Value
	if r.Model.IsFile() {
		text, err := r.Model.FormatSource(db.Conn.Context())
		if err != nil {
			return err
		}
		source = value.Text(text)
	}
	return db.Exec("INSERT OR REPLACE INTO {probrel_task_setting} VALUES (?, ?, ?, ?)",
		value.Text(r.Task), value.Text(r.Model.Name), value.Text(r.encodeOptions()), source)
}

// NewTask returns the task that r describes, with the sorted class names classes.
func (r Request) NewTask(db *schema.DB, classes []string) model.Task {
	return model.Task{DB: db, Name: r.Task, Classes: classes, Multilabel: r.Multilabel, Stem: r.Stem, Exclude: r.Exclude}
}

// encodeOptions returns a JSON array of the name=value arguments of r, other than task and model.
func (r Request) encodeOptions() string {
	args := append([]string{"multilabel=" + strconv.FormatBool(r.Multilabel), "stem=" + strconv.FormatBool(r.Stem)}, r.Model.Options...)
	if r.Among != "" {
		args = append(args, "among="+r.Among)
	}
	for _, name := range r.Exclude {
		args = append(args, "exclude="+name)
	}
	text, _ := json.Marshal(args) // Strings always encode.
	return string(text)
}

func decodeRequest(task, modelName, encodedOptions string) (Request, error) {
	var args []string
	err := json.Unmarshal([]byte(encodedOptions), &args)
	if err != nil || slices.ContainsFunc(args, func(arg string) bool { return !strings.Contains(arg, "=") }) {
		return Request{}, fmt.Errorf("the stored options of the task %q are corrupt; classify it again with --reset", task)
	}
	return ParseRequest(option.NewSet(append(args, "task="+task, "model="+modelName)...)), nil
}

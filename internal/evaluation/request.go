// Package evaluation tests models on held-out labels, and stores and reports their metrics.
package evaluation

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/probrel/probrel/internal/classifier"
	"github.com/probrel/probrel/internal/classifier/rules"
	"github.com/probrel/probrel/internal/evaluation/report"
	"github.com/probrel/probrel/internal/option"
)

// The splits that take no argument.
const (
	kFold               = "k-fold"
	globalRandom        = "global-random"
	classRandom         = "class-random"
	globalChronological = "global-chronological"
	classChronological  = "class-chronological"
)

// Splits lists the values of the option split.
var Splits = []string{kFold, globalRandom, classRandom, globalChronological, classChronological}

// Request is the parameters of evaluate.
type Request struct {
	// Shared has the task, and the options that apply to every model.
	Shared classifier.Request
	// Models has each value of the option model: a name, followed by any name=value options of that model.
	Models []string

	splits, leaveOutColumns   []string
	testFile                  TestFile
	foldCount, runCount, seed int
	reportPath                string
	// keywordClasses are the classes that the task's keywords let a model predict.
	keywordClasses []string
}

// Candidate is a model to evaluate. Name is the value of the column model in the tables.
type Candidate struct {
	Name    string
	Request classifier.Request
}

// ParseRequest reads the options of evaluate. All unread options become shared model options.
func ParseRequest(ctx context.Context, options *option.Set) (Request, error) {
	r := Request{
		Models: removeDuplicates(options.Strings("model")),
		splits: slices.Clone(options.Strings("split")), leaveOutColumns: removeDuplicates(options.Strings("leave_out")),
		testFile:  TestFile{options.String("test", ""), options.String("encoding", ""), options.Strings("column"), options.Strings("label_separator")},
		foldCount: options.Int("folds", 5), runCount: options.Int("runs", 3), seed: options.Int("seed", 1),
		reportPath: options.String("report", ""),
	}
	if len(r.splits)+len(r.leaveOutColumns) == 0 && r.testFile.Path == "" {
		r.splits = []string{kFold}
	}
	r.Shared = classifier.ParseRequest(options)
	err := cmp.Or(options.Err(), r.normaliseSplitNames(), r.validateOptions(ctx))
	return r, err
}

func (r *Request) normaliseSplitNames() error {
	removeSeparators := strings.NewReplacer("-", "", "_", "", " ", "").Replace
	for i, requested := range r.splits {
		match := slices.IndexFunc(Splits, func(name string) bool { return strings.EqualFold(removeSeparators(name), removeSeparators(requested)) })
		if match < 0 {
			return option.Errorf("there is no split %q; choose one of %s, or use --leave-out COLUMN or --test FILE",
				requested, strings.Join(Splits, ", "))
		}
		r.splits[i] = Splits[match]
	}
	r.splits = removeDuplicates(r.splits)
	return nil
}

func (r *Request) validateOptions(ctx context.Context) error {
	switch {
	case r.foldCount < 2 || r.foldCount > maxFolds:
		return option.Errorf("the option folds must be from 2 to %d", maxFolds)
	case r.runCount < 1 || r.runCount > maxFolds:
		return option.Errorf("the option runs must be from 1 to %d", maxFolds)
	case r.reportPath != "":
		return report.CheckPath(ctx, r.reportPath)
	}
	return nil
}

// resolveCandidates returns a Candidate for each of r.Models, or for the model of shared if there are none.
// It rejects a shared option that none of the models declares.
func (r *Request) resolveCandidates(ctx context.Context, shared classifier.Request) ([]Candidate, error) {
	if len(r.Models) == 0 {
		return []Candidate{{shared.Model.Name, shared}}, shared.Model.Validate(ctx)
	}
	var candidates []Candidate
	unused := slices.Clone(shared.Model.Options)
	for _, spec := range r.Models {
		request, err := parseModelSpec(ctx, spec, shared)
		if err != nil {
			return nil, err
		}
		unused = slices.DeleteFunc(unused, func(setting string) bool { return slices.Contains(request.Model.Options, setting) })
		candidates = append(candidates, Candidate{spec, request})
	}
	if len(unused) > 0 {
		return nil, option.Errorf("neither evaluate nor any of its models takes %s; `probrel evaluate --help` lists the options", unused[0])
	}
	return candidates, nil
}

// trailingOption matches the last name=value after a model's name.
var trailingOption = regexp.MustCompile(`\s+([A-Za-z][A-Za-z_-]*=\S*)\s*$`)

// parseModelSpec returns shared with the model that spec names. The model gets the options of shared that it
// declares, followed by those in spec.
func parseModelSpec(ctx context.Context, spec string, shared classifier.Request) (classifier.Request, error) {
	name := spec
	var settings []string
	for trailingOption.MatchString(name) {
		settings = slices.Insert(settings, 0, trailingOption.FindStringSubmatch(name)[1])
		name = trailingOption.ReplaceAllString(name, "")
	}
	options := option.NewSet(settings...)
	for _, sharedName := range []string{"task", "multilabel", "model"} {
		if options.Strings(sharedName) != nil {
			return shared, option.Errorf("%s cannot be one model's option, as in %q; give it on its own", sharedName, spec)
		}
	}
	request := shared
	request.Stem, request.Model = options.Bool("stem", shared.Stem), rules.Model{Name: name}
	declared, err := request.Model.FilterDeclaredOptions(ctx, shared.Model.Options)
	if err != nil {
		return shared, err
	}
	request.Model.Options = slices.Concat(declared, options.TakeUnread())
	return request, cmp.Or(options.Err(), request.Model.Validate(ctx))
}

func removeDuplicates(texts []string) (distinct []string) {
	for _, text := range texts {
		if !slices.Contains(distinct, text) {
			distinct = append(distinct, text)
		}
	}
	return distinct
}

package rules

import (
	"slices"

	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/executor"
	"github.com/probrel/probrel/internal/index"
)

// externalDoc is the id of a page that is not in the database.
const externalDoc = -1 << 40

// preparedRound is a round in which everything that does not depend on termDoc_classify is computed.
type preparedRound struct {
	round
	specialised *executor.Specialised
	output      *check.Predicate
}

// LoadPredictor returns the model that Run.Store stored for task. It does not write.
func (m Model) LoadPredictor(task model.Task) (model.Predictor, error) {
	stored, err := loadProgram(task)
	if err != nil {
		return nil, err
	}
	if isFitted(stored.Source) {
		return loadFittedPredictor(stored, task)
	}
	source, err := redirectToSnapshot(task, stored)
	if err != nil {
		return nil, err
	}
	if err := exposeClassifiedTerms(source, task); err != nil {
		return nil, err
	}
	var predict model.Predictor
	err = index.WithTrainingSnapshot(task.DB, task.Name, task.Stem, func(reader *index.Reader) error {
		rounds, err := m.prepareRounds(task, source)
		predict = func(page index.Source) ([]float64, error) { return predictPage(task, reader, rounds, page) }
		return err
	})
	return predict, err
}

func predictPage(task model.Task, reader *index.Reader, rounds []preparedRound, page index.Source) ([]float64, error) {
	counts, err := reader.Count(page)
	if err != nil {
		return nil, err
	}
	matrix := newBeliefMatrix(task, 1)
	for _, r := range rounds {
		result, err := r.specialised.Run(externalDoc, counts[index.Body])
		if err != nil {
			return nil, err
		}
		if err := matrix.readResult(r.round, r.output, result, func(doc int64) (int32, bool) { return 0, doc == externalDoc }); err != nil {
			return nil, err
		}
	}
	return matrix.probs, fillWithClassFrequencies(task, matrix.probs)
}

// exposeClassifiedTerms redefines termDoc_classify in source as a single scan, which Specialised.Run replaces by a page's counts.
func exposeClassifiedTerms(source *syntax.Program, task model.Task) error {
	replacement, err := parseInputRules("to_classify SUBSUMED(Doc) :- termDoc_classify(_, Doc);")
	if err != nil {
		return err
	}
	const input = "termDoc_classify"
	source.Rules = slices.DeleteFunc(slices.Clone(source.Rules), func(rule syntax.Rule) bool { return rule.Head.Predicate == input })
	source.Facts = slices.DeleteFunc(slices.Clone(source.Facts), func(fact syntax.Fact) bool { return fact.Predicate == input })
	source.Uses = slices.DeleteFunc(slices.Clone(source.Uses), func(use syntax.Use) bool { return use.Predicate == input })
	for i, rule := range source.Rules {
		if rule.Head.Predicate == "to_classify" {
			source.Rules[i] = replacement.Rules[0]
		}
	}
	source.Uses = append(source.Uses, syntax.Use{Predicate: input, Columns: []string{"term", "doc"}, Table: getTermTable(task), Count: "n"})
	return nil
}

func (m Model) prepareRounds(task model.Task, source *syntax.Program) (rounds []preparedRound, err error) {
	for _, r := range listRounds(task) {
		program, output, err := m.compileRound(task, source, r)
		if err != nil {
			return nil, err
		}
		input := program.Relations[program.FindPredicate("termDoc_classify")].Events
		specialised, err := program.Session().Specialise(program.Plan(output), input)
		if err != nil {
			return nil, err
		}
		rounds = append(rounds, preparedRound{r, specialised, output})
	}
	return rounds, nil
}

package rules

import (
	"slices"
	"strings"

	"github.com/probrel/probrel/compiler/pdl"
	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/classifier/fitted"
	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// The definitions of a classifier's inputs. addInputs replaces the placeholders in capitals.
const (
	commonRules = `
use probrel_training(task, doc, class) FROM probrel_training PROB prob;
use probrel_length(doc, length) FROM probrel_length;
probrel_label(Doc, Class) :- probrel_training(TASK, Doc, Class);
probrel_labelled(Doc) :- _::probrel_labels(Doc);
probrel_labels SUM(Doc) :- probrel_label(Doc, _);
`
	termCountRules      = `use probrel_terms(term, doc) FROM TERMS COUNT n;`
	classifiedTermRules = `
termDoc_classify(Term, Doc) :- probrel_terms(Term, Doc) & !probrel_labelled(Doc);
termDoc_classify("", Doc) :- probrel_length(Doc, 0) & !probrel_labelled(Doc);
`
	unlabelledPageRules = `to_classify(Doc) :- probrel_length(Doc, _) & !probrel_labelled(Doc);`
	sampleTermRules     = `termDoc_sample(Term, Doc) :- probrel_terms(Term, Doc) & probrel_labelled(Doc);`
	labelRules          = `part_of(Doc, Class) :- probrel_label(Doc, Class);`
	// A multilabel task runs the program once for each class, which compileRound puts in the first fact.
	oneVsRestRules = positiveClassPredicate + `("");
probrel_in(Doc) :- probrel_label(Doc, Class) & ` + positiveClassPredicate + `(Class);
part_of(Doc, "in") :- probrel_in(Doc);
part_of(Doc, "out") :- probrel_labelled(Doc) & !probrel_in(Doc);
`
	weightedLinkRules = `use link(origin, destination) FROM LINKS PROB prob_rel;`
	valuedLinkRules   = `use link(origin, destination, prob_rel) FROM LINKS;`
	pageWeightRules   = `
use probrel_duplicate(task, doc, weight) FROM probrel_duplicate;
probrel_has_duplicates SUBSUMED(Doc) :- probrel_duplicate(TASK, Doc, _);
W::page_weight SUM(Doc) :- probrel_duplicate(TASK, Doc, W) & page(Doc);
page_weight SUM(Doc) :- page(Doc) & !probrel_has_duplicates(Doc);
`
	// Format 1 has no table probrel_duplicate.
	unitPageWeightRules = `page_weight SUM(Doc) :- page(Doc);`
)

const (
	inputsFileName = "the inputs of a model"
	stemTable      = "probrel_stem_doc"
	// Stored programs contain this name, so it cannot change.
	positiveClassPredicate = "probrel_judged"
)

// addInputs defines, for task, each input that source reads and does not define.
func addInputs(source *syntax.Program, task model.Task) error {
	text, arities := commonRules, collectUndefinedArities(source)
	readsWeights := arities[fitted.TermWeight] > 0
	readsTerms := !readsWeights || arities["termDoc_classify"]+arities["termDoc_sample"] > 0
	readsPageWeights, hasDuplicateTable := readsWeights && arities["page_weight"] > 0, task.DB.HasTable("probrel_duplicate")
	labelsPerPage, fittedRules := "one", fitted.Inputs
	if fitted.IsSiteAware(source) {
		fittedRules = fitted.SiteAwareInputs
	}
	if task.Multilabel {
		labelsPerPage = "several"
	}
	for _, input := range []struct {
		isRequired bool
		rules      string
	}{
		{readsWeights, strings.Replace(fittedRules, "COUNT", labelsPerPage, 1)},
		{readsPageWeights && hasDuplicateTable, pageWeightRules},
		{readsPageWeights && !hasDuplicateTable, unitPageWeightRules},
		{readsTerms, termCountRules},
		{arities["termDoc_classify"] > 0, classifiedTermRules},
		{arities["to_classify"] > 0, unlabelledPageRules},
		{arities["termDoc_sample"] > 0, sampleTermRules},
		{arities["part_of"] > 0 && !task.Multilabel, labelRules},
		{arities["part_of"] > 0 && task.Multilabel, oneVsRestRules},
		{arities["link"] == 2, weightedLinkRules},
		{arities["link"] == 3, valuedLinkRules},
	} {
		if input.isRequired {
			text += input.rules + "\n"
		}
	}
	inputs, err := parseInputRules(strings.ReplaceAll(text, "TASK", quoteText(task.Name)))
	if err != nil {
		return err
	}
	tables := map[string]string{
		"TERMS": getTermTable(task), "FIELDS": getFieldTable(task), "LINKS": task.DB.Name("link"),
		"SITE_FIELDS": strings.Replace(getFieldTable(task), "probrel_", "probrel_task_", 1),
		"IDF":         task.DB.Name("cpd_idf"), "WEIGHTS": task.DB.Name("cpd_term"), "CPDS": task.DB.Name("cpd_auto"),
	}
	for _, use := range inputs.Uses {
		if table, isPlaceholder := tables[use.Table]; isPlaceholder {
			use.Table = table
		}
		source.Uses = append(source.Uses, use)
	}
	source.Facts, source.Rules = append(source.Facts, inputs.Facts...), slices.Concat(inputs.Rules, source.Rules)
	return nil
}

func parseInputRules(text string) (*syntax.Program, error) {
	return pdl.Parse(&syntax.File{Name: inputsFileName, Text: text})
}

// quoteText returns text as a PDatalog constant.
func quoteText(text string) string { return pdl.PrintExpr(syntax.Const{Value: value.Text(text)}) }

func getTermTable(task model.Task) string {
	if task.Stem {
		return stemTable
	}
	return task.DB.Name("term_doc")
}

func getFieldTable(task model.Task) string {
	if task.Stem {
		return "probrel_stem_field_doc"
	}
	return "probrel_field_doc"
}

// collectUndefinedArities returns the arity of each predicate that a rule of source reads and nothing defines.
func collectUndefinedArities(source *syntax.Program) map[string]int {
	arities := map[string]int{}
	for _, rule := range source.Rules {
		for _, goal := range rule.Body.Goals {
			arities[goal.Predicate] = len(goal.Args)
		}
	}
	for _, rule := range source.Rules {
		delete(arities, rule.Head.Predicate)
	}
	for _, fact := range source.Facts {
		delete(arities, fact.Predicate)
	}
	for _, use := range source.Uses {
		delete(arities, use.Predicate)
	}
	return arities
}

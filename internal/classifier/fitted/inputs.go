package fitted

import (
	"strings"

	"github.com/probrel/probrel/compiler"
)

// Inputs defines a fitted program's inputs over the tables, for SQL and Spark. The names in capitals are placeholders.
// This package binds the same relations as parameters instead.
const Inputs = `
use probrel_fields(field, term, doc, n) FROM FIELDS;
use probrel_link(origin, destination, prob_rel) FROM LINKS;
use probrel_idf(task, field, term, idf) FROM IDF;
use probrel_term(task, field, term, class, weight) FROM WEIGHTS;
use probrel_cpd(task, stage, feature, class, source, weight) FROM CPDS;
page SUM(Doc) :- probrel_length(Doc, _);
known SUM(Doc, Class) :- probrel_label(Doc, Class);
class SUBSUMED(Class) :- _::known(_, Class);
N::term_count SUM(Field, Term, Doc) :- probrel_fields(Field, Term, Doc, N);
linked SUM(From, To) :- probrel_link(From, To, _) & _::page(From) & _::page(To) & From != To;
W::strength SUM(From, To) :- probrel_link(From, To, S) & _::linked(From, To) & W = max(0, min(1, S));
W::idf SUM(Field, Term) :- probrel_idf(TASK, Field, Term, W);
W::term_weight SUM(Field, Term, Class) :- probrel_term(TASK, Field, Term, Class, W);
W::bias SUM(Stage, Class) :- probrel_cpd(TASK, Stage, "bias", Class, "", W) & Class != "";
W::shared_weight SUM(Stage, Feature) :- probrel_cpd(TASK, Stage, Feature, "", "", W);
W::pair_weight SUM(Stage, Feature, Class, Source) :- probrel_cpd(TASK, Stage, Feature, Class, Source, W) & Source != "";
labels_per_page(COUNT);
0 explained(0);
0 contrast("");
`

// SiteAwareInputs is Inputs over the tables that discount boilerplate.
var SiteAwareInputs = strings.NewReplacer(
	"probrel_fields(field,", "probrel_fields(task, field,", "FROM FIELDS", "FROM SITE_FIELDS", "probrel_fields(Field,", "probrel_fields(TASK, Field,",
	"probrel_link(origin,", "probrel_link(task, origin,", "FROM LINKS", "FROM probrel_task_link", "probrel_link(From,", "probrel_link(TASK, From,",
).Replace(Inputs)

// TermWeight is the input that marks a program as a fitted one.
const TermWeight = "term_weight"

// The other inputs.
const (
	page         = "page"
	pageWeight   = "page_weight"
	class        = "class"
	known        = "known"
	termCount    = "term_count"
	linked       = "linked"
	strength     = "strength"
	idf          = "idf"
	bias         = "bias"
	sharedWeight = "shared_weight"
	pairWeight   = "pair_weight"
	explained    = "explained"
	contrast     = "contrast"
)

// The predicates that this package evaluates. docs/auto.md describes them.
const (
	tfidf        = "tfidf"
	wordCount    = "word_count"
	score        = "score"
	textSupport  = "text_support"
	learnedField = "learned_field"
	edge         = "edge"
	textFeature  = "text_feature"
	textBelief   = "text_belief"
	feature      = "feature"
	evidence     = "evidence"
	posterior    = "p_c_d"
	logOdds      = "log_odds"
	termAmount   = "term_amount"
	linkAmount   = "link_amount"
	otherAmount  = "other_amount"
)

var parameters = compiler.Parameters{
	Inputs: []string{
		page, pageWeight, class, known, termCount, linked, strength, idf, TermWeight, bias, sharedWeight, pairWeight, explained, contrast,
	},
	Overridable: []string{tfidf, wordCount, score, textSupport, feature, evidence},
}

// columnType is what an argument ranges over. All but labels are numbered, and their order is that of a matrix's axes.
type columnType int

const (
	labelColumn columnType = iota // one of a few constants, such as a field or a feature
	pageColumn
	classColumn
	termColumn
)

// signatures has the columns of each input, and of each predicate that this package evaluates.
var signatures = map[string][]columnType{
	page: {pageColumn}, pageWeight: {pageColumn}, class: {classColumn}, known: {pageColumn, classColumn},
	termCount: {labelColumn, termColumn, pageColumn}, linked: {pageColumn, pageColumn}, strength: {pageColumn, pageColumn},
	idf: {labelColumn, termColumn}, TermWeight: {labelColumn, termColumn, classColumn}, bias: {labelColumn, classColumn},
	sharedWeight: {labelColumn, labelColumn}, pairWeight: {labelColumn, labelColumn, classColumn, classColumn},
	explained: {pageColumn}, contrast: {classColumn},

	tfidf: {labelColumn, termColumn, pageColumn}, score: {pageColumn, classColumn}, textSupport: {pageColumn},
	edge:        {pageColumn, pageColumn},
	textFeature: {labelColumn, pageColumn, classColumn}, textBelief: {pageColumn, classColumn},
	feature: {labelColumn, pageColumn, classColumn}, evidence: {pageColumn, classColumn}, posterior: {classColumn, pageColumn},
	learnedField: {labelColumn}, logOdds: {}, termAmount: {labelColumn, termColumn}, linkAmount: {labelColumn, pageColumn}, otherAmount: {labelColumn},
}

// Package learner fits and applies the classifier of a target column. It blends, by weights fitted out of fold, a
// logistic regression and boosted trees over the attributes, linear SVMs over the terms, and the related rows' labels.
package learner

import (
	"github.com/probrel/probrel/internal/classifier/training/tabular"
	"github.com/probrel/probrel/internal/tensor"
)

// The members of the blend. Each parent that reads labels is a member too, under its own name.
const (
	PriorMember    = "(prior)"
	LogisticMember = "(logistic)"
	TreesMember    = "(trees)"
	TextMember     = "(text)"
	ValuesMember   = "(values)"
	baseMember     = "(base)"
)

// Model is all that Train learns. It refers to features by name, so it applies to a later state of the tables.
type Model struct {
	LogPriors []float32 `json:"log_priors"`
	// Multilabel makes each logit the log odds of having its class. Only a correction is multilabel.
	Multilabel bool `json:"multilabel,omitempty"`
	// AttributeNames are the inputs of Logistic and Trees.
	AttributeNames []string         `json:"attributes"`
	Logistic       tabular.Logistic `json:"logistic"`
	Trees          tabular.Ensemble `json:"-"`
	// Terms are keyed by parent, then term.
	Terms map[string]map[string]Term `json:"-"`
	// A class's logit is its entry of Bias, plus each member's logit times its entry of Blend.
	Bias  []float32          `json:"bias"`
	Blend map[string]float32 `json:"blend"`
}

// Term is a sparse feature of an SVM.
type Term struct {
	IDF float32
	// Weights is indexed by class.
	Weights tensor.Vector
}

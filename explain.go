package probrel

import "context"

// ExplainOptions are the options of [Explain].
type ExplainOptions struct {
	CommonOptions
	Task string `option:"task"`
	// Target is the TABLE.COLUMN to explain. The argument url is then the id of a row.
	Target string `option:"target"`
	// Class is the class to explain. The default is the most probable class.
	Class string `option:"class"`
	// Top limits the number of terms, and of links. The default is all of them.
	Top int `option:"top"`
}

// Explanation decomposes the log odds of a page's class.
type Explanation struct {
	Class string
	// RunnerUp is the class that the odds are against. It is empty in a multilabel task.
	RunnerUp string
	Prob     float64
	// LogOdds is the sum of the contributions.
	LogOdds float64
	// Items are the contributions, and then the page's blocks, each followed by its links.
	Items []ExplanationItem
}

// ExplanationItem is a row of probrel_explain. A field that does not apply to its Kind is nil.
type ExplanationItem struct {
	// Kind is "term", "link_in", "link_out", "feature", "rest" or "base" for a contribution, and "block" or "block_link" otherwise.
	Kind string
	// Item is the term, the URL, the feature or the block's text.
	Item string
	// Detail is a term's field or a linked page's class as a string, or a block's number as an int64.
	Detail any
	// Contribution is the item's addend of the log odds.
	Contribution *float64
	// These measure the strength of a link.
	InternalCoherence, ExternalCoherence, ProbRel *float64
}

// Explain returns the terms and links that determined the class of the stored page url. It does not write.
func Explain(ctx context.Context, db DB, url string, options ExplainOptions) (Explanation, error) {
	var explanation Explanation
	items, err := callTableFunction(ctx, db, "probrel_explain", []string{url}, options, func(r row) ExplanationItem {
		explanation.Class, explanation.RunnerUp, explanation.Prob = r["class"].String(), r["rival"].String(), r["prob"].Real()
		explanation.LogOdds += r["amount"].Real()
		return ExplanationItem{
			Kind: r["kind"].String(), Item: r["item"].String(), Detail: convertValue(r["detail"]), Contribution: convertNullableFloat(r["amount"]),
			InternalCoherence: convertNullableFloat(r["internal_coherence"]), ExternalCoherence: convertNullableFloat(r["external_coherence"]),
			ProbRel: convertNullableFloat(r["prob_rel"]),
		}
	})
	if err != nil {
		return Explanation{}, err
	}
	explanation.Items = items
	return explanation, nil
}

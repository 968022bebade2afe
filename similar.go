package probrel

import "context"

// SimilarOptions are the options of [Similar].
type SimilarOptions struct {
	CommonOptions
	TaskOptions
	// Count limits the number of pages. The default is all of them.
	Count int `option:"count"`
	// Among is a table or view whose url column restricts the results.
	Among string `option:"among"`
}

// SimilarPage is an unlabelled page. Its Score is positive if its terms are more typical of the class than of the other pages.
type SimilarPage struct {
	URL   string
	Score float64
}

// Similar returns the unlabelled pages, most like the labelled pages and the keywords of class first.
// One labelled class is enough. It does not write.
func Similar(ctx context.Context, db DB, class string, options SimilarOptions) ([]SimilarPage, error) {
	return callTableFunction(ctx, db, "probrel_similar", []string{class}, options, func(r row) SimilarPage {
		return SimilarPage{r["url"].String(), r["score"].Real()}
	})
}

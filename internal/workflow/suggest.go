package workflow

import (
	"github.com/probrel/probrel/internal/classifier/suggest"
	"github.com/probrel/probrel/internal/classifier/summary"
	"github.com/probrel/probrel/internal/option"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/target"
	"github.com/probrel/probrel/schema"
)

// DetailedSuggestion is a page to label, with its title and an excerpt.
type DetailedSuggestion struct {
	suggest.Suggestion
	summary.Summary
}

// SuggestWithDetails returns the pages to label next, most informative first. It does not write.
func SuggestWithDetails(conn host.Conn, options *option.Set) (detailed []DetailedSuggestion, err error) {
	if target.IsRequested(options) {
		return suggestRowsWithDetails(conn, options)
	}
	request, location := suggest.ParseRequest(options), schema.ParseLocation(options)
	options.Bool("details", true) // The caller selected this function by that option.
	if err := options.Err(); err != nil {
		return nil, err
	}
	err = schema.Read(conn, location, func(db *schema.DB) error {
		suggestions, err := request.SelectPages(db)
		if err != nil {
			return err
		}
		for _, suggestion := range suggestions {
			page, err := summary.Read(db, suggestion.URL)
			if err != nil {
				return err
			}
			detailed = append(detailed, DetailedSuggestion{suggestion, page})
		}
		return nil
	})
	return detailed, err
}

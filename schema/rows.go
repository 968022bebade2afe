package schema

import "database/sql"

// Document is the columns that every document table has, for scanning with sqlx.
type Document struct {
	ID    int64          `db:"id"`
	URL   string         `db:"url"`
	Title sql.NullString `db:"title"`
	Date  sql.NullString `db:"date"`
	HTML  sql.NullString `db:"html"`
	Text  sql.NullString `db:"text"`
}

// Label is a row of label.
type Label struct {
	URL   string  `db:"url"`
	Class string  `db:"class"`
	Prob  float64 `db:"prob"`
	Task  string  `db:"task"`
}

// Link is a row of link.
type Link struct {
	Origin            int64           `db:"origin"`
	Destination       int64           `db:"destination"`
	InternalCoherence sql.NullFloat64 `db:"internal_coherence"`
	ExternalCoherence sql.NullFloat64 `db:"external_coherence"`
	ProbRel           sql.NullFloat64 `db:"prob_rel"`
}

// Posterior is a row of posterior.
type Posterior Label

// Classification is a row of classification.
type Classification struct {
	Posterior
	Labelled bool `db:"labelled"`
}

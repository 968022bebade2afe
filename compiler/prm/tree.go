package prm

import (
	"strings"

	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// statements is the syntax tree of a model, grouped by statement kind.
type statements struct {
	keys         []keyStatement
	bins         []binStatement
	supports     []linkStatement
	existences   []linkStatement
	dependencies []dependency
}

type columnName struct{ table, column token }

// keyStatement declares a foreign key that is missing from the schema.
type keyStatement struct {
	from, to columnName
}

type binStatement struct {
	columnName
	boundaries []value.Value
	count      int // the number of quantile bins, if there are no boundaries
	isRaw      bool
}

type linkStatement struct {
	table    token
	slots    [2]token
	strength token
	parents  []writtenParent
}

// dependency gives a column its parents. With by, the column is an uncertain reference.
type dependency struct {
	columnName
	by      token
	parents []writtenParent
	search  *wildcard
	end     int // the offset after the last token before the semicolon
}

// wildcard is the text range of a * and of the separator before it.
type wildcard struct {
	start, end int
	separator  string
}

type writtenParent struct {
	pos        syntax.Pos
	end        int // the offset after the parent
	text       string
	aggregate  Aggregate
	steps      []step
	comparison Comparison
	boundaries []value.Value
}

// step is a column, a foreign key, or a table with the key that refers back from it.
type step struct{ name, key token }

func formatSteps(steps []step) string {
	parts := make([]string, len(steps))
	for i, s := range steps {
		parts[i] = s.name.text
		if s.key.isPresent() {
			parts[i] += "(" + s.key.text + ")"
		}
	}
	return strings.Join(parts, ".")
}
